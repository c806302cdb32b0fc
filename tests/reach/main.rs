//! The map from tests to the code that they can reach, asked through the library on real repositories.

#[path = "../support/mod.rs"]
pub mod support;

mod by_commits;
mod files;
mod long_files;

use std::sync::Arc;

use support::Repo;
use tdd_audit::git::{History, RangeRequest, RangeSelector, Repository, UncommittedWork};
use tdd_audit::policy::Policy;
use tdd_audit::read::reach::ReachMap;

/// The map of the checked-out commit, and the commits since `main`.
fn open(repo: &Repo) -> (ReachMap, History) {
    let repository = Repository::around(&repo.path).unwrap();
    let policy = Policy::defaults().unwrap();
    let host = Default::default();
    let selector = RangeSelector::new(&repository, &host, &policy.bases).unwrap();
    let range = selector.select(&RangeRequest::Revisions("main..HEAD".into()), None).unwrap();
    let history = repository.history(range, &UncommittedWork::LeftOut, &host).unwrap();
    (ReachMap::new(repository, Arc::new(policy), history.head()), history)
}
