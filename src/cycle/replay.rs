//! Folds the cycle over an audit's sessions, with the range's commits between their events.

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::{Cycle, CycleOutcome};
use crate::git::{Commit, History};
use crate::model::session::{Session, Sessions};

pub fn replay(sessions: &Sessions, history: &History) -> CycleOutcome {
    if sessions.all.is_empty() {
        return CycleOutcome::default();
    }
    let commits = history.commits.iter().sorted_by_key(|commit| commit.author_time).collect_vec();
    let mut cycle = Cycle::default();
    for session in &sessions.all {
        replay_session(&mut cycle, session, &commits);
    }
    cycle.finish()
}

/// `commits` are in the order of their times.
fn replay_session(cycle: &mut Cycle, session: &Session, commits: &[&Commit]) {
    let mut thread_ends: FxHashMap<&str, usize> = FxHashMap::default();
    for (position, event) in session.events.iter().enumerate() {
        thread_ends.extend(event.source.thread.as_deref().map(|thread| (thread, position)));
    }
    let start = session.events.iter().find_map(|event| event.time);
    let earlier_commits = commits.partition_point(|commit| Some(commit.author_time) < start);
    let mut commits = commits[earlier_commits..].iter().peekable();

    for (position, event) in session.events.iter().enumerate() {
        // Git keeps whole seconds, so a commit is known to come first only in an earlier one.
        let now = event.time.map(|time| time.as_second());
        while let Some(commit) = commits.next_if(|commit| Some(commit.author_time.as_second()) < now) {
            cycle.outside_commit(commit.changes.iter().map(|change| &change.path));
        }
        cycle.apply(event);
        if let Some(thread) = event.source.thread.as_deref()
            && thread_ends.get(thread) == Some(&position)
        {
            cycle.end_thread(thread);
        }
    }
    cycle.end_session();
}
