//! Finds the XML reports that one run writes.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use walkdir::WalkDir;

use super::cases::ReportedCase;
use super::xml_report;
use crate::lab::outcome::RunError;
use crate::lab::scratch::Scratch;
use crate::text;
use crate::text::globs::Globs;

/// The files that some patterns match in a folder of the scratch folder.
pub struct ReportFiles<'a> {
    scratch: &'a Scratch<'a>,
    folder: PathBuf,
    patterns: Globs,
    /// The committed files that the patterns match, with their times. Each counts only if the run writes it.
    committed: HashMap<PathBuf, SystemTime>,
}

impl<'a> ReportFiles<'a> {
    /// Removes the reports of earlier runs. Call it before the run.
    pub fn cleared(scratch: &'a Scratch<'a>, folder: PathBuf, patterns: Globs) -> Result<Self, RunError> {
        let mut reports = Self { scratch, folder, patterns, committed: HashMap::new() };
        for path in reports.paths() {
            if path.strip_prefix(&scratch.tree).is_ok_and(|inside| scratch.files.contains_key(inside)) {
                reports.committed.insert(path.clone(), path.metadata()?.modified()?);
            } else {
                fs::remove_file(path)?;
            }
        }
        Ok(reports)
    }

    /// The cases of all reports; none if the run wrote no report.
    pub fn read(&self) -> Result<Option<Vec<ReportedCase>>, RunError> {
        let mut paths = self.paths();
        paths.retain(|path| self.committed.get(path) != path.metadata().and_then(|file| file.modified()).ok().as_ref());
        let mut cases = Vec::new();
        for path in &paths {
            let report = xml_report::read(&text::decode(&fs::read(path)?));
            cases.extend(report.map_err(|_| RunError::BadReport { path: self.name_of(path) })?);
        }
        Ok(if paths.is_empty() { None } else { Some(cases) })
    }

    fn paths(&self) -> Vec<PathBuf> {
        let mut paths = Vec::new();
        for pattern in self.patterns.patterns() {
            let fixed_steps = pattern.split('/').take_while(|step| !step.contains(['*', '?', '[', '{']));
            let start: PathBuf = self.folder.iter().chain(fixed_steps.map(AsRef::as_ref)).collect();
            // A link on the way may lead to the checkout, in which nothing may be removed.
            if !dunce::canonicalize(&start).is_ok_and(|real| real.starts_with(self.scratch.own(""))) {
                continue;
            }
            let entries = WalkDir::new(start).sort_by_file_name().into_iter().flatten();
            let files = entries.filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path);
            paths.extend(files.filter(|path| self.patterns.is_match(&self.name_of(path))));
        }
        paths
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.folder).unwrap_or(path).to_string_lossy().replace('\\', "/")
    }
}
