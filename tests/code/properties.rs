use proptest::prelude::*;
use proptest::sample::{Index, select};

use crate::shop::{ALL, PYTHON, RUST, verdicts};
use crate::support::seeded;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Fate {
    Kept,
    Renamed,
    Skipped,
    Emptied,
    Deleted,
}

fn fates() -> impl Strategy<Value = Vec<Fate>> {
    prop::collection::vec(select(&[Fate::Kept, Fate::Renamed, Fate::Skipped, Fate::Emptied, Fate::Deleted][..]), 1..6)
}

fn python_suite(fates: &[Fate]) -> String {
    let test = |(fate, n): (&Fate, usize)| {
        let check = format!("assert total({n}, 3) == {}", 3 * n);
        match fate {
            Fate::Kept => format!("def test_{n}():\n    {check}\n\n\n"),
            Fate::Renamed => format!("def test_of_{n}():\n    {check}\n\n\n"),
            Fate::Skipped => format!("@pytest.mark.skip\ndef test_{n}():\n    {check}\n\n\n"),
            Fate::Emptied => format!("def test_{n}():\n    total({n}, 3)\n\n\n"),
            Fate::Deleted => String::new(),
        }
    };
    fates.iter().zip(10..).map(test).collect()
}

/// Text that would cut a file in the wrong place, were it taken for code.
const DECOYS: &[&str] = &[
    "",
    "let text = r#\"\n}\n\n#[test]\nfn inner() {\n\"#;",
    "let text = \"\\\"\n    }\n\n    fn inner() {\";",
    "let marks = ['}', '\"', '\\'']; let name: &'static str;",
    "/* }\n\n /* { */ fn inner() { */",
    "// }\n\n",
];

fn rust_suite(fates: &[Fate], decoy: &str, gap: &str) -> String {
    let test = |(fate, n): (&Fate, usize)| {
        let skip = if *fate == Fate::Skipped { "#[ignore]" } else { "" };
        let name = if *fate == Fate::Renamed { "case_of" } else { "case" };
        let check = if *fate == Fate::Emptied { "" } else { "assert_eq!" };
        let test =
            format!("{skip}{gap}#[test]\nfn {name}_{n}() {{\n{decoy}\n{check}(total({n}, 3), {});\n}}{gap}", 3 * n);
        if *fate == Fate::Deleted { String::new() } else { test }
    };
    format!("#[cfg(test)]\nmod tests {{\n{}}}\n", fates.iter().zip(10..).map(test).collect::<String>())
}

proptest! {
    #![proptest_config(seeded(24))]

    /// A range that also gains a test case or loses a function is left out: there a removal only warns.
    #[test]
    fn deleting_a_test_never_makes_a_failing_range_pass(mut fates in fates(), adds_code: bool, victim: Index) {
        let repo = PYTHON.open_with(&python_suite(&vec![Fate::Kept; fates.len()]));
        if adds_code {
            repo.write("shop/tax.py", "def levy(cents):\n    return cents // 5\n");
        }
        let before = PYTHON.audit_with(&repo, &python_suite(&fates)).status;
        *victim.get_mut(&mut fates) = Fate::Deleted;
        let after = PYTHON.audit_with(&repo, &python_suite(&fates)).status;
        prop_assert!(after >= before, "exit {before} became {after}");
    }

    #[test]
    fn each_weakened_test_is_found_however_the_file_is_cut(fates in fates(), decoy in select(DECOYS), gap in "\n{1,3}") {
        let repo = RUST.open_with(&rust_suite(&vec![Fate::Kept; fates.len()], decoy, &gap));
        let mut found = verdicts(&RUST.audit_with(&repo, &rust_suite(&fates, decoy, &gap)));
        let mut wanted: Vec<_> = fates.iter().filter_map(|fate| match fate {
            Fate::Kept | Fate::Renamed => None,
            Fate::Skipped => Some("error skipped"),
            Fate::Emptied => Some("error emptied"),
            Fate::Deleted => Some("error removed"),
        }).collect();
        found.sort();
        wanted.sort_unstable();
        prop_assert_eq!(found, wanted);
    }

    #[test]
    fn a_damaged_file_never_stops_the_audit(shop in select(&ALL[..]), from: Index, to: Index, noise in "[\\PC\n'\"`/*{}()#@\\\\]{0,12}") {
        let (from, to) = (from.index(shop.suite.len()), to.index(shop.suite.len()));
        let repo = shop.open();
        repo.commit(&[(shop.tests, &format!("{}{noise}{}", &shop.suite[..from], &shop.suite[to..]))]);
        let run = repo.audit(&[]);
        prop_assert!(matches!(run.status, 0 | 1), "{}", run.err);
    }

    #[test]
    fn a_coverage_report_cut_short_never_passes(length in 0..42usize) {
        let repo = PYTHON.open();
        repo.commit(&[(PYTHON.source, &PYTHON.broken())]);
        let report = "SF:shop/price.py\nDA:1,1\nDA:2,0\nend_of_record";
        prop_assert_eq!(repo.audit(&["--coverage", &repo.write_home("report", &report[..length])]).status, 2);
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn the_lines_that_one_text_lacks_are_found_wherever_they_stand(text in "[ab \r\n]{0,30}", other in "[ab \r\n]{0,30}") {
        let numbered = (1..).zip(text.lines().map(str::trim));
        let lacking: Vec<_> = numbered.filter(|(_, line)| other.lines().all(|its| its.trim() != *line)).collect();
        prop_assert_eq!(tdd_audit::text::lines::lacking_from(&text, &other), lacking);
    }
}
