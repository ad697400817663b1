//! Each kind of bad input gets one message, the contract's exit code, and no output.

use crate::support::{Folder, Ran, glsl};

const PRINTS: &str =
    "layout(binding = 0) buffer B { float v[]; };\nvoid main() { v[0] = 1.0; debugPrintfEXT(\"x\"); }";

#[track_caller]
fn refused(folder: &Folder, arguments: &str, code: i32, saying: &str) {
    let ran = folder.vkprintf(arguments).fails(code, saying);
    assert_eq!((ran.stdout.as_str(), ran.stderr.matches("error:").count()), ("", 1), "{ran:#?}");
}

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
        refused(&folder, &format!("run {name}"), 2, saying);
    }
}

#[test]
fn options_that_do_not_suit_the_shader_are_refused() {
    let folder = Folder::new();
    folder.shader("a.comp", PRINTS).shader("a.vert", "void main() {}");
    refused(&folder, "run a.comp --entry mian", 2, "did you mean `main`");
    folder.write("a.hlsl", "[numthreads(1, 1, 1)] void kernel() {}");
    refused(&folder, "run a.hlsl --entry other", 2, "entry point");
    refused(&folder, "run a.vert", 2, "only compute and fragment");
    refused(&folder, "run a.comp --dump v=out.png", 2, "only a whole image");
    refused(&folder, "run a.comp --dump v=absent/out.csv", 2, "cannot write absent/out.csv");
    refused(&folder, "lower a.comp -o out.spv --descriptor 0.0", 2, "taken by `B`");
    refused(&folder, "lower a.comp -o out.spv --formats absent/out.json", 2, "cannot write");
    assert_eq!(folder.path("").read_dir().unwrap().count(), 3, "nothing was written");
}

#[test]
fn each_limit_is_named() {
    let folder = Folder::new();
    folder
        .shader("a.comp", PRINTS)
        .shader("deep.comp", "#include \"self.glsl\"\n")
        .write("self.glsl", "#include \"self.glsl\"\n");
    folder
        .shader("wide.comp", &"#include \"big.glsl\"\n".repeat(17))
        .write("big.glsl", format!("//{}\n", "x".repeat(1 << 20)));
    folder.shader("long.comp", &format!("void main() {{ debugPrintfEXT(\"{}\"); }}", "x".repeat(2000)));
    folder.shader("record.comp", "float big[1024];\nvoid main() { debugPrintfEXT(\"%f\", big); }");
    folder.shader("shared.comp", "shared float big[1 << 20];\nvoid main() { big[0] = 1.0; }");
    for (name, size) in [("big.spv", (256 << 20) + 4), ("big.comp", (16 << 20) + 1), ("big.bin", 3 << 30)] {
        std::fs::File::create(folder.path(name)).unwrap().set_len(size).unwrap();
    }
    folder.copy("tests/fixtures/v1/formats.json");
    for (arguments, saying) in [
        ("run big.spv", "limit of 256 MiB"),
        ("run big.comp", "limit of 16 MiB"),
        ("run wide.comp", "limit of 16 MiB"),
        ("run deep.comp", "limit of 64 for include depth"),
        ("run long.comp", "limit of 1024 characters"),
        ("run record.comp", "limit of 4 KiB"),
        ("run a.comp --max-buffer-size 3GiB", "limit of 2 GiB"),
        ("decode big.bin --formats formats.json", "limit of 2 GiB"),
        ("run a.comp --set v=@big.bin", "limit of 1 GiB"),
        ("run a.comp --len v=9999999999", "limit of 4 GiB"),
        ("run a.comp --groups 1,4000000000", "past the device's limit"),
        ("run shared.comp", "past the device's limit"),
    ] {
        refused(&folder, arguments, 2, saying);
    }
}

#[test]
fn only_the_commands_that_need_a_device_miss_it() {
    let folder = Folder::new();
    folder.shader("a.comp", PRINTS);
    let without_driver = |arguments: &str| {
        Ran::from(
            folder
                .command(arguments)
                .env("VK_DRIVER_FILES", "absent.json")
                .env("VK_ICD_FILENAMES", "absent.json")
                .output()
                .unwrap(),
        )
    };
    for command in ["run a.comp", "devices", "test"] {
        without_driver(command).fails(6, "no Vulkan device");
    }
    for command in ["check a.comp", "print a.comp", "lower a.comp -o a.spv", "completions bash"] {
        without_driver(command).ok();
    }
    refused(&folder, "run a.comp --device no-such-gpu", 6, "no device matches");
    assert!(folder.vkprintf("devices").ok().starts_with("0: "));

    folder.write("libvulkan.so.1", "not a library");
    Ran::from(folder.command("run a.comp").env("LD_LIBRARY_PATH", folder.path("")).output().unwrap())
        .fails(6, "Vulkan loader");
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
    refused(&folder, "check a.comp", 2, "the compiler crashed on a.comp");
}

#[test]
fn check_exits_with_1_on_a_warning_and_goes_on_to_the_next_file() {
    let folder = Folder::new();
    folder.shader("good.comp", PRINTS).shader("bad.frag", "void main() { debugPrintfEXT(\"%d\", 1.0); }");
    folder.vkprintf("check good.comp").ok();
    folder.vkprintf("check bad.frag good.comp").fails(1, "bad.frag:4");
    folder.vkprintf("check absent.comp bad.frag").fails(2, "bad.frag:4");
}
