//! Keeps the words of commands out of the guard's files.
//!
//! A word can look like a path and be a password. So a path is kept only if the repository has such a file, or the
//! agent's own write tool named it. An audit narrows that further before it shows or records anything.

use itertools::Itertools;

use super::state::GuardState;
use super::workplace::Workplace;
use crate::model::event::EventKind;
use crate::model::path::{RepoPath, placeholder};
use crate::model::run_scope::RunScope;
use crate::model::test_run::{FailedTest, TestRun};

/// A hidden path stands for at most this many files that it may have meant.
const MOST_MEANINGS: usize = 16;

pub struct PathFilter<'a> {
    pub place: &'a Workplace<'a>,
    pub state: &'a GuardState,
    /// The files that the call's write tool named.
    pub named_files: &'a [RepoPath],
}

impl PathFilter<'_> {
    pub fn hide_in_event(&self, kind: &mut EventKind) {
        match kind {
            EventKind::Write(write) => write.path = write.path.as_ref().map(|path| self.kept(path)),
            EventKind::TestRun(run) => self.hide_in_run(run),
            EventKind::Revert { paths } => *paths = paths.iter().map(|path| self.kept(path)).collect(),
            _ => {}
        }
    }

    pub fn hide_in_run(&self, run: &mut TestRun) {
        let scope = &mut run.scope;
        scope.folder = scope.folder.as_ref().map(|folder| self.kept(folder));
        scope.paths = scope.paths.iter().flat_map(|path| self.with_meanings(path, RunScope::path_selects)).collect();
        scope.selection = scope.selection.map(|selection| self.state.digest(&selection.to_string()));
        run.failed = run.failed.iter().flat_map(|test| self.failed_tests(test)).unique().collect();
    }

    fn failed_tests(&self, test: &FailedTest) -> Vec<FailedTest> {
        let Some(file) = &test.file else { return vec![test.clone()] };
        let files = self.with_meanings(file, FailedTest::file_means);
        files.into_iter().map(|file| FailedTest { file: Some(file), name: test.name }).collect()
    }

    /// A runner may be given, or print, only the end of a path. Its placeholder would match no file, so the session's
    /// own files that it `means` are put beside it.
    fn with_meanings(&self, path: &RepoPath, means: fn(&str, &str) -> bool) -> Vec<RepoPath> {
        let mut all = vec![self.kept(path)];
        if all[0] != *path {
            let written = self.state.written.iter().map(|file| &file.path);
            all.extend(written.filter(|file| means(path, file)).take(MOST_MEANINGS).cloned());
        }
        all
    }

    /// The path, or a placeholder that is the same for the same path.
    fn kept(&self, path: &RepoPath) -> RepoPath {
        let is_known = self.named_files.contains(path)
            || self.state.writer_of(path).is_some()
            || self.place.exists(path)
            || self.place.is_committed(path);
        if is_known { path.clone() } else { placeholder(self.state.digest(path) as usize).as_str().into() }
    }
}
