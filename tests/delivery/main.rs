//! The reports that CI reads, the hooks, `init` and the GitHub Action.

#[path = "../agents/mod.rs"]
pub mod agents;
#[path = "../support/mod.rs"]
pub mod support;

mod action;
mod action_steps;
mod agent_hooks;
mod formats;
mod hook;
mod init;
mod install;
mod managers;
mod recording;
mod recording_property;

use agents::{CODE_PATH, WORK};
use support::{CODE_TICKED, LIST, Repo};

/// A branch that breaks `task-order`, on line 4 of `LIST`.
fn faulty() -> Repo {
    let repo = Repo::default();
    repo.commit(&[(LIST, CODE_TICKED)]);
    repo
}

/// Programs are looked for in the folder `bin` beside the repository first.
fn with_scripts_first(repo: &Repo) -> Repo {
    repo.with_env("PATH", &format!("{}:{}", repo.beside("bin").path.display(), std::env::var("PATH").unwrap()))
}

/// A branch that fixes a function, with a test that `--prove` finds to need the fix.
fn provable() -> Repo {
    let repo = Repo::default();
    let policy = format!("[prove]\ncommand = \"grep -q max {CODE_PATH}\"\n");
    repo.on_main(&[(".tdd-audit.toml", &policy), (CODE_PATH, "def refund(paid, used):\n    return 0\n")]);
    repo.commit(&WORK);
    repo
}
