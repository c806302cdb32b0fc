//! Test cases and functions, from the syntax trees of the files that a range changes.

use std::path::Path;

use crate::error::Result;
use crate::input::Input;
use crate::path::RepoPath;

#[derive(Debug, Default)]
pub struct Code {}

#[derive(Debug)]
pub struct Coverage {}

/// A test case that the range adds: not one that it moves or renames.
#[derive(Clone, Debug)]
pub struct NewTest {
    pub path: RepoPath,
    pub line: usize,
    /// The modules, classes or `describe` blocks around it in its file, outermost first.
    pub scope: Vec<String>,
    pub name: String,
    /// The folder of the nearest manifest; empty for the repository's root.
    pub package: String,
}

impl Code {
    pub fn new_tests(&self) -> &[NewTest] {
        &[]
    }

    /// The files of a package whose production code changes beyond comments and layout.
    pub fn changed_sources(&self, _package: &str) -> Vec<&RepoPath> {
        Vec::new()
    }

    /// The waiver of a range whose production commits all say that they only refactor.
    pub fn refactor_waiver(&self) -> Option<crate::finding::Waiver> {
        None
    }
}

pub fn read(_: Input) -> Result<Code> {
    Ok(Code::default())
}

pub fn read_coverage(_: Input, _report: &Path) -> Result<Coverage> {
    anyhow::bail!("--coverage is not built yet")
}
