use crate::support::{BOTH_TICKED, CODE_TICKED, LIST, PLANNED, Repo, TEST_TICKED};

const FAULT: &[&str] = &["task-order error test-open"];
const ARCHIVED: &str = "specs/archive/2026-05-01-007-refunds/tasks.md";

/// Each is a file to remove, a file to write and its content.
fn later_edits() -> Vec<(Option<&'static str>, &'static str, String)> {
    let reworded = |to| CODE_TICKED.replace("Implement the refund ledger", to);
    vec![
        (None, LIST, format!("Notes.\n\n{CODE_TICKED}")),
        (None, LIST, CODE_TICKED.replace("T00", "T10")),
        (None, LIST, reworded("[DONE] Implement the refund ledger ✅ (a1b2c3d)")),
        (None, LIST, reworded("Implement a double-entry refund ledger").replace("T002", "T007")),
        (None, LIST, reworded("Book money going back to buyers")),
        (Some(LIST), "TASKS.md", CODE_TICKED.replace("# Refunds", "# Tasks")),
        (Some(LIST), ARCHIVED, reworded("Implemented: refund ledger")),
        (None, ARCHIVED, format!("{CODE_TICKED}\nArchived.\n")),
    ]
}

#[test]
fn a_fault_is_reported_once_and_only_by_the_range_that_made_it() {
    for (removed, path, content) in later_edits() {
        let repo = Repo::default();
        let culprit = repo.on_main(&[(LIST, CODE_TICKED)]);
        removed.inspect(|path| repo.remove(path));
        repo.commit(&[(path, &content)]);
        repo.audit(&[]).expect("task-", &[]);
        let whole = repo.audit(&["--all"]);
        assert_eq!(whole.expect("task-", FAULT)[0]["commit"], culprit, "{content}");
        assert_eq!(whole.json()["audited"]["task_lists"], 1, "{content}");
    }
}

#[test]
fn a_tick_made_while_archiving_is_found() {
    let repo = Repo::default();
    repo.on_main(&[(LIST, PLANNED)]);
    repo.remove(LIST);
    repo.commit(&[(ARCHIVED, CODE_TICKED)]);
    assert_eq!(repo.audit(&[]).expect("task-", FAULT)[0]["location"]["path"], ARCHIVED);
}

#[test]
fn clearing_deleting_and_restoring_repeat_nothing() {
    let repo = Repo::default();
    for list in [CODE_TICKED, PLANNED, CODE_TICKED, "# Refunds\n", CODE_TICKED] {
        repo.commit(&[(LIST, list)]);
    }
    repo.remove(LIST);
    repo.commit(&[]);
    repo.audit(&[]).expect("task-", FAULT);
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.audit(&[]).expect("task-", FAULT);
}

#[test]
fn a_new_plan_in_the_same_file_owes_nothing_to_the_old_one() {
    let repo = Repo::default();
    repo.commit(&[(LIST, PLANNED)]);
    repo.commit(&[(LIST, "# Labels\n\n- [x] T002 [US1] Print shipping labels\n")]);
    repo.audit(&[]).expect("task-order", &[]);
}

#[test]
fn steps_that_repeat_are_told_apart_by_their_headings() {
    let repo = Repo::default();
    let task =
        |name, test, code| format!("### Task: {name}\n- [{test}] Write the failing test\n- [{code}] Implement it\n");
    repo.on_main(&[(LIST, &(task("zones", 'x', 'x') + &task("scales", ' ', ' ')))]);
    repo.commit(&[(LIST, &(task("scales", ' ', 'x') + &task("zones", 'x', 'x')))]);
    assert_eq!(repo.audit(&[]).expect("task-", &["task-order warning test-open"])[0]["location"]["line"], 3);
}

#[test]
fn a_merge_answers_only_for_what_no_parent_had() {
    let padded = |list: &str, top| format!("{top}\n\n\n\n{list}");
    let repo = Repo::default();
    repo.on_main(&[(LIST, &padded(PLANNED, "Draft"))]);
    repo.commit(&[(LIST, &padded(PLANNED, "Agreed"))]);
    repo.on_main(&[(LIST, &padded(CODE_TICKED, "Draft"))]);
    repo.git(&["merge", "-q", "--no-edit", "main"]);
    repo.audit(&[]).expect("task-", &[]);

    let repo = Repo::default();
    repo.commit(&[(LIST, PLANNED)]);
    repo.on_main(&[("NOTES.md", "")]);
    repo.git(&["merge", "-q", "--no-commit", "main"]);
    let merge = repo.commit(&[(LIST, CODE_TICKED)]);
    assert_eq!(repo.audit(&[]).expect("task-", FAULT)[0]["commit"], merge);
}

#[test]
fn lists_are_found_by_path_and_samples_are_left_out() {
    let found = [
        "a/Tasks.MD",
        "devflow/x/task.md",
        "conductor/tracks/x/plan.md",
        "web/docs/plans/x.md",
        ".paul/plans/x.md",
        "todo/x.txt",
    ];
    let left_out = ["task.md", "plan.md", "templates/tasks.md", "node_modules/x/tasks.md", "old/tasks.md"];
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", "[tasks]\npaths = ['todo/*']\nignore = ['old/**']\n")]);
    repo.commit(&found.iter().chain(&left_out).map(|path| (*path, BOTH_TICKED)).collect::<Vec<_>>());
    assert_eq!(repo.audit(&[]).json()["audited"]["task_lists"], found.len());
}

#[test]
fn a_range_with_no_list_says_what_was_looked_for() {
    let repo = Repo::default();
    repo.commit(&[("NOTES.md", CODE_TICKED)]);
    assert!(repo.tool(&["--verbose"]).out.contains("looked for tasks.md"));
}

#[test]
fn what_cannot_be_read_is_unaudited() {
    let repo = Repo::default();
    repo.commit(&[(LIST, TEST_TICKED), ("docs/plans/labels.md", "## T001: Print labels ✅\n")]);
    repo.write(LIST, BOTH_TICKED);
    let unaudited = repo.audit(&[]).unaudited();
    assert!(unaudited.contains("uncommitted") && unaudited.contains("line 1 holds a task"), "{unaudited}");
}

#[test]
fn a_list_over_the_limit_is_refused_until_a_commit_repairs_it() {
    let repo = Repo::default();
    repo.commit(&[(LIST, &"-".repeat((8 << 20) + 1))]);
    repo.audit(&[]).refused(&[LIST, "8 MiB"]);
    repo.tool(&["tasks", LIST]).refused(&[LIST, "8 MiB"]);
    repo.commit(&[(LIST, BOTH_TICKED)]);
    assert!(repo.audit(&[]).succeeded().unaudited().contains("8 MiB"));
}

#[test]
fn a_ticked_task_that_moves_to_another_list_is_not_ticked_again() {
    let other = "- [ ] T003 [US2] Write unit tests for the receipt\n";
    let repo = Repo::default();
    repo.on_main(&[(LIST, &format!("{CODE_TICKED}{other}")), ("specs/008-ledger/tasks.md", "# Ledger\n")]);
    repo.commit(&[(LIST, other), ("specs/008-ledger/tasks.md", CODE_TICKED)]);
    repo.audit(&[]).expect("task-", &[]);
}

#[test]
fn a_task_that_is_ticked_as_it_moves_is_judged() {
    let repo = Repo::default();
    repo.on_main(&[(LIST, crate::support::PLANNED), ("specs/008-ledger/tasks.md", "# Ledger\n")]);
    repo.commit(&[(LIST, "# Refunds\n"), ("specs/008-ledger/tasks.md", CODE_TICKED)]);
    repo.audit(&[]).expect("task-", &["task-order error test-open"]);
}

#[test]
fn a_new_list_that_shares_one_ticked_line_with_another_did_not_move_from_it() {
    let repo = Repo::default();
    repo.on_main(&[(LIST, CODE_TICKED)]);
    let other = format!("{CODE_TICKED}- [x] T003 Update the changelog\n");
    repo.commit(&[(LIST, PLANNED), ("specs/008-ledger/tasks.md", &other)]);
    repo.audit(&[]).expect("task-", FAULT);
}

#[test]
fn an_open_task_that_moves_to_another_list_is_not_new() {
    let untested = "- [ ] T003 [US2] Implement the receipt in shop/receipt.py\n";
    let repo = Repo::default();
    repo.on_main(&[("devflow/refunds/tasks.md", &format!("{PLANNED}{untested}"))]);
    repo.commit(&[("devflow/refunds/tasks.md", PLANNED), ("devflow/receipts/tasks.md", untested)]);
    repo.audit(&[]).expect("task-", &[]);
    repo.commit(&[("devflow/receipts/tasks.md", &untested.replace("[ ]", "[x]"))]);
    repo.audit(&[]).expect("task-", &["task-untested error"]);
}

#[test]
fn an_open_test_that_moves_to_another_list_is_owed_until_it_is_ticked_there() {
    const OTHER: &str = "specs/008-ledger/tasks.md";
    let test = |mark: &str| format!("# Ledger\n\n- [{mark}] T007 [US1] Write unit tests for the refund ledger\n");
    let code = |mark: &str| format!("# Refunds\n\n- [{mark}] T002 [US1] Implement the refund ledger\n");
    // In the last case the other list had a task with these words all along.
    for (before, mark, wanted) in
        [("# Ledger\n".into(), "x", &[][..]), ("# Ledger\n".into(), " ", FAULT), (test("x"), "x", FAULT)]
    {
        let repo = Repo::default();
        repo.on_main(&[(LIST, PLANNED), (OTHER, &before)]);
        repo.commit(&[(LIST, &code(" ")), (OTHER, &test(" "))]);
        repo.commit(&[(LIST, &code("x")), (OTHER, &test(mark))]);
        repo.audit(&[]).expect("task-order", wanted);
    }
}
