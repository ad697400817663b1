//! The private folder that holds the layer and the socket, and the variables that lead a loader to it.

use std::ffi::OsString;
use std::fs::{File, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{FileExt, PermissionsExt};
use std::os::unix::net::UnixListener;
use std::path::{Path, PathBuf};

use rustix::fs::StatVfsMountFlags;
use serde_json::json;
use tempfile::TempDir;

use super::wire::{COUNTERS, MAILBOX, MAILBOX_BYTES, SOCKET_VARIABLE};

pub const LIBRARY_FILE: &str = "libvkprintf_layer.so";
/// With any value, it turns the layer off.
pub const DISABLE_VARIABLE: &str = "VKPRINTF_DISABLE";
const LIBRARY: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libvkprintf_layer.so"));
const OWN_NAME: &str = "VK_LAYER_VKPRINTF_exec";
const VALIDATION_NAME: &str = "VK_LAYER_KHRONOS_validation";
/// What a program that finds the validation layer may go on to ask of it.
const VALIDATION_EXTENSIONS: [&str; 3] =
    ["VK_EXT_validation_features", "VK_EXT_validation_flags", "VK_EXT_layer_settings"];
/// An implicit layer stands above every layer that the program or the user enables.
const MANIFESTS: &str = "vulkan/implicit_layer.d";
/// The loader searches both, so a script that resets one hides nothing. Each has the value that it
/// stands for where it is not set.
const SEARCH_PATHS: [(&str, &str); 2] =
    [("XDG_CONFIG_DIRS", "/etc/xdg"), ("XDG_DATA_DIRS", "/usr/local/share:/usr/share")];

/// It is removed when it is dropped.
pub struct Folder {
    root: TempDir,
    layer_name: &'static str,
    mailbox: File,
}

impl Folder {
    /// Makes it in the first of the places where a socket can be bound and a library loaded.
    pub fn new(places: &[PathBuf], as_validation_layer: bool) -> io::Result<(Self, UnixListener)> {
        let layer_name = if as_validation_layer { VALIDATION_NAME } else { OWN_NAME };
        let mut failures: Vec<String> = Vec::new();
        for place in places {
            match Self::new_in(place, layer_name) {
                Ok(made) => return Ok(made),
                Err(cause) => failures.push(format!("{}: {cause}", place.display())),
            }
        }
        Err(io::Error::other(failures.join("; ")))
    }

    fn new_in(place: &Path, layer_name: &'static str) -> io::Result<(Self, UnixListener)> {
        if rustix::fs::statvfs(place)?.f_flag.contains(StatVfsMountFlags::NOEXEC) {
            return Err(io::Error::other("it is mounted noexec"));
        }
        if place.to_str().is_none_or(|text| !text.is_ascii() || text.contains(':')) {
            return Err(io::Error::other("the Vulkan loader may misread its name"));
        }
        let mut builder = tempfile::Builder::new();
        let root =
            builder.prefix("vkprintf-").permissions(Permissions::from_mode(0o700)).tempdir_in(place)?;
        let mut mailbox = File::create_new(root.path().join(MAILBOX))?;
        mailbox.write_all(&[0; MAILBOX_BYTES])?;
        let folder = Self { root, layer_name, mailbox };
        let listener = UnixListener::bind(folder.socket())?;
        std::fs::write(folder.library(), LIBRARY)?;
        std::fs::create_dir_all(folder.root.path().join(MANIFESTS))?;
        std::fs::write(folder.root.path().join(MANIFESTS).join("vkprintf.json"), folder.manifest())?;
        Ok((folder, listener))
    }

    pub fn socket(&self) -> PathBuf {
        self.root.path().join("socket")
    }

    /// The cause of a loss, from a layer that could not reach the socket.
    pub fn read_mailbox(&self) -> Option<String> {
        let mut bytes = [0; MAILBOX_BYTES];
        self.mailbox.read_exact_at(&mut bytes, 0).ok()?;
        let (is_taken, text) = bytes[COUNTERS * size_of::<u64>()..].split_at(size_of::<u32>());
        (is_taken != [0; 4]).then(|| String::from_utf8_lossy(text).trim_end_matches('\0').to_owned())
    }

    fn library(&self) -> PathBuf {
        self.root.path().join(LIBRARY_FILE)
    }

    fn manifest(&self) -> String {
        let names = VALIDATION_EXTENSIONS.iter().filter(|_| self.layer_name == VALIDATION_NAME);
        let extensions: Vec<_> = names.map(|name| json!({"name": name, "spec_version": "1"})).collect();
        let layer = json!({
            "name": self.layer_name,
            "type": "GLOBAL",
            "library_path": self.library(),
            "api_version": "1.4.0",
            "implementation_version": "1",
            "description": "vkprintf: printf, abort and trace",
            "instance_extensions": extensions,
            // With its value, so that an `exec` inside another turns the outer layer off.
            "enable_environment": {SOCKET_VARIABLE: self.socket()},
            "disable_environment": {DISABLE_VARIABLE: "1"},
        });
        json!({"file_format_version": "1.1.2", "layer": layer}).to_string()
    }

    /// What the program's environment must gain, given a way to look at it.
    pub fn environment(&self, look_up: impl Fn(&str) -> Option<OsString>) -> Vec<(&'static str, OsString)> {
        let value = |name: &str| look_up(name).filter(|value| !value.is_empty());
        let joined = |first: &dyn AsRef<std::ffi::OsStr>, separator: &str, rest: Option<OsString>| {
            let parts: Vec<OsString> = [first.as_ref().to_owned()].into_iter().chain(rest).collect();
            parts.join(separator.as_ref())
        };
        let mut variables = vec![(SOCKET_VARIABLE, self.socket().into())];
        for (name, default) in SEARCH_PATHS {
            variables.push((name, joined(&self.root.path(), ":", value(name).or(Some(default.into())))));
        }
        // Each of these would hide the layer.
        if let Some(paths) = value("VK_IMPLICIT_LAYER_PATH") {
            variables.push((
                "VK_IMPLICIT_LAYER_PATH",
                joined(&self.root.path().join(MANIFESTS), ":", Some(paths)),
            ));
        }
        if value("VK_LOADER_LAYERS_DISABLE").is_some() {
            for name in ["VK_LOADER_LAYERS_ALLOW", "VK_LOADER_LAYERS_ENABLE"] {
                variables.push((name, joined(&self.layer_name, ",", value(name))));
            }
        }
        variables
    }
}
