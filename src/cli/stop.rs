//! Ctrl-C, SIGTERM and SIGHUP: a dispatch gives up its messages, and anything else ends with no
//! temporary file or child left.

use std::io;
use std::process::Child;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use wait_timeout::ChildExt;

use super::system::INTERRUPT;
use crate::leftovers::{Leftover, Leftovers};

pub static LEFTOVERS: LazyLock<Leftovers> = LazyLock::new(Leftovers::swept);

/// How long a child has to print its messages and clear up, before it is killed.
const GRACE: Duration = Duration::from_secs(10);

/// One request often comes as two signals: `timeout` and a closing terminal signal both the
/// process and its group.
const ECHO: Duration = Duration::from_secs(1);

/// Ends a child `vkprintf` in a way that lets it leave nothing behind.
pub fn end_child(child: &mut Child) -> io::Result<()> {
    #[cfg(unix)]
    super::system::send(child.id(), libc::SIGTERM);
    if cfg!(not(unix)) || child.wait_timeout(GRACE)?.is_none() {
        child.kill()?;
    }
    child.wait().map(drop)
}

/// Whether a request to stop was spent on cancelling a dispatch. If not, the process must end.
fn cancels_dispatch(cancelled: &mut Option<Instant>) -> bool {
    if cancelled.is_none() && INTERRUPT.is_waiting() {
        INTERRUPT.cancel();
        *cancelled = Some(Instant::now());
    }
    cancelled.is_some_and(|when| when.elapsed() < ECHO)
}

fn remove_paths(leftovers: &[Leftover]) {
    for leftover in leftovers {
        if let Leftover::Path(path) = leftover {
            _ = if path.is_dir() { std::fs::remove_dir_all(path) } else { std::fs::remove_file(path) };
        }
    }
}

/// A console sends Ctrl-C to the children too, so they end by themselves.
#[cfg(windows)]
pub fn listen() {
    /// `STATUS_CONTROL_C_EXIT`, which Ctrl-C gives where nothing handles it.
    const ENDED_BY_CTRL_C: u32 = 0xc000_013a;
    let mut cancelled: Option<Instant> = None;
    _ = ctrlc::set_handler(move || {
        if !cancels_dispatch(&mut cancelled) {
            let list = LEFTOVERS.lock();
            remove_paths(&list);
            std::process::exit(ENDED_BY_CTRL_C.cast_signed());
        }
    });
}

#[cfg(unix)]
pub use unix::listen;

#[cfg(unix)]
mod unix {
    use std::time::{Duration, Instant};

    use libc::{SIGHUP, SIGINT, SIGKILL, SIGTERM, c_int};
    use signal_hook::iterator::Signals;

    use super::{GRACE, LEFTOVERS, cancels_dispatch, remove_paths};
    use crate::cli::system;
    use crate::leftovers::Leftover;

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
            if !cancels_dispatch(&mut cancelled) {
                sweep_and_die(signal);
            }
        }
    }

    fn sweep_and_die(signal: c_int) {
        let list = LEFTOVERS.lock();
        let child = |one: &Leftover| if let Leftover::Child(id) = one { Some(*id) } else { None };
        end_all(list.iter().filter_map(child).collect());
        remove_paths(&list);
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
