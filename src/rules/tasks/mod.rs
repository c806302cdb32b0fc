//! Rules on task lists.

mod task_order;
mod task_unbacked;
mod task_untested;

use itertools::Itertools;

use super::facts::AuditFacts;
use super::{Judgement, Rule};
use crate::model::finding::Finding;
use crate::policy::WaiverMode;
use crate::read::tasks::AuditedList;

pub const RULES: &[Rule] = &[task_order::RULE, task_untested::RULE, task_unbacked::RULE];

/// A finding shows so many further tasks at most. Its message counts them all.
const MAX_SHOWN: usize = 8;

/// Judges each list, offers its waiver, and says what every one of these rules has to say.
fn judge_lists(
    facts: &AuditFacts,
    checked: fn(&AuditedList) -> usize,
    faults: fn(&AuditedList) -> Vec<Finding>,
) -> Judgement {
    let tasks = &facts.tasks;
    let findings = tasks.lists.iter().flat_map(|list| {
        // A box that is cleared and ticked again, or ticked on two branches, is one fault.
        let distinct = faults(list).into_iter().unique_by(|finding| finding.fingerprint.clone());
        distinct.map(|finding| finding.offering(tasks.waiver(list)))
    });
    let mut judgement = Judgement::new(tasks.lists.iter().map(checked).sum(), findings);
    if let Some(waiver) = &tasks.variable
        && facts.policy.waivers != WaiverMode::Off
    {
        judgement.notices.push(format!("{} is set, which waives every task-list finding.", waiver.source));
    }
    judgement
}

/// Some names, in brief: `T001`, `T001 and T002`, `T001 and 3 more`.
fn some_of(mut names: impl ExactSizeIterator<Item = String>) -> String {
    match (names.next().unwrap_or_default(), names.len(), names.next()) {
        (first, _, None) => first,
        (first, 1, Some(second)) => format!("{first} and {second}"),
        (first, more, _) => format!("{first} and {more} more"),
    }
}
