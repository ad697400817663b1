//! What the fuzz targets and the seeded tests both do with arbitrary bytes. None may panic, or end in an
//! internal error. Each returns whether its input was accepted.

use vkprintf::buffer::{Decoder, Log, decode_damaged};
use vkprintf::format::Registry;
use vkprintf::ir::{Cursor, Shader};
use vkprintf::run::{Capture, Data, Job, Plan, RunOptions};
use vkprintf::{ErrorKind, Options, instrument_shader};

/// None if the input was refused. An internal error is a bug of ours, however bad the input.
#[track_caller]
fn accepted<T>(result: vkprintf::Result<T>) -> Option<T> {
    if let Err(error) = &result {
        assert_ne!(error.kind(), ErrorKind::Internal, "{error}");
    }
    result.ok()
}

pub fn module(bytes: &[u8]) -> bool {
    let Some(shader) = accepted(Shader::from_bytes(bytes)) else { return false };
    let reread = Shader::from_words(&shader.to_words()).expect("our own words open");
    assert!(reread.to_words() == shader.to_words());
    drop(reread.to_string());
    accepted(Job::from_shader(shader.clone(), &RunOptions::default()).and_then(|job| job.compile()));
    let mut options = Options::default();
    (options.trace, options.tag_invocations, options.hash_formats) = (vec!["*".into()], true, true);
    let Some(lowered) = accepted(instrument_shader(shader, &options)) else { return false };
    Shader::from_words(&lowered.spirv).and_then(|shader| shader.validate()).expect("what we emit is valid");
    true
}

fn first_texts(log: &Log) -> Vec<String> {
    log.messages().take(100).map(|message| message.to_string()).collect()
}

fn show(bytes: &[u8], formats: &Registry) -> bool {
    let (mut log, damage) = decode_damaged(bytes, formats);
    let mut decoder = Decoder::new();
    let mut in_two_steps =
        accepted(decoder.resume(bytes, formats)).as_ref().map(first_texts).unwrap_or_default();
    in_two_steps.extend(first_texts(&decoder.finish(bytes, formats).0));
    in_two_steps.truncate(100);
    assert_eq!(in_two_steps, first_texts(&log));
    log.sort_by_invocation();
    for message in log.messages().take(100).chain(log.abort_message()) {
        drop((message.arguments(), message.invocation(), message.to_string()));
    }
    accepted(damage.map_or(Ok(()), Err)).is_some()
}

/// One record of a format, with arguments taken from `noise`.
fn show_first(formats: &Registry, noise: &[u8]) {
    let id = formats.formats().next().map_or(1, |(id, _)| id);
    let header = [5000, 0, id].into_iter().flat_map(u32::to_le_bytes);
    show(&header.chain(noise.iter().copied().cycle()).take(5000).collect::<Vec<u8>>(), formats);
}

pub fn format(bytes: &[u8]) -> bool {
    let types = ["i32", "f32", "f64", "str", "u8x3", "f16x2", "i64", "bool", "ptr", "f32x3 i16", ""];
    let args: Vec<_> = bytes
        .iter()
        .take(6)
        .map(|byte| serde_json::json!({"type": types[usize::from(*byte) % types.len()], "size": 24}))
        .collect();
    let file = serde_json::json!({"version": 1, "formats": [{"id": 1, "format": bytes, "args": args}]});
    let mut shader = Shader::compute([1; 3]);
    accepted(shader.edit(Cursor::End, |b| {
        let values = [b.constant(1u32), b.constant(1f32)];
        b.printf_fmt(&String::from_utf8_lossy(bytes), &values).map(drop)
    }));
    let Some(formats) = accepted(Registry::from_bytes(file.to_string().as_bytes())) else { return false };
    show_first(&formats, bytes);
    true
}

pub fn log(bytes: &[u8]) -> bool {
    let ours = Registry::from_bytes(include_bytes!("../../fixtures/v1/formats.json")).unwrap();
    show(bytes, &Registry::from_bytes(&ours.to_mesa_table()).unwrap());
    show(bytes, &ours)
}

pub fn registry(bytes: &[u8]) -> bool {
    let Some(mut formats) = accepted(Registry::from_bytes(bytes)) else { return false };
    show_first(&formats, bytes);
    let reread = Registry::from_bytes(formats.to_json().as_bytes()).expect("our own file opens");
    assert!(reread.formats().eq(formats.formats()));
    accepted(formats.merge(&reread)).is_some()
}

/// The bytes as every kind of file, laid over a buffer and over an image.
pub fn data_file(bytes: &[u8]) -> bool {
    let mut shader = Shader::fragment();
    let declare = |b: &mut vkprintf::ir::Builder| {
        b.storage_buffer("values", 0, 0, vkprintf::ir::Type::F32)?;
        b.output(0, vkprintf::ir::Type::F32.vector(4)).map(drop)
    };
    shader.edit(Cursor::End, declare).unwrap();
    let lay_over = |data: Data| {
        ["values", "location0"].map(|name| {
            let mut options = RunOptions::default();
            (options.set, options.expect) =
                (vec![(name.into(), data.clone())], vec![(name.into(), data.clone())]);
            accepted(Job::from_shader(shader.clone(), &options)).is_some()
        })
    };
    let read = ["csv", "tsv", "npy", "npz", "png", "json", "bin"]
        .map(|suffix| accepted(Data::from_bytes(suffix, bytes.to_vec())).map(lay_over).is_some());
    // Any bytes are a `.bin` file.
    read[..6].contains(&true)
}

/// The bytes as the manifest of a folder that has a capture's other files.
pub fn capture(folder: &std::path::Path, manifest: &[u8]) -> bool {
    std::fs::write(folder.join("capture.json"), manifest).unwrap();
    let Some(capture) = accepted(Capture::open(folder)) else { return false };
    let Some(plan) = accepted(Plan::from_capture(&capture, &RunOptions::default())) else { return false };
    plan.capture().expect("what can run can be captured");
    let mut options = RunOptions::default();
    options.expect_captured = true;
    accepted(Plan::from_capture(&capture, &options));
    accepted(plan.compile()).is_some()
}
