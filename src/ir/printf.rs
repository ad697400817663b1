//! The printf intrinsics: making them, and deriving a call's format from the code.

use super::Shader;
use super::emit::{Emitter, Line};
use super::types::TypeInfo;
use crate::diagnostic::{ensure, error};
use crate::format::{self, ArgType, Format, Part, Scalar};
use crate::spirv::{Id, Instruction, Intrinsic, StorageClass};
use crate::{Error, ErrorKind, Location, Result, limits};

/// The operand of a printf intrinsic at which its arguments start.
pub const FIRST_ARGUMENT: usize = 3;

pub fn is_print(instruction: &Instruction) -> bool {
    matches!(instruction.intrinsic(), Some(Intrinsic::Printf | Intrinsic::PrintfAbort))
}

/// A call's format, and the offset in its strings of each string argument.
pub struct Call {
    pub format: Format,
    pub string_offsets: Vec<u32>,
}

/// Why a type has no place in a record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfit {
    TooLarge,
    /// A handle, a logical pointer, or an array whose length is not yet known.
    Opaque,
}

impl Shader {
    pub(crate) fn location(&self, line: Line) -> Option<Location> {
        let file = String::from_utf8_lossy(&self.string_bytes(line.file)?).into_owned();
        Some(Location { file, line: line.number })
    }

    /// How many members, elements or columns a composite has; none for a vector or a scalar.
    pub(crate) fn child_count(&self, ty: Id) -> Option<u64> {
        match self.type_info(ty) {
            TypeInfo::Struct(members) => Some(members.len() as u64),
            TypeInfo::Matrix { count, .. } => Some(count.into()),
            TypeInfo::Array { length, .. } => self.constant_bits(length),
            _ => None,
        }
    }

    /// How a scalar, vector or buffer reference is stored.
    pub(crate) fn record_part(&self, ty: Id) -> Option<Part> {
        let (element, count) = match self.type_info(ty) {
            TypeInfo::Vector { element, count: count @ 2..=16 } => (element, count as u8),
            _ => (ty, 1),
        };
        let scalar = match self.type_info(element) {
            TypeInfo::Scalar(scalar) => scalar,
            TypeInfo::OddFloat { .. } => Scalar::F32,
            TypeInfo::Pointer { class: Some(StorageClass::PhysicalStorageBuffer), .. } => Scalar::Pointer,
            _ => return None,
        };
        Some(Part { scalar, count })
    }

    pub(crate) fn arg_type(&self, ty: Id) -> Result<ArgType, Unfit> {
        // Visits are counted as well as bytes, since empty structs nest without taking room.
        let mut visits = 4 * u64::from(limits::RECORD_BYTES);
        let (mut parts, mut pending) = (Vec::new(), vec![ty]);
        while let Some(ty) = pending.pop() {
            if let Some(part) = self.record_part(ty) {
                parts.push(part);
                continue;
            }
            let count = self.child_count(ty).ok_or(Unfit::Opaque)?;
            visits = visits.checked_sub(count).ok_or(Unfit::TooLarge)?;
            pending.extend((0..count as usize).rev().map(|index| self.child_type(ty, index)));
        }
        Some(ArgType::new(parts)).filter(|arg| arg.size < limits::RECORD_BYTES).ok_or(Unfit::TooLarge)
    }

    /// The format of a printf or abort intrinsic, checked against the limits.
    pub(crate) fn describe_call(&self, call: &Instruction) -> Result<Call> {
        let location = self.location(Line { file: call.id(0), number: call.word(1) });
        self.describe(call, location.clone()).map_err(|error| error.at(location))
    }

    fn describe(&self, call: &Instruction, location: Option<Location>) -> Result<Call> {
        let text = self.string_bytes(call.id(2));
        let text = text.ok_or_else(|| error!(Malformed, "the format of a printf is not a string literal"))?;
        let (mut format, mut string_offsets) = (Format::new(&text, location), Vec::new());
        let mut size = 0;
        for argument in call.ids_from(FIRST_ARGUMENT) {
            let arg = match (self.string_bytes(argument), self.arg_type(self.type_of(argument))) {
                (Some(literal), _) => {
                    string_offsets.push(format.push_string(&literal));
                    ArgType::new(vec![Part { scalar: Scalar::Str, count: 1 }])
                }
                (None, Ok(arg)) => arg,
                (None, Err(Unfit::Opaque)) => ArgType::new(Vec::new()),
                (None, Err(Unfit::TooLarge)) => ArgType { parts: Vec::new(), size: limits::RECORD_BYTES },
            };
            size += arg.size;
            format.args.push(arg);
            if size > limits::RECORD_BYTES {
                break;
            }
        }
        format.check_limits()?;
        Ok(Call { format, string_offsets })
    }
}

impl Emitter<'_> {
    /// A printf or abort intrinsic at the current line, not yet pushed.
    pub fn print_call(&mut self, intrinsic: Intrinsic, format: Id, arguments: &[Id]) -> Instruction {
        let ty =
            if intrinsic == Intrinsic::Printf { self.scalar_type(Scalar::I32) } else { self.void_type() };
        let mut call =
            Instruction::with_result(intrinsic, ty, self.fresh_id(), &[self.line.file.0, self.line.number]);
        call.operands.extend([format].iter().chain(arguments).map(|id| id.0));
        call
    }

    /// Pushes a printf or abort. With `strict`, a mismatch is an error in place of a later warning.
    pub fn print(
        &mut self,
        intrinsic: Intrinsic,
        format: &[u8],
        arguments: &[Id],
        strict: bool,
    ) -> Result<Id> {
        Format::new(format, None).check_limits()?;
        ensure!(!format.contains(&0), Usage, "a format cannot hold a NUL byte");
        let format = self.string(format);
        let call = self.print_call(intrinsic, format, arguments);
        let mismatch = format::check(&self.describe_call(&call)?.format).into_iter().next();
        if let Some(mismatch) = mismatch.filter(|_| strict) {
            return Err(Error::new(ErrorKind::Usage, mismatch));
        }
        let result = call.result;
        self.push(call);
        Ok(result)
    }

    /// Prints values whose sizes come from their types. A mismatch with the format is an error.
    pub fn printf_fmt(&mut self, format: &str, values: &[Id]) -> Result<Id> {
        self.print(Intrinsic::Printf, format.as_bytes(), values, true)
    }
}
