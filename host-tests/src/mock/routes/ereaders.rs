//! Emailing an ebook to an e-reader.

use serde_json::json;

use super::{Call, done};
use crate::json::Json;
use crate::mock::exchange::{Outcome, Stop};

pub(super) fn send(call: &mut Call) -> Outcome {
    let body = &call.request.body;
    let device = body["deviceName"].text();
    if !call.user().ereaders.iter().any(|name| name == device) {
        return Err(Stop::message(404, "Ereader device not found"));
    }
    if call.item(body["libraryItemId"].text())?.contents["ebookFile"].is_null() {
        return Err(Stop::message(404, "Ebook file not found"));
    }
    let email = json!([body["libraryItemId"], device]);
    call.user_mut().emails.push(email);
    done()
}
