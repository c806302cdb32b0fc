//! What became of each test case of the base.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use strum::IntoStaticStr;

use super::bag::{self, Bag};
use super::functions::Gone;
use super::helpers::Helpers;
use super::matching::{Item, Matching};
use super::{items, test_bodies};
use crate::code::changed::ChangedFile;
use crate::code::library::{Library, Reach};
use crate::code::syntax::{Assertion, Body, Class, Effect, Mark};
use crate::error::Result;
use crate::finding::Location;

/// The share of a test's values that must turn up in other test code, for it to have merged into that.
const MIN_MERGED: f64 = 0.75;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Weakness {
    Skipped,
    Focused,
    Emptied,
    Removed,
    FewerAssertions,
}

#[derive(Debug)]
pub struct Weakened {
    pub weakness: Weakness,
    pub name: String,
    /// Its file and scope at the base, which no later move changes.
    pub origin: String,
    pub package: String,
    /// Of the skip or focus, if that is the weakness. Only a file, if the test is removed.
    pub location: Location,
    /// The skip has a condition that may never hold, or the removed test was skipped already.
    pub is_doubtful: bool,
    /// At the base, and at the head.
    pub assertions: [usize; 2],
}

pub struct Tests<'a> {
    pub matching: Matching<'a>,
    helpers: [Helpers<'a>; 2],
    /// What test code has at the head, less what the code that it kept had at the base.
    gained_tokens: Bag,
    gained_assertions: Bag,
    /// The names in the head's code that old tests could have merged into.
    hosts: Bag,
}

impl<'a> Tests<'a> {
    pub fn new(files: &'a [ChangedFile]) -> Self {
        let [old, new] = items(files, |outline| &outline.tests);
        let matching = Matching::new(old, new);
        let bodies = || files.iter().flat_map(|file| test_bodies(&file.new.outline));
        let old_bodies = || files.iter().flat_map(|file| test_bodies(&file.old.outline));
        let tokens = |body: &'a Body| bag::ids(&body.tokens);
        let assertions = |body: &'a Body| body.assertions.iter().map(|assertion| bag::digest(&assertion.tokens));
        let lost: FxHashSet<_> = matching.lost.iter().map(|test| std::ptr::from_ref(&test.function.body)).collect();
        let kept = || old_bodies().filter(|&body| !lost.contains(&std::ptr::from_ref(body)));
        let edited = matching.pairs.iter().filter(|(old, new)| old.body.tokens != new.body.tokens).map(|(_, new)| new);
        let tables = edited.chain(&matching.gained).map(|test| &test.function.body).filter(|body| body.is_table);
        let loose = files.iter().flat_map(|file| &file.new.outline.loose);
        let helpers = files.iter().flat_map(|file| &file.new.outline.helpers).map(|helper| &helper.body);
        Self {
            gained_tokens: bodies().flat_map(tokens).collect::<Bag>().without(kept().flat_map(tokens)),
            gained_assertions: bodies().flat_map(assertions).collect::<Bag>().without(kept().flat_map(assertions)),
            hosts: tables.chain(loose).chain(helpers).flat_map(tokens).collect(),
            helpers: items(files, |outline| &outline.helpers).map(|helpers| Helpers::new(&helpers)),
            matching,
        }
    }

    /// Those that the head gains, less the tables made only of old tests' values.
    pub fn new_tests(&self) -> impl Iterator<Item = Item<'a>> {
        let merged = self.matching.lost.iter().filter(|&&old| self.is_in_table(old));
        let old_values: Bag = merged.flat_map(|old| values(&old.function.body)).collect();
        let is_old = move |new: &Item| new.body.is_table && old_values.share_of(values(&new.body)) >= MIN_MERGED;
        self.matching.gained.iter().copied().filter(move |new| !is_old(new))
    }

    pub fn weakened(&self, gone: &Gone, library: &Library) -> Result<Vec<Weakened>> {
        let mut found = Vec::new();
        for &(old, new) in &self.matching.pairs {
            let gained_mark = |effect| mark(&new.body, effect).filter(|_| mark(&old.body, effect).is_none());
            let was_skipped = mark(&old.body, Effect::Skips).is_some();
            found.extend(gained_mark(Effect::Focuses).map(|mark| marked(old, new, mark)));
            let skip = gained_mark(Effect::Skips).or(gained_mark(Effect::MaySkip)).filter(|_| !was_skipped);
            found.extend(skip.map(|mark| marked(old, new, mark)));
            if !was_skipped && !skip.is_some_and(|mark| mark.effect == Effect::Skips) {
                found.extend(self.lost_assertions(old, new, gone, library)?);
            }
        }
        let has_focus = |test: &&Item| mark(&test.body, Effect::Focuses).is_some();
        let old_tests = self.matching.pairs.iter().map(|(old, _)| old).chain(&self.matching.lost);
        let focused_files: FxHashSet<_> = old_tests.filter(has_focus).map(|old| &old.file.path).collect();
        for &new in self.matching.gained.iter().filter(|new| !focused_files.contains(&new.file.path)) {
            found.extend(mark(&new.body, Effect::Focuses).map(|mark| marked(new, new, mark)));
        }
        for &old in self.matching.lost.iter().filter(|&&old| !self.is_merged(old) && !gone.was_tested_by(old)) {
            let removed = weakened(Weakness::Removed, old, old, Location::file(&old.file.path));
            found.push(Weakened { is_doubtful: mark(&old.body, Effect::Skips).is_some(), ..removed });
        }
        Ok(found)
    }

    fn is_merged(&self, old: Item) -> bool {
        let assertions = &old.body.assertions;
        self.is_in_table(old) || !assertions.is_empty() && assertions.iter().all(|assertion| self.has_moved(assertion))
    }

    /// Its values are new to other test code, and a table or helper makes its calls.
    fn is_in_table(&self, old: Item) -> bool {
        let names = || old.body.tokens.iter().filter(|token| token.class == Class::Name).map(|token| token.id).unique();
        let mut own = values(&old.body).peekable();
        let kept =
            if own.peek().is_some() { self.gained_tokens.share_of(own) } else { self.gained_tokens.share_of(names()) };
        kept >= MIN_MERGED && self.hosts.share_of(names()) >= 0.5
    }

    fn has_moved(&self, assertion: &Assertion) -> bool {
        self.gained_assertions.has(bag::digest(&assertion.tokens))
    }

    fn lost_assertions(&self, old: Item, new: Item, gone: &Gone, library: &Library) -> Result<Option<Weakened>> {
        let [mut before, after] = [self.helpers[0].assertions(old), self.helpers[1].assertions(new)];
        let (lost_calls, gained_calls) = (calls_beyond(&old.body, &new.body), calls_beyond(&new.body, &old.body));
        let is_bare = new.body.calls.is_empty() && !lost_calls.is_empty();
        if before == 0 && after == 0 {
            before += usize::from(library.asserts(
                new.file,
                &lost_calls,
                if is_bare { Reach::Anywhere } else { Reach::SameFile },
            )?);
        }
        let gains_a_check = new.body.fallible_calls > old.body.fallible_calls;
        if after >= before || gains_a_check && after + new.body.fallible_calls >= before + old.body.fallible_calls {
            return Ok(None);
        }
        let mut kept: Bag = new.body.assertions.iter().map(|assertion| bag::digest(&assertion.tokens)).collect();
        let dropped = old.body.assertions.iter().filter(|assertion| !kept.take(bag::digest(&assertion.tokens)));
        let excused =
            dropped.filter(|assertion| self.has_moved(assertion) || gone.is_named_in(&assertion.tokens)).count();
        let became_table = after > 0 && new.body.is_table && !old.body.is_table;
        let unchanged = |names: &[&'_ str]| -> Vec<String> {
            names.iter().filter(|name| self.helpers[1].count(new, name).is_none()).map(|&name| name.into()).collect()
        };
        let asserts = |names: &[String]| {
            library.asserts(new.file, &names.iter().map(String::as_str).collect_vec(), Reach::Anywhere)
        };
        let unknown = unchanged(&gained_calls);
        if after + excused >= before || became_table || asserts(&unknown)? {
            return Ok(None);
        }
        // A call that it gained may assert in a way that cannot be seen from here.
        let may_fail = after > 0 || gains_a_check || !unknown.is_empty() || asserts(&new.body.calls)?;
        let weakness = if may_fail { Weakness::FewerAssertions } else { Weakness::Emptied };
        Ok(Some(Weakened { assertions: [before, after], ..weakened(weakness, old, new, new.file.location(new.line)) }))
    }
}

fn mark(body: &Body, effect: Effect) -> Option<Mark> {
    body.marks.iter().copied().find(|mark| mark.effect == effect)
}

fn values(body: &Body) -> impl Iterator<Item = u64> {
    body.tokens.iter().filter(|token| token.class == Class::Literal).map(|token| token.id).unique()
}

/// What one body calls and the other does not.
fn calls_beyond<'a>(body: &'a Body, other: &Body) -> Vec<&'a str> {
    let others: FxHashSet<_> = other.callees().collect();
    body.callees().filter(|name| !others.contains(name)).unique().collect()
}

fn marked(old: Item, new: Item, mark: Mark) -> Weakened {
    let weakness = if mark.effect == Effect::Focuses { Weakness::Focused } else { Weakness::Skipped };
    Weakened {
        is_doubtful: mark.effect == Effect::MaySkip,
        ..weakened(weakness, old, new, new.file.location(mark.line))
    }
}

fn weakened(weakness: Weakness, old: Item, new: Item, location: Location) -> Weakened {
    let origin =
        [&*old.file.path].into_iter().chain(old.scope.iter().chain([&old.name]).map(String::as_str)).join("\n");
    let (name, package) = (new.name.clone(), new.file.package.clone());
    Weakened { weakness, name, origin, package, location, is_doubtful: false, assertions: [0, 0] }
}
