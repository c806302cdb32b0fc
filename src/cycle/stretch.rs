//! The work since the latest pass, which the next pass may show to have been a refactor.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::changes::{ChangeIndex, CodeChangeLog};
use crate::model::event::EditKind;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Stretch {
    /// The changes that began in it, each with whether it adds a function.
    changes: BTreeMap<ChangeIndex, bool>,
    /// Old code was moved into a new function.
    draws_out: bool,
}

impl Stretch {
    pub fn begin_change(&mut self, index: ChangeIndex) {
        self.changes.insert(index, false);
    }

    pub fn record_edit(&mut self, index: ChangeIndex, kind: EditKind) {
        self.draws_out |= kind == EditKind::DrawsOut;
        if let Some(adds_function) = self.changes.get_mut(&index) {
            *adds_function |= kind == EditKind::AddsFunction;
        }
    }

    /// Whether a change that begins with such an edit is a refactor, if the tests pass next.
    pub fn may_be_refactor(&self, kind: EditKind) -> bool {
        self.is_refactor(kind == EditKind::AddsFunction)
    }

    fn is_refactor(&self, adds_function: bool) -> bool {
        self.draws_out || !adds_function
    }

    pub fn forget_changes(&mut self) {
        self.changes.clear();
    }

    /// A change that a new test drives is no refactor.
    pub fn leave_out(&mut self, index: ChangeIndex) {
        self.changes.remove(&index);
    }

    pub fn end_with_pass(self, log: &mut CodeChangeLog) {
        for (&index, &adds_function) in &self.changes {
            log.all[index].is_between_passes = true;
            if self.is_refactor(adds_function) {
                log.mark_refactor(index);
            }
        }
    }
}
