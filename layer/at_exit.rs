//! Finishes the rings that are copied when a program exits with its devices open, as many do.

use std::ffi::c_int;
use std::sync::OnceLock;

use crate::device::DEVICES;
use crate::guard;

unsafe extern "C" {
    /// In a library, the C runtime also calls the handler when that is unloaded.
    safe fn atexit(handler: extern "C" fn()) -> c_int;
}

/// A forked child inherits the handler, but perhaps also locks that no thread of its own will release.
static PROCESS: OnceLock<u32> = OnceLock::new();

/// Handlers run last to first, so this one runs before those of a driver that has made a device. NVIDIA's
/// then unmaps the memory that a copier's thread reads.
pub fn register() {
    if PROCESS.set(std::process::id()).is_ok() {
        atexit(finish_rings);
    }
}

extern "C" fn finish_rings() {
    guard((), || {
        if PROCESS.get() == Some(&std::process::id()) {
            DEVICES.all().iter().flat_map(|device| &device.ring).for_each(|ring| ring.stop_copying());
        }
    })
}
