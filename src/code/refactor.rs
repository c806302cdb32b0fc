//! The waiver that a range earns by saying, in every commit to production code, that it refactors.

use super::changed::{self, ChangedFile};
use crate::error::Result;
use crate::finding::Waiver;
use crate::history::Commit;
use crate::input::Input;
use crate::policy::Folded;
use crate::policy::paths::Role;

pub fn waiver(input: Input, files: &[ChangedFile]) -> Result<Option<Waiver>> {
    let says_so = |commit: &&Commit| {
        input.policy.code.refactor_subjects.matches(&Folded::new(commit.subject.trim())).any(|word| word.start == 0)
    };
    let is_production = |path: &str| input.policy.paths.role(path) == Role::Production;
    let commits = input.history.commits.iter();
    let commits = commits.filter(|commit| commit.changes.iter().any(|change| is_production(&change.path)));
    let (refactors, others): (Vec<_>, Vec<_>) = commits.partition(says_so);
    let Some(first) = refactors.first().filter(|_| files.iter().any(ChangedFile::changes_production)) else {
        return Ok(None);
    };
    // A commit may touch a production file only for its comments or its inline tests.
    for change in others.iter().flat_map(|commit| &commit.changes).filter(|change| is_production(&change.path)) {
        if changed::read_file(input, change, Role::Production)?.is_some_and(|file| file.changes_production()) {
            return Ok(None);
        }
    }
    Ok(Some(Waiver { source: "the commits' subjects".into(), reason: first.subject.clone(), is_new: true }))
}
