//! Copies a structure with all that it points at, by a table of where its pointers are.

use std::ffi::{CStr, c_int, c_void};
use std::io::ErrorKind;
use std::sync::Arc;

use ash::vk::{self, Handle};

use super::table::CHAINED;
use crate::device::Device;
use crate::kept::{Keeper, Kind};

/// Of what a pointer that may be ignored is taken to lead to.
const MOST_DOUBTFUL_BYTES: usize = 256 << 20;

pub struct Shape {
    size: usize,
    members: &'static [Member],
}

pub const fn shape(size: usize, members: &'static [Member]) -> Shape {
    Shape { size, members }
}

/// Each starts with its offset.
pub enum Member {
    Chain(usize),
    Pointer(usize, Count, Element),
    /// Where Vulkan ignores it, it may hold anything.
    Ignorable(usize, Count, Element),
    /// An object that a program may destroy while a copy still names it.
    Kept(usize, Kind),
    /// A pointer that the registry does not describe.
    Unknown(usize),
}

/// A number is the offset of another member.
pub enum Count {
    Fixed(usize),
    Counted(usize),
    Wide(usize),
    /// The count, and the stride.
    Strided(usize, usize),
    SampleWords(usize),
    OfTemplate(usize),
    Text,
}

pub enum Element {
    /// Of so many bytes.
    Plain(usize),
    Structure(&'static Shape),
    /// A pointer to one.
    Indirect(&'static Shape),
    Handle(Kind),
    /// For each acceleration structure of a build, a pointer to a range for each of its geometries.
    BuildRanges,
}

#[derive(PartialEq)]
enum Failure {
    Unreadable,
    Unknown,
}

/// Owns copies, which never move, and keeps the objects that they name.
#[derive(Default)]
pub struct Copies {
    blocks: Vec<Vec<u64>>,
    kept: Vec<Arc<Keeper>>,
}

impl Copies {
    /// None if it holds something that the table does not describe.
    pub unsafe fn of<T>(&mut self, device: &Device, original: &T, shape: &'static Shape) -> Option<*mut T> {
        let mut copier = Copier { copies: self, device, is_doubtful: false };
        let copy = copier.block((&raw const *original).cast(), size_of::<T>()).ok()?;
        copier.follow(copy, shape.members).ok().map(|()| copy.cast())
    }

    /// Points the arguments of a call at copies, and says whether all could be made.
    pub unsafe fn of_arguments(&mut self, device: &Device, words: &mut [u64], pointers: &[Member]) -> bool {
        Copier { copies: self, device, is_doubtful: false }
            .follow(words.as_mut_ptr().cast(), pointers)
            .is_ok()
    }
}

struct Copier<'a> {
    copies: &'a mut Copies,
    device: &'a Device,
    /// Whether an ignorable pointer has led here.
    is_doubtful: bool,
}

unsafe fn member<T>(holder: *mut u8, offset: usize) -> *mut T {
    holder.add(offset).cast()
}

impl Copier<'_> {
    unsafe fn follow(&mut self, holder: *mut u8, members: &[Member]) -> Result<(), Failure> {
        // The table's offsets are those of 64 bits.
        if size_of::<usize>() != size_of::<u64>() {
            return Err(Failure::Unknown);
        }
        for one in members {
            match one {
                Member::Chain(at) => self.chain(member(holder, *at))?,
                Member::Pointer(at, count, element) => self.array(holder, *at, count, element)?,
                Member::Ignorable(at, count, element) => {
                    let was_doubtful = std::mem::replace(&mut self.is_doubtful, true);
                    let copied = self.array(holder, *at, count, element);
                    self.is_doubtful = was_doubtful;
                    match copied {
                        Err(Failure::Unreadable) => *member(holder, *at) = std::ptr::null::<u8>(),
                        other => other?,
                    }
                }
                Member::Kept(at, kind) => self.keep(*kind, *member(holder, *at)),
                Member::Unknown(at) if *member::<usize>(holder, *at) != 0 => return Err(Failure::Unknown),
                Member::Unknown(_) => {}
            }
        }
        Ok(())
    }

    fn keep(&mut self, kind: Kind, handle: u64) {
        let is_the_last = self.copies.kept.last().is_some_and(|last| last.is_of(kind, handle));
        if handle != 0 && !is_the_last {
            self.copies.kept.push(self.device.kept.keep(kind, handle));
        }
    }

    unsafe fn chain(&mut self, link: *mut *mut u8) -> Result<(), Failure> {
        if (*link).is_null() {
            return Ok(());
        }
        let ty: i32 = *self.block(*link, size_of::<i32>())?.cast();
        let row = CHAINED.binary_search_by_key(&ty, |row| row.0).map_err(|_| Failure::Unknown)?;
        self.structure(link, CHAINED[row].1)
    }

    unsafe fn structure(&mut self, pointer: *mut *mut u8, shape: &Shape) -> Result<(), Failure> {
        *pointer = self.block(*pointer, shape.size)?;
        self.follow(*pointer, shape.members)
    }

    unsafe fn array(
        &mut self,
        holder: *mut u8,
        at: usize,
        count: &Count,
        element: &Element,
    ) -> Result<(), Failure> {
        let pointer: *mut *mut u8 = member(holder, at);
        if (*pointer).is_null() {
            return Ok(());
        }
        let size = match element {
            Element::Plain(size) => *size,
            Element::Structure(shape) => shape.size,
            Element::Indirect(_) | Element::Handle(_) | Element::BuildRanges => size_of::<u64>(),
        };
        let bytes = self.bytes_of(holder, *pointer, count, size)?;
        *pointer = self.block(*pointer, bytes)?;
        for index in 0..if let Element::Plain(_) = element { 0 } else { bytes / size } {
            let own = (*pointer).add(index * size);
            match element {
                Element::Plain(_) => {}
                Element::Structure(shape) => self.follow(own, shape.members)?,
                Element::Indirect(shape) => self.structure(own.cast(), shape)?,
                Element::Handle(kind) => self.keep(*kind, *own.cast()),
                Element::BuildRanges => {
                    // The argument before has the builds.
                    let builds: *const vk::AccelerationStructureBuildGeometryInfoKHR = *pointer.sub(1).cast();
                    let ranges = (*builds.add(index)).geometry_count as usize;
                    let bytes = ranges * size_of::<vk::AccelerationStructureBuildRangeInfoKHR>();
                    *own.cast() = self.block(*own.cast(), bytes)?;
                }
            }
        }
        Ok(())
    }

    unsafe fn bytes_of(
        &self,
        holder: *mut u8,
        first: *const u8,
        count: &Count,
        size: usize,
    ) -> Result<usize, Failure> {
        let number = |at: usize| *member::<u32>(holder, at) as usize;
        Ok(match *count {
            Count::Fixed(count) => count * size,
            Count::Counted(at) => number(at) * size,
            Count::Wide(at) => size.saturating_mul(*member::<usize>(holder, at)),
            Count::Strided(at, stride) => {
                number(at).checked_sub(1).map_or(0, |last| last * number(stride) + size)
            }
            Count::SampleWords(at) => number(at).div_ceil(u32::BITS as usize) * size,
            Count::OfTemplate(at) => {
                let template = vk::DescriptorUpdateTemplate::from_raw(*member(holder, at));
                self.device.templates.get(template).ok_or(Failure::Unknown)?.data_bytes()
            }
            Count::Text if self.is_doubtful && !read_carefully(first, &mut 0, 1) => {
                return Err(Failure::Unreadable);
            }
            Count::Text => CStr::from_ptr(first.cast()).count_bytes() + 1,
        })
    }

    unsafe fn block(&mut self, original: *const u8, bytes: usize) -> Result<*mut u8, Failure> {
        if bytes == 0 {
            return Ok(std::ptr::null_mut());
        }
        if self.is_doubtful && bytes > MOST_DOUBTFUL_BYTES {
            return Err(Failure::Unreadable);
        }
        let mut block = vec![0_u64; bytes.div_ceil(size_of::<u64>())];
        let copy: *mut u8 = block.as_mut_ptr().cast();
        if !self.is_doubtful {
            copy.copy_from_nonoverlapping(original, bytes);
        } else if !read_carefully(original, copy, bytes) {
            return Err(Failure::Unreadable);
        }
        self.copies.blocks.push(block);
        Ok(copy)
    }
}

#[repr(C)]
struct Span(*const c_void, usize);

unsafe extern "C" {
    fn process_vm_readv(
        process: c_int,
        to: &Span,
        count: usize,
        from: &Span,
        count: usize,
        flags: usize,
    ) -> isize;
}

/// Has the kernel read it, which gives an error where there is no memory. A sandbox may forbid that.
unsafe fn read_carefully(from: *const u8, to: *mut u8, bytes: usize) -> bool {
    let process = std::process::id().cast_signed();
    let read = process_vm_readv(process, &Span(to.cast(), bytes), 1, &Span(from.cast(), bytes), 1, 0);
    let kind = std::io::Error::last_os_error().kind();
    if read < 0 && matches!(kind, ErrorKind::PermissionDenied | ErrorKind::Unsupported) {
        to.copy_from_nonoverlapping(from, bytes);
        return true;
    }
    read == bytes.cast_signed()
}
