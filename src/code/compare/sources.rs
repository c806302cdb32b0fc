//! Which changed source files a test is about.

use std::collections::HashMap;

use itertools::Itertools;

use super::matching::Item;
use crate::code::changed::ChangedFile;
use crate::code::subject;
use crate::path::RepoPath;

/// What leads from a test to a source file of its package.
#[derive(PartialEq, Eq, Hash)]
enum Clue<'a> {
    SameFile(&'a RepoPath),
    Namesake((String, String)),
    Calls(&'a str),
    /// No other source file changes, so this is the one that the test needs.
    OnlyChange,
}

pub struct Sources<'a>(HashMap<(&'a str, Clue<'a>), Vec<&'a RepoPath>>);

impl<'a> Sources<'a> {
    pub fn new(files: &'a [ChangedFile]) -> Self {
        let changed = files.iter().filter(|file| file.changes_production()).collect_vec();
        let counts = changed.iter().counts_by(|file| &file.package);
        let clues = |file: &'a ChangedFile| {
            let calls = file.new.outline.functions.iter().map(|function| Clue::Calls(&function.name));
            let only = (counts[&file.package] == 1).then_some(Clue::OnlyChange);
            let clues = names(&file.path).into_iter().chain(calls).chain(only);
            clues.map(move |clue| ((file.package.as_str(), clue), &file.path))
        };
        Self(changed.iter().copied().flat_map(clues).into_group_map())
    }

    pub fn of(&self, Item { file, function }: Item<'a>) -> Vec<RepoPath> {
        let calls = function.body.callees().map(Clue::Calls);
        let clues = names(&file.path).into_iter().chain(calls).chain([Clue::OnlyChange]);
        let paths = clues.filter_map(|clue| self.0.get(&(file.package.as_str(), clue))).flatten();
        paths.copied().unique().cloned().collect()
    }
}

fn names(path: &RepoPath) -> [Clue<'_>; 2] {
    [Clue::SameFile(path), Clue::Namesake(subject(path))]
}
