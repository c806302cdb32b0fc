//! An experiment is some code and a choice of tests. A bench runs it.

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

use itertools::Itertools;

use super::drivers::{self, RunLimits, Suite, SuiteResult, WholeSuite};
use super::outcome::{RunError, TestOutcome};
use super::scratch::Scratch;
use super::watchdog;
use crate::git::export::Snapshot;
use crate::model::error::{Context, Result};
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::read::code::pieces::FileTexts;

static NO_EDITS: FileTexts = FileTexts::new();

/// The files of a side, such as the head, with some of them edited.
#[derive(Clone, Copy)]
pub struct CodeVariant<'a> {
    pub side: &'a Arc<Snapshot>,
    pub edits: &'a FileTexts,
}

impl<'a> CodeVariant<'a> {
    pub fn unedited(side: &'a Arc<Snapshot>) -> Self {
        Self { side, edits: &NO_EDITS }
    }
}

#[derive(Clone, Copy)]
pub struct Experiment<'a> {
    pub code: CodeVariant<'a>,
    pub tests: &'a [&'a NewTest],
    pub limits: RunLimits,
}

/// One scratch folder. Between experiments on one side it rewrites only the edited files, so builds stay warm.
pub struct Bench<'a> {
    scratch: Scratch<'a>,
    shown: Option<ShownSide>,
}

#[derive(Default)]
struct ShownSide {
    edits: FileTexts,
    /// What the side has in each file that has been edited.
    originals: BTreeMap<RepoPath, Vec<u8>>,
    /// Whether `prove.setup` has run on this side at all, and on the files as they now are.
    was_set_up: bool,
    is_set_up: bool,
    /// The last choice of tests, and how it was shared out among runners.
    chosen: Option<(Vec<NewTest>, Arc<Vec<Suite>>)>,
    suites: BTreeMap<Vec<RepoPath>, Vec<WholeSuite>>,
}

impl<'a> Bench<'a> {
    pub fn new(scratch: Scratch<'a>) -> Self {
        Self { scratch, shown: None }
    }

    /// Has the next experiment remove what earlier runs have written, even if it is on the same side.
    pub fn start_afresh(&mut self) {
        self.shown = None;
    }

    /// Whether, in the latest experiment, an installed package could load the checkout's copy of a workspace package.
    pub fn may_load_checkout(&self) -> bool {
        self.scratch.may_load_checkout
    }

    /// Whether later experiments keep every installed package from the checkout's code. That is slow, so at first they
    /// do not.
    pub fn expect_undeclared_imports(&mut self, is_expected: bool) {
        self.scratch.expects_undeclared_imports = is_expected;
        self.start_afresh();
    }

    /// Gives one outcome for each test.
    pub fn run_tests(&mut self, experiment: Experiment) -> Result<Vec<TestOutcome>> {
        let Experiment { code, tests, limits } = experiment;
        let mut outcomes = vec![TestOutcome::Unreported; tests.len()];
        if tests.is_empty() {
            return Ok(outcomes);
        }
        match self.set_up(code, tests)? {
            Ok(suites) => {
                // The caller puts first the tests that are most likely to fail.
                for Suite { driver, members } in suites.iter().sorted_by_key(|suite| suite.members.first()) {
                    let chosen = members.iter().map(|&member| tests[member]).collect_vec();
                    for (&member, outcome) in members.iter().zip(driver.run(&self.scratch, &chosen, limits)) {
                        outcomes[member] = outcome;
                    }
                    if limits.stops_at_first_failure && outcomes.contains(&TestOutcome::Failed) {
                        break;
                    }
                }
            }
            Err(error) => outcomes.fill(TestOutcome::Error(error)),
        }
        watchdog::refuse_if_interrupted()?;
        Ok(outcomes)
    }

    /// The whole suites of the packages that hold these files. None if `prove.setup` fails on this code.
    pub fn suites_of(&mut self, code: CodeVariant, files: &[RepoPath]) -> Result<Option<Vec<WholeSuite>>> {
        if self.set_up(code, &[])?.is_err() {
            return Ok(None);
        }
        let known = self.shown.get_or_insert_default().suites.entry(files.to_vec());
        Ok(Some(known.or_insert_with(|| drivers::whole_suites(&self.scratch, files)).clone()))
    }

    pub fn run_suite(&mut self, code: CodeVariant, suite: &WholeSuite, limits: RunLimits) -> Result<SuiteResult> {
        let result = match self.set_up(code, &[])? {
            Ok(_) => suite.run(&self.scratch, limits),
            Err(error) => SuiteResult::unnamed(TestOutcome::Error(error)),
        };
        watchdog::refuse_if_interrupted()?;
        Ok(result)
    }

    /// Puts the code in place, runs `prove.setup` if that is due, and shares out the tests.
    fn set_up(&mut self, code: CodeVariant, tests: &[&NewTest]) -> Result<Result<Arc<Vec<Suite>>, RunError>> {
        self.put_in_place(code)?;
        let is_second_setup = self.shown.as_ref().is_some_and(|shown| shown.was_set_up);
        let suites = self.share_out(tests);
        if is_second_setup && matches!(suites, Err(RunError::SetupFailed)) {
            // It may only work in a clean folder, as `mkdir build` does.
            self.start_afresh();
            return self.set_up(code, tests);
        }
        Ok(suites)
    }

    fn put_in_place(&mut self, code: CodeVariant) -> Result<()> {
        if self.shown.is_none() || !Arc::ptr_eq(&self.scratch.files, code.side) {
            self.shown = None;
            self.scratch.show(code.side)?;
        }
        let shown = self.shown.get_or_insert_default();
        if shown.edits == *code.edits {
            return Ok(());
        }
        let failure = "cannot edit a file in the scratch folder";
        for (path, original) in shown.originals.iter().filter(|(path, _)| !code.edits.contains_key(*path)) {
            self.scratch.rewrite(Path::new(&**path), original).context(failure)?;
        }
        for (path, text) in code.edits {
            let former = self.scratch.rewrite(Path::new(&**path), text.as_bytes()).context(failure)?;
            shown.originals.entry(path.clone()).or_insert(former);
        }
        shown.edits.clone_from(code.edits);
        shown.is_set_up = false;
        Ok(())
    }

    fn share_out(&mut self, tests: &[&NewTest]) -> Result<Arc<Vec<Suite>>, RunError> {
        let shown = self.shown.get_or_insert_default();
        let known =
            shown.chosen.as_ref().filter(|(chosen, _)| tests.is_empty() || chosen.iter().eq(tests.iter().copied()));
        let known = known.map(|(_, suites)| Arc::clone(suites));
        shown.was_set_up = true;
        let suites = match known {
            Some(suites) if shown.is_set_up => suites,
            Some(suites) => drivers::rebuild(&self.scratch).map(|()| suites)?,
            None => {
                let suites = Arc::new(drivers::prepare(&self.scratch, tests)?);
                shown.chosen = Some((tests.iter().copied().cloned().collect(), Arc::clone(&suites)));
                suites
            }
        };
        shown.is_set_up = true;
        Ok(suites)
    }
}
