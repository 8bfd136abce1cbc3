//! The one fuzzer. `FUZZ_TARGET` names the target that it runs.

#![no_main]

use std::sync::LazyLock;

use fuzz::Target;

static TARGET: LazyLock<Target> = LazyLock::new(|| {
    let name = std::env::var("FUZZ_TARGET").unwrap_or_default();
    Target::named(&name).expect("FUZZ_TARGET names a directory in fuzz/seeds")
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| assert!(TARGET.passes(input)));
