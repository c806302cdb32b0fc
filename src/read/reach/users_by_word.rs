//! The files that have each word. With it, a change of thousands of functions does not scan every file for each.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::files::{FileId, FileTree};
use super::index::PossibleUsers;
use crate::read::code::syntax::{Token, word_ids};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum PossibleUser {
    Test(FileId),
    Other(FileId),
}

#[derive(Default)]
pub struct UsersByWord {
    by_word: FxHashMap<u64, Vec<PossibleUser>>,
    /// The files that are not parsed. Any word may be in them.
    unparsed: Vec<PossibleUser>,
}

impl UsersByWord {
    pub fn new(tree: &FileTree, users: &PossibleUsers) -> Self {
        let mut index = Self::default();
        for &file in &users.tests {
            index.add(tree, file, PossibleUser::Test(file));
        }
        for &file in &users.others {
            index.add(tree, file, PossibleUser::Other(file));
        }
        index
    }

    fn add(&mut self, tree: &FileTree, file: FileId, user: PossibleUser) {
        let Some(code) = tree.code(file) else {
            self.unparsed.push(user);
            return;
        };
        for &word in code.words() {
            self.by_word.entry(word).or_default().push(user);
        }
    }

    fn with_word(&self, word: u64) -> &[PossibleUser] {
        self.by_word.get(&word).map_or(&[], Vec::as_slice)
    }

    /// The files that may have one of the names. Returns `None` if a name has no word, as an operator's has not.
    pub fn that_may_have(&self, names: &[&str]) -> Option<PossibleUsers> {
        let mut found = self.unparsed.clone();
        for name in names {
            found.extend(self.with_word(Token::name(name).id));
            found.extend(word_ids(name).map(|word| self.with_word(word)).min_by_key(|users| users.len())?);
        }
        let mut users = PossibleUsers::default();
        for user in found.into_iter().sorted().dedup() {
            match user {
                PossibleUser::Test(file) => users.tests.push(file),
                PossibleUser::Other(file) => users.others.push(file),
            }
        }
        Some(users)
    }
}
