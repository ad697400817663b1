//! Checks that each value is defined on every way to its uses.
//!
//! This is asked of passes, not of input: drivers take modules that break it in their debug information.

use rustc_hash::FxHashMap;

use super::require;
use crate::Result;
use crate::ir::analysis::{Dominators, Flow};
use crate::ir::{Function, Shader};
use crate::spirv::{Id, view};

/// A block, and an instruction's index in it.
type Site = (usize, usize);

/// Takes a valid shader.
pub fn check_dominance(shader: &Shader) -> Result<()> {
    shader.functions.iter().try_for_each(|function| check_function(shader, function))
}

fn check_function(shader: &Shader, function: &Function) -> Result<()> {
    let flow = Flow::new(shader, function);
    let dominators = Dominators::new(&flow);
    let code = || {
        let blocks = function.blocks.iter().enumerate();
        blocks.flat_map(|(block, its)| its.body.iter().enumerate().map(move |(at, one)| ((block, at), one)))
    };
    let definitions: FxHashMap<Id, Site> =
        code().filter(|(_, one)| one.result.is_some()).map(|(site, one)| (one.result, site)).collect();
    let is_available = |value: Id, (block, at): Site| match definitions.get(&value) {
        Some(&(home, index)) if home == block => index < at,
        Some(&(home, _)) => dominators.dominates(home, block),
        // A global, a parameter or a label.
        None => true,
    };

    for (site, instruction) in code() {
        let uses: Vec<(Id, Site)> = match view::Phi::of(instruction) {
            // A phi uses each value at the end of the block that it comes from.
            Some(phi) => {
                let at_end =
                    |one: &view::Incoming| Some((one.value, (flow.index_of(one.parent)?, usize::MAX)));
                phi.incoming.iter().filter_map(at_end).collect()
            }
            None => instruction.ids().map(|value| (value, site)).collect(),
        };
        for (value, site) in uses {
            require!(
                is_available(value, site),
                instruction,
                "uses {value} where it may not have been defined"
            );
        }
    }
    Ok(())
}
