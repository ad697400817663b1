use super::*;
use crate::buffer::decode;

const LOG_BYTES: usize = 1 << 15;

/// Format 1 takes one word, format 2 three, and format 3 eight.
fn registry(count: usize) -> Registry {
    let entry = |(id, words): (usize, &usize)| {
        let args = vec![r#"{"type": "u32", "size": 4}"#; *words].join(",");
        format!(r#"{{"id": {}, "format": "{}", "args": [{args}]}}"#, id + 1, vec!["%u"; *words].join(" "))
    };
    let formats: Vec<String> = [1, 3, 8].iter().take(count).enumerate().map(entry).collect();
    Registry::from_bytes(format!(r#"{{"version": 1, "formats": [{}]}}"#, formats.join(",")).as_bytes())
        .unwrap()
}

fn salvaged(formats: &Registry, size: usize, words: &[u32]) -> (Vec<String>, usize) {
    let mut log = vec![0; LOG_BYTES];
    layout::reset(&mut log);
    log[8..8 + 4 * words.len()].copy_from_slice(bytemuck::cast_slice(words));
    set_word(&mut log, 0, size as u32);
    let (body, trailer) = log.split_at(LOG_BYTES - layout::TRAILER_BYTES as usize);
    let writers = Writers { formats, message_ids: [1, 2, 3].into(), invocations: 1 };
    let found =
        Remains { body: body.into(), trailer: trailer.into(), capacity: body.len(), may_be_torn: true }
            .salvage(&writers);
    (decode(&found.log, formats).unwrap().messages().map(|one| one.to_string()).collect(), found.lost_bytes)
}

#[test]
fn records_past_a_stale_size_are_found() {
    for size in [8, 16, 32] {
        assert_eq!(
            salvaged(&registry(2), size, &[1, 10, 2, 0, 0, 0]),
            (vec!["10".into(), "0 0 0".into()], 0)
        );
    }
}

#[test]
fn the_arguments_of_an_unfinished_record_are_no_record() {
    let (messages, lost) = salvaged(&registry(1), 40, &[1, 10, 0, 1, 1, 12, 1, 13]);
    assert_eq!((messages, lost), (vec!["10".into(), "12".into(), "13".into()], 8));
    // The gap may be of two words and a record, or of four words, so only the last is sure.
    assert_eq!(salvaged(&registry(2), 32, &[0, 7, 1, 8, 1, 9]), (vec!["9".into()], 16));
}

#[test]
fn one_gap_does_not_hide_a_long_run_of_zero_arguments() {
    let words = [vec![1, 0, 0, 0], [2, 0, 0, 0].repeat(1000)].concat();
    for size in [8, 8 + 4 * words.len()] {
        let (messages, _) = salvaged(&registry(2), size, &words);
        assert!(
            messages.len() > 700 && messages[1..].iter().all(|text| text == "0 0 0"),
            "{}",
            messages.len()
        );
    }
}

#[test]
fn a_subgroup_that_stopped_before_its_ids_gives_no_message() {
    let words = [0, 2, 7, 0].repeat(64);
    assert_eq!(salvaged(&registry(3), 8, &words).0, [""; 0]);
}

#[test]
fn a_record_whose_end_a_cache_kept_is_left_out() {
    let words = [1, 10, 1, 11, 2, 12, 0, 0, 0, 0, 0, 0, 0, 0, 0, 9, 1, 13];
    let (messages, _) = salvaged(&registry(2), 80, &words);
    assert_eq!(messages[..2], ["10", "11"]);
    assert!(!messages.contains(&"12 0 0".to_owned()), "{messages:?}");
}

#[test]
fn no_message_is_ever_made_up_and_most_are_kept() {
    let (mut rng, formats) = (fastrand::Rng::with_seed(12), registry(3));
    let (mut whole_in_all, mut kept_in_all) = (0, 0);
    for _ in 0..2000 {
        let (mut words, mut whole, mut ends) = (Vec::new(), Vec::new(), vec![8]);
        for _ in 0..rng.u8(..60) {
            let (id, count) = [(1, 1), (2, 3), (3, 8)][rng.usize(..3)];
            let arguments: Vec<u32> = (0..count).map(|_| rng.u32(..12)).collect();
            let is_whole = rng.u8(..12) > 0;
            words.push(if is_whole { id } else { 0 });
            words.extend(arguments.iter().map(|&argument| if is_whole || rng.bool() { argument } else { 0 }));
            whole
                .extend(is_whole.then(|| arguments.iter().map(u32::to_string).collect::<Vec<_>>().join(" ")));
            ends.push(8 + 4 * words.len());
        }
        let size = if rng.bool() { ends[ends.len() - 1] } else { ends[rng.usize(..ends.len())] };
        let (kept, lost) = salvaged(&formats, size, &words);
        let mut remaining = whole.iter();
        assert!(
            kept.iter().all(|message| remaining.any(|true_one| true_one == message)),
            "{words:?}: {kept:?}"
        );
        assert!(kept.len() == whole.len() || lost > 0, "{words:?}: a loss went unreported");
        (whole_in_all, kept_in_all) = (whole_in_all + whole.len(), kept_in_all + kept.len());
    }
    assert!(kept_in_all * 10 > whole_in_all * 9, "{kept_in_all} of {whole_in_all}");
}
