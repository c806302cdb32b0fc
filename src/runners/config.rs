//! The files that set up a runner, and the settings and flags that decide which tests it runs.

use super::file::{RunnerFile, Words, fits};
use super::{COMMON, RUNNERS};
use crate::model::path::last_name;

/// A setting is given as some of its keys, in order and ending with its last: `pytest addopts` fits
/// `tool.pytest.ini_options.addopts`. Each key is a pattern for [`fits`], and a first `^` allows no other keys.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RunnerConfig {
    /// The names of files that only set up tests. See [`fits`].
    pub files: Words,
    /// The names of files that set up other things too, such as a manifest.
    pub shared_files: Words,
    /// The key under which a shared file holds its settings, if their patterns do not name it.
    pub section: &'static str,
    /// Settings that hold arguments for every run.
    pub arguments: Words,
    /// Settings that name the folders or files to run.
    pub included_paths: Words,
    /// Settings that hold patterns, one of which the path of a test file must fit.
    pub included_files: Words,
    /// Settings that pick tests by name or tag.
    pub included_names: Words,
    /// Settings that leave out folders or files.
    pub excluded_paths: Words,
    /// Settings that leave out tests by name or tag.
    pub excluded_names: Words,
    /// Settings that add a test file, and leave the others as they are.
    pub added_paths: Words,
    /// Settings that skip a tag, which is the key before their last.
    pub skipping_tags: Words,
    /// Functions that may drop the tests that they name.
    pub choosing_hooks: Words,
    /// Settings that leave out a folder: `lib test=false -> src`.
    pub excluding_switches: Words,
    /// Settings, with their values, that stop tests from running.
    pub switches_off: Words,
    /// Settings, with their values, that let a run pass although tests fail.
    pub ignores_failures: Words,
    /// Lines that hand tests to the runner, so that none runs without them. See [`fits`].
    pub registrations: Words,
    /// Settings that hold the least coverage that passes.
    pub coverage_bars: Words,
    /// Keys under which nothing says what an ordinary run leaves out.
    pub aside: Words,
    /// Variables that hold arguments for every run.
    pub variables: Words,
    /// Flags whose value is a path to run or, if the flag is in `flags.excludes`, to leave out.
    pub path_flags: Words,
    /// Flags whose value picks or leaves out tests by their tags alone.
    pub tag_flags: Words,
    /// Flags that pick a folder: `--lib -> src`. With `-> no tests`, a flag picks only what lies beside the tests, and
    /// with `-> nothing` it leaves out the tests that other flags pick too.
    pub target_paths: Words,
    /// Programs that run only the tests of their own folder, unless they are given a path.
    pub folder_programs: Words,
    /// Variables, given as arguments, that name the file to run: `rake test TEST=test/fee_test.rb`.
    pub path_variables: Words,
    /// Flags that make the filters on names leave out what they would pick.
    pub inverting_flags: Words,
    /// Arguments that let a run pass although tests fail. A value may also be the next argument.
    pub lenient_flags: Words,
    /// Flags, and settings with their values, that let a run with no tests pass.
    pub passes_when_empty: Words,
    /// Flags whose value is the least coverage that passes. See [`fits`].
    pub coverage_flags: Words,
    /// Whether a path may be a regular expression for any part of a path.
    pub takes_path_patterns: bool,
    /// Modules that only its own tests import.
    pub imports: Words,
}

/// How much of a file is about tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestConfiguration {
    /// It sets up nothing else, as `pytest.ini` does.
    Whole,
    /// It sets up other things too, as `pyproject.toml` does.
    Part,
}

/// Whether a file sets up a test runner or a coverage tool, going by its name.
pub fn test_configuration(path: &str) -> Option<TestConfiguration> {
    configured_by(path).map(|(_, share)| share).min()
}

/// The runners that a file may set up. [`COMMON`] stands for the coverage tools that serve several.
pub fn configured_by(path: &str) -> impl Iterator<Item = (&'static RunnerFile, TestConfiguration)> {
    let name = last_name(path);
    RUNNERS.iter().chain([&COMMON]).filter_map(move |runner| {
        if fits(runner.config.files, name) {
            Some((runner, TestConfiguration::Whole))
        } else if fits(runner.config.shared_files, name) {
            Some((runner, TestConfiguration::Part))
        } else {
            None
        }
    })
}

impl RunnerConfig {
    pub(super) const EMPTY: Self = Self {
        files: &[],
        shared_files: &[],
        section: "",
        arguments: &[],
        included_paths: &[],
        included_files: &[],
        included_names: &[],
        excluded_paths: &[],
        excluded_names: &[],
        added_paths: &[],
        skipping_tags: &[],
        choosing_hooks: &[],
        excluding_switches: &[],
        switches_off: &[],
        ignores_failures: &[],
        registrations: &[],
        coverage_bars: &[],
        aside: &[],
        variables: &[],
        path_flags: &[],
        tag_flags: &[],
        target_paths: &[],
        folder_programs: &[],
        path_variables: &[],
        inverting_flags: &[],
        lenient_flags: &[],
        passes_when_empty: &[],
        coverage_flags: &[],
        takes_path_patterns: false,
        imports: &[],
    };
}
