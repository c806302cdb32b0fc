//! Reading and writing files outside git.

use std::fs::{self, File, Permissions};
use std::io::{self, ErrorKind, Read, Seek, SeekFrom, Write};
use std::path::Path;

use crate::model::error::{Context, Result};

/// How the name of a file starts while it is being written. A process that is killed leaves one behind.
pub const DRAFT_PREFIX: &str = ".tmp";

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// At most `length` bytes of a file, from `start` on.
pub fn read_part(path: &Path, start: u64, length: u64) -> io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    file.seek(SeekFrom::Start(start))?;
    let mut bytes = Vec::with_capacity(length as usize);
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The last `length` bytes of a file, or all of a shorter one.
pub fn read_tail(path: &Path, length: u64) -> io::Result<Vec<u8>> {
    read_part(path, fs::metadata(path)?.len().saturating_sub(length), length)
}

pub fn remove_if_present(path: &Path) -> Result<()> {
    match fs::remove_file(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removed => removed.with_context(|| format!("cannot remove {}", path.display())),
    }
}

/// Writes a file and its folders. A full disk or a second run never leaves half a file.
/// A file that is replaced keeps its permissions.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let permissions = fs::metadata(path).ok().map(|metadata| metadata.permissions());
    write_with_permissions(path, content, permissions)
}

/// Writes a file as [`write_atomically`] does, with these permissions. If none are given, the user's umask decides.
pub fn write_with_permissions(path: &Path, content: &[u8], permissions: Option<Permissions>) -> Result<()> {
    replace(path, content, permissions).with_context(|| format!("cannot write {}", path.display()))
}

fn replace(path: &Path, content: &[u8], permissions: Option<Permissions>) -> Result<()> {
    let folder = path.parent().context("it has no folder")?;
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::Builder::new().prefix(DRAFT_PREFIX).make_in(folder, |path| File::create_new(path))?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.write_all(content)?;
    draft.persist(path)?;
    Ok(())
}
