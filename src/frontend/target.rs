//! The version of Vulkan that source is compiled for.

use std::fmt;

use crate::Result;
use crate::diagnostic::error;

/// A version of Vulkan to compile for. It is read from text such as `vulkan1.3`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TargetEnv {
    pub(super) minor: u32,
}

impl TargetEnv {
    pub(super) const USUAL: Self = Self { minor: 2 };
    pub(super) const WITH_SPIRV_1_6: Self = Self { minor: 3 };

    /// The minor number of the newest SPIR-V that it takes.
    pub(super) fn spirv_minor(self) -> u32 {
        [0, 3, 5, 6, 6][self.minor as usize]
    }
}

impl fmt::Display for TargetEnv {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "vulkan1.{}", self.minor)
    }
}

impl std::str::FromStr for TargetEnv {
    type Err = crate::Error;

    fn from_str(text: &str) -> Result<Self> {
        let found =
            (0..=4).map(|minor| Self { minor }).find(|one| text.eq_ignore_ascii_case(&one.to_string()));
        found.ok_or_else(|| error!(Usage, "`{text}` is not one of vulkan1.0 to vulkan1.4"))
    }
}
