//! One thing that a workflow or a task does, in the same form whatever its file.

use std::rc::Rc;

use itertools::Itertools;

use super::start_filter::StartFilter;
use crate::activity::ShellMode;
use crate::runners::RUNNERS;

/// What stands in a script for a value that only its tool knows. The shell's reader takes it as unknown.
pub const UNKNOWN: &str = "${?}";
/// Variables that hold each other can multiply a text, so one that is this long takes no more values.
const MAX_FILLED_BYTES: usize = 16 << 10;

#[derive(Clone, Debug, Default)]
pub struct CheckStep {
    /// The job or task that holds it.
    pub group: String,
    pub action: StepAction,
    pub folder: String,
    /// The `NAME=value` of the variables that hold a runner's arguments.
    pub variables: Vec<String>,
    pub enforcement: Enforcement,
    /// A value of its matrix makes it less strict. Other entries may run the same tests.
    pub is_relaxed_by_matrix: bool,
    pub filter: Rc<StartFilter>,
    pub line: usize,
    /// The line that lets it fail or keeps it from running, if that is not in its script.
    pub excuse_line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum StepAction {
    Script {
        text: String,
        mode: ShellMode,
    },
    /// An action, a reusable workflow or an included file, without its version.
    Uses {
        name: String,
        inputs: Vec<(String, String)>,
    },
}

/// When a failure of a step stops a change, from the strictest to the weakest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Enforcement {
    #[default]
    Always,
    /// It runs only for pushes to some branches.
    AfterMerge,
    MayFail,
    /// It runs by hand, on a schedule, for a release or not at all.
    Never,
}

impl Default for StepAction {
    fn default() -> Self {
        Self::Script { text: String::new(), mode: ShellMode::Plain }
    }
}

impl CheckStep {
    pub fn script(group: &str, text: &str, mode: ShellMode, folder: &str, line: usize) -> Self {
        let action = StepAction::Script { text: text.into(), mode };
        Self { group: group.into(), action, folder: folder.into(), line, ..Self::default() }
    }

    /// Whether two steps are the same but for their lines.
    pub fn is_same_as(&self, other: &Self) -> bool {
        (&self.group, &self.action, &self.folder, &self.variables, self.enforcement, &self.filter)
            == (&other.group, &other.action, &other.folder, &other.variables, other.enforcement, &other.filter)
    }

    /// Makes it no stricter than `enforcement`. `line` is the line that says so.
    pub fn relax(&mut self, enforcement: Enforcement, line: usize) {
        if enforcement > self.enforcement {
            self.enforcement = enforcement;
            self.excuse_line = Some(line);
        }
    }

    /// Gives it a script that runs with some variables, of which a later one outranks an earlier namesake.
    pub fn running(mut self, script: &str, mode: ShellMode, variables: &[(String, String)]) -> Self {
        let mut text = String::new();
        for (name, value) in variables.iter().rev().unique_by(|(name, _)| name) {
            if RUNNERS.iter().any(|runner| runner.config.variables.contains(&name.as_str())) {
                self.variables.push(format!("{name}={value}"));
            }
            let is_used = script.contains(&format!("${name}")) || script.contains(&format!("${{{name}"));
            if is_used
                && !value.contains(['$', '\n'])
                && let Ok(quoted) = shlex::try_quote(value)
            {
                text += &format!("{name}={quoted}\n");
            }
        }
        Self { action: StepAction::Script { text: text + script, mode }, ..self }
    }

    /// Its line and what it runs. A job is read once for each trigger and entry of its matrix, and these may be equal.
    fn work(&self) -> (usize, &StepAction, &str, &[String]) {
        (self.line, &self.action, &self.folder, &self.variables)
    }
}

/// Of the readings of a job that do the same work, keeps the strictest, once for each filter that leads to it.
pub fn strictest(readings: Vec<CheckStep>) -> Vec<CheckStep> {
    let by_work = readings.iter().into_group_map_by(|step| step.work());
    let mut steps = Vec::new();
    for work in readings.iter().map(CheckStep::work).unique() {
        let first = steps.len();
        for step in by_work[&work].iter().copied().min_set_by_key(|step| step.enforcement) {
            if !steps[first..].iter().any(|kept| step.is_same_as(kept)) {
                steps.push(step.clone());
            }
        }
    }
    steps
}

/// Replaces each `${{ … }}` and `{{ … }}`, which the shell never sees.
pub fn without_templates(script: &str) -> String {
    with_templates_filled(script, |_| None)
}

/// Replaces each `${{ … }}` and `{{ … }}` by the value of its expression, where that is known.
pub fn with_templates_filled(script: &str, value_of: impl Fn(&str) -> Option<String>) -> String {
    let mut plain = String::new();
    let mut rest = script;
    while let Some((before, inside)) = rest.split_once("{{")
        && let Some((expression, after)) = inside.split_once("}}")
    {
        plain += before.strip_suffix('$').unwrap_or(before);
        let value = if plain.len() < MAX_FILLED_BYTES { value_of(expression) } else { None };
        plain += value.as_deref().unwrap_or(UNKNOWN);
        rest = after;
    }
    plain + rest
}
