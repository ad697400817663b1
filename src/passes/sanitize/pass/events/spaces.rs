//! Decides which memory is watched: only where the accesses to it could make a finding.

use rustc_hash::{FxHashMap, FxHashSet};

use super::footprint::{Footprint, Measure};
use crate::ir::analysis::{ConstantValues, Provenance, Step, usage};
use crate::ir::parts::TypeInfo;
use crate::ir::{EntryPoint, Function, Shader, Stage};
use crate::passes::Settings;
use crate::passes::sanitize::catalog::Space;
use crate::passes::sanitize::{Check, layout};
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, Instruction, Op, Scope, StorageClass};

/// What the variables that may overlap have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SpaceKey {
    Shared(Id),
    /// Shared variables with a layout all start at one address.
    SharedBlocks,
    Binding(u32, u32),
    References,
}

#[derive(Default)]
struct SpaceUsage {
    is_read: bool,
    is_written: bool,
    has_plain_access: bool,
    /// Whether it is also reached in a way that makes no event.
    is_partly_unseen: bool,
    is_initialized: bool,
}

pub struct Spaces<'a> {
    settings: &'a Settings,
    constants: Option<ConstantValues>,
    pub all: Vec<Space>,
    watched: FxHashMap<SpaceKey, usize>,
    /// The pointers into memory that matters, whose uses make no event.
    unseen: FxHashSet<Id>,
    pub has_barriers: bool,
    /// Whether it has a memory barrier, or an atomic that is not relaxed.
    pub has_fences: bool,
    /// Wide enough for a head for each instruction that may make an event.
    pub head_mask: u32,
    /// Whether the shader uses what some atomic has read.
    pub has_receipts: bool,
    /// Storage images that are both read and written.
    pub busy_images: FxHashSet<Id>,
}

/// Where an access goes.
pub struct AccessedRange {
    pub space: usize,
    /// The index into an array of descriptors.
    pub descriptor: Option<Id>,
    pub footprint: Footprint,
}

pub fn scope_of_barrier(shader: &Shader, instruction: &Instruction) -> Option<Scope> {
    Scope::from_u32(shader.constants().stated_bits(view::ControlBarrier::of(instruction)?.execution)? as u32)
}

fn is_fence(shader: &Shader, instruction: &Instruction) -> bool {
    // An atomic's semantics follow its pointer and its scope.
    let semantics = view::Atomic::of(instruction).and_then(|_| instruction.ids().nth(2));
    instruction.op() == Op::MemoryBarrier
        || semantics.is_some_and(|semantics| shader.constants().bits(semantics) != Some(0))
}

/// The pointer of a load, a store or an atomic.
fn accessed_pointer(instruction: &Instruction) -> Option<Id> {
    match instruction.view() {
        View::Load(view::Load { pointer, .. }) | View::Store(view::Store { pointer, .. }) => Some(pointer),
        View::Atomic(atomic) => Some(atomic.pointer),
        _ => None,
    }
}

impl<'a> Spaces<'a> {
    pub fn new(
        shader: &Shader,
        functions: &[&Function],
        provenance: &Provenance,
        settings: &'a Settings,
    ) -> Self {
        let debug_sets = shader.globals.debug_sets();
        let code = functions.iter().flat_map(|function| function.instructions());
        let code: Vec<&Instruction> =
            code.filter(|one| !one.is_generated() && !one.is_of_set(&debug_sets)).collect();
        let used: FxHashSet<Id> = code.iter().flat_map(|one| one.ids()).collect();
        let is_own_memory = |pointer: Id| {
            matches!(shader.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
        };
        let may_make_an_event = |one: &Instruction| {
            one.op() == Op::ControlBarrier
                || accessed_pointer(one).is_some_and(|pointer| !is_own_memory(pointer))
        };
        let heads = layout::FIRST_EVENT + code.iter().filter(|one| may_make_an_event(one)).count() as u32;
        let mut spaces = Self {
            head_mask: heads.next_power_of_two() - 1,
            settings,
            constants: settings
                .pipeline
                .as_ref()
                .map(|pipeline| ConstantValues::new(shader, &pipeline.specialization)),
            all: Vec::new(),
            watched: FxHashMap::default(),
            unseen: FxHashSet::default(),
            has_barriers: code.iter().any(|one| scope_of_barrier(shader, one) == Some(Scope::Workgroup)),
            has_fences: code.iter().any(|one| is_fence(shader, one)),
            has_receipts: code
                .iter()
                .any(|one| view::Atomic::of(one).is_some() && used.contains(&one.result)),
            busy_images: busy_images(&code, provenance),
        };
        let mut usages: Vec<(SpaceKey, SpaceUsage)> = Vec::new();
        code.iter().for_each(|instruction| spaces.note(shader, provenance, instruction, &mut usages));
        usages.iter().for_each(|(key, usage)| spaces.watch(shader, *key, usage));
        let matters = |key: SpaceKey| {
            let is_shared = matches!(key, SpaceKey::Shared(_) | SpaceKey::SharedBlocks);
            let is_written = usages.iter().any(|(other, usage)| *other == key && usage.is_written);
            let checks = settings.sanitize.checks;
            (is_shared && checks.contains(Check::Uninit)) || (checks.contains(Check::Race) && is_written)
        };
        let unseen = std::mem::take(&mut spaces.unseen).into_iter();
        spaces.unseen = unseen
            .filter(|&pointer| spaces.keys_behind(shader, provenance, pointer).into_iter().any(matters))
            .collect();
        spaces
    }

    fn note(
        &mut self,
        shader: &Shader,
        provenance: &Provenance,
        instruction: &Instruction,
        usages: &mut Vec<(SpaceKey, SpaceUsage)>,
    ) {
        let is_harmless =
            matches!(instruction.view(), View::AccessChain(_) | View::CopyValue(_) | View::ArrayLength(_));
        let accessed = accessed_pointer(instruction);
        for pointer in
            instruction.possible_ids().filter(|&id| !is_harmless && shader.types().class_of(id).is_some())
        {
            // Any other use of a buffer reference takes it for an address.
            let is_reference = shader.types().class_of(pointer) == Some(StorageClass::PhysicalStorageBuffer);
            if is_reference && accessed != Some(pointer) {
                continue;
            }
            let path = provenance.path(pointer);
            let is_seen = accessed == Some(pointer)
                && self.locate(shader, path.root, &path.steps, pointer, None).is_some();
            for key in self.keys_behind(shader, provenance, pointer) {
                let index = usages.iter().position(|(other, _)| *other == key).unwrap_or(usages.len());
                usages.extend((index == usages.len()).then(|| (key, SpaceUsage::default())));
                let usage = &mut usages[index].1;
                let atomic = view::Atomic::of(instruction);
                let only_reads =
                    matches!(instruction.op(), Op::Load | Op::AtomicLoad | Op::CooperativeMatrixLoadKHR);
                usage.is_read |= atomic.map_or(instruction.op() == Op::Load, view::Atomic::reads);
                usage.is_written |= !only_reads;
                usage.has_plain_access |= atomic.is_none();
                usage.is_partly_unseen |= !is_seen && !only_reads;
                let declared = shader.globals.get(path.root).and_then(view::Variable::of);
                usage.is_initialized |= declared.is_some_and(|variable| variable.initializer.is_some());
                self.unseen.extend((!is_seen).then_some(pointer));
            }
        }
    }

    fn watch(&mut self, shader: &Shader, key: SpaceKey, usage: &SpaceUsage) {
        let (checks, is_shared) =
            (self.settings.sanitize.checks, matches!(key, SpaceKey::Shared(_) | SpaceKey::SharedBlocks));
        // WGSL promises zeros, however a module of naga's comes by them.
        let starts_set = usage.is_initialized || usage.is_partly_unseen || shader.preamble.is_from_naga();
        let starts_unwritten = checks.contains(Check::Uninit) && is_shared && usage.is_read && !starts_set;
        let may_race = checks.contains(Check::Race) && usage.is_written && usage.has_plain_access;
        if starts_unwritten || may_race {
            self.watched.insert(key, self.all.len());
            self.all.push(Space { is_shared, starts_unwritten, granule: 0 });
        }
    }

    fn keys_behind(&self, shader: &Shader, provenance: &Provenance, pointer: Id) -> Vec<SpaceKey> {
        let mut keys = Vec::from_iter(self.key_of(shader, provenance.path(pointer).root, pointer));
        if keys.is_empty()
            && matches!(
                shader.types().class_of(pointer),
                Some(StorageClass::Workgroup | StorageClass::StorageBuffer)
            )
        {
            let mut sources = Vec::from_iter(provenance.sources_of([pointer]));
            sources.sort_unstable();
            keys.extend(sources.into_iter().filter_map(|source| self.key_of(shader, source, pointer)));
        }
        keys
    }

    /// None unless `root` is memory that invocations share and can write.
    fn key_of(&self, shader: &Shader, root: Id, pointer: Id) -> Option<SpaceKey> {
        let class = shader.types().class_of(pointer)?;
        if class == StorageClass::PhysicalStorageBuffer {
            return Some(SpaceKey::References);
        }
        shader.globals.get(root).filter(|_| shader.types().class_of(root) == Some(class))?;
        match class {
            StorageClass::Workgroup
                if shader.annotations.has(shader.types().pointee_of(root), Decoration::Block) =>
            {
                Some(SpaceKey::SharedBlocks)
            }
            StorageClass::Workgroup => Some(SpaceKey::Shared(root)),
            StorageClass::StorageBuffer | StorageClass::Uniform if !usage::is_read_only(shader, root) => {
                let in_pipeline =
                    self.settings.pipeline.as_ref().and_then(|pipeline| pipeline.bindings.get(&root));
                let (set, binding) =
                    in_pipeline.map(|&binding| (0, binding)).or(shader.annotations.binding(root))?;
                Some(SpaceKey::Binding(set, binding))
            }
            _ => None,
        }
    }

    fn locate(
        &self,
        shader: &Shader,
        root: Id,
        steps: &[Step],
        pointer: Id,
        parts: Option<u32>,
    ) -> Option<(SpaceKey, Option<Id>, Footprint)> {
        let (key, types) = (self.key_of(shader, root, pointer)?, shader.types());
        let measure = match key {
            SpaceKey::Shared(_) => Measure::in_scalars(shader, self.constants.as_ref()),
            _ => Measure::in_bytes(shader, self.constants.as_ref()),
        };
        if key != SpaceKey::References && steps.iter().any(|step| !step.container.is_some()) {
            return None;
        }
        let is_array = matches!(key, SpaceKey::Binding(..))
            && matches!(types.info(types.pointee_of(root)), TypeInfo::Array { .. });
        let mut steps = steps.to_vec();
        let descriptor = steps.first_mut().filter(|_| is_array).map(|first| {
            first.container = Id::NONE;
            first.index
        });
        Some((key, descriptor, measure.footprint(&steps, types.pointee_of(pointer), parts)?))
    }

    /// None unless the pointer, which was made from `root` by `steps`, is into memory that is watched.
    pub fn target(
        &self,
        shader: &Shader,
        root: Id,
        steps: &[Step],
        pointer: Id,
        parts: Option<u32>,
    ) -> Option<AccessedRange> {
        let space = *self.watched.get(&self.key_of(shader, root, pointer)?)?;
        let (_, descriptor, footprint) = self.locate(shader, root, steps, pointer, parts)?;
        Some(AccessedRange { space, descriptor, footprint })
    }

    pub fn is_unseen_use(&self, instruction: &Instruction) -> bool {
        view::AccessChain::of(instruction).is_none() && instruction.ids().any(|id| self.unseen.contains(&id))
    }

    /// Whether an entry point's invocations can be told apart, and have anything to tell.
    pub fn can_follow(&self, entry: &EntryPoint) -> bool {
        entry.stage == Some(Stage::Compute)
            || (entry.stage == Some(Stage::Fragment) && self.settings.channel.ring().is_none())
    }
}

/// The image operands of the writes to storage images that are also read.
fn busy_images(code: &[&Instruction], provenance: &Provenance) -> FxHashSet<Id> {
    let images_of = |op: Op| code.iter().filter(move |one| one.op() == op).filter_map(|one| one.ids().next());
    let shared_with_reads = provenance.derived_from(provenance.sources_of(images_of(Op::ImageRead)));
    images_of(Op::ImageWrite).filter(|image| shared_with_reads.contains(image)).collect()
}
