//! A ring's shared memory, as the layer and its parent each see it. Both compile this file.

use std::ffi::c_void;
use std::io;
use std::os::fd::AsFd;
use std::sync::atomic::AtomicU32;

use rustix::mm::{MapFlags, ProtFlags, mmap, munmap};

pub struct Mapping {
    start: *mut c_void,
    bytes: usize,
}

// SAFETY: it is plain memory, and is only ever reached as atomics.
unsafe impl Send for Mapping {}
// SAFETY: as above.
unsafe impl Sync for Mapping {}

impl Mapping {
    /// `file` has that many bytes, and nothing shortens it. `hint` is a preferred address, or 0.
    pub fn new(file: impl AsFd, bytes: usize, hint: usize) -> io::Result<Self> {
        let access = ProtFlags::READ | ProtFlags::WRITE;
        // SAFETY: without `FIXED` no other mapping is disturbed.
        let start = unsafe { mmap(hint as *mut c_void, bytes, access, MapFlags::SHARED, file, 0)? };
        Ok(Self { start, bytes })
    }

    pub fn words(&self) -> &[AtomicU32] {
        // SAFETY: the pages are mapped and aligned, and atomics tolerate other writers.
        unsafe { std::slice::from_raw_parts(self.start.cast(), self.bytes / size_of::<u32>()) }
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and nothing borrows it.
        _ = unsafe { munmap(self.start, self.bytes) };
    }
}
