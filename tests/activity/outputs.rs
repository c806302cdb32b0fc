//! What a run showed.

use proptest::prelude::*;
use tdd_audit::activity::{CallEnding, Step};
use tdd_audit::runners::output::{OutputVerdict, read_output};

use crate::steps::{in_app, shell, told};
use crate::support::seeded;

const OK: &str = "ok  \tshop/ledger\t0.011s\n";
const RED: &str = "--- FAIL: TestRefund (0.00s)\nFAIL\nFAIL\tshop/ledger\t0.012s\n";

#[test]
fn the_status_counts_only_where_it_is_the_runners() {
    for (command, status, output, wanted) in [
        ("pytest", 0, "", "pass"),
        ("pytest", 1, "", "fail"),
        ("cd api && CI=1 npm test > /dev/null", 1, "", "fail"),
        ("npm test | tail -3", 0, "", "unknown"),
        ("npm test || true", 0, "", "unknown"),
        ("npm test; echo done", 0, "done\n", "unknown"),
        ("npm test &", 0, "", "unknown"),
        ("! npm test", 0, "", "unknown"),
        ("npm run lint && npm test", 0, "", "pass"),
        ("npm run lint && npm test", 1, "3 problems\n ELIFECYCLE Command failed.\n", "unknown"),
        ("npm test && npm run lint", 1, "", "unknown"),
        ("set -o pipefail; npm test | tail -3", 1, "", "fail"),
        ("set -o pipefail; npm test | grep Error", 1, "", "unknown"),
        ("set -o pipefail; set +o pipefail; npm test | tail -3", 0, "", "unknown"),
        ("(set -o pipefail; ls); npm test | tail -3", 0, "", "unknown"),
        ("set -o pipefail; bash -c 'npm test | tail -3'", 0, "", "unknown"),
        ("bash -euo pipefail -c 'npm test | tail -3'", 0, "", "pass"),
        ("bash scripts/test.sh -c ci.toml", 1, "", "fail"),
        ("bash -c 'npm test'", 1, "", "fail"),
        ("(cd api && npm test)", 0, "", "pass"),
        ("npm test > /dev/null; echo \"status: $?\"", 0, "status: 1\n", "fail"),
        ("npm test | tail -1", 0, "\u{2009}ELIFECYCLE\u{2009} Test failed. See above for more details.\n", "fail"),
        ("timeout 5 npm test", 124, "", "unknown"),
        ("npm test", 137, "", "unknown"),
        ("pytest", 127, "bash: line 1: pytest: command not found\n", "unknown"),
        ("cd nowhere && pytest", 1, "bash: line 1: cd: nowhere: No such file or directory\n", "unknown"),
        ("npm test", 1, "npm error Missing script: \"test\"\n", "unknown"),
        ("rtk npm test", 2, "error: unrecognized subcommand 'npm'\n", "unknown"),
        ("pnpm test", 1, "\u{2009}ERROR\u{2009} This project is configured to use bun\n", "unknown"),
        ("npm test > /dev/null && echo 'ALL PASS'; ls", 0, "ALL PASS\nsrc\n", "pass"),
        ("npm test > /dev/null && echo 'ALL PASS'; ls", 0, "src\n", "unknown"),
        ("npm test | tail -1 && echo 'ALL PASS'", 0, "ALL PASS\n", "unknown"),
        ("turbo test", 1, "api:test: (fail) rounds\n[cut]\nweb:test:  6 pass\n", "fail"),
        ("turbo test | cat", 0, "web:test:  6 pass\napi:test: (fail) rounds\n", "fail"),
        ("npx jest --coverage", 1, "Tests:       4 passed, 4 total\n", "unknown"),
        ("go test ./...", 1, OK, "fail"),
        ("Invoke-Pester > $null", 0, "", "unknown"),
        ("Invoke-Pester -CI > $null", 1, "", "fail"),
        ("ctest", 0, "SyntaxError: rejected, as it should be\n", "unknown"),
        ("go test ./...", 0, &["    nested run:\n", RED, OK].concat(), "unknown"),
        ("npm test", 0, RED, "fail"),
        ("make test && make lint", 2, &[OK, "make: *** [lint] Error 1\n"].concat(), "pass"),
    ] {
        assert_eq!(told(&shell(command, status, output)), wanted, "{command}");
    }
}

#[test]
fn only_a_summary_counts_and_only_a_whole_one() {
    for (command, output, wanted) in [
        ("go test ./... | cat", &*format!("importer: 3 failed rows skipped\nFAILED to dial\n{OK}"), "pass"),
        ("go test ./... | cat", &*format!("[importer] 3 failed\nnightly sync: 2 failing\n{OK}"), "pass"),
        ("npx playwright test | tail", "  1 failed\n  3 passed (2.0s)\n", "fail"),
        ("go test ./... | head -1", OK, "unknown"),
        ("go test ./... | head -20", OK, "pass"),
        ("go test ./... | grep ^ok", OK, "unknown"),
        ("go test -v . | grep -E 'PASS|FAIL'", "--- PASS: TestRefund (0.00s)\nPASS\n", "pass"),
        ("go test -v . | grep -E 'PASS|FAIL'", "PASS\n", "unknown"),
        ("go test ./... | grep -E 'ok|FAIL'", OK, "pass"),
        ("go test -v ./... | grep PASS", "--- PASS: TestRefund (0.00s)\n", "unknown"),
        ("npx playwright test | tail", "  ✘  1 a.spec.ts:1:1 › pays\n  1 flaky\n  3 passed (2.0s)\n", "pass"),
        (
            "npx tsc; npx vitest run | tail",
            "a.ts(1,1): error TS2304: Cannot find name.\n Tests  2 passed (2)\n",
            "pass",
        ),
        ("pytest | tail -1", "=== 3 passed, 1 xfailed, 2 warnings in 61.20s (0:01:01) ===\n", "pass"),
        ("pytest | tail -1", "=== 3 passed, 1 error in 1.20s ===\n", "fail"),
        ("bun test | tail", " 6 pass\n 0 fail\n 2 errors\n 9 expect() calls\nRan 6 tests across 3 files.\n", "fail"),
        ("bun test | tail -3", " 0 fail\n 9 expect() calls\nRan 6 tests across 3 files. [8.00ms]\n", "pass"),
        ("bun test | tail", " 0 pass\n 2 skip\n 0 fail\nRan 2 tests across 1 file. [8.00ms]\n", "unknown"),
        ("bun test | tail -1", "Ran 6 tests across 3 files. [8.00ms]\n", "unknown"),
        ("bun test | tail; biome check", " 6 pass\n 0 fail\nRan 6 tests across 3 files.\n2 errors\n", "pass"),
        ("bin/rails test | tail", "3 runs, 5 assertions, 0 failures, 0 errors, 0 skips\n", "pass"),
        ("bin/rails test | tail", "3 runs, 5 assertions, 0 failures, 1 errors, 0 skips\n", "fail"),
        ("bundle exec rake", "3 tests, 5 assertions, 2 failures, 0 errors, 0 pendings\n", "fail"),
        ("rspec | tail", "2 examples, 0 failures, 2 pending\n", "unknown"),
        ("rspec | tail", "2 examples, 0 failures, 1 pending\n", "pass"),
        ("mvn test | tail", "[WARNING] Tests run: 2, Failures: 0, Errors: 0, Skipped: 2\n", "unknown"),
        ("mix test | tail", "1 doctest, 2 tests, 0 failures, 2 skipped\n", "pass"),
        ("go test ./... | Select-Object -Last 9", OK, "pass"),
        ("go test ./... | Select-Object -First 1", OK, "unknown"),
    ] {
        assert_eq!(told(&shell(command, 0, output)), wanted, "{command}");
    }
}

#[test]
fn a_killed_run_shows_nothing() {
    let step = Step::Shell { command: "go test ./...", ending: CallEnding::Killed, output: RED };
    assert_eq!(told(&in_app().interpret("/app", step)), "unknown");
}

#[test]
fn runs_on_both_sides_of_a_change_share_the_output_in_order() {
    let command = "git stash -q; go test ./ledger; git stash pop -q; go test ./ledger";
    assert_eq!(told(&shell(command, 0, &[RED, OK].concat())), "stash, fail, unstash, pass");
    assert_eq!(told(&shell(command, 0, &[OK, OK].concat())), "stash, pass, unstash, pass");
    assert_eq!(told(&shell(command, 0, &[OK, RED, OK].concat())), "stash, unknown, unstash, unknown");
}

proptest! {
    #![proptest_config(seeded(100))]

    #[test]
    fn logs_around_a_summary_do_not_change_it(logs in prop::collection::vec("[a-z]{1,9} (\\PC{0,20}|[1-9] failed)", 0..9)) {
        let logs: String = logs.iter().map(|line| format!("12:00:01 log {line}\n")).collect();
        prop_assert_eq!(read_output(&[&logs, OK, &logs].concat()).verdict, OutputVerdict::Passed);
        prop_assert_eq!(read_output(&[&logs, RED, &logs].concat()).verdict, OutputVerdict::Failed);
    }
}
