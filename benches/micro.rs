//! One thread, no device: decoding beside the C library's `fprintf`, and lowering at two sizes.

#[allow(dead_code, reason = "the other benchmarks use the rest")]
mod processes;

use std::hint::black_box;
use std::io::Write;
use std::time::Instant;

use processes::{Spread, is_chosen, median};
use vkprintf::ir::{BuiltIn, Cursor, Shader};
use vkprintf::{Options, buffer, instrument};

const RECORDS: u32 = 1_000_000;
const ROUNDS: usize = 9;
const FORMATS: [&std::ffi::CStr; 3] =
    [c"id %u value %f mask %08x\n", c"id %u value %e mask %08x\n", c"id %5d value %10.3g mask %#x\n"];

fn seconds(work: impl FnOnce()) -> f64 {
    let started = Instant::now();
    work();
    started.elapsed().as_secs_f64()
}

/// The median seconds of each, and of their ratio, over rounds in which they take turns.
fn in_turns(mut first: impl FnMut(), mut second: impl FnMut()) -> (f64, f64, Spread) {
    let rounds: Vec<[f64; 2]> = (0..ROUNDS).map(|_| [seconds(&mut first), seconds(&mut second)]).collect();
    let side = |side: usize| median(rounds.iter().map(|round| round[side]));
    (side(0), side(1), Spread::of(rounds.iter().map(|[first, second]| second / first)))
}

fn shader_with(formats: impl Iterator<Item = String> + Clone) -> vkprintf::Result<Vec<u32>> {
    let mut shader = Shader::compute([1, 1, 1]);
    shader.edit(Cursor::End, |b| {
        let (id, value) = (b.builtin(BuiltIn::LocalInvocationIndex)?, b.constant(0.5f32));
        formats.clone().try_for_each(|format| b.printf_fmt(&format, &[id, value, id]).map(drop))
    })?;
    Ok(shader.to_words())
}

fn decode(format: &std::ffi::CStr) -> Result<(), Box<dyn std::error::Error>> {
    let formats =
        instrument(&shader_with([format.to_str()?.to_owned()].into_iter())?, &Options::default())?.formats;
    let records =
        (0..RECORDS).flat_map(|id| [1, id, (id as f32 * 0.37).to_bits(), id.wrapping_mul(2_654_435_761)]);
    let words: Vec<u32> = [8 + 16 * RECORDS, 0].into_iter().chain(records).collect();

    let mut null = std::fs::File::create("/dev/null")?;
    let ours = || {
        let mut text = Vec::new();
        for message in buffer::decode(bytemuck::cast_slice(&words), &formats).expect("a whole log").messages()
        {
            message.render(&mut text);
            if text.len() > 1 << 16 {
                null.write_all(&text).expect("a write to /dev/null");
                text.clear();
            }
        }
    };
    // SAFETY: the stream is open until it is closed here, and the arguments suit the format.
    let theirs = || unsafe {
        let stream = libc::fopen(c"/dev/null".as_ptr(), c"w".as_ptr());
        libc::setvbuf(stream, std::ptr::null_mut(), libc::_IOFBF, 1 << 16);
        for record in words[2..].chunks_exact(4) {
            libc::fprintf(
                stream,
                format.as_ptr(),
                record[1],
                f64::from(f32::from_bits(record[2])),
                record[3],
            );
        }
        libc::fclose(stream);
    };
    let (ours, theirs, ratio) = in_turns(ours, theirs);
    let each = |seconds: f64| seconds * 1e9 / f64::from(RECORDS);
    println!(
        "decode and render {format:?}: {:.0} ns a message, fprintf {:.0} ns, {ratio:.1} times as long",
        each(ours),
        each(theirs)
    );
    Ok(())
}

fn lowering() -> processes::Result<()> {
    let module = |calls: u32| shader_with((0..calls).map(|call| format!("call {call}: %u %f %x\n")));
    let (small, large) = (module(10_000)?, module(100_000)?);
    let lower =
        |words: &[u32]| drop(black_box(instrument(words, &Options::default()).expect("a valid module")));
    let report = |way: &str, (small, large, ratio): (f64, f64, Spread)| {
        let (small, large) = (small * 1e3, large * 1e3);
        println!("{way} 10,000 calls: {small:.0} ms, 100,000 calls: {large:.0} ms, {ratio:.1} times as long");
    };
    // In one process only the large module pays for fresh pages, since malloc keeps those of the small one.
    report("instrument", in_turns(|| lower(&small), || lower(&large)));

    let folder = tempfile::tempdir()?;
    for (file, words) in [("small.spv", small), ("large.spv", large)] {
        std::fs::write(folder.path().join(file), bytemuck::cast_slice(&words))?;
    }
    let lower = |file: &str| {
        let mut command = processes::vkprintf();
        command.current_dir(&folder).args(["lower", file, "-o", "-", "--formats", "formats.json"]);
        processes::measure(&mut command, &folder.path().join("output")).expect("it has been built");
    };
    report("vkprintf lower", in_turns(|| lower("small.spv"), || lower("large.spv")));
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    if is_chosen("micro: decode and render") {
        FORMATS.into_iter().try_for_each(decode)?;
    }
    if is_chosen("micro: lower") {
        lowering()?;
    }
    Ok(())
}
