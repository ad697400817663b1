//! Files that earlier releases wrote, which must open whole in every later one. Never rewrite them.

use vkprintf::buffer::decode;
use vkprintf::format::Registry;
use vkprintf::ir::Stage;

use crate::{log, texts};

const LOG: &[u8] = include_bytes!("../fixtures/v1/log.bin");
const FORMATS: &[u8] = include_bytes!("../fixtures/v1/formats.json");
const HASHED_FORMATS: &[u8] = include_bytes!("../fixtures/v1/hashed_formats.json");
const DESCRIPTOR_FORMATS: &[u8] = include_bytes!("../fixtures/v1/descriptor_formats.json");
const CONSTANTS_FORMATS: &[u8] = include_bytes!("../fixtures/v1/constants_formats.json");

#[test]
fn an_overflowed_log_of_each_version_opens_whole() {
    let formats = Registry::from_bytes(FORMATS).unwrap();
    for bytes in [LOG, include_bytes!("../fixtures/v2/log.bin")] {
        let log = decode(bytes, &formats).unwrap();
        assert_eq!(texts(&log), ["scan: -3, 4, 5 0.50\n", "round 0\n"]);
        let (abort, dropped) = (log.abort_message().unwrap(), log.dropped().unwrap());
        assert_eq!(
            (abort.to_string(), abort.invocation(), abort.location().unwrap().line),
            ("gave up at 3".into(), Some([0; 3]), 12)
        );
        assert_eq!((dropped.count, dropped.needed_capacity), (Some(2), 8 + 36 + 3 * 12));
    }
}

#[test]
fn a_log_of_version_1_that_is_cut_anywhere_is_reported() {
    for (bytes, formats) in
        [(LOG, FORMATS), (include_bytes!("../fixtures/v1/hashed_log.bin"), HASHED_FORMATS)]
    {
        let formats = Registry::from_bytes(formats).unwrap();
        for length in 0..bytes.len() {
            assert!(decode(&bytes[..length], &formats).is_err(), "{length}");
        }
    }
}

#[test]
fn a_hashed_log_of_version_1_opens_whole() {
    let formats = Registry::from_bytes(HASHED_FORMATS).unwrap();
    let log = decode(include_bytes!("../fixtures/v1/hashed_log.bin"), &formats).unwrap();
    assert_eq!(texts(&log), ["scan: -3, 4, 5 0.50\n", "round 0\n", "round 1\n", "round 2\n"]);
    assert_eq!((log.abort_message().unwrap().to_string(), log.dropped()), ("gave up at 3".into(), None));
}

#[test]
fn no_field_of_a_registry_of_version_1_is_lost() {
    let json = |bytes: &[u8]| serde_json::from_slice::<serde_json::Value>(bytes).unwrap();
    for file in [FORMATS, HASHED_FORMATS, DESCRIPTOR_FORMATS, CONSTANTS_FORMATS] {
        let (saved, rewritten) = (json(file), json(Registry::from_bytes(file).unwrap().to_json().as_bytes()));
        assert_eq!((&rewritten["buffer"], &rewritten["formats"]), (&saved["buffer"], &saved["formats"]));
    }
}

#[test]
fn a_registry_of_version_1_reads_three_words_as_the_invocation() {
    let (formats, bytes) = (Registry::from_bytes(DESCRIPTOR_FORMATS).unwrap(), log(&[2, 9, 4, 5, 6]));
    let log = decode(&bytes, &formats).unwrap();
    let message = log.messages().next().unwrap();
    assert_eq!((message.to_string(), message.invocation()), ("round 9\n".into(), Some([4, 5, 6])));
}

#[test]
fn a_registry_of_version_2_gives_each_message_its_step_pass_and_stage() {
    let formats = Registry::from_bytes(include_bytes!("../fixtures/v2/steps_formats.json")).unwrap();
    let mut log = decode(include_bytes!("../fixtures/v2/steps_log.bin"), &formats).unwrap();
    log.sort_by_invocation();
    let found = log.messages().map(|one| (one.step(), one.pass(), one.stage(), one.to_string()));
    let wanted = [(0, "0: 11, 12 7\n"), (0, "1: 13, 14 8\n"), (1, "0: 21, 22 7\n"), (1, "1: 23, 24 8\n")];
    assert!(found.eq(wanted.map(|(step, text)| (Some(step), Some(1), Some(Stage::Vertex), text.to_owned()))));
}

#[test]
fn a_later_version_is_refused_by_name() {
    let error = Registry::from_bytes(br#"{"version": 3, "formats": "new"}"#).unwrap_err();
    assert!(error.to_string().contains("version 3"));
    let mut bytes = LOG.to_vec();
    *bytes.last_mut().unwrap() = 3;
    let formats = Registry::from_bytes(FORMATS).unwrap();
    assert!(decode(&bytes, &formats).unwrap_err().to_string().contains("version 3"));
}
