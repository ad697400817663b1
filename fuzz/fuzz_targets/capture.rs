#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use tempfile::TempDir;

#[allow(dead_code, reason = "each target uses one function")]
#[path = "../../tests/host/robustness/targets.rs"]
mod targets;

static FOLDER: LazyLock<TempDir> = LazyLock::new(|| {
    let (fixture, folder) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/fixtures/captures-v1/steps"),
        TempDir::new().unwrap(),
    );
    for file in fixture.read_dir().unwrap().map(Result::unwrap) {
        std::fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
});

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    targets::capture(FOLDER.path(), bytes);
});
