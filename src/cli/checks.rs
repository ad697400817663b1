//! What `run`, `test` and `exec` share about the checks: the user's policy, and what is said of them at the end.

use std::path::Path;

use clap::Args;
use serde::Serialize;

use super::report::{self, Colour};
use crate::diagnostic::{counted, ensure};
use crate::passes::sanitize::Verdict;
use crate::passes::sanitize::pass::Policy;
use crate::run::{Allow, Check, Checks, Unchecked};
use crate::{Diagnostic, Error, Result, files, json, limits, text};

#[derive(Args)]
pub struct PolicyArgs {
    /// Report each bad value where it is born, used or not; and exit with 5 if a check leaves anything out
    #[arg(long)]
    pub strict: bool,
    /// Let findings pass: CHECK:SHADER, with :LINE or :%ID for one place, or @FILE with a rule on each line
    #[arg(long, value_name = "RULE")]
    pub allow: Vec<String>,
}

impl PolicyArgs {
    /// `checks` are those of `--sanitize`.
    pub fn read(&self, checks: Option<Checks>) -> Result<Policy> {
        ensure!(checks.is_some() || !self.strict, Usage, "--strict needs --sanitize");
        ensure!(checks.is_some() || self.allow.is_empty(), Usage, "--allow needs --sanitize");
        let mut allowed: Vec<Allow> = Vec::new();
        for given in &self.allow {
            allowed.extend(read_rules(given).map_err(|error: Error| error.within("--allow"))?);
        }
        Ok(Policy { is_strict: self.strict, allowed, read_source: Some(report::source_text) })
    }

    /// For a run in any folder.
    pub fn flags(&self) -> Vec<String> {
        let of_rule = |given: &String| match given.strip_prefix('@').map(std::path::absolute) {
            Some(Ok(path)) => format!("--allow=@{}", path.display()),
            _ => format!("--allow={given}"),
        };
        self.strict.then(|| "--strict".to_owned()).into_iter().chain(self.allow.iter().map(of_rule)).collect()
    }
}

fn read_rules(given: &str) -> Result<Vec<Allow>> {
    let Some(file) = given.strip_prefix('@') else { return Ok(vec![given.parse()?]) };
    let bytes = files::read(Path::new(file), limits::SOURCE_BYTES, "a list of rules")?;
    read_list(file, &text::decode(&bytes).content)
}

/// The rules of a file that has one on each line. `#` starts a comment, at a line's start or after a space.
fn read_list(file: &str, text: &str) -> Result<Vec<Allow>> {
    let mut rules: Vec<Allow> = Vec::new();
    for (line, number) in text.lines().zip(1..) {
        let is_comment = |&at: &usize| line[..at].chars().next_back().is_none_or(char::is_whitespace);
        let end = line.match_indices('#').map(|(at, _)| at).find(is_comment).unwrap_or(line.len());
        // It may have been pasted from a finding.
        let rule = line[..end].trim().trim_start_matches("--allow").trim_start().trim_matches(['\'', '"']);
        if !rule.is_empty() {
            let within = |error: Error| error.within(format_args!("{file}:{number}"));
            rules.push(rule.parse().map_err(within)?);
        }
    }
    Ok(rules)
}

/// What the checks have to say beside their findings.
pub struct Conclusion<'a> {
    checks: Option<Checks>,
    is_strict: bool,
    verdict: &'a Verdict,
}

/// For the summary.
#[derive(Serialize)]
pub struct Counts {
    unchecked: usize,
    allowed: usize,
}

#[derive(Serialize)]
struct UncheckedLine<'a> {
    kind: &'static str,
    check: &'static str,
    text: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    file: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    line: Option<u32>,
}

impl<'a> Conclusion<'a> {
    pub fn new(checks: Option<Checks>, policy: &PolicyArgs, verdict: &'a Verdict) -> Self {
        Self { checks, is_strict: policy.strict, verdict }
    }

    /// Whether so much is missing that the run must not pass.
    pub fn is_incomplete(&self) -> bool {
        !self.verdict.gaps.is_empty() || self.fails_strictness()
    }

    fn fails_strictness(&self) -> bool {
        self.is_strict && !self.verdict.unchecked.is_empty()
    }

    pub fn counts(&self) -> Option<Counts> {
        self.checks
            .map(|_| Counts { unchecked: self.unchecked().count(), allowed: self.verdict.allowed.len() })
    }

    pub fn json_lines(&self) -> String {
        let line = |Unchecked { check, text, location }: Unchecked| {
            let line = location.as_ref().map(|at| at.line).filter(|&line| line != 0);
            let file = location.as_ref().map(|at| at.file.as_str());
            json::line(&UncheckedLine { kind: "unchecked", check: check.name(), text: &text, file, line })
        };
        self.unchecked().map(line).collect()
    }

    /// With where the checks ran out of room, which is nearly always for the accesses that they list.
    fn unchecked(&self) -> impl Iterator<Item = Unchecked> {
        let checks = self.checks.unwrap_or_default();
        let of_accesses =
            [Check::Race, Check::Barrier, Check::Uninit].into_iter().find(|&one| checks.contains(one));
        let check = of_accesses.or(checks.iter().next()).unwrap_or(Check::Race);
        let gaps = self.verdict.gaps.iter().map(move |gap| Unchecked::new(check, &gap.message, None));
        self.verdict.unchecked.iter().cloned().chain(gaps)
    }

    /// On standard error, after the findings.
    pub fn report(&self) {
        self.verdict.gaps.iter().for_each(report::error);
        if self.fails_strictness() {
            let things = counted(self.verdict.unchecked.len() as u64, "thing");
            report::error(&Diagnostic::new(format!(
                "the checks left out {things}, which --strict does not accept"
            )));
        }
        if !self.verdict.allowed.is_empty() {
            let text = format!("allowed {}", counted(self.verdict.allowed.len() as u64, "finding"));
            report::diagnostic("note", Colour::Cyan, &Diagnostic::new(text), &[]);
        }
    }
}
