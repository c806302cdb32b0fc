//! Puts the failures that an output names into the form that a run keeps.

use std::collections::VecDeque;

use itertools::Itertools;
use thin_vec::ThinVec;

use super::ShellContext;
use crate::activity::roots::join;
use crate::model::path::{RepoPath, last_name};
use crate::model::test_name::TestName;
use crate::model::test_run::{FailedTest, TestRun};
use crate::runners::failures::{PrintedFailure, PrintedFailures};
use crate::runners::name_filters::{NameFilter, PrintedName};

/// A run keeps at most this many failed tests.
const MOST_FAILED_TESTS: usize = 64;

/// A runner may print each failed test under two names.
const MOST_RECENT_NAMES: usize = 2 * MOST_FAILED_TESTS;

/// Folders into which tests are compiled before they run.
const COMPILED_FOLDERS: [&str; 8] = ["dist", "build", "out", "lib", ".build", "dist-test", ".test-dist", "test-dist"];

/// Folders that hold other people's code.
const LIBRARY_FOLDERS: [&str; 7] = ["node_modules", "site-packages", "vendor", "gems", ".cargo", "rustc", "include"];

/// The names of the tests that failed last, newest first.
#[derive(Default)]
pub struct RecentFailures(VecDeque<PrintedName>);

impl RecentFailures {
    pub fn remember(&mut self, printed: PrintedFailures) {
        for name in printed.names.into_iter().take(MOST_RECENT_NAMES) {
            self.0.retain(|known| *known != name);
            self.0.push_front(name);
        }
        self.0.truncate(MOST_RECENT_NAMES);
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those that one of the filters surely selects.
    pub fn picked_by(&self, filters: &[NameFilter]) -> ThinVec<TestName> {
        let picked = self.0.iter().filter(|name| filters.iter().any(|filter| filter.selects(name)));
        picked.map(|printed| printed.name).sorted().dedup().collect()
    }
}

pub fn add_failures(run: &mut TestRun, printed: &PrintedFailures, context: &ShellContext) {
    let all = printed.failed.iter().map(|failure| failed_test(failure, context)).unique();
    let (blank, mut failed): (Vec<_>, Vec<_>) = all.partition(|test| *test == FailedTest::default());
    run.cause = printed.cause;
    run.has_unnamed_failures = printed.has_unnamed || !blank.is_empty() || failed.len() > MOST_FAILED_TESTS;
    failed.truncate(MOST_FAILED_TESTS);
    run.failed = failed.as_slice().into();
}

fn failed_test(failure: &PrintedFailure, context: &ShellContext) -> FailedTest {
    FailedTest {
        file: failure.file.as_deref().and_then(|file| end_of_path(file, context)),
        name: failure.name.as_deref().map(TestName::new),
    }
}

/// As much of a printed path as is surely the end of a path in the repository.
fn end_of_path(printed: &str, context: &ShellContext) -> Option<RepoPath> {
    let joined = join("", printed.trim_start_matches("file://"));
    let is_library = joined.split('/').any(|name| LIBRARY_FOLDERS.contains(&name));
    let path = if !joined.starts_with('/') {
        joined.trim_start_matches("../")
    } else if let Some(inside) = context.roots.inside(&joined) {
        inside
    } else if is_library {
        return None;
    } else {
        // A container has the repository in a folder of its own.
        last_name(&joined)
    };
    if path.is_empty() || path.contains("node_modules/") {
        return None;
    }
    Some(source_stem(path).unwrap_or(path).into())
}

/// For a script that may have been compiled, its name without the extension, which its source shares.
fn source_stem(path: &str) -> Option<&str> {
    let (stem, extension) = last_name(path).rsplit_once('.')?;
    let is_compiled = path.split('/').any(|name| COMPILED_FOLDERS.contains(&name));
    if is_compiled && ["js", "mjs", "cjs"].contains(&extension) { Some(stem) } else { None }
}
