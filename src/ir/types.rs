//! Reads and makes types.

use super::Shader;
use crate::format::Scalar;
use crate::spirv::{Dim, Id, Op, StorageClass};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ImageType {
    pub texel: Id,
    pub dim: Option<Dim>,
    pub depth: bool,
    pub arrayed: bool,
    pub multisampled: bool,
    pub storage: bool,
    pub format: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum TypeInfo<'a> {
    Void,
    Scalar(Scalar),
    /// A float in another encoding than IEEE 754, such as bfloat16.
    OddFloat {
        bits: u32,
    },
    Vector {
        element: Id,
        count: u32,
    },
    Matrix {
        column: Id,
        count: u32,
    },
    /// `length` is a constant's id, or none for a runtime array.
    Array {
        element: Id,
        length: Id,
    },
    Struct(&'a [u32]),
    Pointer {
        class: Option<StorageClass>,
        pointee: Id,
    },
    Image(ImageType),
    Sampler,
    SampledImage {
        image: Id,
    },
    Other,
}

impl Shader {
    pub(crate) fn type_info(&self, ty: Id) -> TypeInfo<'_> {
        let Some(ty) = self.global(ty) else { return TypeInfo::Other };
        let scalar = |scalar: Option<Scalar>| scalar.map_or(TypeInfo::Other, TypeInfo::Scalar);
        match ty.op() {
            Op::TypeVoid => TypeInfo::Void,
            Op::TypeBool => TypeInfo::Scalar(Scalar::Bool),
            Op::TypeInt => scalar(Scalar::int(ty.word(0), ty.word(1) != 0)),
            Op::TypeFloat if ty.operands.len() > 1 => TypeInfo::OddFloat { bits: ty.word(0) },
            Op::TypeFloat => scalar(Scalar::float(ty.word(0))),
            Op::TypeVector => TypeInfo::Vector { element: ty.id(0), count: ty.word(1) },
            Op::TypeMatrix => TypeInfo::Matrix { column: ty.id(0), count: ty.word(1) },
            Op::TypeArray | Op::TypeRuntimeArray => TypeInfo::Array { element: ty.id(0), length: ty.id(1) },
            Op::TypeStruct => TypeInfo::Struct(&ty.operands),
            Op::TypePointer => {
                TypeInfo::Pointer { class: StorageClass::from_u32(ty.word(0)), pointee: ty.id(1) }
            }
            Op::TypeImage => TypeInfo::Image(ImageType {
                texel: ty.id(0),
                dim: Dim::from_u32(ty.word(1)),
                depth: ty.word(2) == 1,
                arrayed: ty.word(3) != 0,
                multisampled: ty.word(4) != 0,
                storage: ty.word(5) == 2,
                format: ty.word(6),
            }),
            Op::TypeSampler => TypeInfo::Sampler,
            Op::TypeSampledImage => TypeInfo::SampledImage { image: ty.id(0) },
            _ => TypeInfo::Other,
        }
    }

    /// The type that a pointer value points at.
    pub(crate) fn pointee_of(&self, pointer: Id) -> Id {
        if let TypeInfo::Pointer { pointee, .. } = self.type_info(self.type_of(pointer)) {
            pointee
        } else {
            Id::NONE
        }
    }

    pub(crate) fn class_of(&self, pointer: Id) -> Option<StorageClass> {
        if let TypeInfo::Pointer { class, .. } = self.type_info(self.type_of(pointer)) { class } else { None }
    }

    /// The type of a member, element, column or component. Only a struct looks at `index`.
    pub(crate) fn child_type(&self, ty: Id, index: usize) -> Id {
        match self.type_info(ty) {
            TypeInfo::Struct(members) => Id(members.get(index).copied().unwrap_or(0)),
            TypeInfo::Vector { element, .. } | TypeInfo::Array { element, .. } => element,
            TypeInfo::Matrix { column, .. } => column,
            _ => Id::NONE,
        }
    }

    /// The type inside any arrays.
    pub(crate) fn without_arrays(&self, mut ty: Id) -> Id {
        while let TypeInfo::Array { element, .. } = self.type_info(ty) {
            ty = element;
        }
        ty
    }

    /// The scalar and length of a scalar or vector type.
    pub(crate) fn shape(&self, ty: Id) -> Option<(Scalar, u32)> {
        let (element, count) = if let TypeInfo::Vector { element, count } = self.type_info(ty) {
            (element, count)
        } else {
            (ty, 1)
        };
        if let TypeInfo::Scalar(scalar) = self.type_info(element) { Some((scalar, count)) } else { None }
    }

    /// Whether values of the type are plain data, as against handles and logical pointers.
    pub(crate) fn is_data(&self, ty: Id) -> bool {
        match self.type_info(self.without_arrays(ty)) {
            TypeInfo::Pointer { class, .. } => class == Some(StorageClass::PhysicalStorageBuffer),
            TypeInfo::Image(_) | TypeInfo::Sampler | TypeInfo::SampledImage { .. } | TypeInfo::Void => false,
            TypeInfo::Other => self.global(ty).is_some_and(|ty| ty.op() == Op::TypeCooperativeMatrixKHR),
            _ => true,
        }
    }

    pub(crate) fn void_type(&mut self) -> Id {
        self.declare(Op::TypeVoid, Id::NONE, &[])
    }

    pub(crate) fn scalar_type(&mut self, scalar: Scalar) -> Id {
        match scalar {
            Scalar::Bool => self.declare(Op::TypeBool, Id::NONE, &[]),
            _ if scalar.is_float() => self.declare(Op::TypeFloat, Id::NONE, &[scalar.bits()]),
            _ => self.declare(Op::TypeInt, Id::NONE, &[scalar.bits(), scalar.is_signed().into()]),
        }
    }

    /// A vector, or the scalar itself for a count of 1.
    pub(crate) fn vector_type(&mut self, scalar: Scalar, count: u32) -> Id {
        let element = self.scalar_type(scalar);
        if count == 1 { element } else { self.declare(Op::TypeVector, Id::NONE, &[element.0, count]) }
    }

    pub(crate) fn pointer_type(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Op::TypePointer, Id::NONE, &[class as u32, pointee.0])
    }
}
