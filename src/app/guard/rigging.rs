//! What `code-rigged` says of an edit of production code.
//!
//! Most such edits are not audited at all, which keeps them quick. The branch is audited only if the new text is suspect.

use itertools::Itertools;

use super::edits;
use super::state::GuardState;
use super::workplace::Workplace;
use crate::activity::{Draft, FileContent};
use crate::languages::Language;
use crate::model::error::Result;
use crate::model::finding::Finding;
use crate::model::role::Role;
use crate::model::rule_id::RuleId;
use crate::read::code::may_be_rigged;

/// The findings on the lines that some drafts add.
pub fn findings(place: &Workplace, state: &GuardState, drafts: &[Draft]) -> Result<Vec<Finding>> {
    if place.head.is_none() || place.shared.policy.is_off(RuleId::CodeRigged) {
        return Ok(Vec::new());
    }
    let suspects = drafts.iter().filter(|draft| is_suspect(place, state, draft, drafts)).collect_vec();
    if suspects.is_empty() {
        return Ok(Vec::new());
    }
    let mut findings = edits::audit_branch(place, state, vec![RuleId::CodeRigged], drafts)?;
    findings.retain(|finding| suspects.iter().any(|draft| is_added_by(finding, draft)));
    Ok(findings)
}

fn is_suspect(place: &Workplace, state: &GuardState, draft: &Draft, drafts: &[Draft]) -> bool {
    let Some(language) = Language::of(&draft.path) else { return false };
    place.shared.policy.paths.role(&draft.path) == Role::Production
        && may_be_rigged(language, text_of(&draft.before), text_of(&draft.after), || tests(place, state, draft, drafts))
}

/// The tests that the session has written or is about to, and those inside the edited file.
fn tests(place: &Workplace, state: &GuardState, edited: &Draft, drafts: &[Draft]) -> Vec<String> {
    let is_test = |path: &str| place.shared.policy.paths.role(path) == Role::Test;
    let mut texts = Vec::new();
    for file in state.written.iter().filter(|file| is_test(&file.path)) {
        texts.push(text_of(&FileContent::read(&place.root.join(&*file.path))).to_owned());
    }
    texts.extend(drafts.iter().filter(|draft| is_test(&draft.path)).map(|draft| text_of(&draft.after).to_owned()));
    let inline = Language::of(&edited.path).and_then(|language| language.inline_tests(text_of(&edited.after)));
    texts.extend(inline.map(String::from));
    texts
}

/// Rigging that the file already had must not hold up an edit that has nothing to do with it.
fn is_added_by(finding: &Finding, draft: &Draft) -> bool {
    let is_old = |line: &str| text_of(&draft.before).contains(line.trim());
    let location = &finding.location;
    let lines = text_of(&draft.after).lines().skip(location.line.unwrap_or(1).saturating_sub(1));
    // An equality is reported at its heading, and may be rigged in the line after that.
    location.path == *draft.path && !lines.take(2).all(is_old)
}

fn text_of(content: &FileContent) -> &str {
    match content {
        FileContent::Text(text) => text,
        FileContent::Absent | FileContent::Unknown => "",
    }
}
