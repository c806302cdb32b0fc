//! Which of a file's code runs only on some platforms, because a condition around it or before it asks for one.

use std::ops::Range;

use super::tokens::Token;
use super::tree::{Node, Tree};
use crate::languages::{Field, Language, NodeKind, PiecePatterns};

pub struct PlacedToken {
    pub id: u64,
    pub offset: usize,
    pub is_for_platform: bool,
}

/// In the order of the text. There are none if the parser gives up.
pub fn placed_tokens(text: &str, language: Language) -> Vec<PlacedToken> {
    let Ok(tree) = Tree::parse(text, language.grammar()) else { return Vec::new() };
    let mut tokens = Vec::new();
    let mut checked_up_to = 0;
    for node in tree.root().descendants() {
        if let Some(bytes) = checked_code(node, &language.patterns().pieces) {
            checked_up_to = checked_up_to.max(bytes.end);
        }
        if let Some(token) = Token::of(node) {
            let offset = node.bytes().start;
            tokens.push(PlacedToken { id: token.id, offset, is_for_platform: offset < checked_up_to });
        }
    }
    tokens
}

/// The code that depends on a node's check of the platform, if it has one. That is all of its branches, since the
/// condition is not worked out. After a check that may return, it is also the rest of the block.
fn checked_code(node: Node, patterns: &PiecePatterns) -> Option<Range<usize>> {
    let is_conditional = node.is_listed(&patterns.conditionals);
    let is_choice = is_conditional || node.kind() == NodeKind::Branch || node.is_listed(&patterns.arms);
    let condition = match node.field(Field::Condition) {
        Some(condition) => condition.text(),
        None if is_choice => node.text().lines().next()?,
        None if node.kind() == NodeKind::Binding && !node.text().contains('\n') => node.text(),
        None => return None,
    };
    if !patterns.names_platform(condition) {
        return None;
    }
    let may_leave = node.descendants().any(|inner| matches!(inner.kind(), NodeKind::Return | NodeKind::Throw));
    let block = if is_conditional && may_leave { node.ancestors().find(|outer| outer.is_code_block()) } else { None };
    Some(node.bytes().start..block.unwrap_or(node).bytes().end)
}
