//! Chooses the line on which each finding is shown.
//! A pull request shows an annotation only on a line that its diff touches.

use std::collections::hash_map::{Entry, HashMap};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use itertools::Itertools;
use rayon::prelude::*;

use crate::git::lines::LineDiff;
use crate::git::{Change, History, Repository};
use crate::model::error::Result;
use crate::model::finding::{Finding, Location};
use crate::model::ids::CommitId;
use crate::text;

/// Finds the lines that a range changes, once for each file.
pub struct Anchors<'a> {
    repo: &'a Repository,
    history: &'a History,
    /// Whether a report will show the lines. If not, an anchor is only a file, and no file is compared.
    needs_lines: bool,
    /// The file for a finding about none that the range changes and keeps.
    fallback: Option<&'a Change>,
    changed_lines: Mutex<HashMap<&'a str, Arc<[usize]>>>,
}

impl<'a> Anchors<'a> {
    pub fn new(repo: &'a Repository, history: &'a History, needs_lines: bool) -> Self {
        let surviving = history.changes.iter().filter(|change| change.after.is_some());
        let fallback = surviving.min_by_key(|change| change.path.starts_with('.'));
        Self { repo, history, needs_lines, fallback, changed_lines: Mutex::default() }
    }

    /// Compares the files of one rule's findings while the other rules still run. `place` reports any failure.
    pub fn prepare_for(&self, findings: &[Finding]) {
        if !self.needs_lines {
            return;
        }
        let changes = findings.iter().filter_map(|finding| self.file_of(finding)).unique_by(|change| &change.path);
        changes.collect_vec().into_par_iter().for_each(|change| _ = self.changed_lines(change));
    }

    /// Gives each finding the changed line, at the head, that is nearest to its own. One about a
    /// transcript or a deleted file goes to a related file, or else to the first that the range changes.
    pub fn place(&self, findings: &mut [Finding]) -> Result<()> {
        let mut by_file: HashMap<&str, (&Change, Vec<&mut Finding>)> = HashMap::new();
        for finding in findings {
            let Some(change) = self.file_of(finding) else { continue };
            finding.anchor = Some(Location::file(&change.path));
            if self.needs_lines {
                by_file.entry(&change.path).or_insert((change, Vec::new())).1.push(finding);
            }
        }
        by_file.into_par_iter().try_for_each(|(_, (change, findings))| {
            place_in_file(self.repo, change, &self.changed_lines(change)?, findings)
        })
    }

    fn file_of(&self, finding: &Finding) -> Option<&'a Change> {
        let mut locations = std::iter::once(&finding.location).chain(&finding.related);
        locations.find_map(|location| surviving_change(self.history, location)).or(self.fallback)
    }

    fn changed_lines(&self, change: &'a Change) -> Result<Arc<[usize]>> {
        if let Some(known) = self.known().get(&*change.path) {
            return Ok(Arc::clone(known));
        }
        let lines: Arc<[usize]> = self.repo.line_diff(change.before, change.after)?.changed().collect();
        self.known().insert(&change.path, Arc::clone(&lines));
        Ok(lines)
    }

    fn known(&self) -> MutexGuard<'_, HashMap<&'a str, Arc<[usize]>>> {
        self.changed_lines.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The range's change to a location's file, unless the range leaves that file alone or deletes it.
fn surviving_change<'a>(history: &'a History, location: &Location) -> Option<&'a Change> {
    history.change(&location.path).filter(|change| change.after.is_some())
}

fn place_in_file(repo: &Repository, change: &Change, changed: &[usize], findings: Vec<&mut Finding>) -> Result<()> {
    let bytes = repo.blob_or_empty(change.after)?;
    let text = text::decode(&bytes);
    let lines = text.lines().collect_vec();
    let mut to_head: HashMap<CommitId, LineDiff> = HashMap::new();
    for finding in findings {
        let own_line = if finding.location.path == *change.path { finding.location.line } else { None };
        let mut line = own_line.unwrap_or(1);
        let quote = finding.location.quote.as_deref();
        let is_in_place =
            quote.zip(lines.get(line.saturating_sub(1))).is_some_and(|(then, now)| is_same_line(then, now));
        if !is_in_place && let Some(commit) = own_line.and(finding.commit) {
            if let Entry::Vacant(slot) = to_head.entry(commit) {
                slot.insert(repo.line_diff(repo.file(commit, &change.path)?, change.after)?);
            }
            line = to_head[&commit].follow(line);
        }
        let next = changed.partition_point(|&changed| changed < line);
        let neighbours = changed[next.saturating_sub(1)..].iter().take(2);
        let nearest = neighbours.min_by_key(|changed| changed.abs_diff(line)).copied();
        finding.anchor = Some(Location::line(&change.path, nearest.unwrap_or(line)));
    }
    Ok(())
}

/// Whether two lines are equal but for one byte, such as a checkbox's mark.
/// Most lines stay where they were, which spares a diff for each commit.
fn is_same_line(then: &str, now: &str) -> bool {
    then.len() == now.len() && then.bytes().zip(now.bytes()).filter(|(a, b)| a != b).count() <= 1
}
