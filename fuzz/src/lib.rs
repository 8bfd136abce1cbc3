//! Fuzz targets: functions that give any bytes to a parser, and panic if it breaks a promise.
//! Every port is in memory, so no input opens a connection.

// Its own crate would bring in wasmtime.
#[expect(dead_code, reason = "the target uses only the part that splits lines")]
#[path = "../../host/runtime/src/stdio/pending.rs"]
pub mod pending;
// The product compiles it for Workers only.
#[path = "../../src/runtime/workers/store/remote.rs"]
pub mod remote;
mod targets;
mod world;

use std::thread;

use audiobookshelf_mcp::ports;

use self::targets::{
    audio, catalog, epub, lines, markup, pdf, reading, rpc, speech, store, typed, upstream, web,
};

/// As much as the component has.
const STACK_BYTES: usize = 1024 * 1024;

#[derive(Clone, Copy)]
pub struct Target {
    pub name: &'static str,
    check: fn(&[u8]),
}

pub const TARGETS: &[Target] = &[
    Target::new("audio", audio::check),
    Target::new("catalog", catalog::check),
    Target::new("epub", epub::check),
    Target::new("lines", lines::check),
    Target::new("markup", markup::check),
    Target::new("reading", reading::check),
    Target::new("pdf", pdf::check),
    Target::new("rpc", rpc::check),
    Target::new("speech", speech::check),
    Target::new("store", store::check),
    Target::new("typed", typed::check),
    Target::new("upstream", upstream::check),
    Target::new("web", web::check),
];

impl Target {
    const fn new(name: &'static str, check: fn(&[u8])) -> Self {
        Self { name, check }
    }

    pub fn named(name: &str) -> Option<Self> {
        TARGETS.iter().copied().find(|target| target.name == name)
    }

    /// A new thread has empty caches, so no input depends on an earlier one.
    pub fn passes(self, input: &[u8]) -> bool {
        thread::scope(|scope| {
            let builder = thread::Builder::new().stack_size(STACK_BYTES);
            let running = builder.spawn_scoped(scope, || (self.check)(input));
            running.expect("a thread").join().is_ok()
        })
    }
}
