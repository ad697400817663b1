//! Recovers a format and its arguments from the value that `OpAbortKHR` takes.

use rustc_hash::FxHashMap;

use crate::format::natural_directive;
use crate::ir::Shader;
use crate::ir::emit::Emitter;
use crate::ir::parts::TypeInfo;
use crate::ir::printf::arg_type;
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction};

pub struct Message {
    /// The first member, if it is a string.
    pub text: Option<Vec<u8>>,
    pub format: Vec<u8>,
    pub arguments: Vec<Id>,
}

/// The instructions in functions that put a value together or copy it, by their result.
pub struct Composites(FxHashMap<Id, Instruction>);

impl Composites {
    pub fn new(shader: &Shader) -> Self {
        let is_wanted = |one: &&Instruction| matches!(one.view(), View::Construct(_) | View::CopyValue(_));
        Self(shader.functions.instructions().filter(is_wanted).map(|one| (one.result, one.clone())).collect())
    }

    /// The format and arguments of an abort. A message with no string prints its values.
    pub fn message(&self, e: &mut Emitter, message: Id) -> Message {
        let mut arguments = self.members(e, message);
        let text = arguments.first().and_then(|&first| self.text(e.shader, first));
        if let Some(format) = text.clone() {
            arguments.remove(0);
            if !format.is_empty() {
                return Message { text, format, arguments };
            }
        }
        let directive = |&value: &Id| match arg_type(e.types(), e.types().of(value)) {
            Ok(arg) => natural_directive(&arg, 'g'),
            // Lowering names what is wrong with the value.
            Err(_) => "%u".to_owned(),
        };
        let directives: Vec<String> = arguments.iter().map(directive).collect();
        Message { text, format: directives.join(", ").into_bytes(), arguments }
    }

    /// The members of a struct, or any other value by itself.
    fn members(&self, e: &mut Emitter, value: Id) -> Vec<Id> {
        let TypeInfo::Struct(members) = e.types().info(e.types().of(value)) else { return vec![value] };
        let count = members.len() as u32;
        match self.parts(e.shader, value) {
            Some(parts) => parts.to_vec(),
            None => (0..count).map(|index| e.extract(value, index)).collect(),
        }
    }

    /// What made a value, looking through copies.
    fn origin<'a>(&'a self, shader: &'a Shader, mut value: Id) -> Option<&'a Instruction> {
        // In a damaged module, copies may form a circle.
        for _ in 0..=self.0.len() {
            let maker = self.0.get(&value).or_else(|| shader.globals.get(value))?;
            match view::CopyValue::of(maker) {
                Some(copy) => value = copy.source,
                None => return Some(maker),
            }
        }
        None
    }

    fn parts<'a>(&'a self, shader: &'a Shader, value: Id) -> Option<&'a [Id]> {
        match self.origin(shader, value)?.view() {
            View::Construct(whole) => Some(whole.parts),
            View::ConstantComposite(whole) => Some(whole.parts),
            _ => None,
        }
    }

    /// The text in a constant array of integers: bytes from glslang, packed uints from Slang.
    fn text(&self, shader: &Shader, value: Id) -> Option<Vec<u8>> {
        let types = shader.types();
        let TypeInfo::Array { element, .. } = types.info(types.of(value)) else { return None };
        let element_bytes = match types.info(element) {
            TypeInfo::Scalar(scalar) if !scalar.is_float() => scalar.size() as usize,
            _ => return None,
        };
        if let Some(data) = self.origin(shader, value).and_then(view::ConstantData::of)
            && element_bytes == 1
        {
            return Some(data.bytes().take_while(|&byte| byte != 0).collect());
        }
        let mut bytes = Vec::new();
        for &part in self.parts(shader, value)? {
            bytes.extend(&shader.constants().bits(part)?.to_le_bytes()[..element_bytes]);
        }
        plausible_text(&bytes).map(<[u8]>::to_vec)
    }
}

/// Printable UTF-8 and then only zeros, without the zeros. Nothing marks an array as a string, so
/// one of plain numbers must not pass for it.
fn plausible_text(bytes: &[u8]) -> Option<&[u8]> {
    let end = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len());
    let (text, padding) = bytes.split_at(end);
    let is_printable = |c: char| !c.is_control() || c.is_whitespace() || c == '\x1b';
    let is_text = str::from_utf8(text).is_ok_and(|text| text.chars().all(is_printable));
    (is_text && padding.iter().all(|&byte| byte == 0)).then_some(text)
}
