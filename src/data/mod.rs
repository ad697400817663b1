//! The contents of a shader's resources: read from values and files, typed by the shader's own
//! layout, and written back out.
//!
//! An array keeps its file's type and bytes. Where the shader's scalars are the same, a plan shares those
//! bytes, and otherwise converts a run of scalars at a time. A table or a JSON file stays text until a layout
//! asks for its numbers, and then only the chosen columns are parsed.

mod axes;
mod capacity;
mod columns;
mod convert;
mod deferred;
mod dump;
mod expectation;
mod fill;
mod grid;
mod held;
mod json;
mod leaf;
mod mipmaps;
mod npy;
mod npz;
mod number;
mod numbers;
mod path;
mod picture;
mod pixels;
mod runs;
mod store;
mod table;
mod texel;
mod undeclared;
mod value;
mod views;
mod windows;

pub use capacity::Capacity;
pub use dump::Contents;
pub use expectation::{Expectation, Piece};
pub use fill::{expect, set};
pub use held::Held;
pub use mipmaps::further_levels;
#[cfg(feature = "cli")]
pub use npy::header as npy_header;
pub use numbers::room_for;
pub use path::last_name;
#[cfg(feature = "cli")]
pub use picture::write_rgba;
pub use runs::Run;
#[cfg(feature = "cli")]
pub use runs::walk;
pub use store::{Firmness, Memory, Place, Rank, ReferenceSet, Sizing, Store};
pub use texel::TexelFormat;
pub use undeclared::Undeclared;
pub use value::Data;
pub use views::{View, reach};
