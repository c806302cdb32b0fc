//! Changes one file of the scratch folder, and leaves what has been built there.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use super::scratch::Scratch;

/// Python's bytecode, among other caches, knows a source by its size and the second in which it was written.
const COARSEST_CLOCK: Duration = Duration::from_secs(1);

impl Scratch<'_> {
    /// Gives a file of the shown side other content, so that every cache notices. To undo that, call it again with
    /// the content that it returns. The next `show` restores the file too.
    pub fn rewrite(&self, path: &Path, content: &[u8]) -> io::Result<Vec<u8>> {
        let path = self.tree.join(path);
        if !dunce::canonicalize(&path)?.starts_with(&self.tree) {
            return Err(io::Error::other("a test has put a link in place of a source file"));
        }
        let former = fs::read(&path)?;
        if former == content {
            return Ok(former);
        }
        let earliest = path.metadata()?.modified()? + COARSEST_CLOCK;
        let mut file = File::create(&path)?;
        file.write_all(content)?;
        file.set_modified(SystemTime::now().max(earliest))?;
        Ok(former)
    }
}
