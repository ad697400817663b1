//! Loads an image or a sampler anew after the call that returns it, for a driver that
//! [loses it](crate::quirks::Quirks::loses_returned_images). One that the function chooses is refused.

use rustc_hash::FxHashMap;

use crate::Result;
use crate::diagnostic::error;
use crate::ir::Shader;
use crate::ir::analysis::Provenance;
use crate::ir::parts::TypeInfo;
use crate::passes::{Context, Progress};
use crate::spirv::view::{self, Access};
use crate::spirv::{Id, Instruction, Op, StorageClass};

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let returns_a_handle = |one: &&Instruction| {
        let result = shader.types().info(one.ty);
        one.op() == Op::FunctionCall
            && matches!(result, TypeInfo::Image(_) | TypeInfo::Sampler | TypeInfo::SampledImage { .. })
    };
    if !context.settings.quirks.loses_returned_images
        || !shader.functions.instructions().any(|one| returns_a_handle(&one))
    {
        return Ok(false);
    }
    let provenance = Provenance::new(shader);
    let calls = shader.functions.instructions().filter(returns_a_handle);
    let with_variable = |call: &Instruction| Ok((call.result, only_variable(shader, &provenance, call)?));
    let variables = calls.map(with_variable).collect::<Result<FxHashMap<Id, Id>>>()?;
    shader.rewrite_where(
        |one| variables.contains_key(&one.result),
        |e, call| {
            let unused = e.fresh_id();
            e.push(call.copy_as(unused));
            let load = view::Load { pointer: variables[&call.result], access: Access::default() };
            e.push(Instruction::value(call.ty, call.result, load));
            Ok(())
        },
    )
}

/// The descriptor that a call surely returns.
fn only_variable(shader: &Shader, provenance: &Provenance, call: &Instruction) -> Result<Id> {
    let (types, sources) = (shader.types(), provenance.sources_of([call.result]));
    let is_a_source =
        |id: &Id| sources.contains(id) && types.class_of(*id) == Some(StorageClass::UniformConstant);
    match Vec::from_iter(shader.globals.variables().map(|one| one.id).filter(is_a_source))[..] {
        [only] if types.pointee_of(only) == call.ty => Ok(only),
        _ => Err(error!(Device, "this driver reads zeros from an image that a function chooses and returns")
            .help("inline the function, as `spirv-opt --legalize-hlsl` does")),
    }
}

#[cfg(all(test, feature = "frontend"))]
mod tests {
    use crate::frontend::{CompileOptions, compile};
    use crate::ir::Shader;
    use crate::passes::KnownPipeline;
    use crate::passes::testing::try_after;
    use crate::spirv::{Op, view};

    const RETURNING: &str = include_str!("../../../shaders/suite/abort/image_returned_across_abort.spvasm");

    fn after(source: &str) -> crate::Result<Shader> {
        let shader =
            Shader::from_words(&compile("a.spvasm", source.as_bytes(), &CompileOptions::default())?.spirv)?;
        let pipeline = KnownPipeline::of(shader.entries.choose(None)?);
        let after = try_after("reload_images", shader, |settings| {
            (settings.quirks.loses_returned_images, settings.pipeline) = (true, Some(pipeline));
        });
        Ok(after?.shader)
    }

    #[test]
    fn the_one_image_that_a_function_returns_is_loaded_by_its_caller() {
        let shader = after(RETURNING).unwrap();
        let image = shader.functions.instructions().find_map(view::ImageFetch::of).unwrap().image;
        assert_eq!(shader.functions.instructions().find(|one| one.result == image).unwrap().op(), Op::Load);
    }

    #[test]
    fn a_choice_between_two_is_refused() {
        let choosing = RETURNING
            .replace("%data %picture", "%data %picture %other")
            .replace(
                "%picture = OpVariable",
                "%other = OpVariable %to_image UniformConstant\n%picture = OpVariable",
            )
            .replace("!0x00031401 %uint %bad", "%second = OpLoad %image %other\nOpReturnValue %second");
        assert!(after(&choosing).err().unwrap().to_string().contains("chooses and returns"));
    }
}
