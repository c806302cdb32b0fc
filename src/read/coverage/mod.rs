//! What coverage reports say of the production lines that a range changes.

mod formats;
mod go_modules;
mod measure;
mod paths;
mod report;
mod stale;
mod version;

use std::path::Path;

use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

pub use self::formats::parse;
use self::paths::FileFinder;
use self::report::{CoverageReport, LineHits, ReportedFile};
use self::stale::MeasuredChange;
use self::version::MeasuredVersion;
use super::code::{changed, syntax};
use super::input::AuditInput;
use crate::git::Change;
use crate::git::lines::LineDiff;
use crate::model::error::{Error, Result, refuse};
use crate::model::finding::Location;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::text;

#[derive(Debug, Default)]
pub struct Coverage {
    /// The changed production files that a report lists.
    pub files: Vec<FileCoverage>,
}

/// The changed lines of one file. Those that count with the same listed line are one.
#[derive(Debug)]
pub struct FileCoverage {
    pub path: RepoPath,
    pub covered: usize,
    /// The changed lines that did not run, in order and quoted.
    pub uncovered: Vec<Location>,
    /// The comments and blank lines that a report lists as not run. They do not count.
    pub comments: Vec<String>,
}

/// What the reports have on one changed file.
enum FileOutcome {
    Measured(FileCoverage),
    /// The range changes no code of the file that a report would list.
    NothingToRun,
    NotListed,
    /// Every report that lists it was made for another version. This says what shows it.
    Stale(String),
}

/// What one report says of one file.
struct CoverageAccount<'a> {
    listing: &'a ReportedFile,
    report: &'a Path,
    time: Option<Timestamp>,
}

/// Measures the changed lines. None if no report was given.
pub fn read(input: AuditInput) -> Result<Option<Coverage>> {
    if input.request.coverage.is_empty() {
        return Ok(None);
    }
    let mut reports: Vec<(&Path, CoverageReport)> = Vec::new();
    for path in &input.request.coverage {
        reports.extend(formats::read(path)?.into_iter().map(|report| (path.as_path(), report)));
    }
    if input.history.base.is_none() {
        return Ok(Some(Coverage::default()));
    }
    let accounts = accounts_by_file(input, &reports)?;
    let outcomes: Vec<_> = changed::without_moves(input, &input.history.changes)
        .into_par_iter()
        .filter(|(change, role)| *role == Role::Production && change.after.is_some())
        .map(|(change, _)| match accounts.get(&change.path) {
            Some(accounts) => read_listed(input, change, accounts),
            None => read_unlisted(input, change),
        })
        .collect::<Result<_>>()?;
    if let Some(refusal) = refusal(input, &outcomes) {
        return Err(refusal);
    }
    let files = outcomes.into_iter().filter_map(|outcome| match outcome {
        FileOutcome::Measured(file) => Some(file),
        _ => None,
    });
    Ok(Some(Coverage { files: files.collect() }))
}

fn accounts_by_file<'a>(
    input: AuditInput,
    reports: &'a [(&Path, CoverageReport)],
) -> Result<FxHashMap<RepoPath, Vec<CoverageAccount<'a>>>> {
    let files = input.repo.files(input.history.head(), "")?;
    let finder = FileFinder::new(input.repo, &files, reports.iter().map(|(_, report)| report))?;
    let mut accounts: FxHashMap<_, Vec<_>> = FxHashMap::default();
    for (saved_at, report) in reports {
        for (file, listings) in finder.assign(report, saved_at) {
            let found =
                listings.into_iter().map(|listing| CoverageAccount { listing, report: saved_at, time: report.time });
            accounts.entry(file.clone()).or_default().extend(found);
        }
    }
    Ok(accounts)
}

fn read_listed(input: AuditInput, change: &Change, accounts: &[CoverageAccount]) -> Result<FileOutcome> {
    let base = changed::source_text(input, change.before)?;
    let head = changed::source_text(input, change.after)?;
    let (Some(base), Some(head)) = (base, head) else {
        input.gaps.add(&change.path, changed::too_large());
        return Ok(FileOutcome::NothingToRun);
    };
    if changed::is_generated(input, &change.path, [&base, &head]) {
        return Ok(FileOutcome::NothingToRun);
    }
    let [base, head] = [&base, &head].map(|text| MeasuredVersion::new(&change.path, text, input.policy));
    let versions = MeasuredChange { input, base, head };
    let mut listed = LineHits::new();
    let mut misfits = Vec::new();
    for CoverageAccount { listing, report, time } in accounts {
        match versions.sign_of_another_version(listing, *time)? {
            Some(sign) => {
                misfits.push(format!("{} was made for another version of {}: {sign}", report.display(), change.path))
            }
            None => listing.add_to(&mut listed, &versions.head.lines),
        }
    }
    for misfit in &misfits {
        input.gaps.add(&change.path, misfit);
    }
    if misfits.len() == accounts.len() {
        return Ok(FileOutcome::Stale(misfits.swap_remove(0)));
    }
    let MeasuredChange { base, head, .. } = &versions;
    for name in measure::unlisted_new_functions(base, head, &listed) {
        input.gaps.add(&change.path, format!("the coverage report lists no line of the new function {name}"));
    }
    Ok(FileOutcome::Measured(measure::measure(head, &listed, LineDiff::new(base.text, head.text).changed())))
}

/// A report should list a file that has code to run, if its code changes by more than losing lines.
fn read_unlisted(input: AuditInput, change: &Change) -> Result<FileOutcome> {
    let Some(file) = changed::read_file(input, change, Role::Production)? else { return Ok(FileOutcome::NothingToRun) };
    let should_be_listed = file.changes_production()
        && input.repo.line_diff(change.before, change.after)?.changed().next().is_some()
        && (!file.is_parsed || file.language.is_some_and(|language| syntax::has_code_to_run(&file.new.text, language)));
    if !should_be_listed {
        return Ok(FileOutcome::NothingToRun);
    }
    input.gaps.add(&change.path, "the coverage report does not list it");
    Ok(FileOutcome::NotListed)
}

/// The error for reports that say nothing of a change which they should cover.
fn refusal(input: AuditInput, outcomes: &[FileOutcome]) -> Option<Error> {
    let mut stale = None;
    let mut has_unlisted = false;
    for outcome in outcomes {
        match outcome {
            FileOutcome::Measured(_) => return None,
            FileOutcome::Stale(cause) => stale = stale.or(Some(cause)),
            FileOutcome::NotListed => has_unlisted = true,
            FileOutcome::NothingToRun => {}
        }
    }
    if let Some(cause) = stale {
        return Some(refuse(cause, "make the report again, at the head commit"));
    }
    if !has_unlisted {
        return None;
    }
    let reports = &input.request.coverage;
    let names = text::listed(reports.iter().map(|path| path.display()), "and")?;
    let verb = if reports.len() == 1 { "matches" } else { "match" };
    Some(refuse(
        format!("{names} {verb} no changed file"),
        "name a report that was made at the head commit, and that includes the files which no test loads",
    ))
}
