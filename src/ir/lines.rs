//! Which line of source each instruction came from.
//!
//! A marker (`OpLine` or `DebugLine`) holds for what physically follows it, up to the next of its kind,
//! its `OpNoLine` or `DebugNoLine`, or the end of a block. Past that there is no line, never a near one.
//!
//! slangc alone marks a statement once, and not again in the blocks of a `?:` inside it. In its modules
//! a line lasts from a selection's header into its merge block, unless another line comes between.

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
        Some(Location { file: shader.file_name(self.file)?, line: self.number })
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

/// What an instruction says of the code after it. Each kind goes on whatever the others say.
#[derive(Clone, Copy, PartialEq)]
enum MarkKind {
    Line,
    DebugLine,
    DebugScope,
}

#[derive(Clone, Copy)]
struct Mark {
    kind: MarkKind,
    /// No line, if it ends one or is a scope.
    line: Line,
}

/// Follows the line markers of one function, given its instructions in order.
pub struct LineTracker {
    debug_sets: Vec<Id>,
    /// The lines in force, one at most of each kind, the newest last.
    in_force: Vec<Mark>,
    is_from_slang: bool,
    /// Of a module from Slang: the outermost selection that has stayed on one line so far.
    selection: Option<OpenSelection>,
    /// The line that such a selection gives the current block, until its first marker.
    inherited: Line,
}

#[derive(Clone, Copy)]
struct OpenSelection {
    merge: Id,
    line: Line,
}

impl LineTracker {
    /// Starts with the line that is in force where the function's first block begins.
    pub fn at_start_of(shader: &Shader, function: usize) -> Self {
        let debug_sets = shader.globals.imports(|name| name.contains("Shader.DebugInfo"));
        let mut tracker = Self {
            debug_sets,
            in_force: Vec::new(),
            is_from_slang: shader.preamble.is_from_slang(),
            selection: None,
            inherited: Line::default(),
        };
        let nearest_first = since_last_block(shader, function).into_iter().flat_map(|list| list.iter().rev());
        let nearest = nearest_first
            .filter_map(|one| tracker.mark_of(shader, one))
            .find(|mark| mark.kind != MarkKind::DebugScope);
        if let Some(mark) = nearest {
            tracker.take(mark);
        }
        tracker
    }

    /// Gives `visit` each instruction of a function's blocks, with its block and its line.
    pub fn for_each(shader: &Shader, function: usize, mut visit: impl FnMut(usize, &Instruction, Line)) {
        let mut tracker = Self::at_start_of(shader, function);
        for (index, block) in shader.functions[function].blocks.iter().enumerate() {
            tracker.start_block(block.label);
            block.body.iter().for_each(|one| visit(index, one, tracker.follow(shader, one)));
            tracker.end_block(shader, &block.trailing);
        }
    }

    /// The line that markers have put in force.
    pub fn marked(&self) -> Line {
        self.in_force.last().map(|mark| mark.line).unwrap_or_default()
    }

    /// Takes the label of the next block.
    pub fn start_block(&mut self, label: Id) {
        self.inherited = self.selection.map(|selection| selection.line).unwrap_or_default();
        self.selection.take_if(|selection| selection.merge == label);
    }

    /// Takes the next instruction of a block, and gives its line.
    pub fn follow(&mut self, shader: &Shader, instruction: &Instruction) -> Line {
        if let Some(mark) = self.mark_of(shader, instruction) {
            self.take(mark);
        }
        let line = self.in_force.last().map_or(self.inherited, |mark| mark.line);
        if self.is_from_slang
            && let Some(view::SelectionMerge { merge, .. }) = view::SelectionMerge::of(instruction)
        {
            self.selection.get_or_insert(OpenSelection { merge, line });
        }
        line
    }

    /// Takes the end of a block, and the markers that stand between it and the next.
    pub fn end_block(&mut self, shader: &Shader, trailing: &[Instruction]) {
        self.in_force.clear();
        for instruction in trailing {
            self.follow(shader, instruction);
        }
    }

    fn take(&mut self, mark: Mark) {
        if mark.kind == MarkKind::DebugScope {
            return;
        }
        self.inherited = Line::default();
        self.selection.take_if(|selection| selection.line != mark.line);
        self.in_force.retain(|earlier| earlier.kind != mark.kind);
        if mark.line != Line::default() {
            self.in_force.push(mark);
        }
    }

    /// Starts each piece of a split block with the markers that were in force there, since the end of
    /// the piece before would now end them. `line` is that of the block's start.
    pub(super) fn restate(&self, shader: &mut Shader, pieces: &mut [Block], line: Line) {
        let mut latest: Vec<(MarkKind, Instruction)> = Vec::new();
        if line != Line::default() {
            latest.push((MarkKind::Line, line.marker()));
        }
        for (index, piece) in pieces.iter_mut().enumerate() {
            let wanted = if index == 0 { Vec::new() } else { self.lacking(shader, piece, &latest) };
            for instruction in &piece.body {
                let Some(Mark { kind, .. }) = self.mark_of(shader, instruction) else { continue };
                latest.retain(|(earlier, _)| *earlier != kind);
                latest.push((kind, instruction.clone()));
            }
            let opening = piece.opening();
            piece.body.splice(opening..opening, wanted.iter().map(|marker| shader.copy(marker)));
        }
    }

    /// Those of `markers` that a piece needs and does not replace at once.
    fn lacking(
        &self,
        shader: &Shader,
        piece: &Block,
        markers: &[(MarkKind, Instruction)],
    ) -> Vec<Instruction> {
        let code = &piece.body[piece.opening()..];
        // Nothing is ever reported of a bare jump.
        if matches!(code, [only] if matches!(only.op(), Op::Branch | Op::Unreachable)) {
            return Vec::new();
        }
        let replaced: Vec<MarkKind> =
            code.iter().map_while(|one| Some(self.mark_of(shader, one)?.kind)).collect();
        let is_needed =
            |(kind, marker): &&(MarkKind, Instruction)| !replaced.contains(kind) && marker.op() != Op::NoLine;
        markers.iter().filter(is_needed).map(|(_, marker)| marker.clone()).collect()
    }

    /// None for an instruction that is no marker.
    fn mark_of(&self, shader: &Shader, instruction: &Instruction) -> Option<Mark> {
        let (kind, line) = match instruction.view() {
            View::Line(line) => (MarkKind::Line, Some(Line { file: line.file, number: line.number })),
            View::Extended(call) if self.debug_sets.contains(&call.set) => match call.as_debug_info()? {
                DebugInfo::Line { source, first_line } => {
                    (MarkKind::DebugLine, debug_line(shader, source, first_line))
                }
                DebugInfo::NoLine => (MarkKind::DebugLine, None),
                DebugInfo::Scope => (MarkKind::DebugScope, None),
                DebugInfo::Source { .. }
                | DebugInfo::SourceContinued { .. }
                | DebugInfo::FunctionDefinition => return None,
            },
            _ if instruction.op() == Op::NoLine => (MarkKind::Line, None),
            _ => return None,
        };
        Some(Mark { kind, line: line.unwrap_or_default() })
    }
}

/// That of a function's own declaration, or else of its first code.
pub fn first_line(shader: &Shader, function: usize) -> Line {
    let mut first = LineTracker::at_start_of(shader, function).marked();
    LineTracker::for_each(shader, function, |_, _, line| {
        first = if first.file.is_some() { first } else { line }
    });
    first
}

impl Shader {
    /// Whether any of its code is marked with a line.
    pub(crate) fn has_lines(&self) -> bool {
        let debug_sets = self.globals.debug_sets();
        self.functions.instructions().any(|one| one.is_line() || one.is_of_set(&debug_sets))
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
    let DebugInfo::Source { file, .. } = source.as_debug_info()? else { return None };
    Some(Line { file, number: shader.constants().bits(number)? as u32 })
}
