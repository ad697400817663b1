use super::*;
use crate::Location;
use crate::passes::sanitize::catalog::{
    Access, Event, EventKind, Fence, IndexSource, MemoryKind, Needs, PlaceTemplate, Signal, Space, Spot,
};
use crate::passes::sanitize::layout::{END, FIRST_EVENT, SUBGROUP_BARRIER};
use crate::passes::sanitize::{Checks, Finding};

/// Each event's head is its line too. Here a write has its offset and its value, and a read its offset.
const WRITE: u32 = FIRST_EVENT;
const READ: u32 = FIRST_EVENT + 1;
const BARRIER: u32 = FIRST_EVENT + 2;
const ATOMIC: u32 = FIRST_EVENT + 3;
const FENCE: u32 = FIRST_EVENT + 4;
/// It orders no memory.
const BARE_BARRIER: u32 = FIRST_EVENT + 5;

fn catalog(is_shared: bool, is_coherent: bool) -> Catalog {
    let access = |writes: bool| {
        let name = PlaceTemplate {
            pieces: vec!["a[".into(), "]".into()],
            indices: vec![IndexSource::Stride(1)],
            constant: 0,
        };
        let needs = if writes { Needs::Nothing } else { Needs::All };
        let read = Access::read(0, name, std::iter::once(0..1).collect());
        EventKind::Access(Access {
            reads: !writes,
            writes,
            needs,
            is_coherent: is_coherent && !is_shared,
            ..read
        })
    };
    let fence = Fence { releases: [true; 3], acquires: [true; 3], crosses_groups: true };
    let atomic = EventKind::Signal(Signal {
        sends: true,
        receives: true,
        crosses_groups: true,
        fence: Fence::default(),
    });
    let kind = if is_shared { MemoryKind::Shared } else { MemoryKind::Buffer };
    let event = |(kind, line): (EventKind, u32)| Event {
        spot: Spot { location: Some(Location { file: "a".into(), line }), ..Spot::default() },
        kind,
    };
    Catalog {
        checks: Checks::ALL,
        events: [
            access(true),
            access(false),
            EventKind::Barrier(fence),
            atomic,
            EventKind::Fence(fence),
            EventKind::Barrier(Fence::default()),
        ]
        .into_iter()
        .zip(FIRST_EVENT..)
        .map(event)
        .collect(),
        spaces: vec![Space { kind, is_aliased: false, starts_unwritten: is_shared, granule: 1 }],
        head_mask: 0xff,
        ..Catalog::default()
    }
}

fn in_pairs(words: &[u32]) -> Vec<u32> {
    match *words {
        [WRITE, offset, value, ref rest @ ..] => [vec![WRITE | value << 8, offset], in_pairs(rest)].concat(),
        [head @ (READ | SUBGROUP_BARRIER), word, ref rest @ ..] => {
            [vec![head, word], in_pairs(rest)].concat()
        }
        [head, ref rest @ ..] => [vec![head, head], in_pairs(rest)].concat(),
        [] => Vec::new(),
    }
}

/// Each finding as its check, line, invocation and count; and how many workgroups were cut.
fn judged(is_shared: bool, groups: &[&[&[u32]]]) -> (Vec<(Check, u32, u32, u64)>, u64) {
    judged_with(catalog(is_shared, false), groups)
}

fn judged_with(catalog: Catalog, groups: &[&[&[u32]]]) -> (Vec<(Check, u32, u32, u64)>, u64) {
    let (mut detector, mut findings) = (RaceDetector::new(Arc::new(catalog), true), Findings::default());
    for (streams, number) in groups.iter().zip(0..) {
        let streams: Vec<Vec<u32>> = streams.iter().map(|stream| in_pairs(stream)).collect();
        let streams: Vec<&[u32]> = streams.iter().map(Vec::as_slice).collect();
        detector.analyze(&[Group {
            streams: &streams,
            first: number * streams.len() as u32,
            id_of: &|one| [one, 0, 0],
        }]);
    }
    detector.add_to(&mut findings);
    let brief = |one: Finding| (one.check, one.location.unwrap().line, one.invocation[0], one.count);
    (findings.finish().into_iter().map(brief).collect(), detector.cut_groups())
}

fn in_shared(streams: &[&[u32]]) -> Vec<(Check, u32, u32, u64)> {
    judged(true, &[streams]).0
}

#[test]
fn a_barrier_orders_a_write_and_a_read() {
    assert_eq!(in_shared(&[&[READ, 3, END], &[WRITE, 3, 9, END]]), [(Check::Race, READ, 0, 1)]);
    assert_eq!(in_shared(&[&[BARRIER, READ, 3, END], &[WRITE, 3, 9, BARRIER, END]]), []);
    assert_eq!(
        in_shared(&[&[READ, 3, BARRIER, END], &[BARRIER, WRITE, 3, 9, END]]),
        [(Check::Uninit, READ, 0, 1)]
    );
}

#[test]
fn writes_race_only_if_their_values_differ() {
    assert_eq!(in_shared(&[&[WRITE, 3, 9, END], &[WRITE, 3, 9, END]]), []);
    assert_eq!(in_shared(&[&[WRITE, 3, 9, END], &[WRITE, 3, 8, END]]), [(Check::Race, WRITE, 0, 2)]);
}

#[test]
fn a_subgroup_barrier_orders_only_its_own_subgroup() {
    let reader_in = |subgroup: u32| {
        in_shared(&[&[WRITE, 3, 9, SUBGROUP_BARRIER, 0, END], &[SUBGROUP_BARRIER, subgroup, READ, 3, END]])
    };
    assert_eq!(reader_in(0), []);
    assert_eq!(reader_in(1), [(Check::Race, READ, 1, 1)]);
}

#[test]
fn atomics_hand_coherent_memory_over_only_with_a_fence_on_each_side() {
    let races = |is_coherent: bool, first: &[u32], second: &[u32]| {
        !judged_with(catalog(false, is_coherent), &[&[first], &[second]]).0.is_empty()
    };
    let (writer, reader) = ([WRITE, 3, 9, FENCE, ATOMIC, END], [ATOMIC, FENCE, READ, 3, END]);
    assert!(!races(true, &writer, &reader));
    assert!(!races(true, &[WRITE, 3, 9, BARRIER, ATOMIC, END], &[ATOMIC, BARRIER, READ, 3, END]));
    assert!(races(false, &writer, &reader));
    assert!(races(true, &[FENCE, WRITE, 3, 9, ATOMIC, FENCE, END], &reader));
    assert!(races(true, &writer, &[FENCE, ATOMIC, READ, 3, FENCE, END]));
    assert!(races(true, &[WRITE, 3, 9, BARE_BARRIER, ATOMIC, END], &reader));
    assert!(races(false, &[ATOMIC, WRITE, 3, 9, END], &reader));
}

#[test]
fn a_barrier_for_other_memory_needs_a_fence_after_the_write() {
    let races =
        |writer: &[u32]| !in_shared(&[writer, &[BARE_BARRIER, BARE_BARRIER, READ, 3, END]]).is_empty();
    assert!(races(&[WRITE, 3, 9, BARE_BARRIER, BARE_BARRIER, END]));
    assert!(races(&[FENCE, WRITE, 3, 9, BARE_BARRIER, BARE_BARRIER, FENCE, END]));
    assert!(!races(&[WRITE, 3, 9, FENCE, BARE_BARRIER, BARE_BARRIER, END]));
    assert!(!races(&[WRITE, 3, 9, BARE_BARRIER, FENCE, BARE_BARRIER, END]));
}

#[test]
fn no_barrier_orders_two_workgroups_and_each_has_its_own_shared_memory() {
    let groups: [&[&[u32]]; 2] = [&[&[WRITE, 3, 9, BARRIER, END]], &[&[BARRIER, READ, 3, END]]];
    assert_eq!(judged(false, &groups).0, [(Check::Race, READ, 1, 1)]);
    assert_eq!(judged(true, &groups).0, [(Check::Uninit, READ, 1, 1)]);
}

#[test]
fn only_an_invocation_that_has_ended_proves_a_barrier_uneven() {
    assert_eq!(judged(true, &[&[&[END], &[BARRIER, 0]]]), (vec![(Check::Barrier, BARRIER, 1, 1)], 0));
    assert_eq!(judged(true, &[&[&[0], &[BARRIER, END]]]), (vec![], 1));
}

#[test]
fn any_words_can_be_judged() {
    let mut random = fastrand::Rng::with_seed(14);
    for _ in 0..2000 {
        let mut word = || if random.u8(..) < 8 { random.u32(..) } else { random.u32(1..11) };
        let streams: [[u32; 12]; 3] = std::array::from_fn(|_| std::array::from_fn(|_| word()));
        let streams = streams.each_ref().map(|stream| &stream[..]);
        assert!(judged(random.bool(), &[&streams, &streams]).1 <= 2);
    }
}

#[test]
fn a_race_is_found_among_many_iterations_that_subgroup_barriers_order() {
    let writer = [&[WRITE, 3, 9, SUBGROUP_BARRIER, 0, SUBGROUP_BARRIER, 0].repeat(50)[..], &[END]].concat();
    let reader =
        |last: &[u32]| [&[SUBGROUP_BARRIER, 0, READ, 3, SUBGROUP_BARRIER, 0].repeat(49)[..], last].concat();
    assert_eq!(in_shared(&[&writer, &reader(&[END])]), []);
    assert_eq!(in_shared(&[&writer, &reader(&[READ, 3, END])]), [(Check::Race, READ, 1, 1)]);
}
