//! How the printer spells types, constants, values and operands.

use rspirv::grammar::{OperandKind, ext_inst_table};
use rustc_hash::FxHashMap;

use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::parts::{ImageType, TypeInfo};
use crate::spirv::grammar::{self, Operand};
use crate::spirv::view::{self, View};
use crate::spirv::{Id, Instruction, Op};

/// A type or constant that would take more than this is shown by its id and declared once.
const LONGEST_INLINE: usize = 80;

pub struct Names<'a> {
    shader: &'a Shader,
    /// The types, constants and strings that are written out where they are used.
    inline: FxHashMap<Id, String>,
    named: FxHashMap<Id, String>,
}

impl<'a> Names<'a> {
    pub fn new(shader: &'a Shader) -> Self {
        let mut names = Self { shader, inline: FxHashMap::default(), named: FxHashMap::default() };
        let mut taken = rustc_hash::FxHashSet::default();
        for id in shader.annotations.named_ids() {
            let Some(name) = shader.annotations.name(id) else { continue };
            // glslang appends the parameter types to a function's name.
            let name = name.split('(').next().unwrap_or(name).escape_debug().to_string();
            let is_free =
                !name.starts_with(|first: char| first.is_ascii_digit()) && taken.insert(name.clone());
            names.named.insert(id, if is_free { format!("%{name}") } else { format!("%{name}.{}", id.0) });
        }
        for global in shader.globals.strings().iter().chain(shader.globals.declarations()) {
            let text =
                names.spell(global).filter(|text| text.len() <= LONGEST_INLINE || global.op() == Op::String);
            names.inline.extend(text.map(|text| (global.result, text)));
        }
        names
    }

    pub fn is_inline(&self, id: Id) -> bool {
        self.inline.contains_key(&id)
    }

    pub fn of(&self, id: Id) -> String {
        self.inline.get(&id).or_else(|| self.named.get(&id)).cloned().unwrap_or_else(|| id.to_string())
    }

    pub fn list(&self, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.of(id)).collect::<Vec<_>>().join(", ")
    }

    /// The operation in snake case.
    pub fn operation(&self, instruction: &Instruction) -> String {
        if let Some(call) = view::Extended::of(instruction) {
            let import = self.shader.globals.get(call.set).and_then(view::Import::of);
            let set = import.map(|import| import.name.to_string()).unwrap_or_default();
            return match ext_inst_table(&set).and_then(|table| table.lookup_opcode(call.number)) {
                Some(known) => snake_case(known.opname),
                None => format!("{}.{}", set.escape_debug(), call.number),
            };
        }
        let name = instruction.opcode.to_string();
        // An unknown opcode is `Op` and its number.
        let bare = name.strip_prefix("Op").filter(|rest| !rest.starts_with(char::is_numeric));
        snake_case(bare.unwrap_or(&name))
    }

    /// Every operand, by the grammar.
    pub fn operands(&self, instruction: &Instruction) -> Vec<String> {
        let spell = |operand: Operand| match operand {
            Operand::Id(id) => self.of(id),
            Operand::Literal(number) => number.to_string(),
            Operand::Text(text) => format!("{:?}", text.to_string()),
            Operand::Enumerant(kind, value) => enumerant(kind, value),
            Operand::Missing => "?".to_owned(),
        };
        instruction.operands().map(spell).collect()
    }

    /// The number that a scalar constant states.
    pub fn number(&self, constant: &Instruction) -> Option<String> {
        let (scalar, _) = self.shader.types().shape(constant.ty)?;
        let bits = self.shader.constants().stated_bits(constant.result)?;
        Some(scalar.number(bits).to_string())
    }

    /// How a type, constant or string reads where it is used; none for what goes by its id.
    fn spell(&self, global: &Instruction) -> Option<String> {
        Some(match global.view() {
            View::StringLiteral(string) => format!("{:?}", string.text.to_string()),
            View::Constant(_) => self.number(global)?,
            View::ConstantComposite(whole) if global.op() == Op::ConstantComposite => {
                format!("({})", self.list(whole.parts))
            }
            View::TypeFunction(function) => format!("fn({})", self.list(function.parameters)),
            View::TypePointer(view::TypePointer { class, pointee }) => {
                format!("ptr<{}, {}>", enumerant(OperandKind::StorageClass, class.number), self.of(pointee))
            }
            View::TypeImage(image) => self.image(image.into(), image.dim.number),
            _ => match global.op() {
                Op::ConstantTrue => "true".to_owned(),
                Op::ConstantFalse => "false".to_owned(),
                Op::ConstantNull => "null".to_owned(),
                Op::Undef => "undef".to_owned(),
                _ => self.spell_type(global.result)?,
            },
        })
    }

    fn spell_type(&self, ty: Id) -> Option<String> {
        Some(match self.shader.types().info(ty) {
            TypeInfo::Void => "void".to_owned(),
            TypeInfo::Scalar(scalar) => Scalar::name(scalar).to_owned(),
            TypeInfo::Vector { element, count } => format!("{}x{count}", self.of(element)),
            TypeInfo::Matrix { column, count } => format!("mat<{}, {count}>", self.of(column)),
            TypeInfo::Array { element, length: Id::NONE } => format!("[{}]", self.of(element)),
            TypeInfo::Array { element, length } => format!("[{}; {}]", self.of(element), self.of(length)),
            TypeInfo::Sampler => "sampler".to_owned(),
            TypeInfo::SampledImage { image } => format!("sampled<{}>", self.of(image)),
            _ => return None,
        })
    }

    fn image(&self, image: ImageType, dim: u32) -> String {
        let mut parts = vec![enumerant(OperandKind::Dim, dim).replace("Dim", ""), self.of(image.texel)];
        let traits = [(image.depth, "depth"), (image.arrayed, "array"), (image.multisampled, "ms")];
        parts.extend(traits.iter().filter(|one| one.0).map(|one| one.1.to_owned()));
        parts.extend((image.format != 0).then(|| enumerant(OperandKind::ImageFormat, image.format)));
        format!("{}<{}>", if image.storage { "image" } else { "texture" }, parts.join(", "))
    }
}

pub fn enumerant(kind: OperandKind, value: u32) -> String {
    let Some(known) = grammar::enumerant(kind, value) else { return value.to_string() };
    // `Debug` gives `Kind(Name)`, or `Kind(Kind(A | B))` for a mask.
    format!("{known:?}").trim_end_matches(')').rsplit('(').next().unwrap_or_default().replace(' ', "")
}

fn snake_case(name: &str) -> String {
    let mut snake = String::new();
    let mut follows_lowercase = false;
    for letter in name.chars() {
        snake.extend((follows_lowercase && letter.is_ascii_uppercase()).then_some('_'));
        snake.push(letter.to_ascii_lowercase());
        follows_lowercase = letter.is_ascii_lowercase();
    }
    snake
}
