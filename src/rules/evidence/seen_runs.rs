//! The test runs of a session, arranged so that no task has to go through them all.

use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use jiff::Timestamp;

use crate::model::path::RepoPath;
use crate::model::run_scope::{plain_start, stem};
use crate::model::test_run::{RunOutcome, TestRun};

/// When a run happened. One with no time may have been the last.
pub type RunTime = Timestamp;
pub const UNKNOWN_TIME: RunTime = Timestamp::MAX;

/// When each outcome was last seen among some runs.
#[derive(Clone, Copy, Default)]
pub struct LastOutcomes {
    pass: Option<RunTime>,
    fail: Option<RunTime>,
    unknown: Option<RunTime>,
}

/// The runs of a session, indexed by the tests that they may include.
///
/// A run may include a test if it names no path, or a path for which `RunScope::path_selects` holds.
pub struct SeenRuns<'a> {
    all: LastOutcomes,
    without_paths: LastOutcomes,
    by_stem: HashMap<&'a str, LastOutcomes>,
    /// The outcomes for each path that a run names, up to any wildcard.
    by_part: Vec<LastOutcomes>,
    /// Finds the positions in `by_part`. None if there are too many parts to search for.
    part_finder: Option<AhoCorasick>,
}

impl<'a> SeenRuns<'a> {
    pub fn new(runs: impl Iterator<Item = (&'a TestRun, RunTime)>) -> Self {
        let mut all = LastOutcomes::default();
        let mut without_paths = LastOutcomes::default();
        let mut by_stem: HashMap<&str, LastOutcomes> = HashMap::new();
        let mut by_part: HashMap<&str, LastOutcomes> = HashMap::new();
        for (run, time) in runs {
            let seen = LastOutcomes::of(run.outcome, time);
            all.add(seen);
            if run.scope.paths.is_empty() {
                without_paths.add(seen);
            }
            for path in &run.scope.paths {
                by_stem.entry(stem(path)).or_default().add(seen);
                by_part.entry(plain_start(path)).or_default().add(seen);
            }
        }
        let (parts, by_part): (Vec<_>, Vec<_>) = by_part.into_iter().unzip();
        Self { all, without_paths, by_stem, by_part, part_finder: AhoCorasick::new(parts).ok() }
    }

    /// The outcomes of the runs that may have included any of these tests, or of all runs if there are no tests.
    pub fn of(&self, tests: &[RepoPath]) -> LastOutcomes {
        let Some(part_finder) = &self.part_finder else { return self.all };
        if tests.is_empty() {
            return self.all;
        }
        let mut outcomes = self.without_paths;
        for test in tests {
            outcomes.add(self.by_stem.get(stem(test)).copied().unwrap_or_default());
            for found in part_finder.find_overlapping_iter(&**test) {
                outcomes.add(self.by_part[found.pattern()]);
            }
        }
        outcomes
    }
}

impl LastOutcomes {
    fn of(outcome: RunOutcome, time: RunTime) -> Self {
        match outcome {
            RunOutcome::Pass => Self { pass: Some(time), ..Self::default() },
            RunOutcome::Fail => Self { fail: Some(time), ..Self::default() },
            RunOutcome::Unknown => Self { unknown: Some(time), ..Self::default() },
        }
    }

    fn add(&mut self, other: Self) {
        self.pass = self.pass.max(other.pass);
        self.fail = self.fail.max(other.fail);
        self.unknown = self.unknown.max(other.unknown);
    }

    pub fn last(self, outcome: RunOutcome) -> Option<RunTime> {
        match outcome {
            RunOutcome::Pass => self.pass,
            RunOutcome::Fail => self.fail,
            RunOutcome::Unknown => self.unknown,
        }
    }

    pub fn is_empty(self) -> bool {
        self.pass.or(self.fail).or(self.unknown).is_none()
    }
}
