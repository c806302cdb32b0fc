//! The options of the gates and of the evidence rules.

mod names;
mod wording;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::names::{AgentNames, GatePaths, is_same_agent, without_role};
pub use self::wording::{Openers, OrderWords, PartWords};
use crate::model::event::Write;
use crate::text::globs::Globs;
use crate::text::words::WordList;

/// Self-reported red, green, refactor chains.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct EvidenceOptions {
    /// Committed task files, beside the built-in ones.
    pub paths: Globs,
    /// The built-in places of committed task files.
    pub builtin_paths: Globs,
    /// The values of a task's `status` that mean that no step is still to come.
    pub finished: Vec<String>,
    /// The ids of tasks that only check the others' work. They are judged only if they hold `TDD-` entries.
    pub verifying: Vec<String>,
}

/// The parts that agents play, for the gates on a delegation's target.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AgentOptions {
    /// Those who hand out work.
    pub orchestrators: AgentNames,
    /// Those whose choice of target is never judged.
    pub bypass: AgentNames,
    /// A delegation to one of these stands for a test run.
    pub test_runners: AgentNames,
    /// Those who check work of any topic.
    pub auditors: AgentNames,
    /// The agent that a delegation's `category` stands for. Entries add to the built-in ones.
    pub categories: BTreeMap<String, String>,
}

/// Options of `plan-write`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlanWriteOptions {
    /// The agents that are gated.
    pub planners: AgentNames,
    /// Plan files.
    pub paths: GatePaths,
    /// Files that are free to write, even where `paths` matches them.
    pub drafts: GatePaths,
    /// What a person says to ask for a plan. With none, a plan needs no asking.
    pub triggers: WordList,
    /// Whether a plan needs a todo list that is not empty.
    pub needs_todos: bool,
}

impl PlanWriteOptions {
    /// Whether a write is to a plan file that is no draft.
    pub fn is_plan(&self, write: &Write) -> bool {
        match (&write.hidden, &write.path) {
            (Some(hidden), _) => hidden.plan,
            (None, Some(path)) => self.paths.is_match(path) && !self.drafts.is_match(path),
            (None, None) => false,
        }
    }
}

/// Options of `planner-scope`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PlannerScopeOptions {
    /// The agents that are gated.
    pub planners: AgentNames,
    /// All that they may write in the repository.
    pub paths: GatePaths,
}

impl PlannerScopeOptions {
    /// Whether a planner may make a write.
    pub fn allows(&self, write: &Write) -> bool {
        match (&write.hidden, &write.path) {
            (Some(hidden), _) => hidden.for_planners,
            (None, Some(path)) => self.paths.is_match(path),
            (None, None) => false,
        }
    }
}

/// Options of `delegation-brief`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DelegationBriefOptions {
    /// The fewest characters in a prompt that orders a change to code.
    pub min_length: usize,
    /// Subagents that need no brief, unless they are ordered to make a risky change.
    pub read_only_agents: AgentNames,
    /// Money, credentials, data, deletion and deployment: what makes a change risky.
    pub risks: WordList,
    pub parts: PartWords,
    pub orders: OrderWords,
}

/// Options of `delegation-competency`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DelegationCompetencyOptions {
    /// By the name that a finding gives them. Entries add to the built-in one.
    pub topics: BTreeMap<String, Topic>,
}

/// A kind of work that belongs to one agent.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Topic {
    /// The agent that it belongs to.
    pub specialist: String,
    /// Other agents that may take it.
    #[serde(default)]
    pub also: AgentNames,
    /// Words that show the topic on their own.
    #[serde(default)]
    pub words: WordList,
    /// Words that also have another meaning. One is a warning, and two are an error.
    #[serde(default)]
    pub hints: WordList,
    /// Words that confirm a hint in the same sentence.
    #[serde(default)]
    pub subjects: WordList,
}

/// Options of `delegation-hierarchy`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DelegationHierarchyOptions {
    /// Whom each agent may call. An agent that has no entry, by name or by `*`, may call anyone.
    pub allow: BTreeMap<String, AgentNames>,
}

/// Options of `delegation-untested`.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DelegationUntestedOptions {
    /// The agents that implement.
    pub implementers: AgentNames,
    /// How long a test run stays recent.
    pub minutes: u32,
}

impl EvidenceOptions {
    /// Whether a file of the repository lies where evidence is kept.
    pub fn holds(&self, path: &str) -> bool {
        self.builtin_paths.is_match(path) || self.paths.is_match(path)
    }
}
