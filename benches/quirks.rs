//! The kernels in `shaders/`, with the passes that guard against a driver's faults and without them.

mod kernels;
#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::time::{Duration, Instant};

use kernels::KERNELS;
use processes::{Result, Spread, cpu_seconds, median};

const GUARDS: &str = "align_barriers,end_absent_lanes,probe_loops";
const ELEMENTS: u64 = 1 << 20;
/// So many steps make the shader's time outweigh the process's.
const STEPS: &str = "20";
/// One run can be a tenth off, so the quicker kernels get more rounds.
const LEAST_ROUNDS: usize = 7;
const LEAST_TIME: Duration = Duration::from_secs(45);

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    kernels::write_input(folder.path(), ELEMENTS)?;
    println!("| Kernel | Unguarded, CPU time | Guarded | Guards that changed it |");
    println!("|---|---|---|---|");
    for (name, flags) in KERNELS.iter().filter(|(name, _)| processes::is_chosen(&format!("quirks: {name}"))) {
        let command = |more: &[&str]| {
            let mut command = processes::vkprintf();
            command.current_dir(folder.path()).arg("run").arg(kernels::source(name));
            command.args(flags(ELEMENTS).split_whitespace()).args(more);
            command
        };
        let seconds = |more: &[&str]| {
            cpu_seconds(command(more).args(["--steps", STEPS]), &folder.path().join("output"))
        };
        let (mut all, started) = (Vec::<(f64, f64)>::new(), Instant::now());
        // The first round warms the driver's shader cache.
        while all.len() <= LEAST_ROUNDS || started.elapsed() < LEAST_TIME {
            all.push((seconds(&["--skip-pass", GUARDS])?, seconds(&[])?));
        }
        let plain = median(all[1..].iter().map(|round| round.0));
        let ratio = Spread::of(all[1..].iter().map(|round| round.1 / round.0));
        let listing = String::from_utf8(command(&["--print-passes"]).output()?.stderr)?;
        println!("| {name} | {plain:.2} s | {ratio:.2} | {} |", guards_at_work(&listing).join(", "));
    }
    Ok(())
}

/// A pass that has changed the shader is followed by its listing, and any other by the next pass's name.
fn guards_at_work(listing: &str) -> Vec<&'static str> {
    let is_a_name = |line: &str| line.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'_');
    let has_changed_it = |guard: &&str| {
        listing.lines().skip_while(|line| line != guard).nth(1).is_some_and(|next| !is_a_name(next))
    };
    GUARDS.split(',').filter(has_changed_it).collect()
}
