//! Where a function's body is, and what its heading says.

use std::ops::Range;

use itertools::Itertools;

use super::calls;
use super::tokens;
use super::tree::Node;
use crate::languages::{Field, NodeKind, PiecePatterns};

#[derive(Clone, Debug)]
pub struct FunctionBody {
    /// The body with any brackets around it.
    pub whole: Range<usize>,
    /// The expression, or the statements after any that must stay first.
    pub code: Range<usize>,
    pub is_expression: bool,
    /// The text before the body, on one line and with `NAME` for the function's name.
    pub heading: String,
    pub returns_value: bool,
}

/// The node that holds a function's body, also where a binding names a closure.
pub fn body_node(function: Node<'_>) -> Option<Node<'_>> {
    let closure = if function.kind() == NodeKind::Binding { function.field(Field::Value) } else { None };
    let option = calls::arguments(function).find(|argument| argument.kind() == NodeKind::Option);
    closure.unwrap_or(function).body().or_else(|| option?.children().last())
}

impl FunctionBody {
    /// None if the function does nothing.
    pub fn read(function: Node, name: Option<Node>, patterns: &PiecePatterns) -> Option<Self> {
        let body = body_node(function)?;
        let expression = expression_of(body);
        let code = match expression {
            Some(expression) => expression.bytes(),
            None => statements_of(body, patterns)?,
        };
        let heading_end = if expression.is_some() { code.start } else { body.bytes().start };
        let has_return = body.descendants().any(|node| node.kind() == NodeKind::Return && node.children().count() > 0);
        Some(Self {
            whole: body.bytes(),
            code,
            is_expression: expression.is_some(),
            heading: heading(function, name, heading_end),
            returns_value: has_return || expression.is_some() || patterns.returns_last_value || patterns.is_compiled,
        })
    }
}

fn expression_of(body: Node<'_>) -> Option<Node<'_>> {
    let mut leading_symbols = body.all_children().take_while(|child| child.kind() == NodeKind::Symbol);
    if leading_symbols.any(|symbol| matches!(symbol.text(), "=" | "=>")) {
        return body.children().next();
    }
    let is_do_block = body.all_children().next().is_some_and(|first| first.text() == "do");
    if body.kind() == NodeKind::Block || is_do_block { None } else { Some(body) }
}

fn statements_of(body: Node, patterns: &PiecePatterns) -> Option<Range<usize>> {
    let mut block = body;
    while let Ok(inner) = block.children().exactly_one()
        && inner.kind() == NodeKind::Block
    {
        block = inner;
    }
    let statements = block.children().skip_while(|statement| stays_first(*statement, patterns)).collect_vec();
    if statements.iter().all(|statement| matches!(statement.text(), "pass" | "...")) {
        return None;
    }
    Some(statements.first()?.bytes().start..statements.last()?.bytes().end)
}

/// Whether a statement is a docstring, or a call of the parent's constructor.
fn stays_first(statement: Node, patterns: &PiecePatterns) -> bool {
    let is_docstring = statement.grammar().text.has_docstrings && tokens::tokens(statement).next().is_none();
    is_docstring || patterns.openers.iter().any(|opener| opener.regex().is_match(statement.text()))
}

fn heading(function: Node, name: Option<Node>, end: usize) -> String {
    let start = function.bytes().start;
    let mut heading = function.text().get(..end - start).unwrap_or_default().to_owned();
    if let Some(name) = name.filter(|name| name.bytes().end <= end) {
        heading.replace_range(name.bytes().start - start..name.bytes().end - start, "NAME");
    }
    heading.split_whitespace().join(" ")
}
