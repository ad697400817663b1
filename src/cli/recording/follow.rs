//! `run --follow`.

use std::io::IsTerminal;

use anyhow::Result;

use super::events::PathPrinter;
use super::{Answers, FollowArgs, InvocationFields};
use crate::Diagnostic;
use crate::cli::Exit;
use crate::cli::args::RunArgs;
use crate::cli::messages::spell_step_and_pass;
use crate::diagnostic::error;
use crate::gpu::Region;
use crate::ir::Stage;
use crate::recording::choice::Choice;
use crate::recording::path::Path;
use crate::recording::{self, Ending, Header, Inquiry, Recording, Who, fragments};
use crate::run::compile::Build;
use crate::run::record::{Recorder, results};
use crate::run::{Device, Outcome, Plan, Status};

pub fn check(args: &FollowArgs, plan: &Plan) -> Result<()> {
    let Some(id @ [x, y, z]) = args.follow.or(args.follow_vertex) else { return Ok(()) };
    let of_vertices = args.follow_vertex.is_some();
    let grids = Vec::from_iter(
        plan.0
            .shaders()
            .filter(|shader| (shader.stage == Stage::Vertex) == of_vertices)
            .map(|shader| shader.grid),
    );
    let error = match (grids.iter().max(), of_vertices) {
        _ if grids.iter().any(|grid| (0..3).all(|axis| u64::from(id[axis]) < grid[axis])) => return Ok(()),
        (None, true) => error!(Usage, "--follow-vertex: the run has no vertex shader").help("use --follow"),
        (None, false) => error!(Usage, "--follow: the run has only vertices").help("use --follow-vertex"),
        (Some([vertices, instances, _]), true) => {
            error!(
                Usage,
                "--follow-vertex {x},{y} is not among the {vertices} vertices of {instances} instances"
            )
        }
        (Some([width, height, depth]), false) => {
            error!(Usage, "--follow {x},{y},{z} is not among the {width}x{height}x{depth} invocations")
                .help("see --groups and --size")
        }
    };
    Err(error.into())
}

pub fn run(
    args: &RunArgs,
    plan: &Plan,
    device: &mut Device,
    run_plain: impl FnOnce(&mut Device) -> crate::Result<Outcome>,
    answers: &mut Answers,
) -> Result<Outcome> {
    let recorder = Recorder::new(device, plan, Build::Following)?;
    let region = args.recording.following.follow.and_then(|id| recorder.lone_region(id));
    let (recording, outcome) =
        record_beside_plain(plan, device, (&recorder, &Choice::all(), region), run_plain, answers)?;
    // Where the driver has ended a loop early, the path is none that the shader would take.
    if recording.header.ending != Ending::Stopped || outcome.status() != Status::CutShort {
        print(args, &recording, answers);
    }
    Ok(outcome)
}

/// The recorded run goes first. If that never ends there is no plain one, and its own outcome is given. A `region` that
/// runs alone to other results is recorded again with the rest.
pub fn record_beside_plain(
    plan: &Plan,
    device: &mut Device,
    (recorder, chosen, region): (&Recorder, &Choice, Option<Region>),
    run_plain: impl FnOnce(&mut Device) -> crate::Result<Outcome>,
    answers: &mut Answers,
) -> Result<(Recording, Outcome)> {
    let (mut recording, recorded) = recorder.record(device, chosen, region)?;
    if recording.header.ending == Ending::Stopped {
        return Ok((recording, recorded));
    }
    drop(recorded);
    let mut outcome = run_plain(device)?;
    outcome.forget_records();
    let is_like_plain =
        |plain: &[_]| results::unlike_plain(&plan.0, [plain, &recording.results], true).is_none();
    match outcome.results.as_deref() {
        Some(plain) if region.is_some() && !is_like_plain(plain) => {
            outcome.release_log();
            recording = recorder.record(device, chosen, None)?.0;
            answers.hold_to_plain(plan, &outcome, &recording);
        }
        _ if region.is_none() => answers.hold_to_plain(plan, &outcome, &recording),
        _ => {}
    }
    Ok((recording, outcome))
}

fn print(args: &RunArgs, recording: &Recording, answers: &mut Answers) {
    let (header, inquiry) = (&recording.header, Inquiry::new(recording, Vec::new()));
    let all = inquiry.invocations();
    let of_fragments = all.iter().filter(|&&who| header.shader(who).stage == recording::Stage::Fragment);
    let depths = Vec::from_iter(of_fragments.filter_map(|&who| Some((who, inquiry.replay(who)?.depth?))));
    let passing = fragments::passing(recording, depths);
    let mut is_whole = true;
    for of_dispatch in all.chunk_by(|a, b| a.dispatch() == b.dispatch()) {
        for (index, &who) in of_dispatch.iter().enumerate() {
            let Some(path) = inquiry.replay(who) else { continue };
            let (step, pass) = header.step_and_pass(who);
            let mut heading =
                Vec::from_iter(Some(spell_step_and_pass("", step, pass)).filter(|text| !text.is_empty()));
            let mut more_fields = String::new();
            if header.stage_of(who) == Some(recording::Stage::Fragment) {
                let (fate, has_won) = fate(header, &path, who, &passing);
                heading.push(format!("fragment {index}{fate}"));
                more_fields = format!(r#","fragment":{index},"won":{}"#, serde_json::json!(has_won));
            }
            let printer = PathPrinter {
                style: &args.style,
                is_terminal: std::io::stdout().is_terminal(),
                whose: InvocationFields::of(header, who),
                more_fields: more_fields.into_bytes(),
                may_hang: header.ending == Ending::Stopped,
            };
            answers.messages += printer.print(
                &path,
                Some(heading.join(", ")).filter(|text| !text.is_empty()).as_deref(),
                &mut answers.text,
            );
            is_whole &= path.is_whole;
        }
    }
    let cut = |cause: &str| Diagnostic::new(format!("the path is cut short: {cause}"));
    match header.ending {
        Ending::Stopped if header.is_cut_short => {
            answers.warnings.push(cut("the log was full before the run was ended"))
        }
        _ if header.is_cut_short => answers.errors.push((
            cut("the log is full").help("raise --max-buffer-size, or choose steps with --at-step"),
            Exit::Dropped,
        )),
        Ending::Stopped if !is_whole || all.is_empty() => {
            answers.warnings.push(cut("the run was ended before the invocation was"))
        }
        Ending::Aborted if !is_whole || all.is_empty() => {
            answers.warnings.push(cut("another invocation's abort has stopped this one"))
        }
        _ if !is_whole => answers.errors.push((cut("it has more events than can be shown"), Exit::Dropped)),
        _ if all.is_empty() => {
            answers.warnings.push(Diagnostic::new("nothing ran there, so there is no path").help(
                "a draw may cover no such pixel or use no such vertex, and --at-step may choose no step",
            ))
        }
        _ => {}
    }
}

/// What became of a fragment, in words, and whether it has won, if that is known.
fn fate(header: &Header, path: &Path, who: Who, passing: &[Who]) -> (String, Option<bool>) {
    let Some(depth) = path.depth else {
        return (if path.is_whole { ", discarded" } else { "" }.to_owned(), path.is_whole.then_some(false));
    };
    let draw = header.draw(header.shader(who));
    let is_covered = passing.iter().any(|&later| later > who && later.dispatch() == who.dispatch());
    let (fate, has_won) = match (passing.contains(&who), is_covered) {
        _ if !fragments::has_plain_tests(header, who) => ("", None),
        (false, _) => (", hidden", Some(false)),
        (true, true) if draw.is_some_and(|draw| draw.state.blends.iter().any(|blend| blend.enable)) => {
            (", blended", Some(false))
        }
        (true, true) => (", drawn over", Some(false)),
        (true, false) => (", won", Some(true)),
    };
    (format!(" at depth {depth}{fate}"), has_won)
}
