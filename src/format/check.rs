//! Finds where a format and its arguments disagree.

use super::parse::{Directive, Piece, bind};
use super::{ArgType, Format, Part, Scalar};
use crate::Diagnostic;
use crate::diagnostic::counted;

pub fn check(format: &Format) -> Vec<Diagnostic> {
    let (pieces, unused) = bind(format);
    let mut warnings = Vec::new();
    for piece in pieces {
        match piece {
            Piece::Text(_) => {}
            Piece::Malformed(written) => warnings.push(
                Diagnostic::new(format!("`{}` is not a supported directive", written.escape_ascii()))
                    .help("it prints as written; a percent sign is `%%`"),
            ),
            Piece::Starved(written) => warnings.push(
                Diagnostic::new(format!("`{}` has no argument left", written.escape_ascii()))
                    .help("it prints as written"),
            ),
            Piece::Field { written, directive, stars, value: (value, _) } => {
                let written = written.escape_ascii();
                for (star, _) in stars.into_iter().filter(|(star, _)| !is_one_integer(star)) {
                    let message = format!("the `*` of `{written}` is given {}", describe(star));
                    warnings.push(Diagnostic::new(message).help("pass an int"));
                }
                if !suits(&directive, value) {
                    let warning = Diagnostic::new(format!("`{written}` is given {}", describe(value)));
                    warnings.push(match value.parts[..] {
                        [] => warning,
                        _ => warning.help(format!("use `{}`", natural_directive(value, 'f'))),
                    });
                }
            }
        }
    }
    if unused > 0 {
        let message = format!("{format} ignores {}", counted(unused as u64, "extra argument"));
        warnings.push(Diagnostic::new(message).help("give each argument a directive"));
    }
    warnings.into_iter().map(|warning| warning.at(format.location.clone())).collect()
}

fn is_one_integer(arg: &ArgType) -> bool {
    matches!(arg.parts[..], [Part { scalar, count: 1 }] if accepts(b'd', scalar))
}

fn accepts(conversion: u8, scalar: Scalar) -> bool {
    match conversion.to_ascii_lowercase() {
        b'f' | b'e' | b'g' | b'a' => scalar.is_float(),
        b's' => scalar == Scalar::Str,
        b'p' => matches!(scalar, Scalar::Pointer | Scalar::I64 | Scalar::U64),
        _ => !scalar.is_float() && scalar != Scalar::Str,
    }
}

fn suits(directive: &Directive, arg: &ArgType) -> bool {
    let length_agrees = directive.vector.is_none_or(|length| {
        arg.scalar_count() == length || arg.parts.iter().all(|part| u32::from(part.count) == length)
    });
    length_agrees
        && !arg.parts.is_empty()
        && arg.parts.iter().all(|part| accepts(directive.spec.conversion, part.scalar))
}

fn describe(arg: &ArgType) -> String {
    match arg.parts[..] {
        [] => "a value that cannot be printed".to_owned(),
        [Part { scalar, count: 1 }] => scalar.described().to_owned(),
        [Part { scalar, count }] => format!("{} vector of {count}", scalar.described()),
        _ => format!("a composite of {}", counted(arg.scalar_count().into(), "scalar")),
    }
}

/// The directive that shows `arg` as it is, with `float` as the conversion for floats.
pub fn natural_directive(arg: &ArgType, float: char) -> String {
    let all = |test: fn(Scalar) -> bool| arg.parts.iter().all(|part| test(part.scalar));
    let conversion = match arg.parts.first().map(|part| part.scalar) {
        Some(Scalar::Str) => 's',
        _ if all(|scalar| scalar == Scalar::Pointer) => 'p',
        _ if all(Scalar::is_float) => float,
        // A float among integers prints as `%g` under either of these.
        _ if all(|scalar| !scalar.is_signed()) => 'u',
        _ => 'd',
    };
    match arg.parts[..] {
        [Part { count: count @ (2 | 3 | 4 | 8 | 16), .. }] => format!("%v{count}{conversion}"),
        _ => format!("%{conversion}"),
    }
}
