//! An expression as a flat row of words, values and signs.
//!
//! Grammars disagree on the shape of an assertion, and leave the arguments of a macro unparsed. This row is the same in
//! all of them.

use std::ops::Range;

use crate::languages::{MatcherWords, NodeKind, WordMeaning, WordMeanings};
use crate::read::code::syntax::calls::spaced;
use crate::read::code::syntax::tokens::{Token, digest};
use crate::read::code::syntax::tree::Node;

/// The signs of more than one character, longest first.
const LONG_SIGNS: [&str; 21] = [
    "===", "!==", "==>", "=!=", "?->", "==", "!=", "<=", ">=", "=~", "!~", "&&", "||", "->", "=>", "::", "?.", ":=",
    "+-", "<-", "|>",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LexemeKind {
    Word,
    Number,
    /// A piece of a string or a pattern.
    Text,
    /// Any other literal: `true`, `nil`, `:ok`.
    Constant,
    Sign,
    Open,
    Close,
    /// A whole closure or block.
    Callback,
}

#[derive(Clone, Copy, Debug)]
pub struct Lexeme<'a> {
    pub text: &'a str,
    pub kind: LexemeKind,
    pub follows_space: bool,
    /// How many lexemes it takes up: for an opening bracket, all up to and including the closing one.
    width: usize,
}

/// A part of a row in which the brackets are balanced.
pub type Phrase<'a> = &'a [Lexeme<'a>];

impl Lexeme<'_> {
    /// Whether it leads from a value to one of its members.
    pub fn is_dot(&self) -> bool {
        self.kind == LexemeKind::Sign && matches!(self.text, "." | "?." | "->" | "?->" | "::")
    }

    pub fn is_sign(&self, sign: &str) -> bool {
        self.kind == LexemeKind::Sign && self.text == sign
    }

    pub fn id(&self) -> u64 {
        Token::name(self.text).id
    }

    /// What it means as one entry of the table, without splitting it into words.
    pub fn listed_meanings(&self, words: &MatcherWords) -> WordMeanings {
        if self.kind == LexemeKind::Text { WordMeanings::default() } else { words.get(self.text).unwrap_or_default() }
    }
}

/// What the words of a name mean together.
#[derive(Clone, Copy)]
pub struct NameReading {
    pub meanings: WordMeanings,
    /// Whether each of its words has a meaning.
    pub is_known: bool,
    pub is_one_word: bool,
}

impl NameReading {
    pub fn of(name: &str, words: &MatcherWords) -> Self {
        let name = name.trim_end_matches(['?', '!']);
        let spaced = spaced(name);
        let is_one_word = !spaced.trim().contains(' ');
        if let Some(meanings) = words.get(name) {
            return Self { meanings, is_known: true, is_one_word };
        }
        let mut reading = Self { meanings: WordMeanings::default(), is_known: true, is_one_word };
        for word in spaced.split_whitespace() {
            match words.get(word.trim_end_matches(|c: char| c.is_ascii_digit())) {
                Some(meanings) => reading.meanings = reading.meanings.joined(meanings),
                None => reading.is_known = false,
            }
        }
        reading
    }

    /// Whether the whole name is made of known words, of which one has this meaning.
    pub fn means(self, meaning: WordMeaning) -> bool {
        self.is_known && self.meanings.has(meaning)
    }
}

/// The row of a node. Comments, quotes and semicolons are left out.
pub fn lexemes(node: Node<'_>) -> Vec<Lexeme<'_>> {
    let mut lexer = PhraseLexer { text: node.text(), position: 0, row: Vec::new(), open: Vec::new() };
    let start = node.bytes().start;
    for inner in node.descendants() {
        let bytes = inner.bytes().start.saturating_sub(start)..inner.bytes().end.saturating_sub(start);
        if bytes.start < lexer.position {
            continue;
        }
        let kind = match inner.kind() {
            // Python's grammar has nodes for the quotes of a string, which count as comments.
            NodeKind::Comment if inner.parent().is_some_and(Node::is_string) => continue,
            NodeKind::Comment => None,
            NodeKind::Closure | NodeKind::Block => Some(LexemeKind::Callback),
            NodeKind::Literal | NodeKind::Text => Some(literal_kind(inner, lexer.text.get(..bytes.start))),
            _ => continue,
        };
        lexer.read_up_to(bytes.start);
        match kind {
            Some(kind) => lexer.push(bytes, kind),
            None => lexer.position = bytes.end,
        }
    }
    lexer.read_up_to(lexer.text.len());
    lexer.row
}

fn literal_kind(literal: Node, before: Option<&str>) -> LexemeKind {
    let is_quoted = before.is_some_and(|before| before.ends_with(['"', '\'', '`']));
    let is_in_string = literal.is_string() || literal.parent().is_some_and(Node::is_string);
    let text = literal.text();
    if is_quoted || is_in_string {
        LexemeKind::Text
    } else if text.trim_start_matches(['-', '.']).starts_with(|c: char| c.is_ascii_digit()) {
        LexemeKind::Number
    } else if before.is_some_and(|before| before.ends_with('/')) || text.starts_with(['"', '\'', '\\']) {
        LexemeKind::Text
    } else {
        LexemeKind::Constant
    }
}

struct PhraseLexer<'a> {
    text: &'a str,
    position: usize,
    row: Vec<Lexeme<'a>>,
    /// The positions in `row` of the brackets that are not closed yet.
    open: Vec<usize>,
}

impl PhraseLexer<'_> {
    /// Reads code in which there is no literal and no comment.
    fn read_up_to(&mut self, end: usize) {
        while let Some(rest) = self.text.get(self.position..end)
            && let Some(first) = rest.chars().next()
        {
            let (length, kind) = match first {
                _ if is_word_character(first) => {
                    (rest.find(|c| !is_word_character(c)).unwrap_or(rest.len()), LexemeKind::Word)
                }
                _ if is_empty_string(rest) && !self.text[..self.position].ends_with(first) => {
                    self.push(self.position..self.position, LexemeKind::Text);
                    self.position += 2;
                    continue;
                }
                _ if first.is_whitespace() || self.is_noise(first, rest) => {
                    self.position += first.len_utf8();
                    continue;
                }
                '(' | '[' | '{' => (1, LexemeKind::Open),
                ')' | ']' | '}' => (1, LexemeKind::Close),
                '<' if self.starts_type_arguments(rest) => (1, LexemeKind::Open),
                '>' if self.open.last().is_some_and(|&open| self.row[open].text == "<") => (1, LexemeKind::Close),
                _ => {
                    let long = LONG_SIGNS.iter().find(|sign| rest.starts_with(**sign));
                    (long.map_or(first.len_utf8(), |sign| sign.len()), LexemeKind::Sign)
                }
            };
            self.push(self.position..self.position + length, kind);
        }
        self.position = self.position.max(end);
    }

    /// Quotes and sigils, and the mark at the end of `nil?` or `assert!`.
    fn is_noise(&self, first: char, rest: &str) -> bool {
        let ends_name = matches!(first, '?' | '!') && self.touches_word() && !rest[1..].starts_with('=');
        ends_name || matches!(first, '"' | '\'' | '`' | ';' | '$' | '#' | '@' | '\\')
    }

    fn touches_word(&self) -> bool {
        self.text[..self.position].ends_with(is_word_character)
    }

    /// Whether a `<` opens the types of `Throws<Overflow>`, and compares nothing.
    fn starts_type_arguments(&self, rest: &str) -> bool {
        let is_in_type = |c: char| is_word_character(c) || " .,:?<*[]".contains(c);
        self.touches_word() && rest.trim_start_matches(is_in_type).starts_with('>')
    }

    fn push(&mut self, bytes: Range<usize>, kind: LexemeKind) {
        let before = self.text.get(..bytes.start).unwrap_or_default();
        let follows_space = before.trim_end_matches(['"', '\'', '$', '@']).ends_with(char::is_whitespace);
        self.position = bytes.end;
        if kind == LexemeKind::Open {
            self.open.push(self.row.len());
        } else if kind == LexemeKind::Close
            && let Some(open) = self.open.pop()
        {
            self.row[open].width = self.row.len() - open + 1;
        }
        self.row.push(Lexeme { text: self.text.get(bytes).unwrap_or_default(), kind, follows_space, width: 1 });
    }
}

/// Grammars give an empty string no literal. Three quotes open a long one.
fn is_empty_string(code: &str) -> bool {
    ["\"\"", "''"].iter().any(|quotes| code.strip_prefix(quotes).is_some_and(|rest| !rest.starts_with(&quotes[..1])))
}

fn is_word_character(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The lexemes that lie in no brackets, with their positions. An opening bracket stands for its whole group.
pub fn outermost<'a>(phrase: Phrase<'a>) -> impl Iterator<Item = (usize, &'a Lexeme<'a>)> {
    let positions = std::iter::successors(Some(0), |&position| Some(position + phrase.get(position)?.width));
    positions.map_while(|position| Some((position, phrase.get(position)?)))
}

/// What lies inside the brackets that a phrase starts with, and what follows them.
pub fn leading_group(phrase: Phrase<'_>) -> Option<(Phrase<'_>, Phrase<'_>)> {
    let open = phrase.first().filter(|first| first.kind == LexemeKind::Open)?;
    Some((phrase.get(1..open.width - 1)?, phrase.get(open.width..)?))
}

/// The phrase without the round brackets around the whole of it. A tuple keeps its own.
pub fn unbracketed(mut phrase: Phrase<'_>) -> Phrase<'_> {
    while let Some((inside, [])) = leading_group(phrase)
        && phrase[0].text == "("
        && !inside.is_empty()
        && !outermost(inside).any(|(_, lexeme)| lexeme.is_sign(","))
    {
        phrase = inside;
    }
    phrase
}

/// The parts between the outermost separators. None of them is empty.
pub fn split<'a>(phrase: Phrase<'a>, is_separator: impl Fn(&Lexeme) -> bool) -> Vec<Phrase<'a>> {
    let mut parts = Vec::new();
    let mut start = 0;
    for (position, lexeme) in outermost(phrase) {
        if is_separator(lexeme) {
            parts.push(&phrase[start..position]);
            start = position + 1;
        }
    }
    parts.push(&phrase[start..]);
    parts.retain(|part| !part.is_empty());
    parts
}

pub fn split_at_commas(phrase: Phrase<'_>) -> Vec<Phrase<'_>> {
    split(phrase, |lexeme| lexeme.is_sign(","))
}

/// A digest that a formatter does not change.
pub fn phrase_id(phrase: Phrase) -> u64 {
    let solid = phrase.iter().filter(|lexeme| !matches!(lexeme.text, "(" | ")" | ","));
    digest(solid.map(|lexeme| if lexeme.kind == LexemeKind::Callback { 0 } else { lexeme.id() }))
}

/// The value of a phrase that is one number, with or without a sign or a suffix.
pub fn number(phrase: Phrase) -> Option<f64> {
    match phrase {
        [minus, rest @ ..] if minus.is_sign("-") && rest.len() == 1 => number(rest).map(|value| -value),
        [only] if only.kind == LexemeKind::Number => {
            let digits = only.text.replace('_', "");
            let suffix = digits.find(|c: char| "fFdDmMlLuUin".contains(c));
            digits[..suffix.unwrap_or(digits.len())].parse().ok()
        }
        _ => None,
    }
}
