//! Finds the repository's file for each one that a report names.

use std::collections::BTreeMap;

use itertools::Itertools;

use super::{Lines, Report, record};
use crate::history::BlobId;
use crate::path::RepoPath;

/// How well a file fits a name in the report.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    shared_parts: usize,
    is_whole_path: bool,
}

struct Candidate<'a> {
    path: &'a RepoPath,
    fit: Fit,
    /// The folders before the part that it shares with the name.
    root: &'a str,
}

/// By the longest common suffix. A tie goes to the folder under which most of the report fits.
pub fn assign(report: Report, files: &[(RepoPath, BlobId)]) -> BTreeMap<RepoPath, Lines> {
    let by_name = files.iter().map(|(path, _)| path).into_group_map_by(|path| path.file_name());
    let closest = |name: &String| {
        let parts = name.rsplit(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect_vec();
        let namesakes = parts.first().and_then(|name| by_name.get(name)).into_iter().flatten();
        namesakes.map(|path| candidate(path, &parts)).max_set_by_key(|candidate| candidate.fit)
    };
    let candidates = report.keys().map(closest).collect_vec();
    let votes = candidates.iter().flatten().counts_by(|candidate| candidate.root);
    let mut assigned: BTreeMap<RepoPath, (Fit, Lines)> = BTreeMap::new();
    for (lines, candidates) in report.into_values().zip(&candidates) {
        let [best] = candidates.iter().max_set_by_key(|candidate| votes.get(candidate.root))[..] else { continue };
        // Of several that lead to one file, the closer wins; equally close ones are runs to add up.
        let (fit, known) = assigned.entry(best.path.clone()).or_default();
        if best.fit > *fit {
            (*fit, *known) = (best.fit, lines);
        } else if best.fit == *fit {
            lines.into_iter().for_each(|(line, ran)| record(known, line, ran));
        }
    }
    assigned.into_iter().map(|(path, (_, lines))| (path, lines)).collect()
}

/// `parts` are the name's, last first.
fn candidate<'a>(path: &'a RepoPath, parts: &[&str]) -> Candidate<'a> {
    let shared_parts = path.rsplit('/').zip(parts).take_while(|(ours, theirs)| ours == *theirs).count();
    let root = path.rsplitn(shared_parts + 1, '/').nth(shared_parts);
    Candidate { path, fit: Fit { shared_parts, is_whole_path: root.is_none() }, root: root.unwrap_or_default() }
}
