//! The named tasks of manifests and task runners.

use super::make::{JUSTFILES, MAKEFILES};
use super::step::{CheckStep, Enforcement, StepAction, UNKNOWN, without_templates};
use crate::activity::ShellMode;
use crate::model::path::folder_of;
use crate::read::code::syntax::spaced;
use crate::read::settings::Setting;

/// Each task runner, with the files in which it looks for a task.
const TASK_FILES: &[(&[&str], &[&str])] = &[
    (&["npm", "pnpm", "yarn", "bun", "run-s", "run-p", "npm-run-all", "npm-run-all2"], &["package.json"]),
    (&["make", "gmake"], MAKEFILES),
    (&["just"], JUSTFILES),
    (&["composer"], &["composer.json"]),
    (&["deno"], &["deno.json", "deno.jsonc"]),
    (&["task"], &["Taskfile.yml", "Taskfile.yaml"]),
    (&["mise"], &["mise.toml", ".mise.toml"]),
    (&["poe", "pdm", "hatch"], &["pyproject.toml"]),
    (&["tox"], &["tox.ini"]),
];
/// The keys that hold a table of tasks.
const TASK_TABLES: &[&str] = &["scripts", "tasks"];
/// The keys under which a task, or a step of any CI service, has its commands.
const COMMAND_KEYS: &[&str] = &["run", "cmd", "cmds", "command", "commands", "shell", "script", "bash"];

/// A task with one of these words in its name is there to check a change, unless it has one of the next list too.
const CHECK_WORDS: &[&str] = &[
    "test",
    "tests",
    "testenv",
    "runtests",
    "spec",
    "specs",
    "check",
    "checks",
    "ci",
    "verify",
    "validate",
    "unit",
    "e2e",
    "integration",
    "coverage",
    "cover",
];
const ASIDE_WORDS: &[&str] = &[
    "watch",
    "debug",
    "update",
    "ui",
    "dev",
    "bench",
    "benchmark",
    "fuzz",
    "snapshot",
    "snapshots",
    "only",
    "quick",
    "fast",
    "smoke",
    "local",
    "changed",
    "one",
    "single",
    "html",
    "report",
    "release",
    "docs",
    "lint",
    "gen",
    "generate",
];

pub fn holds_tasks(file_name: &str) -> bool {
    TASK_FILES.iter().any(|(_, files)| files.contains(&file_name))
}

pub fn files_of(tool: &str) -> &'static [&'static str] {
    TASK_FILES.iter().find(|(tools, _)| tools.contains(&tool)).map_or(&[], |(_, files)| files)
}

/// Whether the name of a task or a script says that it checks a change.
pub fn is_check_name(name: &str) -> bool {
    let name = spaced(name);
    let mut words = name.split(|character: char| !character.is_alphanumeric());
    words.clone().any(|word| CHECK_WORDS.contains(&word)) && !words.any(|word| ASIDE_WORDS.contains(&word))
}

pub fn steps(path: &str, settings: &[Setting]) -> Vec<CheckStep> {
    let folder = folder_of(path);
    let mut steps = Vec::new();
    for setting in settings {
        if setting.fits("^ testenv commands") || setting.fits("^ testenv * commands") {
            let mut of_tox = tox_steps(setting, folder);
            if let Some(excuse) = settings.iter().find(|other| ignores_outcome(other, setting)) {
                of_tox.iter_mut().for_each(|step| step.relax(Enforcement::MayFail, excuse.line));
            }
            steps.extend(of_tox);
        } else if let Some((name, command)) = task_command(setting) {
            steps.push(CheckStep::script(name, &command, ShellMode::Plain, folder, setting.line));
        }
    }
    steps
}

/// The name of the task that a setting belongs to, and the command that it stands for.
fn task_command(setting: &Setting) -> Option<(&str, String)> {
    let table = setting.keys.iter().position(|key| TASK_TABLES.contains(&key.as_str()))?;
    // A Python package's `project.scripts` are the programs that it installs.
    if table > 0 && setting.keys[0] != "tool" {
        return None;
    }
    let command = without_templates(&setting.value);
    match &setting.keys[table + 1..] {
        // Composer's `@php`, and its `@name` for another script.
        [name] if command.starts_with("@php ") => Some((name, command[1..].into())),
        [name] if command.starts_with('@') => Some((name, format!("composer {}", &command[1..]))),
        [name] => Some((name, command)),
        [name, .., last] if last == "task" || last == "deps" => Some((name, format!("task {command}"))),
        [name, .., last] if COMMAND_KEYS.contains(&last.as_str()) => Some((name, command)),
        _ => None,
    }
}

/// Whether a setting lets the environment of tox that has some commands fail.
fn ignores_outcome(setting: &Setting, commands: &Setting) -> bool {
    setting.fits("ignore_outcome=true") && commands.keys.starts_with(&setting.keys[..setting.keys.len() - 1])
}

/// Each line of tox's `commands` is a step. A `-` before it lets it fail.
fn tox_steps(setting: &Setting, folder: &str) -> Vec<CheckStep> {
    let name = setting.keys[..setting.keys.len() - 1].join(":");
    let mut steps = Vec::new();
    for line in setting.value.replace("\\\n", " ").lines() {
        // `py312,!lowest: pytest` runs in some environments.
        let line = line.split_once(": ").filter(|(factors, _)| !factors.contains(' ')).map_or(line, |(_, rest)| rest);
        let command = without_substitutions(line.trim_start_matches(['-', ' ']));
        let mut step = CheckStep::script(&name, &command, ShellMode::Plain, folder, setting.line);
        if line.starts_with('-') {
            step.enforcement = Enforcement::MayFail;
        }
        steps.push(step);
    }
    steps
}

/// A command of tox as the shell gets it. `{posargs:tests}` stands for its default, and any other braces are unknown.
fn without_substitutions(command: &str) -> String {
    let mut plain = String::new();
    let mut rest = command;
    while let Some((before, inside)) = rest.split_once('{')
        && let Some((name, after)) = inside.split_once('}')
    {
        plain += before;
        plain += name.strip_prefix("posargs").map_or(UNKNOWN, |default| default.trim_start_matches(':'));
        rest = after;
    }
    plain + rest
}

/// The commands of a CI service whose conditions are not read.
pub fn steps_of_any_ci(settings: &[Setting]) -> Vec<CheckStep> {
    let commands = settings.iter().filter(|setting| setting.is_one_of(COMMAND_KEYS) || setting.fits("*_script"));
    let mut steps: Vec<_> = commands
        .map(|it| CheckStep::script("", &without_templates(&it.value), ShellMode::Strict, "", it.line))
        .collect();
    // With no script, Travis runs the usual tests of the project's language.
    if let Some(language) = settings.iter().find(|setting| setting.fits("^ language"))
        && !settings.iter().any(|setting| setting.fits("script"))
    {
        let action = StepAction::Uses { name: language.value.clone(), inputs: Vec::new() };
        steps.push(CheckStep { action, line: language.line, ..CheckStep::default() });
    }
    steps
}
