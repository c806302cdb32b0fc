//! The cases that decide a run's outcome and scope, as `docs/test-runs.md` lists them.

use itertools::Itertools;
use strum::IntoEnumIterator;
use tdd_audit::activity::{CallEnding, Step};
use tdd_audit::model::event::EventKind;
use tdd_audit::model::run_cases::{OutcomeCase, ScopeCase};
use tdd_audit::runners::RUNNERS;

use crate::manual_tables::table_rows;
use crate::steps::{in_app, run};

const MANUAL: &str = include_str!("../../docs/test-runs.md");

#[test]
fn the_manual_lists_every_runner() {
    let listed = table_rows(MANUAL, "### Runners").into_iter().map(|cells| cells[0].clone()).sorted().collect_vec();
    assert_eq!(listed, RUNNERS.iter().map(|runner| runner.name).sorted().collect_vec());
}

#[test]
fn the_manual_lists_the_outcome_cases_in_order() {
    let listed =
        table_rows(MANUAL, "### Outcome").iter().map(|cells| format!("{} {}", cells[0], cells[2])).collect_vec();
    assert_eq!(listed, OutcomeCase::iter().map(|case| format!("{case} {}", case.outcome())).collect_vec());
}

#[test]
fn the_manual_lists_the_scope_cases_in_order_with_true_examples() {
    let rows = table_rows(MANUAL, "### Scope");
    let listed = rows.iter().map(|cells| cells[0].clone()).collect_vec();
    assert_eq!(listed, ScopeCase::iter().map(|case| case.to_string()).collect_vec());
    for cells in rows {
        let example = run(&cells[2], 0, "");
        assert_eq!(example.decided_by.unwrap().scope.to_string(), cells[0], "{}", cells[2]);
        assert_eq!(example.scope.by_name, cells[3] == "yes", "{}", cells[2]);
    }
}

#[test]
fn every_outcome_case_decides_some_run() {
    use CallEnding::{Exited, Killed};
    const OK: &str = "ok  \tshop/fees\t0.011s\n";
    const RED: &str = "--- FAIL: TestFee (0.00s)\n";
    const TWICE: &str = "git stash; go test; git stash pop; go test";
    let runs = [
        ("go test", Killed, OK.into()),
        (TWICE, Exited(0), [RED, OK].concat()),
        (TWICE, Exited(1), [OK, RED].concat()),
        (TWICE, Exited(0), [OK, RED, OK].concat()),
        ("pytest", Exited(5), "no tests ran in 0.01s".into()),
        ("pytest", Exited(127), "bash: pytest: command not found".into()),
        ("go test", Exited(0), [RED, OK].concat()),
        ("cargo test", Exited(101), "error[E0425]: cannot find function".into()),
        ("go test", Exited(1), RED.into()),
        ("timeout 5 go test", Exited(124), OK.into()),
        ("go test", Exited(0), String::new()),
        ("go test", Exited(1), String::new()),
        ("turbo test", Exited(1), "(fail) rounds\n 6 pass".into()),
        ("go test", Exited(1), OK.into()),
        ("jest --coverage", Exited(1), "Tests: 4 passed, 4 total".into()),
        ("go test | head -1", Exited(0), OK.into()),
        ("go test", Exited(0), OK.into()),
        ("go test | tail", Exited(0), String::new()),
    ];
    let mut decided = Vec::new();
    for (command, ending, output) in &runs {
        let events = in_app().interpret("/app", Step::Shell { command, ending: *ending, output });
        decided.extend(events.iter().find_map(|event| match event {
            EventKind::TestRun(run) => run.decided_by.map(|cases| cases.outcome),
            _ => None,
        }));
    }
    assert_eq!(decided, OutcomeCase::iter().collect_vec());
}
