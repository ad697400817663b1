//! Makes a shader count how often its lines, its branches and its functions run.
//!
//! An invocation counts in private variables, and [adds them](flush) to a buffer as it ends. A [`Map`] says what
//! the sums mean. A module with no lines is counted by those of its printed IR.

mod counters;
pub mod flush;
mod lines;
pub mod map;

use rustc_hash::FxHashSet;

use super::assignments::{is_built_in, is_wrapper};
use super::{Context, Progress, Settings};
use crate::ir::analysis::{CallGraph, Flow};
use crate::ir::emit::Emitter;
use crate::ir::lines::{Line, first_line};
use crate::ir::{Listing, Shader, Stage, code_lines, variables};
use crate::quirks::Quirks;
use crate::spirv::{Id, Instruction, Op, view};
use crate::{Location, Result};
use counters::{Facts, Increment, Increments, Locations, Trigger};
use map::{BITS_OF_A_SLOT, Map};

#[derive(Clone, Debug, Default)]
pub struct Counting {
    /// Of the module's first slot. With none, it gets a buffer of its own.
    pub address: Option<u64>,
    /// The stages in which a subgroup adds up its lanes' counts first.
    pub stages_that_sum: Vec<Stage>,
}

impl Counting {
    pub fn new(address: Option<u64>, quirks: Quirks, stages_with_ballots: &[Stage]) -> Self {
        Self {
            address,
            stages_that_sum: if quirks.serializes_atomics {
                stages_with_ballots.to_vec()
            } else {
                Vec::new()
            },
        }
    }
}

pub fn is_on(settings: &Settings) -> bool {
    settings.coverage.is_some()
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let entries = context.settings.entries(shader);
    let (map, increments) = survey(shader, &Vec::from_iter(entries.iter().map(|entry| entry.function)));
    let zero = shader.declare().const_u32(0);
    let slots =
        Vec::from_iter((0..map.slots).map(|_| variables::add_private(shader, "coverage_count", zero)));
    for (index, increments) in increments.into_iter().filter(|(_, increments)| !increments.is_empty()) {
        shader.rewrite_function(index, |e, position, instruction| {
            for increment in increments.get(&(position.block, position.index)).into_iter().flatten() {
                add(e, &slots, increment);
            }
            e.push(instruction);
            Ok(())
        })?;
    }
    (context.products.coverage, context.coverage_slots) = (Some(map), slots);
    Ok(true)
}

/// The map of a module that has not run.
#[cfg(feature = "cli")]
pub fn map_of_unused(shader: &Shader) -> Map {
    survey(shader, &[]).0
}

/// With the increments of each function. `roots` are the functions of the entry points that may run.
fn survey(shader: &Shader, roots: &[Id]) -> (Map, Vec<(usize, Increments)>) {
    let (facts, listing) = (facts_of(shader, roots), shader.listing_as_source());
    let mut map = Map::new(shader.embedded_sources());
    map.sources.extend(listing.iter().map(|listing| (listing.name.clone(), listing.text.clone())));
    let of_the_author =
        shader.functions.indices_where(|one| !one.definition.is_generated() && !is_built_in(shader, one));
    let choose = |index: usize| {
        let locations =
            listing.as_ref().map_or_else(|| in_source(shader, index), |own| in_listing(own, index));
        (index, counters::choose(shader, index, &locations, &facts, &mut map))
    };
    let increments = of_the_author.into_iter().map(choose).collect();
    (map, increments)
}

fn facts_of(shader: &Shader, roots: &[Id]) -> Facts {
    let calls = CallGraph::new(shader);
    let mut called_in_loops: Vec<Id> = Vec::new();
    for function in shader.functions.iter() {
        let blocks = Flow::new(shader, function).blocks_in_loops();
        let code = blocks.into_iter().flat_map(|block| &function.blocks[block].body);
        called_in_loops.extend(code.filter(|one| one.may_name_a_function()).flat_map(Instruction::ids));
    }
    let reached: FxHashSet<Id> = calls.reached_from(roots.iter().copied());
    let mut code =
        shader.functions.iter().filter(|one| reached.contains(&one.id())).flat_map(|one| one.instructions());
    Facts {
        may_abort: code.any(|one| view::Print::of(one).is_some_and(|print| print.aborts)),
        repeated: calls.reached_from(called_in_loops),
        ending: calls.reaching(shader, counters::ends_an_invocation),
        reached,
    }
}

fn in_source(shader: &Shader, function: usize) -> Locations {
    let is_the_authors = !is_wrapper(shader, function);
    let locate = |line: Line| line.location(shader).filter(|location| is_the_authors && location.line > 0);
    let of_block = |lines: Vec<Option<Line>>| lines.into_iter().map(|line| locate(line?)).collect();
    Locations {
        of_function: locate(first_line(shader, function)),
        of_code: code_lines::of_function(shader, function).into_iter().map(of_block).collect(),
    }
}

fn in_listing(listing: &Listing, function: usize) -> Locations {
    let (own, at) = (&listing.functions[function], |line: u32| Location { file: listing.name.clone(), line });
    let of_block = |lines: &Vec<Option<u32>>| lines.iter().map(|line| line.map(at)).collect();
    Locations { of_function: Some(at(own.line)), of_code: own.blocks.iter().map(of_block).collect() }
}

fn add(e: &mut Emitter, slots: &[Id], Increment { slot, is_wide, trigger }: &Increment) {
    let (low, amount) = (slots[*slot as usize], amount_of(e, trigger));
    let before = e.load(low);
    let after = e.binary(Op::IAdd, before, amount);
    if !is_wide {
        return e.store(low, after);
    }
    let high = slots[*slot as usize + 1];
    let (kept, carry) = (
        e.binary(Op::BitwiseAnd, after, (1 << BITS_OF_A_SLOT) - 1),
        e.binary(Op::ShiftRightLogical, after, BITS_OF_A_SLOT),
    );
    let high_before = e.load(high);
    let high_after = e.binary(Op::IAdd, high_before, carry);
    e.store(low, kept);
    e.store(high, high_after);
}

/// 1 or 0.
fn amount_of(e: &mut Emitter, trigger: &Trigger) -> Id {
    let (condition, counts_if) = match trigger {
        Trigger::Always => return e.declare().const_u32(1),
        &Trigger::When { condition, is } => (condition, is),
        Trigger::Case { selector, values, is_among } => {
            let mut is_any = e.declare().const_bool(false);
            for &value in values {
                let value = e.constant_like(*selector, value);
                let is_it = e.compare(Op::IEqual, *selector, value);
                is_any = e.binary(Op::LogicalOr, is_any, is_it);
            }
            (is_any, *is_among)
        }
    };
    e.select(condition, u32::from(counts_if), u32::from(!counts_if))
}
