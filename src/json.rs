//! Writes JSON that is safe on a terminal. serde_json escapes only the controls that JSON forbids, which
//! leaves DEL and those from U+0080 to U+009F, and U+009B starts a terminal's commands as `ESC [` does.

use std::io::{self, Write};

use serde::Serialize;

/// Escapes the JSON that passes through it. Such a character can stand only inside a string, and serde_json
/// never splits one between two writes.
struct Escaping<W>(W);

impl<W: Write> Write for Escaping<W> {
    fn write(&mut self, json: &[u8]) -> io::Result<usize> {
        let mut rest = json;
        while let Some((at, length, control)) = (0..rest.len()).find_map(|at| match rest[at..] {
            [control @ 0x7f, ..] => Some((at, 1, control)),
            [0xc2, control @ 0x80..=0x9f, ..] => Some((at, 2, control)),
            _ => None,
        }) {
            self.0.write_all(&rest[..at])?;
            write!(self.0, "\\u{control:04x}")?;
            rest = &rest[at + length..];
        }
        self.0.write_all(rest).map(|()| json.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "with no run, only registries are written"))]
pub fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(serde_json::to_writer(Escaping(out), value)?)
}

/// With a newline at its end. Every key of the value must be a string.
#[cfg(feature = "cli")]
pub fn line(value: &impl Serialize) -> String {
    text_of(|out| serde_json::to_writer(out, value))
}

/// As a line, but indented.
pub fn pretty(value: &impl Serialize) -> String {
    text_of(|out| serde_json::to_writer_pretty(out, value))
}

fn text_of(write: impl FnOnce(&mut Escaping<Vec<u8>>) -> serde_json::Result<()>) -> String {
    let mut out = Escaping(Vec::new());
    write(&mut out).expect("every key is a string");
    String::from_utf8(out.0).expect("JSON is UTF-8") + "\n"
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    #[test]
    fn every_control_is_escaped_and_the_value_stays_the_same() {
        let all: String = ('\0'..='\u{a1}').collect();
        let value = json!({all.clone(): [all, 1.5]});
        let mut compact = Vec::new();
        super::write(&mut compact, &value).unwrap();
        for text in [String::from_utf8(compact).unwrap(), super::pretty(&value)] {
            assert!(!text.contains(|c: char| c.is_control() && c != '\n'), "{text:?}");
            assert_eq!(serde_json::from_str::<Value>(&text).unwrap(), value);
        }
    }
}
