//! The public builder. It checks types and scopes, so that what it accepts is valid SPIR-V.

mod arithmetic;
mod control;
mod memory;
#[cfg(feature = "gpu")]
mod mirror;
mod print;

pub use arithmetic::{BinaryOp, Comparison};
pub use memory::{BuiltIn, Place};

use super::EntryPoint;
use super::emit::Emitter;
use crate::Result;
use crate::diagnostic::{ensure, error};
use crate::format::{Part, Scalar};
use crate::spirv::{Capability, Id};

/// A scalar or vector type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Type(Part);

macro_rules! scalar_types {
    ($($name:ident = $scalar:ident),*) => {
        $(
            #[doc = concat!("`", stringify!($scalar), "`, as a scalar.")]
            pub const $name: Self = Self(Part { scalar: Scalar::$scalar, count: 1 });
        )*
    };
}

impl Type {
    scalar_types!(
        BOOL = Bool,
        I8 = I8,
        U8 = U8,
        I16 = I16,
        U16 = U16,
        I32 = I32,
        U32 = U32,
        I64 = I64,
        U64 = U64
    );
    scalar_types!(F16 = F16, F32 = F32, F64 = F64);

    /// A vector of this type's scalar.
    ///
    /// # Panics
    /// If `count` is not 1 to 4.
    pub const fn vector(self, count: u8) -> Self {
        assert!(matches!(count, 1..=4), "a vector has 1 to 4 components");
        Self(Part { scalar: self.0.scalar, count })
    }
}

impl std::fmt::Display for Type {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.fmt(f)
    }
}

/// A Rust number or `bool` on its way to [`Builder::constant`].
#[derive(Clone, Copy, Debug)]
pub struct Constant(Scalar, u64);

macro_rules! constants_from {
    ($($rust:ty => $scalar:ident by $bits:expr),*) => {
        $(impl From<$rust> for Constant {
            fn from(value: $rust) -> Self {
                Self(Scalar::$scalar, $bits(value) as u64)
            }
        })*
    };
}

constants_from!(
    bool => Bool by u8::from, i8 => I8 by i64::from, u8 => U8 by u32::from, i16 => I16 by i64::from,
    u16 => U16 by u32::from, i32 => I32 by i64::from, u32 => U32 by u32::from, i64 => I64 by i64::from,
    u64 => U64 by u128::from, f32 => F32 by f32::to_bits, f64 => F64 by |value: f64| u128::from(value.to_bits())
);

/// An SSA value. It may be used until the `if` arm or loop that made it ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Value {
    id: Id,
    /// None for a constant, which is good everywhere.
    scope: Id,
}

/// Adds code to a shader; [`Shader::edit`](super::Shader::edit) hands one out.
///
/// ```
/// use vkprintf::ir::{BuiltIn, Comparison, Cursor, Shader};
///
/// let mut shader = Shader::compute([64, 1, 1]);
/// shader.edit(Cursor::End, |b| {
///     let index = b.builtin(BuiltIn::LocalInvocationIndex)?;
///     let four = b.constant(4u32);
///     let is_early = b.compare(Comparison::Less, index, four)?;
///     b.push_if(is_early)?;
///     b.printf_fmt("invocation %u\n", &[index])?;
///     b.pop_if()
/// })?;
/// let lowered = vkprintf::instrument(&shader.to_words(), &Default::default())?;
/// assert_eq!(lowered.formats.formats().len(), 1);
/// # Ok::<(), vkprintf::Error>(())
/// ```
pub struct Builder<'a, 'shader> {
    emitter: &'a mut Emitter<'shader>,
    entry: &'a EntryPoint,
    outermost: Id,
    open: Vec<control::Open>,
    closed_if: Option<control::ClosedIf>,
}

impl<'a, 'shader> Builder<'a, 'shader> {
    pub(super) fn run(
        emitter: &'a mut Emitter<'shader>,
        entry: &'a EntryPoint,
        build: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let outermost = emitter.fresh_id();
        let mut builder = Self { emitter, entry, outermost, open: Vec::new(), closed_if: None };
        build(&mut builder)?;
        ensure!(builder.open.is_empty(), Usage, "an `if` or a loop was pushed and never popped");
        Ok(())
    }

    /// A constant, such as `1u32`, `-2i32`, `0.5f32` or `true`.
    pub fn constant(&mut self, value: impl Into<Constant>) -> Value {
        let Constant(scalar, bits) = value.into();
        self.type_id(Type(Part { scalar, count: 1 }));
        Value { id: self.emitter.declare().constant(scalar, bits), scope: Id::NONE }
    }

    /// The type of a scalar or vector value.
    pub fn type_of(&self, value: Value) -> Result<Type> {
        let shape = self.emitter.types().shape_of(value.id);
        let (scalar, count) = shape.ok_or_else(|| error!(Usage, "the value is not a scalar or a vector"))?;
        Ok(Type(Part { scalar, count: count as u8 }))
    }

    fn type_id(&mut self, Type(Part { scalar, count }): Type) -> Id {
        let needed = match scalar {
            Scalar::I8 | Scalar::U8 => Capability::Int8,
            Scalar::I16 | Scalar::U16 => Capability::Int16,
            Scalar::I64 | Scalar::U64 => Capability::Int64,
            Scalar::F16 => Capability::Float16,
            Scalar::F64 => Capability::Float64,
            _ => Capability::Shader,
        };
        self.emitter.shader.preamble.require_capability(needed);
        self.emitter.declare().vector_type(scalar, count.into())
    }

    fn scope(&self) -> Id {
        self.open.last().map_or(self.outermost, |open| open.scope)
    }

    fn made(&self, id: Id) -> Value {
        Value { id, scope: self.scope() }
    }

    /// The id of a value that is still in scope.
    fn id(&self, value: Value) -> Result<Id> {
        let mut scopes =
            [Id::NONE, self.outermost].into_iter().chain(self.open.iter().map(|open| open.scope));
        if scopes.any(|scope| scope == value.scope) {
            return Ok(value.id);
        }
        Err(error!(Usage, "a value is used outside the `if` or loop that made it")
            .help("use a phi or a variable"))
    }

    fn id_of_type(&self, value: Value, expected: Type) -> Result<Id> {
        let found = self.type_of(value)?;
        ensure!(found == expected, Usage, "expected a value of type {expected}, found {found}");
        self.id(value)
    }
}
