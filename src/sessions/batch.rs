//! Reads many transcripts at once.

use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::formats;
use super::log::Log;
use super::scribe::Reading;
use super::source::Source;
use super::trouble::Unreadable;
use crate::report::progress::Progress;

pub type Outcome = Result<Vec<Log>, Unreadable>;

/// An outcome for each source, in their order.
pub fn read(sources: &[Source], reading: Reading) -> Vec<Outcome> {
    if sources.is_empty() {
        return Vec::new();
    }
    let progress = Progress::start("Reading transcripts", Some(sources.len()));
    let read = |source| {
        let outcome = formats::read(source, reading);
        progress.advance(1);
        outcome
    };
    // Files differ too much in size to be shared out in runs.
    let mut outcomes: Vec<Outcome> = sources.par_iter().with_max_len(1).map(read).collect();

    // A subagent that starts in a subfolder still has its session's root.
    let main = outcomes.iter().flatten().flatten().filter(|log| log.parent.is_none());
    let roots: FxHashMap<_, _> = main.filter_map(|log| Some((log.session.clone(), log.folder.clone()?))).collect();
    outcomes.par_iter_mut().zip(sources).for_each(|(outcome, source)| {
        if let Some(root) = outcome.iter().flatten().find_map(|log| inherited_root(log, &roots, reading)) {
            *outcome = formats::read(source, Reading { roots: &[reading.roots, &[root]].concat(), ..reading });
        }
    });
    outcomes
}

fn inherited_root(log: &Log, roots: &FxHashMap<Arc<str>, Arc<str>>, reading: Reading) -> Option<String> {
    let (root, folder) = (roots.get(log.parent.as_ref()?)?, log.folder.as_ref()?);
    let is_below = || Reading { roots: &[root.to_string()], ..reading }.is_here(folder);
    (root != folder && !reading.is_here(folder) && is_below()).then(|| root.to_string())
}
