//! A run of tests.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestRun {
    pub outcome: Outcome,
    #[serde(default)]
    pub scope: RunScope,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Pass,
    Fail,
    Unknown,
}

/// Which tests a run selects.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct RunScope {
    /// Test files and folders, from the repository's root.
    pub paths: Vec<crate::path::RepoPath>,
    /// It also picks tests by name.
    pub by_name: bool,
}

impl RunScope {
    pub fn is_full_suite(&self) -> bool {
        self.paths.is_empty() && !self.by_name
    }
}
