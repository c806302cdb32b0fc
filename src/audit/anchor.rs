//! A pull request shows an annotation only on a line that its diff touches.

use std::collections::hash_map::{Entry, HashMap};

use itertools::Itertools;
use rayon::prelude::*;

use crate::error::Result;
use crate::finding::{Finding, Location};
use crate::history::lines::LineDiff;
use crate::history::{Change, CommitId, History, Repository};

/// Gives each open finding the changed line, at the head, that is nearest to its own.
pub fn place(repo: &Repository, history: &History, findings: &mut [Finding]) -> Result<()> {
    let by_file =
        findings.iter_mut().filter(|finding| finding.is_open()).into_group_map_by(|f| f.location.path.clone());
    by_file.into_par_iter().try_for_each(|(path, findings)| {
        match history.change(&path).filter(|change| change.after.is_some()) {
            Some(change) => place_in_file(repo, change, findings),
            None => Ok(()),
        }
    })
}

fn place_in_file(repo: &Repository, change: &Change, findings: Vec<&mut Finding>) -> Result<()> {
    let changed = repo.line_diff(change.before, change.after)?.changed().collect_vec();
    let mut to_head: HashMap<CommitId, LineDiff> = HashMap::new();
    for finding in findings {
        let mut line = finding.location.line.unwrap_or(1);
        if let Some(commit) = finding.commit {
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
