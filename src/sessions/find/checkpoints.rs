//! The Entire checkpoints that the range's trailers point to.

use std::collections::BTreeMap;
use std::sync::Arc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;
use serde::Deserialize;

use crate::error::{Result, cause};
use crate::history::{BlobId, CommitId, Repository};
use crate::input::Input;
use crate::path::last_name;
use crate::sessions::batch;
use crate::sessions::log::Log;
use crate::sessions::merge::merge;
use crate::sessions::scribe::Reading;
use crate::sessions::source::{Source, Store, joined};

const STORE: &str = "entire/checkpoints/";
const BRANCH: &str = "v1";
const TRANSCRIPT: &str = "full.jsonl";
const FETCH: &str = "git fetch origin 'refs/entire/*:refs/entire/*' 'refs/heads/entire/*:refs/remotes/origin/entire/*'";

/// One transcript of one checkpoint.
struct Copy {
    name: Arc<str>,
    parts: Vec<BlobId>,
    session: Option<String>,
    size: u64,
}

pub fn read(input: Input, reading: Reading) -> Result<Vec<Log>> {
    let Input { history, repo, gaps, .. } = input;
    let ids = history.commits.iter().flat_map(|commit| &commit.checkpoints).unique().collect_vec();
    if ids.is_empty() {
        return Ok(Vec::new());
    }
    let stores = Stores::find(repo)?;
    let found = ids.par_iter().flat_map_iter(|id| {
        stores.copies(repo, id).unwrap_or_else(|why| {
            gaps.add(format!("Entire-Checkpoint: {id}"), why);
            Vec::new()
        })
    });
    let sources = without_repeats(repo, found.collect());
    Ok(merge(batch::readable(&sources, batch::read_for(history, &sources, reading), gaps)))
}

/// A checkpoint usually repeats its session from the start, and comparing bytes is far cheaper than
/// parsing them. Early versions of Entire stored only what was new, so it is never assumed.
fn without_repeats(repo: &Repository, copies: Vec<Copy>) -> Vec<Source<'_>> {
    let sessions = copies.into_iter().into_group_map_by(|copy| copy.session.clone().ok_or(copy.name.clone()));
    let distinct = sessions.into_par_iter().flat_map(|(_, mut copies)| {
        copies.sort_by(|a, b| b.size.cmp(&a.size).then_with(|| a.name.cmp(&b.name)));
        let fullest = copies.get(1).and_then(|_| joined(repo, &copies[0].parts).ok()).unwrap_or_default();
        let is_repeat = |copy: &Copy| joined(repo, &copy.parts).is_ok_and(|bytes| fullest.starts_with(&bytes));
        let kept = copies.into_par_iter().enumerate().filter(|(rank, copy)| *rank == 0 || !is_repeat(copy));
        kept.map(|(_, copy)| Source { name: copy.name, store: Store::Git(repo, copy.parts) }).collect::<Vec<_>>()
    });
    let mut sources: Vec<_> = distinct.collect();
    sources.sort_by(|a, b| a.name.cmp(&b.name));
    sources
}

#[derive(Default)]
struct Stores {
    /// Branches with a folder for each checkpoint.
    branches: Vec<(String, CommitId)>,
    /// By id, the refs of checkpoints that have their own.
    refs: FxHashMap<String, Vec<String>>,
}

impl Stores {
    fn find(repo: &Repository) -> Result<Self> {
        let mut stores = Self::default();
        for prefix in ["refs/entire/", "refs/heads/entire/", "refs/remotes/"] {
            for name in repo.refs(prefix)?.into_iter().filter(|name| name.contains(STORE)) {
                match last_name(&name) {
                    BRANCH => stores.branches.extend(repo.find(&name).map(|tip| (name.clone(), tip))),
                    id => stores.refs.entry(id.into()).or_default().push(name.clone()),
                }
            }
        }
        Ok(stores)
    }

    /// Or else why the checkpoint is not audited.
    fn copies(&self, repo: &Repository, id: &str) -> Result<Vec<Copy>, String> {
        if id.len() < 3 || !id.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err("this is no checkpoint's id".into());
        }
        let folder = format!("{}/{}", &id[..2], &id[2..]);
        let own = self.refs.get(id).into_iter().flatten().filter_map(|name| Some((name, repo.find(name)?, "")));
        let (mut copies, mut is_present) = (Vec::new(), false);
        for (name, tip, folder) in own.chain(self.branches.iter().map(|(name, tip)| (name, *tip, &*folder))) {
            let files = repo.files(tip, folder).map_err(|error| cause(&error))?;
            let files: BTreeMap<&str, BlobId> = files.iter().map(|(path, id)| (&**path, *id)).collect();
            is_present |= !files.is_empty();
            let store = name.trim_start_matches("refs/heads/").trim_start_matches("refs/remotes/");
            copies.extend(files.keys().filter_map(|path| copy(repo, store, path, &files)));
        }
        match (copies.is_empty(), is_present) {
            (false, _) => Ok(copies),
            (true, true) => Err("the checkpoint holds no transcript".into()),
            (true, false) => Err(format!("the checkpoint is not in this clone; if it was pushed, run {FETCH}")),
        }
    }
}

fn copy(repo: &Repository, store: &str, path: &str, files: &BTreeMap<&str, BlobId>) -> Option<Copy> {
    #[derive(Deserialize)]
    struct Metadata {
        session_id: String,
    }
    let name = last_name(path);
    let session = match path.strip_suffix(TRANSCRIPT) {
        Some(folder) => {
            let metadata = files.get(&*format!("{folder}metadata.json")).and_then(|&id| repo.blob(id).ok());
            metadata.and_then(|json| serde_json::from_slice::<Metadata>(&json).ok()).map(|it| it.session_id)
        }
        None if name.starts_with("agent-") && name.ends_with(".jsonl") => Some(name.into()),
        None => return None,
    };
    // A long one continues in `full.jsonl.001` and so on.
    let parts = files.range(path..).take_while(|(other, _)| other.starts_with(path)).map(|(_, &id)| id).collect_vec();
    Some(Copy {
        session: session.filter(|id| !id.is_empty() && !id.contains("REDACTED")),
        size: parts.iter().filter_map(|&id| repo.blob_size(id).ok()).sum(),
        name: format!("{store}:{path}").into(),
        parts,
    })
}
