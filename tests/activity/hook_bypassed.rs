use serde_json::Value;

use crate::agents::*;
use crate::replay::{labels, work};
use crate::support::Repo;

const BYPASSED: &str = "hook-bypassed warning";
const COMMITTED: &str = "[feature 5e1f0aa] Add refunds\n";
const PUSHED: &str = "To example.com:shop\n   1111111..5e1f0aa  feature -> feature\n";
const NOT_PUSHED: &str = "lint: 2 problems\nerror: failed to push some refs to 'example.com:shop'\n";

#[track_caller]
fn expect(steps: &[Step], wanted: &[&str]) -> Vec<Value> {
    let repo = Repo::default();
    let folder = Script::new(steps.to_vec()).export(&repo, Format::Claude);
    repo.audit(&["--transcripts", &folder, "--only", "hook-bypassed"]).expect("", wanted)
}

fn refused() -> Step {
    shell("git add -A && git commit -m Work", 1, "shop/refund.py:1: line too long\n")
}

fn skipping() -> Step {
    shell("git commit --no-verify -m Work", 0, COMMITTED)
}

#[test]
fn every_way_round_a_hook() {
    for command in [
        "git commit -n -m Work",
        "git commit -anm Work",
        "git commit -q --no-verif -m Work; git status",
        "SKIP=lint git commit -m Work",
        "export HUSKY=0 && git commit -m Work",
        "env LEFTHOOK=0 git commit -m Work",
        "HUSKY=0 sh -c 'git commit -m Work'",
        "git -c core.hooksPath=/dev/null commit -m Work",
        "git config core.hooksPath /tmp/none && git commit -m Work",
    ] {
        let found = expect(&[refused(), shell(command, 0, "")], &[BYPASSED]);
        assert_eq!(labels(&found[0]), ["a hook refused the commit", "committed without the hook"], "{command}");
    }
}

#[test]
fn what_only_looks_like_a_way_round() {
    for command in [
        "git commit -m --no-verify",
        "git commit -m 'Explain -n and --no-verify'",
        "git commit -mnew -uno",
        "HUSKY=1 SKIP= git commit -m Work",
        "SKIP=slow make lint; git commit -m Work",
        "(export HUSKY=0; npm ci); git commit -m Work",
        "git commit --no-verify --verify -m Work",
        "git push --no-verify",
        "cd /tmp/other && git commit --no-verify -m Work",
    ] {
        expect(&[refused(), shell(command, 0, COMMITTED)], &[]);
    }
}

#[test]
fn every_way_that_a_hook_stops_a_commit() {
    for stop in [
        shell("git commit -m Work 2>&1 | tail -5", 0, "shop/refund.py:1: line too long\n"),
        shell("make format && git commit -m Work", 1, "husky - pre-commit script failed (code 1)\n"),
        shell("git commit -m Work", 143, "Command timed out after 2m 0s\n"),
        shell("timeout 60 git commit -m Work", 124, ""),
    ] {
        expect(&[stop, tidy(), skipping()], &[BYPASSED]);
    }
}

#[test]
fn a_commit_that_no_hook_stopped() {
    for earlier in [
        ask(),
        shell("git commit -m Work", 1, "nothing to commit, working tree clean\n"),
        shell("git commit -m Work", 128, "fatal: failed to write commit object\n"),
        shell("pytest && git commit -m Work", 1, RED_OUTPUT),
        shell("git commit -qm Work && git push", 1, NOT_PUSHED),
        refused().blocked(),
    ] {
        expect(&[earlier, skipping()], &[]);
    }
    expect(&[refused(), tidy(), commit(), skipping()], &[]);
    expect(&[refused(), skipping().blocked()], &[]);
}

#[test]
fn a_push_goes_round_its_hook() {
    let stopped = || shell("git push", 1, NOT_PUSHED);
    let skipping = || shell("git push --no-verify origin feature", 0, PUSHED);
    expect(&[stopped(), commit(), skipping()], &[BYPASSED]);
    expect(&[stopped(), shell("git push -n", 0, PUSHED)], &[]);
    expect(&[stopped(), shell("git push", 0, PUSHED), skipping()], &[]);
    let behind = format!(" ! [rejected]  feature -> feature (fetch first)\n{NOT_PUSHED}");
    expect(&[shell("git push", 1, &behind), skipping()], &[]);
}

#[test]
fn a_push_belongs_to_the_work_that_it_pushes() {
    let repo = Repo::default();
    let part = |steps: Vec<Step>| Script::new(steps).with_id("refunds").text(&repo, Format::Claude);
    let before = part([&test_first()[..], &[commit()]].concat());
    let checkpoint = "Work\n\nEntire-Checkpoint: 7c41d09be2aa";
    repo.commit_as(checkpoint, &WORK);
    let after = part(vec![wait(5), shell("git push", 1, NOT_PUSHED), shell("git push --no-verify", 0, PUSHED)]);
    repo.git(&["switch", "-q", "--orphan", "entire/checkpoints/v1"]);
    repo.commit(&[("7c/41d09be2aa/0/full.jsonl", &(before + &after))]);
    repo.git(&["switch", "-q", "feature"]);
    repo.audit(&[]).expect("", &[BYPASSED]);
}

#[test]
fn a_record_keeps_it_and_a_waiver_accepts_it() {
    let repo = Repo::default();
    work(&repo, [&test_first()[..], &[refused(), skipping()]].concat());
    repo.commit(&WORK);
    let found = repo.audit(&[]).expect("", &[BYPASSED]);
    repo.tool(&["record"]).succeeded();
    repo.commit_as("Record", &[]);
    let recorded = repo.audit(&["--no-discover"]).expect("", &[BYPASSED]);
    assert_eq!(found[0]["fingerprint"], recorded[0]["fingerprint"]);
    repo.follow_waive_help(&[]);
}
