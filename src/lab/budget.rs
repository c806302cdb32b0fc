//! How long experiments may take.

use std::time::{Duration, Instant};

use super::drivers::RunLimits;
use crate::policy::Policy;

/// A run hangs if it takes so many times as long as it did at the head, and the margin on top.
const HANG_FACTOR: u32 = 5;
const HANG_MARGIN: Duration = Duration::from_secs(10);

/// `prove.timeout`, and what is left of `prove.budget`.
#[derive(Clone, Copy)]
pub struct Budget {
    timeout: Duration,
    pub deadline: Instant,
}

impl Budget {
    pub fn starting_now(policy: &Policy) -> Self {
        let timeout = Duration::from_secs(policy.prove.timeout.get().into());
        Self { timeout, deadline: Instant::now() + Duration::from_secs(policy.prove.budget.into()) }
    }

    pub fn ending_at(self, deadline: Instant) -> Self {
        Self { deadline, ..self }
    }

    pub fn left(self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    pub fn is_spent(self) -> bool {
        self.left().is_zero()
    }

    /// For a run that no budget limits.
    pub fn unlimited(self) -> RunLimits {
        RunLimits { time: self.timeout, stops_at_first_failure: false }
    }

    /// For a run of unknown length, which may use what is left.
    pub fn rest(self) -> RunLimits {
        RunLimits { time: self.left().min(self.timeout), stops_at_first_failure: false }
    }

    /// For a run that took `usual` at the head.
    pub fn until_hang(self, usual: Duration) -> RunLimits {
        RunLimits { time: (usual * HANG_FACTOR + HANG_MARGIN).min(self.timeout), stops_at_first_failure: false }
    }

    /// Whether a run that `until_hang` stopped has hung. Under a tight `prove.timeout`, it may only have been slow.
    pub fn shows_hang(self, usual: Duration) -> bool {
        usual * HANG_FACTOR <= self.timeout
    }
}
