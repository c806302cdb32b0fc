//! The checks that a project sets itself: its CI, its tasks, its runners' settings, its coverage bars and its hooks.
//!
//! Each changed file is read as it was and as it is. Other files are read only once something seems to be lost.

mod audit_step;
mod bars;
mod condition;
mod existing_tests;
mod files;
mod github;
mod gitlab;
mod gitlab_rules;
mod hooks;
mod lost_hooks;
mod lost_runs;
mod make;
mod matrix;
mod picking;
mod runner_settings;
mod runs;
mod shards;
mod start_filter;
mod step;
mod tasks;
mod unstarted;

use itertools::Itertools;
use strum::IntoStaticStr;

use self::existing_tests::ExistingTests;
use self::runs::RunFinder;
use super::input::AuditInput;
use crate::model::error::Result;
use crate::model::finding::Location;
use crate::model::path::RepoPath;
use crate::model::shard::Shard;

#[derive(Debug, Default)]
pub struct CheckChanges {
    /// How many changed files with checks were compared.
    pub files: usize,
    pub weakened: Vec<WeakenedCheck>,
}

#[derive(Debug)]
pub struct WeakenedCheck {
    pub weakness: CheckWeakness,
    pub location: Location,
    /// The command, setting or hooks that it is about, as they are written.
    pub subject: String,
    pub loss: CheckLoss,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub enum CheckWeakness {
    Excluded,
    MayFail,
    SwitchedOff,
    Removed,
    CoverageLowered,
    HookRemoved,
    AuditWeakened,
}

/// What a weakened check no longer does.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum CheckLoss {
    /// The first of the existing tests that it no longer runs.
    Test {
        path: String,
        name: String,
    },
    Bar {
        before: String,
        after: Option<String>,
    },
    /// What the audit's arguments now do: `no longer has --prove`.
    Arguments(String),
    /// A file whose change no longer starts it.
    Start(RepoPath),
    /// A share of the tests that no job takes.
    Shard(Shard),
    Whole,
}

pub fn read(input: AuditInput) -> Result<CheckChanges> {
    let Some(base) = input.history.base else { return Ok(CheckChanges::default()) };
    let changed = files::read_changed(input)?;
    if changed.is_empty() {
        return Ok(CheckChanges::default());
    }
    let before = RunFinder::new(input, base);
    let after = RunFinder::new(input, input.history.head());
    let tests = ExistingTests::new(input);
    let mut steps = lost_runs::StepComparison::new(&changed, &before, &after, &tests);
    let mut weakened = steps.weakened()?;
    weakened.extend(runner_settings::weakened(&changed, &mut steps, &tests, input.policy)?);
    weakened.extend(bars::lowered(&changed, &after)?);
    weakened.extend(lost_hooks::removed(&changed, &before, &after)?);
    // A step and the task that it calls may both have changed, and lost the same test.
    let weakened = weakened.into_iter().unique_by(|check| match check.loss {
        CheckLoss::Test { .. } | CheckLoss::Shard(_) => (check.weakness, check.loss.clone(), None),
        _ => (check.weakness, check.loss.clone(), Some(check.location.to_string())),
    });
    Ok(CheckChanges { files: changed.len(), weakened: weakened.collect() })
}
