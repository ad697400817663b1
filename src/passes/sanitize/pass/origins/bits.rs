//! Words whose bits each stand for an origin.

use crate::format::Scalar;
use crate::ir::emit::{Emitter, IntoId};
use crate::ir::{Shader, variables};
use crate::spirv::{Id, Op};

/// A number for each bit of a word, each of which is set once. A private variable holds one binary digit of them all.
pub struct NumberByBit(Vec<Id>);

impl NumberByBit {
    /// For numbers below `count`.
    pub fn declare(shader: &mut Shader, name: &str, count: u32) -> Self {
        let zero = shader.declare().const_u32(0);
        Self(
            (0..count.next_power_of_two().ilog2())
                .map(|_| variables::add_private(shader, name, zero))
                .collect(),
        )
    }

    pub fn set(&self, e: &mut Emitter, bits: Id, number: Id) {
        for (&variable, digit) in self.0.iter().zip(0..) {
            match e.shader.constants().bits(number) {
                Some(known) if known >> digit & 1 == 0 => {}
                Some(_) => add_bits(e, variable, bits),
                None => {
                    let own_digit = e.binary(Op::BitwiseAnd, number, 1 << digit);
                    let is_one = e.compare(Op::INotEqual, own_digit, 0);
                    let own = e.select(is_one, bits, 0);
                    add_bits(e, variable, own);
                }
            }
        }
    }

    pub fn get(&self, e: &mut Emitter, bit: Id) -> Id {
        let mut number = 0.into_id(e);
        for (&variable, digit) in self.0.iter().zip(0..) {
            let is_zero = lacks(e, variable, bit);
            let own = e.select(is_zero, 0, 1 << digit);
            number = e.binary(Op::BitwiseOr, number, own);
        }
        number
    }
}

pub fn lacks(e: &mut Emitter, variable: Id, bit: Id) -> Id {
    let bits = e.load(variable);
    let own = e.binary(Op::BitwiseAnd, bits, bit);
    e.compare(Op::IEqual, own, 0)
}

pub fn add_bits(e: &mut Emitter, variable: Id, more: Id) {
    let bits = e.load(variable);
    let both = e.binary(Op::BitwiseOr, bits, more);
    e.store(variable, both);
}

/// `bits`, less those that a variable has.
pub fn less(e: &mut Emitter, bits: Id, variable: Id) -> Id {
    let others = e.load(variable);
    let mask = e.unary(Op::Not, Scalar::U32, 1, others);
    e.binary(Op::BitwiseAnd, bits, mask)
}

pub fn lowest_bit(e: &mut Emitter, bits: Id) -> Id {
    let negated = e.binary(Op::ISub, 0, bits);
    e.binary(Op::BitwiseAnd, bits, negated)
}

pub fn number_of(e: &mut Emitter, bit: Id) -> Id {
    let (below, is_none) = (e.binary(Op::ISub, bit, 1), e.compare(Op::IEqual, bit, 0));
    let count = e.unary(Op::BitCount, Scalar::U32, 1, below);
    e.select(is_none, 0, count)
}
