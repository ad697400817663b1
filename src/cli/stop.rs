//! Ctrl-C, SIGTERM and SIGHUP: a dispatch gives up its messages, and anything else ends with no
//! temporary file or child left.

use std::io;
use std::process::Child;
use std::sync::LazyLock;
use std::time::Duration;

use wait_timeout::ChildExt;

use crate::leftovers::Leftovers;

pub static LEFTOVERS: LazyLock<Leftovers> = LazyLock::new(Leftovers::swept);

/// How long a child has to print its messages and clear up, before it is killed.
const GRACE: Duration = Duration::from_secs(10);

/// Ends a child `vkprintf` in a way that lets it leave nothing behind.
pub fn end_child(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    super::system::send(child.id(), libc::SIGTERM);
    if cfg!(not(unix)) || child.wait_timeout(GRACE)?.is_none() {
        child.kill()?;
    }
    child.wait().map(drop)
}

#[cfg(not(unix))]
pub fn listen() {}

#[cfg(unix)]
pub use unix::listen;

#[cfg(unix)]
mod unix {
    use std::time::{Duration, Instant};

    use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM, c_int};
    use signal_hook::iterator::Signals;

    use super::{GRACE, LEFTOVERS};
    use crate::cli::system::{self, INTERRUPT};
    use crate::leftovers::Leftover;

    /// One request often comes as two signals: `timeout` and a closing terminal signal both the
    /// process and its group.
    const ECHO: Duration = Duration::from_secs(1);

    /// Where no thread or socket can be had, the signals keep their default effect.
    pub fn listen() {
        // Under `nohup` a hang-up stays ignored.
        let hang_up = (!system::is_ignored(SIGHUP)).then_some(SIGHUP);
        let Ok(mut signals) = Signals::new([0; 0]) else { return };
        let handle = signals.handle();
        if std::thread::Builder::new().spawn(move || answer(signals.forever())).is_ok() {
            for signal in [SIGINT, SIGTERM].into_iter().chain(hang_up) {
                _ = handle.add_signal(signal);
            }
        }
    }

    fn answer(signals: impl Iterator<Item = c_int>) {
        let mut cancelled: Option<Instant> = None;
        for signal in signals {
            match cancelled {
                Some(when) if when.elapsed() < ECHO => {}
                None if INTERRUPT.is_waiting() => {
                    INTERRUPT.cancel();
                    cancelled = Some(Instant::now());
                }
                _ => sweep_and_die(signal),
            }
        }
    }

    fn sweep_and_die(signal: c_int) {
        let list = LEFTOVERS.lock();
        let child = |one: &Leftover| if let Leftover::Child(id) = one { Some(*id) } else { None };
        end_all(list.iter().filter_map(child).collect());
        for leftover in list.iter() {
            if let Leftover::Path(path) = leftover {
                _ = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
            }
        }
        system::die_by(signal);
    }

    fn end_all(mut children: Vec<u32>) {
        children.iter().for_each(|&child| system::send(child, SIGTERM));
        let asked = Instant::now();
        while !children.is_empty() && asked.elapsed() < GRACE {
            std::thread::sleep(Duration::from_millis(5));
            children.retain(|&child| system::is_running(child));
        }
        children.iter().for_each(|&child| system::send(child, SIGKILL));
    }
}
