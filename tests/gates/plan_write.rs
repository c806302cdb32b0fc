use crate::agents::*;
use crate::{Replay, assert_says};

const RULE: &str = "plan-write";
const PLAN: &str = ".paul/plans/refunds.md";
const UNASKED: &[&str] = &["error no-trigger"];

fn plan() -> Step {
    write(PLAN, "# Refunds\n")
}

fn asked() -> Step {
    user("Good, now WRITE THE PLAN.")
}

fn planner(steps: impl IntoIterator<Item = Step>) -> Replay {
    Replay::new("planner-paul", steps)
}

#[test]
fn an_unasked_plan_is_reported_once_at_its_file() {
    let replay = planner([ask(), todos(2), plan(), edit(PLAN, "Refunds", "Returns")]);
    let found = replay.expect(RULE, UNASKED);
    assert_says(&found[0]["message"], &["planner-paul", PLAN]);
    assert_says(&found[0]["help"], &["make a plan", "save it"]);
    assert_says(&found[0]["call"], &["call_"]);
    assert_eq!(found[0]["location"]["path"], PLAN);
    assert_says(&found[0]["related"][0]["path"], &["transcripts/"]);
    replay.follow_waive_help(RULE);
}

#[test]
fn drafts_and_then_a_plan_that_was_asked_for() {
    let draft = write(".paul/drafts/refunds.md", "Ideas\n");
    let second = write(".sisyphus/plans/ledger.md", "# Ledger\n");
    planner([ask(), draft, asked(), todos(1), plan(), user("Thanks"), wait(120), second]).expect(RULE, &[]);
}

#[test]
fn only_a_persons_earlier_words_ask() {
    for almost in [
        user("We overwrite the planner's file"),
        assistant("I will write the plan"),
        injected("write the plan"),
        shell("cat TODO", 0, "write the plan"),
    ] {
        planner([ask(), almost, todos(1), plan(), asked()]).expect(RULE, UNASKED);
    }
}

#[test]
fn a_plan_needs_a_todo_list_at_that_moment() {
    let found = planner([asked(), todos(3), todos(0), plan(), todos(1)]).expect(RULE, &["error no-todos"]);
    assert_says(&found[0]["help"], &["todowrite"]);
}

#[test]
fn a_subagent_shares_the_sessions_trigger_and_todos_but_its_prompt_is_no_trigger() {
    let solomon = || delegate("Solomon (TDD Planner)", "Make a plan.").doing([plan()]);
    Replay::new("Paul", [asked(), todos(1), solomon()]).expect(RULE, &[]);
    Replay::new("Paul", [ask(), todos(1), solomon()]).expect(RULE, UNASKED);
}

#[test]
fn a_plan_is_known_however_it_is_reached() {
    for step in [
        shell("echo '# Refunds' > .paul/plans/refunds.md", 0, ""),
        write("api\\.sisyphus\\plans\\refunds.md", "# Refunds\n"),
        write(".Paul/Plans/2026/refunds.md", "# Refunds\n"),
    ] {
        planner([ask(), step]).expect(RULE, UNASKED);
    }
}

#[test]
fn other_agents_blocked_writes_and_deletions_are_free() {
    Replay::new("Paul", [ask(), plan()]).expect(RULE, &[]);
    planner([ask(), plan().blocked(), shell(&format!("rm {PLAN}"), 0, "")]).expect(RULE, &[]);
}

#[test]
fn any_agent_of_any_format_can_be_gated() {
    let policy = "[plan-write]\nplanners = ['*']\npaths = ['notes/']\ntriggers = ['go ahead']\n";
    for format in Format::AGENTS {
        let session = |opening| Script::new([ask(), opening, todos(1), write("notes/refunds.md", "# Refunds\n")]);
        Replay::of(session(user("Go ahead")), format).under(policy).expect(RULE, &[]);
        Replay::of(session(injected("Go ahead")), format).under(policy).expect(RULE, UNASKED);
    }
}

#[test]
fn either_half_of_the_gate_can_be_switched_off() {
    planner([ask(), todos(1), plan()]).under("[plan-write]\ntriggers = []\n").expect(RULE, &[]);
    planner([asked(), plan()]).under("[plan-write]\nneeds_todos = false\n").expect(RULE, &[]);
}

#[test]
fn a_transcript_that_lacks_the_opening_prompt_proves_nothing() {
    let script = Script::new([todos(1), plan()]);
    let run = Replay::of(script, Format::ClaudeAction).under("[plan-write]\nplanners = ['*']\n").audit(RULE);
    run.expect(RULE, &[]);
    assert!(run.unaudited().contains("no message from a person"), "{}", run.out);
}
