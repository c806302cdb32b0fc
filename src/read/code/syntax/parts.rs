//! Cuts a file's production code into functions, imports and the statements outside any function.

use std::ops::Range;

use itertools::Itertools;

use super::branches::{self, BranchSite};
use super::function_body::{FunctionBody, body_node};
use super::outline::Outline;
use super::tokens::{self, Token, TokenClass};
use super::tree::{Node, Tree};
use super::{SourceFile, behaviour, calls};
use crate::languages::{Field, NodeKind, PiecePatterns};

/// What lies inside more scopes than this is read as one statement.
const MAX_NESTING: usize = 32;
/// So many tokens at most tell a statement with no name from the others.
const LEADING_TOKENS: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum PartRole {
    Function,
    /// A statement outside any function, such as a constant or a registration.
    Statement,
    Import,
    /// A class, module or namespace. The parts inside it follow it.
    Scope,
    /// A type, or anything else that no test is expected to need.
    Declaration,
}

#[derive(Clone, Debug)]
pub struct CodePart {
    pub role: PartRole,
    /// The name that it defines, and where.
    pub name: Option<(String, Range<usize>)>,
    /// Tells it from the other parts of its scope, in any version of the file.
    pub key: String,
    /// The keys of the scopes around it.
    pub scope: Vec<String>,
    /// The position of the scope, or of the statement, that holds it.
    pub parent: Option<usize>,
    /// With its attributes.
    pub bytes: Range<usize>,
    /// Where it starts without them.
    pub start: usize,
    /// A digest of what it does. For a function, the name is no part of that.
    pub behaviour: u64,
    /// One for each clause of a function.
    pub bodies: Vec<FunctionBody>,
    pub branches: Vec<BranchSite>,
    /// The entries of an import's list, each with its comma.
    pub entries: Vec<Range<usize>>,
}

impl CodePart {
    pub fn name(&self) -> Option<&str> {
        self.name.as_ref().map(|(name, _)| name.as_str())
    }
}

impl SourceFile<'_> {
    /// In the order of the text, and without inline tests. None if the parser gives up.
    pub fn parts(self) -> Option<Vec<CodePart>> {
        let tree = Tree::parse(self.text, self.language.grammar()).ok()?;
        let has_tests = self.language.may_have_inline_tests(self.text);
        let test_items = if has_tests { Outline::read(&tree, self).test_items } else { Vec::new() };
        let mut reader = PartReader {
            patterns: &self.language.patterns().pieces,
            tests: test_items.into_iter().map(|item| item.bytes).collect(),
            parts: Vec::new(),
        };
        reader.read_items(tree.root(), None);
        Some(reader.parts)
    }
}

struct PartReader {
    patterns: &'static PiecePatterns,
    tests: Vec<Range<usize>>,
    parts: Vec<CodePart>,
}

impl PartReader {
    fn read_items(&mut self, holder: Node, parent: Option<usize>) {
        for item in holder.children() {
            let is_test = self.tests.iter().any(|test| test.contains(&item.bytes().start));
            let is_attribute = matches!(item.kind(), NodeKind::Attribute | NodeKind::InnerAttribute);
            let is_heading = item.is_leaf() || item.is_in_field(Field::Condition) || item.is_in_field(Field::Name);
            if !is_test && !is_attribute && !is_heading && tokens::tokens(item).next().is_some() {
                self.read_item(item, parent);
            }
        }
    }

    fn read_item(&mut self, item: Node, parent: Option<usize>) {
        if item.kind() == NodeKind::Import {
            return self.add_import(item, parent);
        }
        let definitions = self.outermost_definitions(item);
        match definitions[..] {
            [only] if ends_with(item, only) && is_function(only) => self.add_function(item, only, parent),
            [only] if ends_with(item, only) && self.scope_of(parent).len() < MAX_NESTING => {
                self.add_scope(item, only, parent);
            }
            _ => self.add_statement(item, &definitions, parent),
        }
    }

    /// The functions and scopes in an item that no other of them holds.
    fn outermost_definitions<'a>(&self, item: Node<'a>) -> Vec<Node<'a>> {
        let mut found = Vec::new();
        let mut passed: Option<Node> = None;
        for node in item.descendants() {
            if passed.is_some_and(|passed| passed.contains(node)) {
                continue;
            }
            let is_scope = node.kind() == NodeKind::Scope && node.body().is_some();
            if behaviour::only_declares(node, self.patterns) {
                passed = Some(node);
            } else if is_function(node) || is_scope || node.is_listed(&self.patterns.groups) {
                passed = Some(node);
                found.push(node);
            }
        }
        found
    }

    fn scope_of(&self, parent: Option<usize>) -> Vec<String> {
        let Some(parent) = parent else { return Vec::new() };
        let parent = &self.parts[parent];
        parent.scope.iter().chain([&parent.key]).cloned().collect()
    }

    fn new_part(&self, role: PartRole, item: Node, name: Option<Node>, parent: Option<usize>) -> CodePart {
        let attributes = item.earlier().take_while(|node| matches!(node.kind(), NodeKind::Attribute));
        CodePart {
            role,
            name: name.map(|name| (name.text().to_owned(), name.bytes())),
            key: name.map_or_else(|| leading_text(item), |name| name.text().to_owned()),
            scope: self.scope_of(parent),
            parent,
            bytes: attributes.last().unwrap_or(item).bytes().start..item.bytes().end,
            start: name.unwrap_or(item).bytes().start,
            behaviour: 0,
            bodies: Vec::new(),
            branches: Vec::new(),
            entries: Vec::new(),
        }
    }

    fn add_import(&mut self, item: Node, parent: Option<usize>) {
        let mut part = self.new_part(PartRole::Import, item, None, parent);
        part.behaviour = behaviour::digest(item, self.patterns);
        if let Some(list) = item.descendants().find(|node| node.is_listed(&self.patterns.import_lists)) {
            for (entry, next) in list.all_children().tuple_windows() {
                if !matches!(entry.kind(), NodeKind::Symbol | NodeKind::Comment) {
                    let last = if next.text() == "," { next } else { entry };
                    part.entries.push(entry.bytes().start..last.bytes().end);
                }
            }
        }
        self.parts.push(part);
    }

    fn add_scope(&mut self, item: Node, scope: Node, parent: Option<usize>) {
        let name = calls::defined_name(scope);
        let mut part = self.new_part(PartRole::Scope, item, name, parent);
        let body = scope.body().or_else(|| scope.children().last().filter(|last| last.text().starts_with('{')));
        if name.is_none() {
            let heading = scope.all_children().take_while(|child| body.is_some_and(|body| body != *child));
            part.key = heading.flat_map(|child| child.text().split_whitespace()).collect();
        }
        self.parts.push(part);
        self.read_items(body.unwrap_or(scope), Some(self.parts.len() - 1));
    }

    fn add_function(&mut self, item: Node, function: Node, parent: Option<usize>) {
        let name = function_name(function);
        let mut part = self.new_part(PartRole::Function, item, name, parent);
        // A method outside its type's body, as in Go and C++, is known by its type too.
        let receiver = function.field(Field::ExtendedType).and_then(last_name);
        let spelled = function.field(Field::Name).or(name);
        part.key = receiver.into_iter().chain(spelled).map(Node::text).join(".");
        part.bodies.extend(FunctionBody::read(function, name, self.patterns));
        part.behaviour = match body_node(function) {
            Some(body) => {
                let left_out = name.into_iter().chain([body]).collect_vec();
                let heading = behaviour::heading_digest(item, &left_out, self.patterns);
                tokens::digest([heading, behaviour::digest(body, self.patterns)])
            }
            // A macro has rules in place of a body. Any other function with no body only declares types.
            None if function.text().contains('{') => behaviour::digest(function, self.patterns),
            None => 0,
        };
        part.branches = branches::read(function, &[], self.patterns);

        match self.parts.last_mut() {
            Some(last) if item.grammar().text.has_clauses && last.key == part.key && last.parent == parent => {
                last.bytes.end = part.bytes.end;
                last.behaviour = tokens::digest([last.behaviour, part.behaviour]);
                last.bodies.extend(part.bodies);
                last.branches.extend(part.branches);
            }
            _ => self.parts.push(part),
        }
    }

    /// The functions inside a statement, such as the methods of an object, are parts of their own.
    fn add_statement(&mut self, item: Node, definitions: &[Node], parent: Option<usize>) {
        let functions = definitions.iter().copied().filter(|node| is_function(*node)).collect_vec();
        let acting = behaviour::acting_tokens(item, &functions, self.patterns);
        let is_inert = self.patterns.inert.iter().any(|pattern| pattern.regex().is_match(item.text()));
        let role = if !is_inert && !acting.is_empty() && does_something(item, self.patterns) {
            PartRole::Statement
        } else {
            PartRole::Declaration
        };
        let mut part = self.new_part(role, item, statement_name(item), parent);
        part.behaviour = behaviour::digest_of(&acting);
        part.branches = branches::read(item, &functions, self.patterns);
        self.parts.push(part);
        let position = self.parts.len() - 1;
        for function in functions {
            self.add_function(function, function, Some(position));
        }
    }
}

fn is_function(node: Node) -> bool {
    let names_closure = node.field(Field::Value).is_some_and(|value| value.kind() == NodeKind::Closure);
    node.kind() == NodeKind::Function || node.kind() == NodeKind::Binding && names_closure
}

/// Whether an item is only a definition with something before it, such as `export` or a decorator.
fn ends_with(item: Node, definition: Node) -> bool {
    let after = item.text().get(definition.bytes().end - item.bytes().start..).unwrap_or_default();
    matches!(after.trim(), "" | ";")
}

fn function_name(function: Node<'_>) -> Option<Node<'_>> {
    if function.kind() == NodeKind::Binding {
        return last_name(function.field(Field::Target)?);
    }
    calls::defined_name(function)
}

fn last_name(node: Node<'_>) -> Option<Node<'_>> {
    node.descendants().rfind(|node| node.kind() == NodeKind::Name)
}

/// The name that a statement or a type defines. `rates.card = 2` and a call define none.
fn statement_name(item: Node<'_>) -> Option<Node<'_>> {
    let mut heading = item.descendants().take_while(|node| !matches!(node.text(), "=" | "(" | "{"));
    let definition = heading.find(|node| {
        matches!(node.kind(), NodeKind::Binding | NodeKind::Definition | NodeKind::Scope)
            || node.field(Field::Name).is_some() && node.kind() != NodeKind::Call
    })?;
    let name = definition.field(Field::Target).or(definition.field(Field::Name)).or(definition.children().next())?;
    match name.kind() {
        NodeKind::Name => Some(name),
        NodeKind::Modifiers => definition.child(NodeKind::Name),
        _ if definition.kind() == NodeKind::Other => name.child(NodeKind::Name),
        _ => None,
    }
}

/// Whether a statement holds a value or a call, and so more than a name and its type.
fn does_something(item: Node, patterns: &PiecePatterns) -> bool {
    let is_type = item.descendants().any(|node| node.is_listed(&patterns.declarations) && ends_with(item, node));
    let mut code = item.descendants().filter(|&node| !behaviour::only_declares(node, patterns));
    let has_value = code.any(|node| {
        let acts = matches!(node.kind(), NodeKind::Literal | NodeKind::Text | NodeKind::Call | NodeKind::Return);
        acts || node.kind() == NodeKind::Symbol && matches!(node.text(), "=" | "=>")
    });
    (has_value || item.is_listed(&patterns.constants)) && !is_type
}

/// The tokens of a statement up to its `=` or its first literal, before which stands a space: `app.get /fees`.
fn leading_text(item: Node) -> String {
    let mut text = String::new();
    let leaves = item.descendants().filter_map(|node| Some((node, Token::of(node)?)));
    for (node, token) in leaves.take(LEADING_TOKENS).take_while(|(node, _)| node.text() != "=") {
        if token.class == TokenClass::Literal {
            return format!("{text} {}", node.text());
        }
        text += node.text();
    }
    text
}
