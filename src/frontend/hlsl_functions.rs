//! What must be known of HLSL source before a compiler is called, such as a function's stage.

use crate::comments::code_of;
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

/// For the name of a scalar, a vector or a matrix, what follows its scalar: nothing, `3` or `2x3`.
pub fn numeric_shape(name: &str) -> Option<&str> {
    const SCALARS: &str = "bool int uint dword half float double min16float min16int min16uint \
        int16_t uint16_t int32_t uint32_t int64_t uint64_t float16_t float32_t float64_t";
    let is_shape =
        |rest: &&str| matches!(rest.as_bytes(), [] | [b'1'..=b'4'] | [b'1'..=b'4', b'x', b'1'..=b'4']);
    SCALARS.split(' ').filter_map(|scalar| name.strip_prefix(scalar)).find(is_shape)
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
}
