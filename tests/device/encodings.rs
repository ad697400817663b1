//! Files that are not UTF-8: the rest of their text stays whole, and a warning says what to do.

use crate::support::{Folder, HEADER};

const ADVICE: &str = "save the file as UTF-8";
/// `// café` in Latin-1.
const STRAY: &[u8] = b"// caf\xe9\n";
const PRINTS: &str = "void main() { debugPrintfEXT(\"größe\"); }\n";

fn with_a_stray_byte(rest: &str) -> Vec<u8> {
    [HEADER.as_bytes(), STRAY, rest.as_bytes()].concat()
}

#[test]
fn a_stray_byte_in_a_comment_garbles_no_other_text() {
    let folder = Folder::new();
    let ran = folder.write("a.comp", with_a_stray_byte(PRINTS)).vkprintf("run a.comp").fails(0, ADVICE);
    assert!(ran.stderr.contains("a.comp:4"), "{ran:#?}");
    assert_eq!(ran.stdout, "größe\n");
    for command in ["check a.comp", "print a.comp", "lower a.comp -o a.spv"] {
        folder.vkprintf(command).fails(0, ADVICE);
    }
    folder
        .write("b.comp", with_a_stray_byte("void main() { slip; }"))
        .vkprintf("run b.comp")
        .fails(2, ADVICE);
}

#[test]
fn an_included_file_draws_one_warning_of_its_own() {
    let folder = Folder::new();
    folder.write("b.glsl", STRAY).write("c.glsl", "#include \"b.glsl\"\n");
    folder.shader("a.comp", &format!("#include \"b.glsl\"\n#include \"c.glsl\"\n{PRINTS}"));
    let ran = folder.vkprintf("run a.comp").fails(0, "b.glsl:1");
    assert_eq!((ran.stderr.matches(ADVICE).count(), ran.stdout.as_str()), (1, "größe\n"));
}

#[test]
fn a_data_file_is_read_if_its_numbers_are_whole() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { int v[]; };\nvoid main() { v[0]++; }");
    let run = |bytes: &[u8]| folder.write("v.csv", bytes).vkprintf("run a.comp --set v=@v.csv --dump v");
    assert_eq!(run(b"Gr\xf6\xdfe\n1\n2\n").fails(0, ADVICE).stdout, "v = [2,2]\n");
    // A no-break space between thousands, in Latin-1.
    run(b"size\n5\n1\xa0000\n").fails(2, "line 3").fails(2, ADVICE);
    run(b"1\xa0000\n5\n").fails(2, "line 1").fails(2, ADVICE);
}

#[test]
fn a_test_file_still_passes_but_is_not_rewritten() {
    let folder = Folder::new();
    let saved = |check: &str| with_a_stray_byte(&format!("// CHECK: {check}\n{PRINTS}"));
    folder.write("a.comp", saved("größe")).vkprintf("test a.comp").fails(0, ADVICE);
    let ran = folder.write("a.comp", saved("old")).vkprintf("test a.comp --bless").fails(1, "");
    assert!(ran.stdout.contains(ADVICE), "{ran:#?}");
    assert_eq!(folder.read("a.comp"), saved("old"));
}

#[test]
fn a_registry_still_decodes_its_log() {
    let folder = Folder::new();
    folder.write(
        "f.json",
        b"{\"version\": 1, \"formats\": [{\"id\": 1, \"format\": \"caf\xe9\", \"args\": []}]}",
    );
    folder.write("log.bin", [12u32, 0, 1].map(u32::to_le_bytes).concat());
    assert_eq!(folder.vkprintf("decode log.bin --formats f.json").fails(0, ADVICE).stdout, "caf\u{fffd}\n");
    folder
        .write("f.json", b"{\"version\": \xe9}")
        .vkprintf("decode log.bin --formats f.json")
        .fails(2, ADVICE);
}

#[test]
fn a_data_file_that_sets_an_override_draws_the_warning_too() {
    let folder = Folder::new();
    folder.write("a.wgsl", "override side: u32 = 1;\n@compute @workgroup_size(side) fn main() {}");
    folder.write("v.csv", b"Gr\xf6\xdfe\n2\n").vkprintf("run a.wgsl --set side=@v.csv").fails(0, ADVICE);
}

#[test]
fn a_key_that_lost_a_byte_is_explained() {
    let folder = Folder::new();
    folder.shader("a.comp", "layout(binding = 0) buffer B { int size; } b;\nvoid main() { b.size++; }");
    folder.write("b.json", b"{\"gr\xf6\xdfe\": 1}").vkprintf("run a.comp --set b=@b.json").fails(2, ADVICE);
}

#[test]
fn utf16_with_no_byte_order_mark_is_refused_with_the_cure() {
    let folder = Folder::new();
    let utf16 = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<u8>>();
    folder.shader("a.comp", "layout(binding = 0) buffer B { int v[]; };\nvoid main() { v[0]++; }");
    folder.write("v.csv", utf16("x,y\n1,2\n")).write("v.json", utf16("[1, 2]"));
    folder.write("b.comp", utf16(&format!("{HEADER}// EXIT: 0\nvoid main() {{}}")));
    for command in ["run a.comp --set v=@v.csv", "run a.comp --set v=@v.json", "run b.comp", "test b.comp"] {
        folder.vkprintf(command).fails(2, "binary data").fails(2, ADVICE);
    }
}
