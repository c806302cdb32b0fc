use crate::support::{BOTH_TICKED, LIST, PLANNED, Repo};
use crate::ticked;

const UNTESTED: &str = "task-untested";
const LABELS: &str = "- [?] T003 [US2] Implement parcel labels\n- [?] T004 [US2] Implement manifests\n";

#[test]
fn a_test_first_list_needs_a_test_task_in_each_story() {
    for path in ["devflow/changes/7/task.md", "TASKS.md", "strict/tasks.md"] {
        let repo = Repo::default();
        repo.on_main(&[(".tdd-audit.toml", "[tasks]\ntest_first = ['strict/**']\n")]);
        let finding = ticked(&repo, path, &format!("{PLANNED}{LABELS}"), &[])
            .expect(UNTESTED, &["task-untested error"])
            .remove(0);
        assert_eq!(finding["message"], "T003 and T004 have no test task in story US2");
        ticked(&repo, path, &format!("{PLANNED}- [ ] T005 [US2] Test parcel labels\n{LABELS}"), &[])
            .expect("task-", &[]);
    }
}

#[test]
fn elsewhere_it_warns_once_the_task_is_ticked() {
    let repo = Repo::default();
    ticked(&repo, LIST, LABELS, &[]).expect(UNTESTED, &[]);
    ticked(&repo, LIST, LABELS, &["x"]).expect(UNTESTED, &["task-untested warning"]);
    repo.follow_waive_help(&[]);
    ticked(&repo, LIST, LABELS, &["xx"]).expect(UNTESTED, &["task-untested warning"]);
}

#[test]
fn tasks_that_the_range_left_alone_are_not_judged() {
    let repo = Repo::default();
    let list = crate::marked(LABELS, "x");
    repo.on_main(&[("TASKS.md", &list)]);
    repo.commit(&[("TASKS.md", &format!("{PLANNED}{list}"))]);
    repo.audit(&[]).expect(UNTESTED, &[]);
}

#[test]
fn tests_count_wherever_the_list_keeps_them() {
    for list in [
        "- [x] Implement labels with unit tests\n",
        "- [x] 1. Implement labels\n  - Write unit tests for long addresses\n",
        "## Zones\n- [x] Test zones\n- [x] Add zones\n## Labels\n- [x] Add labels\n## Testing\n- [x] Write smoke tests\n",
        "## A\n- [x] T1 Test zones\n- [x] T2 Add zones (depends on T1)\n## B\n- [x] T3 Add labels (depends on T2)\n",
    ] {
        let repo = Repo::default();
        repo.commit(&[("devflow/7/task.md", list)]);
        repo.audit(&[]).expect(UNTESTED, &[]);
    }
}

#[test]
fn a_finished_test_task_may_be_tidied_away() {
    let repo = Repo::default();
    repo.commit(&[("TASKS.md", BOTH_TICKED)]);
    repo.commit(&[("TASKS.md", "# Refunds\n\n- [x] T002 [US1] Implement the refund ledger\n")]);
    repo.audit(&[]).expect("task-", &[]);
}
