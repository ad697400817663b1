//! What an instruction writes to memory, and where.

use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::ir::parts::Types;
use crate::spirv::view::{self, Operation, View};
use crate::spirv::{Id, Instruction, Op, StorageClass};

pub struct Write {
    pub pointer: Id,
    /// The type of the value.
    pub ty: Id,
}

/// None if the instruction writes nothing. A variable's initializer counts as a write.
pub fn write_of(types: Types, instruction: &Instruction) -> Option<Write> {
    let pointer = match instruction.view() {
        // The pointer may be untyped.
        View::Store(store) => return Some(Write { pointer: store.pointer, ty: types.of(store.value) }),
        View::Variable(variable) if variable.initializer.is_some() => instruction.result,
        View::CopyMemory(copy) => copy.target,
        View::Atomic(atomic) if atomic.writes() => atomic.pointer,
        _ => return None,
    };
    Some(Write { pointer, ty: types.pointee_of(pointer) })
}

/// The value that an instruction has just written, if it can be had.
pub fn written_value(e: &mut Emitter, instruction: &Instruction) -> Option<Id> {
    match instruction.view() {
        View::Store(store) => Some(store.value),
        View::Variable(variable) => variable.initializer,
        View::CopyMemory(copy) => {
            // A load through a buffer reference would have to know its alignment.
            let is_physical = e.types().class_of(copy.target) == Some(StorageClass::PhysicalStorageBuffer);
            (!is_physical).then(|| e.load(copy.target))
        }
        View::Atomic(atomic) => left_by_atomic(e, atomic, instruction.result),
        _ => None,
    }
}

/// It is worked out from the `old` value, since another invocation may already have changed the memory.
fn left_by_atomic(e: &mut Emitter, atomic: view::Atomic, old: Id) -> Option<Id> {
    let operand = match atomic.op {
        Op::AtomicIIncrement | Op::AtomicIDecrement => {
            let (scalar, _) = e.types().shape_of(old)?;
            e.declare().constant(scalar, 1)
        }
        _ => atomic.value?,
    };
    let combined = |e: &mut Emitter, op: Op| Some(e.binary(op, old, operand));
    // The operand where `old` compares so with `against`, and otherwise `old`.
    let replaced_if = |e: &mut Emitter, comparison: Op, against: Id| {
        let (_, count) = e.types().shape_of(old)?;
        let replaces = e.typed(Scalar::Bool, count, Operation(comparison, &[old, against]));
        Some(e.select(replaces, operand, old))
    };
    match atomic.op {
        Op::AtomicStore | Op::AtomicExchange => Some(operand),
        Op::AtomicIAdd | Op::AtomicIIncrement => combined(e, Op::IAdd),
        Op::AtomicISub | Op::AtomicIDecrement => combined(e, Op::ISub),
        Op::AtomicFAddEXT => combined(e, Op::FAdd),
        Op::AtomicAnd => combined(e, Op::BitwiseAnd),
        Op::AtomicOr => combined(e, Op::BitwiseOr),
        Op::AtomicXor => combined(e, Op::BitwiseXor),
        Op::AtomicCompareExchange => replaced_if(e, Op::IEqual, atomic.comparator?),
        Op::AtomicSMin => replaced_if(e, Op::SGreaterThan, operand),
        Op::AtomicUMin => replaced_if(e, Op::UGreaterThan, operand),
        Op::AtomicFMinEXT => replaced_if(e, Op::FOrdGreaterThan, operand),
        Op::AtomicSMax => replaced_if(e, Op::SLessThan, operand),
        Op::AtomicUMax => replaced_if(e, Op::ULessThan, operand),
        Op::AtomicFMaxEXT => replaced_if(e, Op::FOrdLessThan, operand),
        _ => None,
    }
}
