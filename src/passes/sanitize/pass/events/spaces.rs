//! Decides which memory is watched: only where the accesses to it could make a finding.

use rustc_hash::{FxHashMap, FxHashSet};

use super::fences::{self, scope_of_barrier};
use super::footprint::{Footprint, Measure};
use super::own_texels::OwnTexels;
use super::{Tile, atomics, observers};
use crate::ir::analysis::{ConstantValues, Provenance, Step, usage};
use crate::ir::parts::TypeInfo;
use crate::ir::{EntryPoint, Shader, Stage};
use crate::passes::sanitize::catalog::{AtomicUse, ByKind, Fence, MemoryKind, Space};
use crate::passes::sanitize::pass::code::Code;
use crate::passes::sanitize::pass::{matrices, shared_fill};
use crate::passes::sanitize::{Check, layout};
use crate::passes::{Alias, Settings};
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, Instruction, Op, Scope, StorageClass};

/// What the variables that may overlap have in common.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum SpaceKey {
    Shared(Id),
    /// Shared variables with a layout all start at one address.
    SharedBlocks,
    Buffer(Resource),
    References,
    Image(Resource),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Resource {
    Binding(u32, u32),
    /// One that several bindings have.
    Memory(u32),
}

#[derive(Default)]
struct SpaceUsage {
    is_read: bool,
    is_written: bool,
    has_plain_access: bool,
    atomics: Vec<AtomicUse>,
    /// Whether some access may go where another invocation's does.
    may_meet: bool,
    /// Whether it is also written in a way that makes no event.
    is_partly_unseen: bool,
    is_initialized: bool,
    /// The pointers and images whose uses make no event.
    unseen: Vec<Id>,
}

pub struct Spaces<'a> {
    settings: &'a Settings,
    constants: Option<ConstantValues>,
    pub all: Vec<Space>,
    watched: FxHashMap<SpaceKey, usize>,
    /// The shared variables that start with [a fill](shared_fill).
    pub filled: Vec<Id>,
    /// By a pointer or an image: what cannot be judged of its uses.
    left_out: FxHashMap<Id, Vec<(Check, &'static str)>>,
    pub has_barriers: bool,
    /// Whether every barrier releases that kind of memory itself.
    barriers_release: ByKind<bool>,
    /// Wide enough for a head for each instruction that may make an event.
    pub head_mask: u32,
    /// Whether the shader uses what some atomic has read.
    pub has_receipts: bool,
    /// The results of the atomics that [observe](observers).
    observers: FxHashSet<Id>,
}

/// Where an access goes.
pub struct AccessedRange {
    pub space: usize,
    /// The index into an array of descriptors.
    pub descriptor: Option<Id>,
    pub footprint: Footprint,
}

/// By key, in the order of their first use.
#[derive(Default)]
struct Usages(Vec<(SpaceKey, SpaceUsage)>);

impl Usages {
    fn of(&mut self, key: SpaceKey) -> &mut SpaceUsage {
        let index = self.0.iter().position(|(other, _)| *other == key).unwrap_or(self.0.len());
        self.0.extend((index == self.0.len()).then(|| (key, SpaceUsage::default())));
        &mut self.0[index].1
    }
}

impl SpaceKey {
    fn kind(self) -> MemoryKind {
        match self {
            Self::Shared(_) | Self::SharedBlocks => MemoryKind::Shared,
            Self::Buffer(_) | Self::References => MemoryKind::Buffer,
            Self::Image(_) => MemoryKind::Image,
        }
    }
}

impl SpaceUsage {
    fn note(&mut self, instruction: &Instruction, atomic_use: Option<AtomicUse>, unseen: Option<Id>) {
        let atomic = view::Atomic::of(instruction);
        let is_a_read = matches!(instruction.op(), Op::Load | Op::AtomicLoad | Op::CooperativeMatrixLoadKHR)
            || (instruction.is_of_an_image() && instruction.op() != Op::ImageWrite);
        self.is_read |= atomic.map_or(is_a_read, view::Atomic::reads);
        self.is_written |= !is_a_read;
        self.has_plain_access |= atomic.is_none();
        self.atomics.extend(atomic_use.filter(|own| !self.atomics.contains(own)));
        self.is_partly_unseen |= unseen.is_some() && !is_a_read;
        self.unseen.extend(unseen);
    }

    fn may_race(&self) -> bool {
        let conflicts = |own: &AtomicUse| self.atomics.iter().any(|&other| own.conflicts_with(other));
        self.is_written && self.may_meet && (self.has_plain_access || self.atomics.iter().any(conflicts))
    }
}

/// The pointer of a load, a store or an atomic.
fn accessed_pointer(instruction: &Instruction) -> Option<Id> {
    match instruction.view() {
        View::Load(view::Load { pointer, .. }) | View::Store(view::Store { pointer, .. }) => Some(pointer),
        View::Atomic(atomic) => Some(atomic.pointer),
        _ if matches!(instruction.op(), Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR) => {
            instruction.ids().next()
        }
        _ => None,
    }
}

impl<'a> Spaces<'a> {
    pub fn new(code: &Code, settings: &'a Settings) -> Self {
        let shader = code.shader;
        let used: FxHashSet<Id> = code.instructions().flat_map(|one| one.ids()).collect();
        let is_own_memory = |pointer: Id| {
            matches!(shader.types().class_of(pointer), Some(StorageClass::Function | StorageClass::Private))
        };
        let may_make_an_event = |one: &&Instruction| {
            matches!(
                one.op(),
                Op::ControlBarrier | Op::MemoryBarrier | Op::ImageRead | Op::ImageFetch | Op::ImageWrite
            ) || accessed_pointer(one).is_some_and(|pointer| !is_own_memory(pointer))
        };
        let heads = layout::FIRST_EVENT + code.instructions().filter(may_make_an_event).count() as u32;
        let barriers =
            code.instructions().filter(|one| scope_of_barrier(shader, one) == Some(Scope::Workgroup));
        let barriers = Vec::from_iter(barriers.map(|one| fences::of(shader, one)));
        let mut spaces = Self {
            head_mask: heads.next_power_of_two() - 1,
            settings,
            constants: settings
                .pipeline
                .as_ref()
                .map(|pipeline| ConstantValues::new(shader, &pipeline.specialization)),
            all: Vec::new(),
            watched: FxHashMap::default(),
            filled: Vec::new(),
            left_out: FxHashMap::default(),
            has_barriers: !barriers.is_empty(),
            barriers_release: MemoryKind::ALL
                .map(|kind| barriers.iter().all(|one| one.releases[kind as usize])),
            has_receipts: code
                .instructions()
                .any(|one| view::Atomic::of(one).is_some() && used.contains(&one.result)),
            observers: observers::find(code),
        };
        let mut usages = Usages::default();
        code.instructions()
            .for_each(|instruction| spaces.note_pointers(code, instruction, &used, &mut usages));
        if settings.sanitize.checks.contains(Check::Race) {
            spaces.note_images(code, &used, &mut usages);
        }
        usages.0.iter().for_each(|(key, usage)| spaces.watch(shader, *key, usage));
        let unplaced = settings
            .pipeline
            .iter()
            .flat_map(|pipeline| &pipeline.aliases)
            .filter(|(_, alias)| alias.is_none());
        for (&variable, _) in unplaced {
            let text = "races between two descriptors of one resource, where one is in an array";
            spaces.left_out.entry(variable).or_default().push((Check::Race, text));
        }
        spaces
    }

    fn note_pointers(
        &self,
        code: &Code,
        instruction: &Instruction,
        used: &FxHashSet<Id>,
        usages: &mut Usages,
    ) {
        let shader = code.shader;
        if matches!(instruction.view(), View::AccessChain(_) | View::CopyValue(_) | View::ArrayLength(_)) {
            return;
        }
        let is_tile =
            matches!(instruction.op(), Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR);
        let has_a_size = !is_tile
            || matrices::tile_of(shader, instruction)
                .and_then(|tile| self.size_of_tile(shader, tile))
                .is_some();
        let accessed = accessed_pointer(instruction);
        let atomic_use = self.atomic_use(shader, instruction, used.contains(&instruction.result));
        for pointer in instruction.possible_ids().filter(|&id| shader.types().class_of(id).is_some()) {
            // Any other use of a buffer reference takes it for an address.
            let is_reference = shader.types().class_of(pointer) == Some(StorageClass::PhysicalStorageBuffer);
            if is_reference && accessed != Some(pointer) {
                continue;
            }
            let path = code.provenance.path(pointer);
            let is_seen = accessed == Some(pointer)
                && has_a_size
                && self.locate(shader, path.root, &path.steps, pointer, None).is_some();
            for key in self.keys_behind(shader, code.provenance, pointer) {
                let usage = usages.of(key);
                usage.note(instruction, atomic_use, (!is_seen).then_some(pointer));
                usage.may_meet = true;
                let declared = shader.globals.get(path.root).and_then(view::Variable::of);
                usage.is_initialized |= declared.is_some_and(|variable| variable.initializer.is_some());
            }
        }
    }

    fn note_images(&self, code: &Code, used: &FxHashSet<Id>, usages: &mut Usages) {
        let (shader, own_texels) = (code.shader, OwnTexels::new(code));
        let pointers = code.instructions().filter(|one| one.op() == Op::ImageTexelPointer);
        let pointers: FxHashMap<Id, &Instruction> = pointers.map(|one| (one.result, one)).collect();
        for instruction in code.instructions() {
            let addressing = match instruction.view() {
                View::Atomic(atomic) => pointers.get(&atomic.pointer).copied(),
                View::ImageRead(_) | View::ImageFetch(_) | View::Sample(_) | View::SampleDepth(_) => {
                    Some(instruction)
                }
                _ => Some(instruction).filter(|one| one.op() == Op::ImageWrite),
            };
            let Some(&[image, coordinate, ..]) = addressing.map(|one| Vec::from_iter(one.ids())).as_deref()
            else {
                continue;
            };
            let atomic_use = self.atomic_use(shader, instruction, used.contains(&instruction.result));
            let is_filtered = matches!(instruction.view(), View::Sample(_) | View::SampleDepth(_));
            let is_seen = !is_filtered && image_variable(shader, code.provenance, image).is_some();
            for key in image_variables(shader, code.provenance, image)
                .filter_map(|one| self.resource_of(shader, one))
            {
                let usage = usages.of(SpaceKey::Image(key));
                usage.note(instruction, atomic_use, (!is_seen).then_some(image));
                usage.may_meet |= !own_texels.is_own(coordinate);
            }
        }
    }

    fn watch(&mut self, shader: &Shader, key: SpaceKey, usage: &SpaceUsage) {
        let (sanitize, kind) = (&self.settings.sanitize, key.kind());
        // WGSL promises zeros, however a module of naga's comes by them.
        let starts_set = usage.is_initialized || shader.preamble.is_from_naga();
        let may_be_unwritten =
            sanitize.checks.contains(Check::Uninit) && kind == MemoryKind::Shared && !starts_set;
        let starts_unwritten = may_be_unwritten && usage.is_read && !usage.is_partly_unseen;
        let may_race = sanitize.checks.contains(Check::Race) && usage.may_race();
        let causes = [
            may_race
                .then_some((Check::Race, "races, where memory is reached in a way that cannot be followed")),
            may_be_unwritten.then_some((
                Check::Uninit,
                "whether shared memory is written, where it is reached in a way that cannot be followed",
            )),
        ];
        usage
            .unseen
            .iter()
            .for_each(|&id| self.left_out.entry(id).or_default().extend(causes.iter().flatten()));
        if starts_unwritten || may_race {
            self.watched.insert(key, self.all.len());
            let is_aliased =
                matches!(key, SpaceKey::Buffer(Resource::Memory(_)) | SpaceKey::Image(Resource::Memory(_)));
            self.all.push(Space {
                kind,
                starts_unwritten,
                is_aliased,
                granule: u32::from(kind == MemoryKind::Image),
            });
        }
        if let SpaceKey::Shared(variable) = key
            && starts_unwritten
            && !sanitize.policy.is_strict
            && shared_fill::can_fill(shader, variable)
        {
            self.filled.push(variable);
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

    /// None unless `root` is memory that invocations share and can write, through it or through another binding.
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
            StorageClass::StorageBuffer | StorageClass::Uniform => {
                self.resource_of(shader, root).map(SpaceKey::Buffer)
            }
            _ => None,
        }
    }

    fn alias_of(&self, variable: Id) -> Option<Alias> {
        *self.settings.pipeline.as_ref()?.aliases.get(&variable)?
    }

    fn resource_of(&self, shader: &Shader, variable: Id) -> Option<Resource> {
        if let Some(alias) = self.alias_of(variable) {
            return Some(Resource::Memory(alias.memory));
        }
        let in_pipeline =
            self.settings.pipeline.as_ref().and_then(|pipeline| pipeline.bindings.get(&variable));
        let (set, binding) =
            in_pipeline.map(|&binding| (0, binding)).or(shader.annotations.binding(variable))?;
        let is_a_buffer = shader.types().class_of(variable) != Some(StorageClass::UniformConstant);
        (!is_a_buffer || !usage::is_read_only(shader, variable)).then_some(Resource::Binding(set, binding))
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
        let is_array = matches!(key, SpaceKey::Buffer(_))
            && matches!(types.info(types.pointee_of(root)), TypeInfo::Array { .. });
        let mut steps = steps.to_vec();
        let descriptor = steps.first_mut().filter(|_| is_array).map(|first| {
            first.container = Id::NONE;
            first.index
        });
        let mut footprint = measure.footprint(&steps, types.pointee_of(pointer), parts)?;
        footprint.constant =
            footprint.constant.wrapping_add(self.alias_of(root).map_or(0, |alias| alias.offset));
        Some((key, descriptor, footprint))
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

    /// The space and the variable of an image that is watched.
    pub fn image_target(&self, shader: &Shader, provenance: &Provenance, image: Id) -> Option<(usize, Id)> {
        self.all.iter().find(|space| space.kind == MemoryKind::Image)?;
        let variable = image_variable(shader, provenance, image)?;
        Some((*self.watched.get(&SpaceKey::Image(self.resource_of(shader, variable)?))?, variable))
    }

    /// Its lines, and the bytes of each. None if a pipeline may still change them.
    pub fn size_of_tile(&self, shader: &Shader, tile: Tile) -> Option<(u32, u32)> {
        let value =
            |id: Id| self.constants.as_ref().and_then(|all| all.scalar(id)).or(shader.constants().bits(id));
        let [lines, length] = [tile.lines, tile.line_length].map(|id| u16::try_from(value(id)?).ok());
        Some((lines?.into(), u32::from(length?) * tile.component_bytes))
    }

    /// None for an instruction that is no atomic.
    pub fn atomic_use(
        &self,
        shader: &Shader,
        instruction: &Instruction,
        is_result_used: bool,
    ) -> Option<AtomicUse> {
        let atomic = view::Atomic::of(instruction)?;
        let observes = self.observers.contains(&instruction.result);
        Some(if observes { AtomicUse::Observes } else { atomics::use_of(shader, atomic, is_result_used) })
    }

    pub fn left_out_at(&self, instruction: &Instruction) -> impl Iterator<Item = (Check, &'static str)> {
        instruction.ids().filter_map(|id| self.left_out.get(&id)).flatten().copied()
    }

    pub fn may_hand_over(&self) -> bool {
        self.has_receipts && !self.all.is_empty() && self.settings.sanitize.checks.contains(Check::Race)
    }

    /// Whether a race may depend on a fence.
    pub fn may_need(&self, fence: Fence) -> bool {
        let matters = |space: &Space| {
            let kind = space.kind as usize;
            (fence.releases[kind] || fence.acquires[kind])
                && (self.has_receipts || !self.barriers_release[kind])
        };
        self.settings.sanitize.checks.contains(Check::Race) && self.all.iter().any(matters)
    }

    /// Whether an entry point's invocations can be told apart, and have anything to tell.
    pub fn can_follow(&self, entry: &EntryPoint) -> bool {
        entry.stage == Some(Stage::Compute)
            || (entry.stage == Some(Stage::Fragment) && self.settings.channel.ring().is_none())
    }
}

/// Those that an image, or a pointer to one, may have come from.
fn image_variables(shader: &Shader, provenance: &Provenance, image: Id) -> impl Iterator<Item = Id> {
    let mut sources = Vec::from_iter(provenance.sources_of([image]));
    sources.sort_unstable();
    let holds_images = |id: &Id| {
        let held = shader.types().info(shader.types().without_arrays(shader.types().pointee_of(*id)));
        shader.annotations.binding(*id).is_some()
            && matches!(held, TypeInfo::Image(_) | TypeInfo::SampledImage { .. })
    };
    sources.into_iter().filter(holds_images)
}

/// None unless it is surely one variable's, whose texels are told by their coordinates alone.
fn image_variable(shader: &Shader, provenance: &Provenance, image: Id) -> Option<Id> {
    let [variable] = Vec::from_iter(image_variables(shader, provenance, image))[..] else { return None };
    let held = match shader.types().info(shader.types().pointee_of(variable)) {
        TypeInfo::SampledImage { image } => shader.types().info(image),
        other => other,
    };
    matches!(held, TypeInfo::Image(ty) if !ty.multisampled).then_some(variable)
}
