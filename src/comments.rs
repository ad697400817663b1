//! Tells code from comments and strings, in source of the C family. Each line keeps its number.

#[derive(Clone, Copy, PartialEq)]
enum Piece {
    Code,
    Comment,
    Quoted,
}

/// The text less its comments, strings and directives.
pub fn code_of(text: &str) -> String {
    let code = keep(text, |piece| piece == Piece::Code);
    let lines = code.split('\n').map(|line| line.split_once('#').map_or(line, |(before, _)| before));
    Vec::from_iter(lines).join("\n")
}

pub fn comments_of(text: &str) -> String {
    keep(text, |piece| piece == Piece::Comment)
}

pub fn without_comments(text: &str) -> String {
    keep(text, |piece| piece != Piece::Comment)
}

/// What each comment says, less the comments within it, which belong to code that is commented out.
pub fn outer_comments_of(text: &str) -> String {
    let inside = |(piece, own): (Piece, &str)| match piece {
        Piece::Comment => {
            let lines = own.trim_start_matches(['/', '*']).split('\n');
            Vec::from_iter(lines.map(before_inner_comment)).join("\n")
        }
        _ => blank(own),
    };
    pieces(text).map(inside).collect()
}

/// An opener within a word, as in a URL or a path, opens nothing.
fn before_inner_comment(line: &str) -> &str {
    let opens = |&at: &usize| {
        let (before, rest) = line.split_at(at);
        let starts_a_word = before.chars().next_back().is_none_or(|last| last.is_whitespace() || last == ';');
        starts_a_word && (rest.starts_with("//") || rest.starts_with("/*"))
    };
    &line[..line.match_indices('/').map(|(at, _)| at).find(opens).unwrap_or(line.len())]
}

fn keep(text: &str, is_kept: impl Fn(Piece) -> bool) -> String {
    pieces(text).map(|(piece, own)| if is_kept(piece) { own.to_owned() } else { blank(own) }).collect()
}

/// A space, and the line ends.
fn blank(text: &str) -> String {
    [" "].into_iter().chain(text.matches('\n')).collect()
}

fn pieces(mut rest: &str) -> impl Iterator<Item = (Piece, &str)> {
    std::iter::from_fn(move || {
        let (piece, length) = first_piece(rest);
        let own;
        (own, rest) = rest.split_at(length);
        (length > 0).then_some((piece, own))
    })
}

fn first_piece(text: &str) -> (Piece, usize) {
    let (piece, end) = if text.starts_with("//") {
        (Piece::Comment, text.find('\n'))
    } else if let Some(inside) = text.strip_prefix("/*") {
        (Piece::Comment, inside.find("*/").map(|length| length + "/**/".len()))
    } else if text.starts_with('"') {
        (Piece::Quoted, end_of_string(text))
    } else {
        let mut possible_openers = text.match_indices(['/', '"']).map(|(at, _)| at);
        (Piece::Code, possible_openers.find(|&at| at > 0))
    };
    (piece, end.unwrap_or(text.len()))
}

/// A string that is left open ends with its line.
fn end_of_string(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().skip(1);
    loop {
        match characters.next()? {
            (_, '\\') => _ = characters.next(),
            (at, '"') => return Some(at + 1),
            (at, '\n') => return Some(at),
            _ => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_in_a_string_is_none_and_nor_is_a_string_in_a_comment() {
        let text = r#"a / b; f("\" // c\\"); // "d"#;
        assert_eq!(code_of(text), "a / b; f( );  ");
        assert_eq!(comments_of(text).trim(), r#"// "d"#);
    }

    #[test]
    fn each_line_keeps_its_number() {
        let text = "#define A /* é\n*/ 1\n#error \"open\nb; /*/ c\n\n*/ d; /* open\n";
        assert_eq!(
            Vec::from_iter(code_of(text).split('\n').map(str::trim)),
            ["", "1", "", "b;", "", "d;", ""]
        );
        assert_eq!(without_comments(text), "#define A  \n 1\n#error \"open\nb;  \n\n d;  \n");
    }
}
