//! The parts of a shader. Each owns its instructions, and any table that is derived from them.
//!
//! A derived table has one function, `note`, that enters an instruction in it. Reading a module,
//! adding to it and rebuilding after a removal all go through that function, so they cannot disagree.

mod annotations;
mod constants;
mod declare;
mod entries;
mod functions;
mod globals;
mod ids;
mod preamble;
mod types;

pub use annotations::{Annotated, Annotations};
pub use constants::Constants;
pub(in crate::ir) use constants::LONGEST_VECTOR;
pub use declare::Declare;
pub use entries::{Entries, EntryPoint};
pub use functions::{Block, Function, Functions};
pub use globals::{Globals, Variable};
pub use ids::{IdTable, Ids};
pub use preamble::Preamble;
pub use types::{ImageType, TypeInfo, Types};

use crate::spirv::Instruction;

/// Removes the instructions that match from each list, and says whether there were any.
fn remove_from<'a>(
    lists: impl IntoIterator<Item = &'a mut Vec<Instruction>>,
    unwanted: impl Fn(&Instruction) -> bool,
) -> bool {
    let mut removed = false;
    for list in lists {
        let before = list.len();
        list.retain(|instruction| !unwanted(instruction));
        removed |= list.len() < before;
    }
    removed
}
