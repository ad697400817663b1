//! What an entry point does with its variables, its resources and its memory.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{CallGraph, ConstantValues, Provenance};
use crate::ir::parts::{TypeInfo, Variable};
use crate::ir::{EntryPoint, Function, Shader, Stage};
use crate::spirv::view::View;
use crate::spirv::{BuiltIn, Decoration, ExecutionMode, Id, Instruction, StorageClass};

/// An entry point's function and all that it calls.
pub fn functions<'a>(shader: &'a Shader, entry: &EntryPoint) -> Vec<&'a Function> {
    CallGraph::new(shader).reachable_from(shader, entry.function)
}

/// The global variables that an entry point's code refers to, in the module's order.
pub fn variables(shader: &Shader, entry: &EntryPoint) -> Vec<Variable> {
    let debug_sets = shader.globals.debug_sets();
    let mut used = FxHashSet::default();
    for instruction in functions(shader, entry).into_iter().flat_map(Function::instructions) {
        if !instruction.is_of_set(&debug_sets) {
            used.extend(instruction.possible_ids());
        }
    }
    // An initializer or a constant may hold the address of an earlier variable.
    for declaration in shader.globals.declarations().iter().rev() {
        if declaration.ty.is_some() && used.contains(&declaration.result) {
            used.extend(declaration.ids());
        }
    }
    shader.globals.variables().filter(|variable| used.contains(&variable.id)).collect()
}

/// Whether nothing can write to a global variable while a shader runs.
pub fn is_read_only(shader: &Shader, variable: Id) -> bool {
    let types = shader.types();
    match types.class_of(variable) {
        Some(StorageClass::Input | StorageClass::PushConstant | StorageClass::UniformConstant) => true,
        // Before SPIR-V 1.3, storage buffers were of this class too.
        Some(StorageClass::Uniform) => {
            shader.annotations.has(types.without_arrays(types.pointee_of(variable)), Decoration::Block)
        }
        _ => false,
    }
}

/// The image and sampler variables, among other ids, that an entry point uses in each way.
pub struct Handles {
    pub fetched: FxHashSet<Id>,
    /// With a sampler, depth comparisons included.
    pub sampled: FxHashSet<Id>,
    #[cfg(feature = "gpu")]
    pub compared: FxHashSet<Id>,
    #[cfg(feature = "gpu")]
    pub changed: FxHashSet<Id>,
    /// Each set has the images and samplers that one sampling, with no comparison, may use together.
    #[cfg(feature = "gpu")]
    pub used_together: Vec<FxHashSet<Id>>,
}

impl Handles {
    pub fn new(shader: &Shader, entry: &EntryPoint) -> Self {
        let functions = functions(shader, entry);
        let (mut fetched, mut sampled, mut compared) = (Vec::new(), Vec::new(), Vec::new());
        for instruction in functions.iter().flat_map(|function| function.instructions()) {
            match instruction.view() {
                View::ImageFetch(fetch) => fetched.push(fetch.image),
                View::Sample(sample) => sampled.push(sample.sampled_image),
                View::SampleDepth(sample) => compared.push(sample.sampled_image),
                _ => {}
            }
        }
        let provenance = Provenance::within(shader, &functions);
        Self {
            #[cfg(feature = "gpu")]
            used_together: sampled
                .iter()
                .map(|&sampled_image| provenance.sources_of([sampled_image]))
                .collect(),
            fetched: provenance.sources_of(fetched),
            sampled: provenance.sources_of(sampled.iter().chain(&compared).copied()),
            #[cfg(feature = "gpu")]
            compared: provenance.sources_of(compared),
            #[cfg(feature = "gpu")]
            changed: provenance.sources_of(
                (functions.iter().flat_map(|function| function.instructions()))
                    .filter_map(|one| Some(crate::spirv::view::ImageChange::of(one)?.image)),
            ),
        }
    }
}

/// None for a stage that has no workgroups, or if the module and the values do not say.
pub fn workgroup_size(shader: &Shader, entry: &EntryPoint, values: &ConstantValues) -> Option<[u32; 3]> {
    if !entry.stage.is_some_and(Stage::has_workgroups) {
        return None;
    }
    let size: Vec<u32> = if let Some(built_in) = size_built_ins(shader).next() {
        values.components(built_in.result)?.iter().map(|&bits| bits as u32).collect()
    } else if let Some(ids) = shader.entries.mode_ids(entry, ExecutionMode::LocalSizeId) {
        ids.iter().map(|&id| Some(values.scalar(id)? as u32)).collect::<Option<_>>()?
    } else {
        shader.entries.modes(entry, ExecutionMode::LocalSize).next()?.to_vec()
    };
    size.try_into().ok()
}

/// The constant that gives the workgroup its size along each axis; none if the size is literal.
pub fn workgroup_size_constants(shader: &Shader, entry: &EntryPoint) -> Vec<Id> {
    let built_in = size_built_ins(shader).find_map(|size| shader.constants().parts(size.result));
    let in_mode = || shader.entries.mode_ids(entry, ExecutionMode::LocalSizeId).map(<[Id]>::to_vec);
    built_in.or_else(in_mode).into_iter().flatten().take(3).collect()
}

/// A constant with the built-in's decoration overrides either execution mode.
fn size_built_ins(shader: &Shader) -> impl Iterator<Item = &Instruction> {
    let built_in = |one: &Instruction| shader.annotations.get(one.result, Decoration::BuiltIn);
    shader
        .globals
        .declarations()
        .iter()
        .filter(move |one| built_in(one) == Some(BuiltIn::WorkgroupSize as u32))
}

/// The bytes that the variables of one storage class take, each scalar at its own alignment.
pub fn memory_size(
    shader: &Shader,
    variables: &[Variable],
    class: StorageClass,
    values: &ConstantValues,
) -> u64 {
    let types = shader.types();
    let mut extents: FxHashMap<Id, Extent> = FxHashMap::default();
    for ty in types.all() {
        let of = |part: Id| extents.get(&part).copied().unwrap_or(Extent::EMPTY);
        let extent = match types.info(ty) {
            TypeInfo::Scalar(scalar) => Extent { size: scalar.size().into(), align: scalar.size().into() },
            TypeInfo::OddFloat { bits } => Extent { size: bits.div_ceil(8).into(), align: 1 },
            TypeInfo::Pointer { .. } => Extent { size: 8, align: 8 },
            TypeInfo::Vector { element, count } => of(element).repeated(count.into()),
            TypeInfo::Matrix { column, count } => of(column).repeated(count.into()),
            TypeInfo::Array { element, length } => of(element).repeated(values.scalar(length).unwrap_or(0)),
            TypeInfo::Struct(members) => Extent::of_all(members.iter().map(|&member| of(member))),
            _ => continue,
        };
        extents.insert(ty, extent);
    }
    let of_class = variables.iter().filter(|variable| variable.class == Some(class));
    Extent::of_all(of_class.filter_map(|variable| extents.get(&types.pointee_of(variable.id)).copied())).size
}

/// In bytes. Sizes saturate.
#[derive(Clone, Copy)]
struct Extent {
    size: u64,
    align: u64,
}

impl Extent {
    const EMPTY: Self = Self { size: 0, align: 1 };

    /// The parts one after another.
    fn of_all(parts: impl Iterator<Item = Self>) -> Self {
        parts.fold(Self::EMPTY, |before, part| Self {
            size: before.end_aligned_to(part.align).saturating_add(part.size),
            align: before.align.max(part.align),
        })
    }

    fn repeated(self, count: u64) -> Self {
        Self { size: self.end_aligned_to(self.align).saturating_mul(count), ..self }
    }

    fn end_aligned_to(self, align: u64) -> u64 {
        self.size.div_ceil(align).saturating_mul(align)
    }
}
