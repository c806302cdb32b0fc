//! Reading objects, on any thread.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Mutex, MutexGuard, PoisonError, RwLock};

use gix::bstr::ByteSlice;
use gix::objs::commit::{MessageRef, ref_iter::Token};
use gix::objs::{CommitRefIter, Find};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;
use gix::{ObjectId, oid};
use jiff::Timestamp;

use super::{Commit, Repository};
use crate::model::error::{Error, Result, refuse};
use crate::model::ids::CommitId;
use crate::system::files;

/// The size of each thread's cache of deltas. Neighbouring commits share their delta chains.
const DELTA_CACHE_BYTES: usize = 3 << 20;

/// The sizes of each thread's caches of deltas and of whole objects, where it reads one change after another.
const LARGE_DELTA_CACHE_BYTES: usize = 8 << 20;
const OBJECT_CACHE_BYTES: usize = 12 << 20;

pub(super) struct ObjectStore {
    shared: gix::ThreadSafeRepository,
    /// Whether the same objects will be read again and again.
    is_for_many_audits: bool,
    /// The handles that no thread is using. They keep their caches between uses.
    idle: Mutex<Vec<gix::Repository>>,
    /// The objects of uncommitted work, since the repository is never written to.
    in_memory: RwLock<HashMap<ObjectId, UnwrittenObject>>,
}

enum UnwrittenObject {
    Bytes(Vec<u8>),
    /// A file of the work tree, with its size.
    OnDisk(PathBuf, u64),
}

pub(super) struct ObjectReader<'a> {
    pub git: &'a gix::Repository,
    objects: &'a ObjectStore,
}

impl ObjectStore {
    pub fn new(shared: gix::ThreadSafeRepository) -> Self {
        Self { shared, is_for_many_audits: false, idle: Mutex::default(), in_memory: RwLock::default() }
    }

    pub fn for_many_audits(&self) -> Self {
        Self { is_for_many_audits: true, ..Self::new(self.shared.clone()) }
    }

    pub fn with<T>(&self, work: impl FnOnce(&ObjectReader) -> T) -> T {
        let idle_handle = self.idle_handles().pop();
        let git = idle_handle.unwrap_or_else(|| self.new_handle());
        let result = work(&ObjectReader { git: &git, objects: self });
        self.idle_handles().push(git);
        result
    }

    fn idle_handles(&self) -> MutexGuard<'_, Vec<gix::Repository>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new_handle(&self) -> gix::Repository {
        let mut git = self.shared.to_thread_local();
        let delta_bytes = if self.is_for_many_audits { LARGE_DELTA_CACHE_BYTES } else { DELTA_CACHE_BYTES };
        git.objects.set_pack_cache(move || Box::new(MemoryCappedHashmap::new(delta_bytes)));
        if self.is_for_many_audits {
            git.object_cache_size(OBJECT_CACHE_BYTES);
        }
        // A local `git replace` must not change what is audited.
        git.objects.ignore_replacements = true;
        git
    }
}

impl ObjectReader<'_> {
    pub fn read(&self, id: &oid) -> Result<Vec<u8>> {
        // These come first, since gix lists the packs again whenever it misses an object.
        match self.objects.in_memory.read().unwrap_or_else(PoisonError::into_inner).get(id) {
            Some(UnwrittenObject::Bytes(bytes)) => return Ok(bytes.clone()),
            Some(UnwrittenObject::OnDisk(path, _)) => return Ok(files::read_if_present(path)?.unwrap_or_default()),
            None => {}
        }
        let mut bytes = Vec::new();
        match self.git.objects.try_find(id, &mut bytes) {
            Ok(Some(_)) => Ok(bytes),
            Ok(None) if id.is_empty_tree() || id.is_empty_blob() => Ok(Vec::new()),
            Ok(None) => Err(missing(id)),
            Err(error) => Err(damaged(id, error)),
        }
    }

    pub fn size(&self, id: ObjectId) -> Result<u64> {
        match self.objects.in_memory.read().unwrap_or_else(PoisonError::into_inner).get(&id) {
            Some(UnwrittenObject::Bytes(bytes)) => return Ok(bytes.len() as u64),
            Some(UnwrittenObject::OnDisk(_, size)) => return Ok(*size),
            None => {}
        }
        let header = self.git.try_find_header(id).map_err(|error| damaged(&id, error))?;
        Ok(header.ok_or_else(|| missing(&id))?.size())
    }

    pub fn keep_in_memory(&self, object: &impl gix::objs::WriteTo) -> Result<ObjectId> {
        let mut bytes = Vec::new();
        object.write_to(&mut bytes)?;
        let id = gix::objs::compute_hash(self.git.object_hash(), object.kind(), &bytes)?;
        self.keep(id, UnwrittenObject::Bytes(bytes));
        Ok(id)
    }

    /// Gives a file an id without reading it. The id is made from its path and its size, so it is not git's own.
    pub fn keep_on_disk(&self, path: PathBuf, size: u64) -> Result<ObjectId> {
        let description = format!("{size} bytes at {}", path.display());
        let id = gix::objs::compute_hash(self.git.object_hash(), gix::objs::Kind::Blob, description.as_bytes())?;
        self.keep(id, UnwrittenObject::OnDisk(path, size));
        Ok(id)
    }

    fn keep(&self, id: ObjectId, object: UnwrittenObject) {
        self.objects.in_memory.write().unwrap_or_else(PoisonError::into_inner).insert(id, object);
    }

    /// The commit, with its changes still to be filled in.
    pub fn commit(&self, id: CommitId) -> Result<Commit> {
        let bytes = self.read(&id.0)?;
        let mut tokens = CommitRefIter::from_bytes(&bytes, id.0.kind());
        let mut commit = Commit {
            id,
            tree: tokens.tree_id().map_err(|error| damaged(&id.0, error))?,
            parents: Vec::new(),
            author_time: Timestamp::UNIX_EPOCH,
            commit_time: Timestamp::UNIX_EPOCH,
            subject: String::new(),
            checkpoints: Vec::new(),
            changes: Vec::new(),
        };
        for token in tokens {
            match token.map_err(|error| damaged(&id.0, error))? {
                Token::Parent { id } => commit.parents.push(CommitId(id)),
                Token::Author { signature } => commit.author_time = time_of(signature),
                Token::Committer { signature } => commit.commit_time = time_of(signature),
                Token::Message(message) => {
                    commit.subject = MessageRef::from_bytes(message).summary().to_str_lossy().into();
                    commit.checkpoints = checkpoints(message);
                }
                _ => {}
            }
        }
        Ok(commit)
    }
}

impl Repository {
    /// A commit's whole message, which `Commit` does not keep.
    pub fn message(&self, id: CommitId) -> Result<String> {
        let bytes = self.objects.with(|reader| reader.read(&id.0))?;
        let message =
            CommitRefIter::from_bytes(&bytes, id.0.kind()).message().map_err(|error| damaged(&id.0, error))?;
        Ok(message.to_str_lossy().into())
    }

    /// The address of a commit's author. It is read only to recognise agents, and no report shows it.
    pub fn author_email(&self, id: CommitId) -> Result<String> {
        let bytes = self.objects.with(|reader| reader.read(&id.0))?;
        let author = CommitRefIter::from_bytes(&bytes, id.0.kind()).author().map_err(|error| damaged(&id.0, error))?;
        Ok(author.email.to_str_lossy().into())
    }

    /// The server of the remote `origin`, such as `https://github.com`, without any password or token.
    /// Returns `None` unless the remote is reached by SSH or HTTPS.
    pub fn origin_server(&self) -> Option<String> {
        let url = self.objects.with(|reader| {
            let text = reader.git.config_snapshot().string("remote.origin.url")?;
            gix::url::parse(text.as_bstr()).ok()
        })?;
        let host = url.host()?;
        let port = url.port.map(|port| format!(":{port}")).unwrap_or_default();
        match url.scheme {
            gix::url::Scheme::Ssh => Some(format!("ssh://{}@{host}{port}", url.user().unwrap_or("git"))),
            gix::url::Scheme::Https => Some(format!("https://{host}{port}")),
            _ => None,
        }
    }
}

/// The checkpoint ids anywhere in a message. A squash indents the trailers of the commits that it joins.
fn checkpoints(message: &[u8]) -> Vec<String> {
    const TRAILER: &str = "Entire-Checkpoint:";
    if !message.contains_str(TRAILER) {
        return Vec::new();
    }
    let values = message.lines().filter_map(|line| line.trim_ascii_start().strip_prefix(TRAILER.as_bytes()));
    values.map(|value| value.trim_ascii().to_str_lossy().into()).collect()
}

fn time_of(signature: gix::actor::SignatureRef) -> Timestamp {
    Timestamp::from_second(signature.seconds()).unwrap_or_default()
}

fn missing(id: &oid) -> Error {
    refuse(
        format!("git object {id} is missing: the clone is partial or damaged"),
        "run `git fetch --refetch --no-filter`, or clone without a filter",
    )
}

/// The error for a failed operation of gix that reads many objects.
pub(super) fn unwalkable(error: gix::Error) -> Error {
    refuse(
        format!("cannot walk the history: {error}"),
        "run `git fsck`; a damaged or partial clone must be fetched again",
    )
}

pub(super) fn damaged(id: &oid, error: gix::Error) -> Error {
    refuse(format!("cannot read git object {id}: {error}"), "run `git fsck`, or clone again")
}
