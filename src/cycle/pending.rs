//! What the cycle can say of a write that has not been made yet. The guard asks this.

use super::changes::{CodeChangeLog, Preceded};
use super::phase::CyclePhase;
use super::red::RedState;
use super::session_end::SessionEnd;
use super::{Cycle, FileWrite};
use crate::model::event::{Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::role::Role;

/// How a write of production code runs ahead of its tests.
#[derive(Clone, Debug)]
pub struct Haste {
    /// The file of a new test that has not been run.
    pub unrun_test: Option<RepoPath>,
    /// No test is failing, and the write is no refactor.
    pub lacks_red: bool,
}

/// A write that a call is about to make ahead of its tests.
#[derive(Clone, Debug)]
pub struct PendingWrite {
    pub write: FileWrite,
    /// How many units of work the session has ended.
    pub unit: usize,
    pub haste: Haste,
}

impl Cycle {
    /// How a write would run ahead of its tests, if it would. `awaits_run` says whether the writer answers for a test
    /// file that has gained tests.
    pub fn haste_of(&self, write: &Write, awaits_run: impl Fn(&RepoPath) -> bool) -> Option<Haste> {
        if write.role != Role::Production || write.effect != WriteEffect::Edit || write.blocked {
            return None;
        }
        let preceded = self.what_precedes_code();
        if matches!(preceded, Preceded::ByDrivingRed | Preceded::ByOldTest) || self.reds.any(RedState::Hidden) {
            return None;
        }
        let may_hide_failure = preceded == Preceded::ByUnreadRun;
        let may_be_refactor = self.stretch.as_ref().is_some_and(|stretch| stretch.may_be_refactor(write.kind));
        let haste = Haste {
            unrun_test: self.unit.late_tests.unrun_files().into_iter().find(|file| awaits_run(file)),
            lacks_red: !may_hide_failure && !may_be_refactor,
        };
        if haste.unrun_test.is_some() || haste.lacks_red { Some(haste) } else { None }
    }

    /// Whether the latest run that showed a result failed.
    pub fn is_red(&self) -> bool {
        self.phase == CyclePhase::Red
    }

    /// Drops what only [`Cycle::finish`] needs, so that a saved cycle does not grow with its session.
    /// Returns how many units of work have ended since this was last called.
    pub fn forget_the_past(&mut self) -> usize {
        self.changes = CodeChangeLog::default();
        self.reds.forget_changes();
        if let Some(stretch) = &mut self.stretch {
            stretch.forget_changes();
        }
        self.bends.clear();
        self.unit.failures_without.clear();
        self.unit.late_tests.forget_code();
        self.session = SessionEnd::default();
        self.earlier_sessions.clear();
        std::mem::take(&mut self.earlier_units).len()
    }
}
