//! The inputs and outputs that an instruction touches, with NIR's IO semantics.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::analysis::{ConstantValues, Provenance};
use super::parts::{Annotated, TypeInfo};
use super::{Shader, Stage};
use crate::spirv::view::View;
use crate::spirv::{BuiltIn, Decoration, Id, Instruction, StorageClass};

/// One access to a variable, or to one member of an IO block.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub is_output: bool,
    pub is_write: bool,
    pub builtin: Option<u32>,
    /// All the locations of the variable or member, and those among them that the access may reach.
    pub slots: Range<u32>,
    pub reached: Range<u32>,
    pub indirect: bool,
    pub is_16bit: bool,
    pub patch: bool,
    pub per_primitive: bool,
    pub per_view: bool,
    pub dual_source: bool,
    pub stream: u32,
}

pub struct Io<'a> {
    shader: &'a Shader,
    constants: &'a ConstantValues,
    provenance: Provenance,
    slot_counts: FxHashMap<Id, u32>,
}

impl<'a> Io<'a> {
    pub fn new(shader: &'a Shader, constants: &'a ConstantValues) -> Self {
        let provenance = Provenance::new(shader);
        let mut io = Self { shader, constants, provenance, slot_counts: FxHashMap::default() };
        for ty in shader.types().all() {
            io.slot_counts.insert(ty, io.count_slots(ty));
        }
        io
    }

    pub fn accesses(&self, instruction: &Instruction, stage: Option<Stage>) -> Vec<Access> {
        let types = self.shader.types();
        let written = match instruction.view() {
            // Making a pointer is no access, and neither is naming one in debug information.
            View::AccessChain(_) | View::CopyValue(_) => return Vec::new(),
            View::Extended(_) if types.info(instruction.ty) == TypeInfo::Void => return Vec::new(),
            View::Store(store) => Some(store.pointer),
            View::CopyMemory(copy) => Some(copy.target),
            _ => None,
        };
        let is_io = |id: &Id| matches!(types.class_of(*id), Some(StorageClass::Input | StorageClass::Output));
        let mut found = Vec::new();
        for pointer in instruction.ids().filter(is_io) {
            let path = self.provenance.path(pointer);
            if self.shader.globals.get(path.root).is_some() {
                let indices: Vec<Id> = path.steps.iter().map(|step| step.index).collect();
                let is_write = written == Some(pointer);
                let accesses = self.through(path.root, &indices, stage);
                found.extend(accesses.into_iter().map(|access| Access { is_write, ..access }));
            }
        }
        found
    }

    fn slots(&self, ty: Id) -> u32 {
        self.slot_counts.get(&ty).copied().unwrap_or(1)
    }

    fn count_slots(&self, ty: Id) -> u32 {
        match self.shader.types().info(ty) {
            TypeInfo::Matrix { column, count } => self.slots(column).saturating_mul(count),
            TypeInfo::Array { element, length } => {
                self.slots(element).saturating_mul(self.constants.scalar(length).unwrap_or(1) as u32)
            }
            TypeInfo::Struct(members) => self.slots_of(members),
            _ => {
                1 + u32::from(
                    self.shader
                        .types()
                        .shape(ty)
                        .is_some_and(|(scalar, count)| scalar.size() == 8 && count > 2),
                )
            }
        }
    }

    fn slots_of(&self, members: &[Id]) -> u32 {
        members.iter().fold(0, |sum, &member| sum.saturating_add(self.slots(member)))
    }

    fn through(&self, variable: Id, mut indices: &[Id], stage: Option<Stage>) -> Vec<Access> {
        let mut ty = self.shader.types().pointee_of(variable);
        let is_output = self.shader.types().class_of(variable) == Some(StorageClass::Output);
        let inner = self.shader.types().without_arrays(ty);
        let has = |decoration| {
            self.shader.annotations.has(variable, decoration)
                || self.shader.annotations.has((inner, 0), decoration)
        };
        // In these stages the outermost index picks a vertex or a primitive, not a location.
        let is_per_vertex = match stage {
            Some(Stage::TessellationControl) => !has(Decoration::Patch),
            Some(Stage::TessellationEvaluation | Stage::Geometry) => !is_output && !has(Decoration::Patch),
            Some(Stage::Mesh) => is_output,
            _ => has(Decoration::PerVertexKHR),
        };
        if is_per_vertex && ty != inner {
            (ty, indices) = (self.shader.types().child(ty, 0), indices.get(1..).unwrap_or_default());
        }

        let mut location = self.shader.annotations.get(variable, Decoration::Location).unwrap_or(0);
        let members = match self.shader.types().info(ty) {
            TypeInfo::Struct(members) if self.shader.annotations.has(ty, Decoration::Block) => members,
            _ => return vec![self.access([variable.into(); 2], ty, location, indices)],
        };
        let chosen = indices.first().and_then(|&index| self.constants.scalar(index));
        let mut accesses = Vec::new();
        for (index, &member) in members.iter().enumerate() {
            location = self.shader.annotations.get((ty, index), Decoration::Location).unwrap_or(location);
            if chosen.is_none_or(|chosen| chosen == index as u64) {
                let rest = indices.get(1..).unwrap_or_default();
                accesses.push(self.access([variable.into(), (ty, index).into()], member, location, rest));
            }
            location = location.saturating_add(self.slots(member));
        }
        accesses
    }

    /// `owners` are the variable and the member, either of which may carry a decoration.
    fn access(&self, owners: [Annotated; 2], mut ty: Id, location: u32, mut indices: &[Id]) -> Access {
        let get = |decoration| {
            owners.iter().rev().find_map(|&owner| self.shader.annotations.get(owner, decoration))
        };
        let per_view = get(Decoration::PerViewNV).is_some();
        if per_view && ty != self.shader.types().without_arrays(ty) {
            (ty, indices) = (self.shader.types().child(ty, 0), indices.get(1..).unwrap_or_default());
        }
        let slots = location..location.saturating_add(self.slots(ty));
        let (mut first, mut indirect) = (location, false);
        for &index in indices {
            let (info, known) =
                (self.shader.types().info(ty), self.constants.scalar(index).map(|index| index as usize));
            let child = self.shader.types().child(ty, known.unwrap_or(0));
            indirect = known.is_none() && !matches!(info, TypeInfo::Vector { .. });
            first = first.saturating_add(match (info, known) {
                (TypeInfo::Vector { .. }, _) | (_, None) => break,
                (TypeInfo::Struct(members), Some(index)) => {
                    self.slots_of(members.get(..index).unwrap_or_default())
                }
                (_, Some(index)) => self.slots(child).saturating_mul(index as u32),
            });
            ty = child;
        }
        let leaf = self.shader.types().without_arrays(ty);
        let shape = self
            .shader
            .types()
            .shape(leaf)
            .or_else(|| self.shader.types().shape(self.shader.types().child(leaf, 0)));
        Access {
            is_output: self.shader.types().class_of(owners[0].id) == Some(StorageClass::Output),
            is_write: false,
            builtin: get(Decoration::BuiltIn),
            slots,
            reached: first..first.saturating_add(self.slots(ty)),
            indirect,
            is_16bit: shape.is_some_and(|(scalar, _)| scalar.bits() == 16),
            patch: get(Decoration::Patch).is_some(),
            per_primitive: get(Decoration::PerPrimitiveEXT).is_some(),
            per_view,
            dual_source: get(Decoration::Index) == Some(1),
            stream: get(Decoration::Stream).unwrap_or(0),
        }
    }
}

pub fn builtin_name(builtin: u32) -> String {
    BuiltIn::from_u32(builtin).map_or_else(|| format!("BuiltIn{builtin}"), |known| format!("{known:?}"))
}

impl Access {
    /// As the printer shows it, such as `location=3 slots=3`.
    pub fn semantics(&self, stage: Option<Stage>) -> String {
        let mut text = match self.builtin {
            Some(builtin) => format!("builtin={}", builtin_name(builtin)),
            None => format!("location={} slots={}", self.slots.start, self.slots.len()),
        };
        match (stage, self.stream) {
            (Some(Stage::Fragment), _) if self.is_write && self.dual_source => text += " dualsrc=1",
            (Some(Stage::Geometry), s) if self.is_write => {
                text += &format!(" gs_streams(x={s} y={s} z={s} w={s})")
            }
            _ => {}
        }
        text
    }
}
