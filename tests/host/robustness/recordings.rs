//! Seeded damage to recordings: to the values of the header, to the records, and to the bytes of the file.

use std::io::Read;

use fastrand::Rng;
use vkprintf::cli::exercise_recordings;

use super::captures::damage;
use crate::support::{Folder, project};

const MAGIC_AND_VERSION: usize = 16;
/// Between the header and the records: two lengths and the bits of the workgroups.
const BEFORE_RECORDS: usize = 8 + (1 << 15) + 8;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(project(&format!("tests/fixtures/recordings-v1/{name}.rec"))).unwrap()
}

#[test]
fn damaged_recordings() {
    for name in ["passes", "draw"] {
        let (mut sound, rng) = (Vec::new(), &mut Rng::with_seed(7));
        lz4_flex::frame::FrameDecoder::new(&fixture(name)[MAGIC_AND_VERSION..])
            .read_to_end(&mut sound)
            .unwrap();
        let (length, rest) = sound.split_first_chunk().unwrap();
        let (header, rest) = rest.split_at(u64::from_le_bytes(*length) as usize);
        let header: serde_json::Value = serde_json::from_slice(header).unwrap();
        let rounds =
            std::env::var("VKPRINTF_TEST_THOROUGHNESS").map_or(1, |text| text.parse().unwrap()) * 150;
        let verdicts = Vec::from_iter((0..rounds).map(|_| {
            let (mut header, mut rest) = (header.clone(), rest.to_vec());
            for _ in 0..rng.u8(1..4) {
                match rng.bool() {
                    true => damage(&mut header, rng),
                    false => {
                        *rng.choice(&mut rest[BEFORE_RECORDS..]).unwrap() =
                            rng.choice([0, 1, 2, 3, 127, 255]).unwrap()
                    }
                }
            }
            let text = header.to_string();
            let damaged = [&(text.len() as u64).to_le_bytes(), text.as_bytes(), &rest].concat();
            std::panic::catch_unwind(|| exercise_recordings([&sound, &damaged])).expect(&text)
        }));
        assert!(verdicts.contains(&true) && verdicts.contains(&false), "{name}");
    }
}

#[test]
fn a_file_that_is_no_whole_recording_is_refused_before_any_run() {
    let (folder, sound) = (Folder::new(), fixture("passes"));
    let with = |at: usize, byte: u8| [&sound[..at], &[byte], &sound[at + 1..]].concat();
    let middle = sound.len() / 2;
    for (bytes, saying) in [
        (Vec::new(), "it is no recording"),
        (with(12, 9), "a recording of version 9"),
        (sound[..middle].to_vec(), "the recording is damaged"),
        (with(middle, !sound[middle]), "the recording is damaged"),
    ] {
        folder.shader("a.comp", "void main() {}").write("a.rec", bytes).refuses(
            "diff a.comp --against a.rec",
            2,
            saying,
        );
    }
}
