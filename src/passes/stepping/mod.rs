//! What a debugger needs of a shader beside its [recording](super::record): lines to stop at, and a way to tell at
//! which of those stops a check has fired.

pub mod list_ir;

use rustc_hash::FxHashMap;

use super::assignments::{is_built_in, is_wrapper};
use super::{Context, Progress, Settings, sanitize};
use crate::Result;
use crate::ir::lines::{Line, first_line};
use crate::ir::{Shader, code_lines, variables};
use crate::spirv::{Op, view};

/// By a block and an index in it.
pub type LineStarts = FxHashMap<(usize, usize), Line>;

/// The instructions before which the code comes to a line. Each admits new code before it.
pub fn line_starts(shader: &Shader, function: usize) -> LineStarts {
    let (own, mut starts) = (&shader.functions[function], LineStarts::default());
    if own.definition.is_generated() || is_built_in(shader, own) || is_wrapper(shader, function) {
        return starts;
    }
    let lines = code_lines::of_function(shader, function);
    // slangc has code for the parameters on the line that declares them.
    let has_other_lines = |heading: &Line| lines.iter().flatten().flatten().any(|line| line != heading);
    let heading = Some(first_line(shader, function))
        .filter(|line| shader.preamble.is_from_slang() && has_other_lines(line));
    for (number, (block, lines)) in own.blocks.iter().zip(&lines).enumerate() {
        let (admitted, mut current) = (block.opening()..=block.ending(), heading.filter(|_| number == 0));
        // A loop's entry does nothing, and glslang gives that of a `do` the line of its `while`.
        let is_an_entry =
            block.merge().and_then(view::LoopMerge::of).is_some() && block.condition().is_none();
        let end = if is_an_entry { block.ending() } else { block.body.len() };
        for (index, (instruction, line)) in block.body[..end].iter().zip(lines).enumerate() {
            let Some(line) = line.filter(|_| !instruction.is_generated() && !instruction.opens_block())
            else {
                continue;
            };
            if current.replace(line) != Some(line) {
                starts.entry((number, index.clamp(*admitted.start(), *admitted.end()))).or_insert(line);
            }
        }
    }
    starts
}

pub fn has_a_clock(settings: &Settings) -> bool {
    settings.is_debugged && sanitize::pass::is_on(settings)
}

/// Makes an invocation count the lines that it comes to. A check then reports that count with its values.
pub fn add_clock(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let zero = shader.declare().const_u32(0);
    let clock = variables::add_private(shader, "lines_passed", zero);
    for function in 0..shader.functions.iter().len() {
        let starts = line_starts(shader, function);
        shader.rewrite_function(function, |e, position, instruction| {
            if starts.contains_key(&(position.block, position.index)) {
                let before = e.load(clock);
                let after = e.binary(Op::IAdd, before, 1);
                e.store(clock, after);
            }
            e.push(instruction);
            Ok(())
        })?;
    }
    context.clock = Some(clock);
    Ok(true)
}
