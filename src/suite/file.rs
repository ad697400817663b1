//! Makes a file's tests from its directives: one, or one for each `CASE`.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::Found;
use super::directives::{Directive, NearMiss, Syntax, without_continuation};
use crate::diagnostic::{ensure, error};
use crate::run::capture::folder::{self, MANIFEST};
use crate::run::capture::manifest::CapturedStatus;
use crate::run::{Check, Data};
use crate::{Diagnostic, Error, Location, Result, files, frontend, limits, spirv, text};

#[derive(Default)]
pub struct TestFile {
    /// What reports call it.
    pub name: String,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Default)]
pub struct Test {
    pub file: Arc<TestFile>,
    /// The line of its `CASE`, and its name.
    pub case: Option<(usize, String)>,
    /// Why it cannot run.
    pub fault: Option<Error>,
    /// From the file's folder.
    pub shader: PathBuf,
    /// Whether its file is the manifest of a capture, which has no directives to rewrite.
    pub is_a_capture: bool,
    /// The flags of each run.
    pub runs: Vec<Vec<String>>,
    pub checks: Vec<String>,
    /// How many of the checks stand above the first `CASE`.
    pub common_checks: usize,
    pub lines: Option<usize>,
    pub stderr: Vec<String>,
    pub exit: Option<i32>,
    /// Each line that a check must name.
    pub findings: Vec<(usize, Check)>,
    /// Each word with its line.
    pub requires: Vec<(usize, String)>,
}

/// What a file gave.
pub struct FileTests {
    pub tests: Vec<Test>,
    pub has_directives: bool,
    pub warnings: Vec<Diagnostic>,
}

/// A test that asserts nothing has a fault, unless it `may_be_bare`: it is to be blessed, or to run with checks.
pub fn read(Found { name, path, .. }: Found, may_be_bare: bool) -> FileTests {
    if path.ends_with(MANIFEST) {
        return FileTests { tests: vec![of_capture(name, path)], has_directives: true, warnings: Vec::new() };
    }
    let (bytes, unreadable) = match files::read(&path, limits::SOURCE_BYTES, "shader source") {
        Ok(bytes) => (bytes, None),
        Err(error) => (Vec::new(), Some(error)),
    };
    let text = text::decode(&bytes);
    let file = Arc::new(TestFile { name, path, bytes });
    let syntax = Syntax::of(&file.path);
    let scan = syntax.scan(&text.content);

    let mut common = Test { file: file.clone(), fault: unreadable, ..Test::default() };
    if syntax != Syntax::Script {
        common.shader = file.path.file_name().unwrap_or_default().into();
    }
    if scan.directives.is_empty() && !spirv::has_magic(&file.bytes) {
        common.fault = common.fault.or(text.binary_error().map(|error| error.within(&file.name)));
    }
    // A test that went on without such a line could pass with its assertion unchecked.
    let fails = |(_, miss): &(usize, NearMiss)| miss.is_certain && !scan.directives.is_empty();
    let (mistakes, doubtful): (Vec<_>, Vec<_>) = scan.near_misses.into_iter().partition(fails);
    if let Some((line, miss)) = mistakes.first() {
        common
            .fault
            .get_or_insert(error!(Usage, "this is no directive").help(&miss.advice).at_row(file.line(*line)));
    }
    let mut tests = split_into_cases(common, &scan.directives);
    for test in tests.iter_mut().filter(|test| test.fault.is_none()) {
        test.fault = test.check_is_whole(may_be_bare).err();
    }

    let near_miss = |(line, miss): (usize, NearMiss)| {
        Diagnostic::new("this is no directive, so it is ignored").help(miss.advice).at_row(file.line(line))
    };
    let of_encoding = text.warning(file.path.display()).filter(|_| !text.is_binary());
    let warnings = of_encoding.into_iter().chain(doubtful.into_iter().map(near_miss)).collect();
    FileTests { tests, has_directives: !scan.directives.is_empty(), warnings }
}

/// A capture must end as it did, and give the results that it holds.
fn of_capture(name: String, path: PathBuf) -> Test {
    const ABORTED: i32 = 3;
    let file = Arc::new(TestFile { name, path, bytes: Vec::new() });
    let test = Test { file: file.clone(), shader: MANIFEST.into(), is_a_capture: true, ..Test::default() };
    match folder::read_manifest(file.folder()).map(|manifest| manifest.status) {
        Ok(Some(CapturedStatus::Ok)) => Test { runs: vec![vec!["--expect-captured".to_owned()]], ..test },
        Ok(Some(CapturedStatus::Aborted)) => Test { runs: vec![Vec::new()], exit: Some(ABORTED), ..test },
        Ok(None) => {
            let fault = error!(Usage, "{} holds no results to compare with", file.name);
            Test {
                fault: Some(
                    fault.help("`vkprintf run DIR --capture DIR` gives it some, or says why it cannot"),
                ),
                ..test
            }
        }
        Err(fault) => Test { fault: Some(fault), ..test },
    }
}

fn split_into_cases(mut common: Test, directives: &[Directive]) -> Vec<Test> {
    // A FINDING stands with its code, wherever that is, and holds for every case.
    let (marks, directives): (Vec<&Directive>, Vec<&Directive>) =
        directives.iter().partition(|one| one.keyword == "FINDING");
    let first_case = directives.iter().position(|one| one.keyword == "CASE").unwrap_or(directives.len());
    let (above, cases) = directives.split_at(first_case);
    common.add_all(&[above, &marks].concat());
    if cases.is_empty() || common.fault.is_some() {
        return vec![common];
    }
    common.common_checks = common.checks.len();
    let (mut tests, mut names): (Vec<Test>, FxHashSet<&str>) = Default::default();
    for own in cases.chunk_by(|_, next| next.keyword != "CASE") {
        let (line, name) = (own[0].line, own[0].text.trim());
        let mut test = Test { case: Some((line, name.to_owned())), ..common.clone() };
        if name.is_empty() || !names.insert(name) {
            test.fault = Some(error!(Usage, "CASE needs a name of its own").at_row(test.file.line(line)));
        }
        test.add_all(&own[1..]);
        tests.push(test);
    }
    tests
}

impl TestFile {
    pub fn line(&self, line: usize) -> Location {
        Location { file: self.path.display().to_string(), line: line as u32 }
    }

    /// Where its runs start.
    pub fn folder(&self) -> &Path {
        files::folder_of(&self.path)
    }
}

impl Test {
    pub fn name(&self) -> String {
        match &self.case {
            Some((_, case)) => format!("{}::{case}", self.file.name),
            None => self.file.name.clone(),
        }
    }

    /// The files that it reads.
    pub fn inputs(&self) -> impl Iterator<Item = PathBuf> {
        let values = self
            .runs
            .iter()
            .flatten()
            .map(|word| word.split_once('=').map_or(word.as_str(), |(_, value)| value));
        let is_a_shader = |path: &&Path| frontend::is_shader_source(path) || frontend::is_glsl(path);
        let files = values.filter_map(move |value| {
            let data = value.find('@').and_then(|at| Data::file_of(&value[at..]));
            data.map(|(path, _)| path).or(Some(Path::new(value)).filter(is_a_shader))
        });
        files
            .chain([self.shader.as_path()])
            .map(|path| self.file.folder().join(path))
            .chain([self.file.path.clone()])
            .chain(if self.is_a_capture { folder::files_of(self.file.folder()) } else { Vec::new() })
    }

    pub(super) fn checks_output(&self) -> bool {
        self.lines.is_some() || !self.checks.is_empty()
    }

    fn check_is_whole(&self, may_be_bare: bool) -> Result<()> {
        let name = self.name();
        if self.shader.as_os_str().is_empty() {
            return Err(error!(Usage, "{name} names no shader").help("add a line `# SHADER: PATH`"));
        }
        let expects = self
            .runs
            .iter()
            .flatten()
            .any(|flag| matches!(flag.split('=').next(), Some("--expect" | "--sanitize")));
        let checks_ending = !self.stderr.is_empty() || self.exit.is_some() || !self.findings.is_empty();
        if may_be_bare || expects || self.checks_output() || checks_ending {
            return Ok(());
        }
        Err(error!(Usage, "{name} checks nothing").help(
            "add a CHECK, LINES, STDERR, EXIT or FINDING line, --expect or --sanitize; --bless writes the CHECK lines",
        ))
    }

    /// Adds the common directives, or a case's. The flags of a case's runs follow those of each common run.
    fn add_all(&mut self, directives: &[&Directive]) {
        let earlier_runs = std::mem::take(&mut self.runs);
        for (index, directive) in directives.iter().enumerate() {
            if let Err(fault) = self.add(directive, &directives[..index]) {
                self.fault.get_or_insert(fault.at_row(self.file.line(directive.line)));
            }
        }
        let at_least_one = |runs: Vec<Vec<String>>| if runs.is_empty() { vec![Vec::new()] } else { runs };
        let own_runs = at_least_one(std::mem::take(&mut self.runs));
        for earlier in at_least_one(earlier_runs) {
            self.runs.extend(own_runs.iter().map(|own| [&earlier[..], own].concat()));
        }
    }

    fn add(
        &mut self,
        Directive { keyword, text, line, code, .. }: &Directive,
        before: &[&Directive],
    ) -> Result<()> {
        let is_given_twice = || before.iter().any(|earlier| earlier.keyword == *keyword);
        let is_single = matches!(*keyword, "LINES" | "EXIT" | "SHADER");
        ensure!(!(is_single && is_given_twice()), Usage, "{keyword} is given twice");
        let not_a_number = |_| error!(Usage, "{keyword} takes a whole number, not `{}`", text.trim());
        match *keyword {
            "RUN" => self.runs.push(split_flags(text)?),
            "CHECK" => self.checks.push(text.clone()),
            "LINES" => self.lines = Some(text.trim().parse().map_err(not_a_number)?),
            "EXIT" => self.exit = Some(text.trim().parse().map_err(not_a_number)?),
            "STDERR" => {
                ensure!(!text.trim().is_empty(), Usage, "STDERR needs some text to look for");
                self.stderr.push(text.trim_end().to_owned());
            }
            "FINDING" => {
                ensure!(
                    !code.trim().is_empty(),
                    Usage,
                    "FINDING must follow the code that it is about, on its line"
                );
                ensure!(words(text).next().is_some(), Usage, "FINDING needs the name of a check");
                for name in words(text) {
                    self.findings.push((*line, name.parse()?));
                }
            }
            "SHADER" => {
                self.shader = text.trim().trim_matches('"').replace('\\', "/").into();
                let path = self.file.folder().join(&self.shader);
                ensure!(path.is_file(), Usage, "there is no shader at {}", path.display());
            }
            _ => self.requires.extend(words(text).map(|word| (*line, word.to_owned()))),
        }
        Ok(())
    }
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', '\t', ',']).filter(|word| !word.is_empty())
}

fn split_flags(text: &str) -> Result<Vec<String>> {
    ensure!(without_continuation(text).is_none(), Usage, "RUN ends in `\\`, but no comment goes on with it");
    // A shell would take a word that starts with # for a comment, but here it names a constant.
    let flags = shlex::split(&text.replace('#', "\0"));
    let flags = flags.ok_or_else(|| error!(Usage, "RUN has a quote that is never closed"))?;
    Ok(flags.iter().map(|flag| flag.replace('\0', "#")).collect())
}
