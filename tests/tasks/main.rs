//! Task lists: how they are read, and the three rules on them.

#[path = "../support/manual_tables.rs"]
mod manual_tables;
#[path = "../support/mod.rs"]
pub mod support;

mod cases;
mod command;
mod history;
mod honest_lists;
mod kinds;
mod markdown;
mod notations;
mod properties;
mod storage;
mod task_order;
mod task_unbacked;
mod task_untested;
mod ties;
mod waivers;

use std::sync::LazyLock;

use support::{Repo, Run};
use tdd_audit::policy::Policy;
use tdd_audit::read::tasks::TaskListing;

static POLICY: LazyLock<Policy> = LazyLock::new(|| Policy::defaults().expect("the built-in policy"));

fn read(text: impl AsRef<[u8]>) -> TaskListing {
    TaskListing::read(text.as_ref(), &POLICY)
}

/// Fills each `[?]` of a list with the next of `marks`, and leaves the rest open.
fn marked(list: &str, marks: &str) -> String {
    marks
        .chars()
        .fold(list.to_owned(), |list, mark| list.replacen("[?]", &format!("[{mark}]"), 1))
        .replace("[?]", "[ ]")
}

/// Commits a list with every box open, then once for each string of marks.
fn ticked(repo: &Repo, path: &str, list: &str, steps: &[&str]) -> Run {
    for marks in [""].iter().chain(steps) {
        repo.commit(&[(path, &marked(list, marks))]);
    }
    repo.audit(&[])
}
