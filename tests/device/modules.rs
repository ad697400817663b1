//! Modules from other compilers and of every stage: they pass through whole and lower to valid SPIR-V.

use vkprintf::frontend::{CompileOptions, compile_file};
use vkprintf::ir::Shader;
use vkprintf::run::{Job, RunOptions};
use vkprintf::{BufferPlace, Options, instrument};

use crate::support::{Folder, assert_valid, files_under, glsl, project};

fn assert_lowers(words: &[u32], what: &str) {
    assert_eq!(Shader::from_words(words).unwrap().to_words(), words, "{what} changed on its way through");
    let mut traced = Options::default();
    (traced.trace, traced.tag_invocations) = (vec!["*".into()], true);
    let mut bound = Options::default();
    bound.buffer = BufferPlace::Descriptor { set: 7, binding: 99 };
    for options in [traced, bound] {
        let lowered = instrument(words, &options).unwrap_or_else(|error| panic!("{what}: {error}")).spirv;
        assert_valid(&lowered, what);
        let text = String::from_utf8_lossy(bytemuck::cast_slice(&lowered)).into_owned();
        assert!(
            ["SPV_KHR_abort", "SPV_KHR_constant_data", "NonSemantic.DebugPrintf"]
                .iter()
                .all(|name| !text.contains(name)),
            "{what}"
        );
    }
}

#[test]
fn every_shader_of_the_suite_lowers_to_a_valid_module() {
    let mut options = CompileOptions::default();
    (options.defines, options.include_dirs) =
        (vec!["SCALE=1u".into()], vec![project("shaders/suite/languages/include")]);
    let mut count = 0;
    for path in files_under(&project("shaders")) {
        let name = path.to_str().unwrap();
        if ["/data/", "/include/", "/error.", "past_limit"].iter().any(|part| name.contains(part)) {
            continue;
        }
        let words = compile_file(&path, &options).unwrap().spirv;
        assert_lowers(&words, name);
        if !name.contains("cannot_bind") {
            let mut options = RunOptions::default();
            options.reserve_by_subgroup = true;
            assert_valid(&Job::new(&words, &options).unwrap().lowered().spirv, name);
        }
        count += 1;
    }
    assert!(count > 250);
}

#[test]
fn every_stage_lowers_from_glslang_and_slang_optimized_or_not() {
    for path in files_under(&project("tests/stages")) {
        let (folder, name) = (Folder::new(), path.to_str().unwrap());
        assert_lowers(&compile_file(&path, &CompileOptions::default()).unwrap().spirv, name);
        // Debian's spirv-opt predates Slang.
        if !name.ends_with(".slang") {
            folder.tool(&format!("glslangValidator -V --target-env vulkan1.3 -Os '{name}' -o small.spv"));
            assert_lowers(&folder.words("small.spv"), name);
        }
    }
}

const PORTABLE: &str = r#"#version 460
#extension GL_EXT_debug_printf : require
#ifdef MEMORY_MODEL
#extension GL_KHR_memory_scope_semantics : require
#pragma use_vulkan_memory_model
#endif
layout(local_size_x = 3) in;
layout(binding = 0) buffer Data { uint seen[]; };
float half_of(uint n) { debugPrintfEXT("halving %u\n", n); return float(n) / 2.0; }
void main() {
    uint me = gl_GlobalInvocationID.x;
    for (uint k = 0u; k < me; k++) seen[me] += uint(half_of(k + 3u));
    debugPrintfEXT("%u: %v2d %u\n", me, ivec2(-1, me), seen[me]);
}
"#;

#[test]
fn one_shader_prints_the_same_however_it_is_compiled() {
    let expected = "0: -1, 0 0\nhalving 3\n1: -1, 1 1\nhalving 3\nhalving 4\n2: -1, 2 3\n";
    let folder = Folder::new();
    folder.write("a.comp", PORTABLE);
    for flags in [
        "",
        "-g",
        "-gVS",
        "-Os",
        "-g0",
        "--target-env vulkan1.0",
        "--target-env vulkan1.3",
        "--target-env vulkan1.2 -DMEMORY_MODEL",
    ] {
        folder.tool(&format!("glslangValidator -V {flags} a.comp -o a.spv"));
        assert_eq!(folder.vkprintf("run a.spv --validate").ok(), expected, "{flags}");
        assert_lowers(&folder.words("a.spv"), flags);
        if ["-g", "-gVS"].contains(&flags) {
            assert_eq!(
                folder.vkprintf("run a.spv --prefix --at 0").ok(),
                "a.comp:13 (0,0,0): 0: -1, 0 0\n",
                "{flags}"
            );
        }
    }
}

#[test]
fn source_gives_the_same_result_however_it_is_saved() {
    let source = "#version 460\n#extension GL_EXT_debug_printf : require\n#include \"größe.glsl\"\nvoid main() { debugPrintfEXT(TEXT); }\n";
    let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
        format!("\u{feff}{text}").encode_utf16().flat_map(order).collect::<Vec<u8>>()
    };
    type Saving<'a> = &'a dyn Fn(&str) -> Vec<u8>;
    let savings: [Saving; 5] = [
        &|text| text.into(),
        &|text| text.replace('\n', "\r\n").into(),
        &|text| format!("\u{feff}{text}").into(),
        &|text| utf16(text, u16::to_le_bytes),
        &|text| utf16(&text.replace('\n', "\r\n"), u16::to_be_bytes),
    ];
    for save in savings {
        let folder = Folder::new();
        folder
            .write("A.COMP.Glsl", save(source))
            .write("größe.glsl", save("// café\n#define TEXT \\\n \"naïve\"\n"));
        assert_eq!(folder.vkprintf("run A.COMP.Glsl --prefix").ok(), "A.COMP.Glsl:4 (0,0,0): naïve\n");
    }
}

#[test]
fn an_abort_asks_for_no_8_bit_integers_and_only_what_it_needs() {
    let lowered = instrument(&glsl("void main() { abortEXT(\"x %u\", 1u); }"), &Options::default()).unwrap();
    assert_eq!(Vec::from_iter(lowered.requirements.features), ["bufferDeviceAddress"]);
}
