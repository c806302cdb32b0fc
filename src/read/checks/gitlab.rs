//! The jobs of GitLab CI.

use itertools::Itertools;

use super::step::{CheckStep, Enforcement, StepAction};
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
        let lineage = lineage(job, file);
        let inherited = |key: &str| lineage.iter().find_map(|node| node.get(key));
        let mut step = CheckStep { group: name.clone(), ..CheckStep::default() };
        step.add_variables(file.entries_of("variables"));
        step.add_variables(inherited("variables").map_or(&[], ConfigNode::entries));
        // Only a first rule with no condition decides for every pipeline.
        let first_rules = [inherited("rules"), file.get("workflow").and_then(|workflow| workflow.get("rules"))];
        let first_rules = first_rules.into_iter().flatten().filter_map(|rules| rules.items().first());
        let sure_rules = first_rules.filter(|rule| ["if", "changes", "exists"].iter().all(|it| rule.get(it).is_none()));
        for rule in sure_rules {
            relax(&mut step, rule.get("when"), rule.get("allow_failure"));
        }
        relax(&mut step, inherited("when"), inherited("allow_failure"));
        let scripts = [inherited("before_script"), inherited("script")];
        steps.extend(script_step(scripts.into_iter().flatten(), file, &step));
        if let Some(after) = inherited("after_script") {
            step.relax(Enforcement::MayFail, after.line);
            steps.extend(script_step([after].into_iter(), file, &step));
        }
    }
    steps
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

fn relax(step: &mut CheckStep, when: Option<&ConfigNode>, allow_failure: Option<&ConfigNode>) {
    if let Some(when) = when
        && matches!(when.text(), Some("never" | "manual"))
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

/// The lines of a job's scripts run in one shell.
fn script_step<'a>(
    scripts: impl DoubleEndedIterator<Item = &'a ConfigNode>,
    file: &'a ConfigNode,
    step: &CheckStep,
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
    let action = StepAction::Script { text: commands.join("\n"), mode: ShellMode::Strict };
    Some(CheckStep { action, line, ..step.clone() })
}

/// What `!reference [.setup, script]` stands for.
fn reference<'a>(list: &ConfigNode, file: &'a ConfigNode) -> Option<&'a ConfigNode> {
    let [job, key] = list.items() else { return None };
    file.get(job.text()?)?.get(key.text()?)
}
