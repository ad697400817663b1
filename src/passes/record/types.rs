//! The program's types, from the module's.

use super::Builder;
use super::program::{MOST_REGISTERS, Member, PLAIN_STRIDE, Shape, Type, TypeId};
use crate::format::Scalar;
use crate::ir::Shader;
use crate::ir::parts::TypeInfo;
use crate::spirv::{Decoration, Id, StorageClass};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Layout {
    /// Scalar after scalar.
    Plain,
    /// By its decorations. A matrix has its stride, and whether it is row-major, from the struct that holds it.
    Explicit(Option<(u32, bool)>),
}

pub type Key = (Id, Layout);

impl Builder<'_> {
    pub(super) fn ty(&mut self, shader: &Shader, ty: Id, layout: Layout) -> TypeId {
        if let Some(&known) = self.types.get(&(ty, layout)) {
            return known;
        }
        let shape = self.shape(shader, ty, layout);
        let scalars = match &shape {
            Shape::Scalar(_) | Shape::Opaque => 1,
            Shape::Array { element, length, .. } => self.program.ty(*element).scalars.saturating_mul(*length),
            Shape::Struct(members) => {
                members.iter().map(|member| self.program.ty(member.ty).scalars).fold(0, u32::saturating_add)
            }
        };
        self.program.types.push(Type { shape, scalars });
        let added = self.program.types.len() as TypeId - 1;
        self.types.insert((ty, layout), added);
        added
    }

    /// For a site that has no value.
    pub(super) fn no_type(&mut self, shader: &Shader) -> TypeId {
        self.ty(shader, Id::NONE, Layout::Plain)
    }

    /// The type that a pointer points at, as it lies in that pointer's memory.
    pub(super) fn pointee(&mut self, shader: &Shader, pointer: Id) -> TypeId {
        let pointee = shader.types().pointee_of(pointer);
        let is_explicit = match shader.types().class_of(pointer) {
            Some(StorageClass::Workgroup) => shader.annotations.has(pointee, Decoration::Block),
            Some(
                StorageClass::StorageBuffer | StorageClass::Uniform | StorageClass::PhysicalStorageBuffer,
            ) => true,
            _ => false,
        };
        self.ty(shader, pointee, if is_explicit { Layout::Explicit(None) } else { Layout::Plain })
    }

    fn shape(&mut self, shader: &Shader, ty: Id, layout: Layout) -> Shape {
        let order = if let Layout::Explicit(order) = layout { order } else { None };
        let size_of = |scalar: Id| match shader.types().info(scalar) {
            TypeInfo::Scalar(scalar) => scalar.size(),
            TypeInfo::OddFloat { bits } => bits / 8,
            _ => PLAIN_STRIDE,
        };
        let (element, length, stride) = match shader.types().info(ty) {
            TypeInfo::Scalar(scalar) => return Shape::Scalar(scalar),
            TypeInfo::OddFloat { .. } => return Shape::Scalar(Scalar::F32),
            TypeInfo::Pointer { class: Some(StorageClass::PhysicalStorageBuffer), .. } => {
                return Shape::Scalar(Scalar::Pointer);
            }
            TypeInfo::Struct(members) => return Shape::Struct(self.members(shader, ty, members, layout)),
            TypeInfo::Vector { element, count } => (
                element,
                count,
                order.filter(|&(_, is_row_major)| is_row_major).map_or(size_of(element), |own| own.0),
            ),
            TypeInfo::Matrix { column, count } => {
                let scalar = size_of(shader.types().child(column, 0));
                (
                    column,
                    count,
                    order.map_or(0, |(stride, is_row_major)| if is_row_major { scalar } else { stride }),
                )
            }
            TypeInfo::Array { element, length } => {
                let length = self.constants.scalar(length).or_else(|| shader.constants().stated_bits(length));
                let stride = shader.annotations.get(ty, Decoration::ArrayStride).unwrap_or(0);
                (element, length.unwrap_or(0).min(u64::from(MOST_REGISTERS) + 1) as u32, stride)
            }
            _ => return Shape::Opaque,
        };
        let element = self.ty(shader, element, layout);
        let stride = if layout == Layout::Plain { self.plain_size(element) } else { stride };
        Shape::Array {
            element,
            length,
            stride,
            is_vector: matches!(shader.types().info(ty), TypeInfo::Vector { .. }),
        }
    }

    fn members(&mut self, shader: &Shader, ty: Id, types: &[Id], layout: Layout) -> Vec<Member> {
        let (mut members, mut end) = (Vec::new(), 0);
        for (index, &member) in types.iter().enumerate() {
            let get = |decoration: Decoration| shader.annotations.get((ty, index), decoration);
            let order =
                get(Decoration::MatrixStride).map(|stride| (stride, get(Decoration::RowMajor).is_some()));
            let (offset, own) = match layout {
                Layout::Plain => (end, layout),
                Layout::Explicit(_) => (get(Decoration::Offset).unwrap_or(0), Layout::Explicit(order)),
            };
            let name = match shader.annotations.name((ty, index)) {
                _ if shader.annotations.is_wrapper(ty, types) => String::new(),
                name => name.map_or(index.to_string(), str::to_owned),
            };
            let ty = self.ty(shader, member, own);
            end = end.saturating_add(self.plain_size(ty));
            members.push(Member { name, offset, ty });
        }
        members
    }

    fn plain_size(&self, ty: TypeId) -> u32 {
        self.program.ty(ty).scalars.saturating_mul(PLAIN_STRIDE)
    }
}
