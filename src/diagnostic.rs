//! Errors and warnings: what went wrong, where, and what to do about it.

use std::fmt;

use serde::{Deserialize, Serialize};

/// The result of every fallible call in this crate.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// A line of shader source.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Location {
    /// The file, spelled as the compiler recorded it.
    pub file: String,
    /// The line, counted from 1.
    pub line: u32,
}

impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

/// A finding about a shader or its inputs. On its own it is a warning; an [`Error`] holds one too.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// What was found.
    pub message: String,
    /// Where, if it concerns a line of source.
    pub location: Option<Location>,
    /// What to do about it.
    pub help: Option<String>,
    /// Whether its line counts the file's rows, where a compiler would follow `#line`.
    pub(crate) is_at_a_row: bool,
}

impl Diagnostic {
    pub(crate) fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), location: None, help: None, is_at_a_row: false }
    }

    pub(crate) fn at(self, location: Option<Location>) -> Self {
        Self { location: self.location.or(location), ..self }
    }

    pub(crate) fn at_row(self, row: Location) -> Self {
        Self { is_at_a_row: self.is_at_a_row || self.location.is_none(), ..self.at(Some(row)) }
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(location) = &self.location {
            write!(f, "{location}: ")?;
        }
        f.write_str(&self.message)?;
        self.help.iter().try_for_each(|help| write!(f, " ({help})"))
    }
}

/// The class of an [`Error`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A module, registry, log or data file is damaged or of another kind.
    Malformed,
    /// An option, name or value does not suit the shader.
    Usage,
    /// Something is past a documented limit, or past the device's.
    Limit,
    /// Shader source did not compile, or its compiler is missing.
    Compile,
    /// A file could not be read or written.
    Io,
    /// There is no usable device, or it lacks something that the shader needs.
    Device,
    /// A pass broke the shader: a bug in this crate.
    Internal,
    /// A fault of the driver's would give wrong results for this shader.
    Driver,
}

/// Why a call failed.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{diagnostic}")]
pub struct Error {
    kind: ErrorKind,
    diagnostic: Box<Diagnostic>,
}

impl Error {
    /// The class of the failure.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The cause, its place and any advice, apart.
    pub fn diagnostic(&self) -> &Diagnostic {
        &self.diagnostic
    }

    pub(crate) fn new(kind: ErrorKind, diagnostic: Diagnostic) -> Self {
        Self { kind, diagnostic: Box::new(diagnostic) }
    }

    pub(crate) fn at(self, location: Option<Location>) -> Self {
        Self::new(self.kind, self.diagnostic.at(location))
    }

    pub(crate) fn at_row(self, row: Location) -> Self {
        Self::new(self.kind, self.diagnostic.at_row(row))
    }

    pub(crate) fn help(self, help: impl Into<String>) -> Self {
        Self::new(self.kind, self.diagnostic.help(help))
    }

    /// Names the file or option that the error concerns.
    pub(crate) fn within(mut self, subject: impl fmt::Display) -> Self {
        self.diagnostic.message = format!("{subject}: {}", self.diagnostic.message);
        self
    }

    /// Adds to the help that it has.
    pub(crate) fn and_help(self, more: &str) -> Self {
        let help = self.diagnostic().help.as_ref().map_or(more.to_owned(), |help| format!("{help}; {more}"));
        self.help(help)
    }

    /// Lists the names that exist, and suggests the one nearest to `wrong`.
    pub(crate) fn suggest<S: AsRef<str>>(self, wrong: &str, names: impl IntoIterator<Item = S>) -> Self {
        const MOST_LISTED: usize = 60;
        let mut names: Vec<String> = names.into_iter().map(|name| name.as_ref().to_owned()).collect();
        names.sort();
        names.dedup();
        let likeness = |name: &&String| strsim::jaro_winkler(&wrong.to_lowercase(), &name.to_lowercase());
        let Some(nearest) = names.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) else {
            return self.help("there are none to choose from");
        };
        let more = if names.len() > MOST_LISTED { ", ..." } else { "" };
        let listed = names[..names.len().min(MOST_LISTED)].join(", ");
        let guess =
            if likeness(&nearest) > 0.6 { format!("did you mean `{nearest}`? ") } else { String::new() };
        self.help(format!("{guess}These exist: {listed}{more}"))
    }
}

/// Makes an [`Error`] of the given kind from a format string.
macro_rules! error {
    ($kind:ident, $($message:tt)+) => {
        $crate::Error::new($crate::ErrorKind::$kind, $crate::Diagnostic::new(format!($($message)+)))
    };
}

/// Returns an [`Error`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $kind:ident, $($message:tt)+) => {{
        let holds: bool = $condition;
        if !holds {
            return Err($crate::diagnostic::error!($kind, $($message)+));
        }
    }};
}

pub(crate) use {ensure, error};

/// "1 message", "2 messages".
pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
