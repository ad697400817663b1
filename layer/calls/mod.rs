//! Every `vkCmd` function behind one hook, with its arguments as words, so that any call can be kept and made again.

pub mod shape;
#[rustfmt::skip]
#[allow(dead_code, reason = "it has each structure that a call can reach")]
pub mod table;

use std::ffi::{CStr, c_void};
use std::sync::OnceLock;

use ash::vk::{self, CommandBuffer};

pub use table::Name;

use crate::device::Device;
use crate::{Hook, array};
use shape::Member;

#[derive(Clone, Copy, PartialEq)]
pub enum Task {
    Draw,
    Dispatch,
    TraceRays,
    /// Runs what the device has generated, with any shaders.
    Generated,
    /// Binds or sets something, and does no more.
    State,
    Other,
}

impl Task {
    /// Whether it is a *command*, as users count them.
    pub fn runs_shaders(self) -> bool {
        !matches!(self, Self::State | Self::Other)
    }
}

type Function = unsafe extern "system" fn();

pub struct Row {
    pub index: usize,
    /// As it was asked for, which may be an alias.
    pub spelling: &'static str,
    pub name: Name,
    pub task: Task,
    pub pointers: &'static [Member],
    hook: Function,
    invoke: unsafe fn(Function, CommandBuffer, &[u64]),
}

/// Each argument is at the start of a word of its own.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub row: &'static Row,
    pub words: &'a [u64],
}

pub fn address_of<T>(argument: &T) -> u64 {
    word(std::ptr::from_ref(argument))
}

pub fn word<T: Copy>(argument: T) -> u64 {
    const { assert!(size_of::<T>() <= size_of::<u64>()) };
    let mut word = 0_u64;
    // SAFETY: it fits, and no argument is aligned more than a word is.
    unsafe { (&raw mut word).cast::<T>().write(argument) };
    word
}

macro_rules! rows {
    ($($index:literal $spelling:ident $name:ident $task:ident ($($argument:ident: $ty:ty),*) $pointers:tt;)*) => {
        /// In the order of their spellings.
        pub static ROWS: &[super::Row] = &[$({
            use ash::vk::CommandBuffer;
            type Own = unsafe extern "system" fn(CommandBuffer, $($ty),*);
            unsafe extern "system" fn hook(commands: CommandBuffer, $($argument: $ty),*) {
                crate::recording::record(commands, $index, &[$(super::word($argument)),*]);
            }
            unsafe fn invoke(function: super::Function, commands: CommandBuffer, words: &[u64]) {
                let [$($argument),*] = words else { return };
                let function = std::mem::transmute::<super::Function, Own>(function);
                function(commands, $(std::mem::transmute_copy::<u64, $ty>($argument)),*);
            }
            super::Row {
                index: $index,
                spelling: stringify!($spelling),
                name: Name::$name,
                task: super::Task::$task,
                pointers: &$pointers,
                // SAFETY: the program casts it back to the type of the command that it named.
                hook: unsafe { std::mem::transmute::<Own, super::Function>(hook) },
                invoke,
            }
        }),*];
    };
}
use rows;

pub fn row(spelling: &[u8]) -> Option<&'static Row> {
    table::ROWS.binary_search_by_key(&spelling, |row| row.spelling.as_bytes()).ok().map(|at| &table::ROWS[at])
}

pub fn hook(spelling: &[u8]) -> Option<Hook> {
    row(spelling).map(|row| row.hook as Hook)
}

/// The functions of the layer below, each fetched at its first call.
pub struct Below(Vec<OnceLock<vk::PFN_vkVoidFunction>>);

impl Below {
    pub fn new() -> Self {
        Self(table::ROWS.iter().map(|_| OnceLock::new()).collect())
    }
}

impl<'a> Call<'a> {
    /// `T` is the type of that argument. The command buffer is not counted.
    pub unsafe fn get<T: Copy>(self, place: usize) -> T {
        std::mem::transmute_copy(&self.words[place])
    }

    /// For an argument that points at one structure.
    pub unsafe fn info<T>(self, place: usize) -> &'a T {
        &*self.get::<*const T>(place)
    }

    pub unsafe fn array<T>(self, count: usize, first: usize) -> &'a [T] {
        array(self.get::<*const c_void>(first).cast(), self.get(count))
    }

    #[inline]
    pub unsafe fn pass_down(self, device: &Device, commands: CommandBuffer) {
        let fetch = || {
            let name = [self.row.spelling.as_bytes(), b"\0"].concat();
            device.command(CStr::from_bytes_with_nul_unchecked(&name))
        };
        if let Some(function) = *device.calls.0[self.row.index].get_or_init(fetch) {
            (self.row.invoke)(function, commands, self.words);
        }
    }
}
