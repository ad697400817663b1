//! Names the place that a pointer points at, as the shader's author would write it.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use crate::ir::Shader;
use crate::ir::parts::Annotations;
use crate::ir::parts::TypeInfo;
use crate::spirv::{Decoration, Id, Instruction, Op};

/// Longer chains than any source spells out, as from an unrolled list walk, start afresh.
const MOST_STEPS: usize = 64;

#[derive(Clone, Debug, Default)]
pub struct Path {
    /// A printf format, such as `particles[%u].pos`.
    pub format: String,
    /// The values of the indices that are not constant.
    pub indices: Vec<Id>,
    /// Every name that selects this place or one that holds it.
    pub names: Vec<Rc<str>>,
    /// The path without its indices.
    dotted: String,
    steps: usize,
}

impl Path {
    pub fn root(id: Id, annotations: &Annotations, pointee: Id) -> Self {
        let mut path = Self::default();
        let is_block =
            annotations.has(pointee, Decoration::Block) || annotations.has(pointee, Decoration::BufferBlock);
        path.names.extend(annotations.name(pointee).filter(|_| is_block).map(Rc::from));
        let binding = annotations.binding(id).map(|(set, binding)| format!("{set}.{binding}"));
        match annotations.name(id) {
            Some(name) => path.push_name(name),
            // The members of a block with no instance name stand for themselves.
            None if is_block && annotations.name((pointee, 0)).is_some() => {}
            None => path.push_name(&binding.clone().unwrap_or_else(|| id.to_string())),
        }
        path.names.extend(binding.map(Rc::from));
        path
    }

    fn push_name(&mut self, name: &str) {
        let name: String = name.chars().take(200).collect();
        if !self.format.is_empty() {
            self.format.push('.');
            self.dotted.push('.');
            self.names.push(format!("{}{name}", self.dotted).into());
        }
        self.format += &name.replace('%', "%%");
        self.dotted += &name;
        self.names.push(name.into());
    }

    pub fn member(&self, annotations: &Annotations, ty: Id, members: &[Id], index: usize) -> Self {
        let mut path = Self { steps: self.steps + 1, ..self.clone() };
        if !annotations.is_wrapper(ty, members) {
            path.push_name(&annotations.name((ty, index)).map_or(index.to_string(), str::to_owned));
        }
        path
    }

    fn element(mut self, shader: &Shader, ty: Id, index: Id) -> Self {
        self.steps += 1;
        let is_signed =
            shader.types().shape(shader.types().of(index)).is_some_and(|(scalar, _)| scalar.is_signed());
        match (shader.types().info(ty), shader.constants().bits(index)) {
            (TypeInfo::Vector { .. }, Some(index @ 0..4)) => self.push_component(index as usize),
            (_, Some(index)) => self.format += &format!("[{index}]"),
            (_, None) => {
                self.format += if is_signed { "[%d]" } else { "[%u]" };
                self.indices.push(index);
            }
        }
        self
    }

    fn push_component(&mut self, index: usize) {
        let component = [".x", ".y", ".z", ".w"][index];
        self.format += component;
        self.names.push(format!("{}{component}", self.dotted).into());
    }
}

/// Follows pointers back to their variables.
pub struct Paths<'a> {
    annotations: &'a Annotations,
    /// The instructions that derive one pointer from another, or load one from memory.
    derivations: FxHashMap<Id, Instruction>,
}

impl<'a> Paths<'a> {
    pub fn new(shader: &Shader, annotations: &'a Annotations) -> Self {
        let derives = |one: &&Instruction| {
            one.is_access_chain()
                || (matches!(one.op(), Op::CopyObject | Op::Load)
                    && shader.types().class_of(one.result).is_some())
        };
        let derivations =
            shader.instructions().filter(derives).map(|one| (one.result, one.clone())).collect();
        Self { annotations, derivations }
    }

    pub fn of(&self, shader: &Shader, pointer: Id) -> Path {
        let first = self.derivations.get(&pointer);
        let chain: Vec<&Instruction> =
            std::iter::successors(first, |one| self.derivations.get(&one.id(0))).take(MOST_STEPS).collect();
        let root = chain.last().map_or(pointer, |oldest| oldest.id(0));
        let mut path = Path::root(
            root,
            self.annotations,
            shader.types().without_arrays(shader.types().pointee_of(root)),
        );
        for access in chain.into_iter().rev().filter(|one| one.is_access_chain()) {
            let (mut ty, mut indices) = (shader.types().pointee_of(access.id(0)), access.ids_from(1));
            if matches!(access.op(), Op::PtrAccessChain | Op::InBoundsPtrAccessChain) {
                path = path.element(shader, Id::NONE, indices.next().unwrap_or_default());
            }
            for index in indices.take(MOST_STEPS.saturating_sub(path.steps)) {
                let member = shader.constants().bits(index).unwrap_or(0) as usize;
                path = match shader.types().info(ty) {
                    TypeInfo::Struct(members) => path.member(self.annotations, ty, members, member),
                    _ => path.element(shader, ty, index),
                };
                ty = shader.types().child(ty, member);
            }
        }
        path
    }
}
