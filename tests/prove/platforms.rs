//! Fixes that a test can show only on another platform.

use crate::prove;
use crate::shop::*;
use crate::support::Repo;

const WARNS: &str = "test-proves-nothing warning";
const FAILS: &str = "test-proves-nothing error";

/// Changes one source file, beside a new test that passes on any code.
#[track_caller]
fn expect_finding(path: &str, old: &str, new: &str, wanted: &str) {
    let repo = Repo::default();
    repo.on_main(&[(POLICY, "[prove]\ncommand = 'true'\n"), (path, old)]);
    repo.commit(&[(path, new), (TESTS, "def test_fee():\n    assert fee(50) == 5\n")]);
    let run = prove(&repo);
    let levels = rows(&run, "findings", &["rule", "level"]);
    assert_eq!(levels, [wanted], "{new}");
}

#[test]
fn a_fix_under_a_check_of_the_platform_only_warns_in_any_language() {
    for (path, text) in [
        ("a.py", "def fee(n):\n    if sys.platform.startswith('win'):\n        n += 17\n    return n\n"),
        ("a.py", "def fee(n):\n    if os.name != 'nt':\n        return n\n    return n + 17\n"),
        ("a.py", "def fee(n):\n    if sys.version_info < (3, 9):\n        n += 17\n    return n\n"),
        ("a.py", "def more(n):\n    return n + 17\n\ndef fee(n):\n    return more(n) if IS_WINDOWS else n\n"),
        ("_win32.py", "def fee(n):\n    return n + 17\n"),
        ("a.js", "function fee(n) {\n  if (process.platform === 'darwin') n += 17;\n  return n;\n}\n"),
        ("a.ts", "const fee = (n: number) => {\n  return isWindows ? n + 17 : n;\n};\n"),
        (
            "a.go",
            "package a\nfunc Fee(n int) int {\n\tswitch runtime.GOOS {\n\tcase \"aix\":\n\t\tn += 17\n\t}\n\treturn n\n}\n",
        ),
        ("a.rs", "fn fee(n: u32) -> u32 {\n    if cfg!(target_os = \"redox\") { n + 17 } else { n }\n}\n"),
        ("a.rs", "fn fee(n: &[u32]) -> u32 {\n    unsafe { *n.get_unchecked(17) }\n}\n"),
        ("a.rb", "def fee(n)\n  n += 17 if Gem.win_platform?\n  n\nend\n"),
        ("a.php", "<?php\nfunction fee($n) {\n  if (PHP_OS_FAMILY === 'BSD') { $n += 17; }\n  return $n;\n}\n"),
        (
            "A.java",
            "class A {\n  int fee(int n) {\n    if (SystemUtils.IS_OS_MAC) { n += 17; }\n    return n;\n  }\n}\n",
        ),
        (
            "A.cs",
            "class A {\n  int Fee(int n) {\n    if (OperatingSystem.IsBrowser()) { n += 17; }\n    return n;\n  }\n}\n",
        ),
    ] {
        expect_finding(path, text, &text.replace("17", "18"), WARNS);
    }
}

#[test]
fn a_new_check_of_the_platform_may_bring_a_helper_and_an_import() {
    let old = "def fee(n):\n    n = round(n)\n    return n\n";
    let new = "import sys\n\nSTEP = 5\n\ndef coarse(n):\n    return n - n % STEP\n\n\
        def fee(n):\n    if sys.platform == 'win32':\n        n = coarse(n)\n    else:\n        n = round(n)\n    return n\n";
    expect_finding("a.py", old, new, WARNS);
}

#[test]
fn a_change_that_any_platform_runs_is_still_an_error() {
    for (path, text) in [
        ("a.py", "def fee(n):\n    if sys.platform == 'win32':\n        n += 1\n    return n + 17\n"),
        ("a.py", "def fee(n):\n    if sys.platform == 'win32':\n        n += 17\n    return n + 17\n"),
        ("a.py", "def fee(n):\n    if n:  # As on Windows.\n        n += 17\n    return n\n"),
        ("a.py", "def fee(n, platform):\n    if platform == 'shop':\n        n += 17\n    return n\n"),
        ("a.js", "function fee(n) {\n  if (windowSize > 3) n += 17;\n  return n;\n}\n"),
        ("a.rs", "fn fee(n: &[u32]) -> u32 {\n    if n.windows(2).count() > 1 { 17 } else { 0 }\n}\n"),
    ] {
        expect_finding(path, text, &text.replace("17", "18"), FAILS);
    }
}

#[test]
#[ignore = "needs pytest"]
fn code_for_another_platform_is_not_called_unneeded() {
    let fix =
        (FEE, "def fee(cents):\n", "import sys\ndef fee(cents):\n    if sys.platform == 'aix':\n        cents += 1\n");
    let run = prove_edits(&shop_with(&[]), &[fix, TIP]);
    let wanted = ["fee not-tried other-platform", "fee not-tried other-platform", "tip unneeded null"];
    assert_eq!(rows(&run, "pieces", &["function", "verdict", "why_not_tried"]), wanted);
}
