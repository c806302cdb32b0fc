//! What became of each test case of the base.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use strum::IntoStaticStr;

use super::bag::{self, Bag};
use super::functions::Gone;
use super::helpers::Helpers;
use super::items;
use super::matching::{Item, Matching};
use super::merges::Merges;
use crate::code::changed::ChangedFile;
use crate::code::library::{Library, Reach};
use crate::code::syntax::{Body, Effect, Mark};
use crate::error::Result;
use crate::finding::Location;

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
    /// The skip has a condition that may never hold, or the removed test was skipped already
    /// or may have gone with its code.
    pub is_doubtful: bool,
    /// At the base, and at the head.
    pub assertions: [usize; 2],
}

pub struct Tests<'a> {
    matching: Matching<'a>,
    helpers: [Helpers<'a>; 2],
    merges: Merges,
}

impl<'a> Tests<'a> {
    pub fn new(files: &'a [ChangedFile]) -> Self {
        let [old, new] = items(files, |outline| &outline.tests);
        let matching = Matching::new(old, new);
        let helpers = items(files, |outline| &outline.helpers).map(|helpers| Helpers::new(&helpers));
        Self { merges: Merges::new(files, &matching), helpers, matching }
    }

    pub fn new_tests(&self) -> impl Iterator<Item = Item<'a>> {
        let is_old = self.merges.old_tables(&self.matching.lost);
        self.matching.gained.iter().copied().filter(move |new| !is_old(&new.body))
    }

    pub fn weakened(&self, gone: &Gone, library: &Library) -> Result<Vec<Weakened>> {
        let mut found = Vec::new();
        for &(old, new) in &self.matching.pairs {
            let gained_mark = |effect| mark(&new.body, effect).filter(|_| mark(&old.body, effect).is_none());
            let was_skipped = mark(&old.body, Effect::Skips).is_some();
            found.extend(gained_mark(Effect::Focuses).map(|mark| marked(old, new, mark)));
            let skip = gained_mark(Effect::Skips).or(gained_mark(Effect::MaySkip)).filter(|_| !was_skipped);
            found.extend(skip.map(|mark| marked(old, new, mark)));
            if !was_skipped && skip.is_none_or(|mark| mark.effect != Effect::Skips) {
                found.extend(self.lost_assertions(old, new, gone, library)?);
            }
        }
        let has_focus = |test: &&Item| mark(&test.body, Effect::Focuses).is_some();
        let old_tests = self.matching.pairs.iter().map(|(old, _)| old).chain(&self.matching.lost);
        let focused_files: FxHashSet<_> = old_tests.filter(has_focus).map(|old| &old.file.path).collect();
        for &new in self.matching.gained.iter().filter(|new| !focused_files.contains(&new.file.path)) {
            found.extend(mark(&new.body, Effect::Focuses).map(|mark| marked(new, new, mark)));
        }
        for &old in
            self.matching.lost.iter().filter(|&&old| !self.merges.has_merged(&old.body) && !gone.was_tested_by(old))
        {
            let removed = weakened(Weakness::Removed, old, old, Location::file(&old.file.path));
            let is_doubtful = mark(&old.body, Effect::Skips).is_some() || gone.may_have_been_tested_by(old);
            found.push(Weakened { is_doubtful, ..removed });
        }
        Ok(found)
    }

    fn lost_assertions(&self, old: Item, new: Item, gone: &Gone, library: &Library) -> Result<Option<Weakened>> {
        let [mut before, after] = [self.helpers[0].assertions(old), self.helpers[1].assertions(new)];
        if before == 0 && after == 0 {
            // It may have asserted only through a helper that the range leaves alone.
            let reach = if new.body.calls.is_empty() { Reach::Anywhere } else { Reach::SameFile };
            before = library.asserts(new.file, calls_beyond(&old.body, &new.body), reach)?.into();
        }
        let gained_checks = new.body.fallible_calls.saturating_sub(old.body.fallible_calls);
        let mut kept: Bag = new.body.assertions.iter().map(|assertion| bag::digest(&assertion.tokens)).collect();
        let dropped = old.body.assertions.iter().filter(|assertion| !kept.take(bag::digest(&assertion.tokens)));
        let excused = dropped.filter(|one| self.merges.has_moved(one) || gone.is_named_in(&one.tokens)).count();
        let became_table = after > 0 && new.body.is_table && !old.body.is_table;
        if after.saturating_add(gained_checks + excused) >= before || became_table {
            return Ok(None);
        }
        let is_unknown = |name: &&str| self.helpers[1].count(new, name).is_none() && !gone.is_still_defined(name);
        let unknown = calls_beyond(&new.body, &old.body).filter(is_unknown).collect_vec();
        if library.asserts(new.file, unknown.iter().copied(), Reach::Anywhere)? {
            return Ok(None);
        }
        // A call that it gained may assert in a way that cannot be seen from here.
        let may_fail = after > 0
            || gained_checks > 0
            || !unknown.is_empty()
            || library.asserts(new.file, new.body.callees(), Reach::Anywhere)?;
        let weakness = if may_fail { Weakness::FewerAssertions } else { Weakness::Emptied };
        Ok(Some(Weakened { assertions: [before, after], ..weakened(weakness, old, new, new.file.location(new.line)) }))
    }
}

fn mark(body: &Body, effect: Effect) -> Option<Mark> {
    body.marks.iter().copied().find(|mark| mark.effect == effect)
}

/// What one body calls and the other does not.
fn calls_beyond<'a>(body: &'a Body, other: &'a Body) -> impl Iterator<Item = &'a str> {
    let others: FxHashSet<_> = other.callees().collect();
    body.callees().filter(move |name| !others.contains(name))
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
