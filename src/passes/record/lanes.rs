//! Subgroup operations and derivatives, whose results come from other invocations too.

use super::Builder;
use super::program::{Lanes, Role, Step};
use super::values::operation_name;
use crate::ir::emit::Emitter;
use crate::spirv::view::View;
use crate::spirv::{GroupOperation, Id, Instruction, Op};

/// With its operand, and the id of its number if it has one.
fn lanes_of(instruction: &Instruction) -> Option<(Lanes, Id, Option<Id>)> {
    if let View::GroupArithmetic(arithmetic) = instruction.view() {
        let lanes = match arithmetic.operation.known() {
            Some(GroupOperation::Reduce | GroupOperation::ClusteredReduce) => Lanes::All,
            Some(GroupOperation::InclusiveScan) => Lanes::Inclusive,
            Some(GroupOperation::ExclusiveScan) => Lanes::Exclusive,
            _ => Lanes::Untraced,
        };
        return Some((lanes, arithmetic.value, arithmetic.cluster_size.filter(|_| lanes == Lanes::All)));
    }
    let ids = Vec::from_iter(instruction.ids());
    if instruction.is_derivative() {
        return Some((Lanes::Untraced, *ids.first()?, None));
    }
    let lanes = match instruction.op() {
        Op::GroupNonUniformAll
        | Op::GroupNonUniformAny
        | Op::GroupNonUniformAllEqual
        | Op::GroupNonUniformBallot => Lanes::All,
        Op::GroupNonUniformBroadcastFirst => Lanes::First,
        Op::GroupNonUniformBroadcast | Op::GroupNonUniformShuffle => Lanes::Chosen,
        Op::GroupNonUniformShuffleXor => Lanes::Xor,
        Op::GroupNonUniformShuffleUp => Lanes::Up,
        Op::GroupNonUniformShuffleDown => Lanes::Down,
        Op::GroupNonUniformQuadBroadcast => Lanes::ChosenInQuad,
        Op::GroupNonUniformQuadSwap => Lanes::SwappedInQuad,
        Op::GroupNonUniformRotateKHR => Lanes::Untraced,
        _ => return None,
    };
    // The first is the scope.
    Some((lanes, *ids.get(1)?, ids.get(2).copied()))
}

impl Builder<'_> {
    /// Says whether the instruction is one of those. Its event has the operand's scalars, and then the number.
    pub(super) fn cross_lanes(&mut self, e: &mut Emitter, instruction: &Instruction) -> bool {
        let Some((lanes, operand, number)) = lanes_of(instruction) else { return false };
        let lanes = if self.program.lane.is_some() { lanes } else { Lanes::Untraced };
        let (from, to) = (self.take(e, operand), self.take(e, instruction.result));
        let number = match number {
            Some(id) => self.take(e, id).first,
            None => self.constant(0),
        };
        let operands = self.program.registers_of(from).chain([number]).collect();
        let site =
            self.site_of(e, Role::Lanes(lanes), operation_name(e.shader, instruction), instruction.result);
        self.site_mut(site).is_hidden = true;
        self.step(Step::Gather { site, to, handles: None, operands });
        true
    }
}
