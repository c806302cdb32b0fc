//! The conditions under which an assertion does not run: a branch around it, or an early exit before it.

use std::ops::Range;

use super::lexemes::{self, LexemeKind};
use super::operands;
use crate::languages::{Field, NodeKind};
use crate::policy::code;
use crate::read::code::syntax::marks::SkipMarks;
use crate::read::code::syntax::tree::Node;

/// Only so many of a test's early exits are read.
const MAX_EXITS: usize = 32;
/// And only so many nodes around an assertion or an exit.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Debug)]
pub struct AssertionGuard {
    pub line: usize,
    /// The names in its condition.
    pub names: Vec<u64>,
    /// It is an early exit, and not a branch around the assertion.
    pub is_exit: bool,
}

pub struct GuardReader<'a> {
    test: Node<'a>,
    options: &'a code::CodeOptions,
    /// In the order of the text.
    assertions: &'a [Node<'a>],
    /// Each early exit, with the bytes that it passes over.
    exits: Vec<(Range<usize>, AssertionGuard)>,
}

impl<'a> GuardReader<'a> {
    pub fn new(test: Node<'a>, assertions: &'a [Node<'a>], exits: &[Node<'a>], options: &'a code::CodeOptions) -> Self {
        let mut reader = Self { test, options, assertions, exits: Vec::new() };
        reader.exits = exits.iter().take(MAX_EXITS).filter_map(|&exit| reader.exit(exit)).collect();
        reader
    }

    /// `own_branch` is the branch whose condition the assertion stands for, as in `if got != want { fail() }`.
    pub fn guards_of(&self, assertion: Node<'a>, own_branch: Option<Node>) -> Vec<AssertionGuard> {
        let mut guards = Vec::new();
        for branch in self.around(assertion).filter(|&node| is_branch(node) && Some(node) != own_branch) {
            let is_in_condition = condition(branch).is_some_and(|condition| condition.contains(assertion));
            if !is_in_condition && !self.asserts_either_way(branch) {
                guards.extend(self.guard(branch, false));
            }
        }
        let exits = self.exits.iter().filter(|(passed_over, _)| passed_over.contains(&assertion.bytes().start));
        guards.extend(exits.map(|(_, guard)| guard.clone()));
        guards
    }

    fn around(&self, node: Node<'a>) -> impl Iterator<Item = Node<'a>> {
        let test = self.test;
        node.ancestors().take(MAX_DEPTH).take_while(move |&around| test.contains(around))
    }

    fn assertions_in(&self, node: Node) -> &[Node<'a>] {
        let start = self.assertions.partition_point(|assertion| assertion.bytes().start < node.bytes().start);
        let end = self.assertions.partition_point(|assertion| assertion.bytes().start < node.bytes().end);
        self.assertions.get(start..end).unwrap_or_default()
    }

    fn asserts_either_way(&self, branch: Node) -> bool {
        let [first, .., last] = self.assertions_in(branch) else { return false };
        let has_many_arms = !branch.text().starts_with("if") && !branch.text().starts_with("unless");
        has_many_arms || arm(branch, *first) != arm(branch, *last)
    }

    /// None unless a `return` or a `continue` leaves on a condition, and fails nothing as it does.
    fn exit(&self, exit: Node<'a>) -> Option<(Range<usize>, AssertionGuard)> {
        let is_return = exit.kind() == NodeKind::Return;
        let inert = &exit.grammar().tests.inert;
        let hands_on_value =
            exit.descendants().any(|node| node.kind() == NodeKind::Name && !inert.is_match(node.text()));
        if hands_on_value && !exit.text().starts_with("return@") {
            return None;
        }
        let is_left = |node: &Node| {
            matches!(node.kind(), NodeKind::Function | NodeKind::Closure) || !is_return && node.kind() == NodeKind::Loop
        };
        let left = self.around(exit).find(is_left).unwrap_or(self.test);
        let branch = self.around(exit).take_while(|&node| node != left).find(|&node| is_condition_of_exit(node))?;
        let skips = branch.descendants().any(|node| node.kind() == NodeKind::Call && super::is_skip_call(node));
        if skips || !self.assertions_in(branch).is_empty() {
            return None;
        }
        Some((branch.bytes().end..left.bytes().end, self.guard(branch, true)?))
    }

    /// None if the condition is on the platform, or on what a row of a table expects.
    fn guard(&self, branch: Node, is_exit: bool) -> Option<AssertionGuard> {
        let condition = condition(branch).unwrap_or(branch);
        let row = lexemes::lexemes(condition);
        let code = row.iter().filter(|lexeme| lexeme.kind != LexemeKind::Callback);
        let text: Vec<_> = code.map(|lexeme| lexeme.text).collect();
        SkipMarks(self.options).under(&text.join(" ").replace(" . ", "."), true)?;
        let words = &branch.grammar().tests.matchers;
        let is_comparison = row.iter().any(|lexeme| lexeme.text.starts_with("==") || lexeme.text.starts_with("!="));
        let compares_names = is_comparison && row.last().is_some_and(|last| last.kind == LexemeKind::Word);
        if !compares_names && operands::is_named_as_expected(lexemes::unbracketed(&row), words) {
            return None;
        }
        let names = row.iter().filter(|lexeme| lexeme.kind == LexemeKind::Word).map(|name| name.id()).collect();
        Some(AssertionGuard { line: branch.line(), names, is_exit })
    }
}

pub fn is_branch(node: Node) -> bool {
    matches!(node.kind(), NodeKind::Branch | NodeKind::Unless)
}

pub fn condition(branch: Node) -> Option<Node> {
    branch.field(Field::Condition).or_else(|| branch.child(NodeKind::Arguments))
}

/// A branch, a handler, or `let … else`.
fn is_condition_of_exit(node: Node) -> bool {
    is_branch(node) || node.kind() == NodeKind::Handler || node.all_children().any(|child| child.text() == "else")
}

/// The part of a branch that holds a node. Some grammars put the `else` block inside the first one.
fn arm<'a>(branch: Node, node: Node<'a>) -> Node<'a> {
    let inside: Vec<_> = node.ancestors().take(MAX_DEPTH).take_while(|&around| around != branch).collect();
    match inside[..] {
        [.., inner, _] if inner.kind() == NodeKind::Block && inner.text().starts_with("else") => inner,
        [.., outer] => outer,
        [] => node,
    }
}
