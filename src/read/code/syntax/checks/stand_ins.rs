//! What a test puts in the place of real code: stubs of a mocking library, and functions of its own.

use super::lexemes::{LexemeKind, Phrase};
use super::operands::Assignment;
use crate::languages::{NodeKind, TestPatterns};
use crate::read::code::syntax::calls::{self, CallPart};
use crate::read::code::syntax::tokens;
use crate::read::code::syntax::tree::Node;

/// A statement that makes a function give a fixed answer: `when(fees.levy(3)).thenReturn(6)`.
#[derive(Clone, Debug)]
pub struct MockStub {
    pub line: usize,
    /// The names that say what is stubbed, in order: `fees` and `levy`.
    pub target: Vec<String>,
    /// It replaces a module for all the tests of its file.
    pub is_file_wide: bool,
}

/// A function that is defined inside a test.
#[derive(Clone, Debug)]
pub struct LocalFunction {
    pub name: String,
    pub line: usize,
    /// The names of all that it calls.
    pub callees: Vec<String>,
}

impl MockStub {
    /// The stub that a call makes, if it makes one.
    pub fn of_call(call: Node, parts: &[CallPart]) -> Option<Self> {
        let tests = call.grammar().tests;
        let last = parts.first()?;
        if tests.block_stubs.is_match(last.name) && calls::trailing_block(call).is_some() {
            return Self::of_answer(call, None);
        }
        let is_file_wide = parts.len() == 2 && tests.module_stubs.is_match(&calls::dotted(parts));
        let names_target = parts.iter().take(2).any(|part| tests.patchers.is_match(part.name));
        if !is_file_wide && !names_target && !tests.stub_answers.is_match(last.name) {
            return None;
        }
        let mut named: Vec<Node> = Vec::new();
        if is_file_wide {
            named.extend(calls::arguments(call));
        } else if names_target {
            let mut arguments = calls::arguments(call);
            let first = arguments.next()?;
            // In `Fees.stub(:levy, 6)`, the receiver owns the function.
            if first.text().starts_with(':') {
                named.extend(call.children().next());
            }
            named.push(first);
            named.extend(arguments.next().filter(|&second| !first.is_string() && is_quoted_name(second)));
        } else {
            return Self::of_answer(call, call.child(NodeKind::Arguments));
        }
        Self::new(call, named.into_iter().flat_map(Node::descendants), is_file_wide)
    }

    /// The stub of a whole chain of calls, one of which gives `answer` as what to return.
    pub fn of_answer(call: Node, answer: Option<Node>) -> Option<Self> {
        let is_in_chain = |node: &Node| {
            matches!(node.kind(), NodeKind::Call | NodeKind::Member | NodeKind::Infix | NodeKind::Arguments)
        };
        let chain = call.ancestors().take_while(is_in_chain).last().unwrap_or(call);
        let answer = answer.or_else(|| calls::trailing_block(call));
        Self::new(chain, chain.descendants().filter(|&node| !answer.is_some_and(|answer| answer.contains(node))), false)
    }

    /// `levy = Mock()`, `fees.levy = lambda n: 6` or `fees.levy.return_value = 6`.
    pub fn of_assignment(assignment: &Assignment, line: usize, tests: &TestPatterns) -> Option<Self> {
        let is_function = matches!(assignment.value, [only] if only.kind == LexemeKind::Callback);
        let is_mock = words_of(assignment.value).take(3).any(|name| tests.mock_makers.is_match(name));
        let sets_answer = words_of(assignment.target).any(|name| tests.stub_answers.is_match(name));
        let target = match assignment.variable() {
            Some(variable) if is_mock => vec![variable.to_owned()],
            None if is_mock || is_function || sets_answer => {
                words_of(assignment.target).filter(|name| is_target(name, tests)).map(Into::into).collect()
            }
            _ => return None,
        };
        let passes_through = words_of(assignment.value).any(|name| tests.pass_throughs.is_match(name));
        if passes_through { None } else { Some(Self { line, target, is_file_wide: false }) }
    }

    fn new<'a>(whole: Node, named: impl Iterator<Item = Node<'a>>, is_file_wide: bool) -> Option<Self> {
        let tests = whole.grammar().tests;
        if whole.descendants().any(|node| node.kind() == NodeKind::Name && tests.pass_throughs.is_match(node.text())) {
            return None;
        }
        let leaves = named.filter(|node| matches!(node.kind(), NodeKind::Name | NodeKind::Literal | NodeKind::Text));
        let target = leaves.flat_map(|leaf| tokens::words(leaf.text())).filter(|word| is_target(word, tests));
        Some(Self { line: whole.line(), target: target.map(Into::into).collect(), is_file_wide })
    }
}

impl LocalFunction {
    pub fn read(name: &str, definition: Node) -> Self {
        let calls = definition.descendants().filter(|node| node.kind() == NodeKind::Call);
        let callees = calls.filter_map(|call| Some(calls::parts(call).first()?.name.to_owned())).collect();
        Self { name: name.into(), line: definition.line(), callees }
    }
}

fn words_of<'a>(phrase: Phrase<'a>) -> impl Iterator<Item = &'a str> {
    phrase.iter().filter(|lexeme| lexeme.kind == LexemeKind::Word).map(|lexeme| lexeme.text)
}

/// A string, or a symbol such as `:levy`.
fn is_quoted_name(argument: Node) -> bool {
    argument.is_string() || argument.text().starts_with(':')
}

/// Whether a word may name what is stubbed, and is neither a number nor part of the mocking library.
fn is_target(word: &str, tests: &TestPatterns) -> bool {
    !word.starts_with(|c: char| c.is_ascii_digit())
        && !tests.stub_answers.is_match(word)
        && !tests.stub_fillers.is_match(word)
}
