//! Telling the result: one file for each format, and nothing else prints.

mod diagnostic;
pub mod event_table;
mod files;
pub mod github;
pub mod history;
pub mod html;
pub mod human;
pub mod json;
pub mod junit;
mod listing;
pub mod markdown;
pub mod output;
mod proof;
pub mod sarif;
pub mod story;
pub mod summary;
pub mod task_table;

use std::collections::BTreeMap;

use crate::git::lines::DiffLine;
use crate::model::finding::{Finding, Level, Unaudited};
use crate::model::path::RepoPath;
use crate::read::input::FailOn;
use crate::rules::Rule;
use crate::rules::facts::AuditFacts;
use crate::text::{counted, listed};

pub struct Report {
    pub passed: bool,
    pub fail_on: FailOn,
    /// Sentences for the top.
    pub notices: Vec<String>,
    /// Open errors, then open warnings, then what is waived.
    pub findings: Vec<Finding>,
    pub runs: Vec<RuleRun>,
    /// Sentences for the summary.
    pub notes: Vec<String>,
    pub unaudited: Vec<Unaudited>,
    /// The lines of the files on which `--prove` has something to show.
    pub diffs: BTreeMap<RepoPath, Vec<DiffLine>>,
    pub model: AuditFacts,
}

/// How much a report for the terminal shows.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Brief,
    Verbose,
}

pub struct RuleRun {
    pub rule: &'static Rule,
    pub checked: usize,
}

/// How many source files a change has, and for how many each claim is shown.
#[derive(Clone, Copy, Debug, Default, serde::Serialize)]
pub struct Shown {
    pub changed_files: usize,
    pub test_first: usize,
    /// None unless `--prove` has undone the pieces of the change.
    pub tested: Option<usize>,
}

impl Shown {
    /// `Test-first shown for 3 of 4 changed source files.`, unless there are none.
    pub fn sentence(self) -> Option<String> {
        if self.changed_files == 0 {
            return None;
        }
        Some(format!(
            "Test-first shown for {} of {}.",
            self.test_first,
            counted(self.changed_files, "changed source file")
        ))
    }
}

impl std::ops::AddAssign for Shown {
    fn add_assign(&mut self, other: Self) {
        self.changed_files += other.changed_files;
        self.test_first += other.test_first;
        self.tested = self.tested.into_iter().chain(other.tested).reduce(|ours, theirs| ours + theirs);
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize)]
pub struct Counts {
    pub errors: usize,
    pub warnings: usize,
    pub waived: usize,
}

impl Counts {
    pub fn of<'a>(findings: impl IntoIterator<Item = &'a Finding>) -> Self {
        let mut counts = Self::default();
        for finding in findings {
            match finding.level {
                _ if !finding.is_open() => counts.waived += 1,
                Level::Error => counts.errors += 1,
                Level::Warning => counts.warnings += 1,
            }
        }
        counts
    }

    /// The counts in words, unless all are zero: `1 error, 2 warnings and 1 waived`.
    pub fn phrase(self) -> Option<String> {
        let parts = [
            (self.errors, counted(self.errors, "error")),
            (self.warnings, counted(self.warnings, "warning")),
            (self.waived, format!("{} waived", self.waived)),
        ];
        listed(parts.into_iter().filter(|(count, _)| *count > 0).map(|(_, part)| part), "and")
    }
}
