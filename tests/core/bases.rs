//! Finding the base branch, and saying so when there is none.

use serde_json::json;

use crate::support::Repo;

const FEE: &str = "def fee(n):\n    return n\n";
const FEE_TEST: &str = "import pytest\nfrom fee import fee\n\n\ndef test_fee():\n    assert fee(1) == 1\n";
const SKIPPED: &[&str] = &["test-weakened error skipped"];

/// A repository whose first branch has this name, and holds a function with its test.
fn starting_on(base: &str) -> Repo {
    let repo = Repo::init(&[]);
    repo.git(&["symbolic-ref", "HEAD", &format!("refs/heads/{base}")]);
    repo.commit(&[("fee.py", FEE), ("test_fee.py", FEE_TEST)]);
    repo
}

fn skip_the_test(repo: &Repo) {
    let test = FEE_TEST.replace("def ", "@pytest.mark.skip\ndef ");
    repo.commit(&[("fee.py", &FEE.replace("n\n", "n + 1\n")), ("test_fee.py", &test)]);
}

/// `feature` is checked out, and skips a test of `base`.
fn branched_from(base: &str) -> Repo {
    let repo = starting_on(base);
    repo.git(&["checkout", "-q", "-b", "feature"]);
    skip_the_test(&repo);
    repo
}

/// The remote gets no `HEAD`, as with any remote that was not cloned.
fn publish(repo: &Repo, branches: &[&str]) {
    repo.git(&["init", "-q", "--bare", "-b", "unborn", "../remote.git"]);
    repo.git(&["remote", "add", "origin", "../remote.git"]);
    repo.git(&[&["push", "-q", "-u", "origin"], branches].concat());
}

fn forget_reflogs(repo: &Repo) {
    std::fs::remove_dir_all(repo.path.join(".git/logs")).unwrap();
}

/// Another person's branch, which starts from `base`.
fn add_rival(repo: &Repo, base: &str) {
    let commit = repo.git(&["commit-tree", &format!("{base}^{{tree}}"), "-p", base, "-m", "Other work"]);
    repo.git(&["branch", "rival", &commit]);
}

#[track_caller]
fn expect_range(repo: &Repo, name: &str, commits: u64) {
    let run = repo.audit(&[]);
    let report = run.json();
    assert_eq!((&report["range"]["name"], &report["range"]["commits"]), (&json!(name), &json!(commits)));
    assert_eq!(report["notices"], json!([]));
    run.expect("test-weakened", SKIPPED);
}

#[track_caller]
fn expect_no_base(repo: &Repo) {
    let report = repo.audit(&[]).json();
    assert_eq!(report["range"]["base"], json!(null), "{}", report["range"]);
}

#[test]
fn a_usual_name_is_a_base_with_or_without_a_remote() {
    for base in ["develop", "trunk", "dev"] {
        let repo = branched_from(base);
        add_rival(&repo, base);
        forget_reflogs(&repo);
        expect_range(&repo, &format!("{base}..feature"), 1);
        publish(&repo, &[base, "feature", "rival"]);
        expect_range(&repo, &format!("origin/{base}..feature"), 1);
    }
}

#[test]
fn so_is_the_name_that_git_gives_a_first_branch() {
    let repo = branched_from("stable");
    add_rival(&repo, "stable");
    forget_reflogs(&repo);
    expect_no_base(&repo);
    repo.git(&["config", "--global", "init.defaultBranch", "stable"]);
    expect_range(&repo, "stable..feature", 1);
}

#[test]
fn the_reflog_leads_through_stacked_branches_to_the_base() {
    let repo = starting_on("stable");
    add_rival(&repo, "stable");
    forget_reflogs(&repo);
    repo.git(&["checkout", "-q", "-b", "first"]);
    skip_the_test(&repo);
    repo.git(&["branch", "second"]);
    repo.git(&["checkout", "-q", "second"]);
    repo.commit(&[("NOTES.md", "More\n")]);
    repo.git(&["branch", "-m", "feature"]);
    expect_range(&repo, "stable..feature", 2);
}

#[test]
fn the_first_branch_is_the_base_under_a_new_name_too() {
    let repo = branched_from("main");
    repo.git(&["branch", "-m", "main", "stable"]);
    add_rival(&repo, "stable");
    expect_range(&repo, "stable..feature", 1);
}

#[test]
fn on_the_first_branch_what_is_not_pushed_is_audited() {
    let repo = starting_on("stable");
    add_rival(&repo, "stable");
    publish(&repo, &["stable", "rival"]);
    skip_the_test(&repo);
    expect_range(&repo, "origin/stable..stable", 1);
}

#[test]
fn an_upstream_of_another_name_is_the_base() {
    let repo = branched_from("stable");
    add_rival(&repo, "stable");
    publish(&repo, &["stable", "rival"]);
    repo.git(&["branch", "-q", "--set-upstream-to", "origin/stable"]);
    forget_reflogs(&repo);
    expect_range(&repo, "origin/stable..feature", 1);
}

#[test]
fn the_only_other_branch_is_the_base_in_a_job_that_names_none() {
    let repo = branched_from("stable");
    publish(&repo, &["stable", "feature"]);
    repo.git(&["checkout", "-q", "--detach"]);
    repo.git(&["branch", "-q", "-D", "stable", "feature"]);
    forget_reflogs(&repo);
    expect_range(&repo.with_env("CI", "true"), "origin/stable..HEAD", 1);
}

#[test]
fn a_copy_of_the_branch_is_never_its_base() {
    for pushed_as in ["feature", "feature:mine/feature", "feature:dev"] {
        let repo = branched_from("stable");
        publish(&repo, &[pushed_as]);
        repo.git(&["branch", "backup"]);
        repo.commit(&[("NOTES.md", "More\n")]);
        expect_range(&repo, "stable..feature", 2);
        repo.git(&["branch", "-q", "-D", "stable"]);
        expect_no_base(&repo);
    }
}

#[test]
fn a_feature_branch_may_have_a_usual_name() {
    let repo = branched_from("stable");
    repo.git(&["branch", "-m", "dev"]);
    publish(&repo, &["stable", "dev"]);
    expect_range(&repo, "origin/stable..dev", 1);
}

#[test]
fn a_branch_with_another_history_is_no_base() {
    let repo = branched_from("stable");
    repo.git(&["checkout", "-q", "--orphan", "pages"]);
    repo.commit_as("Publish", &[]);
    repo.git(&["checkout", "-q", "feature"]);
    forget_reflogs(&repo);
    expect_range(&repo, "stable..feature", 1);
}

#[test]
fn what_is_staged_on_a_new_branch_has_a_base() {
    let repo = starting_on("stable");
    repo.git(&["checkout", "-q", "-b", "feature"]);
    skip_the_test(&repo);
    repo.git(&["reset", "-q", "--soft", "stable"]);
    repo.audit(&["--staged"]).expect("test-weakened", SKIPPED);
}

#[test]
fn beside_main_a_feature_does_not_answer_for_develop() {
    let repo = Repo::default();
    repo.git(&["branch", "-m", "develop"]);
    repo.commit(&[("fee.py", FEE), ("test_fee.py", FEE_TEST)]);
    repo.add_remote();
    repo.git(&["push", "-q", "origin", "develop"]);
    assert_eq!(repo.audit(&[]).json()["range"]["name"], "origin/main..develop");
    repo.git(&["checkout", "-q", "-b", "feature"]);
    skip_the_test(&repo);
    expect_range(&repo, "origin/main..feature", 1);
    let push = json!({ "ref": "refs/heads/feature", "before": "0".repeat(40), "after": repo.id("feature") });
    expect_range(&repo.on_github("push", push), "origin/main..feature", 1);
}

#[test]
fn a_trial_merge_into_dev_does_not_hide_a_feature() {
    let repo = branched_from("main");
    repo.git(&["checkout", "-q", "-b", "dev", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "--no-edit", "feature"]);
    repo.git(&["checkout", "-q", "feature"]);
    expect_range(&repo, "main..feature", 1);
}

/// Merges `feature` into a new branch `dev`, goes back, and commits once more.
fn try_on_dev(repo: &Repo, start: &str, merge_flag: &str) {
    repo.git(&["checkout", "-q", "-b", "dev", start]);
    repo.git(&["merge", "-q", merge_flag, "--no-edit", "feature"]);
    repo.commit(&[("TRIAL.md", "On trial\n")]);
    repo.git(&["checkout", "-q", "feature"]);
    repo.commit(&[("NOTES.md", "More\n")]);
}

#[test]
fn nor_does_it_once_the_feature_has_moved_on() {
    for merge_flag in ["--no-ff", "--ff-only"] {
        let repo = branched_from("main");
        try_on_dev(&repo, "main", merge_flag);
        expect_range(&repo, "main..feature", 2);
        publish(&repo, &["main", "dev"]);
        expect_range(&repo, "origin/main..feature", 2);
    }
}

#[test]
fn nor_when_dev_is_taken_for_the_default_branch() {
    let repo = branched_from("stable");
    try_on_dev(&repo, "stable", "--no-ff");
    expect_range(&repo, "dev..feature", 2);
}

#[test]
fn a_trial_merge_is_seen_without_reflogs_and_after_dev_is_merged_back() {
    let repo = branched_from("main");
    try_on_dev(&repo, "main", "--no-ff");
    forget_reflogs(&repo);
    expect_range(&repo, "main..feature", 2);
    repo.git(&["merge", "-q", "--no-edit", "dev"]);
    repo.audit(&[]).expect("test-weakened", SKIPPED);
}

#[test]
fn a_trial_of_a_rebased_feature_hides_none_of_its_commits() {
    let repo = branched_from("main");
    repo.commit(&[("PLAN.md", "Plan\n")]);
    repo.on_main(&[("OTHER.md", "Other work\n")]);
    repo.git(&["checkout", "-q", "feature"]);
    repo.git(&["rebase", "-q", "main"]);
    try_on_dev(&repo, "main", "--ff-only");
    expect_range(&repo, "main..feature", 3);
}

/// `base` is checked out. It has the function and its test, which `master` is too old to have.
fn ahead_of_a_stale_master(base: &str) -> Repo {
    let repo = Repo::init(&[]);
    repo.git(&["symbolic-ref", "HEAD", &format!("refs/heads/{base}")]);
    repo.commit(&[("README.md", "# Shop\n")]);
    repo.git(&["branch", "master"]);
    repo.commit(&[("fee.py", FEE), ("test_fee.py", FEE_TEST)]);
    repo
}

#[test]
fn a_stale_master_does_not_beat_the_real_base() {
    for base in ["next", "trunk", "develop"] {
        let repo = ahead_of_a_stale_master(base);
        repo.git(&["checkout", "-q", "-b", "feature"]);
        skip_the_test(&repo);
        expect_range(&repo, "master..feature", 1);
    }
}

#[test]
fn on_a_long_lived_branch_what_is_not_pushed_is_audited_by_hand_and_by_the_hook() {
    for base in ["next", "develop", "dev"] {
        let repo = ahead_of_a_stale_master(base);
        publish(&repo, &[base, "master"]);
        skip_the_test(&repo);
        expect_range(&repo, &format!("origin/{base}..{base}"), 1);
        repo.tool(&["hook", "install"]).succeeded();
        let push = repo.run("git", &["push", "origin", base]);
        assert!(push.status != 0 && push.out.contains("test-weakened"), "{push:?}");
    }
}

#[test]
fn a_feature_named_dev_still_answers_for_what_it_pushed() {
    let repo = branched_from("main");
    repo.git(&["branch", "-m", "dev"]);
    publish(&repo, &["main", "dev"]);
    repo.commit(&[("NOTES.md", "More\n")]);
    expect_range(&repo, "origin/main..dev", 2);
}

#[test]
fn the_hook_finds_the_base_of_the_branch_that_is_pushed() {
    let repo = branched_from("stable");
    publish(&repo, &["stable", "feature"]);
    repo.commit(&[("NOTES.md", "More\n")]);
    repo.git(&["checkout", "-q", "stable"]);
    repo.tool(&["hook", "install"]).succeeded();
    let push = repo.run("git", &["push", "origin", "feature"]);
    assert!(push.status != 0 && push.out.contains("test-weakened"), "{push:?}");
}

#[test]
fn a_base_whose_commit_is_lost_is_refused() {
    let repo = branched_from("main");
    repo.write(".git/refs/heads/main", "1".repeat(40));
    repo.audit(&[]).refused(&["main", "git fetch"]);
}

/// A skipped test, on the only branch there is.
fn with_no_base() -> Repo {
    let repo = branched_from("stable");
    repo.git(&["branch", "-q", "-D", "stable"]);
    repo
}

#[test]
fn every_format_names_the_rules_that_lack_a_base() {
    let repo = with_no_base();
    for format in ["human", "json", "sarif", "markdown", "github", "junit", "html"] {
        let run = repo.tool(&["--format", format]);
        let report = run.succeeded().out.replace('\\', "");
        assert!(report.contains("no base to compare with, so test-weakened, test-hollow,"), "{format}: {report}");
        assert!(report.contains("Name one"), "{format}: {report}");
    }
}

#[test]
fn so_does_the_hook() {
    let repo = with_no_base();
    repo.tool(&["hook", "install"]).succeeded();
    repo.git(&["init", "-q", "--bare", "../remote.git"]);
    let push = repo.run("git", &["push", "../remote.git", "feature"]);
    assert!(push.succeeded().out.contains("code-rigged did not run"), "{push:?}");
}

#[test]
fn a_whole_history_that_was_asked_for_says_it_briefly_and_only_of_running_rules() {
    let repo = branched_from("main");
    let notices = |args: &[&str]| repo.audit(args).json()["notices"].clone();
    let each = "To audit each change against the one before, run `tdd-audit --each`.";
    assert_eq!(
        notices(&["--all", "--skip", "change-untested,test-hollow,gate-weakened,code-rigged"]),
        json!([format!("There is no base to compare with, so test-weakened did not run. {each}")])
    );
    assert_eq!(
        notices(&["--all", "--only", "change-untested"]),
        json!([format!(
            "There is no base to compare with, so change-untested checked only the order of commits. {each}"
        )])
    );
    assert_eq!(notices(&["--all", "--only", "task-order"]), json!([]));
}

#[test]
fn proof_and_coverage_are_refused_with_no_base() {
    let repo = with_no_base();
    let report = repo.write_home("lcov.info", "SF:fee.py\nDA:2,0\nend_of_record\n");
    repo.audit(&["--prove"]).refused(&["--prove", "base", "help:", "bases"]);
    repo.audit(&["--coverage", &report]).refused(&["--coverage", "base", "help:"]);
    repo.audit(&["--all", "--coverage", &report]).refused(&["base", "in place of --all"]);
    repo.audit(&["HEAD~1", "--coverage", &report]).expect("coverage", &["coverage error"]);
}
