//! Values and their parts, as text and as JSON.

use std::fmt;

use serde::ser::{Serialize, Serializer};

use crate::format::{Number, Scalar};
use crate::passes::place_name::COMPONENTS;
use crate::passes::record::program::{Program, Shape, TypeId};

/// Of each list, in text.
const MOST_SHOWN: usize = 16;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shown {
    #[default]
    Unknown,
    Bool(bool),
    Number(Number),
    Address(u64),
    List(Vec<Shown>),
    Struct(Vec<(String, Shown)>),
    /// One that has been spelled already.
    Text(String),
}

/// Some of a value's scalars, under one name.
pub struct Part {
    pub name: String,
    pub value: Shown,
    pub scalars: Vec<u32>,
}

type Bits<'a> = &'a dyn Fn(u32) -> Option<u64>;

impl Shown {
    pub fn of_scalar(scalar: Scalar, bits: Option<u64>) -> Self {
        match (scalar, bits) {
            (_, None) => Self::Unknown,
            (Scalar::Bool, Some(bits)) => Self::Bool(bits != 0),
            (Scalar::Pointer, Some(bits)) => Self::Address(bits),
            (_, Some(bits)) => Self::Number(scalar.number(bits)),
        }
    }

    /// Of the scalars from `first` on.
    pub fn of(program: &Program, ty: TypeId, first: u32, bits: Bits) -> Self {
        let part = |index: u32| {
            let (part, _, before) = program.part(ty, index.into()).expect("it is within the length");
            Self::of(program, part, first + before as u32, bits)
        };
        match &program.ty(ty).shape {
            Shape::Scalar(scalar) => Self::of_scalar(*scalar, bits(first)),
            _ if program.ty(ty).scalars == 0 => Self::List(Vec::new()),
            Shape::Array { length, .. } => Self::List((0..*length).map(part).collect()),
            Shape::Struct(members) if members.len() == 1 && members[0].name.is_empty() => part(0),
            Shape::Struct(members) => Self::Struct(
                members.iter().zip(0..).map(|(one, index)| (one.name.clone(), part(index))).collect(),
            ),
            Shape::Opaque => Self::Unknown,
        }
    }

    /// In parentheses if it is a list, for where commas part other things too.
    pub fn enclosed(&self) -> String {
        if matches!(self, Self::List(_)) { format!("({self})") } else { self.to_string() }
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unknown => f.write_str("?"),
            Self::Text(text) => f.write_str(text),
            Self::Bool(holds) => write!(f, "{holds}"),
            Self::Number(number) => f.write_str(number.to_string().trim_end_matches(".0")),
            Self::Address(address) => write!(f, "{address:#x}"),
            Self::List(all) => {
                let more = (all.len() > MOST_SHOWN).then(|| format!("and {} more", all.len() - MOST_SHOWN));
                f.write_str(
                    &Vec::from_iter(all.iter().take(MOST_SHOWN).map(Self::enclosed).chain(more)).join(", "),
                )
            }
            Self::Struct(members) => {
                let each = members.iter().map(|(name, value)| format!("{name} = {}", value.enclosed()));
                write!(f, "{{{}}}", Vec::from_iter(each).join(", "))
            }
        }
    }
}

impl Serialize for Shown {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Unknown => serializer.serialize_none(),
            Self::Text(text) => serializer.serialize_str(text),
            Self::Bool(holds) => serializer.serialize_bool(*holds),
            Self::Number(number) => number.serialize(serializer),
            Self::Address(address) => serializer.serialize_u64(*address),
            Self::List(all) => serializer.collect_seq(all),
            Self::Struct(members) => {
                serializer.collect_map(members.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}

/// Adds a member, an element or a component of the type `ty` to its holder's name.
pub fn push_part(name: &mut String, program: &Program, ty: TypeId, index: i64) {
    let own = match &program.ty(ty).shape {
        Shape::Struct(members) => members.get(index as usize).map_or("?", |member| &member.name),
        &Shape::Array { is_vector: true, length, .. } if (0..length.min(4).into()).contains(&index) => {
            COMPONENTS[index as usize]
        }
        _ => return *name += &format!("[{index}]"),
    };
    if !name.is_empty() && !own.is_empty() {
        name.push('.');
    }
    name.push_str(own);
}

/// The fewest parts that have these scalars, which are in their order. Those of a vector make a swizzle.
pub fn parts(program: &Program, ty: TypeId, name: String, scalars: &[u32], bits: Bits) -> Vec<Part> {
    let mut found: Vec<Part> = Vec::new();
    add_parts(program, (ty, 0), name, scalars, bits, &mut found);
    found
}

fn add_parts(
    program: &Program,
    (ty, first): (TypeId, u32),
    name: String,
    scalars: &[u32],
    bits: Bits,
    found: &mut Vec<Part>,
) {
    if scalars.len() >= program.ty(ty).scalars as usize {
        return found.push(Part {
            name,
            value: Shown::of(program, ty, first, bits),
            scalars: scalars.to_vec(),
        });
    }
    if let Shape::Array { is_vector: true, length: ..=4, element, .. } = program.ty(ty).shape
        && scalars.len() > 1
    {
        let letters = String::from_iter(
            scalars.iter().filter_map(|&number| COMPONENTS.get((number - first) as usize).copied()),
        );
        let value =
            Shown::List(scalars.iter().map(|&number| Shown::of(program, element, number, bits)).collect());
        return found.push(Part { name: format!("{name}.{letters}"), value, scalars: scalars.to_vec() });
    }
    let holder = |number: &u32| program.part_holding(ty, number - first);
    for own in scalars.chunk_by(|a, b| holder(a) == holder(b)) {
        let Some((index, (part, _, before))) =
            holder(&own[0]).and_then(|index| Some((index, program.part(ty, index.into())?)))
        else {
            continue;
        };
        let mut name = name.clone();
        push_part(&mut name, program, ty, index.into());
        add_parts(program, (part, first + before as u32), name, own, bits, found);
    }
}
