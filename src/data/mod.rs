//! The contents of a shader's resources: read from values and files, typed by the shader's own
//! layout, and written back out.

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
mod value;

pub use capacity::Capacity;
pub use dump::Contents;
pub use expectation::{Expectation, Piece};
pub use fill::{expect, set};
pub use held::Held;
pub use numbers::room_for;
pub use path::last_name;
pub use runs::Run;
pub use store::{Firmness, Memory, Place, Rank, Sizing, Store};
pub use texel::TexelFormat;
pub use value::Data;
