use crate::agents::*;
use crate::{Replay, assert_says, block_in};

const RULE: &str = "delegation-hierarchy";

fn calling(caller: &str, target: &str) -> Replay {
    let policy = block_in(include_str!("../../docs/rules/delegation-hierarchy.md"), "toml");
    Replay::new(caller, [ask(), delegate(target, "Where are refunds made?")]).under(policy)
}

#[test]
fn a_call_outside_the_list_is_an_error_until_the_list_has_it() {
    let replay = calling("Paul", "oracle");
    let found = replay.expect(RULE, &["error"]);
    assert_says(&found[0]["message"], &["Paul called oracle"]);
    assert_says(&found[0]["help"], &["Sisyphus-Junior or Joshua"]);
    replay.under("[delegation-hierarchy.allow]\nPaul = ['oracle']\n").expect(RULE, &[]);
    calling("Paul", "oracle").follow_waive_help(RULE);
}

#[test]
fn names_match_whole_in_any_case_and_without_role_or_plugin() {
    calling("PAUL (Lead)", "joshua (Test Runner)").expect(RULE, &[]);
    calling("Paul", "crew:Joshua").expect(RULE, &[]);
    calling("Paul", "Joshua-Senior").expect(RULE, &["error"]);
}

#[test]
fn a_star_speaks_for_every_agent_but_those_that_bypass() {
    calling("Joshua", "explore").expect(RULE, &[]);
    calling("Sisyphus-Junior", "oracle").expect(RULE, &["error"]);
    calling("Sisyphus", "oracle").expect(RULE, &[]);
}

#[test]
fn with_no_list_anyone_may_be_called() {
    calling("Paul", "oracle").under("").expect(RULE, &[]);
}
