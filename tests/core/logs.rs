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
