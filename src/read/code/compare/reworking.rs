//! A range that reworks many tests, as a move to another API or framework does, or reworks code and tests together.
//!
//! There, a count of assertions or a matcher's name seldom shows that a test checks less. So such a sign stands only
//! where the loss is all that happens to the test.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::loosening::Loosening;
use super::matching::{FunctionInFile, FunctionPairs};
use super::multiset::{self, Multiset};
use super::tests::{WeakenedTest, Weakness, WeaknessDetail, dropped_assertions, origin};
use super::turnover::TokenTurnover;
use crate::read::code::changed::ChangedFile;

/// A package's tests are reworked if so many of them are edited with no sign of weakness.
const MIN_REWORKED_TESTS: usize = 5;
/// Production code is reworked if it loses so many tokens.
const MIN_REWORKED_TOKENS: usize = 40;
/// An edit that only drops an assertion brings no more tokens than this.
const MAX_BROUGHT_TOKENS: usize = 3;
/// A lost test is compared with no more tests of its file than this.
const MAX_NEIGHBOURS: usize = 200;

/// Leaves out the weaknesses that may be no more than side effects of the reworking.
pub fn without_side_effects(mut found: Vec<WeakenedTest>, tests: &FunctionPairs) -> Vec<WeakenedTest> {
    if found.is_empty() {
        return found;
    }
    let edited = tests.pairs.iter().filter(|(old, new)| old.body.tokens != new.body.tokens);
    let edited: FxHashMap<String, _> = edited.map(|&(old, new)| (origin(old), (old, new))).collect();
    let weakened: FxHashSet<&str> = found.iter().map(|test| test.origin.as_str()).collect();
    let sound = edited.iter().filter(|(origin, _)| !weakened.contains(origin.as_str()));
    let sound_edits = sound.counts_by(|(_, (_, new))| new.file.package.as_str());
    let reworked_files: FxHashSet<&str> = edited.values().map(|(_, new)| &*new.file.path).collect();
    let new_tests = tests.gained.iter().counts_by(|new| &*new.file.path);
    let lost_tests = tests.lost.iter().counts_by(|old| &*old.file.path);
    let gone: FxHashSet<String> = tests.lost.iter().map(|&old| origin(old)).collect();

    found.retain(|test| {
        if sound_edits.get(test.package.as_str()).is_none_or(|&count| count < MIN_REWORKED_TESTS) {
            return true;
        }
        match test.weakness {
            Weakness::FewerAssertions => edited.get(&test.origin).is_some_and(|&(old, new)| only_loses(old, new)),
            Weakness::Loosened
                if matches!(test.detail, WeaknessDetail::Loosened(Loosening::AnyValue | Loosening::Part)) =>
            {
                edited.get(&test.origin).is_some_and(|(old, new)| dropped_assertions(&old.body, &new.body).len() <= 1)
            }
            Weakness::Removed if gone.contains(&test.origin) => {
                let path = test.location.path.as_str();
                new_tests.get(path) < lost_tests.get(path) || !reworked_files.contains(path)
            }
            _ => true,
        }
    });
    found
}

/// Marks the tests that are gone, if the range reworks the code and writes or edits at least as many others.
/// Most such tests went with something that the code no longer has.
pub fn mark_losses_to_reworked_code(found: &mut [WeakenedTest], tests: &FunctionPairs, files: &[ChangedFile]) {
    let is_gone = |test: &&mut WeakenedTest| test.weakness == Weakness::Removed && test.location.line.is_none();
    let gone = found.iter_mut().filter(is_gone).collect_vec();
    let edited = tests.pairs.iter().filter(|(old, new)| old.body.tokens != new.body.tokens);
    if gone.is_empty() || gone.len() > tests.gained.len() + edited.count() {
        return;
    }
    let lost_tokens: usize = TokenTurnover::by_package(files).values().map(|tokens| tokens.lost).sum();
    for test in gone {
        test.goes_with_reworked_code = lost_tokens >= MIN_REWORKED_TOKENS;
    }
}

/// Leaves out the lost tests that others stand in for. `sound` are the new tests that can fail.
pub fn without_replaced<'a>(
    mut lost: Vec<FunctionInFile<'a>>,
    sound: &[FunctionInFile<'a>],
    tests: &FunctionPairs<'a>,
    files: &[ChangedFile],
) -> Vec<FunctionInFile<'a>> {
    if lost.is_empty() {
        return lost;
    }
    // With no change to the code, a test that gives way to several new ones can hide no failure of that change.
    if !files.iter().any(ChangedFile::changes_production) && sound.len() > lost.len() {
        return Vec::new();
    }
    let by_file = tests.pairs.iter().into_group_map_by(|(old, _)| &old.file.path);
    lost.retain(|old| {
        let neighbours = by_file.get(&old.file.path).map_or(&[][..], Vec::as_slice);
        let is_suite = neighbours
            .iter()
            .take(MAX_NEIGHBOURS)
            .any(|(inner, _)| (old.line + 1..old.body.last_line).contains(&inner.line));
        let takes_over = |(before, after): &&(FunctionInFile, FunctionInFile)| {
            before.body.tokens != after.body.tokens && old.body.is_kept_in(&after.body)
        };
        !is_suite
            && (old.body.assertions.is_empty()
                || neighbours.len() > MAX_NEIGHBOURS
                || !neighbours.iter().any(takes_over))
    });
    lost
}

fn only_loses(old: FunctionInFile, new: FunctionInFile) -> bool {
    let brought = Multiset::from_iter(multiset::ids(&new.body.tokens)).without(multiset::ids(&old.body.tokens));
    brought.into_things().count() <= MAX_BROUGHT_TOKENS
}
