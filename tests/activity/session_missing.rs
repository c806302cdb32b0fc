use crate::agents::*;
use crate::replay::work;
use crate::support::Repo;

const RULE: &str = "session-missing";

fn under(policy: &str) -> Repo {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", policy), ("shop/old.py", "RATE = 1\n")]);
    repo
}

#[test]
fn the_policy_turns_it_on() {
    for (policy, wanted) in [
        ("", &[][..]),
        ("preset = 'strict'", &["session-missing error"]),
        ("[rules]\nsession-missing = 'warning'", &["session-missing warning"]),
    ] {
        let repo = under(policy);
        repo.commit(&WORK);
        repo.audit(&[]).expect(RULE, wanted);
    }
}

#[test]
fn so_does_a_record_in_the_base() {
    let repo = Repo::default();
    work(&repo, test_first());
    repo.commit(&WORK);
    repo.tool(&["record"]).succeeded();
    repo.commit_as("Record", &[]);
    repo.git(&["branch", "-f", "main"]);
    repo.commit(&[(CODE_PATH, "def refund(paid, used):\n    return 0\n")]);
    let found = repo.audit(&[]).expect(RULE, &["session-missing warning"]);
    assert_eq!(found[0]["location"]["path"], CODE_PATH);
}

#[test]
fn a_blocked_write_accounts_for_nothing() {
    let repo = under("preset = 'strict'");
    work(&repo, [test(), red(), code().blocked()]);
    repo.commit(&WORK);
    repo.audit(&[]).expect(RULE, &["session-missing error"]);
}

#[test]
fn a_plain_rename_needs_no_session() {
    let repo = under("preset = 'strict'");
    repo.git(&["mv", "shop/old.py", "shop/new.py"]);
    repo.commit(&[]);
    repo.audit(&[]).expect(RULE, &[]);
}

#[test]
fn recording_is_a_way_out() {
    let repo = under("preset = 'strict'");
    work(&repo, test_first());
    repo.commit(&WORK);
    repo.pull_request(&[]).audit(&[]).expect("", &["session-missing error"]);
    repo.tool(&["record"]).succeeded();
    repo.commit_as("Record", &[]);
    repo.pull_request(&[]).audit(&[]).expect("", &[]);
}

#[test]
fn a_waiver_lasts_for_one_range() {
    let repo = under("preset = 'strict'");
    repo.commit(&WORK);
    repo.follow_waive_help(&[]);
    repo.git(&["branch", "-f", "main"]);
    repo.commit(&[(CODE_PATH, "def refund(paid, used):\n    return 0\n")]);
    repo.audit(&[]).expect(RULE, &["session-missing error"]);
}
