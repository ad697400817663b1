//! Makes a new shader, and opens a [`Builder`] on a place in any shader.

use super::{Builder, Shader, Stage};
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::spirv::{self, AddressingModel, Capability, ExecutionMode, Header, MemoryModel, Op, Origin, view};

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
        Self::with_main(Stage::Compute, Some((ExecutionMode::LocalSize, &workgroup_size)))
    }

    /// An empty vertex shader.
    pub fn vertex() -> Self {
        Self::with_main(Stage::Vertex, None)
    }

    /// An empty fragment shader.
    pub fn fragment() -> Self {
        Self::with_main(Stage::Fragment, Some((ExecutionMode::OriginUpperLeft, &[])))
    }

    fn with_main(stage: Stage, mode: Option<(ExecutionMode, &[u32])>) -> Self {
        let header = Header { version: spirv::version(1, 3), generator: 0, bound: 1, schema: 0 };
        let mut shader = Self::from_sections(header, Default::default(), Vec::new());
        shader.preamble.require_capability(Capability::Shader);
        shader.preamble.set_memory_model(view::MemoryModel {
            addressing: AddressingModel::Logical.into(),
            model: MemoryModel::GLSL450.into(),
        });
        let main = shader.add_function("main", None, &[], |_, _| None);
        shader.mark_as_authored();
        shader.entries.add(stage, main, "main");
        if let Some((mode, parameters)) = mode {
            shader.entries.add_mode(main, mode, parameters);
        }
        shader
    }

    /// What is made through this module is its caller's code, to be traced like any other.
    fn mark_as_authored(&mut self) {
        self.functions.set_origins(std::iter::repeat(Origin::Author));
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
        let lacks_a_name = name.is_none() && self.entries.all().len() > 1;
        let entry = self.entries.choose(name).map_err(|error| {
            if lacks_a_name { error.help("choose one with `Shader::edit_entry_point`") } else { error }
        })?;
        let index = self
            .functions
            .index_of(entry.function)
            .ok_or_else(|| error!(Malformed, "{entry} has no code"))?;
        let mut edited = self.clone();
        let mut is_built = false;
        edited.rewrite_function(index, |emitter, position, instruction| {
            let is_here = match cursor {
                Cursor::Start => position.block == 0 && position.is_first,
                Cursor::End => matches!(instruction.op(), Op::Return | Op::EmitMeshTasksEXT),
                Cursor::Line(line) => !is_built && position.admits_code && emitter.line.number == line,
            };
            if is_here {
                is_built = true;
                Builder::run(emitter, &entry, &mut build)?;
            }
            emitter.push(instruction);
            Ok(())
        })?;
        ensure!(is_built, Usage, "{entry} has no code at {cursor:?}");
        edited.validate()?;
        edited.mark_as_authored();
        *self = edited;
        Ok(())
    }
}
