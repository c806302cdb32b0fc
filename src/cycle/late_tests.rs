//! The new tests of one unit of work that first ran after code was written.

use std::collections::{BTreeMap, BTreeSet};

use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::inclusion::{may_have_failed_in, may_run_file, names_every_failure};
use super::session_end::ScratchFiles;
use super::{EventId, FileWrite};
use crate::model::event::{Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::test_run::{RunOutcome, TestRun};

/// Only a unit's first late tests are followed, so that each run costs a bounded time.
const MOST_TESTS: usize = 64;

/// New tests that passed without ever being seen to fail.
#[derive(Debug)]
pub struct NeverFailed {
    /// The first write of each source file that came before the tests' first run.
    pub code: Vec<FileWrite>,
    /// The writes that added the tests.
    pub tests: Vec<FileWrite>,
    pub pass: EventId,
    /// They may have failed after all. A person may have run them, or a run failed and code was changed before they
    /// passed, and only names show that they were not the cause.
    pub is_inferred: bool,
    /// The files that lost tests, from which these may only have moved.
    pub origins: Vec<RepoPath>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct LateTestWrite {
    write: FileWrite,
    first_run: EventId,
    /// The first passing run that may hold it.
    pass: Option<EventId>,
    /// The first run that held it and failed only for other tests.
    pass_among_failures: Option<EventId>,
    is_inferred: bool,
}

/// How a unit changed the number of cases in one test file.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct CaseCount {
    net: i64,
    has_grown: bool,
    has_shrunk: bool,
    /// It was deleted with cases that the unit had not written.
    is_lost: bool,
    session: usize,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct LateTests {
    /// The first write of each source file in each session.
    code: Vec<FileWrite>,
    written_in_session: BTreeSet<RepoPath>,
    unrun: Vec<FileWrite>,
    late: Vec<LateTestWrite>,
    counts: BTreeMap<RepoPath, CaseCount>,
    /// The latest failing run, unless a pass has come since.
    latest_failure: Option<EventId>,
    /// A person's latest message that came before any unprompted code. They may have run the tests written by then.
    message_before_code: Option<EventId>,
    /// Code was written without a person's message between the latest new test and it.
    #[serde(default)]
    has_unprompted_code: bool,
}

impl LateTests {
    pub fn record_code(&mut self, write: &FileWrite) {
        if self.written_in_session.insert(write.path.clone()) {
            self.code.push(write.clone());
        }
        self.has_unprompted_code |= self.unrun.last().is_none_or(|test| self.message_before_code < Some(test.at));
        for test in &mut self.late {
            test.is_inferred |= test.pass.is_none() && self.latest_failure >= Some(test.first_run);
        }
    }

    pub fn record_tests(&mut self, file: &FileWrite, write: &Write, in_range: bool) {
        let count = self.counts.entry(file.path.clone()).or_default();
        count.net += i64::from(write.tests_added);
        count.is_lost |= write.effect == WriteEffect::Delete && !count.has_grown;
        count.has_grown |= write.tests_added > 0;
        count.has_shrunk |= write.tests_added < 0;
        count.session = file.at.session;
        if write.tests_added > 0 && in_range && self.unrun.len() < MOST_TESTS {
            self.unrun.push(file.clone());
        }
    }

    pub fn record_message(&mut self, at: EventId) {
        if !self.has_unprompted_code {
            self.message_before_code = Some(at);
        }
    }

    pub fn record_run(&mut self, at: EventId, run: &TestRun) {
        for write in std::mem::take(&mut self.unrun) {
            if !self.written_in_session.is_empty() && self.late.len() < MOST_TESTS {
                let is_inferred = self.message_before_code > Some(write.at);
                self.late.push(LateTestWrite {
                    write,
                    first_run: at,
                    pass: None,
                    pass_among_failures: None,
                    is_inferred,
                });
            }
        }
        if run.scope.outside {
            return;
        }
        match run.outcome {
            RunOutcome::Pass => self.latest_failure = None,
            RunOutcome::Fail => self.latest_failure = Some(at),
            RunOutcome::Unknown => {}
        }
        for test in &mut self.late {
            if test.first_run.session != at.session || !may_run_file(run, &test.write.path) {
                continue;
            }
            if run.outcome == RunOutcome::Pass {
                test.pass.get_or_insert(at);
            } else if names_every_failure(run) && !may_have_failed_in(run, &test.write.path) {
                test.pass_among_failures.get_or_insert(at);
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.late.is_empty()
    }

    pub fn files_that_may_have_failed(&self, run: &TestRun) -> impl Iterator<Item = RepoPath> {
        let files = self.late.iter().map(|test| &test.write.path);
        files.filter(|file| may_have_failed_in(run, file)).cloned()
    }

    /// The files that have gained tests since the latest run. There are none if the tests may only have moved.
    pub fn unrun_files(&self) -> Vec<RepoPath> {
        if self.unrun.is_empty() || !self.origins(&ScratchFiles(&[])).is_empty() {
            return Vec::new();
        }
        self.unrun.iter().map(|write| write.path.clone()).unique().collect()
    }

    /// Drops all that [`Self::unrun_files`] does not need.
    pub fn forget_code(&mut self) {
        self.code.clear();
        self.written_in_session.clear();
        self.late.clear();
    }

    /// What one session wrote is not held against the next one's tests.
    pub fn end_session(&mut self) {
        self.written_in_session.clear();
    }

    /// The first of the late tests to pass, with the code that came before them.
    pub fn first_to_pass(self, scratch: &ScratchFiles) -> Option<NeverFailed> {
        let code = self.code.iter().filter(|write| !scratch.holds(write)).collect_vec();
        let code_before = |test: &LateTestWrite| {
            let run = test.first_run;
            code.iter().filter(move |write| write.at.session == run.session && write.at < run)
        };
        let late = self.late.iter().filter(|test| !scratch.holds(&test.write) && code_before(test).next().is_some());
        let late = late.collect_vec();

        let first_outright = late.iter().filter_map(|test| test.pass).min();
        let pass = first_outright.or_else(|| late.iter().filter_map(|test| test.pass_among_failures).min())?;
        let passed = late.into_iter().filter(|test| test.pass.or(test.pass_among_failures) == Some(pass)).collect_vec();
        Some(NeverFailed {
            code: code_before(passed.first()?).map(|&write| write.clone()).collect(),
            tests: passed.iter().map(|test| test.write.clone()).collect(),
            pass,
            is_inferred: passed.iter().all(|test| test.is_inferred),
            origins: self.origins(scratch),
        })
    }

    fn origins(&self, scratch: &ScratchFiles) -> Vec<RepoPath> {
        let is_kept = |path: &RepoPath, count: &CaseCount| !scratch.holds_path(count.session, path);
        let net: i64 =
            self.counts.iter().filter(|(path, count)| is_kept(path, count)).map(|(_, count)| count.net).sum();
        let mut origins = Vec::new();
        for (path, count) in &self.counts {
            if count.is_lost || (count.has_shrunk && net <= 0 && is_kept(path, count)) {
                origins.push(path.clone());
            }
        }
        origins
    }
}
