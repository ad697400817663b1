//! Makes a new shader, and opens a [`Builder`] on a place in any shader.

use rustc_hash::FxHashSet;

use super::{Builder, Section, Shader, Stage};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::spirv::{
    self, AddressingModel, Capability, ExecutionMode, Header, Id, Instruction, MemoryModel, Op, string_words,
};

/// Where new code goes in an entry point's own function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cursor {
    /// Before all its code.
    Start,
    /// Before each of its returns. The code is built once for each.
    End,
    /// Before the first code of a source line. The module needs line information.
    Line(u32),
}

impl Shader {
    /// An empty compute shader.
    pub fn compute(workgroup_size: [u32; 3]) -> Self {
        let [x, y, z] = workgroup_size;
        Self::with_main(Stage::Compute, &[ExecutionMode::LocalSize as u32, x, y, z])
    }

    /// An empty vertex shader.
    pub fn vertex() -> Self {
        Self::with_main(Stage::Vertex, &[])
    }

    /// An empty fragment shader.
    pub fn fragment() -> Self {
        Self::with_main(Stage::Fragment, &[ExecutionMode::OriginUpperLeft as u32])
    }

    fn with_main(stage: Stage, mode: &[u32]) -> Self {
        let header = Header { version: spirv::version(1, 3), generator: 0, bound: 1, schema: 0 };
        let mut shader = Self::from_parts(header, Default::default(), Vec::new());
        shader.require_capability(Capability::Shader);
        let model = [AddressingModel::Logical as u32, MemoryModel::GLSL450 as u32];
        shader.append(Section::MemoryModel, Instruction::new(Op::MemoryModel, &model));
        let main = shader.add_function("main", None, &[], |_, _| Id::NONE);
        let entry = [vec![stage.model() as u32, main.0], string_words("main")].concat();
        shader.append(Section::EntryPoints, Instruction::new(Op::EntryPoint, &entry));
        if !mode.is_empty() {
            shader.append(
                Section::ExecutionModes,
                Instruction::new(Op::ExecutionMode, &[&[main.0], mode].concat()),
            );
        }
        shader
    }

    /// Adds code to the shader's only entry point, or its only compute one.
    /// After an error the shader is as it was.
    pub fn edit(
        &mut self,
        cursor: Cursor,
        build: impl FnMut(&mut Builder<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        self.edit_chosen(None, cursor, build)
    }

    /// As [`Self::edit`], for the entry point of that name.
    pub fn edit_entry_point(
        &mut self,
        name: &str,
        cursor: Cursor,
        build: impl FnMut(&mut Builder<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        self.edit_chosen(Some(name), cursor, build)
    }

    fn edit_chosen(
        &mut self,
        name: Option<&str>,
        cursor: Cursor,
        mut build: impl FnMut(&mut Builder<'_, '_>) -> Result<()>,
    ) -> Result<()> {
        self.validate()?;
        let entry = self.choose_entry_point(name)?;
        let index =
            self.function_index(entry.function).ok_or_else(|| error!(Malformed, "{entry} has no code"))?;
        let mut edited = self.clone();
        let mut places = FxHashSet::default();
        edited.rewrite_function(index, |emitter, position, instruction| {
            let is_here = match cursor {
                Cursor::Start => position.block == 0 && position.is_first,
                Cursor::End => matches!(instruction.op(), Op::Return | Op::EmitMeshTasksEXT),
                Cursor::Line(line) => {
                    places.is_empty() && position.admits_code && emitter.line.number == line
                }
            };
            if is_here {
                places.insert(position.block);
                Builder::run(emitter, &entry, &mut build)?;
            }
            emitter.push(instruction);
            Ok(())
        })?;
        ensure!(!places.is_empty(), Usage, "{entry} has no code at {cursor:?}");
        edited.validate()?;
        *self = edited;
        Ok(())
    }
}
