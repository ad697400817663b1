//! The contents of a shader's resources: read from values and files, typed by the shader's own
//! layout, and written back out.

mod axes;
mod columns;
mod dump;
mod fill;
mod grid;
mod json;
mod leaf;
mod npy;
mod npz;
mod number;
mod path;
mod picture;
mod pixels;
mod store;
mod table;
mod texel;
mod value;
mod vertex_columns;

pub use dump::Contents;
pub use fill::{Expectation, expect, set};
pub use path::last_name;
pub use store::{Firmness, Memory, Place, Rank, Sizing, Store};
pub use texel::TexelFormat;
pub use value::Data;
