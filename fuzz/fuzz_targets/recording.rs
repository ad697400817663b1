#![no_main]

//! The input is what a recording has inside its LZ4 frame.

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    vkprintf::cli::exercise_recordings([bytes, bytes]);
});
