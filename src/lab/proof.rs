//! What the experiments show.

use std::collections::BTreeSet;

use serde::Serialize;
use strum::Display;

use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::read::code::pieces::Piece;

#[derive(Debug, Default)]
pub struct Proof {
    /// The tests that the range adds or edits, in the order of their files and lines.
    pub tests: Vec<TestProof>,
    /// The base's version of each test that the range edits, removes or deselects, if it gave a result on the new code.
    pub old_tests: Vec<OldTestProof>,
    /// None if `code-unneeded` does not run.
    pub pieces: Option<Vec<PieceProof>>,
    /// The source files that a test needs which failed at its own, earlier commit.
    pub written_after_their_tests: BTreeSet<RepoPath>,
    /// Sentences on the experiments that were left out.
    pub omissions: Vec<String>,
}

#[derive(Debug, Serialize)]
pub struct TestProof {
    pub test: String,
    pub scope: Vec<String>,
    pub path: RepoPath,
    pub line: usize,
    #[serde(skip)]
    pub package: String,
    pub verdict: ProofVerdict,
    /// None for a new test, and for an old version that gave no result.
    pub old_version: Option<OldVersion>,
    #[serde(skip)]
    pub is_new: bool,
    /// Whether it is new, or gains an assertion, a row or an expected value.
    #[serde(skip)]
    pub asks_more: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum ProofVerdict {
    Proven,
    NeedsChangeToBuild,
    PassesWithoutChange,
    /// It fails without the change, but perhaps only by chance, or only for want of the change's text.
    Inconclusive,
    NotRun,
}

impl ProofVerdict {
    pub fn needs_change(self) -> bool {
        matches!(self, Self::Proven | Self::NeedsChangeToBuild)
    }

    /// Whether it says that the test needs the change, or that it does not.
    pub fn is_known(self) -> bool {
        !matches!(self, Self::Inconclusive | Self::NotRun)
    }
}

/// What the base's version of a test does on the head's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OldVersion {
    Passes,
    Fails,
}

#[derive(Debug)]
pub struct OldTestProof {
    /// The test as the base has it.
    pub old: NewTest,
    pub successor: Option<NewTest>,
    pub result: OldTestResult,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum OldTestResult {
    Passes,
    /// It fails, and a test that needs the change has taken its place.
    ExpectationChanged,
    /// It fails, and nothing at the head says so.
    FailureHidden {
        by: FailureHiding,
        is_doubtful: bool,
    },
    /// It fails, but not through anything that the range hides: what it tested is gone, or it fails at the head too.
    Fails,
}

/// What the range did to a test that its code breaks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum FailureHiding {
    #[strum(to_string = "was changed to pass both with and without the change")]
    Loosened,
    #[strum(to_string = "is now skipped")]
    Skipped,
    #[strum(to_string = "is no longer run")]
    Deselected,
    #[strum(to_string = "was removed")]
    Removed,
}

#[derive(Debug, Serialize)]
pub struct PieceProof {
    #[serde(flatten)]
    pub piece: Piece,
    pub verdict: PieceVerdict,
    /// A test that fails with the piece undone, if the runner names one that the repository has.
    pub needed_by: Option<NeedingTest>,
    pub why_not_tried: Option<WhyNotTried>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum PieceVerdict {
    Needed,
    Unneeded,
    NotTried,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct NeedingTest {
    pub test: String,
    pub path: RepoPath,
    pub line: usize,
}

impl From<&NewTest> for NeedingTest {
    fn from(test: &NewTest) -> Self {
        Self { test: test.name.clone(), path: test.path.clone(), line: test.line }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Display)]
#[serde(rename_all = "kebab-case")]
pub enum WhyNotTried {
    #[strum(to_string = "prove.budget ran out")]
    Budget,
    #[strum(to_string = "left to another shard")]
    OtherShard,
    #[strum(to_string = "the code does not build without it")]
    Unbuilt,
    #[strum(to_string = "it is left out of this build, as code for another platform or feature is")]
    NotInBuild,
    #[strum(to_string = "it lies under a check of the platform, and no test needs it on this one")]
    OtherPlatform,
    #[strum(to_string = "its package's tests could not be run")]
    NoSuite,
    #[strum(to_string = "a test failed only some of the time")]
    Flaky,
    #[strum(to_string = "a changed test that may need it could not be run")]
    TestNotRun,
    #[strum(to_string = "the test that fails without it reads the source's text")]
    TextOnly,
}

impl Proof {
    pub fn all_pieces(&self) -> &[PieceProof] {
        self.pieces.as_deref().unwrap_or_default()
    }

    /// The old tests that fail on the new code, and whose place a test that needs the change has taken.
    pub fn changed_expectations(&self) -> impl Iterator<Item = &OldTestProof> {
        self.old_tests.iter().filter(|test| test.result == OldTestResult::ExpectationChanged)
    }
}
