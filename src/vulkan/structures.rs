//! The sizes of Vulkan's structures. The layer compiles this file too.

#[path = "sizes.rs"]
mod sizes;

/// The size in bytes, on this host, of a structure that may stand in a chain or head one of features.
pub fn structure_size(structure_type: i32) -> Option<usize> {
    let row = sizes::SIZES.binary_search_by_key(&structure_type, |row| row.0).ok()?;
    let (_, with_wide_pointers, with_narrow_pointers) = sizes::SIZES[row];
    Some(if cfg!(target_pointer_width = "64") { with_wide_pointers } else { with_narrow_pointers }.into())
}
