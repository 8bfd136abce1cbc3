//! The generated exports, and the imports that they call.

#![expect(
    clippy::too_many_arguments,
    reason = "a function has its tool's arguments"
)]

use std::path::Path;
use std::time::Duration;

use self::audiobookshelf::mcp::handler::{Connection, run_pending};
use crate::{Server, call};

include!(concat!(env!("OUT_DIR"), "/exports.rs"));

/// Wassette takes descriptions from the first custom section of this name, at any depth.
#[used]
#[unsafe(link_section = "package-docs")]
static PACKAGE_DOCS: [u8; include_bytes!(concat!(env!("OUT_DIR"), "/package-docs")).len()] =
    *include_bytes!(concat!(env!("OUT_DIR"), "/package-docs"));

struct Adapter;

export!(Adapter);

impl Server for Adapter {
    fn exchange(&self, request: &str) -> String {
        let response = Connection::new().exchange(request).pop();
        response.expect("the server answers every request")
    }

    fn run_pending(&self, budget: Duration) -> bool {
        run_pending(budget.as_millis() as u32)
    }

    fn has_state(&self) -> bool {
        Path::new("/state").is_dir()
    }
}
