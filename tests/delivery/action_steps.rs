//! The Action's scripts, each on its own, with a folder in the place of GitHub.

use crate::agents::CODE_PATH;
use crate::install::write_script;
use crate::support::{CODE_TICKED, LIST, PLANNED, Repo, Run};
use crate::{faulty, provable, with_scripts_first};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const ARCHIVE: &str = "tdd-audit-x86_64-unknown-linux-musl.tar.gz";
const UNSET: &str = "TOKEN HEAD_SHA BASE_SHA HEAD_REPOSITORY BINARY \
    TDD_AUDIT_PROVE TDD_AUDIT_COVERAGE TDD_AUDIT_RANGE TDD_AUDIT_ARGS";

fn step(repo: &Repo, name: &str, variables: &[(&str, &str)]) -> Run {
    let mut command = repo.command("bash");
    command.arg(format!("{ROOT}/action/{name}.sh")).envs(UNSET.split_whitespace().map(|name| (name, "")));
    command.env("GITHUB_ACTION_PATH", ROOT).env("RUNNER_TEMP", &repo.home);
    command.env("GITHUB_SERVER_URL", format!("file://{}", repo.path.parent().unwrap().display()));
    command.env("GITHUB_OUTPUT", repo.write("../outputs", "")).env("GITHUB_STEP_SUMMARY", repo.write("../summary", ""));
    command.envs([("RUNNER_OS", "Linux"), ("RUNNER_ARCH", "X64"), ("GITHUB_REPOSITORY", "remote.git")]);
    command.envs([("ACTION_REPOSITORY", "action"), ("ACTION_REF", TAG)]);
    command.envs([("TDD_AUDIT_BINARY", "tdd-audit"), ("TDD_AUDIT_FAIL_ON", "error")]);
    command.envs(variables.iter().copied()).output().unwrap().into()
}

fn output(repo: &Repo, name: &str) -> Option<String> {
    repo.read("../outputs").lines().find_map(|line| Some(line.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
}

/// The Action's home, with a tagged commit and that tag's release.
fn released() -> Repo {
    let repo = Repo::default();
    repo.git(&["clone", "-q", ".", "../action"]);
    repo.beside("action").git(&["tag", "-a", "-m", "Release", TAG]);
    let release = repo.beside(&format!("action/releases/download/{TAG}"));
    write_script(&release, "tdd-audit", "#!/bin/sh\necho released\n");
    release.run("tar", &["-czf", ARCHIVE, "tdd-audit"]).succeeded();
    release.write("SHA256SUMS", &release.run("sha256sum", &[ARCHIVE]).succeeded().out);
    repo
}

#[test]
#[ignore = "needs curl, tar and sha256sum"]
fn a_release_serves_its_tags_and_its_commit_and_nothing_else() {
    let repo = released();
    for pin in [TAG, TAG.split('.').next().unwrap(), &repo.id("HEAD")] {
        step(&repo, "find", &[("ACTION_REF", pin)]).succeeded();
        assert_eq!(repo.run(&output(&repo, "binary").unwrap(), &[]).out, "released\n");
        assert_eq!(output(&repo, "build-key"), None);
    }
    for other in [("ACTION_REF", "main"), ("ACTION_REF", &"1".repeat(40)), ("RUNNER_ARCH", "ARM64")] {
        step(&repo, "find", &[other]).succeeded();
        assert!(output(&repo, "build-key").is_some(), "{other:?}");
    }
}

#[test]
#[ignore = "needs curl, tar and sha256sum"]
fn a_release_that_fails_its_checksum_is_never_run() {
    let repo = released();
    repo.write(&format!("../action/releases/download/{TAG}/{ARCHIVE}"), "swapped");
    let run = step(&repo, "find", &[]);
    assert!(run.status == 2 && run.out.contains("does not match its checksum"), "{run:?}");
    assert_eq!(output(&repo, "binary"), None);
}

#[test]
#[ignore = "needs bash"]
fn a_given_binary_is_a_path_or_a_name_and_must_exist() {
    let repo = Repo::default();
    write_script(&repo, "bin/audit", "#!/bin/sh\n");
    step(&repo, "find", &[("BINARY", "bin/audit")]).succeeded();
    assert_eq!(output(&repo, "binary").unwrap(), repo.path.join("bin/audit").to_str().unwrap());
    step(&repo, "find", &[("BINARY", "tdd-audit")]).succeeded();
    assert_eq!(output(&repo, "binary").unwrap(), env!("CARGO_BIN_EXE_tdd-audit"));
    assert!(step(&repo, "find", &[("BINARY", "bin/absent")]).out.contains("names no program"));
}

#[test]
#[ignore = "needs bash"]
fn a_rust_that_is_too_old_gets_a_newer_one_beside_it() {
    let repo = with_scripts_first(&Repo::default());
    write_script(&repo, "../bin/rustup", "#!/bin/sh\n");
    write_script(&repo, "../bin/cargo", "#!/bin/sh\necho \"$RUSTUP_TOOLCHAIN\"\n");
    for (present, used) in [("1.9.0", env!("CARGO_PKG_RUST_VERSION")), ("1.950.0", "")] {
        write_script(&repo, "../bin/rustc", &format!("#!/bin/sh\necho rustc {present}\n"));
        assert_eq!(step(&repo, "build", &[("BUILD_FOLDER", "built")]).succeeded().out.trim(), used);
    }
}

fn clone(repo: &Repo, flags: &[&str]) -> Repo {
    repo.beside("remote.git").git(&["config", "uploadpack.allowFilter", "true"]);
    let url = format!("file://{}", repo.beside("remote.git").path.display());
    repo.git(&[&["clone", "-q", &url, "../job"], flags].concat());
    repo.beside("job")
}

#[test]
#[ignore = "needs bash"]
fn a_shallow_filtered_checkout_of_the_base_gets_the_whole_pull_request() {
    let repo = crate::hook::with_remote();
    repo.commit(&[(LIST, PLANNED)]);
    let head = repo.commit(&[(LIST, CODE_TICKED)]);
    repo.git(&["push", "-q", "origin", "feature:refs/pull/1/head"]);
    let job = clone(&repo, &["--depth=1", "--filter=blob:none", "--sparse"]);
    step(&job, "fetch", &[("HEAD_SHA", &head), ("BASE_SHA", &"1".repeat(40))]).succeeded();
    job.audit(&[&format!("main..{head}")]).expect("task-order", &["task-order error test-open"]);
    job.audit(&["--all"]).expect("task-order", &["task-order error test-open"]);
}

#[test]
#[ignore = "needs bash"]
fn checkpoints_come_from_the_fork_too_and_replace_none() {
    let repo = crate::hook::with_remote();
    let (ours, theirs) = (repo.id("main"), repo.id("main~"));
    repo.git(&["push", "-q", "origin", "main:refs/entire/checkpoints/aa/one"]);
    for name in ["refs/entire/checkpoints/aa/one", "refs/entire/checkpoints/bb/two", "refs/heads/entire/checkpoints/v1"]
    {
        repo.git(&["update-ref", name, &theirs]);
    }
    let job = clone(&repo, &["--depth=1"]);
    step(&job, "fetch", &[("HEAD_REPOSITORY", "app"), ("TOKEN", "unused")]).succeeded();
    assert_eq!(job.id("refs/entire/checkpoints/aa/one"), ours);
    assert_eq!(job.id("refs/entire/checkpoints/bb/two"), theirs);
    assert_eq!(job.id("fork/entire/checkpoints/v1"), theirs);
    assert!(!job.read(".git/config").contains("extraheader"));
}

#[test]
#[ignore = "needs bash"]
fn inputs_reach_the_audit_as_words_and_never_as_shell() {
    let repo = faulty();
    write_script(&repo, "../echo", "#!/bin/sh\nprintf '<%s>' \"$@\"\n");
    let inputs = [
        ("TDD_AUDIT_BINARY", "../echo"),
        ("TDD_AUDIT_PROVE", "true"),
        ("TDD_AUDIT_COVERAGE", "a b.info"),
        ("TDD_AUDIT_RANGE", "$(id)"),
        ("TDD_AUDIT_ARGS", "--skip\n  *"),
    ];
    let run = step(&repo, "audit", &inputs);
    for words in ["<--skip><*>", "<--prove><--coverage=a b.info><--><$(id)>"] {
        assert!(run.out.contains(words), "{}", run.out);
    }
    assert_eq!((run.status, output(&repo, "verdict")), (2, Some("error".into())));
    assert!(step(&repo, "audit", &[("TDD_AUDIT_PROVE", "yes")]).out.contains("true or false"));
}

#[test]
#[ignore = "needs bash"]
fn findings_are_counted_even_when_they_do_not_fail_the_job() {
    let repo = faulty();
    step(&repo, "audit", &[("TDD_AUDIT_FAIL_ON", "never")]).succeeded();
    let outputs = ["verdict", "errors", "warnings", "waived"].map(|name| output(&repo, name).unwrap());
    assert_eq!(outputs, ["passed", "1", "0", "0"]);
    assert!(repo.read("../summary").contains("task-order"));
}

#[test]
#[ignore = "needs bash"]
fn proof_and_coverage_reach_the_summary_and_the_page() {
    let repo = provable();
    repo.write("../cover age.info", format!("SF:{CODE_PATH}\nDA:1,1\nDA:2,0\nend_of_record\n"));
    let run = step(&repo, "audit", &[("TDD_AUDIT_PROVE", "true"), ("TDD_AUDIT_COVERAGE", "../cover age.info")]);
    assert!(run.status == 1 && run.out.contains("title=coverage"), "{run:?}");
    assert!(repo.read("../summary").contains("| proven |"));
    assert!(repo.read(&output(&repo, "html").unwrap()).contains("proven"));
}
