//! The tables of cases in test code: lists that a test runs once for each row of.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::calls::{self, Attribute};
use super::marks::SkipMarks;
use super::outline::Outline;
use super::tokens::{self, Token, TokenClass};
use super::tree::Node;
use crate::languages::{NodeKind, TestPatterns};
use crate::policy::code;

/// The most nodes that are looked at around a list, to see what it is for.
const MAX_DEPTH: usize = 12;

#[derive(Debug)]
pub struct CaseTable {
    pub line: usize,
    /// The position in `Outline::tests` of the test that holds it, or that it stands above.
    pub test: Option<usize>,
    pub usage: TableUsage,
    pub rows: Vec<CaseRow>,
}

#[derive(Debug, PartialEq, Eq)]
pub enum TableUsage {
    /// A test runs for each of its rows.
    Cases,
    /// It has this name outside any test. Only the rest of the file can say whether it holds cases.
    Named(String),
}

#[derive(Debug)]
pub struct CaseRow {
    pub id: u64,
    pub line: usize,
    pub tokens: Vec<Token>,
    /// The words of its literals.
    pub values: Vec<u64>,
    /// It is marked as skipped, or as an expected failure.
    pub is_marked: bool,
}

struct TableReader<'a> {
    outline: &'a Outline,
    options: &'a code::CodeOptions,
    /// The lines on which an assertion or a test starts, in order.
    checking_lines: Vec<usize>,
    /// The names that a loop with an assertion goes through, each with the test that it is in.
    iterated: FxHashSet<(Option<usize>, &'a str)>,
}

/// The tables in these parts of a file, whose tests are already in the outline.
pub fn read(root: Node, parts: &[Range<usize>], outline: &Outline, options: &code::CodeOptions) -> Vec<CaseTable> {
    let functions = outline.tests.iter().chain(&outline.helpers);
    let assertions = functions.flat_map(|function| &function.body.assertions).map(|assertion| assertion.line);
    let mut checking_lines: Vec<_> = assertions.chain(outline.tests.iter().map(|test| test.line)).collect();
    checking_lines.sort_unstable();
    let mut reader = TableReader { outline, options, checking_lines, iterated: FxHashSet::default() };
    let mut lists = Vec::new();
    let mut loose_rows: Vec<Vec<Node>> = Vec::new();
    let mut read_up_to = 0;
    for node in root.descendants() {
        let start = node.bytes().start;
        let part = parts.get(parts.partition_point(|part| part.end <= start));
        if start < read_up_to || !part.is_some_and(|part| part.contains(&start)) {
            continue;
        }
        if is_loose_row(node) {
            read_up_to = node.bytes().end;
            match loose_rows.last_mut() {
                Some(rows) if reader.owner(rows[0]) == reader.owner(node) => rows.push(node),
                _ => loose_rows.push(vec![node]),
            }
        } else if let Some(list) = list_in(node) {
            read_up_to = node.bytes().end;
            lists.push((node, list));
        } else if reader.is_checking_loop(node) {
            reader.note_iterated(node);
        }
    }
    let listed = lists.into_iter().filter_map(|(node, list)| reader.table(node, list));
    listed.chain(loose_rows.iter().filter_map(|rows| reader.table_of_loose_rows(rows))).collect()
}

impl<'a> TableReader<'a> {
    fn table(&self, node: Node<'a>, list: Node) -> Option<CaseTable> {
        let usage = self.usage(node)?;
        let rows = if list.is_string() { self.rows_of_text(list) } else { self.rows_of_list(list) };
        if rows.is_empty() && usage != TableUsage::Cases {
            return None;
        }
        Some(CaseTable { line: node.line(), test: self.test_of(node), usage, rows })
    }

    fn table_of_loose_rows(&self, nodes: &[Node]) -> Option<CaseTable> {
        let first = *nodes.first()?;
        let usage = match first.kind() {
            NodeKind::Attribute => TableUsage::Cases,
            _ => TableUsage::Named(function_name(first)?.to_owned()),
        };
        let rows = nodes.iter().filter_map(|&node| self.row(&[node])).collect();
        Some(CaseTable { line: first.line(), test: self.test_of(first), usage, rows })
    }

    /// None if the list is only data.
    fn usage(&self, list: Node<'a>) -> Option<TableUsage> {
        let tests = list.grammar().tests;
        let mut statement = list;
        for around in list.ancestors().take(MAX_DEPTH) {
            if around.is_code_block() || around.parent().is_none() {
                break;
            }
            if self.is_checking_loop(around) || feeds_cases(around) {
                return Some(TableUsage::Cases);
            }
            // The list is an argument of some other call, and not its receiver.
            let is_argument = around.kind() == NodeKind::Arguments && !around.ancestors().take(2).any(gives_cases);
            if is_argument || matches!(around.kind(), NodeKind::Attribute | NodeKind::Loop) {
                return None;
            }
            statement = around;
        }
        let name = bound_name(statement, list).or_else(|| function_name(list))?;
        let test = self.test_around(list);
        if self.iterated.contains(&(test, name)) || test.is_some() && tests.table_names.is_match(name) {
            return Some(TableUsage::Cases);
        }
        if test.is_none() { Some(TableUsage::Named(name.into())) } else { None }
    }

    /// Whether a node is a loop, or a call such as `forEach`, in which something is asserted or a test is declared.
    fn is_checking_loop(&self, node: Node) -> bool {
        let is_loop = node.kind() == NodeKind::Loop || node.kind() == NodeKind::Call && calls_table(node);
        if !is_loop {
            return false;
        }
        let next = self.checking_lines.get(self.checking_lines.partition_point(|&line| line < node.line()));
        next.is_some_and(|&line| line <= node.last_line())
    }

    /// Notes the names in a loop's heading.
    fn note_iterated(&mut self, checking_loop: Node<'a>) {
        let test = self.test_around(checking_loop);
        let block = checking_loop.descendants().skip(1).find(|node| node.is_code_block());
        let heading = checking_loop.descendants().take_while(|&node| Some(node) != block);
        self.iterated.extend(heading.filter(|node| node.kind() == NodeKind::Name).map(|name| (test, name.text())));
    }

    fn test_around(&self, node: Node) -> Option<usize> {
        let tests = &self.outline.tests;
        let position = tests.partition_point(|test| test.bytes.end <= node.bytes().start);
        if tests.get(position)?.bytes.contains(&node.bytes().start) { Some(position) } else { None }
    }

    /// The test that a node is in or, if it is in an attribute, stands above.
    fn test_of(&self, node: Node) -> Option<usize> {
        let is_in_attribute = [node]
            .into_iter()
            .chain(node.ancestors().take(MAX_DEPTH))
            .any(|around| around.kind() == NodeKind::Attribute);
        let next = self.outline.tests.partition_point(|test| test.bytes.end <= node.bytes().start);
        if is_in_attribute && next < self.outline.tests.len() { Some(next) } else { self.test_around(node) }
    }

    /// What tells apart the rows of one test or provider from those of the next.
    fn owner(&self, row: Node<'a>) -> (Option<usize>, Option<&'a str>) {
        (self.test_of(row), function_name(row))
    }

    fn rows_of_list(&self, list: Node) -> Vec<CaseRow> {
        let children: Vec<_> = list.all_children().filter(|child| child.kind() != NodeKind::Comment).collect();
        if !children.iter().any(|child| child.text() == ",") && list.text().starts_with('%') {
            return list.children().filter_map(|child| self.row(&[child])).collect();
        }
        let is_element = |child: &Node| child.kind() != NodeKind::Symbol;
        let start = children.iter().position(is_element).unwrap_or_default();
        let end = children.iter().rposition(is_element).map_or(0, |last| last + 1);
        children[start..end].split(|child| child.text() == ",").filter_map(|nodes| self.row(nodes)).collect()
    }

    fn row(&self, nodes: &[Node]) -> Option<CaseRow> {
        let first = nodes.first()?;
        let leaves = || nodes.iter().flat_map(|node| node.descendants());
        let tokens: Vec<_> = leaves().filter_map(Token::of).collect();
        let literals = leaves().filter(|&node| Token::of(node).is_some_and(|token| token.class == TokenClass::Literal));
        Some(CaseRow {
            id: tokens::digest(tokens.iter().map(|token| token.id)),
            line: first.line(),
            values: literals.flat_map(|literal| tokens::word_ids(literal.text())).collect(),
            is_marked: leaves().any(|node| self.is_mark(node)),
            tokens,
        })
    }

    /// Each line of a table that is written as one string.
    fn rows_of_text(&self, string: Node) -> Vec<CaseRow> {
        let mut rows = Vec::new();
        for (offset, line) in string.text().lines().enumerate() {
            let values: Vec<_> = tokens::word_ids(line).collect();
            if !values.is_empty() {
                let id = tokens::digest(values.iter().copied());
                rows.push(CaseRow { id, line: string.line() + offset, tokens: Vec::new(), values, is_marked: false });
            }
        }
        rows
    }

    /// `marks=pytest.mark.xfail`, `Skip = "later"` or `skip: true`, unless its condition is on the platform.
    fn is_mark(&self, name: Node) -> bool {
        if name.kind() != NodeKind::Name || !name.grammar().tests.row_marks.is_match(name.text()) {
            return false;
        }
        let option = name.ancestors().take(3).find(|around| around.bytes().end > name.bytes().end).unwrap_or(name);
        let rest = option.text().get(name.bytes().end - option.bytes().start..).unwrap_or_default();
        let rest = rest.trim_start_matches([':', '=', ' ']);
        let is_reason = rest.trim_start_matches('(').starts_with(['"', '\'']) || rest.starts_with("(reason");
        is_reason || SkipMarks(self.options).under(rest, true).is_some()
    }
}

/// The node whose children are the rows, if a node is a list: in brackets, made by a call, or as lines of text.
fn list_in(node: Node) -> Option<Node> {
    match node.kind() {
        NodeKind::List => Some(node),
        NodeKind::Call if is_list_call(node) => node.child(NodeKind::Arguments),
        NodeKind::String if node.text().contains('\n') && node.ancestors().take(3).any(feeds_cases) => {
            let is_code = node.parent().is_some_and(|parent| parent.kind() == NodeKind::Arguments);
            if is_code && !node.ancestors().take(3).any(|around| around.kind() == NodeKind::Attribute) {
                return None;
            }
            Some(node)
        }
        _ => None,
    }
}

fn is_list_call(call: Node) -> bool {
    let list_calls = &call.grammar().tests.list_calls;
    !list_calls.is_empty() && calls::parts(call).first().is_some_and(|last| list_calls.is_match(last.name))
}

/// `[InlineData(1, 2)]` or `yield [1, 2]`: one row, which stands by itself.
fn is_loose_row(node: Node) -> bool {
    let rows = &node.grammar().tests.row_attributes;
    match node.kind() {
        NodeKind::Attribute => {
            let attribute = Attribute::read(node);
            // In `#[case::empty(1)]`, the last name is the row's own.
            let first_name = tokens::words(node.text()).next().unwrap_or_default();
            !attribute.arguments.is_empty() && (rows.is_match(attribute.name) || rows.is_match(first_name))
        }
        NodeKind::Yield => true,
        _ => false,
    }
}

fn calls_table(call: Node) -> bool {
    let tests: &TestPatterns = call.grammar().tests;
    calls::last_parts(call, 2).iter().any(|part| tests.tables.is_match(part.name))
}

/// Whether a node is an attribute or a call whose only use is to hand cases to a test.
fn feeds_cases(node: Node) -> bool {
    let tests = node.grammar().tests;
    match node.kind() {
        NodeKind::Attribute => {
            let name = Attribute::read(node).name;
            tests.tables.is_match(name) || tests.case_sources.is_match(name)
        }
        NodeKind::Call => {
            let parts = calls::parts(node);
            let is_declaration =
                parts.iter().any(|part| tests.calls.is_match(part.name) || tests.suites.is_match(part.name));
            parts.first().is_some_and(|last| {
                tests.case_sources.is_match(last.name) || is_declaration && tests.tables.is_match(last.name)
            })
        }
        _ => false,
    }
}

/// Whether the arguments of a node may be cases: it hands them to a test, or it is a loop written as a call.
fn gives_cases(node: Node) -> bool {
    feeds_cases(node) || node.kind() == NodeKind::Loop || node.kind() == NodeKind::Call && calls_table(node)
}

/// The variable that a statement gives a list to. Its type may stand before it, or after a colon.
fn bound_name<'a>(statement: Node<'a>, list: Node) -> Option<&'a str> {
    let heading = statement.text().get(..list.bytes().start - statement.bytes().start)?;
    if heading.starts_with('@') && !heading.contains('=') {
        return tokens::words(heading).next();
    }
    let (target, _) = heading.split_once('=')?;
    let target = target.trim_end_matches(':');
    let name = target.split_once(": ").map_or(target, |(name, _)| name);
    let name = if name.trim_end().ends_with([']', ')']) { name.split(['[', '(']).next()? } else { name };
    tokens::words(name).next_back()
}

/// The name of the function that a node is in.
fn function_name(node: Node<'_>) -> Option<&str> {
    let function = node.ancestors().take(MAX_DEPTH).find(|around| around.kind() == NodeKind::Function)?;
    Some(calls::defined_name(function)?.text())
}
