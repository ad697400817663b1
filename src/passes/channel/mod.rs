//! The ways out of a shader, which all tools share. `docs/formats.md` gives the protocols.
//!
//! | To send | Use |
//! |---|---|
//! | A record | [`append`] or [`abort`], which write to whichever [`Channel`] the module has |
//! | A count | [`add_to_counter`] |
//! | A table or a picture | [Memory of the tool's own](tool_memory) |
//! | A single word, to or from the host | The [control block](control) |
//!
//! A record is given as its words, id first. Code stores 32-bit words through a pointer made from two
//! words, so it asks for no 8-, 16- or 64-bit feature. It holds no loop, which would spend a driver's
//! [loop budget](crate::quirks::Quirks::loop_budget).

mod buffer;
mod control;
mod counter;
pub mod log;
pub mod lower_command;
pub mod lower_printf_buffer;
pub mod pack;
#[cfg(feature = "gpu")]
pub mod probe;
mod reserve;
pub mod ring;
pub mod tool_memory;

pub use buffer::{WordBuffer, WordBufferDeclaration};
pub use counter::add_to_counter;
pub use reserve::NOWHERE;

use crate::buffer::layout;
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::spirv::{Id, Op};

/// Where a module's records go.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(not(has_layer), allow(dead_code, reason = "each feature uses its own"))]
pub enum Channel {
    /// A log that somebody else makes. It may be missing, or only zeroed.
    #[default]
    Log,
    /// A log that the host has prepared, with a control block after it.
    LogWithControlBlock,
    /// A ring that the host empties while shaders write to it.
    Ring(Ring),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Ring {
    /// In bytes: a power of two.
    pub capacity: u32,
    /// Whether a module with the Vulkan memory model may use device scope.
    pub has_device_scope: bool,
    /// The offset of the push constant that names a shader's command, if the device has one.
    pub command_word: Option<u32>,
    /// Whether only the chosen commands print and are checked.
    pub chooses_commands: bool,
}

impl Channel {
    pub fn has_control_block(self) -> bool {
        self == Self::LogWithControlBlock
    }

    pub fn ring(self) -> Option<Ring> {
        if let Self::Ring(ring) = self { Some(ring) } else { None }
    }
}

/// What printf gives, as an `i32`.
pub const NOT_DROPPED: i32 = 0;
pub const DROPPED: i32 = -1;

pub fn result(e: &mut Emitter, value: i32) -> Id {
    e.declare().constant(Scalar::I32, value.cast_unsigned().into())
}

/// Appends a record, or counts it as dropped, and gives printf's result.
pub fn append(e: &mut Emitter, log: &WordBuffer, words: &[Id], by_subgroup: bool) -> Id {
    match log.channel.ring() {
        Some(ring) => ring::append(e, log, ring.capacity, words, by_subgroup),
        None => log::append(e, log, words, by_subgroup),
    }
}

/// Sets the abort flag, and keeps the first abort's record. A ring can keep that of `each`.
/// The record is made by a function, so that it is worked out only on the path that needs it.
pub fn abort(e: &mut Emitter, log: &WordBuffer, each: bool, record: impl FnOnce(&mut Emitter) -> Vec<Id>) {
    match log.channel.ring() {
        Some(ring) => ring::abort(e, log, ring.capacity, each, record),
        None => log::abort(e, log, record),
    }
}

/// Whether any invocation has aborted. With no log, none can tell.
pub fn load_aborted(e: &mut Emitter, log: &WordBuffer) -> Id {
    let no = e.declare().const_bool(false);
    let load = |e: &mut Emitter| {
        let pointer = log.word(e, layout::ABORTED, 0);
        let flag = log.atomic_load(e, pointer);
        e.compare(Op::INotEqual, flag, 0)
    };
    e.if_else(log.exists, load, |_| no)
}
