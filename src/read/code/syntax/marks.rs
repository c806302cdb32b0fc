//! What stops a test from running: skips, their conditions, and focus on other tests.

use itertools::Itertools;

use super::calls::{self, Attribute, CallPart};
use super::tokens::has_word;
use super::tree::Node;
use crate::languages::{Field, NodeKind, TestPatterns};
use crate::policy::code;
use crate::text::words::LowerCaseText;

/// Branches further out than this are not taken for a skip's condition.
const MAX_DISTANCE: usize = 64;
/// Nor is a directive that lies more nodes back than this.
const MAX_DIRECTIVE_DISTANCE: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum MarkEffect {
    /// On a condition that is neither the platform nor a constant.
    MaySkip,
    Skips,
    Focuses,
    /// The runner does not collect it.
    Hides,
    /// The test passes on any failure at all.
    Inverts,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct SkipMark {
    pub effect: MarkEffect,
    pub line: usize,
}

/// A skip on a platform condition is no mark at all.
#[derive(Clone, Copy)]
pub struct SkipMarks<'a>(pub &'a code::CodeOptions);

impl SkipMarks<'_> {
    pub fn of_attribute(self, Attribute { node, name, arguments }: Attribute) -> Option<SkipMark> {
        let tests = &node.grammar().tests;
        let condition = first_argument(arguments.split_once("condition=").map_or(arguments, |(_, rest)| rest));
        let is_keyword = condition.split_once('=').is_some_and(|(key, rest)| is_word(key) && !rest.starts_with('='));
        let is_reason = condition.is_empty() || condition.starts_with(['"', '\'']) || is_keyword;
        let effect = if tests.may_take_condition.is_match(name) && tests.skips.is_match(name) && !is_reason {
            self.under(condition, true)
        } else if tests.skips.is_match(name) {
            Some(MarkEffect::Skips)
        } else if tests.conditional_skips.is_match(name) {
            // The name may hold the platform, as in `DisabledOnOs`.
            self.under(name, true).and(self.under(condition, !tests.requirements.is_match(name)))
        } else if tests.expecting.is_match(name) {
            if node.text().contains('=') { None } else { Some(MarkEffect::Inverts) }
        } else if tests.gates.is_match(name) {
            self.gated(tests, arguments, false)
        } else if tests.conditional_attributes.is_match(name) {
            let applied = arguments[condition.len()..].split([',', '=']);
            let applies_skip = applied.map(str::trim).any(|name| tests.skips.is_match(name));
            if applies_skip { self.gated(tests, condition, true) } else { None }
        } else if tests.attributes_with_options.as_ref().is_none_or(|attributes| attributes.is_match(name)) {
            self.of_arguments(tests, arguments)
        } else {
            None
        };
        Some(SkipMark { effect: effect?, line: node.line() })
    }

    /// The same for an attribute that a statement assigns, perhaps under a condition.
    pub fn of_assigned(self, attribute: Attribute) -> Option<SkipMark> {
        let mark = self.of_attribute(attribute)?;
        Some(SkipMark { effect: self.inside(&guards(attribute.node))?.min(mark.effect), ..mark })
    }

    /// The skip that the text of some arguments holds: `Skip = "later"`, `.disabled(if: isSlow)`.
    pub fn of_arguments(self, tests: &TestPatterns, arguments: &str) -> Option<MarkEffect> {
        let arguments = arguments.replace(' ', "");
        if let Some((_, condition)) = tests.conditional_arguments.iter().find_map(|start| arguments.split_once(start)) {
            return self.under(condition, true).min(Some(MarkEffect::MaySkip));
        }
        let skips = tests.skipping_arguments.iter().any(|argument| arguments.contains(argument));
        if skips { Some(MarkEffect::Skips) } else { None }
    }

    /// The skip of a test that lies under a condition which never holds, such as `#if 0`.
    pub fn of_guards(test: Node) -> Option<SkipMark> {
        let is_never_declared = guards(test).iter().any(|guard| truth(guard) == Some(false));
        if is_never_declared { Some(SkipMark { effect: MarkEffect::Skips, line: test.line() }) } else { None }
    }

    /// The skip of a comment such as Go's `//go:build`.
    pub fn of_comment(self, comment: Node) -> Option<SkipMark> {
        let tests = &comment.grammar().tests;
        let condition = comment.text().strip_prefix(tests.gate_comment.as_ref()?)?;
        Some(SkipMark { effect: self.gated(tests, condition.trim(), false)?, line: comment.line() })
    }

    /// The marks of `it.skip(…)`, `describe.only(…)` or `test("adds", { skip: true }, …)`.
    pub fn of_declaration(self, call: Node, parts: &[CallPart]) -> Vec<SkipMark> {
        let tests = &call.grammar().tests;
        let mut effects = parts.iter().filter_map(|part| self.of_part(call, part)).collect_vec();
        let lists = parts.iter().filter_map(|part| part.arguments).chain(call.child(NodeKind::Arguments));
        let lists = lists.filter(|list| list.kind() == NodeKind::Arguments).unique_by(|list| list.bytes());
        for argument in lists.flat_map(Node::children) {
            match argument.kind() {
                NodeKind::Option => effects.extend(self.of_option(argument)),
                NodeKind::Literal => effects.extend(of_word(tests, argument.text().trim_start_matches(':'))),
                // As in `test("adds".ignore)`.
                NodeKind::Member if argument.children().next().is_some_and(Node::is_string) => {
                    effects.extend(calls::parts(argument).iter().filter_map(|part| of_word(tests, part.name)));
                }
                _ => {
                    let options = argument.children().filter(|node| node.kind() == NodeKind::Option);
                    effects.extend(options.filter_map(|option| self.of_option(option)));
                }
            }
        }
        effects.into_iter().map(|effect| SkipMark { effect, line: call.line() }).chain(Self::of_guards(call)).collect()
    }

    fn of_part(self, call: Node, part: &CallPart) -> Option<MarkEffect> {
        let tests = &call.grammar().tests;
        let first_argument = part.arguments.and_then(|arguments| arguments.children().next());
        if tests.focuses.is_match(part.name) {
            Some(MarkEffect::Focuses)
        } else if tests.skips.is_match(part.name) {
            match first_argument {
                Some(condition) if tests.may_take_condition.is_match(part.name) && !condition.is_string() => {
                    self.under(condition.text(), true)
                }
                _ if is_in_only_arm(call) => Some(MarkEffect::Skips),
                _ => self.inside(&guards(call)),
            }
        } else if tests.conditional_skips.is_match(part.name) {
            self.under(first_argument?.text(), !tests.requirements.is_match(part.name))
        } else {
            None
        }
    }

    fn of_option(self, option: Node) -> Option<MarkEffect> {
        let tests = &option.grammar().tests;
        let key = option.children().next()?.text().trim_matches([':', ' ']);
        let value = option.children().last()?;
        match of_word(tests, key) {
            Some(MarkEffect::Focuses) if value.text() == "false" => None,
            Some(MarkEffect::Skips) if !value.is_string() => self.under(value.text(), true),
            None => self.of_arguments(tests, option.text().lines().next()?),
            effect => effect,
        }
    }

    /// `t.Skip()` or `assumeTrue(…)`.
    pub fn of_call(self, call: Node, parts: &[CallPart]) -> Option<SkipMark> {
        let (tests, name) = (&call.grammar().tests, calls::dotted(parts));
        if !is_skip(call, parts) {
            return None;
        }
        let last = parts.first()?.name;
        let has_name = |node: &Node| node.descendants().any(|node| node.kind() == NodeKind::Name);
        let is_condition = |node: &Node| truth(node.text()).is_some() || !node.is_string() && has_name(node);
        let own = match calls::arguments(call).find(is_condition) {
            Some(condition) if tests.may_take_condition.is_match(&name) => {
                self.under(condition.text(), !tests.requirements.is_match(last))?
            }
            _ if tests.conditional_skips.is_match(last) => MarkEffect::MaySkip,
            _ => MarkEffect::Skips,
        };
        Some(SkipMark { effect: self.inside(&guards(call))?.min(own), line: call.line() })
    }

    /// The same for a skip that some early exits may come before, as in `if hasDocker { return }; t.Skip()`.
    pub fn of_call_after(self, call: Node, parts: &[CallPart], exits: &[Node]) -> Option<SkipMark> {
        let mut mark = self.of_call(call, parts)?;
        for exit in exits.iter().rev().take(MAX_DISTANCE) {
            let left = exit.ancestors().find(|around| matches!(around.kind(), NodeKind::Function | NodeKind::Closure));
            let guards = guards(*exit);
            let is_constant = guards.iter().all(|guard| truth(guard).is_some());
            if !is_constant && left.is_none_or(|left| left.contains(call)) {
                mark.effect = mark.effect.min(self.inside(&guards)?).min(MarkEffect::MaySkip);
            }
        }
        Some(mark)
    }

    fn gated(self, tests: &TestPatterns, condition: &str, skips_when: bool) -> Option<MarkEffect> {
        match (tests.open_gates.is_match(condition), tests.closed_gates.is_match(condition)) {
            (false, false) => self.under(condition, skips_when),
            (holds, _) if holds == skips_when => Some(MarkEffect::Skips),
            _ => None,
        }
    }

    fn inside(self, guards: &[String]) -> Option<MarkEffect> {
        if guards.is_empty() { Some(MarkEffect::Skips) } else { self.under(&guards.iter().join(" && "), true) }
    }

    /// How a skip on a condition counts. None if it never applies, or applies only on some platforms.
    pub fn under(self, condition: &str, skips_when: bool) -> Option<MarkEffect> {
        let words = LowerCaseText::new(&calls::spaced(condition));
        match truth(condition) {
            Some(value) if value == skips_when => Some(MarkEffect::Skips),
            Some(_) => None,
            None if self.0.platform_words.is_match(&words) => None,
            None if skips_when && self.0.ci_words.is_match(&words) && !is_negated(condition) => Some(MarkEffect::Skips),
            None => Some(MarkEffect::MaySkip),
        }
    }
}

/// Whether its runner passes a class over by its name, unless another class inherits it.
pub fn is_passed_over(class: Node, name: &str) -> bool {
    let tests = &class.grammar().tests;
    tests.classes.as_ref().is_some_and(|collected| !collected.is_match(name))
        && calls::arguments(class).all(|parent| parent.text() == "object")
        && !tests.shared_classes.is_match(name)
}

/// Whether an attribute of its class makes a method a test, as TestNG's `@Test` does.
pub fn is_marked_by_class(method: Node, name: Node) -> bool {
    let tests = &method.grammar().tests;
    if tests.class_marks.is_empty() {
        return false;
    }
    let Some(class) = method.ancestors().nth(1).filter(|class| class.kind() == NodeKind::Scope) else { return false };
    tests.class_marks_need.iter().all(|word| has_word(lead(method, name), word))
        && Attribute::of(class).iter().any(|attribute| tests.class_marks.is_match(attribute.name))
}

fn of_word(tests: &TestPatterns, word: &str) -> Option<MarkEffect> {
    if tests.focuses.is_match(word) {
        Some(MarkEffect::Focuses)
    } else if tests.skips.is_match(word) {
        Some(MarkEffect::Skips)
    } else {
        None
    }
}

/// The mark of a test that a modifier such as `private` hides.
pub fn of_modifiers(test: Node) -> Option<SkipMark> {
    let is_hiding = |word: &Node| test.grammar().tests.hiding_modifiers.is_match(word.text());
    let modifier = test.child(NodeKind::Modifiers)?.all_children().find(is_hiding)?;
    Some(SkipMark { effect: MarkEffect::Hides, line: modifier.line() })
}

/// An operator of the same name is handed on as a value, which a skip never is.
pub fn is_skip(call: Node, parts: &[CallPart]) -> bool {
    call.grammar().tests.skip_calls.is_match(&calls::dotted(parts))
        && call.parent().is_some_and(|parent| !matches!(parent.kind(), NodeKind::Arguments | NodeKind::Binding))
}

/// The conditions under which a node runs.
fn guards(node: Node) -> Vec<String> {
    let mut guards = Vec::new();
    for around in node.ancestors().take(MAX_DISTANCE) {
        if matches!(around.kind(), NodeKind::Branch | NodeKind::Unless | NodeKind::Handler) {
            // With no condition of its own, as in a `switch`, what leads up to the node stands for one.
            let condition = lead(around.field(Field::Condition).unwrap_or(around), node);
            let is_alternative = truth(condition) == Some(false) && is_in_alternative(around, node);
            let is_inverted = around.kind() == NodeKind::Unless || is_alternative;
            guards.push(if is_inverted { format!("not {condition}") } else { condition.into() });
        }
    }
    let short_circuit = node.parent().map(|parent| lead(parent, node));
    guards.extend(short_circuit.filter(|lead| lead.ends_with("&&") || lead.ends_with("||")).map(Into::into));
    guards.extend(
        directive_over(node).map(|directive| directive.field(Field::Condition).unwrap_or(directive).text().into()),
    );
    guards
}

/// Whether the branch around a test's declaration has no other arm, in which the test could be declared to run.
fn is_in_only_arm(declaration: Node) -> bool {
    let branch = declaration.ancestors().take(MAX_DISTANCE).find(|around| around.kind() == NodeKind::Branch);
    let Some(branch) = branch else { return false };
    branch
        .field(Field::Consequence)
        .is_some_and(|arm| arm.contains(declaration) && branch.children().last() == Some(arm))
}

fn is_in_alternative(branch: Node, node: Node) -> bool {
    branch.field(Field::Alternative).is_some_and(|alternative| alternative.contains(node))
}

/// The `#if` or `#else` that a node comes after, and that has not ended before it.
pub fn directive_over(node: Node) -> Option<Node> {
    if !node.grammar().has_kind(NodeKind::Directive) {
        return None;
    }
    let earlier = node.preceding().take(MAX_DIRECTIVE_DISTANCE);
    let mut directives = earlier.filter(|node| matches!(node.kind(), NodeKind::Directive | NodeKind::DirectiveEnd));
    directives.next().filter(|directive| directive.kind() == NodeKind::Directive)
}

/// A node's text, up to the inner node if it holds that.
fn lead<'a>(node: Node<'a>, inner: Node) -> &'a str {
    let length = node.contains(inner).then(|| inner.bytes().start - node.bytes().start);
    length.and_then(|length| node.text().get(..length)).unwrap_or(node.text()).trim_end()
}

/// The value of a condition that is a constant.
pub fn truth(condition: &str) -> Option<bool> {
    match condition.trim_matches(['(', ')', ' ']) {
        "true" | "True" | "1" => Some(true),
        "false" | "False" | "0" => Some(false),
        _ => None,
    }
}

fn is_negated(condition: &str) -> bool {
    condition.trim_start_matches('(').starts_with('!') || condition.contains("not ") || condition.contains("== \"\"")
}

fn is_word(text: &str) -> bool {
    text.trim().chars().all(|c| c.is_alphanumeric() || c == '_')
}

pub fn first_argument(arguments: &str) -> &str {
    let mut depth = 0;
    let is_end = |character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        depth == 0 && character == ','
    };
    arguments.split(is_end).next().unwrap_or_default()
}
