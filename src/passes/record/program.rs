//! A shader as the host needs it to rebuild an invocation's path from its records: the sites, and how values flow
//! between them. It has no arithmetic, so every number in a path is one that the device gave.
//!
//! Recordings store these types, so a change to one needs a new version of that format.

use serde::{Deserialize, Serialize};

use crate::Location;
use crate::format::{Registry, Scalar};

/// Holds one scalar, or one pointer or handle. A value takes as many in a row as it has scalars.
pub type Register = u32;
/// Each of these is an index into the list of that name.
pub type TypeId = u32;
pub type VariableId = u32;
pub type SiteId = u32;
pub type SegmentId = u32;
pub type FunctionId = u32;

pub const MOST_REGISTERS: u32 = 1 << 22;
/// The bytes that a scalar counts for in memory that has no layout of its own, and a texel in an image.
pub const PLAIN_STRIDE: u32 = 4;
pub const TEXEL_STRIDE: u32 = 4 * PLAIN_STRIDE;
/// In a write's record, for a pointer that could not be traced to its variable.
pub const UNKNOWN_VARIABLE: u32 = u32::MAX;

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Program {
    /// Each comes after its parts.
    pub types: Vec<Type>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    pub sites: Vec<Site>,
    pub segments: Vec<Segment>,
    pub records: Vec<Record>,
    pub registers: u32,
    pub constants: Vec<(Register, u64)>,
    /// Whether a record starts with a number that tells the invocations of one pixel or vertex apart.
    pub has_tickets: bool,
    /// Where a compute invocation has its subgroup and its lane, if the shader has any use for them.
    pub lane: Option<[Register; 2]>,
    /// Where a fragment has its depth as it ends.
    pub depth: Option<Register>,
    /// An access to memory that is not followed, so that no cause is sure.
    pub untraced: Option<String>,
    /// Whether it is a debugger's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_line_events: bool,
    /// Whether one workgroup may depend on what another has done.
    #[serde(skip)]
    pub has_global_atomics: bool,
    /// Those of [`Step::Message`].
    #[serde(skip)]
    pub formats: Registry,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Type {
    pub shape: Shape,
    /// With any runtime array empty.
    pub scalars: u32,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Shape {
    Scalar(Scalar),
    /// Also a matrix as its columns. A runtime array has the length 0.
    Array {
        element: TypeId,
        length: u32,
        stride: u32,
        is_vector: bool,
    },
    Struct(Vec<Member>),
    /// A pointer, a handle or a cooperative matrix, which takes one register and has no value to show.
    Opaque,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Member {
    /// Empty in a compiler's wrapper.
    pub name: String,
    pub offset: u32,
    pub ty: TypeId,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Value {
    pub first: Register,
    pub ty: TypeId,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Variable {
    /// Empty for a block whose members stand for themselves.
    pub name: String,
    pub ty: TypeId,
    pub space: Space,
    pub is_temporary: bool,
    pub is_output: bool,
    /// Whether its first index chooses a descriptor.
    pub is_descriptor_array: bool,
    /// Its id in the module, for the run to find its binding.
    #[serde(skip)]
    pub id: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Space {
    /// An invocation's own, in these registers and on.
    Private(Register),
    /// A built-in, an attribute or a varying, which each invocation has its own value of.
    Input,
    /// Push constants, and whatever else has no memory that a shader of a run could write.
    Constant,
    /// Blocks with a layout all start at the same byte, and so share a `number`.
    Shared {
        number: u32,
        starts_as_zeros: bool,
    },
    Buffer,
    Image,
    /// What a buffer reference points at.
    Addressed,
    /// A fragment's target by its location, or none for its depth.
    Attachment(Option<u32>),
    /// It only lends its name to the pointer that it is given.
    Parameter,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub start: SegmentId,
    pub parameters: Vec<Parameter>,
    pub locals: Vec<VariableId>,
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Parameter {
    pub value: Value,
    /// For a pointer.
    pub variable: Option<VariableId>,
    pub site: SiteId,
}

/// A place in the code where something happens that is worth an event.
#[derive(Debug, Serialize, Deserialize)]
pub struct Site {
    pub role: Role,
    /// A value's name, a place with its indices left out, a callee, or the source of a branch.
    pub name: String,
    /// The instruction that gives a value which has only its id for a name.
    pub operation: Option<String>,
    pub function: FunctionId,
    pub location: Location,
    /// Of the event's value.
    pub ty: TypeId,
    /// Of a sample: the type of its coordinates.
    pub coordinates: Option<Scalar>,
    /// Whether it is the compiler's, and no part of what the author wrote.
    pub is_hidden: bool,
    /// Of the expression that gives its value, the same on any line and in any version.
    pub digest: u64,
    /// The same, whatever its variables are called.
    pub form: u64,
    /// The innermost loop around it, unless it is a loop or a branch.
    pub within: Option<SiteId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Role {
    Assignment,
    Parameter,
    Read,
    /// A read through a sampler. Only a plain one has coordinates that tell its texels.
    Sample {
        is_plain: bool,
    },
    /// The old value that an atomic gives, and then the new one that it leaves.
    AtomicRead,
    AtomicWrite {
        commutes: bool,
    },
    /// What a fragment gives a target as it ends.
    Attachment,
    Lanes(Lanes),
    Branch,
    Switch,
    Loop,
    Call,
    Return,
    Barrier {
        is_of_workgroup: bool,
    },
    Discard,
    Abort,
    Message,
    /// These two are only for a debugger, and are never stored. The code comes to a line.
    Line,
    /// An input or a constant, as the invocation starts.
    Given,
}

/// Whose operands an operation across invocations takes. Each has one number beside its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Lanes {
    /// The number is a cluster's size, or 0.
    All,
    Inclusive,
    Exclusive,
    First,
    Chosen,
    Xor,
    Up,
    Down,
    ChosenInQuad,
    /// The number is the direction.
    SwappedInQuad,
    /// Its own, and some that are not traced, as for a derivative.
    Untraced,
}

/// Code that runs straight through, and has at most one record of values.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Segment {
    pub function: FunctionId,
    pub has_record: bool,
    pub steps: Vec<Step>,
    pub end: End,
    /// The loops around it.
    pub loops: Vec<SiteId>,
    /// The branches that decide whether it runs.
    pub controllers: Vec<SiteId>,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    /// Gives registers the next values of the record.
    Take {
        to: Register,
        scalar: Scalar,
        count: u32,
    },
    Copy(Move),
    /// The result of arithmetic. Its value is known only if it is then taken.
    Compute {
        to: Register,
        from: Vec<Register>,
    },
    /// Copies `count` registers from the option with this index.
    Choose {
        to: Register,
        index: Register,
        options: Vec<Register>,
        count: u32,
    },
    /// Replaces the one of `count` registers that has this index.
    Insert {
        to: Register,
        index: Register,
        from: Register,
        count: u32,
    },
    /// A pointer to a part. With a `stride`, the pointer itself is moved.
    Index {
        to: Register,
        base: Register,
        index: Register,
        is_signed: bool,
        stride: Option<u32>,
    },
    /// A pointer from a buffer reference.
    Dereference {
        to: Register,
        address: Register,
        variable: VariableId,
    },
    /// A pointer to a texel, of the type `ty`.
    Texel {
        to: Register,
        image: Register,
        coordinates: Vec<Register>,
        ty: TypeId,
    },
    Load {
        site: SiteId,
        to: Value,
        pointer: Register,
    },
    /// Its event has the `operands` after its value. A listed write has a record of its own.
    Store {
        site: SiteId,
        pointer: Register,
        from: Value,
        operands: Vec<Register>,
        is_listed: bool,
    },
    /// Gives a value the site's name, or that of the place which a pointer leads to.
    Name {
        site: SiteId,
        value: Value,
        pointer: Option<Register>,
    },
    /// A value that is computed from other invocations' too, or from texels by an image and a sampler. Its event has
    /// the `operands` after it.
    Gather {
        site: SiteId,
        to: Value,
        handles: Option<[Register; 2]>,
        operands: Vec<Register>,
    },
    Mark(SiteId),
    /// Its arguments are the next words of the record.
    Message {
        site: SiteId,
        format: u32,
        words: u32,
    },
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Move {
    pub to: Register,
    pub from: Register,
    pub count: u32,
}

#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum End {
    Goto(Edge),
    Branch {
        site: SiteId,
        selector: Register,
        cases: Vec<(u64, Edge)>,
        default: Edge,
    },
    Call {
        site: SiteId,
        function: FunctionId,
        arguments: Vec<Value>,
        result: Value,
        next: SegmentId,
    },
    Return {
        site: SiteId,
        value: Option<Value>,
    },
    #[default]
    Stop,
}

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Edge {
    pub to: SegmentId,
    /// They happen all at once.
    pub phis: Vec<Move>,
    /// If it leads to a loop's header: the loop, and whether it comes from inside.
    pub header: Option<(SiteId, bool)>,
    /// The loop whose body it starts.
    pub iteration: Option<SiteId>,
}

/// A kind of record, which has so many `words` after any ticket.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    pub words: u32,
    pub contents: Contents,
}

#[derive(Debug, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Contents {
    Values(SegmentId),
    Write(ListedWrite),
}

/// A write to memory that others may read. Its record has the fields that are not constant, and then any values.
#[derive(Debug, Serialize, Deserialize)]
pub struct ListedWrite {
    pub site: SiteId,
    /// As it lies in memory.
    pub ty: TypeId,
    /// By [`Field`].
    pub fields: [Option<u32>; FIELD_COUNT],
    /// Each has its own words. An atomic's old value, its operand and any comparator follow its new one.
    pub has_values: bool,
}

pub const FIELD_COUNT: usize = 8;

#[derive(Clone, Copy)]
pub enum Field {
    Variable,
    Descriptor,
    /// An offset, an address's low and high word, or a texel.
    X,
    Y,
    Z,
    /// How many barriers of each kind the invocation has passed.
    Barriers,
    SubgroupBarriers,
    Subgroup,
}

impl Program {
    pub fn ty(&self, ty: TypeId) -> &Type {
        &self.types[ty as usize]
    }

    pub fn site(&self, site: SiteId) -> &Site {
        &self.sites[site as usize]
    }

    pub fn variable(&self, variable: VariableId) -> &Variable {
        &self.variables[variable as usize]
    }

    pub fn registers_of(&self, value: Value) -> std::ops::Range<Register> {
        value.first..value.first + self.ty(value.ty).scalars
    }

    /// A member, element or component: its type, its offset, and how many scalars come before it.
    pub fn part(&self, ty: TypeId, index: u64) -> Option<(TypeId, u64, u64)> {
        match &self.ty(ty).shape {
            &Shape::Array { element, stride, .. } => Some((
                element,
                index.wrapping_mul(stride.into()),
                index.wrapping_mul(self.ty(element).scalars.into()),
            )),
            Shape::Struct(members) => {
                let member = members.get(index as usize)?;
                let before =
                    members[..index as usize].iter().map(|earlier| u64::from(self.ty(earlier.ty).scalars));
                Some((member.ty, member.offset.into(), before.sum()))
            }
            Shape::Scalar(_) | Shape::Opaque => None,
        }
    }

    /// How many members, elements or components.
    pub fn length(&self, ty: TypeId) -> u32 {
        match &self.ty(ty).shape {
            Shape::Array { length, .. } => *length,
            Shape::Struct(members) => members.len() as u32,
            Shape::Scalar(_) | Shape::Opaque => 0,
        }
    }

    /// The type and the offset of the scalar with this number. None for one that is opaque.
    pub fn scalar_at(&self, mut ty: TypeId, mut number: u32) -> Option<(Scalar, u64)> {
        let mut offset: u64 = 0;
        loop {
            let index = match &self.ty(ty).shape {
                Shape::Scalar(scalar) => return Some((*scalar, offset)),
                _ => self.part_holding(ty, number)?,
            };
            let (part, at, before) = self.part(ty, index.into())?;
            (ty, number, offset) = (part, number - before as u32, offset.wrapping_add(at));
        }
    }

    /// The index of the part that has the scalar with this number.
    pub fn part_holding(&self, ty: TypeId, number: u32) -> Option<u32> {
        match &self.ty(ty).shape {
            Shape::Array { element, .. } => number.checked_div(self.ty(*element).scalars),
            Shape::Struct(members) => {
                let mut end: u32 = 0;
                let holder = members.iter().position(|member| {
                    end = end.saturating_add(self.ty(member.ty).scalars);
                    number < end
                });
                holder.map(|index| index as u32)
            }
            Shape::Scalar(_) | Shape::Opaque => None,
        }
    }
}

/// The words that so many scalars take in a record.
pub fn words_of(scalar: Scalar, count: u32) -> u32 {
    (scalar.size() * count).div_ceil(4)
}
