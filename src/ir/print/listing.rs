//! A shader's printed IR, which stands for the source of a module that has no lines.

use std::fmt;

use crate::ir::{Function, Shader};

pub struct Listing {
    /// As a file's.
    pub name: String,
    pub text: String,
    pub functions: Vec<ListedFunction>,
    finished_lines: u32,
}

pub struct ListedFunction {
    pub line: u32,
    /// The line of each instruction that is printed.
    pub blocks: Vec<Vec<Option<u32>>>,
}

impl Listing {
    pub(super) fn of(shader: &Shader) -> Self {
        let name = format!("{}.ir", shader.name.as_deref().unwrap_or("shader"));
        Self { name, text: String::new(), functions: Vec::new(), finished_lines: 0 }
    }

    /// These two are for what the last line has.
    pub(super) fn note_function(&mut self, function: &Function) {
        let blocks = function.blocks.iter().map(|block| vec![None; block.body.len()]).collect();
        self.functions.push(ListedFunction { line: self.finished_lines, blocks });
    }

    pub(super) fn note_instruction(&mut self, block: usize, index: usize) {
        if let Some(function) = self.functions.last_mut() {
            function.blocks[block][index] = Some(self.finished_lines);
        }
    }
}

impl fmt::Write for Listing {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.finished_lines += text.matches('\n').count() as u32;
        self.text.write_str(text)
    }
}
