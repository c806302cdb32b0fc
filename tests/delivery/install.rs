//! `hook install` and `hook uninstall` beside other people's hooks.

use crate::agents::{Format, Script, WORK, code_first};
use crate::hook::{assert_stopped, hooked, push, with_remote};
use crate::support::{CODE_TICKED, LIST, PLANNED, Repo};

const PRE_PUSH: &str = ".git/hooks/pre-push";
const THEIRS: &str = "#!/bin/sh\n{ echo \"$1\"; cat; } > ../seen\ntest ! -e ../veto\n";

pub fn write_script(repo: &Repo, path: &str, script: &str) {
    repo.run("chmod", &["+x", &repo.write(path, script)]).succeeded();
}

#[test]
fn an_earlier_hook_still_runs_with_its_input_and_its_veto() {
    let repo = with_remote();
    write_script(&repo, PRE_PUSH, THEIRS);
    repo.tool(&["hook", "install"]).succeeded();
    let head = repo.commit(&[(LIST, CODE_TICKED)]);
    assert_stopped(&push(&repo, &["feature"]));
    let zeros = "0".repeat(40);
    assert_eq!(repo.read("../seen"), format!("origin\nrefs/heads/feature {head} refs/heads/feature {zeros}\n"));

    repo.git(&["tag", "v1", "main"]);
    repo.write("../veto", "");
    assert_ne!(push(&repo, &["v1"]).status, 0);
    repo.remove("../veto");
    push(&repo, &["v1"]).succeeded();
}

#[test]
fn uninstalling_puts_the_earlier_hook_back_however_often_it_was_installed() {
    let repo = Repo::default();
    write_script(&repo, PRE_PUSH, THEIRS);
    for action in ["install", "install", "uninstall", "uninstall"] {
        repo.tool(&["hook", action]).succeeded();
    }
    assert_eq!(repo.read(PRE_PUSH), THEIRS);
    assert!(!repo.path.join(".git/hooks/pre-push.before-tdd-audit").exists());
}

#[test]
fn a_hook_that_cannot_be_moved_is_left_alone() {
    let repo = Repo::default();
    for script in ["#!/bin/sh\nrun-parts \"$0.d\"\n", "#!/bin/sh\nlefthook run pre-push\n", "#!/bin/sh\n. ./dispatch\n"]
    {
        write_script(&repo, PRE_PUSH, script);
        repo.tool(&["hook", "install", "--record"]).refused(&["pre-push", "tdd-audit hook pre-push"]);
        assert_eq!(repo.read(PRE_PUSH), script);
        assert!(!repo.path.join(".git/hooks/pre-commit").exists());
    }
}

#[test]
fn a_kept_hook_is_not_overwritten_by_a_newer_one() {
    let repo = Repo::default();
    write_script(&repo, PRE_PUSH, THEIRS);
    repo.tool(&["hook", "install"]).succeeded();
    write_script(&repo, PRE_PUSH, "#!/bin/sh\nmake lint\n");
    repo.tool(&["hook", "install"]).refused(&["pre-push.before-tdd-audit"]);
    assert_eq!(repo.read(".git/hooks/pre-push.before-tdd-audit"), THEIRS);
}

#[test]
fn an_edited_hook_is_no_longer_ours_to_replace_or_remove() {
    let repo = hooked();
    let installed = repo.read(PRE_PUSH);
    for edited in [installed.replace("refs=", "make lint\nrefs="), installed + "make lint\n"] {
        repo.write(PRE_PUSH, &edited);
        assert!(repo.tool(&["hook", "install"]).succeeded().out.contains("already runs"));
        assert!(repo.tool(&["hook", "uninstall"]).succeeded().out.contains("by hand"));
        assert_eq!(repo.read(PRE_PUSH), edited);
    }
}

#[test]
fn a_shared_hook_folder_is_honoured_and_learns_no_local_path() {
    let repo = with_remote();
    repo.git(&["config", "core.hooksPath", "tools/hooks"]);
    repo.commit(&[(LIST, CODE_TICKED)]);
    assert!(repo.tool(&["-C", "specs", "hook", "install"]).succeeded().out.contains("shares it"));
    assert!(!repo.read("tools/hooks/pre-push").contains(env!("CARGO_BIN_EXE_tdd-audit")));
    assert_stopped(&push(&repo, &["feature"]));

    let lacking = push(&without_the_binary(&repo), &["feature"]);
    assert!(lacking.status != 0 && lacking.err.contains("not on the PATH"), "{lacking:?}");
}

fn without_the_binary(repo: &Repo) -> Repo {
    let path = std::env::var_os("PATH").unwrap();
    let folders = std::env::split_paths(&path).filter(|folder| !folder.join("tdd-audit").exists());
    repo.with_env("PATH", std::env::join_paths(folders).unwrap().to_str().unwrap())
}

#[test]
fn a_client_with_a_short_path_still_finds_the_binary() {
    let repo = hooked();
    repo.commit(&[(LIST, CODE_TICKED)]);
    assert_stopped(&push(&without_the_binary(&repo), &["feature"]));
}

#[test]
fn ci_judges_the_session_that_the_hook_recorded() {
    let repo = Repo::default();
    repo.tool(&["hook", "install", "--record"]).succeeded();
    Script::new(code_first()).run_here(&repo, Format::Claude);
    repo.commit(&WORK);
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
    repo.pull_request(&[]).audit(&[]).expect("test-never-failed", &["test-never-failed error"]);
}

#[test]
fn with_no_session_the_recording_hook_is_silent_from_the_first_commit() {
    let repo = Repo::init(&[]);
    repo.tool(&["hook", "install", "--record"]).succeeded();
    for _ in 0..2 {
        assert_eq!(repo.run("git", &["commit", "-q", "--allow-empty", "-m", "Work"]).succeeded().err, "");
    }
}

/// The hooks of `--record`, with a script in the binary's place.
fn recording_with(script: &str) -> Repo {
    let repo = Repo::default();
    repo.tool(&["hook", "install", "--record"]).succeeded();
    write_script(&repo, "../bin/tdd-audit", script);
    crate::with_scripts_first(&repo)
}

#[test]
fn a_record_joins_the_commit_however_that_is_made() {
    let repo = recording_with("#!/bin/sh\nmkdir -p .tdd-audit/sessions\ncp README.md .tdd-audit/sessions/a.jsonl\n");
    for way in ["--all", "README.md"] {
        repo.write("README.md", way);
        repo.git(&["commit", "-qm", "Work", way]);
        assert_eq!(repo.git(&["show", "HEAD:.tdd-audit/sessions/a.jsonl"]), way);
        assert_eq!(repo.git(&["status", "--porcelain"]), "");
    }
}

#[test]
fn a_failed_recording_never_stops_a_commit() {
    let repo = recording_with("#!/bin/sh\nexit 2\n");
    let run = repo.run("git", &["commit", "--allow-empty", "-m", "Work"]);
    assert!(run.succeeded().err.contains("recorded no sessions"), "{}", run.err);
}

#[test]
fn uninstalling_removes_both_hooks() {
    let repo = with_remote();
    repo.tool(&["hook", "install", "--record"]).succeeded();
    repo.commit(&[(LIST, PLANNED)]);
    repo.tool(&["hook", "uninstall"]).succeeded();
    assert!(!repo.path.join(PRE_PUSH).exists() && !repo.path.join(".git/hooks/pre-commit").exists());
}
