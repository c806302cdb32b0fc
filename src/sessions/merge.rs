//! Puts a session, its subagents and every copy of them on one timeline.

use std::cmp::Reverse;
use std::hash::BuildHasher;
use std::mem;

use itertools::Itertools;
use jiff::Timestamp;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::log::{Entry, Log, is_unique_call};
use crate::activity::Event;

/// One log for each session, oldest first.
pub fn merge(mut logs: Vec<Log>) -> Vec<Log> {
    if logs.len() > 1 {
        logs = families(logs).into_par_iter().map(join).collect();
        logs.sort_by_cached_key(|log| (log.start(), log.session.clone()));
    }
    logs
}

/// Logs belong together if one names the other's id, or repeats one of its calls.
fn families(logs: Vec<Log>) -> Vec<Vec<Log>> {
    let mut leaders = (0..logs.len()).collect_vec();
    let mut holders = FxHashMap::default();
    for (index, log) in logs.iter().enumerate() {
        let ids = log.ids().chain(&log.parent).map(|id| (&**id, None));
        let calls = log.events().filter_map(|event| Some((unique_call(event)?, Some(event.time))));
        for mark in ids.chain(calls) {
            let holder = *holders.entry(mark).or_insert(index);
            let (theirs, ours) = (leader(&mut leaders, holder), leader(&mut leaders, index));
            leaders[ours.max(theirs)] = ours.min(theirs);
        }
    }
    drop(holders);
    let led = logs.into_iter().enumerate().map(|(index, log)| (leader(&mut leaders, index), log));
    led.into_group_map().into_values().collect()
}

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

fn join(mut family: Vec<Log>) -> Log {
    // The fullest copy speaks for the others.
    family.sort_by_cached_key(|log| (log.is_record, log.parent.is_some(), Reverse(log.records), log.file.clone()));
    let oldest = family
        .iter()
        .min_by_key(|log| (log.parent.is_some(), log.start().is_none(), log.start(), !log.is_record, log.records));
    let mut joined = oldest
        .map(|log| Log { session: log.session.clone(), parent: log.parent.clone(), ..Log::default() })
        .unwrap_or_default();
    let aliases = family.iter().filter(|log| log.parent.is_none()).flat_map(Log::ids);
    joined.aliases = aliases.filter(|&id| *id != joined.session).cloned().sorted().dedup().collect();
    joined.is_record = family.iter().all(|log| log.is_record);

    let had_entries = family.iter().map(|log| !log.entries.is_empty()).collect_vec();
    if family.len() > 1 {
        drop_repeats(&mut family);
    }
    let mut timelines = Vec::new();
    for (mut log, had_entries) in family.into_iter().zip(had_entries) {
        joined.records = joined.records.max(log.records);
        joined.folder = joined.folder.or(log.folder);
        joined.first_branch = joined.first_branch.or(log.first_branch);
        joined.evidence = joined.evidence.or(log.evidence);
        joined.threads.append(&mut log.threads);
        if joined.file.is_empty() {
            joined.file = log.file;
        }
        // What a spare copy lacks is no loss.
        if !had_entries || !log.entries.is_empty() {
            joined.is_damaged |= log.is_damaged;
            joined.gaps.append(&mut log.gaps);
            timelines.push(log.entries);
        }
    }
    joined.entries = interleave(timelines);
    joined
}

/// Keeps each call's entries from the first log that has it first-hand. It is in range if any copy is.
pub fn drop_repeats(family: &mut [Log]) {
    let keys = family.iter().map(keys).collect_vec();
    let mut owners = FxHashMap::default();
    for (index, (log, keys)) in family.iter().zip(&keys).enumerate() {
        for (entry, key) in log.entries.iter().zip(keys) {
            let claim = (entry.is_copy, index);
            let (owner, in_range) = owners.entry(key).or_insert((claim, false));
            (*owner, *in_range) = (claim.min(*owner), *in_range || entry.event.in_range);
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

/// For each entry, what is the same in every copy of it.
fn keys(log: &Log) -> Vec<u64> {
    let key = |(position, event): (usize, &Event)| match (unique_call(event), event.time) {
        (Some(call), _) => FxBuildHasher.hash_one(call),
        (None, Some(time)) => {
            FxBuildHasher.hash_one((&event.thread, &event.call, time, mem::discriminant(&event.kind)))
        }
        (None, None) => FxBuildHasher.hash_one((&event.thread, &event.call, position)),
    };
    log.events().enumerate().map(key).collect()
}

/// By time, but never out of a log's own order: clocks step backwards.
fn interleave(mut timelines: Vec<Vec<Entry>>) -> Vec<Entry> {
    if timelines.len() == 1 {
        return timelines.remove(0);
    }
    let ranked = timelines.into_iter().enumerate().map(|(index, entries)| {
        entries.into_iter().scan(None::<Timestamp>, move |latest, entry| {
            *latest = entry.event.time.max(*latest);
            Some(((*latest, index), entry))
        })
    });
    ranked.kmerge_by(|a, b| a.0 < b.0).map(|(_, entry)| entry).collect()
}
