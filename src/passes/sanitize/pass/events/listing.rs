//! Makes the event of each kind of access: through a pointer, to a texel, and to a cooperative matrix's tile.

use super::spaces::AccessedRange;
use super::{Events, access, atomics, fences};
use crate::buffer::layout::WORD_BYTES;
use crate::ir::Shader;
use crate::ir::emit::{Emitter, IntoId};
use crate::passes::sanitize::catalog::{
    Access, AtomicUse, EventKind, IndexSource, Needs, PlaceTemplate, Signal,
};
use crate::passes::sanitize::pass::places::Reach;
use crate::passes::sanitize::pass::reporter::Reporter;
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::uses::Gate;
use crate::passes::sanitize::pass::values::{as_word, count_of};
use crate::passes::sanitize::{Check, layout};
use crate::spirv::{Id, Instruction, Op, StorageClass, view};

/// No image is wider.
const ROW_TEXELS: u32 = 1 << 16;

/// The rows or columns of a cooperative matrix in an array.
#[derive(Clone, Copy)]
pub struct Tile {
    pub lines: Id,
    /// In components.
    pub line_length: Id,
    /// In the array's elements.
    pub stride: Id,
    pub component_bytes: u32,
    pub element_bytes: u32,
}

/// An access that is only a read so far, with the words that say where it goes.
#[derive(Clone)]
pub struct Located {
    access: Access,
    offset: Id,
    /// Its region, and a tile's stride.
    second_pair: Option<[Id; 2]>,
}

impl Events<'_> {
    /// Lists a load, a store or an atomic that is about to be pushed. Says whether it may read shared memory's fill.
    pub fn access(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        reach: &Reach,
        instruction: &Instruction,
    ) -> bool {
        if let Some(located) = self.texel_pointers.get(&reach.pointer).cloned() {
            self.list(e, scene, located, instruction, None);
            return false;
        }
        let is_load = instruction.op() == Op::Load;
        let parts = is_load.then(|| scene.uses.parts_used(e.shader, instruction.result)).flatten();
        let Some(target) =
            self.spaces.target(e.shader, reach.place.root, &reach.place.steps, reach.pointer, parts)
        else {
            if let Some(signal) =
                self.signal(e.shader, scene, instruction).filter(|_| self.spaces.may_hand_over())
            {
                let head = self.add(e, scene, EventKind::Signal(signal));
                self.write_signal(e, &[head, head]);
            }
            return false;
        };
        self.note_watched(e, scene, reporter, target.space);

        let gates = is_load.then(|| scene.uses.gates(instruction.result)).flatten();
        let gate = match gates.as_deref() {
            Some([gate]) if scene.uses.are_adjacent(instruction.result, gate.last) => Some(gate.clone()),
            _ => None,
        };
        let space = &self.spaces.all[target.space];
        let is_filled = self.sink.is_some() && self.spaces.filled.contains(&reach.place.root);
        let mut needs = access::needs(e.shader, scene, instruction);
        if gates.is_some() && gate.is_none() && space.starts_unwritten && !is_filled && !scene.is_strict() {
            needs = Needs::Unknown;
        }
        let may_be_stale = atomics::may_be_stale(e.shader, scene, instruction);
        let may_share_an_event = gates.is_none() && parts.is_none() && !may_be_stale;
        if let Some(stored_through) = scene.uses.update_of(instruction).filter(|_| may_share_an_event) {
            self.updates.insert(stored_through, needs);
            return false;
        }
        let mut located = self.locate(e, scene, reach, target, instruction);
        located.access.atomic = may_be_stale.then_some(AtomicUse::Synchronizes);
        located.access.waits_for_use = is_filled && is_load;
        located.access.needs = needs;
        if let Some(needs) = self.updates.remove(&reach.pointer) {
            (located.access.needs, located.access.writes) = (needs, true);
        }
        self.list(e, scene, located, instruction, gate);
        is_filled && is_load && needs != Needs::Nothing
    }

    fn locate(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reach: &Reach,
        target: AccessedRange,
        instruction: &Instruction,
    ) -> Located {
        self.note_granule(e.shader, reach, &target);
        let (offset, region) = access::position(e, reach, &target);
        let access = Access {
            has_region: region.is_some(),
            is_coherent: access::is_coherent(e.shader, reach, instruction),
            ..Access::read(
                target.space,
                access::template(e.shader, scene, reach, &target),
                target.footprint.runs,
            )
        };
        Located { access, offset, second_pair: region.map(|region| [region; 2]) }
    }

    /// An access that already `writes` is the store of an update.
    fn list(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        located: Located,
        instruction: &Instruction,
        gate: Option<Gate>,
    ) {
        let Located { mut access, offset, second_pair } = located;
        let stored = match instruction.op() {
            Op::Store if !access.writes => instruction.ids().nth(1),
            Op::AtomicStore => instruction.ids().last(),
            Op::ImageWrite => instruction.ids().nth(2),
            _ => None,
        };
        if let Some(atomic) = view::Atomic::of(instruction) {
            (access.reads, access.writes) = (atomic.reads(), atomic.writes());
            access.atomic =
                self.spaces.atomic_use(e.shader, instruction, scene.uses.is_used(instruction.result));
            access.signal = self.signal(e.shader, scene, instruction);
        } else if stored.is_some() {
            (access.reads, access.writes) = (false, true);
        }
        let may_be_waiting = access.signal.is_some_and(|signal| signal.receives);
        let head = self.add(e, scene, EventKind::Access(access));
        let first = stored.map_or(head, |value| {
            let hash = access::hash(e, value);
            let kept = e.binary(Op::BitwiseAnd, hash, !self.spaces.head_mask);
            e.binary(Op::BitwiseOr, kept, head)
        });
        let words = Vec::from_iter([first, offset].into_iter().chain(second_pair.into_iter().flatten()));
        match gate {
            Some(gate) => self.waiting.entry(gate.last).or_default().push((words, gate)),
            None if may_be_waiting => self.write_signal(e, &words),
            None => self.write(e, &words),
        }
    }

    /// Whether accesses to an image, or through a pointer to one, are listed.
    pub fn watches_image(&self, shader: &Shader, scene: &Scene, image: Id) -> bool {
        self.spaces.image_target(shader, scene.provenance, image).is_some()
    }

    /// Lists a read or a write of a texel. For the pointer to one, that waits for its atomic.
    pub fn texel(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        instruction: &Instruction,
        coordinate: Id,
        is_inside: Id,
    ) {
        let image = instruction.ids().next().unwrap_or_default();
        let Some((space, variable)) = self.spaces.image_target(e.shader, scene.provenance, image) else {
            return;
        };
        self.note_watched(e, scene, reporter, space);
        let (words, axes) = (as_word(e, coordinate), count_of(e, coordinate));
        let parts =
            if axes == 1 { vec![words] } else { (0..axes).map(|axis| e.extract(words, axis)).collect() };
        let row = parts.get(1).map(|&row| e.binary(Op::IMul, row, ROW_TEXELS));
        let offset = row.map_or(parts[0], |row| e.binary(Op::IAdd, row, parts[0]));

        let indices = [IndexSource::Region, IndexSource::Stride(ROW_TEXELS), IndexSource::Stride(1)]
            [3 - axes as usize..]
            .to_vec();
        let mut pieces = vec![scene.name(e.shader, variable).spelled() + "["];
        pieces.extend((1..axes).map(|_| "][".to_owned()).chain(["]".to_owned()]));
        let access = Access {
            has_region: axes > 2,
            is_coherent: access::is_coherent_image(e.shader, variable, instruction),
            ..Access::read(
                space,
                PlaceTemplate { pieces, indices, constant: 0 },
                std::iter::once(0..1).collect(),
            )
        };
        let offset = e.select(is_inside, offset, layout::NO_OFFSET);
        let located = Located { access, offset, second_pair: parts.get(2).map(|&layer| [layer; 2]) };
        match instruction.op() {
            Op::ImageTexelPointer => _ = self.texel_pointers.insert(instruction.result, located),
            _ => self.list(e, scene, located, instruction, None),
        }
    }

    /// Lists a load or a store of a cooperative matrix, in the first lane of its subgroup alone.
    pub fn tile(
        &mut self,
        e: &mut Emitter,
        scene: &Scene,
        reporter: &mut Reporter,
        (reach, tile): (&Reach, Tile),
        instruction: &Instruction,
        load_lane: impl FnOnce(&mut Emitter) -> Id,
    ) {
        let place = &reach.place;
        let Some(mut target) = self.spaces.target(e.shader, place.root, &place.steps, reach.pointer, None)
        else {
            return;
        };
        let Some((lines, line_bytes)) = self.spaces.size_of_tile(e.shader, tile) else { return };
        self.note_watched(e, scene, reporter, target.space);
        // Shared memory is measured in scalars.
        let element = target.footprint.runs.last().map_or(1, |run| run.end);
        target.footprint.runs =
            std::iter::once(0..(line_bytes * element).div_ceil(tile.element_bytes)).collect();
        self.spaces.all[target.space].note_granule([element]);

        let mut located = self.locate(e, scene, reach, target, instruction);
        let (lane, elements) = (load_lane(e), as_word(e, tile.stride));
        let (is_first, stride) = (e.compare(Op::IEqual, lane, 0), e.binary(Op::IMul, elements, element));
        located.offset = e.select(is_first, located.offset, layout::NO_OFFSET);
        located.second_pair =
            Some([located.second_pair.map_or_else(|| 0.into_id(e), |pair| pair[0]), stride]);
        let reads = instruction.op() == Op::CooperativeMatrixLoadKHR;
        let needs = match reads {
            true if scene.is_strict() => Needs::All,
            true => Needs::Unknown,
            false => Needs::Nothing,
        };
        located.access = Access {
            reads,
            writes: !reads,
            has_region: true,
            tile_lines: Some(lines),
            needs,
            ..located.access
        };
        self.list(e, scene, located, instruction, None);
    }

    fn note_granule(
        &mut self,
        shader: &Shader,
        reach: &Reach,
        AccessedRange { space, footprint, .. }: &AccessedRange,
    ) {
        // A reference may point at any scalar.
        let start = if access::is_by_reference(shader, reach) {
            footprint.least_size.min(WORD_BYTES)
        } else {
            footprint.constant
        };
        let strides = footprint.terms.iter().map(|term| term.stride);
        let edges = footprint.runs.iter().flat_map(|run| [run.start, run.end]);
        self.spaces.all[*space].note_granule(strides.chain(edges).chain([start]));
    }

    /// Says what is not known of an access to watched memory.
    fn note_watched(&self, e: &Emitter, scene: &Scene, reporter: &mut Reporter, space: usize) {
        self.tell_of_gap(e, scene, reporter);
        if !self.spaces.all[space].is_shared() && scene.settings.pipeline.is_none() {
            let text = "races between workgroups, and between two bindings of one buffer, which `run` finds in a capture";
            reporter.leave_out(e, scene, Check::Race, text);
        }
    }

    fn signal(&self, shader: &Shader, scene: &Scene, instruction: &Instruction) -> Option<Signal> {
        let (atomic, is_used) = (view::Atomic::of(instruction)?, scene.uses.is_used(instruction.result));
        let observes = self.spaces.atomic_use(shader, instruction, is_used) == Some(AtomicUse::Observes);
        Some(Signal {
            sends: atomic.writes() && self.spaces.has_receipts,
            receives: atomic.reads() && is_used && !observes,
            crosses_groups: shader.types().class_of(atomic.pointer) != Some(StorageClass::Workgroup),
            fence: fences::of(shader, instruction),
        })
    }
}
