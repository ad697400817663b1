#![no_main]

#[allow(dead_code, reason = "each target uses one function")]
#[path = "../../tests/host/robustness/targets.rs"]
mod targets;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    targets::registry(bytes);
});
