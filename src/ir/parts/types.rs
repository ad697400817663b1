//! Reads types.

use super::{Globals, Ids};
use crate::format::Scalar;
use crate::spirv::view::{self, View};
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

impl From<view::TypeImage> for ImageType {
    fn from(image: view::TypeImage) -> Self {
        Self {
            texel: image.texel,
            dim: image.dim.known(),
            depth: image.depth == 1,
            arrayed: image.arrayed,
            multisampled: image.multisampled,
            storage: image.sampled == 2,
            format: image.format,
        }
    }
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
    Struct(&'a [Id]),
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

/// A shader's types. An answer that is an id is [`Id::NONE`] where the question does not apply.
#[derive(Clone, Copy)]
pub struct Types<'a> {
    ids: &'a Ids,
    globals: &'a Globals,
}

impl<'a> Types<'a> {
    pub(in crate::ir) fn new(ids: &'a Ids, globals: &'a Globals) -> Self {
        Self { ids, globals }
    }

    /// The type of a value, or the return type of a function.
    pub fn of(self, value: Id) -> Id {
        self.ids.type_of(value)
    }

    /// Every type, each after its parts. Only a pointer may come before what it points at.
    pub fn all(self) -> impl Iterator<Item = Id> + use<'a> {
        self.globals.declarations().iter().filter(|one| one.op().is_type()).map(|ty| ty.result)
    }

    pub fn info(self, ty: Id) -> TypeInfo<'a> {
        let Some(definition) = self.globals.get(ty) else { return TypeInfo::Other };
        let scalar = |scalar: Option<Scalar>| scalar.map_or(TypeInfo::Other, TypeInfo::Scalar);
        match definition.view() {
            View::TypeInt(int) => scalar(Scalar::int(int.bits, int.signed)),
            View::TypeFloat(view::TypeFloat { bits, encoding: None }) => scalar(Scalar::float(bits)),
            View::TypeFloat(view::TypeFloat { bits, encoding: Some(_) }) => TypeInfo::OddFloat { bits },
            View::TypeVector(view::TypeVector { element, count }) => TypeInfo::Vector { element, count },
            View::TypeMatrix(view::TypeMatrix { column, count }) => TypeInfo::Matrix { column, count },
            View::TypeArray(view::TypeArray { element, length }) => TypeInfo::Array { element, length },
            View::TypeRuntimeArray(array) => TypeInfo::Array { element: array.element, length: Id::NONE },
            View::TypeStruct(view::TypeStruct { members }) => TypeInfo::Struct(members),
            View::TypePointer(view::TypePointer { class, pointee }) => {
                TypeInfo::Pointer { class: class.known(), pointee }
            }
            View::TypeImage(image) => TypeInfo::Image(image.into()),
            View::TypeSampledImage(view::TypeSampledImage { image }) => TypeInfo::SampledImage { image },
            _ => match definition.op() {
                Op::TypeVoid => TypeInfo::Void,
                Op::TypeBool => TypeInfo::Scalar(Scalar::Bool),
                Op::TypeSampler => TypeInfo::Sampler,
                _ => TypeInfo::Other,
            },
        }
    }

    /// The type that a pointer value points at.
    pub fn pointee_of(self, pointer: Id) -> Id {
        match self.info(self.of(pointer)) {
            TypeInfo::Pointer { pointee, .. } => pointee,
            _ => Id::NONE,
        }
    }

    /// The storage class of a pointer value.
    pub fn class_of(self, pointer: Id) -> Option<StorageClass> {
        match self.info(self.of(pointer)) {
            TypeInfo::Pointer { class, .. } => class,
            _ => None,
        }
    }

    /// The type of a member, element, column or component. Only a struct looks at `index`.
    pub fn child(self, ty: Id, index: usize) -> Id {
        match self.info(ty) {
            TypeInfo::Struct(members) => members.get(index).copied().unwrap_or(Id::NONE),
            TypeInfo::Vector { element, .. } | TypeInfo::Array { element, .. } => element,
            TypeInfo::Matrix { column, .. } => column,
            _ => Id::NONE,
        }
    }

    /// How many members, elements or columns a composite has. None for a vector or a scalar, and for
    /// an array whose length is not yet known.
    pub fn child_count(self, ty: Id) -> Option<u64> {
        match self.info(ty) {
            TypeInfo::Struct(members) => Some(members.len() as u64),
            TypeInfo::Matrix { count, .. } => Some(count.into()),
            TypeInfo::Array { length, .. } => super::Constants::new(self, self.globals).bits(length),
            _ => None,
        }
    }

    /// The type inside any arrays.
    pub fn without_arrays(self, mut ty: Id) -> Id {
        while let TypeInfo::Array { element, .. } = self.info(ty) {
            ty = element;
        }
        ty
    }

    /// The scalar and length of a scalar or vector type.
    pub fn shape(self, ty: Id) -> Option<(Scalar, u32)> {
        match self.info(ty) {
            TypeInfo::Scalar(scalar) => Some((scalar, 1)),
            TypeInfo::Vector { element, count } => match self.info(element) {
                TypeInfo::Scalar(scalar) => Some((scalar, count)),
                _ => None,
            },
            _ => None,
        }
    }

    /// As [`Self::shape`], for the type of a value.
    pub fn shape_of(self, value: Id) -> Option<(Scalar, u32)> {
        self.shape(self.of(value))
    }

    /// Whether values of the type are plain data, as against handles and logical pointers.
    pub fn is_data(self, ty: Id) -> bool {
        match self.info(self.without_arrays(ty)) {
            TypeInfo::Pointer { class, .. } => class == Some(StorageClass::PhysicalStorageBuffer),
            TypeInfo::Image(_) | TypeInfo::Sampler | TypeInfo::SampledImage { .. } | TypeInfo::Void => false,
            TypeInfo::Other => self.globals.get(ty).is_some_and(|ty| ty.op() == Op::TypeCooperativeMatrixKHR),
            _ => true,
        }
    }

    /// The value and target of each case of a switch, the default left out.
    pub fn switch_cases(self, switch: view::Switch<'_>) -> impl Iterator<Item = (u64, Id)> {
        switch.cases(self.has_wide_cases(switch))
    }

    /// Whether the value of each case takes two words.
    pub fn has_wide_cases(self, switch: view::Switch<'_>) -> bool {
        self.shape_of(switch.selector).is_some_and(|(selector, _)| selector.size() == 8)
    }
}
