//! Compiling the component when the program is built, and loading that code when it starts.

use wasmtime::component::Component;
use wasmtime::{Config, Engine, Result};

/// Machine code from [`precompile`]. On Linux it runs in place, so it is aligned to the largest page
/// size. Windows's object files cannot express that alignment.
#[repr(C)]
#[cfg_attr(target_os = "linux", repr(align(65536)))]
pub struct Precompiled<Bytes: ?Sized>(pub Bytes);

fn config(for_windows: bool) -> Config {
    let mut config = Config::new();
    // Windows requires these tables. Elsewhere only debuggers read them, and they slow the start.
    config.native_unwind_info(for_windows);
    config
}

/// Compiles `wasm` for every CPU of the `target` triple, whatever the CPU that builds it can do.
#[cfg(feature = "compiler")]
pub fn precompile(wasm: &[u8], target: &str) -> Result<Vec<u8>> {
    let mut config = config(target.contains("-windows-"));
    Engine::new(config.target(target)?)?.precompile_component(wasm)
}

/// # Safety
///
/// `code` must be the output of [`precompile`].
#[cfg(not(target_os = "linux"))]
pub(crate) unsafe fn load(code: &'static Precompiled<[u8]>) -> Result<Component> {
    // SAFETY: the caller vouches for the bytes.
    unsafe { Component::deserialize(&Engine::new(&config(cfg!(windows)))?, &code.0) }
}

#[cfg(target_os = "linux")]
pub(crate) use in_place::load;

/// Runs the code where it lies in the executable, so that only the pages in use are ever read.
#[cfg(target_os = "linux")]
mod in_place {
    use std::sync::Arc;

    use rustix::mm::{MprotectFlags, mprotect};
    use wasmtime::CustomCodeMemory;

    use super::{Component, Engine, Precompiled, Result, config};

    /// # Safety
    ///
    /// `code` must be the output of [`precompile`](super::precompile).
    pub(crate) unsafe fn load(code: &'static Precompiled<[u8]>) -> Result<Component> {
        let mut config = config(false);
        let engine = Engine::new(config.with_custom_code_memory(Some(Arc::new(ReadOnlyData))))?;
        // SAFETY: the caller vouches for the bytes, which are static and never written.
        unsafe { Component::deserialize_raw(&engine, (&code.0).into()) }
    }

    struct ReadOnlyData;

    impl CustomCodeMemory for ReadOnlyData {
        fn required_alignment(&self) -> usize {
            rustix::param::page_size()
        }

        fn publish_executable(&self, start: *const u8, length: usize) -> Result<()> {
            let access = MprotectFlags::READ | MprotectFlags::EXEC;
            // SAFETY: these are whole pages of the embedded code, and they stay readable.
            Ok(unsafe { mprotect(start.cast_mut().cast(), length, access) }?)
        }

        // The code is part of the executable for as long as the process lives.
        fn unpublish_executable(&self, _: *const u8, _: usize) -> Result<()> {
            Ok(())
        }
    }
}
