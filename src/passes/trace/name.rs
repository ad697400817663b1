//! Names the place that a pointer points at, as the shader's author would write it.

use std::rc::Rc;

use crate::ir::Shader;
use crate::ir::analysis::{Provenance, Step};
use crate::ir::parts::TypeInfo;
use crate::spirv::{Decoration, Id};

const LONGEST_NAME: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct PlaceName {
    /// A printf format, such as `particles[%u].pos`.
    pub format: String,
    /// The values of the indices that are not constant.
    pub indices: Vec<Id>,
    /// Every name that selects this place or one that holds it.
    pub selectors: Vec<Rc<str>>,
    /// The path without its indices.
    dotted: String,
}

impl PlaceName {
    pub fn of_pointer(shader: &Shader, provenance: &Provenance, pointer: Id) -> Self {
        let types = shader.types();
        let path = provenance.path(pointer);
        let mut name = Self::of_root(shader, path.root, types.without_arrays(types.pointee_of(path.root)));
        for step in path.steps {
            if let TypeInfo::Struct(_) = types.info(step.container) {
                let index = shader.constants().bits(step.index).unwrap_or(0);
                name.push_member(shader, step.container, index as usize);
            } else {
                name.push_element(shader, step);
            }
        }
        name
    }

    /// For an SSA value that stands for a variable.
    pub fn of_value(shader: &Shader, value: Id) -> Self {
        Self::of_root(shader, value, Id::NONE)
    }

    /// The name of a member of this place, which is of the struct type `ty`.
    pub fn member(&self, shader: &Shader, ty: Id, index: usize) -> Self {
        let mut name = self.clone();
        name.push_member(shader, ty, index);
        name
    }

    /// With empty brackets for the indices that are not constant.
    pub fn spelled(&self) -> String {
        self.format.replace("[%u]", "[]").replace("[%d]", "[]").replace("%%", "%")
    }

    /// A buffer is also selected by its block's name, and by its set and binding.
    fn of_root(shader: &Shader, id: Id, pointee: Id) -> Self {
        let annotations = &shader.annotations;
        let is_block =
            annotations.has(pointee, Decoration::Block) || annotations.has(pointee, Decoration::BufferBlock);
        let binding = annotations.binding(id).map(|(set, binding)| format!("{set}.{binding}"));

        let mut name = Self::default();
        if is_block {
            name.selectors.extend(annotations.name(pointee).map(Rc::from));
        }
        match (annotations.name(id), &binding) {
            (Some(own), _) => name.push_name(own),
            // The members of a block with no instance name stand for themselves.
            (None, _) if is_block && annotations.name((pointee, 0)).is_some() => {}
            (None, Some(binding)) => name.push_name(binding),
            (None, None) => name.push_name(&id.to_string()),
        }
        name.selectors.extend(binding.map(Rc::from));
        name
    }

    fn push_name(&mut self, name: &str) {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        if !self.format.is_empty() {
            self.format.push('.');
            self.dotted.push('.');
            self.selectors.push(format!("{}{name}", self.dotted).into());
        }
        self.format += &name.replace('%', "%%");
        self.dotted += &name;
        self.selectors.push(name.into());
    }

    fn push_member(&mut self, shader: &Shader, ty: Id, index: usize) {
        let TypeInfo::Struct(members) = shader.types().info(ty) else { return };
        if !shader.annotations.is_wrapper(ty, members) {
            self.push_name(shader.annotations.name((ty, index)).unwrap_or(&index.to_string()));
        }
    }

    fn push_element(&mut self, shader: &Shader, Step { container, index }: Step) {
        match (shader.types().info(container), shader.constants().bits(index)) {
            (TypeInfo::Vector { .. }, Some(known @ 0..4)) => {
                let component = [".x", ".y", ".z", ".w"][known as usize];
                self.format += component;
                self.selectors.push(format!("{}{component}", self.dotted).into());
            }
            (_, Some(known)) => self.format += &format!("[{known}]"),
            (_, None) => {
                let is_signed = shader.types().shape_of(index).is_some_and(|(scalar, _)| scalar.is_signed());
                self.format += if is_signed { "[%d]" } else { "[%u]" };
                self.indices.push(index);
            }
        }
    }
}
