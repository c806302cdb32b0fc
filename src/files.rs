//! Reading and writing files outside git.

use std::fs;
use std::io::{ErrorKind, Write};
use std::path::Path;

use crate::error::{Context, Result};

pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match fs::read(path) {
        Err(error) if matches!(error.kind(), ErrorKind::NotFound | ErrorKind::NotADirectory) => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {}", path.display())),
    }
}

/// Makes the folder too. A full disk or a second run never leaves half a file.
pub fn write_atomically(path: &Path, content: &[u8]) -> Result<()> {
    let write = || -> Result<()> {
        let folder = path.parent().context("it has no folder")?;
        fs::create_dir_all(folder)?;
        // Created like any other file, so that the user's umask decides who may read it.
        let mut draft = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        draft.write_all(content)?;
        draft.persist(path)?;
        Ok(())
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}
