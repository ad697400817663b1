//! What must be known of HLSL source before a compiler is called, such as a function's stage.

use crate::ir::Stage;

/// The top level of a file, as far as it can be read with no preprocessor.
#[derive(Default)]
pub struct Outline {
    functions: Vec<Function>,
    /// Each one's name and body.
    structs: Vec<(String, String)>,
}

struct Function {
    name: String,
    returned: String,
    parameters: Vec<String>,
    semantic: String,
    /// Whether it has the attribute `shader`.
    is_marked: bool,
}

fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// Less comments, strings and directives. Each line keeps its number.
fn code_of(text: &str) -> String {
    let (mut code, mut rest) = (String::new(), text);
    while let Some(start) = rest.find(['/', '"', '#']) {
        let (before, from) = rest.split_at(start);
        let skipped = [("//", "\n"), ("/*", "*/"), ("\"", "\""), ("#", "\n"), ("/", "")]
            .into_iter()
            .find_map(|(opener, closer)| {
                Some(from.strip_prefix(opener)?.split_once(closer).map_or("", |(_, after)| after))
            });
        rest = skipped.unwrap_or_default();
        code.extend([before, " "]);
        code.extend(from[..from.len() - rest.len()].matches('\n'));
    }
    code + rest
}

/// The type and line of the first cast to one of the structs, or to an array, of anything but a literal zero.
pub fn nonzero_cast(text: &str, structs: &[String]) -> Option<(String, u32)> {
    const SCALARS: [&str; 6] = ["bool", "int", "uint", "half", "float", "double"];
    let code = code_of(text);
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    code.match_indices('(').find_map(|(at, _)| {
        let (before, rest) = (code[..at].trim_end(), &code[at + 1..]);
        let (inside, after) = rest.split_at(rest.find(['(', ')'])?);
        let operand = after.strip_prefix(')')?.trim_start().split(|c| !is_word(c) && c != '.').next()?;
        let (name, is_array) =
            inside.split_once('[').map_or((inside.trim(), false), |(name, _)| (name.trim(), true));
        // `float2x3` is of floats, and `half2` of halves.
        let is_numeric = SCALARS.contains(&name.trim_end_matches(|c: char| c.is_ascii_digit() || c == 'x'));
        let is_aggregate = structs.iter().any(|known| known == name) || (is_array && is_numeric);
        let is_a_call = before.ends_with(is_word) && words(before).next_back() != Some("return");
        let is_zero = operand.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0);
        (is_aggregate && !is_a_call && !is_zero)
            .then(|| (inside.trim().to_owned(), 1 + code[..at].matches('\n').count() as u32))
    })
}

impl Outline {
    pub fn of(text: &str) -> Self {
        let (mut outline, code) = (Self::default(), code_of(text));
        let (mut depth, mut start, mut opened) = (0usize, 0, 0);
        for (at, mark) in code.match_indices(['{', '}', ';']) {
            match (mark, depth) {
                ("{", 0) => (depth, opened) = (1, at),
                ("{", _) => depth += 1,
                ("}", 1) => {
                    outline.add(&code[start..opened], &code[opened..at]);
                    (depth, start) = (0, at + 1);
                }
                ("}", 2..) => depth -= 1,
                (_, 0) => start = at + 1,
                _ => {}
            }
        }
        outline
    }

    fn add(&mut self, mut head: &str, body: &str) {
        let mut is_marked = false;
        while let Some((attribute, after)) =
            head.trim_start().strip_prefix('[').and_then(|attribute| attribute.split_once(']'))
        {
            is_marked |= words(attribute).next() == Some("shader");
            head = after.trim_start_matches(']');
        }
        if let ["struct", name, ..] = Vec::from_iter(words(head))[..] {
            return self.structs.push((name.to_owned(), body.to_owned()));
        }
        let Some((before, (parameters, semantic))) =
            head.split_once('(').and_then(|(before, rest)| Some((before, rest.rsplit_once(')')?)))
        else {
            return;
        };
        if let [.., returned, name] = Vec::from_iter(words(before))[..] {
            let (parameters, semantic) =
                (parameters.split(',').map(str::to_owned).collect(), semantic.to_owned());
            self.functions.push(Function {
                name: name.to_owned(),
                returned: returned.to_owned(),
                parameters,
                semantic,
                is_marked,
            });
        }
    }

    pub fn struct_names(self) -> Vec<String> {
        self.structs.into_iter().map(|(name, _)| name).collect()
    }

    pub fn marked_entries(self) -> Vec<String> {
        self.functions
            .into_iter()
            .filter(|function| function.is_marked)
            .map(|function| function.name)
            .collect()
    }

    /// Vertex or fragment, if what the function gives shows that.
    pub fn stage_of(&self, name: &str) -> Option<Stage> {
        let function = self.functions.iter().find(|function| function.name == name)?;
        // Its struct may be declared in another file.
        let is_taken = |by: &Function| {
            by.parameters.iter().any(|parameter| words(parameter).any(|word| word == function.returned))
        };
        let is_a_struct = !["void", "float", "half", "int", "uint", "bool"]
            .iter()
            .any(|ty| function.returned.starts_with(ty));
        let feeds_pixels = is_a_struct
            && self.functions.iter().any(|other| self.gives(other, "sv_target") && is_taken(other));
        match () {
            _ if self.gives(function, "sv_target") => Some(Stage::Fragment),
            _ => (self.gives(function, "sv_position") || feeds_pixels).then_some(Stage::Vertex),
        }
    }

    /// Each function that has a stage, with it.
    pub fn stages(&self) -> Vec<String> {
        self.functions
            .iter()
            .filter_map(|Function { name, .. }| Some(format!("{name} ({})", self.stage_of(name)?)))
            .collect()
    }

    /// The vertex and the fragment function, if there is one of each and no `main`.
    #[cfg(feature = "cli")]
    pub fn draw(&self) -> Option<[String; 2]> {
        let names = || self.functions.iter().map(|function| &function.name);
        let only = |stage: Stage| match Vec::from_iter(
            names().filter(|name| self.stage_of(name) == Some(stage)),
        )[..]
        {
            [name] => Some(name.clone()),
            _ => None,
        };
        Some([only(Stage::Vertex)?, only(Stage::Fragment)?]).filter(|_| names().all(|name| name != "main"))
    }

    fn gives(&self, function: &Function, semantic: &str) -> bool {
        let is_output = |parameter: &&String| words(parameter).any(|word| word == "out");
        let outputs =
            function.parameters.iter().filter(is_output).chain([&function.returned, &function.semantic]);
        outputs.flat_map(|output| words(output)).any(|word| {
            let body = self.structs.iter().find(|(name, _)| name == word).map_or(word, |(_, body)| body);
            body.to_ascii_lowercase().contains(semantic)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_function_gives_decides_its_stage() {
        let outline = Outline::of(
            "struct Corner { float4 clip : SV_POSITION; /* } SV_Target */ };
            cbuffer Frame : register(b0) { float4x4 view; };
            [shader(\"vertex\")] Corner place(float3 p : POSITION) { if (p.x > 1 / 2) { } return (Corner)0; }
            void bare(uint id : SV_VertexID, out float4 clip : SV_Position) {}
            Elsewhere included(float3 p : POSITION) {}
            float4 shade(Corner corner, Elsewhere more) : SV_Target0 { return 1; } // float4 not_this() {
            float4 helper(float4 clip : SV_Position) { return clip; }",
        );
        let stages =
            ["place", "bare", "included", "shade", "helper", "absent"].map(|name| outline.stage_of(name));
        let (vertex, fragment) = (Some(Stage::Vertex), Some(Stage::Fragment));
        assert_eq!(stages, [vertex, vertex, vertex, fragment, None, None]);
        assert_eq!(outline.marked_entries(), ["place"]);
    }

    #[test]
    fn a_cast_to_a_struct_or_an_array_is_found_unless_it_is_of_zero() {
        let find = |text: &str| nonzero_cast(text, &["S".to_owned()]).map(|(_, line)| line);
        assert_eq!(find("S a = (S)0, b = ( S ) 0.0f; /* (S)1 */ uint n = sizeof(S) + (uint)1;"), None);
        assert_eq!(find("// one\n/* two\n */ S a = (S)0.5;"), Some(3));
        assert_eq!(find("S f(float x) { return (S)(x); }"), Some(1));
        assert_eq!(find("x = (a[1]) + (float2[2])0;\ny = (float2[2])3;"), Some(2));
    }
}
