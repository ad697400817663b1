//! Validates abort handling: a shader aborts, its flag and message are checked, and the same
//! device then runs it cleanly.

use vkprintf::frontend::{CompileOptions, compile};
use vkprintf::run::{Data, Device, Job, RunOptions, Status};

const SOURCE: &str = r#"#version 460
#extension GL_EXT_debug_printf : require
#extension GL_EXT_abort : require
layout(local_size_x = 1) in;
layout(push_constant) uniform Push { uint slot; };
void main() {
    debugPrintfEXT("looking up slot %u\n", slot);
    if (slot >= 4u) abortEXT("slot %u is past %u", slot, 4u);
    debugPrintfEXT("found it\n");
}
"#;

fn main() -> vkprintf::Result<()> {
    let words = compile("lookup.comp", SOURCE.as_bytes(), &CompileOptions::default())?.spirv;
    let job = |slot: &str| {
        let mut options = RunOptions::default();
        options.set.push(("slot".to_owned(), Data::parse(slot)?));
        Job::new(&words, &options)
    };
    let mut device = Device::open(None)?;

    let outcome = device.run(&job("9")?)?;
    let log = outcome.log();
    let abort = log.abort_message().expect("slot 9 aborts");
    println!("{}: abort: {abort}", abort.location().expect("compiled with line numbers"));
    assert_eq!(outcome.status(), Status::Aborted);
    assert!(log.aborted());
    assert_eq!(abort.to_string(), "slot 9 is past 4");
    assert_eq!(log.messages().len(), 1, "nothing after the abort runs");

    let outcome = device.run(&job("2")?)?;
    outcome.log().messages().for_each(|message| print!("{message}"));
    assert_eq!(outcome.status(), Status::Ok);
    assert_eq!(outcome.log().messages().len(), 2);
    Ok(())
}
