//! The kinds of task, and the ordered table of cases in which a task's place overrules or completes its own words.
//! `docs/task-kinds.md` lists them.

use serde::Serialize;
use strum::Display;

use super::hints::TaskHint;
use super::keywords::KeywordClasses;
use super::sections::SectionTopic;
use super::wording::Wording;
use crate::policy::tasks::KeywordClass::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum TaskKind {
    /// Write automated tests.
    Test,
    /// Write or change production behaviour.
    Impl,
    Both,
    /// Set-up, documents, running tests, manual checks, criteria.
    Other,
}

impl TaskKind {
    pub fn changes_code(self) -> bool {
        matches!(self, Self::Impl | Self::Both)
    }
}

/// A task, and where it stands.
pub struct PlacedTask<'a> {
    pub wording: &'a Wording,
    pub topic: SectionTopic,
    /// The marks that the task inherits from its headings and its parent.
    pub marks: KeywordClasses,
}

/// One row of the table.
#[derive(Debug)]
pub struct PlaceCase {
    pub name: &'static str,
    kind: TaskKind,
    applies: fn(&PlacedTask) -> bool,
}

/// The first case that applies decides. If none does, the task's own words decide.
const CASES: &[PlaceCase] = &[
    PlaceCase { name: "in-checklist", kind: TaskKind::Other, applies: is_criterion_in_checklist },
    PlaceCase { name: "under-manual-checks", kind: TaskKind::Other, applies: is_under_manual_checks },
    PlaceCase { name: "test-folder-in-setup", kind: TaskKind::Other, applies: is_test_folder_in_setup },
    PlaceCase { name: "upkeep-under-tests", kind: TaskKind::Other, applies: is_upkeep_under_tests },
    PlaceCase { name: "under-tests", kind: TaskKind::Test, applies: is_unsettled_under_tests },
    PlaceCase { name: "work-by-default", kind: TaskKind::Impl, applies: is_unsettled_under_work },
    PlaceCase { name: "ensures-under-work", kind: TaskKind::Impl, applies: ensures_under_work },
    PlaceCase { name: "change-under-review", kind: TaskKind::Impl, applies: changes_under_review },
    PlaceCase { name: "not-under-work", kind: TaskKind::Other, applies: may_be_any_work },
];

impl PlacedTask<'_> {
    /// The task's kind, and the case that decided it if the task's own words did not.
    pub fn kind(&self) -> (TaskKind, Option<&'static PlaceCase>) {
        match CASES.iter().find(|case| (case.applies)(self)) {
            Some(case) => (case.kind, Some(case)),
            None => (kind_by_own_words(self.hint()), None),
        }
    }

    fn hint(&self) -> TaskHint {
        self.wording.case.hint
    }
}

/// The names of the cases on a task's place, in the order in which they are tried.
pub fn place_case_names() -> Vec<&'static str> {
    CASES.iter().map(|case| case.name).collect()
}

fn kind_by_own_words(hint: TaskHint) -> TaskKind {
    match hint {
        TaskHint::WritesTests | TaskHint::NamesTests => TaskKind::Test,
        TaskHint::CodeAndTests => TaskKind::Both,
        TaskHint::Code => TaskKind::Impl,
        TaskHint::Chores | TaskHint::Checks | TaskHint::Changes | TaskHint::Ensures | TaskHint::Nothing => {
            TaskKind::Other
        }
    }
}

/// Criteria have no ids such as `T012`.
fn is_criterion_in_checklist(task: &PlacedTask) -> bool {
    let has_task_id = task.wording.id.as_ref().is_some_and(|id| id.starts_with(['T', 't']));
    task.topic == SectionTopic::Checklist && !has_task_id && task.hint() != TaskHint::WritesTests
}

fn is_under_manual_checks(task: &PlacedTask) -> bool {
    task.topic == SectionTopic::Manual && task.hint() != TaskHint::WritesTests
}

fn is_test_folder_in_setup(task: &PlacedTask) -> bool {
    task.topic == SectionTopic::Chores
        && task.hint() == TaskHint::NamesTests
        && !task.wording.classes.has(Test)
        && task.wording.test_files.is_empty()
}

fn is_upkeep_under_tests(task: &PlacedTask) -> bool {
    task.topic == SectionTopic::Tests && task.hint() == TaskHint::Changes && task.wording.is_upkeep
}

fn is_unsettled_under_tests(task: &PlacedTask) -> bool {
    task.topic == SectionTopic::Tests && (may_be_any_work(task) || task.hint() == TaskHint::Checks)
}

fn is_unsettled_under_work(task: &PlacedTask) -> bool {
    task.topic == SectionTopic::Work && matches!(task.hint(), TaskHint::Changes | TaskHint::Nothing)
}

/// In a closing phase, ensuring something takes only a look.
fn ensures_under_work(task: &PlacedTask) -> bool {
    task.topic == SectionTopic::Work && task.hint() == TaskHint::Ensures && !task.marks.has(Last)
}

fn changes_under_review(task: &PlacedTask) -> bool {
    task.topic == SectionTopic::Review && task.hint() == TaskHint::Changes
}

fn may_be_any_work(task: &PlacedTask) -> bool {
    matches!(task.hint(), TaskHint::Changes | TaskHint::Ensures | TaskHint::Nothing)
}
