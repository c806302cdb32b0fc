//! What production code does, statement by statement.
//!
//! Types, imports, modifiers, logging, the wording of messages and version numbers are left out, so two versions
//! of a file that differ only in those have the same statements.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::calls::{self, Attribute};
use super::outline::Outline;
use super::tokens::{Token, TokenClass, words};
use super::tree::Node;
use crate::languages::{BehaviourPatterns, NodeKind};

const OPERATORS: [&str; 22] = [
    "+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "==", "!=", "===", "!==", "<", ">", "<=", ">=",
    "!", "not",
];
/// Operators and keywords that choose between two ways, beside branches and loops.
const CHOICES: [&str; 7] = ["&&", "||", "and", "or", "??", "case", "when"];
const ASSIGNMENTS: [&str; 3] = ["=", ":=", "in"];
/// A function that only chooses among so many texts is a table of messages.
const MIN_TABLE_TEXTS: usize = 5;
/// A string of so many words may be a message.
const MIN_MESSAGE_WORDS: usize = 3;
const QUERY_VERBS: [&str; 7] = ["select", "insert", "update", "delete", "create", "alter", "with"];

/// A statement without the statements inside it, or the heading of a function.
#[derive(Clone, Debug, Default)]
pub struct Statement {
    /// The name of the function that it is part of.
    pub function: Option<Token>,
    pub is_heading: bool,
    /// It is a line for the preprocessor, which does nothing until other code uses what it defines.
    pub is_macro: bool,
    /// How many branches and loops lie around it.
    pub depth: usize,
    pub terms: Vec<StatementTerm>,
    /// How often it chooses between two ways.
    pub choices: usize,
}

#[derive(Clone, Copy, Debug)]
pub struct StatementTerm {
    pub token: Token,
    /// How many operations and lists of arguments lie around it. That keeps what brackets meant.
    pub nesting: usize,
}

impl Statement {
    pub fn tokens(&self) -> impl Iterator<Item = Token> {
        self.terms.iter().map(|term| term.token)
    }

    /// The names that a heading defines, or the variables that a statement gives a value to. `cart.size = 1` has none.
    pub fn assigned_names(&self) -> Vec<u64> {
        let outermost = self.terms.iter().filter(|term| term.nesting == 0);
        let mut target = outermost.map(|term| term.token).collect_vec();
        if !self.is_heading {
            target.truncate(target.iter().position(|token| token.is_assignment()).unwrap_or(0));
            if target.contains(&Token::name(".")) {
                return Vec::new();
            }
        }
        target.iter().filter(|token| token.class == TokenClass::Name).map(|token| token.id).collect()
    }
}

impl Token {
    pub fn is_operator(self) -> bool {
        OPERATORS.iter().chain(&CHOICES).any(|operator| Self::name(operator) == self)
    }

    pub fn is_assignment(self) -> bool {
        ASSIGNMENTS.iter().any(|sign| Self::name(sign) == self)
    }
}

/// A node whose descendants are being read.
#[derive(Clone, Copy)]
struct EffectScope<'a> {
    node: Node<'a>,
    statement: usize,
    depth: usize,
    nesting: usize,
    is_in_message: bool,
}

/// A statement, and what is known of it while it is read.
#[derive(Default)]
struct StatementDraft {
    statement: Statement,
    has_type: bool,
    is_inert: bool,
    /// Whether it has a value, a call or an attribute. Outside a function, any other statement only declares.
    acts: bool,
    has_message: bool,
    /// How many of its strings may be for people to read, in any language.
    texts: usize,
    names_version: bool,
}

struct EffectReader<'a> {
    patterns: &'a BehaviourPatterns,
    outline: &'a Outline,
    is_version_file: bool,
    statements: Vec<StatementDraft>,
}

/// The statements of a file's production code. The outline must hold its functions and its test items.
pub fn read(root: Node, file_name: &str, outline: &Outline) -> Vec<Statement> {
    let mut reader = EffectReader {
        patterns: root.grammar().behaviour,
        outline,
        is_version_file: speaks_of_version(file_name),
        statements: vec![StatementDraft::default()],
    };
    let outermost = EffectScope { node: root, statement: 0, depth: 0, nesting: 0, is_in_message: false };
    let mut open: Vec<EffectScope> = Vec::new();
    let mut skipped: Option<Node> = None;
    for node in root.descendants().skip(1) {
        if skipped.is_some_and(|skipped| skipped.contains(node)) {
            continue;
        }
        while open.pop_if(|scope| !scope.node.contains(node)).is_some() {}
        let around = open.last().copied().unwrap_or(outermost);
        match reader.visit(node, around) {
            Some(scope) => open.push(scope),
            None => skipped = Some(node),
        }
    }
    let tables = message_tables(&reader.statements);
    let acting = reader.statements.into_iter().filter(StatementDraft::has_effect).map(|open| open.statement);
    acting.filter(|statement| statement.function.is_none_or(|name| !tables.contains(&name))).collect()
}

/// The functions that hold many texts, and neither call nor compute anything, as the tables of a translation do.
fn message_tables(drafts: &[StatementDraft]) -> FxHashSet<Token> {
    let mut tables = FxHashSet::default();
    for function in drafts.chunk_by(|one, next| one.statement.function == next.statement.function) {
        let texts: usize = function.iter().map(|draft| draft.texts).sum();
        let mut tokens = function.iter().flat_map(|draft| draft.statement.tokens());
        if texts >= MIN_TABLE_TEXTS && !tokens.any(|token| token == Token::call() || token.is_operator()) {
            tables.extend(function[0].statement.function);
        }
    }
    tables
}

impl StatementDraft {
    fn has_effect(&self) -> bool {
        let only_declares = match self.statement.function {
            Some(_) => self.has_type && self.statement.terms.len() == 1 && !self.statement.is_heading,
            None => !self.acts,
        };
        !self.statement.terms.is_empty() && !self.is_inert && !only_declares
    }
}

impl EffectReader<'_> {
    /// Reads one node. Gives the scope of its descendants, unless they are to be left out.
    fn visit<'n>(&mut self, node: Node<'n>, around: EffectScope<'n>) -> Option<EffectScope<'n>> {
        if self.is_inert(node) {
            return None;
        }
        let mut scope = EffectScope { node, ..around };
        let function = item_around(&self.outline.functions, node, |function| &function.bytes);
        let is_heading = function.is_some_and(|function| function.bytes.start == node.bytes().start)
            && matches!(node.kind(), NodeKind::Function | NodeKind::Binding);
        if is_heading || starts_statement(node, around.node) {
            let is_bare_heading = node.kind() == NodeKind::Function && function.is_none();
            if is_bare_heading && !does_something(node) || self.starts_inertly(node) {
                return None;
            }
            if is_heading {
                scope.depth = 0;
            }
            scope.nesting = 0;
            scope.statement = self.statements.len();
            let function = function.map(|function| Token::name(&function.name));
            let is_macro = node.text().starts_with("#define") || node.text().starts_with("#if");
            let statement = Statement { function, is_heading, is_macro, depth: scope.depth, ..Statement::default() };
            self.statements.push(StatementDraft { statement, ..StatementDraft::default() });
        }
        if node.states_type() {
            self.statements[scope.statement].has_type = true;
            return None;
        }
        if matches!(node.kind(), NodeKind::String | NodeKind::Text | NodeKind::Literal)
            && self.takes_as_message(node, scope)
        {
            return None;
        }
        if node.is_leaf() {
            self.add_leaf(node, scope);
            return None;
        }
        scope.is_in_message |= node.kind() == NodeKind::Throw || self.makes_message(node);
        let StatementDraft { statement, acts, .. } = &mut self.statements[scope.statement];
        *acts |= matches!(node.kind(), NodeKind::Call | NodeKind::Attribute);
        match node.kind() {
            // The compiler takes the branches of an `#if`.
            NodeKind::Branch if node.text().starts_with('#') => {}
            NodeKind::Branch | NodeKind::Unless | NodeKind::Loop | NodeKind::Handler => {
                statement.choices += 1;
                scope.depth += 1;
            }
            NodeKind::Try => scope.depth += 1,
            // Tokens hold no round brackets, so this tells `close()` from `close`.
            NodeKind::Call if node.child(NodeKind::Arguments).is_some() => {
                statement.terms.push(StatementTerm { token: Token::call(), nesting: scope.nesting })
            }
            NodeKind::Arguments => scope.nesting += 1,
            _ if node.all_children().any(is_operator) => scope.nesting += 1,
            _ => {}
        }
        Some(scope)
    }

    fn is_inert(&self, node: Node) -> bool {
        match node.kind() {
            NodeKind::Comment | NodeKind::Import | NodeKind::Directive | NodeKind::DirectiveEnd => true,
            NodeKind::Attribute | NodeKind::InnerAttribute
                if self.patterns.inert_attributes.is_match(Attribute::read(node).name) =>
            {
                true
            }
            NodeKind::Call if self.only_logs(node) => true,
            _ => item_around(&self.outline.test_items, node, |item| &item.bytes).is_some(),
        }
    }

    fn starts_inertly(&self, statement: Node) -> bool {
        !is_definition(statement) && self.patterns.inert_starts.iter().any(|start| statement.text().starts_with(start))
    }

    fn makes_message(&self, node: Node) -> bool {
        node.kind() == NodeKind::Call
            && calls::parts(node).first().is_some_and(|last| self.patterns.message_calls.is_match(last.name))
    }

    fn only_logs(&self, call: Node) -> bool {
        let parts = calls::parts(call);
        match &parts[..] {
            [last, before, ..] => {
                self.patterns.log_levels.is_match(last.name) && self.patterns.loggers.is_match(before.name)
            }
            [only] => self.patterns.log_functions.is_match(only.name),
            [] => false,
        }
    }

    /// Whether a string is a message. The values that it shows, and a sign that joins it to more text, are part of it.
    fn takes_as_message(&mut self, string: Node, scope: EffectScope) -> bool {
        let text = string.text().trim();
        let open = &mut self.statements[scope.statement];
        let is_whole_string = string.parent().is_none_or(|parent| parent.kind() != NodeKind::String);
        if is_whole_string && (text.contains(' ') || !text.is_ascii()) {
            open.texts += 1;
        }
        let is_part_of_message = (open.has_message || scope.is_in_message) && text.contains(' ');
        if !is_part_of_message && !is_message(text) {
            return false;
        }
        open.has_message = true;
        open.acts = true;
        open.statement.terms.pop_if(|last| ["+", "."].map(Token::name).contains(&last.token));
        true
    }

    fn add_leaf(&mut self, leaf: Node, scope: EffectScope) {
        let Some(mut token) = Token::of(leaf) else { return };
        let text = leaf.text().trim();
        let open = &mut self.statements[scope.statement];
        let is_loose = open.statement.function.is_none();
        if token.class != TokenClass::Literal {
            if self.patterns.inert_words.iter().any(|word| word == text) {
                open.statement.terms.pop_if(|last| last.token == Token::name("."));
                return;
            }
            if is_bracket_of_attributes(leaf) {
                return;
            }
            open.statement.choices += usize::from(CHOICES.contains(&text));
            open.is_inert |= is_loose && self.patterns.inert_names.iter().any(|name| name == text);
            open.names_version |= speaks_of_version(text);
        }
        open.acts |=
            token.class == TokenClass::Literal || text == "=" || text.starts_with(|c: char| c.is_ascii_digit());
        let may_be_version = open.names_version || self.is_version_file;
        if may_be_version && is_version_number(text, is_loose) {
            token = Token::name("a version");
        } else if let Some(number) = without_type_suffix(text) {
            token.id = Token::name(number).id;
        }
        open.statement.terms.push(StatementTerm { token, nesting: scope.nesting });
    }
}

/// The item that holds the start of a node. The items must be in order.
fn item_around<'a, T>(items: &'a [T], node: Node, bytes_of: fn(&T) -> &Range<usize>) -> Option<&'a T> {
    let start = node.bytes().start;
    let next = items.partition_point(|item| bytes_of(item).end <= start);
    items.get(next).filter(|item| bytes_of(item).contains(&start))
}

fn is_definition(node: Node) -> bool {
    matches!(node.kind(), NodeKind::Function | NodeKind::Scope | NodeKind::Definition)
}

fn starts_statement(node: Node, parent: Node) -> bool {
    is_definition(node) || node.kind() != NodeKind::Symbol && (parent.is_code_block() || parent.parent().is_none())
}

/// Whether a function that the outline does not list has code all the same. An abstract or an empty one has none.
fn does_something(function: Node) -> bool {
    function.descendants().any(|node| matches!(node.kind(), NodeKind::Call | NodeKind::Arguments | NodeKind::Return))
}

fn is_operator(node: Node) -> bool {
    node.is_leaf()
        && node.kind() != NodeKind::Literal
        && (OPERATORS.contains(&node.text()) || CHOICES.contains(&node.text()))
}

fn is_bracket_of_attributes(leaf: Node) -> bool {
    ["[", "#[", "]"].contains(&leaf.text())
        && leaf.parent().is_some_and(|parent| parent.child(NodeKind::Attribute).is_some())
}

/// `0u` and `0L` are the same value as `0`.
fn without_type_suffix(text: &str) -> Option<&str> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    if !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit()) { Some(digits) } else { None }
}

fn speaks_of_version(name: &str) -> bool {
    ["version", "Version", "VERSION", "MAJOR", "MINOR", "PATCH", "SONAME"].iter().any(|word| name.contains(word))
}

/// Inside a function, only a number such as `1.4.0` is one. A plain number there is compared or counted with.
fn is_version_number(text: &str, is_loose: bool) -> bool {
    let number = text.trim_start_matches(['"', '\'', 'v']);
    number.starts_with(|first: char| first.is_ascii_digit()) && (is_loose || number.matches(['.', '-']).count() >= 2)
}

/// Whether a string is a sentence for people, and no query or command.
fn is_message(text: &str) -> bool {
    let mut letters = text.trim_start_matches(['"', '\'']).chars();
    let is_capitalised =
        letters.next().is_some_and(char::is_uppercase) && letters.next().is_some_and(char::is_lowercase);
    let is_query = words(text).next().is_some_and(|first| QUERY_VERBS.contains(&first.to_lowercase().as_str()));
    is_capitalised && !is_query && text.split(' ').count() >= MIN_MESSAGE_WORDS
}
