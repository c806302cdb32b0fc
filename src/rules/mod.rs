//! The rules, one to a file, grouped by what they read.

mod code;
pub mod credit;
mod evidence;
pub mod facts;
mod gates;
mod policy_changed;
mod proof;
mod remedies;
mod sessions;
mod tasks;
mod test_first_unshown;

use self::facts::AuditFacts;
pub use self::sessions::unread_commands;
use crate::model::finding::{Finding, Unaudited};
use crate::model::rule_id::RuleId;

pub struct Rule {
    pub id: RuleId,
    /// The rule's page in `docs/rules/`, which `explain` prints.
    pub page: &'static str,
    pub reads: &'static [RuleInput],
    /// What `Judgement::checked` counts, in the singular: `ticked task`, `session`.
    pub unit: &'static str,
    /// Judges the facts. It does no I/O, and knows no report format.
    pub check: fn(&AuditFacts) -> Judgement,
}

/// A part of the facts that is read only when a running rule asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RuleInput {
    Tasks,
    Sessions,
    Evidence,
    Code,
    Checks,
}

#[derive(Debug, Default)]
pub struct Judgement {
    /// How many of the rule's units it judged. At zero, the report says that the rule had nothing to check.
    pub checked: usize,
    pub findings: Vec<Finding>,
    pub unaudited: Vec<Unaudited>,
    /// Sentences for the top of the report.
    pub notices: Vec<String>,
    /// Sentences for the report's summary.
    pub notes: Vec<String>,
}

impl Judgement {
    pub fn new(checked: usize, findings: impl IntoIterator<Item = Finding>) -> Self {
        Self { checked, findings: findings.into_iter().collect(), ..Self::default() }
    }
}

pub fn all() -> impl Iterator<Item = &'static Rule> {
    const OTHERS: &[Rule] = &[test_first_unshown::RULE, policy_changed::RULE];
    [tasks::RULES, sessions::RULES, evidence::RULES, gates::RULES, code::RULES, proof::RULES, OTHERS]
        .into_iter()
        .flatten()
}

/// The rules that judge one call of an agent by what came before it, and so can judge it before it is made.
pub fn on_single_calls() -> impl Iterator<Item = RuleId> {
    gates::RULES.iter().map(|rule| rule.id).chain([RuleId::HookBypassed])
}
