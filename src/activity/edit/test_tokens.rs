//! The pieces of a line of a test that say what it expects.

use crate::text::pattern;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TestToken<'a> {
    /// A number, a string without its quotes, or a word such as `true`.
    Literal(&'a str),
    /// A comparison or a negation.
    Operator(&'a str),
    Name(&'a str),
}

const CONSTANTS: [&str; 9] = ["true", "false", "True", "False", "None", "nil", "null", "undefined", "NULL"];
const OPERATOR_WORDS: [&str; 3] = ["not", "in", "or"];

/// Brackets, commas and other layout are left out.
pub fn test_tokens(line: &str) -> impl Iterator<Item = TestToken<'_>> {
    let pieces = pattern!(
        r#"(?-u:[=!]==?|[<>]=|\|\|| [<>] |=>|![A-Za-z_(]?)|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|`[^`]*`|-?[0-9][0-9A-Za-z_.]*|[0-9A-Za-z_]+"#
    );
    let mut rest = line;
    std::iter::from_fn(move || {
        loop {
            let found = pieces.find(rest)?;
            let piece = found.as_str();
            let is_negation = piece.starts_with('!') && !piece.contains('=');
            let follows_name =
                rest[..found.start()].ends_with(char::is_alphanumeric) || found.start() == 0 && rest.len() < line.len();
            rest = &rest[if is_negation { found.start() + 1 } else { found.end() }..];
            // A mark that follows a name belongs to a macro, or says that a value is there.
            if piece == "=>" || (is_negation && (follows_name || piece.len() == 1)) {
                continue;
            }
            return Some(if is_negation { TestToken::Operator("!") } else { classify(piece.trim_ascii()) });
        }
    })
}

fn classify(piece: &str) -> TestToken<'_> {
    if piece.starts_with(['"', '\'', '`']) {
        TestToken::Literal(&piece[1..piece.len() - 1])
    } else if piece.starts_with(|first: char| first.is_ascii_digit() || first == '-') || CONSTANTS.contains(&piece) {
        TestToken::Literal(piece)
    } else if piece.starts_with(['=', '!', '<', '>', '|']) || OPERATOR_WORDS.contains(&piece) {
        TestToken::Operator(piece)
    } else {
        TestToken::Name(piece)
    }
}
