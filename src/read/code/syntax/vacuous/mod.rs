//! Assertions that are written down and cannot fail.

mod caught;
mod constants;
mod unreached;

use std::ops::Range;

use self::caught::{guarded_bytes, only_confirms_error, swallows_failures};
pub use self::caught::{only_logs_mismatch, returns_verdict, suppressed};
pub use self::constants::{always_holds, cannot_fail, is_blank, is_compared_in_vain, is_empty_check};
use self::unreached::{
    always_runs, first_arm, is_callback_of_empty_list, is_detached, is_never_called, is_unused_function,
};
pub use self::unreached::{empty_loop, passed_over};
use super::calls;
use super::marks::{self, truth};
use super::tree::Node;
use crate::languages::{Field, NodeKind};

/// The most nodes that a grammar puts between a statement and the one that holds it.
const MAX_WRAPPERS: usize = 3;

/// The bytes that a node of a test keeps from running, or from failing the test.
pub fn dead_code(node: Node, test: Node) -> Option<Range<usize>> {
    match node.kind() {
        NodeKind::Return if !node.descendants().any(may_fail) && marks::directive_over(node).is_none() => {
            let statement = node.ancestors().take(MAX_WRAPPERS).find(|around| always_runs(*around, node));
            let block = statement.unwrap_or(node).ancestors().find(|ancestor| ancestor.kind() != NodeKind::Layout)?;
            // A function that is declared after the `return` can be called before it.
            let mut later = block.children().filter(|statement| statement.bytes().start >= node.bytes().end);
            let end = later
                .find(|statement| statement.kind() == NodeKind::Function)
                .map_or(block.bytes().end, |function| function.bytes().start);
            is_outermost(block, test).then(|| node.bytes().end..end)
        }
        NodeKind::Branch if is_forced(node.field(Field::Condition)?.text(), false) => first_arm(node),
        NodeKind::Try if node.children().any(only_confirms_error) && !counts_assertions(test) => {
            Some(node.bytes().start..node.children().find(|child| only_confirms_error(*child))?.bytes().end)
        }
        NodeKind::Closure if is_never_called(node, test) || is_detached(node, test) => Some(node.bytes()),
        NodeKind::Closure if is_callback_of_empty_list(node) => Some(node.bytes()),
        NodeKind::Function if is_unused_function(node, test) => Some(node.bytes()),
        NodeKind::Try if node.children().any(swallows_failures) => Some(guarded_bytes(node)?),
        _ => None,
    }
}

pub fn is_statement(node: Node) -> bool {
    node.parent().is_some_and(|parent| matches!(parent.kind(), NodeKind::Layout | NodeKind::Block))
}

fn is_comparison(node: Node) -> bool {
    node.all_children().any(|sign| matches!(sign.text(), "==" | "==="))
}

/// Whether a constant settles a condition, or the first of some arguments: `true || …`, `… && false`.
fn is_forced(condition: &str, value: bool) -> bool {
    let inner = condition.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(condition);
    let inner = marks::first_argument(inner);
    let mut terms = inner.split(if value { "||" } else { "&&" }).map(str::trim);
    let is_constant = |term: &str| !term.contains(['(', ')']) && truth(term) == Some(value);
    (value || !inner.contains("||")) && terms.next().into_iter().chain(terms.last()).any(is_constant)
}

fn consequence(branch: Node) -> Option<Node> {
    branch.field(Field::Consequence).or_else(|| branch.child(NodeKind::Block))
}

/// Whether a block is the whole body of the test, and not that of a branch or callback in it.
fn is_outermost(block: Node, test: Node) -> bool {
    let is_declared_by_call = test.kind() != NodeKind::Function;
    let is_test = |owner: &Node| {
        *owner == test
            || owner.kind() == NodeKind::Closure
                && owner.ancestors().take(2).any(|around| around == test)
                && is_declared_by_call
    };
    // Go wraps a block's statements in a list.
    let is_whole =
        |body: Node| body == block || body.children().next() == Some(block) && block.kind() == NodeKind::Block;
    block.ancestors().take(2).filter(is_test).filter_map(|owner| owner.body()).any(is_whole)
}

/// Whether a test fails unless its assertions are reached, as after `expect.assertions(1)`.
fn counts_assertions(test: Node) -> bool {
    let mut counters = test.grammar().tests.assertion_counters.iter();
    counters.any(|counter| test.text().split_once(counter).is_some_and(|(_, count)| !count.starts_with('0')))
}

fn may_fail(node: Node) -> bool {
    match node.kind() {
        NodeKind::Call => {
            let parts = calls::parts(node);
            let is_inert = parts.first().is_some_and(|last| node.grammar().tests.inert.is_match(last.name));
            !is_inert && !marks::is_skip(node, &parts)
        }
        kind => matches!(kind, NodeKind::Throw | NodeKind::Assert | NodeKind::Binding),
    }
}
