//! Starts each run of a test in a process of its own, and waits for it.
//!
//! On Linux that is a fork of a server, which has paid for glslang's start once. That start takes longer
//! than all the rest of a small test.

use std::ffi::OsString;
use std::fs::File;
use std::io::{self, Read, Seek};
use std::path::PathBuf;
use std::process::{Child, Command, ExitStatus};

use serde::{Deserialize, Serialize};

use crate::leftovers::Leftovers;

#[derive(Serialize, Deserialize)]
pub struct Request {
    /// An absolute path.
    pub folder: OsString,
    /// From that folder.
    pub shader: OsString,
    /// All that follows the program's name.
    pub arguments: Vec<OsString>,
    /// Whether the drivers' libraries may be loaded before a fork. A GPU's may not expect one.
    pub preloads_drivers: bool,
}

pub struct Ended {
    /// None if it took too long.
    pub status: Option<ExitStatus>,
    pub stdout: String,
    pub stderr: String,
}

pub struct Launcher {
    /// The `vkprintf` binary.
    program: PathBuf,
    leftovers: Leftovers,
    /// Ends a run that has taken too long.
    end_child: fn(&mut Child) -> io::Result<()>,
    #[cfg(target_os = "linux")]
    idle_servers: std::sync::Mutex<Vec<server::Server>>,
}

/// Files, not pipes: nothing need drain them while the run is waited for.
struct Outputs([File; 2]);

impl Outputs {
    fn new() -> io::Result<Self> {
        Ok(Self([tempfile::tempfile()?, tempfile::tempfile()?]))
    }

    /// Leaves them empty.
    fn take(&mut self, status: Option<ExitStatus>) -> io::Result<Ended> {
        let [stdout, stderr] = self.0.each_mut().map(|file| -> io::Result<String> {
            let mut bytes = Vec::new();
            file.rewind().and(file.read_to_end(&mut bytes)).and(file.set_len(0)).and(file.rewind())?;
            Ok(String::from_utf8_lossy(&bytes).into_owned())
        });
        Ok(Ended { status, stdout: stdout?, stderr: stderr? })
    }
}

impl Launcher {
    pub fn new(program: PathBuf, leftovers: Leftovers, end_child: fn(&mut Child) -> io::Result<()>) -> Self {
        Self {
            program,
            leftovers,
            end_child,
            #[cfg(target_os = "linux")]
            idle_servers: Default::default(),
        }
    }

    fn command(&self, Outputs([stdout, stderr]): &Outputs) -> io::Result<Command> {
        let mut command = Command::new(&self.program);
        command.env("NO_COLOR", "1").stdout(stdout.try_clone()?).stderr(stderr.try_clone()?);
        Ok(command)
    }

    #[cfg(not(target_os = "linux"))]
    pub fn run(&self, request: &Request, patience: std::time::Duration) -> io::Result<Ended> {
        let mut outputs = Outputs::new()?;
        let mut command = self.command(&outputs)?;
        command.current_dir(&request.folder).args(&request.arguments).stdin(std::process::Stdio::null());
        let (mut child, _listed) = self.leftovers.spawn(&mut command)?;
        let status = wait_timeout::ChildExt::wait_timeout(&mut child, patience)?;
        if status.is_none() {
            (self.end_child)(&mut child)?;
        }
        outputs.take(status)
    }
}

#[cfg(target_os = "linux")]
pub mod server {
    //! The harness's side. A request is a line of JSON on the server's standard input, which is a socket,
    //! and the answer is the run's wait status.

    use std::io::{self, ErrorKind, Read, Write};
    use std::os::fd::OwnedFd;
    use std::os::unix::net::UnixStream;
    use std::os::unix::process::ExitStatusExt;
    use std::process::{Child, ExitStatus};
    use std::sync::PoisonError;
    use std::time::Duration;

    use super::{Ended, Launcher, Outputs, Request};
    use crate::leftovers::Listed;

    /// As the only argument, it makes the binary a server.
    pub const FLAG: &str = "--serve-tests";

    pub struct Server {
        child: Child,
        socket: UnixStream,
        outputs: Outputs,
        _listed: Listed,
    }

    impl Launcher {
        pub fn run(&self, request: &Request, patience: Duration) -> io::Result<Ended> {
            let idle_servers = || self.idle_servers.lock().unwrap_or_else(PoisonError::into_inner);
            let idle = idle_servers().pop();
            let mut server = idle.map_or_else(|| self.start_a_server(), Ok)?;
            match server.ask(request, patience) {
                Ok(status) => {
                    let ended = server.outputs.take(Some(status))?;
                    idle_servers().push(server);
                    Ok(ended)
                }
                Err(cause) if matches!(cause.kind(), ErrorKind::WouldBlock | ErrorKind::TimedOut) => {
                    (self.end_child)(&mut server.child)?;
                    server.outputs.take(None)
                }
                Err(_) => server.outputs.take(Some(server.child.wait()?)),
            }
        }

        fn start_a_server(&self) -> io::Result<Server> {
            let (outputs, (socket, its_own)) = (Outputs::new()?, UnixStream::pair()?);
            let mut command = self.command(&outputs)?;
            let (child, _listed) = self.leftovers.spawn(command.arg(FLAG).stdin(OwnedFd::from(its_own)))?;
            Ok(Server { child, socket, outputs, _listed })
        }
    }

    impl Server {
        fn ask(&mut self, request: &Request, patience: Duration) -> io::Result<ExitStatus> {
            self.socket.set_read_timeout(Some(patience))?;
            self.socket.write_all((serde_json::to_string(request)? + "\n").as_bytes())?;
            let mut status = [0; size_of::<i32>()];
            self.socket.read_exact(&mut status)?;
            Ok(ExitStatus::from_raw(i32::from_ne_bytes(status)))
        }
    }

    impl Drop for Server {
        fn drop(&mut self) {
            _ = self.socket.shutdown(std::net::Shutdown::Both);
            _ = self.child.wait();
        }
    }
}
