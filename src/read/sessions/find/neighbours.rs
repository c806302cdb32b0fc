//! A session that began in a parent folder may have worked on other projects too.

use rustc_hash::FxHashSet;

use crate::model::event::{Event, EventKind};
use crate::model::role::Role;
use crate::transcripts::log::SessionLog;

/// Whether an event writes a file or runs tests in the repository.
pub fn reaches_repository(event: &Event) -> bool {
    match &event.kind {
        EventKind::Write(write) => write.path.is_some(),
        EventKind::TestRun(run) => !run.scope.outside,
        _ => false,
    }
}

pub fn leave_out_their_work(log: &mut SessionLog) {
    leave_out_delegations(log);
    drop_runs(log);
}

/// Takes from the range each delegation whose subagent did nothing in the repository.
fn leave_out_delegations(log: &mut SessionLog) {
    let working_here: FxHashSet<_> = log
        .events()
        .filter(|event| reaches_repository(event))
        .filter_map(|event| event.source.thread.clone())
        .collect();
    let others = log.threads.iter().filter(|thread| !working_here.contains(&thread.id));
    let names: FxHashSet<_> = others.flat_map(|thread| thread.known_by.iter().chain([&thread.id])).collect();
    for entry in &mut log.entries {
        let event = &mut entry.event;
        if let EventKind::Delegation(delegation) = &event.kind
            && event.call.iter().chain(&delegation.child).any(|name| names.contains(name))
        {
            event.in_range = false;
        }
    }
}

/// Drops the runs outside the repository, but for those straight after a test was written in it, which may be the red.
fn drop_runs(log: &mut SessionLog) {
    let mut follows_test = false;
    log.entries.retain(|entry| match &entry.event.kind {
        EventKind::TestRun(run) if run.scope.outside => follows_test,
        EventKind::TestRun(_) => {
            follows_test = false;
            true
        }
        EventKind::Write(write) => {
            follows_test = write.role == Role::Test;
            true
        }
        _ => true,
    });
}
