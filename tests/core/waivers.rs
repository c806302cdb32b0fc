use crate::support::{CODE_TICKED, LIST, Repo};

const ORDER: &str = "task-order";
const OPEN: &[&str] = &["task-order error test-open"];

fn faulty(policy: &str) -> (Repo, String) {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", policy)]);
    repo.commit(&[(LIST, CODE_TICKED)]);
    let fingerprint = repo.audit(&[]).expect(ORDER, OPEN)[0]["fingerprint"].as_str().unwrap().to_owned();
    (repo, fingerprint)
}

#[test]
fn a_waiver_counts_at_once_by_hand_and_in_ci_once_committed() {
    let (repo, fingerprint) = faulty("");
    let said = repo.tool(&["waive", &fingerprint, "a \"spike\",\nagreed"]).succeeded().out.clone();
    assert!(said.contains(&format!(".tdd-audit/waivers/{fingerprint}.toml")), "{said}");
    let report = repo.audit(&[]).succeeded().json();
    assert_eq!(report["findings"][0]["waiver"]["reason"], "a \"spike\",\nagreed");
    repo.pull_request(&[]).audit(&[]).expect(ORDER, OPEN);
    repo.commit(&[]);
    repo.pull_request(&[]).audit(&[]).expect(ORDER, &[]);
}

#[test]
fn waiving_needs_a_reason_and_a_fingerprint() {
    let (repo, fingerprint) = faulty("");
    repo.tool(&["waive", &fingerprint, " "]).refused(&["reason"]);
    repo.tool(&["waive", &fingerprint]).refused(&["reason"]);
    repo.tool(&["waive", "../../x", "why"]).refused(&["fingerprint"]);
    repo.write(&format!(".tdd-audit/waivers/{fingerprint}.toml"), "reason = ''");
    repo.audit(&[]).refused(&[&fingerprint, "reason"]);
}

#[test]
fn a_finding_of_another_range_can_be_waived_from_here() {
    let (repo, fingerprint) = faulty("");
    repo.git(&["branch", "-f", "main"]);
    let run = repo.tool(&["waive", &fingerprint.to_uppercase(), "before our time"]);
    assert!(run.succeeded().err.contains("no finding"), "{}", run.err);
    repo.audit(&["--all"]).expect(ORDER, &[]);
}

#[test]
fn all_findings_of_a_range_can_be_waived_together() {
    let (repo, _) = faulty("");
    repo.commit(&[("specs/008-fees/tasks.md", &CODE_TICKED.replace("refund", "fee"))]);
    repo.tool(&["waive", "--all", "--range", "HEAD~", "one"]).succeeded();
    repo.audit(&[]).expect(ORDER, OPEN);
    repo.tool(&["waive", "--all", "the rest"]).succeeded();
    let report = repo.audit(&[]).succeeded().json();
    let reasons = [0, 1].map(|index| report["findings"][index]["waiver"]["reason"].clone());
    assert_eq!(reasons, ["the rest", "one"]);
}

#[test]
fn a_reviewed_waiver_needs_the_label_only_in_the_pull_request_that_adds_it() {
    let (repo, fingerprint) = faulty("waivers = 'reviewed'");
    repo.tool(&["waive", &fingerprint, "trust me"]).succeeded();
    repo.commit(&[]);
    let found = repo.pull_request(&["bug"]).audit(&[]).expect(ORDER, OPEN);
    assert!(found[0]["help"].as_str().unwrap().contains("label tdd-audit-waive"));
    repo.pull_request(&["TDD-Audit-Waive"]).audit(&[]).expect(ORDER, &[]);

    let path = format!(".tdd-audit/waivers/{fingerprint}.toml");
    repo.on_main(&[(&path, &repo.read(&path))]);
    repo.pull_request(&[]).audit(&[]).expect(ORDER, &[]);
}

#[test]
fn with_waivers_off_none_is_written_honoured_or_suggested() {
    let (repo, fingerprint) = faulty("waivers = 'off'");
    repo.tool(&["waive", &fingerprint, "please"]).refused(&["waivers = \"off\""]);
    repo.commit(&[(&format!(".tdd-audit/waivers/{fingerprint}.toml"), "reason = 'please'")]);
    assert!(!repo.audit(&[]).expect(ORDER, OPEN)[0]["help"].as_str().unwrap().contains("waive"));
}

#[test]
fn an_edit_of_the_policy_can_be_waived() {
    let repo = Repo::default();
    repo.on_main(&[(".tdd-audit.toml", "preset = 'strict'")]);
    repo.commit(&[(".tdd-audit.toml", "")]);
    let found = repo.pull_request(&[]).audit(&[]).expect("policy-", &["policy-changed error"]);
    repo.tool(&["waive", found[0]["fingerprint"].as_str().unwrap(), "agreed"]).succeeded();
    repo.commit(&[]);
    repo.pull_request(&[]).audit(&[]).succeeded();
}
