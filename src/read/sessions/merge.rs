//! Puts a session, its subagents and every copy of them on one timeline.

use std::cmp::Reverse;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::mem;

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::model::event::Event;
use crate::model::evidence::EvidenceFacts;
use crate::transcripts::log::{LogEntry, SessionLog, is_unique_call};

/// One log for each session, oldest first.
pub fn merge(mut logs: Vec<SessionLog>) -> Vec<SessionLog> {
    if logs.len() > 1 {
        logs = families(logs).into_par_iter().map(join).collect();
        logs.sort_by_cached_key(|log| (log.start(), log.session.clone()));
    }
    logs
}

/// Groups the logs by session. Logs belong together if one names the other's id, or repeats one of its calls.
fn families(logs: Vec<SessionLog>) -> Vec<Vec<SessionLog>> {
    let mut leaders = (0..logs.len()).collect_vec();
    let hasher = BuildHasherDefault::<DefaultHasher>::new();
    let mut holders = FxHashMap::default();
    for (index, log) in logs.iter().enumerate() {
        let ids = log.ids().chain(&log.parent).map(|id| (&**id, None));
        let calls = log.events().filter_map(|event| Some((unique_call(event)?, Some(event.time))));
        for mark in ids.chain(calls) {
            // There is a mark for each call of every log, so only its hash is kept.
            let holder = *holders.entry(hasher.hash_one(mark)).or_insert(index);
            let theirs = leader(&mut leaders, holder);
            let ours = leader(&mut leaders, index);
            leaders[ours.max(theirs)] = ours.min(theirs);
        }
    }
    drop(holders);
    let led = logs.into_iter().enumerate().map(|(index, log)| (leader(&mut leaders, index), log));
    led.into_group_map().into_values().collect()
}

/// The first log of the family that a log is in. Each entry of `leaders` points to an earlier log of its family.
fn leader(leaders: &mut [usize], mut index: usize) -> usize {
    while leaders[index] != index {
        leaders[index] = leaders[leaders[index]];
        index = leaders[index];
    }
    index
}

fn unique_call(event: &Event) -> Option<&str> {
    event.call.as_deref().filter(|id| is_unique_call(id))
}

/// Makes one log of those that belong to one session.
fn join(mut family: Vec<SessionLog>) -> SessionLog {
    // The fullest copy speaks for the others.
    family.sort_by_cached_key(|log| {
        let is_record = log.record.is_some();
        (is_record, Reverse(log.part_number()), log.parent.is_some(), Reverse(log.records), log.file.clone())
    });
    let oldest = family.iter().min_by_key(|log| {
        (log.parent.is_some(), log.start().is_none(), log.start(), log.record.is_none(), log.records)
    });
    let mut joined = oldest
        .map(|log| SessionLog { session: log.session.clone(), parent: log.parent.clone(), ..SessionLog::default() })
        .unwrap_or_default();
    let aliases = family.iter().filter(|log| log.parent.is_none()).flat_map(SessionLog::ids);
    joined.aliases = aliases.filter(|&id| *id != joined.session).cloned().sorted().dedup().collect();
    joined.record = family.first().and_then(|log| log.record);
    joined.beginning = family.first().map(|log| log.beginning).unwrap_or_default();

    let had_entries = family.iter().map(|log| !log.entries.is_empty()).collect_vec();
    if family.len() > 1 {
        drop_repeats(&mut family);
    }
    let mut timelines = Vec::new();
    for (mut log, had_entries) in family.into_iter().zip(had_entries) {
        joined.records = joined.records.max(log.records);
        joined.product = joined.product.or(log.product);
        joined.folder = joined.folder.or(log.folder);
        joined.first_branch = joined.first_branch.or(log.first_branch);
        joined.evidence = join_evidence(joined.evidence, log.evidence);
        joined.is_named |= log.is_named;
        joined.showable_paths.extend(log.showable_paths);
        joined.committed_files.extend(log.committed_files);
        joined.absolute_paths.extend(log.absolute_paths);
        joined.added_text.absorb(log.added_text);
        joined.threads.append(&mut log.threads);
        if joined.file.is_empty() {
            joined.file = log.file;
        }
        // A copy whose events all came from another log adds no gap, since that log has what it lacks.
        if !had_entries || log.entries.iter().any(|entry| !entry.event.kind.is_commit()) {
            joined.is_damaged |= log.is_damaged;
            joined.gaps.append(&mut log.gaps);
        }
        if !log.entries.is_empty() {
            timelines.push((log.record.map(|part| part.number), log.entries));
        }
    }
    // Of two events with one time, the one in the earlier part of a record came first.
    timelines.sort_by_key(|(part, _)| *part);
    joined.entries = interleave(timelines.into_iter().map(|(_, entries)| entries).collect());
    joined
}

/// Joins the evidence of two parts of a record, each with the tasks that were new or had changed. The later version of
/// a task wins.
pub fn join_evidence(later: Option<EvidenceFacts>, earlier: Option<EvidenceFacts>) -> Option<EvidenceFacts> {
    let Some(mut joined) = later else { return earlier };
    joined.tasks.extend(earlier.into_iter().flat_map(|earlier| earlier.tasks));
    joined.tasks = joined.tasks.into_iter().unique_by(|task| (task.id.clone(), task.key.clone())).collect();
    Some(joined)
}

/// Keeps each call's entries from the first log that has it first-hand. It is in range if any copy is.
fn drop_repeats(family: &mut [SessionLog]) {
    let keys = family.iter().map(|log| call_keys(log.events())).collect_vec();
    let mut owners = FxHashMap::default();
    for (index, (log, keys)) in family.iter().zip(&keys).enumerate() {
        for (entry, key) in log.entries.iter().zip(keys) {
            let claim = (entry.is_copy, index);
            let (owner, in_range) = owners.entry(key).or_insert((claim, false));
            *owner = claim.min(*owner);
            *in_range |= entry.event.in_range;
        }
    }
    for (index, (log, keys)) in family.iter_mut().zip(&keys).enumerate() {
        let mut verdicts = keys.iter().map(|key| owners[&key]);
        log.entries.retain_mut(|entry| {
            verdicts.next().is_some_and(|(owner, in_range)| {
                entry.event.in_range = in_range;
                owner == (entry.is_copy, index)
            })
        });
    }
}

/// For each event, a key that every copy of it has. The events of one call share theirs.
pub fn call_keys<'a>(events: impl Iterator<Item = &'a Event>) -> Vec<u64> {
    let key = |(position, event): (usize, &Event)| match (unique_call(event), event.time) {
        (Some(call), _) => FxBuildHasher.hash_one(call),
        (None, Some(time)) => {
            FxBuildHasher.hash_one((&event.source.thread, &event.call, time, mem::discriminant(&event.kind)))
        }
        (None, None) => FxBuildHasher.hash_one((&event.source.thread, &event.call, position)),
    };
    events.enumerate().map(key).collect()
}

/// Orders the entries of several logs by time, but never out of a log's own order: clocks step backwards.
fn interleave(mut timelines: Vec<Vec<LogEntry>>) -> Vec<LogEntry> {
    if timelines.len() == 1 {
        return timelines.remove(0);
    }
    let ranked = timelines.into_iter().enumerate().map(|(index, entries)| {
        entries.into_iter().scan(None::<Timestamp>, move |latest, entry| {
            *latest = entry.event.time.max(*latest);
            // A commit that a record notes has the time of the event before it, which may be in another part.
            let is_commit = entry.event.kind.is_commit();
            Some(((*latest, is_commit, index), entry))
        })
    });
    ranked.kmerge_by(|a, b| a.0 < b.0).map(|(_, entry)| entry).collect()
}
