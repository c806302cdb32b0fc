//! Whether a file that a task names was committed. Plans get folders wrong, so only the name counts.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::names;
use super::read_once::ReadOnce;
use crate::languages::Subject;
use crate::model::error::Result;
use crate::model::ids::CommitId;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;

/// A look-up reads every folder on its path. After this many in one commit, listing the commit is cheaper.
const MAX_LOOKUPS: usize = 64;
/// Bounds the memory that the listings take.
const MAX_REMEMBERED_COMMITS: usize = 256;

/// Paths by the `name_key` of their file name.
type FilesByName = FxHashMap<u64, Vec<RepoPath>>;

/// What is known of one commit's files.
#[derive(Default)]
struct FilesOfCommit {
    lookups: usize,
    /// The `name_key` of each file, once the commit has been listed.
    names: Option<FxHashSet<u64>>,
}

pub struct NamedFileLookup<'a> {
    input: AuditInput<'a>,
    /// Nearly every test that a range ticks, it also writes; that spares listing the whole tree.
    changed: OnceLock<FilesByName>,
    /// The names of the changed files that the head still has.
    kept: OnceLock<FxHashSet<u64>>,
    at_head: ReadOnce<FilesByName>,
    source_subjects: ReadOnce<FxHashSet<String>>,
    commits: Mutex<FxHashMap<CommitId, Arc<Mutex<FilesOfCommit>>>>,
}

impl<'a> NamedFileLookup<'a> {
    pub fn new(input: AuditInput<'a>) -> Self {
        Self {
            input,
            changed: OnceLock::new(),
            kept: OnceLock::new(),
            at_head: ReadOnce::unread(),
            source_subjects: ReadOnce::unread(),
            commits: Mutex::default(),
        }
    }

    /// The files of one name that some commit of the range changes.
    fn changed(&self, name: u64) -> &[RepoPath] {
        let by_name = self.changed.get_or_init(|| {
            let changes = self.input.history.commits.iter().flat_map(|commit| &commit.changes);
            by_name(changes.map(|change| &change.path).collect::<FxHashSet<_>>().into_iter().cloned())
        });
        by_name.get(&name).map_or(&[], Vec::as_slice)
    }

    /// The head's files of one name. With no base, `changed` has them all, so none are given here.
    fn at_head(&self, name: u64) -> Result<&[RepoPath]> {
        let AuditInput { repo, history, .. } = self.input;
        if history.base.is_none() {
            return Ok(&[]);
        }
        let files = self.at_head.get(|| Ok(by_name(repo.paths_at_head(history)?.into_iter())))?;
        Ok(files.get(&name).map_or(&[], Vec::as_slice))
    }

    /// Whether a commit has a file with one of these names.
    pub fn any_in(&self, commit: CommitId, names: &[Box<str>]) -> Result<bool> {
        for name in names.iter().map(|name| name_key(name)) {
            if self.has_any(commit, name, self.changed(name))? || self.has_any(commit, name, self.at_head(name)?)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether the head has one of these files. A source file may be spelled in another way, as `cart-badge/index.tsx`
    /// is for `CartBadge.ts`. Where the head has no source code at all, the list plans code that lies elsewhere.
    pub fn has_at_head(&self, names: &[Box<str>], role: Role) -> Result<bool> {
        if self.any_at_head(names)? {
            return Ok(true);
        }
        if role != Role::Production {
            return Ok(false);
        }
        let subjects = self.source_subjects.get(|| self.list_subjects())?;
        Ok(subjects.is_empty() || names.iter().any(|name| subjects.contains(&Subject::of(name).name)))
    }

    fn list_subjects(&self) -> Result<FxHashSet<String>> {
        let AuditInput { repo, history, policy, .. } = self.input;
        let paths = repo.paths_at_head(history)?;
        let sources = paths.iter().filter(|path| policy.paths.role(path) == Role::Production);
        Ok(sources.map(|path| Subject::of(path).name).collect())
    }

    fn any_at_head(&self, names: &[Box<str>]) -> Result<bool> {
        let kept = self.kept.get_or_init(|| {
            let changes = self.input.history.changes.iter().filter(|change| change.after.is_some());
            changes.map(|change| name_key(change.path.file_name())).collect()
        });
        for name in names.iter().map(|name| name_key(name)) {
            if kept.contains(&name) || !self.at_head(name)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Whether a commit has one of these paths, which all end in this name.
    fn has_any(&self, commit: CommitId, name: u64, paths: &[RepoPath]) -> Result<bool> {
        let known = self.known_of(commit);
        let mut known = known.lock().unwrap_or_else(PoisonError::into_inner);
        for path in paths {
            if known.names.is_none() && known.lookups >= MAX_LOOKUPS {
                let files = self.input.repo.files(commit, "")?;
                known.names = Some(files.iter().map(|(path, _)| name_key(path.file_name())).collect());
            }
            if let Some(names) = &known.names {
                return Ok(names.contains(&name));
            }
            known.lookups += 1;
            if self.input.repo.file(commit, path)?.is_some() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn known_of(&self, commit: CommitId) -> Arc<Mutex<FilesOfCommit>> {
        let mut commits = self.commits.lock().unwrap_or_else(PoisonError::into_inner);
        if commits.len() >= MAX_REMEMBERED_COMMITS && !commits.contains_key(&commit) {
            commits.clear();
        }
        commits.entry(commit).or_default().clone()
    }
}

/// A hash that is the same for a file name in any letter case.
fn name_key(name: &str) -> u64 {
    names::hash(name.to_lowercase())
}

fn by_name(paths: impl Iterator<Item = RepoPath>) -> FilesByName {
    let mut index = FilesByName::default();
    paths.for_each(|path| index.entry(name_key(path.file_name())).or_default().push(path));
    index
}
