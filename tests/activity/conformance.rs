//! The same checks for every runner's file, on the samples in `fixtures/runners/`.

use std::fs;
use std::path::Path;

use itertools::Itertools;
use regex::Regex;
use regex::bytes::RegexBuilder;
use tdd_audit::model::test_name::TestName;
use tdd_audit::model::test_run::{FailureCause, RunOutcome, RunnerName};
use tdd_audit::runners::config::{TestConfiguration, test_configuration};
use tdd_audit::runners::file::RunnerFile;
use tdd_audit::runners::output::{OutputVerdict, read_output};
use tdd_audit::runners::{COMMON, RUNNERS, may_run, named};

use crate::steps::{POLICY, run, shell};

const FOLDER: &str = "fixtures/runners";

/// How a sample's name begins, and what it then shows.
const KINDS: [(&str, OutputVerdict); 5] = [
    ("passed", OutputVerdict::Passed),
    ("failed", OutputVerdict::Failed),
    ("not-built", OutputVerdict::NotBuilt),
    ("no-tests", OutputVerdict::NoTests),
    ("not-started", OutputVerdict::NotStarted),
];

/// A file that holds `$ command`, its output, then `? status`.
struct Sample {
    name: String,
    runner: &'static RunnerFile,
    verdict: OutputVerdict,
    command: String,
    output: String,
    status: i32,
}

impl Sample {
    fn read(path: &Path) -> Option<Self> {
        let text = fs::read_to_string(path).ok()?.replace("\r\n", "\n");
        let (command, rest) = text.strip_prefix("$ ")?.split_once('\n')?;
        let (output, status) = rest.rsplit_once("? ")?;
        let stem = path.file_stem()?.to_str()?;
        Some(Self {
            name: path.display().to_string(),
            runner: named(path.parent()?.file_name()?.to_str()?)?,
            verdict: KINDS.into_iter().find(|(start, _)| stem.starts_with(start))?.1,
            command: command.into(),
            output: output.into(),
            status: status.trim().parse().ok()?,
        })
    }

    fn has_summary(&self) -> bool {
        matches!(self.verdict, OutputVerdict::Passed | OutputVerdict::Failed)
    }
}

fn samples() -> Vec<Sample> {
    let files = walkdir::WalkDir::new(FOLDER).min_depth(2).sort_by_file_name().into_iter().map(Result::unwrap);
    files.map(|file| Sample::read(file.path()).unwrap_or_else(|| panic!("{file:?} is no runner's sample"))).collect()
}

#[test]
fn every_runner_has_samples_whose_origin_is_stated() {
    let samples = samples();
    let readme = fs::read_to_string(format!("{FOLDER}/README.md")).unwrap();
    for runner in RUNNERS {
        for (kind, verdict) in &KINDS[..4] {
            let has_one = samples.iter().any(|sample| sample.runner.name == runner.name && sample.verdict == *verdict);
            assert!(has_one, "add {FOLDER}/{}/{kind}.txt", runner.name);
        }
        assert!(
            readme.contains(&format!("`{}`", runner.name)),
            "say in {FOLDER}/README.md where {} is from",
            runner.name
        );
    }
}

#[test]
fn every_runner_is_consistent_with_itself() {
    for runner in RUNNERS {
        let flags = &runner.flags;
        let lists = [flags.by_name, flags.by_package, flags.by_target, flags.valued, flags.switches, flags.only_lists];
        let twice = lists.into_iter().flatten().duplicates().collect_vec();
        assert!(twice.is_empty(), "{} gives {twice:?} two meanings", runner.name);
        assert!(runner.built_on.is_none_or(|name| named(name).is_some()), "{} is built on no runner", runner.name);
        assert_eq!(runner.prove.driver.is_some(), !runner.prove.extensions.is_empty(), "{}", runner.name);
    }
}

#[test]
fn every_pattern_is_valid_and_keeps_its_alternatives_in_groups() {
    let escapes_and_classes = Regex::new(r"\\.|\[(?:\\.|[^\]])*\]").unwrap();
    for file in RUNNERS.iter().chain([&COMMON]) {
        let marked = file.output.iter().chain(file.shared_output).flat_map(|(_, patterns)| patterns.iter().copied());
        let failures = file.failures.iter().flat_map(|(_, patterns)| patterns.iter().copied());
        for pattern in marked.chain(failures).chain(file.pairs.iter().flat_map(|pair| [pair.first, pair.then])) {
            let compiled = RegexBuilder::new(&pattern.replace("<N>", "1")).unicode(false).build();
            assert!(compiled.is_ok(), "{}: {compiled:?}", file.name);
            let plain = escapes_and_classes.replace_all(pattern, "");
            for (bar, _) in plain.match_indices('|') {
                let is_in_group = plain[..bar].matches('(').count() > plain[..bar].matches(')').count();
                assert!(is_in_group, "{}: write {pattern} as separate patterns", file.name);
            }
        }
    }
}

#[test]
fn every_command_starts_its_own_runner() {
    for runner in RUNNERS {
        let own = runner.commands.iter().map(|command| command.replace(" ...", ""));
        for command in own.chain(runner.build_tools.iter().map(|tool| format!("{tool} test"))) {
            assert_eq!(run(&command, 1, "").runner, runner.stored_name(), "{command}");
            assert!(!POLICY.sessions.other_runners.contains(&command), "{command}");
            for flag in runner.flags.only_lists {
                assert_eq!(shell(&format!("{command} {flag}"), 0, ""), [], "{command} {flag}");
            }
            for flag in runner.flags.by_name {
                assert!(run(&format!("{command} {flag} rounds"), 1, "").scope.by_name, "{command} {flag}");
            }
            for flag in runner.flags.valued {
                assert!(run(&format!("{command} {flag} tests"), 1, "").scope.is_full_suite(), "{command} {flag}");
            }
        }
    }
}

#[test]
fn each_runner_is_read_from_its_own_words() {
    let wrong = samples().into_iter().filter(|sample| read_output(&sample.output).verdict != sample.verdict);
    assert_eq!(wrong.map(|sample| sample.name).collect_vec(), [""; 0]);
    for sample in samples() {
        let Sample { name, command, status, output, .. } = &sample;
        // A test file that is run as a program counts as a run only if tests ran or failed to load.
        if sample.verdict.outcome() == RunOutcome::Unknown && shell(command, *status, output).is_empty() {
            assert!(!sample.runner.scripts.is_empty(), "{name}");
            continue;
        }
        let direct = run(command, *status, output);
        assert_eq!(direct.outcome, sample.verdict.outcome(), "{name}");
        if direct.runner.is_some() || sample.has_summary() {
            assert_eq!(direct.runner, sample.runner.stored_name(), "{name}");
        }
    }
}

/// For each runner, the file of the test that fails in its samples, and that test's name. Either is empty where the
/// runner does not show it.
const FAILED_TESTS: [(&str, &str, &[&str]); 27] = [
    ("bun", "test/area.test.ts", &["multiplies"]),
    ("cargo", "", &["multiplies"]),
    ("catch2", "area_test.cpp", &["multiplies two sides"]),
    ("ctest", "", &["Multiplies"]),
    ("dart", "test/area_test.dart", &[]),
    ("deno", "area_test.ts", &["multiplies two sides"]),
    ("dotnet", "", &["Multiplies"]),
    ("flutter", "", &[]),
    ("go", "area_test.go", &["TestArea"]),
    ("gradle", "src/test/java/AreaTest.java", &["multiplies"]),
    ("gtest", "", &["Multiplies"]),
    ("jest", "test/area.test.js", &["multiplies"]),
    ("maven", "src/test/java/AreaTest.java", &["multiplies"]),
    ("minitest", "test/area_test.rb", &["test_multiplies"]),
    ("mix", "test/area_test.exs", &[]),
    ("mocha", "", &["multiplies"]),
    ("nextest", "", &["multiplies"]),
    ("node", "test/area.test.js", &["multiplies"]),
    ("pester", "Area.Tests.ps1", &[]),
    ("phpunit", "tests/AreaTest.php", &["testMultiplies"]),
    ("playwright", "test/area.test.js", &["multiplies"]),
    ("pytest", "test_area.py", &["test_multiplies"]),
    ("rspec", "spec/area_spec.rb", &[]),
    ("sbt", "src/test/scala/AreaSuite.scala", &["multiplies two sides"]),
    ("swift", "", &["testMultiplies", "multiplies", "multiplies two sides"]),
    ("unittest", "test_area.py", &["test_multiplies"]),
    ("vitest", "test/area.test.mjs", &["multiplies"]),
];

#[test]
fn every_runner_names_its_failed_test_and_no_other() {
    let samples = samples();
    let mut wrong = Vec::new();
    for runner in RUNNERS {
        let (_, file, names) = FAILED_TESTS.iter().find(|row| row.0 == runner.name).expect("a row for each runner");
        let names = names.iter().map(|name| TestName::new(name)).collect_vec();
        let mut all_failed = Vec::new();
        for sample in samples.iter().filter(|it| it.runner == runner && it.verdict == OutputVerdict::Failed) {
            let run = run(&sample.command, sample.status, &sample.output);
            let is_right = run.cause == FailureCause::Tests
                && (run.failed.len() == 1 || run.failed.is_empty() && run.has_unnamed_failures)
                && run.failed.iter().all(|test| test.may_be_in(file) && test.name.is_none_or(|it| names.contains(&it)));
            if !is_right {
                wrong.push(format!("{}: {run:?}", sample.name));
            }
            all_failed.extend(run.failed);
        }
        let has_file = file.is_empty() || all_failed.iter().any(|test| test.file.is_some());
        if !has_file || !names.iter().all(|name| all_failed.iter().any(|test| test.name == Some(*name))) {
            wrong.push(format!("{} names only {all_failed:?}", runner.name));
        }
        assert!(may_run(runner.stored_name().unwrap(), file), "{}", runner.name);
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_failed_build_names_the_files_of_its_errors() {
    // These print no file, or only in a stack trace.
    let without_files = ["gtest/not-built-link.txt", "ctest/not-built-missing-executable.txt"];
    let mut wrong = Vec::new();
    for sample in samples().into_iter().filter(|sample| sample.verdict == OutputVerdict::NotBuilt) {
        let run = run(&sample.command, sample.status, &sample.output);
        let files = run.failed.iter().filter_map(|test| test.file.as_deref()).map(str::to_lowercase).collect_vec();
        let is_right = if without_files.iter().any(|name| Path::new(&sample.name).ends_with(name)) {
            files.is_empty() && run.has_unnamed_failures
        } else {
            !files.is_empty()
                && files.iter().all(|file| file.contains("test") || file.contains("spec") || file == "src/lib.rs")
        };
        if !is_right || run.cause != FailureCause::Build {
            wrong.push(format!("{}: {run:?}", sample.name));
        }
    }
    assert_eq!(wrong, [""; 0]);
}

#[test]
fn a_wrapper_behind_a_pipe_is_known_by_its_output() {
    for sample in samples() {
        let wrapped = run("make test 2>&1 | tail -80", 0, &sample.output);
        assert_eq!(wrapped.outcome, sample.verdict.outcome(), "{}", sample.name);
        if sample.has_summary() {
            let printer = wrapped.runner.map(RunnerName::as_str);
            let is_right =
                printer == Some(sample.runner.name) || printer.is_some() && printer == sample.runner.built_on;
            assert!(is_right, "{} is taken for {printer:?}", sample.name);
        }
    }
}

#[test]
fn colour_line_ends_and_labels_change_nothing() {
    let dresses = [
        ("\x1b[1m\x1b[32m", "\x1b[0m\n"),
        ("", "\r\n"),
        ("@shop/api:test: ", "\n"),
        ("apps/api test: ", "\n"),
        ("web-1  | ", "\n"),
    ];
    for Sample { name, verdict, output, .. } in samples() {
        for (before, after) in dresses {
            let dressed: String = output.lines().flat_map(|line| [before, line, after]).collect();
            assert_eq!(read_output(&dressed).verdict, verdict, "{name} with {before:?}");
        }
    }
}

#[test]
fn a_cut_never_turns_green_to_red() {
    for sample in samples().into_iter().filter(|sample| sample.verdict == OutputVerdict::Passed) {
        let lines = sample.output.lines().collect_vec();
        for (start, end) in (0..lines.len()).flat_map(|cut| [(0, cut), (cut, lines.len())]) {
            let outcome = read_output(&lines[start..end].join("\n")).verdict.outcome();
            assert_ne!(outcome, RunOutcome::Fail, "{}", sample.name);
        }
    }
}

#[test]
fn a_file_is_known_as_test_configuration_by_its_name() {
    assert_eq!(test_configuration("api/pytest.ini"), Some(TestConfiguration::Whole));
    assert_eq!(test_configuration("package.json"), Some(TestConfiguration::Part));
    assert_eq!(test_configuration("README.md"), None);
}
