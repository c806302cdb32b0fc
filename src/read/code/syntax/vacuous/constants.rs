//! Assertions that hold whatever the code does, and tests that have none.

use itertools::Itertools;

use super::{is_comparison, is_forced, is_statement};
use crate::languages::NodeKind;
use crate::read::code::syntax::calls::{self, CallPart};
use crate::read::code::syntax::marks::truth;
use crate::read::code::syntax::tree::Node;

/// Whether an assertion lacks its matcher, or is a plain comparison that always holds.
pub fn cannot_fail(call: Node, parts: &[CallPart]) -> bool {
    let tests = &call.grammar().tests;
    // Hamcrest takes its matcher as a further argument.
    let takes_matcher = calls::arguments(call).skip(1).any(|argument| !argument.is_string());
    let lacks_matcher = (is_statement(call) || has_idle_matcher(call))
        && !takes_matcher
        && matches!(parts, [only] if tests.needs_matcher.is_match(only.name));
    let operands = parts.iter().filter_map(|part| part.arguments).flat_map(Node::children);
    let mut operands = operands.filter(|operand| !tests.handles.is_match(operand.text()));
    let is_comparison = parts.iter().rev().take(2).any(|part| tests.comparisons.is_match(part.name));
    let wants_false = |part: &CallPart| ["False", "Falsy"].iter().any(|end| part.name.ends_with(end));
    match parts {
        _ if lacks_matcher || !is_comparison => lacks_matcher,
        [last, ..] if wants_false(last) => operands.next().is_some_and(|first| truth(first.text()) == Some(false)),
        // A macro's arguments are bare tokens, so they are judged as text.
        [CallPart { name: "assert", arguments: Some(list) }] if is_forced(list.text(), true) => true,
        _ => always_holds(operands),
    }
}

/// Whether a call looks like an assertion, and checks nothing.
pub fn is_empty_check(call: Node, parts: &[CallPart]) -> bool {
    let checks = &call.grammar().tests.empty_checks;
    !checks.is_empty() && (checks.is_match(call.text()) || checks.is_match(&calls::dotted(parts)))
}

/// `expect(a).toBe;` names a matcher and does not call it, and `expect(a) == b` has none.
fn has_idle_matcher(call: Node) -> bool {
    let Some(around) = call.parent().filter(|around| is_statement(*around)) else { return false };
    let last = around.children().last().map_or("", Node::text);
    let is_matcher = last.strip_prefix("to").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    around.kind() == NodeKind::Member && is_matcher || is_comparison(around)
}

/// Whether a call is one side of a comparison that is a statement by itself, and not the value of its block.
pub fn is_compared_in_vain(call: Node) -> bool {
    let Some((comparison, statement, block)) = call.ancestors().next_tuple() else { return false };
    let is_bracketed = statement.text().starts_with('(');
    is_comparison(comparison)
        && statement.kind() == NodeKind::Layout
        && !is_bracketed
        && block.kind() == NodeKind::Block
}

/// Whether a test has a block, and names nothing in it but what only prints.
pub fn is_blank(test: Node) -> bool {
    let tests = test.grammar().tests;
    let Some(block) = test.descendants().skip(1).find(|node| node.is_code_block()) else {
        // Ruby has no node for the body of an empty method.
        return test.kind() == NodeKind::Function && test.text().ends_with("end");
    };
    let from_block = test.descendants().skip_while(|&node| node != block);
    let mut names = from_block.filter(|node| node.kind() == NodeKind::Name).map(Node::text);
    let is_silent = names.all(|name| tests.inert.is_match(name) || tests.handles.is_match(name));
    is_silent
        && test
            .descendants()
            .all(|node| !matches!(node.kind(), NodeKind::Text | NodeKind::Unplaced) || !block.contains(node))
}

/// Whether an assertion's operands are constants, or one thing twice. A `false` among constants is a way to fail.
pub fn always_holds<'a>(operands: impl Iterator<Item = Node<'a>>) -> bool {
    let operands = operands.collect_vec();
    let lacks = |node: Node, kind| node.descendants().all(|inner| inner.kind() != kind);
    let is_same = |a: Node, b: Node| a.text() == b.text() && lacks(a, NodeKind::Call);
    let is_false = |node: &Node| node.text().eq_ignore_ascii_case("false") || operands.len() == 1 && node.text() == "0";
    match operands[..] {
        [] => false,
        [a, b] if is_same(a, b) => true,
        // Some grammars have no nodes for the names inside a string or a sigil.
        _ if operands.iter().any(|operand| operand.text().contains('$') && operand.is_string()) => false,
        _ if operands.iter().any(|operand| operand.text().contains('~')) => false,
        _ if operands.iter().all(|&operand| lacks(operand, NodeKind::Name)) => !operands.iter().any(is_false),
        [only] => match only.all_children().collect_vec()[..] {
            // Python's `assert (condition, message)` asserts a tuple.
            [open, _, comma, ..] if open.text() == "(" && comma.text() == "," => true,
            [a, sign, b] if ["==", "===", "is"].contains(&sign.text()) => is_same(a, b),
            [a, sign, b] if ["or", "||"].contains(&sign.text()) => [a, b].iter().any(|n| truth(n.text()) == Some(true)),
            _ => false,
        },
        _ => false,
    }
}
