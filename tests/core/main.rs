//! Tests that need no device, no compiler and no cargo feature.

mod builder;
mod c_library;
mod instrumenter;
mod logs;
mod registries;
mod released;

use vkprintf::format::Registry;

/// A registry of formats with ids from 1, each with the type and size of its arguments.
fn registry(formats: &[(&str, &[(&str, u32)])]) -> Registry {
    let arg = |(ty, size): &(&str, u32)| serde_json::json!({"type": ty, "size": size});
    let formats = formats.iter().zip(1..).map(|((format, args), id)| {
        serde_json::json!({"id": id, "format": format, "args": args.iter().map(arg).collect::<Vec<_>>()})
    });
    let file = serde_json::json!({"version": 1, "formats": formats.collect::<Vec<_>>()});
    Registry::from_bytes(file.to_string().as_bytes()).unwrap()
}

/// A log with no trailer that holds these words of records.
fn log(records: &[u32]) -> Vec<u8> {
    [8 + 4 * records.len() as u32, 0].iter().chain(records).flat_map(|word| word.to_le_bytes()).collect()
}

fn texts(log: &vkprintf::buffer::Log) -> Vec<String> {
    log.messages().map(|message| message.to_string()).collect()
}
