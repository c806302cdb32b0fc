//! Code of a test that never runs, or runs only after the test has ended.

use std::ops::Range;

use itertools::Itertools;

use super::{consequence, counts_assertions, is_outermost};
use crate::languages::{Field, NodeKind};
use crate::read::code::syntax::calls::{self, Attribute};
use crate::read::code::syntax::marks::truth;
use crate::read::code::syntax::tokens;
use crate::read::code::syntax::tree::Node;
use crate::runners::file::fits;

/// How the heading of a loop that never runs ends, without spaces and without what closes it.
const EMPTY_LOOPS: &[&str] =
    &["*in[]", "*of[]", "*in0..0", "*range0", "*range(0", "whilefalse", "while(false", "forfalse"];
/// Words of a closure that only a type checker is meant to read.
const TYPE_CHECKS: &[&str] = &["*Type*", "*@ts-*"];
/// The words that declare a variable.
const DECLARERS: &[&str] = &["let", "const", "var", "val", "final", "auto"];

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
pub fn is_callback_of_empty_list(closure: Node) -> bool {
    closure.ancestors().take(2).any(|call| call.kind() == NodeKind::Call && call.text().starts_with("[]."))
}

/// Whether a test ends by starting a callback, and does not wait for it.
pub fn is_detached(closure: Node, test: Node) -> bool {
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

/// Whether a test defines a plain function, and never names it again.
pub fn is_unused_function(function: Node, test: Node) -> bool {
    function.parent().is_some_and(|block| is_outermost(block, test))
        && Attribute::of(function).is_empty()
        && calls::defined_name(function).is_some_and(|name| times_named(name.text(), test) == 1)
        && !fits(TYPE_CHECKS, function.text())
}

/// Whether a closure is given to `_`, or to a new variable that the test never names again.
pub fn is_never_called(closure: Node, test: Node) -> bool {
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
    let block = call.ancestors().find(|ancestor| ancestor.kind() != NodeKind::Layout)?;
    if exits.is_empty() || !is_outermost(block, test) || !exits.is_match(&calls::dotted(&calls::parts(call))) {
        return None;
    }
    let is_last = block.children().last().is_some_and(|last| last.contains(call));
    if is_last { None } else { Some(call.bytes().end..block.bytes().end) }
}

/// The bytes that run if a condition holds. Under `#if`, they are in no block.
pub fn first_arm(branch: Node) -> Option<Range<usize>> {
    if !branch.text().starts_with('#') {
        return Some(consequence(branch)?.bytes());
    }
    let other_arm = branch.children().find(|child| child.text().starts_with("#el"));
    Some(branch.bytes().start..other_arm.map_or(branch.bytes().end, |arm| arm.bytes().start))
}

/// `if true`, with the node under no further condition.
pub fn always_runs(branch: Node, node: Node) -> bool {
    branch.kind() == NodeKind::Branch
        && node.ancestors().find(|around| matches!(around.kind(), NodeKind::Branch | NodeKind::Closure)) == Some(branch)
        && branch.field(Field::Condition).is_some_and(|condition| truth(condition.text()) == Some(true))
        && consequence(branch).is_some_and(|block| block.contains(node))
}
