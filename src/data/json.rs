//! JSON, with the words that Python writes for numbers that are not finite.

use serde_json::Value;

use crate::Result;
use crate::diagnostic::error;

const PYTHON_WORDS: [&str; 3] = ["NaN", "Infinity", "-Infinity"];

pub fn read(text: &str) -> Result<Value> {
    let parsed = serde_json::from_str(text).or_else(|_| serde_json::from_str(&with_words_quoted(text)));
    parsed.map_err(|cause| error!(Malformed, "not valid JSON: {cause}"))
}

/// As strings they are numbers to us.
fn with_words_quoted(text: &str) -> String {
    let (mut quoted, mut rest) = (String::with_capacity(text.len()), text);
    let (mut is_in_a_string, mut is_escaped) = (false, false);
    while let Some(character) = rest.chars().next() {
        if let Some(word) = PYTHON_WORDS.into_iter().find(|word| !is_in_a_string && rest.starts_with(word)) {
            quoted.extend(["\"", word, "\""]);
            rest = &rest[word.len()..];
            continue;
        }
        is_in_a_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
        quoted.push(character);
        rest = &rest[character.len_utf8()..];
    }
    quoted
}
