//! Reads many transcripts at once.

use arcstr::ArcStr;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::memo::{self, TranscriptMemo};
use crate::git::History;
use crate::model::gaps::Gaps;
use crate::read::input::AuditInput;
use crate::transcripts::error::TranscriptError;
use crate::transcripts::log::{SessionLog, StartingFolder, written};
use crate::transcripts::options::ReadOptions;
use crate::transcripts::source::TranscriptSource;
use crate::ui::progress::Progress;

pub type ReadResult = Result<Vec<SessionLog>, TranscriptError>;

/// Reads each source, and gives the outcomes in the same order.
pub fn read(sources: &[TranscriptSource], options: ReadOptions, memo: Option<&TranscriptMemo>) -> Vec<ReadResult> {
    if sources.is_empty() {
        return Vec::new();
    }
    let progress = Progress::start("Reading transcripts", Some(sources.len()));
    let read = |source| {
        let outcome = memo::read(source, options, memo);
        progress.advance(1);
        outcome
    };
    // Files differ too much in size to be shared out in runs.
    let mut outcomes: Vec<ReadResult> = sources.par_iter().with_max_len(1).map(read).collect();

    // A subagent that starts in a subfolder still has its session's root.
    let main = outcomes.iter().flatten().flatten().filter(|log| log.parent.is_none());
    let main = main.filter(|log| log.beginning != StartingFolder::AboveRepository);
    let roots: FxHashMap<_, _> = main.filter_map(|log| Some((log.session.clone(), log.folder.clone()?))).collect();
    reread(&mut outcomes, sources, options, memo, |log| inherited_root(log, &roots, options));
    outcomes
}

/// The logs of the sources that could be read. The others are added to `gaps`.
pub fn readable(sources: &[TranscriptSource], outcomes: Vec<ReadResult>, gaps: &Gaps) -> Vec<SessionLog> {
    let mut logs = Vec::new();
    for (source, outcome) in sources.iter().zip(outcomes) {
        match outcome {
            Ok(read) => logs.extend(read),
            Err(error) => gaps.add(&source.name, error),
        }
    }
    logs
}

/// Reads transcripts that are stored in git. They ran elsewhere, and perhaps not from the repository's root.
pub fn read_for(input: AuditInput, sources: &[TranscriptSource], options: ReadOptions) -> Vec<ReadResult> {
    let AuditInput { history, transcripts: memo, .. } = input;
    let mut outcomes = read(sources, options, memo);
    reread(&mut outcomes, sources, options, memo, |log| outer_root(log, history, options));
    outcomes
}

/// Reads each transcript again for which `root` finds a further root, since a path's role depends on the root.
fn reread(
    outcomes: &mut [ReadResult],
    sources: &[TranscriptSource],
    options: ReadOptions,
    memo: Option<&TranscriptMemo>,
    root: impl Fn(&SessionLog) -> Option<String> + Sync,
) {
    outcomes.par_iter_mut().zip(sources).for_each(|(outcome, source)| {
        if let Some(root) = outcome.iter().flatten().find_map(&root) {
            *outcome = memo::read(source, ReadOptions { roots: &[options.roots, &[root]].concat(), ..options }, memo);
        }
    });
}

/// The folder above the session's own from which more of its writes are files that the range changes.
fn outer_root(log: &SessionLog, history: &History, options: ReadOptions) -> Option<String> {
    let folder = log.folder.as_ref()?;
    if options.is_here(folder) || options.is_above(folder) {
        return None;
    }
    let folder = folder.replace('\\', "/");
    let written: FxHashSet<_> = log.events().filter_map(written).collect();
    let candidates = folder.match_indices('/').map(|(slash, _)| {
        let below_root = format!("{}/", &folder[slash + 1..]);
        (count_changed(&written, &below_root, history), &folder[..slash])
    });
    let (changed, root) = candidates.max()?;
    if changed > count_changed(&written, "", history) && !root.is_empty() { Some(root.into()) } else { None }
}

/// How many of these paths the range changes, with `prefix` before each.
fn count_changed(paths: &FxHashSet<&str>, prefix: &str, history: &History) -> usize {
    paths.iter().filter(|path| history.change(&format!("{prefix}{path}")).is_some()).count()
}

/// The folder of a subagent's session, if the subagent started below it. `roots` has the folder of each session.
fn inherited_root(log: &SessionLog, roots: &FxHashMap<ArcStr, ArcStr>, options: ReadOptions) -> Option<String> {
    let root = roots.get(log.parent.as_ref()?)?;
    let folder = log.folder.as_ref()?;
    if root == folder || options.is_here(folder) {
        return None;
    }
    let is_below_root = ReadOptions { roots: &[root.to_string()], ..options }.is_here(folder);
    if is_below_root { Some(root.to_string()) } else { None }
}
