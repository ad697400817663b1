//! The registry file. Every version in `docs/formats.md` must keep opening here.

use serde::{Deserialize, Serialize};

use super::{ArgType, Format, LogBinding, Origin, Part, Registry, Scalar, Tag};
use crate::diagnostic::{ensure, error};
use crate::{Location, Result, limits};

const FIRST_VERSION: u64 = 1;
/// A reader of the first version would take the step for a part of the next record.
const VERSION_WITH_ORIGINS: u64 = 2;

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

#[derive(Serialize, Deserialize)]
struct File {
    version: u64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    buffer: Option<LogBinding>,
    formats: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    id: u32,
    format: Text,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    strings: Vec<Text>,
    args: Vec<Arg>,
    #[serde(default)]
    invocation: Tag,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    step: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pass: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    stage: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    location: Option<Location>,
}

#[derive(Serialize, Deserialize)]
struct Arg {
    #[serde(rename = "type")]
    parts: String,
    size: u32,
}

/// SPIR-V strings should be UTF-8, but compilers pass other bytes through.
#[derive(Serialize, Deserialize)]
#[serde(untagged)]
enum Text {
    Utf8(String),
    Bytes(Vec<u8>),
}

impl Text {
    fn new(bytes: &[u8]) -> Self {
        String::from_utf8(bytes.to_vec()).map_or_else(|error| Self::Bytes(error.into_bytes()), Self::Utf8)
    }

    fn bytes(&self) -> &[u8] {
        match self {
            Self::Utf8(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

pub fn write(registry: &Registry) -> String {
    let entry = |(id, format): &(u32, Format)| Entry {
        id: *id,
        format: Text::new(format.text()),
        strings: format.strings[..format.strings.len() - 1]
            .split(|&byte| byte == 0)
            .skip(1)
            .map(Text::new)
            .collect(),
        args: format.args.iter().map(|arg| Arg { parts: arg.to_string(), size: arg.size }).collect(),
        invocation: format.tag,
        step: format.origin.has_step,
        pass: format.origin.pass,
        stage: format.origin.stage.map(|stage| stage.to_string()),
        location: format.location.clone(),
    };
    let has_origins = registry.entries.iter().any(|(_, format)| format.origin.is_stated());
    let file = File {
        version: if has_origins { VERSION_WITH_ORIGINS } else { FIRST_VERSION },
        buffer: registry.binding,
        formats: registry.entries.iter().map(entry).collect(),
    };
    crate::json::pretty(&file)
}

pub fn read(text: &str) -> Result<Registry> {
    let malformed = |cause: serde_json::Error| error!(Malformed, "not a format registry: {cause}");
    let Versioned { version } = serde_json::from_str(text).map_err(malformed)?;
    ensure!(
        (FIRST_VERSION..=VERSION_WITH_ORIGINS).contains(&version),
        Malformed,
        "the registry is of version {version}; this release reads versions 1 and 2"
    );
    let file: File = serde_json::from_str(text).map_err(malformed)?;
    let mut registry = Registry::default();
    registry.binding = file.buffer;
    for entry in file.formats {
        let id = entry.id;
        registry.insert(id, read_entry(entry).map_err(|error| error.within(format_args!("format {id}")))?)?;
    }
    Ok(registry)
}

fn read_entry(entry: Entry) -> Result<Format> {
    ensure!(entry.id != 0, Malformed, "an id is never 0");
    if let Tag::Linear { width, height } = entry.invocation {
        ensure!(width > 0 && height > 0, Malformed, "the invocation grid is empty");
    }
    let mut format = Format::new(entry.format.bytes(), entry.location);
    format.tag = entry.invocation;
    let stage = |name: &String| name.parse().map_err(|_| error!(Malformed, "`{name}` is not a stage"));
    format.origin = Origin {
        has_step: entry.step,
        pass: entry.pass,
        stage: entry.stage.as_ref().map(stage).transpose()?,
    };
    for string in &entry.strings {
        format.push_string(string.bytes());
    }
    format.args = entry.args.iter().map(read_arg).collect::<Result<_>>()?;
    format.check_limits()?;
    Ok(format)
}

fn read_arg(arg: &Arg) -> Result<ArgType> {
    let parts: Option<Vec<Part>> = arg.parts.split_whitespace().map(Part::parse).collect();
    let parts = parts.ok_or_else(|| error!(Malformed, "`{}` is not a type", arg.parts))?;
    ensure!(parts.len() <= limits::RECORD_BYTES as usize, Limit, "an argument is past the limit of 4 KiB");
    let parsed = ArgType { parts: parts.into(), size: arg.size };
    let needed = parsed.cells(0).last().map_or(0, |last| match last.scalar {
        Scalar::Str => last.offset + 4,
        scalar => last.offset + scalar.size(),
    });
    ensure!(needed <= arg.size, Malformed, "`{}` does not fit in {} bytes", arg.parts, arg.size);
    Ok(parsed)
}
