//! What a driver would get wrong is right, or fails: through the library, and in the output of `lower`.
//! The suite's folder `drivers` has the same for `run`.

use vkprintf::run::{Data, Device, Job, RunOptions, Status};

use crate::support::shaders::uneven;
use crate::support::{Folder, glsl};

fn job(source: &str, read_back: &str, set: &[(&str, &str)]) -> Job {
    let mut options = RunOptions::default();
    options.read_back = vec![read_back.to_owned()];
    options.set = set.iter().map(|(name, value)| (name.to_string(), Data::parse(value).unwrap())).collect();
    Job::new(&glsl(source), &options).unwrap()
}

#[test]
fn a_job_that_knows_no_device_gives_a_long_loops_sum_or_no_result() {
    let source = "layout(binding = 0) buffer Data { uint n; uint sum; };
        void main() { for (uint i = 0u; i < n; i++) sum += i & 1u; }";
    let mut device = Device::open(None).unwrap();
    let mut run = |iterations: &str| {
        let outcome = device.run(&job(source, "sum", &[("n", iterations)])).unwrap();
        (outcome.status(), outcome.contents("sum").map(|sum| sum.to_bytes().to_vec()))
    };
    let (long, short) = (run("200000"), run("60000"));
    let whole = |sum: u32| (Status::Ok, Some(sum.to_le_bytes().to_vec()));
    assert_eq!(long, if device.supports("loop-budget") { (Status::CutShort, None) } else { whole(100_000) });
    assert_eq!(short, whole(30_000));
}

#[test]
fn a_job_that_knows_no_device_finishes_beside_an_unreached_barrier() {
    let job = job(&uneven("if (must_wait == 1u) barrier()"), "done", &[]);
    let outcome = Device::open(None).unwrap().run(&job).unwrap();
    let done: Vec<u32> = bytemuck::pod_collect_to_vec(&outcome.contents("done").unwrap().to_bytes());
    assert_eq!(done, Vec::from_iter(1..=32));
}

#[test]
fn a_cut_loop_has_a_status_of_its_own_and_writes_no_dump() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(binding = 0) buffer B { uint n; uint sum; }; void main() { while (n-- > 0u) sum++; }",
    );
    let ran = folder.vkprintf("run a.comp --set n=70000 --dump sum=sum.bin --save-buffer log.bin --json");
    if Device::open(None).unwrap().supports("loop-budget") {
        assert!(ran.fails(4, "65,535 iterations").stdout.contains(r#""status":"cut-short""#));
        assert!(!folder.path("sum.bin").exists() && !folder.path("log.bin").exists());
    } else {
        ran.ok();
        assert_eq!(folder.words("sum.bin"), [70_000]);
    }
}

/// `run` is kept from mending it, as an application's own driver would be.
#[test]
fn a_lowered_shader_that_prints_unevenly_writes_what_the_original_does() {
    let folder = Folder::new();
    let all_done = Vec::from_iter((1..=32).map(|value: u32| value.to_string())).join(",");
    for step in
        [r#"debugPrintfEXT("%u %u", me, k)"#, r#"if (must_wait == 1u) abortEXT(); debugPrintfEXT("at")"#]
    {
        folder.shader("a.comp", &uneven(step));
        folder.vkprintf("lower a.comp -o a.spv --formats a.json --descriptor 1.0").ok();
        let log = "--len 1.0=4096 --set 1.0[0]=8 --dump 1.0=log.bin";
        folder.vkprintf(&format!("run a.spv --skip-pass align_barriers {log} --expect done={all_done}")).ok();
        // Eight invocations each make 4, 3, 2 and 1 iterations.
        assert_eq!(folder.vkprintf("decode log.bin --formats a.json").ok().lines().count(), 80);
    }
}

#[test]
fn a_lowered_module_is_refused_unless_its_log_is_read_back() {
    let folder = Folder::new();
    for (code, flags) in [("abortEXT(\"boom\");", ""), ("debugPrintfEXT(\"a\");", "--descriptor 0.0")] {
        folder.shader("a.comp", &format!("void main() {{ {code} }}"));
        folder.vkprintf(&format!("lower a.comp -o a.spv --formats a.json {flags}")).ok();
        folder.tool("spirv-opt -O --strip-debug a.spv -o stripped.spv");
        for module in ["a.spv", "stripped.spv"] {
            folder.refuses(&format!("run {module}"), 2, "already lowered");
        }
    }
}

#[test]
fn the_library_refuses_results_that_a_default_length_has_cut() {
    let job = job("layout(binding = 0) buffer B { uint d[]; }; void main() { d[1024] = 1u; }", "d", &[]);
    let error = Device::open(None).unwrap().run(&job).err().unwrap();
    assert!(error.diagnostic().to_string().contains("size of `d`"), "{error}");
}

#[test]
fn the_error_names_the_first_pass_that_was_cut() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        "layout(push_constant) uniform Knobs { uint n; };
        layout(binding = 0) buffer B { uint sum; };
        void main() { for (uint i = 0u; i < n; i++) sum += i & 1u; }",
    );
    folder.shader("b.comp", "layout(binding = 0) buffer B { uint sum; }; void main() { sum++; }");
    let ran =
        folder.vkprintf("run b.comp --then a.comp --then b.comp --each n=2,2,2,70000,70000,2 --dump sum");
    if Device::open(None).unwrap().supports("loop-budget") {
        ran.fails(4, "the driver ended a loop early in step 3, pass 1");
    } else {
        assert_eq!(ran.ok(), "sum = 70016\n");
    }
}

#[test]
fn a_long_loop_of_messages_is_whole_or_fails_in_either_order() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        r#"layout(push_constant) uniform Knobs { uint n; };
        void main() { for (uint i = 0u; i < n; i++) debugPrintfEXT("%u", i); }"#,
    );
    for order in ["invocation", "arrival"] {
        let ran = folder.vkprintf(&format!("run a.comp --each n=100,70000 --order {order}"));
        if Device::open(None).unwrap().supports("loop-budget") {
            ran.fails(4, "the driver ended a loop early in step 1");
        } else {
            assert_eq!(ran.ok().lines().count(), 70_100);
        }
    }
}
