//! Tests that a change no longer starts, because of a new filter on paths or on branches.

use itertools::Itertools;

use super::CheckLoss;
use super::existing_tests::ExistingTests;
use super::runs::{CheckRun, RunPurpose};
use crate::languages::Subject;
use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::code::Packages;
use crate::read::input::AuditInput;
use crate::runners::selection::TestSelection;

/// A project may have renamed its base branch, so a list of branches need only have one of these.
const USUAL_BASES: &[&str] = &["main", "master", "develop", "development", "dev", "trunk"];

/// What no longer starts a run, and the line of the head that says so.
pub struct LostStart {
    pub loss: CheckLoss,
    pub line: Option<usize>,
}

/// A run of the base, its successor with another filter, and all the runs of the head that are as strict.
pub struct RefilteredRun<'a> {
    pub old: &'a CheckRun,
    pub selection: &'a TestSelection,
    pub new: &'a CheckRun,
    pub at_head: &'a [CheckRun],
}

impl RefilteredRun<'_> {
    pub fn lost_start(&self, tests: &ExistingTests, input: AuditInput) -> Result<Option<LostStart>> {
        if self.leaves_out_base(input) {
            return Ok(Some(LostStart { loss: CheckLoss::Whole, line: self.new.filter.branches.line }));
        }
        if self.old.filter.paths == self.new.filter.paths {
            return Ok(None);
        }
        let path = self.first_unwatched(tests, input)?;
        Ok(path.map(|path| LostStart { loss: CheckLoss::Start(path), line: self.new.filter.paths.line }))
    }

    fn leaves_out_base(&self, input: AuditInput) -> bool {
        let bases = &input.history.range.base_branches;
        let runs = self.at_head.iter().filter(|run| run.tool == self.old.tool).map(|run| &run.filter.branches);
        let is_lost = |name: &str| runs.clone().all(|branches| !branches.takes(name));
        let was_taken = bases.iter().any(|base| self.old.filter.branches.takes(base));
        // Only a list of branches to ignore takes one that it has never heard of.
        let is_renamed = !self.new.filter.branches.takes("") && !USUAL_BASES.iter().all(|name| is_lost(name));
        was_taken && bases.iter().all(|base| is_lost(base)) && !is_renamed
    }

    /// A test file, or the source file that it is named after, whose change no longer starts a run of that test.
    fn first_unwatched(&self, tests: &ExistingTests, input: AuditInput) -> Result<Option<RepoPath>> {
        let mut runs = Vec::new();
        for run in self.at_head {
            if let RunPurpose::Tests(selection) = &run.purpose {
                runs.push((&run.filter.paths, tests.files_run(selection)?));
            }
        }
        let files = input.repo.files(input.history.head(), "")?;
        let sources = files.iter().map(|(path, _)| path).filter(|it| input.policy.paths.role(it) == Role::Production);
        let sources = sources.into_group_map_by(|path| Subject::of(path));
        let packages = Packages::new(input, input.history.head());
        let mut unwatched = Vec::new();
        let mut is_any_watched = false;
        for test in tests.files_run(self.selection)? {
            let mut paths = vec![test];
            // Of several namesakes, it is not known which one is tested.
            if let Some([source]) = sources.get(&Subject::of(test)).map(Vec::as_slice)
                && packages.of(source)? == packages.of(test)?
            {
                paths.push(source);
            }
            for path in paths.into_iter().filter(|path| self.old.filter.paths.takes(path)) {
                if runs.iter().any(|(filter, run_files)| filter.takes(path) && run_files.contains(test)) {
                    is_any_watched = true;
                } else {
                    unwatched.push(path);
                }
            }
        }
        // A run is taken to pick all the tests below its folder, but those of other packages may never have run.
        let own_package = packages.of(&format!("{}/", self.selection.folder))?;
        for path in unwatched {
            let is_surely_run = self.selection.runner.is_some() && packages.of(path)? == own_package;
            if is_surely_run || !is_any_watched {
                return Ok(Some(path.clone()));
            }
        }
        Ok(None)
    }
}
