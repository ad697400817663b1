use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use vkprintf::buffer::{self, Decoder, decode, decode_damaged, decode_records};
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
fn a_decoder_waits_at_an_unfinished_record_and_gives_each_message_once() {
    let (formats, mut decoder) = (counter(), Decoder::new());
    let mut news = |records: &[u32]| texts(&decoder.resume(&log(records), &formats).unwrap());
    assert!(news(&[]).is_empty());
    assert_eq!(news(&[1, 10, 0, 11, 1, 12]), ["n=10"]);
    assert!(news(&[1, 10, 0, 11, 1, 12]).is_empty());
    assert_eq!(news(&[1, 10, 1, 11, 1, 12, 0, 0]), ["n=11", "n=12"]);

    let mut last = log(&[1, 10, 1, 11, 1, 12, 1, 13]);
    last[4] = 1;
    let (rest, damage) = decoder.finish(&last, &formats);
    assert_eq!((texts(&rest), rest.aborted(), damage.is_none()), (vec!["n=13".to_owned()], true, true));
}

#[test]
fn a_decoder_goes_on_once_the_registry_has_grown() {
    let (bytes, mut decoder) = (log(&[1, 10, 2, 1, 11]), Decoder::new());
    let (first, both) = (counter(), registry(&[("n=%u", &[("u32", 4)]), ("later", &[])]));
    assert_eq!(texts(&decoder.resume(&bytes, &first).unwrap()), ["n=10"]);
    let fault = decoder.resume(&bytes, &first).unwrap_err().to_string();
    assert!(fault.contains("offset 16 has the unknown format id 2"), "{fault}");
    assert_eq!(texts(&decoder.resume(&bytes, &both).unwrap()), ["later", "n=11"]);
}

#[test]
fn a_decoder_that_has_resumed_still_finds_the_drops_and_the_damage() {
    let formats = counter();
    // Room for two records, and three more that were dropped.
    let mut full = vec![0; buffer::size_for_capacity(24) as usize];
    buffer::reset(&mut full);
    full[..24].copy_from_slice(&log(&[1, 10, 1, 11]));
    let counters = full.len() - 20;
    (full[0], full[counters], full[counters + 8]) = (32, 3, 24);
    let mut decoder = Decoder::new();
    assert_eq!(texts(&decoder.resume(&full, &formats).unwrap()), ["n=10", "n=11"]);

    let (rest, damage) = decoder.clone().finish(&full, &formats);
    let dropped = rest.dropped().unwrap();
    assert_eq!((rest.messages().len(), dropped.count, dropped.needed_capacity), (0, Some(3), 48));
    assert!(damage.is_none());
    let (_, damage) = decoder.finish(&log(&[1, 10, 1, 11, 0, 12]), &formats);
    assert!(damage.unwrap().to_string().contains("offset 24 was never finished"));
}

#[test]
fn a_decoder_does_not_take_the_abort_record_of_a_log_that_is_just_overflowing() {
    let (formats, mut full) = (counter(), vec![0; buffer::size_for_capacity(16) as usize]);
    buffer::reset(&mut full);
    // One message fills it. The abort's record follows, and a second message is not yet counted as dropped.
    full[..24].copy_from_slice(&log(&[1, 10, 1, 99]));
    assert_eq!(texts(&Decoder::new().resume(&full, &formats).unwrap()), ["n=10"]);
}

#[test]
fn records_decode_from_pieces_cut_anywhere() {
    let formats = registry(&[("%u,%u", &[("u32", 4), ("u32", 4)]), ("bare", &[])]);
    let records = log(&[1, 10, 11, 2, 2, 1, 12, 13]).split_off(8);
    for piece_length in 1..=records.len() {
        let (mut pending, mut seen) = (Vec::new(), Vec::new());
        for piece in records.chunks(piece_length) {
            pending.extend(piece);
            let (found, taken) = decode_records(&pending, &formats).unwrap();
            seen.extend(texts(&found));
            pending.drain(..taken);
        }
        assert_eq!(seen, ["10,11", "bare", "bare", "12,13"]);
        assert!(pending.is_empty());
    }
    assert!(decode_records(&9u32.to_le_bytes(), &formats).is_err());
}

#[test]
fn every_core_writes_in_order() {
    let (bytes, formats) = (log(&(0..100_000).flat_map(|n| [1, n]).collect::<Vec<_>>()), counter());
    let mut text = Vec::new();
    decode(&bytes, &formats).unwrap().write_messages(&mut text, |message, out| message.render(out)).unwrap();
    assert!(text == (0..100_000).map(|n| format!("n={n}")).collect::<String>().as_bytes());
}

#[test]
fn long_messages_are_written_whole_and_in_order() {
    let formats = registry(&[("%-900u", &[("u32", 4)])]);
    let (bytes, mut text) = (log(&(0..20_000).flat_map(|n| [1, n]).collect::<Vec<_>>()), Vec::new());
    decode(&bytes, &formats).unwrap().write_messages(&mut text, |message, out| message.render(out)).unwrap();
    assert!(text == (0..20_000).map(|n| format!("{n:<900}")).collect::<String>().as_bytes());
}

#[test]
fn a_failed_write_ends_the_rendering() {
    let (bytes, formats) = (log(&(0..1_200_000).flat_map(|n| [1, n]).collect::<Vec<_>>()), counter());
    let (mut room, rendered) = ([0; 7], AtomicUsize::new(0));
    let written = decode(&bytes, &formats).unwrap().write_messages(&mut room[..], |one, out| {
        rendered.fetch_add(1, Ordering::Relaxed);
        one.render(out)
    });
    assert_eq!((written.unwrap_err().kind(), &room), (std::io::ErrorKind::WriteZero, b"n=0n=1n"));
    assert!(rendered.into_inner() < 1_100_000, "two rounds at most, on any number of cores");
}

#[test]
fn a_callers_other_jobs_do_not_run_while_it_writes() {
    let (bytes, formats) = (log(&[1, 7].repeat(20_000)), counter());
    let (log, shared) = (decode(&bytes, &formats).unwrap(), Mutex::new(Vec::new()));
    let write = || {
        let mut text = shared.try_lock().expect("the other job has ended");
        log.write_messages(&mut *text, |one, out| one.render(out)).unwrap();
    };
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().join(write, write);
    assert!(shared.into_inner().unwrap() == b"n=7".repeat(40_000));
}

#[test]
fn a_panic_while_rendering_reaches_the_caller() {
    for fatal in ["n=0", "n=9000", "n=99999"] {
        let (done, is_done) = std::sync::mpsc::channel();
        std::thread::spawn(move || {
            let (bytes, formats) = (log(&(0..100_000).flat_map(|n| [1, n]).collect::<Vec<_>>()), counter());
            let log = decode(&bytes, &formats).unwrap();
            let write = || log.write_messages(std::io::sink(), |one, _| assert!(one.to_string() != fatal));
            done.send(std::panic::catch_unwind(write).is_err()).unwrap();
        });
        assert_eq!(is_done.recv_timeout(std::time::Duration::from_secs(60)), Ok(true), "{fatal}");
    }
}

#[test]
fn an_argument_that_looks_like_a_marker_is_an_argument() {
    for marker in [0x0170_6b76, 0x0270_6b76, 0x0970_6b76] {
        for (formats, last) in [
            (counter(), vec![1, marker]),
            (registry(&[("n=%u", &[("u32", 4)]), ("n=%u", &[("u32", 4), ("u32", 4)])]), vec![2, marker, 0]),
        ] {
            let bytes = log(&[(1..1000).flat_map(|n| [1, n]).collect(), last].concat());
            let decoded = decode(&bytes, &formats).unwrap();
            assert_eq!((decoded.messages().len(), decoded.dropped()), (1000, None));
            assert_eq!(texts(&decoded)[999], format!("n={marker}"));
            assert_eq!(Decoder::new().resume(&bytes, &formats).unwrap().messages().len(), 1000);
        }
    }
}

#[test]
fn damage_does_not_turn_such_an_argument_into_a_trailer() {
    let mut records: Vec<u32> = (1..1000).chain([0x0170_6b76]).flat_map(|n| [1, n]).collect();
    records[2 * 900] = 9;
    let (bytes, formats) = (log(&records), counter());
    let (decoded, damage) = decode_damaged(&bytes, &formats);
    assert_eq!((decoded.messages().len(), decoded.dropped()), (900, None));
    assert!(damage.unwrap().to_string().contains("unknown format id 9"));
}

/// Two messages, saved from a buffer that has a trailer.
fn saved(formats: &Registry) -> Vec<u8> {
    let (mut bytes, mut file) = (vec![0; buffer::size_for_capacity(64) as usize], Vec::new());
    buffer::reset(&mut bytes);
    bytes[..24].copy_from_slice(&log(&[1, 10, 1, 11]));
    decode(&bytes, formats).unwrap().save(&mut file).unwrap();
    file
}

#[test]
fn a_saved_log_that_is_cut_in_its_trailer_gives_its_messages_and_says_so() {
    let formats = counter();
    let file = saved(&formats);
    assert_eq!(texts(&decode(&file, &formats).unwrap()), ["n=10", "n=11"]);
    for length in 32..file.len() {
        let (log, damage) = decode_damaged(&file[..length], &formats);
        assert_eq!(texts(&log), ["n=10", "n=11"]);
        assert!(damage.unwrap().to_string().contains("in its trailer"), "{length}");
    }
}

#[test]
fn a_saved_log_refuses_another_shaders_registry_but_takes_a_larger_one() {
    let file = saved(&counter());
    for other in [
        registry(&[("m=%u", &[("u32", 4)])]),
        registry(&[("n=%u", &[("f32", 4)])]),
        registry(&[("n=%u", &[("i32", 4)])]),
    ] {
        let (log, damage) = decode_damaged(&file, &other);
        assert_eq!(log.messages().len(), 0);
        assert!(damage.unwrap().to_string().contains("of another shader"));
    }
    let larger = registry(&[("n=%u", &[("u32", 4)]), ("later", &[])]);
    assert_eq!(texts(&decode(&file, &larger).unwrap()), ["n=10", "n=11"]);
}
