//! Reads and edits `pNext` chains. A program's may be in read-only memory, so an edit works on a copy.

use std::ffi::c_void;
use std::fs::File;
use std::os::unix::fs::FileExt;

use ash::vk::{self, TaggedStructure};

use crate::loader::LayerInfo;
use crate::vulkan::structures::structure_size;

type Link = vk::BaseOutStructure<'static>;

/// Larger than any structure that extends a create info.
const UNKNOWN_SIZE: usize = 4096;

pub unsafe fn links(first: *const c_void) -> impl Iterator<Item = *mut Link> {
    let unless_null = |link: *mut Link| (!link.is_null()).then_some(link);
    std::iter::successors(unless_null(first.cast_mut().cast()), move |&link| unless_null((*link).p_next))
}

pub unsafe fn find<T: TaggedStructure>(first: *const c_void) -> Option<*mut T> {
    links(first).find(|&link| (*link).s_type == T::STRUCTURE_TYPE).map(<*mut Link>::cast)
}

/// A chain that starts with copies and goes on in the original.
pub struct Chain {
    pub first: *const c_void,
    /// Of the links at the start, in order. They never move.
    copies: Vec<Box<[u64]>>,
}

impl Chain {
    pub fn new(first: *const c_void) -> Self {
        Self { first, copies: Vec::new() }
    }

    pub unsafe fn get<T: TaggedStructure>(&self) -> Option<&T> {
        find::<T>(self.first).map(|found| &*found)
    }

    /// A writable copy of the structure, in its place. None if it is not there, or cannot be reached.
    pub unsafe fn edit<T: TaggedStructure>(&mut self) -> Option<&mut T> {
        let place = self.place_of(T::STRUCTURE_TYPE)?;
        self.copy_first(place + 1)?;
        Some(&mut *self.copies[place].as_mut_ptr().cast())
    }

    /// Puts a structure in front. It must point at nothing that ends before the chain does.
    pub unsafe fn prepend<T: TaggedStructure>(&mut self, structure: T) {
        let mut copy = copy_of((&raw const structure).cast(), size_of::<T>());
        (*copy.as_mut_ptr().cast::<Link>()).p_next = self.first.cast_mut().cast();
        self.first = copy.as_ptr().cast();
        self.copies.insert(0, copy);
    }

    /// Leaves a structure out, if it is there and can be reached.
    pub unsafe fn remove(&mut self, ty: vk::StructureType) {
        let Some(place) = self.place_of(ty).filter(|&place| self.copy_first(place).is_some()) else { return };
        let rest = links(self.first).nth(place + 1).unwrap_or_default();
        self.point_at(place, rest);
        if place < self.copies.len() {
            self.copies.remove(place);
        }
    }

    unsafe fn place_of(&self, ty: vk::StructureType) -> Option<usize> {
        links(self.first).position(|link| (*link).s_type == ty)
    }

    unsafe fn copy_first(&mut self, count: usize) -> Option<()> {
        for place in self.copies.len()..count {
            let original = links(self.first).nth(place)?;
            self.copies.push(copy_link(original)?);
            let copy = self.copies[place].as_mut_ptr().cast();
            self.point_at(place, copy);
        }
        Some(())
    }

    /// Makes `link` the one at this place. The one before it is a copy.
    unsafe fn point_at(&mut self, place: usize, link: *mut Link) {
        match place.checked_sub(1) {
            Some(before) => (*self.copies[before].as_mut_ptr().cast::<Link>()).p_next = link,
            None => self.first = link.cast(),
        }
    }
}

unsafe fn copy_link(link: *const Link) -> Option<Box<[u64]>> {
    let size = match (*link).s_type {
        vk::StructureType::LOADER_DEVICE_CREATE_INFO => Some(size_of::<LayerInfo>()),
        ty => structure_size(ty.as_raw()),
    };
    if let Some(size) = size {
        return Some(copy_of(link.cast(), size));
    }
    // It is newer than the table. The kernel reads past its end without a fault, as far as there is memory.
    let mut bytes = [0; UNKNOWN_SIZE];
    let length = File::open("/proc/self/mem").ok()?.read_at(&mut bytes, link as u64).ok()?;
    Some(copy_of(bytes.as_ptr(), length))
}

unsafe fn copy_of(start: *const u8, size: usize) -> Box<[u64]> {
    let mut copy: Box<[u64]> = vec![0; size.div_ceil(size_of::<u64>())].into();
    copy.as_mut_ptr().cast::<u8>().copy_from_nonoverlapping(start, size);
    copy
}

#[cfg(test)]
mod tests {
    use super::*;

    type Features12 = vk::PhysicalDeviceVulkan12Features<'static>;
    type Features13 = vk::PhysicalDeviceVulkan13Features<'static>;

    #[repr(C)]
    struct FromTheFuture(vk::StructureType, *const c_void, [u32; 100]);

    unsafe fn types(chain: &Chain) -> Vec<i32> {
        links(chain.first).map(|link| (*link).s_type.as_raw()).collect()
    }

    #[test]
    fn an_edit_behind_an_unknown_structure_keeps_that_and_leaves_the_original_alone() {
        let last = Features12::default().timeline_semaphore(true);
        let unknown = FromTheFuture(vk::StructureType::from_raw(77_777), (&raw const last).cast(), [9; 100]);
        let mut chain = Chain::new((&raw const unknown).cast());
        unsafe {
            chain.edit::<Features12>().unwrap().buffer_device_address = vk::TRUE;
            let edited = chain.get::<Features12>().unwrap();
            assert_eq!((edited.timeline_semaphore, edited.buffer_device_address), (1, 1));
            assert_eq!((*chain.first.cast::<FromTheFuture>()).2, [9; 100]);
        }
        assert_eq!((last.buffer_device_address, unknown.1), (0, (&raw const last).cast()));
    }

    #[test]
    fn structures_are_added_and_removed_at_any_place() {
        let mut last = Features13::default();
        let first = Features12 { p_next: (&raw mut last).cast(), ..Default::default() };
        let mut chain = Chain::new((&raw const first).cast());
        unsafe {
            chain.prepend(vk::PhysicalDeviceVulkan11Features::default());
            assert_eq!(types(&chain), [49, 51, 53]);
            chain.remove(Features13::STRUCTURE_TYPE);
            assert_eq!(types(&chain), [49, 51]);
            chain.remove(vk::PhysicalDeviceVulkan11Features::STRUCTURE_TYPE);
            assert!(types(&chain) == [51] && chain.edit::<Features12>().is_some());
        }
        assert_eq!(first.p_next, (&raw mut last).cast());
    }
}
