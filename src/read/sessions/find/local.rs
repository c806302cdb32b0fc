//! The sessions on this machine that worked on the repository.

use std::path::Path;

use super::neighbours;
use super::outside_work::OutsideWork;
use super::stores;
use crate::model::gaps::Gaps;
use crate::read::sessions::batch;
use crate::read::sessions::merge::merge;
use crate::read::sessions::scope::RangeScope;
use crate::transcripts::log::{SessionLog, StartingFolder};
use crate::transcripts::options::{ReadOptions, SearchedFolders, StoreSearch};

pub fn read(scope: &RangeScope, options: ReadOptions) -> Vec<SessionLog> {
    let mut logs = read_nearby(scope, options);
    let mut outside_work = OutsideWork::find(scope);
    outside_work.forget_work_of(&logs);
    if outside_work.is_empty() {
        return working_here(logs, options);
    }

    // A session may have begun here, and written into a work tree that is gone.
    let roots = [options.roots, &outside_work.removed_roots(&logs)].concat();
    if roots.len() > options.roots.len() {
        logs = read_nearby(scope, ReadOptions { roots: &roots, ..options });
        outside_work.forget_work_of(&logs);
    }
    let mut logs = working_here(logs, ReadOptions { roots: &roots, ..options });
    for mut log in read_removed(scope, options).into_iter().filter(|log| outside_work.was_done_by(log)) {
        // A work tree that lay inside this one was first read as one of its subfolders.
        logs.retain(|known| known.session != log.session);
        log.beginning = StartingFolder::InRemovedWorkTree;
        logs.push(log);
    }
    logs.sort_by_cached_key(|log| (log.start(), log.session.clone()));
    logs
}

fn search(scope: &RangeScope, folders: SearchedFolders) -> Option<StoreSearch> {
    Some(StoreSearch { folders, since: scope.period.horizon, is_in_commit_hook: scope.input.repo.is_in_commit_hook() })
}

/// The sessions that began in or above one of the repository's work trees.
fn read_nearby(scope: &RangeScope, options: ReadOptions) -> Vec<SessionLog> {
    let gaps = scope.input.gaps;
    let options = ReadOptions { search: search(scope, SearchedFolders::HereOrAbove), ..options };
    let sources = stores::sources(options, gaps);
    merge(batch::readable(&sources, batch::read(&sources, options, scope.input.transcripts), gaps))
}

/// The sessions that began in any folder that is gone.
fn read_removed(scope: &RangeScope, options: ReadOptions) -> Vec<SessionLog> {
    let options = ReadOptions { search: search(scope, SearchedFolders::Removed), roots: &[], ..options };
    // Most of these are other projects' sessions, so one that cannot be read is no gap in this audit.
    let ignored = Gaps::default();
    let sources = stores::sources(options, &ignored);
    merge(batch::readable(&sources, batch::read_for(scope.input, &sources, options), &ignored))
}

/// Keeps the sessions that worked on this repository, and of those only their work on it.
fn working_here(mut logs: Vec<SessionLog>, options: ReadOptions) -> Vec<SessionLog> {
    logs.retain_mut(|log| match &log.folder {
        None => log.is_damaged,
        Some(_) if log.beginning == StartingFolder::AboveRepository => {
            neighbours::leave_out_their_work(log);
            log.events().any(neighbours::reaches_repository)
        }
        Some(folder) => ran_here(folder, options),
    });
    logs
}

/// Whether a folder belongs to this repository. A clone or a submodule inside the work tree is another repository.
fn ran_here(folder: &str, options: ReadOptions) -> bool {
    let is_root = |folder: &Path| options.roots.iter().any(|root| folder == Path::new(root));
    let nearest = Path::new(folder).ancestors().find(|folder| is_root(folder) || folder.join(".git").exists());
    options.is_here(folder) && nearest.is_none_or(is_root)
}
