//! When a job of GitLab CI runs, going by its `rules`, `only`, `except`, `when` and `allow_failure`.

use std::rc::Rc;

use super::condition::{self, ConditionValue};
use super::start_filter::{OrderedPatterns, StartFilter};
use super::step::{CheckStep, Enforcement};
use crate::read::settings::ConfigNode;

/// The words of `only` that name kinds of pipeline which check no change.
const OTHER_PIPELINES: &[&str] = &["api", "chat", "external", "pipelines", "schedules", "tags", "triggers", "web"];

/// A pipeline that checks a change.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PipelineKind {
    MergeRequest,
    /// A push to the branch of a change.
    Branch,
    AfterMerge,
}

/// A job in one kind of pipeline.
pub struct PipelineJob<'a> {
    pub kind: PipelineKind,
    pub variables: &'a [(String, String)],
    /// No other file can set a variable. One that this file lacks is set only on request.
    pub has_all_variables: bool,
}

impl PipelineKind {
    pub const ALL: [Self; 3] = [Self::MergeRequest, Self::Branch, Self::AfterMerge];
}

impl PipelineJob<'_> {
    /// A step as each rule that may be the first to fit leaves it.
    pub fn after_rules(&self, step: &CheckStep, rules: Option<&ConfigNode>) -> Vec<CheckStep> {
        let Some(rules) = rules else { return vec![step.clone()] };
        let mut outcomes = Vec::new();
        for rule in rules.items() {
            let truth = match rule.text_of("if") {
                Some(condition) => condition::evaluate(condition, &|name| self.value_of(name)).truth,
                None => Some(true),
            };
            if truth == Some(false) {
                continue;
            }
            let mut outcome = with_changes(step, rule.get("changes"));
            relax(&mut outcome, rule.get("when"), rule.get("allow_failure"));
            outcomes.push(outcome);
            if truth == Some(true) && rule.get("changes").is_none() && rule.get("exists").is_none() {
                break;
            }
        }
        if outcomes.is_empty() {
            let mut unrun = step.clone();
            unrun.relax(Enforcement::Never, rules.line);
            outcomes.push(unrun);
        }
        outcomes
    }

    /// A step as `only` and `except` leave it.
    pub fn after_refs(&self, step: &CheckStep, only: Option<&ConfigNode>, except: Option<&ConfigNode>) -> CheckStep {
        let mut step = with_changes(step, only.and_then(|only| only.get("changes")));
        if let Some(only) = only.and_then(refs_of)
            && only.items().iter().all(|name| self.is_named_by(name) == Some(false))
        {
            step.relax(Enforcement::Never, only.line);
        }
        if let Some(except) = except.and_then(refs_of) {
            // With no `only`, a job is for branches and tags.
            let is_unasked = only.is_none() && self.kind == PipelineKind::MergeRequest;
            if is_unasked || except.items().iter().any(|name| self.is_named_by(name) == Some(true)) {
                step.relax(Enforcement::Never, except.line);
            }
        }
        step
    }

    /// Whether an item of `only` or `except` fits this pipeline, if that is known.
    fn is_named_by(&self, item: &ConfigNode) -> Option<bool> {
        match item.text()?.split('@').next()? {
            "merge_requests" | "external_pull_requests" => Some(self.kind == PipelineKind::MergeRequest),
            "branches" | "pushes" => Some(self.kind != PipelineKind::MergeRequest),
            name if OTHER_PIPELINES.contains(&name) => Some(false),
            name if name.starts_with('/') || self.kind == PipelineKind::AfterMerge => None,
            _ => Some(false),
        }
    }

    fn value_of(&self, variable: &str) -> ConditionValue {
        let name = variable.trim_matches(['$', '{', '}']);
        if let Some((_, value)) = self.variables.iter().rfind(|(own, _)| own == name) {
            return if value.contains('$') { ConditionValue::UNKNOWN } else { ConditionValue::string(value) };
        }
        match (name, self.kind) {
            ("CI_PIPELINE_SOURCE", PipelineKind::MergeRequest) => ConditionValue::string("merge_request_event"),
            ("CI_PIPELINE_SOURCE", _) => ConditionValue::string("push"),
            ("CI_COMMIT_TAG", _) | ("CI_COMMIT_BRANCH", PipelineKind::MergeRequest) => ConditionValue::string(""),
            ("CI_COMMIT_BRANCH" | "CI_COMMIT_REF_NAME", PipelineKind::MergeRequest | PipelineKind::Branch) => {
                ConditionValue::string("the branch of a change")
            }
            ("CI_DEFAULT_BRANCH", PipelineKind::MergeRequest | PipelineKind::Branch) => ConditionValue::string("main"),
            (_, PipelineKind::Branch | PipelineKind::AfterMerge) if name.starts_with("CI_MERGE_REQUEST_") => {
                ConditionValue::string("")
            }
            _ if self.has_all_variables && !name.starts_with("CI") && !name.starts_with("GITLAB_") => {
                ConditionValue::string("")
            }
            _ => ConditionValue::UNKNOWN,
        }
    }
}

/// `only: [main]` is short for `only: { refs: [main] }`.
fn refs_of(node: &ConfigNode) -> Option<&ConfigNode> {
    if node.entries().is_empty() { Some(node) } else { node.get("refs") }
}

fn with_changes(step: &CheckStep, changes: Option<&ConfigNode>) -> CheckStep {
    let Some(changes) = changes else { return step.clone() };
    let paths = OrderedPatterns::read(changes.get("paths").unwrap_or(changes), false);
    CheckStep { filter: Rc::new(StartFilter { paths, ..StartFilter::default() }), ..step.clone() }
}

/// Makes a step as lax as the `when` and `allow_failure` of its job or rule say.
pub fn relax(step: &mut CheckStep, when: Option<&ConfigNode>, allow_failure: Option<&ConfigNode>) {
    if let Some(when) = when
        && matches!(when.text(), Some("never" | "manual" | "on_failure"))
    {
        step.relax(Enforcement::Never, when.line);
    }
    // Runners exit with 1 when a test fails.
    if let Some(allowed) = allow_failure
        && (allowed.is_true() || allowed.items_of("exit_codes").iter().any(|code| code.text() == Some("1")))
    {
        step.relax(Enforcement::MayFail, allowed.line);
    }
}
