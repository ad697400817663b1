//! Anonymous pages for a CPU device to use as its memory.
//!
//! They are zero already and cost nothing until written, so a large first log spares most runs
//! both the clearing and the repeat.

use std::ptr::NonNull;

/// Where pages would best be. Their address is compiled into the shader, so a steady one lets the driver's
/// cache work.
pub const FOR_THE_LOG: u64 = 0x20_0000_0000;
pub const FOR_SCRATCH: u64 = 0x30_0000_0000;
pub const ANYWHERE: u64 = 0;

pub struct HostPages {
    pub start: NonNull<u8>,
    pub length: usize,
}

// SAFETY: the pages are plain memory with one owner.
unsafe impl Send for HostPages {}

#[cfg(unix)]
impl HostPages {
    #[cfg(target_os = "linux")]
    const HUGE_PAGE: usize = 2 << 20;

    pub fn new(length: usize, preferred_address: u64) -> Option<Self> {
        let length = length.next_multiple_of(64 << 10);
        let (access, kind) = (
            libc::PROT_READ | libc::PROT_WRITE,
            libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE,
        );
        // SAFETY: without MAP_FIXED the address is only a hint, so no other mapping is disturbed.
        let start = unsafe { libc::mmap(preferred_address as usize as *mut _, length, access, kind, -1, 0) };
        let start = NonNull::new(start.cast::<u8>()).filter(|_| start != libc::MAP_FAILED)?;
        // Huge pages make a long log far cheaper to fill. Both ends keep small ones, for short logs.
        #[cfg(target_os = "linux")]
        if let Some(middle) = length.checked_sub(2 * Self::HUGE_PAGE) {
            // SAFETY: the range is inside the mapping, and advice changes no contents.
            unsafe { libc::madvise(start.as_ptr().add(Self::HUGE_PAGE).cast(), middle, libc::MADV_HUGEPAGE) };
        }
        Some(Self { start, length })
    }
}

#[cfg(unix)]
impl Drop for HostPages {
    fn drop(&mut self) {
        // SAFETY: this is the mapping that `new` made, and its owner has freed what imported it.
        unsafe { libc::munmap(self.start.as_ptr().cast(), self.length) };
    }
}

#[cfg(not(unix))]
impl HostPages {
    pub fn new(_length: usize, _preferred_address: u64) -> Option<Self> {
        None
    }
}
