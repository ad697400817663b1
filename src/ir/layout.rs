//! How the contents of a block lie in memory, as the shader's own decorations say.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::analysis::ConstantValues;
use super::parts::TypeInfo;
use super::{Shader, split_matrices};
use crate::Result;
use crate::diagnostic::error;
use crate::format::Scalar;
use crate::spirv::{Decoration, Id, StorageClass};

/// One number in memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Leaf {
    Plain(Scalar),
    /// A texel's channel: `width` bits, `shift` bits up in a unit of `bytes`.
    Channel {
        encoding: Encoding,
        bytes: u8,
        shift: u8,
        width: u8,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Unorm,
    Snorm,
    Uint,
    /// A half without its sign and its lowest bits.
    Ufloat,
}

#[derive(Clone, Debug)]
pub struct Member {
    pub name: String,
    pub offset: u64,
    pub layout: Arc<Layout>,
}

#[derive(Clone, Debug)]
pub enum Shape {
    Leaf(Leaf),
    /// Also a vector, and a matrix as its columns. A runtime array has no length.
    Array {
        element: Arc<Layout>,
        length: Option<u64>,
        stride: u64,
    },
    Struct(Vec<Member>),
    /// The channels of a texel that share one number.
    Packed(Vec<Leaf>),
    /// A buffer reference, by its type; or an element of a descriptor array, by the array's variable.
    Reference(Referent),
}

/// An id, with the number of its module among those of a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Referent {
    pub module: usize,
    pub id: Id,
}

#[derive(Clone, Debug)]
pub struct Layout {
    pub shape: Shape,
    /// The bytes up to the end of the last part, and the number of scalars, with any runtime array empty.
    pub size: u64,
    pub scalars: u64,
    pub has_references: bool,
    /// The type of all its scalars, if they lie in their order with no gap.
    #[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "only a run fills memory"))]
    pub dense: Option<Leaf>,
}

impl Member {
    /// One of a stripped module goes by its number.
    pub fn has_name(&self) -> bool {
        self.name.parse::<u32>().is_err()
    }
}

impl Leaf {
    pub fn size(self) -> u64 {
        match self {
            Self::Plain(scalar) => scalar.size().into(),
            Self::Channel { bytes, .. } => bytes.into(),
        }
    }
}

impl Shape {
    fn dense(&self) -> Option<Leaf> {
        let bytes = |part: &Layout| Some(part.scalars.saturating_mul(part.dense?.size()));
        match self {
            Self::Leaf(leaf) => Some(*leaf),
            Self::Array { element, stride, .. } => element.dense.filter(|_| bytes(element) == Some(*stride)),
            Self::Struct(members) => {
                let leaf = members.first()?.layout.dense?;
                let follows = |end: u64, Member { offset, layout, .. }: &Member| {
                    (*offset == end && layout.dense == Some(leaf))
                        .then_some(end.saturating_add(bytes(layout)?))
                };
                members.iter().try_fold(0, follows).map(|_| leaf)
            }
            Self::Packed(_) | Self::Reference(_) => None,
        }
    }
}

impl Layout {
    pub fn new(shape: Shape) -> Arc<Self> {
        let (size, scalars, has_references) = match &shape {
            Shape::Leaf(leaf) => (leaf.size(), 1, false),
            Shape::Packed(channels) => (channels[0].size(), channels.len() as u64, false),
            Shape::Reference(_) => (8, 0, true),
            Shape::Array { element, length, stride } => {
                let length = length.unwrap_or(0);
                let size = length
                    .checked_sub(1)
                    .map_or(0, |last| last.saturating_mul(*stride).saturating_add(element.size));
                (size, length.saturating_mul(element.scalars), element.has_references)
            }
            Shape::Struct(members) => {
                members.iter().fold((0, 0, false), |(size, scalars, any), Member { offset, layout, .. }| {
                    (
                        size.max(offset.saturating_add(layout.size)),
                        layout.scalars.saturating_add(scalars),
                        any || layout.has_references,
                    )
                })
            }
        };
        Arc::new(Self { dense: shape.dense(), shape, size, scalars, has_references })
    }

    pub fn array(element: Arc<Self>, length: Option<u64>, stride: u64) -> Arc<Self> {
        Self::new(Shape::Array { element, length, stride })
    }

    /// The offset, element and stride of the runtime array that ends this layout, if one does.
    pub fn runtime_array(&self) -> Option<(u64, &Self, u64)> {
        match &self.shape {
            Shape::Array { element, length: None, stride } => Some((0, element, *stride)),
            Shape::Struct(members) => {
                let last = members.last()?;
                last.layout
                    .runtime_array()
                    .map(|(offset, element, stride)| (last.offset + offset, element, stride))
            }
            _ => None,
        }
    }
}

/// A matrix's stride and whether it is row-major, which its struct states for it.
type MatrixOrder = Option<(u32, bool)>;

pub struct Layouts<'a> {
    shader: &'a Shader,
    module: usize,
    constants: &'a ConstantValues,
    made: FxHashMap<(Id, MatrixOrder), Arc<Layout>>,
    unresolved_references: Vec<Id>,
}

impl<'a> Layouts<'a> {
    pub fn new(shader: &'a Shader, constants: &'a ConstantValues) -> Self {
        Self { shader, module: 0, constants, made: FxHashMap::default(), unresolved_references: Vec::new() }
    }

    pub fn of_module(self, module: usize) -> Self {
        Self { module, ..self }
    }

    pub fn of(&mut self, ty: Id) -> Result<Arc<Layout>> {
        self.ordered(ty, None)
    }

    /// What each buffer reference met so far points at, by its type.
    pub fn pointees(mut self) -> Result<FxHashMap<Referent, Arc<Layout>>> {
        let mut pointees = FxHashMap::default();
        while let Some(reference) = self.unresolved_references.pop() {
            let TypeInfo::Pointer { pointee, .. } = self.shader.types().info(reference) else { continue };
            let layout = self.of(pointee)?;
            // Slang's `T*` is indexed like an array.
            let stride = self
                .shader
                .annotations
                .get(reference, Decoration::ArrayStride)
                .filter(|_| layout.runtime_array().is_none());
            pointees.insert(
                Referent { module: self.module, id: reference },
                stride.map_or(layout.clone(), |stride| Layout::array(layout, None, stride.max(1).into())),
            );
        }
        Ok(pointees)
    }

    fn ordered(&mut self, ty: Id, order: MatrixOrder) -> Result<Arc<Layout>> {
        if let Some(made) = self.made.get(&(ty, order)) {
            return Ok(made.clone());
        }
        let leaf = |scalar: Scalar| Layout::new(Shape::Leaf(Leaf::Plain(scalar)));
        let layout = match self.shader.types().info(ty) {
            TypeInfo::Scalar(scalar) => leaf(scalar),
            TypeInfo::OddFloat { bits } => leaf(Scalar::int(bits, false).unwrap_or(Scalar::U8)),
            TypeInfo::Vector { element, count } => {
                let element = self.of(element)?;
                let stride = order
                    .filter(|(_, row_major)| *row_major)
                    .map_or(element.size, |(stride, _)| stride.into());
                Layout::array(element, Some(count.into()), stride)
            }
            TypeInfo::Matrix { column, count } => {
                let scalar_size = self.of(self.shader.types().child(column, 0))?.size;
                let column = self.ordered(column, order)?;
                let stride = order.map_or(
                    column.size,
                    |(stride, row_major)| if row_major { scalar_size } else { stride.into() },
                );
                Layout::array(column, Some(count.into()), stride)
            }
            TypeInfo::Array { element, length } => {
                let unknown = || error!(Usage, "the length of an array in it cannot be worked out");
                let length = length
                    .is_some()
                    .then(|| self.constants.scalar(length).ok_or_else(unknown))
                    .transpose()?;
                let element = self.ordered(element, order)?;
                let stride =
                    self.shader.annotations.get(ty, Decoration::ArrayStride).map_or(element.size, u64::from);
                Layout::array(element, length, stride.max(1))
            }
            TypeInfo::Struct(members) => self.structure(ty, members)?,
            TypeInfo::Pointer { class: Some(StorageClass::PhysicalStorageBuffer), .. } => {
                self.unresolved_references.push(ty);
                Layout::new(Shape::Reference(Referent { module: self.module, id: ty }))
            }
            _ => return Err(error!(Usage, "it holds a type that has no layout in memory")),
        };
        // Overlapping parts could hold far more scalars than bytes, and take for ever to walk.
        if layout.scalars > layout.size {
            return Err(error!(Malformed, "its members overlap"));
        }
        self.made.insert((ty, order), layout.clone());
        Ok(layout)
    }

    fn structure(&mut self, ty: Id, types: &[Id]) -> Result<Arc<Layout>> {
        let mut members: Vec<Member> = Vec::new();
        for (index, &member) in types.iter().enumerate() {
            let get = |decoration: Decoration| self.shader.annotations.get((ty, index), decoration);
            let order =
                get(Decoration::MatrixStride).map(|stride| (stride, get(Decoration::RowMajor).is_some()));
            let offset = get(Decoration::Offset).unwrap_or(0).into();
            let name = self.shader.annotations.name((ty, index)).map_or(index.to_string(), str::to_owned);
            members.push(Member { name, offset, layout: self.ordered(member, order)? });
        }
        if !self.shader.annotations.is_wrapper(ty, types) || members[0].offset != 0 {
            return Ok(Layout::new(split_matrices::join(self.shader.annotations.name(ty), members)));
        }
        let inner = members.remove(0).layout;
        let is_transposed = self
            .shader
            .annotations
            .name(ty)
            .is_some_and(|name| name.starts_with("_MatrixStorage_") && name.contains("ColMajor"));
        Ok(is_transposed.then(|| transposed(&inner)).flatten().unwrap_or(inner))
    }
}

/// Slang may store a column-major matrix as a plain array of its columns; its author sees rows.
fn transposed(columns: &Layout) -> Option<Arc<Layout>> {
    let Shape::Array { element: column, length: column_count, stride: column_stride } = &columns.shape else {
        return None;
    };
    let Shape::Array { element: scalar, length: row_count, stride: row_stride } = &column.shape else {
        return None;
    };
    Some(Layout::array(Layout::array(scalar.clone(), *column_count, *column_stride), *row_count, *row_stride))
}
