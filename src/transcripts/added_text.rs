//! Enough of what a session added to each file to tell whether any of it was committed.
//!
//! Text is compared by digests of three words in a row, so a formatter changes nothing.

use std::hash::BuildHasher;

use itertools::Itertools;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use crate::activity::Step;
use crate::model::path::RepoPath;

#[derive(Clone, Debug, Default)]
pub struct AddedText {
    phrases: FxHashMap<RepoPath, FxHashSet<u64>>,
    /// Files with a write that added no phrase, or whose text the transcript lacks.
    untraceable: FxHashSet<RepoPath>,
}

impl AddedText {
    /// Takes a step that wrote a file.
    pub fn note(&mut self, path: &RepoPath, step: &Step) {
        let mut added = Vec::new();
        if let Step::Write { old, new: Some(new), original, .. } = *step {
            let before: FxHashSet<u64> = phrases(old.or(original).unwrap_or_default()).collect();
            added.extend(phrases(new).filter(|phrase| !before.contains(phrase)));
        }
        if added.is_empty() {
            self.untraceable.insert(path.clone());
        }
        self.phrases.entry(path.clone()).or_default().extend(added);
    }

    pub fn absorb(&mut self, other: Self) {
        self.untraceable.extend(other.untraceable);
        for (path, phrases) in other.phrases {
            self.phrases.entry(path).or_default().extend(phrases);
        }
    }

    /// The files for which every write of the session can be recognised.
    pub fn traceable_files(&self) -> impl Iterator<Item = &RepoPath> {
        self.phrases.keys().filter(|path| !self.untraceable.contains(*path))
    }

    /// Whether a version of a file holds anything that the session added to it.
    pub fn shows_in(&self, path: &str, text: &str) -> bool {
        self.phrases.get(path).is_some_and(|added| phrases(text).any(|phrase| added.contains(&phrase)))
    }
}

fn phrases(text: &str) -> impl Iterator<Item = u64> {
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty());
    words.tuple_windows().map(|phrase: (&str, &str, &str)| FxBuildHasher.hash_one(phrase))
}
