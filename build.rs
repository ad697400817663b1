//! Builds the layer of `vkprintf exec`, which the binary embeds: `cargo install` installs no library.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

const LIBRARY: &str = "libvkprintf_layer.so";
/// The layer's folder, and the files that it shares with the rest.
const SOURCES: [&str; 9] = [
    "layer",
    "src/buffer/ring/layout.rs",
    "src/exec/descriptor.rs",
    "src/exec/mapping.rs",
    "src/exec/notices.rs",
    "src/exec/ring_file.rs",
    "src/exec/wire.rs",
    "src/passes/sanitize/layout.rs",
    "src/vulkan",
];

fn main() {
    // The suite is embedded, and the macro that does it cannot tell cargo about new files.
    println!("cargo::rerun-if-changed=shaders/suite");
    println!("cargo::rustc-check-cfg=cfg(has_layer)");
    let is_static = variable("CARGO_CFG_TARGET_FEATURE").contains("crt-static");
    if variable("CARGO_CFG_TARGET_OS") == "linux" && env::var_os("CARGO_FEATURE_CLI").is_some() && !is_static
    {
        SOURCES.iter().for_each(|source| println!("cargo::rerun-if-changed={source}"));
        build_layer(Path::new(&variable("CARGO_MANIFEST_DIR")), Path::new(&variable("OUT_DIR")));
        println!("cargo::rustc-cfg=has_layer");
    }
}

fn variable(name: &str) -> String {
    env::var(name).unwrap_or_default()
}

fn build_layer(root: &Path, out: &Path) {
    // Packaging leaves out a folder that has a manifest, so the layer has only a template.
    let template =
        fs::read_to_string(root.join("layer/Cargo.toml.in")).expect("the package has the template");
    let manifest = out.join("Cargo.toml");
    let source = root.join("layer/lib.rs").display().to_string().replace('\\', r"\\").replace('"', r#"\""#);
    fs::write(&manifest, template.replace("@SOURCE@", &source)).expect("OUT_DIR can be written");
    // The package's versions are the layer's too. Cargo leaves out the entries that it does not need.
    if let Ok(lock) = fs::read(root.join("Cargo.lock")) {
        fs::write(out.join("Cargo.lock"), lock).expect("OUT_DIR can be written");
    }

    let built: PathBuf = out.join("target");
    let profile = if variable("PROFILE") == "release" { "release" } else { "quick" };
    let cargo = || {
        let mut cargo = Command::new(variable("CARGO"));
        cargo.args(["build", "--quiet", "--profile", profile, "--target", &variable("TARGET")]);
        cargo.arg("--manifest-path").arg(&manifest);
        // The outer cargo holds the locks of its own folders, and may have been asked to lint.
        cargo.env("CARGO_TARGET_DIR", &built).env("CARGO_BUILD_BUILD_DIR", &built);
        cargo.env_remove("RUSTC_WORKSPACE_WRAPPER");
        // Whatever the user's flags say, a panic in the layer must not end the program.
        let flags = variable("CARGO_ENCODED_RUSTFLAGS") + "\x1f-Cpanic=unwind";
        cargo.env("CARGO_ENCODED_RUSTFLAGS", flags.trim_start_matches('\x1f'));
        cargo
    };
    let succeeds = |cargo: &mut Command| cargo.status().expect("cargo can be run").success();
    // The layer's dependencies are the package's too, so they have usually just been fetched.
    assert!(
        succeeds(cargo().arg("--offline")) || succeeds(&mut cargo()),
        "the Vulkan layer could not be built"
    );
    fs::copy(built.join(variable("TARGET")).join(profile).join(LIBRARY), out.join(LIBRARY))
        .expect("cargo has built the library");
}
