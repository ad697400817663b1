//! The binary form: a header of five words, then instructions that each state their length.

use rspirv::spirv::MAGIC_NUMBER;

use super::{Id, Instruction, Intrinsic, Op, Opcode, Origin, grammar, version, view};
use crate::diagnostic::{ensure, error};
use crate::{Error, Result, limits};

const HEADER_WORDS: usize = 5;

/// The private instruction set that carries intrinsics in a module's words. No driver knows it.
pub const INTRINSIC_SET: &str = "vkprintf.intrinsics";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Header {
    pub version: u32,
    pub generator: u32,
    pub bound: u32,
    pub schema: u32,
}

impl Header {
    pub fn read(words: &[u32]) -> Result<Self> {
        check_length(words.len() as u64 * 4)?;
        ensure!(
            words.first() == Some(&MAGIC_NUMBER),
            Malformed,
            "not SPIR-V: it does not start with the magic number"
        );
        let &[_, stated, generator, bound, schema, ..] = words else {
            return Err(error!(Malformed, "the SPIR-V module is cut short in its header"));
        };
        let (major, minor) = super::major_and_minor(stated);
        ensure!(
            (0..=6).any(|minor| stated == version(1, minor)),
            Malformed,
            "SPIR-V version {major}.{minor} ({stated:#x}) is not one of 1.0 to 1.6"
        );
        // Drivers allocate from the bound, so an absurd one must not reach them.
        ensure!(
            bound <= limits::ID_BOUND.max(words.len() as u32),
            Limit,
            "the id bound {bound} is past SPIR-V's limit of {}",
            limits::ID_BOUND
        );
        Ok(Self { version: stated, generator, bound, schema })
    }

    pub fn words(self) -> Vec<u32> {
        vec![MAGIC_NUMBER, self.version, self.generator, self.bound, self.schema]
    }
}

fn check_length(bytes: u64) -> Result<()> {
    ensure!(bytes <= limits::MODULE_BYTES, Limit, "past the limit of 256 MiB for a SPIR-V module");
    Ok(())
}

pub fn has_magic(bytes: &[u8]) -> bool {
    bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) || bytes.starts_with(&MAGIC_NUMBER.to_be_bytes())
}

/// The words of a `.spv` file of either byte order.
pub fn words_from_bytes(bytes: &[u8]) -> Result<Vec<u32>> {
    check_length(bytes.len() as u64)?;
    ensure!(has_magic(bytes), Malformed, "not SPIR-V: it does not start with the magic number");
    let (words, rest) = bytes.as_chunks();
    ensure!(
        rest.is_empty(),
        Malformed,
        "the SPIR-V module is cut short: {} bytes are not whole words",
        bytes.len()
    );
    let convert =
        if bytes.starts_with(&MAGIC_NUMBER.to_le_bytes()) { u32::from_le_bytes } else { u32::from_be_bytes };
    Ok(words.iter().map(|word| convert(*word)).collect())
}

/// The instructions after the header, each with its byte offset. Stop at the first error.
pub fn instructions(words: &[u32]) -> impl Iterator<Item = Result<(usize, Instruction)>> {
    let mut at = HEADER_WORDS;
    std::iter::from_fn(move || {
        let (start, length) = (at, (*words.get(at)? >> 16) as usize);
        at += length.max(1);
        Some(read_instruction(words.get(start..start + length), start * 4).map(|read| (start * 4, read)))
    })
}

/// The capabilities, extensions and imports of a module: all before its memory model.
pub fn head(words: &[u32]) -> Result<Vec<Instruction>> {
    Header::read(words)?;
    let mut head = Vec::new();
    for next in instructions(words) {
        let (_, instruction) = next?;
        if instruction.op() == Op::MemoryModel {
            return Ok(head);
        }
        head.push(instruction);
    }
    Err(no_memory_model())
}

pub fn no_memory_model() -> Error {
    error!(Malformed, "the SPIR-V module has no memory model: it is cut short or damaged")
}

fn read_instruction(words: Option<&[u32]>, offset: usize) -> Result<Instruction> {
    let words =
        words.ok_or_else(|| error!(Malformed, "the SPIR-V module is cut short at offset {offset}"))?;
    let [first, rest @ ..] = words else {
        return Err(error!(Malformed, "the SPIR-V instruction at offset {offset} has a length of zero"));
    };
    let opcode = Op::from_u32(first & 0xffff).map_or(Opcode::Other(*first as u16), Opcode::Core);
    let mut rest = rest.iter();
    let mut take = |present: bool| match present.then(|| rest.next()) {
        None => Ok(Id::NONE),
        Some(Some(&id)) if id != 0 => Ok(Id(id)),
        Some(_) => Err(error!(Malformed, "{opcode} at offset {offset} lacks its type or result")),
    };
    let (has_type, has_result) = grammar::has_type_and_result(opcode);
    let (ty, result) = (take(has_type)?, take(has_result)?);
    Ok(Instruction { opcode, ty, result, origin: Origin::Author, operands: rest.as_slice().into() })
}

impl Instruction {
    /// Takes an instruction of [`INTRINSIC_SET`]. None if it names no intrinsic.
    pub fn into_intrinsic(self) -> Option<Self> {
        let call = view::Extended::of(&self)?;
        let opcode = Intrinsic::from_number(call.number)?.into();
        let operands = call.arguments.iter().map(|argument| argument.0).collect();
        Some(Self { opcode, operands, ..self })
    }

    /// Whether its words are few enough to be counted in 16 bits.
    pub fn fits_its_length_field(&self) -> bool {
        let type_and_result = usize::from(self.ty.is_some()) + usize::from(self.result.is_some());
        let set_and_number = if self.intrinsic().is_some() { 2 } else { 0 };
        1 + type_and_result + set_and_number + self.operands.len() <= u16::MAX.into()
    }

    /// Appends the instruction's words. An intrinsic goes out as an instruction of `intrinsic_set`.
    pub fn write(&self, intrinsic_set: Id, out: &mut Vec<u32>) {
        let start = out.len();
        out.push(0);
        out.extend([self.ty.0, self.result.0].into_iter().filter(|&id| id != 0));
        let number = match self.opcode {
            Opcode::Core(op) => op as u32,
            Opcode::Other(number) => number.into(),
            Opcode::Intrinsic(intrinsic) => {
                out.extend([intrinsic_set.0, intrinsic as u32]);
                Op::ExtInst as u32
            }
        };
        out.extend_from_slice(&self.operands);
        out[start] = ((out.len() - start) as u32) << 16 | number;
    }
}
