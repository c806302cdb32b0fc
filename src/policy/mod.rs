//! What a team has decided: levels, paths, word lists and waivers. The built-in values are the
//! files in `defaults/`, and a key that `.tdd-audit.toml` sets replaces the built-in one.
//! A key that starts with `extend_` adds to a list instead.

mod built_in;
pub mod code;
mod extend;
mod facts;
pub mod gates;
mod levels;
pub mod parse;
pub mod paths;
pub mod prove;
pub mod sessions;
pub mod skill_rules;
pub mod tasks;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::rule_id::RuleId;
use crate::text::globs::Globs;

pub const FILE: &str = ".tdd-audit.toml";

/// The policy of tdd-audit, kept in `.tdd-audit.toml`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, rename_all = "kebab-case")]
pub struct Policy {
    pub preset: Preset,
    /// A commit. History up to here predates the audit.
    pub since: Option<String>,
    /// Branches that work is merged into, beside the default one.
    pub bases: Globs,
    pub waivers: WaiverMode,
    /// One level for all of a rule's findings.
    pub rules: BTreeMap<RuleId, RuleSetting>,
    /// Other levels for some paths.
    #[serde(default, rename = "override")]
    overrides: Vec<levels::PathOverride>,
    pub paths: paths::PathOptions,
    pub tasks: tasks::TaskOptions,
    pub sessions: sessions::SessionOptions,
    pub evidence: gates::EvidenceOptions,
    pub agents: gates::AgentOptions,
    pub plan_write: gates::PlanWriteOptions,
    pub planner_scope: gates::PlannerScopeOptions,
    pub delegation_brief: gates::DelegationBriefOptions,
    pub delegation_competency: gates::DelegationCompetencyOptions,
    pub delegation_hierarchy: gates::DelegationHierarchyOptions,
    pub delegation_untested: gates::DelegationUntestedOptions,
    pub code: code::CodeOptions,
    pub coverage: code::CoverageOptions,
    pub prove: prove::ProveOptions,
    #[serde(skip)]
    pub skill_rules: skill_rules::SkillRules,
    /// A digest of the team's own settings that decide a session's facts. None if it has only the built-in ones.
    #[serde(skip)]
    pub facts_digest: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Preset {
    Default,
    /// Every warning is an error, and `session-missing` is on.
    Strict,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum RuleSetting {
    Error,
    Warning,
    Off,
}

/// Who may waive a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaiverMode {
    /// Whoever writes the change.
    Author,
    /// A waiver that a pull request adds or edits counts once a maintainer puts the label `tdd-audit-waive` on it.
    Reviewed,
    /// Nobody.
    Off,
}
