use vkprintf::buffer::{self, decode, decode_damaged};
use vkprintf::format::Registry;

use crate::{log, registry, texts};

fn counter() -> Registry {
    registry(&[("n=%u", &[("u32", 4)])])
}

#[test]
fn a_reset_log_is_empty() {
    let (mut bytes, formats) = (vec![0xff; buffer::size_for_capacity(64) as usize], counter());
    buffer::reset(&mut bytes);
    let log = decode(&bytes, &formats).unwrap();
    assert_eq!((log.messages().len(), log.aborted(), log.dropped()), (0, false, None));
}

#[test]
fn a_cut_log_gives_its_whole_records_and_the_offset() {
    let (bytes, formats) = (log(&[1, 10, 1, 11, 1, 12]), counter());
    for length in 8..bytes.len() {
        let (log, damage) = decode_damaged(&bytes[..length], &formats);
        let whole = (length - 8) / 8;
        assert_eq!(texts(&log), ["n=10", "n=11"][..whole]);
        assert!(damage.unwrap().to_string().contains(&format!("offset {}", 8 + 8 * whole)));
    }
}

#[test]
fn an_unknown_or_zero_id_ends_the_log_with_its_offset() {
    for (id, fault) in [(9, "offset 16 has the unknown format id 9"), (0, "offset 16 was never finished")] {
        let (bytes, formats) = (log(&[1, 10, id, 11, 1, 12]), counter());
        let (log, damage) = decode_damaged(&bytes, &formats);
        assert_eq!(texts(&log), ["n=10"]);
        assert!(damage.unwrap().to_string().contains(fault));
    }
}

#[test]
fn every_core_writes_in_order() {
    let (bytes, formats) = (log(&(0..100_000).flat_map(|n| [1, n]).collect::<Vec<_>>()), counter());
    let mut text = Vec::new();
    decode(&bytes, &formats).unwrap().write_messages(&mut text, |message, out| message.render(out)).unwrap();
    assert!(text == (0..100_000).map(|n| format!("n={n}")).collect::<String>().as_bytes());
}

/// These files were saved by the first release, and must open in every later one.
#[test]
fn version_1_of_the_log_and_the_registry_opens_whole() {
    let formats = Registry::from_bytes(include_bytes!("../fixtures/v1/formats.json")).unwrap();
    let log = decode(include_bytes!("../fixtures/v1/log.bin"), &formats).unwrap();
    assert_eq!(texts(&log), ["scan: -3, 4, 5 0.50\n", "round 0\n"]);
    let (abort, dropped) = (log.abort_message().unwrap(), log.dropped().unwrap());
    assert_eq!(
        (abort.to_string(), abort.invocation(), abort.location().unwrap().line),
        ("gave up at 3".into(), Some([0; 3]), 12)
    );
    assert_eq!((dropped.count, dropped.needed_capacity), (Some(2), 8 + 36 + 3 * 12));
}

#[test]
fn a_later_version_is_refused_by_name() {
    let error = Registry::from_bytes(br#"{"version": 2, "formats": "new"}"#).unwrap_err();
    assert!(error.to_string().contains("version 2"));
    let formats = Registry::from_bytes(include_bytes!("../fixtures/v1/formats.json")).unwrap();
    let mut bytes = include_bytes!("../fixtures/v1/log.bin").to_vec();
    *bytes.last_mut().unwrap() = 2;
    assert!(decode(&bytes, &formats).unwrap_err().to_string().contains("version 2"));
}
