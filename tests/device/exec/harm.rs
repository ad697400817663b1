//! The layer beside other layers, on devices that lack things, and with modules that it cannot lower.

use std::os::unix::fs::PermissionsExt;

use crate::support::exec::{
    BUFFER, COUNT, DRAW, Running, VALIDATION, counting, distinct, drawing, program, sorted, with_faults,
};
use crate::support::faults::{COPIED, add_faults};
use crate::support::{Folder, Ran, binary};

const RUN: &str = "compute=a.comp.spv";

#[test]
fn the_validation_layer_is_really_below() {
    // A module of SPIR-V 1.6 is too new for the version that the program asks for.
    let folder = Folder::new();
    folder.spirv_for("vulkan1.3", "a.comp", COUNT);
    assert!(folder.exec("", &format!("minor=2 {RUN}")).stdout.contains("Validation Error"));
    // One of 1.5 is too new for Vulkan 1.0, but not for the 1.2 that the layer asks for in its place.
    assert_eq!(counting().lines("--at 0", &format!("minor=0 {RUN}")), ["0: 0"]);
}

#[test]
fn a_layer_above_works_in_a_program_that_links_the_loader() {
    let folder = counting();
    let mut command = folder.steps_command("--at 0", RUN);
    add_faults(&mut command, &folder, "");
    // An implicit layer of the user's own stands above all others.
    let mut manifest: serde_json::Value = serde_json::from_slice(&folder.read("faults.json")).unwrap();
    manifest["layer"]["disable_environment"] = serde_json::json!({"NO_FAULTS": "1"});
    std::fs::create_dir_all(folder.path("vulkan/implicit_layer.d")).unwrap();
    folder.write("vulkan/implicit_layer.d/faults.json", manifest.to_string());
    command.env_remove("VK_INSTANCE_LAYERS").env("VK_LAYER_PATH", "/nowhere");
    command.env("XDG_CONFIG_HOME", folder.path(".")).env("LD_PRELOAD", "libvulkan.so.1");
    assert_eq!(Ran::from(command.output().unwrap()).ok(), "0: 0\n");
}

#[test]
fn a_device_goes_on_printing_when_the_socket_can_no_longer_be_found() {
    let folder = counting();
    let steps = format!("open unset=VKPRINTF_SOCKET {RUN} pause value=1 {RUN}");
    let mut running = Running::start(folder.steps_command("--at 0", &steps));
    assert_eq!(running.next_lines(1), ["0: 0"]);
    std::fs::remove_dir_all(folder.path("tmp")).unwrap();
    running.resume();
    assert_eq!(running.finish().ok(), "1: 0\n");
}

#[test]
fn stores_are_enabled_wherever_the_program_keeps_its_features() {
    let folder = drawing();
    for wish in ["minor=0", "with=read-only"] {
        let ran = with_faults(&folder, "needs-stores", "--at-vertex 0", &format!("{wish} {DRAW}"));
        assert_eq!(distinct(sorted(&ran.ok())), ["vertex 0"], "{wish}");
    }
    let mut alone = std::process::Command::new(program());
    add_faults(alone.arg("open"), &folder, "needs-stores");
    assert_eq!(Ran::from(alone.output().unwrap()).ok(), "open: ERROR_FEATURE_NOT_PRESENT\n");
}

#[test]
fn a_gpu_that_cannot_import_memory_loses_nothing_either() {
    let expected = (0..100).flat_map(|value| (0..400).map(move |id| format!("{value}: {id}\n")));
    let expected = sorted(&expected.collect::<String>());
    for faults in [COPIED, "no-import", "discrete", "discrete no-import"] {
        let ran = with_faults(&counting(), faults, "--buffer-size 32KiB", "stream=a.comp.spv,200,100");
        assert!(sorted(&ran.ok()) == expected, "{faults}");
    }
}

#[test]
fn a_copied_ring_that_just_holds_the_work_in_flight_drops_nothing() {
    // Three submissions of 660 records, at 16 bytes each, take 31,680 bytes.
    let flags = "--buffer-size 32KiB --output /dev/null";
    with_faults(&counting(), "no-import", flags, "stream=a.comp.spv,330,2000").ok();
}

#[test]
fn a_module_that_cannot_be_lowered_runs_as_it_was_and_fails_the_run() {
    let folder = Folder::new();
    let too_many = ", value".repeat(1100);
    folder.spirv(
        "a.comp",
        &format!(r#"{BUFFER} void main() {{ words[0] += 3u; debugPrintfEXT("%u"{too_many}); }}"#),
    );
    let ran =
        folder.exec("", &format!("{RUN} {RUN} show=1")).fails(5, "the module a.comp was left as it was");
    assert_eq!((ran.stdout.as_str(), ran.stderr.matches("error:").count()), ("[6]\n", 1), "{ran:#?}");
}

#[test]
fn the_users_own_loader_variables_do_not_hide_the_layer() {
    let folder = counting();
    for (name, value) in [
        ("VK_LAYER_PATH", "/nowhere"),
        ("VK_IMPLICIT_LAYER_PATH", "/nowhere"),
        ("VK_LOADER_LAYERS_DISABLE", "~implicit~"),
        ("VK_LOADER_LAYERS_DISABLE", "~all~"),
        ("XDG_CONFIG_DIRS", "/nowhere"),
        ("TMPDIR", "/nowhere"),
    ] {
        let mut command = folder.steps_command("--at 0", RUN);
        command.env_remove("VK_INSTANCE_LAYERS").env(name, value);
        assert_eq!(Ran::from(command.output().unwrap()).ok(), "0: 0\n", "{name}={value}");
    }
}

#[test]
fn it_answers_to_the_validation_layers_name_whether_or_not_that_is_installed() {
    let (folder, steps) = (counting(), format!("with={VALIDATION} {RUN}"));
    let run = |flags: &str, is_installed: bool| {
        let mut command = folder.steps_command(flags, &steps);
        command
            .env_remove("VK_INSTANCE_LAYERS")
            .envs((!is_installed).then_some(("VK_LAYER_PATH", "/nowhere")));
        Ran::from(command.output().unwrap()).ok()
    };
    assert_eq!(run("--at 0", false), "compute: ERROR_LAYER_NOT_PRESENT\n");
    assert_eq!(run("--at 0", true), "0: 0\n");
    for is_installed in [false, true] {
        assert_eq!(run("--at 0 --as-validation-layer", is_installed), "0: 0\n");
    }
}

#[test]
fn an_exec_inside_another_prints_each_message_once() {
    let inner = format!("{} exec --at 1 -- $PROGRAM minor=3 {RUN}", binary().display());
    let ran = Ran::from(counting().exec_command(&format!("-- {inner}")).output().unwrap());
    assert_eq!(ran.ok(), "0: 1\n");
}

#[test]
fn the_folder_is_private() {
    let folder = Folder::new();
    let mut running = Running::start(folder.steps_command("", "say=started pause"));
    running.next_lines(1);
    let own = std::fs::read_dir(folder.path("tmp")).unwrap().next().unwrap().unwrap();
    assert_eq!(own.metadata().unwrap().permissions().mode() & 0o777, 0o700);
    running.resume();
    running.finish().ok();
    folder.assert_layer_is_removed();
}

#[test]
fn constant_data_that_cannot_be_specialized_fails_the_run() {
    let module = r#"OpCapability Shader
OpCapability !5146 ; ConstantDataKHR
OpExtension "SPV_KHR_constant_data"
OpMemoryModel Logical GLSL450
OpEntryPoint GLCompute %main "main"
OpExecutionMode %main LocalSize 1 1 1
OpDecorate %data SpecId 0
%void = OpTypeVoid
%function = OpTypeFunction %void
%uint = OpTypeInt 32 0
%two = OpConstant %uint 2
%pair = OpTypeArray %uint %two
!0x0005141c %pair %data 1 2 ; OpSpecConstantDataKHR
%main = OpFunction %void None %function
%start = OpLabel
%first = OpCompositeExtract %uint %data 0
OpReturn
OpFunctionEnd"#;
    let folder = Folder::new();
    folder.write("a.txt", module).tool("spirv-as --target-env vulkan1.2 a.txt -o a.comp.spv");
    assert_eq!(folder.exec("", RUN).fails(5, "keeps its default value").stdout, "");
    folder.vkprintf("lower a.comp.spv -o b.spv").fails(2, "at its default value");
    folder.vkprintf("run a.comp.spv --set 0=3,4").fails(2, "--set");
}
