//! The range's changes to task lists, sorted into the life of each list through moves and archiving.

use std::collections::hash_map::Entry;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::list_paths::ListCommit;
use super::opening::ItemText;
use super::{names, sources};
use crate::git::{Change, Commit};
use crate::model::error::Result;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;
use crate::read::input::AuditInput;

/// What one commit left in a list.
#[derive(Debug)]
pub struct ListRevision {
    pub commit: CommitId,
    pub path: RepoPath,
    /// What the parents that had the list held, under this name or another.
    pub before: Vec<BlobId>,
    pub after: BlobId,
}

#[derive(Debug, Default)]
pub struct Lineage {
    /// Each name that the list has had, oldest first.
    pub paths: Vec<RepoPath>,
    /// The list's revisions, with parents before their children.
    pub revisions: Vec<ListRevision>,
}

type ListFile = (RepoPath, BlobId);

pub fn find(input: AuditInput, commits: &[ListCommit]) -> Result<Vec<Lineage>> {
    let mut lineages: Vec<Lineage> = Vec::new();
    let mut by_path: FxHashMap<RepoPath, usize> = FxHashMap::default();
    let mut by_feature: FxHashMap<String, RepoPath> = FxHashMap::default();
    let moved: Vec<_> = commits.par_iter().map(|commit| moved_from(input, commit)).collect();
    for (ListCommit { commit, lists }, sources) in commits.iter().zip(moved) {
        let mut sources = sources?;
        let mut originals = Originals::default();
        for change in lists {
            let Some(after) = change.after else { continue };
            let path = &change.path;
            let mut before = parents(change).collect_vec();
            let mut source = sources.remove(path);
            let mut earlier_name = None;
            if before.is_empty() && source.is_none() && input.policy.tasks.above_archive(path).is_some() {
                earlier_name = by_feature.get(&feature(path)).cloned();
                source = originals.find(input, commit, path, earlier_name.as_ref())?;
            }
            before.extend(source.as_ref().map(|(_, blob)| *blob));
            let earlier_name = source.map(|(path, _)| path).or(earlier_name);
            let known = earlier_name.iter().chain([path]).find_map(|name| by_path.get(name)).copied();
            let index = known.unwrap_or(lineages.len());
            lineages.resize_with(lineages.len().max(index + 1), Lineage::default);
            for name in earlier_name.into_iter().chain([path.clone()]) {
                if by_path.insert(name.clone(), index) != Some(index) {
                    by_feature.insert(feature(&name), name.clone());
                    lineages[index].paths.push(name);
                }
            }
            lineages[index].revisions.push(ListRevision { commit: commit.id, path: path.clone(), before, after });
        }
    }
    Ok(lineages)
}

fn parents(change: &Change) -> impl Iterator<Item = BlobId> {
    change.before.into_iter().chain(change.merged.iter().flatten().copied())
}

/// A list's folder and name, without the date that archiving adds.
fn feature(path: &str) -> String {
    let mut names = path.rsplit('/').map(without_date);
    let name = names.next().unwrap_or_default();
    let folder = names.next().unwrap_or_default();
    format!("{folder}/{name}").to_lowercase()
}

fn without_date(name: &str) -> &str {
    const DATE_SHAPE: &str = "0000-00-00-";
    let shape = name.bytes().take(DATE_SHAPE.len()).map(|byte| if byte.is_ascii_digit() { b'0' } else { byte });
    if shape.eq(DATE_SHAPE.bytes()) { &name[DATE_SHAPE.len()..] } else { name }
}

/// For each added list, the Markdown file that the commit deleted to make it.
fn moved_from(input: AuditInput, ListCommit { commit, lists }: &ListCommit) -> Result<FxHashMap<RepoPath, ListFile>> {
    let added = lists.iter().filter(|change| change.after.is_some() && parents(change).next().is_none()).collect_vec();
    let mut sources = FxHashMap::default();
    if added.is_empty() {
        return Ok(sources);
    }
    let was_list = |path: &str| path.to_lowercase().ends_with(".md") || input.policy.is_task_list(path);
    let deleted = commit.changes.iter().filter(|change| change.after.is_none() && was_list(&change.path));
    let deleted: Vec<ListFile> = deleted.filter_map(|change| Some((change.path.clone(), change.before?))).collect();
    if deleted.is_empty() {
        return Ok(sources);
    }
    let by_blob: FxHashMap<_, _> = deleted.iter().map(|file| (file.1, file)).collect();
    let by_feature: FxHashMap<_, _> = deleted.iter().map(|file| (feature(&file.0), file)).collect();
    let mut by_line = None;
    for change in added {
        let Some(blob) = change.after else { continue };
        let mut source = by_feature.get(&feature(&change.path)).or(by_blob.get(&blob)).copied();
        if source.is_none() {
            let by_line = match &mut by_line {
                Some(by_line) => by_line,
                None => by_line.insert(index_lines(input, &deleted)?),
            };
            let lines = task_lines(input, blob)?;
            let votes = lines.iter().filter_map(|line| *by_line.get(line)?).counts();
            let best = votes.into_iter().max_by_key(|&(file, votes)| (votes, file));
            source = best.filter(|(_, votes)| 3 * votes >= lines.len()).map(|(file, _)| &deleted[file]);
        }
        sources.extend(source.map(|source| (change.path.clone(), source.clone())));
    }
    Ok(sources)
}

/// For each task line, the one file that has it. A line that several have is boilerplate.
fn index_lines(input: AuditInput, files: &[ListFile]) -> Result<FxHashMap<u64, Option<usize>>> {
    let mut by_line = FxHashMap::default();
    for (index, (_, blob)) in files.iter().enumerate() {
        for line in task_lines(input, *blob)? {
            match by_line.entry(line) {
                Entry::Vacant(slot) => {
                    slot.insert(Some(index));
                }
                Entry::Occupied(mut slot) if *slot.get() != Some(index) => {
                    slot.insert(None);
                }
                Entry::Occupied(_) => {}
            }
        }
    }
    Ok(by_line)
}

/// The first letters of each task, which ticking and renumbering leave alone.
fn task_lines(input: AuditInput, blob: BlobId) -> Result<Vec<u64>> {
    let source = sources::read(input.repo, blob)?.unwrap_or_default();
    let tasks = source.lines().map(ItemText::read).filter(|item| item.checkbox.is_some());
    Ok(tasks
        .map(|item| names::hash(item.text.chars().filter(|c| c.is_alphabetic()).take(32).collect::<String>()))
        .collect())
}

/// Finds, for one commit, the originals of the lists that it copies into an archive.
#[derive(Default)]
struct Originals {
    /// For a folder above an archive, the files that the commit's parent has there, by feature.
    by_folder: FxHashMap<String, FxHashMap<String, Vec<ListFile>>>,
}

impl Originals {
    /// The original of an archived list, if the parent commit still has it.
    ///
    /// `known` is the original's name, if the range has met it.
    fn find(
        &mut self,
        input: AuditInput,
        commit: &Commit,
        path: &str,
        known: Option<&RepoPath>,
    ) -> Result<Option<ListFile>> {
        let (Some(&parent), Some(folder)) = (commit.parents.first(), input.policy.tasks.above_archive(path)) else {
            return Ok(None);
        };
        // With no base, the range has met every list that there is.
        if known.is_none() && input.history.base.is_none() {
            return Ok(None);
        }
        if let Some(known) = known
            && !known.starts_with(folder)
        {
            return Ok(input.repo.file(parent, known)?.map(|blob| (known.clone(), blob)));
        }
        if !self.by_folder.contains_key(folder) {
            let files = input.repo.files(parent, folder)?.into_iter().into_group_map_by(|(path, _)| feature(path));
            self.by_folder.insert(folder.to_owned(), files.into_iter().collect());
        }
        let mut namesakes = self.by_folder[folder].get(&feature(path)).into_iter().flatten();
        Ok(namesakes.find(|(name, _)| known.is_none_or(|known| known == name)).cloned())
    }
}
