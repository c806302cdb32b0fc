//! The hooks that a change removes or switches off, with nothing in their place.

use itertools::Itertools;

use super::files::ChangedCheckFile;
use super::hooks::ProjectHook;
use super::runs::{RunFinder, RunPurpose};
use super::step::{CheckStep, Enforcement, StepAction};
use super::{CheckLoss, CheckWeakness, WeakenedCheck};
use crate::activity::{CallRole, ShellMode, written_calls};
use crate::model::error::Result;
use crate::runners::file::fits;

/// Hooks that tidy or notify, and check nothing.
const TIDYING: &[&str] = &[
    "*black*",
    "*isort*",
    "*prettier*",
    "*fmt*",
    "*format*",
    "*upgrade*",
    "*whitespace*",
    "*fixer*",
    "*reorder*",
    "*sort*",
    "*trailing*",
    "*line-ending*",
    "*autoflake*",
    "*notif*",
    "*sound*",
    "*afplay*",
    "*husky.sh*",
];

/// What a hook does, from the most that it can matter to the least.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum HookWork {
    /// It runs tests, or guards them.
    Tests,
    OtherCheck,
    Nothing,
}

pub fn removed(files: &[ChangedCheckFile], base: &RunFinder, head: &RunFinder) -> Result<Vec<WeakenedCheck>> {
    let mut removed = Vec::new();
    for file in files {
        let mut lost = Vec::new();
        for hook in file.old.hooks.iter().filter(|old| !file.new.hooks.iter().any(|new| new.is_same_as(old))) {
            let work = hook.work(base)?;
            if work != HookWork::Nothing && !is_replaced(hook, work, file, files, head)? {
                lost.push(hook);
            }
        }
        if let Some(first) = lost.first() {
            removed.push(WeakenedCheck {
                weakness: CheckWeakness::HookRemoved,
                location: file.location_of_old(first.line),
                subject: lost.iter().map(|hook| &hook.name).unique().join("`, `"),
                loss: CheckLoss::Whole,
            });
        }
    }
    Ok(removed)
}

/// Whether a hook that does as much takes the place of a lost one, or its check moves to CI.
fn is_replaced(
    lost: &ProjectHook,
    work: HookWork,
    home: &ChangedCheckFile,
    files: &[ChangedCheckFile],
    head: &RunFinder,
) -> Result<bool> {
    for file in files {
        for new in &file.new.hooks {
            let is_gained = !file.old.hooks.iter().any(|old| old.is_same_as(new));
            // A guard must go on watching the same tools. Any other hook may be rearranged.
            let is_in_place = file.path != home.path || work != HookWork::Tests || new.covers(lost);
            if (is_gained || new.command == lost.command) && is_in_place && new.work(head)? <= work {
                return Ok(true);
            }
        }
        if work == HookWork::OtherCheck && home.new.hooks.iter().any(|kept| gains_settings(file, &kept.name)) {
            return Ok(true);
        }
        let runs_it =
            |step: &CheckStep| matches!(&step.action, StepAction::Script { text, .. } if text.contains(&lost.name));
        if work == HookWork::OtherCheck && file.new.steps.iter().any(runs_it) && !file.old.steps.iter().any(runs_it) {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Whether a file gives a tool new settings, as when one linter takes over the rules of another.
fn gains_settings(file: &ChangedCheckFile, hook: &str) -> bool {
    let tool = [hook.split('-').next().unwrap_or(hook)];
    let before = file.old.settings.iter().filter(|setting| setting.is_under(&tool)).count();
    let after = file.new.settings.iter().filter(|setting| setting.is_under(&tool)).count();
    after > before
}

impl ProjectHook {
    fn work(&self, finder: &RunFinder) -> Result<HookWork> {
        if self.is_off {
            return Ok(HookWork::Nothing);
        }
        let step = CheckStep::script("", &self.command, ShellMode::StopsOnFailure, "", self.line);
        let runs = finder.runs(&step)?;
        if runs.iter().any(|run| run.purpose != RunPurpose::Unknown && run.enforcement == Enforcement::Always) {
            return Ok(HookWork::Tests);
        }
        let calls = written_calls(&self.command, "", ShellMode::StopsOnFailure, &[], finder.input.policy);
        let working = calls.iter().filter(|call| call.role != CallRole::Idle && !call.may_fail && !call.is_unreachable);
        let commands =
            working.map(|call| call.words.join(" ")).filter(|it| !it.starts_with(". ") && !it.starts_with("dirname"));
        let commands = commands.collect_vec();
        if commands.iter().any(|command| fits(&["*tdd-audit guard*", "*tdd-guard*", "*tdd_guard*"], command)) {
            return Ok(HookWork::Tests);
        }
        Ok(if commands.iter().all(|it| fits(TIDYING, it)) { HookWork::Nothing } else { HookWork::OtherCheck })
    }

    fn is_same_as(&self, other: &Self) -> bool {
        (&self.occasion, &self.command, self.is_off) == (&other.occasion, &other.command, other.is_off)
    }

    /// Whether it runs whenever another hook of the same file did.
    fn covers(&self, other: &Self) -> bool {
        self.occasion == other.occasion
            || self.occasion.strip_suffix('*').is_some_and(|it| other.occasion.starts_with(it))
    }
}
