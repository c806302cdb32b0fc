//! The plan and delegation gates, and the evidence chains.

#[path = "../agents/mod.rs"]
pub mod agents;
#[path = "../support/manual_tables.rs"]
mod manual_tables;
#[path = "../support/mod.rs"]
pub mod support;

mod agent_names;
mod delegation_brief;
mod delegation_competency;
mod delegation_hierarchy;
mod delegation_untested;
mod every_gate;
mod evidence_chain;
mod evidence_contradicted;
mod plan_write;
mod planner_scope;
mod prompts;

use agents::{Format, Script, Step};
use support::{Repo, Run};

/// A session in a repository of its own.
struct Replay {
    repo: Repo,
    transcripts: String,
}

impl Replay {
    fn new(agent: &str, steps: impl IntoIterator<Item = Step>) -> Self {
        Self::of(Script::new(steps).by(agent), Format::OpenCode)
    }

    fn of(script: Script, format: Format) -> Self {
        let repo = Repo::default();
        Self { transcripts: script.export(&repo, format), repo }
    }

    fn under(self, policy: &str) -> Self {
        self.repo.write(".tdd-audit.toml", policy);
        self
    }

    fn audit(&self, rules: &str) -> Run {
        self.repo.audit(&["--transcripts", &self.transcripts, "--only", rules])
    }

    /// `wanted` has each finding's level and any reason.
    #[track_caller]
    fn expect(&self, rule: &str, wanted: &[&str]) -> Vec<serde_json::Value> {
        let wanted: Vec<_> = wanted.iter().map(|finding| format!("{rule} {finding}")).collect();
        self.audit(rule).expect(rule, &Vec::from_iter(wanted.iter().map(String::as_str)))
    }

    #[track_caller]
    fn follow_waive_help(&self, rule: &str) {
        self.repo.follow_waive_help(&["--transcripts", &self.transcripts, "--only", rule]);
    }
}

/// The first fenced block of a language in a page of the manual, after a rule's opening examples.
fn block_in<'a>(page: &'a str, language: &str) -> &'a str {
    let body = page.split_once("## What it reports").map_or(page, |(_, rest)| rest);
    body.split("```").find_map(|block| block.strip_prefix(language)).expect("such a block")
}

#[track_caller]
fn assert_says(text: &serde_json::Value, words: &[&str]) {
    for word in words {
        assert!(text.to_string().contains(word), "no {word:?} in {text}");
    }
}
