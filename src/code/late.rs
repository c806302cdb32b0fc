//! New source files whose namesake test came only in a later commit. Paths alone show it.

use std::cell::LazyCell;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changed;
use super::languages::Language;
use super::packages::Packages;
use crate::error::Result;
use crate::history::{Change, Commit, CommitId};
use crate::input::Input;
use crate::path::{RepoPath, last_name};
use crate::policy::paths::Role;

/// Past this many files of one name, the name ties nothing together.
const MAX_NAMESAKES: usize = 64;

#[derive(Debug)]
pub struct LateTest {
    pub source: RepoPath,
    pub source_commit: CommitId,
    pub test: RepoPath,
    pub test_commit: CommitId,
}

/// A file that the range adds and keeps.
struct Added<'a> {
    change: &'a Change,
    role: Role,
    position: usize,
    commit: &'a Commit,
    /// That commit deletes a file with the same content, or the same role and subject.
    may_be_moved: bool,
}

pub fn find(input: Input, packages: &Packages) -> Result<Vec<LateTest>> {
    let mut late = Vec::new();
    let by_subject = added_files(input).into_iter().into_group_map_by(|added| subject(&added.change.path));
    for namesakes in by_subject.into_values().filter(|namesakes| namesakes.len() <= MAX_NAMESAKES) {
        let (tests, sources): (Vec<_>, Vec<_>) = namesakes.iter().partition(|added| added.role == Role::Test);
        let nearest =
            |test: &Added| sources.iter().max_by_key(|source| closeness(source, test)).map(|s| &s.change.path);
        for source in &sources {
            let own = tests.iter().filter(|test| nearest(test) == Some(&source.change.path));
            if let Some(test) = own.min_by_key(|test| test.position)
                && is_late(input, packages, source, test)?
            {
                let (source_commit, test_commit) = (source.commit.id, test.commit.id);
                let (source, test) = (source.change.path.clone(), test.change.path.clone());
                late.push(LateTest { source, source_commit, test, test_commit });
            }
        }
    }
    late.sort_by(|a, b| a.source.cmp(&b.source));
    Ok(late)
}

fn added_files<'a>(Input { history, policy, .. }: Input<'a>) -> Vec<Added<'a>> {
    let kept = history.changes.iter().filter(|change| change.before.is_none());
    let mut waiting: FxHashMap<_, _> = kept.map(|change| (&change.path, policy.paths.role(&change.path))).collect();
    waiting.retain(|_, role| *role != Role::Other);
    let mut added = Vec::new();
    for (position, commit) in history.commits.iter().enumerate() {
        let deleted = commit.changes.iter().filter(|change| change.after.is_none());
        let deleted = LazyCell::new(|| -> (FxHashSet<_>, FxHashSet<_>) {
            deleted.map(|old| (old.before, (policy.paths.role(&old.path), subject(&old.path).0))).unzip()
        });
        for change in commit.changes.iter().filter(|change| change.before.is_none()) {
            if let Some(role) = waiting.remove(&change.path) {
                let may_be_moved =
                    deleted.0.contains(&change.after) || deleted.1.contains(&(role, subject(&change.path).0));
                added.push(Added { change, role, position, commit, may_be_moved });
            }
        }
    }
    added
}

fn is_late(input: Input, packages: &Packages, source: &Added, test: &Added) -> Result<bool> {
    let package = |added: &Added| packages.of(&added.change.path, input.history.head());
    if test.position <= source.position || source.may_be_moved || test.may_be_moved {
        return Ok(false);
    }
    let text = changed::source_text(input, source.change.after)?.unwrap_or_default();
    let has_inline_tests =
        Language::of(&source.change.path).is_some_and(|language| language.inline_tests(&text).is_some());
    let is_code = !text.trim().is_empty() && !changed::is_generated(input, &text);
    Ok(is_code && !has_inline_tests && package(source)? == package(test)?)
}

fn closeness(source: &Added, test: &Added) -> (usize, std::cmp::Reverse<usize>) {
    let folders: FxHashSet<_> = test.change.path.folder().split('/').collect();
    let shared = source.change.path.folder().split('/').filter(|folder| folders.contains(folder)).count();
    (shared, std::cmp::Reverse(source.change.path.len()))
}

/// What a source file and its test have in common: `ledger`, for `test_ledger.py` and `LedgerTest.java`.
pub fn subject(path: &RepoPath) -> (String, String) {
    let mut parts = path.file_name().split('.').collect_vec();
    let extension = parts.pop().unwrap_or_default();
    parts.retain(|part| !["test", "spec"].contains(part));
    let name = parts.join(".");
    let name = name.strip_prefix("test_").unwrap_or(&name);
    let name =
        ["_test", "_tests", "_spec", "Test", "Tests"].iter().find_map(|end| name.strip_suffix(end)).unwrap_or(name);
    let is_its_folder = ["", "index", "mod", "__init__", "tests"].contains(&name);
    let name = if is_its_folder { last_name(path.folder()) } else { name };
    let family = Language::of(path).map_or(extension.into(), |language| format!("{:?}", language.family()));
    (name.to_lowercase().replace(['-', '_'], ""), family)
}
