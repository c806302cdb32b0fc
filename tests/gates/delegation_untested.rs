use crate::agents::*;
use crate::{Replay, assert_says};

const RULE: &str = "delegation-untested";

fn handing_off_after(steps: impl IntoIterator<Item = Step>) -> Replay {
    Replay::new("Paul", [ask()].into_iter().chain(steps).chain([delegate_by_category("quick", BRIEF)]))
}

fn runner() -> Step {
    delegate("Joshua (Test Runner)", "Run the suite.")
}

#[test]
fn a_handoff_with_no_run_warns() {
    let replay = handing_off_after([runner().blocked()]);
    let found = replay.expect(RULE, &["warning"]);
    assert_says(&found[0]["message"], &["Paul", "Sisyphus-Junior", "10 minutes"]);
    replay.follow_waive_help(RULE);
}

#[test]
fn any_run_counts_and_so_does_the_runner() {
    for run in [red(), green(), runner(), delegate("general", "How are the tests?").doing([green()])] {
        handing_off_after([run, wait(9)]).expect(RULE, &[]);
    }
}

#[test]
fn a_run_goes_stale_when_the_policy_says() {
    let replay = handing_off_after([green(), wait(10)]);
    replay.expect(RULE, &["warning"]);
    replay.under("[delegation-untested]\nminutes = 11\n").expect(RULE, &[]);
}

#[test]
fn only_an_orchestrators_implementation_is_judged() {
    Replay::new("build", [ask(), delegate("ultrabrain", BRIEF)]).expect(RULE, &[]);
    let steps = [ask(), delegate("document-writer", BRIEF), delegate("ultrabrain", "Explain the ledger.")];
    Replay::new("Paul", steps).expect(RULE, &[]);
}
