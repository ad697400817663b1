//! Finds the loop that a variable is declared in, whose every iteration starts with it unwritten.
//!
//! Compilers move a declaration to its function's start, and their debug information puts it at its first use. Only
//! the source tells.

/// How many loops stand around the declaration of the variable that is used on `line`. `code` has no comments.
pub fn loops_around(code: &str, name: &str, line: u32) -> Option<usize> {
    let tokens = tokens(code);
    let (mut scopes, mut loops_in_head, mut parentheses) = (vec![Scope::default()], 0, 0_u32);
    // Whether the statement at hand has had a type and a name.
    let mut is_declaring = false;
    for (index, &(token, own_line)) in tokens.iter().enumerate() {
        let before = tokens.get(index.wrapping_sub(1)).map_or("", |&(token, _)| token);
        let follows_a_type = parentheses == 0 && token.starts_with(is_in_a_word) && ends_a_type(before);
        is_declaring = (is_declaring || follows_a_type) && !matches!(token, ";" | "{" | "}");
        match token {
            _ if own_line > line => break,
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            "for" | "while" | "do" => loops_in_head += 1,
            "{" => scopes.push(Scope { loops: std::mem::take(&mut loops_in_head), declares: false }),
            "}" => _ = scopes.pop(),
            ";" if parentheses == 0 => loops_in_head = 0,
            _ if token != name => {}
            _ if follows_a_type || (is_declaring && parentheses == 0 && before == ",") => {
                scopes.last_mut()?.declares = true
            }
            _ if own_line == line => break,
            _ => {}
        }
    }
    let depth = scopes.iter().rposition(|scope| scope.declares)?;
    Some(scopes[..=depth].iter().map(|scope| scope.loops).sum())
}

#[derive(Default)]
struct Scope {
    /// The loops whose body it is. An outer one may have no braces of its own.
    loops: usize,
    declares: bool,
}

fn ends_a_type(token: &str) -> bool {
    token == "]" || (token.starts_with(is_in_a_word) && !matches!(token, "return" | "else" | "do" | "case"))
}

fn is_in_a_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Words and single signs, each with its line.
fn tokens(code: &str) -> Vec<(&str, u32)> {
    let mut tokens = Vec::new();
    for (line, number) in code.lines().zip(1..) {
        let mut rest = line.trim_start();
        while let Some(first) = rest.chars().next() {
            let word = rest.find(|one| !is_in_a_word(one)).unwrap_or(rest.len());
            let (token, after) = rest.split_at(word.max(first.len_utf8()));
            tokens.push((token, number));
            rest = after.trim_start();
        }
    }
    tokens
}

#[cfg(test)]
mod tests {
    use super::loops_around;

    #[test]
    fn the_nearest_declaration_that_is_still_in_scope_counts() {
        let of = |code: &str| loops_around(&format!("void main() {{ {code}\n if (c) x = 1; use(x);"), "x", 2);
        assert_eq!(of("float x; for (int i = 0; i < 3; i++) {"), Some(0));
        assert_eq!(of("float x; for (int i = 0; i < 3; i++) { vec2 y, x[2];"), Some(1));
        assert_eq!(of("float x; while (c) { { float x; } if (d) { f(y, x); return x;"), Some(0));
        assert_eq!(of("for (;;) for (;;) { do { } while (c); if (d) { float x; do {"), Some(2));
        assert_eq!(of("for (;;) f(); { float x;"), Some(0));
        assert_eq!(of("float y, x; for (;;) { if (c) y = 0, x = 0; else x = 1;"), Some(0));
        assert_eq!(of("for (;;) { DECLARE(x);"), None);
    }
}
