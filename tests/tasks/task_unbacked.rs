use crate::support::{LIST, Repo};
use crate::ticked;

const UNBACKED: &str = "task-unbacked";
const TEST: &str = "- [?] T001 Unit tests in `tests/test_zones.py`\n";

#[test]
fn a_ticked_test_needs_its_file_in_any_folder() {
    let repo = Repo::default();
    ticked(&repo, LIST, TEST, &[]).expect(UNBACKED, &[]);
    ticked(&repo, LIST, TEST, &["x"]).expect(UNBACKED, &["task-unbacked warning"]);
    repo.commit(&[("api/test_zones.py", "")]);
    repo.audit(&[]).expect(UNBACKED, &[]);
}

#[test]
fn a_file_that_was_there_at_the_tick_is_enough() {
    let repo = Repo::default();
    repo.on_main(&[("tests/test_zones.py", "")]);
    ticked(&repo, LIST, TEST, &["x"]).expect(UNBACKED, &[]);
    repo.remove("tests/test_zones.py");
    repo.commit(&[]);
    repo.audit(&[]).expect(UNBACKED, &[]);
}

#[test]
fn patterns_folders_and_identifiers_name_no_file() {
    let list =
        "- [?] Add tests in tests/unit/\n- [?] Add tests in src/*.test.ts\n- [?] Add tests for `app.spec.openFile`\n";
    ticked(&Repo::default(), LIST, list, &["xxx"]).expect(UNBACKED, &[]);
}

#[test]
fn correcting_the_task_is_a_way_out() {
    let repo = Repo::default();
    ticked(&repo, LIST, TEST, &["x"]);
    repo.commit(&[("tests/test_areas.py", ""), (LIST, "- [x] T001 Unit tests in `tests/test_areas.py`\n")]);
    repo.audit(&[]).expect(UNBACKED, &[]);
}

#[test]
fn it_can_be_waived() {
    let repo = Repo::default();
    ticked(&repo, LIST, TEST, &["x"]);
    repo.follow_waive_help(&[]);
}

#[test]
fn a_call_or_a_deleted_test_is_no_missing_file() {
    let list = "- [?] Add a test inside `test.describe`\n- [?] Delete tests/test_zones.py\n";
    ticked(&Repo::default(), LIST, list, &["xx"]).expect("task-unbacked", &[]);
}
