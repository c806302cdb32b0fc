//! The test runners, one to a file, and which of them runs a test.

mod cargo;
mod command;
mod go;
mod javascript;
mod jest;
mod node;
mod pytest;
mod titles;
mod vitest;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::borrow;
use super::outcome::{Outcome, Trouble};
use super::scratch::Scratch;
use crate::code::NewTest;

/// One outcome for each test, in order.
type Outcomes = Result<Vec<Outcome>, Trouble>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Runner {
    Cargo(cargo::Cargo),
    Pytest(pytest::Pytest),
    Go(go::Go),
    Vitest(javascript::Launch),
    Jest(javascript::Launch),
    Node(javascript::Launch),
    Command(command::Line),
    /// What is known of a test that nothing can run.
    Settled(Outcome),
}

/// Tests that one command runs.
pub struct Suite {
    pub runner: Runner,
    /// Their places in the list of tests.
    pub members: Vec<usize>,
}

/// Gets the shown side ready, and shares out its tests.
pub fn prepare(scratch: &Scratch, tests: &[&NewTest]) -> Result<Vec<Suite>, Trouble> {
    let mut packages = cargo::Packages::default();
    let prove = &scratch.input.policy.prove;
    if prove.setup.is_some() || prove.command.is_some() {
        // Either may run cargo.
        tests.iter().filter(|test| test.path.ends_with(".rs")).for_each(|test| drop(packages.runner(scratch, test)));
    }
    command::set_up(scratch)?;
    borrow::environments(scratch)?;
    let mut suites = BTreeMap::<_, Vec<_>>::new();
    for (place, test) in tests.iter().enumerate() {
        let runner = match (&prove.command, test.path.rsplit('.').next()) {
            (Some(line), _) => Ok(Runner::Command(command::Line::new(line, test))),
            (_, Some("rs")) => packages.runner(scratch, test),
            (_, Some("py")) => Ok(Runner::Pytest(pytest::Pytest::new(scratch, test))),
            (_, Some("go")) => go::Go::new(scratch, test).map(Runner::Go),
            (_, Some("js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts")) => javascript::runner(scratch, test),
            _ => Err(Trouble::NoRunner),
        };
        suites
            .entry(runner.unwrap_or_else(|trouble| Runner::Settled(Outcome::Trouble(trouble))))
            .or_default()
            .push(place);
    }
    Ok(suites.into_iter().map(|(runner, members)| Suite { runner, members }).collect())
}

impl Runner {
    /// A test whose run broke off is run again alone. If that breaks off too, it is the cause.
    pub fn run(&self, scratch: &Scratch, tests: &[&NewTest]) -> Vec<Outcome> {
        let outcomes =
            self.run_once(scratch, tests).unwrap_or_else(|trouble| vec![Outcome::Trouble(trouble); tests.len()]);
        let settle = |(test, outcome): (&&NewTest, Outcome)| match outcome {
            Outcome::CutShort if tests.len() == 1 => vec![Outcome::Failed],
            Outcome::CutShort => self.run(scratch, &[test]),
            outcome => vec![outcome],
        };
        tests.iter().zip(outcomes).flat_map(settle).collect()
    }

    fn run_once(&self, scratch: &Scratch, tests: &[&NewTest]) -> Outcomes {
        match self {
            Self::Cargo(cargo) => cargo.run(scratch, tests),
            Self::Pytest(pytest) => pytest.run(scratch, tests),
            Self::Go(go) => go.run(scratch, tests),
            Self::Vitest(launch) => vitest::run(launch, scratch, tests),
            Self::Jest(launch) => jest::run(launch, scratch, tests),
            Self::Node(launch) => node::run(launch, scratch, tests),
            Self::Command(line) => Ok(vec![line.run(scratch)?; tests.len()]),
            Self::Settled(outcome) => Ok(vec![outcome.clone(); tests.len()]),
        }
    }
}

/// Where a runner is to write its report. No earlier one is there.
fn report_file(scratch: &Scratch) -> PathBuf {
    let path = scratch.own("report.json");
    let _ = std::fs::remove_file(&path);
    path
}

fn file_of(scratch: &Scratch, test: &NewTest) -> PathBuf {
    scratch.tree.join(Path::new(&*test.path)).components().collect()
}
