//! Where the text of a file that a module names can be had, for a program that will want to open it.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum SourceFile {
    /// By its absolute path.
    OnDisk(PathBuf),
    /// Only a module or a capture has it. A file of that name may be another, or may have been edited since.
    Held {
        name: String,
        text: String,
    },
    Missing(String),
}

impl SourceFile {
    /// `text` is what the module was compiled from, if that is known.
    pub fn locate(name: &str, text: Option<String>) -> Self {
        let is_the_same = |own: &String| {
            text.as_ref().is_none_or(|text| text.trim_end().lines().eq(own.trim_end().lines()))
        };
        match (files::read_source(name).filter(is_the_same), text) {
            (Some(_), _) => Self::OnDisk(files::identity(Path::new(name))),
            (None, Some(text)) => Self::Held { name: name.to_owned(), text },
            (None, None) => Self::Missing(name.to_owned()),
        }
    }

    /// Relative to the current folder, if it is under that.
    pub fn shown_name(&self) -> String {
        match self {
            Self::OnDisk(path) => {
                path.strip_prefix(files::identity(Path::new("."))).unwrap_or(path).display().to_string()
            }
            Self::Held { name, .. } | Self::Missing(name) => name.clone(),
        }
    }

    /// With no folder, of whichever system it comes from.
    pub fn base_name(&self) -> String {
        self.shown_name().rsplit(['/', '\\']).next().unwrap_or_default().to_owned()
    }

    pub fn text(&self) -> Option<String> {
        match self {
            Self::OnDisk(path) => files::read_source(path.to_str()?),
            Self::Held { text, .. } => Some(text.clone()),
            Self::Missing(_) => None,
        }
    }
}
