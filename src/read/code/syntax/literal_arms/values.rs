//! The value that a branch gives, as a range of tokens.

use std::ops::Range;

use super::function_tokens::FunctionTokens;
use super::{GeneralPath, LiteralArm};
use crate::read::code::syntax::tree::Node;

/// What may end a condition, and stand before the value that its branch gives.
const LEADS: &[&str] = &["{", ":", "?", "then", "do", "do:", "return", "=>", "->"];
const VALUE_ENDS: &[&str] = &[";", ":", ",", "else", "else:", "end", "case", "default"];
/// What a constant expression may hold, beside literals, types and methods.
const PUNCTUATION: &[&str] = &["(", ")", "[", "]", "{", "}", ",", ":", "-", ".", "::", "vec", "!", "new"];

impl FunctionTokens<'_> {
    /// A plain arm for the literal at `index`. None unless the value is constant, as `Some("a".into())` is.
    pub fn arm(&self, index: usize, subject: &str, value: Range<usize>) -> Option<LiteralArm> {
        let mut values = Vec::new();
        for part in value.clone() {
            let text = self.text(part);
            let is_method = part > value.start && [".", "::"].contains(&self.text(part - 1));
            let is_key = self.is_name(part) && self.text(part + 1) == ":" && value.contains(&(part + 1));
            if self.is_literal(part) {
                values.push(self.literal(part).into());
            } else if !is_method && !is_key && !text.starts_with(char::is_uppercase) && !PUNCTUATION.contains(&text) {
                return None;
            }
        }
        if values.is_empty() {
            return None;
        }
        let constants = value.chain([index]).filter(|&part| self.is_constant(part));
        Some(LiteralArm {
            line: self.tokens[index].line(),
            subject: subject.into(),
            input: self.literal(index).into(),
            values,
            names: constants.map(|part| self.text(part).into()).collect(),
            is_case: false,
            is_roundabout: false,
            general_path: GeneralPath::Ignores,
        })
    }

    /// The first token that is not before a node.
    pub fn start_of(&self, node: Node) -> Option<usize> {
        let start = self.tokens.partition_point(|token| token.bytes().start < node.bytes().start);
        if start < self.tokens.len() { Some(start) } else { None }
    }

    /// The first token after a node.
    fn end_of(&self, node: Node) -> usize {
        self.tokens.partition_point(|token| token.bytes().start < node.bytes().end)
    }

    /// The value of `return 1 if n == 17`.
    pub fn value_before(&self, index: usize, branch: Node) -> Option<Range<usize>> {
        let start = self.start_of(branch)?;
        let keyword = (start + 1..index)
            .find(|&at| ["if", "unless"].contains(&self.text(at)) && self.tokens[at].parent() == Some(branch))?;
        Some(start + usize::from(self.text(start) == "return")..keyword)
    }

    /// The first expression after the condition that a token is in.
    pub fn value_after(&self, index: usize) -> Range<usize> {
        let ends_condition = |&at: &usize| {
            LEADS.contains(&self.text(at))
                || self.tokens[at].line() > self.tokens[index].line()
                || self.text(at - 1) == ")" && self.is_literal(at)
        };
        self.value_from((index + 1..self.tokens.len()).find(ends_condition).unwrap_or(self.tokens.len()))
    }

    /// What the first arm of a branch returns after some other statement, such as one that logs.
    pub fn value_returned_later(&self, index: usize, branch: Node) -> Option<Range<usize>> {
        let end = self.start_of_else(index, branch).unwrap_or_else(|| self.end_of(branch));
        Some(self.value_from(self.own_return(index..end, branch)?))
    }

    /// The value of a branch's `else` or, if the branch returns early, of the statement after it.
    pub fn value_otherwise(&self, index: usize, branch: Node) -> Option<Range<usize>> {
        if let Some(keyword) = self.start_of_else(index, branch) {
            return Some(self.value_from(keyword + 1));
        }
        let end = self.end_of(branch);
        self.own_return(self.start_of(branch)?..end, branch)?;
        Some(self.value_from(end))
    }

    /// The `else` of a branch, or the `:` of `a ? b : c`. The `else` of Swift's `guard` opens its first arm.
    fn start_of_else(&self, index: usize, branch: Node) -> Option<usize> {
        if branch.text().starts_with("guard") {
            return None;
        }
        let is_ternary = branch.all_children().any(|child| child.text() == "?");
        (index..self.end_of(branch)).find(|&at| match self.text(at) {
            "else" | "else:" => self.branch_of(at) == Some(branch),
            ":" => is_ternary && self.tokens[at].parent() == Some(branch),
            _ => false,
        })
    }

    /// The first `return` among some tokens that lies in no inner branch.
    fn own_return(&self, mut tokens: Range<usize>, branch: Node) -> Option<usize> {
        tokens.find(|&at| self.text(at) == "return" && self.branch_of(at) == Some(branch))
    }

    /// The expression that starts at a token, or after the leads that start there.
    fn value_from(&self, mut start: usize) -> Range<usize> {
        while LEADS.contains(&self.text(start)) {
            start += 1;
            if ["return", "do:"].contains(&self.text(start - 1)) {
                break;
            }
        }
        let mut depth = 0usize;
        for at in start..self.tokens.len() {
            let sign = if self.is_literal(at) { "" } else { self.text(at) };
            let is_closing = [")", "]", "}"].contains(&sign);
            let is_next_line = at > start && self.tokens[at].line() > self.tokens[at - 1].line();
            if depth == 0 && (is_closing || is_next_line || VALUE_ENDS.contains(&sign)) {
                return start..at;
            }
            depth += usize::from(["(", "[", "{"].contains(&sign));
            depth -= usize::from(is_closing);
        }
        start..self.tokens.len()
    }
}
