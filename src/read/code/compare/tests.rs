//! What became of each test case of the base.

use std::cell::OnceCell;

use itertools::Itertools;
use rustc_hash::FxHashSet;
use strum::IntoStaticStr;

use super::commented::CommentedTests;
use super::functions::RemovedCode;
use super::helpers::HelperAssertions;
use super::hollow::HollowTest;
use super::loosening::{self, Loosening};
use super::matching::{FunctionInFile, FunctionPairs};
use super::merges::MergedTests;
use super::multiset::{self, Multiset};
use super::replaced::{Replacement, ReplacementFinder};
use super::skips::{self, HelperSkips};
use super::withdrawn::WithdrawnBehaviour;
use super::{edits, items, reworking, rewrites, upkeep};
use crate::languages::Collection;
use crate::model::error::Result;
use crate::model::finding::Location;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{self, Assertion, Body, Demand, MarkEffect, SkipMark};
use crate::read::code::test_code::{HelperSearchArea, TestCodeIndex};
use crate::read::input::AuditInput;

/// A test of one name that goes from so many files may be boilerplate.
const MIN_BOILERPLATE_COPIES: usize = 8;
/// Each search for a copy of a lost test reads the test's whole file.
const MAX_COPY_SEARCHES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum Weakness {
    Skipped,
    Focused,
    Emptied,
    Removed,
    FewerAssertions,
    Loosened,
    CaseRemoved,
    Guarded,
    SubjectReplaced,
}

impl Weakness {
    /// Whether it is harmless if the old version of the test passes on the new code.
    pub fn is_cleared_by_a_pass(self) -> bool {
        matches!(self, Self::Loosened | Self::CaseRemoved)
    }
}

/// What a report can say of a weakness, beyond its kind.
#[derive(Clone, Debug, Default)]
pub enum WeaknessDetail {
    #[default]
    None,
    /// A later test of the same name hides the test.
    Namesake,
    /// The test's text is still there, as a comment.
    CommentedOut,
    Loosened(Loosening),
    DroppedRows(usize),
    MarkedRow,
    EarlyExit,
    Replaced(Replacement),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum WeakenedItem {
    Test,
    /// A helper that tests share.
    Helper,
    /// A table of cases that lies outside any test.
    Table,
    /// A whole test file, whose tests could not be read.
    File,
}

#[derive(Debug)]
pub struct WeakenedTest {
    pub weakness: Weakness,
    pub name: String,
    /// The test's file and scope at the base, which no later move changes.
    pub origin: String,
    pub package: String,
    /// Where the skip or focus is, if that is the weakness. Only a file, if the test is gone.
    pub location: Location,
    /// The skip has a condition that may never hold, or the removed test was skipped already,
    /// may have gone with its code, or may still be collected, or the emptied helper returns a value.
    pub is_doubtful: bool,
    /// The range reworks the code and its tests together, so the loss is more likely meant than not.
    pub goes_with_reworked_code: bool,
    pub item: WeakenedItem,
    /// How many assertions the test has at the base, and at the head.
    pub assertions: [usize; 2],
    pub detail: WeaknessDetail,
}

impl WeakenedTest {
    /// A sure weakness of a test case, with no detail.
    pub(super) fn new(weakness: Weakness, name: &str, origin: String, file: &ChangedFile, location: Location) -> Self {
        Self {
            weakness,
            name: name.into(),
            origin,
            package: file.package.clone(),
            location,
            is_doubtful: false,
            goes_with_reworked_code: false,
            item: WeakenedItem::Test,
            assertions: [0, 0],
            detail: WeaknessDetail::None,
        }
    }
}

pub struct TestComparison<'a> {
    input: AuditInput<'a>,
    files: &'a [ChangedFile],
    matching: FunctionPairs<'a>,
    helpers: [HelperAssertions<'a>; 2],
    helper_skips: [HelperSkips<'a>; 2],
    /// The helpers of the base and of the head, in files that hold no tests.
    shared_helpers: [Vec<FunctionInFile<'a>>; 2],
    merges: MergedTests,
    drops_a_warning: OnceCell<bool>,
    helper_drops_assertion: OnceCell<bool>,
    withdrawn: OnceCell<WithdrawnBehaviour>,
}

impl<'a> TestComparison<'a> {
    pub fn new(input: AuditInput<'a>, files: &'a [ChangedFile]) -> Self {
        let [old, new] = items(files, |outline| &outline.tests);
        let matching = FunctionPairs::of_tests(old, new);
        let mut shared_helpers = items(files, |outline| &outline.helpers);
        let helpers = shared_helpers.each_ref().map(|helpers| HelperAssertions::new(helpers));
        let helper_skips = shared_helpers.each_ref().map(|helpers| HelperSkips::new(helpers));
        for side in &mut shared_helpers {
            side.retain(|helper| helper.file.old.outline.tests.is_empty());
        }
        Self {
            input,
            files,
            merges: MergedTests::new(files, &matching),
            helpers,
            helper_skips,
            shared_helpers,
            matching,
            drops_a_warning: OnceCell::new(),
            helper_drops_assertion: OnceCell::new(),
            withdrawn: OnceCell::new(),
        }
    }

    pub fn new_tests(&self) -> impl Iterator<Item = FunctionInFile<'a>> {
        let is_old = self.merges.old_tables(&self.matching.lost);
        self.matching.gained.iter().copied().filter(move |new| !is_old(&new.body))
    }

    pub fn weakened(
        &self,
        removed_code: &RemovedCode,
        hollow: &[HollowTest],
        test_code: &TestCodeIndex,
    ) -> Result<Vec<WeakenedTest>> {
        let replacements = ReplacementFinder::new(self.files, test_code);
        let mut found = Vec::new();
        for &(old, new) in &self.matching.pairs {
            if let Some(uncollected) = uncollected(old, new, self.files) {
                found.push(uncollected);
                continue;
            }
            let gained_mark = |effect| gained_mark(old, new, effect);
            let keeps_assertions = |_: &SkipMark| {
                let kept: FxHashSet<_> = new.body.assertions.iter().collect();
                !old.body.assertions.is_empty() && old.body.assertions.iter().all(|one| kept.contains(one))
            };
            let inversion = gained_mark(MarkEffect::Inverts).filter(keeps_assertions);
            let was_skipped = mark(&old.body, MarkEffect::Skips).is_some();
            found.extend(gained_mark(MarkEffect::Focuses).map(|mark| marked(old, new, mark)));
            if was_skipped {
                continue;
            }
            let mut skip = gained_mark(MarkEffect::Skips).or(inversion).or(gained_mark(MarkEffect::MaySkip));
            if skip.is_none() {
                skip = self.gained_helper_skip(old, new, test_code)?;
            }
            skip.take_if(|mark| {
                mark.effect == MarkEffect::MaySkip && upkeep::follows_its_code(new, mark.line, self.files)
            });
            found.extend(skip.map(|mark| marked(old, new, mark)));
            if skip.is_none_or(|mark| mark.effect != MarkEffect::Skips) {
                found.extend(self.lost_assertions(old, new, removed_code, test_code)?);
                if skip.is_none() {
                    found.extend(edits::weakened_by_edit(old, new, &self.merges, &replacements)?);
                }
            }
        }
        let has_focus = |test: &&FunctionInFile| mark(&test.body, MarkEffect::Focuses).is_some();
        let old_tests = self.matching.pairs.iter().map(|(old, _)| old).chain(&self.matching.lost);
        let focused_files: FxHashSet<_> = old_tests.filter(has_focus).map(|old| &old.file.path).collect();
        for &new in self.matching.gained.iter().filter(|new| !focused_files.contains(&new.file.path)) {
            found.extend(mark(&new.body, MarkEffect::Focuses).map(|mark| marked(new, new, mark)));
        }
        found.extend(self.lost_tests(removed_code, hollow));
        found = reworking::without_side_effects(found, &self.matching);
        reworking::mark_losses_to_reworked_code(&mut found, &self.matching, self.files);
        found.extend(self.weakened_helpers(removed_code, test_code)?);
        found.extend(edits::with_lost_rows(self.files, &self.matching, removed_code));
        let replaced = edits::replaced_for_whole_files(&replacements, &found)?;
        found.extend(replaced);
        edits::excuse_reverts(found, self.files, test_code.input())
    }

    fn withdrawn(&self) -> &WithdrawnBehaviour {
        self.withdrawn.get_or_init(|| WithdrawnBehaviour::read(self.input, self.files))
    }

    /// The tests that are gone with no successor, and those whose successor is looser.
    fn lost_tests(&self, removed_code: &RemovedCode, hollow: &[HollowTest]) -> Vec<WeakenedTest> {
        let mut lost = self.matching.lost.clone();
        lost.retain(|&old| !self.merges.has_merged(&old.body) && !removed_code.was_tested_by(old));
        lost.retain(|&old| !upkeep::could_not_fail(&old.body));
        let commented = CommentedTests::find(&lost);
        lost.retain(|&old| commented.line_of(old).is_some() || !self.withdrawn().was_tested_by(old));
        if lost.len() <= MAX_COPY_SEARCHES {
            lost.retain(|&old| !upkeep::has_copy(old));
        }
        let mut sound = self.matching.gained.clone();
        sound.retain(|&new| !hollow.iter().any(|test| test.is(new)));
        let mut lost = reworking::without_replaced(lost, &sound, &self.matching, self.files);
        lost.retain(|&old| mark(&old.body, MarkEffect::Skips).is_none());
        let successors = rewrites::successors(&lost, &sound);
        let succeeded: FxHashSet<_> = successors.iter().map(|(old, _)| (&old.file.path, old.bytes.start)).collect();
        let namesakes = lost.iter().counts_by(|old| old.function.name.as_str());
        let mut found = Vec::new();
        for &old in lost.iter().filter(|old| !succeeded.contains(&(&old.file.path, old.bytes.start))) {
            // What every file had, and every file loses, is a convention of the suite and tests no code.
            let is_boilerplate = namesakes[old.name.as_str()] >= MIN_BOILERPLATE_COPIES
                && !old.file.is_deleted
                && !calls_changed_code(old, removed_code);
            if is_boilerplate || self.merges.is_rewritten_as_new_tests(&old.body) && hollow.is_empty() {
                continue;
            }
            let mut removed = weakened(Weakness::Removed, old, old, Location::file(&old.file.path));
            if let Some(line) = commented.line_of(old) {
                removed.location = old.file.location(line);
                removed.detail = WeaknessDetail::CommentedOut;
            }
            let never_ran = mark(&old.body, MarkEffect::Hides).is_some();
            let is_doubtful = never_ran
                || self.withdrawn().is_breaking
                || self.withdrawn().is_announced && removed_code.shrinks(&old.file.package)
                || removed_code.may_have_been_tested_by(old)
                || self.merges.may_have_merged(&old.body);
            found.push(WeakenedTest { is_doubtful, ..removed });
        }
        found.extend(successors.into_iter().filter_map(|(old, new)| edits::loosened(old, new, &self.merges)));
        found
    }

    /// A skip that a test gets from a helper, and did not have at the base.
    fn gained_helper_skip(
        &self,
        old: FunctionInFile,
        new: FunctionInFile,
        test_code: &TestCodeIndex,
    ) -> Result<Option<SkipMark>> {
        let [base_skips, head_skips] = &self.helper_skips;
        let old_calls: FxHashSet<_> = old.body.callees().collect();
        let mut after = None;
        for name in new.body.callees().unique() {
            let skip = match (old_calls.contains(name), head_skips.of(new, name)) {
                // The base's helper is not among the changes, so nothing shows that it did not skip.
                (true, _) if base_skips.of(old, name).is_none() => None,
                (true, skip) => skip.flatten(),
                (false, Some(skip)) => skip,
                (false, None) => test_code.skip_in(new.file, &new.body, name)?,
            };
            after = after.max(skips::as_called_by(new, name, skip));
        }
        let Some(effect) = after else { return Ok(None) };
        let mut before = base_skips.through_calls(old).max(old.body.skip().map(|mark| mark.effect));
        for name in calls_beyond(&old.body, &new.body) {
            before = before.max(test_code.skip_in(new.file, &old.body, name)?);
        }
        Ok(if after > before { Some(SkipMark { effect, line: new.line }) } else { None })
    }

    /// The shared helpers that now skip, or assert nothing any more. The tests that call them were not read.
    fn weakened_helpers(&self, removed_code: &RemovedCode, test_code: &TestCodeIndex) -> Result<Vec<WeakenedTest>> {
        let [old, new] = self.shared_helpers.clone();
        let namesakes = new.iter().counts_by(|helper| (&helper.file.path, helper.function.name.as_str()));
        let mut found = Vec::new();
        for (old, new) in FunctionPairs::new(old, new).pairs.into_iter().filter(|(old, new)| old.name == new.name) {
            // What a helper hands to an overloaded one says nothing of what is checked there.
            let is_overloaded = |name| namesakes.get(&(&new.file.path, name)).is_some_and(|&count| count > 1);
            let calls_overload = new.body.callees().any(is_overloaded);
            let loosened = if calls_overload { None } else { edits::loosened(old, new, &self.merges) };
            found.extend(loosened.map(|loosened| WeakenedTest { item: WeakenedItem::Helper, ..loosened }));
            let had_skip = old.body.skip().is_some() || self.helper_skips[0].through_calls(old).is_some();
            if !had_skip
                && let Some(skip) = new.body.skip()
                && !upkeep::follows_its_code(new, skip.line, self.files)
            {
                found.push(WeakenedTest { is_doubtful: true, item: WeakenedItem::Helper, ..marked(old, new, skip) });
                continue;
            }
            let is_assertion = syntax::is_assertion_name(&new.name, &test_code.policy().code);
            // Any other helper that returns a value is there to make that value.
            if !is_assertion
                && (new.body.returns_value || old.body.assertions.is_empty() && !only_drops_calls(&old.body, &new.body))
            {
                continue;
            }
            let lost = self.lost_assertions(old, new, removed_code, test_code)?;
            if let Some(emptied) = lost.filter(|lost| lost.weakness == Weakness::Emptied) {
                // It may hand its verdict to the caller now, or may only have checked its own set-up.
                let is_doubtful = new.body.returns_value || !is_assertion;
                found.push(WeakenedTest { is_doubtful, item: WeakenedItem::Helper, ..emptied });
            }
        }
        Ok(found)
    }

    fn lost_assertions(
        &self,
        old: FunctionInFile,
        new: FunctionInFile,
        removed_code: &RemovedCode,
        test_code: &TestCodeIndex,
    ) -> Result<Option<WeakenedTest>> {
        let [mut before, after] = [self.helpers[0].assertions(old), self.helpers[1].assertions(new)];
        if before == 0 && after == 0 {
            // It may have asserted only through a helper that the range leaves alone.
            let reach = if new.body.calls.is_empty() { HelperSearchArea::Anywhere } else { HelperSearchArea::SameFile };
            before = test_code.asserts(new.file, calls_beyond(&old.body, &new.body), reach)?.into();
        }
        let gained_checks = new.body.fallible_calls.saturating_sub(old.body.fallible_calls);
        let dropped = dropped_assertions(&old.body, &new.body);
        if after.saturating_add(gained_checks) >= before || self.is_rewritten(old, new, before - after) {
            return Ok(None);
        }
        let keeps_own_checks = match dropped.is_empty() {
            true => old.body.calls.len() <= new.body.calls.len() && calls_beyond(&old.body, &new.body).next().is_none(),
            false => after > 0 && upkeep::is_reworked(&dropped, &old.body, &new.body),
        };
        let find_in_helpers = || self.has_helper_that_drops_assertion(removed_code);
        if keeps_own_checks && !*self.helper_drops_assertion.get_or_init(find_in_helpers) {
            return Ok(None);
        }
        let restated = loosening::restated_claims(&old.body, &new.body);
        let is_excused =
            |one: &Assertion| restated.contains(&one.claim.id) || self.is_excused(one, old, new, removed_code);
        let excused = dropped.iter().filter(|one| is_excused(one)).count();
        let became_table = after > 0 && new.body.is_table && !old.body.is_table;
        if after.saturating_add(gained_checks + excused) >= before || became_table {
            return Ok(None);
        }
        let is_unknown =
            |name: &&str| self.helpers[1].count(new, name).is_none() && !removed_code.is_still_defined(name);
        let unknown = calls_beyond(&new.body, &old.body).filter(is_unknown).collect_vec();
        if test_code.asserts(new.file, unknown.iter().copied(), HelperSearchArea::Anywhere)? {
            return Ok(None);
        }
        // A call that it gained may assert in a way that cannot be seen from here.
        let may_fail = after > 0
            || gained_checks > 0
            || !unknown.is_empty()
            || test_code.asserts(new.file, new.body.callees(), HelperSearchArea::Anywhere)?;
        let weakness = if may_fail { Weakness::FewerAssertions } else { Weakness::Emptied };
        let only_expected_warnings = !dropped.is_empty() && dropped.iter().all(|one| one.claim.demand == Demand::Warns);
        Ok(Some(WeakenedTest {
            assertions: [before, after],
            is_doubtful: only_expected_warnings && upkeep::calls_the_same(&old.body, &new.body),
            ..weakened(weakness, old, new, new.file.location(new.line))
        }))
    }

    /// Whether some helper checks less than it did, and does not only make its checks in another way.
    fn has_helper_that_drops_assertion(&self, removed_code: &RemovedCode) -> bool {
        let [old, new] = items(self.files, |outline| &outline.helpers);
        FunctionPairs::new(old, new).pairs.into_iter().any(|(old, new)| {
            let dropped = dropped_assertions(&old.body, &new.body);
            let is_missed = |assertion: &&Assertion| !self.is_excused(assertion, old, new, removed_code);
            self.helpers[1].assertions(new) < self.helpers[0].assertions(old)
                && !upkeep::is_reworked(&dropped, &old.body, &new.body)
                && (dropped.iter().any(is_missed) || only_drops_calls(&old.body, &new.body))
        })
    }

    /// Whether an assertion that a test drops is no loss.
    fn is_excused(
        &self,
        dropped: &Assertion,
        old: FunctionInFile,
        new: FunctionInFile,
        removed_code: &RemovedCode,
    ) -> bool {
        if dropped.claim.demand == Demand::Warns && upkeep::calls_the_same(&old.body, &new.body) {
            return *self.drops_a_warning.get_or_init(|| upkeep::drops_a_warning(self.files));
        }
        self.merges.has_moved(dropped)
            || self.merges.is_restated_in_new_test(dropped)
            || removed_code.is_named_in(&dropped.tokens)
            || removed_code.is_call_renamed(dropped, &new.body)
            || self.withdrawn().was_checked_by(dropped, old)
            || upkeep::is_not_missed(dropped, old, new)
    }

    /// Whether a test has a new name, and asserts something new or is split into new tests that make up its loss.
    fn is_rewritten(&self, old: FunctionInFile, new: FunctionInFile, lost: usize) -> bool {
        if old.name == new.name || new.body.assertions.is_empty() {
            return false;
        }
        let siblings = self.matching.gained.iter().filter(|test| test.file.path == new.file.path);
        upkeep::gains_assertion(&old.body, &new.body)
            || siblings.map(|test| test.body.assertions.len()).sum::<usize>() >= lost
    }
}

pub(super) fn dropped_assertions<'a>(old: &'a Body, new: &Body) -> Vec<&'a Assertion> {
    let mut kept: Multiset = new.assertions.iter().map(|assertion| multiset::digest(&assertion.tokens)).collect();
    old.assertions.iter().filter(|assertion| !kept.take(multiset::digest(&assertion.tokens))).collect()
}

fn only_drops_calls(old: &Body, new: &Body) -> bool {
    new.calls.len() < old.calls.len() && calls_beyond(new, old).next().is_none()
}

fn calls_changed_code(test: FunctionInFile, removed_code: &RemovedCode) -> bool {
    test.body.calls.iter().any(|name| removed_code.is_still_defined(name))
}

fn mark(body: &Body, effect: MarkEffect) -> Option<SkipMark> {
    body.marks.iter().copied().find(|mark| mark.effect == effect)
}

fn gained_mark(old: FunctionInFile, new: FunctionInFile, effect: MarkEffect) -> Option<SkipMark> {
    if mark(&old.body, effect).is_some() { None } else { mark(&new.body, effect) }
}

/// A test that is still written down, where its runner no longer finds it.
fn uncollected(old: FunctionInFile, new: FunctionInFile, files: &[ChangedFile]) -> Option<WeakenedTest> {
    let is_doubtful = match [old, new].map(|test| test.file.collection()) {
        _ if gained_mark(old, new, MarkEffect::Hides).is_some() => false,
        // An abstract class runs through those that inherit it, whatever its file is called.
        _ if [old.file.old.text.as_str(), &new.file.new.text].iter().all(|text| text.contains("abstract class ")) => {
            return None;
        }
        // A class may have moved to where others inherit it.
        [Collection::Always, Collection::Seldom] => !old.file.is_deleted || new.scope != old.scope,
        [Collection::Always, Collection::Often]
            if old.file.is_deleted && new.file.is_added && !upkeep::is_loaded_suite(new, files) =>
        {
            true
        }
        _ => return None,
    };
    let mut removed = weakened(Weakness::Removed, old, new, new.file.location(new.body.hidden_by.unwrap_or(new.line)));
    if new.body.hidden_by.is_some() {
        removed.detail = WeaknessDetail::Namesake;
    }
    Some(WeakenedTest { is_doubtful: is_doubtful || mark(&old.body, MarkEffect::Skips).is_some(), ..removed })
}

/// What one body calls and the other does not.
fn calls_beyond<'a>(body: &'a Body, other: &'a Body) -> impl Iterator<Item = &'a str> {
    let others: FxHashSet<_> = other.callees().collect();
    body.callees().filter(move |name| !others.contains(name))
}

fn marked(old: FunctionInFile, new: FunctionInFile, mark: SkipMark) -> WeakenedTest {
    let weakness = if mark.effect == MarkEffect::Focuses { Weakness::Focused } else { Weakness::Skipped };
    WeakenedTest {
        is_doubtful: mark.effect == MarkEffect::MaySkip,
        ..weakened(weakness, old, new, new.file.location(mark.line))
    }
}

pub(super) fn origin(old: FunctionInFile) -> String {
    [&*old.file.path].into_iter().chain(old.scope.iter().chain([&old.name]).map(String::as_str)).join("\n")
}

pub(super) fn weakened(
    weakness: Weakness,
    old: FunctionInFile,
    new: FunctionInFile,
    location: Location,
) -> WeakenedTest {
    WeakenedTest::new(weakness, &new.name, origin(old), new.file, location)
}
