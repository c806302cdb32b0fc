//! Tests that check only the values that they have just written down.

use rustc_hash::FxHashSet;

use super::claim::Demand;
use super::lexemes::LexemeKind;
use super::operands::Assignment;
use crate::languages::NodeKind;
use crate::read::code::syntax::body::{Assertion, Body};
use crate::read::code::syntax::tokens::Token;
use crate::read::code::syntax::tree::Node;

/// Whether a test names nothing but its assertions, and variables that it has given constants.
pub fn is_self_contained(body: &Body, test: Node, assertions: &[Node], assignments: &[(Node, Assignment)]) -> bool {
    if !body.calls.is_empty() || body.fallible_calls > 0 || assertions.is_empty() {
        return false;
    }
    let Some(own) = own_names(assignments) else { return false };
    let Some(block) = test.descendants().find(|node| node.is_code_block() && node.contains(assertions[0])) else {
        return false;
    };
    let is_own = |node: Node| match node.kind() {
        NodeKind::Name => own.contains(&Token::name(node.text()).id) || is_in_any(node, assertions),
        // Some grammars have no nodes for the names inside a string.
        NodeKind::Text | NodeKind::String => !node.text().contains('$'),
        NodeKind::Closure => node == block,
        NodeKind::Unplaced => false,
        _ => true,
    };
    body.assertions.iter().all(|assertion| compares_only(assertion, &own)) && block.descendants().all(is_own)
}

fn is_in_any(node: Node, assertions: &[Node]) -> bool {
    let earlier = assertions.partition_point(|assertion| assertion.bytes().start <= node.bytes().start);
    assertions[..earlier].last().is_some_and(|assertion| assertion.contains(node))
}

/// The variables of a test, and the keys in their values. None if a value holds any other name, or there is none.
fn own_names(assignments: &[(Node, Assignment)]) -> Option<FxHashSet<u64>> {
    let mut own = FxHashSet::default();
    for (_, assignment) in assignments {
        for (position, lexeme) in assignment.value.iter().enumerate() {
            let is_key = assignment.value.get(position + 1).is_some_and(|next| next.is_sign(":"));
            match lexeme.kind {
                LexemeKind::Word if is_key && opens_entry(assignment, position) => _ = own.insert(lexeme.id()),
                LexemeKind::Word if !own.contains(&lexeme.id()) => return None,
                LexemeKind::Callback => return None,
                _ => {}
            }
        }
        own.insert(Token::name(assignment.variable()?).id);
    }
    if own.is_empty() { None } else { Some(own) }
}

/// In Python, the key of `{RATE: 2}` is a name like any other.
fn opens_entry(assignment: &Assignment, position: usize) -> bool {
    let before = assignment.value[..position].last().map_or("", |lexeme| lexeme.text);
    matches!(before, "{" | ",") && assignment.value[position].text.starts_with(char::is_lowercase)
}

fn compares_only(assertion: &Assertion, own: &FxHashSet<u64>) -> bool {
    let claim = &assertion.claim;
    let mut names = claim.operands.iter().flat_map(|operand| &operand.names).peekable();
    !matches!(claim.demand, Demand::Unknown | Demand::Throws | Demand::DoesNotThrow)
        && names.peek().is_some()
        && names.all(|name| own.contains(name))
}
