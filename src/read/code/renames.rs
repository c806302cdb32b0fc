//! Pairs deleted files with added ones that may be the same file under another path, so that only the items in
//! which they differ need parsing. A wrong pair only saves nothing.

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::Change;
use crate::languages::Language;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::paths::PathOptions;

/// A pair is sought by at most so many of the last names in its paths.
const MAX_NAMES: usize = 4;

/// For each added file that has a pair, the deletion of that other file.
pub fn origins<'a>(changes: &'a [Change], paths: &PathOptions) -> FxHashMap<&'a RepoPath, &'a Change> {
    let with_roles = changes.iter().map(|change| (change, paths.role(&change.path))).collect_vec();
    find(&with_roles).into_iter().map(|[deleted, added]| (&changes[added].path, &changes[deleted])).collect()
}

/// The positions of each deleted file and of the added one whose path ends in the same way as no other's does.
pub fn find(changes: &[(&Change, Role)]) -> Vec<[usize; 2]> {
    let is_candidate = |&position: &usize| {
        let (change, role) = changes[position];
        role != Role::Other && change.before.is_some() != change.after.is_some() && Language::of(&change.path).is_some()
    };
    let mut candidates = (0..changes.len()).filter(is_candidate).collect_vec();
    let mut pairs = Vec::new();
    for names in 1..=MAX_NAMES {
        let by_ending = candidates.iter().copied().into_group_map_by(|&position| {
            let (change, role) = changes[position];
            (role, change.path.rsplit('/').take(names).collect_vec())
        });
        for group in by_ending.into_values() {
            let (deleted, added): (Vec<usize>, Vec<usize>) =
                group.into_iter().partition(|&position| changes[position].0.after.is_none());
            if let (&[deleted], &[added]) = (&deleted[..], &added[..]) {
                pairs.push([deleted, added]);
            }
        }
        let paired: FxHashSet<usize> = pairs.iter().flatten().copied().collect();
        candidates.retain(|position| !paired.contains(position));
    }
    pairs
}
