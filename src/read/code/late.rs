//! New source files whose namesake test came only in a later commit.

use std::cell::LazyCell;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changed;
use super::packages::Packages;
use crate::git::{Change, Commit};
use crate::languages::{Language, Subject};
use crate::model::error::Result;
use crate::model::ids::CommitId;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;
use crate::text::lines;

/// Past this many files of one name, the name ties nothing together.
pub const MAX_NAMESAKES: usize = 64;
/// A new file's code is sought in at most so many of the other files of its commit.
const MAX_DONORS: usize = 16;
/// A file with no more than so many fresh lines in a hundred holds moved code.
const MAX_FRESH_PERCENT: usize = 25;

#[derive(Debug)]
pub struct LateTest {
    pub source: RepoPath,
    pub source_commit: CommitId,
    pub test: RepoPath,
    pub test_commit: CommitId,
}

/// A file that the range adds and keeps.
struct AddedFile<'a> {
    change: &'a Change,
    role: Role,
    position: usize,
    commit: &'a Commit,
    /// That commit deletes a file with the same content, or the same role and subject.
    may_be_moved: bool,
}

pub fn find(input: AuditInput, packages: &Packages) -> Result<Vec<LateTest>> {
    let mut late = Vec::new();
    let added: Vec<_> = added_files(input).into_par_iter().map(|file| (Subject::of(&file.change.path), file)).collect();
    for namesakes in added.into_iter().into_group_map().into_values() {
        for group in small_groups(namesakes, packages)? {
            for (source, test) in pairs(&group) {
                if is_late(input, packages, source, test)? {
                    late.push(LateTest {
                        source: source.change.path.clone(),
                        source_commit: source.commit.id,
                        test: test.change.path.clone(),
                        test_commit: test.commit.id,
                    });
                }
            }
        }
    }
    late.sort_by(|a, b| a.source.cmp(&b.source));
    Ok(late)
}

/// Splits too many namesakes by package, and by folder where a package still has too many.
fn small_groups<'a>(namesakes: Vec<AddedFile<'a>>, packages: &Packages) -> Result<Vec<Vec<AddedFile<'a>>>> {
    if namesakes.len() <= MAX_NAMESAKES {
        return Ok(vec![namesakes]);
    }
    if namesakes.iter().map(|added| added.position).all_equal() {
        // They came in one commit, so no test is late.
        return Ok(Vec::new());
    }
    let mut by_package: FxHashMap<String, Vec<AddedFile>> = FxHashMap::default();
    for added in namesakes {
        by_package.entry(packages.of(&added.change.path)?).or_default().push(added);
    }
    let mut groups = Vec::new();
    for group in by_package.into_values() {
        if group.len() <= MAX_NAMESAKES {
            groups.push(group);
        } else {
            groups.extend(group.into_iter().into_group_map_by(|added| added.change.path.folder()).into_values());
        }
    }
    groups.retain(|group| group.len() <= MAX_NAMESAKES);
    Ok(groups)
}

/// Each source file with the earliest of the tests to which it is the nearest.
fn pairs<'g, 'a>(namesakes: &'g [AddedFile<'a>]) -> Vec<(&'g AddedFile<'a>, &'g AddedFile<'a>)> {
    let (tests, sources): (Vec<_>, Vec<_>) = namesakes.iter().partition(|added| added.role == Role::Test);
    let mut pairs = Vec::new();
    for test in tests.into_iter().sorted_by_key(|test| test.position) {
        pairs.extend(sources.iter().max_by_key(|source| closeness(source, test)).map(|&source| (source, test)));
    }
    pairs.into_iter().unique_by(|(source, _)| &source.change.path).collect()
}

fn added_files<'a>(AuditInput { history, policy, .. }: AuditInput<'a>) -> Vec<AddedFile<'a>> {
    let kept = history.changes.iter().filter(|change| change.before.is_none());
    let mut waiting: FxHashMap<_, _> = kept.map(|change| (&change.path, policy.paths.role(&change.path))).collect();
    waiting.retain(|_, role| *role != Role::Other);
    let mut added = Vec::new();
    for (position, commit) in history.commits.iter().enumerate() {
        let deleted = commit.changes.iter().filter(|change| change.after.is_none());
        let deleted = LazyCell::new(|| -> (FxHashSet<_>, FxHashSet<_>) {
            deleted.map(|old| (old.before, (policy.paths.role(&old.path), Subject::of(&old.path).name))).unzip()
        });
        for change in commit.changes.iter().filter(|change| change.before.is_none()) {
            if let Some(role) = waiting.remove(&change.path) {
                let (contents, subjects) = &*deleted;
                let may_be_moved = contents.contains(&change.after)
                    || (!subjects.is_empty() && subjects.contains(&(role, Subject::of(&change.path).name)));
                added.push(AddedFile { change, role, position, commit, may_be_moved });
            }
        }
    }
    added
}

fn is_late(input: AuditInput, packages: &Packages, source: &AddedFile, test: &AddedFile) -> Result<bool> {
    if test.position <= source.position || source.may_be_moved || test.may_be_moved {
        return Ok(false);
    }
    let text = changed::source_text(input, source.change.after)?.unwrap_or_default();
    let has_inline_tests =
        Language::of(&source.change.path).is_some_and(|language| language.may_have_inline_tests(&text));
    let is_code = !text.trim().is_empty() && !changed::is_generated(input, &source.change.path, ["", &text]);
    if !is_code || has_inline_tests || packages.of(&source.change.path)? != packages.of(&test.change.path)? {
        return Ok(false);
    }
    Ok(!is_split_off(input, source, &text)?)
}

/// Whether most lines of a new file are lines that other source files lose in the same commit.
fn is_split_off(input: AuditInput, source: &AddedFile, text: &str) -> Result<bool> {
    let own: FxHashSet<_> = lines::trimmed(text).into_iter().filter(|line| !line.is_empty()).collect();
    let mut unmoved = own.clone();
    let language = Language::of(&source.change.path);
    let older = source.commit.changes.iter().filter(|old| old.before.is_some() && Language::of(&old.path) == language);
    for change in older.take(MAX_DONORS) {
        let before = changed::source_text(input, change.before)?.unwrap_or_default();
        let after = changed::source_text(input, change.after)?.unwrap_or_default();
        // Imports and brackets are in both versions, and still came with the code.
        if lines::lines_only_in(&before, &after).any(|line| own.contains(line)) {
            for line in lines::trimmed(&before) {
                unmoved.remove(line);
            }
        }
    }
    Ok(100 * unmoved.len() <= MAX_FRESH_PERCENT * own.len())
}

fn closeness(source: &AddedFile, test: &AddedFile) -> (usize, std::cmp::Reverse<usize>) {
    let folders: FxHashSet<_> = test.change.path.folder().split('/').collect();
    let shared = source.change.path.folder().split('/').filter(|folder| folders.contains(folder)).count();
    (shared, std::cmp::Reverse(source.change.path.len()))
}
