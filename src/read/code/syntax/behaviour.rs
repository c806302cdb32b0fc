//! A digest of what some code does, which its comments, its layout and its types leave as it is.

use super::tokens::{self, Token, TokenClass};
use super::tree::Node;
use crate::languages::{NodeKind, PiecePatterns};

/// The tokens of a node that bear on what it does, each with its depth. The depth keeps what brackets and indentation
/// meant. Nothing inside `left_out` is given.
pub fn acting_tokens(root: Node, left_out: &[Node], patterns: &PiecePatterns) -> Vec<(Token, usize)> {
    let mut found = Vec::new();
    let mut open: Vec<Node> = Vec::new();
    let mut skipped: Option<Node> = None;
    for node in root.descendants() {
        if skipped.is_some_and(|skipped| skipped.contains(node)) {
            continue;
        }
        while open.pop_if(|around| !around.contains(node)).is_some() {}
        if left_out.contains(&node) || is_about_types(node, patterns) {
            skipped = Some(node);
        } else if is_optional_block(node, patterns) || is_optional_brace(node, patterns) {
            continue;
        } else if let Some(token) = Token::of(node) {
            found.push((token, open.len()));
        } else if !node.is_leaf() && node.kind() != NodeKind::Layout && !node.is_listed(&patterns.casts) {
            open.push(node);
        }
    }
    found
}

pub fn digest_of(tokens: &[(Token, usize)]) -> u64 {
    tokens::digest(tokens.iter().flat_map(|(token, depth)| [token.id, *depth as u64]))
}

pub fn digest(root: Node, patterns: &PiecePatterns) -> u64 {
    digest_of(&acting_tokens(root, &[], patterns))
}

/// A digest of a function's parameters and attributes. `left_out` holds its name and its body.
pub fn heading_digest(function: Node, left_out: &[Node], patterns: &PiecePatterns) -> u64 {
    let tokens = acting_tokens(function, left_out, patterns).into_iter().map(|(token, _)| token);
    let acting = tokens.filter(|token| match token.class {
        TokenClass::Literal => true,
        TokenClass::Name => !patterns.is_compiled,
        TokenClass::Symbol => false,
    });
    tokens::digest(acting.map(|token| token.id))
}

/// Whether a block's code does the same without its braces, which a formatter may then add or take away.
fn is_optional_block(block: Node, patterns: &PiecePatterns) -> bool {
    if block.kind() != NodeKind::Block || !block.text().starts_with('{') {
        return false;
    }
    let Some(parent) = block.parent() else { return false };
    if parent.is_listed(&patterns.arms) {
        return true;
    }
    let may_go_without = match parent.kind() {
        // A block among statements ends the life of what it declares.
        NodeKind::Block => false,
        // In JavaScript, `() => { fee }` returns nothing, and no compiler says so.
        NodeKind::Closure => patterns.is_compiled,
        _ => true,
    };
    may_go_without && block.children().count() == 1
}

fn is_optional_brace(node: Node, patterns: &PiecePatterns) -> bool {
    matches!(node.text(), "{" | "}") && node.parent().is_some_and(|block| is_optional_block(block, patterns))
}

/// Whether a node only declares something, or states a type that cannot change what the code does. Where there is a
/// compiler, a type can: `u8` overflows sooner than `u32`.
pub fn only_declares(node: Node, patterns: &PiecePatterns) -> bool {
    node.is_listed(&patterns.declarations) || node.states_type() && !patterns.is_compiled
}

fn is_about_types(node: Node, patterns: &PiecePatterns) -> bool {
    if only_declares(node, patterns) || node.kind() == NodeKind::Modifiers {
        return true;
    }
    let Some(parent) = node.parent() else { return false };
    if parent.is_listed(&patterns.casts) {
        return parent.all_children().next() != Some(node);
    }
    // The colon of `total: int = 0`.
    node.text() == ":" && parent.kind() == NodeKind::Binding
}
