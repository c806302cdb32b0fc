//! What the rules on commits say of one edit: a tick, a weakened test, a weakened gate.
//!
//! The edit is first audited by itself, which is quick and mostly finds nothing. Only a finding is then checked
//! against the whole branch, since that decides its level and its fingerprint, and whether it is one at all.

use super::state::GuardState;
use super::workplace::Workplace;
use crate::activity::{Draft, FileContent};
use crate::app::audit::live;
use crate::git::FileText;
use crate::model::error::Result;
use crate::model::finding::{Finding, Level};
use crate::model::rule_id::RuleId;
use crate::read::code::Weakness;
use crate::read::input::AuditRequest;
use crate::rules::{self, Rule, RuleInput};

/// The rules that find something missing. A later edit may bring it, so they wait for the stop.
const RULES_ON_FINISHED_WORK: [RuleId; 3] = [RuleId::ChangeUntested, RuleId::TaskUntested, RuleId::TaskUnbacked];

/// The rules that judge an edit: all that read files and no session.
pub fn rules() -> Vec<RuleId> {
    rules::all().filter(|rule| judges_edits(rule)).map(|rule| rule.id).collect()
}

fn judges_edits(rule: &Rule) -> bool {
    !rule.reads.contains(&RuleInput::Sessions) && !RULES_ON_FINISHED_WORK.contains(&rule.id)
}

/// The files before and after the drafts whose two texts are known, and differ.
pub fn texts<'a>(drafts: impl IntoIterator<Item = &'a Draft>) -> [Vec<FileText>; 2] {
    let mut befores = Vec::new();
    let mut afters = Vec::new();
    for Draft { path, before, after } in drafts {
        if *before != FileContent::Unknown && *after != FileContent::Unknown && before != after {
            befores.push(FileText { path: path.clone(), text: text_if_present(before) });
            afters.push(FileText { path: path.clone(), text: text_if_present(after) });
        }
    }
    [befores, afters]
}

fn text_if_present(content: &FileContent) -> Option<String> {
    match content {
        FileContent::Text(text) => Some(text.clone()),
        FileContent::Absent | FileContent::Unknown => None,
    }
}

/// The findings that an audit of the branch would give on the drafts' files. `suspects` are those of the edit alone.
pub fn confirm(
    place: &Workplace,
    state: &GuardState,
    suspects: Vec<Finding>,
    drafts: &[Draft],
) -> Result<Vec<Finding>> {
    if suspects.is_empty() || place.head.is_none() {
        return Ok(suspects);
    }
    let mut findings = audit_branch(place, state, rules(), drafts)?;
    findings.retain(|finding| suspects.iter().any(|suspect| bears_out(finding, suspect)));
    for finding in &mut findings {
        // The test may be on its way to another file, or its code may go next. While tests fail, that is unlikely.
        if finding.rule == RuleId::TestWeakened
            && finding.reason == Some(Weakness::Removed.into())
            && !state.cycle.is_red()
        {
            finding.level = Level::Warning;
        }
    }
    Ok(findings)
}

/// The findings of some rules on the branch and its work tree, once the drafts are written too.
pub fn audit_branch(
    place: &Workplace,
    state: &GuardState,
    rules: Vec<RuleId>,
    drafts: &[Draft],
) -> Result<Vec<Finding>> {
    let [_, mut pending] = texts(drafts);
    pending.retain(|file| !place.is_ignored(&file.path));
    let request = AuditRequest { only: rules, ..AuditRequest::default() };
    live::audit_work_tree(&place.shared, &request, state.first_head.as_deref(), pending)
}

/// An error that the file already had must not hold up an edit that has nothing to do with it.
fn bears_out(finding: &Finding, suspect: &Finding) -> bool {
    let is_same_fault = finding.rule == suspect.rule && finding.reason == suspect.reason;
    finding.location.path == suspect.location.path && (is_same_fault || finding.level == Level::Warning)
}
