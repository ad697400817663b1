//! A list of temporary files and child processes, for whoever must clear them away when a signal
//! ends the process and no destructor runs.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

#[derive(Clone, Debug, PartialEq)]
pub enum Leftover {
    Path(PathBuf),
    Child(u32),
}

/// Clones share one list.
#[derive(Clone, Debug, Default)]
pub struct Leftovers {
    list: Arc<Mutex<Vec<Leftover>>>,
    /// Whether anyone will clear them away.
    #[cfg_attr(not(unix), allow(dead_code, reason = "only Unix has process groups"))]
    pub is_swept: bool,
}

/// Keeps something on the list for as long as it lives.
pub struct Listed {
    leftovers: Leftovers,
    leftover: Leftover,
}

impl Leftovers {
    #[cfg(feature = "cli")]
    pub fn swept() -> Self {
        Self { is_swept: true, ..Self::default() }
    }

    /// While this is held, nothing is made, and no owner of a [`Listed`] gets past dropping it.
    pub fn lock(&self) -> MutexGuard<'_, Vec<Leftover>> {
        self.list.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Makes a temporary file or folder.
    pub fn path<T: AsRef<Path>>(&self, make: impl FnOnce() -> io::Result<T>) -> io::Result<(T, Listed)> {
        self.add(make, |made| Leftover::Path(made.as_ref().to_owned()))
    }

    pub fn spawn(&self, command: &mut Command) -> io::Result<(Child, Listed)> {
        self.add(|| command.spawn(), |child| Leftover::Child(child.id()))
    }

    fn add<T>(
        &self,
        make: impl FnOnce() -> io::Result<T>,
        identify: impl FnOnce(&T) -> Leftover,
    ) -> io::Result<(T, Listed)> {
        let mut list = self.lock();
        let made = make()?;
        let leftover = identify(&made);
        list.push(leftover.clone());
        Ok((made, Listed { leftovers: self.clone(), leftover }))
    }
}

impl Drop for Listed {
    fn drop(&mut self) {
        self.leftovers.lock().retain(|listed| *listed != self.leftover);
    }
}
