//! The passes of a capture, as a caller would have given them.

use std::sync::Arc;

use crate::api_names::{GROUPS, INDICES, VERTICES};
use crate::diagnostic::{ensure, error};
use crate::ir::{Shader, ValidShader};
use crate::run::capture::manifest::{CapturedPass, Code, Manifest};
use crate::run::pass::PassShader;
use crate::run::{Check, Data, Pass, RunOptions};
use crate::{Result, limits};

/// The options' workgroups, vertices and indices take the place of the capture's.
pub fn of_capture(capture: &Manifest, options: &RunOptions) -> Result<Vec<Pass>> {
    let of_pass = |(number, pass): (usize, &CapturedPass)| {
        of_pass(pass, options).map_err(|error| error.within(format_args!("pass {number} of the capture")))
    };
    let mut passes = capture.passes.iter().enumerate().map(of_pass).collect::<Result<Vec<Pass>>>()?;
    if options.groups.is_some() {
        only_pass(capture, "compute", GROUPS)?.inspect(|&pass| passes[pass].groups = options.groups);
    }
    if options.vertices.is_some() {
        only_pass(capture, "vertex", VERTICES)?.inspect(|&pass| passes[pass].vertices = options.vertices);
    }
    if options.indices.is_some() {
        only_pass(capture, "vertex", INDICES)?
            .inspect(|&pass| passes[pass].indices = options.indices.clone());
    }
    Ok(passes)
}

/// The one that an option is for. Where there is none, the option is refused as in any run.
fn only_pass(capture: &Manifest, stage: &str, option: &str) -> Result<Option<usize>> {
    let mut all = (0..capture.passes.len()).filter(|&pass| capture.passes[pass].shaders[0].stage == stage);
    match (all.next(), all.next()) {
        (Some(first), Some(second)) => {
            Err(error!(Usage, "{option} could be for pass {first} or for pass {second} of the capture")
                .help("change the number in its capture.json"))
        }
        (only, _) => Ok(only),
    }
}

/// The pass that the flags of a draw are for.
#[cfg(feature = "cli")]
pub fn only_draw(capture: &Manifest) -> Result<Option<usize>> {
    let draws =
        Vec::from_iter((0..capture.passes.len()).filter(|&pass| capture.passes[pass].groups.is_none()));
    if let [first, second, ..] = draws[..] {
        return Err(error!(
            Usage,
            "the flags of a draw could be for pass {first} or for pass {second} of the capture"
        )
        .help("change its capture.json"));
    }
    Ok(draws.first().copied())
}

fn of_pass(captured: &CapturedPass, options: &RunOptions) -> Result<Pass> {
    let shaders = captured.shaders.iter().map(|shader| load(&shader.code, options)).collect::<Result<_>>()?;
    let overrides = captured.shaders.iter().flat_map(|shader| shader.code.overrides.keys());
    Ok(Pass {
        shaders,
        entries: captured.shaders.iter().map(|shader| shader.entry.clone()).collect(),
        stage: Some(captured.shaders[0].stage.parse()?),
        groups: captured.groups,
        vertices: captured.vertices,
        instances: captured.instances,
        per_instance: Vec::new(),
        blend: captured.blend,
        indices: captured
            .indices
            .as_ref()
            .filter(|_| captured.draw.is_none())
            .map(|stored| Data::from_bytes("bin", stored.bytes.to_vec()))
            .transpose()?,
        bind: captured.bind.clone(),
        set: Vec::new(),
        compiled_in: overrides.cloned().collect(),
    })
}

/// The module that the options' tools need.
fn load(code: &Code, options: &RunOptions) -> Result<PassShader> {
    let for_bounds = code.for_bounds.as_ref().filter(|_| options.sanitize.contains(Check::Bounds));
    let for_trace = code.for_trace.as_ref().filter(|_| !options.trace.is_empty() || options.needs_names);
    let module = for_bounds.or(for_trace).unwrap_or(&code.module);
    let parse = || {
        ensure!(
            module.bytes.len() as u64 <= limits::MODULE_BYTES,
            Limit,
            "past the limit of 256 MiB for a SPIR-V module"
        );
        let mut shader = Shader::from_bytes(&module.bytes)?;
        shader.name = code.name.clone();
        ValidShader::new(shader)
    };
    Ok(PassShader {
        valid: parse().map_err(|error| error.within(&module.file))?,
        code: Some(Arc::new(code.clone())),
    })
}

/// Fails if a value would change a WGSL `override`, which a captured module has compiled in.
pub fn check_overrides<'a>(
    capture: &Manifest,
    values: impl Iterator<Item = &'a (String, Data)>,
) -> Result<()> {
    for (name, data) in values {
        let given = data.single_number().map(|number| number.to_f64());
        let mut compiled_in = capture.shaders().filter_map(|shader| shader.code.overrides.get(name));
        if let Some(value) = compiled_in.find(|&&value| Some(value) != given) {
            return Err(error!(
                Usage,
                "`{name}` is an `override`, which the capture has compiled in as {value}"
            )
            .help("to give it another value, replace the shader"));
        }
    }
    Ok(())
}
