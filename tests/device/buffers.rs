//! The log protocol, seen from an application's side, and the builder's code on a device.

use vkprintf::buffer::{self, size_for_capacity};
use vkprintf::ir::{BinaryOp, BuiltIn, Cursor, Shader, Type};
use vkprintf::run::{Data, Device, Job, RunOptions};
use vkprintf::{BufferPlace, Options, instrument};

use crate::support::{Folder, assert_valid, glsl};
use crate::vulkan::{Buffer, Vulkan};

/// Ten records of 8 bytes.
const COUNT_TO_TEN: &str = "void main() { for (uint k = 0u; k < 10u; k++) debugPrintfEXT(\"%u\", k); }";
const GUARD: u8 = 0xa5;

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
    let (vulkan, words) = (Vulkan::new().unwrap(), glsl(COUNT_TO_TEN));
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
    let (vulkan, words) =
        (Vulkan::new().unwrap(), glsl(&COUNT_TO_TEN.replace("k); }", "k); abortEXT(\"end\"); }")));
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
    let (vulkan, words) = (Vulkan::new().unwrap(), glsl(COUNT_TO_TEN));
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
    let (vulkan, size) = (Vulkan::new().unwrap(), 1 << 31);
    let (log, capacity) = (vulkan.buffer(size).unwrap(), size + 8 - size_for_capacity(8) as usize);
    log.bytes[capacity - 16..].fill(0);
    log.bytes[..8].copy_from_slice(&(capacity as u64 - 16).to_le_bytes());
    dispatch(&vulkan, &glsl(COUNT_TO_TEN), BufferPlace::SpecializationConstants, &log, size);
    assert_eq!([16, 12, 8, 4].map(|before| word(log.bytes, capacity - before)), [1, 0, 1, 1]);
    assert_eq!((word(log.bytes, 0) as usize, word(log.bytes, size - 20)), (capacity + 8, 8));
}

fn run(shader: Shader, options: &RunOptions) -> vkprintf::run::Outcome {
    let job = Job::from_shader(shader, options).unwrap();
    assert_valid(&job.lowered().spirv, "a built shader");
    let outcome = Device::open_validated(None).unwrap().run(&job).unwrap();
    assert_eq!(outcome.validation_errors(), [""; 0]);
    outcome
}

fn text(outcome: &vkprintf::run::Outcome) -> String {
    outcome.log().messages().map(|message| message.to_string()).collect()
}

#[test]
fn printf_gives_0_until_the_log_is_full_and_then_minus_1() {
    let mut shader = Shader::compute([1; 3]);
    let build = |b: &mut vkprintf::ir::Builder| {
        let results = b.storage_buffer("results", 0, 0, Type::I32)?;
        (0..3u32).try_for_each(|index| {
            let index = b.constant(index);
            let (result, slot) = (b.printf("%u ", &[index])?, b.element(results, index)?);
            b.store(slot, result)
        })
    };
    shader.edit(Cursor::End, build).unwrap();
    let mut options = RunOptions::default();
    (options.max_buffer_size, options.read_back) = (Some(8 + 2 * 12), vec!["results[0..3]".into()]);
    let outcome = run(shader, &options);
    assert_eq!(text(&outcome), "0 1 ");
    assert_eq!(serde_json::to_string(&outcome.contents("results[0..3]")).unwrap(), "[0,0,-1]");
}

#[test]
fn a_built_remainder_has_the_sign_of_its_dividend() {
    let mut shader = Shader::compute([1; 3]);
    let build = |b: &mut vkprintf::ir::Builder| {
        let given = b.storage_buffer("given", 0, 0, Type::I32)?;
        let mut load = |indices: [u32; 4]| {
            let parts = indices.map(|index| {
                let index = b.constant(index);
                b.element(given, index).and_then(|slot| b.load(slot)).unwrap()
            });
            b.vector(&parts)
        };
        let (dividends, divisors) = (load([0, 1, 0, 1])?, load([2, 2, 3, 3])?);
        let remainders = b.binary(BinaryOp::Rem, dividends, divisors)?;
        b.printf_fmt("%v4d", &[remainders]).map(drop)
    };
    shader.edit(Cursor::End, build).unwrap();
    let mut options = RunOptions::default();
    options.set = vec![("given".into(), Data::parse("7,-7,3,-3").unwrap())];
    assert_eq!(text(&run(shader, &options)), "1, -1, 1, -1");
}

#[test]
fn printf_fmt_at_px_prints_at_one_pixel() {
    let mut shader = Shader::fragment();
    let build = |b: &mut vkprintf::ir::Builder| {
        let (position, uv) = (b.builtin(BuiltIn::FragCoord)?, b.input(0, Type::F32.vector(2))?);
        let values = [b.component(position, 0)?, b.component(position, 1)?, b.load(uv)?];
        b.printf_fmt_at_px(3, 11, "%g %g: %.5v2f", &values)
    };
    shader.edit(Cursor::Start, build).unwrap();
    assert_eq!(text(&run(shader, &RunOptions::default())), "3.5 11.5: 0.21875, 0.71875");
}

#[test]
fn the_builder_adds_to_a_loaded_shader() {
    let source =
        "void main() {\n    int total = -4;\n    for (int k = 0; k < 2; k++)\n        total *= 3;\n}";
    let mut shader = Shader::from_words(&glsl(source)).unwrap();
    let show = |b: &mut vkprintf::ir::Builder| {
        let total = b.find_variable("total")?;
        let (total, half) = (b.load(total)?, b.constant(0.5f32));
        let float = b.convert(total, Type::F32)?;
        let halved = b.binary(BinaryOp::Mul, float, half)?;
        let is_set = b.convert(total, Type::BOOL)?;
        b.push_if(is_set)?;
        b.printf_fmt("%d/2=%g ", &[total, halved])?;
        b.pop_if()
    };
    shader.edit(Cursor::Line(7), show).unwrap();
    shader.edit(Cursor::End, show).unwrap();
    shader.edit(Cursor::End, |b| b.printf_abort("stop", &[])).unwrap();
    let outcome = run(shader, &RunOptions::default());
    assert_eq!(text(&outcome), "-4/2=-2 -12/2=-6 -36/2=-18 ");
    assert_eq!(outcome.log().abort_message().unwrap().to_string(), "stop");
}

#[test]
fn a_million_messages_arrive_once_each_in_invocation_order() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(local_size_x = 50) in;\nvoid main() { for (uint k = 0u; k < 2u; k++) debugPrintfEXT(\"%v2u %u\", gl_GlobalInvocationID.xy, k); }");
    let expected: String =
        (0..1_000_000).map(|n| format!("{}, {} {}\n", n / 2 % 5000, n / 10_000, n % 2)).collect();
    for flags in ["", "--buffer-size 4KiB --reserve-by-subgroup false"] {
        assert!(folder.vkprintf(&format!("run a.comp --groups 100,100 {flags}")).ok() == expected, "{flags}");
    }
}

#[test]
fn a_saved_buffer_decodes_as_the_run_printed() {
    let folder = Folder::new();
    folder.copy("tests/fixtures/v1/source.comp");
    for flags in ["--max-buffer-size 60", "--hash-formats"] {
        let ran = folder
            .vkprintf(&format!("run source.comp --prefix --save-buffer log.bin --formats f.json {flags}"))
            .fails(3, "abort: gave up at 3");
        let decoded =
            folder.vkprintf("decode log.bin --formats f.json --prefix").fails(3, "abort: gave up at 3");
        assert_eq!(
            (decoded.stdout, decoded.stderr.contains("dropped 2 messages")),
            (ran.stdout, flags.contains("60"))
        );
    }
    folder
        .shader("a.comp", COUNT_TO_TEN)
        .vkprintf("run a.comp --max-buffer-size 32 --save-buffer log.bin --formats f.json")
        .fails(5, "dropped 8");
    assert_eq!(
        folder.vkprintf("decode log.bin --formats f.json").fails(5, "dropped 8 messages").stdout,
        "0\n1\n"
    );
    folder.write("cut.bin", &folder.read("log.bin")[..25]);
    assert_eq!(folder.vkprintf("decode cut.bin --formats f.json").fails(2, "offset 20").stdout, "0\n");
}

#[test]
fn a_log_with_a_size_but_no_address_is_never_touched() {
    let (vulkan, words) = (Vulkan::new().unwrap(), glsl(&COUNT_TO_TEN.replace("k); }", "k); abortEXT(); }")));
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
