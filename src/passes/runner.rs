//! Runs the table of passes, with NIR's self-checks between them.

use std::fmt;
use std::sync::Arc;

use super::{CompilerPass, Context, PASSES, Phase, Products, Settings, When};
use crate::diagnostic::{ensure, error};
use crate::format::Registry;
use crate::ir::{Shader, ValidShader, check_dominance};
use crate::{Result, spirv};

type PrintCallback = Arc<dyn Fn(&str) + Send + Sync>;

/// Options for debugging the passes themselves, as Mesa's `NIR_*` variables give them.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct PassDebug {
    /// Names of passes to leave out. A shader that stays unlowered is an error.
    pub skip: Vec<String>,
    /// Go on from a clone after each pass.
    pub test_clone: bool,
    /// Go on from a serialized and reread copy after each pass.
    pub test_serialize: bool,
    print: Option<(u32, PrintCallback)>,
}

impl PassDebug {
    /// Hands `print` each pass's name, and the shader after each pass that made progress.
    /// Level 0 prints nothing, and internal shaders need level 2.
    pub fn print_passes(&mut self, level: u32, print: impl Fn(&str) + Send + Sync + 'static) {
        self.print = Some((level, Arc::new(print)));
    }

    fn skips(&self, pass: &CompilerPass) -> bool {
        self.skip.iter().any(|name| name.strip_prefix("nir_").unwrap_or(name) == pass.name)
    }

    /// Prints something about a shader, if the level is high enough for that shader.
    fn print(&self, shader: &Shader, text: impl FnOnce() -> String) {
        let least_level = if shader.internal { 2 } else { 1 };
        if let Some((level, print)) = &self.print
            && *level >= least_level
        {
            print(&text());
        }
    }
}

impl fmt::Debug for PassDebug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PassDebug");
        fields.field("skip", &self.skip).field("test_clone", &self.test_clone);
        fields.field("test_serialize", &self.test_serialize).finish_non_exhaustive()
    }
}

/// Whether any pass could change a module, as far as the settings and the module's head tell.
pub fn may_have_work(words: &[u32], settings: &Settings) -> Result<bool> {
    let head = spirv::head(words)?;
    Ok(PASSES.iter().any(|pass| match pass.when {
        When::Declared(is_sign) => head.iter().any(is_sign),
        When::Asked(is_asked) => is_asked(settings),
        When::ForAPipeline => settings.pipeline.is_some(),
        When::AfterOthers => false,
    }))
}

/// Runs the passes up to the end of the phase `last`. `formats` gains those of the shader's calls.
pub fn run(
    shader: ValidShader,
    settings: &Settings,
    formats: &mut Registry,
    last: Phase,
) -> Result<(Shader, Products)> {
    let mut shader = shader.into_inner();
    let mut context = Context::new(&shader, settings, formats);
    // Nobody has an internal shader's source, and often no pass changes it.
    if shader.internal {
        settings.debug.print(&shader, || shader.display_with(&Registry::default()).to_string());
    }
    for pass in PASSES.iter().filter(|pass| pass.phase <= last) {
        run_pass(pass, &mut shader, &mut context)?;
    }
    Ok((shader, context.products))
}

pub(super) fn run_pass(pass: &CompilerPass, shader: &mut Shader, context: &mut Context) -> Result<()> {
    let (name, debug) = (pass.name, &context.settings.debug);
    if matches!(pass.when, When::ForAPipeline) && context.settings.pipeline.is_none() {
        return Ok(());
    }
    if debug.skips(pass) {
        debug.print(shader, || format!("skipping {name}\n"));
        return Ok(());
    }
    debug.print(shader, || format!("{name}\n"));
    if matches!(pass.when, When::Asked(is_asked) if !is_asked(context.settings)) {
        return Ok(());
    }

    let before = cfg!(debug_assertions).then(|| shader.clone());
    let progress = (pass.run)(shader, context)?;
    if let Some(before) = before {
        check_pass(name, &before, shader, progress)?;
    }
    if debug.test_clone {
        continue_from(shader.clone(), shader, "cloning", name)?;
    }
    if debug.test_serialize {
        continue_from(shader.reread()?, shader, "serializing", name)?;
    }
    if progress {
        context.products.changed = true;
        debug.print(shader, || shader.display_with(context.formats).to_string());
    }
    Ok(())
}

/// Holds a pass to its contract. Only debug builds pay for this.
fn check_pass(name: &str, before: &Shader, after: &Shader, progress: bool) -> Result<()> {
    if !progress {
        ensure!(before == after, Internal, "pass {name} changed the shader but reported no progress");
        return Ok(());
    }
    let broke = |fault: crate::Error| error!(Internal, "pass {name} broke the shader: {fault}");
    after.validate().map_err(broke)?;
    match check_dominance(after) {
        Err(fault) if check_dominance(before).is_ok() => Err(broke(fault)),
        _ => Ok(()),
    }
}

fn continue_from(copy: Shader, shader: &mut Shader, how: &str, pass: &str) -> Result<()> {
    ensure!(copy == *shader, Internal, "{how} after pass {pass} changed the shader");
    *shader = copy;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::format::Scalar;
    use crate::spirv::{Id, Op};

    fn fault_of(pass: impl FnOnce(&mut Shader), progress: bool) -> String {
        let before = Shader::compute([1; 3]);
        let mut after = before.clone();
        pass(&mut after);
        check_pass("faulty", &before, &after, progress).unwrap_err().to_string()
    }

    #[test]
    fn a_pass_that_hides_its_progress_is_named() {
        let fault = fault_of(|shader| _ = shader.declare().const_u32(7), false);
        assert_eq!(fault, "pass faulty changed the shader but reported no progress");
    }

    #[test]
    fn a_pass_that_breaks_the_shader_is_named() {
        let fault = fault_of(|shader| shader.functions[0].blocks[0].body.clear(), true);
        assert!(
            fault.starts_with("pass faulty broke the shader") && fault.contains("no terminator"),
            "{fault}"
        );
    }

    #[test]
    fn a_pass_that_uses_a_value_outside_its_branch_is_named() {
        let escape = |shader: &mut Shader| {
            shader.add_function("escape", Some(Scalar::U32), &[], |e, _| {
                let (yes, mut inner) = (e.declare().const_bool(true), Id::NONE);
                e.if_then(yes, |e| inner = e.binary(Op::IAdd, 1, 2));
                Some(inner)
            });
        };
        let fault = fault_of(escape, true);
        assert!(
            fault.contains("OpReturnValue uses") && fault.ends_with("may not have been defined"),
            "{fault}"
        );
    }

    #[test]
    fn the_table_is_in_the_order_of_its_phases() {
        assert!(PASSES.is_sorted_by(|a, b| a.phase <= b.phase));
    }
}
