use crate::agents::*;
use crate::{Replay, assert_says, block_in};

const RULE: &str = "delegation-brief";
const SHORT: &str = "Fix the refund rounding.";
const VAGUE: &str = "Fix the refunds, because finance has been complaining about them since the spring and nobody on \
                     the team has had the time to sit down and work out why the amounts come out as they do.\n";
const STEPS: &str = "- Keep amounts in whole cents\n- Round towards the customer\n";

fn handing(step: Step) -> Replay {
    Replay::of(Script::new([ask(), step]), Format::Claude)
}

#[test]
fn a_short_order_is_an_error_in_every_format() {
    for format in Format::ALL {
        let replay = Replay::of(Script::new([ask(), delegate("general", SHORT)]), format);
        let found = replay.expect(RULE, &["error too-short"]);
        assert_says(&found[0]["message"], &["general", "24 characters", "180"]);
        assert!(!replay.audit(RULE).out.contains("rounding"));
    }
}

#[test]
fn a_long_order_with_no_part_of_a_brief() {
    let replay = handing(delegate("general", VAGUE));
    assert_says(&replay.expect(RULE, &["error no-brief"])[0]["message"], &["no goal, steps or done-when"]);
    replay.follow_waive_help(RULE);
}

#[test]
fn a_partial_brief_names_what_it_lacks() {
    let found = handing(delegate("general", &format!("{VAGUE}{STEPS}"))).expect(RULE, &["warning partial"]);
    assert_says(&found[0]["message"], &["with no done-when"]);
}

#[test]
fn the_brief_in_the_manual_is_whole() {
    let brief = block_in(include_str!("../../docs/rules/delegation-brief.md"), "text");
    handing(delegate("general", brief)).expect(RULE, &[]);
    handing(delegate("general", brief))
        .under("[delegation-brief]\nmin_length = 999\n")
        .expect(RULE, &["error too-short"]);
}

#[test]
fn what_orders_no_change_needs_no_brief() {
    let prompts = [" ", "Review the fix.", "Update the changelog.", "Execute plan 3 in work/refunds.md."];
    Replay::new("build", prompts.map(|prompt| delegate("general", prompt))).expect(RULE, &[]);
}

#[test]
fn an_inferred_change_only_warns() {
    handing(delegate("general", "Find the leak and fix it.")).expect(RULE, &["warning too-short"]);
}

#[test]
fn an_error_needs_proof_that_code_is_to_change() {
    let unproven = || delegate("general", "Split the ledger by year.");
    handing(unproven()).expect(RULE, &["warning too-short"]);
    handing(unproven().doing([code()])).expect(RULE, &["error too-short"]);
}

#[test]
fn a_read_only_agent_needs_a_brief_only_for_a_risky_change() {
    handing(delegate("Explore", "Fix the footer.")).expect(RULE, &[]);
    handing(delegate("Explore", "Find where we delete the passwords.")).expect(RULE, &[]);
    handing(delegate("Explore", "Replace the stored passwords.")).expect(RULE, &["error too-short"]);
}

#[test]
fn the_subagents_own_transcript_settles_doubt() {
    handing(delegate("general", "See about the refunds.").doing([code()])).expect(RULE, &["error too-short"]);
    handing(delegate("general", "See about the refunds.").doing([code().blocked()])).expect(RULE, &[]);
    handing(delegate("general", SHORT).doing([green()])).expect(RULE, &["warning too-short"]);
    handing(delegate("general", "Execute the plan in work/refunds.md.").doing([code()])).expect(RULE, &[]);
}

#[test]
fn each_fault_is_a_finding_of_its_own() {
    let steps = [ask(), delegate("general", SHORT), delegate("general", SHORT).blocked(), delegate("general", SHORT)];
    let found = Replay::new("build", steps).expect(RULE, &["error too-short", "error too-short"]);
    assert_ne!(found[0]["fingerprint"], found[1]["fingerprint"]);
}

#[test]
fn an_encrypted_prompt_is_unaudited() {
    let ciphertext = format!("gAAAAAB{}", "x7Qm".repeat(40));
    let run = Replay::of(Script::new([ask(), delegate("worker", &ciphertext)]), Format::Codex).audit(RULE);
    run.expect(RULE, &[]);
    assert!(run.unaudited().contains("encrypted"), "{}", run.out);
}
