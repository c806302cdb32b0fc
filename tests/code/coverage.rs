use std::fs::File;
use std::path::Path;
use std::time::{Duration, UNIX_EPOCH};

use jiff::{SignedDuration, Timestamp};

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

fn audit_all(repo: &Repo, reports: &[String]) -> Run {
    let mut args = vec!["--only", RULE];
    for report in reports {
        args.extend(["--coverage", report]);
    }
    repo.audit(&args)
}

#[track_caller]
fn assert_fails_with(run: &Run, words: &str) {
    let found = run.expect(RULE, FAILS);
    assert!(found[0]["message"].as_str().expect("a message").contains(words), "{}", run.out);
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

#[test]
fn a_line_that_any_report_saw_run_is_covered() {
    let repo = changed();
    let unit = repo.write_home("unit", lcov(SOURCE, &[0, 0, 1, 1, 0, 0, 0]));
    let browser = repo.write_home("browser", cobertura("/ci/shop/rates.py", &[0, 0, 0, 1, 1, 0, 0]));
    assert_fails_with(&audit_all(&repo, &[unit, browser]), "3 of the 5");
}

#[test]
fn one_report_that_cannot_be_read_stops_the_audit() {
    let repo = changed();
    let reports = [repo.write_home("whole", lcov(SOURCE, &[1; 7])), repo.write_home("torn", "mode: set\na.go:1.1,2")];
    audit_all(&repo, &reports).refused(&["torn", "line 2"]);
}

#[test]
fn a_whole_report_that_lists_nothing_may_stand_beside_another() {
    let repo = changed();
    let reports = [
        repo.write_home("python", lcov(SOURCE, &[1; 7])),
        repo.write_home("go", "mode: atomic\n"),
        repo.write_home("java", "<report name='parent'></report>"),
    ];
    audit_all(&repo, &reports).succeeded();
}

#[test]
fn each_package_of_a_monorepo_gets_the_report_that_lies_in_it() {
    let repo = Repo::default();
    let code = "export const port = 80;\n";
    repo.commit(&[("src/index.ts", code), ("apps/a/src/index.ts", code), ("apps/b/src/index.ts", code)]);
    let reports = [("", 1), ("apps/a/", 1), ("apps/b/", 0)]
        .map(|(folder, hits)| repo.write(&format!("{folder}coverage/lcov.info"), lcov("src/index.ts", &[hits])));
    let run = audit_all(&repo, &reports);
    assert_fails_with(&run, "2 of the 3 changed lines (66%, under 80%); they miss apps/b/src/index.ts:1");
}

#[test]
fn a_path_inside_the_checkout_is_taken_as_it_stands() {
    let repo = Repo::default();
    repo.on_main(&[("app/main.py", "port = 80\n")]);
    repo.commit(&[("main.py", "port = 81\n")]);
    audit(&repo, lcov(&repo.path.join("main.py").display().to_string(), &[0])).expect(RULE, FAILS);
}

#[test]
fn a_file_is_looked_for_under_each_source_root() {
    let with_roots = |other: &str| {
        cobertura("/ci/shop/rates.py", &[0; 7]).replace("<sources>", &format!("<sources><source>{other}</source>"))
    };
    let repo = changed();
    repo.on_main(&[("bank/iban.py", "")]);
    repo.git(&["rebase", "-q", "main"]);
    audit(&repo, with_roots("/ci/bank")).expect(RULE, FAILS);
    // Both roots hold a rates.py, and nothing says which is meant.
    audit(&repo, with_roots("/ci/mail")).refused(&["matches no changed file"]);
}

#[test]
fn a_go_file_is_found_through_its_module() {
    let code = "package shop\n\nfunc Fee(n int) int {\n\treturn n * 2\n}\n";
    let repo = Repo::default();
    repo.on_main(&[("server/go.mod", "module example.com/shop // v1\n"), ("shop/fee.go", code)]);
    repo.commit(&[("server/fee.go", code)]);
    let block = |hits: u32| format!("mode: count\nexample.com/shop/fee.go:3.21,5.2 1 {hits}\n");
    assert_fails_with(&audit(&repo, block(0)), "server/fee.go:3-4");
    audit(&repo, block(7) + &block(0)).expect(RULE, &[]);
}

#[test]
fn a_clover_condition_ran_if_it_went_either_way() {
    let report = |counts: &str| {
        let file = format!("<file name='{SOURCE}'><class name='A'/><line num='3' type='cond' {counts}/></file>");
        format!("<coverage><project><package name='shop'>{file}</package></project></coverage>")
    };
    let repo = changed();
    audit(&repo, report("truecount='0' falsecount='2'")).expect(RULE, &[]);
    audit(&repo, report("truecount='0' falsecount='0'")).expect(RULE, FAILS);
    // Istanbul counts the branches that were missed as `falsecount`.
    audit(&repo, report("count='0' truecount='0' falsecount='2'")).expect(RULE, FAILS);
}

#[test]
fn namesakes_in_a_jacoco_report_of_several_modules_go_to_their_own() {
    let code = "class Fee { int of() { return 1; } }\n";
    let repo = Repo::default();
    repo.commit(&[("api/src/main/java/shop/Fee.java", code), ("core/src/main/java/shop/Fee.java", code)]);
    let group = |name: &str, covered: u32| {
        let file = format!("<sourcefile name='Fee.java'><line nr='1' mi='2' ci='{covered}'/></sourcefile>");
        format!("<group name='{name}'><package name='shop'>{file}</package></group>")
    };
    let run = audit(&repo, format!("<report name='all'>{}{}</report>", group("api", 1), group("core", 0)));
    assert_fails_with(&run, "1 of the 2 changed lines (50%, under 80%); they miss core/");
}

#[test]
fn a_long_statement_counts_once() {
    let repo = Repo::default();
    repo.commit(&[(SOURCE, "RATES = [\n    1,\n    2,\n    3,\n    4,\n]\nlevy(\n    RATES,\n)\n")]);
    let run = audit(&repo, format!("SF:{SOURCE}\nDA:1,1\nDA:7,0\nend_of_record\n"));
    assert_fails_with(&run, "1 of the 2 changed lines (50%, under 80%); they miss shop/rates.py:7");
}

#[test]
fn a_statement_that_the_report_leaves_out_does_not_count_with_the_one_around_it() {
    let repo = Repo::default();
    let code = "def levy(net):\n    if net:  # pragma: no cover\n        return 1\n    return 0\n";
    repo.on_main(&[(SOURCE, code)]);
    repo.commit(&[(SOURCE, &code.replace("return 1", "return 2"))]);
    audit(&repo, format!("SF:{SOURCE}\nDA:1,0\nDA:4,0\nend_of_record\n")).expect(RULE, &[]);
}

#[test]
fn a_report_on_a_longer_file_gives_no_verdict() {
    let repo = changed();
    audit(&repo, lcov(SOURCE, &[1; 20])).refused(&["shop/rates.py", "another version", "line 20"]);
    repo.commit(&[("shop/till.py", "open = True\n")]);
    let run = audit(&repo, lcov(SOURCE, &[0; 20]) + &lcov("shop/till.py", &[1]));
    assert!(run.succeeded().unaudited().contains("another version"), "{}", run.out);
}

#[test]
fn a_report_made_at_the_base_gives_no_verdict() {
    let old = "def levy(net):\n    return net\n\n\ndef duty(net):\n    return 0\n";
    let report = format!("SF:{SOURCE}\nDA:1,1\nDA:2,1\nDA:5,1\nDA:6,1\nend_of_record\n");
    let repo = Repo::default();
    repo.on_main(&[(SOURCE, old)]);
    repo.commit(&[(SOURCE, &old.replace("    return net", "    net += 1\n    net *= 2\n    return net"))]);
    audit(&repo, &report).refused(&["another version", "line 5"]);

    repo.commit(&[(SOURCE, &format!("{old}\n\ndef toll(net):\n    return 3\n"))]);
    assert!(audit(&repo, &report).unaudited().contains("the new function toll"));
}

const TWO_FUNCTIONS: &str = "def levy(net):\n    return net\ndef duty(net):\n    return 0\n";

#[test]
fn a_function_that_is_no_longer_where_a_report_has_it_shows_another_version() {
    let repo = Repo::default();
    repo.commit(&[(SOURCE, TWO_FUNCTIONS)]);
    repo.commit(&[(SOURCE, &TWO_FUNCTIONS.replace("    return net", "    net += 1\n    net *= 2\n    return net"))]);
    let lines = "<line number='1' hits='1'/>";
    let formats = [
        format!("SF:{SOURCE}\nFN:LINE,duty\nDA:1,1\nend_of_record\n"),
        format!("SF:{SOURCE}\nFN:LINE,9,Rates.duty\nDA:1,1\nend_of_record\n"),
        format!("SF:{SOURCE}\nFNL:0,LINE,9\nFNA:0,1,duty\nDA:1,1\nend_of_record\n"),
        format!(
            "<coverage><class filename='{SOURCE}'><method name='duty'><line number='LINE' hits='1'/></method>{lines}</class></coverage>"
        ),
        format!(
            "<coverage><project><file name='{SOURCE}'><line num='LINE' type='method' name='duty' count='1'/></file></project></coverage>"
        ),
        "<report name='a'><package name='shop'><class sourcefilename='rates.py'><method name='duty' line='LINE'/></class>\
         <sourcefile name='rates.py'><line nr='1' ci='1'/></sourcefile></package></report>"
            .to_owned(),
    ];
    for report in formats {
        audit(&repo, report.replace("LINE", "3")).refused(&["another version", "duty", "line 3"]);
        audit(&repo, report.replace("LINE", "5")).succeeded();
        // No version has it there, so the tool is at fault.
        audit(&repo, report.replace("LINE", "1")).succeeded();
    }
}

#[test]
fn the_checksum_of_a_line_shows_another_version() {
    let repo = Repo::default();
    repo.on_main(&[(SOURCE, "rate = 1\n")]);
    repo.commit(&[(SOURCE, "rate = 2\n")]);
    let report = |checksum| format!("SF:{SOURCE}\nDA:1,1,{checksum}\nend_of_record\n");
    audit(&repo, report("Dcbeuil09JjWenYKVW1CBA")).refused(&["another version", "checksum of line 1"]);
    audit(&repo, report("c75p5F9qqMLk5VCB+Tsh1A")).succeeded();
    audit(&repo, report("of-another-kind")).succeeded();
}

#[test]
fn a_go_block_that_starts_past_the_end_of_its_line_shows_another_version() {
    let old = "package shop\nfunc Fee(n int) int {\n\treturn n\n}\n";
    let repo = Repo::default();
    repo.on_main(&[("fee.go", old)]);
    repo.commit(&[("fee.go", &old.replace("func Fee", "const rate = 2\nfunc Fee"))]);
    audit(&repo, "mode: set\nfee.go:2.21,4.2 1 1\n").refused(&["another version", "line 2"]);
    audit(&repo, "mode: set\nfee.go:3.21,5.2 1 1\n").succeeded();
}

fn set_modified(path: impl AsRef<Path>, time: Timestamp) {
    let time = UNIX_EPOCH + Duration::from_secs(time.as_second().unsigned_abs());
    File::options().write(true).open(path).and_then(|file| file.set_modified(time)).expect("a file");
}

#[test]
fn a_report_that_is_older_than_the_last_edit_gives_no_verdict() {
    let repo = changed();
    let minutes_ago = |minutes| repo.now() - SignedDuration::from_mins(minutes);
    let audit_report_of = |minutes| {
        let report = repo.write_home("report", lcov(SOURCE, &[1; 7]));
        set_modified(&report, minutes_ago(minutes));
        audit_all(&repo, &[report])
    };
    set_modified(repo.path.join(SOURCE), minutes_ago(60));
    audit_report_of(70).refused(&["another version", "older than"]);
    audit_report_of(50).succeeded();

    let stamped = |minutes| {
        let root = format!("<coverage timestamp='{}'>", minutes_ago(minutes).as_millisecond());
        cobertura(SOURCE, &[1; 7]).replace("<coverage>", &root)
    };
    audit(&repo, stamped(70)).refused(&["another version", "older than"]);
    audit(&repo, stamped(50)).succeeded();

    // A checkout, as in a later job, is no edit.
    set_modified(repo.path.join(SOURCE), minutes_ago(-60));
    audit_report_of(70).succeeded();
}

#[test]
fn a_new_function_that_a_report_lacks_is_unaudited_beside_lines_that_it_has() {
    let repo = Repo::default();
    repo.commit(&[(SOURCE, TWO_FUNCTIONS)]);
    let run = audit(&repo, lcov(SOURCE, &[1, 1]));
    assert!(run.succeeded().unaudited().contains("the new function duty"), "{}", run.out);
}

#[test]
fn a_file_with_nothing_to_run_need_not_be_listed() {
    let repo = Repo::default();
    repo.commit(&[
        ("kinds.go", "package shop\n\ntype Cents int\n\nvar ErrLate = errors.New(\"late\")\n"),
        ("src/kinds.ts", "export interface Row {\n  cents: number;\n}\n"),
        ("src/lib.rs", "pub mod price;\n"),
    ]);
    assert_eq!(audit(&repo, lcov("main.go", &[1])).succeeded().unaudited(), "[]");
}

#[test]
fn a_waiver_also_stands_for_the_comments_that_a_report_lists() {
    let repo = Repo::default();
    repo.commit(&[(SOURCE, "levy()\n# Then the rest.\n\nduty()\n")]);
    let found = audit(&repo, lcov(SOURCE, &[0; 4])).expect(RULE, FAILS);
    // Version 0.1.0 counted those lines, and stored waivers have its fingerprints.
    assert_eq!(found[0]["fingerprint"], "0292f545");
}
