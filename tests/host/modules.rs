//! Every shader of the project lowers to a valid module, which asks for no more than it needs.

use std::path::Path;

use vkprintf::frontend::{CompileOptions, compile, compile_file};
use vkprintf::run::{Checks, Job, RunOptions};
use vkprintf::{Options, instrument};

use crate::support::{assert_lowers, assert_valid, files_under, glsl, project};

/// The first value that a file's `RUN` lines give to each macro.
fn defines_of(path: &Path) -> Vec<String> {
    let source = String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let runs = source.lines().filter_map(|line| shlex::split(line.split_once("RUN:")?.1));
    let (mut words, mut defines) = (runs.flatten(), Vec::<String>::new());
    while let Some(word) = words.next() {
        let define = if word == "-D" { words.next() } else { word.strip_prefix("-D").map(Into::into) };
        let name = |define: &str| define.split('=').next().unwrap().to_owned();
        defines.extend(define.filter(|new| defines.iter().all(|old| name(old) != name(new))));
    }
    defines
}

/// With what a shader's directives, or those of the test that runs it, would give it.
fn options_for(path: &Path) -> CompileOptions {
    let (entry, defines): (_, &[&str]) = match path.file_name().unwrap().to_str().unwrap() {
        "sort.hlsl" => (Some("scatter"), &[]),
        "both.hlsl" => (Some("shade"), &[]),
        "shadertoy_cube.glsl" => (None, &["iChannel0_IS_CUBE"]),
        "parts.comp" => (None, &["MEMBERS=float b[];"]),
        "stages.frag.glsl" => (None, &["TAKEN=vec2", "PLACE=1"]),
        _ => (None, &[]),
    };
    let mut options = CompileOptions::default();
    options.entry = entry.map(Into::into);
    options.defines = match defines {
        [] => defines_of(path),
        _ => defines.iter().map(|&define| define.into()).collect(),
    };
    options.include_dirs = vec![project("shaders/suite/languages/include")];
    options
}

#[test]
fn every_shader_of_the_suite_lowers_to_a_valid_module() {
    let mut count = 0;
    for path in files_under(&project("shaders")) {
        let name = path.to_str().unwrap();
        // Some from the field are newer than the system's tools, so the validation layer checks those.
        let left_out = ["/data/", "/include/", "/error.", "past_limit", "/field/", "another_entry"];
        let is_no_shader = [".bin", ".csv", ".json", ".test"].iter().any(|suffix| name.ends_with(suffix));
        if is_no_shader || left_out.iter().any(|part| name.contains(part)) {
            continue;
        }
        let words = compile_file(&path, &options_for(&path)).unwrap().spirv;
        assert_lowers(&words, name);
        if !name.contains("cannot_bind") {
            let mut options = RunOptions::default();
            options.reserve_by_subgroup = Some(true);
            for checks in [Checks::default(), Checks::ALL] {
                options.sanitize = checks;
                let compiled = Job::new(&words, &options).unwrap().compile().unwrap();
                compiled.spirv().for_each(|lowered| assert_valid(lowered, name));
            }
        }
        count += 1;
    }
    assert!(count > 250);
}

#[test]
fn an_abort_asks_for_no_8_bit_integers_and_only_what_it_needs() {
    let lowered = instrument(&glsl("void main() { abortEXT(\"x %u\", 1u); }"), &Options::default()).unwrap();
    assert_eq!(Vec::from_iter(lowered.requirements.features), ["bufferDeviceAddress"]);
}

#[test]
fn a_module_names_the_features_that_its_stage_and_its_code_need() {
    let needs = |name: &str, extensions: &str, source: &str| {
        let lines: String =
            extensions.split(' ').map(|name| format!("#extension GL_{name} : require\n")).collect();
        let words =
            compile(name, format!("#version 460\n{lines}{source}").as_bytes(), &CompileOptions::default())
                .unwrap()
                .spirv;
        Vec::from_iter(instrument(&words, &Options::default()).unwrap().requirements.features)
    };
    let task = needs("a.task", "EXT_mesh_shader", "void main() { EmitMeshTasksEXT(1u, 1u, 1u); }");
    assert_eq!(task, ["meshShader", "taskShader"]);
    let atomic =
        needs("a.comp", "EXT_shader_atomic_float", "shared float sum;\nvoid main() { atomicAdd(sum, 1.0); }");
    assert_eq!(atomic, ["shaderSharedFloat32AtomicAdd"]);
    assert_eq!(
        needs("a.comp", "EXT_shader_realtime_clock", "void main() { clockRealtime2x32EXT(); }"),
        ["shaderDeviceClock"]
    );
    let wide = needs(
        "a.comp",
        "EXT_shader_atomic_float",
        "shared double d;\nvoid main() { atomicExchange(d, 1.0lf); }",
    );
    assert_eq!(wide, ["shaderFloat64", "shaderSharedFloat64Atomics"]);
    let scoped = "#pragma use_vulkan_memory_model\nshared uint n;\nvoid main() { atomicAdd(n, 1u, gl_ScopeDevice, 0, 0); }";
    assert_eq!(
        needs("a.comp", "KHR_memory_scope_semantics", scoped),
        ["vulkanMemoryModel", "vulkanMemoryModelDeviceScope"]
    );
}

#[test]
fn one_format_with_other_types_in_other_shaders_shares_a_log() {
    let mut options = Options::default();
    options.hash_formats = true;
    let (mut formats, mut log) = (vkprintf::format::Registry::default(), vec![8 + 3 * 20, 0]);
    for (value, word) in [("vec3(1)", 0.5f32.to_bits()), ("vec4(1)", 0.5f32.to_bits()), ("ivec4(1)", 7)] {
        let words = glsl(&format!("void main() {{ debugPrintfEXT(\"%v4g\", {value}); }}"));
        let own = instrument(&words, &options).unwrap().formats;
        log.extend([own.formats().next().unwrap().0, word, word, word, word]);
        formats.merge(&own).unwrap();
    }
    let log = vkprintf::buffer::decode(bytemuck::cast_slice(&log), &formats).unwrap();
    let texts: Vec<String> = log.messages().map(|message| message.to_string()).collect();
    assert_eq!(texts, ["0.5, 0.5, 0.5", "0.5, 0.5, 0.5, 0.5", "7, 7, 7, 7"]);
}
