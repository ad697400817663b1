//! The log protocol, seen from an application that makes its own Vulkan calls.

mod support;
#[path = "../examples/shared_log/vulkan.rs"]
mod vulkan;

use std::ops::Deref;
use std::sync::{Mutex, MutexGuard, PoisonError};

use support::{assert_valid, glsl};
use vkprintf::buffer::{self, size_for_capacity};
use vkprintf::{BufferPlace, Options, instrument};
use vulkan::{Buffer, Vulkan};

/// Ten records of 8 bytes.
const COUNT_TO_TEN: &str = "void main() { for (uint k = 0u; k < 10u; k++) debugPrintfEXT(\"%u\", k); }";
const GUARD: u8 = 0xa5;

/// The tests take turns, since NVIDIA's driver crashes if two threads open or close a device at once.
struct Opened {
    vulkan: Vulkan,
    _turn: MutexGuard<'static, ()>,
}

impl Deref for Opened {
    type Target = Vulkan;

    fn deref(&self) -> &Vulkan {
        &self.vulkan
    }
}

fn open() -> Opened {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock().unwrap_or_else(PoisonError::into_inner);
    Opened { vulkan: Vulkan::new().unwrap(), _turn }
}

fn places(log: &Buffer, size: usize) -> [BufferPlace; 3] {
    [
        BufferPlace::SpecializationConstants,
        BufferPlace::Constants { address: log.address, size: size as u32 },
        BufferPlace::Descriptor { set: 0, binding: 0 },
    ]
}

fn dispatch(
    vulkan: &Vulkan,
    words: &[u32],
    place: BufferPlace,
    log: &Buffer,
    size: usize,
) -> vkprintf::format::Registry {
    let mut options = Options::default();
    options.buffer = place;
    let lowered = instrument(words, &options).unwrap();
    assert_valid(&lowered.spirv, &format!("{place:?}"));
    let constants = lowered.specialization(log.address, size as u32);
    vulkan.dispatch(&lowered.spirv, &constants, Some((log, size.min(1 << 20) as u64)), [1; 3]).unwrap();
    lowered.formats
}

fn word(bytes: &[u8], offset: usize) -> u32 {
    u32::from_le_bytes(bytes[offset..][..4].try_into().unwrap())
}

#[test]
fn no_capacity_writes_out_of_bounds_in_any_of_the_three_places() {
    let (vulkan, words) = (open(), glsl(COUNT_TO_TEN));
    let log = vulkan.buffer(8192).unwrap();
    for (capacity, kept) in [(8, 0), (12, 0), (87, 9), (88, 10)] {
        let size = size_for_capacity(capacity) as usize;
        for place in places(&log, size) {
            // As a host in another language would prepare it: zeros, and the size.
            log.bytes.fill(GUARD);
            log.bytes[..size].fill(0);
            log.bytes[0] = 8;
            let formats = dispatch(&vulkan, &words, place, &log, size);
            let decoded = buffer::decode(&log.bytes[..size], &formats).unwrap();
            let texts: Vec<String> = decoded.messages().map(|message| message.to_string()).collect();
            assert_eq!(texts, (0..kept).map(|n| n.to_string()).collect::<Vec<_>>(), "{place:?}");
            assert_eq!(
                decoded.dropped().map(|dropped| (dropped.count, dropped.needed_capacity)),
                (kept < 10).then_some((Some(10 - kept as u64), 88))
            );
            assert!(
                log.bytes[8 + 8 * kept..size - 20].iter().all(|&byte| byte == 0),
                "a record ran past {capacity}"
            );
            assert!(log.bytes[size..].iter().all(|&byte| byte == GUARD), "{place:?} wrote past the buffer");
        }
    }
}

#[test]
fn a_buffer_too_small_for_a_trailer_is_never_overrun() {
    let (vulkan, words) = (open(), glsl(&COUNT_TO_TEN.replace("k); }", "k); abortEXT(\"end\"); }")));
    let log = vulkan.buffer(8192).unwrap();
    for place in places(&log, 28) {
        log.bytes.fill(GUARD);
        buffer::reset(&mut log.bytes[..28]);
        let formats = dispatch(&vulkan, &words, place, &log, 28);
        let decoded = buffer::decode(&log.bytes[..28], &formats).unwrap();
        assert_eq!((decoded.aborted(), decoded.dropped().unwrap().count), (true, None));
        assert_eq!(
            [4, 12, 20].map(|offset| word(log.bytes, offset)),
            [1, 0, 1],
            "the abort flag and two arguments"
        );
        assert!(log.bytes[28..].iter().all(|&byte| byte == GUARD));
    }
}

#[test]
fn counters_near_their_ends_never_wrap() {
    let (vulkan, words) = (open(), glsl(COUNT_TO_TEN));
    let (log, size) = (vulkan.buffer(8192).unwrap(), 8192);
    for start in [(1 << 31) - 8, 1 << 31, u32::MAX - 7, u32::MAX - 3] {
        buffer::reset(log.bytes);
        for (offset, value) in [(0, start), (size - 20, u32::MAX - 3), (size - 12, u32::MAX - 15)] {
            log.bytes[offset..][..4].copy_from_slice(&value.to_le_bytes());
        }
        dispatch(&vulkan, &words, BufferPlace::SpecializationConstants, &log, size);
        assert_eq!(word(log.bytes, 0), start);
        assert!(log.bytes[4..size - 20].iter().all(|&byte| byte == 0));
        assert_eq!(
            [20, 16, 12, 8].map(|from_end| word(log.bytes, size - from_end)),
            [6, 1, 64, 1],
            "both counters carry"
        );
    }
}

#[test]
fn the_last_records_of_a_2_gib_log_land_at_its_end() {
    let (vulkan, size) = (open(), 1 << 31);
    let (log, capacity) = (vulkan.buffer(size).unwrap(), size + 8 - size_for_capacity(8) as usize);
    log.bytes[capacity - 16..].fill(0);
    log.bytes[..8].copy_from_slice(&(capacity as u64 - 16).to_le_bytes());
    dispatch(&vulkan, &glsl(COUNT_TO_TEN), BufferPlace::SpecializationConstants, &log, size);
    assert_eq!([16, 12, 8, 4].map(|before| word(log.bytes, capacity - before)), [1, 0, 1, 1]);
    assert_eq!((word(log.bytes, 0) as usize, word(log.bytes, size - 20)), (capacity + 8, 8));
}

#[test]
fn a_log_with_a_size_but_no_address_is_never_touched() {
    let (vulkan, words) = (open(), glsl(&COUNT_TO_TEN.replace("k); }", "k); abortEXT(); }")));
    let log = vulkan.buffer(8192).unwrap();
    for fixed_size in [Some(8192), None] {
        let mut options = Options::default();
        options.fixed_size = fixed_size;
        let lowered = instrument(&words, &options).unwrap();
        for (address, printed) in [(0, 0), (log.address, 10)] {
            buffer::reset(log.bytes);
            vulkan.dispatch(&lowered.spirv, &lowered.specialization(address, 8192), None, [1; 3]).unwrap();
            assert_eq!(buffer::decode(log.bytes, &lowered.formats).unwrap().messages().len(), printed);
        }
    }
}
