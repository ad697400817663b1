//! Runs tests in parallel, each run in a process of its own.

use std::ffi::OsString;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::compare::{self, Ran};
use super::launcher::{Ended, Launcher, Request};
use super::{Test, bless, findings, requires};
use crate::leftovers::Leftovers;

type TakeCounts<'a> = dyn Fn(&[u8]) + Sync + 'a;

pub enum Verdict {
    Passed,
    Failed(String),
    Skipped(String),
    /// The directives that replace its own `CHECK` and `LINES`.
    Blessed(Vec<String>),
}

/// What a test is run for.
#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    Compare,
    Bless,
    /// The driver is to take each run's shaders, though it cannot run them.
    Compile,
    /// The check of barriers is to find nothing, unless the test is for CPU drivers alone.
    EvenBarriers,
}

pub struct Report<'a> {
    pub test: &'a Test,
    pub verdict: Verdict,
    pub time: Duration,
}

/// Of a run's flags, gives those whose effect its capture does not hold.
type FlagsNotHeld = fn(&[String]) -> Vec<String>;

pub struct Harness<'a> {
    pub launcher: Launcher,
    /// Given to every run, before the test's own flags.
    pub flags: Vec<String>,
    pub goal: Goal,
    /// If each run that ends is to be captured and run again.
    pub replay_flags: Option<FlagsNotHeld>,
    /// The loader loads every driver, so none may be a GPU's.
    pub preloads_drivers: bool,
    pub leftovers: Leftovers,
    /// Is given what each run has counted, if coverage is wanted.
    pub take_counts: Option<&'a TakeCounts<'a>>,
}

impl Harness<'_> {
    /// Each test comes with the reason to skip it, if there is one. The reports are in the same order.
    pub fn run_all<'a>(
        &self,
        tests: &'a [(Test, Option<String>)],
        jobs: usize,
        on_done: impl Fn(&Report) + Sync,
    ) -> Result<Vec<Report<'a>>, rayon::ThreadPoolBuildError> {
        let run = |(test, unmet): &'a (Test, Option<String>)| {
            let started = Instant::now();
            let verdict = match (&test.fault, unmet) {
                (Some(fault), _) => Verdict::Failed(fault.to_string()),
                (None, Some(reason)) => Verdict::Skipped(reason.clone()),
                (None, None) if self.goal == Goal::EvenBarriers => self.judge_barriers(test),
                (None, None) => self.judge(test),
            };
            Report { test, verdict, time: started.elapsed() }
        };
        let pool = rayon::ThreadPoolBuilder::new().num_threads(jobs.min(tests.len())).build()?;
        // One test at a time, so that none waits behind another that hangs.
        let all = tests.par_iter().with_max_len(1);
        Ok(pool.install(|| all.map(run).inspect(|report| on_done(report)).collect()))
    }

    fn judge(&self, test: &Test) -> Verdict {
        let mut first: Option<Ran> = None;
        for flags in &test.runs {
            let (ran, replayed) =
                self.run_and_replay(test, flags).unwrap_or_else(|cause| (Ran::failed(&cause), None));
            if self.goal == Goal::Compile && ran.has_only_lost_the_device() {
                continue;
            }
            if let Some(reason) = ran.unfit_subgroups() {
                return Verdict::Skipped(reason.to_owned());
            }
            let mut faults = compare::ending_faults(test, &ran);
            faults.extend(replayed.iter().flat_map(|replayed| compare::replay_faults(test, &ran, replayed)));
            if self.goal != Goal::Bless {
                faults.extend(compare::output_faults(test, &ran));
            } else if first.as_ref().is_some_and(|first| first.stdout != ran.stdout) && test.lines.is_none() {
                faults.push("its runs differ in their output, so there is none to bless".to_owned());
            }
            if !faults.is_empty() {
                let run = (!flags.is_empty()).then(|| format!("RUN: {}", flags.join(" ")));
                let said = (!ran.stderr.is_empty())
                    .then(|| format!("standard error:\n{}", compare::shortened(&ran.stderr)));
                return Verdict::Failed(
                    run.into_iter().chain(faults).chain(said).collect::<Vec<_>>().join("\n"),
                );
            }
            first.get_or_insert(ran);
        }
        first
            .filter(|_| self.goal == Goal::Bless && !test.is_a_capture)
            .map_or(Verdict::Passed, |ran| bless::bless(test, &ran))
    }

    fn judge_barriers(&self, test: &Test) -> Verdict {
        if requires::is_for_cpus(test) {
            return Verdict::Skipped("is for CPU drivers alone".to_owned());
        }
        for flags in &test.runs {
            let checking = [flags, &["--sanitize=barrier".to_owned()][..]].concat();
            let ran =
                self.run_once(test, &test.shader, &checking).unwrap_or_else(|cause| Ran::failed(&cause));
            let is_refused_as_expected = matches!(test.exit, Some(code @ (2 | 6)) if ran.exit == Ok(code));
            let fault = match ran.stderr.contains("error[barrier]") {
                true => "it may hang a GPU, so it needs `REQUIRES: cpu`",
                false if ran.has_ended() || is_refused_as_expected => continue,
                false => "it did not run to its end, so its barriers are unchecked",
            };
            return Verdict::Failed(format!("{fault}\n{}", compare::shortened(&ran.stderr)));
        }
        Verdict::Passed
    }

    /// With the run of its capture, if there is to be one.
    fn run_and_replay(&self, test: &Test, flags: &[String]) -> io::Result<(Ran, Option<Ran>)> {
        let Some(replay_flags) = self.replay_flags else {
            return Ok((self.run_once(test, &test.shader, flags)?, None));
        };
        let (scratch, _listed) = self.leftovers.path(tempfile::tempdir)?;
        let (saved, moved) = (scratch.path().join("saved"), scratch.path().join("moved"));
        let capturing = [flags, &[format!("--capture={}", saved.display())]].concat();
        let ran = self.run_once(test, &test.shader, &capturing)?;
        if !ran.has_ended() {
            return Ok((ran, None));
        }
        std::fs::rename(saved, &moved)?;
        Ok((ran, Some(self.run_once(test, &moved, &replay_flags(flags))?)))
    }

    fn run_once(&self, test: &Test, shader: &Path, flags: &[String]) -> io::Result<Ran> {
        // The run of a test's capture would count its lines again.
        let take_counts = self.take_counts.filter(|_| shader == test.shader);
        let has_lists = !test.findings.is_empty() || take_counts.is_some();
        let lists = has_lists.then(|| self.leftovers.path(tempfile::tempdir)).transpose()?;
        let path_of = |name: &str| lists.as_ref().map(|(folder, _)| folder.path().join(name));
        let list_path = path_of("findings.json").filter(|_| !test.findings.is_empty());
        let counts_path = take_counts.and(path_of("coverage.json"));
        let mut arguments: Vec<OsString> = vec!["run".into()];
        arguments.extend(counts_path.iter().flat_map(|path| ["--list-coverage".into(), path.into()]));
        arguments.extend(
            list_path.iter().flat_map(|path| ["--sanitize".into(), "--list-findings".into(), path.into()]),
        );
        let is_checked =
            list_path.is_some() || self.flags.iter().chain(flags).any(|flag| flag.starts_with("--sanitize"));
        let applies = |flag: &&String| is_checked || !(*flag == "--strict" || flag.starts_with("--allow="));
        arguments.extend(self.flags.iter().filter(applies).chain(flags).map(OsString::from));
        arguments.extend(["--".into(), shader.into()]);
        let folder = std::path::absolute(test.file.folder())?.into();
        let (request, patience) = (
            Request { folder, shader: shader.into(), arguments, preloads_drivers: self.preloads_drivers },
            patience(flags),
        );
        let Ended { status, stdout, stderr } = self.launcher.run(&request, patience)?;
        let exit = match status {
            Some(status) => status.code().ok_or_else(|| format!("it died: {status}")),
            None => Err(format!("it was still running after {} s", patience.as_secs())),
        };
        // A run that was refused lists neither.
        if let Some((take, counts)) = take_counts.zip(counts_path.and_then(|path| std::fs::read(path).ok())) {
            take(&counts);
        }
        let listed = list_path.and_then(|path| std::fs::read_to_string(path).ok()).unwrap_or_default();
        Ok(Ran { exit, stdout, stderr, findings: findings::parse(&listed) })
    }
}

/// A run times its own dispatch and the driver's compiler. This catches one that hangs elsewhere, or that
/// has no timeout.
fn patience(flags: &[String]) -> Duration {
    let words: Vec<&str> = flags.iter().flat_map(|flag| flag.splitn(2, '=')).collect();
    let seconds_of = |flag: &str| {
        let given =
            words.windows(2).rev().find(|pair| pair[0] == flag).and_then(|pair| pair[1].parse::<f64>().ok());
        given.filter(|seconds| (0.001..1e9).contains(seconds))
    };
    let of_a_pass = seconds_of("--timeout").unwrap_or(30.0);
    Duration::from_secs_f64(2.0 * of_a_pass + seconds_of("--compile-timeout").unwrap_or(120.0) + 10.0)
}
