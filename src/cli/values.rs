//! Reads the values of flags and of Mesa's environment variables.

use std::ops::Range;

use crate::diagnostic::error;
use crate::run::Checks;
use crate::{Filter, passes};

type Parsed<T> = Result<T, String>;

pub fn integer(text: &str) -> Parsed<u64> {
    let digits = text.trim().replace('_', "");
    let parsed = digits
        .to_ascii_lowercase()
        .strip_prefix("0x")
        .map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16));
    parsed.map_err(|cause| match cause.kind() {
        std::num::IntErrorKind::PosOverflow => format!("`{text}` is past the limit of 2^64"),
        _ => format!("`{text}` is not a whole number"),
    })
}

pub fn word(text: &str) -> Parsed<u32> {
    integer(text)?.try_into().map_err(|_| format!("`{text}` is past the limit of 2^32"))
}

pub fn non_negative(text: &str) -> Parsed<f64> {
    text.parse().ok().filter(|value| *value >= 0.0).ok_or_else(|| "expected a number, 0 or more".to_owned())
}

pub fn bytes(text: &str) -> Parsed<u64> {
    let lowercase = text.to_ascii_lowercase();
    let (number, unit) = lowercase.split_at(lowercase.find(['k', 'm', 'g', 't']).unwrap_or(lowercase.len()));
    let power =
        unit.chars().next().and_then(|prefix| "kmgt".find(prefix)).map_or(0, |index| index as u32 + 1);
    let base: u64 = match unit.get(1..) {
        None | Some("" | "i" | "ib") => 1024,
        Some("b") => 1000,
        _ => return Err("expected a size such as 64, 4KiB or 1GiB".to_owned()),
    };
    let number = if number.starts_with("0x") { number } else { number.trim_end_matches('b') };
    Ok(integer(number)?.saturating_mul(base.pow(power)))
}

fn dimensions(text: &str) -> Parsed<Vec<u64>> {
    let lengths = text.split([',', 'x', 'X']).map(integer).collect::<Parsed<Vec<u64>>>()?;
    if lengths.len() <= 3 { Ok(lengths) } else { Err("expected at most three numbers".to_owned()) }
}

fn saturated(length: u64) -> u32 {
    length.try_into().unwrap_or(u32::MAX)
}

pub fn groups(text: &str) -> Parsed<[u32; 3]> {
    let lengths = dimensions(text)?;
    Ok([0, 1, 2].map(|axis| lengths.get(axis).map_or(1, |&length| saturated(length))))
}

/// An axis that is left out is 0.
pub fn invocation(text: &str) -> Parsed<[u32; 3]> {
    let coordinates = text
        .trim_matches(['(', ')'])
        .split(',')
        .map(|part| word(part.trim()))
        .collect::<Parsed<Vec<u32>>>()?;
    let at = |axis: usize| coordinates.get(axis).copied().unwrap_or(0);
    if coordinates.len() <= 3 { Ok([0, 1, 2].map(at)) } else { Err("expected at most X,Y,Z".to_owned()) }
}

pub fn vertex(text: &str) -> Parsed<[u32; 3]> {
    if text.split(',').count() > 2 { Err("expected at most N,INSTANCE".to_owned()) } else { invocation(text) }
}

pub fn size(text: &str) -> Parsed<[u32; 2]> {
    let both: [u64; 2] = dimensions(text)?.try_into().map_err(|_| "expected WxH, such as 640x480")?;
    Ok(both.map(saturated))
}

/// One number, or a range whose ends may be left out.
pub fn range(text: &str) -> Parsed<Range<u32>> {
    let bound = |text: &str, default: u32| if text.is_empty() { Ok(default) } else { word(text) };
    let range = match text.trim().split_once("..") {
        Some((start, end)) => bound(start, 0)?..bound(end, u32::MAX)?,
        None => word(text)?..word(text)?.saturating_add(1),
    };
    if range.start > range.end { Err(format!("the range `{text}` runs backwards")) } else { Ok(range) }
}

#[cfg(has_layer)]
pub fn wide_range(text: &str) -> Parsed<Range<u64>> {
    let Range { start, end } = range(text)?;
    Ok(start.into()..if end == u32::MAX { u64::MAX } else { end.into() })
}

#[cfg(has_layer)]
pub fn pattern_and_file(text: &str) -> Parsed<(String, std::path::PathBuf)> {
    let parts = text.rsplit_once('=').filter(|(pattern, file)| !pattern.is_empty() && !file.is_empty());
    let (pattern, file) = parts.ok_or("expected PATTERN=FILE, where PATTERN is as in --shader")?;
    Ok((pattern.to_owned(), file.into()))
}

pub fn signed_range((start, end): (&str, &str)) -> Parsed<Range<i64>> {
    let bound = |text: &str| {
        text.trim().parse().map_err(|_| format!("a range has two whole numbers, and `{text}` is none"))
    };
    let range = bound(start)?..bound(end)?;
    if range.start > range.end {
        Err(format!("the range `{start}..{end}` runs backwards"))
    } else {
        Ok(range)
    }
}

pub fn filter(text: &str) -> Parsed<Filter> {
    let mut axes: [Option<Range<u32>>; 3] = Default::default();
    for (index, part) in text.split(',').map(str::trim).enumerate() {
        let own = (!part.is_empty() && part != "*").then(|| range(part)).transpose()?;
        *axes.get_mut(index).ok_or("expected at most X,Y,Z")? = own;
    }
    Ok(Filter::new(axes))
}

pub fn vertex_filter(text: &str) -> Parsed<Filter> {
    if text.split(',').count() > 2 { Err("expected at most N,INSTANCE".to_owned()) } else { filter(text) }
}

fn two_names(text: &str, separator: char) -> Option<(String, String)> {
    match Vec::from_iter(text.split(separator).map(str::trim))[..] {
        [first, second] if !first.is_empty() && !second.is_empty() => {
            Some((first.to_owned(), second.to_owned()))
        }
        _ => None,
    }
}

pub fn pair(text: &str) -> Parsed<(String, String)> {
    two_names(text, ',')
        .ok_or_else(|| "expected two names, such as now,next; give each pair a flag of its own".to_owned())
}

pub fn binding(text: &str) -> Parsed<(String, String)> {
    two_names(text, '=').ok_or_else(|| "expected NAME=SHARED; give each name a flag of its own".to_owned())
}

/// A file, after the number of the pass that it is for, if that is given.
pub fn replacement(text: &str) -> Result<(Option<usize>, std::path::PathBuf), String> {
    let numbered =
        text.split_once('=').and_then(|(pass, file)| Some((Some(pass.parse().ok()?), file.into())));
    Ok(numbered.unwrap_or((None, text.into())))
}

pub fn assignment(text: &str) -> Parsed<(String, String)> {
    let (name, value) = text.split_once('=').ok_or("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

pub fn length(text: &str) -> Parsed<(String, Vec<u64>)> {
    let (name, size) = assignment(text)?;
    match size.trim().to_ascii_lowercase().strip_prefix("cube:") {
        Some(side) => word(side).map(|side| (name, vec![side.into(), side.into(), 6])),
        None => Ok((name, dimensions(&size)?)),
    }
}

pub fn descriptor(text: &str) -> Parsed<(u32, u32)> {
    let (set, binding) = text.split_once('.').ok_or("expected SET.BINDING, such as 0.3")?;
    Ok((word(set)?, word(binding)?))
}

pub fn checks(text: &str) -> Parsed<Checks> {
    text.parse().map_err(|error: crate::Error| error.to_string())
}

pub fn pass_name(name: &str) -> Parsed<String> {
    let names: Vec<&str> = passes::PASSES.iter().map(|pass| pass.name).collect();
    match names.contains(&name.strip_prefix("nir_").unwrap_or(name)) {
        true => Ok(name.to_owned()),
        false => Err(error!(Usage, "there is no such pass").suggest(name, names).to_string()),
    }
}

/// A number, or one of Mesa's spellings of true and false.
pub fn level(text: &str) -> Parsed<u32> {
    match text.to_ascii_lowercase().as_str() {
        "" | "n" | "no" | "f" | "false" | "off" => Ok(0),
        "y" | "yes" | "t" | "true" | "on" => Ok(1),
        number => word(number),
    }
}
