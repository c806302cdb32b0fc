//! The ways in which a test that keeps its assertions can still check less, each as a `WeakenedTest`.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::functions::RemovedCode;
use super::matching::{FunctionInFile, FunctionPairs};
use super::merges::MergedTests;
use super::replaced::{Replacement, ReplacementFinder};
use super::rows::{self, LostRows};
use super::tests::{WeakenedItem, WeakenedTest, Weakness, WeaknessDetail, weakened};
use super::{guarded, loosening};
use crate::model::error::Result;
use crate::read::code::changed::ChangedFile;
use crate::read::code::reverts::{self, RevertEvidence};
use crate::read::code::syntax::Outline;
use crate::read::input::AuditInput;

/// The gravest way in which an edit weakens a test, if it does.
pub fn weakened_by_edit(
    old: FunctionInFile,
    new: FunctionInFile,
    merges: &MergedTests,
    replacements: &ReplacementFinder,
) -> Result<Option<WeakenedTest>> {
    // A claim may differ in a type argument that the grammar is not shown.
    if old.body.tokens == new.body.tokens && claim_ids(old).eq(claim_ids(new)) {
        return Ok(None);
    }
    if let Some(replacement) = replacements.gained(old, new, [&old.file.old.outline, &new.file.new.outline])? {
        return Ok(Some(replaced(old, new, replacement)));
    }
    if let Some(guard) = guarded::gained_guard(&old.body, &new.body) {
        let detail = if guard.is_exit { WeaknessDetail::EarlyExit } else { WeaknessDetail::None };
        return Ok(Some(WeakenedTest {
            detail,
            ..weakened(Weakness::Guarded, old, new, new.file.location(guard.line))
        }));
    }
    Ok(loosened(old, new, merges))
}

fn claim_ids(test: FunctionInFile) -> impl Iterator<Item = u64> {
    test.function.body.assertions.iter().map(|assertion| assertion.claim.id)
}

pub fn loosened(old: FunctionInFile, new: FunctionInFile, merges: &MergedTests) -> Option<WeakenedTest> {
    let (line, how) = loosening::loosened(&old.body, &new.body, |assertion| merges.has_moved(assertion))?;
    let test = weakened(Weakness::Loosened, old, new, new.file.location(line));
    Some(WeakenedTest { detail: WeaknessDetail::Loosened(how), ..test })
}

fn replaced(old: FunctionInFile, new: FunctionInFile, replacement: Replacement) -> WeakenedTest {
    let test = weakened(Weakness::SubjectReplaced, old, new, new.file.location(replacement.line));
    WeakenedTest { detail: WeaknessDetail::Replaced(replacement), ..test }
}

/// The tests whose own text need not change, because a copy or a stub outside them now answers them.
pub fn replaced_for_whole_files(replacements: &ReplacementFinder, known: &[WeakenedTest]) -> Result<Vec<WeakenedTest>> {
    let mut found = Vec::new();
    for file in replacements.files {
        if let Some(outlines) = replacements.outlines_of_suspect(file) {
            found.extend(replaced_in(file, &outlines, replacements)?);
        }
        for served in replacements.files_served_by(file)? {
            let outlines = replacements.whole_outlines(&served).unwrap_or_default();
            found.extend(replaced_in(&served, &outlines, replacements)?);
        }
    }
    found.retain(|test| !known.iter().any(|other| other.weakness == test.weakness && other.origin == test.origin));
    Ok(found.into_iter().unique_by(|test| test.origin.clone()).collect())
}

fn replaced_in(
    file: &ChangedFile,
    [before, after]: &[Outline; 2],
    replacements: &ReplacementFinder,
) -> Result<Vec<WeakenedTest>> {
    let old_tests: FxHashMap<_, _> = before.tests.iter().map(|test| ((&test.scope, &test.name), test)).collect();
    let mut found = Vec::new();
    for function in &after.tests {
        let Some(old) = old_tests.get(&(&function.scope, &function.name)) else { continue };
        let old = FunctionInFile { file, function: old };
        let new = FunctionInFile { file, function };
        found.extend(replacements.gained(old, new, [before, after])?.map(|stand_in| replaced(old, new, stand_in)));
    }
    Ok(found)
}

/// One entry for each test or table that loses rows, other than those of removed code.
pub fn with_lost_rows<'a>(
    files: &'a [ChangedFile],
    tests: &FunctionPairs<'a>,
    removed_code: &RemovedCode,
) -> Vec<WeakenedTest> {
    let mut found: Vec<WeakenedTest> = Vec::new();
    for mut lost in rows::lost_rows(files, tests) {
        lost.rows.retain(|row| !removed_code.is_named_in(&row.tokens));
        let test = case_removed(&lost);
        // A list of ids shrinks with its table.
        if !lost.rows.is_empty() && found.last().is_none_or(|last| last.origin != test.origin) {
            found.push(test);
        }
    }
    found
}

fn case_removed(lost: &LostRows) -> WeakenedTest {
    let location = lost.file.location(lost.line);
    let detail = if lost.are_marked { WeaknessDetail::MarkedRow } else { WeaknessDetail::DroppedRows(lost.rows.len()) };
    match lost.test {
        Some((old, new)) => WeakenedTest { detail, ..weakened(Weakness::CaseRemoved, old, new, location) },
        None => {
            let origin = format!("{}\n{}", lost.file.path, lost.name);
            let table = WeakenedTest::new(Weakness::CaseRemoved, lost.name, origin, lost.file, location);
            WeakenedTest { item: WeakenedItem::Table, detail, ..table }
        }
    }
}

/// Leaves out what a revert takes away with its code. Where the history cannot confirm the revert, that is doubtful.
pub fn excuse_reverts(found: Vec<WeakenedTest>, files: &[ChangedFile], input: AuditInput) -> Result<Vec<WeakenedTest>> {
    let mut by_path: FxHashMap<String, RevertEvidence> = FxHashMap::default();
    let mut kept = Vec::new();
    for test in found {
        let path = &test.location.path;
        if !by_path.contains_key(path) {
            let file = files.iter().find(|file| *file.path == *path);
            let evidence = file.map(|file| reverts::evidence(input, file, files)).transpose()?;
            by_path.insert(path.clone(), evidence.unwrap_or(RevertEvidence::None));
        }
        // A skip, a guard or a stub is something added, which no revert of the removed lines explains.
        let is_taken_away = matches!(
            test.weakness,
            Weakness::Removed
                | Weakness::Emptied
                | Weakness::FewerAssertions
                | Weakness::Loosened
                | Weakness::CaseRemoved
        );
        match by_path[path] {
            RevertEvidence::Confirmed if is_taken_away => {}
            RevertEvidence::Claimed if test.weakness == Weakness::Removed => {
                kept.push(WeakenedTest { is_doubtful: true, ..test })
            }
            _ => kept.push(test),
        }
    }
    Ok(kept)
}
