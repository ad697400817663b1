//! glslang leaves it to an optimizer, which is not embedded, to make its HLSL valid: buffers, textures
//! and samplers stay in parameters, local variables and structs, where Vulkan allows none.

use crate::ir::Shader;
use crate::ir::parts::{TypeInfo, Types};
use crate::spirv::{Id, StorageClass, view};

pub enum Legality {
    Legal,
    /// Some drivers take it all the same.
    Doubtful,
    /// No pass can take it.
    Broken,
}

pub const CAUSE: &str = "it keeps a buffer, texture or sampler in a parameter, a variable or a struct";

pub fn judge(shader: &Shader) -> Legality {
    let types = shader.types();
    let mut locals = shader.instructions().filter(|one| view::Variable::of(one).is_some());
    let is_misplaced = |variable: Id| {
        let held = types.without_arrays(types.pointee_of(variable));
        match types.class_of(variable) {
            Some(StorageClass::Function | StorageClass::Private) => {
                holds_a_resource(types, types.pointee_of(variable))
            }
            Some(StorageClass::UniformConstant) => matches!(types.info(held), TypeInfo::Struct(_)),
            _ => false,
        }
    };
    match shader.validate() {
        Err(_) => Legality::Broken,
        Ok(()) if locals.any(|one| is_misplaced(one.result)) => Legality::Doubtful,
        Ok(()) => Legality::Legal,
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

#[cfg(test)]
mod tests {
    use super::super::from_glslang;
    use super::{Legality, judge};

    fn judged(functions: &str, body: &str) -> Legality {
        let text = format!(
            "RWStructuredBuffer<uint> n; Texture2D<uint> t; {functions} [numthreads(1, 1, 1)] void main() {{ {body} }}"
        );
        judge(&from_glslang(&text, Some("main")))
    }

    #[test]
    fn is_still_needed() {
        assert!(matches!(
            judged("void f(RWStructuredBuffer<uint> b) { b[0] = 1; }", "f(n);"),
            Legality::Broken
        ));
        assert!(matches!(
            judged("", "Texture2D<uint> own = t; n[0] = own[uint2(0, 0)];"),
            Legality::Doubtful
        ));
        assert!(matches!(judged("", "n[0] = t[uint2(0, 0)];"), Legality::Legal));
    }
}
