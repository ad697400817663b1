//! One program, in turns: alone, under `vkprintf exec` and under the Khronos validation layer, each
//! writing to a file. `scripts/bench` builds the program, which is in `tests/program`, and runs this.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::Path;
use std::process::Command;

use processes::{LAYER_RECORD_BYTES, Result, Spread, digest, measure, median};

const WORKGROUP_SIZE: u64 = 50;

/// The places in a round.
const ALONE: usize = 0;
const OURS: usize = 1;
const KHRONOS: usize = 2;

/// The program keeps three submissions in flight.
struct Workload {
    name: &'static str,
    prints: bool,
    groups: u64,
    submissions: u64,
    dispatches_in_each: u64,
    /// Waking lavapipe's threads costs so much a dispatch that it hides what a layer costs.
    has_driver_threads: bool,
    rounds: usize,
}

const NEVER_TAKEN: Workload = Workload {
    name: "exec: 100,000 dispatches, never taken",
    prints: false,
    groups: 1,
    submissions: 1000,
    dispatches_in_each: 100,
    has_driver_threads: false,
    rounds: 21,
};

const MESSAGES: Workload = Workload {
    name: "exec: 2M messages",
    prints: true,
    groups: 40,
    submissions: 1000,
    dispatches_in_each: 1,
    has_driver_threads: true,
    rounds: 11,
};

const WORKLOADS: [Workload; 5] = [
    NEVER_TAKEN,
    Workload {
        name: "exec: 100,000 dispatches, never taken, driver threads",
        has_driver_threads: true,
        rounds: 5,
        ..NEVER_TAKEN
    },
    Workload {
        name: "exec: 20,000 submissions, never taken",
        submissions: 20_000,
        dispatches_in_each: 1,
        ..NEVER_TAKEN
    },
    MESSAGES,
    Workload { name: "exec: one dispatch", groups: 1, submissions: 1, rounds: 21, ..MESSAGES },
];

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!(
        "| Workload | No layer | vkprintf | Khronos | Ours / no layer | Khronos / no layer | Khronos / ours |"
    );
    println!("|---|---|---|---|---|---|---|");
    let mut chosen = WORKLOADS.iter().filter(|workload| processes::is_chosen(workload.name));
    chosen.try_for_each(|workload| compare(workload, folder.path()))
}

impl Workload {
    fn messages_a_dispatch(&self) -> u64 {
        if self.prints { self.groups * WORKGROUP_SIZE } else { 0 }
    }

    fn commands(&self, folder: &Path) -> Result<[Command; 3]> {
        let module =
            processes::compile("stream.comp", if self.prints { "TAKEN" } else { "NEVER_TAKEN" }, folder)?;
        let program = processes::places::example("test_program");
        let Self { groups, submissions, dispatches_in_each, .. } = self;
        let steps =
            ["minor=3", &format!("stream={},{groups},{submissions},{dispatches_in_each}", module.display())];

        let mut commands = [Command::new(&program), processes::vkprintf(), Command::new(&program)];
        commands[OURS].args(["exec", "--"]).arg(&program);
        processes::print_through_khronos(
            &mut commands[KHRONOS],
            self.messages_a_dispatch() * LAYER_RECORD_BYTES[0],
        );
        for command in &mut commands {
            command.args(steps);
            if !self.has_driver_threads {
                command.env("LP_NUM_THREADS", "0");
            }
        }
        Ok(commands)
    }
}

fn compare(workload: &Workload, folder: &Path) -> Result<()> {
    let (mut commands, output, name) = (workload.commands(folder)?, folder.join("output"), workload.name);

    // The first round warms the driver's shader cache, and is the one that is checked.
    let mut digest_of = |side: usize| measure(&mut commands[side], &output).and_then(|_| digest(&output));
    let (own_text, our_text, peers_text) = (digest_of(ALONE)?, digest_of(OURS)?, digest_of(KHRONOS)?);
    let messages = workload.messages_a_dispatch() * workload.submissions * workload.dispatches_in_each;
    assert_eq!(own_text.0, 0, "{name}: a step of the program failed");
    assert_eq!(our_text.0, messages, "{name}: messages were lost");
    assert_eq!(our_text, peers_text, "{name}: the layer's text differs");

    let mut time_of = |side: usize| measure(&mut commands[side], &output).map(|(seconds, _)| seconds);
    let mut rounds: Vec<[f64; 3]> = Vec::new();
    for _ in 0..processes::rounds(workload.rounds) {
        rounds.push([time_of(ALONE)?, time_of(OURS)?, time_of(KHRONOS)?]);
    }
    let seconds = |side: usize| median(rounds.iter().map(|round| round[side]));
    let ratio =
        |above: usize, below: usize| Spread::of(rounds.iter().map(|round| round[above] / round[below]));
    println!(
        "| {name} | {:.3} s | {:.3} s | {:.3} s | {:.2} | {:.2} | {:.1} |",
        seconds(ALONE),
        seconds(OURS),
        seconds(KHRONOS),
        ratio(OURS, ALONE),
        ratio(KHRONOS, ALONE),
        ratio(KHRONOS, OURS)
    );
    Ok(())
}
