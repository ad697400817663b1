//! `vkprintf diff`. It compares two plain runs, and records them only if their results differ.

mod report;

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Arg, Args, ValueHint};

use super::other_side::{self, OtherSide};
use super::rounds::{Lack, Rounds};
use super::{Answers, spell_invocation, unlike_plain, why};
use crate::Diagnostic;
use crate::cli::args::RunArgs;
use crate::cli::system::{self, LastWords};
use crate::cli::{Exit, output, run, values};
use crate::diagnostic::error;
use crate::recording::choice::Choice;
use crate::recording::difference::{Comparison, Difference};
use crate::recording::{Ending, Inquiry, Recording, align};
use crate::run::compile::{Build, CompiledPlan};
use crate::run::record::results::{self, Mismatch};
use crate::run::record::{self, Recorder, sides};
use crate::run::{Device, Plan};
use report::Report;

/// The flags of `run` that are about its output, by their fields.
const NOT_FOR_A_DIFF: [&str; 28] = [
    "plot",
    "range",
    "coverage",
    "watch",
    "sanitize",
    "strict",
    "allow",
    "at",
    "at_step",
    "at_vertex",
    "trace",
    "hash_formats",
    "dump",
    "expect",
    "image",
    "capture",
    "expect_captured",
    "order",
    "prefix",
    "raw",
    "vector_separator",
    "save_buffer",
    "formats",
    "follow",
    "follow_vertex",
    "why",
    "why_depth",
    "record",
];

#[derive(Args)]
#[command(mut_args = hide_unless_an_input)]
pub struct DiffArgs {
    /// Another version of the shader, or a recording that `run --record` has saved
    #[arg(long, value_name = "[PASS=]FILE", value_parser = values::replacement, value_hint = ValueHint::FilePath, help_heading = "The other side")]
    against: Vec<(Option<usize>, PathBuf)>,
    /// Another device
    #[arg(long, value_name = "INDEX|NAME", help_heading = "The other side")]
    against_device: Option<String>,
    /// Another subgroup size
    #[arg(long, value_name = "N", help_heading = "The other side")]
    against_subgroup_size: Option<u32>,
    #[arg(long, hide = true)]
    as_the_other_side: bool,
    #[command(flatten, next_help_heading = None)]
    pub run: RunArgs,
}

fn hide_unless_an_input(arg: Arg) -> Arg {
    let is_refused = NOT_FOR_A_DIFF.contains(&arg.get_id().as_str());
    if is_refused { arg.hide(true) } else { arg }
}

impl DiffArgs {
    /// Makes `run` the command line of this process's own side. `words` are all that follow `diff`.
    pub fn settle(&mut self, words: &[OsString]) {
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let flag =
                word.to_str().filter(|word| word.starts_with("--against") || *word == other_side::FLAG);
            match flag {
                Some(flag) if !flag.contains('=') && flag != other_side::FLAG => _ = words.next(),
                Some(_) => {}
                None => self.run.words.push(word.clone()),
            }
        }
        self.run.is_compared = true;
        if self.as_the_other_side {
            let device = &mut self.run.device;
            device.device = self.against_device.clone().or(device.device.take());
            device.subgroup_size = self.against_subgroup_size.or(device.subgroup_size);
            self.run.take_other_versions(&self.against);
        }
    }

    fn check(&self) -> Result<()> {
        let flags = Vec::from_iter(
            self.run.words.iter().filter_map(|word| word.to_str()?.strip_prefix("--")?.split('=').next()),
        );
        if let Some(flag) =
            flags.iter().find(|flag| NOT_FOR_A_DIFF.contains(&flag.replace('-', "_").as_str()))
        {
            bail!("--{flag} is for `run`: `diff` takes only its inputs");
        }
        let is_on_another_device = self.against_device.is_some() || self.against_subgroup_size.is_some();
        if self.against.is_empty() && !is_on_another_device {
            return Err(error!(Usage, "there is nothing to compare with")
                .help("give --against FILE, --against-device or --against-subgroup-size")
                .into());
        }
        let is_saved = self.against.iter().any(|(_, path)| other_side::is_a_recording(path));
        ensure!(
            !is_saved || (self.against.len() == 1 && !is_on_another_device),
            "a recording is a whole run, so it takes no other --against flag"
        );
        let mut files = run::shader_files(&self.run).chain(self.against.iter().map(|(_, path)| path));
        ensure!(
            is_saved || files.all(|path| path != "-"),
            "`diff` reads a shader twice, so it cannot come from standard input"
        );
        Ok(())
    }

    /// What tells each side from the other.
    fn labels(&self, devices: [&str; 2]) -> [String; 2] {
        let own =
            Vec::from_iter(run::shader_files(&self.run).map(|path| path.display().to_string())).join(" ");
        let other = Vec::from_iter(self.against.iter().map(|(_, path)| path.display().to_string())).join(" ");
        let sizes =
            [self.run.device.subgroup_size, self.against_subgroup_size.or(self.run.device.subgroup_size)];
        let files = [&own, if other.is_empty() { &own } else { &other }];
        [0, 1].map(|side| {
            let device =
                if devices[0] == devices[1] { String::new() } else { format!(" on {}", devices[side]) };
            let size = sizes[side]
                .filter(|_| sizes[0] != sizes[1])
                .map(|size| format!(", with subgroups of {size}"));
            format!("{}{device}{}", files[side], size.unwrap_or_default())
        })
    }
}

/// A run that this process makes.
pub struct Side {
    plan: Plan,
    device: Device,
    plain: CompiledPlan,
    recorder: Option<Recorder>,
}

impl Side {
    pub fn open(args: &RunArgs, tells_warnings: bool) -> Result<Self> {
        let run::Prepared { plan, compiled: plain, device, .. } = run::prepare(args, tells_warnings)?;
        Ok(Self { plan, device, plain, recorder: None })
    }

    fn recorder(&mut self) -> Result<(&Recorder, &mut Device)> {
        let recorder = match self.recorder.take() {
            Some(recorder) => recorder,
            None => Recorder::new(&self.device, &self.plan, Build::Recording)?,
        };
        Ok((self.recorder.insert(recorder), &mut self.device))
    }

    /// A plain run if nothing is chosen.
    pub fn run(&mut self, chosen: Option<&Choice>) -> Result<Recording> {
        let stderr =
            format!("error: the driver of {} crashed before the shader ran\n", self.device.info().name);
        system::guarded(LastWords { stderr, stdout: String::new(), exit: Exit::Died }, || {
            let (recording, outcome) = match chosen {
                Some(chosen) => self
                    .recorder()
                    .and_then(|(recorder, device)| Ok(recorder.record(device, chosen, None)?))?,
                None => self
                    .device
                    .execute(&self.plain, None)
                    .map(|outcome| (record::of_results(&outcome), outcome))?,
            };
            outcome.refusal.clone().map_or(Ok(recording), |refusal| Err(refusal.into()))
        })
    }

    pub fn close(self, exit: Exit) {
        run::close(self.device, (), exit);
    }
}

pub fn diff(args: &DiffArgs) -> Result<Exit> {
    if args.as_the_other_side {
        return other_side::serve(&args.run);
    }
    args.check()?;
    let mut other = match &args.against[..] {
        [(_, path)] if other_side::is_a_recording(path) => OtherSide::open(path)?,
        _ => OtherSide::start()?,
    };
    let mut own = Side::open(&args.run, true)?;
    other.request(None);
    let (mut first, second) = (own.run(None)?, other.receive()?);
    if matches!(other, OtherSide::Saved(..)) {
        sides::add_digests(&own.plan.0, &mut first.header);
    }
    let (both, labels) = ([&first, &*second], args.labels([&first.header.device, &second.header.device]));
    sides::check_inputs(both.map(|side| &side.header)).map_err(|error| error.within(&labels[1]))?;
    let (mut report, mut answers) = (Report::new(labels, both.map(|side| &side.header)), Answers::default());
    if !report.endings.contains(&Ending::Stopped) {
        report.uncompared = sides::uncompared(&own.plan.0, both)?;
        report.mismatch =
            sides::first_mismatch(&own.plan.0, both, Recording::plain_results).map(|(mismatch, _)| mismatch);
    }
    if report.mismatch.is_some() {
        answers.attempt(|answers| find_cause(&mut own, &mut other, [&first, &second], &mut report, answers));
    }
    let exit = report.exit();
    let printed = output::print(report.spell(&own.plan, args.run.style.json, &own.device.info().name));
    answers.report();
    drop(other);
    own.close(exit);
    printed.map(|()| exit)
}

fn find_cause(
    own: &mut Side,
    other: &mut OtherSide,
    plain: [&Recording; 2],
    report: &mut Report,
    answers: &mut Answers,
) -> Result<()> {
    let header = own.recorder()?.0.header();
    let (mut rounds, mut others): (Rounds, Option<Rounds>) = (Rounds::new(&header), None);
    loop {
        other.request(Some(&others.as_ref().unwrap_or(&rounds).chosen));
        let (first, second) = (own.run(Some(&rounds.chosen))?, other.receive()?);
        if let Some(failure) = why::why_unfit(&first).or_else(|| why::why_unfit(&second)) {
            answers.errors.push(failure);
            return Ok(());
        }
        let [own_keys, other_keys] = align::keys(&first.header, &second.header);
        let mut sides = [Inquiry::new(&first, own_keys), Inquiry::new(&second, other_keys)];
        if let Some(what) = sides.iter().find_map(Inquiry::untraced) {
            bail!("the cause cannot be found, since values cannot be traced through {what}");
        }
        let difference = compare(&own.plan, &mut sides, plain);
        let others = others.get_or_insert_with(|| Rounds::new(&header));
        let wants_own = rounds.widen(&first.header, &Lack::of(&sides[0]));
        let wants_other =
            others.widen(&second.header, &Lack::of(&sides[1])) && matches!(other, OtherSide::Child(..));
        if wants_own || wants_other {
            continue;
        }
        answers.warnings.extend(unlike_plain(&own.plan, &plain[0].results, &first, "a's recorded run"));
        if plain[1].plain_results() != second.results && second.header.ending == Ending::Finished {
            answers.warnings.push(Diagnostic::new("b's recorded run gave other results than a plain one"));
        }
        match (why_unsure(&sides, other), difference) {
            (None, Some(difference)) => report.set_difference(difference, [&first.header, &second.header]),
            (doubt, _) => answers.errors.push((doubt.unwrap_or_else(vanishes), Exit::Failed)),
        }
        return Ok(());
    }
}

fn compare(plan: &Plan, [own, other]: &mut [Inquiry; 2], plain: [&Recording; 2]) -> Option<Difference> {
    let recorded = [own.recording, other.recording];
    let scalars = |(mismatch, twin): (Mismatch, usize)| {
        let resources = [mismatch.first.memory, twin];
        [0, 1].map(|side| {
            results::scalars(&plan.0.store, &recorded[side].results, resources[side], &[mismatch.first])
        })
    };
    let mut comparison = Comparison { sides: [own, other], tolerance: plan.0.tolerance };
    match sides::first_mismatch(&plan.0, recorded, |side| &side.results) {
        Some(found) => comparison.first_difference(&scalars(found)),
        None => comparison.lone_unwritten_read(&scalars(sides::first_mismatch(
            &plan.0,
            plain,
            Recording::plain_results,
        )?)),
    }
}

fn vanishes() -> Diagnostic {
    Diagnostic::new("the cause cannot be found, since the results agree once their values are recorded")
        .help("it may be a driver's rounding, which --rtol allows, or a race or an undefined value, which `run --sanitize` finds")
}

fn why_unsure(sides: &[Inquiry; 2], other: &OtherSide) -> Option<Diagnostic> {
    if let (OtherSide::Saved(path, _), Some(&who)) = (other, sides[1].missing.first()) {
        let (header, [x, y, z]) = (sides[1].header(), sides[1].header().id_of(who));
        let text = format!(
            "the cause cannot be found, since {} lacks the path of {}",
            path.display(),
            spell_invocation(header, who)
        );
        return Some(
            Diagnostic::new(text)
                .help(format!("record it again with --at {x},{y},{z}, or with a range that has that")),
        );
    }
    let is_cut = |side: &Inquiry| side.has_met_a_cut && side.header().ending != Ending::Aborted;
    let is_short = sides.iter().any(|side| !side.missing.is_empty() || is_cut(side));
    is_short.then(|| {
        Diagnostic::new("the cause cannot be found, since it lies further back than could be recorded")
            .help("compare fewer steps or workgroups")
    })
}
