//! `run --why`.

use std::io::Write;

use anyhow::Result;
use rustc_hash::{FxHashMap, FxHashSet};
use serde::Serialize;

use super::rounds::{Lack, Rounds};
use super::{Answers, InvocationFields, spell_invocation};
use crate::cli::args::RunArgs;
use crate::cli::{Exit, report};
use crate::data::Place;
use crate::diagnostic::error;
use crate::recording::causes::{Cause, CauseId, Causes, Kind};
use crate::recording::shown::Shown;
use crate::recording::tree::{Entry, Extent, Tree};
use crate::recording::{Ending, Header, Inquiry, Recording, Stage, Who, variables};
use crate::run::compile::Build;
use crate::run::record::{Recorder, results};
use crate::run::{Device, Outcome, Plan, Status};
use crate::{Diagnostic, Error, json};

/// Of what may be asked about at once: a matrix, or a small struct.
const MOST_SCALARS: u64 = 64;
pub const OF_A_SCREEN: Extent = Extent::Lines(40);
const CAUSES_IN_JSON: usize = 1000;
/// Deeper causes stand at the same margin.
const MOST_INDENTS: usize = 64;
const LEAST_NAME_COLUMN: usize = 29;
const MOST_NAME_COLUMN: usize = 72;

/// The invocation that `--at` or `--at-vertex` names, and whether it is a vertex.
fn named_invocation(args: &RunArgs) -> Result<Option<([u32; 3], bool)>, Error> {
    let Some(filter) = args.selection.at.as_ref().or(args.at_vertex.as_ref()) else { return Ok(None) };
    let is_one = filter.0.iter().flatten().all(|range| range.len() == 1);
    let id = filter.0.clone().map(|range| range.map_or(0, |range| range.start));
    is_one
        .then_some(Some((id, args.selection.at.is_none())))
        .ok_or_else(|| error!(Usage, "--why of a variable needs one invocation, and --at names several"))
}

/// None for a variable.
fn resource<'a>(args: &RunArgs, plan: &'a Plan) -> Result<Option<&'a Place>, Error> {
    let (Some(name), Some(sought)) = (&args.recording.why, &plan.0.readbacks.sought) else { return Ok(None) };
    let within = |error: Error| error.within(format_args!("--why {name}"));
    let place = match sought {
        Ok(place) => place,
        Err(_) if named_invocation(args)?.is_some() => return Ok(None),
        Err(error) => {
            return Err(within(error.clone().and_help("for a variable, add --at with its invocation")));
        }
    };
    if place.layout.runtime_array().is_some() || !(1..=MOST_SCALARS).contains(&place.layout.scalars) {
        let first = results::first_element(&plan.0.store, place)
            .map(|own| format!(", such as --why '{}'", own.name(&plan.0.store)));
        return Err(within(
            error!(Usage, "it is more than one result")
                .help(format!("name an element, a member or a texel{}", first.unwrap_or_default())),
        ));
    }
    Ok(Some(place))
}

pub fn check(args: &RunArgs, plan: &Plan) -> Result<()> {
    Ok(resource(args, plan).map(drop)?)
}

pub fn answer(
    args: &RunArgs,
    plan: &Plan,
    device: &mut Device,
    plain: &Outcome,
    answers: &mut Answers,
) -> Result<()> {
    if !matches!(plain.status(), Status::Ok | Status::Aborted) {
        answers.warnings.push(
            Diagnostic::new("--why has no answer, since the run did not end")
                .help("--follow shows how far an invocation got"),
        );
        return Ok(());
    }
    let recorder = Recorder::new(device, plan, Build::Recording)?;
    let Answer { recording, tree, is_whole } =
        match inquire(&recorder, device, |inquiry| ask(args, plan, inquiry))? {
            Ok(answer) => answer,
            Err(failure) => {
                answers.errors.push(failure);
                return Ok(());
            }
        };
    answers.hold_to_plain(plan, plain, &recording);
    print(args, &recording.header, &tree, &mut answers.text);
    if !is_whole {
        let text = "some causes are not followed further, since their paths could not be recorded whole";
        answers.errors.push((
            Diagnostic::new(text).help("ask about one of them, or for fewer levels with --why-depth"),
            Exit::Dropped,
        ));
    }
    Ok(())
}

pub struct Answer {
    pub recording: Recording,
    pub tree: Tree,
    /// Whether it had every path that it wanted.
    pub is_whole: bool,
}

/// Records the run until `ask` lacks no workgroup. The inner error is of a recording that is [unfit](why_unfit).
pub fn inquire(
    recorder: &Recorder,
    device: &mut Device,
    ask: impl Fn(&mut Inquiry) -> Result<Tree, Error>,
) -> Result<Result<Answer, (Diagnostic, Exit)>> {
    let mut rounds = Rounds::new(&recorder.header());
    loop {
        let (recording, outcome) = recorder.record(device, &rounds.chosen, None)?;
        drop(outcome);
        if let Some(failure) = why_unfit(&recording) {
            return Ok(Err(failure));
        }
        let mut inquiry = Inquiry::new(&recording, Vec::new());
        if let Some(what) = inquiry.untraced() {
            return Err(error!(Usage, "--why cannot trace values through {what}")
                .help("--follow shows one invocation's values")
                .into());
        }
        let tree = ask(&mut inquiry);
        if !rounds.widen(&recording.header, &Lack::of(&inquiry)) {
            let is_whole = inquiry.missing.is_empty() && !inquiry.has_met_a_cut;
            drop(inquiry);
            return Ok(Ok(Answer { recording, tree: tree?, is_whole }));
        }
    }
}

/// Why a recording may lack a value's writer.
pub fn why_unfit(recording: &Recording) -> Option<(Diagnostic, Exit)> {
    let (text, help, exit) = match recording.header.ending {
        Ending::Stopped => (
            "the recorded run did not end, though a plain one did",
            "recording takes time: raise --timeout and --compile-timeout",
            Exit::Died,
        ),
        _ if recording.header.is_cut_short => (
            "the recording is cut short, since the log was full, so no cause would be sure",
            "raise --max-buffer-size, run fewer steps or workgroups, or ask for fewer levels",
            Exit::Dropped,
        ),
        _ => return None,
    };
    Some((Diagnostic::new(text).help(help), exit))
}

fn ask(args: &RunArgs, plan: &Plan, inquiry: &mut Inquiry) -> Result<Tree, Error> {
    let (name, recording) = (args.recording.why.as_deref().unwrap_or_default(), inquiry.recording);
    let mut graph = Causes::new(inquiry);
    let root = match (resource(args, plan)?, named_invocation(args)) {
        (Some(place), _) => {
            let (store, elements) = (&plan.0.store, results::elements_of(&plan.0.store, place));
            let scalars = results::scalars(store, &recording.results, place.memory, &elements);
            let root = graph.of_result(&scalars, &|numbers| {
                results::parts(store, &recording.results, (name, &elements), numbers)
            });
            graph.note_discard(root, &scalars);
            root
        }
        (None, named) => {
            let invocations = invocations(args, graph.inquiry, named?.unwrap_or_default());
            let variable = variables::last_value(graph.inquiry, &invocations, name)
                .map_err(|error| error.within(format_args!("--why {name}")))?;
            graph.of_variable(
                (name.to_owned(), variable.value),
                variable.cells.iter().map(|&cell| (variable.who, cell)).collect(),
            )
        }
    };
    let extent = match args.recording.why_depth {
        Some(0) => Extent::Depth(usize::MAX),
        Some(levels) => Extent::Depth(levels as usize),
        None if args.style.json => Extent::Causes(CAUSES_IN_JSON),
        None => OF_A_SCREEN,
    };
    Ok(Tree::new(&mut graph, root, extent))
}

/// Those with this id in the last chosen step, the latest first. Of a pixel's fragments, the one that won is the latest.
fn invocations(args: &RunArgs, inquiry: &mut Inquiry, (id, is_a_vertex): ([u32; 3], bool)) -> Vec<Who> {
    let header = inquiry.header();
    let step = args.at_step.as_ref().map_or(header.steps, |own| own.end.min(header.steps)).saturating_sub(1);
    let mut all: Vec<Who> = Vec::new();
    for (shader, own) in
        (0..).zip(&header.shaders).filter(|(_, own)| (own.stage == Stage::Vertex) == is_a_vertex)
    {
        let who = own
            .number_of(id)
            .map(|number| Who { step, shader, number, ticket: 0 })
            .filter(|&who| inquiry.want(who));
        all.extend(who.into_iter().flat_map(|who| inquiry.namesakes(who)));
    }
    let depths = Vec::from_iter(all.iter().filter_map(|&who| Some((who, inquiry.path(who)?.depth?))));
    let passing = crate::recording::fragments::passing(inquiry.recording, depths);
    all.sort_by_key(|who| std::cmp::Reverse((who.dispatch(), passing.contains(who), who.ticket)));
    all
}

#[derive(Serialize)]
struct CauseLine<'a> {
    kind: &'static str,
    id: usize,
    of: &'a [usize],
    name: &'a str,
    value: &'a Shown,
    input: bool,
    file: Option<&'a str>,
    line: Option<u32>,
    #[serde(flatten)]
    whose: InvocationFields,
    #[serde(skip_serializing_if = "Option::is_none")]
    op: Option<&'a str>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    notes: Vec<&'a str>,
    /// Whether it has causes that are not shown.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    more: bool,
}

fn print(args: &RunArgs, header: &Header, tree: &Tree, out: &mut Vec<u8>) {
    if args.style.json {
        return print_json(header, tree, out);
    }
    let mut lines = tree_lines(header, tree);
    if !tree.is_whole() && args.recording.why_depth.is_none() {
        lines.push("(--why-depth N shows N levels with nothing folded, and 0 shows all)".to_owned());
    }
    lines.iter().for_each(|line| _ = writeln!(out, "{}", report::safe_for(line, &std::io::stdout())));
}

pub fn tree_lines(header: &Header, tree: &Tree) -> Vec<String> {
    let lines = text_lines(header, tree);
    let widest = lines
        .iter()
        .map(|(left, _)| left.chars().count() + 2)
        .filter(|&width| width <= MOST_NAME_COLUMN)
        .max();
    let column = widest.unwrap_or(0).max(LEAST_NAME_COLUMN) - 2;
    lines.into_iter().map(|(left, right)| format!("{left:column$}  {right}").trim_end().to_owned()).collect()
}

fn words_for(kind: Kind) -> Option<&'static str> {
    match kind {
        Kind::Computed => None,
        Kind::Input => Some("input"),
        Kind::Unwritten => Some("nothing wrote it"),
        Kind::OutOfBounds => Some("out of bounds"),
    }
}

fn print_json(header: &Header, tree: &Tree, out: &mut Vec<u8>) {
    let numbers: FxHashMap<CauseId, usize> = tree.order.iter().copied().zip(0..).collect();
    let mut fed: Vec<Vec<usize>> = vec![Vec::new(); tree.order.len()];
    for (number, id) in tree.order.iter().enumerate() {
        for entry in tree.entries.get(id).into_iter().flatten() {
            let Entry::Cause(cause) = entry else { continue };
            fed[numbers[cause]].push(number);
        }
    }
    for (number, id) in tree.order.iter().enumerate() {
        let Cause { name, value, kind, made, operation, notes } = &tree.causes[id];
        let line = CauseLine {
            kind: "cause",
            id: number,
            of: &fed[number],
            name,
            value,
            input: *kind == Kind::Input,
            file: made.as_ref().map(|(location, _)| location.file.as_str()),
            line: made.as_ref().map(|(location, _)| location.line),
            whose: made.as_ref().map(|&(_, who)| InvocationFields::of(header, who)).unwrap_or_default(),
            op: operation.as_deref(),
            notes: words_for(*kind)
                .filter(|_| *kind != Kind::Input)
                .into_iter()
                .chain(notes.iter().map(String::as_str))
                .collect(),
            more: !tree.entries.contains_key(id),
        };
        out.extend_from_slice(json::line(&line).as_bytes());
    }
}

/// Each as its two columns.
fn text_lines(header: &Header, tree: &Tree) -> Vec<(String, String)> {
    let (mut lines, mut shown) = (Vec::new(), FxHashSet::default());
    let root = Entry::Cause(tree.root);
    // Each with the start of its own line, and that of the lines under it.
    let mut pending = vec![(root, String::new(), String::new())];
    while let Some((entry, start, margin)) = pending.pop() {
        let under = match entry {
            Entry::Others(count) => {
                lines.push((format!("{start}... and {count} more"), String::new()));
                Vec::new()
            }
            Entry::Iterations { count, location, first } => {
                lines.push((format!("{start}... {count} more iterations"), location.to_string()));
                vec![Entry::Cause(first)]
            }
            Entry::Cause(id) => {
                let (cause, own) = (&tree.causes[&id], tree.entries.get(&id));
                let is_repeated = !shown.insert(id) && own.is_some_and(|own| !own.is_empty());
                let operation = cause.operation.as_ref().map(|own| format!(" ({own})")).unwrap_or_default();
                let more = if own.is_none() { " ..." } else { "" };
                let made = cause
                    .made
                    .as_ref()
                    .map(|(location, who)| format!("{location} {}", spell_invocation(header, *who)));
                let notes = if is_repeated { vec!["see above".to_owned()] } else { cause.notes.clone() };
                let right = Vec::from_iter(
                    made.into_iter().chain(words_for(cause.kind).map(str::to_owned)).chain(notes),
                );
                lines.push((
                    format!("{start}{} = {}{operation}{more}", cause.name, cause.value),
                    right.join("; "),
                ));
                own.filter(|_| !is_repeated).cloned().unwrap_or_default()
            }
        };
        let (count, is_deep) = (under.len(), margin.chars().count() >= 2 * MOST_INDENTS);
        for (index, entry) in under.into_iter().enumerate().rev() {
            let (branch, stem) = if index + 1 == count { ("└ ", "  ") } else { ("├ ", "│ ") };
            pending.push((
                entry,
                format!("{margin}{branch}"),
                format!("{margin}{}", if is_deep { "" } else { stem }),
            ));
        }
    }
    lines
}
