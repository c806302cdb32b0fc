//! What stops a test from running: skips, their conditions, and focus on other tests.

use itertools::Itertools;

use super::calls::{self, Attribute, Part};
use super::tree::Node;
use crate::code::languages::Kind;
use crate::policy::{Folded, code};

/// Branches further out than this are not taken for a skip's condition.
const MAX_DISTANCE: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Effect {
    /// On a condition that is neither the platform nor a constant.
    MaySkip,
    Skips,
    Focuses,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mark {
    pub effect: Effect,
    pub line: usize,
}

/// A skip on a platform condition is no mark at all.
#[derive(Clone, Copy)]
pub struct Marks<'a>(pub &'a code::Code);

impl Marks<'_> {
    pub fn of_attribute(self, Attribute { node, name, arguments }: Attribute) -> Option<Mark> {
        let tests = &node.grammar().tests;
        let has_argument = |argument: &String| arguments.replace(' ', "").contains(argument);
        let condition = first_argument(arguments);
        let effect = if tests.skips.is_match(name) {
            // `xfail` takes a condition where the others take a reason.
            let is_condition = !condition.is_empty() && !condition.starts_with(['"', '\'']) && name == "xfail";
            let is_keyword =
                condition.split_once('=').is_some_and(|(key, rest)| is_word(key) && !rest.starts_with('='));
            if is_condition && !is_keyword { self.under(condition, true) } else { Some(Effect::Skips) }
        } else if tests.conditional_skips.is_match(name) {
            self.under(condition, skips_when_true(name)).filter(|_| self.under(name, true).is_some())
        } else if tests.gates.is_match(name) && arguments != "test" {
            self.under(arguments, false)
        } else if tests.conditional_attributes.is_match(name) {
            let applied = arguments[condition.len()..].split([',', '=']);
            self.under(condition, true).filter(|_| applied.map(str::trim).any(|name| tests.skips.is_match(name)))
        } else {
            tests.skipping_argument.iter().any(has_argument).then_some(Effect::Skips)
        };
        Some(Mark { effect: effect?, line: node.line() })
    }

    /// Go's `//go:build`.
    pub fn of_comment(self, comment: Node) -> Option<Mark> {
        let condition = comment.text().strip_prefix(comment.grammar().tests.gate_comment.as_ref()?)?;
        Some(Mark { effect: self.under(condition.trim(), false)?, line: comment.line() })
    }

    /// `it.skip(…)`, `describe.only(…)`, `test("adds", { skip: true }, …)`.
    pub fn of_declaration(self, call: Node, parts: &[Part]) -> Vec<Mark> {
        let tests = &call.grammar().tests;
        let of_part = |part: &Part| match part.name {
            name if tests.focuses.is_match(name) => Some(Effect::Focuses),
            name if tests.skips.is_match(name) => self.inside(&guards(call, None)),
            name if tests.conditional_skips.is_match(name) => {
                self.under(part.arguments?.children().next()?.text(), skips_when_true(name))
            }
            _ => None,
        };
        let of_option = |option: Node| {
            let (key, value) = (option.field(&["key"])?.text(), option.field(&["value"])?);
            match key {
                _ if tests.focuses.is_match(key) => (value.text() != "false").then_some(Effect::Focuses),
                _ if !tests.skips.is_match(key) => None,
                _ if value.kind() == Kind::String => Some(Effect::Skips),
                _ => self.under(value.text(), true),
            }
        };
        let options = calls::arguments(call).flat_map(Node::children).filter(|node| node.kind() == Kind::Option);
        let is_never_declared = guards(call, None).iter().any(|guard| truth(guard) == Some(false));
        let effects = parts.iter().filter_map(of_part).chain(options.filter_map(of_option));
        effects
            .chain(is_never_declared.then_some(Effect::Skips))
            .map(|effect| Mark { effect, line: call.line() })
            .collect()
    }

    /// `t.Skip()` or `assumeTrue(…)`, inside `item` or at a file's top level.
    pub fn of_call(self, call: Node, parts: &[Part], item: Option<Node>) -> Option<Mark> {
        let is_skip = call.grammar().tests.skip_calls.is_match(&calls::dotted(parts));
        let name = parts.first().filter(|_| is_skip)?.name;
        let effect = self.inside(&guards(call, item))?;
        let is_reason = |node: &Node| node.kind() == Kind::String || node.text().contains(['"', '`']) && !is_test(node);
        let own = match calls::arguments(call).next().filter(|first| !is_reason(first) && takes_condition(parts)) {
            Some(condition) => self.under(condition.text(), skips_when_true(name))?,
            None => Effect::Skips,
        };
        Some(Mark { effect: effect.min(own), line: call.line() })
    }

    fn inside(self, guards: &[&str]) -> Option<Effect> {
        if guards.is_empty() { Some(Effect::Skips) } else { self.under(&guards.iter().join(" && "), true) }
    }

    fn under(self, condition: &str, skips_when: bool) -> Option<Effect> {
        let words = Folded::new(&calls::spaced(condition));
        match truth(condition) {
            Some(value) => (value == skips_when).then_some(Effect::Skips),
            None if self.0.platform_words.is_match(&words) => None,
            None if skips_when && self.0.ci_words.is_match(&words) && !is_negated(condition) => Some(Effect::Skips),
            None => Some(Effect::MaySkip),
        }
    }
}

/// The conditions of the branches between a node and the item around it.
fn guards<'a>(node: Node<'a>, item: Option<Node>) -> Vec<&'a str> {
    let around = node.ancestors().take(MAX_DISTANCE).take_while(|&ancestor| Some(ancestor) != item);
    let heading = |branch: Node<'a>| {
        let code = branch.field(&["condition"]).unwrap_or(branch);
        // With no condition of its own, as in a `switch`, what leads up to the skip stands for one.
        if code.contains(node) { &code.text()[..node.bytes().start - code.bytes().start] } else { code.text() }
    };
    around.filter(|ancestor| matches!(ancestor.kind(), Kind::Branch | Kind::Handler)).map(heading).collect()
}

/// The value of a condition that is a constant.
pub fn truth(condition: &str) -> Option<bool> {
    match condition.trim_matches(['(', ')', ' ']) {
        "true" | "True" | "1" | "all" | "test" => Some(true),
        "false" | "False" | "FALSE" | "0" | "any" | "ignore" | "never" | "not(test" => Some(false),
        _ => None,
    }
}

fn skips_when_true(name: &str) -> bool {
    !(["skipUnless", "runIf", "if", "assumeTrue", "assumeThat"].contains(&name) || name.starts_with("Enabled"))
}

/// The others take only a reason.
fn takes_condition(parts: &[Part]) -> bool {
    parts.iter().any(|part| part.name.starts_with("assume") || ["test", "ctx", "context"].contains(&part.name))
}

fn is_test(argument: &Node) -> bool {
    argument.descendants().any(|node| node.kind() == Kind::Name)
}

fn is_negated(condition: &str) -> bool {
    condition.trim_start_matches('(').starts_with('!') || condition.contains("not ") || condition.contains("== \"\"")
}

fn is_word(text: &str) -> bool {
    text.trim().chars().all(|c| c.is_alphanumeric() || c == '_')
}

fn first_argument(arguments: &str) -> &str {
    let mut depth = 0;
    let is_end = |character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        depth == 0 && character == ','
    };
    arguments.split(is_end).next().unwrap_or_default()
}
