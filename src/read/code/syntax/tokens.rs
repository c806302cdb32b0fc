//! Code without its comments and layout, in a form that is cheap to compare.

use std::hash::{Hash, Hasher};

use super::tree::Node;
use crate::languages::NodeKind;

#[derive(Clone, Copy, Debug, Eq)]
pub struct Token {
    /// The same on every machine and in every release: fingerprints depend on it.
    pub id: u64,
    pub class: TokenClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenClass {
    Name,
    Literal,
    Symbol,
}

impl PartialEq for Token {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Hash for Token {
    fn hash<H: Hasher>(&self, state: &mut H) {
        state.write_u64(self.id);
    }
}

impl Token {
    pub fn name(text: &str) -> Self {
        Self { id: digest(text.bytes().map(u64::from)), class: TokenClass::Name }
    }

    /// Stands for the brackets of a call, in the statements of an outline.
    pub fn call() -> Self {
        Self { class: TokenClass::Symbol, ..Self::name("()") }
    }

    pub fn of(node: Node) -> Option<Self> {
        let class = match node.kind() {
            _ if !node.is_leaf() => return None,
            NodeKind::Comment => return None,
            NodeKind::Literal if is_in_docstring(node) => return None,
            NodeKind::Literal | NodeKind::Text => {
                return Some(Self { class: TokenClass::Literal, ..Self::name(node.text()) });
            }
            NodeKind::Name => TokenClass::Name,
            _ => TokenClass::Symbol,
        };
        let text = node.text().trim();
        let is_layout = matches!(text, "" | "," | ";" | "(" | ")" | "\"" | "'" | "`");
        let solid = text.bytes().filter(|byte| !byte.is_ascii_whitespace());
        (!is_layout).then(|| Self { id: digest(solid.map(u64::from)), class })
    }
}

pub fn tokens(node: Node) -> impl Iterator<Item = Token> {
    node.descendants().filter_map(Token::of)
}

/// The runs of letters, digits and underscores in any text.
pub fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|character| !is_in_words(character)).filter(|word| !word.is_empty())
}

pub fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_in_words)
}

/// Whether a text has another in it that is no part of a longer word.
pub fn has_word(text: &str, word: &str) -> bool {
    find_word(text, word).is_some()
}

/// Where a text first has another in it that is no part of a longer word.
pub fn find_word(text: &str, word: &str) -> Option<usize> {
    if word.is_empty() {
        return None;
    }
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), word);
    starts.find(|&start| !text[..start].ends_with(is_in_words) && !text[start + word.len()..].starts_with(is_in_words))
}

fn is_in_words(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

pub fn word_ids(text: &str) -> impl Iterator<Item = u64> {
    words(text).map(|word| Token::name(word).id)
}

/// FNV-1a, with the high bits folded in so that whole words mix too.
pub fn digest(parts: impl IntoIterator<Item = u64>) -> u64 {
    parts.into_iter().fold(0xcbf2_9ce4_8422_2325, |hash, part| {
        let mixed = (hash ^ part).wrapping_mul(0x0100_0000_01b3);
        mixed ^ (mixed >> 32)
    })
}

fn is_in_docstring(literal: Node) -> bool {
    let is_statement = |node: Node| node.kind() == NodeKind::Layout && !node.text().starts_with('(');
    let string =
        literal.parent().filter(|string| literal.grammar().text.has_docstrings && string.kind() == NodeKind::String);
    string.is_some_and(|string| string.parent().is_some_and(|p| is_statement(p) && p.bytes() == string.bytes()))
}
