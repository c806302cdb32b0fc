use crate::support::{BOTH_TICKED, CODE_TICKED, LIST, PLANNED, Repo};

#[test]
fn a_finding_quotes_its_lines_and_says_what_to_do() {
    let repo = Repo::default();
    repo.commit(&[(LIST, PLANNED)]);
    let culprit = repo.commit_as("Add the ledger", &[(LIST, CODE_TICKED)]);
    let run = repo.tool(&[]);
    assert_eq!(run.status, 1);
    assert!(run.out.starts_with("Auditing 2 commits, main..feature (not yet on main)\n\nerror[task-order]: "));
    for part in [
        &format!("{LIST}:4 in {} \"Add the ledger\"", &culprit[..7]),
        "3 | - [ ] T001 [US1] Write unit tests for the refund ledger",
        "4 | - [x] T002 [US1] Implement the refund ledger",
        "= help: ",
        "tdd-audit waive ",
    ] {
        assert!(run.out.contains(part), "no {part:?} in:\n{}", run.out);
    }
    assert!(run.out.ends_with("Failed with 1 error.\n"), "{}", run.out);
}

#[test]
fn a_clean_run_is_short_and_claims_no_more_than_it_read() {
    let repo = Repo::default();
    repo.commit(&[(LIST, BOTH_TICKED), ("ledger.rb", "FEE = 1\n")]);
    let out = repo.tool(&["--skip", "change-untested"]).succeeded().out.clone();
    assert!(out.contains("Passed, but test-first is not shown: no sessions found"), "{out}");
    assert!(out.contains("Read 1 commit and 1 task list; no sessions or evidence files found."), "{out}");
    assert!(out.contains("--transcripts") && out.contains("had nothing to check; --verbose lists them."), "{out}");
    assert!(out.lines().count() < 12 && !out.contains("evidence-chain"), "{out}");
}

#[test]
fn a_team_with_no_task_lists_hears_of_them_only_as_not_found() {
    let repo = Repo::default();
    repo.commit(&[("notes.md", "Notes\n")]);
    for format in ["human", "markdown", "html"] {
        assert!(!repo.tool(&["--format", format]).out.contains("tasks.md"));
    }
    let out = repo.tool(&["--verbose"]).out;
    assert!(out.contains("tasks.md") && out.contains("evidence-chain"), "{out}");
}

#[test]
fn the_report_leads_with_the_changed_files_and_the_worst_of_them() {
    let repo = Repo::default();
    repo.commit(&[("test_fee.py", "from fee import fee\n\n\ndef test_fee():\n    assert fee(10) == 1\n")]);
    repo.commit(&[("fee.py", "def fee(n):\n    return n // 10\n"), ("tax.py", "RATE = 2\n")]);
    let out = repo.tool(&["--only", "test-weakened"]).out;
    let rows: Vec<_> =
        out.lines().skip(2).take(3).map(|row| row.split_whitespace().collect::<Vec<_>>().join(" ")).collect();
    let unshown = "tax.py not shown not tried neither a session nor the order of commits shows it";
    assert_eq!(rows, ["FILE TEST-FIRST TESTED WHY NOT", unshown, "fee.py yes (commits) not tried"]);
    assert!(out.contains("--prove"), "{out}");
    for format in ["markdown", "html"] {
        let out = repo.tool(&["--only", "test-weakened", "--format", format]).out;
        assert!(out.find("tax.py").is_some_and(|tax| Some(tax) < out.find("yes (commits)")), "{out}");
    }
}

#[test]
fn a_long_table_of_files_is_cut_short_unless_the_report_is_verbose() {
    let repo = Repo::default();
    for number in 10..40 {
        repo.write(&format!("shop/rate{number}.py"), format!("RATE = {number}\n"));
    }
    repo.commit(&[]);
    let rows = |args: &[&str]| repo.tool(&[&["--only", "test-weakened"], args].concat()).out;
    assert!(rows(&[]).contains("and 20 more, with --verbose") && !rows(&[]).contains("rate39"));
    assert!(rows(&["--verbose"]).contains("rate39"));
}

#[test]
fn an_empty_range_says_so() {
    let out = Repo::default().tool(&[]).succeeded().out.clone();
    assert!(
        out.starts_with("No commits to audit") && out.ends_with("Passed, but there was nothing to check.\n"),
        "{out}"
    );
}

#[test]
fn errors_that_do_not_fail_the_build_are_still_named() {
    let repo = Repo::default();
    repo.commit(&[(LIST, CODE_TICKED)]);
    assert!(repo.tool(&["--fail-on", "never"]).succeeded().out.contains("Passed with 1 error (--fail-on never)."));
}

#[test]
fn many_findings_of_one_kind_are_grouped() {
    let repo = Repo::default();
    for number in 0..9 {
        repo.write(&format!("specs/{number}/tasks.md"), CODE_TICKED.replace("refund", &format!("refund{number}")));
    }
    repo.commit(&[]);
    let out = repo.tool(&[]).out;
    assert_eq!(out.matches("= help: ").count(), 3, "{out}");
    assert!(out.contains("6 more of task-order"), "{out}");
    for finding in repo.audit(&[]).findings() {
        assert!(out.contains(finding["fingerprint"].as_str().unwrap()), "{out}");
    }
}

#[test]
fn a_waived_finding_stays_with_its_reason() {
    let repo = Repo::default();
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.follow_waive_help(&[]);
    let out = repo.tool(&[]).out;
    assert!(out.contains("waived[task-order]") && out.contains("agreed in review"), "{out}");
    assert!(out.contains("Passed with 1 waived."), "{out}");
}

#[test]
fn colour_follows_the_terminal_and_users_text_never_brings_any() {
    let repo = Repo::default();
    repo.commit_as("\u{1b}[2J ##[error]", &[("::a\n::b/tasks.md", &CODE_TICKED.replace("ledger", "\u{1b}[2J ##[x]"))]);
    let plain = repo.tool(&[]).out;
    assert!(!plain.contains('\u{1b}') && !plain.contains("##["), "{plain}");
    assert!(plain.lines().all(|line| !line.trim_start().starts_with("::")), "{plain}");
    let coloured = repo.with_env("CLICOLOR_FORCE", "1").tool(&[]).out;
    assert!(coloured.contains("\u{1b}[0m") && !coloured.contains("\u{1b}[2J"), "{coloured}");
    assert!(!repo.audit(&[]).out.contains("##["));
}
