//! What is past a limit, and what finds no device.

use crate::support::{Folder, Ran};

const PRINTS: &str =
    "layout(binding = 0) buffer B { float v[]; };\nvoid main() { v[0] = 1.0; debugPrintfEXT(\"x\"); }";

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
        folder.refuses(arguments, 2, saying);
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
    folder.refuses("run a.comp --device no-such-gpu", 6, "no device matches");
    assert!(folder.vkprintf("devices").ok().starts_with("0: "));

    folder.write("libvulkan.so.1", "not a library");
    Ran::from(folder.command("run a.comp").env("LD_LIBRARY_PATH", folder.path("")).output().unwrap())
        .fails(6, "Vulkan loader");
}
