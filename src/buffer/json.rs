//! A message as a line of JSON, written from a template of its format.

use serde::Serialize;

use super::Message;
use super::layout::word;
use crate::format::{
    Cell, Format, Literal, Number, Scalar, Sink, Tag, Template, WINDOW, Window, push_decimal,
};

/// A sign, `0.00000` and nine digits.
const LONGEST_WORD: usize = 17;

/// What the lines of one format have in common.
#[derive(Debug)]
pub(super) struct JsonTemplate {
    /// That of the text, escaped already. None if a value may need an escape.
    text: Option<Template>,
    /// Each scalar of the arguments, with the text before it.
    scalars: Vec<(Literal, Cell)>,
    after_arguments: Literal,
    end: Literal,
    has_strings: bool,
    /// Whether the arguments are a few plain words, which fit in a window.
    is_quick: bool,
}

impl JsonTemplate {
    fn new(format: &Format, separator: &[u8]) -> Self {
        let escape = |text: &[u8]| {
            let mut quoted: Vec<u8> = Vec::new();
            push_value(&String::from_utf8_lossy(text), &mut quoted);
            Literal::new(&quoted[1..quoted.len() - 1])
        };
        // Otherwise a character may be whole only in the message.
        let is_utf8 = str::from_utf8(&format.strings).is_ok();
        let escaped =
            is_utf8.then(|| Template::spelled(format, separator, escape)).filter(Template::has_numbers_alone);

        let (mut scalars, mut text, mut longest) = (Vec::new(), b",\"args\":[".to_vec(), 0);
        for (index, (arg, offset)) in format.placed_args().enumerate() {
            let is_composite = arg.scalar_count() != 1;
            text.extend((index > 0).then_some(b',').into_iter().chain(is_composite.then_some(b'[')));
            for (index, cell) in arg.cells(offset).enumerate() {
                text.extend((index > 0).then_some(b','));
                longest += text.len() + LONGEST_WORD;
                scalars.push((Literal::new(&std::mem::take(&mut text)), cell));
            }
            text.extend(is_composite.then_some(b']'));
        }
        text.push(b']');

        // Inside a program, line 0 stands beside a module's name for a call that has no line.
        let has_a_line = |&line: &u32| line != 0 || !matches!(format.tag, Tag::Staged { .. });
        let (location, mut end) = (format.location.as_ref(), b",\"file\":".to_vec());
        push_value(&location.map(|at| &at.file), &mut end);
        end.extend(b",\"line\":");
        push_value(&location.map(|at| at.line).filter(has_a_line), &mut end);
        end.extend(b"}\n");
        let has_strings = scalars.iter().any(|(_, cell)| cell.scalar == Scalar::Str);
        let is_a_word =
            |(_, cell): &(Literal, Cell)| matches!(cell.scalar, Scalar::U32 | Scalar::I32 | Scalar::F32);
        Self {
            is_quick: longest + text.len() < WINDOW && scalars.iter().all(is_a_word),
            text: escaped,
            scalars,
            after_arguments: Literal::new(&text),
            end: Literal::new(&end),
            has_strings,
        }
    }
}

fn push_value(value: &impl Serialize, out: &mut Vec<u8>) {
    crate::json::write(out, value).expect("a Vec takes any write");
}

impl Message<'_> {
    /// `start` is the line's beginning, up to the key of the text.
    #[inline]
    pub(crate) fn push_json<const N: usize>(&self, start: &[u8; N], out: &mut Vec<u8>) {
        let template =
            self.entry.json.get_or_init(|| Box::new(JsonTemplate::new(self.entry.format, self.separator)));
        out.extend_from_slice(start);
        match &template.text {
            Some(text) => {
                out.push(b'"');
                text.render(self.entry.format, self.record, out);
                out.push(b'"');
            }
            None => push_value(&self.to_string(), out),
        }
        self.push_arguments(template, out);
        let (step, pass) = (self.step(), self.pass());
        if step.or(pass).is_some() {
            for (key, number) in [(b",\"step\":", step), (b",\"pass\":", pass)] {
                out.extend_from_slice(key);
                push_decimal(out, number.unwrap_or(0).into());
            }
        }
        if let Some(stage) = self.stage() {
            out.extend_from_slice(b",\"stage\":");
            push_value(&stage.name(), out);
        }
        match self.invocation() {
            Some([x, 0, 0]) => {
                out.extend_from_slice(b",\"invocation\":[");
                push_decimal(out, x.into());
                out.extend_from_slice(b",0,0]");
            }
            Some([x, y, z]) => {
                out.extend_from_slice(b",\"invocation\":[");
                for (coordinate, after) in [(x, b','), (y, b','), (z, b']')] {
                    push_decimal(out, coordinate.into());
                    out.push(after);
                }
            }
            None => out.extend_from_slice(b",\"invocation\":null"),
        }
        template.end.write(out);
    }

    #[inline]
    fn push_arguments(&self, template: &JsonTemplate, out: &mut Vec<u8>) {
        if template.is_quick && Window::append(out, |window| self.write_words(template, window)).is_some() {
            return;
        }
        if template.has_strings {
            out.extend_from_slice(b",\"args\":");
            return push_value(&self.arguments(), out);
        }
        for (before, Cell { offset, scalar }) in &template.scalars {
            before.write(out);
            match scalar.number(scalar.load_bits(&self.record[*offset as usize..])) {
                Number::Uint(whole) => push_decimal(out, whole),
                number => push_value(&number, out),
            }
        }
        template.after_arguments.write(out);
    }

    /// None for a float that JSON lacks.
    #[inline(always)]
    fn write_words(&self, template: &JsonTemplate, mut out: Window) -> Option<usize> {
        for (before, Cell { offset, scalar }) in &template.scalars {
            before.write_short(&mut out)?;
            let word = word(self.record, *offset as usize);
            match scalar {
                Scalar::U32 => push_decimal(&mut out, word.into()),
                Scalar::I32 => {
                    out.push_prefix(b"-", (word >> 31) as usize);
                    push_decimal(&mut out, word.cast_signed().unsigned_abs().into());
                }
                _ => {
                    let value = Some(f32::from_bits(word)).filter(|value| value.is_finite())?;
                    out.push(zmij::Buffer::new().format_finite(value).as_bytes());
                }
            }
        }
        template.after_arguments.write_short(&mut out).map(|()| out.finish())
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::format::Registry;

    #[test]
    fn a_line_is_what_serde_makes_of_the_text_and_the_arguments() {
        let types = [&["u32", "i32", "f32"][..], &["f32"; 6], &["f32x2", "u64", "bool"], &["i32"; 9]];
        let mut random = fastrand::Rng::with_seed(1);
        for (types, text) in
            types.into_iter().zip(["\"%u\"\t%d \u{1b}\\ é %f\n", "%g %e", "%v2f %lu %d", "%c"])
        {
            let size = |ty: &str| if matches!(ty, "f32x2" | "u64") { 8 } else { 4 };
            let args = Vec::from_iter(types.iter().map(|ty| json!({"type": ty, "size": size(ty)})));
            let file = json!({"version": 1, "formats": [{"id": 1, "format": text, "args": args}]});
            let formats = Registry::from_bytes(file.to_string().as_bytes()).unwrap();
            for _ in 0..2000 {
                let words = types.iter().map(|ty| size(ty) / 4).sum();
                let record = Vec::from_iter([1].into_iter().chain((0..words).map(|_| random.u32(..))));
                let (log, _) =
                    crate::buffer::decode_records(bytemuck::cast_slice(&record), &formats).unwrap();
                let (message, mut line) = (log.messages().next().unwrap(), Vec::new());
                message.push_json(b"", &mut line);
                let (text, args) = (
                    crate::json::pretty(&message.to_string()),
                    serde_json::to_string(&message.arguments()).unwrap(),
                );
                let text = text.trim_end();
                let wanted =
                    format!("{text},\"args\":{args},\"invocation\":null,\"file\":null,\"line\":null}}\n");
                assert_eq!(String::from_utf8(line).unwrap(), wanted);
            }
        }
    }

    #[test]
    fn the_longest_arguments_and_a_character_around_an_empty_value_stay_whole() {
        let mut args = vec![json!({"type": "u32", "size": 4}), json!({"type": "f32x6", "size": 24})];
        args.extend(vec![json!({"type": "", "size": 0}); 5]);
        let file = json!({"version": 1, "formats": [{"id": 1, "format": b"\xc3%.0u\xa9", "args": args}]});
        let formats = Registry::from_bytes(file.to_string().as_bytes()).unwrap();
        let record = [&[1, 0][..], &[(-1.2345678e12f32).to_bits(); 6]].concat();
        let (log, _) = crate::buffer::decode_records(bytemuck::cast_slice(&record), &formats).unwrap();
        let mut line = Vec::new();
        log.messages().next().unwrap().push_json(br#"{"text":"#, &mut line);
        let line: serde_json::Value = serde_json::from_slice(&line).unwrap();
        assert_eq!(line["text"], "é");
        assert_eq!(line["args"], json!([0, vec![-1.2345678e12; 6], [], [], [], [], []]));
    }
}
