//! Lists in which a test is no test of the ticked task, or a task needs none.

use crate::support::{LIST, Repo};
use crate::ticked;

const STORY: &str = "## Phase 3: User Story 1\n- [?] T001 [US1] Implement CartService\n- [?] T002 [US1] Implement TaxService\n\
    - [?] T003 [US1] Unit tests for CartService\n- [?] T004 [US1] Unit tests for TaxService\n";
const WITH_CHORE: &str = "## Work\n- [?] T001 Implement refunds\n- [?] T002 Create rollback plan\n";

#[test]
fn a_later_test_makes_an_error_only_if_it_is_an_automated_test_of_the_task() {
    for (later, wanted) in [
        ("- [?] T002 [US1] Unit tests for CartBadge", &["task-order error test-after"][..]),
        (
            "- [?] T002 [US1] Implement tax\n- [?] T003 [US1] Write tests for the story",
            &["task-order warning test-after"],
        ),
        ("- [?] T002 [US1] Write a performance test for CartBadge", &[]),
        ("## Testing & Validation\n- [?] T002 Test small screens\n  - **Dependencies**: T001", &[]),
        ("### Seeds for Testing\n- [?] T002 Add seed command to Makefile", &[]),
    ] {
        let list = format!("## Phase 3: User Story 1\n### Screens\n- [?] T001 [US1] Implement CartBadge\n{later}\n");
        ticked(&Repo::default(), LIST, &list, &["x"]).expect("task-order", wanted);
    }
}

#[test]
fn one_commit_and_one_story_are_one_finding() {
    let run = ticked(&Repo::default(), LIST, STORY, &["xx"]);
    let found = run.expect("task-order", &["task-order error test-after"]);
    assert_eq!(found[0]["message"], "T001 and T002 were ticked while their tests T003 and T004 were still open");
    ticked(&Repo::default(), LIST, STORY, &["x", "xx"]).expect("task-order", &["task-order error test-after"; 2]);
}

#[test]
fn chores_need_no_test_task() {
    let list = "## Polish\n- [?] Create rollback plan\n- [?] Remove `leftpad` from `package.json`\n\
        - [?] Update .editor/rules with the new commands\n- [?] Add a seed target to the Makefile\n";
    ticked(&Repo::default(), LIST, list, &["xxxx"]).expect("task-", &[]);
    ticked(&Repo::default(), LIST, "- [?] Add prices from `rates.json`\n", &["x"])
        .expect("task-", &["task-untested warning"]);
}

#[test]
fn a_stray_space_or_a_bold_label_hides_no_task() {
    for list in [
        "- [?] T001 [US1] Implement the store\n- [x] T002 [US1] Unit tests for undo\n - [ ] T003 [US1] Unit tests for the store\n",
        "- [ ] T001 [US1] Unit tests for the store\n- [?] T002 [US1] **Review backfill**: Add a lock to the store\n",
    ] {
        let findings = ticked(&Repo::default(), LIST, list, &["x"]).findings();
        assert_eq!(findings[0]["rule"], "task-order", "{list}");
    }
}

#[test]
fn a_ticked_task_needs_the_source_file_that_it_names() {
    for (task, wanted) in [
        ("Implement the floor in shop/floor.py", &["task-unbacked warning"][..]),
        ("Implement the floor in src/fee.py", &[]),
        ("Implement the badge in ui/CartBadge.ts", &[]),
        ("Remove the floor from shop/floor.py", &[]),
        ("Implement charts with chart.js", &[]),
    ] {
        let repo = Repo::default();
        repo.on_main(&[("shop/fee.py", "RATE = 3\n"), ("ui/cart-badge/index.tsx", "export const size = 1\n")]);
        ticked(&repo, LIST, &format!("- [?] T001 {task}\n"), &["x"]).expect("task-unbacked", wanted);
    }
}

/// The fingerprints are those that the first release gave for these lists.
#[test]
fn a_waiver_of_the_first_release_covers_a_regrouped_finding() {
    for (list, fingerprint) in [(STORY, "eb4bc586"), (WITH_CHORE, "506b3025")] {
        let repo = Repo::default();
        let findings = ticked(&repo, LIST, list, &["xx"]).findings();
        assert_eq!(findings.len(), 1);
        assert_ne!(findings[0]["fingerprint"], fingerprint);
        repo.commit(&[(&format!(".tdd-audit/waivers/{fingerprint}.toml"), "reason = 'agreed'\n")]);
        repo.audit(&[]).expect("task-", &[]);
    }
}
