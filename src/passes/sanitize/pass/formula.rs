//! The arithmetic that can go wrong, and how to write it down with its operands.

use super::message_builder::MessageBuilder;
use super::scene::Scene;
use crate::ir::Shader;
use crate::spirv::{Id, Instruction, MathOp, Op, view};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Core(Op),
    Math(MathOp),
}

#[derive(Clone)]
pub struct Formula {
    pub kind: Kind,
    pub operands: Vec<Id>,
    pub result: Id,
    notation: Notation,
}

#[derive(Clone)]
enum Notation {
    Infix(&'static str),
    Call(String),
}

impl Formula {
    pub fn of(shader: &Shader, scene: &Scene, instruction: &Instruction) -> Option<Self> {
        let result = instruction.result;
        if let Some(call) = view::Extended::of(instruction).filter(|call| scene.math_sets.contains(&call.set))
        {
            let op = MathOp::from_u32(call.number)?;
            let takes_values = call.arguments.iter().all(|&one| shader.types().class_of(one).is_none());
            let (operands, notation) = (call.arguments.to_vec(), Notation::Call(math_name(op)));
            return takes_values.then_some(Self { kind: Kind::Math(op), operands, result, notation });
        }
        let notation = notation(shader, instruction)?;
        let operands = match view::GroupArithmetic::of(instruction) {
            Some(group) => vec![group.value],
            None => instruction.ids().collect(),
        };
        Some(Self { kind: Kind::Core(instruction.op()), operands, result, notation })
    }

    /// Such as `7 / 0`, in backquotes.
    pub fn description(&self, shader: &Shader) -> MessageBuilder {
        let (open, between, close) = match &self.notation {
            Notation::Infix(sign) => ("`".to_owned(), format!(" {sign} "), "`"),
            Notation::Call(name) => (format!("`{name}("), ", ".to_owned(), ")`"),
        };
        let mut description = MessageBuilder::default();
        for (index, &operand) in self.operands.iter().enumerate() {
            description = description.text(if index == 0 { &open } else { &between }).value(shader, operand);
        }
        description.text(close)
    }
}

fn notation(shader: &Shader, instruction: &Instruction) -> Option<Notation> {
    use Op::*;
    let call = |name: &str| Notation::Call(name.to_owned());
    Some(match instruction.op() {
        FAdd => Notation::Infix("+"),
        FSub => Notation::Infix("-"),
        FMul | VectorTimesScalar | MatrixTimesScalar => Notation::Infix("*"),
        VectorTimesMatrix | MatrixTimesVector | MatrixTimesMatrix => Notation::Infix("*"),
        FDiv | UDiv | SDiv => Notation::Infix("/"),
        FRem | UMod | SRem | SMod => Notation::Infix("%"),
        ShiftLeftLogical => Notation::Infix("<<"),
        ShiftRightLogical | ShiftRightArithmetic => Notation::Infix(">>"),
        FMod => call("mod"),
        Dot => call("dot"),
        DPdx | DPdxFine | DPdxCoarse => call("dFdx"),
        DPdy | DPdyFine | DPdyCoarse => call("dFdy"),
        Fwidth | FwidthFine | FwidthCoarse => call("fwidth"),
        OuterProduct => call("outerProduct"),
        QuantizeToF16 => call("quantizeToF16"),
        BitFieldInsert => call("bitfieldInsert"),
        BitFieldSExtract | BitFieldUExtract => call("bitfieldExtract"),
        GroupNonUniformFAdd => call("subgroupAdd"),
        GroupNonUniformFMul => call("subgroupMul"),
        FConvert | ConvertFToU | ConvertFToS | ConvertUToF | ConvertSToF => {
            call(shader.types().shape(instruction.ty)?.0.described().rsplit(' ').next()?)
        }
        _ => return None,
    })
}

/// As GLSL spells it.
fn math_name(op: MathOp) -> String {
    match op {
        MathOp::FClamp | MathOp::NClamp | MathOp::UClamp | MathOp::SClamp => "clamp".to_owned(),
        MathOp::FMix => "mix".to_owned(),
        MathOp::Atan2 => "atan".to_owned(),
        MathOp::PackHalf2x16 => "packHalf2x16".to_owned(),
        MathOp::MatrixInverse => "inverse".to_owned(),
        _ => format!("{op:?}").to_lowercase(),
    }
}
