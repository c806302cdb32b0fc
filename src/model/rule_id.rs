//! The names of the rules. One name serves as policy key, docs page and SARIF rule.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::{Display, EnumMessage, IntoStaticStr};

#[derive(
    Clone,
    Copy,
    Debug,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Serialize,
    Deserialize,
    JsonSchema,
    ValueEnum,
    Display,
    EnumMessage,
    IntoStaticStr,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum RuleId {
    /// An implementation task was ticked while its test task was open
    TaskOrder,
    /// An implementation task has no test task
    TaskUntested,
    /// A ticked task names a file that was never committed
    TaskUnbacked,
    /// New tests were written for code that already passed them
    TestNeverFailed,
    /// Production code was written before any test failed
    WriteBeforeRed,
    /// No passing run followed the last change
    UnverifiedChange,
    /// A commit or push went round the hook that had stopped it
    HookBypassed,
    /// A failing test was changed to fit the code
    TestBent,
    /// No session accounts for a changed file
    SessionMissing,
    /// A TDD task's red, green, refactor record is broken
    EvidenceChain,
    /// A TDD task's record claims what the transcript does not show
    EvidenceContradicted,
    /// A plan was written unasked, or with no todos
    PlanWrite,
    /// A planner wrote something other than a plan
    PlannerScope,
    /// Work was handed off without goal, steps and done-when
    DelegationBrief,
    /// Work was handed to the wrong specialist
    DelegationCompetency,
    /// An agent called one that it may not call
    DelegationHierarchy,
    /// Implementation was handed off with no recent test run
    DelegationUntested,
    /// An existing test was skipped, emptied or removed, or now checks less
    TestWeakened,
    /// A new test cannot fail
    TestHollow,
    /// The change makes its own checks easier to pass
    GateWeakened,
    /// Production code knows that it is being tested
    CodeRigged,
    /// Production code changed with no test, or ahead of its test
    ChangeUntested,
    /// Too few of the changed lines are covered
    Coverage,
    /// The new tests pass without the change
    TestProvesNothing,
    /// A piece of the change can be undone with no test failing
    CodeUnneeded,
    /// Nothing shows that a changed file was built test-first
    TestFirstUnshown,
    /// A pull request edits the policy that audits it
    PolicyChanged,
}

impl RuleId {
    /// The variant's doc comment.
    pub fn summary(self) -> &'static str {
        self.get_documentation().unwrap_or_default()
    }
}
