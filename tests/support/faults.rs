//! Puts the layer of `tests/fault_layer` under a command.

use std::process::Command;

use serde_json::json;

use super::{Folder, Ran, example};

const LAYER: &str = "VK_LAYER_VKPRINTF_faults";
/// As on a GPU, the log is then in the driver's own memory.
pub const NO_PAGES: &str = "hide=VK_EXT_external_memory_host";
/// Under `exec`: the ways to share a ring beside importing it.
pub const EXPORTED: &str = "no-import dma-buf";
pub const COPIED: &str = "no-import hide=VK_EXT_external_memory_dma_buf";

/// Makes `exec` take the way that `VKPRINTF_TEST_RING` names, if any. The layers `above` stay.
pub fn choose_the_ring(command: &mut Command, folder: &Folder, above: &[&str]) {
    let faults = match std::env::var("VKPRINTF_TEST_RING").as_deref() {
        Ok("exported") => EXPORTED,
        Ok("copied") => COPIED,
        Ok(other) => panic!("VKPRINTF_TEST_RING is `{other}`"),
        Err(_) => return,
    };
    add_faults_below(command, folder, faults, above);
}

pub fn add_faults_below(command: &mut Command, folder: &Folder, faults: &str, above: &[&str]) {
    add_faults(command, folder, faults);
    let others = std::env::var("VK_LAYER_PATH").unwrap_or("/usr/share/vulkan/explicit_layer.d".to_owned());
    command.env("VK_LAYER_PATH", format!("{}:{others}", folder.path(".").display()));
    command.env("VK_INSTANCE_LAYERS", [above, &[LAYER]].concat().join(":"));
}

pub fn add_faults(command: &mut Command, folder: &Folder, faults: &str) {
    let library = example("libfault_layer.so");
    let layer = json!({
        "name": LAYER, "type": "GLOBAL", "library_path": library, "api_version": "1.4.0",
        "implementation_version": "1", "description": "A device that misbehaves",
    });
    folder.write("faults.json", json!({"file_format_version": "1.1.0", "layer": layer}).to_string());
    command.env("VK_LAYER_PATH", folder.path(".")).env("VK_INSTANCE_LAYERS", LAYER).env("FAULTS", faults);
}

pub fn with_faults(folder: &Folder, faults: &str, arguments: &str) -> Ran {
    let mut command = folder.command(arguments);
    add_faults(&mut command, folder, faults);
    command.output().unwrap().into()
}
