//! One number, as text or JSON spells it.

use crate::format::Number;

/// A decimal or hex integer, a float, `inf`, `nan`, `true` or `false`.
#[inline]
pub fn parse_number(text: &str) -> Option<Number> {
    // Most are a whole number, or a float with a point.
    let plain = match text.bytes().find(|byte| !byte.is_ascii_digit() && *byte != b'-') {
        None => text.parse().ok().map(Number::Uint),
        Some(b'.') => text.parse().ok().filter(|value: &f64| value.is_finite()).map(Number::Double),
        Some(_) => None,
    };
    plain.or_else(|| parse_any(text))
}

fn parse_any(text: &str) -> Option<Number> {
    if let Some(rest) = text.strip_prefix('\u{2212}') {
        return parse_number(&format!("-{}", rest.replace('\u{2212}', "-")));
    }
    let hex =
        |prefix: &str| text.get(..prefix.len())?.eq_ignore_ascii_case(prefix).then(|| &text[prefix.len()..]);
    if let Some(digits) = hex("0x") {
        return u64::from_str_radix(digits, 16).ok().map(Number::Uint);
    }
    if let Some(digits) = hex("-0x") {
        return 0i64.checked_sub_unsigned(u64::from_str_radix(digits, 16).ok()?).map(Number::Int);
    }
    let truth = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
    let unsigned = || text.parse().ok().or(truth.map(|truth| truth as u64)).map(Number::Uint);
    // `-0` is a float's negative zero, and an integer's zero either way.
    let signed = || text.parse().ok().filter(|value| *value != 0).map(Number::Int);
    // Digits that overflow a double are no infinity that the user meant.
    let float = || {
        text.parse()
            .ok()
            .filter(|value: &f64| value.is_finite() || !text.contains(char::is_numeric))
            .map(Number::Double)
    };
    unsigned().or_else(signed).or_else(float)
}
