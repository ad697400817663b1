//! A format compiled for rendering: one step a scalar, with every decision made beforehand.

use super::digits::{LONGEST_COPY, Sink, WINDOW, Window};
use super::parse::{Directive, Piece, Placed, Spec, bind};
use super::quick::Shortcut;
use super::types::sign_extend;
use super::{Cell, Format, Scalar, float, integer};
use crate::limits;

/// Text, held inline when it is short enough for one fixed-size copy.
#[derive(Debug, PartialEq)]
pub enum Literal {
    Short([u8; LONGEST_COPY], u8),
    Long(Box<[u8]>),
}

impl Literal {
    pub fn new(text: &[u8]) -> Self {
        let mut short = [0; LONGEST_COPY];
        match short.get_mut(..text.len()) {
            Some(room) => room.copy_from_slice(text),
            None => return Self::Long(text.into()),
        }
        Self::Short(short, text.len() as u8)
    }

    #[inline(always)]
    fn short(&self) -> Option<(&[u8; LONGEST_COPY], usize)> {
        if let Self::Short(bytes, length) = self { Some((bytes, usize::from(*length))) } else { None }
    }

    /// None if it is long.
    #[inline(always)]
    pub fn write_short(&self, out: &mut Window) -> Option<()> {
        self.short().map(|(bytes, length)| out.push_prefix(bytes, length))
    }

    #[inline(always)]
    pub fn write(&self, out: &mut Vec<u8>) {
        match self {
            Self::Short(bytes, length) => out.push_prefix(bytes, usize::from(*length)),
            Self::Long(bytes) => out.extend_from_slice(bytes),
        }
    }
}

#[derive(Debug, PartialEq)]
struct TemplateStep {
    before: Literal,
    shortcut: Option<Shortcut>,
    cell: Cell,
    spec: Spec,
    narrow: Option<u32>,
    star_width: Option<Cell>,
    star_precision: Option<Cell>,
}

/// What a step needs for its shortcut, with nothing left to test.
#[derive(Debug, PartialEq)]
struct QuickStep {
    before: [u8; LONGEST_COPY],
    before_length: u8,
    /// In the record, in words.
    index: u32,
    shortcut: Shortcut,
}

/// Equal templates give the same text for every record.
#[derive(Debug, PartialEq)]
pub struct Template {
    steps: Vec<TemplateStep>,
    end: Literal,
    /// None unless every step has a shortcut and the whole message fits in a window.
    quick_steps: Option<Vec<QuickStep>>,
}

impl Template {
    pub fn new(format: &Format, separator: &[u8]) -> Self {
        Self::spelled(format, separator, Literal::new)
    }

    /// With `spell` applied to all the text around the values.
    pub fn spelled(format: &Format, separator: &[u8], spell: impl Fn(&[u8]) -> Literal) -> Self {
        let mut steps = Vec::new();
        let mut text = Vec::new();
        for piece in bind(format).0 {
            match piece {
                Piece::Text(written) | Piece::Malformed(written) | Piece::Starved(written) => {
                    text.extend(written)
                }
                Piece::Field { written, value: (arg, _), .. } if arg.parts.is_empty() => text.extend(written),
                Piece::Field { mut directive, stars, value: (arg, offset), .. } => {
                    let wide = |scalar: Scalar| matches!(scalar, Scalar::I64 | Scalar::U64 | Scalar::Pointer);
                    if directive.followed_by_l && arg.parts.iter().all(|part| wide(part.scalar)) {
                        (directive.spec.conversion, directive.followed_by_l) = (b'x', false);
                    }
                    for (index, cell) in arg.cells(offset).enumerate() {
                        if index > 0 {
                            text.extend(separator);
                        }
                        steps.push(TemplateStep::new(
                            spell(&std::mem::take(&mut text)),
                            &directive,
                            &stars,
                            cell,
                        ));
                    }
                    text.extend(directive.followed_by_l.then_some(b'l'));
                }
            }
        }
        let end = spell(&text);
        let most = |step: &TemplateStep| Some(step.before.short()?.1 + step.shortcut?.longest());
        let longest: Option<usize> =
            steps.iter().map(most).chain([end.short().map(|(_, length)| length)]).sum();
        let fits = longest.is_some_and(|longest| longest < WINDOW);
        let quick_steps = fits.then(|| steps.iter().map(TemplateStep::quick).collect()).flatten();
        Self { steps, end, quick_steps }
    }

    /// Appends the message. `record` must be a whole record of `format`, id included.
    #[inline]
    pub fn render(&self, format: &Format, record: &[u8], out: &mut Vec<u8>) {
        let quickly =
            |steps: &[QuickStep]| Window::append(out, |window| self.render_quickly(steps, record, window));
        if self.quick_steps.as_deref().and_then(quickly).is_none() {
            self.render_fully(format, record, out);
        }
    }

    /// Whether no value can give any text but a number's.
    #[cfg(feature = "cli")]
    pub fn has_numbers_alone(&self) -> bool {
        self.steps.iter().all(|step| !b"sc".contains(&step.spec.conversion))
    }

    /// None if a value is too large for its shortcut.
    #[inline(always)]
    fn render_quickly(&self, steps: &[QuickStep], record: &[u8], mut window: Window) -> Option<usize> {
        let words = record.as_chunks().0;
        for step in steps {
            window.push_prefix(&step.before, step.before_length.into());
            step.shortcut.write(u32::from_le_bytes(*words.get(step.index as usize)?), &mut window)?;
        }
        self.end.write_short(&mut window).map(|()| window.finish())
    }

    #[inline(never)]
    fn render_fully(&self, format: &Format, record: &[u8], out: &mut Vec<u8>) {
        for step in &self.steps {
            step.before.write(out);
            let quickly =
                |mut window: Window| step.take_shortcut(record, &mut window).map(|()| window.finish());
            if step.shortcut.is_none() || Window::append(out, quickly).is_none() {
                step.write(format, record, out);
            }
        }
        self.end.write(out);
    }
}

impl TemplateStep {
    fn new(before: Literal, directive: &Directive, stars: &[Placed], mut cell: Cell) -> Self {
        let mut stars = stars.iter().map(|(arg, offset)| arg.cells(*offset).next());
        let star_width = directive.star_width.then(|| stars.next()).flatten().flatten();
        let star_precision = stars.next().flatten();
        let mut spec = directive.spec;
        spec.conversion = conversion_for(spec.conversion, cell.scalar);
        let is_float_conversion = b"fega".contains(&spec.conversion.to_ascii_lowercase());
        if !is_float_conversion && matches!(cell.scalar, Scalar::I32 | Scalar::Bool) {
            // These print alike, and one spelling lets equal templates compare equal.
            cell.scalar = Scalar::U32;
        }
        let narrow = directive.narrow.filter(|_| !cell.scalar.is_float() && spec.conversion != b'p');
        let shortcut =
            Shortcut::new(cell.scalar, &spec).filter(|_| directive.star_count() == 0 && narrow.is_none());
        Self { before, shortcut, cell, spec, narrow, star_width, star_precision }
    }

    fn quick(&self) -> Option<QuickStep> {
        let (&before, length) = self.before.short()?;
        let index = self.cell.offset.is_multiple_of(4).then_some(self.cell.offset / 4)?;
        Some(QuickStep { before, before_length: length as u8, index, shortcut: self.shortcut? })
    }

    #[inline(always)]
    fn take_shortcut(&self, record: &[u8], out: &mut Window) -> Option<()> {
        let word = u32::from_le_bytes(*record[self.cell.offset as usize..].first_chunk()?);
        self.shortcut.as_ref()?.write(word, out)
    }

    #[inline(never)]
    fn write(&self, format: &Format, record: &[u8], out: &mut Vec<u8>) {
        let load = |cell: Cell| cell.scalar.load_bits(&record[cell.offset as usize..]);
        let limit = f64::from(limits::FIELD_WIDTH);
        let star = |cell: Cell| cell.scalar.number(load(cell)).to_f64().clamp(-limit, limit) as i32;
        let mut spec = self.spec;
        if let Some(width) = self.star_width.map(star) {
            spec.flags.left |= width < 0;
            spec.width = width.unsigned_abs();
        }
        if let Some(precision) = self.star_precision.map(star) {
            spec.precision = precision.try_into().ok();
        }

        let (scalar, bits, start) = (self.cell.scalar, load(self.cell), out.len());
        match spec.conversion.to_ascii_lowercase() {
            b'f' | b'e' | b'g' | b'a' => float::write(out, &spec, scalar.number(bits).to_f64()),
            b'c' => {
                out.push(bits as u8);
                spec.pad(out, start, None);
            }
            b's' => {
                // Only the low word counts, so the 4-byte offsets of a 32-bit Mesa table read too.
                let text = format.string_at(bits & u64::from(u32::MAX));
                out.extend(text.iter().take(spec.precision.map_or(usize::MAX, |most| most as usize)));
                spec.pad(out, start, None);
            }
            b'd' | b'i' => {
                // C promotes a small unsigned value to a positive int before any narrowing.
                let promoted = if scalar.is_signed() { scalar.bits() } else { scalar.bits().max(32) };
                let value = sign_extend(bits, self.narrow.unwrap_or(64).min(promoted));
                integer::write(out, &spec, value < 0, value.unsigned_abs());
            }
            _ => integer::write(out, &spec, false, bits & (u64::MAX >> (64 - self.narrow.unwrap_or(64)))),
        }
    }
}

/// The conversion that is really applied, so that a mismatched value still shows.
fn conversion_for(written: u8, scalar: Scalar) -> u8 {
    match written {
        _ if scalar == Scalar::Str => b's',
        b'd' | b'i' | b'u' | b'c' | b's' | b'p' if scalar.is_float() => b'g',
        b's' if scalar == Scalar::Pointer => b'p',
        b's' if scalar.is_signed() => b'd',
        b's' => b'u',
        _ => written,
    }
}
