//! Checks findings against `fingerprints.txt`. That table is no snapshot, so renewing the snapshots cannot change it.

use serde_json::Value;

use crate::pin::new_repo;

const TABLE: &str = include_str!("fingerprints.txt");

/// Fails unless the table's lines for this scenario are exactly these findings, in any order.
#[track_caller]
pub fn check(scenario: &str, findings: &[Value]) {
    let mut found: Vec<_> = findings.iter().flat_map(|finding| table_lines(scenario, finding)).collect();
    let mut pinned: Vec<_> = TABLE.lines().filter(|line| line.split(' ').next() == Some(scenario)).collect();
    found.sort();
    pinned.sort_unstable();
    assert!(
        found == pinned,
        "The fingerprints of {scenario} differ from fingerprints.txt.\n\
         If a pinned one has changed, fix the code: users' waivers depend on it. Add lines only for new findings.\n\
         Pinned:\n{}\nFound:\n{}\n",
        pinned.join("\n"),
        found.join("\n"),
    );
}

/// A finding that joins several is pinned by its parts, since its own fingerprint is made of theirs.
fn table_lines(scenario: &str, finding: &Value) -> Vec<String> {
    let rule = finding["rule"].as_str().expect("a rule");
    let reason = finding["reason"].as_str().unwrap_or("-");
    let parts = finding["parts"].as_array().map_or(std::slice::from_ref(finding), Vec::as_slice);
    let fingerprints = parts.iter().map(|part| part["fingerprint"].as_str().expect("a fingerprint"));
    fingerprints.map(|fingerprint| format!("{scenario} {rule} {reason} {fingerprint}")).collect()
}

#[test]
fn every_rule_has_a_scenario() {
    let list = new_repo().tool(&["explain"]);
    let first_words = list.succeeded().out.lines().filter_map(|line| line.split_whitespace().next());
    let rules: Vec<_> = first_words.filter(|word| word.starts_with(char::is_lowercase)).collect();
    assert!(rules.len() >= 20, "{}", list.out);
    for rule in rules {
        let prefix = format!("{rule}.");
        assert!(TABLE.lines().any(|line| line.starts_with(&prefix)), "no scenario pins {rule}");
    }
}
