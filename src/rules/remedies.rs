//! The parts of a help that depend on the range. Each is offered only where it can work.

use super::facts::AuditFacts;
use crate::lab;
use crate::model::path::RepoPath;

/// ` (git restore --source 4be1c0a shop/fee.py)`. It is empty if no base has an earlier version of the file.
///
/// That command would discard work that is not committed, so such work is stashed instead.
pub fn restore_command(path: &RepoPath, facts: &AuditFacts) -> String {
    let (Some(base), Ok(quoted)) = (facts.history.base, shlex::try_quote(path)) else {
        return String::new();
    };
    // If the range leaves the file alone, the base has the very code that is to be taken back.
    if facts.history.change(path).is_none() {
        return String::new();
    }
    let touching =
        facts.history.commits.iter().filter(|commit| commit.changes.iter().any(|change| change.path == *path));
    let (uncommitted, committed): (Vec<_>, Vec<_>) =
        touching.partition(|commit| Some(commit.id) == facts.history.staged);
    if !uncommitted.is_empty() {
        // A stash takes back nothing that is committed.
        return if committed.is_empty() { format!(" (git stash -u -- {quoted})") } else { String::new() };
    }
    let end_of_options = if path.starts_with('-') { "-- " } else { "" };
    format!(" (git restore --source {} {end_of_options}{quoted})", base.short())
}

/// Whether an audit with `--prove` would run a new test of this file, which this audit has not tried.
/// The guard audits the work tree, and never sees a proof, so none is offered there.
pub fn can_prove(test_file: &RepoPath, facts: &AuditFacts) -> bool {
    facts.proof.is_none()
        && !facts.history.has_work_tree
        && facts.code.new_tests().iter().any(|test| test.path == *test_file)
        && lab::can_run(test_file, &facts.policy)
}
