//! Failures that happen, and do not get out of the test.

use std::ops::Range;

use itertools::Itertools;

use super::{MAX_WRAPPERS, consequence, is_comparison, is_statement, may_fail};
use crate::languages::{Field, NodeKind};
use crate::read::code::syntax::tree::Node;
use crate::read::code::syntax::{calls, tokens};
use crate::runners::file::fits;

/// The words with which a handler says only that it has caught an error, which it has.
const CAUGHT_WORDS: &[&str] = &[
    "expect",
    "assert",
    "Assert",
    "self",
    "toBeDefined",
    "toBeTruthy",
    "toBeInstanceOf",
    "isinstance",
    "Error",
    "Exception",
    "assertNotNull",
    "assertIsNotNone",
    "NotNull",
    "IsNotNull",
];
/// Conditions on an error or a missing value, which a smoke test may only log.
const NIL_CHECKS: &[&str] = &["*nil*", "*null*", "*None*", "*undefined*"];

/// The bytes whose failures a call drops: `with suppress(AssertionError):`, `let _ = catch_unwind(…)`.
pub fn suppressed(call: Node) -> Option<Range<usize>> {
    let name = call.children().next()?.descendants().next_back()?;
    if name.text() == "catch" && calls::arguments(call).any(|handler| handler.body().is_some_and(is_empty_block)) {
        return Some(call.bytes());
    }
    if !call.grammar().tests.suppressors.is_match(name.text()) {
        return None;
    }
    if calls::arguments(call).any(catches_failures) {
        return Some(call.ancestors().take(MAX_WRAPPERS).find_map(|around| around.field(Field::Body))?.bytes());
    }
    let parent = call.parent()?;
    let mut chain = call.ancestors().take(MAX_WRAPPERS).filter(|around| around.bytes().start == call.bytes().start);
    if chain.any(|statement| statement.text().ends_with(").ok();")) {
        return Some(call.bytes());
    }
    let is_dropped = is_statement(call) || parent.field(Field::Target).is_some_and(|target| target.text() == "_");
    // The last expression of a closure or a function is its value.
    let is_handed_on = parent.children().last() == Some(call) && call.ancestors().filter(is_callable).nth(1).is_some();
    if is_dropped && !(is_statement(call) && is_handed_on) { Some(call.bytes()) } else { None }
}

/// Whether a test returns its verdict to a runner that ignores it.
pub fn returns_verdict(exit: Node, test: Node) -> bool {
    let is_verdict = |value: Node| is_comparison(value) || value.text().eq_ignore_ascii_case("false");
    test.grammar().tests.ignores_returned_truth
        && exit.children().any(is_verdict)
        && exit.ancestors().find(is_callable) == Some(test)
}

/// Whether a block ends by finding that two values differ, and then only logs or skips.
pub fn only_logs_mismatch(branch: Node) -> bool {
    let (Some(condition), Some(arm)) = (branch.field(Field::Condition), consequence(branch)) else { return false };
    let is_mismatch = condition.text().contains("!=") && !fits(NIL_CHECKS, condition.text());
    is_mismatch
        && arm.bytes().end == branch.bytes().end
        && branch.parent().is_some_and(|block| block.children().last() == Some(branch))
        && arm.descendants().any(|node| node.kind() == NodeKind::Call)
        && !arm.descendants().any(|node| may_fail(node) || node.kind() == NodeKind::Return)
}

fn is_callable(node: &Node) -> bool {
    matches!(node.kind(), NodeKind::Function | NodeKind::Closure)
}

fn is_empty_block(block: Node) -> bool {
    block.kind() == NodeKind::Block && block.children().next().is_none()
}

/// Whether the only handler of a `try` takes any failure, and then asserts only that there was one.
pub fn only_confirms_error(handler: Node) -> bool {
    let is_handler = |node: &Node| node.kind() == NodeKind::Handler;
    if !is_handler(&handler) || handler.parent().is_none_or(|attempt| attempt.children().filter(is_handler).count() > 1)
    {
        return false;
    }
    let Some(block) = own_block(handler) else { return false };
    let heading = handler.text().get(..block.bytes().start - handler.bytes().start).unwrap_or_default();
    let Some(error) = tokens::words(heading).skip(1).last() else { return false };
    let text = block.text().replace(" is not None", "");
    let words = tokens::words(&text).collect_vec();
    let is_plain = words.contains(&error) && words.len() > 1 && !text.contains(['!', '=']);
    is_plain && words.iter().all(|word| *word == error || CAUGHT_WORDS.contains(word)) && catches_all(handler)
}

/// What the handlers of a `try` stand guard over: its body, or else all that comes before the first of them.
pub fn guarded_bytes(attempt: Node) -> Option<Range<usize>> {
    let before_handler = || Some(attempt.bytes().start..attempt.child(NodeKind::Handler)?.bytes().start);
    attempt.body().map(Node::bytes).or_else(before_handler)
}

pub fn swallows_failures(handler: Node) -> bool {
    if handler.kind() != NodeKind::Handler {
        return false;
    }
    // Dart puts the type before the handler, and the block after it.
    let block =
        own_block(handler).or_else(|| handler.parent()?.children().skip_while(|&child| child != handler).nth(1));
    let block = block.filter(|block| block.is_code_block());
    catches_all(handler) && !block.is_some_and(|block| block.descendants().any(may_fail))
}

fn own_block(handler: Node) -> Option<Node> {
    handler.children().last().filter(|last| last.is_code_block())
}

/// Whether a handler catches a failed assertion.
fn catches_all(handler: Node) -> bool {
    let tests = handler.grammar().tests;
    let heading_end = match (own_block(handler), handler.text().split_once("=>")) {
        (Some(block), Some((heading, _))) if block.text().trim_start_matches(['{', ' ', '\n']).starts_with("case ") => {
            handler.bytes().start + heading.len()
        }
        (Some(block), _) => block.bytes().start,
        (None, _) => handler.bytes().end,
    };
    let heading = handler.descendants().take_while(|node| node.bytes().start < heading_end);
    let type_before = handler.earlier().take_while(|node| !node.is_code_block() && node.text() != "try");
    let names = heading.chain(type_before.filter(|node| node.is_leaf())).filter(|node| node.kind() == NodeKind::Name);
    let types = names.filter(|name| {
        name.text().starts_with(char::is_uppercase) || name.text().ends_with("error") && is_member(*name)
    });
    let caught = types.collect_vec();
    match tests.catch_all {
        None => true,
        Some(_) if caught.is_empty() => !tests.bare_handlers_miss,
        Some(_) => caught.into_iter().any(catches_failures),
    }
}

fn is_member(name: Node) -> bool {
    name.parent().is_some_and(|parent| parent.kind() == NodeKind::Member)
}

fn catches_failures(error_type: Node) -> bool {
    error_type.grammar().tests.catch_all.as_ref().is_some_and(|all| all.is_match(error_type.text()))
}
