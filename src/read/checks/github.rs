//! The steps of GitHub's workflows and composite actions.
//!
//! A job is read once for each event that starts it and each entry of its matrix. A step is as strict as its strictest
//! reading.

use std::rc::Rc;

use itertools::Itertools;

use super::condition::{self, ConditionValue};
use super::matrix::{self, MatrixEntry};
use super::start_filter::{OrderedPatterns, StartFilter};
use super::step::{self, CheckStep, Enforcement, StepAction, UNKNOWN, with_templates_filled};
use crate::activity::ShellMode;
use crate::model::path::last_name;
use crate::read::settings::ConfigNode;
use crate::runners::file::fits;

/// The inputs with which actions take a command to run.
const COMMAND_INPUTS: &[&str] = &["run", "command", "cmd", "script", "commands", "runCmd", "test-command"];
/// How many jobs deep `needs` is followed.
const MAX_NEEDS: usize = 3;
/// Programs that succeed without running the script that they are given as a `shell`.
const IDLE_SHELLS: &[&str] = &["true", "cat", "echo"];
/// Scripts that fail their step on purpose.
const FAILING_SCRIPTS: &[&str] = &["*exit 1*", "*setFailed*"];
/// What an ordinary change leaves empty. A step that needs one of these runs only on request.
const EMPTY_BY_DEFAULT: &[&str] = &["vars.*", "*.labels.*.name", "github.event.label.name"];
/// Names whose values no condition can count on.
const ARBITRARY: &[&str] =
    &["github.actor", "github.event.head_commit.message", "github.event.pull_request.title", "github.head_ref"];
/// Stands for any branch, person or message that no workflow names.
const ANY_NAME: &str = "?";

/// One occasion on which a workflow starts.
#[derive(Clone, Default)]
struct WorkflowTrigger<'a> {
    /// None if that depends on a caller.
    event: Option<&'a str>,
    /// The full name of the ref. None if it is not known.
    reference: Option<&'static str>,
    enforcement: Enforcement,
    filter: Rc<StartFilter>,
}

/// What the expressions of a workflow, a job or a step can see.
#[derive(Clone)]
struct WorkflowScope<'a> {
    trigger: &'a WorkflowTrigger<'a>,
    /// None if there is no matrix, or it cannot be read.
    matrix: Option<&'a MatrixEntry>,
    system: Option<&'static str>,
    variables: Vec<(String, String)>,
    shell: Option<&'a str>,
    step: CheckStep,
}

pub fn workflow_steps(workflow: &ConfigNode) -> Vec<CheckStep> {
    let triggers = workflow.get("on").map_or_else(|| vec![WorkflowTrigger::default()], triggers);
    let mut steps = Vec::new();
    for (name, job) in workflow.entries_of("jobs") {
        let matrix = job.get("strategy").and_then(|strategy| matrix::of_github(strategy.get("matrix")?));
        let entries = matrix.as_ref().map_or(vec![None], |entries| entries.iter().map(Some).collect());
        let mut readings = Vec::new();
        for (trigger, entry) in triggers.iter().cartesian_product(entries) {
            let mut scope = WorkflowScope::new(trigger, entry, name);
            scope.step.relax(trigger.enforcement, workflow.get("on").map_or(1, |events| events.line));
            scope.enter(workflow);
            scope.enter(job);
            if let Some(line) = scope.switched_off_need(job, workflow, MAX_NEEDS) {
                scope.step.relax(Enforcement::Never, line);
            }
            readings.extend(scope.own_steps(job));
            readings.extend(scope.inner_steps(job));
        }
        steps.extend(step::strictest(readings));
    }
    steps
}

pub fn action_steps(action: &ConfigNode) -> Vec<CheckStep> {
    let Some(runs) = action.get("runs") else { return Vec::new() };
    WorkflowScope::new(&WorkflowTrigger::default(), None, "").inner_steps(runs)
}

impl<'a> WorkflowScope<'a> {
    fn new(trigger: &'a WorkflowTrigger<'a>, matrix: Option<&'a MatrixEntry>, job: &str) -> Self {
        let step = CheckStep { group: job.into(), filter: trigger.filter.clone(), ..CheckStep::default() };
        Self { trigger, matrix, system: None, variables: Vec::new(), shell: None, step }
    }

    /// Applies what a workflow, a job or a step says of all that it holds.
    fn enter(&mut self, node: &'a ConfigNode) {
        for (name, value) in node.entries_of("env") {
            self.variables.push((name.clone(), self.filled(value.text().unwrap_or_default())));
        }
        if let Some(machine) = node.text_of("runs-on") {
            self.system = system_of(&self.filled(machine));
        }
        self.shell = node.text_of("shell").or(default_of(node, "shell")).or(self.shell);
        if let Some(folder) = node.text_of("working-directory").or(default_of(node, "working-directory")) {
            let folder = self.filled(folder);
            self.step.folder = if folder.contains('$') { String::new() } else { folder };
        }
        self.relax_if(node.get("continue-on-error"), true, Enforcement::MayFail);
        self.relax_if(node.get("if"), false, Enforcement::Never);
    }

    fn relax_if(&mut self, condition: Option<&ConfigNode>, truth: bool, enforcement: Enforcement) {
        let Some(condition) = condition else { return };
        if self.truth_of(condition) == Some(truth) {
            self.step.relax(enforcement, condition.line);
            self.step.is_relaxed_by_matrix |= fits(&["*matrix.*", "*runner.os*"], condition.text().unwrap_or_default());
        }
    }

    /// The line of the condition that switches off a job which this one needs. A job with its own condition still runs.
    fn switched_off_need(&self, job: &ConfigNode, workflow: &ConfigNode, depth: usize) -> Option<usize> {
        if depth == 0 || job.get("if").is_some() {
            return None;
        }
        let mut needed = job.items_of("needs").iter().filter_map(|name| workflow.get("jobs")?.get(name.text()?));
        needed.find_map(|other| match other.get("if") {
            Some(condition) if self.truth_of(condition) == Some(false) => Some(condition.line),
            _ => self.switched_off_need(other, workflow, depth - 1),
        })
    }

    fn inner_steps(&self, holder: &'a ConfigNode) -> Vec<CheckStep> {
        let mut steps = Vec::new();
        for node in holder.items_of("steps") {
            let mut scope = self.clone();
            scope.enter(node);
            if scope.step.enforcement == Enforcement::MayFail && is_failed_later(node, holder) {
                scope.step.enforcement = self.step.enforcement;
            }
            steps.extend(scope.own_steps(node));
        }
        steps
    }

    fn own_steps(&self, node: &ConfigNode) -> Vec<CheckStep> {
        let mut steps = Vec::new();
        if let Some(script) = node.get("run") {
            // GitHub sets `pipefail` only if the shell is named.
            let is_named = self.shell.is_some_and(|shell| shell != "sh");
            let mut step =
                self.script_step(script, if is_named { ShellMode::Strict } else { ShellMode::StopsOnFailure });
            let program = self.shell.and_then(|shell| shell.split(' ').next()).map_or("", last_name);
            if IDLE_SHELLS.contains(&program) {
                step.relax(Enforcement::Never, node.get("shell").unwrap_or(script).line);
            }
            steps.push(step);
        }
        let Some(uses) = node.get("uses") else { return steps };
        let mut inputs = Vec::new();
        for (name, value) in node.entries_of("with") {
            if COMMAND_INPUTS.contains(&name.as_str()) {
                steps.push(self.script_step(value, ShellMode::Strict));
            }
            inputs.push((name.clone(), value.text().unwrap_or_default().to_owned()));
        }
        let name = uses.text().unwrap_or_default().split('@').next().unwrap_or_default().to_owned();
        steps.push(CheckStep { action: StepAction::Uses { name, inputs }, line: uses.line, ..self.step.clone() });
        steps
    }

    fn script_step(&self, script: &ConfigNode, mode: ShellMode) -> CheckStep {
        let text = self.filled(script.text().unwrap_or_default());
        CheckStep { line: script.line, ..self.step.clone() }.running(&text, mode, &self.variables)
    }

    /// A text with the value of each expression that the file itself settles.
    fn filled(&self, text: &str) -> String {
        with_templates_filled(text, |expression| condition::evaluate(expression, &|name| self.written_value(name)).text)
    }

    fn truth_of(&self, condition: &ConfigNode) -> Option<bool> {
        let expression = condition.text()?.trim().trim_start_matches("${{").trim_end_matches("}}");
        condition::evaluate(expression, &|name| self.value_in_ordinary_change(name)).truth
    }

    fn written_value(&self, name: &str) -> ConditionValue {
        match (name.split_once('.'), self.matrix) {
            (Some(("matrix", key)), Some(entry)) => {
                match entry.iter().find(|(own, _)| own.eq_ignore_ascii_case(key)) {
                    Some((_, value)) if !value.contains("${{") => ConditionValue::scalar(value),
                    // It may name a table, or a part of a value that an expression makes.
                    _ if entry.keys().any(|it| it.starts_with(key) || key.starts_with(it)) => ConditionValue::UNKNOWN,
                    _ => ConditionValue::string(""),
                }
            }
            (Some(("env", key)), _) => match self.variables.iter().rfind(|(name, _)| name == key) {
                Some((_, value)) if !value.contains(UNKNOWN) => ConditionValue::string(value),
                _ => ConditionValue::UNKNOWN,
            },
            (Some(("runner", "os")), _) => known(self.system),
            _ => ConditionValue::UNKNOWN,
        }
    }

    fn value_in_ordinary_change(&self, name: &str) -> ConditionValue {
        let WorkflowTrigger { event, reference, .. } = *self.trigger;
        match name {
            "github.event_name" => known(event),
            "github.ref" => known(reference),
            "github.ref_name" => known(reference.and_then(|full| full.splitn(3, '/').last())),
            "github.ref_type" => ConditionValue::string("branch"),
            "github.head_ref" if event == Some("push") => ConditionValue::string(""),
            _ if ARBITRARY.contains(&name) => ConditionValue::string(ANY_NAME),
            _ if fits(EMPTY_BY_DEFAULT, name) => ConditionValue::string(""),
            _ if event.is_some() && fits(&["inputs.*", "github.event.inputs.*"], name) => ConditionValue::string(""),
            _ => self.written_value(name),
        }
    }
}

/// Whether another step fails the job if one that may fail does.
fn is_failed_later(step: &ConfigNode, job: &ConfigNode) -> bool {
    let Some(id) = step.text_of("id") else { return false };
    let outcome = format!("steps.{id}.outcome");
    job.items_of("steps").iter().map(ConfigNode::settings).any(|settings| {
        settings.iter().any(|setting| setting.value.contains(&outcome))
            && settings.iter().any(|setting| fits(FAILING_SCRIPTS, &setting.value))
    })
}

fn known(text: Option<&str>) -> ConditionValue {
    text.map_or(ConditionValue::UNKNOWN, ConditionValue::string)
}

fn default_of<'a>(node: &'a ConfigNode, key: &str) -> Option<&'a str> {
    node.get("defaults")?.get("run")?.text_of(key)
}

/// The `runner.os` of one of GitHub's own machines.
fn system_of(machine: &str) -> Option<&'static str> {
    match machine.to_lowercase().split('-').next()? {
        "ubuntu" => Some("Linux"),
        "windows" => Some("Windows"),
        "macos" => Some("macOS"),
        _ => None,
    }
}

fn triggers(events: &ConfigNode) -> Vec<WorkflowTrigger<'_>> {
    let listed = events.items().iter().filter_map(|event| Some((event.text()?, event)));
    let filtered = events.entries().iter().map(|(name, filters)| (name.as_str(), filters));
    let all = listed.chain(filtered).unique_by(|(name, _)| *name);
    let mut triggers = all.flat_map(|(name, filters)| triggers_of_event(name, filters)).collect_vec();
    if triggers.is_empty() {
        triggers.push(WorkflowTrigger { enforcement: Enforcement::Never, ..WorkflowTrigger::default() });
    }
    triggers
}

/// The occasions on which an event checks a change, before or after its merge.
fn triggers_of_event<'a>(event: &'a str, filters: &ConfigNode) -> Vec<WorkflowTrigger<'a>> {
    let lists = |key, wanted: &[&str]| filters.items_of(key).iter().any(|it| wanted.contains(&it.text().unwrap_or("")));
    if lists("paths-ignore", &["**", "**/*"]) || lists("branches-ignore", &["**", "**/*"]) {
        return Vec::new();
    }
    let mut filter = StartFilter { paths: OrderedPatterns::of_event(filters, "paths"), ..StartFilter::default() };
    // The branches of a push are those pushed to, and not those that a change is for.
    if event.starts_with("pull_request") {
        filter.branches = OrderedPatterns::of_event(filters, "branches");
    }
    let before_merge = WorkflowTrigger { event: Some(event), filter: Rc::new(filter), ..WorkflowTrigger::default() };
    let after_merge = WorkflowTrigger { enforcement: Enforcement::AfterMerge, ..before_merge.clone() };
    let takes_any_branch = lists("branches", &["*", "**"]) || filters.get("branches-ignore").is_some();
    let takes_commits = filters.get("types").is_none() || lists("types", &["opened", "synchronize"]);
    match event {
        "pull_request" if takes_commits => {
            vec![WorkflowTrigger { reference: Some("refs/pull/1/merge"), ..before_merge }]
        }
        "pull_request_target" if takes_commits => vec![before_merge],
        "merge_group" => vec![before_merge],
        // A called workflow runs whenever its caller does.
        "workflow_call" => vec![WorkflowTrigger { event: None, ..before_merge }],
        "push" if !takes_any_branch && filters.get("branches").is_some() => vec![after_merge],
        "push" if !takes_any_branch && filters.get("tags").is_some() => Vec::new(),
        "push" => vec![WorkflowTrigger { reference: Some("refs/heads/?"), ..before_merge }, after_merge],
        "workflow_run" => vec![after_merge],
        _ => Vec::new(),
    }
}
