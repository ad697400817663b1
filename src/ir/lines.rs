//! Which line of source each instruction came from.

use super::Shader;
use crate::Location;
use crate::spirv::view::{self, DebugInfo, View};
use crate::spirv::{Id, Instruction};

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
}

/// Follows the line markers of one function, given its instructions in order.
#[derive(Clone)]
pub struct LineTracker {
    debug_sets: Vec<Id>,
    current: Line,
}

impl LineTracker {
    pub fn at_start_of(shader: &Shader, _function: usize) -> Self {
        let debug_sets = shader.globals.imports(|name| name.contains("Shader.DebugInfo"));
        Self { debug_sets, current: Line::default() }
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
        for instruction in trailing {
            self.follow(shader, instruction);
        }
    }

    /// The line that a marker starts; none for any other instruction.
    fn marked_by(&self, shader: &Shader, instruction: &Instruction) -> Option<Line> {
        match instruction.view() {
            View::Line(line) => Some(Line { file: line.file, number: line.number }),
            View::Extended(extended) if self.debug_sets.contains(&extended.set) => {
                match extended.as_debug_info()? {
                    DebugInfo::Line { source, first_line } => debug_line(shader, source, first_line),
                    _ => None,
                }
            }
            _ => None,
        }
    }
}

fn debug_line(shader: &Shader, source: Id, number: Id) -> Option<Line> {
    let source = view::Extended::of(shader.globals.get(source)?)?;
    let DebugInfo::Source { file } = source.as_debug_info()? else { return None };
    Some(Line { file, number: shader.constants().bits(number)? as u32 })
}
