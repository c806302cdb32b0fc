//! The versions of each file that a range commits, in which a session's text can be looked for.

use rustc_hash::FxHashMap;

use crate::model::ids::BlobId;
use crate::read::input::AuditInput;

/// No more versions of a file than this are searched.
const MOST_VERSIONS: usize = 32;

/// Newest first.
pub struct CommittedVersions<'a>(FxHashMap<&'a str, Vec<BlobId>>);

impl<'a> CommittedVersions<'a> {
    pub fn new(input: AuditInput<'a>) -> Self {
        let mut versions: FxHashMap<&str, Vec<BlobId>> = FxHashMap::default();
        for change in input.history.commits.iter().rev().flat_map(|commit| &commit.changes) {
            versions.entry(&change.path).or_default().extend(change.after);
        }
        Self(versions)
    }

    /// As many of a file's versions as are worth a search.
    pub fn newest(&self, path: &str) -> &[BlobId] {
        self.0.get(path).map_or(&[], |versions| &versions[..versions.len().min(MOST_VERSIONS)])
    }

    /// All of a file's versions. None if there are none, or too many to search.
    pub fn all(&self, path: &str) -> Option<&[BlobId]> {
        self.0.get(path).map(Vec::as_slice).filter(|versions| (1..=MOST_VERSIONS).contains(&versions.len()))
    }
}
