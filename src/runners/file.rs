//! The shape of a runner's file. `build/runners.rs` turns each key into the field of the same name.

use super::config::RunnerConfig;

pub(super) type Words = &'static [&'static str];

/// Patterns for lines of output, by what they mean. The first pattern that matches a line decides.
pub type MarkedLines = &'static [(OutputMarker, Words)];

/// Everything that is known about one test runner.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunnerFile {
    /// The file's name without `.toml`. Records store it.
    pub name: &'static str,
    /// Another runner that this one wraps, and whose flags it also takes.
    pub built_on: Option<&'static str>,
    /// The starts of the commands that run it. `node ... --test` is `node` with that flag anywhere after it.
    pub commands: Words,
    /// The starts of commands that count as a run only if their output holds a runner's summary.
    pub possible_commands: Words,
    /// Programs whose `goals` say whether they run tests.
    pub build_tools: Words,
    /// The names of test files that start this runner when they are run as programs. See [`fits`].
    pub scripts: Words,
    /// The extensions of the files whose tests it runs.
    pub extensions: Words,
    pub bare_words: BareWords,
    /// Whether its flags may be written in any letter case.
    pub ignores_case: bool,
    /// Whether its short flags may be run together, and on into a value: `-vklevy`.
    pub joins_short_flags: bool,
    /// Whether it may exit with 0 although tests failed.
    pub exits_zero_on_failure: bool,
    /// Variables, with their values, that make it overwrite snapshots.
    pub snapshot_settings: Words,
    pub flags: RunnerFlags,
    pub goals: RunnerGoals,
    pub config: RunnerConfig,
    /// Lines that only this runner prints.
    pub output: MarkedLines,
    /// Lines that other programs print too, so that they do not show which runner ran.
    pub shared_output: MarkedLines,
    pub pairs: &'static [LinePair],
    /// Lines that say which tests failed. The first pattern that matches a line decides.
    pub failures: &'static [(FailureLine, Words)],
    pub prove: ProveRecipe,
}

/// What a runner makes of an argument that is neither a flag nor a flag's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum BareWords {
    /// It is a path or a test's name. After an unknown flag, it may be that flag's value.
    PathsOrNames,
    /// The same, but unknown flags are taken to have no value.
    Names,
    /// It is a path only if it begins with `.` or `/`, or is a source file. Otherwise it is an import path.
    ImportPaths,
    /// It picks no tests.
    Ignored,
}

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunnerFlags {
    /// Flags whose value picks tests by name or tag.
    pub by_name: Words,
    /// Those of `by_name` whose value is a regular expression for a test's full name.
    pub by_pattern: Words,
    /// Those of `by_name` whose value is parts of names, joined by `and` and `or`.
    pub by_expression: Words,
    /// Flags whose value picks a package or a suite.
    pub by_package: Words,
    /// Flags with no value that pick a part of the tests.
    pub by_target: Words,
    /// Flags whose value picks no tests.
    pub valued: Words,
    /// Flags with no value. A short flag that is not listed is taken to have none.
    pub switches: Words,
    /// Flags, or a first argument, with which the runner only lists or builds.
    pub only_lists: Words,
    /// Flags, directly after the program, whose value is the folder to run in.
    pub folder: Words,
    /// Flags whose value is a goal to leave out.
    pub skips_goal: Words,
    /// Flags that leave tests out. One that takes a value is also in `by_name` or `valued`.
    pub excludes: Words,
    /// Arguments that make it overwrite snapshots. See [`fits`].
    pub updates_snapshots: Words,
}

/// A build tool's goals or tasks. Each entry is a pattern for [`fits`].
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunnerGoals {
    /// Goals that run tests.
    pub test: Words,
    /// Exceptions to `test`.
    pub not_test: Words,
    /// Goals that build, and usually run tests on the way.
    pub may_test: Words,
    /// Goals that pick tests by name.
    pub by_name: Words,
    /// Goals that pick a package or a suite.
    pub by_package: Words,
}

/// What a line of output says about a run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum OutputMarker {
    /// A summary with a failure in it.
    Failed,
    /// A count of failures so plain that a log may hold it. Another runner's passing summary outranks it.
    Tally,
    /// The summary of a whole run: at least one test passed, and none failed.
    Passed,
    /// A passing summary for one package or binary. Others may follow.
    PartPassed,
    NoTests,
    /// One test failed. A later passing summary outranks it, as after a retry.
    CaseFailed,
    CasePassed,
    /// One test was skipped. If the runner names no test that passed, its passing summary means that none ran.
    CaseSkipped,
    /// An error from a compiler or a loader. Passing tests print these too, so a summary outranks it.
    BuildError,
    /// A package or file could not be loaded, through the code's fault or the machine's.
    PackageNotBuilt,
    /// The runner's last word after any trouble at all.
    EndedBadly,
    /// A task runner reports a status other than zero, which a pipe may then hide.
    TaskFailed,
    /// A mistake in the command, or a fault of the machine.
    NotStarted,
    /// A build tool's word for success, given whether or not it had tests to run.
    BuildPassed,
    SnapshotsUpdated,
    /// A count of snapshots in which none was overwritten. New ones may have been written.
    SnapshotsKept,
    /// The line shows only which runner ran.
    Banner,
}

/// What a line of a failed run's output says about the tests that failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailureLine {
    /// One test failed. Its groups are `name` and `file`, or `unbuilt` for a file that is counted as one test. Two
    /// matches are of the same test if their groups named `id` are equal, or else if their whole texts are.
    /// The group `full` is the name with its modules or classes, where `name` lacks them.
    Test,
    /// A `Test` that counts only below a `Heading` or a `FailedFile`.
    TestUnderHeading,
    /// A `Test` that counts only in the unbroken list below a `ListStart`.
    ListedTest,
    ListStart,
    /// The tests below are in `file`.
    Heading,
    /// A `Heading` for a file in which something failed.
    FailedFile,
    /// The test above is in `file`.
    Location,
    /// The lines above say nothing of those below.
    Boundary,
    /// Up to the next `Boundary`, what look like the names of tests are those of groups.
    GroupsStart,
    /// Up to the next `Heading`, the tests that are named were named before.
    RepeatsStart,
    /// The file `unbuilt` could not be compiled or loaded.
    Unbuilt,
    /// The groups named `count…` add up to the number of tests that failed.
    Count,
    /// A `Count` for one package. Others may have been cut from the output.
    PartCount,
    /// The group `count` is the number of files in which something failed.
    FileCount,
    /// Something failed that the output does not tie to a test.
    Unnamed,
    /// A linter, a formatter, an install or a limit on coverage failed.
    NotTests,
    /// A line that a later pattern would misread.
    Ignored,
}

/// Two lines that mean something together, if no other known line comes between them.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LinePair {
    pub first: &'static str,
    pub then: &'static str,
    pub means: OutputMarker,
}

/// How `--prove` starts a runner.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct ProveRecipe {
    /// The code in `src/lab/drivers` that picks the tests and reads the report. Without one, `--prove` does not use it.
    pub driver: Option<DriverKind>,
    /// The extensions of the test files that it can run.
    pub extensions: Words,
    /// Arguments that every run gets.
    pub arguments: Words,
    /// Further arguments for a run in which every test must get an outcome.
    pub keep_going: Words,
    /// Further arguments for a run that may stop at the first failure.
    pub stop_early: Words,
    /// The JavaScript module that its tests import.
    pub module: &'static str,
    /// Flags with a value that are kept from a project's test script, since they bear on loading a test.
    pub loading_flags: Words,
    /// The starts of flags with no value that are kept likewise.
    pub loading_switches: Words,

    // The rest is for the driver `recipe`. `docs/contributing/runners.md` lists the placeholders.
    /// The names of its test files, without the extension; any name if there is none. See [`fits`].
    pub test_files: Words,
    /// Files that mark a module. A test belongs to the nearest one above it. See [`fits`].
    pub project_files: Words,
    /// Files that mark a build of several modules. The runner starts at the outermost one, or else at the module.
    pub root_files: Words,
    /// Whether it starts at the repository's root if no file marks a project.
    pub needs_no_project: bool,
    /// Texts that decide for this runner where others fit too. They are sought in the test and in `sign_files`.
    pub signs: Words,
    pub sign_files: Words,
    /// Commands that build the tests before each run.
    pub build: &'static [Words],
    /// The ways to start it. The first that fits the project is taken.
    pub launchers: &'static [RunnerLauncher],
    /// Variables for every command, each as `NAME=value`.
    pub variables: Words,
    /// The arguments that pick tests. One with a test's placeholder in it is repeated for each test.
    pub pick: Words,
    /// One test's part of the placeholder `{filter}`, and what stands between two parts.
    pub filter: &'static str,
    pub filter_separator: &'static str,
    /// Whether a run can be given only one file.
    pub takes_one_file: bool,
    /// Whether a test file that does not load is harmless to a run that is not given it.
    pub loads_only_given_files: bool,
    /// For a runner that does not find the whole suite itself: it is given the test files with one of these texts.
    pub test_marks: Words,
    /// The name and the text of a file in `reporters/`, which the runner loads to report on each test.
    pub reporter: Option<(&'static str, &'static str)>,
    /// A pattern for the XML reports that it writes into the project. Without one, they are in `{reports}`.
    pub reports: &'static str,
    /// Patterns for lines of output that report on one test, with the groups `name`, `class` and `file`.
    /// The first pattern that matches a whole line decides.
    pub cases: &'static [(PrintedOutcome, Words)],
    /// Whether its build takes a source for unchanged if that was written in the same second as the last build.
    pub has_coarse_clock: bool,
}

/// One way to start a runner.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunnerLauncher {
    /// A file that the project must have, if any, and a text that this file must hold.
    pub needs: &'static str,
    pub holding: &'static str,
    pub command: Words,
}

/// What a line of output says about one test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum PrintedOutcome {
    Passed,
    Failed,
    Skipped,
    /// The file `name` could not be loaded.
    Unbuilt,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DriverKind {
    Cargo,
    Pytest,
    Go,
    Vitest,
    Jest,
    Node,
    /// The runner's file says all that is needed.
    Recipe,
}

/// Whether a word fits one of the patterns. A `*` at either end of a pattern stands for any text.
pub fn fits(patterns: &[&str], word: &str) -> bool {
    patterns.iter().any(|pattern| crate::text::names::fits(pattern, word))
}

impl OutputMarker {
    pub fn is_pass(self) -> bool {
        matches!(self, Self::Passed | Self::PartPassed)
    }
}

// The values of the keys that a file leaves out.

impl RunnerFile {
    pub(super) const EMPTY: Self = Self {
        name: "",
        built_on: None,
        commands: &[],
        possible_commands: &[],
        build_tools: &[],
        scripts: &[],
        extensions: &[],
        bare_words: BareWords::PathsOrNames,
        ignores_case: false,
        joins_short_flags: false,
        exits_zero_on_failure: false,
        snapshot_settings: &[],
        flags: RunnerFlags::EMPTY,
        goals: RunnerGoals::EMPTY,
        config: RunnerConfig::EMPTY,
        output: &[],
        shared_output: &[],
        pairs: &[],
        failures: &[],
        prove: ProveRecipe::EMPTY,
    };
}

impl RunnerFlags {
    pub(super) const EMPTY: Self = Self {
        by_name: &[],
        by_pattern: &[],
        by_expression: &[],
        by_package: &[],
        by_target: &[],
        valued: &[],
        switches: &[],
        only_lists: &[],
        folder: &[],
        skips_goal: &[],
        excludes: &[],
        updates_snapshots: &[],
    };
}

impl RunnerGoals {
    pub(super) const EMPTY: Self = Self { test: &[], not_test: &[], may_test: &[], by_name: &[], by_package: &[] };
}

impl RunnerLauncher {
    pub(super) const EMPTY: Self = Self { needs: "", holding: "", command: &[] };
}

impl ProveRecipe {
    pub(super) const EMPTY: Self = Self {
        driver: None,
        extensions: &[],
        arguments: &[],
        keep_going: &[],
        stop_early: &[],
        module: "",
        loading_flags: &[],
        loading_switches: &[],
        test_files: &[],
        project_files: &[],
        root_files: &[],
        needs_no_project: false,
        signs: &[],
        sign_files: &[],
        build: &[],
        launchers: &[],
        variables: &[],
        pick: &[],
        filter: "",
        filter_separator: "|",
        takes_one_file: false,
        loads_only_given_files: false,
        test_marks: &[],
        reporter: None,
        reports: "",
        cases: &[],
        has_coarse_clock: false,
    };
}
