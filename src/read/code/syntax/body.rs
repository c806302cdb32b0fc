//! What a test or a helper does: the assertions that can fail, and the calls that may hold more.

use std::hash::{Hash, Hasher};

use rustc_hash::FxHashSet;

use super::calls::{self, Attribute, CallPart};
use super::checks::{AssertionGuard, CheckNodes, Claim, LocalFunction, MockStub};
use super::marks::{self, MarkEffect, SkipMark, SkipMarks};
use super::tokens::{self, Token, TokenClass};
use super::tree::Node;
use super::vacuous;
use crate::languages::{Field, NodeKind, TestPatterns};
use crate::policy::code;

/// How many of one assertion's tokens are compared.
const MAX_ASSERTION_TOKENS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// The function's tokens, without its own name.
    pub tokens: Vec<Token>,
    /// How many of them come before a production function's block.
    pub heading: usize,
    /// The words of its literals: a table may spell as one string what a test had as numbers.
    pub values: Vec<u64>,
    pub assertions: Vec<Assertion>,
    /// The names of the calls that are neither assertions nor inert.
    pub calls: Vec<String>,
    /// How often it can fail other than by an assertion, as by `unwrap`.
    pub fallible_calls: usize,
    /// Whether the test runs for many cases.
    pub is_table: bool,
    pub returns_value: bool,
    pub has_branch: bool,
    pub marks: Vec<SkipMark>,
    /// The line of the later test of the same name that hides it.
    pub hidden_by: Option<usize>,
    /// Why some assertion that it has written down is not among `assertions`.
    pub vacuity: Option<Vacuity>,
    /// It has a block, in which nothing is named but what only prints.
    pub is_blank: bool,
    /// It names nothing but its assertions, and variables that it has given constants.
    pub is_self_contained: bool,
    /// Its test attribute is none of the usual ones, so that may do the checking.
    pub has_own_harness: bool,
    /// Those of `values` that only word the report of a failure.
    pub message_values: Vec<u64>,
    pub stubs: Vec<MockStub>,
    pub local_functions: Vec<LocalFunction>,
    /// The calls whose results it may drop. They are read only up to its first assertion.
    pub unused_results: Vec<UnusedResult>,
    pub last_line: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vacuity {
    Constant,
    /// It is never reached, or its failure is caught.
    Swallowed,
}

#[derive(Clone, Debug)]
pub struct UnusedResult {
    pub function: String,
    /// None if the call is a statement by itself.
    pub variable: Option<String>,
    /// A condition comes before it, so it may not run.
    pub follows_branch: bool,
}

/// Two are equal if their text is, wherever they stand.
#[derive(Clone, Debug, Default)]
pub struct Assertion {
    /// The function that it calls, which may be a helper of the project's.
    pub callee: Option<String>,
    pub tokens: Vec<Token>,
    pub line: usize,
    pub claim: Claim,
    /// It fails whenever it is reached, so its claim is that of the condition around it.
    pub only_reports: bool,
    pub guards: Vec<AssertionGuard>,
}

impl PartialEq for Assertion {
    fn eq(&self, other: &Self) -> bool {
        self.callee == other.callee && self.tokens == other.tokens
    }
}

impl Eq for Assertion {}

impl Hash for Assertion {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.tokens.hash(state);
    }
}

impl Body {
    pub fn read(item: Node, name: Option<Node>, attributes: &[Attribute], options: &code::CodeOptions) -> Self {
        let tests = item.grammar().tests;
        let checks = CheckNodes::default();
        let mut reader = BodyReader {
            item,
            options,
            tests,
            operands_of: None,
            has_empty_check: false,
            checks,
            body: Self::default(),
        };
        attributes.iter().for_each(|&attribute| reader.attribute(attribute));
        let unnamed = item.descendants().filter(|&node| !name.is_some_and(|name| name.contains(node)));
        unnamed.for_each(|node| reader.body.add(node));
        reader.walk(name);
        reader.checks.complete(&mut reader.body, item, options);
        // After a call, such a check only says that the test is a smoke test.
        if reader.has_empty_check && reader.body.calls.is_empty() {
            reader.body.vacuity.get_or_insert(Vacuity::Constant);
        }
        reader.body.is_blank = reader.body.assertions.is_empty() && vacuous::is_blank(item);
        reader.body.last_line = item.last_line();
        reader.body
    }

    /// Reads a production function, of which only the tokens matter. None if it does nothing, as in an interface.
    pub fn of_production(item: Node, name: Option<Node>) -> Option<Self> {
        let closure = if item.kind() == NodeKind::Binding { item.child(NodeKind::Closure) } else { None };
        let block = closure.unwrap_or(item).body().or_else(|| calls::arguments(item).find(is_option))?;
        let is_filler =
            |node: Node| ["{", "}", "pass", "...", "do", "end"].contains(&node.text()) || Token::of(node).is_none();
        let unnamed = item.descendants().filter(|&node| Some(node) != name);
        let heading = unnamed.clone().take_while(|&node| node != block).filter_map(Token::of).count();
        let tokens = unnamed.filter_map(Token::of).collect();
        let returns_value = gives_value(closure.unwrap_or(item), block);
        if block.descendants().all(is_filler) {
            return None;
        }
        Some(Self { tokens, heading, returns_value, last_line: item.last_line(), ..Self::default() })
    }

    pub(super) fn add(&mut self, node: Node) {
        let Some(token) = Token::of(node) else { return };
        self.tokens.push(token);
        if token.class == TokenClass::Literal {
            self.values.extend(tokens::word_ids(node.text()));
        }
    }

    /// Whether it calls the method that it overrides. Rust's `super::` only names a module.
    pub fn calls_super(&self) -> bool {
        let [word, path_sign] = ["super", "::"].map(Token::name);
        self.tokens.iter().enumerate().any(|(at, &token)| token == word && self.tokens.get(at + 1) != Some(&path_sign))
    }

    /// The surest of the marks that skip the test.
    pub fn skip(&self) -> Option<SkipMark> {
        let skips = self.marks.iter().filter(|mark| matches!(mark.effect, MarkEffect::Skips | MarkEffect::MaySkip));
        skips.max_by_key(|mark| mark.effect).copied()
    }

    /// Whether a later version of the test still runs, with every assertion and every value that this one has.
    pub fn is_kept_in(&self, later: &Self) -> bool {
        let runs = later.marks.iter().all(|mark| matches!(mark.effect, MarkEffect::MaySkip | MarkEffect::Focuses));
        let assertions: FxHashSet<_> = later.assertions.iter().collect();
        let values: FxHashSet<_> = later.values.iter().collect();
        runs && self.assertions.iter().all(|assertion| assertions.contains(assertion))
            && self.values.iter().all(|value| values.contains(value))
    }

    /// The calls that are statements by themselves, before its first assertion.
    pub fn opening_calls(&self) -> impl Iterator<Item = &str> {
        self.unused_results.iter().filter(|result| result.variable.is_none()).map(|result| result.function.as_str())
    }

    /// Whether an opening call of a name comes before every condition.
    pub fn always_calls(&self, name: &str) -> bool {
        self.unused_results.iter().any(|result| result.function == name && !result.follows_branch)
    }

    /// All that it calls, to assert or not.
    pub fn callees(&self) -> impl Iterator<Item = &str> {
        self.assertions
            .iter()
            .filter_map(|assertion| assertion.callee.as_deref())
            .chain(self.calls.iter().map(String::as_str))
    }
}

struct BodyReader<'a> {
    item: Node<'a>,
    options: &'a code::CodeOptions,
    tests: &'a TestPatterns,
    /// The last assertion, unless it takes a callback: what it calls are only its operands.
    operands_of: Option<Node<'a>>,
    has_empty_check: bool,
    checks: CheckNodes<'a>,
    body: Body,
}

impl<'a> BodyReader<'a> {
    fn attribute(&mut self, attribute: Attribute<'a>) {
        let is_expected = |argument: &String| attribute.arguments.contains(argument);
        if self.tests.expecting.is_match(attribute.name) || self.tests.expecting_argument.iter().any(is_expected) {
            self.assert(attribute.node, None);
        }
        self.body.is_table |= self.tests.tables.is_match(attribute.name);
        self.body.has_own_harness |=
            self.tests.attributes.is_match(attribute.name) && !self.tests.attributes.spells(attribute.name);
        self.body.marks.extend(SkipMarks(self.options).of_attribute(attribute));
        if !self.item.contains(attribute.node) {
            attribute.node.child(NodeKind::Call).into_iter().for_each(|call| self.note_stub(call));
        }
        if !self.item.contains(attribute.node) {
            attribute.node.descendants().for_each(|node| self.body.add(node));
        }
    }

    fn walk(&mut self, name: Option<Node>) {
        // Bytes in which nothing can fail the test, and the chain of calls last taken for one assertion.
        let mut dead = 0..0;
        let mut chain: Option<Node> = None;
        for node in self.item.descendants().skip(1) {
            if name.is_some_and(|name| name.contains(node)) {
                continue;
            }
            if dead.contains(&node.bytes().start) {
                self.note_dead(node);
                continue;
            }
            self.note_for_checks(node);
            self.body.returns_value |= node.kind() == NodeKind::Return && node.children().next().is_some();
            self.body.has_branch |= matches!(node.kind(), NodeKind::Branch | NodeKind::Unless | NodeKind::Handler);
            if node.kind() == NodeKind::Return && vacuous::returns_verdict(node, self.item) {
                self.body.vacuity = Some(Vacuity::Swallowed);
            }
            match node.kind() {
                NodeKind::Call if chain.is_some_and(|chain| chain.bytes().start == node.bytes().start) => {}
                NodeKind::Call => match vacuous::suppressed(node).or_else(|| vacuous::passed_over(node, self.item)) {
                    Some(bytes) => dead = bytes,
                    None if self.call(node) => chain = Some(node),
                    None => {}
                },
                NodeKind::Assert if vacuous::always_holds(node.children().take(1)) => {
                    self.body.vacuity = Some(Vacuity::Constant);
                }
                NodeKind::Assert => self.assert(node, None),
                NodeKind::Throw if !node.children().any(is_skip) => self.report_failure(node, None),
                NodeKind::Propagation => self.body.fallible_calls += 1,
                NodeKind::Comment if self.tests.checking_comment.iter().any(|text| node.text().contains(text)) => {
                    self.body.fallible_calls += 1;
                }
                NodeKind::Loop => match vacuous::empty_loop(node, self.item) {
                    Some(bytes) => dead = bytes,
                    None => self.body.is_table = true,
                },
                NodeKind::Name if is_macro_argument(node) => self.macro_call(node),
                NodeKind::Name if self.tests.has_bare_calls && stands_alone(node) => _ = self.call(node),
                NodeKind::Infix => self.infix(node),
                NodeKind::Branch if vacuous::only_logs_mismatch(node) => self.body.vacuity = Some(Vacuity::Swallowed),
                _ => dead = vacuous::dead_code(node, self.item).unwrap_or(dead),
            }
        }
    }

    /// Keeps what bears on when the assertions run, and on what answers them.
    fn note_for_checks(&mut self, node: Node<'a>) {
        match node.kind() {
            NodeKind::Return => self.checks.exits.push(node),
            NodeKind::Call => self.note_stub(node),
            NodeKind::Function => {
                let name = calls::defined_name(node);
                self.body.local_functions.extend(name.map(|name| LocalFunction::read(name.text(), node)));
            }
            NodeKind::Symbol if matches!(node.text(), "=" | ":=") => {
                let is_argument = |around: Node| matches!(around.kind(), NodeKind::Arguments | NodeKind::List);
                if !node.ancestors().take(2).any(is_argument) {
                    self.checks.assignments.extend(node.parent());
                }
            }
            NodeKind::Symbol | NodeKind::Name if self.is_loop_exit(node) => self.checks.exits.push(node),
            _ => {}
        }
    }

    fn is_loop_exit(&self, word: Node) -> bool {
        let stands_alone = || word.parent().is_some_and(|parent| parent.kind() != NodeKind::Member);
        self.tests.loop_exits.iter().any(|exit| exit == word.text()) && stands_alone()
    }

    fn note_stub(&mut self, call: Node) {
        if self.tests.has_stub_calls() {
            self.body.stubs.extend(MockStub::of_call(call, &calls::parts(call)));
        }
    }

    /// Notes an assertion in code that cannot fail the test.
    fn note_dead(&mut self, node: Node) {
        let asserts = match node.kind() {
            NodeKind::Call => {
                let parts = calls::parts(node);
                self.is_reported(&parts)
                    || self.is_own_assertion(&parts)
                    || parts.iter().any(|part| self.is_asserting(part))
            }
            kind => kind == NodeKind::Assert,
        };
        if asserts {
            self.body.vacuity = Some(Vacuity::Swallowed);
        }
    }

    /// Whether it is an assertion, vacuous or not.
    fn call(&mut self, call: Node<'a>) -> bool {
        let (tests, parts) = (self.tests, calls::parts(call));
        let Some(last) = parts.first() else { return false };
        if marks::is_skip(call, &parts) {
            self.body.marks.extend(SkipMarks(self.options).of_call_after(call, &parts, &self.checks.exits));
            return false;
        }
        if vacuous::is_empty_check(call, &parts) {
            self.has_empty_check = true;
            return false;
        }
        self.body.is_table |= tests.tables.is_match(last.name);
        let is_reported = self.is_reported(&parts);
        let is_failure = is_reported || tests.failures.is_match(last.name);
        let is_own = self.is_own_assertion(&parts);
        if self.is_operand(call) || !(is_failure || is_own || parts.iter().any(|part| self.is_asserting(part))) {
            self.other_call(last.name);
            if self.body.assertions.is_empty() && (vacuous::is_statement(call) || vacuous::is_compared_in_vain(call)) {
                self.body.unused_results.push(UnusedResult {
                    function: last.name.into(),
                    variable: None,
                    follows_branch: self.body.has_branch,
                });
            }
            return false;
        }
        if is_reported || is_failure && self.tests.plain_failures.is_match(last.name) {
            self.report_failure(call, Some(last.name));
        } else if is_failure || !vacuous::cannot_fail(call, &parts) {
            self.assert(call, Some(last.name));
        } else {
            self.body.vacuity = Some(Vacuity::Constant);
        }
        true
    }

    /// `total shouldBe 2`.
    fn infix(&mut self, call: Node<'a>) {
        let Some(name) = call.children().nth(1) else { return };
        if self.tests.assertions.is_match(name.text()) && !self.is_operand(call) {
            self.assert(call, Some(name.text()));
        } else if self.tests.stub_answers.is_match(name.text()) {
            self.body.stubs.extend(MockStub::of_answer(call, call.children().nth(2)));
        }
    }

    /// `t.Fatal(…)`.
    fn is_reported(&self, parts: &[CallPart]) -> bool {
        let [last, receiver, ..] = parts else { return false };
        self.tests.handles.is_match(receiver.name) && self.tests.handle_failures.is_match(last.name)
    }

    /// Whether a call is one of the assertions that the language's file lists.
    fn is_own_assertion(&self, parts: &[CallPart]) -> bool {
        let dotted = &self.tests.dotted_assertions;
        if !dotted.is_empty() && dotted.is_match(&calls::dotted(parts)) {
            return true;
        }
        let receiver = parts.get(1).map_or("", |part| part.name);
        parts.first().is_some_and(|last| self.tests.assertions.is_match(last.name))
            && self.tests.assertion_receivers.as_ref().is_none_or(|receivers| receivers.is_match(receiver))
    }

    fn is_asserting(&self, part: &CallPart) -> bool {
        match part.arguments {
            None => self.tests.assertion_modules.is_match(part.name),
            // It loads a module.
            Some(arguments) if part.name == "require" && arguments.child(NodeKind::String).is_some() => false,
            Some(_) => self.has_asserting_name(part.name),
        }
    }

    fn has_asserting_name(&self, name: &str) -> bool {
        is_assertion_name(name, self.options) && !self.tests.fallible.is_match(name)
    }

    fn is_operand(&self, node: Node) -> bool {
        self.operands_of.is_some_and(|assertion| assertion.contains(node))
    }

    /// The grammar leaves a macro's arguments as bare tokens.
    fn macro_call(&mut self, name: Node<'a>) {
        if self.has_asserting_name(name.text()) && !self.is_operand(name) {
            self.assert(name, Some(name.text()));
        } else {
            self.other_call(name.text());
        }
    }

    fn other_call(&mut self, name: &str) {
        if self.tests.fallible.is_match(name) {
            self.body.fallible_calls += 1;
        } else if !self.tests.inert.is_match(name) {
            self.body.calls.push(name.into());
        }
    }

    fn report_failure(&mut self, node: Node<'a>, callee: Option<&str>) {
        let literals = node.descendants().filter(|inner| matches!(inner.kind(), NodeKind::Literal | NodeKind::Text));
        self.body.message_values.extend(literals.flat_map(|literal| tokens::word_ids(literal.text())));
        self.checks.failures.push(node);
        self.assert(node, callee);
    }

    fn assert(&mut self, node: Node<'a>, callee: Option<&str>) {
        let tokens = tokens::tokens(node).take(MAX_ASSERTION_TOKENS).collect();
        self.body.assertions.push(Assertion { callee: callee.map(Into::into), tokens, ..Assertion::default() });
        self.checks.assertions.push(node);
        let has_callback = node.descendants().any(|inner| inner.kind() == NodeKind::Closure);
        self.operands_of = if has_callback { None } else { Some(node) };
    }
}

/// Whether a production function surely hands a value to its caller.
fn gives_value(function: Node, block: Node) -> bool {
    let is_own = |node: Node| {
        node.ancestors().find(|around| matches!(around.kind(), NodeKind::Function | NodeKind::Closure))
            == Some(function)
    };
    let mut returns = block.descendants().filter(|node| node.kind() == NodeKind::Return);
    if returns.any(|node| node.children().next().is_some() && is_own(node)) {
        return true;
    }
    // In many languages the last expression is the value. A call or an assignment there may be meant for its effect.
    let last =
        std::iter::successors(Some(block), |node| if node.is_code_block() { node.children().last() } else { None });
    last.last().is_some_and(|last| {
        let has_operator =
            last.all_children().any(|child| matches!(child.text(), "+" | "-" | "*" | "/" | "%" | "==" | "<" | ">"));
        has_operator || matches!(last.kind(), NodeKind::Literal | NodeKind::String | NodeKind::List)
    })
}

fn is_option(argument: &Node) -> bool {
    argument.kind() == NodeKind::Option
}

/// Whether a name is a statement by itself, as Ruby's `skip` is, or the whole value of an assignment.
fn stands_alone(name: Node) -> bool {
    name.parent().is_some_and(|parent| match parent.kind() {
        NodeKind::Block => true,
        NodeKind::Definition => parent.children().last() == Some(name) && name.text().starts_with(char::is_lowercase),
        NodeKind::Branch | NodeKind::Unless => parent.field(Field::Consequence) == Some(name),
        _ => false,
    })
}

/// Whether a function's name, or its first word, says that it asserts.
pub fn is_assertion_name(name: &str, options: &code::CodeOptions) -> bool {
    let is_boundary = |(at, c): &(usize, char)| *at > 0 && (*c == '_' || c.is_uppercase());
    let first_word = name.char_indices().find(is_boundary).map_or(name, |(end, _)| &name[..end]);
    [name, first_word].iter().any(|name| options.assertion_names.is_match(name))
}

fn is_skip(thrown: Node) -> bool {
    marks::is_skip(thrown, &calls::parts(thrown))
}

/// A name inside a macro's arguments that a `(` or a `!` follows.
fn is_macro_argument(name: Node) -> bool {
    let after = |parent: Node| parent.text().as_bytes().get(name.bytes().end - parent.bytes().start).copied();
    name.parent()
        .filter(|parent| parent.kind() == NodeKind::Arguments)
        .and_then(after)
        .is_some_and(|c| b"(!".contains(&c))
}
