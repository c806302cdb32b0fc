//! Whether a command runs tests, and with which runner.

use super::arguments::{READERS, has, operands, option, program};
use super::launchers::{after_any, after_words, launched};
use super::tasks::{PACKAGE_VERBS, script_file, task};
use super::word::ShellWord;
use crate::policy::sessions::SessionOptions;
use crate::runners::file::{RunnerFile, fits};
use crate::runners::flags::{FlagKind, flag_kind};
use crate::runners::{COMMON, RUNNERS};
use crate::text::begins_with;

/// Programs that run a script file or a module.
const INTERPRETERS: &[&str] = &["sh", "bash", "zsh", "node", "tsx", "ruby", "python", "py", "pwsh"];
/// The flags with which an interpreter runs no file.
const INLINE_FLAGS: &[&str] = &["-c", "-e", "-p", "-n", "--eval", "--check", "-"];
/// How many programs may start one another before the runner is reached.
const MOST_WRAPPERS: usize = 4;
/// How far into an unknown program's arguments a runner is looked for.
const MOST_WRAPPER_ARGUMENTS: usize = 16;

/// How far a command's words alone say that it runs tests.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confidence {
    /// It counts if a runner speaks in its output.
    #[default]
    Possible,
    /// It also counts if the output shows only how a build went.
    Likely,
    Certain,
}

/// A command that may run tests.
#[derive(Debug, Default)]
pub struct Invocation<'a> {
    /// The runner, if the command names it. A wrapper such as `npm test` does not.
    pub runner: Option<&'static RunnerFile>,
    pub confidence: Confidence,
    /// The arguments that may choose tests.
    pub arguments: &'a [ShellWord],
    /// The suite or package that a wrapper picks.
    pub choices: Vec<&'a str>,
    /// The folder that the command moves to before it runs.
    pub folder: Option<ShellWord>,
}

impl<'a> Invocation<'a> {
    fn certain(runner: Option<&'static RunnerFile>, arguments: &'a [ShellWord]) -> Self {
        Self { runner, confidence: Confidence::Certain, arguments, ..Self::default() }
    }

    pub fn is_certain(&self) -> bool {
        self.confidence == Confidence::Certain
    }
}

/// Reads a program and its arguments as a command that may run tests.
pub fn invocation<'a>(words: &'a [ShellWord], policy: &SessionOptions) -> Option<Invocation<'a>> {
    if has(words, COMMON.flags.only_lists) {
        return None;
    }
    let found = recognise(words, policy, 0)?;
    // A wrapper may pass any of its words on to the runner.
    let arguments = if found.runner.is_some() { found.arguments } else { words };
    if arguments.iter().any(|word| flag_kind(found.runner, word) == Some(FlagKind::OnlyLists)) {
        return None;
    }
    if let (Some(runner), [subcommand, ..]) = (found.runner, arguments)
        && runner.flags.only_lists.contains(&subcommand.as_str())
    {
        return None;
    }
    Some(found)
}

/// Like [`invocation`], but it also gives a command that only lists. `depth` counts the programs that wrap this one.
pub fn recognise<'a>(words: &'a [ShellWord], policy: &SessionOptions, depth: usize) -> Option<Invocation<'a>> {
    if depth >= MOST_WRAPPERS {
        return None;
    }
    let (first, arguments) = words.split_first()?;
    let name = program(first);
    if let Some(rest) = after_any(words, policy.test_commands.iter().chain(&policy.other_runners)) {
        return Some(Invocation::certain(None, rest));
    }
    if let Some(found) = RUNNERS.iter().find_map(|runner| own_command(runner, name, arguments)) {
        return Some(found);
    }
    if let Some(runner) = RUNNERS.iter().find(|runner| runner.build_tools.contains(&name)) {
        return build_tool(runner, arguments);
    }
    if after_any(words, RUNNERS.iter().flat_map(|runner| runner.possible_commands)).is_some() {
        return Some(Invocation::default());
    }
    if is_interpreter(name) {
        return interpreted(arguments, policy, depth);
    }
    if policy.task_runners.iter().any(|runner| runner == name) {
        return task(name, arguments, policy, depth);
    }
    if depth == 0
        && let Some(found) = wrapped(name, arguments, policy)
    {
        return Some(found);
    }
    if first.contains(['/', '\\']) { script_file(words, policy) } else { None }
}

/// Matches the program `name` and its arguments against a runner's `commands`.
fn own_command<'a>(runner: &'static RunnerFile, name: &str, arguments: &'a [ShellWord]) -> Option<Invocation<'a>> {
    runner.commands.iter().filter(|command| begins_with(command, name)).find_map(|command| {
        let phrase = &command[name.len()..];
        if !phrase.is_empty() && !phrase.starts_with(' ') {
            return None;
        }
        if let Some(flag) = phrase.strip_prefix(" ... ") {
            let rest = match arguments {
                [first, rest @ ..] if first == flag => rest,
                _ => arguments,
            };
            return if has(arguments, &[flag]) { Some(Invocation::certain(Some(runner), rest)) } else { None };
        }
        let (folder, arguments) = match arguments {
            [flag, folder, rest @ ..] if runner.flags.folder.contains(&flag.as_str()) => (Some(folder.clone()), rest),
            _ => (None, arguments),
        };
        let rest = after_words(arguments, phrase.split_ascii_whitespace())?;
        Some(Invocation { folder, ..Invocation::certain(Some(runner), rest) })
    })
}

fn build_tool<'a>(runner: &'static RunnerFile, arguments: &'a [ShellWord]) -> Option<Invocation<'a>> {
    let skips = runner.flags.skips_goal;
    let goals = operands(arguments, skips).into_iter().map(ShellWord::as_str);
    let confidence = goals.clone().map(|goal| goal_confidence(runner, goal)).max().unwrap_or_default();
    let mut skipped = (0..arguments.len()).filter_map(|at| option(&arguments[at..arguments.len().min(at + 2)], skips));
    // `test -x integrationTest` still runs some tests.
    let stops_tests = |goal: ShellWord| {
        goal_confidence(runner, &goal) == Confidence::Certain && (confidence < Confidence::Certain || goal == *"test")
    };
    if skipped.any(stops_tests) {
        return None;
    }
    Some(Invocation {
        runner: Some(runner),
        confidence,
        arguments,
        choices: goals.filter(|goal| fits(runner.goals.by_package, goal)).collect(),
        folder: None,
    })
}

fn goal_confidence(runner: &RunnerFile, goal: &str) -> Confidence {
    if fits(runner.goals.test, goal) && !fits(runner.goals.not_test, goal) {
        Confidence::Certain
    } else if fits(runner.goals.may_test, goal) {
        Confidence::Likely
    } else {
        Confidence::Possible
    }
}

/// What an interpreter runs: `python -m pytest`, `bash scripts/test.sh`.
fn interpreted<'a>(arguments: &'a [ShellWord], policy: &SessionOptions, depth: usize) -> Option<Invocation<'a>> {
    let script = arguments.iter().position(|word| !word.starts_with('-'))?;
    if has(&arguments[..script], INLINE_FLAGS) {
        return None;
    }
    let words = launched(&arguments[script..], policy);
    recognise(words, policy, depth + 1).or_else(|| script_file(words, policy))
}

/// No list holds every launcher, so any program may start a runner that it names: `kubectl exec api -- pytest`.
fn wrapped<'a>(name: &str, arguments: &'a [ShellWord], policy: &SessionOptions) -> Option<Invocation<'a>> {
    if READERS.contains(&name) || ["git", "sed", "awk", "find"].contains(&name) || has(arguments, PACKAGE_VERBS) {
        return None;
    }
    for (start, word) in arguments.iter().enumerate().take(MOST_WRAPPER_ARGUMENTS) {
        if !word.contains(['/', '\\'])
            && let Some(inner) = recognise(&arguments[start..], policy, 1).filter(Invocation::is_certain)
        {
            return Some(Invocation { confidence: Confidence::Likely, ..inner });
        }
    }
    if has(arguments, &["test"]) { Some(Invocation::default()) } else { None }
}

/// Whether a program is an interpreter, with or without a version: `python3.12`.
pub fn is_interpreter(name: &str) -> bool {
    INTERPRETERS.contains(&name.trim_end_matches(|last: char| last.is_ascii_digit() || last == '.'))
}
