//! Tells a shader inside a program which command it runs in.
//!
//! The layer pushes that word as a push constant, past the shader's own. Where there is no room for it, the ring's
//! header has it while the command runs.

use rustc_hash::{FxHashMap, FxHashSet};

use super::WordBufferDeclaration;
use crate::Result;
use crate::buffer::ring::layout;
use crate::format::Scalar;
use crate::ir::analysis::{ConstantValues, usage};
use crate::ir::emit::Emitter;
use crate::ir::layout::Layouts;
use crate::ir::parts::TypeInfo;
use crate::ir::{EntryPoint, Shader, variables};
use crate::passes::invocation::at_each_start;
use crate::passes::{Context, Progress, Settings};
use crate::spirv::view::{self, View};
use crate::spirv::{Capability, Decoration, Id, Instruction, Intrinsic, Op, StorageClass};

/// The word of the running command, as `layout::command_word` makes it. Outside a program there is none.
pub fn load(e: &mut Emitter, settings: &Settings) -> Id {
    match settings.channel.ring() {
        Some(_) => e.typed(Scalar::U32, 1, Intrinsic::LoadCommand),
        None => e.declare().const_u32(layout::UNKNOWN_COMMAND),
    }
}

/// `condition`, and that the command is one of those that are chosen, if only some are.
pub fn and_is_chosen(e: &mut Emitter, settings: &Settings, condition: Id) -> Id {
    if !settings.channel.ring().is_some_and(|ring| ring.chooses_commands) {
        return condition;
    }
    let word = load(e, settings);
    let is_known_and_not_silent = e.compare(Op::SGreaterThan, word, 0);
    e.binary(Op::LogicalAnd, condition, is_known_and_not_silent)
}

fn loads_command(one: &Instruction) -> bool {
    one.intrinsic() == Some(Intrinsic::LoadCommand)
}

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let Some(ring) = context.settings.channel.ring() else { return Ok(false) };
    if !shader.functions.instructions().any(loads_command) {
        return Ok(false);
    }
    let offset = ring.command_word.filter(|&offset| has_room(shader, offset));
    let pushed = offset.map(|offset| declare_pushed_word(shader, offset)).transpose()?;
    let header = WordBufferDeclaration::new(shader, context.settings)?;
    context.products.asks_for_command = true;
    context.products.fills_push_constants = pushed.is_none();
    shader.rewrite_where(loads_command, |e, load| {
        let (ring, unknown) = (header.open(e), e.declare().const_u32(layout::UNKNOWN_COMMAND));
        let [stated, contested] = [layout::COMMAND, layout::IS_COMMAND_CONTESTED].map(|offset| {
            let pointer = ring.word(e, offset, 0);
            ring.load(e, pointer)
        });
        let is_contested = e.compare(Op::INotEqual, contested, 0);
        let from_header = e.select(is_contested, unknown, stated);
        let from_push = pushed.map_or(unknown, |variable| e.load(variable));
        let is_stated = e.compare(Op::INotEqual, stated, unknown);
        let source = e.select(is_stated, from_header, from_push);
        e.push(Instruction::value(load.ty, load.result, view::CopyValue { source }));
        Ok(())
    })
}

fn push_blocks(shader: &Shader) -> Vec<Id> {
    let blocks = shader.globals.variables().filter(|one| one.class == Some(StorageClass::PushConstant));
    blocks.map(|variable| variable.id).collect()
}

/// Whether each block of push constants can be given one more member, at `offset`.
pub fn has_room(shader: &Shader, offset: u32) -> bool {
    let blocks = push_blocks(shader);
    if blocks.is_empty() {
        return true;
    }
    // Nothing may lie in the padding after a struct or an array, which is wider with 64-bit numbers.
    let is_wide =
        [Capability::Float64, Capability::Int64].iter().any(|&one| shader.preamble.has_capability(one));
    let alignment = if is_wide { 32 } else { 16 };
    let constants = ConstantValues::fixed(shader);
    let ends_in_time = |&block: &Id| {
        let ty = shader.types().pointee_of(block);
        let layout = Layouts::new(shader, &constants).of(ty).ok().filter(|own| own.runtime_array().is_none());
        matches!(shader.types().info(ty), TypeInfo::Struct(_))
            && layout.is_some_and(|layout| layout.size.next_multiple_of(alignment) <= offset.into())
    };
    let can_be_redirected = |one: &Instruction| match one.view() {
        View::AccessChain(chain) if chain.element.is_none() && !chain.indices.is_empty() => true,
        View::Load(_) => true,
        _ => one.is_of_set(&shader.globals.debug_sets()),
    };
    let mut users = shader.functions.instructions().filter(|one| one.ids().any(|id| blocks.contains(&id)));
    blocks.iter().all(ends_in_time) && users.all(can_be_redirected)
}

/// A block of push constants that ends with the command's word.
#[derive(Clone, Copy)]
struct Extended {
    variable: Id,
    own_members: u32,
}

/// Gives a private variable that each entry point fills from its own block, since it may use only one.
fn declare_pushed_word(shader: &mut Shader, offset: u32) -> Result<Id> {
    let originals = push_blocks(shader);
    let block_of = |entry: &EntryPoint| {
        let used = usage::variables(shader, entry).into_iter().map(|variable| variable.id);
        (entry.function, used.into_iter().find(|id| originals.contains(id)))
    };
    let block_by_entry: FxHashMap<Id, Option<Id>> = shader.entries.all().iter().map(block_of).collect();
    let mut extended: FxHashMap<Option<Id>, Extended> = FxHashMap::default();
    for entry in shader.entries.all() {
        let original = block_by_entry[&entry.function];
        let block = *extended.entry(original).or_insert_with(|| extend(shader, original, offset));
        variables::expose(shader, &entry, block.variable);
    }
    redirect(shader, &extended)?;
    variables::hide(shader, &FxHashSet::from_iter(originals));

    let unknown = shader.declare().const_u32(layout::UNKNOWN_COMMAND);
    let private = variables::add_private(shader, "printf_command", unknown);
    at_each_start(
        shader,
        |_| true,
        |e, entry, _| {
            let Extended { variable, own_members } = extended[&block_by_entry[&entry.function]];
            let (word, member) = (e.declare().scalar_type(Scalar::U32), e.declare().const_u32(own_members));
            let pointer_type = e.declare().pointer_type(StorageClass::PushConstant, word);
            let pointer = e
                .value(pointer_type, view::AccessChain { base: variable, element: None, indices: &[member] });
            // So that a small number which the program has left there names no command.
            let mixed = e.load(pointer);
            let word = e.binary(Op::BitwiseXor, mixed, layout::MIXER);
            e.store(private, word);
        },
    )?;
    Ok(private)
}

fn extend(shader: &mut Shader, original: Option<Id>, offset: u32) -> Extended {
    let own_type = original.map_or(Id::NONE, |variable| shader.types().pointee_of(variable));
    let mut members = match shader.types().info(own_type) {
        TypeInfo::Struct(members) => members.to_vec(),
        _ => Vec::new(),
    };
    let own_members = members.len();
    members.push(shader.declare().scalar_type(Scalar::U32));
    let ty = shader.declare().ty(view::TypeStruct { members: &members });
    shader.annotations.decorate(ty, Decoration::Block, &[]);
    for member in 0..own_members {
        for (decoration, value) in shader.annotations.all((own_type, member)).to_vec() {
            let parameters: &[u32] = match decoration {
                Decoration::Offset | Decoration::MatrixStride => &[value],
                Decoration::RowMajor | Decoration::ColMajor => &[],
                _ => continue,
            };
            shader.annotations.decorate((ty, member), decoration, parameters);
        }
    }
    shader.annotations.decorate((ty, own_members), Decoration::Offset, &[offset]);
    let variable = shader.declare().variable(StorageClass::PushConstant, ty, None);
    Extended { variable, own_members: own_members as u32 }
}

/// Makes the shader's code read the extended blocks. The originals stay, unused, for its debug information.
fn redirect(shader: &mut Shader, extended: &FxHashMap<Option<Id>, Extended>) -> Result<Progress> {
    let block_of = |one: &Instruction| match one.view() {
        View::AccessChain(view::AccessChain { base, .. }) | View::Load(view::Load { pointer: base, .. }) => {
            extended.get(&Some(base)).copied()
        }
        _ => None,
    };
    shader.rewrite_where(
        |one| block_of(one).is_some(),
        |e, mut instruction| {
            let Extended { variable, own_members } = block_of(&instruction).expect("it was tested");
            match instruction.clone().view() {
                View::AccessChain(chain) => instruction.set(view::AccessChain { base: variable, ..chain }),
                _ => {
                    let whole = e.load(variable);
                    let members = Vec::from_iter((0..own_members).map(|member| e.extract(whole, member)));
                    let source = e.construct(instruction.ty, &members);
                    instruction.set(view::CopyValue { source });
                }
            }
            e.push(instruction);
            Ok(())
        },
    )
}
