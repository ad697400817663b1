//! Each kind of bad input gets one message, the contract's exit code, and no output.

use crate::support::{Folder, Ran, glsl};

const PRINTS: &str =
    "layout(binding = 0) buffer B { float v[]; };\nvoid main() { v[0] = 1.0; debugPrintfEXT(\"x\"); }";

#[test]
fn files_that_are_no_shader_are_refused() {
    let (folder, words) = (Folder::new(), glsl(PRINTS));
    let bytes: &[u8] = bytemuck::cast_slice(&words);
    folder
        .write("cut.spv", &bytes[..bytes.len() - 8])
        .write("odd.spv", &bytes[..41])
        .write("text.spv", "hello")
        .write("empty.comp", "");
    folder
        .write("picture.comp", b"\x89PNG\r\n\x1a\n\0\0\0")
        .write("notes.md", "hello")
        .shader("lost.comp", "#include \"nowhere.glsl\"\n");
    for (name, saying) in [
        ("cut.spv", "cut short"),
        ("odd.spv", "cut short"),
        ("text.spv", "not SPIR-V"),
        ("empty.comp", "is empty"),
        ("picture.comp", "binary data"),
        ("notes.md", "no shader language"),
        ("absent.comp", "cannot read absent.comp"),
        ("lost.comp", "cannot find the included file `nowhere.glsl`\n --> lost.comp:4"),
    ] {
        folder.refuses(&format!("run {name}"), 2, saying);
    }
}

#[test]
fn options_that_do_not_suit_the_shader_are_refused() {
    let folder = Folder::new();
    folder
        .shader("a.comp", PRINTS)
        .shader("a.geom", "layout(points) in; layout(points, max_vertices = 1) out; void main() {}");
    folder.refuses("run a.comp --entry mian", 2, "did you mean `main`");
    folder.write("a.hlsl", "[numthreads(1, 1, 1)] void kernel() {}");
    folder.refuses("run a.hlsl --entry other", 2, "entry point");
    folder.refuses("run a.geom", 2, "only compute, vertex and fragment");
    folder.refuses("run a.comp --dump v=out.png", 2, "only a whole image");
    folder.refuses("run a.comp --dump v=absent/out.csv", 2, "cannot write absent/out.csv");
    folder.refuses("lower a.comp -o out.spv --descriptor 0.0", 2, "taken by `B`");
    folder.refuses("lower a.comp -o out.spv --formats absent/out.json", 2, "cannot write");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 3, "nothing was written");
}

#[test]
fn a_missing_compiler_says_how_to_install_it() {
    let folder = Folder::new();
    folder.write("a.slang", "void main() {}");
    Ran::from(folder.command("check a.slang").env("PATH", "").output().unwrap())
        .fails(2, "pip install slangtorch");
}

#[test]
fn a_compiler_crash_is_a_message() {
    let folder = Folder::new();
    folder.shader(
        "a.comp",
        &format!("void main() {{ uint x = gl_LocalInvocationIndex; x = x{}; }}", " + x".repeat(400_000)),
    );
    folder.refuses("check a.comp", 2, "the compiler crashed on a.comp");
}

#[test]
fn check_exits_with_1_on_a_warning_and_goes_on_to_the_next_file() {
    let folder = Folder::new();
    folder.shader("good.comp", PRINTS).shader("bad.frag", "void main() { debugPrintfEXT(\"%d\", 1.0); }");
    folder.vkprintf("check good.comp").ok();
    folder.vkprintf("check bad.frag good.comp").fails(1, "bad.frag:4");
    folder.vkprintf("check absent.comp bad.frag").fails(2, "bad.frag:4");
}

#[test]
fn an_output_that_names_an_input_or_another_output_is_refused_before_anything_is_written() {
    let folder = Folder::new();
    folder
        .write("n.glsl", "#define N 1")
        .write("v.csv", "1,2")
        .write("v.npz", b"PK\x05\x06\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0");
    folder.shader("a.comp", "// RUN: --expect v=@v.csv\n#include \"n.glsl\"\nlayout(binding = 0) buffer B { int v[]; };\nvoid main() { v[0] = N; }");
    std::fs::create_dir(folder.path("sub")).unwrap();
    let contents = || {
        crate::support::files_under(&folder.path("."))
            .iter()
            .map(|file| std::fs::read(file).unwrap())
            .collect::<Vec<_>>()
    };
    let before = contents();
    for (arguments, saying) in [
        ("run a.comp --formats a.comp", "--formats would overwrite a.comp"),
        ("run a.comp --save-buffer sub/../n.glsl", "--save-buffer would overwrite"),
        ("run a.comp --set v=@v.csv --dump v=./v.csv", "--dump would overwrite"),
        ("run a.comp --expect v=@v.npz --formats v.npz", "--formats would overwrite"),
        ("run a.comp --dump v=out.json --formats sub/../out.json", "--dump and --formats would both write"),
        ("lower a.comp -o a.comp", "-o would overwrite"),
        ("lower a.comp -o a.spv --formats a.spv", "-o and --formats would both write"),
        ("test . --filter other --junit a.comp", "--junit would overwrite"),
        ("test a.comp --junit v.csv", "--junit would overwrite"),
    ] {
        folder.refuses(arguments, 2, saying);
    }
    assert!(contents() == before);
}
