//! Assertions that are written down and cannot fail.

use std::ops::Range;

use itertools::Itertools;

use super::calls::{self, Part};
use super::marks::truth;
use super::tree::Node;
use crate::code::languages::Kind;
use crate::policy::paths::Names;

/// It lacks its matcher, or is a plain comparison that always holds.
pub fn cannot_fail(call: Node, parts: &[Part]) -> bool {
    let tests = &call.grammar().tests;
    let is_statement = call.parent().is_some_and(|parent| parent.kind() == Kind::Layout);
    let lacks_matcher = is_statement && matches!(parts, [only] if tests.needs_matcher.is_match(only.name));
    let operands = parts.iter().filter_map(|part| part.arguments).flat_map(Node::children);
    let is_comparison = parts.iter().rev().take(2).any(|part| tests.comparisons.is_match(part.name));
    lacks_matcher || is_comparison && always_holds(operands.filter(|operand| !tests.handles.is_match(operand.text())))
}

/// They are constants, or one thing twice. A `false` among constants is a way to fail.
pub fn always_holds<'a>(operands: impl Iterator<Item = Node<'a>>) -> bool {
    let operands = operands.collect_vec();
    let lacks = |node: Node, kind| node.descendants().all(|inner| inner.kind() != kind);
    let is_same = |a: Node, b: Node| a.text() == b.text() && lacks(a, Kind::Call);
    let is_false = |node: &Node| node.text().eq_ignore_ascii_case("false") || operands.len() == 1 && node.text() == "0";
    match operands[..] {
        [] => false,
        [a, b] if is_same(a, b) => true,
        _ if operands.iter().all(|&operand| lacks(operand, Kind::Name)) => !operands.iter().any(is_false),
        [only] => match only.all_children().collect_vec()[..] {
            [a, sign, b] if ["==", "===", "is"].contains(&sign.text()) => is_same(a, b),
            [a, sign, b] if ["or", "||"].contains(&sign.text()) => [a, b].iter().any(|n| truth(n.text()) == Some(true)),
            _ => false,
        },
        _ => false,
    }
}

/// The bytes that a node of a test keeps from running, or from failing the test.
pub fn dead_code(node: Node, test: Node) -> Option<Range<usize>> {
    match node.kind() {
        Kind::Return if node.children().next().is_none() => {
            let block = node.ancestors().find(|ancestor| ancestor.kind() != Kind::Layout)?;
            is_outermost(block, test).then(|| node.bytes().end..block.bytes().end)
        }
        Kind::Branch if truth(node.field(&["condition"])?.text()) == Some(false) => {
            Some(node.field(&["consequence"])?.bytes())
        }
        Kind::Try if node.children().any(swallows_failures) => Some(node.field(&["body"])?.bytes()),
        _ => None,
    }
}

/// Whether a block is the whole body of the test, and not that of a branch or callback in it.
fn is_outermost(block: Node, test: Node) -> bool {
    let is_test =
        |owner: &Node| *owner == test || owner.kind() == Kind::Closure && owner.ancestors().nth(1) == Some(test);
    // Go wraps a block's statements in a list.
    let is_whole = |body: Node| body == block || body.children().next() == Some(block) && block.kind() == Kind::Other;
    block.ancestors().take(2).filter(is_test).filter_map(|owner| owner.field(&["body"])).any(is_whole)
}

fn swallows_failures(handler: Node) -> bool {
    let tests = &handler.grammar().tests;
    let Some(block) = handler.children().last().filter(|_| handler.kind() == Kind::Handler) else { return false };
    let caught = handler.descendants().take_while(|&node| node != block).filter(|node| node.kind() == Kind::Name);
    let catches_all =
        |all: &Names| caught.clone().next().is_none() || caught.clone().any(|name| all.is_match(name.text()));
    let may_fail = |node: Node| match node.kind() {
        Kind::Call => !calls::parts(node).first().is_some_and(|last| tests.inert.is_match(last.name)),
        kind => matches!(kind, Kind::Throw | Kind::Assert | Kind::Binding),
    };
    tests.catch_all.as_ref().is_none_or(catches_all) && !block.descendants().any(may_fail)
}
