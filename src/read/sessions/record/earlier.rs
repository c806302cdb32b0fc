//! What git already holds of a session's record.

use std::collections::BTreeSet;

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{FOLDER, deleted_from_base, is_in_folder, session_stem, stem_of_id};
use crate::agents;
use crate::git::Repository;
use crate::model::error::Result;
use crate::model::event::{Event, EventKind};
use crate::model::evidence::EvidenceFacts;
use crate::model::ids::BlobId;
use crate::model::path::RepoPath;
use crate::model::session::Session;
use crate::read::input::AuditInput;
use crate::read::sessions::merge::{call_keys, join_evidence};
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::{RecordPart, SessionLog, written};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;

/// The records that an audit of the range will read, by the start of their names.
pub struct EarlierFiles<'a> {
    repo: &'a Repository,
    by_session: FxHashMap<String, BTreeSet<(RepoPath, BlobId)>>,
}

#[derive(Default)]
pub struct EarlierParts {
    /// By the key that each copy of a call has.
    pub calls: FxHashMap<u64, RecordedCall>,
    pub latest: Option<RecordPart>,
    pub evidence: Option<EvidenceFacts>,
}

/// One call, as the latest part that holds it has it.
pub struct RecordedCall {
    pub kinds: Vec<EventKind>,
    pub is_under_other_policy: bool,
    /// Some part gives it to its commit.
    pub is_judged: bool,
    /// Some part says that its commit took up what the call wrote.
    pub is_committed: bool,
}

impl<'a> EarlierFiles<'a> {
    /// Lists the records that are committed or staged, and those that the range deletes.
    pub fn list(AuditInput { repo, history, .. }: AuditInput<'a>) -> Result<Self> {
        let newest = match history.staged {
            Some(staged) => staged,
            None => repo.staged_or_head()?.unwrap_or(history.head()),
        };
        let changes = history.commits.iter().flat_map(|commit| &commit.changes);
        let records = changes.filter(|change| is_in_folder(&change.path));
        let in_range = records.filter_map(|change| Some((change.path.clone(), change.after?)));
        let mut by_session: FxHashMap<String, BTreeSet<_>> = FxHashMap::default();
        for (path, content) in repo.files(newest, FOLDER)?.into_iter().chain(in_range).chain(deleted_from_base(history))
        {
            by_session.entry(session_stem(&path).into()).or_default().insert((path, content));
        }
        Ok(Self { repo, by_session })
    }

    /// Reads the parts of one session. A damaged part is passed over, so its events are recorded again. A part that a
    /// newer release wrote is an error.
    pub fn read(&self, session: &Session, options: ReadOptions) -> Result<EarlierParts> {
        let ids = session.aliases.iter().chain([&session.id]);
        let mut logs = Vec::new();
        for (path, content) in ids.filter_map(|id| self.by_session.get(&stem_of_id(id))).flatten() {
            let source = TranscriptSource::in_git(&**path, self.repo, vec![*content]);
            match agents::read(&source, options) {
                Ok(read) => logs.extend(read.into_iter().filter(|log| log.record.is_some())),
                Err(error @ TranscriptError::NewerVersion(_)) => return Err(agents::refusal(&error, path)),
                Err(_) => {}
            }
        }
        logs.sort_by_key(|log| (log.part_number(), log.records));
        let mut parts = EarlierParts::default();
        logs.into_iter().for_each(|log| parts.add(log));
        Ok(parts)
    }
}

impl EarlierParts {
    /// Takes the parts in the order in which they were written.
    fn add(&mut self, log: SessionLog) {
        let is_under_other_policy = log.record.is_some_and(|part| part.is_under_other_policy);
        let lists_files = log.part_number().is_some() && !log.is_named;
        for (key, events) in call_keys(log.events()).into_iter().zip(log.events()).into_group_map() {
            let was_judged = self.calls.get(&key).is_some_and(|call| call.is_judged);
            let is_judged = was_judged || events.iter().any(|event| event.in_range);
            let was_committed = self.calls.get(&key).is_some_and(|call| call.is_committed);
            let is_listed = |event: &&Event| written(event).is_some_and(|path| log.committed_files.contains(path));
            let is_committed = was_committed || !lists_files || events.iter().any(is_listed);
            let kinds = events.into_iter().map(|event| event.kind.clone()).collect();
            self.calls.insert(key, RecordedCall { kinds, is_under_other_policy, is_judged, is_committed });
        }
        self.latest = log.record;
        self.evidence = join_evidence(log.evidence, self.evidence.take());
    }
}
