//! Reads the lines that a report shows beside the results of `--prove`.

use std::collections::BTreeMap;

use itertools::Itertools;

use crate::git::Repository;
use crate::git::lines::DiffLine;
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::rules::facts::AuditFacts;

/// The difference that the range makes to each file that has a piece or a changed expectation.
pub fn read(repo: &Repository, facts: &AuditFacts) -> Result<BTreeMap<RepoPath, Vec<DiffLine>>> {
    let mut diffs = BTreeMap::new();
    let Some(proof) = &facts.proof else {
        return Ok(diffs);
    };
    let sources = proof.all_pieces().iter().map(|proof| &proof.piece.path);
    let tests = proof.changed_expectations().filter_map(|test| Some(&test.successor.as_ref()?.path));
    for change in sources.chain(tests).unique().filter_map(|path| facts.history.change(path)) {
        diffs.insert(change.path.clone(), repo.diff_lines(change.before, change.after)?);
    }
    Ok(diffs)
}
