//! What each operand word of an instruction is, according to rspirv's grammar.

use std::sync::LazyLock;

use rspirv::dr;
use rspirv::grammar::{INSTRUCTION_TABLE, LogicalOperand, OperandKind as Kind, OperandQuantifier};
use rspirv::spirv;
use smallvec::SmallVec;

use super::view::{Text, View};
use super::{Id, Instruction, Op, Opcode, abort};

/// rspirv finds an opcode by a linear scan, so its table is indexed once.
static ENTRIES: LazyLock<Vec<Option<&'static Entry>>> = LazyLock::new(|| {
    let mut table: Vec<Option<&Entry>> = Vec::new();
    for entry in INSTRUCTION_TABLE.iter() {
        table.resize(table.len().max(entry.opcode as usize + 1), None);
        table[entry.opcode as usize] = Some(entry);
    }
    table
});

type Entry = rspirv::grammar::Instruction<'static>;

fn entry(op: Op) -> Option<&'static Entry> {
    *ENTRIES.get(op as usize)?
}

fn logical_operands(op: Op) -> &'static [LogicalOperand] {
    entry(op).map_or(&[], |entry| entry.operands)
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

/// One operand, as far as the grammar can tell what it is.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Operand<'a> {
    Id(Id),
    /// A number, or a word that the grammar cannot explain.
    Literal(u32),
    Text(Text<'a>),
    Enumerant(Kind, u32),
    /// The instruction ends where the grammar requires more.
    Missing,
}

impl Instruction {
    /// Every operand. The cases of `OpSwitch`, whose width depends on a type, count as literals.
    pub fn operands(&self) -> impl Iterator<Item = Operand<'_>> {
        classify(self).into_iter().map(|(_, operand)| operand)
    }

    /// The operands that are ids.
    pub fn ids(&self) -> impl Iterator<Item = Id> {
        self.operands().filter_map(|operand| if let Operand::Id(id) = operand { Some(id) } else { None })
    }

    /// As [`Self::ids`], but every word of an opaque instruction, since any of them may be one.
    pub fn possible_ids(&self) -> impl Iterator<Item = Id> {
        let unexplained = if self.is_opaque() { &self.operands[..] } else { &[] };
        self.ids().chain(unexplained.iter().copied().map(Id))
    }

    /// Replaces each operand that is an id.
    pub fn map_ids(&mut self, mut replace: impl FnMut(Id) -> Id) {
        let is_id = |(at, operand): (usize, Operand)| matches!(operand, Operand::Id(_)).then_some(at);
        let places: SmallVec<[usize; 6]> = classify(self).into_iter().filter_map(is_id).collect();
        for at in places {
            self.operands[at] = replace(Id(self.operands[at])).0;
        }
    }

    /// Replaces each of [`Self::possible_ids`].
    pub fn map_possible_ids(&mut self, mut replace: impl FnMut(Id) -> Id) {
        if self.is_opaque() {
            self.operands.iter_mut().for_each(|word| *word = replace(Id(*word)).0);
        } else {
            self.map_ids(replace);
        }
    }
}

/// Each operand, after the index of its first word.
type Classified<'a> = SmallVec<[(usize, Operand<'a>); 6]>;

fn classify(instruction: &Instruction) -> Classified<'_> {
    let words = &instruction.operands[..];
    let mut walk = OperandReader { words, at: 0, found: Classified::new(), lost: false };
    match instruction.view() {
        View::Switch(_) | View::Abort(_) => walk.kinds([Kind::IdRef, Kind::IdRef]),
        View::SpecConstantOp(constant) => {
            walk.kinds([Kind::LiteralSpecConstantOpInteger]);
            walk.sequence(constant.op.known().map_or(&[], logical_operands));
        }
        View::Print(print) => {
            let file = if print.file.is_some() { Kind::IdRef } else { Kind::LiteralInteger };
            walk.kinds([file, Kind::LiteralInteger, Kind::IdRef]);
            walk.kinds(std::iter::repeat_n(Kind::IdRef, print.arguments.len()));
        }
        _ => walk.sequence(logical_operands(instruction.op())),
    }
    walk.found.extend((walk.at..words.len()).map(|at| (at, Operand::Literal(words[at]))));
    walk.found
}

struct OperandReader<'a> {
    words: &'a [u32],
    at: usize,
    found: Classified<'a>,
    /// Set after an enumerant that is newer than the grammar, whose parameters are unknown.
    lost: bool,
}

impl OperandReader<'_> {
    fn has_more(&self) -> bool {
        self.at < self.words.len() && !self.lost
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
        if self.lost {
            return;
        }
        let at = self.at;
        let Some(&word) = self.words.get(at) else { return self.found.push((at, Operand::Missing)) };
        let (operand, length) = match kind {
            Kind::PairIdRefIdRef => return self.kinds([Kind::IdRef, Kind::IdRef]),
            Kind::PairIdRefLiteralInteger => return self.kinds([Kind::IdRef, Kind::LiteralInteger]),
            Kind::IdRef | Kind::IdScope | Kind::IdMemorySemantics => (Operand::Id(Id(word)), 1),
            Kind::LiteralString => match Text::last_word(&self.words[at..]) {
                Some(last) => (Operand::Text(Text::new(&self.words[at..=at + last])), last + 1),
                None => (Operand::Missing, 1),
            },
            Kind::LiteralInteger | Kind::LiteralExtInstInteger | Kind::LiteralContextDependentNumber => {
                (Operand::Literal(word), 1)
            }
            _ => (Operand::Enumerant(kind, word), 1),
        };
        self.found.push((at, operand));
        self.at += length;
        self.parameters(kind, word);
    }

    /// Walks the operands that an enumerant or a mask brings with it.
    fn parameters(&mut self, kind: Kind, value: u32) {
        let values: SmallVec<[u32; 4]> = match kind {
            Kind::Decoration | Kind::ExecutionMode => [value].into_iter().collect(),
            // Parameters follow in the order of their bits.
            Kind::ImageOperands
            | Kind::MemoryAccess
            | Kind::LoopControl
            | Kind::TensorAddressingOperands
            | Kind::TensorOperands => (0..32).map(|bit| value & 1 << bit).filter(|&bit| bit != 0).collect(),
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
        ImageOperands LoopControl MemoryAccess TensorAddressingOperands TensorOperands
    )
}

/// For the opcode and each enumerant: the capabilities of which any one allows it.
pub fn capabilities(instruction: &Instruction) -> Vec<Vec<spirv::Capability>> {
    let of_operand = |operand: Operand| match operand {
        Operand::Enumerant(kind, value) => Some(enumerant(kind, value)?.required_capabilities()),
        _ => None,
    };
    let of_opcode = entry(instruction.op()).map(|entry| entry.capabilities.to_vec());
    of_opcode.into_iter().chain(instruction.operands().filter_map(of_operand)).collect()
}

/// The extensions of which any one brings a capability.
pub fn extensions(capability: spirv::Capability) -> Vec<&'static str> {
    dr::Operand::Capability(capability).required_extensions()
}

/// The capabilities that a module declares by declaring this one.
pub fn implied_by(capability: spirv::Capability) -> Vec<spirv::Capability> {
    dr::Operand::Capability(capability).required_capabilities()
}
