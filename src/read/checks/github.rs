//! The steps of GitHub's workflows and composite actions.

use super::step::{CheckStep, Enforcement, StepAction, without_templates};
use crate::activity::ShellMode;
use crate::read::settings::ConfigNode;

/// The events that come before a change is merged. A called workflow runs whenever its caller does.
const BEFORE_MERGE: &[&str] = &["pull_request", "pull_request_target", "merge_group", "workflow_call"];
/// The inputs with which actions take a command to run.
const COMMAND_INPUTS: &[&str] = &["run", "command", "cmd", "script", "commands", "runCmd", "test-command"];
/// How many jobs deep `needs` is followed.
const MAX_NEEDS: usize = 3;

pub fn workflow_steps(workflow: &ConfigNode) -> Vec<CheckStep> {
    let mut outer = CheckStep::default();
    if let Some(events) = workflow.get("on") {
        outer.relax(enforcement_by_events(events), events.line);
    }
    inherit(&mut outer, workflow);
    let mut steps = Vec::new();
    for (name, job) in workflow.entries_of("jobs") {
        let mut of_job = CheckStep { group: name.clone(), ..outer.clone() };
        inherit(&mut of_job, job);
        if let Some(line) = switched_off_need(job, workflow, MAX_NEEDS) {
            of_job.relax(Enforcement::Never, line);
        }
        let shell = default_of(job, "shell").or(default_of(workflow, "shell"));
        add_step(&mut steps, job, &of_job, shell);
        for step in job.items_of("steps") {
            let mut own = of_job.clone();
            inherit(&mut own, step);
            add_step(&mut steps, step, &own, shell);
        }
    }
    steps
}

pub fn action_steps(action: &ConfigNode) -> Vec<CheckStep> {
    let mut steps = Vec::new();
    for step in action.get("runs").map_or(&[][..], |runs| runs.items_of("steps")) {
        let mut own = CheckStep::default();
        inherit(&mut own, step);
        add_step(&mut steps, step, &own, None);
    }
    steps
}

/// Applies what a workflow, a job or a step says of all that it holds.
fn inherit(step: &mut CheckStep, node: &ConfigNode) {
    step.add_variables(node.entries_of("env"));
    if let Some(folder) = node.text_of("working-directory").or(default_of(node, "working-directory")) {
        step.folder = if folder.contains('$') { String::new() } else { folder.into() };
    }
    if let Some(lenient) = node.get("continue-on-error")
        && constant(&expression(lenient)) == Some(true)
    {
        step.relax(Enforcement::MayFail, lenient.line);
    }
    if let Some(condition) = node.get("if") {
        step.relax(enforcement_by_condition(&expression(condition)), condition.line);
    }
}

fn default_of<'a>(node: &'a ConfigNode, key: &str) -> Option<&'a str> {
    node.get("defaults")?.get("run")?.text_of(key)
}

fn add_step(steps: &mut Vec<CheckStep>, node: &ConfigNode, step: &CheckStep, default_shell: Option<&str>) {
    if let Some(script) = node.get("run") {
        // GitHub sets `pipefail` only if the shell is named.
        let mode = if node.text_of("shell").or(default_shell).is_some_and(|shell| shell != "sh") {
            ShellMode::Strict
        } else {
            ShellMode::StopsOnFailure
        };
        steps.push(script_step(script, mode, step));
    }
    let Some(uses) = node.get("uses") else { return };
    let mut inputs = Vec::new();
    for (name, value) in node.entries_of("with") {
        if COMMAND_INPUTS.contains(&name.as_str()) {
            steps.push(script_step(value, ShellMode::Strict, step));
        }
        inputs.push((name.clone(), value.text().unwrap_or_default().to_owned()));
    }
    let name = uses.text().unwrap_or_default().split('@').next().unwrap_or_default().to_owned();
    steps.push(CheckStep { action: StepAction::Uses { name, inputs }, line: uses.line, ..step.clone() });
}

fn script_step(script: &ConfigNode, mode: ShellMode, step: &CheckStep) -> CheckStep {
    let text = without_templates(script.text().unwrap_or_default());
    CheckStep { action: StepAction::Script { text, mode }, line: script.line, ..step.clone() }
}

/// A job is skipped if one that it needs is, unless it has a condition of its own.
fn switched_off_need(job: &ConfigNode, workflow: &ConfigNode, depth: usize) -> Option<usize> {
    if depth == 0 || job.get("if").is_some() {
        return None;
    }
    let mut needed = job.items_of("needs").iter().filter_map(|name| workflow.get("jobs")?.get(name.text()?));
    needed.find_map(|other| match other.get("if") {
        Some(condition) if constant(&expression(condition)) == Some(false) => Some(condition.line),
        _ => switched_off_need(other, workflow, depth - 1),
    })
}

fn enforcement_by_events(events: &ConfigNode) -> Enforcement {
    let listed = events.items().iter().filter_map(ConfigNode::text).map(|name| enforcement_by_event(name, events));
    let filtered = events.entries().iter().map(|(name, filters)| enforcement_by_event(name, filters));
    listed.chain(filtered).min().unwrap_or(Enforcement::Never)
}

fn enforcement_by_event(name: &str, filters: &ConfigNode) -> Enforcement {
    let is_all = |key| filters.items_of(key).iter().any(|pattern| matches!(pattern.text(), Some("**" | "**/*")));
    if is_all("paths-ignore") || is_all("branches-ignore") {
        return Enforcement::Never;
    }
    let takes_any_branch = filters.items_of("branches").iter().any(|it| matches!(it.text(), Some("*" | "**")));
    match name {
        _ if BEFORE_MERGE.contains(&name) => Enforcement::Always,
        "push" if takes_any_branch || filters.get("branches-ignore").is_some() => Enforcement::Always,
        "push" if filters.get("branches").is_some() => Enforcement::AfterMerge,
        "push" if filters.get("tags").is_some() => Enforcement::Never,
        "push" => Enforcement::Always,
        "workflow_run" => Enforcement::AfterMerge,
        _ => Enforcement::Never,
    }
}

/// An expression without its `${{ }}` and its spaces.
fn expression(node: &ConfigNode) -> String {
    let text: String = node.text().unwrap_or_default().split_whitespace().collect();
    text.trim_start_matches("${{").trim_end_matches("}}").replace('"', "'")
}

fn enforcement_by_condition(condition: &str) -> Enforcement {
    // A bracket that groups may turn any term round.
    let plain = condition.replace("()", "");
    if plain.contains("!(") || plain.contains('(') && plain.contains("||") {
        return Enforcement::Always;
    }
    let alternatives = plain.split("||").filter_map(|all| all.split("&&").map(enforcement_by_term).max());
    alternatives.min().unwrap_or_default()
}

fn enforcement_by_term(term: &str) -> Enforcement {
    let term = term.trim_matches(['(', ')']);
    if constant(term) == Some(false) {
        return Enforcement::Never;
    }
    match term.strip_prefix("github.event_name==").map(|event| event.trim_matches('\'')) {
        Some(event) if BEFORE_MERGE.contains(&event) => Enforcement::Always,
        Some("push") => Enforcement::AfterMerge,
        Some(_) => Enforcement::Never,
        None if term == "github.event_name!='pull_request'" || term.starts_with("github.ref=='refs/heads/") => {
            Enforcement::AfterMerge
        }
        None => Enforcement::Always,
    }
}

/// The value of an expression that depends on nothing.
fn constant(expression: &str) -> Option<bool> {
    let is_literal = |text: &str| text.starts_with('\'') || text.parse::<f64>().is_ok() || constant(text).is_some();
    match expression.to_lowercase().as_str() {
        "true" | "1" | "!false" | "always()" => Some(true),
        "false" | "0" | "null" | "!true" | "!always()" | "!always" => Some(false),
        _ => match expression.split_once("==") {
            Some((left, right)) if !right.contains("==") && is_literal(left) && is_literal(right) => {
                Some(left == right)
            }
            _ => None,
        },
    }
}
