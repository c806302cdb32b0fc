//! Whether a project's own task or script runs tests: `npm run test:unit`, `make -C api test`, `./run-tests.sh`.

use super::arguments::program;
use super::launchers::launched;
use super::runners::{Confidence, Invocation, recognise};
use super::word::ShellWord;
use crate::policy::sessions::SessionOptions;
use crate::runners::RUNNERS;
use crate::runners::file::fits;

/// The verbs with which a package manager handles the package after them, and does not run it.
pub const PACKAGE_VERBS: &[&str] = &["install", "add", "remove", "i", "view", "why"];
const RUN_VERBS: &[&str] = &["run", "run-script", "exec", "dlx", "x", "task", "run-many", "affected"];
const FOLDER_OPTIONS: &[&str] = &["-C", "--prefix", "--dir", "--cwd", "--directory"];
const PACKAGE_OPTIONS: &[&str] =
    &["--filter", "-F", "--workspace", "workspace", "--scope", "--package", "-f", "--file"];
/// The task runners that take several tasks in one command.
const TAKE_MANY_TASKS: &[&str] = &["make", "gmake", "just", "task", "turbo", "rake"];

/// A script that is run by its path.
pub fn script_file<'a>(words: &'a [ShellWord], policy: &SessionOptions) -> Option<Invocation<'a>> {
    let (path, arguments) = words.split_first()?;
    if path.starts_with("/usr/bin/") {
        return None;
    }
    let is_in_project = !path.starts_with(['/', '~']);
    let name = program(path).trim_end_matches(".sh").trim_end_matches(".ps1");
    // `test-login.sh` may be anything, but `run-tests.sh` and `bin/test` are not.
    let last = name.rsplit(['-', '_']).next().unwrap_or(name);
    let confidence = match is_in_project && names_tests(name, policy) {
        true if !name.contains('.') && names_tests(last, policy) => Confidence::Certain,
        // A test file, run as a program.
        true if name.contains('.') && path.contains(['/', '\\']) => Confidence::Likely,
        _ => Confidence::Possible,
    };
    let runner = RUNNERS.iter().find(|runner| fits(runner.scripts, name));
    Some(Invocation { runner, confidence, arguments, choices: vec![name], folder: None })
}

/// A command of the task runner `tool`.
pub fn task<'a>(
    tool: &str,
    arguments: &'a [ShellWord],
    policy: &SessionOptions,
    depth: usize,
) -> Option<Invocation<'a>> {
    let Invocation { arguments: words, mut choices, folder, .. } = read_options(tool, arguments);
    // With no task named, it runs the default one.
    let Some(first) = words.first() else { return Some(Invocation { choices, folder, ..Invocation::default() }) };
    if PACKAGE_VERBS.contains(&first.as_str()) {
        return None;
    }
    if let Some(inner) = recognise(launched(words, policy), policy, depth + 1).filter(Invocation::is_certain) {
        choices.extend(inner.choices.iter());
        return Some(Invocation { choices, folder: inner.folder.or(folder), ..inner });
    }
    let takes_many = TAKE_MANY_TASKS.contains(&tool);
    let mut tasks = words.iter().take(if takes_many { words.len() } else { 1 });
    let test_task = tasks.position(|word| !word.contains(['=', '/']) && (word == "t" || names_tests(word, policy)));
    let position = test_task.unwrap_or(0);
    if !matches!(words[position].as_str(), "test" | "tests" | "t") {
        choices.push(&words[position]);
    }
    let arguments = &words[position + 1..];
    let are_more_tasks = takes_many && arguments.iter().all(|word| word.chars().all(char::is_alphabetic));
    let arguments = if are_more_tasks { &[] } else { arguments };
    let confidence = if test_task.is_some() { Confidence::Certain } else { Confidence::Possible };
    Some(Invocation { runner: None, confidence, arguments, choices, folder })
}

/// The tasks that a command names, and the arguments that it hands on. None if it picks another package or file.
pub fn named_tasks<'a>(tool: &str, arguments: &'a [ShellWord]) -> Option<(Vec<&'a str>, &'a [ShellWord])> {
    let Invocation { arguments: words, choices, .. } = read_options(tool, arguments);
    if !choices.is_empty() {
        return None;
    }
    if TAKE_MANY_TASKS.contains(&tool) {
        let names = words.iter().filter(|word| !word.starts_with('-') && !word.contains('='));
        return Some((names.map(ShellWord::as_str).filter(|name| name.parse::<u32>().is_err()).collect(), &[]));
    }
    let (name, rest) = words.split_first()?;
    Some((vec![name], rest))
}

/// The folder and packages that a task runner's own options pick, with the words after those options as `arguments`.
fn read_options<'a>(tool: &str, mut words: &'a [ShellWord]) -> Invocation<'a> {
    let mut found = Invocation::default();
    while let [word, rest @ ..] = words {
        let (name, value, after_value) = match (word.split_once('='), rest) {
            (Some((name, value)), _) => (name, value, rest),
            (None, [value, later @ ..]) => (word.as_str(), value.as_str(), later),
            (None, []) => (word.as_str(), "", rest),
        };
        let holder = if word.contains('=') { word } else { rest.first().unwrap_or(word) };
        let is_other_option = word.starts_with('-') || word.contains(['=', '@']) || word.parse::<u32>().is_ok();
        if FOLDER_OPTIONS.contains(&name) {
            found.folder = Some(holder.with_text(value));
            words = after_value;
        } else if PACKAGE_OPTIONS.contains(&name) || (tool, name) == ("npm", "-w") {
            found.choices.push(value);
            words = after_value;
        } else if RUN_VERBS.contains(&name) || is_other_option {
            words = rest;
        } else {
            break;
        }
    }
    Invocation { arguments: words, ..found }
}

fn names_tests(name: &str, policy: &SessionOptions) -> bool {
    has_one_of(name, &policy.test_task_words) && !has_one_of(name, &policy.other_task_words)
}

fn has_one_of(name: &str, words: &[String]) -> bool {
    name.split([':', '-', '_', '.']).any(|part| words.iter().any(|word| word == part))
}
