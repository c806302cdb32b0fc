//! The sentences and figures that every format shares. They hold users' text, unescaped.

use std::collections::HashSet;

use super::{Counts, Report};
use crate::finding::Finding;
use crate::path::RepoPath;
use crate::policy::paths::Role;
use crate::text::counted;

/// What shows that a changed source file was written test-first.
pub struct Shown<'a> {
    pub path: &'a RepoPath,
    /// A session saw a new test fail, then wrote the file.
    pub by_red: bool,
    /// `--prove` saw a new test fail without the change.
    pub by_proof: bool,
}

impl Shown<'_> {
    pub fn is_test_first(&self) -> bool {
        self.by_red || self.by_proof
    }
}

impl Report {
    pub fn counts(&self) -> Counts {
        Counts::of(&self.findings)
    }

    /// `Auditing 4 commits, main..login (not yet on main)`
    pub fn heading(&self) -> String {
        let history = &self.model.history;
        let (name, why) = (&history.range.name, &history.range.why);
        let staged = if history.staged.is_some() { " and what is staged" } else { "" };
        match history.commits.len() {
            0 => format!("No commits to audit: {name} ({why}) is empty"),
            count => format!("Auditing {}, {name} ({why}){staged}", counted(count, "commit")),
        }
    }

    /// `in 4be1c0a "Add login"`, for a finding that one commit made.
    pub fn commit_of(&self, finding: &Finding) -> Option<String> {
        let commit = self.model.history.commit(finding.commit?)?;
        Some(format!("in {} \"{}\"", commit.id.short(), commit.subject))
    }

    /// Each source file that the range changes and keeps.
    pub fn shown(&self) -> Vec<Shown<'_>> {
        let model = &self.model;
        let driven = crate::activity::driven_files(&model.sessions, &model.history);
        let proven: HashSet<_> = model.proof.iter().flat_map(|proof| &proof.proven_files).collect();
        let kept = model.history.changes.iter().filter(|change| change.after.is_some());
        let sources = kept.map(|change| &change.path).filter(|path| model.policy.paths.role(path) == Role::Production);
        sources.map(|path| Shown { path, by_red: driven.contains(path), by_proof: proven.contains(path) }).collect()
    }

    /// One or two sentences that never claim more than was read.
    pub fn verdict(&self) -> String {
        counted(self.counts().errors, "error")
    }
}
