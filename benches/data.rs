//! Large inputs, beside NumPy and Pillow. Time and memory are those above a run that is given nothing.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::path::Path;
use std::process::Command;

use processes::{Result, VKPRINTF, measure, median};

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

struct Costs {
    seconds: f64,
    peer_seconds: f64,
    ratio: f64,
    /// As a multiple of the input.
    memory: f64,
}

fn main() -> Result<()> {
    let folder = tempfile::tempdir()?;
    println!("| Work | vkprintf | Peer | Ratio | Memory | At 10× the size | The peer | Memory |");
    println!("|---|---|---|---|---|---|---|---|");
    for workload in
        WORKLOADS.iter().filter(|one| processes::is_chosen(&format!("data: {} {}", one.input.1, one.name)))
    {
        let Costs { seconds, peer_seconds, ratio, memory } = compare(folder.path(), workload, 1, ROUNDS)?;
        let large = workload.can_grow.then(|| compare(folder.path(), workload, 10, 3)).transpose()?;
        let large = large.map_or(" | | ".to_owned(), |large| {
            let (own, peers) = (large.seconds / seconds, large.peer_seconds / peer_seconds);
            format!("{own:.1}× as long | {peers:.1}× | {:.1}×", large.memory)
        });
        println!(
            "| {} | {seconds:.3} s | {peer_seconds:.3} s | {ratio:.1}× | {memory:.1}× | {large} |",
            workload.name
        );
    }
    Ok(())
}

fn compare(folder: &Path, workload: &Workload, scale: u32, rounds: usize) -> Result<Costs> {
    let (shader, (kind, file)) = (processes::compile("data.comp", workload.macros, folder)?, workload.input);
    peer(folder, &["make", kind, &scale.to_string(), file])?;
    let file_bytes = folder.join(file).metadata()?.len() as f64;
    let size = workload.texel_bytes.map_or(file_bytes, |bytes| bytes * PIXELS_OF_4K * f64::from(scale));
    let run = |options: &[&str]| {
        let mut command = Command::new(VKPRINTF);
        command.current_dir(folder).arg("run").arg(&shader);
        command.args(options.iter().flat_map(|option| [option.to_string(), format!("values=@{file}")]));
        measure(&mut command, &folder.join("output"))
    };
    let round = |_: usize| -> Result<Costs> {
        let (empty, full) = (run(&[])?, run(workload.options)?);
        let (seconds, peer_seconds) =
            (full.0 - empty.0, peer(folder, &["time", workload.peer, file])?.trim().parse()?);
        Ok(Costs {
            seconds,
            peer_seconds,
            ratio: seconds / peer_seconds,
            memory: (full.1 - empty.1) * MIB / size,
        })
    };
    // The first round warms the driver's shader cache.
    let all = (0..=rounds).map(round).collect::<Result<Vec<Costs>>>()?;
    let of = |part: fn(&Costs) -> f64| median(all[1..].iter().map(part));
    Ok(Costs {
        seconds: of(|costs| costs.seconds),
        peer_seconds: of(|costs| costs.peer_seconds),
        ratio: of(|costs| costs.ratio),
        memory: of(|costs| costs.memory),
    })
}

/// What `peers.py` prints.
fn peer(folder: &Path, arguments: &[&str]) -> Result<String> {
    let script = Path::new(env!("CARGO_MANIFEST_DIR")).join("benches/peers.py");
    let output = Command::new("python3").current_dir(folder).arg(script).args(arguments).output()?;
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    Ok(String::from_utf8(output.stdout)?)
}
