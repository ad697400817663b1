//! Which line of source each instruction came from.
//!
//! A marker (`OpLine` or `DebugLine`) holds for what physically follows it, up to the next marker, an
//! `OpNoLine` or `DebugNoLine`, or the end of a block. Past that there is no line, never a near one.

use super::{Block, Shader};
use crate::Location;
use crate::spirv::view::{self, DebugInfo, View};
use crate::spirv::{Id, Instruction, Op};

/// A file's `OpString` and a line in it. The default is no line.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Line {
    pub file: Id,
    pub number: u32,
}

impl Line {
    pub fn location(self, shader: &Shader) -> Option<Location> {
        let file = shader.constants().string(self.file)?;
        Some(Location { file: String::from_utf8_lossy(&file).into_owned(), line: self.number })
    }

    /// The instruction that puts it in force.
    pub fn marker(self) -> Instruction {
        if self.file.is_some() {
            Instruction::effect(view::Line { file: self.file, number: self.number, column: 0 })
        } else {
            Instruction::effect(Op::NoLine)
        }
    }
}

/// Follows the line markers of one function, given its instructions in order.
pub struct LineTracker {
    debug_sets: Vec<Id>,
    current: Line,
}

impl LineTracker {
    /// Starts with the line that is in force where the function's first block begins.
    pub fn at_start_of(shader: &Shader, function: usize) -> Self {
        let debug_sets = shader.globals.imports(|name| name.contains("Shader.DebugInfo"));
        let mut tracker = Self { debug_sets, current: Line::default() };
        let mut nearest_first =
            since_last_block(shader, function).into_iter().flat_map(|list| list.iter().rev());
        tracker.current = nearest_first.find_map(|one| tracker.marked_by(shader, one)).unwrap_or_default();
        tracker
    }

    pub fn current(&self) -> Line {
        self.current
    }

    /// Takes the next instruction of a block, and gives its line.
    pub fn follow(&mut self, shader: &Shader, instruction: &Instruction) -> Line {
        if let Some(marked) = self.marked_by(shader, instruction) {
            self.current = marked;
        }
        self.current
    }

    /// Takes the end of a block, and the markers that stand between it and the next.
    pub fn end_block(&mut self, shader: &Shader, trailing: &[Instruction]) {
        self.current = Line::default();
        for instruction in trailing {
            self.follow(shader, instruction);
        }
    }

    /// Starts each piece of a split block with the line that was in force there, since the end of
    /// the piece before would now end it. `line` is that of the block's start.
    pub(super) fn restate(&self, shader: &Shader, pieces: &mut [Block], mut line: Line) {
        for (index, piece) in pieces.iter_mut().enumerate() {
            let line_at_start = line;
            line = piece.body.iter().rev().find_map(|one| self.marked_by(shader, one)).unwrap_or(line);

            let opening = piece.opening();
            let needs_line = match &piece.body[opening..] {
                [only] => !matches!(only.op(), Op::Branch | Op::Unreachable),
                code => code.first().is_some_and(|first| self.marked_by(shader, first).is_none()),
            };
            if index > 0 && needs_line && line_at_start != Line::default() {
                piece.body.insert(opening, line_at_start.marker());
            }
        }
    }

    /// The line, or lack of one, that a marker puts in force. None for any other instruction.
    fn marked_by(&self, shader: &Shader, instruction: &Instruction) -> Option<Line> {
        match instruction.view() {
            View::Line(line) => Some(Line { file: line.file, number: line.number }),
            View::Extended(call) if self.debug_sets.contains(&call.set) => match call.as_debug_info()? {
                DebugInfo::Line { source, first_line } => {
                    Some(debug_line(shader, source, first_line).unwrap_or_default())
                }
                DebugInfo::NoLine => Some(Line::default()),
                DebugInfo::Source { .. } => None,
            },
            _ => (instruction.op() == Op::NoLine).then(Line::default),
        }
    }
}

/// The lists of instructions between a function's first block and the block before it, nearest first.
fn since_last_block(shader: &Shader, function: usize) -> Vec<&[Instruction]> {
    let mut lists = vec![&shader.functions[function].head[..]];
    for earlier in shader.functions.iter().take(function).rev() {
        lists.push(&earlier.trailing);
        if let Some(block) = earlier.blocks.last() {
            lists.push(&block.trailing);
            return lists;
        }
        lists.push(&earlier.head);
    }
    lists.push(shader.globals.declarations());
    lists
}

fn debug_line(shader: &Shader, source: Id, number: Id) -> Option<Line> {
    let source = view::Extended::of(shader.globals.get(source)?)?;
    let DebugInfo::Source { file } = source.as_debug_info()? else { return None };
    Some(Line { file, number: shader.constants().bits(number)? as u32 })
}
