//! Runs the range's new tests with and without its change.

use serde::Serialize;
use strum::Display;

use crate::code::Code;
use crate::error::Result;
use crate::input::Input;
use crate::path::RepoPath;

#[derive(Debug, Default)]
pub struct Proof {
    pub tests: Vec<TestProof>,
    /// The changed source files that a failing new test speaks for.
    pub proven_files: Vec<RepoPath>,
}

#[derive(Debug, Serialize)]
pub struct TestProof {
    pub test: String,
    pub path: RepoPath,
    pub line: usize,
    pub verdict: Verdict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Verdict {
    Proven,
    NeedsChangeToBuild,
    PassesWithoutChange,
    NotRun,
}

pub fn run(_: Input, _: &Code) -> Result<Proof> {
    anyhow::bail!("--prove is not built yet")
}
