//! Guts a function: it is still there, and does none of its work.

use super::edits::{SourceEdit, indentation_at};
use crate::languages::{PiecePatterns, StubStatements};
use crate::read::code::syntax::{CodePart, FunctionBody};

/// What a gutted function does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Gutting {
    /// It returns nothing, or the default of its type.
    Default,
    /// It returns another value, if it returns any.
    OtherValue,
    /// It fails, which builds whatever its type.
    Failure,
    /// It calls what does not exist, which no compiler accepts.
    Unbuildable,
}

pub const UNDEFINED_CALL: &str = "no_such_name.no_such_function()";

/// The edits to `text` that gut one of its functions.
pub fn gut(text: &str, function: &CodePart, gutting: Gutting, patterns: &PiecePatterns) -> Vec<SourceEdit> {
    let mut edits = Vec::new();
    for body in &function.bodies {
        let template = if body.is_expression { &patterns.gutted_expression } else { &patterns.gutted_block };
        edits.push(gut_body(text, body, template, stub(body, gutting, patterns), patterns));
    }
    edits
}

/// The edit that guts a body, and leaves its code where no compiler drops it. None if the language has no such form.
pub fn leave_unreached(
    text: &str,
    body: &FunctionBody,
    gutting: Gutting,
    patterns: &PiecePatterns,
) -> Option<SourceEdit> {
    let template = if body.is_expression { &patterns.unreached_expression } else { &patterns.unreached_block };
    let statement = if gutting == Gutting::Failure { &patterns.failure } else { stub(body, gutting, patterns) };
    Some(gut_body(text, body, template.as_ref()?, statement, patterns))
}

fn stub<'p>(body: &FunctionBody, gutting: Gutting, patterns: &'p PiecePatterns) -> &'p str {
    if gutting == Gutting::Unbuildable {
        return UNDEFINED_CALL;
    }
    let Some(stubs) = patterns.stubs.iter().find(|stubs| fits(stubs, body)) else { return &patterns.failure };
    match (gutting, &stubs.other) {
        // Only a compiler can reject the default.
        (Gutting::Failure, _) if patterns.is_compiled => &patterns.failure,
        (Gutting::OtherValue, Some(other)) if body.returns_value => other,
        _ => &stubs.default,
    }
}

fn fits(stubs: &StubStatements, body: &FunctionBody) -> bool {
    stubs.heading.as_ref().is_none_or(|heading| heading.regex().is_match(&body.heading))
}

fn gut_body(text: &str, body: &FunctionBody, template: &str, statement: &str, patterns: &PiecePatterns) -> SourceEdit {
    let value = match statement {
        "return" => &patterns.no_value,
        _ => statement.strip_prefix("return ").unwrap_or(statement),
    };
    let line_break = match indentation_at(text, body.code.start) {
        Some(indentation) => format!("\n{indentation}"),
        None => "; ".to_owned(),
    };
    let gutted = template.replace('\n', &line_break).replace(";; ", "; ");
    let gutted = gutted.replace("$STATEMENT", statement).replace("$VALUE", value);
    SourceEdit::replace(&body.code, gutted.replace("$BODY", &text[body.code.clone()]))
}
