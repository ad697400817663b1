//! The inputs and outputs that an instruction touches, with NIR's IO semantics.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::annotations::{Annotations, Target};
use super::constants::Constants;
use super::types::TypeInfo;
use super::{Function, Shader, Stage};
use crate::spirv::{BuiltIn, Decoration, Id, Instruction, Op, StorageClass, grammar};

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
    annotations: &'a Annotations,
    constants: &'a Constants,
    /// The variable and indices of each pointer into an input or output.
    pointers: FxHashMap<Id, (Id, Vec<Id>)>,
    slot_counts: FxHashMap<Id, u32>,
}

impl<'a> Io<'a> {
    pub fn new(shader: &'a Shader, annotations: &'a Annotations, constants: &'a Constants) -> Self {
        let is_io =
            |id: &Id| matches!(shader.class_of(*id), Some(StorageClass::Input | StorageClass::Output));
        let variables = shader.global_variables().map(|variable| variable.result).filter(is_io);
        let mut pointers: FxHashMap<Id, (Id, Vec<Id>)> = variables.map(|id| (id, (id, Vec::new()))).collect();
        for chain in
            shader.functions.iter().flat_map(Function::instructions).filter(|one| derives_pointer(one))
        {
            if let Some((variable, indices)) = pointers.get(&chain.id(0)) {
                let indices = indices
                    .iter()
                    .copied()
                    .chain(chain.ids_from(1))
                    .take(crate::limits::TYPE_NESTING as usize);
                pointers.insert(chain.result, (*variable, indices.collect()));
            }
        }
        let mut io = Self { shader, annotations, constants, pointers, slot_counts: FxHashMap::default() };
        for ty in shader.section(super::Section::Globals).iter().filter(|one| one.op().is_type()) {
            io.slot_counts.insert(ty.result, io.count_slots(ty.result));
        }
        io
    }

    pub fn accesses(&self, instruction: &Instruction, stage: Option<Stage>) -> Vec<Access> {
        let is_debug = instruction.is_extended() && self.shader.type_info(instruction.ty) == TypeInfo::Void;
        let mut found = Vec::new();
        for index in grammar::id_indices(instruction).filter(|_| !derives_pointer(instruction) && !is_debug) {
            if let Some((variable, indices)) = self.pointers.get(&instruction.id(index)) {
                let is_write = index == 0 && matches!(instruction.op(), Op::Store | Op::CopyMemory);
                found.extend(
                    self.through(*variable, indices, stage).into_iter().map(|one| Access { is_write, ..one }),
                );
            }
        }
        found
    }

    fn slots(&self, ty: Id) -> u32 {
        self.slot_counts.get(&ty).copied().unwrap_or(1)
    }

    fn count_slots(&self, ty: Id) -> u32 {
        match self.shader.type_info(ty) {
            TypeInfo::Matrix { column, count } => self.slots(column).saturating_mul(count),
            TypeInfo::Array { element, length } => {
                self.slots(element).saturating_mul(self.constants.scalar(length).unwrap_or(1) as u32)
            }
            TypeInfo::Struct(members) => self.slots_of(members),
            _ => {
                1 + u32::from(
                    self.shader.shape(ty).is_some_and(|(scalar, count)| scalar.size() == 8 && count > 2),
                )
            }
        }
    }

    fn slots_of(&self, members: &[u32]) -> u32 {
        members.iter().fold(0, |sum, &member| sum.saturating_add(self.slots(Id(member))))
    }

    fn through(&self, variable: Id, mut indices: &[Id], stage: Option<Stage>) -> Vec<Access> {
        let mut ty = self.shader.pointee_of(variable);
        let is_output = self.shader.class_of(variable) == Some(StorageClass::Output);
        let inner = self.shader.without_arrays(ty);
        let has = |decoration| {
            self.annotations.has(variable, decoration) || self.annotations.has((inner, 0), decoration)
        };
        // In these stages the outermost index picks a vertex or a primitive, not a location.
        let is_per_vertex = match stage {
            Some(Stage::TessellationControl) => !has(Decoration::Patch),
            Some(Stage::TessellationEvaluation | Stage::Geometry) => !is_output && !has(Decoration::Patch),
            Some(Stage::Mesh) => is_output,
            _ => has(Decoration::PerVertexKHR),
        };
        if is_per_vertex && ty != inner {
            (ty, indices) = (self.shader.child_type(ty, 0), indices.get(1..).unwrap_or_default());
        }

        let mut location = self.annotations.get(variable, Decoration::Location).unwrap_or(0);
        let members = match self.shader.type_info(ty) {
            TypeInfo::Struct(members) if self.annotations.has(ty, Decoration::Block) => members,
            _ => return vec![self.access([variable.into(); 2], ty, location, indices)],
        };
        let chosen = indices.first().and_then(|&index| self.constants.scalar(index));
        let mut accesses = Vec::new();
        for (index, &member) in members.iter().enumerate() {
            location = self.annotations.get((ty, index), Decoration::Location).unwrap_or(location);
            if chosen.is_none_or(|chosen| chosen == index as u64) {
                let rest = indices.get(1..).unwrap_or_default();
                accesses.push(self.access([variable.into(), (ty, index).into()], Id(member), location, rest));
            }
            location = location.saturating_add(self.slots(Id(member)));
        }
        accesses
    }

    /// `owners` are the variable and the member, either of which may carry a decoration.
    fn access(&self, owners: [Target; 2], mut ty: Id, location: u32, mut indices: &[Id]) -> Access {
        let get = |decoration| owners.iter().rev().find_map(|&owner| self.annotations.get(owner, decoration));
        let per_view = get(Decoration::PerViewNV).is_some();
        if per_view && ty != self.shader.without_arrays(ty) {
            (ty, indices) = (self.shader.child_type(ty, 0), indices.get(1..).unwrap_or_default());
        }
        let slots = location..location.saturating_add(self.slots(ty));
        let (mut first, mut indirect) = (location, false);
        for &index in indices {
            let (info, known) =
                (self.shader.type_info(ty), self.constants.scalar(index).map(|index| index as usize));
            let child = self.shader.child_type(ty, known.unwrap_or(0));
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
        let leaf = self.shader.without_arrays(ty);
        let shape = self.shader.shape(leaf).or_else(|| self.shader.shape(self.shader.child_type(leaf, 0)));
        Access {
            is_output: self.shader.class_of(owners[0].0) == Some(StorageClass::Output),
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

fn derives_pointer(instruction: &Instruction) -> bool {
    instruction.is_access_chain() || instruction.op() == Op::CopyObject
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
