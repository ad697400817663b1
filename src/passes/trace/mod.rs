//! Prints `NAME = VALUE` after every store to the variables that a pattern names.

mod path;

use std::collections::BTreeSet;
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::{Findings, Progress};
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::ir::emit::Emitter;
use crate::ir::parts::Annotations;
use crate::ir::parts::TypeInfo;
use crate::ir::printf::Unfit;
use crate::ir::{Section, Shader};
use crate::spirv::{Id, Instruction, Op};
use crate::{Diagnostic, ErrorKind, Result};
use path::{Path, Paths};

pub fn trace(shader: &mut Shader, findings: &mut Findings, patterns: &[String]) -> Result<Progress> {
    if patterns.is_empty() {
        return Ok(false);
    }
    let annotations = shader.annotations.clone();
    let mut tracer = Tracer {
        patterns,
        matched: vec![false; patterns.len()],
        stored_names: BTreeSet::new(),
        holders: holders_of_matches(shader, &annotations, patterns),
        paths: Paths::new(shader, &annotations),
        annotations: &annotations,
        warnings: &mut findings.warnings,
    };
    let bound = shader.ids.bound();
    for index in 0..shader.functions.iter().len() {
        // Nothing may stand between a block's phis and variables, so their messages wait.
        let mut opening: Vec<Instruction> = Vec::new();
        shader.rewrite_function(index, |e, position, instruction| {
            if position.is_first {
                opening.drain(..).try_for_each(|one| tracer.after(e, &one))?;
            }
            e.push(instruction.clone());
            match instruction.op() {
                Op::Phi | Op::Variable => opening.push(instruction),
                _ => tracer.after(e, &instruction)?,
            }
            Ok(())
        })?;
    }
    if let Some((pattern, _)) =
        patterns.iter().zip(tracer.matched).find(|(pattern, matched)| !matched && *pattern != "*")
    {
        let names = tracer.stored_names.iter().filter(|name| !name.starts_with('%'));
        return Err(error!(Usage, "nothing named `{pattern}` is stored to").suggest(pattern, names));
    }
    Ok(shader.ids.bound() != bound)
}

/// `*` matches any run of characters. Unnamed variables, which go by their id, match `*` alone.
fn matches(pattern: &str, name: &str) -> bool {
    let Some((head, rest)) = pattern.split_once('*') else { return pattern == name };
    let (middle, tail) = rest.rsplit_once('*').unwrap_or(("", rest));
    let inner = name.strip_prefix(head).and_then(|name| name.strip_suffix(tail));
    let found = inner
        .and_then(|inner| middle.split('*').try_fold(inner, |left, part| Some(left.split_once(part)?.1)));
    found.is_some() && (pattern == "*" || !name.starts_with('%'))
}

/// The struct types with a member, at any depth, that a pattern may name.
fn holders_of_matches(shader: &Shader, annotations: &Annotations, patterns: &[String]) -> FxHashSet<Id> {
    let mut holders = FxHashSet::default();
    let is_named = |name: &str| {
        patterns.iter().any(|pattern| matches(pattern.rsplit('.').next().unwrap_or(pattern), name))
    };
    for ty in shader.section(Section::Declarations).iter().filter(|one| one.op() == Op::TypeStruct) {
        let mut members = ty.ids_from(0).enumerate();
        if members.any(|(index, member)| {
            holders.contains(&member) || annotations.name((ty.result, index)).is_some_and(is_named)
        }) {
            holders.insert(ty.result);
        }
    }
    holders
}

struct Tracer<'a> {
    patterns: &'a [String],
    matched: Vec<bool>,
    stored_names: BTreeSet<Rc<str>>,
    holders: FxHashSet<Id>,
    paths: Paths<'a>,
    annotations: &'a Annotations,
    warnings: &'a mut Vec<Diagnostic>,
}

impl Tracer<'_> {
    fn after(&mut self, e: &mut Emitter, one: &Instruction) -> Result<()> {
        let pointer = match one.op() {
            Op::Variable if one.id(1).is_some() => one.result,
            Op::Store | Op::AtomicStore | Op::CopyMemory => one.id(0),
            _ if one.is_atomic_read() && one.op() != Op::AtomicLoad => one.id(0),
            _ => return self.after_named_value(e, one),
        };
        let (path, ty) = (self.paths.of(e, pointer), e.types().pointee_of(pointer));
        let ty = if one.op() == Op::Store { e.types().of(one.id(1)) } else { ty };
        let is_selected = self.selects(&path);
        if !e.types().is_data(ty) || !(is_selected || self.holders.contains(&ty)) {
            return Ok(());
        }
        match stored_value(e, one) {
            Some(value) => self.print_selected(e, &path, value),
            None => Ok(()),
        }
    }

    /// Slang, naga and optimizers keep variables in SSA values and leave only the name.
    fn after_named_value(&mut self, e: &mut Emitter, one: &Instruction) -> Result<()> {
        if self.annotations.name(one.result).is_none() || !e.types().is_data(one.ty) || one.is_terminator() {
            return Ok(());
        }
        self.print_selected(e, &Path::root(one.result, self.annotations, Id::NONE), one.result)
    }

    fn selects(&mut self, path: &Path) -> bool {
        self.stored_names.extend(path.names.iter().cloned());
        let mut is_selected = false;
        for (pattern, matched) in self.patterns.iter().zip(&mut self.matched) {
            if pattern == "*" || path.names.iter().any(|name| matches(pattern, name)) {
                (*matched, is_selected) = (true, true);
            }
        }
        is_selected
    }

    /// Prints the value, or those members of it that are selected.
    fn print_selected(&mut self, e: &mut Emitter, path: &Path, value: Id) -> Result<()> {
        let ty = e.types().of(value);
        if self.selects(path) {
            return self.print(e, path, value);
        }
        if let (TypeInfo::Struct(members), true) =
            (e.types().info(ty), self.holders.contains(&ty) && e.arg_type(ty).is_ok())
        {
            let members = members.to_vec();
            for index in 0..members.len() {
                let (path, member) =
                    (path.member(self.annotations, ty, &members, index), e.extract(value, index as u32));
                self.print_selected(e, &path, member)?;
            }
        }
        Ok(())
    }

    fn print(&mut self, e: &mut Emitter, path: &Path, value: Id) -> Result<()> {
        let too_large = "it is past the limit of 4 KiB for one record";
        let reason = match e.arg_type(e.types().of(value)) {
            Ok(arg) if arg.parts.is_empty() => return Ok(()),
            Ok(_) => {
                let mut values = path.indices.clone();
                let format = format!("{} = {}\n", path.format, directives(e, value, &mut values));
                match e.printf(&format, &values) {
                    Err(error) if error.kind() == ErrorKind::Limit => too_large,
                    printed => return printed,
                }
            }
            Err(Unfit::TooLarge) => too_large,
            Err(Unfit::Opaque) => "its type has no fixed printable form",
        };
        let name = path.format.replace("%u", "").replace("%d", "").replace("%%", "%");
        self.warnings.push(
            Diagnostic::new(format!("a store to `{name}` is not traced: {reason}"))
                .at(e.line.location(e.shader)),
        );
        Ok(())
    }
}

/// Directives for a value, which is taken apart until each piece has scalars of one kind.
fn directives(e: &mut Emitter, value: Id, values: &mut Vec<Id>) -> String {
    let ty = e.types().of(value);
    let Ok(arg) = e.arg_type(ty) else { return String::new() };
    let kind = |scalar: Scalar| (scalar.is_float(), scalar.is_signed(), scalar == Scalar::Pointer);
    if arg.parts.iter().all(|part| kind(part.scalar) == kind(arg.parts[0].scalar)) {
        values.extend(arg.parts.first().map(|_| value));
        return arg.parts.first().map(|_| crate::format::natural_directive(&arg, 'g')).unwrap_or_default();
    }
    let children = (0..e.types().child_count(ty).unwrap_or(0) as u32).map(|index| {
        let child = e.extract(value, index);
        directives(e, child, values)
    });
    children.filter(|text| !text.is_empty()).collect::<Vec<_>>().join(", ")
}

/// What an instruction wrote. An atomic's is worked out, since another invocation may already have changed it.
fn stored_value(e: &mut Emitter, one: &Instruction) -> Option<Id> {
    let (old, operand) = (one.result, one.id(3));
    let (comparison, against, replacement) = match one.op() {
        Op::Store | Op::Variable => return Some(one.id(1)),
        Op::CopyMemory => {
            let is_physical =
                e.types().class_of(one.id(0)) == Some(crate::spirv::StorageClass::PhysicalStorageBuffer);
            return (!is_physical).then(|| e.load(one.id(0)));
        }
        Op::AtomicStore | Op::AtomicExchange => return Some(operand),
        Op::AtomicIIncrement | Op::AtomicIDecrement => {
            let (scalar, _) = e.types().shape(one.ty)?;
            let step = e.declare().constant(scalar, 1);
            return Some(e.binary(
                if one.op() == Op::AtomicIIncrement { Op::IAdd } else { Op::ISub },
                old,
                step,
            ));
        }
        Op::AtomicIAdd => return Some(e.binary(Op::IAdd, old, operand)),
        Op::AtomicISub => return Some(e.binary(Op::ISub, old, operand)),
        Op::AtomicFAddEXT => return Some(e.binary(Op::FAdd, old, operand)),
        Op::AtomicAnd => return Some(e.binary(Op::BitwiseAnd, old, operand)),
        Op::AtomicOr => return Some(e.binary(Op::BitwiseOr, old, operand)),
        Op::AtomicXor => return Some(e.binary(Op::BitwiseXor, old, operand)),
        Op::AtomicCompareExchange => (Op::IEqual, one.id(5), one.id(4)),
        Op::AtomicSMin => (Op::SGreaterThan, operand, operand),
        Op::AtomicUMin => (Op::UGreaterThan, operand, operand),
        Op::AtomicFMinEXT => (Op::FOrdGreaterThan, operand, operand),
        Op::AtomicSMax => (Op::SLessThan, operand, operand),
        Op::AtomicUMax => (Op::ULessThan, operand, operand),
        Op::AtomicFMaxEXT => (Op::FOrdLessThan, operand, operand),
        _ => return None,
    };
    let (_, count) = e.types().shape(one.ty)?;
    let replaces = e.raw_typed(comparison, Scalar::Bool, count, &[old.0, against.0]);
    Some(e.select(replaces, replacement, old))
}
