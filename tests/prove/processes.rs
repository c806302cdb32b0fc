use std::process::Stdio;
use std::time::Duration;
use std::{fs, thread};

use crate::support::Repo;
use crate::{PROVE, expect_verdicts, fixed_under, prove};

/// Starts a process that would run for ten minutes, and notes its id.
const LINGER: &str = "sleep 600 & echo $! >> $HOME/ids";

fn with_own_temporary_folder(policy: &str) -> Repo {
    let repo = fixed_under(policy);
    let folder = repo.home.join("tmp");
    fs::create_dir(&folder).unwrap();
    repo.with_env("TMPDIR", &folder.to_string_lossy())
}

fn started(repo: &Repo) -> Vec<String> {
    fs::read_to_string(repo.home.join("ids")).unwrap_or_default().lines().map(Into::into).collect()
}

fn nothing_is_left(repo: &Repo) -> bool {
    let is_running = |id: &String| {
        let state = match fs::read_to_string(format!("/proc/{id}/stat")) {
            Ok(stat) => stat.rsplit(") ").next().unwrap_or_default().to_owned(),
            Err(_) if cfg!(target_os = "linux") => String::new(),
            Err(_) => repo.run("ps", &["-o", "state=", "-p", id]).out,
        };
        !state.is_empty() && !state.starts_with('Z')
    };
    let ids = started(repo);
    !ids.is_empty() && !ids.iter().any(is_running) && fs::read_dir(repo.home.join("tmp")).unwrap().next().is_none()
}

#[track_caller]
fn wait_until(condition: impl Fn() -> bool) {
    let mut tries = (0..3000).inspect(|_| thread::sleep(Duration::from_millis(20)));
    assert!(tries.any(|_| condition()), "it never came true");
}

/// Sends a signal to an audit whose runner hangs, and gives the audit's exit status.
fn signalled(repo: &Repo, signal: &str) -> Option<i32> {
    let mut audit = repo.command("tdd-audit").args(PROVE).stderr(Stdio::null()).spawn().unwrap();
    wait_until(|| !started(repo).is_empty());
    repo.run("sh", &["-c", &format!("kill -{signal} {}", audit.id())]).succeeded();
    audit.wait().unwrap().code()
}

#[test]
fn a_runner_that_hangs_is_stopped_and_is_no_pass() {
    let repo = with_own_temporary_folder(&format!("timeout = 2\ncommand = \"mktemp; {LINGER}; wait\""));
    prove(&repo).refused(&["test_doubles", "prove.timeout"]);
    assert!(nothing_is_left(&repo));
}

#[test]
fn a_test_that_hangs_only_without_the_change_is_proven() {
    let repo = fixed_under("timeout = 3\ncommand = \"grep -q 2 fee.py || sleep 600\"");
    expect_verdicts(&repo, &["test_doubles proven"]);
}

#[test]
fn a_runner_that_floods_its_output_is_stopped() {
    prove(&fixed_under("command = \"yes\"")).refused(&["MiB"]);
}

#[test]
fn an_interrupt_leaves_nothing_behind() {
    for signal in ["INT", "TERM", "HUP"] {
        let repo = with_own_temporary_folder(&format!("command = \"{LINGER}; wait\""));
        assert_eq!(signalled(&repo, signal), Some(2));
        assert!(nothing_is_left(&repo), "after SIG{signal}");
    }
}

#[test]
fn even_a_killed_audit_takes_its_children_along() {
    let repo = with_own_temporary_folder(&format!("command = \"sleep 1; {LINGER}; wait\""));
    assert_eq!(signalled(&repo, "KILL"), None);
    wait_until(|| nothing_is_left(&repo));
}

#[test]
fn what_a_passing_run_leaves_is_cleared_away() {
    let locked = "mkdir -p cache/inner && chmod a-w cache";
    let repo = with_own_temporary_folder(&format!("command = \"{LINGER}; {locked} && grep -q 2 fee.py\""));
    expect_verdicts(&repo, &["test_doubles proven"]);
    assert!(nothing_is_left(&repo));
}

#[test]
#[cfg(target_os = "linux")]
fn a_process_that_leaves_its_group_is_ended_too() {
    let detach = format!("setsid sh -c '{LINGER}'");
    let repo = with_own_temporary_folder(&format!("command = \"{detach}; grep -q 2 fee.py\""));
    expect_verdicts(&repo, &["test_doubles proven"]);
    assert!(nothing_is_left(&repo));
}
