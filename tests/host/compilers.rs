//! Which compiler is used, and what it is told.

use std::os::unix::fs::PermissionsExt;

use crate::support::{Folder, Ran};

/// Runs a command with no program on the PATH but those in the folder.
fn alone(folder: &Folder, arguments: &str) -> Ran {
    folder.command(arguments).env("PATH", folder.path(".")).output().unwrap().into()
}

#[test]
fn hlsl_with_no_compiler_is_refused_with_the_way_to_get_one() {
    let folder = Folder::new();
    folder.copy("shaders/suite/languages/hlsl_ldexp.hlsl");
    alone(&folder, "check hlsl_ldexp.hlsl")
        .fails(2, "needs `dxc` or `slangc`")
        .fails(2, "pip install slangtorch");
}

/// Runs a command with `slangc` on the PATH, and no `dxc`.
fn with_slangc(folder: &Folder, arguments: &str) -> Ran {
    _ = std::os::unix::fs::symlink(which::which("slangc").unwrap(), folder.path("slangc"));
    alone(folder, arguments)
}

#[test]
fn hlsl_that_means_something_else_to_slangc_is_refused_at_its_line() {
    let folder = Folder::new();
    let kernel =
        |body: &str| format!("#include \"a.hlsli\"\n[numthreads(1, 1, 1)]\nvoid main() {{ {body} }}");
    folder.write("a.hlsli", "struct Pair { int a, b; };").write("a.hlsl", kernel("Pair p = (Pair)3;"));
    with_slangc(&folder, "check a.hlsl").fails(2, "`(Pair)3`").fails(2, "a.hlsl:3").fails(2, "`dxc`");
}

#[test]
fn a_cast_that_spreads_a_scalar_is_refused_however_its_type_is_named() {
    let folder = Folder::new();
    for (declarations, body) in [
        ("typedef struct { int a, b; } S;", "S s = (S)1;"),
        ("struct S { int a, b; }; typedef S T; int n;", "S s = (T)n;"),
        ("struct S { int a, b; };\n#define FILL(T, v) (T)v", "S s = FILL(S, 1);"),
        ("namespace n { struct S { int a, b; }; }", "n::S s = (n::S)1;"),
        ("", "struct S { int a, b; }; S s = (S)1;"),
    ] {
        folder.write("a.hlsl", format!("{declarations}\n[numthreads(1, 1, 1)] void main() {{ {body} }}"));
        with_slangc(&folder, "check a.hlsl").fails(2, "only the first member");
    }
}

#[test]
fn a_pack_matrix_that_holds_for_only_some_matrices_is_refused() {
    let folder = Folder::new();
    folder.write("rows.hlsli", "#pragma pack_matrix(row_major)\n");
    let (rows, buffer) = ("#include \"rows.hlsli\"", "cbuffer C { float4x4 m; };");
    let check = |lines: &[&str]| {
        folder.write("a.hlsl", lines.join("\n") + "\n[numthreads(1, 1, 1)] void main() {}");
        with_slangc(&folder, "check a.hlsl")
    };
    check(&[buffer, rows]).fails(2, "only a part");
    check(&[rows, "#pragma pack_matrix(column_major)", buffer]).fails(2, "only a part");
    assert_eq!(check(&[rows, buffer]).fails(0, "").stderr, "");
    check(&[buffer, "#if 0", rows, "#endif"]).ok();
}

#[test]
fn ordinary_hlsl_draws_no_warning() {
    let folder = Folder::new();
    folder.write(
        "a.hlsl",
        "StructuredBuffer<float4> from : register(t0); RWStructuredBuffer<int> to : register(u0); float gain;
        [numthreads(1, 1, 1)] void main() { float3 v = (float3)from[0]; to[0] = gain * v.x; }",
    );
    assert_eq!(with_slangc(&folder, "lower a.hlsl -o a.spv").fails(0, "").stderr, "");
}

#[test]
fn arithmetic_on_types_that_spirv_forbids_is_refused_at_its_line() {
    let folder = Folder::new();
    folder.write(
        "a.slang",
        "RWStructuredBuffer<int> n; [numthreads(1, 1, 1)] void main() {\nn[0] = mad(n[1], 4, 5); }",
    );
    folder.vkprintf("check a.slang").ok();
    folder.tool("slangc a.slang -entry main -stage compute -target spirv -O0 -g1 -o a.spv");
    folder
        .vkprintf("run a.spv")
        .fails(2, "`Fma` has a type that it is not defined for")
        .fails(2, "a.slang:2")
        .fails(2, "convert the operands");

    let head = r#"OpCapability Shader OpCapability Float64 %math = OpExtInstImport "GLSL.std.450"
        OpMemoryModel Logical GLSL450 OpEntryPoint GLCompute %main "main" OpExecutionMode %main LocalSize 1 1 1
        %void = OpTypeVoid %fn = OpTypeFunction %void %int = OpTypeInt 32 1 %bool = OpTypeBool
        %float = OpTypeFloat 32 %double = OpTypeFloat 64 %vec2 = OpTypeVector %float 2
        %i = OpConstant %int 1 %f = OpConstant %float 1 %d = OpConstant %double 1 %v = OpConstantNull %vec2
        %main = OpFunction %void None %fn %start = OpLabel"#;
    for (valid, invalid) in [
        ("OpExtInst %float %math Ldexp %f %i", "OpExtInst %float %math Ldexp %f %f"),
        ("OpExtInst %double %math Sqrt %d", "OpExtInst %double %math Sin %d"),
        ("OpExtInst %vec2 %math FMix %v %v %v", "OpExtInst %vec2 %math FMix %v %v %f"),
        ("OpExtInst %int %math SMax %i %i", "OpExtInst %float %math SMax %f %f"),
        ("OpFMul %float %f %f", "OpFMul %double %d %f"),
        ("OpIEqual %bool %i %i", "OpIEqual %bool %f %f"),
    ] {
        let module = |line: &str| format!("{head}\n%result = {line}\nOpReturn OpFunctionEnd");
        folder.write("a.spvasm", module(valid)).vkprintf("check a.spvasm").ok();
        folder.write("a.spvasm", module(invalid)).refuses("check a.spvasm", 2, "is not defined for");
    }
}

#[test]
fn an_unknown_escape_in_wgsl_is_refused_at_its_line() {
    let folder = Folder::new();
    folder.write(
        "a.wgsl",
        "enable wgpu_debug_printf;\n@compute @workgroup_size(1) fn main() {\ndebugPrintf(\"\\q\"); }",
    );
    folder.vkprintf("check a.wgsl").fails(2, "the escape `\\q`").fails(2, "a.wgsl:3");
}

#[test]
fn the_target_gives_the_version_of_spirv() {
    let folder = Folder::new();
    folder.shader("a.comp", "void main() {}").write("a.wgsl", "@compute @workgroup_size(1) fn main() {}");
    folder.write("a.slang", "[numthreads(1, 1, 1)] void main() {}");
    for (arguments, version) in [
        ("a.comp", 0x10500),
        ("a.comp --target-env vulkan1.0", 0x10000),
        ("a.comp --target-env vulkan1.3", 0x10600),
        ("a.wgsl --target-env vulkan1.1", 0x10300),
        ("a.slang --target-env vulkan1.3", 0x10600),
    ] {
        folder.vkprintf(&format!("lower {arguments} -o a.spv")).ok();
        assert_eq!(folder.words("a.spv")[1], version, "{arguments}");
    }
    folder.refuses("check a.comp --target-env vulkan2", 2, "vulkan1.0 to vulkan1.4");
    folder.refuses("check a.wgsl --compiler-flag -O", 2, "naga takes no flag");
}

#[test]
fn dxc_is_given_the_target_and_the_flags() {
    let folder = Folder::new();
    folder.write("a.hlsl", "void main() {}").write("dxc", "#!/bin/sh\necho \"$@\"; exit 1");
    std::fs::set_permissions(folder.path("dxc"), PermissionsExt::from_mode(0o755)).unwrap();
    alone(&folder, "check a.hlsl --target-env vulkan1.3 --compiler-flag -HV --compiler-flag=2021")
        .fails(2, "-fspv-target-env=vulkan1.3")
        .fails(2, " -O0 -enable-16bit-types ")
        .fails(2, " -HV 2021 ");
}

#[test]
fn a_file_with_a_main_image_and_an_include_is_told_its_own_mistake() {
    let folder = Folder::new();
    let image = "void mainImage(out vec4 c, vec2 p) { c = vec4(typo); }";
    folder.write("common.glsl", "float half_of(float x) { return x / 2.0; }\n");
    folder.write("toy.glsl", format!("#version 300 es\n#include \"common.glsl\"\n{image}\n"));
    folder.refuses("run toy.glsl", 2, "'typo' : undeclared identifier");

    folder.write("viewer.glsl", "layout(location = 0) out vec4 fragColor;\nvoid main() {}\n");
    folder.write("own.frag", format!("#version 460\n#include \"viewer.glsl\"\n{image}\n"));
    folder.refuses("run own.frag", 2, "'typo' : undeclared identifier");
}
