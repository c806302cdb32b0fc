//! From a merged log to a session: ties subagents to their delegations, and says what is missing.

use std::sync::Arc;

use arcstr::ArcStr;
use rustc_hash::FxHashMap;

use crate::model::event::{Event, EventKind};
use crate::model::gaps::Gaps;
use crate::model::session::Session;
use crate::text::counted;
use crate::transcripts::log::{SessionLog, Thread, session_length};
use crate::transcripts::log_builder::UNNAMED;

/// How many delegations started a subagent whose transcript is missing.
#[derive(Default)]
struct UnseenSubagents {
    all: usize,
    /// Those that worked on the range and may have changed code.
    coders: usize,
}

pub fn settle(log: SessionLog, gaps: &Gaps) -> Session {
    let mut events: Vec<Event> = log.entries.into_iter().map(|entry| entry.event).collect();
    events.shrink_to_fit();
    let unseen = tie_subagents(&mut events, &log.threads);
    let mut is_whole = !log.is_damaged && log.parent.is_none() && unseen.all == 0;

    if let Some(part) = log.record {
        // An earlier part is absent when its commit was dropped, or a later one was picked alone.
        is_whole &= !part.is_partial && session_length(&events) >= part.session_length;
        if part.is_partial {
            gaps.add(&log.file, "part of the session could not be read when it was recorded");
        }
    }
    log.gaps.iter().for_each(|gap| gaps.add(&gap.path, &gap.why));
    if unseen.coders > 0 {
        let subagents = counted(unseen.coders, "subagent");
        gaps.add(&log.file, format!("it lacks the transcript of {subagents} that may have changed code"));
    }
    if log.parent.is_some() {
        gaps.add(&log.file, "it is a subagent's, and the transcript of its session is missing");
    }
    Session {
        id: log.parent.unwrap_or(log.session),
        product: log.product,
        aliases: log.aliases,
        events,
        is_whole,
        evidence: log.evidence,
        is_named: log.is_named,
        showable_paths: log.showable_paths,
    }
}

/// Gives each delegation the thread that it started, and each unnamed thread the agent that its delegation asked for.
fn tie_subagents(events: &mut [Event], known_threads: &[Thread]) -> UnseenSubagents {
    let mut threads = FxHashMap::default();
    for thread in known_threads {
        threads.extend(thread.known_by.iter().chain([&thread.id]).map(|name| (name.clone(), thread.id.clone())));
    }
    let mut names: FxHashMap<ArcStr, ArcStr> = FxHashMap::default();
    let mut unseen = UnseenSubagents::default();
    for event in events {
        if &*event.source.agent == UNNAMED
            && let Some(name) = event.source.thread.as_ref().and_then(|thread| names.get(thread))
        {
            Arc::make_mut(&mut event.source).agent = name.clone();
        }
        let EventKind::Delegation(delegation) = &mut event.kind else { continue };
        let child = [&event.call, &delegation.child].into_iter().flatten().find_map(|name| threads.get(name));
        delegation.child = child.cloned();
        match &delegation.child {
            Some(child) => {
                delegation.blocked = false;
                names.extend(delegation.target.as_deref().map(|target| (child.clone(), target.into())));
            }
            None if delegation.blocked => {}
            None => {
                unseen.all += 1;
                unseen.coders += usize::from(event.in_range && delegation.may_change_code());
            }
        }
    }
    unseen
}
