use serde_json::Value;

use crate::agents::{CODE, CODE_PATH, Format, Script, TEST, TEST_PATH, WORK, code_first};
use crate::support::{CODE_TICKED, LIST, PLANNED, Repo};

fn report(repo: &Repo) -> Value {
    repo.audit(&["--work-tree"]).json()
}

#[test]
fn an_untracked_file_is_audited_and_nothing_is_written() {
    let repo = Repo::default();
    repo.write(CODE_PATH, CODE);
    let objects = repo.git(&["count-objects"]);
    let found = repo.audit(&["--work-tree"]).expect("change-", &["change-untested error new-code"]);
    assert_eq!(found[0]["location"]["path"], CODE_PATH);
    assert!(repo.tool(&["--work-tree"]).out.contains("and the work tree"));
    assert_eq!(repo.git(&["count-objects"]), objects);
    assert_eq!(repo.git(&["status", "--porcelain"]), "?? shop/");

    repo.write(TEST_PATH, TEST);
    repo.audit(&["--work-tree"]).expect("change-", &[]);
}

#[test]
fn the_saved_file_counts_and_not_the_staged_one() {
    let repo = Repo::default();
    repo.on_main(&[(LIST, PLANNED)]);
    repo.write(LIST, CODE_TICKED);
    let run = repo.audit(&["--work-tree"]);
    let found = run.expect("task-order", &["task-order error test-open"]);
    assert!(found[0]["commit"].is_null());
    assert_eq!(run.unaudited(), "[]");

    repo.git(&["add", "-A"]);
    repo.write(LIST, PLANNED);
    assert_eq!(report(&repo)["range"]["commits"], 0);
}

#[test]
fn a_deleted_file_is_gone() {
    let repo = Repo::default();
    repo.on_main(&WORK);
    repo.remove(TEST_PATH);
    repo.audit(&["--work-tree"]).expect("test-weakened", &["test-weakened warning removed"]);
}

#[test]
fn what_git_would_not_commit_is_no_change() {
    let repo = Repo::default();
    repo.on_main(&[(".gitignore", "scratch/\n"), (".gitattributes", "*.py text\n"), WORK[0], WORK[1]]);
    repo.write("scratch/try.py", CODE);
    repo.write(CODE_PATH, CODE.replace('\n', "\r\n"));
    repo.git(&["init", "-q", "other"]);
    repo.write("other/fee.py", CODE);
    repo.git(&["update-index", "--skip-worktree", TEST_PATH]);
    repo.remove(TEST_PATH);
    assert_eq!(report(&repo)["range"]["commits"], 0);
}

#[test]
fn no_filter_is_started() {
    let repo = Repo::default();
    repo.on_main(&[(".gitattributes", "*.py filter=mark\n")]);
    repo.git(&["config", "filter.mark.clean", "touch started; cat"]);
    repo.write(CODE_PATH, CODE);
    assert_eq!(report(&repo)["shown"]["changed_files"], 1);
    assert!(!repo.path.join("started").exists());
}

#[test]
fn a_source_file_that_is_too_large_is_listed() {
    let repo = Repo::default();
    repo.write("shop/table.py", "x = 1\n".repeat(2 << 20));
    assert!(repo.audit(&["--work-tree"]).unaudited().contains("shop/table.py"));
}

#[test]
fn the_session_behind_it_is_judged() {
    let repo = Repo::default();
    Script::new(code_first()).run_here(&repo, Format::Claude);
    for (path, text) in WORK {
        repo.write(path, text);
    }
    repo.audit(&["--work-tree"]).expect("test-never", &["test-never-failed error"]);
}

#[test]
fn it_needs_the_head_that_is_checked_out() {
    let repo = Repo::default();
    repo.commit(&WORK);
    repo.audit(&["--work-tree", "feature..main"]).refused(&["--work-tree"]);
    repo.audit(&["--work-tree", "--staged"]).refused(&["--staged"]);
}
