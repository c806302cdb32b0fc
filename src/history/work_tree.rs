//! The checked-out files.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicBool;

use gix::bstr::{BString, ByteSlice};
use gix::dir::entry::{Kind, Status};
use gix::dir::walk::{Action, Delegate, EmissionMode};
use jiff::Timestamp;

use super::{History, Repository};
use crate::error::Result;
use crate::path::RepoPath;
use crate::text;

pub struct HeadLog {
    pub work_tree: PathBuf,
    /// What is checked out now.
    pub branch: Option<String>,
    /// Oldest first, each with git's message.
    pub entries: Vec<(Timestamp, String)>,
}

impl Repository {
    /// This work tree, the main one and every linked one.
    pub fn work_trees(&self) -> Vec<PathBuf> {
        self.objects.with(|reader| {
            let linked = reader.git.worktrees().into_iter().flatten().filter_map(|tree| tree.base().ok());
            let main = reader.git.main_repo().ok().and_then(|main| dunce::canonicalize(main.workdir()?).ok());
            let mut all: Vec<_> = self.work_tree().map(Into::into).into_iter().chain(main).chain(linked).collect();
            all.dedup();
            all
        })
    }

    /// The reflog of each work tree's HEAD, which tells what was checked out when.
    pub fn head_logs(&self) -> Vec<HeadLog> {
        let log = |git: gix::Repository| {
            let head = git.head().ok()?;
            let mut lines = head.log_iter();
            let entries = lines.all().ok()?.into_iter().flatten().flatten().filter_map(|line| {
                Some((Timestamp::from_second(line.signature.seconds()).ok()?, line.message.to_string()))
            });
            Some(HeadLog {
                entries: entries.collect(),
                work_tree: dunce::canonicalize(git.workdir()?).ok()?,
                branch: head.referent_name().map(|name| name.shorten().to_string()),
            })
        };
        self.objects.with(|reader| {
            reader.git.worktrees_including_main().into_iter().flatten().flatten().filter_map(log).collect()
        })
    }

    /// The wanted files that are not as the range's head has them. None, unless it is checked out.
    pub fn uncommitted(&self, history: &History, wanted: impl Fn(&str) -> bool) -> Result<Vec<RepoPath>> {
        let Some(root) = self.work_tree().filter(|_| self.find("HEAD") == Some(history.range.head)) else {
            return Ok(Vec::new());
        };
        let mut collector = Collector { wanted, paths: Vec::new() };
        self.objects.with(|reader| -> Result<()> {
            let options = reader.git.dirwalk_options()?.emit_tracked(true).emit_untracked(EmissionMode::Matching);
            let (index, everything) = (reader.git.index_or_empty()?, None::<&str>);
            reader.git.dirwalk(&index, everything, &AtomicBool::new(false), options, &mut collector)?;
            Ok(())
        })?;
        let mut changed = Vec::new();
        for name in collector.paths {
            let path = RepoPath::from(&*name.to_str_lossy());
            let (saved, committed) =
                (fs::read(root.join(name.to_path_lossy())).unwrap_or_default(), self.read(history.head(), &path)?);
            // By lines, since a checkout may convert their endings.
            if committed.is_none_or(|bytes| !text::decode(&bytes).lines().eq(text::decode(&saved).lines())) {
                changed.push(path);
            }
        }
        Ok(changed)
    }
}

struct Collector<F> {
    wanted: F,
    paths: Vec<BString>,
}

impl<F: Fn(&str) -> bool> Delegate for Collector<F> {
    fn emit(&mut self, entry: gix::dir::EntryRef<'_>, _: Option<Status>) -> Action {
        let path = entry.rela_path.to_str_lossy();
        if entry.disk_kind == Some(Kind::File) && (self.wanted)(&path) {
            self.paths.push(entry.rela_path.to_vec().into());
        }
        Action::Continue(())
    }
}
