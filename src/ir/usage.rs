//! What an entry point does with its resources and its memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::constants::Constants;
use super::entry::EntryPoint;
use super::types::TypeInfo;
use super::{Section, Shader};
use crate::spirv::{Id, Instruction, Op, StorageClass};

pub fn compares_depth(op: Op) -> bool {
    use Op::*;
    matches!(
        op,
        ImageSampleDrefImplicitLod | ImageSampleDrefExplicitLod | ImageDrefGather | ImageSparseDrefGather
    ) || matches!(op, ImageSampleProjDrefImplicitLod | ImageSampleProjDrefExplicitLod)
        || matches!(op, ImageSparseSampleDrefImplicitLod | ImageSparseSampleDrefExplicitLod)
}

pub fn needs_sampler(op: Op) -> bool {
    use Op::*;
    compares_depth(op)
        || matches!(op, ImageSampleImplicitLod | ImageSampleExplicitLod | ImageGather | ImageQueryLod)
        || matches!(op, ImageSampleProjImplicitLod | ImageSampleProjExplicitLod)
        || matches!(op, ImageSparseSampleImplicitLod | ImageSparseSampleExplicitLod | ImageSparseGather)
}

impl Shader {
    /// The image and sampler variables, among other ids, that reach an instruction of the chosen
    /// kinds as its first operand, through any loads, indexing and calls.
    pub(crate) fn handles_feeding(&self, entry: &EntryPoint, chosen: impl Fn(Op) -> bool) -> FxHashSet<Id> {
        let functions = self.reachable_functions(entry.function);
        let parameters: FxHashMap<Id, &[Instruction]> =
            functions.iter().map(|one| (one.id(), &one.parameters[..])).collect();
        let mut sources: FxHashMap<Id, Vec<Id>> = FxHashMap::default();
        let mut pending = Vec::new();
        for one in functions.iter().flat_map(|function| function.instructions()) {
            let mut flows = |from: Id, to: Id| sources.entry(to).or_default().push(from);
            match one.op() {
                Op::FunctionCall => {
                    let declared =
                        parameters[&one.id(0)].iter().filter(|one| one.op() == Op::FunctionParameter);
                    one.ids_from(1)
                        .zip(declared)
                        .for_each(|(argument, parameter)| flows(argument, parameter.result));
                }
                Op::Store => flows(one.id(1), one.id(0)),
                Op::SampledImage | Op::Phi | Op::Select => {
                    one.ids_from(0).for_each(|from| flows(from, one.result))
                }
                Op::Load | Op::Image | Op::CopyObject | Op::AccessChain | Op::InBoundsAccessChain => {
                    flows(one.id(0), one.result);
                }
                op => pending.extend(chosen(op).then(|| one.id(0))),
            }
        }
        let mut feeding = FxHashSet::default();
        while let Some(id) = pending.pop() {
            feeding.insert(id);
            pending.extend(sources.remove(&id).unwrap_or_default());
        }
        feeding
    }

    /// The bytes that these variables of one storage class take, each scalar at its own alignment.
    pub(crate) fn memory_size(
        &self,
        variables: &[&Instruction],
        class: StorageClass,
        constants: &Constants,
    ) -> u64 {
        let mut layouts: FxHashMap<Id, (u64, u64)> = FxHashMap::default();
        let of = |layouts: &FxHashMap<Id, (u64, u64)>, ty: Id| layouts.get(&ty).copied().unwrap_or((0, 1));
        let round_up = |size: u64, align: u64| size.div_ceil(align).saturating_mul(align);
        let append = |(end, widest): (u64, u64), (size, align): (u64, u64)| {
            (round_up(end, align).saturating_add(size), widest.max(align))
        };
        for ty in self.section(Section::Globals).iter().filter(|one| one.op().is_type()) {
            let repeat = |element: Id, count: u64| {
                let (size, align) = of(&layouts, element);
                (round_up(size, align).saturating_mul(count), align)
            };
            let layout = match self.type_info(ty.result) {
                TypeInfo::Scalar(scalar) => (scalar.size().into(), scalar.size().into()),
                TypeInfo::OddFloat { bits } => (bits.div_ceil(8).into(), 1),
                TypeInfo::Pointer { .. } => (8, 8),
                TypeInfo::Vector { element, count } | TypeInfo::Matrix { column: element, count } => {
                    repeat(element, count.into())
                }
                TypeInfo::Array { element, length } => repeat(element, constants.scalar(length).unwrap_or(0)),
                TypeInfo::Struct(members) => {
                    members.iter().map(|&member| of(&layouts, Id(member))).fold((0, 1), append)
                }
                _ => continue,
            };
            layouts.insert(ty.result, layout);
        }
        let of_class = variables.iter().filter(|variable| variable.word(0) == class as u32);
        of_class.map(|variable| of(&layouts, self.pointee_of(variable.result))).fold((0, 1), append).0
    }
}
