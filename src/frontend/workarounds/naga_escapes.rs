//! naga leaves the escapes of a format as they are written, so `\n` would print as two characters.

use std::iter::Peekable;
use std::str::Chars;

use naga::{Module, Statement};

use super::naga_statements;
use crate::Result;
use crate::diagnostic::error;
use crate::frontend::Source;

pub(in crate::frontend) fn mend(module: &mut Module, source: &Source) -> Result<()> {
    let mut outcome = Ok(());
    naga_statements::visit(module, &mut |statement, span, _| {
        let Statement::DebugPrintf { format, .. } = statement else { return };
        match unescape(format) {
            Ok(text) => *format = text,
            Err(fault) if outcome.is_ok() => {
                outcome = Err(fault.at(Some(source.line(span.location(&source.text).line_number))));
            }
            Err(_) => {}
        }
    });
    outcome
}

fn unescape(written: &str) -> Result<String> {
    let (mut text, mut rest) = (String::new(), written);
    while let Some((before, escape)) = rest.split_once('\\') {
        let mut after = escape.chars().peekable();
        let meant = escaped(&mut after);
        let length = escape.len() - after.map(char::len_utf8).sum::<usize>();
        let meant = meant.ok_or_else(|| {
            error!(Compile, "a format cannot hold the escape `\\{}`", &escape[..length])
                .help(r"it takes C's escapes from `\x01` to `\x7f`; write `\\` for a backslash")
        })?;
        text.push_str(before);
        text.push(meant);
        rest = &escape[length..];
    }
    Ok(text + rest)
}

/// Takes what follows a backslash. None if C has no such escape, or if it is NUL or only a part of a character.
fn escaped(after: &mut Peekable<Chars>) -> Option<char> {
    if after.peek()?.is_digit(8) {
        return by_code(after, 8, 3);
    }
    Some(match after.next()? {
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        'x' => by_code(after, 16, 2)?,
        itself @ ('\\' | '"' | '\'' | '?') => itself,
        _ => return None,
    })
}

fn by_code(after: &mut Peekable<Chars>, radix: u32, most_digits: usize) -> Option<char> {
    let digits: String =
        std::iter::from_fn(|| after.next_if(|c| c.is_digit(radix))).take(most_digits).collect();
    u8::from_str_radix(&digits, radix).ok().filter(|code| (1..=0x7f).contains(code)).map(char::from)
}

#[cfg(test)]
mod tests {
    use super::unescape;

    #[test]
    fn is_still_needed() {
        let text =
            r#"enable wgpu_debug_printf; @compute @workgroup_size(1) fn main() { debugPrintf("a\n"); }"#;
        let module = naga::front::wgsl::parse_str(text).unwrap();
        assert!(module.entry_points[0].function.body.iter().any(
            |statement| matches!(statement, naga::Statement::DebugPrintf { format, .. } if format == r"a\n")
        ));
    }

    #[test]
    fn the_escapes_of_c_are_read_and_any_other_is_refused() {
        assert_eq!(unescape(r#"é\t\"\\n\x41\1011\033[0m\n"#).unwrap(), "é\t\"\\nAA1\x1b[0m\n");
        for escape in [r"\q", r"\é", r"\0", r"\x", r"\xe9", r"\400"] {
            let error = unescape(&format!("a{escape} b")).unwrap_err().to_string();
            assert!(error.contains(&format!("escape `{escape}`")), "{error}");
        }
    }
}
