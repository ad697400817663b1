//! Chooses a device and runs jobs and plans on it.

use std::sync::Arc;

use super::compile::{self, Build, CompileTarget, CompiledPlan};
use super::execute::delivery::{Delivery, MessageSink};
use super::execute::fit::Fitted;
use super::execute::{retry, subgroup_size};
use super::{Job, Outcome, Plan};
use crate::buffer::{Log, Message};
use crate::diagnostic::error;
use crate::gpu::{Adapter, Context, Instance};
use crate::{Result, quirks};

/// A device as [`Device::list`] describes it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeviceInfo {
    /// What selects it in [`Device::open`].
    pub index: usize,
    /// Its own name.
    pub name: String,
    /// Such as `discrete GPU` or `CPU`.
    pub kind: &'static str,
    /// The driver's name and version.
    pub driver: String,
    /// Its Vulkan version, as major and minor.
    pub vulkan_version: (u32, u32),
    /// The invocations in a subgroup, by default.
    pub subgroup_size: u32,
    /// The sizes that it can really give a compute shader; see [`RunOptions::subgroup_size`](super::RunOptions::subgroup_size).
    pub subgroup_sizes: Vec<u32>,
    /// Its vendor's id: a PCI id, or one of Khronos's.
    pub vendor_id: u32,
    /// Its model's id, which the vendor gives.
    pub device_id: u32,
    /// The most shared memory that a compute workgroup may have, in bytes.
    pub shared_memory_limit: u32,
    /// Why it cannot be used, if it cannot.
    pub unusable: Option<&'static str>,
}

impl DeviceInfo {
    fn new(index: usize, adapter: &Adapter) -> Self {
        Self {
            index,
            name: adapter.name.clone(),
            kind: adapter.kind().1,
            driver: adapter.driver.clone(),
            vulkan_version: (adapter.version >> 22 & 0x7f, adapter.version >> 12 & 0x3ff),
            subgroup_size: adapter.subgroups.default,
            subgroup_sizes: subgroup_size::all_sizes(adapter),
            vendor_id: adapter.vendor_and_model.0,
            device_id: adapter.vendor_and_model.1,
            shared_memory_limit: adapter.limits.max_compute_shared_memory_size,
            unusable: adapter.unusable(),
        }
    }
}

/// A GPU, or lavapipe. It stays usable after an abort.
///
/// After a timeout, a cancel or a loss, what that run held is leaked, since freeing it could block
/// for ever. The next run opens the device anew.
pub struct Device {
    info: DeviceInfo,
    adapter: Adapter,
    validates: bool,
    /// Made with the features that a job needs, and kept for as long as it has what later jobs need.
    context: Option<Arc<Context>>,
}

impl Device {
    /// Every device, usable or not.
    pub fn list() -> Result<Vec<DeviceInfo>> {
        Ok(Instance::new(false)?
            .adapters()?
            .iter()
            .enumerate()
            .map(|(index, adapter)| DeviceInfo::new(index, adapter))
            .collect())
    }

    /// Opens the device with that index or part of a name; with none, the best GPU, else lavapipe.
    pub fn open(selector: Option<&str>) -> Result<Self> {
        Self::choose(selector, false)
    }

    /// As [`Self::open`], under the Khronos validation layer; see [`Outcome::validation_errors`].
    pub fn open_validated(selector: Option<&str>) -> Result<Self> {
        Self::choose(selector, true)
    }

    fn choose(selector: Option<&str>, validates: bool) -> Result<Self> {
        let adapters = Instance::new(validates)?.adapters()?;
        let is_selected = |(index, adapter): &(usize, &Adapter)| match selector.map(str::to_lowercase) {
            None => true,
            Some(number) if number.parse::<usize>().is_ok_and(|number| number < 100) => {
                number == index.to_string()
            }
            Some(name) => {
                adapter.name.to_lowercase().contains(&name) || (name == "lavapipe" && adapter.is_lavapipe())
            }
        };
        let best = adapters
            .iter()
            .enumerate()
            .filter(is_selected)
            .min_by_key(|(_, adapter)| (adapter.unusable().is_some(), adapter.kind().0));
        let Some((index, adapter)) = best else {
            let listed: Vec<String> = adapters
                .iter()
                .enumerate()
                .map(|(index, adapter)| format!("{index}: {}", adapter.name))
                .collect();
            return Err(error!(Device, "no device matches `{}`", selector.unwrap_or_default())
                .help(format!("these exist: {}", listed.join("; "))));
        };
        match adapter.unusable() {
            Some(reason) => Err(error!(Device, "{} cannot be used: {reason}", adapter.name)),
            None => Ok(Self {
                info: DeviceInfo::new(index, adapter),
                adapter: adapter.clone(),
                validates,
                context: None,
            }),
        }
    }

    /// Its name and driver.
    pub fn info(&self) -> &DeviceInfo {
        &self.info
    }

    /// Whether it has a feature or an extension, by Vulkan's name; or whether it is `lavapipe`, `nvidia` or a `cpu`.
    /// `lavapipe-25` names the releases of one major version, and `loop-budget` a driver that ends long loops.
    pub fn supports(&self, name: &str) -> bool {
        if let Some(major) = name.strip_prefix("lavapipe-").and_then(|major| major.parse().ok()) {
            return self.adapter.is_lavapipe()
                && quirks::mesa_major_version(&self.adapter.driver) == Some(major);
        }
        match name {
            "lavapipe" => self.adapter.is_lavapipe(),
            "nvidia" => self.adapter.is_nvidias_own(),
            "loop-budget" => self.adapter.quirks.loop_budget.is_some(),
            "cpu" => self.adapter.is_cpu(),
            _ => self.adapter.has(name),
        }
    }

    #[cfg(feature = "cli")]
    pub(crate) fn capacity(&self) -> crate::data::Capacity {
        super::execute::device_limits::capacity(&self.adapter)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn check_subgroup_size(&self, size: u32) -> Result<()> {
        subgroup_size::check_is_offered(&self.adapter, size)
    }

    #[cfg(feature = "cli")]
    pub(crate) fn quirks(&self) -> quirks::Quirks {
        self.adapter.quirks
    }

    /// Lowers a plan or a job as a run on this device would, and holds it to the device's limits.
    pub fn compile(&self, plan: &Plan) -> Result<CompiledPlan> {
        self.compile_as(plan, Build::Plain)
    }

    pub(crate) fn compile_as(&self, plan: &Plan, build: Build) -> Result<CompiledPlan> {
        let target = CompileTarget {
            quirks: self.adapter.quirks,
            shared_memory_limit: Some(self.info.shared_memory_limit),
            ballot_stages: self.adapter.ballot_stages,
            has_watchdog: !self.adapter.is_cpu(),
        };
        let mut compiled = compile::compile(&plan.0, target, build, Vec::new())?;
        let of_sizes = Fitted::new(&compiled, &self.adapter)?.warnings;
        compiled.warnings.extend(of_sizes);
        Ok(compiled)
    }

    /// Runs a job. An abort, a timeout and a lost device are outcomes that hold the messages so far,
    /// not errors. It is an error if the shader wrote past a size that nobody chose, and that lost data.
    pub fn run(&mut self, job: &Job) -> Result<Outcome> {
        self.run_plan(job)
    }

    /// As [`Self::run`], for a plan. The outcome holds the messages of every step.
    pub fn run_plan(&mut self, plan: &Plan) -> Result<Outcome> {
        self.execute(&self.compile(plan)?, None)?.unless_refused()
    }

    /// As [`Self::run_plan`], but `receive` gets each message, once and in order, soon after its pass has
    /// ended. Memory then does not grow with the steps. The outcome's log has only the abort and the drops.
    pub fn stream_plan(&mut self, plan: &Plan, receive: impl FnMut(Message<'_>)) -> Result<Outcome> {
        let mut receiver = Receiver(receive);
        let mut outcome = self.execute(&self.compile(plan)?, Some(&mut receiver))?;
        receiver.take(&mut outcome.log());
        outcome.forget_messages();
        outcome.unless_refused()
    }

    /// Takes what [`Self::compile`] gave.
    pub(crate) fn execute(
        &mut self,
        compiled: &CompiledPlan,
        sink: Option<&mut dyn MessageSink>,
    ) -> Result<Outcome> {
        let listener = compiled.plan.interrupt.listen();
        if self.context.as_ref().is_some_and(|context| context.is_abandoned()) {
            // lavapipe has one set of threads an instance, and a hung shader keeps them.
            *self = Self::choose(Some(&self.info.index.to_string()), self.validates)?;
        }
        let fitted = Fitted::new(compiled, &self.adapter)?;
        let enabled = self.adapter.enable_for(&compiled.requirements(), fitted.needs_graphics())?;
        let kept = self.context.take().filter(|context| context.enabled.covers(&enabled));
        let context = self.context.insert(kept.map_or_else(|| Context::new(&self.adapter, enabled), Ok)?);
        let mut delivery = Delivery::new(compiled, sink.map(|sink| sink as _));
        let ended = retry::run(context, &fitted, compiled, &listener, &mut delivery);
        let reports = self.adapter.take_reports();
        let longest_submission = Some(context.take_longest_wait()).filter(|_| compiled.target.has_watchdog);
        match ended {
            Ok(ended) => Ok(Outcome::new(
                ended,
                &self.info,
                delivery.delivered,
                &fitted.blobs,
                reports,
                longest_submission,
            )),
            Err(error) if reports.is_empty() => Err(error),
            Err(error) => Err(error.help(reports.join("\n"))),
        }
    }
}

struct Receiver<F>(F);

impl<F: FnMut(Message<'_>)> MessageSink for Receiver<F> {
    fn takes_pieces(&self) -> bool {
        true
    }

    fn take(&mut self, piece: &mut Log) {
        piece.messages().for_each(&mut self.0);
    }
}
