//! One thing that a workflow or a task does, in the same form whatever its file.

use crate::activity::ShellMode;
use crate::read::settings::ConfigNode;
use crate::runners::RUNNERS;

/// What stands in a script for a value that only its tool knows. The shell's reader takes it as unknown.
pub const UNKNOWN: &str = "${?}";

#[derive(Clone, Debug, Default)]
pub struct CheckStep {
    /// The job or task that holds it.
    pub group: String,
    pub action: StepAction,
    pub folder: String,
    /// The `NAME=value` of the variables that hold a runner's arguments.
    pub variables: Vec<String>,
    pub enforcement: Enforcement,
    pub line: usize,
    /// The line that lets it fail or keeps it from running, if that is not in its script.
    pub excuse_line: Option<usize>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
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
        (&self.group, &self.action, &self.folder, &self.variables, self.enforcement)
            == (&other.group, &other.action, &other.folder, &other.variables, other.enforcement)
    }

    /// Makes it no stricter than `enforcement`, because of a line.
    pub fn relax(&mut self, enforcement: Enforcement, line: usize) {
        if enforcement > self.enforcement {
            self.enforcement = enforcement;
            self.excuse_line = Some(line);
        }
    }

    /// Keeps those of a table's variables that hold a runner's arguments.
    pub fn add_variables(&mut self, table: &[(String, ConfigNode)]) {
        for (name, value) in table {
            if RUNNERS.iter().any(|runner| runner.config.variables.contains(&name.as_str())) {
                self.variables.push(format!("{name}={}", without_templates(value.text().unwrap_or_default())));
            }
        }
    }
}

/// Replaces each `${{ … }}` and `{{ … }}`, which the shell never sees.
pub fn without_templates(script: &str) -> String {
    let mut plain = String::new();
    let mut rest = script;
    while let Some((before, inside)) = rest.split_once("{{")
        && let Some((_, after)) = inside.split_once("}}")
    {
        plain += before.strip_suffix('$').unwrap_or(before);
        plain += UNKNOWN;
        rest = after;
    }
    plain + rest
}
