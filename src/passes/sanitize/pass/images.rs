//! The check `bounds` for a texel that is read or updated by its integer coordinates.
//!
//! Vulkan drops a write outside an image, and shaders count on that, so writes are left alone.

use super::events::Events;
use super::message_builder::MessageBuilder;
use super::places::CheckedPointers;
use super::reporter::{Fault, Reporter};
use super::scene::Scene;
use super::values::{all, and, as_word, count_of, not, push_if_safe, test};
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::ir::parts::{ImageType, TypeInfo};
use crate::passes::place_name::PlaceName;
use crate::passes::sanitize::Check;
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{Capability, Dim, Id, ImageOperands, Instruction, Op};

const CUBE_FACES: u32 = 6;

struct TexelAccess {
    image: Id,
    ty: ImageType,
    /// Of the image proper, without its layers.
    dimensions: u32,
    coordinate: Id,
    level: Option<Id>,
    offset: Option<Id>,
    sample: Option<Id>,
}

/// Pushes a read, a write, or the pointer that an atomic takes.
pub fn push(
    e: &mut Emitter,
    scene: &Scene,
    reporter: &mut Reporter,
    places: &mut CheckedPointers,
    events: &mut Events,
    instruction: Instruction,
) {
    let image = instruction.ids().next().unwrap_or_default();
    let is_tested = scene.checks.contains(Check::Bounds) && instruction.op() != Op::ImageWrite;
    let is_wanted = is_tested || events.watches_image(e.shader, scene, image);
    let Some(read) = is_wanted.then(|| TexelAccess::of(e, &instruction)).flatten() else {
        return e.push(instruction);
    };
    e.shader.preamble.require_capability(Capability::ImageQuery);
    let is_pointer = instruction.op() == Op::ImageTexelPointer;
    let (verb, spoils) =
        if is_pointer { (" is updated at ", Id::NONE) } else { (" is read at ", instruction.result) };
    let subject = MessageBuilder::default().name(e.shader, &name_of(e, scene, image)).text(verb);
    let mut require = |e: &mut Emitter, holds: Id, description: MessageBuilder| {
        if is_tested {
            let fails = not(e, holds);
            let fault = Fault::new(e, scene, Check::Bounds, fails, description);
            reporter.raise(e, scene, fault, spoils);
        }
        holds
    };

    let mut conditions: Vec<Id> = Vec::new();
    let mut level = read.has_levels().then(|| e.declare().const_u32(0));
    let numbered = [
        (read.level.filter(|_| read.has_levels()), Op::ImageQueryLevels, "level"),
        (read.sample.filter(|_| read.ty.multisampled), Op::ImageQuerySamples, "sample"),
    ];
    for (number, query, noun) in numbered {
        let Some(number) = number.filter(|&number| e.shader.constants().bits(number) != Some(0)) else {
            continue;
        };
        let (word, count) = (as_word(e, number), e.unary(query, Scalar::U32, 1, read.image));
        let exists = e.compare(Op::ULessThan, word, count);
        let description =
            subject.clone().text(&format!("{noun} ")).value(e.shader, number).text(", but it has ");
        conditions.push(require(e, exists, description.counted(e.shader, count, noun)));
        if query == Op::ImageQueryLevels {
            level = Some(e.select(exists, word, 0));
        }
    }
    let size = read.size(e, level);
    let texel = read.texel(e, count_of(e, size));
    let words = as_word(e, texel);
    let is_within = test(e, Op::ULessThan, words, size);
    let is_within = all(e, is_within);
    let description = subject.value(e.shader, texel).text(", but its size is ").value(e.shader, size);
    let is_within = require(e, is_within, description);
    let is_inside = conditions.into_iter().fold(is_within, |a, b| and(e, a, b));
    // Only the first level of an image can be bound for stores too.
    let is_at_first_level = level.map(|level| e.compare(Op::IEqual, level, 0));
    let is_listed = is_at_first_level.map_or(is_inside, |is_first| and(e, is_inside, is_first));
    events.texel(e, scene, reporter, &instruction, texel, is_listed);
    match is_tested {
        true if is_pointer => {
            places.texels.insert(instruction.result, is_inside);
            e.push(instruction);
        }
        true => push_if_safe(e, is_inside, instruction),
        false => e.push(instruction),
    }
}

impl TexelAccess {
    fn of(e: &mut Emitter, instruction: &Instruction) -> Option<Self> {
        let operands = Vec::from_iter(instruction.ids());
        let (image, coordinate, mask, rest) = match instruction.view() {
            View::ImageRead(read) => (read.image, read.coordinate, read.operands, read.rest),
            View::ImageFetch(fetch) => (fetch.image, fetch.coordinate, fetch.operands, fetch.rest),
            View::ImageChange(change) if instruction.op() == Op::ImageWrite => {
                (change.image, operands[1], None, &[][..])
            }
            View::ImageChange(change) => {
                let image = e.load(change.image);
                e.shader.annotations.copy_non_uniform(change.image, image);
                (image, operands[1], Some(ImageOperands::SAMPLE), &operands[2..])
            }
            _ => return None,
        };
        let TypeInfo::Image(ty) = e.types().info(e.types().of(image)) else { return None };
        let dimensions = match ty.dim? {
            Dim::Dim1D | Dim::DimBuffer => 1,
            Dim::Dim2D | Dim::DimRect | Dim::DimCube => 2,
            Dim::Dim3D => 3,
            _ => return None,
        };
        // The operands come in the order of their bits, and a read has none below these.
        let (mask, mut rest) = (mask.unwrap_or(ImageOperands::NONE), rest.iter().copied());
        let mut next_if = |bits: ImageOperands| mask.intersects(bits).then(|| rest.next()).flatten();
        let level = next_if(ImageOperands::LOD);
        let offset = next_if(ImageOperands::CONST_OFFSET | ImageOperands::OFFSET);
        let read =
            Self { image, ty, dimensions, coordinate, level, offset, sample: next_if(ImageOperands::SAMPLE) };
        let (scalar, count) = e.types().shape_of(coordinate)?;
        (matches!(scalar, Scalar::I32 | Scalar::U32) && count >= read.axes()).then_some(read)
    }

    fn is_cube(&self) -> bool {
        self.ty.dim == Some(Dim::DimCube)
    }

    fn axes(&self) -> u32 {
        self.dimensions + u32::from(self.ty.arrayed || self.is_cube())
    }

    fn has_levels(&self) -> bool {
        !self.ty.storage
            && !self.ty.multisampled
            && !matches!(self.ty.dim, Some(Dim::DimBuffer | Dim::DimRect))
    }

    /// Along each axis. A cube's last counts faces.
    fn size(&self, e: &mut Emitter, level: Option<Id>) -> Id {
        let count = self.dimensions + u32::from(self.ty.arrayed);
        let size = match level {
            Some(level) => {
                e.typed(Scalar::U32, count, Operation(Op::ImageQuerySizeLod, &[self.image, level]))
            }
            None => e.unary(Op::ImageQuerySize, Scalar::U32, count, self.image),
        };
        if !self.is_cube() {
            return size;
        }
        let cubes = if self.ty.arrayed { e.extract(size, 2) } else { e.declare().const_u32(1) };
        let parts = [e.extract(size, 0), e.extract(size, 1), e.binary(Op::IMul, cubes, CUBE_FACES)];
        e.typed(Scalar::U32, 3, view::Construct { parts: &parts })
    }

    /// With its offset, and with no more components than the image has axes.
    fn texel(&self, e: &mut Emitter, axes: u32) -> Id {
        if self.offset.is_none() && count_of(e, self.coordinate) == axes {
            return self.coordinate;
        }
        let component = |e: &mut Emitter, value: Id, axis: u32| {
            let scalar = if count_of(e, value) == 1 { value } else { e.extract(value, axis) };
            as_word(e, scalar)
        };
        let mut parts: Vec<Id> = Vec::new();
        for axis in 0..axes {
            let mut part = component(e, self.coordinate, axis);
            if let Some(offset) = self.offset.filter(|_| axis < self.dimensions) {
                let shift = component(e, offset, axis);
                part = e.binary(Op::IAdd, part, shift);
            }
            parts.push(e.unary(Op::Bitcast, Scalar::I32, 1, part));
        }
        if axes == 1 { parts[0] } else { e.typed(Scalar::I32, axes, view::Construct { parts: &parts }) }
    }
}

/// Of an image, or of a pointer to one.
pub fn name_of(e: &Emitter, scene: &Scene, image: Id) -> PlaceName {
    match scene.uses.definition(image).map(Instruction::view) {
        _ if e.types().class_of(image).is_some() => scene.name(e.shader, image),
        Some(View::Load(load)) => scene.name(e.shader, load.pointer),
        Some(View::ImageOf(view::ImageOf { sampled_image: source }))
        | Some(View::SampledImage(view::SampledImage { image: source, .. }))
        | Some(View::CopyValue(view::CopyValue { source })) => name_of(e, scene, source),
        _ => PlaceName::of_value(e.shader, image, None),
    }
}
