//! The guard as a JavaScript file of our own, for the agents that run no commands as hooks.

use super::{FileEdit, PlannedEdit, cannot_edit, edited_by_hand};
use crate::app::commands::hook::seal::Seal;
use crate::model::error::Result;

const SEAL: Seal = Seal::JAVASCRIPT;

/// Writes the script, or brings that of an earlier release up to date.
pub fn add_guard(path: &str, existing: Option<&str>, body: &str) -> Result<PlannedEdit> {
    let script = SEAL.add_to(body);
    let Some(existing) = existing else { return Ok(PlannedEdit::of(FileEdit::Write(script))) };
    if existing.lines().eq(script.lines()) {
        return Ok(PlannedEdit::of(FileEdit::Keep));
    }
    if SEAL.is_unbroken_on(existing) {
        return Ok(PlannedEdit::of(FileEdit::Write(script)));
    }
    if !SEAL.is_on(existing) {
        return Err(cannot_edit(path, "tdd-audit did not write it", "give it another name"));
    }
    let warning = "It was edited, so it is left as it is. To get this release's, delete it and run this again.";
    Ok(PlannedEdit { edit: FileEdit::Keep, warning: Some(warning.into()) })
}

pub fn remove_guard(path: &str, existing: &str) -> PlannedEdit {
    if SEAL.is_unbroken_on(existing) {
        return PlannedEdit::of(FileEdit::Remove);
    }
    let warning = if SEAL.is_on(existing) { Some(edited_by_hand(path)) } else { None };
    PlannedEdit { edit: FileEdit::Keep, warning }
}
