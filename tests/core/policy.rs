use crate::support::Repo;

const POLICY: &str = ".tdd-audit.toml";

#[test]
fn a_wrong_policy_is_refused_with_its_line_and_the_nearest_name() {
    let repo = Repo::default();
    for (text, words) in [
        ("\n[rules]\ntask-ordr = 'off'\n", [".tdd-audit.toml:3", "task-ordr", "`task-order`"]),
        ("[paths]\ntest = ['a']\n", [".tdd-audit.toml:2", "test", "`tests`"]),
        ("waivers = 'reviewd'\n", [".tdd-audit.toml:1", "reviewd", "`reviewed`"]),
        ("\n\nbases = ['a[']\n", [".tdd-audit.toml:3", "a[", "glob"]),
        ("preset = 'DEFAULT'\n", [".tdd-audit.toml:1", "DEFAULT", "mean `default`?"]),
        ("preset = ''\n", [".tdd-audit.toml:1", "`default`", "`strict`"]),
        ("[rules\n", [".tdd-audit.toml:1", "]", "help:"]),
    ] {
        repo.write(POLICY, text);
        repo.audit(&[]).refused(&words);
    }
    repo.audit(&["--config", "absent.toml"]).refused(&["absent.toml"]);
    repo.audit(&["--only", "task-ordr"]).refused(&["task-order"]);
}

#[test]
fn a_policy_reads_the_same_however_it_was_saved() {
    let repo = Repo::default();
    repo.commit(&[("checks/a.py", "x = 1\n")]);
    let text = "\u{feff}[paths]\r\n\r\n\ttests = ['checks/**']\r\n";
    let utf16: Vec<u8> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(repo.audit(&[]).json()["shown"]["changed_files"], 1);
    for bytes in [text.as_bytes(), &utf16] {
        repo.write(POLICY, bytes);
        assert_eq!(repo.audit(&[]).json()["shown"]["changed_files"], 0);
    }
}

#[test]
fn a_pull_request_is_audited_under_the_policy_of_its_base() {
    let repo = Repo::default();
    repo.commit(&[(POLICY, "[rules]\npolicy-changed = 'off'\n")]);
    repo.audit(&[]).expect("policy-", &[]);
    let found = repo.pull_request(&[]).audit(&[]).expect("policy-", &["policy-changed warning"]);
    assert_eq!(found[0]["location"]["path"], POLICY);
}

#[test]
fn strict_makes_warnings_errors_and_a_rule_level_outranks_it() {
    for (policy, level) in [
        ("preset = 'strict'\n", "policy-changed error"),
        ("preset = 'strict'\nrules.policy-changed = 'warning'\n", "policy-changed warning"),
    ] {
        let repo = Repo::default();
        repo.on_main(&[(POLICY, policy)]);
        repo.commit(&[(
            ".claude/skills/skill-rules.json",
            r#"{"devflow-tdd-enforcer": {"skipConditions": {"envOverride": "NO"}}}"#,
        )]);
        repo.pull_request(&[]).audit(&[]).expect("policy-", &[level]);
    }
}

#[test]
fn a_pull_request_may_repair_a_policy_but_not_break_one() {
    let repo = Repo::default();
    repo.on_main(&[(POLICY, "[rules\n")]);
    repo.commit(&[(POLICY, "[rules]\n")]);
    let report = repo.pull_request(&[]).audit(&[]).succeeded().json();
    assert!(report["notices"][0].as_str().unwrap().contains("defaults"));
    repo.commit(&[(POLICY, "prest = 'strict'\n")]);
    repo.pull_request(&[]).audit(&[]).refused(&["`preset`"]);
}
