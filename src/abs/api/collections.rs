//! What is particular to collections. Their routes are in [`groups`](super::groups).

use serde_json::{Value, json};

use super::groups::GroupMember;
use crate::abs::lenient::Sourced;
use crate::abs::records::{Item, MemberId};

impl GroupMember for Item {
    const GROUP: &'static str = "collection";
    const FIELD: &'static str = "books";
    const IS_SHARED: bool = true;

    fn empty_description() -> Value {
        Value::Null
    }

    fn request_list(books: &[MemberId]) -> Value {
        books
            .iter()
            .map(|book| json!(book.library_item_id))
            .collect()
    }

    fn member_id(&self) -> MemberId {
        MemberId::book(self.id.clone())
    }

    fn item(&self) -> &Item {
        self
    }

    fn duration(&self) -> Option<f64> {
        self.audio_length()
    }

    fn placeholder(&self) -> Option<Sourced<Self>> {
        None
    }
}
