//! A run as data, made with no device: named resources, and the steps that use them.

use std::time::Duration;

use super::compare::Tolerance;
use super::inputs::{self, Readings};
use super::launch::volume;
use super::step::Step;
use super::{Contents, Interrupt, Order, RunOptions};
use crate::api_names::{BUFFER_SIZE, MAX_BUFFER_SIZE};
use crate::buffer::layout;
use crate::buffer::salvage::Writers;
use crate::data::Store;
use crate::diagnostic::ensure;
use crate::format::Registry;
use crate::ir::ValidShader;
use crate::{Diagnostic, Requirements, Result, limits};

const DEFAULT_MAX_CAPACITY: u64 = 1 << 30;

pub struct Plan {
    /// Every resource, with what it holds before the first step.
    pub(super) store: Store,
    /// Never empty. All write to one log, and those that bind the same memory of the store see what
    /// the earlier ones wrote.
    pub(super) steps: Vec<Step>,
    pub formats: Registry,
    /// About the shaders and their inputs.
    pub warnings: Vec<Diagnostic>,
    pub(super) readings: Readings,
    pub(super) log: LogRoom,
    pub(super) timeout: Option<Duration>,
    pub(super) interrupt: Interrupt,
    pub(super) order: Order,
    pub(super) tolerance: Tolerance,
}

/// How large the log may be, and where.
pub struct LogRoom {
    pub first_capacity: Option<u64>,
    pub max_capacity: u64,
    pub repeat_in_device_memory: Option<bool>,
}

impl Plan {
    /// One dispatch or draw of one shader.
    pub fn of_one(shader: ValidShader, options: &RunOptions) -> Result<Self> {
        let log = LogRoom::new(options)?;
        let (mut store, mut formats) = (Store::default(), Registry::default());
        let mut step = Step::new(shader, options, &mut store, &mut formats)?;
        let mut warnings = std::mem::take(&mut step.module.warnings);
        let readings = inputs::apply(options, &step.bound.spent_lengths, &mut store, &mut warnings)?;
        Ok(Self {
            store,
            steps: vec![step],
            formats,
            warnings,
            readings,
            log,
            timeout: options.timeout,
            interrupt: options.interrupt.clone(),
            order: options.order,
            tolerance: Tolerance { absolute: options.tolerance, relative: options.relative_tolerance },
        })
    }

    /// What a name in `read_back` holds, given what came back for each memory. With no results,
    /// that is what it holds before the run.
    pub fn contents<'a>(&'a self, name: &str, results: &'a [Option<Vec<u8>>]) -> Option<Contents<'a>> {
        let (_, place) = self.readings.places.iter().find(|(read, _)| read == name)?;
        Some(Contents { store: &self.store, results, place: place.clone() })
    }

    /// What one device needs to run every step.
    pub(super) fn requirements(&self) -> Requirements {
        let mut all = Requirements::default();
        for step in &self.steps {
            all.include(&step.module.requirements);
        }
        all
    }

    pub(super) fn writers(&self) -> Writers<'_> {
        Writers {
            formats: &self.formats,
            message_ids: self.steps.iter().flat_map(|step| &step.message_ids).copied().collect(),
            invocations: self.steps.iter().map(|step| volume(step.launch.grid())).max().unwrap_or(0),
        }
    }

    /// How many invocations may print, over all steps.
    pub(super) fn printers(&self) -> u64 {
        self.steps.iter().map(|step| step.printers).fold(0, u64::saturating_add)
    }
}

impl LogRoom {
    fn new(options: &RunOptions) -> Result<Self> {
        for size in options.buffer_size.into_iter().chain(options.max_buffer_size) {
            ensure!(size <= limits::LOG_BYTES, Limit, "a log of {size} bytes is past the limit of 2 GiB");
            layout::check_size(size)?;
        }
        let first = options.buffer_size.unwrap_or(0);
        let max = options.max_buffer_size.unwrap_or(DEFAULT_MAX_CAPACITY.max(first));
        ensure!(first <= max, Usage, "{BUFFER_SIZE} {first} is past {MAX_BUFFER_SIZE} {max}");
        Ok(Self {
            first_capacity: options.buffer_size,
            max_capacity: max,
            repeat_in_device_memory: options.repeat_in_device_memory,
        })
    }
}

/// `scripts/test` runs the tests in a module of this name on each driver.
#[cfg(all(test, feature = "frontend"))]
mod on_a_device {
    use super::*;
    use crate::frontend::{self, CompileOptions};
    use crate::ir::Shader;
    use crate::run::{Device, Job};

    #[test]
    fn steps_share_their_resources_and_their_log_even_when_it_overflows() {
        let source = r#"#version 460
            #extension GL_EXT_debug_printf : require
            layout(binding = 0) buffer B { uint total; };
            void main() { total = 2u * total + 1u; debugPrintfEXT("%u", total); }"#;
        let words = frontend::compile("a.comp", source.as_bytes(), &CompileOptions::default()).unwrap().spirv;
        let mut device = Device::open_validated(None).unwrap();
        for buffer_size in [None, Some(24)] {
            let options =
                RunOptions { buffer_size, read_back: vec!["total".into()], ..RunOptions::default() };
            let shader = ValidShader::new(Shader::from_words(&words).unwrap()).unwrap();
            let mut plan = Plan::of_one(shader, &options).unwrap();
            plan.steps = vec![plan.steps[0].clone(); 3];

            let outcome = device.run(&Job::from_plan(plan)).unwrap();
            let printed: Vec<String> = outcome.log().messages().map(|one| one.to_string()).collect();
            assert_eq!(printed, ["1", "3", "7"]);
            assert_eq!(serde_json::to_string(&outcome.contents("total")).unwrap(), "7");
            assert_eq!(outcome.validation_errors(), [""; 0]);
        }
    }
}
