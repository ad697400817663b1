//! Turns a file's bytes into text, however it was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// The encoding of `bytes`, and the length of their byte-order mark.
pub fn encoding(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| match bytes {
        [1..=127, 0, 1..=127, 0, ..] => (UTF_16LE, 0),
        [0, 1..=127, 0, 1..=127, ..] => (UTF_16BE, 0),
        _ if std::str::from_utf8(bytes).is_ok() => (UTF_8, 0),
        _ => (WINDOWS_1252, 0),
    })
}

/// The text, with no byte-order mark and with every line ending in a bare newline.
pub fn decode(bytes: &[u8]) -> String {
    let text = encoding(bytes).0.decode(bytes).0;
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text.into_owned() }
}
