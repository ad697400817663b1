//! Names the place that a pointer points at, as the shader's author would write it.

use std::rc::Rc;

use crate::ir::Shader;
use crate::ir::analysis::Path;
use crate::ir::parts::TypeInfo;
use crate::spirv::{Decoration, Id};

const LONGEST_NAME: usize = 200;
pub const COMPONENTS: [&str; 4] = ["x", "y", "z", "w"];

#[derive(Clone, Debug, Default)]
pub struct PlaceName {
    /// A printf format, such as `particles[%u].pos`.
    pub format: String,
    /// The values of the indices that are not constant.
    pub indices: Vec<Id>,
    /// Every name that selects this place or one that holds it.
    pub selectors: Vec<Selector>,
    /// The way to it from its variable.
    pub steps: Vec<Step>,
    /// The type that each step is taken in.
    pub containers: Vec<Id>,
    /// The path without its indices.
    dotted: String,
    /// For a local variable or a parameter: its function's name, which may stand before the path.
    function: Option<Rc<str>>,
}

/// A place less its indices and any component.
#[derive(Clone, Debug, PartialEq)]
pub struct VariableName {
    pub function: Option<Rc<str>>,
    pub path: String,
}

impl std::fmt::Display for VariableName {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.function.iter().try_for_each(|function| write!(f, "{function}."))?;
        f.write_str(&self.path)
    }
}

#[derive(Clone, Debug)]
pub struct Selector {
    pub name: Rc<str>,
    /// How many of the place's steps lead to what it names.
    pub depth: usize,
    /// Whether it starts with a function's name.
    pub is_qualified: bool,
}

#[derive(Clone, Debug)]
pub enum Step {
    Member(Rc<str>),
    Element(Index),
    Component(Index),
}

#[derive(Clone, Copy, Debug)]
pub enum Index {
    Known(u64),
    Value(Id),
}

/// The components that letters such as `xy` or `bgr` stand for.
pub fn swizzle(letters: &str) -> Option<Vec<u32>> {
    let in_set = |set: &str| letters.chars().map(|letter| Some(set.find(letter)? as u32)).collect();
    ["xyzw", "rgba"].into_iter().find_map(in_set).filter(|_| (1..=4).contains(&letters.len()))
}

/// A function's name as its source has it. glslang adds the parameters' types, and `@` to HLSL's entry point.
pub fn function_name(shader: &Shader, function: Id) -> Option<Rc<str>> {
    Some(shader.annotations.name(function)?.trim_start_matches('@').split('(').next()?.into())
}

impl PlaceName {
    /// `function` is the one that the path is taken in.
    pub fn of_path(shader: &Shader, path: &Path, function: Option<&Rc<str>>) -> Self {
        let types = shader.types();
        let pointee = types.without_arrays(types.pointee_of(path.root));
        let is_local = shader.globals.get(path.root).is_none();
        let mut name = Self::of_root(shader, path.root, pointee, function.filter(|_| is_local));
        for step in &path.steps {
            let known = shader.constants().bits(step.index);
            name.push_part(shader, step.container, known.map_or(Index::Value(step.index), Index::Known));
        }
        name
    }

    /// For an SSA value that stands for a variable.
    pub fn of_value(shader: &Shader, value: Id, function: Option<&Rc<str>>) -> Self {
        Self::of_root(shader, value, Id::NONE, function)
    }

    pub fn of_name(own_name: &str, function: Option<&Rc<str>>) -> Self {
        let mut name = Self { function: function.cloned(), ..Self::default() };
        own_name.split('.').for_each(|part| name.push_name(part));
        name.push_selector(own_name.split(['.', '[']).next().unwrap_or(own_name));
        name
    }

    /// The name of a member, element or component of this place, which is of the type `ty`.
    pub fn part(&self, shader: &Shader, ty: Id, index: u64) -> Self {
        let mut name = self.clone();
        name.push_part(shader, ty, Index::Known(index));
        name
    }

    pub fn variable(&self) -> VariableName {
        VariableName { function: self.function.clone(), path: self.dotted.clone() }
    }

    /// With empty brackets for the indices that are not constant.
    pub fn spelled(&self) -> String {
        self.format.replace("[%u]", "[]").replace("[%d]", "[]").replace("%%", "%")
    }

    /// The text before, between and after its `indices`.
    pub fn pieces(&self) -> Vec<String> {
        let format = self.format.replace("[%d]", "[%u]");
        let mut pieces: Vec<String> = format.split("[%u]").map(|piece| piece.replace("%%", "%")).collect();
        for after in 1..pieces.len() {
            pieces[after - 1].push('[');
            pieces[after].insert(0, ']');
        }
        pieces
    }

    /// A buffer is also selected by its block's name, and by its set and binding.
    fn of_root(shader: &Shader, id: Id, pointee: Id, function: Option<&Rc<str>>) -> Self {
        let annotations = &shader.annotations;
        let is_block =
            annotations.has(pointee, Decoration::Block) || annotations.has(pointee, Decoration::BufferBlock);
        let binding = annotations.binding(id).map(|(set, binding)| format!("{set}.{binding}"));

        let mut name = Self { function: function.cloned(), ..Self::default() };
        let block_name = annotations.name(pointee).filter(|_| is_block);
        block_name.into_iter().chain(binding.as_deref()).for_each(|other| name.push_selector(other));
        match (annotations.name(id), &binding) {
            (Some(own), _) => name.push_name(own),
            // The members of a block with no instance name stand for themselves.
            (None, _) if is_block && annotations.name((pointee, 0)).is_some() => {}
            (None, Some(binding)) => name.push_name(binding),
            (None, None) => name.push_name(&id.to_string()),
        }
        name
    }

    fn push_selector(&mut self, name: &str) {
        self.selectors.push(Selector { name: name.into(), depth: self.steps.len(), is_qualified: false });
    }

    fn push_name(&mut self, name: &str) {
        let name: String = name.chars().take(LONGEST_NAME).collect();
        if !self.format.is_empty() {
            self.format.push('.');
            self.dotted.push('.');
            self.push_selector(&format!("{}{name}", self.dotted));
        }
        self.format += &name.replace('%', "%%");
        self.dotted += &name;
        self.push_selector(&name);
        if let Some(function) = self.function.clone().filter(|_| !self.dotted.starts_with('%')) {
            self.selectors.push(Selector {
                name: format!("{function}.{}", self.dotted).into(),
                depth: self.steps.len(),
                is_qualified: true,
            });
        }
    }

    fn push_part(&mut self, shader: &Shader, container: Id, index: Index) {
        match (shader.types().info(container), index) {
            (TypeInfo::Struct(members), _) if shader.annotations.is_wrapper(container, members) => {}
            (TypeInfo::Struct(_), _) => {
                let member = if let Index::Known(member) = index { member as usize } else { 0 };
                let name =
                    shader.annotations.name((container, member)).map_or(member.to_string(), str::to_owned);
                self.steps.push(Step::Member(name.as_str().into()));
                self.push_name(&name);
            }
            (TypeInfo::Vector { .. }, Index::Known(known @ 0..4)) => {
                let component = format!(".{}", COMPONENTS[known as usize]);
                self.steps.push(Step::Component(index));
                self.format += &component;
                self.push_selector(&format!("{}{component}", self.dotted));
            }
            (TypeInfo::Vector { .. }, _) => self.push_brackets(shader, Step::Component(index), index),
            _ => self.push_brackets(shader, Step::Element(index), index),
        }
        self.containers.resize(self.steps.len(), container);
    }

    fn push_brackets(&mut self, shader: &Shader, step: Step, index: Index) {
        self.steps.push(step);
        match index {
            Index::Known(known) => self.format += &format!("[{known}]"),
            Index::Value(value) => {
                let is_signed = shader.types().shape_of(value).is_some_and(|(scalar, _)| scalar.is_signed());
                self.format += if is_signed { "[%d]" } else { "[%u]" };
                self.indices.push(value);
            }
        }
    }
}
