//! What each operand word of an instruction is, according to rspirv's grammar.

use std::ops::Range;
use std::sync::LazyLock;

use rspirv::dr;
use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind as Kind, OperandQuantifier};
use rspirv::spirv;
use smallvec::SmallVec;

use super::{Instruction, Intrinsic, Op, Opcode, abort};

/// rspirv finds an opcode by a linear scan, so its table is indexed once.
static OPERANDS: LazyLock<Vec<&'static [LogicalOperand]>> = LazyLock::new(|| {
    let mut table: Vec<&[LogicalOperand]> = Vec::new();
    for entry in INSTRUCTION_TABLE.iter() {
        table.resize(table.len().max(entry.opcode as usize + 1), &[]);
        table[entry.opcode as usize] = entry.operands;
    }
    table
});

fn logical_operands(op: Op) -> &'static [LogicalOperand] {
    OPERANDS.get(op as usize).copied().unwrap_or_default()
}

pub fn has_type_and_result(opcode: Opcode) -> (bool, bool) {
    match opcode {
        Opcode::Core(op) => {
            let has = |kind: Kind| logical_operands(op).iter().take(2).any(|operand| operand.kind == kind);
            (has(Kind::IdResultType), has(Kind::IdResult))
        }
        Opcode::Intrinsic(_) | abort::CONSTANT_DATA | abort::SPEC_CONSTANT_DATA => (true, true),
        Opcode::Other(_) => (false, false),
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    /// The index of a word that is an id.
    Id(usize),
    /// The index of a number, or of a word that the grammar cannot explain.
    Literal(usize),
    Text(Range<usize>),
    Enumerant(Kind, usize),
    /// The instruction ends where the grammar requires more.
    Missing,
}

pub type Operands = SmallVec<[Operand; 6]>;

/// Classifies the operands. The cases of `OpSwitch`, whose width depends on a type, count as literals.
pub fn operands(instruction: &Instruction) -> Operands {
    let mut walk = Walk { instruction, at: 0, found: Operands::new(), lost: false };
    let length = instruction.operands.len();
    match instruction.opcode {
        Opcode::Core(Op::Switch) => walk.kinds([Kind::IdRef, Kind::IdRef]),
        Opcode::Core(Op::SpecConstantOp) => {
            walk.kinds([Kind::LiteralSpecConstantOpInteger]);
            walk.sequence(Op::from_u32(instruction.word(0)).map_or(&[], logical_operands));
        }
        Opcode::Core(op) => walk.sequence(logical_operands(op)),
        Opcode::Intrinsic(Intrinsic::Printf | Intrinsic::PrintfAbort) => {
            let file = if instruction.id(0).is_some() { Kind::IdRef } else { Kind::LiteralInteger };
            walk.kinds([file, Kind::LiteralInteger]);
            walk.kinds(std::iter::repeat_n(Kind::IdRef, length.max(3) - 2));
        }
        abort::ABORT => walk.kinds([Kind::IdRef, Kind::IdRef]),
        _ => {}
    }
    walk.found.extend((walk.at..length).map(Operand::Literal));
    walk.found
}

/// The indices of the operand words that are ids.
pub fn id_indices(instruction: &Instruction) -> impl Iterator<Item = usize> + use<> {
    operands(instruction)
        .into_iter()
        .filter_map(|operand| if let Operand::Id(at) = operand { Some(at) } else { None })
}

struct Walk<'a> {
    instruction: &'a Instruction,
    at: usize,
    found: Operands,
    /// Set after an enumerant that is newer than the grammar, whose parameters are unknown.
    lost: bool,
}

impl Walk<'_> {
    fn has_more(&self) -> bool {
        self.at < self.instruction.operands.len() && !self.lost
    }

    fn sequence(&mut self, operands: &[LogicalOperand]) {
        for operand in
            operands.iter().filter(|operand| !matches!(operand.kind, Kind::IdResultType | Kind::IdResult))
        {
            match operand.quantifier {
                OperandQuantifier::One => self.one(operand.kind),
                OperandQuantifier::ZeroOrOne if self.has_more() => self.one(operand.kind),
                _ => {
                    while self.has_more() {
                        self.one(operand.kind);
                    }
                }
            }
        }
    }

    fn kinds(&mut self, kinds: impl IntoIterator<Item = Kind>) {
        kinds.into_iter().for_each(|kind| self.one(kind));
    }

    fn one(&mut self, kind: Kind) {
        if !self.has_more() {
            return self.found.extend((!self.lost).then_some(Operand::Missing));
        }
        let at = self.at;
        let operand = match kind {
            Kind::PairIdRefIdRef => return self.kinds([Kind::IdRef, Kind::IdRef]),
            Kind::PairIdRefLiteralInteger => return self.kinds([Kind::IdRef, Kind::LiteralInteger]),
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => Operand::Id(at),
            Kind::LiteralString => match self.instruction.after_string(at) {
                end if end > self.instruction.operands.len() => Operand::Missing,
                end => {
                    self.at = end - 1;
                    Operand::Text(at..end)
                }
            },
            Kind::LiteralInteger | Kind::LiteralExtInstInteger | Kind::LiteralContextDependentNumber => {
                Operand::Literal(at)
            }
            _ => Operand::Enumerant(kind, at),
        };
        self.found.push(operand);
        self.at += 1;
        self.parameters(kind, self.instruction.word(at));
    }

    fn parameters(&mut self, kind: Kind, value: u32) {
        let values: SmallVec<[u32; 4]> = match kind {
            Kind::Decoration | Kind::ExecutionMode => [value].into_iter().collect(),
            // Parameters follow in the order of their bits.
            Kind::ImageOperands | Kind::MemoryAccess | Kind::LoopControl => {
                (0..32).map(|bit| value & 1 << bit).filter(|&bit| bit != 0).collect()
            }
            Kind::TensorAddressingOperands | Kind::TensorOperands => return self.lost = true,
            _ => return,
        };
        for value in values {
            match enumerant(kind, value) {
                Some(known) => self.sequence(&known.additional_operands()),
                None => self.lost = true,
            }
        }
    }
}

/// An enumerant or mask of one of the kinds that are worth naming.
pub fn enumerant(kind: Kind, value: u32) -> Option<dr::Operand> {
    macro_rules! by_kind {
        ($($name:ident)* ; $($mask:ident)*) => {
            match kind {
                $(Kind::$name => spirv::$name::from_u32(value).map(dr::Operand::$name),)*
                $(Kind::$mask => spirv::$mask::from_bits(value).map(dr::Operand::$mask),)*
                _ => None,
            }
        };
    }
    by_kind!(
        BuiltIn Capability Decoration Dim ExecutionMode ExecutionModel FPRoundingMode GroupOperation ImageFormat
        StorageClass;
        ImageOperands LoopControl MemoryAccess
    )
}
