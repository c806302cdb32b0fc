//! What the reports show of the experiments: the table of files, the change's lines and the expectations.

use crate::shop::*;
use crate::support::Repo;

const LIMIT: Edit =
    (FEE, "def fee(cents):\n", "def fee(cents):\n    if cents > 9000:\n        return '``` <b>'.count('x')\n");

/// A change with a piece that a test needs, a branch that none does, and an expectation that changes.
fn changed_shop() -> Repo {
    let repo = shop_with(&[]);
    let tip_test = (TESTS, END, "\n\ndef test_tip():\n    assert shop.tip(80) == 20\n");
    let sign = (FEE, "cents - fee(cents)", "cents + fee(cents)");
    commit(&repo, "Change fees", &[LIMIT, TIP, tip_test, sign, (TESTS, "== 45", "== 55")]);
    repo
}

#[test]
#[ignore = "needs pytest"]
fn the_page_the_summary_and_a_verbose_report_have_the_same_facts() {
    let repo = changed_shop();
    let outputs = ["--output", "html=../page.html", "--output", "markdown=../summary.md"];
    let terminal = repo.tool(&[&["--prove", "--verbose"], &outputs[..]].concat()).out;
    let page = repo.read("../page.html");
    let summary = repo.read("../summary.md");
    for report in [&terminal, &page, &summary] {
        for fact in [
            "2 of its 4 pieces can be undone unnoticed",
            "unneeded: no test needs this branch",
            "needed by test_tip (tests/test_fee.py:20)",
            "return cents // 4",
            "assert shop.refund(50) == 45",
            "assert shop.refund(50) == 55",
        ] {
            assert!(report.contains(fact), "no {fact:?} in:\n{report}");
        }
        assert!(!report.contains("shop.tip(80)"), "{report}");
    }
    assert!(
        terminal.contains("✗    3|+         return '``` <b>'") && terminal.contains("✓   14|+     return cents // 4")
    );
    assert!(!page.contains("<b>'") && !summary.lines().any(|line| line.trim_start().starts_with("``` <b>")));
    assert!(!repo.tool(&["--prove"]).out.contains("return cents // 4"));
}
