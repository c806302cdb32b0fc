//! The tests that a commit adds or changes, and that the head still runs as they were written.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::files::FileStore;
use crate::git::{Change, History};
use crate::read::code::HollowTest;
use crate::read::code::syntax::{Body, Function, Outline, Token, TokenClass};

/// What one commit writes in one file with tests.
pub struct WrittenTests {
    /// Those in the written tests that last, and in the file's helpers that they call.
    names: FxHashSet<Token>,
}

impl WrittenTests {
    /// None if the change writes no test that lasts.
    pub fn read(store: &FileStore, history: &History, change: &Change, hollow: &[HollowTest]) -> Option<Self> {
        let file = store.code(&change.path, change.after?)?;
        let at_head = store.code(&change.path, history.change(&change.path)?.after?)?;
        let before = change.before.and_then(|blob| store.code(&change.path, blob));
        let old_tests = before.as_ref().map_or(&[][..], |before| &before.outline().tests);
        // A test that is only renamed or moved within its file has the tokens that it had.
        let old_bodies: FxHashSet<_> = old_tests.iter().map(|test| &test.body.tokens).collect();
        let final_tests = at_head.outline().tests.iter().into_group_map_by(|test| &test.name);
        let mut names = FxHashSet::default();
        for test in file.outline().tests.iter().filter(|test| !old_bodies.contains(&test.body.tokens)) {
            let mut namesakes = final_tests.get(&test.name).into_iter().flatten();
            let is_hollow = hollow.iter().any(|other| other.path == change.path && other.name == test.name);
            if !is_hollow && namesakes.any(|last| test.body.is_kept_in(&last.body)) {
                names.extend(names_in(&test.body));
            }
        }
        if names.is_empty() {
            return None;
        }
        add_helpers(file.outline(), &mut names);
        Some(Self { names })
    }

    pub fn mention(&self, name: &str) -> bool {
        self.names.contains(&Token::name(name))
    }
}

fn add_helpers(outline: &Outline, names: &mut FxHashSet<Token>) {
    let mut unused: FxHashMap<Token, Vec<&Function>> = FxHashMap::default();
    for helper in &outline.helpers {
        unused.entry(Token::name(&helper.name)).or_default().push(helper);
    }
    let mut waiting = names.iter().copied().collect_vec();
    while let Some(name) = waiting.pop() {
        for helper in unused.remove(&name).unwrap_or_default() {
            names.extend(names_in(&helper.body));
            waiting.extend(names_in(&helper.body));
        }
    }
}

fn names_in(body: &Body) -> impl Iterator<Item = Token> {
    body.tokens.iter().copied().filter(|token| token.class == TokenClass::Name)
}
