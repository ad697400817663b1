//! The recorder's flags of `run`, and `vkprintf diff`.
//!
//! Messages, dumps and findings always come from a plain run. The recorded runs are held to its results.

pub mod diff;
pub mod events;
pub mod follow;
mod other_side;
mod rounds;
mod save;
pub mod why;

use std::ops::Range;
use std::path::PathBuf;

use anyhow::Result;
use clap::{Args, ValueHint};

use super::args::RunArgs;
use super::debug::worker;
use super::messages::spell_step_and_pass;
use super::report::{self, Colour};
use super::{Exit, values};
use crate::recording::{Ending, Header, Recording, Stage, Who};
use crate::run::record::results;
use crate::run::{Device, Outcome, Plan, Status};
use crate::{Diagnostic, Filter};

#[derive(Args)]
pub struct FollowArgs {
    /// Show all that this invocation or pixel does: calls, branches, iterations, values and messages
    #[arg(long, value_name = "X[,Y[,Z]]", value_parser = values::invocation, conflicts_with_all = ["at", "at_vertex", "trace"], help_heading = "Recording")]
    pub follow: Option<[u32; 3]>,
    /// The same for a vertex
    #[arg(long, value_name = "N[,INSTANCE]", value_parser = values::vertex, conflicts_with_all = ["at", "at_vertex", "trace", "follow"], help_heading = "Recording")]
    pub follow_vertex: Option<[u32; 3]>,
}

#[derive(Args)]
#[command(next_help_heading = "Recording")]
pub struct RecordingArgs {
    #[command(flatten)]
    pub following: FollowArgs,
    /// Show where a result came from: an element, a member or a texel, or with --at a variable
    #[arg(long, value_name = "NAME")]
    pub why: Option<String>,
    /// Show so many levels of causes, with nothing folded; 0 for all [default: what fits on a screen]
    #[arg(long, value_name = "N", requires = "why", value_parser = values::word)]
    pub why_depth: Option<u32>,
    /// Save a recording of the run, for `diff --against` on another machine
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    pub record: Option<PathBuf>,
}

impl FollowArgs {
    pub fn is_on(&self) -> bool {
        self.follow.or(self.follow_vertex).is_some()
    }

    /// What `--at` and `--at-vertex` would be, to choose the same.
    pub fn filters(&self) -> [Option<Filter>; 2] {
        let only = |own: u32| -> Option<Range<u32>> { Some(own..own.saturating_add(1)) };
        [self.follow, self.follow_vertex].map(|id| Some(Filter::new(id?.map(only))))
    }
}

impl RecordingArgs {
    pub fn is_on(&self) -> bool {
        self.following.is_on() || self.why.is_some() || self.record.is_some()
    }
}

/// What the recorded runs add to a plain one's output.
#[derive(Default)]
pub struct Answers {
    /// It follows the messages.
    pub text: Vec<u8>,
    /// Of the followed invocation, which are in `text`.
    pub messages: u64,
    pub warnings: Vec<Diagnostic>,
    /// Each with the word that it starts with.
    pub notes: Vec<(&'static str, Diagnostic)>,
    pub for_the_debugger: Option<worker::Recorded>,
    /// Each with its exit code.
    pub errors: Vec<(Diagnostic, Exit)>,
}

impl Answers {
    pub fn exit(&self) -> Exit {
        self.errors.first().map_or(Exit::Done, |&(_, exit)| exit)
    }

    pub fn report(&self) {
        report::warnings(&self.warnings);
        self.notes.iter().for_each(|(label, note)| report::diagnostic(label, Colour::Cyan, note, &[]));
        self.errors.iter().for_each(|(error, _)| report::diagnostic("error", Colour::Red, error, &[]));
    }

    /// A question that cannot be answered costs the run nothing else.
    pub fn attempt(&mut self, work: impl FnOnce(&mut Self) -> Result<()>) {
        if let Err(error) = work(self) {
            self.errors.push(super::describe_failure(&error));
        }
    }

    fn hold_to_plain(&mut self, plan: &Plan, plain: &Outcome, recording: &Recording) {
        let Some(plain) = plain.results.as_deref().filter(|_| plain.status() == Status::Ok) else { return };
        self.warnings.extend(unlike_plain(plan, plain, recording, "the recorded run"));
    }
}

fn unlike_plain(
    plan: &Plan,
    plain: &[Option<bytes::Bytes>],
    recording: &Recording,
    run: &str,
) -> Option<Diagnostic> {
    let mismatch = results::unlike_plain(&plan.0, [plain, &recording.results], false)
        .filter(|_| recording.header.ending == Ending::Finished)?;
    let (name, [plain, recorded]) = (mismatch.first.name(&plan.0.store), mismatch.values);
    let text = format!(
        "{run} gave other results than a plain one: `{name}` is {recorded}, not {plain} ({} of {} values differ)",
        mismatch.different, mismatch.compared
    );
    Some(Diagnostic::new(text).help("a driver may round otherwise where values are recorded; a larger difference is a race, an order of atomics or an undefined value, which --sanitize may find"))
}

/// Fails for a question that the plan cannot have an answer to, so that it costs no run.
pub fn check(args: &RunArgs, plan: &Plan) -> Result<()> {
    follow::check(&args.recording.following, plan)?;
    why::check(args, plan)
}

/// Makes the plain run by `run_plain`, and the recorded ones around it.
pub fn run(
    args: &RunArgs,
    plan: &Plan,
    device: &mut Device,
    run_plain: impl FnOnce(&mut Device) -> crate::Result<Outcome>,
) -> Result<(Outcome, Answers)> {
    let mut answers = Answers::default();
    let mut outcome = if args.serve_debugger {
        let (outcome, recorded) = worker::record(plan, device, run_plain, &mut answers)?;
        answers.for_the_debugger = Some(recorded);
        outcome
    } else if args.recording.following.is_on() {
        follow::run(args, plan, device, run_plain, &mut answers)?
    } else {
        run_plain(device)?
    };
    if outcome.refusal.is_some() || outcome.status() == Status::Interrupted {
        return Ok((outcome, answers));
    }
    if args.recording.why.is_some() {
        outcome.release_log();
        answers.attempt(|answers| why::answer(args, plan, device, &outcome, answers));
    }
    if let Some(path) = &args.recording.record {
        outcome.release_log();
        answers.attempt(|answers| save::save(path, plan, device, &outcome, answers));
    }
    Ok((outcome, answers))
}

/// Such as "(3,0,0), step 2, pass 1".
fn spell_invocation(header: &Header, who: Who) -> String {
    let ([x, y, z], (step, pass)) = (header.id_of(who), header.step_and_pass(who));
    let stage = if header.stage_of(who) == Some(Stage::Vertex) { "vertex " } else { "" };
    format!("{stage}({x},{y},{z}){}", spell_step_and_pass(", ", step, pass))
}

/// The fields of a line of JSON that say whose it is.
#[derive(Default, serde::Serialize)]
pub struct InvocationFields {
    pub invocation: Option<[u32; 3]>,
    #[serde(flatten)]
    pub step_and_pass: super::messages::StepAndPassFields,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stage: Option<&'static str>,
}

impl InvocationFields {
    fn of(header: &Header, who: Who) -> Self {
        let (step, pass) = header.step_and_pass(who);
        let stage =
            header.stage_of(who).map(|stage| if stage == Stage::Vertex { "vertex" } else { "fragment" });
        Self {
            invocation: Some(header.id_of(who)),
            step_and_pass: super::messages::StepAndPassFields::new(step, pass),
            stage,
        }
    }
}
