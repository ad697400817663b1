//! The worker's side: records a run for the server, and then answers its queries.

use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::mpsc::{self, Receiver};

use anyhow::{Result, bail, ensure};
use rustc_hash::FxHashSet;

use super::exchange::{self, CellKey, Finding, Launched, Query, ThreadKey};
use crate::cli::args::RunArgs;
use crate::cli::recording::{Answers, follow, why};
use crate::cli::source_file::SourceFile;
use crate::cli::{Exit, findings, output, report, system};
use crate::diagnostic::error;
use crate::ir::Stage;
use crate::recording::causes::Causes;
use crate::recording::choice::Choice;
use crate::recording::shown::Shown;
use crate::recording::tree::Tree;
use crate::recording::{Header, Inquiry, Recording, Who};
use crate::run::compile::{Build, filter_of_stage, workgroups_of};
use crate::run::record::Recorder;
use crate::run::resolve::resolved::BoundShader;
use crate::run::{self, Device, Outcome, Plan, Status};

const MOST_THREADS: usize = 4096;

/// What the first reply is made from.
pub struct Recorded {
    recording: Recording,
    threads: Vec<ThreadKey>,
}

pub fn check(args: &RunArgs) -> Result<()> {
    let refused = [
        ("--watch", args.watch, "a restart takes up an edit"),
        ("--follow", args.recording.following.is_on(), "--at chooses the threads"),
        ("--trace", !args.selection.trace.is_empty(), "a breakpoint can log a value"),
        ("--why", args.recording.why.is_some(), "ask `why NAME` in the console"),
    ];
    if let Some((flag, _, help)) = refused.into_iter().find(|&(_, is_given, _)| is_given) {
        return Err(error!(Usage, "{flag} is not for the debugger").help(help).into());
    }
    ensure!(
        crate::cli::run::shader_files(args).all(|path| path.as_os_str() != "-"),
        "the debugger reads no shader from standard input"
    );
    Ok(())
}

/// Reads the queries on a thread of its own, and ends the process when the server has gone.
pub fn listen() -> Receiver<Query> {
    let (sender, queries) = mpsc::channel();
    std::thread::spawn(move || {
        for line in std::io::stdin().lines().map_while(std::result::Result::ok) {
            _ = serde_json::from_str(&line).map(|query| sender.send(query));
        }
        system::exit(Exit::Done);
    });
    queries
}

/// Makes the plain run by `run_plain`, and records the workgroups of the threads.
pub fn record(
    plan: &Plan,
    device: &mut Device,
    run_plain: impl FnOnce(&mut Device) -> crate::Result<Outcome>,
    answers: &mut Answers,
) -> Result<(Outcome, Recorded)> {
    for listing in plan.0.shaders().filter_map(|own| own.shader.get().listing_as_source()) {
        report::remember_source(&listing.name, &listing.text);
    }
    let (threads, recorder) = (threads(plan)?, Recorder::new(device, plan, Build::Stepping)?);
    let (header, mut chosen) = (recorder.header(), Choice::default());
    for step in chosen_steps(plan) {
        threads
            .iter()
            .flat_map(|&thread| in_step(&header, thread, step))
            .for_each(|who| chosen.add(&header, who));
    }
    let region = recorder.lone_region(threads[0].id);
    let region = region.filter(|_| threads.iter().all(|thread| recorder.lone_region(thread.id) == region));
    let (recording, outcome) =
        follow::record_beside_plain(plan, device, (&recorder, &chosen, region), run_plain, answers)?;
    Ok((outcome, Recorded { recording, threads }))
}

/// A thread's invocations in one step, with no tickets.
pub fn in_step(header: &Header, thread: ThreadKey, step: u32) -> impl Iterator<Item = Who> {
    let of_its_kind = (0..)
        .zip(&header.shaders)
        .filter(move |(_, own)| (own.stage == crate::recording::Stage::Vertex) == thread.is_a_vertex);
    of_its_kind.filter_map(move |(shader, own)| {
        Some(Who { step, shader, number: own.number_of(thread.id)?, ticket: 0 })
    })
}

fn chosen_steps(plan: &Plan) -> Range<u32> {
    let chosen = plan.0.tools.step_filter.clone().unwrap_or(0..u32::MAX);
    chosen.start..chosen.end.min(plan.0.steps)
}

/// Those that the filters name, or else the first workgroup of each shader.
fn threads(plan: &Plan) -> Result<Vec<ThreadKey>> {
    let (tools, mut threads, mut seen) = (&plan.0.tools, Vec::new(), FxHashSet::default());
    for shader in plan.0.shaders() {
        let (filter, size) = (filter_of_stage(&plan.0, shader.stage), workgroups_of(&plan.0, shader).size);
        let [xs, ys, zs] = [0, 1, 2].map(|axis| {
            let first = shader.first_ids[axis] as u32;
            let wanted = match tools.filter.is_set() || tools.vertex_filter.is_set() {
                true => filter.0[axis].clone().unwrap_or(0..u32::MAX),
                false => first..first + size[axis],
            };
            wanted.start..wanted.end.min(shader.grid[axis] as u32)
        });
        let count = xs.len().saturating_mul(ys.len()).saturating_mul(zs.len());
        if count > MOST_THREADS {
            let error = error!(Limit, "{count} threads are past the debugger's limit of {MOST_THREADS}");
            return Err(error.help("name fewer with --at X,Y,Z; a part that is left out matches all").into());
        }
        for z in zs.take(count) {
            let ids = ys.clone().flat_map(|y| xs.clone().map(move |x| [x, y, z]));
            let own = ids.map(|id| ThreadKey { is_a_vertex: shader.stage == Stage::Vertex, id });
            threads.extend(own.filter(|&thread| seen.insert(thread)));
        }
    }
    if threads.is_empty() || chosen_steps(plan).is_empty() {
        let error = error!(Usage, "--at, --at-vertex and --at-step choose no invocation to debug");
        return Err(error.help("see --groups, --size and --steps").into());
    }
    Ok(threads)
}

/// Sends the recording, and answers until the process is ended.
pub fn serve(
    args: &RunArgs,
    (plan, device): (&Plan, &mut Device),
    mut outcome: Outcome,
    recorded: Recorded,
    exit: Exit,
    queries: &Receiver<Query>,
) -> Result<()> {
    ensure!(
        outcome.status() != Status::CutShort,
        "the recorded paths are not those that the shader would take"
    );
    let (launched, mut sections) = (describe(args, plan, &outcome, &recorded, exit), Vec::new());
    Recording { results: Vec::new(), ..recorded.recording }.write_sections(&mut sections)?;
    exchange::write_reply(&mut output::stdout(), Ok(launched), &[&sections])?;
    drop(sections);
    outcome.release_log();
    let mut lister: Option<Recorder> = None;
    for query in queries {
        let (mut blobs, spell) = (Vec::new(), |error: anyhow::Error| super::spell(&error));
        let text = match query {
            Query::Buffers { step, pass } => device
                .buffers_before(outcome.compiled(), step, pass)
                .map(|buffers| blobs = buffers)
                .map(|()| String::new())
                .map_err(anyhow::Error::from),
            Query::Why { name, value, cells } => {
                answer_why((plan, device, &mut lister), &outcome, (name, value), &cells)
            }
        };
        let blobs = Vec::from_iter(blobs.iter().map(|bytes| &bytes[..]));
        exchange::write_reply(&mut output::stdout(), text.map_err(spell), &blobs)?;
    }
    Ok(())
}

fn describe(args: &RunArgs, plan: &Plan, outcome: &Outcome, recorded: &Recorded, exit: Exit) -> Launched {
    let programs = || recorded.recording.header.shaders.iter().map(|shader| &shader.program);
    let files_of =
        |(program, shader): (&std::sync::Arc<crate::passes::record::program::Program>, &BoundShader)| {
            let names: BTreeSet<&String> = program
                .sites
                .iter()
                .map(|site| &site.location)
                .filter(|at| at.line > 0)
                .map(|at| &at.file)
                .collect();
            let (module, mut held) = (shader.shader.get(), shader.shader.get().embedded_sources());
            held.extend(module.listing_as_source().map(|listing| (listing.name, listing.text)));
            let locate = |name: &String| {
                SourceFile::locate(name, held.get(name).cloned().or_else(|| report::source_text(name)))
            };
            names.into_iter().map(|name| (name.clone(), locate(name))).collect()
        };
    let log = outcome.log();
    let aborter = log.abort_message().and_then(|message| {
        Some(ThreadKey { is_a_vertex: message.stage() == Some(Stage::Vertex), id: message.invocation()? })
    });
    Launched {
        threads: recorded.threads.clone(),
        steps: chosen_steps(plan),
        formats: programs().map(|program| program.formats.to_json()).collect(),
        files: programs().zip(plan.0.shaders()).map(files_of).collect(),
        findings: outcome.findings().iter().map(describe_finding).collect(),
        aborter,
        prefixes_messages: args.style.prefix,
        vector_separator: args.style.vector_separator.clone(),
        exit: exit as u8,
    }
}

fn describe_finding(finding: &run::Finding) -> Finding {
    let (diagnostic, mut notes) = findings::describe(finding, "");
    notes.extend(diagnostic.help);
    Finding {
        check: finding.check.name().to_owned(),
        text: diagnostic.message,
        notes,
        location: finding.location.clone(),
        thread: ThreadKey { is_a_vertex: finding.stage == Some(Stage::Vertex), id: finding.invocation },
        step: finding.step.unwrap_or(0),
        pass: finding.pass.unwrap_or(0),
        lines_passed: finding.lines_passed,
    }
}

/// The run is recorded again with its writes listed. Its paths then have the same cells, unless it goes another way.
fn answer_why(
    (plan, device, lister): (&Plan, &mut Device, &mut Option<Recorder>),
    outcome: &Outcome,
    (name, value): (String, String),
    cells: &[CellKey],
) -> Result<String> {
    if !matches!(outcome.status(), Status::Ok | Status::Aborted) {
        bail!("`why` has no answer, since the run did not end");
    }
    let recorder = match lister {
        Some(recorder) => recorder,
        None => lister.insert(Recorder::new(device, plan, Build::Recording)?),
    };
    let ask = |inquiry: &mut Inquiry| {
        let found = Vec::from_iter(cells.iter().map(|key| find_cell(inquiry, key)));
        let found = found.into_iter().collect::<Option<Vec<_>>>().ok_or_else(|| {
            error!(Usage, "`why` ran the shader again, and `{name}` had another value then")
                .help("a race, an order of atomics or an undefined value does that; --sanitize may find it")
        })?;
        let mut graph = Causes::new(inquiry);
        let root = graph.of_variable((name.clone(), Shown::Text(value.clone())), found);
        Ok(Tree::new(&mut graph, root, why::OF_A_SCREEN))
    };
    let answer =
        why::inquire(recorder, device, ask)?.map_err(|(diagnostic, _)| anyhow::anyhow!("{diagnostic}"))?;
    let mut lines = why::tree_lines(&answer.recording.header, &answer.tree);
    lines.extend((!answer.is_whole).then(|| "(some causes could not be recorded)".to_owned()));
    Ok(lines.join("\n"))
}

fn find_cell(inquiry: &mut Inquiry, key: &CellKey) -> Option<(Who, u32)> {
    let any = Who { step: key.step, shader: key.shader, number: key.number, ticket: 0 };
    let who = *inquiry.want(any).then(|| inquiry.namesakes(any))?.get(key.index)?;
    (inquiry.path(who)?.cells.get(key.cell as usize)?.bits == key.bits).then_some((who, key.cell))
}
