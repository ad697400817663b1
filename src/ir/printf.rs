//! The printf intrinsics: making them, and deriving a call's format from the code.

use super::Shader;
use super::emit::Emitter;
use super::lines::Line;
use super::parts::{TypeInfo, Types};
use crate::diagnostic::{ensure, error};
use crate::format::{self, ArgType, Format, Part, Scalar};
use crate::spirv::{Id, Instruction, Intrinsic, StorageClass, view};
use crate::{Error, ErrorKind, Location, Result, limits};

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

/// How a scalar, vector or buffer reference is stored in a record.
pub fn record_part(types: Types, ty: Id) -> Option<Part> {
    let (element, count) = match types.info(ty) {
        TypeInfo::Vector { element, count: count @ 2..=16 } => (element, count as u8),
        _ => (ty, 1),
    };
    let scalar = match types.info(element) {
        TypeInfo::Scalar(scalar) => scalar,
        TypeInfo::OddFloat { .. } => Scalar::F32,
        TypeInfo::Pointer { class: Some(StorageClass::PhysicalStorageBuffer), .. } => Scalar::Pointer,
        _ => return None,
    };
    Some(Part { scalar, count })
}

/// How any value is stored in a record: a composite as its vectors and scalars, in order.
pub fn arg_type(types: Types, ty: Id) -> Result<ArgType, Unfit> {
    if let Some(part) = record_part(types, ty) {
        return Ok(ArgType::new([part]));
    }
    // Visits are counted as well as bytes, since empty structs nest without taking room.
    let mut visits_left = 4 * u64::from(limits::RECORD_BYTES);
    let mut parts = Vec::new();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        if let Some(part) = record_part(types, ty) {
            parts.push(part);
            continue;
        }
        let count = types.child_count(ty).ok_or(Unfit::Opaque)?;
        visits_left = visits_left.checked_sub(count).ok_or(Unfit::TooLarge)?;
        pending.extend((0..count as usize).rev().map(|index| types.child(ty, index)));
    }
    let arg = ArgType::new(parts);
    if arg.size < limits::RECORD_BYTES { Ok(arg) } else { Err(Unfit::TooLarge) }
}

impl Call {
    /// The format of a printf or abort intrinsic, checked against the limits.
    pub fn describe(shader: &Shader, print: view::Print) -> Result<Self> {
        let location = Line { file: print.file, number: print.line }.location(shader);
        Self::describe_at(shader, print, location.clone()).map_err(|error| error.at(location))
    }

    fn describe_at(shader: &Shader, print: view::Print, location: Option<Location>) -> Result<Self> {
        let text = shader.constants().string(print.format);
        let text = text.ok_or_else(|| error!(Malformed, "the format of a printf is not a string literal"))?;
        let mut call = Self { format: Format::new(&text, location), string_offsets: Vec::new() };
        call.format.args.reserve_exact(print.arguments.len());
        let mut size = 0;
        for &argument in print.arguments {
            let arg = call.add_argument(shader, argument);
            size += arg.size;
            call.format.args.push(arg);
            // It is refused below, however many arguments follow.
            if size > limits::RECORD_BYTES {
                break;
            }
        }
        call.format.check_limits()?;
        Ok(call)
    }

    fn add_argument(&mut self, shader: &Shader, argument: Id) -> ArgType {
        if let Some(literal) = shader.constants().string(argument) {
            self.string_offsets.push(self.format.push_string(&literal));
            return ArgType::new([Part { scalar: Scalar::Str, count: 1 }]);
        }
        let types = shader.types();
        match arg_type(types, types.of(argument)) {
            Ok(arg) => arg,
            Err(Unfit::Opaque) => ArgType::new([]),
            Err(Unfit::TooLarge) => ArgType { parts: Default::default(), size: limits::RECORD_BYTES },
        }
    }
}

/// What becomes of a format that does not suit its arguments.
#[derive(Clone, Copy, PartialEq)]
pub enum Mismatch {
    /// Lowering warns of it, as it does for shader source.
    WarnLater,
    Refuse,
}

impl Emitter<'_> {
    /// A printf or abort intrinsic at the current line, not yet pushed. `format` is an `OpString`.
    pub fn print_call(&mut self, intrinsic: Intrinsic, format: Id, arguments: &[Id]) -> Instruction {
        let aborts = intrinsic == Intrinsic::PrintfAbort;
        let ty = if aborts { self.declare().void_type() } else { self.declare().scalar_type(Scalar::I32) };
        let print = view::Print { aborts, file: self.line.file, line: self.line.number, format, arguments };
        Instruction::value(ty, self.fresh_id(), print)
    }

    /// As [`Self::print_call`], from the format's text, and checked against the limits.
    pub fn checked_print_call(
        &mut self,
        intrinsic: Intrinsic,
        format: &[u8],
        arguments: &[Id],
        mismatch: Mismatch,
    ) -> Result<Instruction> {
        Format::new(format, None).check_limits()?;
        ensure!(!format.contains(&0), Usage, "a format cannot hold a NUL byte");
        let format = self.declare().string(format);
        let call = self.print_call(intrinsic, format, arguments);
        let described = Call::describe(self.shader, view::Print::of(&call).expect("it was made as one"))?;
        if mismatch == Mismatch::Refuse
            && let Some(first) = format::check(&described.format).into_iter().next()
        {
            return Err(Error::new(ErrorKind::Usage, first));
        }
        Ok(call)
    }

    /// Prints values whose sizes come from their types. A mismatch with the format is an error.
    pub fn printf(&mut self, format: &str, values: &[Id]) -> Result<()> {
        let call = self.checked_print_call(Intrinsic::Printf, format.as_bytes(), values, Mismatch::Refuse)?;
        self.push(call);
        Ok(())
    }
}
