//! The things that are counted when tokens are compared: the tokens themselves, their names and their phrases.

use crate::read::code::syntax::{self, Token, TokenClass};
pub use crate::text::multiset::Multiset;

pub fn ids(tokens: &[Token]) -> impl Iterator<Item = u64> {
    tokens.iter().map(|token| token.id)
}

pub fn names(tokens: &[Token]) -> impl Iterator<Item = u64> {
    tokens.iter().filter(|token| token.class == TokenClass::Name).map(|token| token.id)
}

pub fn digest(tokens: &[Token]) -> u64 {
    syntax::digest(ids(tokens))
}

/// Each run of three tokens: short enough to survive an edit, long enough to tell code apart.
pub fn phrases(tokens: &[Token]) -> impl Iterator<Item = u64> {
    tokens.windows(3).map(digest)
}
