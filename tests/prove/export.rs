use std::os::unix::fs::symlink;

use crate::support::Repo;
use crate::{expect_verdicts, fixed_under, prove};

#[test]
fn modes_and_links_are_kept() {
    let repo = fixed_under("command = \"test -L check && test ! -x fee.py && ./check\"");
    repo.write("tests/check.sh", "#!/bin/sh\ngrep -q 2 fee.py\n");
    repo.run("chmod", &["+x", "tests/check.sh"]).succeeded();
    repo.commit(&[]);
    repo.git(&["checkout", "-q", "main"]);
    symlink("tests/check.sh", repo.path.join("check")).unwrap();
    repo.commit(&[]);
    repo.git(&["rebase", "-q", "main", "feature"]);
    expect_verdicts(&repo, &["test_doubles proven"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_name_that_is_not_utf8_is_kept() {
    let repo = fixed_under(r#"command = "test -f \"$(printf 'tests/caf\\351')\"""#);
    repo.run("sh", &["-c", r#"touch "$(printf 'tests/caf\351')""#]).succeeded();
    repo.commit(&[]);
    expect_verdicts(&repo, &["test_doubles passes-without-change"]);
}

#[test]
fn a_link_of_the_base_does_not_lead_the_tests_out_of_the_scratch_folder() {
    let repo = Repo::default();
    symlink(&repo.home, repo.path.join("shop")).unwrap();
    repo.on_main(&[(".tdd-audit.toml", "[prove]\ncommand = \"test -f shop/test_fee.py\"\n")]);
    repo.remove("shop");
    repo.commit(&[("shop/test_fee.py", "def test_fee():\n    assert fee()\n"), ("fee.py", "FEE = 1\n")]);
    expect_verdicts(&repo, &["test_fee passes-without-change"]);
    assert!(!repo.home.join("test_fee.py").exists());
}

#[test]
fn a_tree_with_a_name_that_git_would_not_check_out_is_refused() {
    for name in ["..", ".GIT"] {
        let repo = fixed_under("command = \"true\"");
        let entry = format!("040000 tree {}\t{name}", repo.id("HEAD:tests"));
        let tree = repo.run("sh", &["-c", &format!("(git ls-tree HEAD; echo '{entry}') | git mktree")]).out;
        let commit = repo.git(&["commit-tree", "-p", "HEAD", "-m", "Odd", tree.trim()]);
        repo.git(&["update-ref", "HEAD", &commit]);
        prove(&repo).refused(&[name, "not a safe"]);
    }
}

#[test]
fn a_submodule_that_is_checked_out_is_there() {
    let repo = fixed_under("command = \"test -f rates/table.txt && grep -q 2 fee.py\"");
    let rates = repo.beside("app/rates");
    rates.write("table.txt", "10");
    rates.git(&["init", "-q"]);
    rates.commit(&[]);
    repo.commit(&[]);
    expect_verdicts(&repo, &["test_doubles proven"]);
}
