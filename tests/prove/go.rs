use crate::support::Repo;
use crate::{expect_verdicts, prove};

fn source(package: &str, body: &str) -> String {
    format!("package {package}\n\nfunc Fee(cents int) int {{\n\t{body}\n}}\n")
}

fn tests(package: &str, cases: &[(&str, &str)]) -> String {
    let case = |(name, check): &(&str, &str)| {
        format!("\nfunc {name}(t *testing.T) {{\n\tif !({check}) {{\n\t\tt.Fail()\n\t}}\n}}\n")
    };
    format!("package {package}\n\nimport \"testing\"\n{}", cases.iter().map(case).collect::<String>())
}

fn module(body: &str) -> Repo {
    let repo = Repo::default();
    repo.on_main(&[("api/go.mod", "module example.com/api\n\ngo 1.19\n"), ("api/fee.go", &source("api", body))]);
    // An empty cache would compile the standard library for each test.
    repo.with_env("GOCACHE", concat!(env!("CARGO_TARGET_TMPDIR"), "/go-build"))
}

#[test]
#[ignore = "needs go"]
fn each_package_and_each_test_gets_its_own_verdict() {
    let repo = module("return cents / 10");
    repo.commit(&[
        ("api/fee.go", &source("api", "return (cents + 9) / 10")),
        ("api/fee_test.go", &tests("api", &[("TestFee", "Fee(50) == 5"), ("TestFeeRoundsUp", "Fee(11) == 2")])),
        ("api/tip/fee.go", &source("tip", "return 3")),
        ("api/tip/fee_test.go", &tests("tip", &[("TestFee", "Fee(0) == 3")])),
    ]);
    expect_verdicts(&repo, &["TestFee passes-without-change", "TestFeeRoundsUp proven", "TestFee proven"]);
}

#[test]
#[ignore = "needs go"]
fn a_panic_does_not_hide_the_tests_after_it() {
    let repo = module("return 100 / cents");
    let cases = [("TestZero", "Fee(0) == 0"), ("TestOne", "Fee(1) == 100"), ("TestNegative", "Fee(-1) == 0")];
    repo.commit(&[
        ("api/fee.go", &source("api", "if cents < 1 {\n\t\treturn 0\n\t}\n\treturn 100 / cents")),
        ("api/fee_test.go", &tests("api", &cases)),
    ]);
    expect_verdicts(&repo, &["TestZero proven", "TestOne passes-without-change", "TestNegative proven"]);
}

#[test]
fn a_missing_runner_is_named() {
    let repo = module("return 1");
    repo.commit(&[("api/fee_test.go", &tests("api", &[("TestFee", "Fee(1) == 1")]))]);
    prove(&repo.with_env("PATH", "/nowhere")).refused(&["`go` cannot be started"]);
}
