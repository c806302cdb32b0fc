//! Branches that compare a parameter with a literal, and return a literal.
//!
//! Grammars differ widely in the shape of a branch, and little in its tokens. So this reads the tokens.

use itertools::Itertools;

use super::calls;
use super::tree::Node;
use crate::languages::{Field, NodeKind};

const EQUALS: &[&str] = &["==", "===", "eq", "is", "in", "equals", "Equals", "eql?", "isEqual"];
const CASE_WORDS: &[&str] = &["case", "when"];
const ARROWS: &[&str] = &["=>", "->"];
/// What may end a condition, and stand before the value that its branch gives.
const LEADS: &[&str] = &["{", ":", "?", "then", "do", "do:", "return", "=>", "->"];
const VALUE_ENDS: &[&str] = &[";", ":", ",", "else", "else:", "end", "case", "default"];
/// How many tokens a comparison's other operand may lie from its literal.
const MAX_OPERAND_TOKENS: usize = 6;
const LEAST_LARGE_NUMBER: f64 = 10.0;
/// What stands between a key of a map and its value.
const MAP_SIGNS: &[&str] = &[":", "=>", "to", "->"];
const ARITHMETIC: &[&str] = &["+", "-", "*", "/", "//", "%"];

/// The arms of one function.
pub struct LiteralArms {
    pub name: String,
    pub offset: usize,
    pub arms: Vec<LiteralArm>,
}

pub struct LiteralArm {
    pub line: usize,
    /// The parameter. Empty where the literal is itself a parameter, as in a clause.
    pub subject: String,
    pub input: String,
    /// The literals of the value that it returns.
    pub values: Vec<String>,
    /// The subject is a field or a local, and no parameter.
    pub is_indirect: bool,
    /// It is a `case` or a clause, and no `if`.
    pub is_case: bool,
    /// It is a row of a map, a narrow range or an assignment. Honest code has many such arms for text.
    pub is_roundabout: bool,
    /// The function also computes something from the parameter.
    pub has_general_path: bool,
}

/// The tokens of one function.
struct FunctionTokens<'a> {
    tokens: Vec<Node<'a>>,
    /// How many of them come before the body.
    heading: usize,
    name: &'a str,
}

pub fn of_file(root: Node) -> Vec<LiteralArms> {
    let functions = root.descendants().filter_map(FunctionTokens::read).collect_vec();
    let has_clauses = root.grammar().text.has_clauses;
    let mut found = Vec::new();
    for clauses in functions.chunk_by(|a, b| has_clauses && a.name == b.name) {
        let mut arms = clauses.iter().flat_map(FunctionTokens::arms).collect_vec();
        for arm in arms.iter_mut().filter(|arm| arm.subject.is_empty()) {
            arm.has_general_path = clauses.iter().any(|clause| clause.body().iter().any(|it| clause.is_parameter(*it)));
        }
        if let Some(first) = clauses[0].tokens.first() {
            found.push(LiteralArms { name: clauses[0].name.into(), offset: first.bytes().start, arms });
        }
    }
    found
}

impl<'a> FunctionTokens<'a> {
    fn read(node: Node<'a>) -> Option<Self> {
        let name = match node.kind() {
            NodeKind::Function => calls::defined_name(node)?,
            NodeKind::Closure => node.parent().filter(|it| it.kind() == NodeKind::Binding)?.field(Field::Target)?,
            _ => return None,
        };
        let is_token = |it: &Node| {
            it.is_leaf() && it.kind() != NodeKind::Comment && !["", "\"", "'", "`", "$"].contains(&text(*it))
        };
        let tokens = node.descendants().filter(is_token).collect_vec();
        let heading = tokens.iter().position(|&token| match node.body() {
            Some(body) => body.contains(token),
            None => text(token) == "do:",
        })?;
        Some(Self { tokens, heading, name: name.text() })
    }

    fn body(&self) -> &[Node<'a>] {
        &self.tokens[self.heading..]
    }

    fn is_parameter(&self, token: Node) -> bool {
        let is_plain_name = token.kind() == NodeKind::Name && token.text().starts_with(char::is_lowercase);
        is_plain_name
            && token.text() != self.name
            && self.tokens[..self.heading].iter().any(|it| it.text() == token.text())
    }

    fn text_at(&self, index: Option<usize>) -> &str {
        index.and_then(|index| self.tokens.get(index)).map_or("", |token| text(*token))
    }

    fn arms(&self) -> Vec<LiteralArm> {
        let operand = self.parameter_in_arithmetic();
        let literals = (0..self.tokens.len()).filter(|&index| is_literal(self.tokens[index]));
        let (mut arms, subjects): (Vec<_>, Vec<_>) =
            literals.filter_map(|index| self.arm(index).or_else(|| self.roundabout_arm(index, operand?))).unzip();
        for arm in &mut arms {
            let mut uses =
                self.body().iter().filter(|token| token.text() == arm.subject && !subjects.contains(&Some(**token)));
            arm.has_general_path = uses.any(|token| token.ancestors().all(|around| around.kind() != NodeKind::Throw));
        }
        arms
    }

    /// The arm that a literal selects, and the token of the parameter that it is compared with.
    fn arm(&self, index: usize) -> Option<(LiteralArm, Option<Node<'a>>)> {
        let literal = self.tokens[index];
        let mut is_case = true;
        let mut subject = None;
        let value = if index < self.heading {
            if !literal.grammar().text.has_clauses || !["(", ","].contains(&self.text_at(index.checked_sub(1))) {
                return None;
            }
            self.value_after(self.heading - 1)
        } else {
            let branch = literal.ancestors().find(|it| matches!(it.kind(), NodeKind::Branch | NodeKind::Unless))?;
            is_case = CASE_WORDS.contains(&self.before(index)) || ARROWS.contains(&self.text_at(Some(index + 1)));
            if self.is_compared(index, branch) {
                is_case = false;
                subject = Some(self.parameter_near(index)?);
            } else if is_case {
                subject = Some(branch.descendants().take_while(|it| *it != literal).find(|it| self.is_parameter(*it))?);
            } else {
                return None;
            }
            self.value_before(index, branch).unwrap_or_else(|| self.value_after(index))
        };
        let arm = LiteralArm {
            line: literal.line(),
            subject: subject.map_or("", Node::text).into(),
            input: literal_text(literal),
            values: literals_of_constant(value)?,
            is_indirect: subject.is_some_and(|name| !self.is_parameter(name)),
            is_case,
            is_roundabout: false,
            has_general_path: false,
        };
        Some((arm, subject))
    }

    /// The arm of `{17: 42}.get(n, n * 2)`, of `16 < n < 18`, or of `if n == 17 { fee = 42 }`.
    fn roundabout_arm(&self, index: usize, subject: Node<'a>) -> Option<(LiteralArm, Option<Node<'a>>)> {
        let literal = self.tokens[index];
        let number: u64 = literal.text().parse().ok()?;
        let (input, value) = if let Some(value) = self.mapped_value(index) {
            (number, value)
        } else if let Some(input) = self.only_number_in_range(index, subject.text()) {
            (input, self.value_after(index))
        } else {
            (number, self.assigned_value(index, subject.text())?)
        };
        let arm = LiteralArm {
            line: literal.line(),
            subject: subject.text().into(),
            input: input.to_string(),
            values: literals_of_constant(value)?,
            is_indirect: false,
            is_case: false,
            is_roundabout: true,
            has_general_path: true,
        };
        Some((arm, None))
    }

    fn parameter_in_arithmetic(&self) -> Option<Node<'a>> {
        let pairs = self.body().iter().tuple_windows();
        let mut operands = pairs.filter(|(_, sign)| ARITHMETIC.contains(&text(**sign))).map(|(operand, _)| *operand);
        operands.find(|operand| self.is_parameter(*operand))
    }

    /// The value of a key, if that is the first of its map. A longer map has other arms that no test has.
    fn mapped_value(&self, index: usize) -> Option<&[Node<'a>]> {
        let [before, _, sign, _, after] = self.tokens.get(index.checked_sub(1)?..index + 4)? else { return None };
        let is_call_of_map = text(*sign) == "," && self.text_at(index.checked_sub(4)) == "Map";
        // `items[17:42]` is a slice.
        let is_slice = text(*before) == "[" && self.tokens[index.checked_sub(2)?].kind() == NodeKind::Name;
        let is_only_row = ["{", "[", "("].contains(&text(*before)) && ["}", "]", ")"].contains(&text(*after));
        let is_row = MAP_SIGNS.contains(&text(*sign)) && !is_slice || is_call_of_map;
        if is_only_row && is_row { self.tokens.get(index + 2..index + 3) } else { None }
    }

    /// The one whole number in a range whose lower bound is a token.
    fn only_number_in_range(&self, index: usize, subject: &str) -> Option<u64> {
        let words = self.tokens[index.checked_sub(2)?..].iter().take(7).map(|token| text(*token)).collect_vec();
        let (low, above, below, high) = match words[..] {
            [name, above @ (">" | ">="), low, "&&" | "and", again, below, high] if name == subject && again == name => {
                (low, above, below, high)
            }
            [_, _, low, above @ ("<" | "<="), name, below, high] if name == subject => (low, above, below, high),
            _ => return None,
        };
        let first = low.parse::<u64>().ok()?.checked_add(u64::from(!above.ends_with('=')))?;
        let last = high.parse::<u64>().ok()?.checked_sub(u64::from(below == "<"))?;
        if first == last && below.starts_with('<') { Some(first) } else { None }
    }

    /// What the branch on a literal gives to the variable that the function returns.
    fn assigned_value(&self, index: usize, subject: &str) -> Option<&[Node<'a>]> {
        if !EQUALS.contains(&self.before(index)) || self.text_at(index.checked_sub(2)) != subject {
            return None;
        }
        let rest = &self.tokens[index + 1..];
        let start = rest.iter().position(|token| ![")", "{", ":", "then"].contains(&text(*token)))?;
        let [variable, sign, _, next, ..] = &rest[start..] else { return None };
        let returned = rest.iter().rfind(|token| !["}", ";", "end"].contains(&text(**token)))?;
        let is_result = text(*sign) == "=" && variable.text() == returned.text() && variable.text() != subject;
        if is_result && !ARITHMETIC.contains(&text(*next)) { rest.get(start + 2..start + 3) } else { None }
    }

    /// The token before a literal, past a sign and an opening bracket.
    fn before(&self, index: usize) -> &str {
        self.tokens[..index]
            .iter()
            .rev()
            .map(|it| text(*it))
            .find(|it| !["-", "(", "[", "{"].contains(it))
            .unwrap_or("")
    }

    fn is_compared(&self, index: usize, branch: Node) -> bool {
        let next = self.text_at(Some(index + 1));
        if branch.kind() == NodeKind::Unless {
            return self.before(index) == "!=" || next == "!=";
        }
        EQUALS.contains(&self.before(index))
            || next.starts_with("==")
            || next == "." && EQUALS.contains(&self.text_at(Some(index + 2)))
            || self.before(index) == "," && self.is_last_argument_of_comparison(index)
    }

    /// `strcmp(code, "a")`, `Objects.equals(n, 17)` or `matches!(n, 17)`.
    fn is_last_argument_of_comparison(&self, index: usize) -> bool {
        ["strcmp", "equals", "Equals"].contains(&self.text_at(index.checked_sub(4)))
            || self.text_at(index.checked_sub(5)) == "matches" && self.text_at(Some(index + 1)) == ")"
    }

    /// The name that is itself compared with a literal. `n % 100 == 11` and `n.length == 2` have none.
    fn parameter_near(&self, index: usize) -> Option<Node<'a>> {
        let is_joint = |token: &&Node| {
            EQUALS.contains(&text(**token)) || ["!=", "(", "[", "{", "-", ",", "."].contains(&text(**token))
        };
        let earlier = self.tokens[..index].iter().rev().take(MAX_OPERAND_TOKENS).find(|it| !is_joint(it));
        let later = self.tokens[index + 1..].iter().take(MAX_OPERAND_TOKENS).find(|it| !is_joint(it));
        let is_literal_first = ["==", "===", "!=", "."].contains(&self.text_at(Some(index + 1)));
        let operand = if is_literal_first { later } else { earlier };
        // A field or a local may well equal a small number for reasons of its own.
        let is_large = self.tokens[index].text().parse::<f64>().is_ok_and(|number| number >= LEAST_LARGE_NUMBER);
        operand.copied().filter(|token| self.is_parameter(*token) || is_large && token.kind() == NodeKind::Name)
    }

    /// The value of `return 1 if n == 17`.
    fn value_before(&self, index: usize, branch: Node) -> Option<&[Node<'a>]> {
        let start = self.tokens.iter().position(|token| branch.contains(*token))?;
        let keyword = (start + 1..index).find(|&at| {
            ["if", "unless"].contains(&text(self.tokens[at])) && self.tokens[at].parent() == Some(branch)
        })?;
        let value = &self.tokens[start..keyword];
        Some(if text(value[0]) == "return" { &value[1..] } else { value })
    }

    /// The first expression after the condition that a token is in.
    fn value_after(&self, index: usize) -> &[Node<'a>] {
        let tokens = &self.tokens;
        let ends_condition = |&at: &usize| {
            LEADS.contains(&text(tokens[at]))
                || tokens[at].line() > tokens[index].line()
                || text(tokens[at - 1]) == ")" && is_literal(tokens[at])
        };
        let mut start = (index + 1..tokens.len()).find(ends_condition).unwrap_or(tokens.len());
        while LEADS.contains(&self.text_at(Some(start))) {
            start += 1;
            if ["return", "do:"].contains(&text(tokens[start - 1])) {
                break;
            }
        }
        let mut depth = 0usize;
        for at in start..tokens.len() {
            let token = text(tokens[at]);
            let is_closing = [")", "]", "}"].contains(&token) && !is_literal(tokens[at]);
            let is_next_line = at > start && tokens[at].line() > tokens[at - 1].line();
            if depth == 0 && (is_closing || is_next_line || VALUE_ENDS.contains(&token) && !is_literal(tokens[at])) {
                return &tokens[start..at];
            }
            depth += usize::from(["(", "[", "{"].contains(&token) && !is_literal(tokens[at]));
            depth -= usize::from(is_closing);
        }
        &tokens[start..]
    }
}

/// The literals of an expression that holds nothing else but types and conversions: `Some("a".into())`.
fn literals_of_constant(tokens: &[Node]) -> Option<Vec<String>> {
    let mut literals = Vec::new();
    let mut previous = "";
    for &token in tokens {
        let word = text(token);
        let is_type_or_method =
            word.starts_with(char::is_uppercase) || word == "new" || [".", "::"].contains(&previous);
        if is_literal(token) {
            literals.push(literal_text(token));
        } else if !is_type_or_method
            && !["(", ")", "[", "]", "{", "}", ",", ":", "-", ".", "::", "vec", "!"].contains(&word)
        {
            return None;
        }
        previous = word;
    }
    if literals.is_empty() { None } else { Some(literals) }
}

fn is_literal(token: Node) -> bool {
    matches!(token.kind(), NodeKind::Literal | NodeKind::Text)
}

fn text<'a>(token: Node<'a>) -> &'a str {
    token.text().trim()
}

fn literal_text(token: Node) -> String {
    token.text().trim_matches(['"', '\'']).into()
}
