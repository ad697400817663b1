//! Turns a file's bytes into text: UTF-8, unless a byte-order mark says otherwise.

use crate::{Diagnostic, Location};

pub const SAVE_AS_UTF8: &str = "save the file as UTF-8";

pub struct Text {
    /// With no byte-order mark, and with every line ending in a bare newline.
    pub content: String,
    /// Whether some bytes were no text, and now stand as U+FFFD.
    pub is_lossy: bool,
}

pub fn decode(bytes: &[u8]) -> Text {
    let (content, _, is_lossy) = encoding_rs::UTF_8.decode(bytes);
    Text { content: with_bare_newlines(content.into_owned()), is_lossy }
}

/// In place, since a data file may be large.
fn with_bare_newlines(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    let (mut bytes, mut previous) = (text.into_bytes(), 0);
    bytes.retain_mut(|byte| {
        let is_second_half = previous == b'\r' && *byte == b'\n';
        previous = *byte;
        if *byte == b'\r' {
            *byte = b'\n';
        }
        !is_second_half
    });
    String::from_utf8(bytes).expect("only ASCII has changed")
}

impl Text {
    /// Whether the file holds NUL, as no text does.
    #[cfg(any(feature = "frontend", feature = "gpu"))]
    pub fn is_binary(&self) -> bool {
        self.content.contains('\0')
    }

    /// The error for a binary file where text was expected.
    #[cfg(feature = "gpu")]
    pub fn binary_error(&self) -> Option<crate::Error> {
        let error = || {
            crate::diagnostic::error!(Malformed, "it holds binary data")
                .help(format!("if it is text, {SAVE_AS_UTF8}"))
        };
        self.is_binary().then(error)
    }

    /// What to say of the bytes that were replaced, at the first line that has one.
    pub fn warning(&self, file: impl std::fmt::Display) -> Option<Diagnostic> {
        if !self.is_lossy {
            return None;
        }
        let (line, _) = (1..).zip(self.content.lines()).find(|(_, text)| text.contains('\u{fffd}'))?;
        let warning =
            Diagnostic::new("bytes that are not UTF-8 were replaced with `\u{fffd}`").help(SAVE_AS_UTF8);
        Some(warning.at_row(Location { file: file.to_string(), line }))
    }
}

/// An error ends the work before any warning is shown, so it takes the first of these into its help.
pub fn explain(error: crate::Error, warnings: &[Diagnostic]) -> crate::Error {
    let Some(Diagnostic { location: Some(place), .. }) = warnings.first() else { return error };
    let earlier = error.diagnostic().help.as_ref().map(|help| format!("{help}; also, ")).unwrap_or_default();
    error.help(format!("{earlier}{place} has bytes that are not UTF-8: {SAVE_AS_UTF8}"))
}

#[cfg(test)]
mod tests {
    use super::decode;

    #[test]
    fn a_stray_byte_costs_one_character_and_draws_a_warning() {
        let text = decode(&["größe\r\n// caf".as_bytes(), b"\xe9\r", "naïve".as_bytes()].concat());
        assert_eq!(text.content, "größe\n// caf\u{fffd}\nnaïve");
        let warning = text.warning("a.comp").unwrap().to_string();
        assert!(warning.starts_with("a.comp:2: ") && warning.contains("save the file as UTF-8"), "{warning}");
    }

    #[test]
    fn a_byte_order_mark_gives_the_encoding_and_is_left_out() {
        for bytes in [&b"\xef\xbb\xbf\xc3\xa9"[..], b"\xff\xfe\xe9\0", b"\xfe\xff\0\xe9", b"\xc3\xa9"] {
            let text = decode(bytes);
            assert_eq!((text.content.as_str(), text.warning("a")), ("é", None));
        }
    }

    #[test]
    fn a_replacement_character_of_the_authors_draws_no_warning() {
        assert_eq!(decode("\u{fffd}".as_bytes()).warning("a"), None);
    }
}
