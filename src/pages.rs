//! Room for many bytes. Most of the time to fill fresh memory goes to faults, which huge pages spare.

/// As [`Vec::try_reserve`].
#[cfg(any(feature = "frontend", feature = "gpu"))]
pub fn reserve<T>(items: &mut Vec<T>, more: usize) -> Result<(), std::collections::TryReserveError> {
    items.try_reserve(more)?;
    ask_for_huge_pages(&mut items.spare_capacity_mut()[..more]);
    Ok(())
}

/// As `vec![0; count]`.
pub fn zeros(count: usize) -> Vec<u32> {
    let mut words = vec![0; count];
    ask_for_huge_pages(&mut words);
    words
}

#[cfg(all(target_os = "linux", feature = "gpu"))]
fn ask_for_huge_pages<T>(room: &mut [T]) {
    const HUGE_PAGE: usize = 2 << 20;
    let (bytes, start) = (size_of_val(room), room.as_mut_ptr().cast::<u8>());
    if bytes >= 2 * HUGE_PAGE {
        let to_boundary = start.align_offset(HUGE_PAGE);
        let length = (bytes - to_boundary) / HUGE_PAGE * HUGE_PAGE;
        // SAFETY: the range is inside the allocation, and advice changes no contents.
        unsafe { libc::madvise(start.add(to_boundary).cast(), length, libc::MADV_HUGEPAGE) };
    }
}

#[cfg(not(all(target_os = "linux", feature = "gpu")))]
fn ask_for_huge_pages<T>(_: &mut [T]) {}
