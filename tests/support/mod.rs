//! Builds real git repositories and runs the binary on them, with a home folder of their own.

mod repo;
mod run;

pub use repo::Repo;
pub use run::Run;

/// Property tests are seeded, so a failure repeats on every machine.
pub fn seeded(cases: u32) -> proptest::test_runner::Config {
    proptest::test_runner::Config {
        cases,
        rng_seed: proptest::test_runner::RngSeed::Fixed(7),
        failure_persistence: None,
        ..Default::default()
    }
}

pub const LIST: &str = "specs/007-refunds/tasks.md";
pub const PLANNED: &str = "# Refunds\n\n- [ ] T001 [US1] Write unit tests for the refund ledger\n- [ ] T002 [US1] Implement the refund ledger\n";
pub const TEST_TICKED: &str = "# Refunds\n\n- [x] T001 [US1] Write unit tests for the refund ledger\n- [ ] T002 [US1] Implement the refund ledger\n";
pub const BOTH_TICKED: &str = "# Refunds\n\n- [x] T001 [US1] Write unit tests for the refund ledger\n- [x] T002 [US1] Implement the refund ledger\n";
/// The one that breaks `task-order`.
pub const CODE_TICKED: &str = "# Refunds\n\n- [ ] T001 [US1] Write unit tests for the refund ledger\n- [x] T002 [US1] Implement the refund ledger\n";
