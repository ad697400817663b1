//! Describes one access to watched memory for the host, and works out the words of its event.

use super::spaces::AccessedRange;
use crate::ir::Shader;
use crate::ir::analysis::Step;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::printf::record_part;
use crate::passes::channel::pack::pack_value;
use crate::passes::sanitize::catalog::{IndexSource, Needs, PlaceTemplate};
use crate::passes::sanitize::layout;
use crate::passes::sanitize::pass::places::Reach;
use crate::passes::sanitize::pass::scene::Scene;
use crate::passes::sanitize::pass::values::as_word;
use crate::spirv::view::{self, View};
use crate::spirv::{Decoration, Id, ImageOperands, Instruction, Op, StorageClass};

/// Of a stored value, to tell it from others.
const MOST_HASHED_WORDS: usize = 64;
const HASH_FACTOR: u32 = 0x9e37_79b1;

pub fn is_by_reference(shader: &Shader, reach: &Reach) -> bool {
    shader.types().class_of(reach.pointer) == Some(StorageClass::PhysicalStorageBuffer)
}

/// The offset, and the region if there is one.
pub fn position(e: &mut Emitter, reach: &Reach, target: &AccessedRange) -> (Id, Option<Id>) {
    let (offset, region) = match reach.located {
        Some(located) => (located.offset, Some(located.buffer)),
        None => {
            let mut offset = target.footprint.constant.into_id(e);
            for term in &target.footprint.terms {
                let index = as_word(e, term.index);
                let distance = e.binary(Op::IMul, index, term.stride);
                offset = e.binary(Op::IAdd, offset, distance);
            }
            (offset, target.descriptor.map(|index| as_word(e, index)))
        }
    };
    (reach.is_inside.map_or(offset, |is_inside| e.select(is_inside, offset, layout::NO_OFFSET)), region)
}

/// One word has the same hash however often it is repeated, so that filling memory in pieces of two
/// sizes writes one value.
pub fn hash(e: &mut Emitter, value: Id) -> Id {
    let mut words: Vec<Id> = Vec::new();
    pack_first_words(e, value, &mut words);
    let Some((&first, rest)) = words.split_first() else { return 0.into_id(e) };
    let mut of_rest = 0.into_id(e);
    for &word in rest {
        let difference = e.binary(Op::ISub, word, first);
        let sum = e.binary(Op::IAdd, of_rest, difference);
        let product = e.binary(Op::IMul, sum, HASH_FACTOR);
        let high_bits = e.binary(Op::ShiftRightLogical, product, 15);
        of_rest = e.binary(Op::BitwiseXor, product, high_bits);
    }
    // Only its high bits are kept, so each bit must reach those.
    let sum = e.binary(Op::IAdd, first, of_rest);
    e.binary(Op::IMul, sum, HASH_FACTOR)
}

fn pack_first_words(e: &mut Emitter, value: Id, words: &mut Vec<Id>) {
    let ty = e.types().of(value);
    if record_part(e.types(), ty).is_some() {
        return pack_value(e, value, words);
    }
    for index in 0..e.types().child_count(ty).unwrap_or(0) as u32 {
        if words.len() < MOST_HASHED_WORDS {
            let part = e.extract(value, index);
            pack_first_words(e, part, words);
        }
    }
}

pub fn template(shader: &Shader, scene: &Scene, reach: &Reach, target: &AccessedRange) -> PlaceTemplate {
    let source_of = |depth: usize| match target.footprint.terms.iter().find(|term| term.depth == depth) {
        _ if is_by_reference(shader, reach) => IndexSource::Unknown,
        Some(term) => IndexSource::Stride(term.stride),
        None if depth == 0 && target.descriptor.is_some() => IndexSource::Region,
        None => IndexSource::Unknown,
    };
    let is_variable = |(_, step): &(usize, Step)| shader.constants().bits(step.index).is_none();
    let steps = scene.provenance.path(reach.pointer).steps.into_iter().enumerate();
    PlaceTemplate {
        pieces: scene.name(shader, reach.pointer).pieces(),
        indices: steps.filter(is_variable).map(|(depth, _)| source_of(depth)).collect(),
        constant: target.footprint.constant,
    }
}

/// Whether the author has said that other workgroups may see it.
pub fn is_coherent(shader: &Shader, reach: &Reach, instruction: &Instruction) -> bool {
    let is_marked_member = |step: &Step| {
        let member = shader.constants().bits(step.index);
        member.is_some_and(|member| is_marked(shader.annotations.all((step.container, member as usize))))
    };
    let is_marked_access = match instruction.view() {
        View::Load(view::Load { access, .. }) | View::Store(view::Store { access, .. }) => {
            access.non_private || access.volatile
        }
        _ => false,
    };
    is_marked_access
        || is_marked(shader.annotations.all(reach.place.root))
        || reach.place.steps.iter().any(is_marked_member)
}

/// As [`is_coherent`], for an access to a texel of a variable.
pub fn is_coherent_image(shader: &Shader, variable: Id, instruction: &Instruction) -> bool {
    let operands = match instruction.view() {
        View::ImageRead(read) => read.operands,
        // A write's follow its coordinate and its texel.
        View::ImageChange(change) if instruction.op() == Op::ImageWrite => {
            change.rest.get(2).map(|&bits| ImageOperands::from_bits_truncate(bits))
        }
        _ => None,
    };
    operands
        .is_some_and(|own| own.intersects(ImageOperands::NON_PRIVATE_TEXEL | ImageOperands::VOLATILE_TEXEL))
        || is_marked(shader.annotations.all(variable))
}

fn is_marked(decorations: &[(Decoration, u32)]) -> bool {
    decorations.iter().any(|(one, _)| matches!(one, Decoration::Coherent | Decoration::Volatile))
}

/// How much of what an access covers the shader can be seen to use.
pub fn needs(shader: &Shader, scene: &Scene, instruction: &Instruction) -> Needs {
    let users = scene.uses.users(instruction.result);
    match (instruction.view(), shader.types().shape(instruction.ty)) {
        (View::Store(_), _) => Needs::Nothing,
        (View::Atomic(atomic), _) if atomic.op == Op::AtomicExchange && users.clone().next().is_none() => {
            Needs::Nothing
        }
        (View::Atomic(atomic), _) => {
            if atomic.reads() {
                Needs::All
            } else {
                Needs::Nothing
            }
        }
        (View::Load(load), _) if users.clone().all(|user| fills_in_parts(scene, load.pointer, user)) => {
            Needs::Nothing
        }
        (_, Some((_, 1))) => Needs::All,
        (_, Some(_)) if users.clone().any(|user| user.op() != Op::Store) => Needs::All,
        _ => Needs::Some,
    }
}

/// Whether `user` puts new parts into what was loaded, only to store it back.
fn fills_in_parts(scene: &Scene, pointer: Id, user: &Instruction) -> bool {
    let is_stored_back = |next: &Instruction| {
        let store = view::Store::of(next);
        store.is_some_and(|store| scene.provenance.path(store.pointer) == scene.provenance.path(pointer))
    };
    let mut next_users = scene.uses.users(user.result);
    let is_filling = matches!(user.op(), Op::VectorShuffle | Op::CompositeInsert | Op::VectorInsertDynamic);
    is_filling && next_users.all(|next| is_stored_back(next) || fills_in_parts(scene, pointer, next))
}
