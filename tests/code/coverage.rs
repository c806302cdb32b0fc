use crate::support::{Repo, Run};

const RULE: &str = "coverage";
const FAILS: &[&str] = &["coverage error"];
const SOURCE: &str = "shop/rates.py";

/// Two old lines, then five new ones and a comment.
fn changed() -> Repo {
    let repo = Repo::default();
    let lines = |count: usize| (1..=count).map(|line| format!("rate{line} = {line}\n")).collect::<String>();
    repo.on_main(&[(SOURCE, &lines(2)), ("mail/rates.py", "")]);
    repo.commit(&[(SOURCE, &(lines(7) + "# The end.\n"))]);
    repo
}

fn lcov(path: &str, hits: &[u32]) -> String {
    let lines: String = hits.iter().zip(1..).map(|(hits, line)| format!("DA:{line},{hits}\n")).collect();
    format!("TN:\nSF:{path}\nFNL:0,1,2\nBRDA:1,0,jump to line 2,-\n{lines}end_of_record\n")
}

fn cobertura(path: &str, hits: &[u32]) -> String {
    let (root, file) = path.rsplit_once('/').unwrap_or((".", path));
    let lines: String =
        hits.iter().zip(1..).map(|(hits, line)| format!("<line hits='{hits}' number='{line}'/>\n")).collect();
    format!(
        "<?xml version='1.0'?>\n<!DOCTYPE coverage SYSTEM 'coverage-04.dtd'>\n<coverage><sources><source>{root}</source></sources>\
         <packages><package><classes><class filename='{file}'><lines>\n{lines}</lines></class></classes></package></packages></coverage>\n"
    )
}

fn audit(repo: &Repo, report: impl AsRef<[u8]>) -> Run {
    repo.audit(&["--only", RULE, "--coverage", &repo.write_home("report", report)])
}

#[test]
fn four_in_five_of_the_changed_lines_must_run() {
    let repo = changed();
    for format in [lcov, cobertura] {
        audit(&repo, format("/ci/shop/rates.py", &[0, 0, 1, 1, 0, 1, 9])).expect(RULE, &[]);
        let found = audit(&repo, format("/ci/shop/rates.py", &[1, 1, 1, 0, 0, 1, 0])).expect(RULE, FAILS);
        let message = "tests cover 2 of the 5 changed lines (40%, under 80%); they miss shop/rates.py:4-5,7";
        assert_eq!((&found[0]["message"], &found[0]["location"]["line"]), (&message.into(), &4.into()));
    }
}

#[test]
fn the_policy_sets_the_minimum() {
    let repo = changed();
    let report = lcov(SOURCE, &[0, 0, 1, 1, 0, 1, 1]);
    repo.write(".tdd-audit.toml", "[coverage]\nminimum = 80.5\n");
    audit(&repo, &report).expect(RULE, FAILS);
    repo.write(".tdd-audit.toml", "[coverage]\nminimum = 800\n");
    audit(&repo, &report).refused(&[".tdd-audit.toml:2", "percentage"]);
}

#[test]
fn a_path_goes_to_the_file_with_the_longest_common_suffix() {
    let (repo, none, all) = (changed(), [0; 7], [1; 7]);
    audit(&repo, lcov(r"C:\ci\shop\rates.py", &none) + &lcov("/ci/mail/rates.py", &all)).expect(RULE, FAILS);
    for other in ["/ci/mail/rates.py", "rates.py", "/usr/lib/bank/rates.py"] {
        audit(&repo, lcov(other, &all)).refused(&["matches no changed file"]);
    }
}

#[test]
fn a_report_made_inside_one_package_of_several_goes_to_that_package() {
    audit(&changed(), lcov("/app/till.py", &[1]) + &lcov("/app/rates.py", &[0; 7]))
        .refused(&["matches no changed file"]);
    let repo = changed();
    repo.commit(&[("shop/till.py", "open = True\n")]);
    audit(&repo, lcov("/app/till.py", &[1]) + &lcov("/app/rates.py", &[0; 7])).expect(RULE, FAILS);
}

#[test]
fn runs_of_one_file_add_up() {
    audit(&changed(), lcov(SOURCE, &[0, 0, 1, 1, 1, 0, 0]) + &lcov("./shop/rates.py", &[0, 0, 0, 0, 0, 1, 1]))
        .expect(RULE, &[]);
}

#[test]
fn a_changed_file_that_the_report_lacks_is_unaudited() {
    let repo = changed();
    repo.commit(&[("shop/till.py", "open = True\n"), ("tests/test_till.py", "assert open\n")]);
    let unaudited = audit(&repo, lcov(SOURCE, &[1; 7])).succeeded().json()["unaudited"].clone();
    assert_eq!(
        unaudited,
        serde_json::json!([{ "path": "shop/till.py", "why": "the coverage report does not list it" }])
    );
}

#[test]
fn a_range_with_no_production_change_has_nothing_to_cover() {
    let repo = Repo::default();
    repo.commit(&[("NOTES.md", "Later.\n")]);
    audit(&repo, lcov(SOURCE, &[0])).expect(RULE, &[]);
}

#[test]
fn inline_tests_do_not_pad_the_share() {
    let repo = Repo::default();
    repo.commit(&[("src/lib.rs", "fn levy() {}\n#[test]\nfn runs() {\n    a();\n    b();\n}\n")]);
    audit(&repo, lcov("src/lib.rs", &[0, 1, 1, 1, 1, 1])).expect(RULE, FAILS);
}

#[test]
fn a_report_reads_the_same_however_it_was_saved() {
    let repo = changed();
    for report in [lcov(SOURCE, &[0; 7]), cobertura(SOURCE, &[0; 7])] {
        let windows = format!("\u{feff}{}", report.replace('\n', "\r\n\r\n"));
        audit(&repo, &windows).expect(RULE, FAILS);
        audit(&repo, windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>()).expect(RULE, FAILS);
    }
}

#[test]
fn a_report_that_cannot_be_read_is_refused() {
    let repo = changed();
    let (lcov, xml) = (lcov(SOURCE, &[1; 7]), cobertura(SOURCE, &[1; 7]));
    let cut = |report: &str, at: &str| report[..report.find(at).expect(at)].to_owned();
    for report in [
        "",
        "{\"total\": 100}",
        "<report/>",
        &lcov.replace("DA:3", "DA:x"),
        &cut(&lcov, "DA:5"),
        &cut(&xml, "</lines>"),
    ] {
        audit(&repo, report).refused(&["cannot read the coverage report"]);
    }
    repo.audit(&["--coverage", "missing.info"]).refused(&["missing.info"]);
}

#[test]
fn waiving_passes() {
    let repo = changed();
    repo.follow_waive_help(&["--coverage", &repo.write_home("report", lcov(SOURCE, &[0; 7]))]);
}
