//! Configuration that is written as code: `jest.config.js`, `conftest.py`, `build.gradle`, `CMakeLists.txt`.
//!
//! Several of these languages have no grammar here, and only their literals matter. So the keys of a literal are the
//! words before it in its statement, and in the statements around that. In `test { exclude 'a' }` they are `test` and
//! `exclude`. A variable of the file stands for the literals that it was given.

use rustc_hash::FxHashMap;

use super::{ConfigFault, ConfigNode, LineStarts, MAX_DEPTH};
use crate::languages::Language;
use crate::model::path::last_name;
use crate::read::code::test_items;
use crate::runners::file::fits;

/// The files whose comments start with `#`. Their blocks show in their indentation, and not in brackets.
const HASH_COMMENTS: &[&str] = &["*.py", "*.rb", "*.exs", "*.txt", "*.cmake", "Rakefile", ".simplecov"];
/// Files whose extension does not show their language, each with a name that does.
const SOURCE_NAMES: &[(&str, &str)] =
    &[("Rakefile", "a.rb"), (".simplecov", "a.rb"), ("*.sbt", "a.scala"), ("*.kts", "a.kt")];
const BOOLEANS: &[&str] = &["true", "false", "True", "False", "TRUE", "FALSE", "ON", "OFF"];
/// How many of a statement's latest words are kept.
const MAX_WORDS: usize = 12;
/// The words that declare a variable.
const DECLARERS: &[&str] = &["const", "let", "var", "val", "def"];
/// How many of the literals in a variable are kept.
const MAX_VALUES: usize = 32;

#[derive(Clone, Copy, PartialEq, Eq)]
enum CodePiece<'a> {
    Word(&'a str),
    /// A number, a boolean or a symbol such as `:slow`.
    Bare(&'a str),
    Quoted(&'a str),
    Open,
    Close(char),
    Comma,
    Question,
    StatementEnd,
}

/// The statement that is being read inside one bracket.
#[derive(Default)]
struct OpenStatement<'a> {
    words: Vec<&'a str>,
    /// The words and strings since the bracket opened, which `named("test") { … }` hands on to its block.
    held: Vec<&'a str>,
}

pub fn parse(path: &str, text: &str) -> Result<ConfigNode, ConfigFault> {
    let name = last_name(path);
    let lines = LineStarts::of(text);
    let is_indented = fits(HASH_COMMENTS, name);
    let pieces = pieces(text, is_indented);
    let mut settings = Vec::new();
    let mut headers: Vec<(usize, Vec<&str>)> = Vec::new();
    let mut indent = None;
    let mut open: Vec<OpenStatement> = Vec::new();
    let mut current = OpenStatement::default();
    let mut variables: FxHashMap<&str, Vec<ConfigNode>> = FxHashMap::default();
    let mut stray_bracket = None;
    for (index, &(offset, piece)) in pieces.iter().enumerate() {
        let line = lines.line_at(offset);
        if is_indented && indent.is_none() && piece != CodePiece::StatementEnd {
            let width = offset - text[..offset].rfind('\n').map_or(0, |end| end + 1);
            headers.retain(|(outer, _)| *outer < width);
            indent = Some(width);
        }
        match piece {
            CodePiece::Word(word) => {
                for value in variables.get(word).into_iter().flatten() {
                    settings.push(nested(keys(&headers, &open, &current), value.clone()));
                }
                current.add(word);
            }
            CodePiece::Question => current.add("if"),
            CodePiece::Bare(value) | CodePiece::Quoted(value) => {
                let keys = keys(&headers, &open, &current);
                let node = ConfigNode::text_at(line, &value.replace(r"\\", r"\"));
                if let Some(name) = variable_of(&keys) {
                    let values = variables.entry(name).or_default();
                    if values.len() < MAX_VALUES {
                        values.push(node.clone());
                    }
                }
                settings.push(nested(keys, node));
                current.held.push(value);
            }
            CodePiece::Open if open.len() >= MAX_DEPTH => return Err(ConfigFault { line: Some(line) }),
            CodePiece::Open => open.push(std::mem::take(&mut current)),
            CodePiece::Close(bracket) => {
                let Some(outer) = open.pop() else {
                    stray_bracket = stray_bracket.or(Some(line));
                    continue;
                };
                let closed = std::mem::replace(&mut current, outer);
                if bracket == ')' {
                    closed.held.into_iter().take(1).for_each(|word| current.add(word));
                }
            }
            // In `exclude 'a', 'b'`, the second string has the keys of the first.
            CodePiece::Comma if pieces.get(index + 1).is_some_and(|(_, next)| next.is_literal()) => {
                if index == 0 || !pieces[index - 1].1.is_literal() {
                    current.words.clear();
                }
            }
            CodePiece::Comma => current.words.clear(),
            CodePiece::StatementEnd => {
                let words = std::mem::take(&mut current.words);
                if open.is_empty() {
                    headers.extend(indent.take().map(|width| (width, words)));
                }
            }
        }
    }
    if (stray_bracket.is_some() || !open.is_empty()) && !grammar_accepts(name, text) {
        return Err(ConfigFault { line: stray_bracket.or(Some(lines.line_at(text.trim_end().len()))) });
    }
    Ok(ConfigNode::list_at(1, settings))
}

/// The words of the indented blocks and the brackets that are open, and of the statement that is being read.
fn keys<'a>(
    headers: &[(usize, Vec<&'a str>)],
    open: &[OpenStatement<'a>],
    current: &OpenStatement<'a>,
) -> Vec<&'a str> {
    let around = headers.iter().map(|(_, words)| words).chain(open.iter().map(|outer| &outer.words));
    around.flatten().chain(&current.words).take(MAX_DEPTH).copied().collect()
}

/// The variable that a literal with these keys is given to: `const broken = […]`, or `BROKEN = […]`.
fn variable_of<'a>(keys: &[&'a str]) -> Option<&'a str> {
    match *keys {
        [declarer, name] | [declarer, name, "string"] if DECLARERS.contains(&declarer) => Some(name),
        [name] if !name.contains(char::is_lowercase) => Some(name),
        _ => None,
    }
}

/// Brackets may only seem not to match, as in a here-document.
fn grammar_accepts(name: &str, text: &str) -> bool {
    let like = SOURCE_NAMES.iter().find(|(own, _)| fits(&[own], name)).map_or(name, |(_, like)| like);
    Language::of(like).is_some_and(|language| test_items(text, language).is_some())
}

fn nested(keys: Vec<&str>, value: ConfigNode) -> ConfigNode {
    keys.into_iter().rfold(value, |inner, key| ConfigNode::table_at(inner.line, vec![(key.into(), inner)]))
}

impl<'a> OpenStatement<'a> {
    fn add(&mut self, word: &'a str) {
        if self.words.len() >= MAX_WORDS {
            // The first word stays, since it may be `if`.
            self.words.remove(1);
        }
        self.words.push(word);
        self.held.push(word);
    }
}

impl CodePiece<'_> {
    fn is_literal(self) -> bool {
        matches!(self, Self::Bare(_) | Self::Quoted(_))
    }
}

/// Cuts code into pieces, each with its offset.
fn pieces(text: &str, has_hash_comments: bool) -> Vec<(usize, CodePiece<'_>)> {
    let mut pieces = Vec::new();
    let mut offset = 0;
    while offset < text.len() {
        let (length, piece) = next_piece(&text[..offset], &text[offset..], has_hash_comments);
        pieces.extend(piece.map(|piece| (offset, piece)));
        offset += length;
    }
    pieces
}

/// The length of what `rest` starts with, and the piece that it is, if it matters.
fn next_piece<'a>(before: &str, rest: &'a str, has_hash_comments: bool) -> (usize, Option<CodePiece<'a>>) {
    let first = rest.chars().next().unwrap_or(' ');
    let last_mark = || before.trim_end().chars().next_back().unwrap_or('\n');
    if rest.starts_with(if has_hash_comments { "#" } else { "//" }) {
        return (rest.find('\n').unwrap_or(rest.len()), None);
    }
    if !has_hash_comments && rest.starts_with("/*") {
        return (rest.find("*/").map_or(rest.len(), |end| end + 2), None);
    }
    // A task that is set to do nothing: `test := {}`.
    if (rest.starts_with("{}") || rest.starts_with("()")) && before.trim_end().ends_with(":=") {
        return (2, Some(CodePiece::Quoted("")));
    }
    let may_open_pattern = first == '/' && "(,=:[~".contains(last_mark());
    if (may_open_pattern || "\"'`".contains(first))
        && let Some((length, inside)) = quoted(rest, has_hash_comments)
    {
        return (length, Some(CodePiece::Quoted(inside)));
    }
    if first.is_ascii_digit() || first == '-' && rest[1..].starts_with(|next: char| next.is_ascii_digit()) {
        let length = 1 + length_of(&rest[1..], |next| next.is_ascii_digit() || next == '.');
        let suffix = length_of(&rest[length..], is_word_character);
        return (length + suffix, Some(CodePiece::Bare(rest[..length].trim_end_matches('.'))));
    }
    if first == ':' && has_hash_comments && before.ends_with([' ', '[', '(']) {
        let length = length_of(&rest[1..], is_word_character);
        return (1 + length, Some(CodePiece::Bare(&rest[1..=length])));
    }
    if is_word_character(first) {
        let word = &rest[..length_of(rest, is_word_character)];
        let piece = if BOOLEANS.contains(&word) { CodePiece::Bare(word) } else { CodePiece::Word(word) };
        return (word.len(), Some(piece));
    }
    let piece = match first {
        // An escaped bracket, as in a pattern, opens nothing.
        '\\' => return (1 + rest[1..].chars().next().map_or(0, char::len_utf8), None),
        '(' | '[' | '{' => Some(CodePiece::Open),
        ')' | ']' | '}' => Some(CodePiece::Close(first)),
        ',' => Some(CodePiece::Comma),
        '?' if before.ends_with(' ') && rest.starts_with("? ") => Some(CodePiece::Question),
        '\n' if before.trim_end_matches([' ', '\t']).ends_with([',', '=']) => None,
        '\n' if rest[1..].trim_start_matches([' ', '\t']).starts_with(['.', '?', ':', '{']) => None,
        '\n' if !has_hash_comments && before.ends_with(':') => None,
        '\n' | ';' => Some(CodePiece::StatementEnd),
        _ => None,
    };
    (first.len_utf8(), piece)
}

/// The length of the string that a text starts with, and what it holds. None if it is never closed.
fn quoted(text: &str, may_span_lines: bool) -> Option<(usize, &str)> {
    let quote = if text.starts_with("\"\"\"") || text.starts_with("'''") { &text[..3] } else { &text[..1] };
    let spans_lines = quote.len() == 3 || quote == "`" || may_span_lines && quote == "\"";
    let inside = &text[quote.len()..];
    let mut characters = inside.char_indices();
    while let Some((offset, character)) = characters.next() {
        if inside[offset..].starts_with(quote) {
            return Some((offset + 2 * quote.len(), &inside[..offset]));
        }
        if character == '\n' && !spans_lines {
            return None;
        }
        if character == '\\' {
            characters.next();
        }
    }
    None
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn length_of(text: &str, holds: impl Fn(char) -> bool) -> usize {
    text.find(|character| !holds(character)).unwrap_or(text.len())
}
