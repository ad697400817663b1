//! A program that closes descriptors which it did not open, as a daemon does, and opens files of its own.

use std::fs::File;
use std::io::Write;
use std::os::fd::{AsRawFd, FromRawFd, RawFd};
use std::os::unix::fs::FileTypeExt;

#[derive(Clone, Default)]
pub struct Files(Vec<RawFd>);

impl Files {
    /// Closes each socket, and opens the file at its number. A driver would miss its other descriptors.
    pub unsafe fn in_place_of_sockets(path: &str) -> Self {
        let is_socket = |number: &RawFd| {
            std::fs::metadata(format!("/proc/self/fd/{number}")).is_ok_and(|one| one.file_type().is_socket())
        };
        let file = File::options().create(true).append(true).open(path).unwrap();
        Self((3..256).filter(is_socket).map(|number| libc::dup2(file.as_raw_fd(), number)).collect())
    }

    /// Writes the text through each, and closes it.
    pub unsafe fn append(&mut self, text: &str) {
        for number in self.0.drain(..) {
            File::from_raw_fd(number).write_all(text.as_bytes()).expect("the file is still open");
        }
    }
}
