use crate::support::Repo;
use crate::{expect_verdicts, fixed_under, prove};

#[test]
fn the_command_decides_and_the_setup_runs_before_it_each_time() {
    let repo = fixed_under("setup = \"test ! -e built && cp fee.py built\"\ncommand = \"grep -q 2 built\"");
    expect_verdicts(&repo, &["test_doubles proven"]);
}

#[test]
fn a_placeholder_gives_each_test_a_run_of_its_own() {
    let repo = fixed_under("command = \"test -f {path} && { test {test} = test_exists || grep -q 2 fee.py; }\"");
    repo.commit(&[("tests/my tests/test_more.py", "import fee\n\ndef test_exists():\n    assert fee.fee\n")]);
    expect_verdicts(&repo, &["test_exists passes-without-change", "test_doubles proven"]);
}

#[test]
fn a_build_failure_is_told_from_a_failing_test() {
    let repo = fixed_under(
        r#"command = "grep -q 2 fee.py || { echo 'error[E0425]: cannot find function'; echo 'error: could not compile `fee` (lib test) due to 1 previous error'; exit 101; }""#,
    );
    expect_verdicts(&repo, &["test_doubles needs-change-to-build"]);
}

#[test]
fn a_command_that_is_missing_or_runs_no_test_is_no_pass() {
    prove(&fixed_under("command = \"check-fees --all\"")).refused(&["check-fees", "cannot be started"]);
    prove(&fixed_under("command = \"echo '=== no tests ran in 0.01s ==='\"")).refused(&["never reported"]);
}

#[test]
fn a_setup_that_fails_on_either_side_proves_nothing() {
    prove(&fixed_under("setup = \"false\"\ncommand = \"true\"")).refused(&["prove.setup", "at the head"]);
    prove(&fixed_under("setup = \"grep -q 2 fee.py\"\ncommand = \"true\""))
        .refused(&["prove.setup", "without the change"]);
}

#[test]
fn children_get_no_git_variables_and_no_path_into_the_checkout() {
    let repo = fixed_under(r#"command = "! env | grep -q ^GIT_ && grep -q 2 \"${RUBYLIB%:*}/fee.py\"""#);
    let repo = repo.with_env("RUBYLIB", &format!("{}:/opt/ruby", repo.path.display()));
    expect_verdicts(&repo.with_env("GIT_PAGER", "cat"), &["test_doubles proven"]);
}

#[test]
fn what_the_first_run_writes_does_not_reach_the_second_or_the_checkout() {
    let repo = fixed_under("command = \"grep -q App README.md && test ! -e left && touch left && echo > README.md\"");
    repo.write("fee.py", "unsaved\n");
    let state =
        || [repo.git(&["status", "--porcelain", "--ignored"]), repo.git(&["for-each-ref"]), repo.read("fee.py")];
    let before = state();
    expect_verdicts(&repo, &["test_doubles passes-without-change"]);
    assert_eq!(state(), before);
}

#[test]
fn a_temporary_folder_inside_the_checkout_is_refused() {
    let repo = fixed_under("command = \"true\"");
    prove(&repo.with_env("TMPDIR", &repo.path.join("tests").to_string_lossy())).refused(&["TMPDIR"]);
}

#[test]
fn a_time_limit_of_nothing_is_refused() {
    prove(&fixed_under("timeout = 0")).refused(&[".tdd-audit.toml"]);
}

#[test]
fn a_command_of_several_lines_may_be_saved_with_crlf() {
    let repo = fixed_under("command = '''\r\ntrue\r\ngrep -q 2 fee.py\r\n'''\r");
    expect_verdicts(&repo, &["test_doubles proven"]);
}

#[test]
fn a_blank_command_runs_no_test() {
    prove(&fixed_under("command = \" \"")).refused(&["never reported"]);
}

#[test]
fn production_code_is_reverted_whatever_its_folder_is_called() {
    let repo = fixed_under("command = \"test -f src/examples/tips.py\"");
    repo.commit(&[("src/examples/tips.py", "TIP = 3\n")]);
    expect_verdicts(&repo, &["test_doubles proven"]);
    repo.write(".tdd-audit.toml", repo.read(".tdd-audit.toml") + "support = [\"src/examples/\"]\n");
    expect_verdicts(&repo, &["test_doubles passes-without-change"]);
}

#[test]
#[ignore = "needs php"]
fn composer_s_autoloader_finds_the_code_of_the_run() {
    let repo = Repo::default();
    let source = |cents| format!("<?php\nfunction fee() {{ return {cents}; }}\n");
    repo.on_main(&[
        (".tdd-audit.toml", "[prove]\ncommand = \"php vendor/acme/runner/run.php\"\n"),
        ("src/fee.php", &source(1)),
    ]);
    let test = "<?php\nclass FeeTest {\n  function testDoubles() { $this->assertSame(2, fee()); }\n}\n";
    repo.commit(&[("tests/FeeTest.php", test), ("src/fee.php", &source(2))]);
    repo.write("vendor/composer/files.php", "<?php require __DIR__ . '/../../src/fee.php';");
    repo.write("vendor/acme/runner/run.php", "<?php require __DIR__ . '/../../composer/files.php'; exit(2 - fee());");
    expect_verdicts(&repo, &["testDoubles proven"]);
}

/// A fix in a language that is not parsed, with a test file that needs it and one that does not.
fn unparsed_fix(options: &str) -> Repo {
    let repo = Repo::default();
    let policy = format!("[prove]\n{options}\n[paths]\ntests = [\"t/**\"]\nsource_extensions = [\"pm\"]\n");
    repo.on_main(&[(".tdd-audit.toml", &policy), ("lib/Fee.pm", "sub fee { 1 }\n")]);
    repo.commit(&[
        ("lib/Fee.pm", "sub fee { 2 }\n"),
        ("t/doubles.t", "grep -q 2 lib/Fee.pm\n"),
        ("t/exists.t", "grep -q fee lib/Fee.pm\n"),
        ("t/rates.json", "{}\n"),
    ]);
    repo
}

#[test]
fn in_a_language_that_is_not_parsed_each_test_file_is_one_test() {
    let wanted = ["doubles.t proven", "exists.t passes-without-change"];
    expect_verdicts(&unparsed_fix("command = \"sh {path}\""), &wanted);

    let repo = unparsed_fix("command = \"sh run.sh\"\njunit = \"all.xml\"");
    let runner = "for test in doubles exists; do\n  sh t/$test.t && result= || result='<failure/>'\n  \
        cases=\"$cases<testcase classname='t.${test}_t' name='first'>$result</testcase>\"\ndone\n\
        echo \"<testsuite>$cases</testsuite>\" > all.xml\n";
    repo.commit(&[("run.sh", runner)]);
    repo.write(".tdd-audit.toml", repo.read(".tdd-audit.toml").replace("[prove]", "[prove]\nsupport = [\"run.sh\"]"));
    expect_verdicts(&repo, &wanted);
}
