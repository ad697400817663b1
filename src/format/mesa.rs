//! Mesa's serialized format table, and the hash that is taken over it.

use super::parse::{Directive, Token, tokens};
use super::{ArgType, Format, Part, Registry, Scalar};
use crate::Result;
use crate::diagnostic::{ensure, error};

pub fn write<'a>(formats: impl IntoIterator<Item = &'a Format, IntoIter: ExactSizeIterator>) -> Vec<u8> {
    let formats = formats.into_iter();
    let mut table = (formats.len() as u32).to_le_bytes().to_vec();
    for format in formats {
        let hidden = std::iter::repeat_n(4, format.hidden_words() as usize);
        let sizes: Vec<u32> = format.args.iter().map(|arg| arg.size).chain(hidden).collect();
        table.resize(table.len().next_multiple_of(4), 0);
        let counts = [sizes.len() as u32, format.strings.len() as u32];
        table.extend(counts.iter().chain(&sizes).flat_map(|word| word.to_le_bytes()));
        table.extend(&format.strings);
    }
    table
}

pub fn hash(format: &Format) -> u32 {
    xxhash_rust::xxh32::xxh32(&write([format]), 0).max(1)
}

struct BlobReader<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl<'a> BlobReader<'a> {
    fn take(&mut self, length: u32) -> Result<&'a [u8]> {
        let taken =
            self.bytes.get(self.at..).and_then(|rest| rest.get(..length as usize)).ok_or_else(|| {
                error!(Malformed, "not a format registry, or a Mesa table that is cut at offset {}", self.at)
            })?;
        self.at += taken.len();
        Ok(taken)
    }

    fn word(&mut self) -> Result<u32> {
        self.at = self.at.next_multiple_of(4);
        Ok(Scalar::U32.load_bits(self.take(4)?) as u32)
    }

    fn format(&mut self) -> Result<Format> {
        let (arg_count, string_bytes) = (self.word()?, self.word()?);
        let sizes = (0..arg_count).map(|_| self.word()).collect::<Result<Vec<u32>>>()?;
        let strings = self.take(string_bytes)?.to_vec();
        ensure!(
            strings.last() == Some(&0),
            Malformed,
            "the Mesa table's string at offset {} has no end",
            self.at
        );
        let mut format = Format { strings, ..Format::new(b"", None) };
        format.args = infer_all(format.text(), sizes);
        format.check_limits()?;
        Ok(format)
    }
}

pub fn read(bytes: &[u8]) -> Result<Registry> {
    let mut reader = BlobReader { bytes, at: 0 };
    let mut registry = Registry::default();
    registry.from_mesa = true;
    let mut hashes = Vec::new();
    for _ in 0..reader.word()? {
        let format = reader.format()?;
        let id = hash(&format);
        registry.insert(id, format)?;
        hashes.push(id);
    }
    ensure!(
        bytes[reader.at..].iter().all(|&byte| byte == 0),
        Malformed,
        "not a format registry: a Mesa table would end at offset {}",
        reader.at
    );
    for (index, hash) in (1..).zip(hashes) {
        let place = registry.place_of(hash).expect("it has been inserted");
        ensure!(
            registry.place_of(index).is_none_or(|other| other == place),
            Malformed,
            "id {index} is both an index and a hash"
        );
        registry.places.insert(index, place);
    }
    Ok(registry)
}

/// The format as one who had only its table would take it.
pub fn with_inferred_types(format: &Format) -> Format {
    Format { args: infer_all(format.text(), format.args.iter().map(|arg| arg.size)), ..format.clone() }
}

fn infer_all(text: &[u8], sizes: impl IntoIterator<Item = u32>) -> Vec<ArgType> {
    let mut directives = directives_by_argument(text).into_iter();
    sizes.into_iter().map(|size| infer(directives.next().flatten(), size)).collect()
}

/// The directive that prints each argument; none for the argument of a `*`.
fn directives_by_argument(text: &[u8]) -> Vec<Option<Directive>> {
    let directives = tokens(text).filter_map(|token| match token {
        Token::Directive(_, directive) => Some(directive),
        _ => None,
    });
    directives.flat_map(|one| std::iter::repeat_n(None, one.star_count()).chain([Some(one)])).collect()
}

/// The table has no types, so they come from the conversion and the size.
fn infer(directive: Option<Directive>, size: u32) -> ArgType {
    let conversion = directive.map_or(b'd', |directive| directive.spec.conversion.to_ascii_lowercase());
    let count = directive.and_then(|directive| directive.vector).unwrap_or(1);
    let slots = if count == 3 && !size.is_multiple_of(3) { 4 } else { count };
    let bits = if size.is_multiple_of(slots) { (size / slots).saturating_mul(8) } else { 0 };
    let scalar = match conversion {
        b's' => (count == 1 && size >= 4).then_some(Scalar::Str),
        b'f' | b'e' | b'g' | b'a' => Scalar::float(bits),
        _ => Scalar::int(bits, matches!(conversion, b'd' | b'i')),
    };
    ArgType { parts: scalar.map(|scalar| Part { scalar, count: count as u8 }).into_iter().collect(), size }
}
