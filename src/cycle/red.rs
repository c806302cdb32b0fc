//! One red: a test that has failed, and has not been seen to pass since.

use serde::{Deserialize, Serialize};

use super::changes::{ChangeIndex, CodeChangeLog};
use super::leading_tests::TestsOfFile;
use super::{EventId, FileWrite};
use crate::model::path::RepoPath;
use crate::model::test_name::TestName;
use crate::model::test_run::{FailedTest, TestRun};

/// What a red means for the code that is written while it is open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum RedState {
    /// The test is one that the work added or changed, or may be. Code that is written now is driven by it.
    Driving,
    /// It drove code, and a commit came before its end was seen. It drives nothing more until it fails again.
    Spent,
    /// Such a test had passed, and later code broke it. So it can fail, but it leads nothing.
    Regressed,
    /// Such a test ran, or may have, and its result was not seen.
    Hidden,
    /// The work has not touched the test, and its code may have broken it.
    Broken,
    /// The test fails without the work: before any code was written, or with the code taken back.
    Inherited,
}

/// What was done about a test since it last failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Cure {
    Nothing,
    Code,
    Bending(BendingStep),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum BendingStep {
    /// An edit changed an expected value, an input or an assertion.
    Edit(FileWrite),
    /// A run overwrote snapshots.
    SnapshotRun(EventId),
}

/// A test that failed after code was written, and passed because the test was changed.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Bend {
    pub failure: EventId,
    pub step: BendingStep,
    pub pass: EventId,
    /// The test's file, as far as the runner named it.
    pub test_file: Option<RepoPath>,
}

/// A test that was failing at a commit or at the end of a session, and never passed again.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct LeftFailing {
    pub failure: EventId,
    /// The last change to code before that commit or end.
    pub change: FileWrite,
    pub test_file: Option<RepoPath>,
}

/// What was written since a test first failed.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum WrittenSince {
    Nothing,
    OneSourceFile(RepoPath),
    More,
}

/// The run in which tests failed, and where in the work it came.
pub struct RunInWork<'a> {
    pub at: EventId,
    pub run: &'a TestRun,
    pub thread: Option<&'a str>,
    /// The unit had written code before it.
    pub follows_code: bool,
    /// It shows the tests as they are without the session's code.
    pub is_without_work: bool,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Red {
    pub state: RedState,
    /// With neither file nor name, it stands for the failures that its run did not name.
    pub test: FailedTest,
    /// The runner and scope of the run in which it last failed.
    pub run: TestRun,
    pub thread: Option<String>,
    pub latest_failure: EventId,
    /// The leading tests that it may be.
    pub suspects: Vec<TestsOfFile>,
    /// The suspects whose expectations have not been changed since code was written for them.
    pub unbent: Vec<TestsOfFile>,
    /// The changes that began while it was driving.
    pub driven: Vec<ChangeIndex>,
    pub written: WrittenSince,
    pub has_code: bool,
    pub failed_after_code: bool,
    pub cure: Cure,
    /// Since its code and its latest failure, the test was replaced by a text that may ask for something else.
    #[serde(default)]
    pub is_overwritten: bool,
    /// A later run may have held the test and passed.
    pub may_have_ended: bool,
    /// The last change before a commit or a session's end that left it failing.
    pub left_after: Option<FileWrite>,
}

impl Red {
    pub fn new(state: RedState, test: FailedTest, failure: &RunInWork) -> Self {
        Self {
            state,
            test,
            run: failure.run.without_results(),
            thread: failure.thread.map(String::from),
            latest_failure: failure.at,
            suspects: Vec::new(),
            unbent: Vec::new(),
            driven: Vec::new(),
            written: WrittenSince::Nothing,
            has_code: false,
            failed_after_code: failure.follows_code,
            cure: Cure::Nothing,
            is_overwritten: false,
            may_have_ended: false,
            left_after: None,
        }
    }

    pub fn is_of_new_test(&self) -> bool {
        matches!(self.state, RedState::Driving | RedState::Regressed)
    }

    /// The files that the test may be in. There are none if nothing says.
    pub fn files(&self) -> Vec<&str> {
        if self.suspects.is_empty() {
            return self.test.file.as_deref().into_iter().collect();
        }
        self.suspects.iter().map(|tests| &*tests.path).collect()
    }

    /// Whether a test that failed in a later run may be this one.
    pub fn may_be(&self, other: &FailedTest, run: &TestRun) -> bool {
        if !self.test.is_named() && !self.suspects.is_empty() {
            return self.suspects.iter().any(|tests| tests.may_be(other, run));
        }
        let are_names_unlike = self.test.name.zip(other.name).is_some_and(|(ours, theirs)| ours != theirs);
        let Some(file) = &self.test.file else { return !are_names_unlike };
        let may_share_file =
            other.may_be_in(file) || other.file.as_ref().is_some_and(|theirs| self.test.may_be_in(theirs));
        !are_names_unlike && may_share_file
    }

    /// Whether an edit to these tests may be to this one.
    pub fn may_be_among(&self, edited: &TestsOfFile) -> bool {
        edited.may_be(&self.test, &self.run)
    }

    pub fn fail_again(&mut self, failure: &RunInWork) {
        self.latest_failure = failure.at;
        self.failed_after_code |= failure.follows_code;
        self.may_have_ended = false;
        self.is_overwritten = false;
        if self.cure == Cure::Code {
            self.cure = Cure::Nothing;
        }
    }

    /// Takes the edited tests out of those that can earn credit.
    pub fn distrust(&mut self, path: &RepoPath, edited: Option<&[TestName]>) {
        self.unbent.retain_mut(|tests| {
            if tests.path != *path {
                return true;
            }
            let (Some(names), Some(edited)) = (&mut tests.names, edited) else { return false };
            names.retain(|name| !edited.contains(name));
            !names.is_empty()
        });
    }

    /// Credits the changes that the red drove, and says whether its test was bent.
    pub fn end(self, pass: EventId, log: &mut CodeChangeLog) -> Option<Bend> {
        for &index in &self.driven {
            let change = &mut log.all[index];
            change.has_bent_test |= self.unbent.is_empty();
            if self.is_overwritten {
                continue;
            }
            for tests in &self.unbent {
                if !change.passed_tests.contains(tests) {
                    change.passed_tests.push(tests.clone());
                }
            }
            change.was_only_write |= !self.unbent.is_empty() && matches!(self.written, WrittenSince::OneSourceFile(_));
        }
        match self.cure {
            Cure::Bending(step) if self.failed_after_code => {
                Some(Bend { failure: self.latest_failure, step, pass, test_file: self.test.file })
            }
            _ => None,
        }
    }
}
