//! Writes JSON that is safe on a terminal. serde_json escapes only the controls that JSON forbids, which
//! leaves DEL and those from U+0080 to U+009F, and U+009B starts a terminal's commands as `ESC [` does.

use std::borrow::Cow;
use std::io::{self, Write};

use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

/// Compact, as serde_json's own.
struct Escaping;

impl Formatter for Escaping {
    fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
        out.write_all(escape_upper_controls(fragment).as_bytes())
    }
}

/// Takes JSON or a piece of it, where such a character can stand only inside a string.
fn escape_upper_controls(json: &str) -> Cow<'_, str> {
    let is_upper_control = |c: char| ('\x7f'..='\u{9f}').contains(&c);
    if !json.contains(is_upper_control) {
        return json.into();
    }
    let spell = |c: char| if is_upper_control(c) { format!("\\u{:04x}", u32::from(c)) } else { c.into() };
    json.chars().map(spell).collect()
}

#[cfg_attr(not(feature = "gpu"), allow(dead_code, reason = "with no run, only registries are written"))]
pub fn write(out: impl Write, value: &impl Serialize) -> io::Result<()> {
    Ok(value.serialize(&mut Serializer::with_formatter(out, Escaping))?)
}

/// With a newline at its end. Every key of the value must be a string.
#[cfg(feature = "cli")]
pub fn line(value: &impl Serialize) -> String {
    escape_upper_controls(&serde_json::to_string(value).expect("every key is a string")).into_owned() + "\n"
}

/// As a line, but indented.
pub fn pretty(value: &impl Serialize) -> String {
    escape_upper_controls(&serde_json::to_string_pretty(value).expect("every key is a string")).into_owned()
        + "\n"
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
