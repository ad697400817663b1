//! Large inputs, beside NumPy and Pillow and at ten times their size.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use processes::{Result, Spread, measure, median};

const ROUNDS: usize = 7;
const FLOATS: &str = "TYPE=float WIDE=float";
const PIXELS_OF_4K: f64 = 3840.0 * 2160.0;
const MIB: f64 = (1 << 20) as f64;

struct Workload {
    name: &'static str,
    macros: &'static str,
    /// What `peers.py` makes, and the file.
    input: (&'static str, &'static str),
    options: &'static [&'static str],
    peer: &'static str,
    /// For a picture, whose memory is compared with its size on the device and not with its file's.
    texel_bytes: Option<f64>,
    /// Whether ten times the size is within the limit for a file.
    can_grow: bool,
}

const NPY: Workload = Workload {
    name: "`--set` of a 100 MB `.npy`",
    macros: FLOATS,
    input: ("floats", "a.npy"),
    options: &["--set"],
    peer: "load",
    texel_bytes: None,
    can_grow: true,
};
const PNG: Workload = Workload {
    name: "`--set` of a 4K PNG, for a texture of floats",
    macros: "TEXTURE",
    input: ("picture", "a.png"),
    peer: "open",
    texel_bytes: Some(16.0),
    ..NPY
};
const WORKLOADS: [Workload; 6] = [
    NPY,
    Workload {
        name: "The same, with `--expect` of it",
        options: &["--set", "--expect"],
        peer: "compare",
        ..NPY
    },
    Workload {
        name: "`--set` of a CSV of 4 million values",
        input: ("table", "a.csv"),
        peer: "loadtxt",
        ..NPY
    },
    PNG,
    Workload { name: "The same, for an `rgba8` image", macros: "RGBA8", texel_bytes: Some(4.0), ..PNG },
    Workload {
        name: "`--set` of a 600 MB `.npy` of bytes",
        macros: "TYPE=uint8_t WIDE=uint",
        input: ("bytes", "a.npy"),
        can_grow: false,
        ..NPY
    },
];

/// Above those of a run that is given nothing.
struct Costs {
    seconds: f64,
    peer_seconds: f64,
    /// As a multiple of the input.
    memory: f64,
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    let is_chosen = |one: &&Workload| processes::is_chosen(&format!("data: {} {}", one.input.1, one.name));
    println!("| Work | vkprintf | Peer | Ratio | Memory |\n|---|---|---|---|---|");
    for workload in WORKLOADS.iter().filter(is_chosen) {
        let (Costs { seconds, peer_seconds, memory }, ratio) = compare(folder.path(), workload)?;
        println!("| {} | {seconds:.3} s | {peer_seconds:.3} s | {ratio:.1} | {memory:.1}× |", workload.name);
    }
    println!("\nAt 10× the size, the quickest of runs in a row:\n");
    println!("| Work | Time | Above an empty run | The peer's | Memory | Above an empty run |");
    println!("|---|---|---|---|---|---|");
    for workload in WORKLOADS.iter().filter(is_chosen).filter(|one| one.can_grow) {
        println!("| {} | {} |", workload.name, growth(folder.path(), workload)?);
    }
    Ok(())
}

/// A workload with its shader and its input file.
struct Ready<'a> {
    folder: &'a Path,
    shader: PathBuf,
    file: &'static str,
}

impl<'a> Ready<'a> {
    fn new(folder: &'a Path, workload: &Workload, scale: u32) -> Result<Self> {
        let (kind, file) = workload.input;
        peer(folder, &["make", kind, &scale.to_string(), file])?;
        // Otherwise it is written out during the runs.
        File::open(folder.join(file))?.sync_all()?;
        Ok(Self { folder, shader: processes::compile("data.comp", workload.macros, folder)?, file })
    }

    /// Seconds and peak MiB, with each option given the file.
    fn run(&self, options: &[&str]) -> Result<(f64, f64)> {
        let mut command = processes::vkprintf();
        command.current_dir(self.folder).arg("run").arg(&self.shader);
        command
            .args(options.iter().flat_map(|option| [option.to_string(), format!("values=@{}", self.file)]));
        measure(&mut command, &self.folder.join("output"))
    }

    fn time_peer(&self, workload: &Workload) -> Result<f64> {
        Ok(peer(self.folder, &["time", workload.peer, self.file])?.trim().parse()?)
    }

    /// Of runs in a row. A virtual machine's host takes back pages that lie free, and is slow to return them.
    fn quickest(&self, options: &[&str]) -> Result<(f64, f64)> {
        let all = (0..ROUNDS).map(|_| self.run(options)).collect::<Result<Vec<(f64, f64)>>>()?;
        Ok(all.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).expect("there are rounds"))
    }
}

fn compare(folder: &Path, workload: &Workload) -> Result<(Costs, Spread)> {
    let ready = Ready::new(folder, workload, 1)?;
    let file_bytes = folder.join(ready.file).metadata()?.len() as f64;
    let size = workload.texel_bytes.map_or(file_bytes, |bytes| bytes * PIXELS_OF_4K);
    let round = |_: usize| -> Result<Costs> {
        let (empty, full) = (ready.run(&[])?, ready.run(workload.options)?);
        let (seconds, peer_seconds) = (full.0 - empty.0, ready.time_peer(workload)?);
        Ok(Costs { seconds, peer_seconds, memory: (full.1 - empty.1) * MIB / size })
    };
    // The first round warms the driver's shader cache.
    let all = (0..=ROUNDS).map(round).collect::<Result<Vec<Costs>>>()?;
    let of = |part: fn(&Costs) -> f64| median(all[1..].iter().map(part));
    let medians = Costs {
        seconds: of(|costs| costs.seconds),
        peer_seconds: of(|costs| costs.peer_seconds),
        memory: of(|costs| costs.memory),
    };
    Ok((medians, Spread::of(all[1..].iter().map(|costs| costs.seconds / costs.peer_seconds))))
}

/// The cells of its row.
fn growth(folder: &Path, workload: &Workload) -> Result<String> {
    let at_scale = |scale: u32| -> Result<[f64; 3]> {
        let ready = Ready::new(folder, workload, scale)?;
        let (seconds, memory) = ready.quickest(workload.options)?;
        let peers = [ready.time_peer(workload)?, ready.time_peer(workload)?, ready.time_peer(workload)?];
        Ok([seconds, memory, peers.into_iter().fold(f64::INFINITY, f64::min)])
    };
    let (empty, small, large) =
        (Ready::new(folder, workload, 1)?.quickest(&[])?, at_scale(1)?, at_scale(10)?);
    let cell = |part: usize, base: f64| format!("{:.1}×", (large[part] - base) / (small[part] - base));
    Ok([cell(0, 0.0), cell(0, empty.0), cell(2, 0.0), cell(1, 0.0), cell(1, empty.1)].join(" | "))
}

/// What `peers.py` prints.
fn peer(folder: &Path, arguments: &[&str]) -> Result<String> {
    let script = processes::places::project("benches/peers.py");
    let output = Command::new("python3").current_dir(folder).arg(script).args(arguments).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
