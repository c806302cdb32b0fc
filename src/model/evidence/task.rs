//! A test-first task, as the steps that its chain claims.

use std::ops::Not;

use arcstr::ArcStr;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;

use crate::model::finding::Location;
use crate::model::path::RepoPath;
use crate::model::test_run::RunOutcome;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct EvidenceTask {
    /// A short name with no spaces.
    pub id: String,
    /// A digest that tells apart two tasks with one id.
    #[serde(default)]
    pub key: String,
    /// Whether steps may still be to come.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub unfinished: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub period: Option<WorkPeriod>,
    /// When the task was started or, failing that, created. A record has no need of it.
    #[serde(skip)]
    pub since: Option<Timestamp>,
    /// The test files that the task or its red entries name.
    #[serde(default)]
    pub tests: Vec<RepoPath>,
    /// The production files that the task's green entries name.
    #[serde(default)]
    pub implementation: Vec<RepoPath>,
    pub chain: Vec<ChainStep>,
    /// The task file, or the record that keeps the task.
    #[serde(skip)]
    pub file: ArcStr,
}

impl EvidenceTask {
    pub fn location(&self, entry: Option<&ChainStep>) -> Location {
        Location { line: entry.and_then(|entry| entry.line), ..Location::file(&self.file) }
    }
}

pub fn ends_with_path(path: &str, end: &str) -> bool {
    path.strip_suffix(end).is_some_and(|start| start.is_empty() || start.ends_with('/'))
}

/// When a task was being worked on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WorkPeriod {
    pub from: Timestamp,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub until: Option<Timestamp>,
}

impl WorkPeriod {
    /// When the work ended. For a task that is still open, that is the end of time.
    pub fn end(self) -> Timestamp {
        self.until.unwrap_or(Timestamp::MAX)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChainStep {
    pub phase: Phase,
    pub claim: StepClaim,
    /// The step's line in the task file.
    #[serde(skip)]
    pub line: Option<usize>,
}

impl ChainStep {
    pub fn run(&self) -> Option<ClaimedRun> {
        match self.claim {
            StepClaim::Run(run) => Some(run),
            StepClaim::Wrote => None,
        }
    }

    /// Whether the step is a run of this phase, with this outcome.
    pub fn is_run(&self, phase: Phase, outcome: RunOutcome) -> bool {
        self.phase == phase && self.run().is_some_and(|run| run.outcome() == outcome)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "lowercase")]
pub enum Phase {
    Red,
    Green,
    Refactor,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum StepClaim {
    /// A file was written: the test in the red phase, and the implementation in the green.
    Wrote,
    Run(ClaimedRun),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ClaimedRun {
    #[serde(default)]
    pub exit_code: Option<i32>,
    /// Whether the run names the task's scope or test file, or selects tests by name.
    #[serde(default)]
    pub scoped: bool,
    /// Whether the entry holds a command that is known to run tests.
    #[serde(default)]
    pub has_command: bool,
}

impl ClaimedRun {
    pub fn outcome(self) -> RunOutcome {
        match self.exit_code {
            Some(0) => RunOutcome::Pass,
            // The shell's statuses for a command that did not run.
            None | Some(126 | 127) => RunOutcome::Unknown,
            Some(_) => RunOutcome::Fail,
        }
    }
}
