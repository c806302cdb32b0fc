use crate::agents::*;
use crate::{Replay, assert_says, block_in};

const RULE: &str = "delegation-competency";
const VISUAL: &str = "Tidy up the CSS of the refund form.";

fn routed(step: Step) -> Replay {
    Replay::new("Paul", [ask(), step])
}

#[track_caller]
fn each_is(wanted: &[&str], prompts: &[&str]) {
    let replay = Replay::new("Paul", prompts.iter().map(|prompt| delegate_by_category("quick", prompt)));
    replay.expect(RULE, &wanted.repeat(prompts.len()));
}

#[test]
fn visual_work_belongs_to_the_designer() {
    let replay = routed(delegate_by_category("writing", VISUAL));
    let found = replay.expect(RULE, &["error"]);
    assert_says(&found[0]["message"], &["Paul", "Visual/UI", "document-writer", "frontend-ui-ux-engineer"]);
    replay.follow_waive_help(RULE);
    routed(delegate_by_category("visual-engineering", VISUAL)).expect(RULE, &[]);
}

#[test]
fn what_is_surely_visual() {
    each_is(&["error"], &["Add animations.", "Fix the borders. Also the padding.", "Change the color of the header."]);
}

#[test]
fn what_may_be_visual() {
    each_is(
        &["warning"],
        &["Fix the profit margin.", "Fix the state transition. Log the request header.", "Explain the UI's state."],
    );
}

#[test]
fn what_is_not() {
    each_is(
        &[],
        &[
            "Rebuild the squid tuxedo guide.",
            "Fix the ledger. Do not touch the CSS.",
            "Fix the ledger.\nMUST NOT DO:\n- Restyle the UI",
            "Background:\nThe ledger leaks. Fix it.\n```\nimport ui\n```",
        ],
    );
}

#[test]
fn who_may_take_any_topic_and_who_may_send_it_anywhere() {
    let takers = ["Joshua (Test Runner)", "security-auditor", "explore"];
    Replay::new("Paul", takers.map(|agent| delegate(agent, VISUAL))).expect(RULE, &[]);
    for caller in ["Sisyphus", "build"] {
        Replay::new(caller, [ask(), delegate("ultrabrain", VISUAL)]).expect(RULE, &[]);
    }
    routed(delegate("ultrabrain", VISUAL).blocked()).expect(RULE, &[]);
}

#[test]
fn an_unknown_category_is_unaudited_until_the_policy_maps_it() {
    let replay = routed(delegate_by_category("polish", VISUAL));
    assert!(replay.audit(RULE).succeeded().unaudited().contains("Unknown category: polish"));
    replay.under("[agents.categories]\npolish = 'intern'\n").expect(RULE, &["error"]);
}

#[test]
fn the_topic_in_the_manual_adds_to_the_built_in_one() {
    let policy = block_in(include_str!("../../docs/rules/delegation-competency.md"), "toml");
    let steps = [
        delegate("ultrabrain", "Add a SQL migration."),
        delegate("ultrabrain", VISUAL),
        delegate("platform-engineer", "Add a SQL migration."),
        delegate("dba", "Add a SQL migration for the UI's settings."),
    ];
    let found = Replay::new("Paul", steps).under(policy).expect(RULE, &["error", "error"]);
    assert_says(&found.into(), &["Database work (migration and sql) to ultrabrain, not to dba", "Visual/UI"]);
}
