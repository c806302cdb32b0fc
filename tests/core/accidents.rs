//! What a user could do to the audit without meaning to.

#![cfg(unix)]

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Stdio;

use crate::agents::*;
use crate::support::{CODE_TICKED, LIST, PLANNED, Repo, Run};

const ORDER: &[&str] = &["task-order error test-open"];

#[test]
fn a_damaged_pack_is_refused_or_read_right() {
    let repo = Repo::default();
    repo.commit(&[(LIST, PLANNED)]);
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.git(&["repack", "-adq"]);
    let packs = fs::read_dir(repo.path.join(".git/objects/pack")).unwrap().map(|entry| entry.unwrap().path());
    for file in packs.filter(|file| file.extension().is_some_and(|kind| kind == "pack" || kind == "idx")) {
        fs::set_permissions(&file, fs::Permissions::from_mode(0o644)).unwrap();
        let whole = fs::read(&file).unwrap();
        let flipped = (0..whole.len()).step_by(41).map(|at| {
            let mut bytes = whole.clone();
            bytes[at] ^= 0x55;
            bytes
        });
        for bytes in flipped.chain([whole[..whole.len() / 2].to_vec(), Vec::new()]) {
            fs::write(&file, bytes).unwrap();
            let run = repo.audit(&[]);
            match run.status {
                2 => run.refused(&["help:"]),
                _ => drop(run.expect("task-order", ORDER)),
            }
        }
        fs::write(&file, whole).unwrap();
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_folder_whose_name_is_not_utf8_is_audited() {
    let repo = Repo::default();
    let folder = repo.path.join(OsStr::from_bytes(b"specs/caf\xe9"));
    fs::create_dir_all(&folder).unwrap();
    for text in [PLANNED, CODE_TICKED] {
        fs::write(folder.join("tasks.md"), text).unwrap();
        repo.commit(&[]);
    }
    let run = repo.audit(&[]);
    assert_eq!(run.expect("task-order", ORDER)[0]["anchor"]["line"], 4);
    assert_eq!(run.unaudited(), "[]");
}

#[test]
fn links_and_submodules_are_not_followed() {
    let repo = Repo::default();
    symlink(repo.write_home("tasks.md", CODE_TICKED), repo.path.join("tasks.md")).unwrap();
    symlink(".", repo.path.join("loop")).unwrap();
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{},lib/tasks.md", "1".repeat(40))]);
    repo.git(&["commit", "-qm", "Add a submodule"]);
    repo.audit(&["--staged"]).expect("task-order", ORDER);
}

#[test]
fn a_policy_that_is_a_link_is_not_taken_for_none() {
    let repo = Repo::default();
    repo.write("config/audit.toml", "rules.task-order = 'warning'");
    symlink("config/audit.toml", repo.path.join(".tdd-audit.toml")).unwrap();
    repo.on_main(&[]);
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo.audit(&[]).expect("task-order", &["task-order warning test-open"]);
    let notices = repo.pull_request(&[]).audit(&[]).json()["notices"].to_string();
    assert!(notices.contains("symbolic link"), "{notices}");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_exit_2() {
    let repo = Repo::default();
    repo.tool(&["--output", "json=/dev/full"]).refused(&["/dev/full"]);
    let full = fs::File::create("/dev/full").unwrap();
    Run::from(repo.command("tdd-audit").stdout(full).output().unwrap()).refused(&["standard output"]);
}

#[test]
fn several_runs_at_once_leave_one_whole_record_and_waiver() {
    let repo = Repo::default();
    Script::new(code_first()).run_here(&repo, Format::Claude);
    repo.commit(&WORK);
    let commands = [&["record"][..], &["waive", "--all", "agreed"]].repeat(3);
    let start = |args| repo.command("tdd-audit").args(args).stdout(Stdio::null()).spawn().unwrap();
    for mut child in commands.into_iter().map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    assert_eq!(repo.git(&["status", "--porcelain", "-uall"]).lines().count(), 2);
    repo.commit(&[]);
    assert_eq!(repo.pull_request(&[]).audit(&[]).succeeded().json()["counts"]["waived"], 1);
}

#[test]
fn one_thread_and_many_write_the_same_bytes() {
    let repo = Repo::default();
    for number in 0..6 {
        Script::new(code_first()).run_here(&repo, Format::AGENTS[number % 3]);
        repo.write(&format!("specs/{number}/tasks.md"), CODE_TICKED.replace("refund", &format!("refund{number}")));
        repo.write(&format!("shop/part{number}.py"), format!("def part{number}():\n    return {number}\n"));
        repo.commit(&WORK.map(|(path, text)| (path, &*format!("{text}# {number}\n").leak())));
    }
    for format in ["human", "json", "sarif", "markdown", "github", "junit", "html"] {
        let with = |threads| repo.with_env("RAYON_NUM_THREADS", threads).tool(&["--format", format]).out;
        let alone = with("1");
        assert!(alone.contains("task-order") && alone.contains("test-never-failed"), "{alone}");
        assert_eq!(alone, with("8"), "{format}");
    }
}

#[test]
fn a_checkout_that_another_user_owns_is_still_read() {
    let repo = Repo::default();
    repo.commit(&[(LIST, CODE_TICKED)]);
    // Only root can give files away, and a container's job is where it happens.
    repo.run("chown", &["-R", "12345", "."]);
    repo.audit(&[]).expect("task-order", ORDER);
}

#[test]
fn a_replaced_commit_cannot_hide_a_fault() {
    let repo = Repo::default();
    let planned = repo.commit(&[(LIST, PLANNED)]);
    let culprit = repo.commit(&[(LIST, CODE_TICKED)]);
    repo.git(&["replace", &culprit, &planned]);
    repo.audit(&[]).expect("task-order", ORDER);
}

#[test]
fn a_ref_store_that_cannot_be_read_is_named() {
    let repo = Repo::default();
    repo.git(&["config", "core.repositoryFormatVersion", "1"]);
    repo.git(&["config", "extensions.refStorage", "reftable"]);
    repo.audit(&[]).refused(&["reftable", "git refs migrate"]);
}

#[test]
fn an_uncommitted_list_is_named_wherever_it_could_be_one() {
    let repo = Repo::default();
    repo.commit(&[("tests/plan/tasks.md", PLANNED), (".gitignore", "scratch\n")]);
    for path in ["tests/plan/tasks.md", "new/deep/tasks.md", "scratch/tasks.md", "tests/cases/one/tasks.md"] {
        repo.write(path, CODE_TICKED);
    }
    let gaps = repo.audit(&[]).json()["unaudited"].as_array().unwrap().clone();
    assert_eq!(gaps.iter().map(|gap| &gap["path"]).collect::<Vec<_>>(), ["new/deep/tasks.md", "tests/plan/tasks.md"]);
}
