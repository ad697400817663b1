//! The parent against a peer that sends anything, and writes anything to its ring.

use std::io::{Read, Write};
use std::os::unix::net::UnixStream;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};

use fastrand::Rng;

use super::mapping::Mapping;
use super::notices::{ModuleFacts, StageNames, Submission, SubmittedCommand};
use super::watch::{GAP_PATIENCE, QUIET, Watch};
use super::wire::{self, DeviceFacts, Kind};
use super::{Command, Commands, Found, OnAbort, Options, Peer, Session, Sink, connection, descriptor};
use crate::Diagnostic;
use crate::buffer::Log;
use crate::buffer::ring::layout;
use crate::ir::testing::glsl;
use crate::vulkan::codec::Codec;

const CAPACITY: u32 = 1024;
const TARGET: DeviceFacts = DeviceFacts {
    ballot_stages: 0,
    driver_id: 0,
    driver_info: [0; 32],
    address: 1 << 32,
    shared_memory_limit: 16_384,
    has_vertex_stores: true,
    has_fragment_stores: true,
    has_aborts: false,
    has_device_scope: true,
    core_features: 0,
    command_word: Some(124),
    can_defer: false,
};
const PRINTS: &str =
    r#"void main() { debugPrintfEXT("%u and %f", 1u, 2.0); abortEXT("at %v2u", uvec2(3)); }"#;

/// A line for each message, abort and warning.
#[derive(Default)]
struct Heard(Mutex<Vec<String>>);

impl Heard {
    fn take(&self) -> String {
        std::mem::take(&mut *self.0.lock().unwrap()).join("\n")
    }
}

impl Sink for Heard {
    fn program(&self, _: u32, _: crate::passes::record::program::Program) {}
    fn messages(&self, log: &mut Log, _: &Commands) {
        self.0.lock().unwrap().extend(log.messages().map(|message| message.to_string()));
    }

    fn abort(&self, log: &mut Log, _: Option<&Command>) {
        self.messages(log, &Commands::default());
    }

    fn finding(&self, _: &Found) {}

    fn list(&self, _: &[Command]) {}

    fn captured(&self, _: &Command, _: &std::path::Path, _: &[String]) {}

    fn sources(&self, _: &std::collections::BTreeMap<String, String>) {}

    fn warn(&self, warning: &Diagnostic) {
        self.0.lock().unwrap().push(warning.to_string());
    }

    fn error(&self, error: &Diagnostic) {
        self.warn(error);
    }

    fn module(&self, _: &str, _: &[u8]) {}
}

fn session(on_abort: OnAbort) -> (Arc<Session>, Arc<Heard>) {
    let options = Options {
        at: None,
        at_vertex: None,
        trace: Vec::new(),
        follows: false,
        checks: Default::default(),
        policy: Default::default(),
        counts_lines: false,
        shaders: Vec::new(),
        commands: Default::default(),
        lists: false,
        capture_folder: None,
        replacements: Vec::new(),
        stops_on_finding: false,
        tag_invocations: false,
        ring_bytes: CAPACITY.into(),
        on_abort,
        debug: Default::default(),
    };
    let heard = Arc::new(Heard::default());
    (Session::new(options, heard.clone()).unwrap(), heard)
}

/// Serves one connection until the peer has done its part.
fn talk<T>(session: &Session, peer: impl FnOnce(UnixStream) -> T) -> T {
    let (own, theirs) = UnixStream::pair().unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| connection::serve(session, own, Peer::default()));
        peer(theirs)
    })
}

/// All that the parent answers to these bytes.
fn send(session: &Session, bytes: &[u8]) -> Vec<u8> {
    talk(session, |mut stream| {
        // The parent may hang up at any point.
        _ = stream.write_all(bytes);
        _ = stream.shutdown(std::net::Shutdown::Write);
        let mut answer = Vec::new();
        _ = stream.read_to_end(&mut answer);
        answer
    })
}

fn frame(kind: Kind, parts: &[&[u8]]) -> Vec<u8> {
    let mut bytes = Vec::new();
    wire::write_frame(&mut bytes, kind, parts).unwrap();
    bytes
}

fn module_frame(target: DeviceFacts, source: &str) -> Vec<u8> {
    frame(
        Kind::Module,
        &[&target.to_bytes(), &None::<StageNames>.to_bytes(), &wire::bytes_of(&glsl(source).to_words())],
    )
}

fn is_rewritten(session: &Session, target: DeviceFacts, source: &str) -> bool {
    let reply = wire::read_frame(&mut &send(session, &module_frame(target, source))[..]).unwrap().1;
    reply.len() > ModuleFacts::default().to_bytes().len()
}

/// Opens a device as the layer does, and ends as a program that is killed.
fn with_ring(session: &Session, write: impl FnOnce(&Mapping, &mut UnixStream)) {
    talk(session, |mut stream| {
        stream.write_all(&frame(Kind::Device, &[b"a device"])).unwrap();
        wire::read_frame(&mut stream).unwrap();
        let file = descriptor::receive(&stream).unwrap();
        assert!(rustix::fs::ftruncate(&file, 0).is_err(), "the ring can be shortened");
        write(&Mapping::new(file, layout::size(CAPACITY), 0).unwrap(), &mut stream);
    })
}

/// For a test that says when the ring is read, so that it need not wait for a thread or a clock.
fn with_watch(session: &Session, drive: impl FnOnce(&Mapping, &mut Watch)) {
    let (file, bytes) = (tempfile::tempfile().unwrap(), layout::size(CAPACITY));
    file.set_len(bytes as u64).unwrap();
    let ring = Mapping::new(file, bytes, 0).unwrap();
    let mut watch = Watch::open(session, ring.words(), &[], "a device".into());
    drive(&ring, &mut watch);
    watch.finish();
}

fn store(ring: &Mapping, offset: u32, value: u32) {
    ring.words()[offset as usize / 4].store(value, Relaxed);
}

/// With its salt and its check word. Gives the position after it.
fn write_record(ring: &Mapping, position: u32, record: &[u32]) -> u32 {
    let check = record.iter().copied().fold(position, layout::mix);
    let words = record.iter().map(|word| word.wrapping_add(layout::salt(position))).chain([check]);
    words.fold(position, |at, word| {
        store(ring, layout::RECORDS + at % CAPACITY, word);
        at + 4
    })
}

#[test]
fn only_a_module_with_something_to_do_is_rewritten() {
    let (session, heard) = session(OnAbort::Stop);
    assert!(!is_rewritten(&session, TARGET, "void main() {}"));
    assert!(is_rewritten(&session, TARGET, PRINTS));
    assert_eq!(heard.take(), "");
}

#[test]
fn a_module_for_a_device_with_no_ring_is_left_with_one_error_whatever_other_devices_took_it() {
    let (session, heard) = session(OnAbort::Stop);
    assert!(is_rewritten(&session, TARGET, PRINTS));
    assert!(!is_rewritten(&session, DeviceFacts { address: 0, ..TARGET }, PRINTS));
    assert!(heard.take().contains("its device has no ring") && session.tally().is_incomplete);
    is_rewritten(&session, DeviceFacts { address: 0, ..TARGET }, PRINTS);
    assert_eq!(heard.take(), "");
}

#[test]
fn a_frame_past_the_limit_or_out_of_place_is_refused_at_once() {
    let (session, heard) = session(OnAbort::Stop);
    for (bytes, cause) in [
        (wire::bytes_of(&[Kind::Module as u32, u32::MAX]), "past the limit"),
        (wire::bytes_of(&[99, 0]), "no known kind"),
        (frame(Kind::Drain, &[]), "out of place"),
        (frame(Kind::Module, &[b"short"]), "out of place"),
    ] {
        assert_eq!(send(&session, &bytes), b"");
        assert!(heard.take().contains(cause), "{cause}");
    }
}

#[test]
fn a_record_that_was_never_finished_is_told_of_and_hides_no_later_one() {
    let (session, heard) = session(OnAbort::Stop);
    is_rewritten(&session, TARGET, PRINTS);
    with_ring(&session, |ring, _| {
        store(ring, layout::HEAD, write_record(ring, 16, &[1, 5, 0.5_f32.to_bits()]))
    });
    let heard = heard.take();
    assert!(
        heard.starts_with("5 and 0.500000\n") && heard.contains("16 bytes of its ring were unfinished"),
        "{heard}"
    );
    assert_eq!((session.tally().messages, session.tally().missing_bytes), (1, 16));
}

#[test]
fn whole_records_are_trusted_over_a_head_that_has_stayed_behind() {
    // Each record takes 16 bytes.
    for (head, positions, missing) in [(0, [0, 16, 32], 0), (16, [0, 16, 32], 0), (0, [16, 32, 64], 32)] {
        let (session, heard) = session(OnAbort::Stop);
        is_rewritten(&session, TARGET, PRINTS);
        with_watch(&session, |ring, _| {
            store(ring, layout::HEAD, head);
            positions.into_iter().for_each(|position| _ = write_record(ring, position, &[1, 5, 0]));
        });
        let tally = session.tally();
        assert_eq!((tally.messages, tally.missing_bytes, tally.is_damaged), (3, missing, false));
        assert_eq!(heard.take().contains("missing"), missing > 0);
    }
}

#[test]
fn messages_that_a_wild_store_to_the_head_sent_behind_the_tail_are_told_of() {
    let (session, heard) = session(OnAbort::Stop);
    is_rewritten(&session, TARGET, PRINTS);
    with_watch(&session, |ring, watch| {
        store(ring, layout::HEAD, [0, 16].map(|position| write_record(ring, position, &[1, 5, 0]))[1]);
        watch.catch_up();
        store(ring, layout::HEAD, write_record(ring, 0, &[1, 6, 0]));
        store(ring, layout::TAKEN, 48);
    });
    assert_eq!((session.tally().messages, session.tally().missing_bytes), (2, 16));
    assert!(heard.take().contains("some messages are missing"));
}

#[test]
fn a_spoiled_record_is_passed_only_while_later_ones_keep_coming() {
    let (session, heard) = session(OnAbort::Stop);
    is_rewritten(&session, TARGET, PRINTS);
    with_watch(&session, |ring, watch| {
        let mut head = write_record(ring, 16, &[1, 5, 0]);
        store(ring, layout::HEAD, head);
        // As in a program that a debugger has stopped halfway through a record.
        (0..4).for_each(|_| watch.catch_up_after(GAP_PATIENCE));
        assert_eq!(heard.take(), "");
        head = write_record(ring, head, &[1, 6, 0]);
        store(ring, layout::HEAD, head);
        (0..3).for_each(|_| watch.catch_up_after(GAP_PATIENCE));
        assert_eq!(session.tally().messages, 2);
    });
    let heard = heard.take();
    assert!(
        heard.contains("16 bytes of its ring") && heard.ends_with("5 and 0.000000\n6 and 0.000000"),
        "{heard}"
    );
}

#[test]
fn a_stop_waits_for_its_message_and_prints_it_before_the_program_is_ended() {
    let (session, heard) = session(OnAbort::Stop);
    is_rewritten(&session, TARGET, PRINTS);
    with_watch(&session, |ring, watch| {
        store(ring, layout::ABORTED, 1);
        watch.catch_up();
        watch.catch_up_after(2 * QUIET);
        assert!(!session.tally().must_stop);
        store(ring, layout::HEAD, write_record(ring, 0, &[2, 3, 4, 0, 0, 0, 0, 0]));
        watch.catch_up();
        watch.catch_up_after(2 * QUIET);
        assert!(session.tally().must_stop);
        assert_eq!(heard.take(), "at 3, 4");
    });
    assert_eq!(heard.take(), "");
}

#[test]
fn an_abort_flag_with_no_message_is_told_of() {
    let (session, heard) = session(OnAbort::Stop);
    with_ring(&session, |ring, _| store(ring, layout::ABORTED, 1));
    assert!(heard.take().contains("a shader aborted, but its message never came"));
}

fn mutate(random: &mut Rng, bytes: &mut Vec<u8>) {
    for _ in 0..random.u8(..4) {
        let at = random.usize(..bytes.len().max(1));
        match random.u8(..8) {
            0 => bytes.truncate(at),
            1 => bytes.insert(at, random.u8(..)),
            _ => bytes.iter_mut().skip(at).take(1).for_each(|byte| *byte ^= 1 << random.u8(..8)),
        }
    }
}

#[test]
fn fuzzed_frames_never_panic_or_hang_and_spoil_nothing_for_the_next_peer() {
    let (session, heard) = session(OnAbort::Continue);
    let device = [Kind::Device, Kind::Drain, Kind::Close].map(|kind| frame(kind, &[b"\x1b[2J\xff"]));
    let command = SubmittedCommand {
        number: 3,
        call: 0,
        stages: 0,
        labels: 0,
        groups: None,
        vertices_and_instances: None,
    };
    let (calls, stages, labels) = (vec![String::new()], vec![vec![StageNames::default()]], vec![Vec::new()]);
    let submission = Submission { calls, stages, labels, commands: vec![command], ..Submission::default() };
    let submitted = [
        frame(Kind::Submission, &[&submission.to_bytes()]),
        frame(Kind::Finished, &[&vec![0_u64].to_bytes()]),
    ];
    let sound = [
        [&device[0][..], &submitted.concat()].concat(),
        frame(Kind::NotCaptured, &[&[0; 8], b"text"]),
        module_frame(TARGET, PRINTS),
        frame(Kind::Instance, &[]),
        frame(Kind::Warning, &[b"text"]),
        frame(Kind::Lost, &[b"text"]),
        frame(Kind::Resume, &[&[0; 4]]),
        device.concat(),
    ];
    for seed in 0..3000 {
        let mut random = Rng::with_seed(seed);
        let mut bytes = sound[random.usize(..sound.len())].clone();
        mutate(&mut random, &mut bytes);
        send(&session, &bytes);
        let heard = heard.take();
        assert!(!heard.contains("lowering it failed"), "seed {seed}: {heard}");
    }
    assert_eq!(session.tally().open_devices, 0);
    assert!(is_rewritten(&session, TARGET, PRINTS));
}

#[test]
fn a_fuzzed_ring_never_panics_or_hangs_and_all_that_it_holds_is_printed_or_told_of() {
    let header = [
        layout::ABORTED,
        layout::TAKEN,
        layout::HEAD,
        layout::DROPPED,
        layout::DROPPED + 4,
        layout::SPARE_TAKEN,
        layout::FREED,
    ];
    for on_abort in [OnAbort::Stop, OnAbort::Continue, OnAbort::LoseDevice] {
        let (session, heard) = session(on_abort);
        is_rewritten(&session, TARGET, PRINTS);
        for seed in 0..400 {
            let mut random = Rng::with_seed(seed);
            let count = random.u64(..30);
            with_ring(&session, |ring, stream| {
                let mut head = 0;
                for _ in 0..count {
                    let aborts = random.u8(..8) == 0 && on_abort != OnAbort::Stop;
                    let (id, arguments) = if aborts { (2, 7) } else { (1, 2) };
                    let record: Vec<u32> =
                        [id].into_iter().chain((0..arguments).map(|_| random.u32(..))).collect();
                    head = write_record(ring, head, &record);
                }
                store(ring, layout::HEAD, head);
                for _ in 0..random.u8(..6) {
                    let anywhere = 4 * random.u32(..CAPACITY / 4)
                        + if random.bool() { layout::RECORDS } else { layout::SPARE };
                    let offset = if random.bool() { anywhere } else { header[random.usize(..header.len())] };
                    store(
                        ring,
                        offset,
                        if random.bool() { random.u32(..) | 1 } else { head + 4 * random.u32(..CAPACITY) },
                    );
                    // A program that is being stopped gets no answer.
                    if random.bool() && on_abort != OnAbort::Stop {
                        stream.write_all(&frame(Kind::Drain, &[])).unwrap();
                        wire::read_frame(stream).unwrap();
                    }
                }
            });
            let (after, heard) = (session.tally(), heard.take());
            let printed = heard.lines().filter(|line| !line.starts_with("a device: ")).count() as u64;
            let is_told = heard.contains("may be missing") || heard.contains("are missing");
            assert!(
                printed == count || (printed < count && is_told),
                "seed {seed}: {printed} of {count}: {heard}"
            );
            assert_eq!(after.open_devices, 0);
        }
    }
}
