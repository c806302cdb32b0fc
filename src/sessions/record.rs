//! Stores sessions in the repository, so that CI can audit them.

use std::path::Path;

use super::formats::{self, neutral};
use super::log::Log;
use super::merge::{drop_repeats, merge};
use super::scribe::Reading;
use super::settle::settle;
use super::source::{Source, Store};
use super::trouble::Unreadable;
use super::{Sessions, gather, roots};
use crate::activity::{Event, EventKind};
use crate::error::Result;
use crate::history::History;
use crate::input::Input;
use crate::{evidence, files, text};

pub const FOLDER: &str = ".tdd-audit/sessions";

pub struct Stored {
    pub path: String,
    pub has_changed: bool,
}

pub fn is_in_folder(path: &str) -> bool {
    path.strip_prefix(FOLDER).is_some_and(|rest| rest.starts_with('/'))
}

/// How the names of a branch's records end. The branch's own name may hold its owner's.
pub fn ending(history: &History) -> String {
    format!(".{}.jsonl", text::digest([history.range.branch.as_deref().unwrap_or_default()]))
}

pub fn store(input: Input) -> Result<Vec<Stored>> {
    let root = input.repo.writable_work_tree()?;
    let reading = Reading { policy: input.policy, roots: &roots(input.repo), since: None };
    let (mut paths, mut all) = (Vec::new(), Vec::new());
    for log in worth_keeping(gather(input, reading, false)?) {
        let path = format!("{FOLDER}/{}{}", file_stem(&log.session), ending(input.history));
        let earlier = earlier_record(root, &path, reading)?;
        all.extend(update(log, earlier).map(|log| settle(log, input.gaps)));
        paths.push(path);
    }
    let sessions = Sessions { all, are_expected: false };
    let evidence = if sessions.all.is_empty() { Default::default() } else { evidence::read(input, &sessions)? };

    let mut stored = Vec::new();
    for (session, path) in sessions.all.iter().zip(paths) {
        let record = neutral::write(session, evidence.to_record(session).or(session.evidence.clone()), input.policy)?;
        let file = root.join(&path);
        // By lines, since a checkout may convert their endings.
        let has_changed =
            files::read_if_present(&file)?.is_none_or(|old| !text::decode(&old).lines().eq(record.lines()));
        if has_changed {
            files::write_atomically(&file, record.as_bytes())?;
        }
        stored.push(Stored { path, has_changed });
    }
    Ok(stored)
}

/// Those that are judged, and any that went on to run tests on their work.
fn worth_keeping(mut logs: Vec<Log>) -> Vec<Log> {
    let first = logs.iter().flat_map(Log::events).filter(|event| event.in_range).filter_map(|event| event.time).min();
    let is_later_run =
        |event: &Event| matches!(event.kind, EventKind::TestRun(_)) && first.is_some() && event.time > first;
    logs.retain(|log| log.is_judged() || log.events().any(is_later_run));
    logs
}

/// Whether a file name is that of one of the session's records, for any branch.
pub(super) fn is_of(name: &str, log: &Log) -> bool {
    log.ids().any(|id| name.split('.').next() == Some(&file_stem(id)))
}

/// An id comes from a transcript, so it may be anything.
fn file_stem(id: &str) -> String {
    let is_plain = id.len() <= 80 && id.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    if is_plain { id.into() } else { text::digest([id]) }
}

/// A damaged one is replaced, but a newer release's is not ours to replace.
fn earlier_record(root: &Path, path: &str, reading: Reading) -> Result<Option<Log>> {
    match formats::read(&Source { name: path.into(), store: Store::Disk(root.join(path)) }, reading) {
        Ok(mut logs) => Ok(logs.pop()),
        Err(trouble @ Unreadable::NewerVersion(_)) => Err(trouble.refusal(path)),
        Err(_) => Ok(None),
    }
}

/// What was recorded as this branch's work stays so once it is pushed, and stays at all once the
/// agent has purged it.
fn update(log: Log, earlier: Option<Log>) -> Option<Log> {
    let Some(earlier) = earlier else { return Some(log) };
    let mut both = [log, earlier];
    drop_repeats(&mut both);
    let [mut log, mut earlier] = both;
    earlier.entries.retain(|entry| entry.event.time.is_some() && entry.event.time < log.start());
    log.evidence = log.evidence.or(earlier.evidence.take());
    if earlier.entries.is_empty() {
        return Some(log);
    }
    earlier.session = log.session.clone();
    earlier.gaps.clear();
    merge(vec![log, earlier]).pop()
}
