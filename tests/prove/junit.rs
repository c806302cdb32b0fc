//! `prove.junit`, with reports in the shapes that runners write.

use proptest::prelude::*;
use tdd_audit::lab::drivers::xml_report;
use tdd_audit::lab::outcome::TestOutcome;

use crate::support::{Repo, seeded};
use crate::{expect_verdicts, fixed_under, prove};

const POLICY: &str = "command = \"sh tests/run.sh\"\njunit = \"out/*.xml\"";

/// A project whose runner writes one report at the head, and another without the change.
fn reporting(at_head: &str, without_change: &str) -> Repo {
    let repo = fixed_under(POLICY);
    let runner =
        "mkdir -p out\nif grep -q 2 fee.py; then side=head; else side=base; fi\ncp tests/$side.txt out/all.xml\n";
    repo.commit(&[("tests/run.sh", runner), ("tests/head.txt", at_head), ("tests/base.txt", without_change)]);
    repo
}

fn suite(cases: &str) -> String {
    format!("<?xml version=\"1.0\"?>\n<testsuites><testsuite name=\"all\">{cases}</testsuite></testsuites>")
}

const PASSES: &str = r#"<testcase classname="tests.test_fee" name="test_doubles"/>"#;

#[test]
fn a_test_is_found_however_its_runner_names_it() {
    let spellings = [
        r#"classname="tests.test_fee" name="test_doubles[a-1]""#,
        r#"name="test_doubles()""#,
        r#"name="shop::fees::test_doubles""#,
        r#"name="test_doubles/empty_cart""#,
        r#"name="test_doubles with data set #0" file="/ci/work/tests/test_fee.py""#,
        r#"name="Test doubles" file="tests\test_fee.py""#,
        r#"name="is twice as much" file="./tests/test_fee.py" line="3""#,
    ];
    for attributes in spellings {
        let failed = format!("<testcase {attributes}><failure>no</failure></testcase>");
        let repo = reporting(&suite(&format!("<testcase {attributes}/>")), &suite(&failed));
        expect_verdicts(&repo, &["test_doubles proven"]);
    }
}

#[test]
fn the_failure_of_another_test_is_not_claimed() {
    let others = [
        r#"classname="tests.test_fee" name="test_doubles_twice""#,
        r#"classname="tests.test_fee" name="never test_doubles""#,
        r#"classname="tests.test_fee.TestCards" name="test_doubles""#,
        r#"classname="tests.test_tip" name="test_doubles""#,
        r#"file="tests/test_tip.py" name="test_doubles""#,
    ];
    let failures: String = others.map(|attributes| format!("<testcase {attributes}><error/></testcase>")).concat();
    let repo = reporting(&suite(PASSES), &suite(&(failures + PASSES)));
    expect_verdicts(&repo, &["test_doubles passes-without-change"]);
}

#[test]
fn a_namesake_in_another_file_does_not_stand_in_for_a_test_that_never_ran() {
    let report = suite(r#"<testcase classname="tests.test_tip" name="test_doubles"/>"#);
    let repo = reporting(&report, &report);
    repo.commit(&[("tests/test_tip.py", "")]);
    prove(&repo).refused(&["never reported"]);
}

#[test]
fn a_file_that_does_not_load_is_told_from_a_failing_test() {
    let unloaded = r#"<testcase classname="" name="tests.test_fee"><error message="collection failure"/></testcase>"#;
    expect_verdicts(&reporting(&suite(PASSES), &suite(unloaded)), &["test_doubles needs-change-to-build"]);
}

#[test]
fn a_report_may_have_a_byte_order_mark_and_crlf() {
    let failed = "<testcase\r\n\tname=\"test_doubles\">\r\n<failure><![CDATA[<testcase/>]]></failure></testcase>";
    let repo = reporting(&format!("\u{feff}{}", suite(PASSES)), &suite(failed));
    expect_verdicts(&repo, &["test_doubles proven"]);
}

#[test]
fn a_trx_report_is_read_too() {
    let report = |outcome| {
        format!(
            r#"<TestRun><Results><UnitTestResult testId="a" testName="Twice" outcome="{outcome}"/></Results>
            <TestDefinitions><UnitTest id="a"><TestMethod className="Shop.Fees" name="test_doubles"/></UnitTest>
            </TestDefinitions></TestRun>"#
        )
    };
    expect_verdicts(&reporting(&report("Passed"), &report("Failed")), &["test_doubles proven"]);
}

#[test]
fn a_missing_or_broken_report_is_no_pass() {
    prove(&fixed_under("command = \"true\"\njunit = \"out/*.xml\"")).refused(&["no report"]);
    prove(&reporting(&format!("<testsuite>{PASSES}"), "")).refused(&["out/all.xml"]);
}

#[test]
fn a_committed_report_is_not_taken_for_the_run_s() {
    let repo = fixed_under("command = \"true\"\njunit = \"out/*.xml\"");
    repo.commit(&[("out/all.xml", &suite(PASSES))]);
    prove(&repo).refused(&["no report"]);
}

#[test]
fn a_pattern_that_cannot_work_is_refused() {
    prove(&fixed_under("junit = \"out/*.xml\"")).refused(&[".tdd-audit.toml", "prove.command"]);
    for pattern in ["out/[a.xml", "../out.xml", "/tmp/out.xml", ""] {
        prove(&fixed_under(&format!("command = \"true\"\njunit = \"{pattern}\""))).refused(&[".tdd-audit.toml:3"]);
    }
}

proptest! {
    #![proptest_config(seeded(128))]

    #[test]
    fn each_case_keeps_its_name_and_its_outcome(cases in prop::collection::vec(("[a-z<&\"é]{1,6}", 0..4usize), 0..6)) {
        let children = ["<system-out>ok</system-out>", "<failure/>", "<skipped/>", "<flakyFailure/>"];
        let outcomes = [TestOutcome::Passed, TestOutcome::Failed, TestOutcome::Skipped, TestOutcome::Passed];
        let mut written = String::new();
        for (name, kind) in &cases {
            written += &format!("<testcase name=\"{}\">{}</testcase>", quick_xml::escape::escape(name), children[*kind]);
        }
        let read = xml_report::read(&suite(&written)).unwrap();
        let read: Vec<_> = read.into_iter().map(|case| (case.name, case.outcome)).collect();
        let wanted: Vec<_> = cases.into_iter().map(|(name, kind)| (name, outcomes[kind].clone())).collect();
        prop_assert_eq!(read, wanted);
    }

    #[test]
    fn a_report_that_is_cut_off_yields_no_case(kept in 0..100usize) {
        let report = suite(PASSES);
        prop_assert!(xml_report::read(&report[..kept]).unwrap_or_default().is_empty());
    }
}
