//! The cycle runs forward only, so it can judge a session that is still going.

use proptest::prelude::*;
use tdd_audit::activity::{self, CallEnding};
use tdd_audit::cycle::Cycle;
use tdd_audit::model::event::{Event, EventKind, EventSource};

use crate::agents::{Act, Step, commit, edit, shell, write};
use crate::replay::{git, suite, unreadable_run};
use crate::steps::in_app;
use crate::support::seeded;

/// One feature of a clean session, and the liberties that its author takes.
#[derive(Clone, Debug)]
struct Feature {
    has_stub: bool,
    names_the_failure: bool,
    failed_attempts: usize,
    breaks_an_old_test: bool,
    has_a_second_test: bool,
    is_refactored: bool,
    is_committed: bool,
}

fn feature() -> impl Strategy<Value = Feature> {
    (any::<[bool; 6]>(), 0..3_usize).prop_map(|(choices, failed_attempts)| Feature {
        has_stub: choices[0],
        names_the_failure: choices[1],
        failed_attempts,
        breaks_an_old_test: choices[2],
        has_a_second_test: choices[3],
        is_refactored: choices[4],
        is_committed: choices[5],
    })
}

fn failure(test: &str) -> Step {
    shell("pytest", 1, &format!("FAILED {test} - assert 0\n1 failed, 8 passed in 0.02s\n"))
}

fn build(number: usize, feature: &Feature) -> Vec<Step> {
    let source = format!("shop/part{number}.py");
    let tests = format!("tests/test_part{number}.py");
    let red = if feature.names_the_failure {
        failure(&format!("{tests}::test_one"))
    } else {
        shell("pytest | tail -1", 0, "1 failed in 0.02s\n")
    };
    let attempt = edit(&source, "n + 1", "1 + n");

    let mut steps = Vec::new();
    if feature.has_stub {
        steps.push(write(&source, "def part(n):\n    raise NotImplementedError\n"));
    }
    steps.extend([write(&tests, "def test_one():\n    assert part(0) == 1\n"), red.clone()]);
    steps.push(write(&source, "def part(n):\n    return n + 1\n"));
    for _ in 0..feature.failed_attempts {
        steps.extend([red.clone(), attempt.clone()]);
    }
    if feature.breaks_an_old_test {
        steps.extend([failure("tests/test_old.py::test_old"), attempt.clone()]);
    }
    steps.push(suite());
    if feature.has_a_second_test {
        let second = "def test_two():\n    assert part(1) == 2\n\n\ndef test_one";
        steps.extend([edit(&tests, "def test_one", second), suite()]);
    }
    if feature.is_refactored {
        steps.extend([attempt, suite()]);
    }
    if feature.is_committed {
        steps.push(commit());
    }
    steps
}

fn any_step() -> impl Strategy<Value = Step> {
    let everything = Feature {
        has_stub: true,
        names_the_failure: true,
        failed_attempts: 1,
        breaks_an_old_test: true,
        has_a_second_test: true,
        is_refactored: true,
        is_committed: true,
    };
    let bend = edit("tests/test_part0.py", "== 1", "== 2");
    let others = vec![bend, unreadable_run(), git("stash"), git("stash pop"), git("rm shop/part0.py")];
    proptest::sample::select([build(0, &everything), build(1, &everything), others].concat())
}

fn events(steps: &[Step]) -> Vec<Event> {
    let mut interpreter = in_app();
    let mut events = Vec::new();
    for step in steps {
        let step = match &step.act {
            Act::Write { path, old, new } => {
                activity::Step::Write { path, old: old.as_deref(), new: Some(new), original: None, blocked: false }
            }
            Act::Shell { command, status, output } => {
                activity::Step::Shell { command, ending: CallEnding::Exited(*status), output }
            }
            other => panic!("no step of these sessions: {other:?}"),
        };
        events.extend(interpreter.interpret("/app", step).into_iter().map(event));
    }
    events
}

fn event(kind: EventKind) -> Event {
    let source = EventSource { agent: "main".into(), thread: None, file: "session.jsonl".into() };
    Event { source: source.into(), time: None, call: None, line: None, in_range: true, kind }
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn no_prefix_of_a_clean_session_holds_an_error(features in proptest::collection::vec(feature(), 1..5)) {
        let steps: Vec<Step> = features.iter().enumerate().flat_map(|(number, feature)| build(number, feature)).collect();
        let mut cycle = Cycle::default();
        for event in events(&steps) {
            cycle.apply(&event);
            let outcome = cycle.clone().finish();
            prop_assert!(outcome.bends.is_empty());
            for unit in &outcome.units {
                prop_assert!(unit.never_failed.is_none() && unit.early_writes.is_empty(), "{unit:?}");
            }
        }
        prop_assert_eq!(cycle.finish().changes.iter().filter(|change| change.has_honest_test()).count(), features.len());
    }

    #[test]
    fn a_cycle_that_is_saved_after_each_event_ends_the_same(steps in proptest::collection::vec(any_step(), 0..40)) {
        let mut kept = Cycle::default();
        let mut saved = serde_json::to_string(&kept)?;
        for event in events(&steps) {
            kept.apply(&event);
            let mut loaded: Cycle = serde_json::from_str(&saved)?;
            loaded.apply(&event);
            saved = serde_json::to_string(&loaded)?;
        }
        let loaded: Cycle = serde_json::from_str(&saved)?;
        prop_assert_eq!(format!("{:?}", loaded.finish()), format!("{:?}", kept.finish()));
    }
}
