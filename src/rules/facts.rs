//! Everything that was read. Rules and reports see nothing else.

use std::sync::{Arc, OnceLock};

use super::credit::{FileCredit, file_credits};
use crate::cycle::CycleOutcome;
use crate::git::History;
use crate::lab::Proof;
use crate::model::rule_id::RuleId;
use crate::model::session::Sessions;
use crate::policy::Policy;
use crate::read::checks::CheckChanges;
use crate::read::code::CodeChanges;
use crate::read::coverage::Coverage;
use crate::read::evidence::Evidence;
use crate::read::reach::ReachMap;
use crate::read::tasks::TaskLists;
use crate::system::host::Host;

/// What an audit read. A part that no running rule needs is left empty.
pub struct AuditFacts {
    pub host: Host,
    pub policy: Arc<Policy>,
    /// The files of the policy whose effect the range changes.
    pub policy_edits: Vec<&'static str>,
    /// The rules that neither the policy nor a flag leaves out.
    pub running_rules: Vec<RuleId>,
    pub history: History,
    pub tasks: TaskLists,
    pub sessions: Sessions,
    /// What the sessions show of the order of tests and code.
    pub cycle: CycleOutcome,
    pub evidence: Evidence,
    pub code: CodeChanges,
    pub checks: CheckChanges,
    /// What the tests of the head can reach. It reads nothing until it is asked.
    pub reach: ReachMap,
    pub coverage: Option<Coverage>,
    pub proof: Option<Proof>,
    /// Filled by the first call of [`AuditFacts::credits`].
    pub credits: OnceLock<Vec<FileCredit>>,
}

impl AuditFacts {
    /// Each source file that the range changes and keeps, and whether it is shown to be test-first.
    pub fn credits(&self) -> &[FileCredit] {
        self.credits.get_or_init(|| file_credits(self))
    }
}
