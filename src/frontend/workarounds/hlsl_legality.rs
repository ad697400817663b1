//! Finds HLSL that glslang compiles wrongly in ways that cannot be mended afterwards.
//!
//! It leaves it to an optimizer, which is not embedded, to take resources out of parameters, variables
//! and structs. It also reads a few operations as GLSL has them.

use crate::frontend::Source;
use crate::ir::Shader;
use crate::ir::parts::{TypeInfo, Types};
use crate::spirv::{Id, Instruction, Op, StorageClass, view};

const MISPLACED: &str = "it keeps a buffer, texture or sampler in a parameter, a variable or a struct";
const MATRIX_PRODUCT: &str = "it multiplies two matrices with `*`, which is not `mul`";
const INTRINSIC: &str = "it calls `ldexp`, `lit`, or `mad` on integers";

/// Instructions of `GLSL.std.450`.
const FMA: u32 = 50;
const LDEXP: u32 = 53;

#[derive(Debug, PartialEq)]
pub struct Fault {
    pub cause: &'static str,
    /// If not, the module can still be lowered, and may even give the right results.
    pub is_fatal: bool,
}

pub(in crate::frontend) fn find(shader: &Shader, source: &Source) -> Option<Fault> {
    if shader.validate().is_err() {
        return Some(Fault { cause: MISPLACED, is_fatal: true });
    }
    let cause = if shader.instructions().any(|one| is_misplaced(shader.types(), one)) {
        MISPLACED
    } else if multiplies_matrices_with_a_star(shader, source) {
        MATRIX_PRODUCT
    } else if calls_a_wrong_intrinsic(shader, source) {
        INTRINSIC
    } else {
        return None;
    };
    Some(Fault { cause, is_fatal: false })
}

fn is_misplaced(types: Types, one: &Instruction) -> bool {
    use StorageClass::{Function, Private, StorageBuffer, Uniform, UniformConstant};
    let held = types.pointee_of(one.result);
    match (one.op(), types.class_of(one.result)) {
        (Op::Variable, Some(Function | Private)) => holds_a_resource(types, held),
        (Op::Variable, Some(UniformConstant)) => {
            matches!(types.info(types.without_arrays(held)), TypeInfo::Struct(_))
        }
        (Op::FunctionParameter, Some(StorageBuffer | Uniform)) => true,
        _ => false,
    }
}

fn holds_a_resource(types: Types, ty: Id) -> bool {
    let mut seen = rustc_hash::FxHashSet::default();
    let mut pending = vec![ty];
    while let Some(ty) = pending.pop() {
        match types.info(ty) {
            TypeInfo::Image(_) | TypeInfo::Sampler | TypeInfo::SampledImage { .. } => return true,
            TypeInfo::Array { length, .. } if !length.is_some() => return true,
            TypeInfo::Array { element, .. } => pending.push(element),
            TypeInfo::Struct(members) if seen.insert(ty) => pending.extend(members),
            _ => {}
        }
    }
    false
}

/// Both `*` and `mul` come out as a matrix product, so only the source line tells them apart.
fn multiplies_matrices_with_a_star(shader: &Shader, source: &Source) -> bool {
    let (lines, mut text) = (source.text.lines().collect::<Vec<&str>>(), "");
    shader.functions.instructions().any(|one| {
        if let Some(line) = view::Line::of(one) {
            let is_in_the_main_file =
                shader.constants().string(line.file).is_some_and(|file| file == source.name.as_bytes());
            text = lines
                .get((line.number as usize).wrapping_sub(1))
                .filter(|_| is_in_the_main_file)
                .unwrap_or(&"");
        }
        one.op() == Op::MatrixTimesMatrix && text.contains('*') && !text.contains("mul")
    })
}

fn calls_a_wrong_intrinsic(shader: &Shader, source: &Source) -> bool {
    let standard = shader.globals.imports(|name| name == "GLSL.std.450");
    let is_wrong = |one: &Instruction| {
        let gives_integers = || shader.types().shape(one.ty).is_some_and(|(scalar, _)| !scalar.is_float());
        view::Extended::of(one)
            .is_some_and(|call| call.number == LDEXP || (call.number == FMA && gives_integers()))
    };
    // `lit` is expanded in place.
    let starts_a_word =
        |(at, _): (usize, &str)| !source.text[..at].ends_with(|c: char| c.is_alphanumeric() || c == '_');
    shader.functions.instructions().any(|one| one.is_of_set(&standard) && is_wrong(one))
        || source.text.match_indices("lit(").any(starts_a_word)
}

#[cfg(test)]
mod tests {
    use super::super::{from_glslang, test_source};
    use super::{INTRINSIC, MATRIX_PRODUCT, MISPLACED, find};

    fn fault_of(functions: &str, body: &str) -> Option<(&'static str, bool)> {
        let text = format!(
            "RWStructuredBuffer<int> n; ByteAddressBuffer bytes; Texture2D<int> t; {functions}
            [numthreads(1, 1, 1)] void main() {{ float2x2 m = n[1];\n {body} }}"
        );
        let fault = find(&from_glslang(&text, Some("main")), &test_source(&text, &Default::default()))?;
        Some((fault.cause, fault.is_fatal))
    }

    #[test]
    fn is_still_needed() {
        assert_eq!(
            fault_of("void f(RWStructuredBuffer<int> b) { b[0] = 1; }", "f(n);"),
            Some((MISPLACED, true))
        );
        assert_eq!(
            fault_of("int f(ByteAddressBuffer b) { return b.Load(0); }", "n[0] = f(bytes);"),
            Some((MISPLACED, false))
        );
        assert_eq!(
            fault_of("", "Texture2D<int> own = t; n[0] = own[uint2(0, 0)];"),
            Some((MISPLACED, false))
        );
        assert_eq!(fault_of("", "n[0] = (m * m)[0][0];"), Some((MATRIX_PRODUCT, false)));
        assert_eq!(fault_of("", "n[0] = mad(n[1], n[2], n[3]);"), Some((INTRINSIC, false)));
        assert_eq!(fault_of("", "n[0] = ldexp(m[0][0], m[0][1]);"), Some((INTRINSIC, false)));
    }

    #[test]
    fn plain_code_has_no_fault() {
        assert_eq!(
            fault_of("int split(int a) { return a; }", "n[0] = split(t[uint2(0, 0)]) * mul(m, m)[0][0];"),
            None
        );
    }
}
