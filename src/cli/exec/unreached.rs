//! Finds the processes of the program that use Vulkan without the layer, whose shaders cannot print.
//!
//! Nothing announces such a process, so each is looked at now and then. One counts if a driver is at work in
//! it, and the layer has not spoken from it by the end. That draws only a warning: a look may come too late,
//! and cannot tell whether any shader would have printed.

use std::path::PathBuf;
use std::time::{Duration, Instant};

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::process::Pid;

use super::family::{Family, has_called_exec, read_proc, thread_names};
use crate::Diagnostic;
use crate::cli::report;
use crate::exec::{DISABLE_VARIABLE, SOCKET_VARIABLE, Session};

/// How the libraries of Mesa's, Google's and AMD's drivers start.
const DRIVERS: [&str; 3] = ["libvulkan_", "libvk_swiftshader", "amdvlk"];
/// NVIDIA's serves OpenGL too, so it counts only beside the loader.
const NVIDIA_AND_LOADER: [&str; 2] = ["libGLX_nvidia", "libvulkan.so"];
/// A driver is loaded even to list extensions. One that is at work has threads with these in their names,
/// or has mapped its device. On one core, lavapipe has only those of its cache. NVIDIA's maps its device as
/// it is loaded, so only its threads tell.
const DRIVER_THREADS: [&str; 5] = ["llvmpipe-", ":disk$", "Thread<", "[vkps]", "[vkcf]"];
const DEVICE_FILES: &str = " /dev/dri/";
/// The pause after a look is this many times as long as the look, up to a limit.
const PAUSE_FACTOR: u32 = 30;
const LONGEST_PAUSE: Duration = Duration::from_millis(100);

pub struct Unreached {
    socket: PathBuf,
    next_look: Instant,
    /// A forked child that has a driver from the start has only inherited it.
    seen_without_driver: FxHashSet<Pid>,
    /// With their names.
    seen_with_driver: FxHashMap<Pid, String>,
}

impl Unreached {
    pub fn new(socket: PathBuf) -> Self {
        let (seen_without_driver, seen_with_driver) = Default::default();
        Self { socket, next_look: Instant::now(), seen_without_driver, seen_with_driver }
    }

    /// Does nothing if the last look was too recent.
    pub fn look(&mut self, family: &Family, session: &Session) {
        let started = Instant::now();
        if started < self.next_look {
            return;
        }
        for process in family.glance() {
            if !session.has_reached_the_layer(process) && !self.seen_with_driver.contains_key(&process) {
                self.look_at(process);
            }
        }
        self.next_look = started + LONGEST_PAUSE.min(started.elapsed() * PAUSE_FACTOR);
    }

    fn look_at(&mut self, process: Pid) -> Option<()> {
        let loads_its_own = self.seen_without_driver.contains(&process) || has_called_exec(process);
        let (name, environment) = (read_proc(process, "comm")?, read_proc(process, "environ")?);
        let maps = read_proc(process, "maps")?;
        if !has_driver(&maps) {
            self.seen_without_driver.insert(process);
        } else if loads_its_own && is_at_work(process, &maps) && !self.opts_out(&environment) {
            self.seen_with_driver.insert(process, name.trim_end().to_owned());
        }
        Some(())
    }

    /// Whether the layer is turned off, or answers to an `exec` inside this one.
    fn opts_out(&self, environment: &str) -> bool {
        environment.split('\0').filter_map(|entry| entry.split_once('=')).any(|(name, value)| {
            name == DISABLE_VARIABLE || (name == SOCKET_VARIABLE && self.socket.as_os_str() != value)
        })
    }

    /// For when the program has ended.
    pub fn report(&self, session: &Session) {
        let help = "it may load a driver without the Vulkan loader, be a 32-bit program, or have lost the variables \
                    VKPRINTF_SOCKET, XDG_CONFIG_DIRS and XDG_DATA_DIRS; set VKPRINTF_DISABLE for it to leave it out";
        for (&process, name) in &self.seen_with_driver {
            if !session.has_reached_the_layer(process) {
                let cause = format!("`{name}` used Vulkan without the layer, so its shaders could not print");
                report::warnings(&[Diagnostic::new(cause).help(help)]);
            }
        }
    }
}

fn is_at_work(process: Pid, maps: &str) -> bool {
    maps.contains(DEVICE_FILES)
        || thread_names(process).any(|name| DRIVER_THREADS.iter().any(|part| name.contains(part)))
}

/// `maps` is the text of `/proc/PID/maps`. A linker or a search may map a driver too, but not as code.
fn has_driver(maps: &str) -> bool {
    let code = maps.lines().filter(|line| line.split(' ').nth(1).is_some_and(|access| access.contains('x')));
    let libraries: Vec<&str> = code.filter_map(|line| Some(line.rsplit_once('/')?.1)).collect();
    let has = |start: &str| libraries.iter().any(|library| library.starts_with(start));
    DRIVERS.into_iter().any(has) || NVIDIA_AND_LOADER.into_iter().all(has)
}

#[cfg(test)]
mod tests {
    use super::has_driver;

    #[test]
    fn only_a_vulkan_driver_that_is_mapped_as_code_counts() {
        let line =
            |access: &str, name: &str| format!("7f00-7f10 {access} 00000000 08:01 7   /usr/lib/{name}\n");
        let (loader, nvidia) = (line("r-xp", "libvulkan.so.1.3.239"), line("r-xp", "libGLX_nvidia.so.550"));
        assert!(has_driver(&line("r-xp", "libvulkan_radeon.so")));
        assert!(!has_driver(&line("r--p", "libvulkan_radeon.so")));
        assert!(!has_driver(&loader) && !has_driver(&nvidia));
        assert!(has_driver(&(loader + &nvidia)));
    }
}
