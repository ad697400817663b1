//! Finds the Vulkan loader.

use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::Result;
use crate::diagnostic::error;

/// Those of the Vulkan SDK's installer, of Homebrew and of MacPorts. macOS searches none of them for a
/// program that was built for a recent release.
const MACOS_FOLDERS: [&str; 3] = ["/usr/local/lib", "/opt/homebrew/lib", "/opt/local/lib"];
/// MoltenVK can stand in for the loader, though with no layers.
const MACOS_NAMES: [&str; 2] = ["libvulkan.1.dylib", "libMoltenVK.dylib"];

/// It stays loaded, since to unload it unloads drivers, which another thread may be starting.
pub fn load() -> Result<&'static ash::Entry> {
    static LOADER: OnceLock<ash::Entry> = OnceLock::new();
    match LOADER.get() {
        Some(loader) => Ok(loader),
        None => find().map(|found| LOADER.get_or_init(|| found)),
    }
}

fn find() -> Result<ash::Entry> {
    // SAFETY: loading a Vulkan loader runs only its own initialization.
    unsafe { ash::Entry::load() }.or_else(|cause| {
        let sdk = std::env::var_os("VULKAN_SDK").map(PathBuf::from);
        let elsewhere = if cfg!(target_os = "macos") { macos_paths(sdk.as_deref()) } else { Vec::new() };
        // SAFETY: as above.
        let found = elsewhere.iter().find_map(|path| unsafe { ash::Entry::load_from(path) }.ok());
        found.ok_or_else(|| {
            error!(Device, "the Vulkan loader is not installed ({cause})").help(how_to_install())
        })
    })
}

/// Loads the drivers' libraries for good, and makes no instance. A failure shows when one is made.
#[cfg(all(feature = "cli", target_os = "linux"))]
pub fn preload_drivers() {
    if let Ok(loader) = load() {
        // SAFETY: the loader is loaded. It keeps the drivers that it has asked.
        _ = unsafe { loader.enumerate_instance_extension_properties(None) };
    }
}

fn macos_paths(sdk: Option<&Path>) -> Vec<PathBuf> {
    // A bare name is looked for on `DYLD_LIBRARY_PATH`.
    let folders = [PathBuf::new()]
        .into_iter()
        .chain(sdk.map(|sdk| sdk.join("lib")))
        .chain(MACOS_FOLDERS.map(PathBuf::from));
    let folders: Vec<PathBuf> = folders.collect();
    MACOS_NAMES.iter().flat_map(|name| folders.iter().map(move |folder| folder.join(name))).collect()
}

fn how_to_install() -> &'static str {
    match std::env::consts::OS {
        "macos" => "install the Vulkan SDK, or `brew install vulkan-loader molten-vk`",
        "windows" => "install your GPU's driver, which brings it",
        _ => "install it and a driver: `apt install libvulkan1 mesa-vulkan-drivers`",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn on_macos_the_sdk_comes_before_homebrew_and_any_loader_before_moltenvk() {
        let paths = macos_paths(Some(Path::new("/sdk/macOS")));
        let place = |path: &str| paths.iter().position(|one| one == Path::new(path)).unwrap();
        assert!(place("/sdk/macOS/lib/libvulkan.1.dylib") < place("/opt/homebrew/lib/libvulkan.1.dylib"));
        assert!(place("/opt/local/lib/libvulkan.1.dylib") < place("libMoltenVK.dylib"));
    }
}
