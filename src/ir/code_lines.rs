//! The line of each instruction that does something, for the tools that count lines or step through them.

use rustc_hash::FxHashMap;

use super::lines::{Line, LineTracker};
use super::{Block, Function, Shader};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

/// By block and instruction. None for a declaration, a marker, and whatever has no line.
///
/// After a `?:`, `&&` or `||` that spans lines, glslang goes on with the line of the last operand, which may not
/// have run. Such code is given the line where the choice was made.
pub fn of_function(shader: &Shader, function: usize) -> Vec<Vec<Option<Line>>> {
    let (blocks, debug_sets) = (&shader.functions[function].blocks, shader.globals.debug_sets());
    let mut lines: Vec<Vec<Option<Line>>> = vec![Vec::new(); blocks.len()];
    LineTracker::for_each(shader, function, |block, instruction, line| {
        let is_placed = line.file.is_some() && line.number > 0;
        lines[block].push(Some(line).filter(|_| is_placed && is_code(instruction, &debug_sets)));
    });

    if shader.preamble.is_from_naga() {
        move_dereferences(&shader.functions[function], &mut lines);
    }

    let mut lines_of_choices: FxHashMap<Id, Option<Line>> = FxHashMap::default();
    let mut latest: Option<Line> = None;
    for (block, own) in blocks.iter().zip(&mut lines) {
        let left_over = latest;
        latest = own.iter().flatten().next_back().copied().or(latest);
        if let Some(&of_choice) =
            lines_of_choices.get(&block.label).filter(|_| takes_a_value(shader, block, &debug_sets))
        {
            let first = own.iter_mut().filter(|line| line.is_some());
            first.take_while(|line| **line == left_over).for_each(|line| *line = of_choice);
        }
        if let Some(selection) = block.merge().and_then(view::SelectionMerge::of) {
            if has_a_stale_choice(shader, block) {
                own[block.ending()..].fill(None);
            }
            lines_of_choices.insert(selection.merge, own.last().copied().flatten());
        }
    }
    lines
}

/// naga gives `*p` the line that declares `p`. It gets that of the code which follows it.
fn move_dereferences(function: &Function, lines: &mut [Vec<Option<Line>>]) {
    let mut latest = 0;
    for (block, lines) in function.blocks.iter().zip(lines) {
        for (index, instruction) in block.body.iter().enumerate() {
            let Some(line) = lines[index] else { continue };
            let is_a_dereference = view::Load::of(instruction).is_some_and(|load| {
                line.number < latest || function.parameters().any(|own| own.result == load.pointer)
            });
            let next = lines[index + 1..].iter().flatten().next().copied();
            match next.filter(|own| is_a_dereference && own.number > line.number) {
                Some(next) => lines[index] = Some(next),
                None => latest = line.number,
            }
        }
    }
}

/// glslang leaves a choice by a constant the line of whatever it has compiled before.
fn has_a_stale_choice(shader: &Shader, block: &Block) -> bool {
    let is_constant = block.condition().is_some_and(|condition| shader.globals.get(condition).is_some());
    is_constant && shader.preamble.is_from_glslang()
}

fn is_code(instruction: &Instruction, debug_sets: &[Id]) -> bool {
    let does_nothing = match instruction.view() {
        View::Variable(variable) => variable.initializer.is_none(),
        View::Phi(_) => true,
        _ => instruction.is_line() || instruction.op() == Op::Unreachable,
    };
    !does_nothing && !instruction.is_of_set(debug_sets)
}

/// Whether a merge block starts with the value that its selection has chosen: a phi, or a temporary's.
fn takes_a_value(shader: &Shader, block: &Block, debug_sets: &[Id]) -> bool {
    let is_a_temporary = |pointer: Id| {
        shader.types().class_of(pointer) == Some(StorageClass::Function)
            && shader.annotations.name(pointer).is_none()
    };
    let first = block.body.iter().find(|one| !one.is_line() && !one.is_of_set(debug_sets));
    match first.map(Instruction::view) {
        Some(View::Phi(_)) => true,
        Some(View::Load(load)) => is_a_temporary(load.pointer),
        _ => false,
    }
}
