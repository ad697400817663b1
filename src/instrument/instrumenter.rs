//! Lowers the many modules of one program, for one log and one registry.

use super::{Instrumented, Options, lower};
use crate::Result;
use crate::format::Registry;
use crate::ir::{Shader, ValidShader};
use crate::passes::{self, Settings};

/// Lowers any number of modules that share a log.
///
/// Its registry only grows and no id changes, so a log can be decoded while modules are still being added.
///
/// ```
/// use vkprintf::ir::{Cursor, Shader};
/// use vkprintf::{Instrumenter, Options};
///
/// let silent = Shader::compute([1, 1, 1]);
/// let mut printing = silent.clone();
/// printing.edit(Cursor::End, |b| b.printf_fmt("hello\n", &[]).map(drop))?;
///
/// let mut instrumenter = Instrumenter::new(&Options::default())?;
/// assert!(instrumenter.instrument(&silent.to_words())?.is_none());
/// assert!(instrumenter.instrument(&printing.to_words())?.is_some());
/// assert_eq!(instrumenter.formats().formats().len(), 1);
/// # Ok::<(), vkprintf::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Instrumenter {
    settings: Settings,
    formats: Registry,
    unmatched_traces: Vec<String>,
}

impl Instrumenter {
    /// Starts from the registry in `options`. Fails if the log's address or size is unfit.
    pub fn new(options: &Options) -> Result<Self> {
        Ok(Self {
            settings: Settings { traces_must_match: false, ..options.settings()? },
            formats: options.formats.clone(),
            unmatched_traces: options.trace.clone(),
        })
    }

    /// Lowers a module, or gives none if it can go to the driver as it is.
    ///
    /// Unless something is traced, a module that declares neither printf nor abort is read no further
    /// than that, and so is not checked. A module that fails adds no format.
    pub fn instrument(&mut self, words: &[u32]) -> Result<Option<Instrumented>> {
        if !passes::may_have_work(words, &self.settings)? {
            return Ok(None);
        }
        let shader = Shader::from_words(words)?;
        passes::refuse_specializable_data(&shader)?;
        let shader = ValidShader::new(shader)?;
        let before = self.formats.checkpoint();
        let (module, products) = lower(shader, &self.settings, &mut self.formats)
            .inspect_err(|_| self.formats.roll_back(before))?;
        self.unmatched_traces.retain(|pattern| !products.matched_traces.contains(pattern));
        let has_news = products.changed || !module.warnings.is_empty();
        Ok(has_news.then_some(module))
    }

    /// The formats of every module so far.
    pub fn formats(&self) -> &Registry {
        &self.formats
    }

    /// The patterns of [`Options::trace`] that have matched nothing in any module so far. In any one
    /// module that is no error.
    pub fn unmatched_traces(&self) -> &[String] {
        &self.unmatched_traces
    }
}
