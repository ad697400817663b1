//! Where the tests and benchmarks find their files: in the checkout, or in what `scripts/bundle` packed.

#![allow(dead_code, reason = "each program uses a part")]

use std::path::{Path, PathBuf};

fn bundle() -> Option<PathBuf> {
    std::env::var_os("VKPRINTF_BUNDLE").map(PathBuf::from)
}

pub fn project(path: &str) -> PathBuf {
    bundle().map_or(env!("CARGO_MANIFEST_DIR").into(), |bundle| bundle.join("project")).join(path)
}

/// The `vkprintf` binary.
pub fn binary() -> PathBuf {
    bundle().map_or(env!("CARGO_BIN_EXE_vkprintf").into(), |bundle| bundle.join("bin/vkprintf"))
}

/// Something that cargo has built as an example.
pub fn example(name: &str) -> PathBuf {
    let path = binary().with_file_name(Path::new("examples").join(name));
    assert!(path.exists(), "{name} is not built: run `cargo build --examples`");
    path
}
