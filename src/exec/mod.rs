//! The parent's side of `vkprintf exec`: it lowers the modules that the layer sends, and reads the rings.
//!
//! The layer, in `layer/`, is thin and runs inside the program. Nothing that comes from there is trusted:
//! frames are bounded, and records are copied before they are checked. A ring is a sealed memfd that the
//! parent makes and the device imports, or a dma-buf that the device exports, so it outlives the program.

mod captures;
mod choice;
mod commands;
mod connection;
mod coverage;
mod descriptor;
mod findings;
mod folder;
mod history;
#[allow(unsafe_code)]
mod mapping;
mod modules;
#[allow(dead_code, reason = "the layer uses the rest")]
mod notices;
mod replace;
mod ring_file;
#[cfg(test)]
mod tests;
mod watch;
#[allow(dead_code, reason = "the layer uses the rest")]
mod wire;

use std::collections::BTreeMap;
use std::os::fd::OwnedFd;
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rustc_hash::{FxHashMap, FxHashSet};
use rustix::process::{Pid, PidfdFlags};

pub use choice::CommandFilter;
pub use commands::{Command, Commands};
pub use findings::Found;
pub use folder::{DISABLE_VARIABLE, Folder, LIBRARY_FILE};
pub use replace::Replacement;
pub use wire::{OnAbort, SOCKET_VARIABLE};

use crate::buffer::Log;
use crate::diagnostic::ensure;
use crate::passes::coverage::map::Map;
use crate::passes::record::program::Program;
use crate::passes::sanitize::pass::Policy;
use crate::passes::sanitize::{Checks, Verdict, layout};
use crate::{Diagnostic, Filter, PassDebug, Result, limits, passes};
use captures::Captures;
use choice::Chooser;
use findings::Told;
use modules::Modules;
use wire::Duties;

/// As a main thread's, which the passes are known to fit.
const STACK_BYTES: usize = 8 << 20;

pub const WGPU_HELP: &str = "wgpu keeps names and lines with `InstanceFlags::DEBUG`, or in Python after \
                             `set_instance_extras(flags=[\"Debug\"])`";

pub struct Options {
    /// The invocations or pixels that print, in every stage but the vertex stage.
    pub at: Option<Filter>,
    pub at_vertex: Option<Filter>,
    pub trace: Vec<String>,
    /// Whether those that `at` and `at_vertex` choose are recorded.
    pub follows: bool,
    pub checks: Checks,
    pub policy: Policy,
    pub counts_lines: bool,
    /// Patterns for the modules to touch. With none, all are.
    pub shaders: Vec<String>,
    pub commands: CommandFilter,
    /// These two are for the chosen commands.
    pub lists: bool,
    pub capture_folder: Option<PathBuf>,
    pub replacements: Vec<Replacement>,
    pub stops_on_finding: bool,
    /// Whether messages name their command, stage and invocation.
    pub tag_invocations: bool,
    /// The least that each ring must hold.
    pub ring_bytes: u64,
    pub on_abort: OnAbort,
    pub debug: PassDebug,
}

impl Options {
    /// These two follow the ring, in this order.
    fn report_buffer_bytes(&self) -> u32 {
        if self.checks.is_empty() { 0 } else { layout::END_IN_A_PROGRAM }
    }

    fn counter_bytes(&self) -> u32 {
        if self.counts_lines { coverage::COUNTER_BYTES } else { 0 }
    }

    fn duties(&self) -> Duties {
        Duties {
            describes_all: self.lists || self.tag_invocations || !self.checks.is_empty(),
            chooses: self.commands.is_set() || self.capture_folder.is_some(),
            chooses_by_name: !self.shaders.is_empty() || !self.replacements.is_empty(),
            captures: self.capture_folder.is_some(),
            lists_buffers: !self.checks.is_empty(),
        }
    }
}

/// Where a session's messages go. Any thread may call it, and the program waits while it does.
pub trait Sink: Send + Sync {
    fn messages(&self, log: &mut Log, commands: &Commands);
    /// What the records of the recorder with this number mean. They come among the messages.
    fn program(&self, number: u32, program: Program);
    /// A log whose one message is an abort.
    fn abort(&self, log: &mut Log, command: Option<&Command>);
    fn finding(&self, found: &Found);
    fn list(&self, commands: &[Command]);
    fn captured(&self, command: &Command, folder: &Path, caveats: &[String]);
    /// The text of the files that the next locations are in, by name.
    fn sources(&self, sources: &BTreeMap<String, String>);
    fn warn(&self, warning: &Diagnostic);
    fn error(&self, error: &Diagnostic);
    /// A module as the program gave it, the first time that it does.
    fn module(&self, hash: &str, bytes: &[u8]);
}

/// What has happened so far.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub instances: u64,
    /// The first device's name.
    pub device: Option<String>,
    pub open_devices: usize,
    /// The calls under way that make or destroy an instance or a device. A GPU's may take seconds.
    pub busy_drivers: usize,
    pub messages: u64,
    pub dropped: u64,
    pub aborts: u64,
    /// The bytes of rings that were taken for messages and gave none.
    pub missing_bytes: u64,
    pub is_damaged: bool,
    /// Messages may have been lost that no ring has counted, or a shader ran otherwise than it was given.
    pub is_incomplete: bool,
    /// The driver has ended a loop early, or has been given a shader that it gets wrong.
    pub has_driver_fault: bool,
    /// A capture or a replacement that was asked for could not be made.
    pub has_refused: bool,
    /// An abort or a finding asks for the program's end.
    pub must_stop: bool,
    /// Nothing more is waited for: each ring is read one last time.
    is_ending: bool,
}

impl Tally {
    /// Whether some process has one open, or may be about to.
    pub fn has_a_device(&self) -> bool {
        self.open_devices > 0 || self.busy_drivers > 0
    }
}

pub struct Session {
    capacity: u32,
    options: Arc<Options>,
    modules: Modules,
    chooser: Chooser,
    told: Told,
    captures: Captures,
    sink: Arc<dyn Sink>,
    tally: Mutex<Tally>,
    devices: Mutex<Devices>,
    /// The processes that the layer has spoken from.
    reached: Mutex<FxHashSet<Pid>>,
    /// Each cause of a loss is told once.
    causes: Mutex<FxHashSet<Diagnostic>>,
}

/// The way to the thread that follows each open device.
#[derive(Default)]
struct Devices {
    by_id: FxHashMap<u32, Sender<UnixStream>>,
    next_id: u32,
}

/// The process at the other end of a connection, as far as the kernel tells.
#[derive(Default)]
struct Peer {
    pid: Option<Pid>,
    /// Readable once it has ended. Its stream tells nothing: it may close that, and a child may keep it open.
    process: Option<OwnedFd>,
}

impl Peer {
    fn of(stream: &UnixStream) -> Self {
        let pid = rustix::net::sockopt::socket_peercred(stream).ok().map(|peer| peer.pid);
        Self { pid, process: pid.and_then(|pid| rustix::process::pidfd_open(pid, PidfdFlags::empty()).ok()) }
    }
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Session {
    pub fn new(options: Options, sink: Arc<dyn Sink>) -> Result<Arc<Self>> {
        let bytes = options.ring_bytes;
        ensure!(bytes <= limits::RING_BYTES, Limit, "a ring of {bytes} bytes is past the limit of 1 GiB");
        ensure!(bytes >= 8, Usage, "a ring of less than 8 bytes has no room for any message");
        passes::check_trace_patterns(&options.trace)?;
        let (capacity, options) = ((bytes as u32).next_power_of_two(), Arc::new(options));
        Ok(Arc::new(Self {
            capacity,
            modules: Modules::new(options.clone(), capacity),
            chooser: Chooser::default(),
            told: Told::default(),
            captures: Captures::new(options.capture_folder.clone()),
            options,
            sink,
            tally: Mutex::default(),
            devices: Mutex::default(),
            reached: Mutex::default(),
            causes: Mutex::default(),
        }))
    }

    /// Serves each connection on a thread of its own, for as long as the process lives.
    pub fn serve(self: &Arc<Self>, listener: UnixListener) {
        let session = self.clone();
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let own = session.clone();
                let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
                let serve = |stream: UnixStream| {
                    let peer = Peer::of(&stream);
                    thread.spawn(move || connection::serve(&own, stream, peer))
                };
                match stream.map(serve) {
                    Ok(Ok(_)) => {}
                    Ok(Err(cause)) => session
                        .report_lost(&Diagnostic::new(format!("the layer could not be answered: {cause}"))),
                    // The layer waits. Making a ring leaves a descriptor free, so one will come.
                    Err(_) => std::thread::sleep(Duration::from_millis(10)),
                }
            }
        });
    }

    /// Says why some messages will never be printed, which fails the run.
    pub fn report_lost(&self, cause: &Diagnostic) {
        self.lock_tally().is_incomplete = true;
        self.tell_once(cause);
    }

    /// Says why something that was asked for was not done, which fails the run.
    fn refuse(&self, cause: &Diagnostic) {
        self.lock_tally().has_refused = true;
        self.tell_once(cause);
    }

    fn tell_once(&self, cause: &Diagnostic) {
        if lock(&self.causes).insert(cause.clone()) {
            self.sink.error(cause);
        }
    }

    pub fn has_reached_the_layer(&self, process: Pid) -> bool {
        lock(&self.reached).contains(&process)
    }

    pub fn tally(&self) -> Tally {
        self.lock_tally().clone()
    }

    /// Prints what the rings still hold, and warns of each pattern that never matched.
    pub fn finish(&self) -> Tally {
        self.lock_tally().is_ending = true;
        while self.lock_tally().open_devices > 0 {
            std::thread::sleep(Duration::from_millis(1));
        }
        self.captures.finish(self);
        if self.tally().instances > 0 {
            let history = lock(&self.modules.history);
            let patterns = history.unmatched(&self.options);
            let filters = self.chooser.unmatched(self, !patterns.is_empty());
            patterns.iter().chain(&filters).for_each(|warning| self.sink.warn(warning));
            history.unused_replacements(&self.options).iter().for_each(|error| self.refuse(error));
        }
        self.tally()
    }

    /// For a finished session: the findings in the order in which they were told, and the rest of the verdict.
    pub fn verdict(&self) -> (Vec<Found>, Verdict) {
        self.modules.checker.take_warnings().iter().for_each(|warning| self.sink.warn(warning));
        let mut verdict = self.modules.checker.finish();
        let all = self.told.finish(verdict.findings.drain(..).chain(verdict.allowed.drain(..)));
        let (allowed, found): (Vec<Found>, Vec<Found>) = all.into_iter().partition(|one| one.is_allowed);
        verdict.allowed = allowed.into_iter().map(|one| one.finding).collect();
        (found, verdict)
    }

    /// For a finished session: gives `visit` each module's map and what it has counted.
    pub fn visit_counts(&self, mut visit: impl FnMut(&Map, &[u64])) {
        lock(&self.modules.counters).each().for_each(|(map, slots)| visit(map, slots));
    }

    /// For a finished session: why it printed nothing, if that is so and there is more to say.
    pub fn explain_silence(&self) -> Option<Diagnostic> {
        let is_silent = matches!(
            self.tally(),
            Tally { instances: 1.., messages: 0, dropped: 0, aborts: 0, is_incomplete: false, .. }
        );
        if is_silent { lock(&self.modules.history).explain_silence(&self.options) } else { None }
    }

    fn lock_tally(&self) -> MutexGuard<'_, Tally> {
        lock(&self.tally)
    }
}
