use std::process::ExitCode;

use audiobookshelf_mcp_host::Precompiled;

static COMPONENT: &Precompiled<[u8]> = &Precompiled(*include_bytes!(concat!(
    env!("OUT_DIR"),
    "/component.cwasm"
)));

fn main() -> ExitCode {
    // SAFETY: build.rs made these bytes with `precompile`, and no other thread has started.
    unsafe { audiobookshelf_mcp_host::main(COMPONENT) }
}
