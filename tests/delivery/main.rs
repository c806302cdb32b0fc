//! The reports that CI reads, the hooks, `init` and the GitHub Action.

#[path = "../support/mod.rs"]
pub mod support;

mod action;
mod action_steps;
mod formats;
mod hook;
mod init;
mod install;
mod managers;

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
