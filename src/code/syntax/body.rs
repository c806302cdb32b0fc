//! What a test or a helper does: the assertions that can fail, and the calls that may hold more.

use super::calls::{self, Attribute, Part};
use super::marks::{self, Mark, Marks};
use super::tokens::{self, Class, Token};
use super::tree::Node;
use crate::code::languages::{Kind, TestPatterns};
use crate::policy::code;
use crate::policy::paths::Names;

/// Of one assertion's tokens, only so many are compared.
const MAX_ASSERTION_TOKENS: usize = 200;

#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Without its own name.
    pub tokens: Vec<Token>,
    /// How many of them come before a production function's block.
    pub heading: usize,
    /// The words of its literals: a table may spell as one string what a test had as numbers.
    pub values: Vec<u64>,
    pub assertions: Vec<Assertion>,
    /// Those that are neither assertions nor inert.
    pub calls: Vec<String>,
    /// How often it can fail other than by an assertion, as by `unwrap`.
    pub fallible_calls: usize,
    /// It runs for many cases.
    pub is_table: bool,
    pub marks: Vec<Mark>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Assertion {
    /// The function that it calls, which may be a helper of the project's.
    pub callee: Option<String>,
    pub tokens: Vec<Token>,
}

impl Body {
    pub fn read(item: Node, name: Option<Node>, attributes: &[Attribute], options: &code::Code) -> Self {
        let mut reader = Reader { item, options, tests: &item.grammar().tests, body: Self::default() };
        attributes.iter().for_each(|&attribute| reader.attribute(attribute));
        let unnamed = item.descendants().filter(|&node| !name.is_some_and(|name| name.contains(node)));
        unnamed.for_each(|node| reader.body.add(node));
        reader.walk();
        reader.body
    }

    /// Of production code, only the tokens matter. None if it does nothing, as in an interface.
    pub fn of_production(item: Node, name: Option<Node>) -> Option<Self> {
        let closure = item.child(Kind::Closure).filter(|_| item.kind() == Kind::Binding);
        let block = closure.unwrap_or(item).field(&["body"])?;
        let is_filler = |node: Node| ["{", "}", "pass", "..."].contains(&node.text()) || Token::of(node).is_none();
        let unnamed = item.descendants().filter(|&node| Some(node) != name);
        let heading = unnamed.clone().take_while(|&node| node != block).filter_map(Token::of).count();
        let tokens = unnamed.filter_map(Token::of).collect();
        (!block.descendants().all(is_filler)).then(|| Self { tokens, heading, ..Self::default() })
    }

    pub(super) fn add(&mut self, node: Node) {
        let Some(token) = Token::of(node) else { return };
        self.tokens.push(token);
        if token.class == Class::Literal {
            self.values.extend(tokens::words(node.text()).map(|word| Token::name(word).id));
        }
    }

    /// All that it calls, to assert or not.
    pub fn callees(&self) -> impl Iterator<Item = &str> {
        self.assertions
            .iter()
            .filter_map(|assertion| assertion.callee.as_deref())
            .chain(self.calls.iter().map(String::as_str))
    }
}

struct Reader<'a> {
    item: Node<'a>,
    options: &'a code::Code,
    tests: &'a TestPatterns,
    body: Body,
}

impl<'a> Reader<'a> {
    fn attribute(&mut self, attribute: Attribute) {
        let is_expected = |argument: &String| attribute.arguments.contains(argument);
        if self.tests.expecting.is_match(attribute.name) || self.tests.expecting_argument.iter().any(is_expected) {
            self.assert(attribute.node, None);
        }
        self.body.is_table |= self.tests.tables.is_match(attribute.name);
        self.body.marks.extend(Marks(self.options).of_attribute(attribute));
        if !self.item.contains(attribute.node) {
            attribute.node.descendants().for_each(|node| self.body.add(node));
        }
    }

    fn walk(&mut self) {
        // Bytes in which nothing can fail the test, and the chain of calls last taken for one assertion.
        let (mut dead, mut chain): (_, Option<Node>) = (0..0, None);
        for node in self.item.descendants().skip(1) {
            if dead.contains(&node.bytes().start) {
                continue;
            }
            match node.kind() {
                Kind::Call if chain.is_some_and(|chain| chain.bytes().start == node.bytes().start) => {}
                Kind::Call => chain = self.call(node).then_some(node).or(chain),
                Kind::Assert if !is_vacuous(node.children().take(1), self.tests) => self.assert(node, None),
                Kind::Throw if !node.children().any(|thrown| self.skip(thrown).is_some()) => self.assert(node, None),
                Kind::Propagation => self.body.fallible_calls += 1,
                Kind::Loop => self.body.is_table = true,
                Kind::Name if is_macro_argument(node) => self.macro_call(node),
                _ => dead = self.dead_code(node).unwrap_or(dead),
            }
        }
    }

    /// Whether it is an assertion, vacuous or not.
    fn call(&mut self, call: Node) -> bool {
        let (tests, parts) = (self.tests, calls::parts(call));
        let Some(last) = parts.first() else { return false };
        if tests.skip_calls.is_match(&calls::dotted(&parts)) {
            self.body.marks.extend(self.skip(call));
            return false;
        }
        self.body.is_table |= tests.tables.is_match(last.name);
        let receiver = parts.get(1).map_or("", |part| part.name);
        let is_reported = tests.handles.is_match(receiver) && tests.handle_failures.is_match(last.name);
        let is_asserting = |part: &&Part| !tests.fallible.is_match(part.name) && self.is_asserting(part);
        let is_own = tests.assertions.is_match(last.name)
            && tests.assertion_receivers.as_ref().is_none_or(|receivers| receivers.is_match(receiver));
        let is_failure = is_reported || tests.failures.is_match(last.name);
        if !(is_failure || is_own || parts.iter().any(|part| is_asserting(&part))) {
            self.other_call(last.name);
            return false;
        }
        let lacks_matcher = tests.needs_matcher.is_match(last.name) && parts.len() == 1 && is_statement(call);
        let operands = parts.iter().filter_map(|part| part.arguments).flat_map(Node::children);
        // A method may assert on the state of its object, and a project's helper on anything.
        let is_standard = parts.last().is_some_and(|root| self.is_asserting(root) || root.name == "self");
        let is_vacuous = lacks_matcher || is_standard && is_comparison(&parts) && is_vacuous(operands, tests);
        if is_failure || !is_vacuous {
            self.assert(call, Some(last.name));
        }
        true
    }

    fn is_asserting(&self, part: &Part) -> bool {
        // Of a receiver, only a module such as `assert` or `require` counts: not `expected.trim()`.
        match part.arguments {
            Some(arguments) if part.name == "require" => arguments.children().all(|node| node.kind() != Kind::String),
            Some(_) => self.options.assertion_names.is_match(part.name),
            None => ["assert", "require", "expect", "should"].contains(&part.name),
        }
    }

    /// The grammar leaves a macro's arguments as bare tokens.
    fn macro_call(&mut self, name: Node) {
        let name_text = name.text();
        if self.options.assertion_names.is_match(name_text) && !self.tests.fallible.is_match(name_text) {
            self.assert(name, Some(name_text));
        } else {
            self.other_call(name_text);
        }
    }

    fn other_call(&mut self, name: &str) {
        if self.tests.fallible.is_match(name) {
            self.body.fallible_calls += 1;
        } else if !self.tests.inert.is_match(name) {
            self.body.calls.push(name.into());
        }
    }

    fn skip(&self, call: Node) -> Option<Mark> {
        Marks(self.options).of_call(call, &calls::parts(call), Some(self.item))
    }

    fn assert(&mut self, node: Node, callee: Option<&str>) {
        let tokens = tokens::tokens(node).take(MAX_ASSERTION_TOKENS).collect();
        self.body.assertions.push(Assertion { callee: callee.map(Into::into), tokens });
    }

    /// What a node keeps from running, or from failing the test.
    fn dead_code(&self, node: Node) -> Option<std::ops::Range<usize>> {
        match node.kind() {
            Kind::Return if node.children().next().is_none() => {
                let block = node.ancestors().find(|ancestor| ancestor.kind() != Kind::Layout)?;
                let is_outermost = block.ancestors().take(2).any(|owner| self.is_outermost(owner, block));
                is_outermost.then(|| node.bytes().end..block.bytes().end)
            }
            Kind::Branch if marks::truth(node.field(&["condition"])?.text()) == Some(false) => {
                Some(node.field(&["consequence"])?.bytes())
            }
            Kind::Try if node.children().any(|handler| self.swallows(handler)) => Some(node.field(&["body"])?.bytes()),
            _ => None,
        }
    }

    /// Whether a block is the whole body of the test, and not that of a branch or callback in it.
    fn is_outermost(&self, owner: Node, block: Node) -> bool {
        let is_test =
            owner == self.item || owner.kind() == Kind::Closure && owner.ancestors().nth(1) == Some(self.item);
        let is_whole =
            |body: Node| body == block || body.children().next() == Some(block) && block.kind() == Kind::Other;
        is_test && owner.field(&["body"]).is_some_and(is_whole)
    }

    fn swallows(&self, handler: Node) -> bool {
        let Some(block) = handler.children().last().filter(|_| handler.kind() == Kind::Handler) else { return false };
        let mut caught =
            handler.descendants().take_while(|&node| node != block).filter(|n| n.kind() == Kind::Name).peekable();
        let catches_all = |all: &Names| caught.peek().is_none() || caught.any(|n| all.is_match(n.text()));
        let may_fail = |node: Node| match node.kind() {
            Kind::Call => !calls::parts(node).first().is_some_and(|last| self.tests.inert.is_match(last.name)),
            kind => matches!(kind, Kind::Throw | Kind::Assert | Kind::Binding),
        };
        self.tests.catch_all.as_ref().is_none_or(catches_all) && !block.descendants().any(may_fail)
    }
}

fn is_statement(node: Node) -> bool {
    node.parent().is_some_and(|parent| parent.kind() == Kind::Layout)
}

/// A name inside a macro's arguments that a `(` or a `!` follows.
fn is_macro_argument(name: Node) -> bool {
    let after = |parent: Node| parent.text().as_bytes().get(name.bytes().end - parent.bytes().start).copied();
    name.parent().filter(|parent| parent.kind() == Kind::Arguments).and_then(after).is_some_and(|c| b"(!".contains(&c))
}

/// `assertTrue` and `assert_eq`, as against `assertLoggedIn`.
fn is_comparison(parts: &[Part]) -> bool {
    let words =
        ["assert", "expect", "require", "debug", "true", "eq", "equal", "equals", "that", "not", "null", "none", "is"];
    let is_plain = |part: &Part| calls::spaced(part.name).split(' ').all(|word| words.contains(&word));
    parts.iter().rev().take(2).any(is_plain)
}

/// It compares constants, or a thing with itself. `assert False` is a way to fail.
fn is_vacuous<'a>(operands: impl Iterator<Item = Node<'a>>, tests: &TestPatterns) -> bool {
    let operands: Vec<_> = operands.filter(|operand| !tests.handles.is_match(operand.text())).collect();
    let is_constant = |operand: &Node| operand.descendants().all(|node| node.kind() != Kind::Name);
    let is_same = |a: Node, b: Node| a.text() == b.text() && a.descendants().all(|node| node.kind() != Kind::Call);
    match operands[..] {
        [] => false,
        [only] if marks::truth(only.text()) == Some(false) => false,
        _ if operands.iter().all(is_constant) => true,
        [a, b] => is_same(a, b),
        [only] => match only.all_children().collect::<Vec<_>>()[..] {
            [a, sign, b] if ["==", "===", "is"].contains(&sign.text()) => is_same(a, b),
            [a, sign, b] if ["or", "||"].contains(&sign.text()) => {
                [a, b].iter().any(|n| marks::truth(n.text()) == Some(true))
            }
            _ => false,
        },
        _ => false,
    }
}
