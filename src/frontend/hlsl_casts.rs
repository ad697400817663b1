//! In HLSL `(Light)1` sets every member, and in Slang only the first. So it is with an array.
//!
//! slangc has no diagnostic for that. So the casts to such types are found in its preprocessor's output, and
//! a probe then asks its type checker which of them cast a scalar.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::hlsl_functions::numeric_shape;

/// A call draws a warning only if its argument is a scalar.
const PROBE: &str = "T vkprintf_probe<T>(T x) { return x; }
[deprecated(\"\")] T vkprintf_probe<T : __BuiltinType>(T x) { return x; }\n";

/// The casts to a struct or an array, of anything but a literal zero.
pub struct Casts<'a> {
    tokens: Vec<&'a str>,
    found: Vec<Cast>,
}

/// As positions among the tokens.
struct Cast {
    start: usize,
    operand: Range<usize>,
}

impl<'a> Casts<'a> {
    /// `preprocessed` has white space between all its tokens, as that of `slangc -E` has.
    pub fn find(preprocessed: &'a str) -> Self {
        let tokens = tokens_of(preprocessed);
        let code = Code { aggregates: aggregate_names(&tokens), tokens: &tokens };
        let found = (0..tokens.len()).filter_map(|start| code.cast_at(start)).collect();
        Self { tokens, found }
    }

    /// The shader, with each operand passed through the probe. None if there is nothing to ask.
    pub fn probe(&self) -> Option<String> {
        self.found.first()?;
        let mut pieces: Vec<String> = self.tokens.iter().map(|&token| token.to_owned()).collect();
        for (index, Cast { operand, .. }) in self.found.iter().enumerate() {
            // The call's name has a file to itself, so no other diagnostic names that file.
            let call = format!("\n#line 1 \"{}\"\nvkprintf_probe\n#line 1 \"rest\"\n(", file_of(index));
            pieces[operand.start].insert_str(0, &call);
            pieces[operand.end - 1].push(')');
        }
        Some(format!("{PROBE}{}", pieces.join(" ")))
    }

    /// The first cast of a scalar, with no white space, given what slangc has said of the probe.
    pub fn first_of_a_scalar(&self, said: &str) -> Option<String> {
        let (_, cast) = self.found.iter().enumerate().find(|(index, _)| said.contains(&file_of(*index)))?;
        Some(self.tokens[cast.start..cast.operand.end].concat())
    }
}

fn file_of(cast: usize) -> String {
    format!("vkprintf_cast_{cast}.probe")
}

fn tokens_of(text: &str) -> Vec<&str> {
    let (mut is_quoted, mut is_escaped) = (false, false);
    let ends_a_token = move |c: char| {
        is_quoted ^= c == '"' && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        c.is_whitespace() && !is_quoted
    };
    text.split(ends_a_token).filter(|token| !token.is_empty()).collect()
}

fn is_word(token: &str) -> bool {
    token.starts_with(|c: char| c.is_alphanumeric() || c == '_')
}

/// The position after the bracket that closes the one at `start`.
fn after_group(tokens: &[&str], start: usize) -> Option<usize> {
    let mut depth = 0;
    let closes = |token: &&str| {
        depth += i32::from(["(", "[", "{"].contains(token)) - i32::from([")", "]", "}"].contains(token));
        depth == 0
    };
    Some(start + tokens[start..].iter().position(closes)? + 1)
}

/// Of structs, and of the aliases of structs and arrays, in any scope.
fn aggregate_names<'a>(tokens: &[&'a str]) -> FxHashSet<&'a str> {
    let mut names = FxHashSet::default();
    for (at, &keyword) in tokens.iter().enumerate() {
        match keyword {
            "struct" | "class" => names.extend(tokens.get(at + 1).filter(|name| is_word(name))),
            "typedef" | "using" | "typealias" => {
                let words = outline_of_statement(tokens, at + 1);
                let is_aggregate = |word: &&str| ["{", "["].contains(word) || names.contains(word);
                if words.iter().any(is_aggregate) {
                    let is_declared = |pair: &&[&str]| [";", ",", "[", "="].contains(&pair[1]);
                    let declared = words.windows(2).filter(is_declared).map(|pair| pair[0]);
                    names.extend(declared.filter(|name| is_word(name) && numeric_shape(name).is_none()));
                }
            }
            _ => {}
        }
    }
    names
}

/// Its tokens up to the semicolon, with only the opening bracket of each group.
fn outline_of_statement<'a>(tokens: &[&'a str], start: usize) -> Vec<&'a str> {
    let next = |&at: &usize| after_group(tokens, at).filter(|_| tokens[at] != ";");
    std::iter::successors(Some(start), next).map_while(|at| tokens.get(at).copied()).collect()
}

struct Code<'a> {
    tokens: &'a [&'a str],
    aggregates: FxHashSet<&'a str>,
}

impl Code<'_> {
    fn cast_at(&self, start: usize) -> Option<Cast> {
        let before = self.tokens[..start].last();
        let is_a_call = before.is_some_and(|word| is_word(word) && *word != "return");
        let (is_aggregate, after) = self.type_at(start).filter(|_| !is_a_call)?;
        let operand = after..is_aggregate.then(|| self.after_operand(after))??;
        (!is_zero(&self.tokens[operand.clone()])).then_some(Cast { start, operand })
    }

    /// For a type in parentheses: whether it is a struct or an array, and the position after it.
    fn type_at(&self, start: usize) -> Option<(bool, usize)> {
        let ["(", rest @ ..] = self.tokens.get(start..)? else { return None };
        let mut rest = rest;
        while let ["const" | "struct" | "::", later @ ..] | [_, "::", later @ ..] = rest {
            rest = later;
        }
        let is_named = self.aggregates.contains(rest.first()?);
        if !is_named {
            numeric_shape(rest[0])?;
        }
        let after_name = self.tokens.len() - rest.len() + 1;
        let mut at = after_name;
        while self.tokens.get(at) == Some(&"[") {
            at = after_group(self.tokens, at)?;
        }
        (self.tokens.get(at) == Some(&")")).then_some((is_named || at > after_name, at + 1))
    }

    /// The position after the unary expression at `at`.
    fn after_operand(&self, mut at: usize) -> Option<usize> {
        loop {
            at = match (*self.tokens.get(at)?, self.type_at(at)) {
                (_, Some((_, after))) => after,
                ("+" | "-" | "!" | "~" | "++" | "--" | "::", _) => at + 1,
                (first, _) if first == "(" || is_word(first.trim_start_matches('.')) => break,
                _ => return None,
            };
        }
        at = after_group(self.tokens, at)?;
        loop {
            at = match self.tokens[at..] {
                ["(" | "[", ..] => after_group(self.tokens, at)?,
                ["." | "::", _, ..] => at + 2,
                ["<", _, ">", "(", ..] => at + 3,
                ["++" | "--", ..] => at + 1,
                _ => return Some(at),
            };
        }
    }
}

fn is_zero(operand: &[&str]) -> bool {
    let is_a_wrapper = |token: &str| ["(", ")", "+", "-"].contains(&token) || numeric_shape(token).is_some();
    let is_literal_zero = |token: &str| {
        let number = match token.to_ascii_lowercase().split_once("0x") {
            Some(("", digits)) => {
                digits.trim_end_matches(['u', 'l']) == "0".repeat(digits.matches('0').count())
            }
            _ => token.trim_end_matches(char::is_alphabetic).parse() == Ok(0.0),
        };
        number || token == "false"
    };
    operand.iter().all(|token| is_a_wrapper(token) || is_literal_zero(token))
}

#[cfg(test)]
mod tests {
    use super::Casts;

    fn found(code: &str) -> Vec<String> {
        let text = format!("struct S {{ }} ; typedef S T ; typedef int A [ 2 ] ; typedef int I ; {code}");
        let Casts { tokens, found } = Casts::find(&text);
        found.iter().map(|cast| tokens[cast.start..cast.operand.end].concat()).collect()
    }

    #[test]
    fn a_cast_to_a_struct_or_an_array_is_found_with_its_whole_operand() {
        for cast in [
            "( T ) .5",
            "( A ) - ( int ) - x",
            "( n :: S ) b . Load < int > ( 0 )",
            "( S ) 0xf",
            "( float2 [ 2 ] ) a [ 1 ]",
        ] {
            assert_eq!(found(&format!("return {cast} + 1 ;")), [cast.replace(' ', "")]);
        }
    }

    #[test]
    fn a_zero_and_what_is_no_such_cast_are_passed_over() {
        for code in [
            "( S ) ( 0 )",
            "( S ) 0x0",
            "( S ) 0.0f",
            "( S ) false",
            "( I ) 1",
            "sizeof ( S ) + 1",
            "( a [ 1 ] ) - 1",
            r#""\" ( S ) 1 ""#,
        ] {
            assert!(found(&format!("x = {code} ;")).is_empty(), "{code}");
        }
    }
}
