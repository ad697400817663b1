//! Finds the floats that their author has kept above zero, as in `max(d, 1e-6)` and `1.0 + exp(x)`.

use super::scene::Scene;
use crate::ir::Shader;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, MathOp, Op};

/// Of the definitions that are followed back from a value.
const MOST_DEPTH: u32 = 6;

/// What holds of every component that is no NaN, from the least that can be said to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sign {
    Any,
    NotNegative,
    Positive,
}

pub fn is_positive(shader: &Shader, scene: &Scene, value: Id) -> bool {
    sign(shader, scene, value, MOST_DEPTH) == Sign::Positive
}

fn sign(shader: &Shader, scene: &Scene, value: Id, depth: u32) -> Sign {
    of_literal(shader, value).or_else(|| by_definition(shader, scene, value, depth)).unwrap_or(Sign::Any)
}

fn of_literal(shader: &Shader, value: Id) -> Option<Sign> {
    let sign_bit = 1 << (shader.types().shape_of(value)?.0.bits() - 1);
    let of_component = |bits: u64| match bits {
        0 => Sign::NotNegative,
        _ if bits < sign_bit => Sign::Positive,
        _ => Sign::Any,
    };
    shader.constants().component_bits(value)?.into_iter().map(of_component).min()
}

fn by_definition(shader: &Shader, scene: &Scene, value: Id, depth: u32) -> Option<Sign> {
    let (definition, depth) = (scene.uses.definition(value)?, depth.checked_sub(1)?);
    let of = |operand: Id| sign(shader, scene, operand, depth);
    if let Some((op, call)) = scene.math_op(definition).zip(view::Extended::of(definition)) {
        use MathOp::*;
        return match op {
            FAbs | Exp | Exp2 | Length | Distance => Some(Sign::NotNegative),
            Sqrt => Some(of(*call.arguments.first()?).max(Sign::NotNegative)),
            // Beside a NaN it may be the other operand, so only a literal is a floor.
            FMax | NMax => {
                let floor = call.arguments.iter().filter_map(|&operand| of_literal(shader, operand)).max();
                floor.max(call.arguments.iter().map(|&operand| of(operand)).min())
            }
            _ => None,
        };
    }
    match (definition.view(), definition.op(), &Vec::from_iter(definition.ids())[..]) {
        (View::Load(_), ..) => scene.uses.only_value_of(value).map(of),
        (View::Construct(construct), ..) => construct.parts.iter().map(|&part| of(part)).min(),
        (_, Op::FAdd, &[left, right]) => {
            let (left, right) = (of(left), of(right));
            (left.min(right) != Sign::Any).then_some(left.max(right))
        }
        (_, Op::FMul | Op::Dot, &[left, right]) if scene.uses.are_alike(left, right) => {
            Some(Sign::NotNegative)
        }
        // A product may underflow.
        (_, Op::FMul, &[left, right]) => Some(of(left).min(of(right)).min(Sign::NotNegative)),
        _ => None,
    }
}
