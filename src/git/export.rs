//! Writing a commit out as files.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::{Component, Path, PathBuf};
use std::time::SystemTime;

use arcstr::ArcStr;
use gix::ObjectId;
use gix::bstr::ByteSlice;
use gix::objs::TreeRefIter;
use gix::objs::tree::EntryKind;
use rayon::prelude::*;

use super::Repository;
use super::objects::damaged;
use crate::model::error::{Context, Result, refuse};
use crate::model::ids::{BlobId, CommitId};

/// Files by their path from the root. Unlike a `RepoPath`, a name need not be UTF-8.
pub type Snapshot = BTreeMap<PathBuf, SnapshotEntry>;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum SnapshotEntry {
    File {
        content: BlobId,
        executable: bool,
    },
    /// A file that is in no commit.
    Text(ArcStr),
    Link {
        target: BlobId,
    },
    Submodule,
}

/// Every folder that the files need, the root too, with parents before their children.
pub fn folders(files: &Snapshot) -> BTreeSet<&Path> {
    files.keys().flat_map(|path| path.ancestors().skip(1)).collect()
}

impl Repository {
    pub fn snapshot(&self, commit: CommitId) -> Result<Snapshot> {
        self.objects.with(|reader| {
            let mut files = Snapshot::new();
            let mut trees: Vec<(PathBuf, ObjectId)> = vec![(PathBuf::new(), reader.commit(commit)?.tree)];
            while let Some((folder, id)) = trees.pop() {
                for entry in TreeRefIter::from_bytes(&reader.read(&id)?, id.kind()) {
                    let entry = entry.map_err(|error| damaged(&id, error))?;
                    let path = folder.join(safe_name(entry.filename)?);
                    let id = entry.oid.to_owned();
                    let file = match entry.mode.kind() {
                        EntryKind::Tree => {
                            trees.push((path, id));
                            continue;
                        }
                        EntryKind::Link => SnapshotEntry::Link { target: BlobId(id) },
                        EntryKind::Commit => SnapshotEntry::Submodule,
                        kind => {
                            SnapshotEntry::File { content: BlobId(id), executable: kind == EntryKind::BlobExecutable }
                        }
                    };
                    files.insert(path, file);
                }
            }
            Ok(files)
        })
    }

    /// Writes files that are not yet under `root`, and no submodule. Nothing is written through a
    /// link: folders come first and must be real, and every file is created anew.
    pub fn export(&self, files: &Snapshot, root: &Path, modified: SystemTime) -> Result<()> {
        for folder in folders(files) {
            make_real_folder(&root.join(folder)).with_context(|| write_failure(folder))?;
        }
        files.par_iter().try_for_each(|(name, entry)| {
            let path = root.join(name);
            let written = match entry {
                SnapshotEntry::File { content, executable } => {
                    write(&path, &self.blob(*content)?, *executable, modified)
                }
                SnapshotEntry::Text(text) => write(&path, text.as_bytes(), false, modified),
                SnapshotEntry::Link { target } => link(&self.blob(*target)?, &path),
                SnapshotEntry::Submodule => Ok(()),
            };
            written.with_context(|| write_failure(name))
        })
    }
}

fn safe_name(name: &[u8]) -> Result<&Path> {
    match name.to_path() {
        Ok(path) if is_one_name(path) && !name.eq_ignore_ascii_case(b".git") => Ok(path),
        _ => {
            Err(refuse(format!("{:?} is not a safe name for a file", name.as_bstr()), "run `git fsck`, and rename it"))
        }
    }
}

fn is_one_name(path: &Path) -> bool {
    path.components().eq([Component::Normal(path.as_os_str())])
}

fn write_failure(path: &Path) -> String {
    format!("cannot write {} to a scratch folder", path.display())
}

fn make_real_folder(path: &Path) -> io::Result<()> {
    match fs::create_dir(path) {
        Err(error) if error.kind() == ErrorKind::AlreadyExists && path.symlink_metadata()?.is_dir() => Ok(()),
        made => made,
    }
}

fn write(path: &Path, content: &[u8], executable: bool, modified: SystemTime) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if executable { 0o777 } else { 0o666 });
    #[cfg(not(unix))]
    let _ = executable;
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(content)?;
    file.set_modified(modified)
}

#[cfg(unix)]
fn link(target: &[u8], path: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target.to_path_lossy(), path)
}

/// Writes a link's target as a plain file, as git does on Windows, where making a link takes a privilege.
#[cfg(not(unix))]
fn link(target: &[u8], path: &Path) -> io::Result<()> {
    File::create_new(path)?.write_all(target)
}
