//! `--each`: a history, change by change.

use serde_json::{Value, json};

use crate::agents::*;
use crate::support::Repo;

const FEE: &str = "def fee(n):\n    return n\n";
const FEE_TEST: &str = "import pytest\nfrom fee import fee\n\n\ndef test_fee():\n    assert fee(1) == 1\n";
const MARKUP: &str = "Raise the <b>fee</b> | \u{1b}[31m ##[error]";

/// Merges a branch of these commits into `main`, and gives the merge's id.
fn merge(repo: &Repo, message: &str, commits: &[&[(&str, &str)]]) -> String {
    repo.git(&["checkout", "-qB", "feature", "main"]);
    for files in commits {
        repo.commit(files);
    }
    repo.git(&["checkout", "-q", "main"]);
    repo.git(&["merge", "-q", "--no-ff", "-m", message, "feature"]);
    repo.id("HEAD")
}

/// Three merges, oldest first. The first is test-first, and the second skips the test.
fn history(repo: &Repo) -> [String; 3] {
    let skipped = FEE_TEST.replace("def ", "@pytest.mark.skip\ndef ");
    [
        merge(repo, "Add a fee", &[&[("test_fee.py", FEE_TEST)], &[("fee.py", FEE)]]),
        merge(repo, MARKUP, &[&[("fee.py", "def fee(n):\n    return n + 1\n"), ("test_fee.py", &skipped)]]),
        merge(repo, "Put it back", &[&[("fee.py", FEE), ("test_fee.py", FEE_TEST)]]),
    ]
}

fn changes(report: &Value) -> &[Value] {
    report["changes"].as_array().expect("changes")
}

fn commits(report: &Value) -> Vec<&str> {
    changes(report).iter().map(|change| change["commit"].as_str().expect("an id")).collect()
}

#[test]
fn each_change_gets_the_audit_that_it_would_have_had() {
    let repo = Repo::default();
    let [first, second, third] = history(&repo);
    let run = repo.audit(&["--each", &format!("{first}~1")]);
    let report = run.json();
    assert_eq!((run.status, commits(&report)), (1, vec![&*third, &*second, &*first]));
    for change in changes(&report) {
        let id = change["commit"].as_str().unwrap();
        let alone = repo.audit(&[&format!("{id}~1..{id}")]).json();
        for field in ["passed", "findings", "shown", "unaudited"] {
            assert_eq!(change[field], alone[field], "{field} of {id}");
        }
    }
    assert_eq!(changes(&report)[2]["shown"]["test_first"], 1);
}

#[test]
fn a_session_on_this_machine_is_judged_in_each_change_for_its_work_there() {
    let repo = Repo::default();
    Script::new(code_first()).continue_here(&repo, "one");
    let first = repo.commit(&WORK);
    Script::new([user("Add a fee."), write("fee.py", FEE), commit()]).continue_here(&repo, "one");
    let second = repo.commit(&[("fee.py", FEE)]);
    let report = repo.with_env("RAYON_NUM_THREADS", "1").audit(&["--each", "main"]).json();
    for (change, id) in changes(&report).iter().zip([second, first]) {
        assert_eq!(change["agents"], json!(["Claude Code"]));
        assert_eq!(change["findings"], repo.audit(&[&format!("{id}~1..{id}")]).json()["findings"]);
    }
}

#[test]
fn the_role_of_a_folder_is_the_one_that_it_had_in_each_change() {
    let repo = Repo::default();
    repo.commit(&[("coverage/report.py", "def report():\n    return 1\n")]);
    repo.commit(&[("coverage/__init__.py", ""), ("coverage/report.py", "def report():\n    return 2\n")]);
    let report = repo.with_env("RAYON_NUM_THREADS", "1").audit(&["--each", "main"]).json();
    let files: Vec<_> = changes(&report).iter().map(|change| &change["shown"]["changed_files"]).collect();
    assert_eq!(files, [2, 0]);
}

#[test]
fn with_no_range_it_takes_the_last_hundred_and_with_all_every_one() {
    let repo = Repo::default();
    let script = "for i in $(seq 101); do git commit -q --allow-empty -m $i; done";
    repo.run("sh", &["-c", script]).succeeded();
    assert_eq!(commits(&repo.audit(&["--each"]).json()).len(), 100);
    assert_eq!(commits(&repo.audit(&["--each", "--all"]).json()).len(), 102);
}

#[test]
fn only_a_whole_history_stops_at_the_policys_since() {
    let repo = Repo::default();
    let [_, second, third] = history(&repo);
    repo.write(".tdd-audit.toml", format!("since = \"{second}\"\n"));
    assert_eq!(commits(&repo.audit(&["--each", "--all"]).json()), [&third]);
    let report = repo.audit(&["--each"]).json();
    assert_eq!(commits(&report).len(), 4);
    assert!(report["notices"].to_string().contains("3 of these changes predate"), "{report}");
}

#[test]
fn the_command_for_one_change_gives_its_findings_whatever_the_policy() {
    let repo = Repo::default();
    let [_, _, third] = history(&repo);
    let own = repo.write_home("my policy.toml", "rules.test-weakened = 'error'\n");
    for (policy, flags) in
        [(format!("since = '{third}'"), &[][..]), ("rules.test-weakened = 'off'".into(), &["--config", &own])]
    {
        repo.write(".tdd-audit.toml", policy);
        let out = repo.tool(&[&["--each"], flags].concat()).out;
        let command = out.lines().find_map(|line| line.strip_prefix("For one change's findings: ")).expect(&out);
        assert!(repo.run("sh", &["-c", command]).out.contains("`test_fee` is now skipped"), "{command}");
    }
}

#[test]
fn the_number_of_threads_changes_no_byte() {
    let repo = Repo::default();
    history(&repo);
    let [one, many] = ["1", "5"].map(|threads| repo.with_env("RAYON_NUM_THREADS", threads).audit(&["--each"]).out);
    assert!(one.contains("test-weakened") && one == many);
}

#[test]
fn a_change_that_cannot_be_audited_is_listed_and_the_rest_go_on() {
    let repo = Repo::default();
    let broken = repo.commit(&[(".tdd-audit/sessions/a.jsonl", "no record\n")]);
    repo.commit(&[("notes.md", "Notes\n")]);
    let run = repo.audit(&["--each", "main"]);
    run.refused(&["1 change could not be audited"]);
    let report: Value = serde_json::from_str(&run.out).unwrap();
    let passed: Vec<_> = changes(&report).iter().map(|change| &change["passed"]).collect();
    assert_eq!((passed, &report["passed"]), (vec![&json!(true), &json!(false)], &json!(false)));
    assert!(changes(&report)[1]["error"].as_str().unwrap().contains("a.jsonl"));
    for format in ["human", "markdown", "html", "junit", "github"] {
        let run = repo.tool(&["--each", "main", "--format", format, "--fail-on", "never"]);
        assert!(run.status == 2 && run.out.contains(&broken[..7]) && run.out.contains("a.jsonl"), "{}", run.out);
    }
}

#[test]
fn a_shallow_clone_lists_the_change_at_its_cut() {
    let repo = Repo::default();
    history(&repo);
    repo.git(&["clone", "-q", "--depth=1", &format!("file://{}", repo.path.display()), "../cut"]);
    let run = repo.beside("cut").tool(&["--each"]);
    assert!(run.status == 2 && run.out.contains("git fetch --unshallow"), "{}{}", run.out, run.err);
}

#[test]
fn a_waiver_at_the_newest_change_counts_for_an_older_one_in_ci() {
    let repo = Repo::default();
    history(&repo);
    let ci = repo.with_env("CI", "true");
    let report = ci.audit(&["--each"]).json();
    for finding in changes(&report).iter().flat_map(|change| change["findings"].as_array().unwrap()) {
        repo.tool(&["waive", finding["fingerprint"].as_str().unwrap(), "agreed"]).succeeded();
    }
    assert_eq!(ci.audit(&["--each"]).status, 1);
    repo.commit(&[]);
    ci.audit(&["--each"]).succeeded();
}

#[test]
fn every_format_names_the_change_that_failed_and_keeps_its_subject_text() {
    let repo = Repo::default();
    let [first, second, _] = history(&repo);
    for format in ["human", "markdown", "html", "junit", "github"] {
        let out = repo.tool(&["--each", "--format", format]).out;
        assert!(out.contains(&second[..7]) && out.contains("test-weakened"), "{out}");
        assert!(!out.contains('\u{1b}') && !out.contains("##["), "{out}");
        assert_eq!(out.contains("<b>fee"), matches!(format, "human" | "github"), "{out}");
        assert_eq!(out.contains(&first[..7]), format == "junit", "{out}");
    }
}

#[test]
fn a_merged_pull_request_goes_by_its_title() {
    let repo = Repo::default();
    merge(&repo, "Add a fee", &[&[("test_fee.py", FEE_TEST), ("fee.py", FEE)]]);
    merge(&repo, "Merge pull request #12 from dev/fee\n\nDrop the check", &[&[("test_fee.py", "")]]);
    let out = repo.tool(&["--each"]).out;
    assert!(out.contains("Drop the check (#12)") && !out.contains("dev/fee"), "{out}");
}

#[test]
fn changes_are_counted_by_month_folder_and_agent() {
    let repo = Repo::default();
    let transcript = Script::new([ask(), test(), red(), code(), green(), commit()]).export(&repo, Format::Claude);
    let session = std::fs::read_dir(&transcript).map_or(transcript.clone().into(), |mut files| {
        files.find(|file| file.as_ref().unwrap().path().is_file()).unwrap().unwrap().path()
    });
    repo.write("logs/one.jsonl", std::fs::read(session).unwrap());
    repo.write(".tdd-audit.toml", "[sessions]\npaths = [\"logs/**\"]\n");
    repo.commit(&WORK);
    repo.tick(70 * 24 * 3600);
    let signed = "Add a fee\n\nCo-authored-by: Cursor Agent <cursoragent@cursor.com>";
    repo.commit_as(signed, &[("billing/fee.py", FEE)]);
    repo.commit_as("Raise it\n\nCo-authored-by: Claude Martin <claude@example.com>", &[("billing/fee.py", "a = 1\n")]);

    let report = repo.audit(&["--each", "main"]).json();
    let counts = |key: &str| -> Vec<_> {
        let groups = report[key].as_array().expect(key).iter();
        groups.map(|group| (group["name"].as_str().unwrap(), group["changes"].as_u64().unwrap())).collect()
    };
    assert_eq!(counts("by_month"), [("2026-05", 1), ("2026-06", 0), ("2026-07", 2)]);
    assert_eq!(counts("by_folder")[0], ("billing/", 2));
    assert_eq!(counts("by_agent"), [("Claude Code", 1), ("Cursor", 1), ("no agent seen", 1)]);
    let page = repo.tool(&["--each", "main", "--format", "html"]).out;
    assert!(page.contains("<svg") && !page.contains("<script") && !page.contains("://") && !page.contains("Martin"));
}

#[test]
fn a_rare_warning_is_drawn_wide_enough_to_see_but_does_not_outgrow_a_short_bar() {
    let repo = Repo::default();
    for number in 0..60 {
        repo.commit(&[("billing/fee.py", &format!("# Note {number}\n"))]);
    }
    repo.commit(&[("billing/fee.py", "RATE = 1\n")]);
    repo.commit(&[("till/tip.py", "RATE = 2\n")]);
    let page = repo.tool(&["--each", "main", "--format", "html"]).out;
    let warned_bar = |folder: &str| {
        let row = page.split_once(&format!("<span>{folder}</span>")).expect(folder).1;
        row.split_once("width=\"").expect("a bar").1.split_once('%').expect("a width").0.to_owned()
    };
    // One change is 1.64% of the longest bar.
    assert_eq!([warned_bar("billing/"), warned_bar("till/")], ["2.00", "1.64"]);
}

#[test]
fn a_folder_counts_every_change_to_it_and_not_only_those_with_findings() {
    let repo = Repo::default();
    repo.commit(&[("tests/test_fee.py", FEE_TEST), ("docs/fee.md", "Fees\n")]);
    repo.commit(&[("tests/test_fee.py", "")]);
    let folders = repo.audit(&["--each", "main"]).json()["by_folder"].clone();
    assert_eq!(
        [&folders[0]["name"], &folders[0]["changes"], &folders[0]["warned"]],
        [&json!("tests/"), &json!(2), &json!(1)]
    );
    assert!(folders[1].is_null(), "{folders}");
}

#[test]
fn a_verbose_report_gives_each_finding() {
    let repo = Repo::default();
    history(&repo);
    assert!(repo.tool(&["--each", "--verbose"]).out.contains("`test_fee` is now skipped"));
    assert!(!repo.tool(&["--each"]).out.contains("`test_fee`"));
}

#[test]
fn what_belongs_to_one_commit_is_refused() {
    let repo = Repo::default();
    repo.tool(&["--each", "--format", "sarif"]).refused(&["--each", "SARIF"]);
    repo.tool(&["--each", "--output", "sarif=a.sarif"]).refused(&["--each", "SARIF"]);
    for flags in [&["--staged"][..], &["--coverage", "a"], &["--transcripts", "a"], &["--evidence", "a"]] {
        repo.tool(&[&["--each"], flags].concat()).refused(&["--each", flags[0]]);
    }
}

#[test]
fn a_whole_history_points_to_it() {
    let repo = Repo::default();
    history(&repo);
    assert!(repo.tool(&["--all"]).out.contains("tdd-audit --each"));
    assert!(!repo.tool(&["--each"]).out.contains("tdd-audit --each`"));
}

#[test]
fn init_says_what_would_have_failed() {
    let repo = Repo::default();
    let [_, second, _] = history(&repo);
    let run = repo.tool(&["init"]);
    let out = &run.succeeded().out;
    assert!(
        out.contains("1 would have failed") && out.contains("test-weakened") && out.contains(&second[..7]),
        "{out}"
    );
}
