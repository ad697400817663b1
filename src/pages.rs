//! Room for many bytes. Most of the time to fill fresh memory goes to faults, which huge pages spare.

use std::collections::TryReserveError;

#[cfg(all(target_os = "linux", feature = "gpu"))]
const HUGE_PAGE: usize = 2 << 20;

/// As [`Vec::try_reserve`].
pub fn reserve(bytes: &mut Vec<u8>, more: usize) -> Result<(), TryReserveError> {
    bytes.try_reserve(more)?;
    #[cfg(all(target_os = "linux", feature = "gpu"))]
    if more >= 2 * HUGE_PAGE {
        let spare = &mut bytes.spare_capacity_mut()[..more];
        let to_boundary = spare.as_ptr().align_offset(HUGE_PAGE);
        let length = (more - to_boundary) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range is inside the allocation, and advice changes no contents.
        unsafe { libc::madvise(spare[to_boundary..].as_mut_ptr().cast(), length, libc::MADV_HUGEPAGE) };
    }
    Ok(())
}
