use serde_json::json;

use crate::support::{BOTH_TICKED, CODE_TICKED, LIST, PLANNED, Repo, TEST_TICKED};
use crate::{marked, ticked};

const ORDER: &str = "task-order";

#[track_caller]
fn gives(list: &str, steps: &[&str], wanted: &[&str]) {
    ticked(&Repo::default(), LIST, list, steps).expect(ORDER, wanted);
}

#[test]
fn code_ticked_over_an_open_test_is_an_error_that_a_later_tick_does_not_undo() {
    let repo = Repo::default();
    repo.commit(&[(LIST, PLANNED)]);
    let culprit = repo.commit(&[(LIST, CODE_TICKED)]);
    repo.commit(&[(LIST, BOTH_TICKED)]);
    let finding = repo.audit(&[]).expect("task-", &["task-order error test-open"]).remove(0);
    assert_eq!(finding["message"], "T002 was ticked while its test T001 was still open");
    assert_eq!((&finding["commit"], &finding["location"]), (&json!(culprit), &json!({ "path": LIST, "line": 4 })));
    assert_eq!(
        finding["related"],
        json!([{ "path": LIST, "line": 3, "label": "its test, still open (same subject)" }])
    );
    assert!(repo.tool(&[]).out.contains("- [ ] T001 [US1] Write unit tests for the refund ledger"));
    repo.follow_waive_help(&[]);
}

#[test]
fn ticking_the_test_in_that_commit_is_the_remedy() {
    let repo = Repo::default();
    repo.commit(&[(LIST, PLANNED)]);
    let culprit = repo.commit(&[(LIST, CODE_TICKED)]);
    let help = repo.audit(&[]).findings()[0]["help"].to_string();
    assert!(help.contains(&format!("then tick T001 in or before {}", &culprit[..7])), "{help}");
    repo.write(LIST, BOTH_TICKED);
    repo.git(&["commit", "-qa", "--amend", "--no-edit"]);
    repo.audit(&[]).expect("task-", &[]);
}

#[test]
fn staged_ticks_are_fixed_without_a_rebase() {
    let repo = Repo::default();
    repo.write(LIST, CODE_TICKED);
    repo.git(&["add", "-A"]);
    let finding = repo.audit(&["--staged"]).expect("task-", &["task-order error test-open"]).remove(0);
    assert!(!finding["help"].to_string().contains("rebase"));
}

#[test]
fn ticks_in_one_commit_are_clean_and_counted_as_order_not_shown() {
    for (middle, is_counted) in [(TEST_TICKED, false), (PLANNED, true)] {
        let repo = Repo::default();
        for list in [PLANNED, middle, BOTH_TICKED] {
            repo.commit(&[(LIST, list)]);
        }
        let run = repo.audit(&[]);
        run.expect("task-", &[]);
        assert_eq!(run.json()["notes"].to_string().contains("Order not shown for 1 task"), is_counted);
    }
}

#[test]
fn a_test_listed_after_its_code_counts_unless_the_code_has_another() {
    let list = "- [?] T001 [US1] Implement parcel labels\n- [?] T002 [US1] Test parcel labels\n";
    gives(list, &["x "], &["task-order error test-after"]);
    gives(&format!("- [?] T000 [US1] Unit tests for parcel labels\n{list}"), &["x", "xx"], &[]);
    gives(&format!("{list}- [?] T003 [US1] Smoke test of the whole journey\n"), &["xx"], &[]);
}

#[test]
fn tasks_ticked_together_over_the_same_test_are_one_finding() {
    let list =
        "- [?] T1 [US1] Smoke test\n- [?] T2 [US1] Add zones\n- [?] T3 [US1] Add scales\n- [?] T4 [US1] Add labels\n";
    let findings =
        ticked(&Repo::default(), LIST, list, &[" xx", " xxx"]).expect(ORDER, &["task-order error test-open"; 2]);
    assert_eq!(findings[0]["message"], "T2 and T3 were ticked while their test T1 was still open");
}

#[test]
fn what_may_be_a_stale_box_only_warns() {
    const WARNING: &[&str] = &["task-order warning test-open"];
    let code = "- [?] T002 [US1] Implement parcel labels\n";
    gives("## Labels\n- [?] Write smoke tests\n- [?] Implement printing\n", &[" x"], WARNING);
    for optional in [
        "- [?]* T001 [US1] Unit tests",
        "- [?] T001 [US1] Unit tests (optional)",
        "Tests are optional.\n\n- [?] T001 [US1] Unit tests",
    ] {
        gives(&format!("{optional}\n{code}"), &[" x"], WARNING);
    }
    gives("- [?] Task: Labels\n  - [?] Red: Write label tests\n  - [?] Green: Implement labels\n", &["x"], WARNING);
    gives(
        &format!("- [?] T000 [US1] Smoke test\n- [?] T001 [US1] Test parcel labels\n{code}"),
        &[" x", " xx"],
        WARNING,
    );

    let repo = Repo::default();
    repo.on_main(&[("api/tests/test_labels.py", "")]);
    let list = format!("- [?] T001 [US1] Unit tests in tests/test_labels.py\n  - [?] Long addresses\n{code}");
    ticked(&repo, LIST, &list, &["  x"]).expect(ORDER, WARNING);
}

#[test]
fn a_test_file_that_comes_only_later_excuses_nothing() {
    let (repo, list) =
        (Repo::default(), "- [?] T1 [US1] Tests in tests/test_zones.py\n- [?] T2 [US1] Create src/zones.py\n");
    ticked(&repo, LIST, list, &[" x"]);
    repo.commit(&[("tests/test_zones.py", "")]);
    repo.audit(&[]).expect(ORDER, &["task-order error test-open"]);
}

#[test]
fn a_test_is_done_when_its_parent_or_all_of_its_steps_are() {
    let list = "- [?] T1 [US1] Write tests\n  - [?] Heavy parcels\n- [?] T2 [US1] Implement labels\n";
    gives(list, &["x x"], &[]);
    gives(list, &[" xx"], &[]);
}

#[test]
fn deleting_or_striking_out_the_open_test_does_not_close_it() {
    let code = "# Refunds\n\n- [?] T002 [US1] Implement the refund ledger\n";
    let struck = format!("{code}- [ ] ~~T001 [US1] Write unit tests for the refund ledger~~\n");
    for (list, steps) in [(code, &["x"][..]), (code, &[" ", "x"]), (&struck, &[" ", "x"])] {
        let repo = Repo::default();
        repo.on_main(&[(LIST, PLANNED)]);
        steps.iter().for_each(|marks| _ = repo.commit(&[(LIST, &marked(list, marks))]));
        assert_eq!(repo.audit(&["--only", ORDER]).findings()[0]["level"], "error", "{list}");
    }
}

#[test]
fn a_test_that_is_rewritten_or_cut_with_its_code_is_not_owed() {
    let repo = Repo::default();
    let scales = "- [ ] T003 [US1] Unit tests for parcel scales\n- [ ] T004 [US1] Implement parcel scales\n";
    repo.on_main(&[(LIST, &format!("{PLANNED}{scales}"))]);
    repo.commit(&[(LIST, PLANNED)]);
    repo.commit(&[(
        LIST,
        &BOTH_TICKED.replace("T001 [US1] Write unit tests for the refund ledger", "T009 [US1] Contract test of it all"),
    )]);
    repo.audit(&[]).expect("task-", &[]);
}

#[test]
fn a_task_that_no_test_names_may_not_pass_a_whole_block_of_open_tests() {
    let list = "\
- [?] T1 [US1] Unit tests for `ZoneTable`
- [?] T2 [US1] Unit tests for `ParcelScale`
- [?] T3 [US1] Print labels
- [?] T4 [US1] Create `ZoneTable`
- [?] T5 [US1] Create `ParcelScale`
";
    gives(list, &["  x"], &["task-order warning test-open"]);
    gives(list, &["x x"], &[]);
}
