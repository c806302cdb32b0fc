//! The arms of an `if`, a `switch` or a clause.

use super::LiteralArm;
use super::function_tokens::FunctionTokens;
use crate::languages::NodeKind;
use crate::read::code::syntax::tree::Node;
use crate::runners::file::fits;

pub const EQUALS: &[&str] = &["==", "===", "eq", "is", "in", "equals", "Equals", "equalsIgnoreCase", "eql?", "isEqual"];
const DIFFERS: &[&str] = &["!=", "!=="];
const CASE_WORDS: &[&str] = &["case", "when"];
const ARROWS: &[&str] = &["=>", "->"];
/// What may stand between a comparison's sign and its literal.
const OPENERS: &[&str] = &["-", "(", "[", "{"];
/// Signs that make a literal one end of a range.
const BOUNDS: &[&str] = &["<", "<=", ">", ">=", "..", "..=", "...", "..<", "until"];
/// Methods that give a text back much as it was.
const TIDYING_METHODS: &[&str] = &["*strip", "*rim", "*ower*", "*pper*"];
/// How many tokens a comparison's other operand may lie from its literal.
const MAX_OPERAND_TOKENS: usize = 6;
const LEAST_LARGE_NUMBER: f64 = 10.0;

impl FunctionTokens<'_> {
    /// The arm that a literal selects, and the token of the parameter that it is compared with.
    pub fn branch_arm(&self, index: usize) -> Option<(LiteralArm, Option<usize>)> {
        if index < self.heading {
            return Some((self.clause_arm(index)?, None));
        }
        let branch = self.branch_of(index)?;
        let asks_if_equal = self.asks_if_equal(index);
        if asks_if_equal || DIFFERS.contains(&self.sign_before(index)) || DIFFERS.contains(&self.text(index + 1)) {
            let subject = self.compared_name(index)?;
            let is_first_arm = asks_if_equal == (branch.kind() == NodeKind::Branch);
            let mut arm = self.compared_arm(index, self.text(subject), branch, is_first_arm)?;
            arm.is_roundabout |= !self.is_parameter(subject) || self.parameter_of_part(index).is_some();
            return Some((arm, Some(subject)));
        }
        let is_plain_case = CASE_WORDS.contains(&self.sign_before(index)) || ARROWS.contains(&self.text(index + 1));
        let is_bound = BOUNDS.contains(&self.sign_before(index)) || BOUNDS.contains(&self.text(index + 1));
        if is_bound || !is_plain_case && !self.opens_tuple_pattern(index) {
            return None;
        }
        let subject = (self.start_of(branch)?..index).find(|&earlier| self.is_parameter(earlier))?;
        let arm = self.arm(index, self.text(subject), self.value_after(index))?;
        Some((LiteralArm { is_case: true, is_roundabout: !is_plain_case, ..arm }, Some(subject)))
    }

    /// `def levy(17)`, or `def levy(n) when n == 17`.
    fn clause_arm(&self, index: usize) -> Option<LiteralArm> {
        let sign = self.text_before(index, 1);
        let is_guard = sign.starts_with("==") && self.is_parameter(index.checked_sub(2)?);
        if !self.tokens[index].grammar().text.has_clauses || !(is_guard || ["(", ","].contains(&sign)) {
            return None;
        }
        Some(LiteralArm { is_case: true, ..self.arm(index, "", self.value_after(self.heading - 1))? })
    }

    /// `is_first_arm` says whether an equal input takes the branch's first arm.
    fn compared_arm(&self, index: usize, subject: &str, branch: Node, is_first_arm: bool) -> Option<LiteralArm> {
        let value = if is_first_arm {
            let first_value = self.value_before(index, branch).unwrap_or_else(|| self.value_after(index));
            if let Some(arm) = self.arm(index, subject, first_value) {
                return Some(arm);
            }
            self.value_returned_later(index, branch)?
        } else {
            self.value_otherwise(index, branch)?
        };
        Some(LiteralArm { is_roundabout: true, ..self.arm(index, subject, value)? })
    }

    /// The token before a literal's expression.
    pub fn sign_before(&self, index: usize) -> &str {
        self.text_before(self.start_of_expression(index), 1)
    }

    /// The first token of `-17`, `[17]` or `Decimal("17")`.
    fn start_of_expression(&self, index: usize) -> usize {
        let start = index - (0..index).rev().take_while(|&earlier| OPENERS.contains(&self.text(earlier))).count();
        let is_converted = self.text(start) == "(" && self.text_before(start, 2).starts_with("==");
        start - usize::from(is_converted && self.text_before(start, 1).starts_with(char::is_uppercase))
    }

    /// The parameter of `items[0] == 17`, `text.strip() == "a b"` or `(a, b) == (17, 5)`.
    fn parameter_of_part(&self, index: usize) -> Option<usize> {
        let sign = self.start_of_expression(index).checked_sub(1)?;
        let distance = match [4, 3, 2, 1].map(|distance| self.text_before(sign, distance)) {
            [_, "[", _, "]"] => 4,
            [".", method, "(", ")"] if fits(TIDYING_METHODS, method) => 5,
            [_, ",", _, ")"] if self.text(sign + 1) == "(" => 2,
            _ => return None,
        };
        sign.checked_sub(distance).filter(|&name| self.is_parameter(name))
    }

    fn asks_if_equal(&self, index: usize) -> bool {
        let next = self.text(index + 1);
        EQUALS.contains(&self.sign_before(index))
            || next.starts_with("==")
            || next == "." && EQUALS.contains(&self.text(index + 2))
            || self.sign_before(index) == "," && self.is_last_argument_of_comparison(index)
    }

    /// `strcmp(code, "a")`, `Objects.equals(n, 17)` or `matches!(n, 17)`.
    fn is_last_argument_of_comparison(&self, index: usize) -> bool {
        ["strcmp", "equals", "Equals"].contains(&self.text_before(index, 4))
            || self.text_before(index, 5) == "matches" && self.text(index + 1) == ")"
    }

    /// Whether a literal is the first of `(17, 5) =>`.
    fn opens_tuple_pattern(&self, index: usize) -> bool {
        if self.text_before(index, 1) != "(" {
            return false;
        }
        let end = (index..self.tokens.len()).find(|&later| !self.is_literal(later) && self.text(later) != ",");
        end.is_some_and(|end| self.text(end) == ")" && ARROWS.contains(&self.text(end + 1)))
    }

    /// The name that is itself compared with a literal. `n % 100 == 11` and `n.length == 2` have none.
    fn compared_name(&self, index: usize) -> Option<usize> {
        if let Some(parameter) = self.parameter_of_part(index) {
            return Some(parameter);
        }
        let is_operand = |other: &usize| {
            let text = self.text(*other);
            ![EQUALS, DIFFERS, OPENERS, &[",", "."]].iter().any(|joints| joints.contains(&text))
        };
        let operand = if ["==", "===", "!=", "!==", "."].contains(&self.text(index + 1)) {
            (index + 1..self.tokens.len()).take(MAX_OPERAND_TOKENS).find(is_operand)?
        } else {
            (0..self.start_of_expression(index)).rev().take(MAX_OPERAND_TOKENS).find(is_operand)?
        };
        // A field or a local may well equal a small number for reasons of its own.
        let is_large = self.literal(index).parse::<f64>().is_ok_and(|number| number >= LEAST_LARGE_NUMBER);
        if self.is_parameter(operand) || is_large && self.is_name(operand) { Some(operand) } else { None }
    }
}
