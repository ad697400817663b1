//! The builder's code on a device, and logs that are large or saved.

use vkprintf::ir::{BinaryOp, BuiltIn, Cursor, Shader, Type};
use vkprintf::run::{Data, Device, Job, RunOptions};

use crate::support::{Folder, assert_valid, glsl};

/// Ten records of 8 bytes.
const COUNT_TO_TEN: &str = "void main() { for (uint k = 0u; k < 10u; k++) debugPrintfEXT(\"%u\", k); }";

fn run(shader: Shader, options: &RunOptions) -> vkprintf::run::Outcome {
    let job = Job::from_shader(shader, options).unwrap();
    let outcome = Device::open_validated(None).unwrap().run(&job).unwrap();
    outcome.compiled().spirv().for_each(|lowered| assert_valid(lowered, "a built shader"));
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
fn nothing_is_read_back_through_a_reference_that_the_shader_changed() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "#extension GL_EXT_buffer_reference : require
        layout(buffer_reference) buffer Cell { int value; };
        layout(binding = 0) buffer B { Cell kept; Cell moved; } cells;
        void main() { cells.kept.value = 5; cells.moved = cells.kept; }",
    );
    let dumped = folder.vkprintf("run a.comp --dump cells").ok().replace(' ', "");
    assert!(dumped.starts_with(r#"cells={"kept":{"value":5},"moved":"0x"#), "{dumped}");
    folder.vkprintf("run a.comp --expect cells.kept.value=5").ok();
    folder.refuses("run a.comp --dump cells.moved.value", 2, "changed the reference `cells.moved`");
    folder.refuses("run a.comp --expect cells.moved.value=0", 2, "changed the reference `cells.moved`");
}
