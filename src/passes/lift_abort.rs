//! Turns `OpAbortKHR` into the `printf_abort` intrinsic, and removes every trace of its extensions.

use rustc_hash::FxHashMap;

use super::Progress;
use super::remove_unused::remove_unused;
use crate::Result;
use crate::diagnostic::error;
use crate::format::{Scalar, natural_directive};
use crate::ir::emit::Emitter;
use crate::ir::types::TypeInfo;
use crate::ir::{Section, Shader};
use crate::spirv::{Capability, Decoration, Id, Instruction, Intrinsic, Op, abort};

pub fn is_constant_data(one: &Instruction) -> bool {
    one.opcode == abort::CONSTANT_DATA || one.opcode == abort::SPEC_CONSTANT_DATA
}

fn is_trace(one: &Instruction) -> bool {
    match one.op() {
        Op::Capability => abort::CAPABILITIES.contains(&one.word(0)),
        Op::Extension => abort::EXTENSIONS.contains(&one.text(0).as_str()),
        Op::Decorate => one.word(1) == abort::UTF_ENCODED,
        Op::MemberDecorate => one.word(2) == abort::UTF_ENCODED,
        _ => false,
    }
}

pub fn lift_abort(shader: &mut Shader) -> Result<Progress> {
    if !shader.instructions().any(|one| is_trace(one) || is_constant_data(one) || one.opcode == abort::ABORT)
    {
        return Ok(false);
    }
    let is_composite =
        |one: &&Instruction| matches!(one.op(), Op::CompositeConstruct | Op::CopyObject | Op::CopyLogical);
    let composites =
        Composites(shader.instructions().filter(is_composite).map(|one| (one.result, one.clone())).collect());
    let mut suspects: Vec<Id> =
        shader.instructions().filter(|one| is_constant_data(one)).map(|one| one.result).collect();
    // Compilers leave these behind when they drop an unreachable abort.
    suspects
        .extend(shader.section(Section::Annotations).iter().filter(|one| is_trace(one)).map(|one| one.id(0)));
    shader.rewrite_where(
        |one| one.opcode == abort::ABORT,
        |e, original| {
            suspects.extend(original.ids_from(0));
            let (format, arguments) = composites.message(e, original.id(1));
            let location = e.location(e.line);
            e.print(Intrinsic::PrintfAbort, &format, &arguments, false)
                .map_err(|error| error.at(location))?;
            e.effect(Op::Unreachable, &[]);
            Ok(())
        },
    )?;
    shader.remove_where(is_trace);
    remove_unused(shader, suspects);
    expand_constant_data(shader)?;
    if !shader.section(Section::Globals).iter().any(|ty| ty.op() == Op::TypeInt && ty.word(0) == 8) {
        shader.remove_where(|one| one.op() == Op::Capability && one.word(0) == Capability::Int8 as u32);
    }
    Ok(true)
}

/// The instructions in functions that put a value together or copy it.
struct Composites(FxHashMap<Id, Instruction>);

impl Composites {
    /// What made a value, looking through copies.
    fn origin<'a>(&'a self, shader: &'a Shader, value: Id) -> Option<&'a Instruction> {
        let made = |id: Id| self.0.get(&id).or_else(|| shader.global(id));
        let is_copy = |one: &Instruction| matches!(one.op(), Op::CopyObject | Op::CopyLogical);
        std::iter::successors(made(value), |copy| made(copy.id(0)))
            .take(self.0.len() + 1)
            .find(|one| !is_copy(one))
    }

    fn parts(&self, shader: &Shader, value: Id) -> Option<Vec<Id>> {
        let origin = self.origin(shader, value)?;
        let lists_parts =
            matches!(origin.op(), Op::CompositeConstruct | Op::ConstantComposite | Op::SpecConstantComposite);
        lists_parts.then(|| origin.ids_from(0).collect())
    }

    /// The text in a constant array: bytes from glslang, packed uints from Slang.
    fn text(&self, shader: &Shader, value: Id) -> Option<Vec<u8>> {
        let TypeInfo::Array { element, .. } = shader.type_info(shader.type_of(value)) else { return None };
        let (scalar, 1) = shader.shape(element).filter(|(scalar, _)| !scalar.is_float())? else {
            return None;
        };
        if let Some(data) =
            self.origin(shader, value).filter(|origin| is_constant_data(origin) && scalar.size() == 1)
        {
            return Some(data.bytes(0));
        }
        let mut bytes = Vec::new();
        for part in self.parts(shader, value)? {
            bytes.extend(&shader.constant_bits(part)?.to_le_bytes()[..scalar.size() as usize]);
        }
        // Nothing marks such an array as a string, so one of plain numbers must not pass for it.
        let (text, padding) = bytes.split_at(bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()));
        let is_text =
            str::from_utf8(text).ok()?.chars().all(|c| !c.is_control() || c.is_whitespace() || c == '\x1b');
        (is_text && padding.iter().all(|&byte| byte == 0)).then(|| text.to_vec())
    }

    /// The format and arguments of an abort. A message with no string prints its values.
    fn message(&self, e: &mut Emitter, message: Id) -> (Vec<u8>, Vec<Id>) {
        let mut values = match (e.type_info(e.type_of(message)), self.parts(e, message)) {
            (TypeInfo::Struct(_), Some(parts)) => parts,
            (TypeInfo::Struct(members), None) => {
                (0..members.len() as u32).map(|index| e.extract(message, index)).collect()
            }
            _ => vec![message],
        };
        if let Some(text) = values.first().and_then(|&first| self.text(e, first)) {
            values.remove(0);
            if !text.is_empty() {
                return (text, values);
            }
        }
        let directive = |&value: &Id| {
            e.arg_type(e.type_of(value)).map_or("%u".to_owned(), |arg| natural_directive(&arg, 'g'))
        };
        (values.iter().map(directive).collect::<Vec<_>>().join(", ").into_bytes(), values)
    }
}

/// Constant data that the shader's own code reads becomes an ordinary constant array.
fn expand_constant_data(shader: &mut Shader) -> Result<()> {
    let mut expansions: FxHashMap<Id, Vec<Instruction>> = FxHashMap::default();
    let survivors: Vec<Instruction> =
        shader.instructions().filter(|one| is_constant_data(one)).cloned().collect();
    for data in survivors {
        let element = shader.child_type(data.ty, 0);
        let bytes: Vec<u8> = data.operands.iter().flat_map(|word| word.to_le_bytes()).collect();
        let fits = |(scalar, count): &(Scalar, u64)| {
            count.saturating_mul(scalar.size().into()) <= bytes.len() as u64
        };
        let (scalar, count) =
            (shader.shape(element).map(|shape| shape.0).zip(shader.child_count(data.ty)).filter(fits))
                .ok_or_else(|| {
                    error!(Malformed, "constant data {} does not fill an array of fixed length", data.result)
                })?;
        let mut expansion: Vec<Instruction> = Vec::new();
        for bytes in bytes.chunks(scalar.size() as usize).take(count as usize) {
            let bits = match scalar.number(scalar.load_bits(bytes)) {
                crate::format::Number::Int(signed) => signed as u64,
                _ => scalar.load_bits(bytes),
            };
            let words = &[bits as u32, (bits >> 32) as u32][..bytes.len().div_ceil(4)];
            expansion.push(Instruction::with_result(Op::Constant, element, shader.fresh_id(), words));
        }
        let parts: Vec<u32> = expansion.iter().map(|part| part.result.0).collect();
        expansion.push(Instruction::with_result(Op::ConstantComposite, data.ty, data.result, &parts));
        expansions.insert(data.result, expansion);
    }
    let is_its_spec_id =
        |one: &Instruction| one.word(1) == Decoration::SpecId as u32 && expansions.contains_key(&one.id(0));
    shader.remove_where(|one| one.op() == Op::Decorate && is_its_spec_id(one));
    shader.edit_section(Section::Globals, |globals| {
        let expand = |one: Instruction| expansions.remove(&one.result).unwrap_or_else(|| vec![one]);
        *globals = std::mem::take(globals).into_iter().flat_map(expand).collect();
    });
    Ok(())
}
