use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::{Repo, Run, seeded};

pub const TEST_WRITTEN: &str = "TDD-RED: Added tests/refunds.test.ts";
pub const RED: &str = "TDD-RED: npx vitest run tests/refunds.test.ts (exit code 1)";
pub const CODE_WRITTEN: &str = "TDD-GREEN: Wrote src/refunds.ts";
pub const GREEN: &str = "TDD-GREEN: npx vitest run tests/refunds.test.ts (exit code 0)";
pub const WHOLE: [&str; 4] = [TEST_WRITTEN, RED, CODE_WRITTEN, GREEN];
const RED_THAT_PASSED: &str = "TDD-RED: npx vitest run tests/refunds.test.ts (exit code 0)";
const GREEN_THAT_FAILED: &str = "TDD-GREEN: npx vitest run tests/refunds.test.ts (exit code 1)";
const COMMITTED: &str = ".tdd-audit/evidence/7.json";

pub fn task(entries: &[&str]) -> Value {
    json!({ "id": "7", "subject": "Limit refunds", "approach": "tdd", "status": "resolved", "evidence": entries })
}

pub fn with(mut task: Value, field: &str, value: impl Into<Value>) -> Value {
    task[field] = value.into();
    task
}

fn judge(repo: &Repo, task: &Value) -> Run {
    repo.audit(&["--evidence", &repo.write_home("7.json", format!("{task:#}"))])
}

#[track_caller]
fn each_is(wanted: &[&str], chains: &[&[&str]]) {
    let repo = Repo::default();
    for chain in chains {
        let found: Vec<_> = judge(&repo, &task(chain)).findings().iter().map(|f| f["reason"].clone()).collect();
        assert_eq!(found, wanted, "{chain:#?}");
    }
}

#[test]
fn whole_chains() {
    each_is(
        &[],
        &[
            &WHOLE,
            &[WHOLE, WHOLE].concat(),
            &[TEST_WRITTEN, RED, CODE_WRITTEN, GREEN, RED, GREEN],
            &[TEST_WRITTEN, RED_THAT_PASSED, RED, "Asked about rounding", CODE_WRITTEN, GREEN_THAT_FAILED, GREEN],
            &[TEST_WRITTEN, RED, CODE_WRITTEN, GREEN, "TDD-GREEN: npm test (exit code 0)"],
            &[TEST_WRITTEN, RED, CODE_WRITTEN, GREEN, "TDD-REFACTOR: Renamed the limit"],
            &[TEST_WRITTEN, RED, CODE_WRITTEN, GREEN, TEST_WRITTEN, RED_THAT_PASSED],
        ],
    );
}

#[test]
fn entries_as_agents_really_word_them() {
    each_is(
        &[],
        &[
            &[
                "- **TDD-RED**: Wrote `tests\\refunds.test.ts` for vitest (3 cases)",
                "tdd-red: Ran `npx vitest run tests/refunds.test.ts` -> 3 failed, exit code: 1",
                "TDD-GREEN: Implemented limitRefund()",
                "TDD-GREEN: npx vitest run refunds.test.ts passes, exited with 0",
            ],
            &[
                "TDD-RED: Added tests/test_refunds.py, then ran pytest tests/test_refunds.py (exit code 1)",
                "TDD-GREEN: Wrote app/refunds.py; pytest tests/test_refunds.py::test_limit (exit code 0)",
            ],
            &[
                "TDD-RED: Added tests/a.test.ts\n  Command: npm test tests/a.test.ts\n  Output: FAIL\n  Exit code: 1",
                "TDD-GREEN: Wrote src/a.ts\n  Command: npm test tests/a.test.ts\n  Output: PASS\n  Exit code: 0",
            ],
            &[
                "TDD-RED: Added a case to src/refunds.rs",
                "TDD-RED: cargo test refuses_excess (exit code 101)",
                "TDD-GREEN: Wrote the check in src/refunds.rs",
                "TDD-GREEN: cargo test refuses_excess (exit code 0)",
            ],
            &[
                "TDD-RED: Added refunds/limit_test.go",
                "TDD-RED: go test ./refunds (exit code 1)",
                "TDD-GREEN: Wrote refunds/limit.go",
                "TDD-GREEN: go test ./refunds/... (exit code 0)",
            ],
        ],
    );
}

#[test]
fn an_entry_may_be_an_object() {
    let run = |phase, code| json!({ "description": phase, "command": "pytest tests/test_a.py", "output": code });
    let entries = json!([
        { "description": "TDD-RED: Added tests/test_a.py" }, run("TDD-RED: it fails", "1 failed\nExit code 1"),
        { "description": "TDD-GREEN: Wrote a.py" }, run("TDD-GREEN: it passes (exit code 0)", ""),
    ]);
    judge(&Repo::default(), &with(task(&[]), "evidence", entries)).expect("evidence", &[]);
}

#[test]
fn an_exit_code_may_be_text_or_have_a_point() {
    let run = |phase, code: Value| json!({ "description": phase, "command": "npx vitest run tests/refunds.test.ts", "exit_code": code });
    let entries =
        json!([TEST_WRITTEN, run("TDD-RED: ran", json!("1")), CODE_WRITTEN, run("TDD-GREEN: ran", json!(0.0))]);
    judge(&Repo::default(), &with(task(&[]), "evidence", entries)).expect("evidence", &[]);
}

#[test]
fn an_entrys_exit_code_outranks_one_in_its_description() {
    let command = "npx vitest run tests/refunds.test.ts";
    let red = json!({ "description": "TDD-RED: ran, expecting exit code 1", "command": command, "exit_code": 0 });
    let entries = json!([TEST_WRITTEN, red, CODE_WRITTEN, GREEN]);
    judge(&Repo::default(), &with(task(&[]), "evidence", entries))
        .expect("evidence", &["evidence-chain error never-failed"]);
}

#[test]
fn the_task_may_name_the_test_file_for_its_red_entry() {
    let task = task(&["TDD-RED: Wrote the test file", RED, CODE_WRITTEN, GREEN]);
    judge(&Repo::default(), &with(task, "test_file", "tests/refunds.test.ts")).expect("evidence", &[]);
}

#[test]
fn the_closing_verification_needs_no_chain() {
    let (repo, verifying) = (Repo::default(), |entries| with(task(entries), "id", "verify"));
    judge(&repo, &verifying(&["VERDICT: PASS"])).expect("evidence", &[]);
    judge(&repo, &verifying(&[CODE_WRITTEN])).expect("evidence", &["evidence-chain error missing-red"]);
}

#[test]
fn a_run_needs_an_exit_code() {
    each_is(&["no-exit-code"], &[&[TEST_WRITTEN, "TDD-RED: npx vitest run tests/refunds.test.ts failed"]]);
}

#[test]
fn a_red_needs_its_file_and_its_run() {
    each_is(&["missing-red"], &[&[], &WHOLE[1..], &WHOLE[2..], &[TEST_WRITTEN, CODE_WRITTEN, GREEN]]);
}

#[test]
fn a_red_must_fail() {
    let not_found = RED.replace("code 1", "code 126");
    each_is(
        &["never-failed"],
        &[
            &[TEST_WRITTEN, RED_THAT_PASSED, CODE_WRITTEN, GREEN],
            &[TEST_WRITTEN, &not_found, CODE_WRITTEN, GREEN],
            &[TEST_WRITTEN, RED, CODE_WRITTEN, GREEN, RED_THAT_PASSED, CODE_WRITTEN, GREEN],
        ],
    );
}

#[test]
fn green_comes_after_red_in_every_cycle() {
    let swapped = [TEST_WRITTEN, CODE_WRITTEN, RED, GREEN];
    each_is(&["out-of-order"], &[&swapped, &[GREEN, CODE_WRITTEN, RED, TEST_WRITTEN], &[WHOLE, swapped].concat()]);
}

#[test]
fn runs_are_of_the_tasks_own_tests() {
    each_is(
        &["unscoped"],
        &[
            &[TEST_WRITTEN, "TDD-RED: npx vitest run fails as expected (exit code 1)", CODE_WRITTEN, GREEN],
            &[TEST_WRITTEN, RED, CODE_WRITTEN, "TDD-GREEN: npx vitest run tests/ledger.test.ts (exit code 0)"],
            &[TEST_WRITTEN, RED, CODE_WRITTEN, "TDD-GREEN: npx vitest run tests/ (exit code 0)"],
        ],
    );
}

#[test]
fn a_run_that_names_no_command_only_warns() {
    let chain = [TEST_WRITTEN, "TDD-RED: It failed (exit code 1)", CODE_WRITTEN, GREEN];
    judge(&Repo::default(), &task(&chain)).expect("evidence", &["evidence-chain warning unscoped"]);
}

#[test]
fn a_green_needs_its_file_and_a_pass() {
    each_is(
        &["missing-green"],
        &[&WHOLE[..2], &WHOLE[..3], &[TEST_WRITTEN, RED, GREEN], &[&WHOLE[..], &[RED]].concat()],
    );
}

#[test]
fn only_the_last_refactor_run_must_pass() {
    let [broke, mended] = [GREEN_THAT_FAILED, GREEN].map(|entry| entry.replace("GREEN", "REFACTOR"));
    each_is(&["refactor-failed"], &[&[&WHOLE[..], &[&mended, &broke]].concat()]);
    each_is(&[], &[&[&WHOLE[..], &[&broke, &mended]].concat()]);
}

#[test]
fn which_tasks_are_judged() {
    let repo = Repo::default();
    let audited = |task: Value| judge(&repo, &task).json()["audited"]["evidence_tasks"].clone();
    assert_eq!(audited(with(task(&[CODE_WRITTEN]), "approach", "standard")), 0);
    assert_eq!(audited(json!({ "evidence": ["Wrote src/refunds.ts"] })), 0);
    assert_eq!(audited(json!({ "evidence": [CODE_WRITTEN] })), 1);
    assert!(judge(&repo, &with(task(&WHOLE), "approach", "test-first")).unaudited().contains("`approach`"));
}

#[test]
fn steps_still_to_come_are_due_once_the_implementation_is_committed() {
    let repo = Repo::default();
    let unfinished = with(task(&WHOLE[..2]), "status", "in_progress");
    repo.commit(&[("src/ledger.ts", "export const ledger = [];\n")]);
    judge(&repo, &unfinished).expect("evidence", &[]);
    repo.commit(&[("src/refunds.ts", "export const limit = 1;\n")]);
    let found = judge(&repo, &unfinished).expect("evidence", &["evidence-chain error missing-green"]);
    assert_eq!(found[0]["location"]["line"], 5, "the last entry of the task file");
}

#[test]
fn a_committed_task_is_faulted_at_its_entry_until_the_step_is_recorded() {
    let repo = Repo::default();
    let commit = |chain: &[&str]| repo.commit(&[(COMMITTED, &format!("{:#}", task(chain)))]);
    commit(&[TEST_WRITTEN, RED, CODE_WRITTEN, GREEN_THAT_FAILED]);
    let run = repo.audit(&[]);
    let found = run.expect("evidence", &["evidence-chain error missing-green"]);
    assert_eq!(found[0]["location"], json!({ "path": COMMITTED, "line": 7 }));
    assert!(!run.out.contains("vitest") && !run.out.contains("Limit refunds"), "{}", run.out);
    commit(&[TEST_WRITTEN, RED, CODE_WRITTEN, GREEN_THAT_FAILED, GREEN]);
    repo.audit(&[]).succeeded();
}

#[test]
fn a_waiver_follows_its_task_to_another_file() {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", "[evidence]\npaths = ['work/*.json']\n")]);
    repo.commit(&[("work/7.json", &task(&WHOLE[2..]).to_string())]);
    repo.follow_waive_help(&[]);
    repo.git(&["mv", "work/7.json", "work/done.json"]);
    repo.commit(&[]);
    assert_eq!(repo.audit(&[]).succeeded().json()["findings"][0]["reason"], "missing-red");
}

#[test]
fn evidence_that_the_range_leaves_alone_is_not_judged() {
    let repo = Repo::default();
    repo.on_main(&[(COMMITTED, "{ broken")]);
    repo.commit(&[(".tdd-audit/evidence/README.md", "# Evidence\n")]);
    assert_eq!(repo.audit(&[]).succeeded().json()["audited"]["evidence_tasks"], 0);
}

#[test]
fn a_task_file_reads_the_same_however_it_was_saved() {
    let repo = Repo::default();
    let text = format!("{:#}", task(&[TEST_WRITTEN, "cut output \u{1}", RED, GREEN])).replace("\\u0001", "\\ud83d");
    let utf16: Vec<u8> = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [text.clone().into_bytes(), format!("\u{feff}{}", text.replace('\n', "\r\n")).into_bytes(), utf16] {
        let run = repo.audit(&["--evidence", &repo.write_home("7.json", bytes)]);
        assert_eq!(run.expect("evidence", &["evidence-chain error missing-green"])[0]["location"]["line"], 7);
    }
}

#[test]
fn what_is_no_task_is_refused_with_its_name_and_position() {
    let repo = Repo::default();
    let deep = format!("{{\"evidence\": [{}{}]}}", "[".repeat(9999), "]".repeat(9999));
    let huge = " ".repeat((8 << 20) + 1);
    for (content, cause) in [
        ("{\n\"evidence\": [\"TDD", "line 2"),
        ("{\"evidence\": \"hunter2\"}", "line 1 column"),
        ("{\"evidence\": [\n7]}", "line 2"),
        ("{\"name\": \"app\"}", "no task"),
        ("[]", "one object"),
        ("", "line 1"),
        (&deep, "line 1"),
        (&huge, "8 MiB"),
    ] {
        let run = repo.audit(&["--evidence", &repo.write_home("7.json", content)]);
        run.refused(&["7.json", cause]);
        assert!(!run.err.contains("hunter2"));
    }
    repo.audit(&["--evidence", "absent.json"]).refused(&["absent.json"]);
    repo.audit(&["--evidence", "."]).refused(&["holds no evidence"]);
    repo.commit(&[(COMMITTED, "{\"id\":")]);
    repo.audit(&[]).refused(&[COMMITTED, "line 1"]);
}

#[test]
fn the_task_in_the_manual_is_whole() {
    let example = crate::block_in(include_str!("../../docs/evidence.md"), "json");
    let run = judge(&Repo::default(), &serde_json::from_str(example).expect("JSON"));
    run.expect("evidence", &[]);
    assert_eq!(run.json()["audited"]["evidence_tasks"], 1);
}

/// Chains whose every entry is followed by some text.
fn noisy_chains() -> impl Strategy<Value = Vec<Vec<(&'static str, String)>>> {
    let entry = (prop::sample::select(&WHOLE[..]), "\\PC{0,30}");
    prop::collection::vec(prop::collection::vec(entry, 0..7), 20)
}

fn fingerprints(repo: &Repo, chains: impl Iterator<Item = Vec<String>>) -> Vec<Value> {
    for (id, chain) in chains.enumerate() {
        repo.write_home(&format!("tasks/{id}.json"), with(with(task(&[]), "evidence", chain), "id", id).to_string());
    }
    let run = repo.audit(&["--evidence", &repo.home.join("tasks").display().to_string()]);
    run.findings().iter().map(|finding| finding["fingerprint"].clone()).collect()
}

proptest! {
    #![proptest_config(seeded(4))]

    #[test]
    fn entries_of_no_phase_never_change_a_verdict(chains in noisy_chains()) {
        let repo = Repo::default();
        let plain = chains.iter().map(|chain| chain.iter().map(|(entry, _)| entry.to_string()).collect());
        let noisy = chains.iter().map(|chain| chain.iter().flat_map(|(a, b)| [a.to_string(), b.clone()]).collect());
        prop_assert_eq!(fingerprints(&repo, noisy), fingerprints(&repo, plain));
    }

    #[test]
    fn any_words_in_an_entry_get_a_verdict(chains in noisy_chains()) {
        let garbled = chains.iter().map(|chain| chain.iter().map(|(a, b)| a.replacen(' ', b, 2)).collect());
        prop_assert!(!fingerprints(&Repo::default(), garbled).is_empty());
    }
}
