//! Runs the table up to one pass, for that pass's unit tests.

use super::{Context, PASSES, Products, Settings, runner};
use crate::format::Registry;
use crate::ir::Shader;
use crate::ir::printf::Call;
use crate::spirv::view;
use crate::{Options, Result};

pub struct After {
    pub shader: Shader,
    pub formats: Registry,
    pub products: Products,
}

pub fn try_after(last: &str, mut shader: Shader, choose: impl FnOnce(&mut Settings)) -> Result<After> {
    let mut settings = Options::default().settings()?;
    choose(&mut settings);
    let mut formats = Registry::default();
    let mut context = Context::new(&shader, &settings, &mut formats);
    let end = PASSES.iter().position(|pass| pass.name == last).expect("a row of the table");
    for pass in &PASSES[..=end] {
        runner::run_pass(pass, &mut shader, &mut context)?;
    }
    Ok(After { products: context.products, shader, formats })
}

/// The shader after a pass, with the default settings.
pub fn after(last: &str, shader: Shader) -> Shader {
    try_after(last, shader, |_| {}).unwrap().shader
}

/// Each printf and abort intrinsic, as `LINE: KIND FORMAT (TYPES)`.
pub fn prints(shader: &Shader) -> Vec<String> {
    let spell = |print: view::Print| {
        let format = Call::describe(shader, print).unwrap().format;
        let types: Vec<String> = format.args.iter().map(ToString::to_string).collect();
        let kind = if print.aborts { "abort" } else { "printf" };
        let text = String::from_utf8_lossy(format.text());
        format!("{}: {kind} {} ({})", print.line, text.trim_end(), types.join(", "))
    };
    shader.functions.instructions().filter_map(view::Print::of).map(spell).collect()
}
