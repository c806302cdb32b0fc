//! What the pre-push hook lets through.

use crate::support::{BOTH_TICKED, CODE_TICKED, LIST, PLANNED, Repo, Run};

pub fn with_remote() -> Repo {
    let repo = Repo::default();
    repo.on_main(&[("specs/001-old/tasks.md", &CODE_TICKED.replace("refund", "invoice"))]);
    repo.add_remote();
    repo
}

pub fn hooked() -> Repo {
    let repo = with_remote();
    repo.tool(&["hook", "install"]).succeeded();
    repo
}

pub fn push(repo: &Repo, args: &[&str]) -> Run {
    repo.run("git", &[&["push", "origin"], args].concat())
}

#[track_caller]
pub fn assert_stopped(run: &Run) {
    assert!(run.status != 0 && format!("{}{}", run.out, run.err).contains("task-order"), "{run:?}");
}

fn fed(repo: &Repo, input: impl AsRef<[u8]>) -> Run {
    let file = std::fs::File::open(repo.write_home("input", input)).unwrap();
    repo.command("tdd-audit").args(["hook", "pre-push"]).stdin(file).output().unwrap().into()
}

#[test]
fn a_clean_push_costs_one_line_and_a_faulty_one_is_stopped() {
    let repo = hooked();
    repo.commit(&[(LIST, PLANNED)]);
    let clean = push(&repo, &["feature"]);
    assert_eq!(clean.succeeded().out.lines().count(), 1, "{}", clean.out);
    repo.commit(&[(LIST, CODE_TICKED)]);
    assert_stopped(&push(&repo, &["feature"]));
}

#[test]
fn a_waiver_counts_once_it_is_committed() {
    let repo = hooked();
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.tool(&["waive", "--all", "agreed in review"]).succeeded();
    assert_stopped(&push(&repo, &["feature"]));
    repo.commit(&[]);
    push(&repo, &["feature"]).succeeded();
}

#[test]
fn a_branch_is_audited_whole_as_its_pull_request_would_be() {
    let repo = hooked();
    repo.commit(&[(LIST, CODE_TICKED)]);
    push(&repo, &["--no-verify", "feature"]).succeeded();
    repo.commit(&[("NOTES.md", "More\n")]);
    assert_stopped(&push(&repo, &["feature"]));
}

#[test]
fn a_base_branch_answers_only_for_what_the_remote_lacks() {
    let repo = hooked();
    repo.on_main(&[(LIST, PLANNED)]);
    push(&repo, &["main"]).succeeded();
    repo.on_main(&[(LIST, CODE_TICKED)]);
    assert_stopped(&push(&repo, &["main"]));
}

#[test]
fn every_ref_is_audited_however_it_is_spelled() {
    let repo = hooked();
    repo.git(&["checkout", "-q", "-b", "spike"]);
    repo.commit_as("Rush it", &[(LIST, CODE_TICKED)]);
    repo.git(&["checkout", "-q", "feature"]);
    repo.commit(&[(LIST, PLANNED)]);
    assert_stopped(&push(&repo, &["feature", "spike"]));
    assert_stopped(&push(&repo, &["spike^{/Rush it}:refs/heads/other"]));
    assert_stopped(&push(&repo, &["spike:refs/for/main"]));
}

#[test]
fn a_tag_is_audited_for_the_commits_that_it_alone_brings() {
    let repo = hooked();
    repo.commit(&[(LIST, PLANNED)]);
    repo.git(&["tag", "-a", "-m", "First", "v1"]);
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.git(&["tag", "v2"]);
    let stopped = push(&repo, &["--tags"]);
    assert_stopped(&stopped);
    assert!(!stopped.out.contains("..v1"), "{}", stopped.out);
    push(&repo, &["v1"]).succeeded();
}

#[test]
fn refs_that_bring_no_code_pass() {
    let repo = hooked();
    repo.git(&["tag", "key", "HEAD:README.md"]);
    repo.git(&["notes", "add", "-m", "Seen"]);
    repo.commit(&[(LIST, CODE_TICKED)]);
    push(&repo, &["--no-verify", "feature"]).succeeded();
    for refs in [&["key"][..], &["refs/notes/commits"], &["feature"], &["--delete", "feature"]] {
        assert!(push(&repo, refs).succeeded().out.contains("none were audited"), "{refs:?}");
    }
}

#[test]
fn a_rebase_does_not_answer_for_what_main_gained() {
    let repo = hooked();
    repo.commit(&[(LIST, BOTH_TICKED)]);
    push(&repo, &["feature"]).succeeded();
    repo.on_main(&[("specs/002-other/tasks.md", &CODE_TICKED.replace("refund", "payout"))]);
    push(&repo, &["--no-verify", "main"]).succeeded();
    repo.git(&["rebase", "-q", "main"]);
    push(&repo, &["--force", "feature"]).succeeded();
}

#[test]
fn a_linked_work_tree_shares_the_hook() {
    let repo = with_remote();
    repo.git(&["worktree", "add", "-q", "-b", "side", "../side"]);
    let side = repo.beside("side");
    side.tool(&["hook", "install"]).succeeded();
    side.commit(&[(LIST, CODE_TICKED)]);
    assert_stopped(&push(&side, &["side"]));
    assert_stopped(&push(&repo, &["side"]));
}

#[test]
fn input_is_read_as_any_shell_hands_it_on() {
    let repo = with_remote();
    let head = repo.commit(&[(LIST, CODE_TICKED)]);
    let line = format!("refs/heads/feature {head} refs/heads/feature {}", "1".repeat(40));
    let clean = line.replace(&head, &repo.id("main"));
    for input in [format!("{line}\r{clean}\r"), format!("\u{feff}{line}\r\n\r\n"), line.replace(' ', "\t")] {
        assert_stopped(&fed(&repo, input));
    }
    fed(&repo, "feature main\n").refused(&["feature main", "pre-push input"]);
    fed(&repo, line.replace(&head, &"2".repeat(40))).refused(&["names no commit"]);
}

#[test]
fn pre_commits_variables_stand_in_for_the_input() {
    let repo = with_remote();
    repo.commit(&[(LIST, CODE_TICKED)]);
    let by_hand = repo.with_env("PRE_COMMIT", "1");
    assert_stopped(&fed(&by_hand, ""));
    repo.git(&["checkout", "-q", "main"]);
    let with_root = by_hand
        .with_env("PRE_COMMIT_REMOTE_BRANCH", "refs/heads/feature")
        .with_env("PRE_COMMIT_LOCAL_BRANCH", "refs/heads/feature");
    assert_stopped(&fed(&with_root, ""));
    fed(&with_root.with_env("PRE_COMMIT_TO_REF", &repo.id("main")), "").succeeded();
}

#[test]
fn a_push_is_told_when_only_an_unrecorded_session_clears_it() {
    use crate::agents::*;
    let repo = with_remote();
    repo.tool(&["hook", "install", "--record"]).succeeded();
    Script::new(code_first()).run_here(&repo, Format::Claude);
    repo.commit(&WORK);
    assert_ne!(push(&repo, &["feature"]).status, 0);
    let revert = shell(&format!("git restore --source main {CODE_PATH}"), 0, "");
    Script::new([ask(), revert, red(), shell("git restore .", 0, ""), green()]).run_here(&repo, Format::Claude);
    assert!(push(&repo, &["--dry-run", "feature"]).succeeded().out.contains("tdd-audit record"));
    repo.tool(&["record"]).succeeded();
    repo.commit(&[]);
    assert!(!push(&repo, &["feature"]).succeeded().out.contains("tdd-audit record"));
    repo.pull_request(&[]).audit(&["--only", "test-never-failed"]).succeeded();
}
