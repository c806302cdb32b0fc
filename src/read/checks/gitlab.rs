//! The jobs of GitLab CI.

use itertools::Itertools;

use super::gitlab_rules::{self, PipelineJob, PipelineKind};
use super::matrix::{self, MatrixEntry};
use super::step::{self, CheckStep, Enforcement, StepAction};
use crate::activity::ShellMode;
use crate::read::settings::ConfigNode;

const MAIN_FILE: &str = ".gitlab-ci.yml";
/// The keys at the top of a file that are no jobs.
const KEYWORDS: &[&str] = &["default", "include", "stages", "variables", "workflow", "spec"];
/// GitLab follows `extends` and `!reference` to about this depth. Here it also bounds how many are followed.
const MAX_LINKS: usize = 64;

pub fn steps(path: &str, file: &ConfigNode) -> Vec<CheckStep> {
    let mut steps = Vec::new();
    for included in file.items_of("include") {
        let name = included.settings().iter().filter(|it| it.last_key() != "ref").map(|it| &it.value).join(" ");
        let action = StepAction::Uses { name: format!("{name}.yml"), inputs: Vec::new() };
        steps.push(CheckStep { action, line: included.line, ..CheckStep::default() });
    }
    for (name, job) in file.entries() {
        // A hidden job is a template. Those of an included file may serve jobs elsewhere.
        if KEYWORDS.contains(&name.as_str()) || name.starts_with('.') && path == MAIN_FILE {
            continue;
        }
        let job = GitlabJob { name, lineage: lineage(job, file), file };
        let has_all_variables = path == MAIN_FILE && file.get("include").is_none();
        let matrix = job.get("parallel").and_then(|parallel| matrix::of_gitlab(parallel.get("matrix")?));
        let mut readings = Vec::new();
        for entry in matrix.unwrap_or_else(|| vec![MatrixEntry::new()]) {
            let variables = job.variables(entry);
            for kind in PipelineKind::ALL {
                readings.extend(job.steps_in(&PipelineJob { kind, variables: &variables, has_all_variables }));
            }
        }
        steps.extend(step::strictest(readings));
    }
    steps
}

struct GitlabJob<'a> {
    name: &'a str,
    lineage: Vec<&'a ConfigNode>,
    file: &'a ConfigNode,
}

impl GitlabJob<'_> {
    fn get(&self, key: &str) -> Option<&ConfigNode> {
        self.lineage.iter().find_map(|node| node.get(key))
    }

    /// Those that win come last.
    fn variables(&self, entry: MatrixEntry) -> Vec<(String, String)> {
        let mut variables = Vec::new();
        for holder in [self.file].iter().chain(self.lineage.iter().rev()) {
            for (name, value) in holder.entries_of("variables") {
                variables.push((name.clone(), value.text().or(value.text_of("value")).unwrap_or_default().into()));
            }
        }
        variables.extend(entry);
        variables
    }

    fn steps_in(&self, pipeline: &PipelineJob) -> Vec<CheckStep> {
        let mut job = CheckStep { group: self.name.into(), ..CheckStep::default() };
        if pipeline.kind == PipelineKind::AfterMerge {
            job.enforcement = Enforcement::AfterMerge;
            job.excuse_line = self.get("rules").or(self.get("only")).map(|rules| rules.line);
        }
        gitlab_rules::relax(&mut job, self.get("when"), self.get("allow_failure"));
        let job = pipeline.after_refs(&job, self.get("only"), self.get("except"));
        let started = pipeline.after_rules(&job, self.file.get("workflow").and_then(|workflow| workflow.get("rules")));
        let mut steps = Vec::new();
        for mut job in started.iter().flat_map(|job| pipeline.after_rules(job, self.get("rules"))).take(MAX_LINKS) {
            let scripts = [self.get("before_script"), self.get("script")];
            steps.extend(script_step(scripts.into_iter().flatten(), self.file, &job, pipeline.variables));
            if let Some(after) = self.get("after_script") {
                job.relax(Enforcement::MayFail, after.line);
                steps.extend(script_step([after].into_iter(), self.file, &job, pipeline.variables));
            }
        }
        steps
    }
}

/// A job, and then the templates that it extends, those that win first.
fn lineage<'a>(job: &'a ConfigNode, file: &'a ConfigNode) -> Vec<&'a ConfigNode> {
    let mut lineage = Vec::new();
    let mut waiting = vec![job];
    while let Some(node) = waiting.pop()
        && lineage.len() < MAX_LINKS
    {
        lineage.push(node);
        waiting.extend(node.items_of("extends").iter().filter_map(|name| file.get(name.text()?)));
    }
    lineage
}

/// The lines of a job's scripts run in one shell.
fn script_step<'a>(
    scripts: impl DoubleEndedIterator<Item = &'a ConfigNode>,
    file: &'a ConfigNode,
    step: &CheckStep,
    variables: &[(String, String)],
) -> Option<CheckStep> {
    let mut waiting = scripts.rev().collect_vec();
    let line = waiting.first()?.line;
    let mut commands = Vec::new();
    let mut links = 0;
    while let Some(node) = waiting.pop() {
        if let Some(command) = node.text() {
            commands.push(command);
        } else if let Some(referenced) = reference(node, file) {
            links += 1;
            if links <= MAX_LINKS {
                waiting.push(referenced);
            }
        } else if node.is_list() {
            waiting.extend(node.items().iter().rev());
        }
    }
    Some(CheckStep { line, ..step.clone() }.running(&commands.join("\n"), ShellMode::Strict, variables))
}

/// What `!reference [.setup, script]` stands for.
fn reference<'a>(list: &ConfigNode, file: &'a ConfigNode) -> Option<&'a ConfigNode> {
    let [job, key] = list.items() else { return None };
    file.get(job.text()?)?.get(key.text()?)
}
