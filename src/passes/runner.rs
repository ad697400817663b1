//! Runs passes, with NIR's self-checks between them.

use std::fmt;
use std::sync::Arc;

use super::Progress;
use crate::diagnostic::{ensure, error};
use crate::format::Registry;
use crate::ir::Shader;
use crate::{Diagnostic, Result};

type Printer = Arc<dyn Fn(&str) + Send + Sync>;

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
    print: Option<(u32, Printer)>,
}

impl PassDebug {
    /// Hands `print` each pass's name, and the shader after each pass that made progress.
    /// Level 0 prints nothing, and internal shaders need level 2.
    pub fn print_passes(&mut self, level: u32, print: impl Fn(&str) + Send + Sync + 'static) {
        self.print = Some((level, Arc::new(print)));
    }
}

impl fmt::Debug for PassDebug {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("PassDebug");
        fields.field("skip", &self.skip).field("test_clone", &self.test_clone);
        fields.field("test_serialize", &self.test_serialize).finish_non_exhaustive()
    }
}

/// What passes produce beside the shader.
#[derive(Debug, Default)]
pub struct Findings {
    pub formats: Registry,
    pub warnings: Vec<Diagnostic>,
}

pub struct Runner<'a> {
    pub shader: Shader,
    pub findings: Findings,
    debug: &'a PassDebug,
}

impl<'a> Runner<'a> {
    pub fn new(shader: Shader, formats: Registry, debug: &'a PassDebug) -> Result<Self> {
        shader.validate()?;
        let runner = Self { shader, findings: Findings { formats, warnings: Vec::new() }, debug };
        // Nobody has an internal shader's source, and often no pass changes it.
        if runner.shader.internal {
            runner.print(|| runner.shader.to_string());
        }
        Ok(runner)
    }

    pub fn run(
        &mut self,
        name: &str,
        pass: impl FnOnce(&mut Shader, &mut Findings) -> Result<Progress>,
    ) -> Result<Progress> {
        if self.debug.skip.iter().any(|skipped| skipped.strip_prefix("nir_").unwrap_or(skipped) == name) {
            self.print(|| format!("skipping {name}\n"));
            return Ok(false);
        }
        self.print(|| format!("{name}\n"));
        let before = cfg!(debug_assertions).then(|| self.shader.to_words());
        let progress = pass(&mut self.shader, &mut self.findings)?;
        if let Some(before) = before {
            let unchanged = || before == self.shader.to_words();
            ensure!(
                progress || unchanged(),
                Internal,
                "pass {name} changed the shader but reported no progress"
            );
            self.shader
                .validate()
                .map_err(|fault| error!(Internal, "pass {name} broke the shader: {fault}"))?;
        }
        if self.debug.test_clone {
            self.continue_from(self.shader.clone(), "cloning", name)?;
        }
        if self.debug.test_serialize {
            self.continue_from(self.shader.reread()?, "serializing", name)?;
        }
        if progress {
            self.print(|| self.shader.display_with(&self.findings.formats).to_string());
        }
        Ok(progress)
    }

    fn continue_from(&mut self, copy: Shader, how: &str, pass: &str) -> Result<()> {
        ensure!(copy == self.shader, Internal, "{how} after pass {pass} changed the shader");
        self.shader = copy;
        Ok(())
    }

    fn print(&self, text: impl FnOnce() -> String) {
        if let Some((_, print)) =
            self.debug.print.as_ref().filter(|(level, _)| *level > self.shader.internal.into())
        {
            print(&text());
        }
    }
}

#[cfg(all(test, debug_assertions))]
mod tests {
    use super::*;

    fn fault_of(pass: impl FnOnce(&mut Shader) -> Progress) -> String {
        let debug = PassDebug::default();
        let mut runner = Runner::new(Shader::compute([1; 3]), Registry::default(), &debug).unwrap();
        runner.run("faulty", |shader, _| Ok(pass(shader))).unwrap_err().to_string()
    }

    #[test]
    fn a_pass_that_hides_its_progress_is_named() {
        let fault = fault_of(|shader| !shader.declare().const_u32(7).is_some());
        assert_eq!(fault, "pass faulty changed the shader but reported no progress");
    }

    #[test]
    fn a_pass_that_breaks_the_shader_is_named() {
        let fault = fault_of(|shader| shader.functions[0].blocks[0].body.pop().is_some());
        assert!(
            fault.starts_with("pass faulty broke the shader") && fault.contains("no terminator"),
            "{fault}"
        );
    }
}
