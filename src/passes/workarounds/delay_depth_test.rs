//! Has the depth and stencil tests follow a fragment shader that stores through addresses, on a driver that would
//! [skip hidden fragments](crate::quirks::Quirks::skips_hidden_fragments).
//!
//! The shader is made to give the depth that its fragment has anyway, so no test can come before it. All samples
//! would then have that one depth, so this is only for a draw that is known to have one.

use crate::Result;
use crate::format::Scalar;
use crate::ir::{Shader, Stage, variables};
use crate::passes::{Context, Progress, invocation};
use crate::spirv::{BuiltIn, Capability, ExecutionMode, StorageClass};

/// With each, the shader has chosen when its tests come.
const ORDERING_MODES: [ExecutionMode; 2] = [ExecutionMode::EarlyFragmentTests, ExecutionMode::DepthReplacing];

pub fn run(shader: &mut Shader, context: &mut Context) -> Result<Progress> {
    let settings = context.settings;
    let Some(pipeline) = settings.pipeline.as_ref().filter(|pipeline| pipeline.tests_one_sample) else {
        return Ok(false);
    };
    let has_addresses = context.products.writes_out()
        || shader.preamble.has_capability(Capability::PhysicalStorageBufferAddresses);
    if !settings.quirks.skips_hidden_fragments || !has_addresses {
        return Ok(false);
    }
    // Earlier passes have left only the pipeline's entry point, and may have given it another function.
    let entry = shader.entries.choose(Some(&pipeline.entry.name))?;
    let has_mode = |mode: ExecutionMode| shader.entries.modes(&entry, mode).next().is_some();
    if entry.stage != Some(Stage::Fragment) || ORDERING_MODES.into_iter().any(has_mode) {
        return Ok(false);
    }

    shader.entries.add_mode(entry.function, ExecutionMode::DepthReplacing, &[]);
    let float = shader.declare().scalar_type(Scalar::F32);
    let output = variables::builtin(shader, &entry, BuiltIn::FragDepth, StorageClass::Output, float);
    invocation::at_each_start(
        shader,
        |one| one.index == entry.index,
        |e, entry, twins| {
            let position = invocation::load_built_in(e, entry, twins, (BuiltIn::FragCoord, Scalar::F32, 4));
            let depth = e.extract(position, 2);
            e.store(output, depth);
        },
    )?;
    Ok(true)
}
