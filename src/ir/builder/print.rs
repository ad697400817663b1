//! printf and abort. Each call's format joins the shader's format table.

use super::{BinaryOp, Builder, BuiltIn, Comparison, Type, Value};
use crate::diagnostic::ensure;
use crate::ir::printf::Mismatch;
use crate::spirv::{Id, Intrinsic};
use crate::{Result, limits};

impl Builder<'_, '_> {
    /// A string literal, for `%s`.
    pub fn string(&mut self, text: &str) -> Result<Value> {
        ensure!(text.len() <= limits::FORMAT_BYTES, Limit, "a string is past the limit of 64 KiB");
        Ok(Value { id: self.emitter.declare().string(text), scope: Id::NONE })
    }

    /// Prints, and gives an `i32`: 0, or -1 if the log was full. As in shader source, a mismatch
    /// between format and values is only a warning, given at lowering.
    pub fn printf(&mut self, format: &str, values: &[Value]) -> Result<Value> {
        self.print(Intrinsic::Printf, format, values, Mismatch::WarnLater)
    }

    /// As [`Self::printf`], but a mismatch between format and values is an error.
    pub fn printf_fmt(&mut self, format: &str, values: &[Value]) -> Result<Value> {
        self.print(Intrinsic::Printf, format, values, Mismatch::Refuse)
    }

    /// As [`Self::printf_fmt`], at one pixel of a fragment shader only.
    pub fn printf_fmt_at_px(&mut self, x: u32, y: u32, format: &str, values: &[Value]) -> Result<()> {
        let position = self.builtin(BuiltIn::FragCoord)?;
        let pixel = self.convert(position, Type::U32)?;
        let mut matches = |axis: u32, wanted: u32| {
            let (coordinate, wanted) = (self.component(pixel, axis)?, self.constant(wanted));
            self.compare(Comparison::Equal, coordinate, wanted)
        };
        let (in_column, in_row) = (matches(0, x)?, matches(1, y)?);
        let is_here = self.binary(BinaryOp::And, in_column, in_row)?;
        self.push_if(is_here)?;
        let printed = self.printf_fmt(format, values);
        self.pop_if().and(printed.map(drop))
    }

    /// Records an abort with a message and ends the invocation. A mismatch is an error.
    pub fn printf_abort(&mut self, format: &str, values: &[Value]) -> Result<()> {
        self.print(Intrinsic::PrintfAbort, format, values, Mismatch::Refuse).map(drop)
    }

    fn print(
        &mut self,
        intrinsic: Intrinsic,
        format: &str,
        values: &[Value],
        mismatch: Mismatch,
    ) -> Result<Value> {
        let ids = values.iter().map(|&value| self.id(value)).collect::<Result<Vec<Id>>>()?;
        let call = self.emitter.checked_print_call(intrinsic, format.as_bytes(), &ids, mismatch)?;
        let result = call.result;
        self.emitter.push(call);
        Ok(self.made(result))
    }
}
