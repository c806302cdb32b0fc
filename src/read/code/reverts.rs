//! Whether a range takes back an earlier commit, and with it the tests that this commit brought.
//!
//! A subject that says "revert" proves nothing. It only makes the search worth its time.

use rustc_hash::FxHashSet;

use super::changed::{self, ChangedFile};
use super::syntax;
use crate::model::error::Result;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;
use crate::text::lines::lines_only_in;

/// How many commits before the range are searched for the one that it reverts.
const MAX_COMMITS: usize = 500;

/// What the history before a range says of the lines that the range takes out of a test file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RevertEvidence {
    /// They came with a change to production code that the range undoes.
    Confirmed,
    /// The range says that it reverts, and the history ends before it can tell.
    Claimed,
    None,
}

pub fn evidence(input: AuditInput, test_file: &ChangedFile, files: &[ChangedFile]) -> Result<RevertEvidence> {
    let says_revert = input.history.commits.iter().any(|commit| is_revert_subject(&commit.subject));
    let (true, Some(mut commit)) = (says_revert, input.history.base) else { return Ok(RevertEvidence::None) };
    let mut unexplained = worded_lines_only_in(&test_file.old.text, &test_file.new.text);
    if unexplained.is_empty() {
        return Ok(RevertEvidence::None);
    }
    let mut after = input.repo.file(commit, &test_file.path)?;
    for _ in 0..MAX_COMMITS {
        let parents = input.repo.commit(commit)?.parents;
        let Some(&parent) = parents.first() else { return Ok(RevertEvidence::None) };
        if input.repo.commit(parent).is_err() {
            break;
        }
        let before = input.repo.file(parent, &test_file.path)?;
        if before != after {
            let [old, new] = [text(input, before)?, text(input, after)?];
            let brought = worded_lines_only_in(&new, &old);
            if unexplained.iter().any(|line| brought.contains(line)) {
                if !undoes_production_change(input, [parent, commit], files)? {
                    return Ok(RevertEvidence::None);
                }
                unexplained.retain(|line| !brought.contains(line));
            }
            if unexplained.is_empty() {
                return Ok(RevertEvidence::Confirmed);
            }
        }
        (commit, after) = (parent, before);
    }
    Ok(RevertEvidence::Claimed)
}

/// The files whose lost tests the history confirms, or cannot deny, to be taken back by a revert.
pub fn reverted_test_files(input: AuditInput, files: &[ChangedFile]) -> Result<Vec<RepoPath>> {
    let mut reverted = Vec::new();
    for file in files.iter().filter(|file| !file.old.outline.tests.is_empty()) {
        if evidence(input, file, files)? != RevertEvidence::None {
            reverted.push(file.path.clone());
        }
    }
    Ok(reverted)
}

fn is_revert_subject(subject: &str) -> bool {
    syntax::words(&subject.to_lowercase()).any(|word| word.starts_with("revert") || word == "rollback")
}

/// Whether the range takes out most of what a commit put into some source file, or puts back what it took out.
fn undoes_production_change(input: AuditInput, [parent, commit]: [CommitId; 2], files: &[ChangedFile]) -> Result<bool> {
    for file in files.iter().filter(|file| file.role == Role::Production) {
        let [before, after] = [input.repo.file(parent, &file.path)?, input.repo.file(commit, &file.path)?];
        if before == after {
            continue;
        }
        let [old, new] = [text(input, before)?, text(input, after)?];
        let (brought, taken) = (worded_lines_only_in(&new, &old), worded_lines_only_in(&old, &new));
        let removed = worded_lines_only_in(&file.old.text, &file.new.text);
        let restored = worded_lines_only_in(&file.new.text, &file.old.text);
        let undone = brought.intersection(&removed).count() + taken.intersection(&restored).count();
        if 2 * undone > brought.len() + taken.len() {
            return Ok(true);
        }
    }
    Ok(false)
}

fn text(input: AuditInput, blob: Option<BlobId>) -> Result<String> {
    Ok(changed::source_text(input, blob)?.unwrap_or_default())
}

/// The lines with a word in them that one text has and the other lacks, without their indentation.
fn worded_lines_only_in<'a>(text: &'a str, other: &'a str) -> FxHashSet<&'a str> {
    lines_only_in(text, other).filter(|line| syntax::words(line).next().is_some()).collect()
}
