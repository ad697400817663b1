//! Prints a traced value: in one message, or in pieces where a record cannot hold it.

use super::search::length_of;
use super::{Observer, Selected, pattern};
use crate::diagnostic::error;
use crate::format::{Part, Scalar, natural_directive};
use crate::ir::analysis::ConstantValues;
use crate::ir::emit::Emitter;
use crate::ir::parts::{TypeInfo, Types};
use crate::ir::printf::arg_type;
use crate::passes::place_name::PlaceName;
use crate::spirv::{Id, view};
use crate::{Error, ErrorKind, Result, limits};

/// Leaves room in a record for the indices in a name, and for the invocation.
const PIECE_BYTES: u32 = limits::RECORD_BYTES / 2;
/// Each word of a store costs the driver an instruction to compile.
const MOST_STORE_BYTES: u64 = 64 << 10;

pub struct Printer {
    pub constants: ConstantValues,
}

impl Observer for Printer {
    fn assigned(&mut self, e: &mut Emitter, part: &Selected, value: Id) -> Result<()> {
        if let Some(reason) = why_unprintable(e.types(), &self.constants, e.types().of(value)) {
            return self.missed(e, part, reason);
        }
        if part.when.iter().any(Vec::is_empty) {
            return self.print(e, &part.name, value);
        }
        let is_chosen = pattern::holds(e, &part.when);
        let mut printed = Ok(());
        e.if_then(is_chosen, |e| printed = self.print(e, &part.name, value));
        printed
    }

    /// One such store must not cost a bare `*` all the others. Who names the variable wants its value.
    fn missed(&mut self, e: &mut Emitter, part: &Selected, reason: &str) -> Result<()> {
        if part.is_named {
            return Err(untraceable(e, &part.name, reason));
        }
        e.printf(&format!("{} = <not printable>\n", part.name.format), &part.name.indices)
    }
}

/// Why a value of this type cannot be printed, if it cannot.
fn why_unprintable(types: Types, constants: &ConstantValues, ty: Id) -> Option<&'static str> {
    bytes_of(types, constants, ty).err()
}

fn bytes_of(types: Types, constants: &ConstantValues, ty: Id) -> std::result::Result<u64, &'static str> {
    let within_limit =
        |bytes: u64| (bytes <= MOST_STORE_BYTES).then_some(bytes).ok_or("it is past the limit of 64 KiB");
    let bytes = match (arg_type(types, ty), types.info(ty), length_of(types, constants, ty)) {
        // An empty struct costs something too, since an array may have any number of them.
        (Ok(arg), ..) => arg.size.max(4).into(),
        (_, TypeInfo::Struct(members), _) => members
            .iter()
            .try_fold(0, |sum, &member| within_limit(sum + bytes_of(types, constants, member)?))?,
        (_, _, Some(count)) => count.saturating_mul(bytes_of(types, constants, types.child(ty, 0))?),
        _ => return Err("its type has no fixed printable form"),
    };
    within_limit(bytes)
}

/// The error for a store that would be missing from the trace.
pub fn untraceable(e: &Emitter, name: &PlaceName, reason: &str) -> Error {
    error!(Limit, "a store to `{}` cannot be traced: {reason}", name.spelled())
        .at(e.line.location(e.shader))
        .help("trace other variables, or a part of this one such as `NAME[0..8]`")
}

impl Printer {
    /// For a value that [can be printed](why_unprintable).
    fn print(&self, e: &mut Emitter, name: &PlaceName, value: Id) -> Result<()> {
        let size = match arg_type(e.types(), e.types().of(value)) {
            Ok(arg) => arg.size,
            Err(_) => return self.print_pieces(e, name, value),
        };
        if size == 0 {
            return Ok(());
        }
        let mut values = name.indices.clone();
        let format = format!("{} = {}\n", name.format, directives(e, value, &mut values));
        match e.printf(&format, &values) {
            Err(error) if error.kind() == ErrorKind::Limit && size > PIECE_BYTES => {
                self.print_pieces(e, name, value)
            }
            printed => printed,
        }
    }

    /// A struct goes member by member, and an array in runs of elements such as `cells[0..512]`.
    fn print_pieces(&self, e: &mut Emitter, name: &PlaceName, value: Id) -> Result<()> {
        let ty = e.types().of(value);
        let count = length_of(e.types(), &self.constants, ty);
        let count = count.ok_or_else(|| untraceable(e, name, "its type has no fixed printable form"))?;
        let (count, element) = (u32::try_from(count).unwrap_or(u32::MAX), e.types().child(ty, 0));
        let run = match (e.types().info(ty), arg_type(e.types(), element)) {
            (TypeInfo::Array { .. }, Ok(arg)) if (1..=PIECE_BYTES).contains(&arg.size) => {
                PIECE_BYTES / arg.size
            }
            _ => 1,
        };
        for start in (0..count).step_by(run as usize) {
            let end = count.min(start.saturating_add(run));
            let parts: Vec<Id> = (start..end).map(|index| e.extract(value, index)).collect();
            if let [part] = parts[..] {
                self.print(e, &name.part(e.shader, ty, start.into()), part)?;
                continue;
            }
            let length = e.declare().const_u32(end - start);
            let run_type = e.declare().ty(view::TypeArray { element, length });
            let (mut run_name, elements) = (name.clone(), e.construct(run_type, &parts));
            run_name.format += &format!("[{start}..{end}]");
            self.print(e, &run_name, elements)?;
        }
        Ok(())
    }
}

/// Directives for a value, which is taken apart until each piece has scalars of one kind.
/// `values` gains the pieces.
fn directives(e: &mut Emitter, value: Id, values: &mut Vec<Id>) -> String {
    let ty = e.types().of(value);
    let Ok(arg) = arg_type(e.types(), ty) else { return String::new() };
    let Some(first) = arg.parts.first() else { return String::new() };
    let kind =
        |part: &Part| (part.scalar.is_float(), part.scalar.is_signed(), part.scalar == Scalar::Pointer);
    if arg.parts.iter().all(|part| kind(part) == kind(first)) {
        values.push(value);
        return natural_directive(&arg, 'g');
    }
    let mut pieces = Vec::new();
    for index in 0..e.types().child_count(ty).unwrap_or(0) {
        let child = e.extract(value, index as u32);
        pieces.push(directives(e, child, values));
    }
    pieces.retain(|piece| !piece.is_empty());
    pieces.join(", ")
}
