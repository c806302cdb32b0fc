//! What became of each run of tests, and of the audit, whose step changed.

use itertools::Itertools;

use super::audit_step::AuditArguments;
use super::existing_tests::ExistingTests;
use super::files::{ChangedCheckFile, StepFile};
use super::runs::{CheckRun, RunFinder, RunPurpose};
use super::step::{CheckStep, Enforcement, StepAction, UNKNOWN};
use super::unstarted::RefilteredRun;
use super::{CheckLoss, CheckWeakness, WeakenedCheck, shards, tasks};
use crate::model::error::Result;
use crate::model::finding::Location;
use crate::model::role::Role;
use crate::runners::file::fits;
use crate::runners::selection::TestSelection;

/// A run, with the changed step that starts it.
#[derive(Clone)]
pub struct StepRun<'a> {
    file: &'a ChangedCheckFile,
    step: &'a CheckStep,
    run: CheckRun,
}

pub struct StepComparison<'a> {
    files: &'a [ChangedCheckFile],
    before: &'a RunFinder<'a>,
    after: &'a RunFinder<'a>,
    tests: &'a ExistingTests<'a>,
    /// The runs of the steps that only the base has.
    lost: Vec<StepRun<'a>>,
    /// The runs of the steps that only the head has. They are found when first needed.
    gained: Option<Vec<StepRun<'a>>>,
}

impl<'a> StepComparison<'a> {
    pub fn new(
        files: &'a [ChangedCheckFile],
        before: &'a RunFinder<'a>,
        after: &'a RunFinder<'a>,
        tests: &'a ExistingTests<'a>,
    ) -> Self {
        Self { files, before, after, tests, lost: Vec::new(), gained: None }
    }

    pub fn weakened(&mut self) -> Result<Vec<WeakenedCheck>> {
        for file in self.files {
            for step in only_in(&file.old.steps, &file.new.steps).filter(|step| is_gate(file, step)) {
                self.lost.extend(self.before.runs(step)?.into_iter().map(|run| StepRun { file, step, run }));
            }
        }
        let mut weakened = Vec::new();
        for lost in self.lost.clone().iter().filter(|lost| lost.run.enforcement < Enforcement::MayFail) {
            match &lost.run.purpose {
                RunPurpose::Tests(selection) => weakened.extend(self.judge_tests(lost, selection)?),
                RunPurpose::Audit(arguments) => weakened.extend(self.judge_audit(lost, arguments)?),
                RunPurpose::Unknown => {}
            }
        }
        Ok(weakened)
    }

    /// The selections of the steps that only the base has.
    pub fn lost_selections(&self) -> Vec<TestSelection> {
        self.lost.iter().filter_map(|lost| selection_of(&lost.run)).cloned().collect()
    }

    /// The selections of the steps that only the head has.
    pub fn gained_selections(&mut self) -> Result<Vec<TestSelection>> {
        Ok(self.gained()?.iter().filter_map(|gained| selection_of(&gained.run)).cloned().collect())
    }

    fn gained(&mut self) -> Result<Vec<StepRun<'a>>> {
        if let Some(gained) = &self.gained {
            return Ok(gained.clone());
        }
        let mut gained = Vec::new();
        for file in self.files {
            for step in only_in(&file.new.steps, &file.old.steps) {
                gained.extend(self.after.runs(step)?.into_iter().map(|run| StepRun { file, step, run }));
            }
        }
        Ok(self.gained.insert(gained).clone())
    }

    /// The new runs that may take the place of a lost one. A task that CI does not call replaces no step of CI.
    fn successors(&mut self, lost: &StepRun) -> Result<Vec<StepRun<'a>>> {
        let mut gained = self.gained()?;
        gained.retain(|new| new.is_in_ci() || !lost.is_in_ci());
        if self.is_emptied_task(lost)? {
            gained.retain(|new| new.file.path != lost.file.path);
        }
        gained.sort_by_key(|new| (new.file.path != lost.file.path, new.step.group != lost.step.group));
        Ok(gained)
    }

    /// Whether a lost run's task is still there, and now runs nothing. Whoever calls it is told that all is well.
    fn is_emptied_task(&self, lost: &StepRun) -> Result<bool> {
        let steps = lost.file.new.steps.iter().filter(|step| step.group == lost.step.group).collect_vec();
        if lost.is_in_ci() || steps.is_empty() {
            return Ok(false);
        }
        for step in steps {
            if !self.after.runs(step)?.is_empty() {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// The finding for a run of tests that only the base has, unless the head runs those tests as strictly.
    fn judge_tests(&mut self, lost: &StepRun, selection: &TestSelection) -> Result<Option<WeakenedCheck>> {
        let successors = self.successors(lost)?;
        let enforced = successors.iter().filter(|new| new.run.enforcement <= lost.run.enforcement).collect_vec();
        let relaxed = self.relaxed(lost, &successors);
        // A run that is still there, and may now fail, has not been replaced.
        let may_now_fail = relaxed.as_ref().is_some_and(|check| check.weakness == CheckWeakness::MayFail);
        let is_kept = enforced.iter().any(|new| new.run.tool == lost.run.tool && new.step.group == lost.step.group);
        // What a run no longer picks has moved only to a step that says that it tests.
        let mut heirs = enforced.iter().filter(|new| !is_kept || !is_unnamed(&new.run));
        if !may_now_fail && heirs.any(|new| self.may_replace(new, lost, selection)) {
            return Ok(None);
        }
        let selection = self.placed(selection)?;
        let mut runs = enforced.iter().map(|new| new.run.clone()).collect_vec();
        if self.loss(lost, &selection, &runs)?.is_none() {
            return self.partial_loss(lost, &selection, &enforced);
        }
        // A job may wait for the merge, and an entry of a matrix may be on trial, if another runs the same tests.
        let may_have_stand_in = successors
            .iter()
            .any(|new| new.run.enforcement == Enforcement::AfterMerge || new.step.is_relaxed_by_matrix);
        if relaxed.is_some() && !may_have_stand_in {
            return Ok(relaxed);
        }
        runs.extend(self.other_runs(lost)?);
        let Some(loss) = self.loss(lost, &selection, &runs)? else {
            return self.partial_loss(lost, &selection, &enforced);
        };
        if relaxed.is_some() {
            return Ok(relaxed);
        }
        let mut in_file = enforced.iter().filter(|new| new.file.path == lost.file.path);
        let has_filters = |run: &CheckRun| selection_of(run).is_some_and(|it| !it.filters.is_empty());
        let narrowed = in_file
            .find(|new| new.run.tool == lost.run.tool || new.step.group == lost.step.group && has_filters(&new.run));
        Ok(Some(match narrowed {
            Some(new) => new.weakened(CheckWeakness::Excluded, loss),
            None => lost.removed(loss),
        }))
    }

    /// The finding for tests that are still picked, but not in every shard or not for every change.
    fn partial_loss(
        &self,
        lost: &StepRun,
        selection: &TestSelection,
        successors: &[&StepRun],
    ) -> Result<Option<WeakenedCheck>> {
        let successor = successors.iter().find(|new| new.run.tool == lost.run.tool);
        let refiltered = successor.filter(|new| new.run.filter != lost.run.filter);
        let old_shard = shards::shard_of(&lost.run);
        let is_resharded = old_shard.is_some() || successor.is_some_and(|new| shards::shard_of(&new.run).is_some());
        if refiltered.is_none() && !is_resharded {
            return Ok(None);
        }
        let mut at_head = self.other_runs(lost)?;
        at_head.extend(successors.iter().map(|new| new.run.clone()));
        let same_tool = at_head.iter().filter(|run| run.tool == lost.run.tool).collect_vec();
        let keeps_shard = same_tool.iter().any(|run| shards::shard_of(run) == old_shard);
        if !keeps_shard && let Some(shard) = shards::first_missing(&same_tool) {
            let finding = lost.removed(CheckLoss::Shard(shard));
            return Ok(Some(WeakenedCheck { weakness: CheckWeakness::Excluded, ..finding }));
        }
        let Some(new) = refiltered else { return Ok(None) };
        let run = RefilteredRun { old: &lost.run, selection, new: &new.run, at_head: &at_head };
        let Some(start) = run.lost_start(self.tests, self.after.input)? else { return Ok(None) };
        let mut finding = new.weakened(CheckWeakness::SwitchedOff, start.loss);
        if let Some(line) = start.line {
            finding.location = new.file.location(line);
        }
        Ok(Some(finding))
    }

    /// Whether a new run may do all that a lost one did, for all that can be read.
    fn may_replace(&self, new: &StepRun, lost: &StepRun, selection: &TestSelection) -> bool {
        match &new.run.purpose {
            RunPurpose::Unknown => {
                let is_old = self.lost.iter().any(|old| old.run.tool == new.run.tool);
                !is_old && (new.file.path == lost.file.path || lost.is_in_ci())
            }
            // The new arguments may be what a variable held. A task's variables are mostly empty.
            RunPurpose::Tests(now) => {
                let names_paths = now.filters.iter().all(|it| !it.excludes && it.is_place());
                selection.is_vague && !now.is_vague && new.run.tool == lost.run.tool && (lost.is_in_ci() || names_paths)
            }
            RunPurpose::Audit(_) => false,
        }
    }

    /// The selection, moved to the root if its folder is one that git does not have, such as `build`.
    fn placed(&self, selection: &TestSelection) -> Result<TestSelection> {
        if self.before.has_folder(&selection.folder)? {
            return Ok(selection.clone());
        }
        Ok(TestSelection { folder: String::new(), ..selection.clone() })
    }

    /// What a lost run did that none of some runs does.
    fn loss(&self, lost: &StepRun, selection: &TestSelection, runs: &[CheckRun]) -> Result<Option<CheckLoss>> {
        let selections = runs.iter().filter_map(selection_of).collect_vec();
        if selection.runner.is_some() && !selections.is_empty() {
            return self.tests.first_lost(selection, &selections, |_| true);
        }
        let same_tool = runs.iter().filter(|run| run.tool == lost.run.tool).filter_map(selection_of).collect_vec();
        if !same_tool.is_empty() {
            return self.tests.first_lost(selection, &same_tool, |_| true);
        }
        // With no runner named, it is not known which tests it ran.
        if selection.runner.is_none() && (!selections.is_empty() || self.deletes_tests()) {
            return Ok(None);
        }
        if selection.runner.is_some()
            && let Some(loss) = self.tests.first_lost(selection, &[], |_| true)?
        {
            return Ok(Some(loss));
        }
        let picks_names = selection.filters.iter().any(|filter| !filter.excludes);
        Ok(if picks_names || self.tests.picked_files(selection)?.is_empty() { None } else { Some(CheckLoss::Whole) })
    }

    pub fn deletes_tests(&self) -> bool {
        let input = self.after.input;
        let mut deleted = input.history.changes.iter().filter(|change| change.after.is_none());
        deleted.any(|change| input.policy.paths.role(&change.path) == Role::Test)
    }

    /// The finding for a lost run that is still there, and may now fail or not run.
    fn relaxed(&self, lost: &StepRun, successors: &[StepRun]) -> Option<WeakenedCheck> {
        let is_successor = |new: &&StepRun| {
            let is_same_job = new.file.path == lost.file.path && new.step.group == lost.step.group;
            let was_relaxed = self.lost.iter().any(|old| {
                old.run.enforcement >= new.run.enforcement
                    && old.run.tool == new.run.tool
                    && old.step.group == new.step.group
            });
            new.run.tool == lost.run.tool
                && !was_relaxed
                && (is_same_job || new.run.words == lost.run.words && new.file.path == lost.file.path)
        };
        let new = successors.iter().filter(|new| new.run.enforcement > lost.run.enforcement).find(is_successor)?;
        let may_fail = new.run.enforcement == Enforcement::MayFail;
        let weakness = if may_fail { CheckWeakness::MayFail } else { CheckWeakness::SwitchedOff };
        let mut weakened = new.weakened(weakness, CheckLoss::Whole);
        if new.step.enforcement == new.run.enforcement
            && let Some(line) = new.step.excuse_line
        {
            weakened.location = new.file.location(line);
        }
        Some(weakened)
    }

    /// The runs at the head, changed or not, that are as strict as a lost one and stand in for it.
    fn other_runs(&self, lost: &StepRun) -> Result<Vec<CheckRun>> {
        let mut runs = Vec::new();
        let is_task_kept = lost.file.new.steps.iter().any(|step| step.group == lost.step.group);
        for step in &lost.file.new.steps {
            let is_other_task = !lost.is_in_ci() && is_task_kept && step.group != lost.step.group;
            let mut of_step = self.after.runs(step)?;
            // Another task stands in only for the tests that it names.
            of_step.retain(|run| {
                !is_other_task || selection_of(run).is_some_and(|it| it.filters.iter().any(|filter| !filter.excludes))
            });
            runs.extend(of_step);
        }
        if lost.is_in_ci() || !is_task_kept {
            for path in self.after.workflows()?.iter().filter(|path| **path != *lost.file.path) {
                let Some(kind) = StepFile::of(path) else { continue };
                for step in self.after.file(path, Some(kind))?.iter().flat_map(|file| &file.steps) {
                    if step.enforcement <= lost.run.enforcement {
                        runs.extend(self.after.runs(step)?);
                    }
                }
            }
        }
        runs.retain(|run| run.enforcement <= lost.run.enforcement);
        Ok(runs)
    }

    fn judge_audit(&mut self, lost: &StepRun, before: &AuditArguments) -> Result<Option<WeakenedCheck>> {
        let successors = self.successors(lost)?;
        let loss_of = |run: &CheckRun| match &run.purpose {
            RunPurpose::Audit(now) if run.enforcement <= lost.run.enforcement => Some(now.loss_since(before)),
            _ => None,
        };
        let is_kept = |run: &CheckRun| loss_of(run) == Some(None);
        if successors.iter().any(|new| is_kept(&new.run)) || self.other_runs(lost)?.iter().any(is_kept) {
            return Ok(None);
        }
        if let Some((new, loss)) = successors.iter().find_map(|new| Some((new, loss_of(&new.run)??))) {
            return Ok(Some(new.weakened(CheckWeakness::AuditWeakened, CheckLoss::Arguments(loss))));
        }
        Ok(self.relaxed(lost, &successors).or(Some(lost.removed(CheckLoss::Whole))))
    }
}

impl StepRun<'_> {
    fn is_in_ci(&self) -> bool {
        self.file.kind.is_some_and(StepFile::is_ci)
    }

    /// The finding for a run of the head.
    fn weakened(&self, weakness: CheckWeakness, loss: CheckLoss) -> WeakenedCheck {
        let location = self.file.location(self.line_in(&self.file.new.text));
        self.finding(weakness, location, loss)
    }

    /// The finding for a run of the base.
    fn removed(&self, loss: CheckLoss) -> WeakenedCheck {
        let location = self.file.location_of_old(self.line_in(&self.file.old.text));
        self.finding(CheckWeakness::Removed, location, loss)
    }

    fn finding(&self, weakness: CheckWeakness, location: Location, loss: CheckLoss) -> WeakenedCheck {
        let subject = self.run.words.join(" ").replace(UNKNOWN, "…");
        WeakenedCheck { weakness, location, subject, loss }
    }

    /// The line of its step that has the most of its words. The shell's reader keeps no lines.
    fn line_in(&self, text: &str) -> usize {
        let length = match &self.step.action {
            StepAction::Script { text, .. } => text.lines().count() + 1,
            StepAction::Uses { .. } => 1,
        };
        let lines = text.lines().enumerate().skip(self.step.line.saturating_sub(1)).take(length);
        let code = lines.filter(|(_, line)| !line.trim_start().starts_with('#'));
        let best = code.min_by_key(|(_, line)| self.run.words.iter().filter(|word| !line.contains(*word)).count());
        best.map_or(self.step.line, |(index, _)| index + 1)
    }
}

/// Whether a run cannot be read, and its name does not say that it may run tests.
fn is_unnamed(run: &CheckRun) -> bool {
    run.purpose == RunPurpose::Unknown
        && !tasks::is_check_name(&run.tool)
        && !fits(&["*test*", "*.yml", "*.yaml"], &run.tool)
}

fn selection_of(run: &CheckRun) -> Option<&TestSelection> {
    match &run.purpose {
        RunPurpose::Tests(selection) => Some(selection),
        _ => None,
    }
}

fn only_in<'s>(steps: &'s [CheckStep], others: &'s [CheckStep]) -> impl Iterator<Item = &'s CheckStep> {
    steps.iter().filter(|step| !others.iter().any(|other| other.is_same_as(step)))
}

/// Whether a step of the base is there to check a change. A deleted script or action shows in the steps that called it.
fn is_gate(file: &ChangedCheckFile, step: &CheckStep) -> bool {
    match file.kind {
        Some(StepFile::Workflow | StepFile::Gitlab | StepFile::OtherCi) => true,
        Some(StepFile::Action) => !file.is_deleted,
        _ => !file.is_deleted && tasks::is_check_name(&step.group),
    }
}
