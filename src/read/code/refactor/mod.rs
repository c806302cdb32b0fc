//! The waiver that a range earns by saying, in every commit to production code, that it refactors.

mod squash;

use rustc_hash::FxHashSet;

use super::changed::{self, ChangedFile};
use crate::git::{Change, Commit};
use crate::model::error::Result;
use crate::model::finding::Waiver;
use crate::model::role::Role;
use crate::read::input::AuditInput;
use crate::text::words::LowerCaseText;

pub fn waiver(input: AuditInput, files: &[ChangedFile]) -> Result<Option<Waiver>> {
    let commits = &input.history.commits;
    let may_be_refactor = commits
        .iter()
        .any(|commit| says_refactor(input, &commit.subject) || squash::pull_request_number(commit).is_some());
    if !may_be_refactor || !files.iter().any(ChangedFile::changes_production) {
        return Ok(None);
    }
    let subject = waiving_subject(input, files, commits, subject_through_squash)?;
    Ok(subject.map(|reason| Waiver { source: "the commits' subjects".into(), reason, is_new: true }))
}

/// Finds the subject by which a commit says that it refactors.
type FindSubject = fn(AuditInput, &[ChangedFile], &Commit) -> Result<Option<String>>;

/// The first subject that says "refactor", if every commit that changes production code has one.
fn waiving_subject(
    input: AuditInput,
    files: &[ChangedFile],
    commits: &[Commit],
    find_subject: FindSubject,
) -> Result<Option<String>> {
    let mut first = None;
    for commit in commits.iter().filter(|commit| production_changes(input, commit).next().is_some()) {
        if let Some(subject) = find_subject(input, files, commit)? {
            first.get_or_insert(subject);
        } else if changes_production_code(input, files, commit)? {
            return Ok(None);
        }
    }
    Ok(first)
}

/// A commit may touch a production file only for its comments or its inline tests.
fn changes_production_code(input: AuditInput, files: &[ChangedFile], commit: &Commit) -> Result<bool> {
    // Where the range does no more to a file than this commit, the file need not be read again.
    let whole_changes = production_changes(input, commit).filter(|change| is_whole_change(input, change));
    let paths: FxHashSet<_> = whole_changes.map(|change| &change.path).collect();
    if files.iter().any(|file| paths.contains(&file.path) && !file.is_deleted && file.changes_production()) {
        return Ok(true);
    }
    for change in production_changes(input, commit) {
        if changed::read_file(input, change, Role::Production)?.is_some_and(|file| file.changes_production()) {
            return Ok(true);
        }
    }
    Ok(false)
}

fn is_whole_change(input: AuditInput, change: &Change) -> bool {
    input.history.change(&change.path).is_some_and(|whole| whole.before == change.before && whole.after == change.after)
}

fn production_changes<'a>(input: AuditInput<'a>, commit: &'a Commit) -> impl Iterator<Item = &'a Change> {
    commit.changes.iter().filter(move |change| input.policy.paths.role(&change.path) == Role::Production)
}

fn own_subject(input: AuditInput, _: &[ChangedFile], commit: &Commit) -> Result<Option<String>> {
    Ok(says_refactor(input, &commit.subject).then(|| commit.subject.clone()))
}

/// A squash takes its subject from the pull request's title, so the commits that it joins speak for it too.
fn subject_through_squash(input: AuditInput, files: &[ChangedFile], commit: &Commit) -> Result<Option<String>> {
    if let Some(subject) = own_subject(input, files, commit)? {
        return Ok(Some(subject));
    }
    let Some(number) = squash::pull_request_number(commit) else {
        return Ok(None);
    };
    if let Some(originals) = squash::original_commits(input, commit, number)? {
        return waiving_subject(input, files, &originals, own_subject);
    }
    // The list does not show which of them changed production code, so each has to say so.
    let listed = squash::listed_subjects(&input.repo.message(commit.id)?);
    if listed.iter().all(|subject| says_refactor(input, subject)) {
        return Ok(listed.into_iter().next());
    }
    Ok(None)
}

/// Whether a subject starts with one of the policy's `refactor_subjects`, with or without its scope.
fn says_refactor(input: AuditInput, subject: &str) -> bool {
    let subject = subject.trim();
    [subject, &without_scope(subject)].into_iter().map(LowerCaseText::new).any(|text| {
        let mut words = input.policy.code.refactor_subjects.matches(&text);
        words.any(|word| word.start == 0 && !is_start_of_path(&text, word.end))
    })
}

/// `refactor(cart): split` becomes `refactor: split`.
pub(super) fn without_scope(subject: &str) -> String {
    if let Some((kind, scoped)) = subject.split_once('(')
        && let Some((_, rest)) = scoped.split_once(')')
        && rest.starts_with(':')
    {
        return format!("{kind}{rest}");
    }
    subject.into()
}

/// Whether a match that ends at `end` stops in the middle of a `::`, as `style:` does in `style::Picker`.
fn is_start_of_path(text: &str, end: usize) -> bool {
    text[..end].ends_with(':') && text[end..].starts_with(':')
}
