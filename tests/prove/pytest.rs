use std::fs;

use crate::conformance::with_programs;
use crate::support::Repo;
use crate::{expect_verdicts, prove, runners};

const PROJECT: &str = "[project]\nname = \"fees\"\nversion = \"1\"\n";
const BROKEN: &str = "def fee(cents):\n    return cents // 10\n";
const FIXED: &str = "def fee(cents):\n    return -(-cents // 10)\n";
const ROUNDS_UP: &str = "from fees import fee\n\ndef test_rounds_up():\n    assert fee(11) == 2\n";

fn project(source: &str) -> Repo {
    let repo = Repo::default();
    repo.on_main(&[
        ("pyproject.toml", PROJECT),
        (source, BROKEN),
        (".gitignore", ".venv\nbuild\n*.egg-info\n_version.py\n"),
    ]);
    repo
}

/// A `.venv` that borrows pip, setuptools and pytest from the runners, with the project installed.
fn install(repo: &Repo, flags: &[&str]) {
    let python = runners().join("python/bin/python").display().to_string();
    let packages = |python: &str| repo.run(python, &["-c", "import site; print(site.getsitepackages()[0])"]).out;
    repo.run(&python, &["-m", "venv", "--without-pip", ".venv"]).succeeded();
    let own = repo.path.join(".venv/bin/python").display().to_string();
    fs::write(format!("{}/runners.pth", packages(&own).trim()), packages(&python)).unwrap();
    repo.run(&own, &[&["-m", "pip", "install", "--no-index", "--no-build-isolation"], flags, &["."]].concat())
        .succeeded();
}

#[test]
#[ignore = "needs pytest"]
fn classes_parameters_and_skips_get_their_verdicts() {
    let repo = project("fees.py");
    repo.on_main(&[("pytest.ini", "[pytest]\naddopts = -x\n")]);
    let tests = "import unittest\nimport pytest\nfrom fees import fee\n\n\
        @pytest.mark.parametrize('cents, due', [(10, 1), (11, 2)])\ndef test_table(cents, due):\n    assert fee(cents) == due\n\n\
        class Exact(unittest.TestCase):\n    def test_table(self):\n        self.assertEqual(fee(50), 5)\n\n\
        class Shared:\n    def test_inherited(self):\n        assert fee(1) == 1\n\nclass TestCard(Shared):\n    pass\n\n\
        @pytest.mark.skip\ndef test_later():\n    assert fee(2) == 1\n";
    repo.commit(&[("fees.py", FIXED), ("tests/test_fees.py", tests)]);
    let wanted =
        ["test_table proven", "test_table passes-without-change", "test_inherited proven", "test_later not-run"];
    expect_verdicts(&repo, &wanted);
}

#[test]
#[ignore = "needs pytest"]
fn an_import_that_fails_is_told_from_a_failing_test() {
    let repo = project("fees.py");
    repo.commit(&[
        ("fees.py", &format!("{FIXED}\nTIP = 3\n")),
        ("tests/test_a.py", "from fees import TIP\n\ndef test_on_top():\n    assert TIP == 3\n"),
        (
            "tests/test_b.py",
            &format!("{ROUNDS_UP}\ndef test_inside():\n    from fees import TIP\n    assert TIP > 2\n"),
        ),
    ]);
    let unbuilt = ["test_on_top", "test_rounds_up", "test_inside"].map(|name| format!("{name} needs-change-to-build"));
    expect_verdicts(&repo, &[&unbuilt[0], "test_rounds_up proven", &unbuilt[2]]);
    repo.commit(&[("tests/conftest.py", "from fees import TIP\n")]);
    expect_verdicts(&repo, &unbuilt.each_ref().map(String::as_str));
}

#[test]
#[ignore = "needs pytest"]
fn an_installed_copy_of_the_head_does_not_fake_a_pass() {
    let installs: [(&str, &[&str]); 4] = [
        ("src/fees/__init__.py", &["-e"]),
        ("fees/__init__.py", &["-e"]),
        ("src/fees/__init__.py", &["--config-settings", "editable_mode=strict", "-e"]),
        ("src/fees/__init__.py", &[]),
    ];
    let in_a_child = "\ndef test_in_a_child():\n    import subprocess, sys\n    \
        subprocess.run([sys.executable, '-c', 'import fees; assert fees.fee(1) == 1'], check=True, cwd='/')\n";
    for (source, flags) in installs {
        let repo = project(source);
        repo.commit(&[(source, FIXED), ("tests/test_fees.py", &[ROUNDS_UP, in_a_child].concat())]);
        install(&repo, flags);
        let before = repo.git(&["status", "--porcelain", "--ignored"]);
        expect_verdicts(&repo, &["test_rounds_up proven", "test_in_a_child proven"]);
        assert_eq!(repo.git(&["status", "--porcelain", "--ignored"]), before);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_new_package_is_not_found_through_its_install() {
    for flags in [&["-e"][..], &[]] {
        let repo = Repo::default();
        repo.on_main(&[("pyproject.toml", PROJECT), (".gitignore", ".venv\nbuild\n*.egg-info\n")]);
        repo.commit(&[("fees/__init__.py", FIXED), ("tests/test_fees.py", ROUNDS_UP)]);
        install(&repo, flags);
        expect_verdicts(&repo, &["test_rounds_up proven"]);
    }
}

#[test]
#[ignore = "needs pytest"]
fn a_generated_version_file_and_the_environment_reach_a_command() {
    let repo = project("src/fees/__init__.py");
    repo.on_main(&[(".tdd-audit.toml", "[prove]\ncommand = \".venv/bin/python -m pytest\"\n")]);
    repo.commit(&[
        ("src/fees/__init__.py", &format!("from . import _version\n{FIXED}")),
        ("tests/test_fees.py", ROUNDS_UP),
    ]);
    repo.write("src/fees/_version.py", "");
    install(&repo, &["-e"]);
    expect_verdicts(&repo, &["test_rounds_up proven"]);
}

#[test]
#[ignore = "needs pytest"]
fn an_environment_without_pytest_is_no_pass() {
    let repo = project("fees.py");
    repo.commit(&[("fees.py", FIXED), ("tests/test_fees.py", ROUNDS_UP)]);
    repo.run(&runners().join("python/bin/python").to_string_lossy(), &["-m", "venv", "--without-pip", ".venv"])
        .succeeded();
    prove(&repo).refused(&["`pytest` cannot be started"]);
}

#[test]
#[ignore = "needs pytest"]
fn the_bytecode_of_a_fix_of_the_same_length_is_not_reused() {
    let repo = project("fees.py");
    repo.commit(&[("fees.py", &BROKEN.replace("10", " 5")), ("tests/test_fees.py", ROUNDS_UP)]);
    expect_verdicts(&repo, &["test_rounds_up proven"]);
}

#[test]
#[ignore = "needs poetry"]
fn the_environment_that_poetry_keeps_outside_the_checkout_is_used() {
    let repo = with_programs(&project("fees.py"), &["poetry/bin"]);
    repo.on_main(&[("poetry.lock", "")]);
    repo.commit(&[("fees.py", FIXED), ("tests/test_fees.py", &format!("import only_there\n{ROUNDS_UP}"))]);
    let find_packages = ["-c", "import site; print(site.getsitepackages()[0])"];
    let own = repo.run("poetry", &[&["run", "python"][..], &find_packages].concat()).succeeded().out.clone();
    let lent = repo.run(&runners().join("python/bin/python").to_string_lossy(), &find_packages).out;
    fs::write(format!("{}/runners.pth", own.trim()), lent).unwrap();
    fs::write(format!("{}/only_there.py", own.trim()), "").unwrap();
    expect_verdicts(&repo, &["test_rounds_up proven"]);
    repo.write(".tdd-audit.toml", "[prove]\ncommand = \"poetry run python -m pytest\"\n");
    expect_verdicts(&repo, &["test_rounds_up proven"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_test_finds_the_programs_of_its_environment() {
    let repo = project("fees.py");
    let script = "\n[project.scripts]\nfees = \"fees:main\"\n";
    let main = "\ndef main():\n    print(fee(11))\n";
    repo.on_main(&[("pyproject.toml", &[PROJECT, script].concat()), ("fees.py", &[BROKEN, main].concat())]);
    let test = "import subprocess\n\ndef test_prints():\n    assert subprocess.check_output(['fees']) == b'2\\n'\n";
    repo.commit(&[("tests/test_fees.py", test), ("fees.py", &[FIXED, main].concat())]);
    install(&repo, &["-e"]);
    expect_verdicts(&repo, &["test_prints proven"]);
}

#[test]
#[ignore = "needs pytest"]
fn a_piece_is_not_called_unneeded_while_its_own_test_cannot_run_here() {
    let repo = project("fees.py");
    let skipped = "import pytest\nfrom fees import fee\n\ndef test_whole():\n    assert fee(50) == 5\n\n\
        def test_rounds_up():\n    pytest.importorskip('rates')\n    assert fee(11) == 2\n";
    repo.commit(&[("fees.py", FIXED), ("tests/test_fees.py", skipped)]);
    assert_eq!(repo.audit(&["--prove"]).json()["pieces"][0]["verdict"], "not-tried");
}
