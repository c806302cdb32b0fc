//! The refs in which Entire keeps checkpoints, and the files of one checkpoint.
//!
//! | Ref, after `entire/checkpoints/` | Holds |
//! | --- | --- |
//! | `v1`, `v1.1` | a folder for each checkpoint |
//! | `v2/main` | the same folders, with metadata and a summary but no transcript |
//! | `v2/full/current`, `v2/full/<number>` | the same folders, with the transcripts |
//! | `<end of the id>/<id>` | one checkpoint, at the root |

use std::collections::BTreeMap;

use arcstr::ArcStr;
use itertools::Itertools;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::agents;
use crate::git::Repository;
use crate::model::error::Result;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::{RepoPath, last_name};
use crate::text::pattern;

/// Where the Action, and the command that a report gives, fetch to. Entire's own refs may hold work
/// that is not pushed yet, so they are left alone.
pub const FETCHED: &str = "refs/tdd-audit/";
const STORE: &str = "entire/checkpoints/";
const SUMMARY_STORE: &str = "entire/checkpoints/v2/main";
const TRANSCRIPT_NAMES: [&str; 2] = ["full.jsonl", "raw_transcript"];

/// What the clone has of one checkpoint.
pub enum Checkpoint {
    Transcripts(Vec<TranscriptCopy>),
    /// It is in `v2/main`, but in none of the refs that hold transcripts.
    SummaryOnly,
    /// It was stored without a transcript.
    Empty,
    Absent,
    BadId,
}

/// One transcript of one checkpoint.
pub struct TranscriptCopy {
    pub name: ArcStr,
    pub parts: Vec<BlobId>,
    pub session: Option<String>,
    pub size: u64,
}

/// The files that one ref has for a checkpoint.
struct CheckpointFolder<'a> {
    ref_name: &'a str,
    files: BTreeMap<RepoPath, BlobId>,
}

#[derive(Default)]
pub struct CheckpointStores {
    /// The refs with a folder for each checkpoint.
    shared: Vec<(String, CommitId)>,
    /// The refs that hold one checkpoint each, by its id.
    own: FxHashMap<String, Vec<String>>,
}

impl CheckpointStores {
    pub fn find(repo: &Repository) -> Result<Self> {
        let mut stores = Self::default();
        for prefix in ["refs/entire/", "refs/heads/entire/", "refs/remotes/", FETCHED] {
            for name in repo.refs(prefix)?.into_iter().filter(|name| name.contains(STORE)) {
                if !pattern!(r"/v[0-9.]+(/main|/full(/[^/]+)?)?$").is_match(&name) {
                    stores.own.entry(last_name(&name).into()).or_default().push(name);
                } else if let Some(tip) = repo.find(&name) {
                    stores.shared.push((name, tip));
                }
            }
        }
        Ok(stores)
    }

    pub fn look_up(&self, repo: &Repository, id: &str) -> Result<Checkpoint> {
        if id.len() < 3 || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Ok(Checkpoint::BadId);
        }
        let folders = self.folders(repo, id)?;
        let mut copies = Vec::new();
        for folder in &folders {
            for path in folder.files.keys().filter(|path| is_transcript(path)) {
                let parts = folder.parts_of(path);
                copies.push(TranscriptCopy {
                    name: format!("{}:{path}", folder.short_ref_name()).into(),
                    session: session_id(repo, folder, &folders, path),
                    size: parts.iter().filter_map(|&id| repo.blob_size(id).ok()).sum(),
                    parts,
                });
            }
        }
        Ok(if !copies.is_empty() {
            Checkpoint::Transcripts(copies.into_iter().unique_by(|copy| copy.parts.clone()).collect())
        } else if folders.is_empty() {
            Checkpoint::Absent
        } else if folders.iter().any(CheckpointFolder::is_summary) {
            Checkpoint::SummaryOnly
        } else {
            Checkpoint::Empty
        })
    }

    /// The checkpoint's folder in each ref that has it.
    fn folders(&self, repo: &Repository, id: &str) -> Result<Vec<CheckpointFolder<'_>>> {
        let mut folders = Vec::new();
        for ref_name in self.own.get(id).into_iter().flatten() {
            if let Some(tip) = repo.find(ref_name) {
                folders.push(CheckpointFolder { ref_name, files: repo.files(tip, "")?.into_iter().collect() });
            }
        }
        let path = format!("{}/{}", &id[..2], &id[2..]);
        for (ref_name, tip) in &self.shared {
            folders.push(CheckpointFolder { ref_name, files: repo.files(*tip, &path)?.into_iter().collect() });
        }
        folders.retain(|folder| !folder.files.is_empty());
        Ok(folders)
    }
}

impl CheckpointFolder<'_> {
    fn is_summary(&self) -> bool {
        self.ref_name.ends_with(SUMMARY_STORE)
    }

    fn short_ref_name(&self) -> &str {
        self.ref_name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/")
    }

    /// The blobs of a transcript, in order. A long transcript continues in `<path>.001` and so on.
    fn parts_of(&self, path: &str) -> Vec<BlobId> {
        let continuation = format!("{path}.");
        let parts = self.files.iter().filter(|(other, _)| &***other == path || other.starts_with(&continuation));
        parts.map(|(_, &id)| id).collect()
    }
}

fn is_transcript(path: &str) -> bool {
    let name = last_name(path);
    TRANSCRIPT_NAMES.contains(&name) || agents::is_subagent_file(name)
}

/// The session of the transcript at `path`, by the metadata beside it or in the checkpoint's summary.
fn session_id(
    repo: &Repository,
    folder: &CheckpointFolder,
    all_folders: &[CheckpointFolder],
    path: &str,
) -> Option<String> {
    #[derive(Deserialize)]
    struct CheckpointMetadata {
        session_id: String,
    }
    let name = last_name(path);
    let id = if agents::is_subagent_file(name) {
        name.to_owned()
    } else {
        let metadata_path = format!("{}metadata.json", path.strip_suffix(name)?);
        let summaries = all_folders.iter().filter(|other| other.is_summary());
        let &blob = [folder].into_iter().chain(summaries).find_map(|folder| folder.files.get(&*metadata_path))?;
        serde_json::from_slice::<CheckpointMetadata>(&repo.blob(blob).ok()?).ok()?.session_id
    };
    if id.is_empty() || id.contains("REDACTED") {
        return None;
    }
    Some(id)
}
