//! How the printer spells types, constants, values and operands.

use rspirv::grammar::{OperandKind, ext_inst_table};
use rustc_hash::FxHashMap;

use crate::format::Scalar;
use crate::ir::annotations::Annotations;
use crate::ir::types::{ImageType, TypeInfo};
use crate::ir::{Section, Shader};
use crate::spirv::grammar::{self, Operand};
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
    pub fn new(shader: &'a Shader, annotations: &Annotations) -> Self {
        let mut names = Self { shader, inline: FxHashMap::default(), named: FxHashMap::default() };
        let mut taken = rustc_hash::FxHashSet::default();
        for id in
            shader.section(Section::Names).iter().filter(|one| one.op() == Op::Name).map(|one| one.id(0))
        {
            let Some(name) = annotations.name(id) else { continue };
            // glslang appends the parameter types to a function's name.
            let name = name.split('(').next().unwrap_or(name).escape_debug().to_string();
            let is_free =
                !name.starts_with(|first: char| first.is_ascii_digit()) && taken.insert(name.clone());
            names.named.insert(id, if is_free { format!("%{name}") } else { format!("%{name}.{}", id.0) });
        }
        for global in shader.section(Section::Strings).iter().chain(shader.section(Section::Globals)) {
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

    pub fn list(&self, ids: impl Iterator<Item = Id>) -> String {
        ids.map(|id| self.of(id)).collect::<Vec<_>>().join(", ")
    }

    /// The operation in snake case, and the index of the first operand that is not part of its name.
    pub fn operation(&self, instruction: &Instruction) -> (String, usize) {
        if instruction.is_extended() {
            let set = self.shader.global(instruction.id(0)).map(|set| set.text(0)).unwrap_or_default();
            let known = ext_inst_table(&set).and_then(|table| table.lookup_opcode(instruction.word(1)));
            let name = known.map(|known| snake_case(known.opname));
            return (name.unwrap_or_else(|| format!("{}.{}", set.escape_debug(), instruction.word(1))), 2);
        }
        let name = instruction.opcode.to_string();
        (
            snake_case(
                name.strip_prefix("Op").filter(|rest| !rest.starts_with(char::is_numeric)).unwrap_or(&name),
            ),
            0,
        )
    }

    pub fn operands(&self, instruction: &Instruction, skipped: usize) -> Vec<String> {
        let spell = |operand: Operand| match operand {
            Operand::Id(at) => self.of(instruction.id(at)),
            Operand::Literal(at) => instruction.word(at).to_string(),
            Operand::Text(words) => format!("{:?}", instruction.text(words.start)),
            Operand::Enumerant(kind, at) => enumerant(kind, instruction.word(at)),
            Operand::Missing => "?".to_owned(),
        };
        grammar::operands(instruction).into_iter().skip(skipped).map(spell).collect()
    }

    fn spell(&self, global: &Instruction) -> Option<String> {
        Some(match global.op() {
            Op::String => format!("{:?}", global.text(0)),
            Op::ConstantTrue => "true".to_owned(),
            Op::ConstantFalse => "false".to_owned(),
            Op::Constant => {
                self.shader.shape(global.ty)?.0.number(self.shader.stated_bits(global)?).to_string()
            }
            Op::ConstantComposite => format!("({})", self.list(global.ids_from(0))),
            Op::ConstantNull => "null".to_owned(),
            Op::Undef => "undef".to_owned(),
            Op::TypeFunction => format!("fn({})", self.list(global.ids_from(1))),
            _ => match self.shader.type_info(global.result) {
                TypeInfo::Void => "void".to_owned(),
                TypeInfo::Scalar(scalar) => Scalar::name(scalar).to_owned(),
                TypeInfo::Vector { element, count } => format!("{}x{count}", self.of(element)),
                TypeInfo::Matrix { column, count } => format!("mat<{}, {count}>", self.of(column)),
                TypeInfo::Array { element, length: Id::NONE } => format!("[{}]", self.of(element)),
                TypeInfo::Array { element, length } => format!("[{}; {}]", self.of(element), self.of(length)),
                TypeInfo::Pointer { pointee, .. } => {
                    format!(
                        "ptr<{}, {}>",
                        enumerant(OperandKind::StorageClass, global.word(0)),
                        self.of(pointee)
                    )
                }
                TypeInfo::Image(image) => self.image(image, global.word(1)),
                TypeInfo::Sampler => "sampler".to_owned(),
                TypeInfo::SampledImage { image } => format!("sampled<{}>", self.of(image)),
                _ => return None,
            },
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
