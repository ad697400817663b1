//! Modules from other compilers. Each driver comes with a glslang and a `spirv-val` of its own age.

use vkprintf::frontend::{CompileOptions, compile_file};

use crate::support::{Folder, assert_lowers, files_under, project};

#[test]
fn a_device_kept_from_the_vulkan_memory_model_still_takes_the_older_one() {
    use vkprintf::run::{Device, Job, RunOptions};

    let mut device = Device::open_validated(None).unwrap();
    for pragma in ["#pragma use_vulkan_memory_model", ""] {
        let words = crate::support::glsl(&format!("{pragma}\nvoid main() {{ debugPrintfEXT(\"ran\"); }}"));
        let outcome = device.run(&Job::new(&words, &RunOptions::default()).unwrap()).unwrap();
        assert_eq!((outcome.log().messages().len(), outcome.validation_errors()), (1, &[][..]));
    }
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
