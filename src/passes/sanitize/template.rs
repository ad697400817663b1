//! A site's text, with gaps for the values that a shader reports.

use crate::buffer::layout::WORD_BYTES;
use crate::format::{Number, Part};
use crate::passes::place_name::COMPONENTS;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct MessageTemplate {
    /// Before, between and after the values.
    pieces: Vec<String>,
    values: Vec<Gap>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Gap {
    Value(Part),
    /// A word with a bit for some of so many components. It is shown as a swizzle, unless it has all.
    Components(u32),
}

impl Gap {
    fn words(&self) -> u32 {
        if let Self::Value(part) = self { part.size().div_ceil(WORD_BYTES) } else { 1 }
    }

    fn show(&self, words: &[u32]) -> String {
        let part = match *self {
            Self::Value(part) => part,
            Self::Components(count) if words[0].count_ones() == count => return String::new(),
            Self::Components(_) => {
                let chosen = COMPONENTS.iter().zip(0..).filter(|(_, bit)| words[0] >> bit & 1 != 0);
                return ".".to_owned() + &String::from_iter(chosen.map(|(name, _)| *name));
            }
        };
        let scalars = bytemuck::cast_slice::<u32, u8>(words).chunks(part.scalar.size() as usize);
        let numbers = scalars.take(part.count.into()).map(|bytes| part.scalar.load_bits(bytes));
        let numbers: Vec<String> = numbers.map(|bits| show(part.scalar.number(bits))).collect();
        if part.count == 1 { numbers.concat() } else { format!("({})", numbers.join(", ")) }
    }
}

impl Default for MessageTemplate {
    fn default() -> Self {
        Self { pieces: vec![String::new()], values: Vec::new() }
    }
}

impl MessageTemplate {
    pub fn push_text(&mut self, text: &str) {
        self.pieces.last_mut().expect("there is a piece after the last value").push_str(text);
    }

    pub fn push_gap(&mut self, gap: Gap) {
        self.values.push(gap);
        self.pieces.push(String::new());
    }

    /// How many its values take.
    pub fn words(&self) -> u32 {
        self.values.iter().map(Gap::words).sum()
    }

    /// `words` hold the values as a log's record would. None if there are too few.
    pub fn render(&self, mut words: &[u32]) -> Option<String> {
        let mut shown: Vec<String> = Vec::new();
        for gap in &self.values {
            shown.push(gap.show(words.split_off(..gap.words() as usize)?));
        }
        Some(interleave(&self.pieces, shown))
    }
}

pub fn interleave(pieces: &[String], between: impl IntoIterator<Item = String>) -> String {
    let mut between = between.into_iter();
    pieces.iter().map(|piece| piece.clone() + &between.next().unwrap_or_default()).collect()
}

fn show(number: Number) -> String {
    match number {
        Number::Int(value) => value.to_string(),
        Number::Uint(value) => value.to_string(),
        Number::Float(value) => show_float(value.into(), format!("{value:?}")),
        Number::Double(value) => show_float(value, format!("{value:?}")),
    }
}

/// Six digits hide the last bits, in which drivers differ. Near a whole number those bits may be
/// the very fault, as in `acos(1.0000001)`, so there it is shown in full.
fn show_float(value: f64, in_full: String) -> String {
    let rounded: f64 = format!("{value:.5e}").parse().unwrap_or(value);
    let hides_an_edge = rounded.fract() == 0.0 && rounded.abs() < 1e20;
    // The shortest digits of 2^31 are 2147483600, which would seem to fit an int.
    let is_whole = value.fract() == 0.0 && value.abs() < 1e10;
    let text = match hides_an_edge {
        true if is_whole => format!("{value:.0}"),
        true => in_full,
        false => format!("{rounded:?}"),
    };
    text.trim_end_matches(".0").to_lowercase()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_float_has_six_digits_unless_they_would_make_it_whole() {
        let values = [0.1, 1.0 / 3.0, -5.0, 1.000_000_1, 4_294_967_296.0, 3e38, f32::NEG_INFINITY, -f32::NAN];
        assert_eq!(
            values.map(|value| show(Number::Float(value))),
            ["0.1", "0.333333", "-5", "1.0000001", "4294967296", "3e38", "-inf", "nan"]
        );
    }
}
