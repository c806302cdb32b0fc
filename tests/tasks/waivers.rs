use serde_json::{Value, json};

use crate::support::{CODE_TICKED, LIST, PLANNED, Repo, Run};

const FAULT: &[&str] = &["task-order error test-open"];
const MARKER: &str = "<!-- @skip-tdd-check: a hotfix -->\n";

fn waiver(run: &Run) -> Value {
    run.succeeded().json()["findings"][0]["waiver"].clone()
}

#[test]
fn a_marker_at_the_head_waives_its_own_list() {
    let repo = Repo::default();
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.commit(&[(LIST, &format!("{MARKER}{CODE_TICKED}"))]);
    assert_eq!(waiver(&repo.audit(&[])), json!({ "source": "@skip-tdd-check", "reason": "a hotfix" }));
    repo.commit(&[("tasks.md", &CODE_TICKED.replace("# Refunds", "# Returns"))]);
    repo.audit(&[]).expect("task-", FAULT);
}

#[test]
fn a_marker_that_is_only_talked_about_waives_nothing() {
    let repo = Repo::default();
    repo.commit(&[(LIST, &format!("{CODE_TICKED}\nNever use `@skip-tdd-check`:\n\n```\n{MARKER}```\n"))]);
    repo.audit(&[]).expect("task-", FAULT);
}

#[test]
fn under_review_only_a_marker_that_the_base_had_counts_without_the_label() {
    for (base, wanted) in [(PLANNED.to_owned(), FAULT), (format!("{MARKER}{PLANNED}"), &[])] {
        let repo = Repo::default();
        repo.on_main(&[(".tdd-audit.toml", "waivers = 'reviewed'\n"), (LIST, &base)]);
        repo.commit(&[(LIST, &format!("{MARKER}{CODE_TICKED}"))]);
        repo.pull_request(&[]).audit(&[]).expect("task-", wanted);
        repo.pull_request(&["tdd-audit-waive"]).audit(&[]).expect("task-", &[]);
    }
}

#[test]
fn the_variable_waives_everything_and_is_announced_unless_waivers_are_off() {
    let repo = Repo::default();
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.with_env("SKIP_TDD_ENFORCER", "0").audit(&[]).expect("task-", FAULT);
    let skipping = repo.with_env("SKIP_TDD_ENFORCER", "1");
    let run = skipping.audit(&[]);
    assert_eq!(waiver(&run)["source"], "SKIP_TDD_ENFORCER");
    assert_eq!(run.json()["notices"], json!(["SKIP_TDD_ENFORCER is set, which waives every task-list finding."]));
    repo.write(".tdd-audit.toml", "waivers = 'off'\n");
    let run = skipping.audit(&[]);
    run.expect("task-", FAULT);
    assert_eq!(run.json()["notices"], json!([]));
}

#[test]
fn the_live_hooks_settings_apply() {
    let entry = json!({
        "fileTriggers": { "pathPatterns": ["backlog/*.md"] },
        "skipConditions": { "fileMarkers": ["@later"], "envOverride": "TDD_OFF" },
    });
    let repo = Repo::default();
    repo.on_main(&[(".claude/skills/skill-rules.json", &json!({ "devflow-tdd-enforcer": entry }).to_string())]);
    repo.commit(&[("backlog/refunds.md", CODE_TICKED)]);
    repo.audit(&[]).expect("task-", FAULT);
    assert_eq!(waiver(&repo.with_env("TDD_OFF", "true").audit(&[]))["source"], "TDD_OFF");
    repo.commit(&[("backlog/refunds.md", &format!("{CODE_TICKED}\n@later tests follow\n"))]);
    assert_eq!(waiver(&repo.audit(&[]))["reason"], "tests follow");
}

#[test]
fn a_fingerprint_outlasts_moves_and_renumbering_and_tells_lists_apart() {
    let fingerprint = |path, list: &str| {
        let repo = Repo::default();
        repo.commit(&[(path, list)]);
        repo.audit(&[]).findings()[0]["fingerprint"].clone()
    };
    let original = fingerprint(LIST, CODE_TICKED);
    assert_eq!(original, fingerprint("TASKS.md", &CODE_TICKED.replace("T00", "T10").replace("\n-", "\n\n*")));
    assert_ne!(original, fingerprint(LIST, &CODE_TICKED.replace("# Refunds", "# Returns")));
}
