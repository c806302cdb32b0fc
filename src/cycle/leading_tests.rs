//! The tests that the work added or changed ahead of code. Only a failure of one of them can drive code.

use std::collections::VecDeque;

use serde::{Deserialize, Serialize};

use super::inclusion::{may_be_in, may_run_file};
use crate::model::path::RepoPath;
use crate::model::test_name::TestName;
use crate::model::test_run::{FailedTest, TestRun};

/// Only the latest files are kept, so that each run costs a bounded time.
const MOST_FILES: usize = 256;

/// Some of the tests of one file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TestsOfFile {
    pub path: RepoPath,
    /// None if they may be any of the file's tests.
    pub names: Option<Vec<TestName>>,
}

impl TestsOfFile {
    fn may_hold(&self, name: Option<TestName>) -> bool {
        match (&self.names, name) {
            (Some(names), Some(name)) => names.contains(&name),
            _ => true,
        }
    }

    /// Whether a test that failed in a run may be one of these.
    pub fn may_be(&self, test: &FailedTest, run: &TestRun) -> bool {
        self.may_hold(test.name) && may_be_in(test, run, &self.path)
    }

    fn add(&mut self, names: Option<&[TestName]>) {
        let (Some(ours), Some(names)) = (&mut self.names, names) else {
            self.names = None;
            return;
        };
        ours.extend(names);
        ours.sort_unstable();
        ours.dedup();
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct LeadingFile {
    tests: TestsOfFile,
    progress: TestProgress,
}

/// What runs have shown of a test file since it was last written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
enum TestProgress {
    NotPassed,
    /// A run that picks tests by name or by suite has passed, and may have held it.
    MayHavePassed,
    Passed,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LeadingTests(VecDeque<LeadingFile>);

impl LeadingTests {
    pub fn add(&mut self, path: &RepoPath, names: Option<&[TestName]>) {
        if let Some(file) = self.file(path) {
            file.tests.add(names);
            file.progress = TestProgress::NotPassed;
            return;
        }
        self.0.truncate(MOST_FILES - 1);
        let tests = TestsOfFile { path: path.clone(), names: names.map(Vec::from) };
        self.0.push_front(LeadingFile { tests, progress: TestProgress::NotPassed });
    }

    /// Follows an edit that leads nothing by itself, and may have renamed a test that does.
    pub fn follow_edit(&mut self, path: &RepoPath, names: Option<&[TestName]>) {
        let Some(file) = self.file(path) else { return };
        file.progress = TestProgress::NotPassed;
        if names.is_some() {
            file.tests.add(names);
        }
    }

    fn file(&mut self, path: &RepoPath) -> Option<&mut LeadingFile> {
        self.0.iter_mut().find(|file| file.tests.path == *path)
    }

    pub fn record_pass(&mut self, run: &TestRun) {
        let progress = if run.scope.picks_whole_files() { TestProgress::Passed } else { TestProgress::MayHavePassed };
        for file in &mut self.0 {
            if may_run_file(run, &file.tests.path) {
                file.progress = file.progress.max(progress);
            }
        }
    }

    /// Whether the tests of a file have passed as they are now written.
    pub fn have_passed(&self, path: &RepoPath) -> bool {
        self.0.iter().any(|file| file.tests.path == *path && file.progress == TestProgress::Passed)
    }

    /// A test that has not passed yet still leads the next unit of work.
    pub fn end_unit(&mut self) {
        self.0.retain(|file| file.progress == TestProgress::NotPassed);
    }

    pub fn has_unpassed(&self) -> bool {
        self.0.iter().any(|file| file.progress == TestProgress::NotPassed)
    }

    /// The leading tests that a failed test may be.
    pub fn matching(&self, test: &FailedTest, run: &TestRun) -> Vec<TestsOfFile> {
        let matching = self.0.iter().map(|file| &file.tests).filter(|tests| tests.may_be(test, run));
        match test.name {
            Some(name) => {
                matching.map(|tests| TestsOfFile { path: tests.path.clone(), names: Some(vec![name]) }).collect()
            }
            None => matching.cloned().collect(),
        }
    }
}
