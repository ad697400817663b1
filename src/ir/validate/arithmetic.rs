//! Checks that arithmetic has the types that SPIR-V and `GLSL.std.450` give it. Compilers have broken these
//! rules, and a driver then computes a wrong number in silence.

use super::invalid;
use crate::Result;
use crate::ir::Shader;
use crate::ir::lines::LineTracker;
use crate::ir::parts::{TypeInfo, Types};
use crate::spirv::{Id, Instruction, MathOp, Op, view};

const HELP: &str = "the shader's compiler has emitted this; convert the operands to a type that it takes, which is \
    usually a 32-bit `float`, `int` or `uint`";

/// The components that an operand or a result must have.
#[derive(Clone, Copy)]
enum Class {
    Float,
    /// The trigonometric and exponential functions have no doubles.
    NarrowFloat,
    Integer,
    Integer32,
    Bool,
}

/// What an operation takes, and gives.
enum Signature {
    /// The result and all operands are scalars, or vectors of one length, and of one width.
    Uniform(Class),
    /// The class of the result, and those of the first operands.
    Mixed(Class, &'static [Class]),
}

pub fn check_arithmetic(shader: &Shader) -> Result<()> {
    let math_sets = shader.globals.imports(|name| name == "GLSL.std.450");
    for (index, function) in shader.functions.iter().enumerate() {
        for one in function.instructions() {
            if let Some(fault) = fault_of(shader.types(), one, &math_sets) {
                return Err(invalid(one, fault).help(HELP).at(location_of(shader, index, one.result)));
            }
        }
    }
    Ok(())
}

fn fault_of(types: Types, one: &Instruction, math_sets: &[Id]) -> Option<String> {
    const FAULT: &str = "has a type that it is not defined for";
    match view::Extended::of(one).filter(|call| math_sets.contains(&call.set)) {
        Some(call) => {
            let op = MathOp::from_u32(call.number)?;
            let fits = of_math(op)?.admits(types, one.ty, call.arguments.iter().copied());
            (!fits).then(|| format!("`{op:?}` {FAULT}"))
        }
        // A cooperative matrix may hold integers, and so be scaled by one.
        None if one.op() == Op::MatrixTimesScalar && matches!(types.info(one.ty), TypeInfo::Other) => None,
        None => (!of_core(one.op())?.admits(types, one.ty, one.ids())).then(|| FAULT.to_owned()),
    }
}

fn location_of(shader: &Shader, function: usize, result: Id) -> Option<crate::Location> {
    let mut lines = LineTracker::at_start_of(shader, function);
    for block in &shader.functions[function].blocks {
        lines.start_block(block.label);
        for one in &block.body {
            let line = lines.follow(shader, one);
            if one.result == result {
                return line.location(shader);
            }
        }
        lines.end_block(shader, &block.trailing);
    }
    None
}

impl Signature {
    fn admits(self, types: Types, result: Id, operands: impl Iterator<Item = Id>) -> bool {
        let mut operands = operands.map(|operand| types.of(operand));
        match self {
            Self::Uniform(class) => {
                let size = |ty: Id| types.shape(ty).map(|(scalar, count)| (scalar.bits(), count));
                let is_alike = |ty: Id| size(ty).zip(size(result)).is_none_or(|(own, other)| own == other);
                let is_matrix = matches!(types.info(result), TypeInfo::Matrix { .. });
                !is_matrix
                    && class.admits(types, result)
                    && operands.all(|ty| class.admits(types, ty) && is_alike(ty))
            }
            Self::Mixed(class, classes) => {
                class.admits(types, result)
                    && operands.zip(classes).all(|(ty, class)| class.admits(types, ty))
            }
        }
    }
}

impl Class {
    /// The types of extensions, such as cooperative matrices, pass.
    fn admits(self, types: Types, ty: Id) -> bool {
        let scalar = match types.info(ty) {
            TypeInfo::Scalar(scalar) => scalar,
            TypeInfo::Vector { element, .. } | TypeInfo::Matrix { column: element, .. } => {
                return self.admits(types, element);
            }
            TypeInfo::Array { .. } | TypeInfo::Struct(_) => return false,
            _ => return true,
        };
        let is_bool = scalar == crate::format::Scalar::Bool;
        match self {
            Self::Float => scalar.is_float(),
            Self::NarrowFloat => scalar.is_float() && scalar.bits() <= 32,
            Self::Integer => !scalar.is_float() && !is_bool,
            Self::Integer32 => !scalar.is_float() && !is_bool && scalar.bits() == 32,
            Self::Bool => is_bool,
        }
    }
}

fn of_math(op: MathOp) -> Option<Signature> {
    use {Class::*, MathOp::*, Signature::*};
    Some(match op {
        Round | RoundEven | Trunc | FAbs | FSign | Floor | Ceil | Fract | Sqrt | InverseSqrt | FMin
        | FMax | FClamp | FMix | Step | SmoothStep | Fma | NMin | NMax | NClamp | Cross | Normalize
        | FaceForward | Reflect => Uniform(Float),
        Radians | Degrees | Sin | Cos | Tan | Asin | Acos | Atan | Sinh | Cosh | Tanh | Asinh | Acosh
        | Atanh | Atan2 | Pow | Exp | Log | Exp2 | Log2 => Uniform(NarrowFloat),
        SAbs | SSign | UMin | SMin | UMax | SMax | UClamp | SClamp | FindILsb => Uniform(Integer),
        FindSMsb | FindUMsb => Uniform(Integer32),
        Determinant | MatrixInverse | Modf | Frexp | Length | Distance | Refract => Mixed(Float, &[Float; 3]),
        Ldexp => Mixed(Float, &[Float, Integer]),
        PackSnorm4x8 | PackUnorm4x8 | PackSnorm2x16 | PackUnorm2x16 | PackHalf2x16 => {
            Mixed(Integer32, &[Float])
        }
        UnpackSnorm4x8 | UnpackUnorm4x8 | UnpackSnorm2x16 | UnpackUnorm2x16 | UnpackHalf2x16 => {
            Mixed(Float, &[Integer32])
        }
        _ => return None,
    })
}

fn of_core(op: Op) -> Option<Signature> {
    use {Class::*, Op::*, Signature::*};
    Some(match op {
        FNegate | FAdd | FSub | FMul | FDiv | FRem | FMod => Uniform(Float),
        SNegate | IAdd | ISub | IMul | UDiv | SDiv | UMod | SRem | SMod | Not | BitwiseAnd | BitwiseOr
        | BitwiseXor | BitReverse => Uniform(Integer),
        LogicalNot | LogicalAnd | LogicalOr | LogicalEqual | LogicalNotEqual => Uniform(Bool),
        Dot | OuterProduct | VectorTimesScalar | VectorTimesMatrix | MatrixTimesVector
        | MatrixTimesMatrix | MatrixTimesScalar | FConvert => Mixed(Float, &[Float; 2]),
        ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic | BitCount | SConvert | UConvert => {
            Mixed(Integer, &[Integer; 2])
        }
        ConvertFToS | ConvertFToU => Mixed(Integer, &[Float]),
        ConvertSToF | ConvertUToF => Mixed(Float, &[Integer]),
        IEqual | INotEqual | SLessThan | SLessThanEqual | SGreaterThan | SGreaterThanEqual | ULessThan
        | ULessThanEqual | UGreaterThan | UGreaterThanEqual => Mixed(Bool, &[Integer; 2]),
        IsNan
        | IsInf
        | FOrdEqual
        | FOrdNotEqual
        | FOrdLessThan
        | FOrdLessThanEqual
        | FOrdGreaterThan
        | FOrdGreaterThanEqual
        | FUnordEqual
        | FUnordNotEqual
        | FUnordLessThan
        | FUnordLessThanEqual
        | FUnordGreaterThan
        | FUnordGreaterThanEqual => Mixed(Bool, &[Float; 2]),
        GroupNonUniformFAdd | GroupNonUniformFMul | GroupNonUniformFMin | GroupNonUniformFMax => {
            Mixed(Float, &[])
        }
        GroupNonUniformIAdd
        | GroupNonUniformIMul
        | GroupNonUniformSMin
        | GroupNonUniformUMin
        | GroupNonUniformSMax
        | GroupNonUniformUMax
        | GroupNonUniformBitwiseAnd
        | GroupNonUniformBitwiseOr
        | GroupNonUniformBitwiseXor => Mixed(Integer, &[]),
        Any | All => Mixed(Bool, &[Bool]),
        _ => return None,
    })
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    #[test]
    fn cooperative_matrices_of_integers_have_arithmetic() {
        let source = "#extension GL_KHR_cooperative_matrix : require
        #extension GL_KHR_memory_scope_semantics : require
        #define OF(T) coopmat<T, gl_ScopeSubgroup, 8, 8, gl_MatrixUseAccumulator>
        void main() { OF(int) m = OF(int)(3); m = -(m * 2 + m) / m; OF(float) f = OF(float)(m) * 2.0; m = OF(int)(f); }";
        crate::ir::testing::glsl(source).validate().unwrap();
    }
}
