//! Sorts a file's code into test cases, their helpers, and production functions.

use std::cell::OnceCell;
use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::body::Body;
use super::calls::{self, Attribute};
use super::checks::MockStub;
use super::damage::Damage;
use super::declarations::{self, Declaration, Declared, MacroTest};
use super::effects::{self, Statement};
use super::marks::{self, MarkEffect, SkipMark, SkipMarks};
use super::set_ups::{SetUpUse, SharedStub};
use super::tables::{self, CaseTable};
use super::tokens::{self, Token};
use super::tree::{Node, Tree};
use super::{SourceFile, macros, namesakes};
use crate::languages::{Collection, Field, NodeKind};
use crate::policy::code;
use crate::text::names::NamePatterns;

/// Modules, classes and suites that lie deeper are not told apart.
const MAX_NESTING: usize = 32;

#[derive(Debug, Default)]
pub struct Outline {
    pub tests: Vec<Function>,
    pub helpers: Vec<Function>,
    /// Test code outside any function: tables, hooks, macros.
    pub loose: Vec<Body>,
    /// Some mark applies to a whole module or file, and so perhaps to tests that were not parsed.
    pub has_wide_mark: bool,
    pub tables: Vec<CaseTable>,
    /// The stubs that replace a module for all of its tests.
    pub module_stubs: Vec<MockStub>,
    pub shared_stubs: Vec<SharedStub>,
    pub test_items: Vec<TestItem>,
    /// The modules that it builds from other files.
    pub modules: Vec<String>,
    pub functions: Vec<Function>,
    /// The names of all that its production code defines.
    pub definitions: Vec<Token>,
    /// All its production code but imports.
    pub production: Vec<Token>,
    /// What that code does.
    pub statements: Vec<Statement>,
    /// A digest of the production code, without comments, layout and the order of imports.
    pub shape: u64,
    /// What the grammar rejects, if anything.
    pub damage: Option<Damage>,
}

#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    /// The modules, classes or suites around it, outermost first.
    pub scope: Vec<String>,
    pub line: usize,
    /// Where it lies in the text that was parsed.
    pub bytes: Range<usize>,
    pub body: Body,
}

/// An item of a production file that only tests build.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TestItem {
    /// Where the item lies, with its attributes and the comments above them.
    pub bytes: Range<usize>,
    /// The modules around it, outermost first.
    pub scope: Vec<String>,
}

struct EnclosingScope<'a> {
    node: Node<'a>,
    name: Option<String>,
    is_test: bool,
    marks: Vec<SkipMark>,
    first_test: usize,
}

struct OutlineReader<'a> {
    options: &'a code::CodeOptions,
    /// The whole file's text.
    text: &'a str,
    /// The names in that text that may be the parent of a class.
    parents: OnceCell<FxHashSet<&'a str>>,
    finds_tests_by_name: bool,
    /// The functions that the file hands to its runner, as by `RUN_TEST(adds)`.
    registered: FxHashSet<&'a str>,
    scopes: Vec<EnclosingScope<'a>>,
    /// The classes whose set-up skips. A test that a macro defines names its class, and lies outside it.
    skipping_classes: Vec<(String, SkipMark)>,
    outline: Outline,
}

impl Outline {
    /// The tree may hold only a part of the source.
    pub fn read(tree: &Tree, source: SourceFile) -> Self {
        let root = tree.root();
        let is_test = is_test_code(root, source);
        let mut outline = Self::of_items(tree, source);
        let mut test_code: Vec<_> = outline.test_items.iter().map(|item| item.bytes.clone()).collect();
        if is_test {
            test_code = std::iter::once(root.bytes()).collect();
        } else {
            outline.read_production(root);
            outline.statements = effects::read(root, source.name, &outline);
        }
        if !test_code.is_empty() {
            outline.tables = tables::read(root, &test_code, &outline, source.options);
        }
        if is_test && tree.grammar.tests.namesakes_hide {
            namesakes::mark_hidden(root, &mut outline.tests);
        }
        outline
    }

    /// The items of a production file that only tests build.
    pub fn test_items(tree: &Tree, source: SourceFile) -> Vec<TestItem> {
        if source.is_test_file || !source.language.may_have_inline_tests(source.text) {
            return Vec::new();
        }
        Self::of_items(tree, source).test_items
    }

    /// Sorts the items, and leaves out what takes a further walk.
    fn of_items(tree: &Tree, source: SourceFile) -> Self {
        let SourceFile { text, name, language, is_test_file, options } = source;
        let root = tree.root();
        let tests = tree.grammar.tests;
        let is_test = is_test_code(root, source);
        let file = EnclosingScope { node: root, name: None, is_test, marks: Vec::new(), first_test: 0 };
        let finds_tests_by_name =
            is_test_file && language.collection(name) != Collection::Never && text.contains(&tests.names_need);
        let mut reader = OutlineReader {
            options,
            text,
            parents: OnceCell::new(),
            finds_tests_by_name,
            registered: if is_test_file { registered_names(root) } else { FxHashSet::default() },
            scopes: vec![file],
            skipping_classes: Vec::new(),
            outline: Self { damage: Damage::of(tree), ..Self::default() },
        };
        let mut done: Option<Node> = None;
        for node in root.descendants().skip(1) {
            if !done.is_some_and(|done| done.contains(node)) {
                reader.leave_scopes(Some(node));
                done = if reader.visit(node) { Some(node) } else { None };
            }
        }
        reader.leave_scopes(None);
        reader.outline
    }

    fn read_production(&mut self, root: Node) {
        let mut test_items = self.test_items.iter().map(|item| &item.bytes).peekable();
        let mut imports = 0u64;
        let mut steps = Vec::new();
        let mut open: Vec<Node> = Vec::new();
        for node in root.descendants().skip(1) {
            while test_items.next_if(|item| item.end <= node.bytes().start).is_some() {}
            if test_items.peek().is_some_and(|item| item.contains(&node.bytes().start)) {
                continue;
            }
            while open.pop_if(|around| !around.contains(node)).is_some() {}
            if open.last().is_some_and(|around| around.kind() == NodeKind::Import) {
                imports = imports.wrapping_add(Token::of(node).map_or(0, |token| token.id));
            } else if let Some(token) = Token::of(node) {
                // How deep each token lies keeps what dropped brackets and indentation meant.
                steps.extend([token.id, open.len() as u64]);
                self.production.push(token);
            } else if !node.is_leaf() && node.kind() != NodeKind::Layout {
                open.push(node);
            }
        }
        self.shape = if steps.is_empty() { imports } else { tokens::digest(steps).wrapping_add(imports) };
    }
}

impl<'a> OutlineReader<'a> {
    /// Reads one node, and says whether that deals with all below it too.
    fn visit(&mut self, node: Node<'a>) -> bool {
        let is_in_tests = self.scopes.last().is_some_and(|scope| scope.is_test);
        match node.kind() {
            NodeKind::Function if is_in_tests && let Some(test) = MacroTest::read(node) => self.macro_test(node, &test),
            NodeKind::Function if is_misread(node) => false,
            NodeKind::Function => self.function(node, calls::defined_name(node), is_in_tests),
            NodeKind::Test => self.built_in_test(node, is_in_tests),
            NodeKind::Binding => self.binding(node, is_in_tests),
            NodeKind::Scope => self.scope(node, is_in_tests),
            NodeKind::Call if is_in_tests => self.tests_in_macro(node) || self.call(node),
            NodeKind::Infix if is_in_tests => self.call(node),
            NodeKind::Comment => self.mark_scope(SkipMarks(self.options).of_comment(node)),
            NodeKind::InnerAttribute => self.mark_scope(SkipMarks(self.options).of_attribute(Attribute::read(node))),
            NodeKind::Attribute => true,
            _ if is_in_tests => self.loose_token(node),
            _ if self.is_item(node) && is_test_only(&Attribute::of(node)) => {
                self.test_item(node);
                self.loose(node)
            }
            NodeKind::Definition => self.define(node.field(Field::Name).or_else(|| node.child(NodeKind::Name))),
            _ => false,
        }
    }

    fn is_item(&self, node: Node) -> bool {
        let is_in_scope = |scope: &EnclosingScope| node.ancestors().take(2).any(|ancestor| ancestor == scope.node);
        !node.is_leaf() && self.scopes.last().is_some_and(is_in_scope)
    }

    fn function(&mut self, node: Node, name: Option<Node>, is_in_tests: bool) -> bool {
        let attributes = Attribute::of(node);
        let text = name.map_or("", Node::text).trim_matches('`');
        let is_test = self.is_test(node, name, &attributes);
        let line = name.unwrap_or(node).line();
        if !is_in_tests && !is_test && !is_test_only(&attributes) {
            self.production_function(node, name, text);
            return true;
        }
        if !is_test && node.grammar().tests.declares_in_functions && declarations::declares_tests(node) {
            return false;
        }
        let mut body = Body::read(node, name, &attributes, self.options);
        body.marks.extend(marks::of_modifiers(node));
        if is_test {
            body.marks.extend(SkipMarks::of_guards(node));
            self.outline.tests.push(self.item(text, node, line, body));
        } else {
            let class = self.scopes.last().and_then(|scope| scope.name.as_deref());
            if let Some(usage) = SetUpUse::of(node, text, &attributes, class) {
                self.set_up(text, usage, &body);
            }
            self.outline.helpers.push(self.item(text, node, line, body));
        }
        if !is_in_tests {
            self.test_item(node);
        }
        true
    }

    /// Hands the stubs of a hook or a fixture, and a skip that always happens, to the tests around it.
    fn set_up(&mut self, name: &str, usage: SetUpUse, body: &Body) {
        let first = self.outline.shared_stubs.len();
        self.share_stubs(&body.stubs);
        for shared in &mut self.outline.shared_stubs[first..] {
            shared.maker = Some(name.into());
            shared.is_on_request = usage == SetUpUse::OnRequest;
        }
        if usage == SetUpUse::BeforeEachTest {
            let skip = body.skip().filter(|mark| mark.effect == MarkEffect::Skips);
            self.skipping_classes.extend(self.scopes.last().and_then(|scope| scope.name.clone()).zip(skip));
            self.mark_scope(skip);
        }
    }

    fn share_stubs(&mut self, stubs: &[MockStub]) {
        let Some(scope) = self.scopes.last() else { return };
        let own = stubs.iter().filter(|stub| !stub.is_file_wide);
        self.outline.shared_stubs.extend(own.map(|stub| SharedStub::within(scope.node, stub)));
    }

    fn is_test(&self, function: Node, name: Option<Node>, attributes: &[Attribute]) -> bool {
        let tests = &function.grammar().tests;
        if !self.registered.is_empty() {
            return name.is_some_and(|name| self.registered.contains(name.text()));
        }
        let is_named = name.is_some_and(|name| {
            let after = function.text().get(name.bytes().end - function.bytes().start..).unwrap_or_default();
            self.finds_tests_by_name && tests.is_test_name(name.text(), after)
        });
        let is_marked = has_attribute(attributes, &tests.attributes)
            || has_marking_comment(function)
            || name.is_some_and(|name| marks::is_marked_by_class(function, name));
        (is_named || is_marked) && !has_attribute(attributes, &tests.not_tests)
    }

    fn production_function(&mut self, node: Node, name: Option<Node>, text: &str) {
        let Some(body) = Body::of_production(node, name) else {
            // A heading with no body only declares the clauses after it.
            if !node.grammar().text.has_clauses {
                self.define(name);
            }
            return;
        };
        let function = self.item(text, node, name.unwrap_or(node).line(), body);
        match self.outline.functions.last_mut() {
            Some(last) if node.grammar().text.has_clauses && last.name == text && last.scope == function.scope => {
                last.body.tokens.extend(function.body.tokens);
                last.bytes.end = function.bytes.end;
            }
            _ => {
                self.define(name);
                self.outline.functions.push(function);
            }
        }
    }

    fn built_in_test(&mut self, node: Node, is_in_tests: bool) -> bool {
        let title = node.children().next().filter(|first| !first.is_code_block());
        let name = title.map_or("test", |title| title.text().trim_matches('"'));
        let body = Body::read(node, title, &[], self.options);
        self.outline.tests.push(self.item(name, node, node.line(), body));
        if !is_in_tests {
            self.test_item(node);
        }
        true
    }

    fn macro_test(&mut self, node: Node, test: &MacroTest) -> bool {
        let tests = &node.grammar().tests;
        let mut body = Body::read(node, None, &[], self.options);
        body.tokens = node.body().into_iter().flat_map(tokens::tokens).collect();
        body.is_table |= tests.tables.is_match(test.macro_name);
        let names = test.names().into_iter().map(|name| self.name_and_skip(name, node, &mut body.marks)).join(".");
        let skip = match SkipMarks(self.options).of_arguments(tests, test.arguments) {
            None if tests.skips.is_match(test.macro_name) => Some(MarkEffect::Skips),
            skip => skip,
        };
        body.marks.extend(skip.map(|effect| SkipMark { effect, line: node.line() }));
        body.marks.extend(SkipMarks::of_guards(node));
        let own_class = self.skipping_classes.iter().find(|(class, _)| names.split('.').next() == Some(class));
        body.marks.extend(own_class.map(|(_, mark)| *mark));
        self.outline.tests.push(self.item(&names, node, node.line(), body));
        true
    }

    /// A test's name without any prefix that skips it, which becomes a mark.
    fn name_and_skip<'n>(&self, name: &'n str, test: Node, marks: &mut Vec<SkipMark>) -> &'n str {
        let Some(plain) = declarations::without_skipping_prefix(name, test.grammar().tests) else { return name };
        marks.push(SkipMark { effect: MarkEffect::Skips, line: test.line() });
        plain
    }

    fn item(&self, name: &str, node: Node, line: usize, body: Body) -> Function {
        Function { name: name.into(), scope: self.scope_names(), line, bytes: node.bytes(), body }
    }

    fn binding(&mut self, node: Node, is_in_tests: bool) -> bool {
        let target = node.field(Field::Target);
        let name = target.and_then(|target| target.descendants().rfind(|node| node.kind() == NodeKind::Name));
        let Some((name, value)) = name.zip(node.field(Field::Value)) else { return false };
        if value.kind() == NodeKind::Closure {
            return self.function(node, Some(name), is_in_tests);
        }
        if node.grammar().tests.collection_switch.as_deref() == Some(name.text()) {
            // A class that others inherit turns itself off, and they turn themselves on again.
            let is_off = marks::truth(value.text()) == Some(false) && self.text.matches(name.text()).count() == 1;
            self.mark_scope(is_off.then(|| SkipMark { effect: MarkEffect::Hides, line: node.line() }));
        }
        if node.grammar().tests.mark_holders.is_match(name.text()) {
            let listed: Vec<_> = if matches!(value.kind(), NodeKind::Call | NodeKind::Member) {
                vec![value]
            } else {
                value.children().collect()
            };
            for mark in listed {
                self.mark_scope(SkipMarks(self.options).of_assigned(Attribute::read(mark)));
            }
        }
        !is_in_tests && self.define(Some(name))
    }

    fn scope(&mut self, node: Node<'a>, is_in_tests: bool) -> bool {
        let attributes = Attribute::of(node);
        let inner = node.body().map(inner_attributes).unwrap_or_default();
        let is_test = is_in_tests || is_test_only(&attributes) || is_test_only(&inner);
        let own_name = calls::defined_name(node);
        let name = own_name
            .or(node.field(Field::ExtendedType))
            .and_then(|name| name.descendants().find(|n| n.kind() == NodeKind::Name));
        if !is_test {
            self.define(own_name);
        } else if !is_in_tests {
            self.test_item(node);
        }
        let marks = attributes.iter().filter_map(|&attribute| SkipMarks(self.options).of_attribute(attribute));
        let name = name.map_or("", Node::text);
        let mut marks: Vec<_> = marks.collect();
        if is_test && marks::is_passed_over(node, name) && !self.may_be_inherited(name) {
            marks.push(SkipMark { effect: MarkEffect::Hides, line: node.line() });
        }
        let is_built = marks.iter().all(|mark| mark.effect != MarkEffect::Skips);
        if is_built && self.scopes.len() == 1 && node.body().is_none() {
            self.outline.modules.push(name.into());
        }
        self.enter(node, name.into(), is_test, marks)
    }

    fn may_be_inherited(&self, class: &str) -> bool {
        self.parents.get_or_init(|| first_words_of_arguments(self.text)).contains(class)
    }

    /// Whether the call is a macro whose arguments spell out tests.
    fn tests_in_macro(&mut self, call: Node) -> bool {
        let test_attributes = &call.grammar().tests.attributes;
        let mut tests = macros::functions_in(call);
        tests.retain(|function| function.attributes.iter().any(|attribute| test_attributes.is_match(attribute.name)));
        if tests.is_empty() {
            return false;
        }
        for test in &tests {
            let mut body = Body::read(test.body, None, &test.attributes, self.options);
            for node in test.signature.iter().flat_map(|part| part.descendants()) {
                body.add(node);
            }
            self.outline.tests.push(self.item(test.name.text(), test.body, test.name.line(), body));
        }
        // Whatever else the macro holds is test code too.
        let mut bodies = tests.iter().map(|test| test.name.bytes().start..test.body.bytes().end).peekable();
        for node in call.descendants() {
            let start = node.bytes().start;
            while bodies.next_if(|body| body.end <= start).is_some() {}
            if !bodies.peek().is_some_and(|body| body.contains(&start)) {
                self.loose_token(node);
            }
        }
        true
    }

    fn call(&mut self, call: Node<'a>) -> bool {
        let Declaration { mut declared, parts, title, name } = Declaration::read(call);
        let skips = SkipMarks(self.options);
        // In `test("adds") { … }`, the call before the block is a node too.
        let opens_suite =
            self.scopes.last().is_some_and(|suite| suite.name.is_some() && suite.node.children().next() == Some(call));
        if declared == Declared::Test && opens_suite {
            return true;
        }
        if declared == Declared::Test && call.grammar().tests.has_nested_tests && declarations::declares_tests(call) {
            declared = Declared::Suite;
        }
        let is_set_up = parts.iter().any(|part| call.grammar().tests.set_ups.is_match(part.name));
        let is_on_top = call.ancestors().nth(2).is_none();
        match declared {
            Declared::Suite => {
                let mut marks = skips.of_declaration(call, &parts);
                let name = self.name_and_skip(&name, call, &mut marks);
                self.enter(call, name.into(), true, marks)
            }
            Declared::Test => {
                let mut body = Body::read(call, title, &Attribute::of(call), self.options);
                body.marks.extend(skips.of_declaration(call, &parts));
                body.is_table |= parts.iter().any(|part| call.grammar().tests.tables.is_match(part.name));
                let name = self.name_and_skip(&name, call, &mut body.marks);
                self.outline.tests.push(self.item(name, call, call.line(), body));
                true
            }
            Declared::Callback => {
                let stub = MockStub::of_call(call, &parts);
                if is_on_top {
                    self.share_stubs(stub.as_slice());
                }
                self.outline.module_stubs.extend(stub.filter(|stub| stub.is_file_wide));
                self.mark_scope(skips.of_call(call, &parts));
                false
            }
            Declared::Hook | Declared::Nothing => {
                self.mark_scope(skips.of_call(call, &parts));
                self.loose(call.parent().filter(|parent| parent.kind() == NodeKind::Layout).unwrap_or(call));
                if is_set_up || is_on_top && declared == Declared::Nothing {
                    let stubs = self.outline.loose.last().map(|body| body.stubs.clone());
                    self.share_stubs(&stubs.unwrap_or_default());
                }
                true
            }
        }
    }

    fn loose(&mut self, node: Node) -> bool {
        let body = Body::read(node, None, &[], self.options);
        body.marks.iter().for_each(|&mark| _ = self.mark_scope(Some(mark)));
        self.outline.loose.push(body);
        true
    }

    fn loose_token(&mut self, node: Node) -> bool {
        if self.outline.loose.is_empty() {
            self.outline.loose.push(Body::default());
        }
        self.outline.loose[0].add(node);
        false
    }

    fn define(&mut self, name: Option<Node>) -> bool {
        self.outline.definitions.extend(name.map(|name| Token::name(name.text())));
        false
    }

    fn test_item(&mut self, node: Node) {
        let above = node.earlier().take_while(|node| matches!(node.kind(), NodeKind::Attribute | NodeKind::Comment));
        let bytes = above.last().unwrap_or(node).bytes().start..node.bytes().end;
        self.outline.test_items.push(TestItem { bytes, scope: self.scope_names() });
    }

    fn mark_scope(&mut self, mark: Option<SkipMark>) -> bool {
        if let Some((scope, mark)) = self.scopes.last_mut().zip(mark) {
            self.outline.has_wide_mark = true;
            if scope.marks.iter().all(|had| had.effect != mark.effect) {
                scope.marks.push(mark);
            }
        }
        true
    }

    fn enter(&mut self, node: Node<'a>, name: String, is_test: bool, marks: Vec<SkipMark>) -> bool {
        if self.scopes.len() <= MAX_NESTING {
            self.scopes.push(EnclosingScope {
                node,
                name: Some(name),
                is_test,
                marks,
                first_test: self.outline.tests.len(),
            });
        }
        false
    }

    fn leave_scopes(&mut self, next: Option<Node>) {
        while let Some(scope) = self.scopes.pop_if(|scope| !next.is_some_and(|next| scope.node.contains(next))) {
            self.outline.tests[scope.first_test..].iter_mut().for_each(|test| test.body.marks.extend(&scope.marks));
        }
    }

    fn scope_names(&self) -> Vec<String> {
        self.scopes.iter().filter_map(|scope| scope.name.clone()).collect()
    }
}

fn is_test_code(root: Node, source: SourceFile) -> bool {
    source.is_test_file || is_test_only(&inner_attributes(root))
}

/// Whether the grammar took something else for a function, as it does after a macro that it does not know.
fn is_misread(function: Node) -> bool {
    function.grammar().has_kind(NodeKind::Parameters) && function.child(NodeKind::Parameters).is_none()
}

fn has_attribute(attributes: &[Attribute], names: &NamePatterns) -> bool {
    attributes.iter().any(|attribute| names.is_match(attribute.name))
}

fn has_marking_comment(function: Node) -> bool {
    let Some(mark) = &function.grammar().tests.marking_comment else { return false };
    let comment = function.earlier().next().filter(|node| node.kind() == NodeKind::Comment);
    comment.is_some_and(|comment| comment.text().split_whitespace().any(|word| word == mark))
}

fn registered_names(root: Node<'_>) -> FxHashSet<&str> {
    let registrars = &root.grammar().tests.registrars;
    if registrars.is_empty() {
        return FxHashSet::default();
    }
    let calls = root.descendants().filter(|node| node.kind() == NodeKind::Call);
    let registrations = calls.filter(|&call| calls::parts(call).iter().any(|part| registrars.is_match(part.name)));
    registrations.filter_map(|call| calls::arguments(call).next()).map(Node::text).collect()
}

fn first_words_of_arguments(text: &str) -> FxHashSet<&str> {
    let arguments = text.split(['(', ',']).skip(1).map(str::trim_start);
    arguments.filter_map(|argument| argument.split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

fn inner_attributes(block: Node) -> Vec<Attribute> {
    block.children().take_while(|node| node.kind() == NodeKind::InnerAttribute).map(Attribute::read).collect()
}

/// `#[cfg(test)]`, also beside other conditions.
fn is_test_only(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|Attribute { node, name, arguments }| {
        let has_test = || arguments.split(['(', ')', ',', ' ']).any(|word| word == "test");
        node.grammar().tests.gates.is_match(name) && has_test() && !arguments.contains("not(test")
    })
}
