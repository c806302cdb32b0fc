//! A script as it is written in a workflow or a manifest: what it would run, and whether a failure would count.

use super::arguments::{READERS, has, operands, option, program, shell_option};
use super::call::{ProgramCall, StatusUse};
use super::runners::{self, Confidence, Invocation, is_interpreter};
use super::script::{self, ShellDialect};
use super::word::ShellWord;
use super::{ShellContext, scope, tasks};
use crate::languages::Language;
use crate::model::role::Role;
use crate::policy::Policy;
use crate::runners::file::fits;
use crate::runners::flags::flag_sources;
use crate::runners::selection::{FilterTarget, TestFilter, TestSelection};
use crate::runners::{COMMON, RUNNERS};

/// Programs that do nothing that could fail a check.
const IDLE: &[&str] = &["true", ":", "echo", "printf", "cat", "tail", "head", "tee", "sleep", "ls", "set"];
/// Programs that only reshape what is piped into them.
const TEXT_FILTERS: &[&str] = &["sed", "sort", "uniq", "cut", "tr", "wc", "xcpretty"];
/// Programs that are no test runner, whatever their arguments name.
const NOT_RUNNERS: &[&str] = &[
    "",
    ".",
    "source",
    "exit",
    "false",
    "export",
    "unset",
    "pushd",
    "popd",
    "test",
    "[",
    "[[",
    "which",
    "command",
    "git",
    "mkdir",
    "rm",
    "cp",
    "mv",
    "ln",
    "touch",
    "chmod",
    "sed",
    "awk",
    "find",
    "diff",
    "tar",
    "curl",
    "wget",
    "pip",
    "pip3",
    "apt",
    "apt-get",
    "brew",
    "gem",
    "rustup",
    "ruff",
    "flake8",
    "pylint",
    "mypy",
    "black",
    "isort",
    "eslint",
    "prettier",
    "biome",
    "tsc",
    "rubocop",
    "golangci-lint",
    "gofmt",
    "phpstan",
    "swiftlint",
    "codecov",
    "coverage",
    "py_compile",
    "compileall",
    "wait",
];
/// Tasks that run no tests.
const CHORES: &[&str] = &["build", "lint", "format", "typecheck", "typing", "mypy", "docs"];
/// The paths of programs that a package manager installs.
const INSTALLED: &[&str] = &["*vendor/bin/*", "*/.bin/*", "*venv/bin/*", "/usr/*"];
/// Programs that run several scripts of a `package.json`.
const SCRIPT_RUNNERS: &[&str] = &["run-s", "run-p", "npm-run-all", "npm-run-all2"];
/// The arguments with which a task runner runs a task in several packages.
const IN_EACH_PACKAGE: &[&str] = &["-r", "--recursive", "-ws", "--workspaces", "workspaces"];
/// How many of the test files that a script deletes are taken from each later run.
const MAX_DELETED_TESTS: usize = 32;

/// How the shell that runs a script treats a failure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum ShellMode {
    /// Only the last command counts.
    #[default]
    Plain,
    /// `set -e`.
    StopsOnFailure,
    /// `set -e -o pipefail`.
    Strict,
}

/// One program that a script starts.
#[derive(Clone, Debug)]
pub struct WrittenCall {
    /// The program, without any launcher, and its arguments.
    pub words: Vec<String>,
    /// Empty if it is not known.
    pub folder: String,
    /// The script passes although this call fails.
    pub may_fail: bool,
    /// The script has ended before it, or a constant condition keeps it from running.
    pub is_unreachable: bool,
    pub role: CallRole,
    /// Where more of it is written, if it runs a task or a script of the project.
    pub leads_to: Option<CallTarget>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum CallRole {
    RunsTests(TestSelection),
    /// Its words do not say what it does.
    Unknown,
    /// It does something else, such as a build or a lint.
    Other,
    Idle,
}

#[derive(Clone, Debug)]
pub enum CallTarget {
    /// With no names, the tool runs its default task.
    Tasks {
        names: Vec<String>,
        arguments: Vec<String>,
    },
    Script(String),
}

impl WrittenCall {
    pub fn program(&self) -> &str {
        self.words.first().map_or("", |word| program(word))
    }
}

/// The calls of a script that starts in `folder`, with the `NAME=value` of some variables.
pub fn written_calls(
    text: &str,
    folder: &str,
    mode: ShellMode,
    variables: &[String],
    policy: &Policy,
) -> Vec<WrittenCall> {
    let context = ShellContext::new(policy, &[]);
    let mut calls = parsed(text, folder, policy);
    let mut written = Vec::new();
    let mut mode = mode;
    let mut has_ended = false;
    let mut ends_well_anyway = false;
    let ends_early = text.lines().any(is_exit_line);
    let mut deleted_tests = Vec::new();
    for index in 0..calls.len() {
        add_arguments_from_variables(&mut calls[index], variables, policy);
        let call = &calls[index];
        mode = mode_after(call, mode);
        let mut found = written_call(call, &context);
        ends_well_anyway |= is_forgiving_trap(call);
        found.may_fail |= ends_well_anyway || is_excused(&calls, index, mode, text);
        found.is_unreachable = has_ended || call.is_dead;
        deleted_tests.extend(tests_deleted_by(call, policy));
        if let CallRole::RunsTests(selection) = &mut found.role {
            selection.filters.extend(deleted_tests.iter().take(MAX_DELETED_TESTS).cloned());
            if !call.words.iter().all(ShellWord::is_known) {
                selection.filters.extend(calls[..index].iter().rev().map_while(dropped_lines).flatten());
            }
        }
        has_ended |= ends_early && is_plain_exit(call) && index == first_unindented_exit(&calls, text);
        written.push(found);
    }
    written.retain(|call| !call.words.is_empty());
    written
}

/// A script that no shell here can parse whole is read line by line.
fn parsed(text: &str, folder: &str, policy: &Policy) -> Vec<ProgramCall> {
    let calls_of = |text: &str, dialect| script::calls(text, dialect, folder, "", &policy.sessions);
    if let Some(calls) = calls_of(text, ShellDialect::Bash).or_else(|| calls_of(text, ShellDialect::PowerShell)) {
        return calls;
    }
    let mut calls = Vec::new();
    for line in text.replace("\\\n", " ").lines() {
        let of_line = calls_of(line, ShellDialect::Bash).unwrap_or_default();
        calls.extend(of_line.into_iter().map(|call| ProgramCall { status_use: StatusUse::Unknown, ..call }));
    }
    calls
}

/// What `grep -v` drops from a list of packages, as in `go test $(go list ./... | grep -v slow)`.
fn dropped_lines(call: &ProgramCall) -> Option<Vec<TestFilter>> {
    let is_inverted = call.arguments().iter().any(|word| word.starts_with('-') && word.contains('v'));
    if call.program() != "grep" || !is_inverted {
        return None;
    }
    let patterns = operands(call.arguments(), &[]).into_iter().flat_map(|pattern| pattern.split('|'));
    Some(patterns.map(|path| TestFilter::path(path.trim_matches(['/', '$', '(', ')', '\\']), true)).collect())
}

/// The test files that a call takes away, so that no later run finds them.
fn tests_deleted_by(call: &ProgramCall, policy: &Policy) -> Vec<TestFilter> {
    if call.program() != "rm" {
        return Vec::new();
    }
    let mut paths = operands(call.arguments(), &[]);
    paths.retain(|path| path.is_known() && Language::of(path).is_some() && policy.paths.role(path) == Role::Test);
    paths.into_iter().map(|path| TestFilter::path(path, true)).collect()
}

/// Whether a line that is not indented ends the script with success.
fn is_exit_line(line: &str) -> bool {
    matches!(line.split([';', '#']).next().map(str::trim_end), Some("exit 0" | "exit"))
}

fn is_plain_exit(call: &ProgramCall) -> bool {
    call.program() == "exit" && call.arguments().iter().all(|status| status == "0")
}

/// The position of the first `exit 0` that starts a line. The others are inside a branch or a chain.
fn first_unindented_exit(calls: &[ProgramCall], text: &str) -> usize {
    let before = text.lines().take_while(|line| !is_exit_line(line));
    let nested = before.filter(|line| line.contains("exit 0") && !line.trim_start().starts_with('#')).count();
    let mut exits = calls.iter().enumerate().filter(|(_, call)| is_plain_exit(call));
    exits.nth(nested).map_or(calls.len(), |(index, _)| index)
}

fn mode_after(call: &ProgramCall, mode: ShellMode) -> ShellMode {
    if call.program() != "set" {
        return mode;
    }
    let short_option = call.arguments().iter().rfind(|word| word.starts_with(['-', '+']) && word.contains('e'));
    let stops = short_option.map(|word| word.starts_with('-')).or(shell_option(call.arguments(), "errexit"));
    match stops {
        Some(false) => ShellMode::Plain,
        Some(true) if mode == ShellMode::Plain => ShellMode::StopsOnFailure,
        _ => mode,
    }
}

/// Whether the script surely passes although one of its calls fails.
fn is_excused(calls: &[ProgramCall], index: usize, mode: ShellMode, text: &str) -> bool {
    let call = &calls[index];
    let later = &calls[index + 1..];
    let fails_later = later.iter().any(|it| ["exit", "false", "return"].contains(&it.program()) && !is_idle(it));
    let is_piped_away = call.filters.last().is_some_and(|filter| passes_any_input(filter));

    match &call.status_use {
        StatusUse::RescuedBy(rescuers) => is_forgiven_by(&calls[rescuers.clone()], later, text),
        _ if reads_status(text) => false,
        StatusUse::Unknown => false,
        StatusUse::Inverted => true,
        StatusUse::Background => later.iter().all(|it| it.program() != "wait"),
        StatusUse::Condition => !fails_later && later.iter().all(is_idle),
        StatusUse::Ordinary if is_piped_away => !has_pipefail(&calls[..index], mode, text),
        StatusUse::Ordinary => {
            let is_last_word_idle = later.last().is_some_and(|last| last.claim.success && is_idle(last));
            let goes_on = mode == ShellMode::Plain || mode == ShellMode::StopsOnFailure && call.escapes_errexit;
            goes_on && !call.claim.success && is_last_word_idle && !fails_later
        }
    }
}

/// Whether a script does more with the status of a command than print it.
fn reads_status(text: &str) -> bool {
    let is_printed = |command: &str| command.trim_start().starts_with("echo ") && !command.contains(['>', '|', '&']);
    text.split(['\n', ';'])
        .any(|command| fits(&["*$?*", "*PIPESTATUS*", "*LASTEXITCODE*"], command) && !is_printed(command))
}

/// Whether the calls after a `||` drop a failure for good. `later` are all the calls after the one that failed.
fn is_forgiven_by(rescuers: &[ProgramCall], later: &[ProgramCall], text: &str) -> bool {
    // A later step may act on what this one hands over.
    if text.contains("PIPESTATUS") || text.contains("GITHUB_OUTPUT") && text.contains("$?") {
        return false;
    }
    let only_takes_notes = later.iter().all(|it| is_idle(it) || it.words.is_empty()) && !text.contains("GITHUB_");
    only_takes_notes || rescuers.iter().all(|it| is_idle(it) || accepts_failed_tests(it))
}

/// `[ $? -ne 0 ]`, or `[ $? -eq 1 ]` with the status that runners give when a test fails.
fn accepts_failed_tests(call: &ProgramCall) -> bool {
    let words = call.arguments();
    let is_one = has(words, &["-eq", "-le", "=", "=="]) && has(words, &["1", "101"]);
    let is_not_zero = has(words, &["-ne", "-gt", "!="]) && has(words, &["0"]);
    matches!(call.program(), "[" | "test") && (is_one || is_not_zero)
}

/// `trap 'exit 0' EXIT`.
fn is_forgiving_trap(call: &ProgramCall) -> bool {
    let ends_well = call.arguments().first().is_some_and(|action| action.trim_end().ends_with("exit 0"));
    call.program() == "trap" && ends_well && has(call.arguments(), &["EXIT", "ERR", "0"])
}

/// Whether the last command of a pipeline succeeds whatever the tests print.
fn passes_any_input(filter: &[ShellWord]) -> bool {
    let name = filter.first().map_or("", |word| program(word));
    IDLE.contains(&name) || TEXT_FILTERS.contains(&name) || name == "grep" && has(filter, &["-v", "-vE", "-Ev"])
}

/// Whether a failure inside a pipeline may fail it, after these calls of a script.
fn has_pipefail(earlier: &[ProgramCall], mode: ShellMode, text: &str) -> bool {
    let mut settings = earlier.iter().rev().filter(|call| call.program() == "set");
    let latest = settings.find_map(|call| shell_option(call.arguments(), "pipefail"));
    latest.unwrap_or_else(|| mode == ShellMode::Strict || text.contains("pipefail"))
}

fn is_idle(call: &ProgramCall) -> bool {
    IDLE.contains(&call.program()) || is_plain_exit(call)
}

/// Appends what a variable such as `PYTEST_ADDOPTS` adds to a runner's arguments.
fn add_arguments_from_variables(call: &mut ProgramCall, variables: &[String], policy: &Policy) {
    let settings = variables.iter().map(String::as_str).chain(call.environment.iter().map(ShellWord::as_str));
    let mut added = Vec::new();
    for (name, value) in settings.filter_map(|setting| setting.split_once('=')) {
        let Some(owner) = RUNNERS.iter().find(|runner| runner.config.variables.contains(&name)) else { continue };
        let runner = runners::invocation(&call.words, &policy.sessions).and_then(|found| found.runner);
        if runner.is_some_and(|runner| runner.name == owner.name) {
            added.extend(shlex::split(value).into_iter().flatten().map(ShellWord::unexpanded));
        }
    }
    call.words.extend(added);
}

fn written_call(call: &ProgramCall, context: &ShellContext) -> WrittenCall {
    let name = call.program();
    let mut written = WrittenCall {
        words: call.words.iter().map(|word| word.to_string()).collect(),
        folder: known_folder(&call.folder),
        may_fail: false,
        is_unreachable: false,
        role: CallRole::Other,
        leads_to: None,
    };
    if is_idle(call) {
        return WrittenCall { role: CallRole::Idle, ..written };
    }
    let is_own_script = call.words.first().is_some_and(|first| first.contains('/') && !fits(INSTALLED, first));
    if !is_own_script && (NOT_RUNNERS.contains(&name) || READERS.contains(&name)) {
        return written;
    }
    if is_chore(call, context.policy) {
        // The project's own task may run tests, whatever its name.
        return WrittenCall { leads_to: target(call, context.policy), ..written };
    }
    let options = &context.policy.sessions;
    let Some(found) = runners::invocation(&call.words, options) else {
        if SCRIPT_RUNNERS.contains(&name) {
            let names = operands(call.arguments(), &[]).into_iter().map(|word| word.to_string()).collect();
            written.leads_to = Some(CallTarget::Tasks { names, arguments: Vec::new() });
        }
        if !is_known_tool(call, context.policy) {
            written.role = CallRole::Unknown;
        }
        return written;
    };
    if let Some(folder) = &found.folder {
        written.folder = known_folder(&call.folder.resolve(folder));
    }
    if found.confidence >= Confidence::Likely {
        let mut selection = scope::selection(&found, &written.folder, context);
        if runs_own_folder(call, &found) {
            selection.filters.push(TestFilter::including(FilterTarget::Folder(".".into())));
        }
        written.role = CallRole::RunsTests(selection);
    } else if found.runner.is_none() || operands(call.arguments(), &[]).iter().any(|goal| may_be_test_goal(goal)) {
        written.role = CallRole::Unknown;
    }
    let mut lenient_flags = flag_sources(found.runner).flat_map(|runner| runner.config.lenient_flags);
    written.may_fail = lenient_flags.any(|flag| has_argument(call.arguments(), flag))
        || found.runner.is_some_and(|it| found.arguments.iter().any(|word| fits(it.flags.updates_snapshots, word)))
        || name == "make" && has(call.arguments(), &["-i", "--ignore-errors"]);
    if found.runner.is_none() {
        written.leads_to = target(call, context.policy);
    }
    written
}

/// Whether a call starts a tool, a task or an environment whose name says that it is not for tests.
fn is_chore(call: &ProgramCall, policy: &Policy) -> bool {
    let name = call.program();
    let picked = |flags| option(call.arguments(), flags).unwrap_or_default();
    if is_interpreter(name) {
        let module = picked(&["-m"]);
        return !matches!(module.as_str(), "" | "test" | "coverage") && NOT_RUNNERS.contains(&module.as_str());
    }
    if matches!(name, "tox" | "nox") {
        return picked(&["-e", "-s"]).split(',').all(|environment| CHORES.contains(&environment));
    }
    let mut tasks = operands(call.arguments(), &[]).into_iter().filter(|word| *word != "run").peekable();
    policy.sessions.task_runners.iter().any(|runner| runner == name)
        && tasks.peek().is_some()
        && tasks.all(|task| CHORES.contains(&task.as_str()))
}

/// Whether a call names no path, and so runs only the tests of its folder, as `go test` does.
fn runs_own_folder(call: &ProgramCall, found: &Invocation) -> bool {
    let may_be_path = |word: &ShellWord| !word.starts_with('-') && (word.contains(['.', '/', '$']) || word == "all");
    found.runner.is_some_and(|runner| runner.config.folder_programs.contains(&call.program()))
        && call.folder.is_known()
        && !found.arguments.iter().any(may_be_path)
}

/// Whether the name of a build's goal says that it is about tests, and not that it only builds them.
fn may_be_test_goal(goal: &str) -> bool {
    goal.contains("test") && !fits(&["*compile", "*Classes"], goal)
}

/// Whether a call that runs no tests is of a tool whose ways to run them are all known.
fn is_known_tool(call: &ProgramCall, policy: &Policy) -> bool {
    let name = call.program();
    let commands = RUNNERS.iter().flat_map(|runner| runner.commands.iter().chain(runner.build_tools));
    let mut tools = commands.copied().chain(policy.sessions.task_runners.iter().map(String::as_str));
    // `go run gotest.tools/gotestsum`.
    let may_start_runner = matches!(call.arguments(), [verb, tool, ..] if verb == "run" && tool.contains("test"));
    has(&call.words, COMMON.flags.only_lists)
        || is_interpreter(name)
        || !may_start_runner && tools.any(|command| command.split(' ').next() == Some(name))
}

/// Whether the arguments hold a flag, with the value after its `=` if it has one.
fn has_argument(arguments: &[ShellWord], wanted: &str) -> bool {
    match wanted.split_once('=') {
        Some((flag, value)) => option(arguments, &[flag]).is_some_and(|given| given == *value),
        None => has(arguments, &[wanted]),
    }
}

fn target(call: &ProgramCall, policy: &Policy) -> Option<CallTarget> {
    let name = call.program();
    if policy.sessions.task_runners.iter().any(|runner| runner == name) {
        if has(call.arguments(), IN_EACH_PACKAGE) {
            return None;
        }
        let (names, arguments) = tasks::named_tasks(name, call.arguments())?;
        let names = names.into_iter().map(String::from).collect();
        return Some(CallTarget::Tasks { names, arguments: arguments.iter().map(|word| word.to_string()).collect() });
    }
    let script = if is_interpreter(name) { *operands(call.arguments(), &[]).first()? } else { call.words.first()? };
    let path = call.folder.resolve(script);
    if path.is_known() { Some(CallTarget::Script(path.to_string())) } else { None }
}

fn known_folder(folder: &ShellWord) -> String {
    if folder.is_known() && !folder.starts_with(['/', '~']) { folder.to_string() } else { String::new() }
}
