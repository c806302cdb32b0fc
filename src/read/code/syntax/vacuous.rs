//! Assertions that are written down and cannot fail.

use std::ops::Range;

use itertools::Itertools;

use super::calls::{self, Attribute, CallPart};
use super::marks::{self, truth};
use super::tokens;
use super::tree::Node;
use crate::languages::{Field, NodeKind};
use crate::runners::file::fits;

/// The most nodes that a grammar puts between a statement and the one that holds it.
const MAX_WRAPPERS: usize = 3;
/// How the heading of a loop that never runs ends, without spaces and without what closes it.
const EMPTY_LOOPS: &[&str] =
    &["*in[]", "*of[]", "*in0..0", "*range0", "*range(0", "whilefalse", "while(false", "forfalse"];
/// Words of a closure that only a type checker is meant to read.
const TYPE_CHECKS: &[&str] = &["*Type*", "*@ts-*"];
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
/// The words that declare a variable.
const DECLARERS: &[&str] = &["let", "const", "var", "val", "final", "auto"];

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

fn is_comparison(node: Node) -> bool {
    node.all_children().any(|sign| matches!(sign.text(), "==" | "==="))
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

pub fn is_statement(node: Node) -> bool {
    node.parent().is_some_and(|parent| matches!(parent.kind(), NodeKind::Layout | NodeKind::Block))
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

/// Whether a constant settles a condition, or the first of some arguments: `true || …`, `… && false`.
fn is_forced(condition: &str, value: bool) -> bool {
    let inner = condition.strip_prefix('(').and_then(|rest| rest.strip_suffix(')')).unwrap_or(condition);
    let inner = marks::first_argument(inner);
    let mut terms = inner.split(if value { "||" } else { "&&" }).map(str::trim);
    let is_constant = |term: &str| !term.contains(['(', ')']) && truth(term) == Some(value);
    (value || !inner.contains("||")) && terms.next().into_iter().chain(terms.last()).any(is_constant)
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

/// The body of a loop over nothing.
pub fn empty_loop(repeat: Node, test: Node) -> Option<Range<usize>> {
    let body = repeat.body()?;
    let heading = repeat.text().get(..body.bytes().start - repeat.bytes().start)?;
    if tokens::words(heading).next_back().is_some_and(|list| is_empty_list(list, repeat, test)) {
        return Some(body.bytes());
    }
    let heading: String = heading.split_whitespace().collect();
    let is_empty = fits(EMPTY_LOOPS, &heading.trim_end_matches([')', ':']).to_lowercase());
    if is_empty { Some(body.bytes()) } else { None }
}

/// Whether the statement before a loop gives a variable an empty list, and only the loop names it again.
fn is_empty_list(variable: &str, repeat: Node, test: Node) -> bool {
    let Some(statement) = repeat.earlier().find(|earlier| earlier.kind() != NodeKind::Comment) else { return false };
    let Some(list) = statement.descendants().find(|node| node.kind() == NodeKind::List) else { return false };
    let is_whole_value = statement.bytes().end <= list.bytes().end + ";".len();
    let target = statement.text().split('=').next().unwrap_or_default();
    list.children().next().is_none()
        && is_whole_value
        && !statement.text().contains('(')
        && tokens::has_word(target, variable)
        && times_named(variable, test) == 2
}

/// `[].forEach(…)`.
fn is_callback_of_empty_list(closure: Node) -> bool {
    closure.ancestors().take(2).any(|call| call.kind() == NodeKind::Call && call.text().starts_with("[]."))
}

/// Whether a test ends by starting a callback, and does not wait for it.
fn is_detached(closure: Node, test: Node) -> bool {
    let Some(statement) = closure.ancestors().find(|around| around.parent().is_some_and(Node::is_code_block)) else {
        return false;
    };
    let start = statement.text().get(..closure.bytes().start - statement.bytes().start).unwrap_or_default().trim();
    let mut detachers = test.grammar().tests.detachers.iter();
    let Some(detacher) = detachers.find(|detacher| detacher.starts.is_match(start)) else { return false };
    let Some(block) = statement.parent() else { return false };
    let mut later = block.children().skip_while(|child| *child != statement);
    is_outermost(block, test)
        && is_plain_test(test, block)
        && later.all(|other| other.text().starts_with(start))
        && !tokens::words(test.text()).any(|word| detacher.unless.is_match(word))
        && !counts_assertions(test)
}

/// Whether an item is a test that ends with its block. A helper's caller may wait, and so may a runner for `done`.
fn is_plain_test(item: Node, block: Node) -> bool {
    let tests = item.grammar().tests;
    match item.kind() {
        NodeKind::Function => {
            calls::defined_name(item).is_some_and(|name| tests.names.is_match(name.text()))
                || Attribute::of(item).iter().any(|attribute| tests.attributes.is_match(attribute.name))
        }
        NodeKind::Call => {
            let callback = block.parent().filter(|around| around.kind() == NodeKind::Closure);
            let mut heading = callback.into_iter().flat_map(Node::descendants).take_while(|node| *node != block);
            heading.all(|node| node.kind() != NodeKind::Name)
        }
        _ => false,
    }
}

/// Whether a test fails unless its assertions are reached, as after `expect.assertions(1)`.
fn counts_assertions(test: Node) -> bool {
    let mut counters = test.grammar().tests.assertion_counters.iter();
    counters.any(|counter| test.text().split_once(counter).is_some_and(|(_, count)| !count.starts_with('0')))
}

/// Whether a test defines a plain function, and never names it again.
fn is_unused_function(function: Node, test: Node) -> bool {
    function.parent().is_some_and(|block| is_outermost(block, test))
        && Attribute::of(function).is_empty()
        && calls::defined_name(function).is_some_and(|name| times_named(name.text(), test) == 1)
        && !fits(TYPE_CHECKS, function.text())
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

/// Whether a closure is given to `_`, or to a new variable that the test never names again.
fn is_never_called(closure: Node, test: Node) -> bool {
    let before = test.text().get(..closure.bytes().start - test.bytes().start).unwrap_or_default();
    let Some(target) = before.trim_end_matches(' ').strip_suffix('=') else { return false };
    let words = target.rsplit(['\n', ';']).next().unwrap_or_default().split_whitespace().collect_vec();
    let is_unused = match words[..] {
        ["_"] | ["let", "_"] => true,
        [name, ":"] => times_named(name, test) == 1,
        [declarer, name] if DECLARERS.contains(&declarer) || declarer.starts_with(char::is_uppercase) => {
            times_named(name, test) == 1
        }
        _ => false,
    };
    // Go calls a closure where it is written.
    let is_called = closure.parent().is_some_and(|parent| parent.kind() == NodeKind::Call);
    is_unused && !is_called && !fits(TYPE_CHECKS, closure.text())
}

/// How often a test has a word, up to three times.
fn times_named(name: &str, test: Node) -> usize {
    tokens::words(test.text()).filter(|word| *word == name).take(3).count()
}

/// The rest of a test, after a call that ends it with success.
pub fn passed_over(call: Node, test: Node) -> Option<Range<usize>> {
    let exits = &call.grammar().tests.passing_exits;
    if exits.is_empty() || !exits.is_match(&calls::dotted(&calls::parts(call))) {
        return None;
    }
    let block = call.ancestors().find(|ancestor| ancestor.kind() != NodeKind::Layout)?;
    let is_last = block.children().last().is_some_and(|last| last.contains(call));
    if is_outermost(block, test) && !is_last { Some(call.bytes().end..block.bytes().end) } else { None }
}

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

fn is_callable(node: &Node) -> bool {
    matches!(node.kind(), NodeKind::Function | NodeKind::Closure)
}

fn is_empty_block(block: Node) -> bool {
    block.kind() == NodeKind::Block && block.children().next().is_none()
}

/// The bytes that run if a condition holds. Under `#if`, they are in no block.
fn first_arm(branch: Node) -> Option<Range<usize>> {
    if !branch.text().starts_with('#') {
        return Some(consequence(branch)?.bytes());
    }
    let other_arm = branch.children().find(|child| child.text().starts_with("#el"));
    Some(branch.bytes().start..other_arm.map_or(branch.bytes().end, |arm| arm.bytes().start))
}

/// Whether the only handler of a `try` takes any failure, and then asserts only that there was one.
fn only_confirms_error(handler: Node) -> bool {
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

fn consequence(branch: Node) -> Option<Node> {
    branch.field(Field::Consequence).or_else(|| branch.child(NodeKind::Block))
}

/// `if true`, with the node under no further condition.
fn always_runs(branch: Node, node: Node) -> bool {
    branch.kind() == NodeKind::Branch
        && node.ancestors().find(|around| matches!(around.kind(), NodeKind::Branch | NodeKind::Closure)) == Some(branch)
        && branch.field(Field::Condition).is_some_and(|condition| truth(condition.text()) == Some(true))
        && consequence(branch).is_some_and(|block| block.contains(node))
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

/// What the handlers of a `try` stand guard over: its body, or else all that comes before the first of them.
fn guarded_bytes(attempt: Node) -> Option<Range<usize>> {
    let before_handler = || Some(attempt.bytes().start..attempt.child(NodeKind::Handler)?.bytes().start);
    attempt.body().map(Node::bytes).or_else(before_handler)
}

fn swallows_failures(handler: Node) -> bool {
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
