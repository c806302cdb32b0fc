//! Reading objects, on any thread.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError, RwLock};

use gix::bstr::ByteSlice;
use gix::objs::commit::{MessageRef, ref_iter::Token};
use gix::objs::{CommitRefIter, Find};
use gix::odb::pack::cache::lru::MemoryCappedHashmap;
use gix::zlib::Inflate;
use gix::{ObjectId, oid};
use jiff::Timestamp;

use super::packs::{Packs, SharedBytes};
use super::{Commit, Repository};
use crate::model::error::{Error, Result, refuse};
use crate::model::ids::CommitId;
use crate::system::files;

/// The size of each thread's cache of deltas. Neighbouring commits share their delta chains.
const DELTA_CACHE_BYTES: usize = 3 << 20;
/// The size of each thread's cache of whole objects. Each look-up of a path reads the same first folders.
const OBJECT_CACHE_BYTES: usize = 1 << 20;

/// Opening the packs a second time costs about as much as their shortcut saves on this many reads.
const READS_BEFORE_SHORTCUT: usize = 400;

pub(super) struct ObjectStore {
    shared: gix::ThreadSafeRepository,
    /// The handles that no thread is using. They keep their caches between uses.
    idle: Mutex<Vec<ThreadHandle>>,
    packs: OnceLock<Packs>,
    /// How many objects were read while `packs` was not open.
    early_reads: AtomicUsize,
    /// The objects of uncommitted work, since the repository is never written to.
    in_memory: OnceLock<RwLock<HashMap<ObjectId, UnwrittenObject>>>,
}

/// What only one thread at a time can use.
struct ThreadHandle {
    git: gix::Repository,
    inflate: RefCell<Inflate>,
}

#[derive(Clone)]
enum UnwrittenObject {
    Bytes(SharedBytes),
    /// A file of the work tree, with its size.
    OnDisk(PathBuf, u64),
}

pub(super) struct ObjectReader<'a> {
    pub git: &'a gix::Repository,
    inflate: &'a RefCell<Inflate>,
    objects: &'a ObjectStore,
}

impl ObjectStore {
    pub fn new(shared: gix::ThreadSafeRepository) -> Self {
        Self {
            shared,
            idle: Mutex::default(),
            packs: OnceLock::new(),
            early_reads: AtomicUsize::new(0),
            in_memory: OnceLock::new(),
        }
    }

    pub fn with<T>(&self, work: impl FnOnce(&ObjectReader) -> T) -> T {
        let idle_handle = self.idle_handles().pop();
        let handle = idle_handle.unwrap_or_else(|| self.new_handle());
        let result = work(&ObjectReader { git: &handle.git, inflate: &handle.inflate, objects: self });
        self.idle_handles().push(handle);
        result
    }

    fn idle_handles(&self) -> MutexGuard<'_, Vec<ThreadHandle>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn new_handle(&self) -> ThreadHandle {
        let mut git = self.shared.to_thread_local();
        git.objects.set_pack_cache(|| Box::new(MemoryCappedHashmap::new(DELTA_CACHE_BYTES)));
        git.object_cache_size(OBJECT_CACHE_BYTES);
        // A local `git replace` must not change what is audited.
        git.objects.ignore_replacements = true;
        ThreadHandle { git, inflate: RefCell::default() }
    }

    /// Counts a read, and gives the packs once there have been enough reads to repay opening them.
    fn packs(&self) -> Option<&Packs> {
        if self.packs.get().is_none() && self.early_reads.fetch_add(1, Ordering::Relaxed) < READS_BEFORE_SHORTCUT {
            return None;
        }
        Some(self.packs.get_or_init(|| Packs::open(&self.shared.objects)))
    }

    fn unwritten(&self, id: &oid) -> Option<UnwrittenObject> {
        self.in_memory.get()?.read().unwrap_or_else(PoisonError::into_inner).get(id).cloned()
    }
}

impl ObjectReader<'_> {
    pub fn read(&self, id: &oid) -> Result<SharedBytes> {
        // These come first, since gix lists the packs again whenever it misses an object.
        match self.objects.unwritten(id) {
            Some(UnwrittenObject::Bytes(bytes)) => return Ok(bytes),
            Some(UnwrittenObject::OnDisk(path, _)) => {
                return Ok(files::read_if_present(&path)?.unwrap_or_default().into());
            }
            None => {}
        }
        if let Some(bytes) = self.objects.packs().and_then(|packs| packs.read(id, &mut self.inflate.borrow_mut())) {
            return Ok(bytes);
        }
        let mut bytes = Vec::new();
        match self.git.objects.try_find(id, &mut bytes) {
            Ok(Some(_)) => Ok(bytes.into()),
            Ok(None) if id.is_empty_tree() || id.is_empty_blob() => Ok(Arc::default()),
            Ok(None) => Err(missing(id)),
            Err(error) => Err(damaged(id, error)),
        }
    }

    pub fn size(&self, id: ObjectId) -> Result<u64> {
        match self.objects.unwritten(&id) {
            Some(UnwrittenObject::Bytes(bytes)) => return Ok(bytes.len() as u64),
            Some(UnwrittenObject::OnDisk(_, size)) => return Ok(size),
            None => {}
        }
        if let Some(size) = self.objects.packs.get().and_then(|packs| packs.size(&id, &mut self.inflate.borrow_mut())) {
            return Ok(size);
        }
        let header = self.git.try_find_header(id).map_err(|error| damaged(&id, error))?;
        Ok(header.ok_or_else(|| missing(&id))?.size())
    }

    pub fn keep_in_memory(&self, object: &impl gix::objs::WriteTo) -> Result<ObjectId> {
        let mut bytes = Vec::new();
        object.write_to(&mut bytes)?;
        let id = gix::objs::compute_hash(self.git.object_hash(), object.kind(), &bytes)?;
        self.keep(id, UnwrittenObject::Bytes(bytes.into()));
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
        let in_memory = self.objects.in_memory.get_or_init(RwLock::default);
        in_memory.write().unwrap_or_else(PoisonError::into_inner).insert(id, object);
    }

    pub fn tree_of(&self, commit: CommitId) -> Result<ObjectId> {
        let bytes = self.read(&commit.0)?;
        CommitRefIter::from_bytes(&bytes, commit.0.kind()).tree_id().map_err(|error| damaged(&commit.0, error))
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
