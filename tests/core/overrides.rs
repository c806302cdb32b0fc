//! A policy that differs by path, and lists that add to the built-in ones.

use serde_json::Value;

use crate::agents::*;
use crate::support::{CODE_TICKED, LIST, Repo};

const POLICY: &str = ".tdd-audit.toml";
const OLD: (&str, &str) = ("legacy/old.py", "def old(n):\n    return n * 3\n");
const NEW: (&str, &str) = ("shop/new.py", "def new(n):\n    return n + 7\n");

fn overriding(paths: &str, rule: &str, level: &str) -> String {
    format!("[[override]]\npaths = [\"{paths}\"]\nrules = {{ {rule} = \"{level}\" }}\n")
}

fn under(policy: &str) -> Repo {
    let repo = Repo::default();
    repo.on_main(&[(POLICY, policy)]);
    repo
}

/// The open findings of a rule, each as `level path`.
fn levels(repo: &Repo, rule: &str, args: &[&str]) -> Vec<String> {
    let findings = repo.audit(&[&["--only", rule], args].concat()).findings();
    let text = |value: &Value| value.as_str().unwrap().to_owned();
    findings
        .iter()
        .map(|finding| format!("{} {}", text(&finding["level"]), text(&finding["location"]["path"])))
        .collect()
}

#[test]
fn a_finding_about_a_package_is_split_only_where_its_files_differ_in_level() {
    for (level, wanted) in [
        ("off", &["error shop/new.py"][..]),
        ("warning", &["error shop/new.py", "warning legacy/old.py"]),
        ("error", &["error legacy/old.py"]),
    ] {
        let repo = under(&overriding("legacy/**", "change-untested", level));
        repo.commit(&[OLD, NEW]);
        assert_eq!(levels(&repo, "change-untested", &[]), wanted);
    }
}

#[test]
fn a_change_to_old_code_is_split_too() {
    let repo = under(&overriding("legacy/", "change-untested", "off"));
    repo.on_main(&[OLD, NEW]);
    repo.commit(&[(OLD.0, &OLD.1.replace('3', "4")), (NEW.0, &NEW.1.replace('7', "8"))]);
    assert_eq!(levels(&repo, "change-untested", &[]), ["warning shop/new.py"]);
}

#[test]
fn a_waiver_outlasts_a_new_override() {
    let repo = Repo::default();
    repo.commit(&[OLD, NEW]);
    repo.follow_waive_help(&[]);
    repo.write(POLICY, overriding("legacy/**", "change-untested", "warning"));
    repo.audit(&["--fail-on", "warning"]).succeeded();
}

#[test]
fn a_later_override_wins_over_an_earlier_one_the_rules_and_the_preset() {
    let start = "preset = 'strict'\nrules.change-untested = 'off'\n";
    let overrides =
        overriding("**", "change-untested", "error") + &overriding("legacy/**", "change-untested", "warning");
    let repo = under(&format!("{start}{overrides}{}", overriding("legacy/**", "coverage", "off")));
    repo.commit(&[OLD, NEW]);
    assert_eq!(levels(&repo, "change-untested", &[]), ["error shop/new.py", "warning legacy/old.py"]);
}

#[test]
fn an_override_switches_on_a_rule_for_its_paths_alone() {
    for rule in ["session-missing", "test-first-unshown"] {
        let repo = under(&overriding("shop/**", rule, "error"));
        repo.commit(&[OLD, NEW]);
        assert_eq!(levels(&repo, rule, &[]), ["error shop/new.py"]);
    }
}

#[test]
fn it_reaches_task_lists_and_the_files_that_sessions_wrote() {
    let repo = under(&overriding("specs/**", "task-order", "warning"));
    repo.commit(&[(LIST, CODE_TICKED)]);
    assert_eq!(levels(&repo, "task-order", &[]), [format!("warning {LIST}")]);

    let repo = under(&overriding("legacy/**", "write-before-red", "off"));
    let logs = Script::new([ask(), write(OLD.0, OLD.1), write(NEW.0, NEW.1)]).export(&repo, Format::Claude);
    repo.commit(&[OLD, NEW]);
    assert_eq!(levels(&repo, "write-before-red", &["--transcripts", &logs]), ["warning shop/new.py"]);
}

#[test]
fn a_finding_that_an_override_drops_replaces_no_other() {
    let repo = under(&overriding("shop/**", "test-never-failed", "off"));
    let logs = Script::new(code_first()).export(&repo, Format::Claude);
    repo.commit(&WORK);
    repo.audit(&["--transcripts", &logs]).expect("", &["write-before-red warning"]);
}

#[test]
fn files_that_are_left_out_neither_help_nor_hurt_the_coverage_of_others() {
    let repo = under(&overriding("legacy/**", "coverage", "off"));
    repo.commit(&[OLD, NEW]);
    for (old_hits, new_hits, wanted) in [(0, 1, &[][..]), (1, 0, &["error shop/new.py"])] {
        let file = |path, hits| format!("SF:{path}\nDA:1,1\nDA:2,{hits}\nend_of_record\n");
        let report = repo.write_home("lcov.info", file(OLD.0, old_hits) + &file(NEW.0, new_hits));
        assert_eq!(levels(&repo, "coverage", &["--coverage", &report]), wanted);
    }
}

#[test]
fn a_wrong_override_or_extension_is_refused_with_its_line() {
    let repo = Repo::default();
    for (text, words) in [
        ("[[override]]\nrules.coverage = 'off'\n", [":1", "paths"]),
        ("[[override]]\npaths = []\nrules.coverage = 'off'\n", [":2", "at least one"]),
        ("[[override]]\npaths = ['a']\n", [":1", "rules"]),
        ("[[override]]\npaths = ['a']\nrules.covrage = 'off'\n", [":3", "`coverage`"]),
        ("[[overrides]]\npaths = ['a']\n", [":1", "`override`"]),
        ("[override]\npaths = ['a']\n", [":1", "[[override]]"]),
        ("[sessions]\nextend_launcher = ['a']\n", [":2", "mean `extend_launchers`"]),
        ("[sessions]\nextend-launchers = ['a']\n", [":2", "mean `extend_launchers`"]),
        ("[sessions]\nextend_launchers = 'a'\n", [":2", "list"]),
        ("[sessions]\n\nextend_launchers = [1]\n", [":3", "string"]),
        ("[tasks]\n\nextend_known_paths = ['a[']\n", [":3", "glob"]),
        ("[delegation-competency.topics.mine]\nextend_words = ['a']\n", [":2", "write `words`"]),
        ("[coverage]\nextend_minimum = [1]\n", [":2", "is no list"]),
    ] {
        repo.write(POLICY, text);
        repo.audit(&[]).refused(&words);
    }
}

#[test]
fn an_extension_keeps_the_built_in_list_and_the_languages_names() {
    let repo = under("[paths]\nextend_test_names = ['check_*']\n");
    repo.commit(&[("check_a.py", "a = 1\n"), ("test_b.py", "b = 1\n"), ("CTest.java", "class CTest {}\n"), NEW]);
    assert_eq!(repo.audit(&[]).json()["shown"]["changed_files"], 1);
    repo.write(POLICY, "[paths]\ntest_names = ['test_*']\nextend_test_names = ['check_*']\n");
    assert_eq!(repo.audit(&[]).json()["shown"]["changed_files"], 2);
}

/// The dotted names of the lists in a table, at any depth.
fn lists(table: &toml::Table, above: &str) -> Vec<(String, String)> {
    let mut found = Vec::new();
    for (key, value) in table {
        match value {
            toml::Value::Array(_) => found.push((above.to_owned(), key.clone())),
            toml::Value::Table(inner) => found.extend(lists(inner, &format!("{above}\"{key}\"."))),
            _ => {}
        }
    }
    found
}

#[test]
fn every_built_in_list_has_a_twin_that_the_schema_knows() {
    let repo = Repo::default();
    let schema = repo.tool(&["schema"]).out;
    let mut policy = String::new();
    for file in std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src/policy/defaults")).unwrap() {
        let defaults = std::fs::read_to_string(file.unwrap().path()).unwrap().parse().unwrap();
        for (above, key) in lists(&defaults, "") {
            assert!(schema.contains(&format!("\"extend_{key}\"")), "{above}{key}");
            policy += &format!("{above}extend_{key} = ['more']\n");
        }
    }
    assert!(policy.lines().count() > 100);
    repo.write(POLICY, policy);
    repo.audit(&[]).succeeded();
}

#[test]
fn a_policy_file_in_a_subfolder_is_named_when_the_change_touches_its_folder() {
    let repo = Repo::default();
    let policy = "preset = 'strict'\n";
    repo.on_main(&[("shop/.tdd-audit.toml", policy), ("mail/.tdd-audit.toml", policy)]);
    repo.commit(&[("shop/api/notes.md", "Notes\n"), ("tests/fixtures/app/.tdd-audit.toml", policy)]);
    for place in [repo.clone(), repo.pull_request(&[])] {
        let notices = place.audit(&[]).json()["notices"].to_string();
        assert!(notices.contains("shop/.tdd-audit.toml") && notices.contains("[[override]]"), "{notices}");
        assert!(!notices.contains("mail/") && !notices.contains("fixtures"), "{notices}");
    }
    assert!(repo.tool(&["-C", "mail"]).out.contains("mail/.tdd-audit.toml"));
    assert!(!repo.tool(&["--config", "shop/.tdd-audit.toml"]).out.contains("shop/.tdd-audit.toml"));
}
