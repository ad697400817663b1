//! `--subgroup-size`, on whatever sizes the device says that it has.

use vkprintf::run::Device;

use crate::support::{Folder, Ran};

/// Prints the size that the shader is told, and the one that it counts.
const COUNTING: &str = r#"#extension GL_KHR_shader_subgroup_arithmetic : require
layout(local_size_x = 128) in;
layout(binding = 0) uniform sampler2D picture;
void main() {
    uint count = subgroupAdd(1u + uint(textureLod(picture, vec2(gl_LocalInvocationID), 0.0).x));
    if (gl_LocalInvocationIndex == 0u) debugPrintfEXT("%u %u", gl_SubgroupSize, count);
}"#;

/// All runs in one folder share a shader cache.
fn run(folder: &Folder, arguments: &str, width: Option<&str>) -> Ran {
    let mut command = folder.shader("a.comp", COUNTING).command(arguments);
    command
        .env("MESA_SHADER_CACHE_DIR", folder.path("."))
        .envs(width.map(|width| ("LP_NATIVE_VECTOR_WIDTH", width)));
    command.output().unwrap().into()
}

#[test]
fn each_size_that_is_listed_is_true_and_any_other_is_refused_with_the_list() {
    let (folder, sizes) = (Folder::new(), Device::open(None).unwrap().info().subgroup_sizes.clone());
    let by_default = run(&folder, "run a.comp", None).ok();
    for size in &sizes {
        let ran = run(&folder, &format!("run a.comp --validate --subgroup-size {size}"), None);
        assert_eq!(ran.ok(), format!("{size} {size}\n"));
    }
    assert_eq!(run(&folder, "run a.comp", None).ok(), by_default);
    let largest = sizes.last().unwrap();
    for size in [0, 3, 2 * largest, u32::MAX] {
        let ran = run(&folder, &format!("run a.comp --subgroup-size {size}"), None);
        assert!(
            ran.fails(6, &format!("cannot give subgroups of {size}"))
                .stderr
                .ends_with(&format!(" {largest}\n"))
        );
    }
}

#[test]
fn a_size_that_lavapipe_would_only_claim_is_neither_shown_nor_run() {
    let device = Device::open(None).unwrap();
    let usual = device.info().subgroup_size;
    let (size, folder) = (if device.supports("lavapipe") { 16 } else { usual }, Folder::new());
    assert!(run(&folder, "devices", Some("1024")).ok().contains(&format!("subgroup size {size}")));
    assert_eq!(run(&folder, "run a.comp", Some("1024")).ok(), format!("{size} {size}\n"));
}

#[test]
fn a_capture_keeps_the_size_that_was_asked_for_until_another_is() {
    let (folder, sizes) = (Folder::new(), Device::open(None).unwrap().info().subgroup_sizes.clone());
    let (least, most) = (sizes[0], sizes[sizes.len() - 1]);
    run(&folder, &format!("run a.comp --subgroup-size {least} --capture kept"), None).ok();
    assert_eq!(run(&folder, "run kept", None).ok(), format!("{least} {least}\n"));
    assert_eq!(
        run(&folder, &format!("run kept --subgroup-size {most}"), None).ok(),
        format!("{most} {most}\n")
    );
}
