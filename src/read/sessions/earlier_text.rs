//! Some transcripts lack the text that a file had before an edit. The repository's own versions make up for that.

use rustc_hash::{FxHashMap, FxHashSet};

use super::versions::CommittedVersions;
use crate::activity::edit::{EditReader, InlineParts};
use crate::languages::patterns_of;
use crate::model::error::Result;
use crate::model::event::{EditKind, EventKind, Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::model::session::Session;
use crate::model::test_name::TestName;
use crate::read::code::changed::source_text;
use crate::read::input::AuditInput;
use crate::transcripts::log::SessionLog;

/// Corrects each edit that was taken for code and lies among a file's inline tests, or the other way round.
pub fn place_fragments(input: AuditInput, logs: &mut [SessionLog]) -> Result<()> {
    let mut versions = None;
    let mut files: FxHashMap<RepoPath, InlineParts> = FxHashMap::default();
    for entry in logs.iter_mut().flat_map(|log| &mut log.entries) {
        let EventKind::Write(write) = &mut entry.event.kind else { continue };
        let (Some(other), Some(path)) = (write.other_reading.take(), &write.path) else { continue };
        if !files.contains_key(path) {
            let versions = versions.get_or_insert_with(|| CommittedVersions::new(input));
            files.insert(path.clone(), inline_parts(input, versions, path)?);
        }
        if write.effect != WriteEffect::Unknown && files[path].places_in(other.write.role, &other.word_pairs) {
            *write = Write { blocked: write.blocked, ..other.write };
        }
    }
    Ok(())
}

fn inline_parts(input: AuditInput, versions: &CommittedVersions, path: &RepoPath) -> Result<InlineParts> {
    let before_range = input.repo.file(input.history.base.unwrap_or(input.history.head()), path)?;
    let mut parts = InlineParts::default();
    for &version in versions.newest(path).iter().chain(&before_range) {
        parts.add_version(&source_text(input, Some(version))?.unwrap_or_default(), patterns_of(path));
    }
    Ok(parts)
}

/// For each file whose writes do not show which tests they change, the tests that the base and the head have alike.
pub fn untouched_tests(input: AuditInput, sessions: &[Session]) -> Result<FxHashMap<RepoPath, FxHashSet<TestName>>> {
    let mut untouched = FxHashMap::default();
    let (Some(base), false) = (input.history.base, sessions.is_empty()) else { return Ok(untouched) };
    let base_time = input.repo.commit(base)?.commit_time;
    for session in sessions {
        for event in &session.events {
            let EventKind::Write(write @ Write { path: Some(path), role: Role::Test, .. }) = &event.kind else {
                continue;
            };
            let is_vague = write.kind == EditKind::Rewrites || write.changed_tests.is_none();
            // An earlier write may be the very one that gave the base its tests.
            let follows_base = event.time > Some(base_time) || event.in_range && !session.is_named;
            if is_vague && follows_base && !untouched.contains_key(path) {
                let old = source_text(input, input.repo.file(base, path)?)?.unwrap_or_default();
                let new = source_text(input, input.repo.file(input.history.head(), path)?)?.unwrap_or_default();
                let reader = EditReader::new(&input.policy.code.assertion_names);
                untouched.insert(path.clone(), reader.untouched_tests(path, input.policy.paths.role(path), &old, &new));
            }
        }
    }
    Ok(untouched)
}
