//! Keeps the text of commands out of records and reports.
//!
//! A word of a command can look like a path and be a password. So a path is kept only if git knows it, or the agent's
//! own write tool named it inside the repository. Each other file or folder name becomes a numbered placeholder, and
//! equal paths get equal numbers, so the rules can still tell which run was of which test.

use std::collections::VecDeque;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::git::KnownPaths;
use crate::model::error::Result;
use crate::model::event::{EventKind, HiddenPath, Write};
use crate::model::evidence::EvidenceFacts;
use crate::model::path::{RepoPath, placeholder, prefixes};
use crate::model::role::Role;
use crate::model::run_scope::RunScope;
use crate::model::session::{Session, Sessions};
use crate::model::test_run::{FailedTest, TestRun};
use crate::policy::Policy;
use crate::read::evidence::Evidence;
use crate::read::input::AuditInput;
use crate::text;
use crate::transcripts::log::written_by;

/// A hidden path stands for at most this many files that it may have meant.
const MOST_MEANINGS: usize = 64;

pub fn hide_unknown_paths(input: AuditInput, sessions: &mut Sessions, evidence: &mut Evidence) -> Result<()> {
    if sessions.all.is_empty() {
        return Ok(());
    }
    let mut placeholders = Placeholders::new(input, sessions);
    let mut facts_by_session = FxHashMap::default();
    for group in &mut evidence.groups {
        facts_by_session.extend(group.session.clone().map(|id| (id, &mut group.facts)));
    }
    for session in &mut sessions.all {
        placeholders.begin_session(session);
        for event in &mut session.events {
            placeholders.hide_in_event(&mut event.kind, input.policy)?;
        }
        if let Some(facts) = facts_by_session.remove(&session.id) {
            placeholders.hide_in_evidence(facts)?;
        }
    }
    *evidence = Evidence::new(std::mem::take(&mut evidence.groups));
    Ok(())
}

struct Placeholders<'a> {
    known: KnownPaths<'a>,
    /// The sessions' showable paths, and their folders.
    showable: FxHashSet<String>,
    /// How each file and folder is shown. All take a number, in the order in which they are met, so that a number
    /// stays the same once git comes to know an earlier path.
    shown: FxHashMap<String, RepoPath>,
    /// The files that the sessions write or the range changes.
    files: FilesByStem,
    /// The test files that were last written, newest first.
    recent_tests: VecDeque<RepoPath>,
    /// For each digest of a choice of tests, the number that stands for it.
    selections: FxHashMap<u32, u32>,
    /// The next of those numbers. Each session counts from a start of its own, so no two records mix theirs up.
    next_selection: u32,
}

impl<'a> Placeholders<'a> {
    fn new(input: AuditInput<'a>, sessions: &Sessions) -> Self {
        let showable = sessions.all.iter().flat_map(|session| &session.showable_paths);
        let events = sessions.all.iter().flat_map(|session| &session.events);
        let written = events.filter_map(|event| written_by(&event.kind));
        let changed = input.history.changes.iter().map(|change| &change.path);
        Self {
            known: KnownPaths::new(input.repo, input.history),
            showable: showable.flat_map(|path| prefixes(path)).map(String::from).collect(),
            shown: FxHashMap::default(),
            files: FilesByStem::new(written.chain(changed).unique()),
            recent_tests: VecDeque::new(),
            selections: FxHashMap::default(),
            next_selection: 0,
        }
    }

    fn begin_session(&mut self, session: &Session) {
        self.next_selection = text::number([&*session.id]);
    }

    fn hide_in_event(&mut self, kind: &mut EventKind, policy: &Policy) -> Result<()> {
        match kind {
            EventKind::Write(write) => self.hide_in_write(write, policy)?,
            EventKind::TestRun(run) => self.hide_in_run(run)?,
            EventKind::Revert { paths } => *paths = paths.iter().map(|path| self.show(path)).try_collect()?,
            EventKind::UserMessage(_)
            | EventKind::Commit { .. }
            | EventKind::Hook(_)
            | EventKind::Stash
            | EventKind::Unstash
            | EventKind::Todos { .. }
            | EventKind::Delegation(_)
            | EventKind::Blocked
            | EventKind::UnreadCommand => {}
        }
        Ok(())
    }

    fn hide_in_write(&mut self, write: &mut Write, policy: &Policy) -> Result<()> {
        let Some(path) = write.path.clone() else { return Ok(()) };
        if write.role == Role::Test && !self.recent_tests.contains(&path) {
            self.recent_tests.truncate(MOST_MEANINGS - 1);
            self.recent_tests.push_front(path.clone());
        }
        let shown = self.show(&path)?;
        if shown != path {
            write.hidden = Some(Box::new(HiddenPath {
                plan: policy.plan_write.is_plan(write),
                for_planners: policy.planner_scope.allows(write),
                original: Some(path),
            }));
            write.path = Some(shown);
        }
        Ok(())
    }

    fn hide_in_run(&mut self, run: &mut TestRun) -> Result<()> {
        self.hide_in_scope(&mut run.scope)?;
        let mut shown = Vec::with_capacity(run.failed.len());
        for test in run.failed.drain(..) {
            let Some(file) = test.file else {
                shown.push(test);
                continue;
            };
            let files = self.show_with_meanings(&[file], FailedTest::file_means)?;
            shown.extend(files.into_iter().map(|file| FailedTest { file: Some(file), name: test.name }));
        }
        run.failed.extend(shown.into_iter().unique());
        Ok(())
    }

    fn hide_in_scope(&mut self, scope: &mut RunScope) -> Result<()> {
        scope.folder = scope.folder.as_ref().map(|folder| self.show(folder)).transpose()?;
        scope.paths = self.show_with_meanings(&scope.paths, RunScope::path_selects)?.as_slice().into();
        // A digest of the command's words would confirm a guess at them.
        if let Some(selection) = &mut scope.selection {
            *selection = *self.selections.entry(*selection).or_insert(self.next_selection);
            if *selection == self.next_selection {
                self.next_selection = self.next_selection.wrapping_add(1);
            }
        }
        Ok(())
    }

    /// A task's paths are taken from its prose, and its log holds commands.
    fn hide_in_evidence(&mut self, facts: &mut EvidenceFacts) -> Result<()> {
        let names = |named: &str, file: &str| Path::new(file).ends_with(named);
        for task in &mut facts.tasks {
            task.tests = self.show_with_meanings(&task.tests, names)?;
            task.implementation = self.show_with_meanings(&task.implementation, names)?;
        }
        facts.log.iter_mut().flatten().try_for_each(|run| self.hide_in_scope(&mut run.scope))
    }

    /// Some paths as they may be shown. One may be given from a package's folder, or only in part. Its placeholder
    /// would match no file, so the files that it `means` are put beside it.
    fn show_with_meanings(&mut self, paths: &[RepoPath], means: fn(&str, &str) -> bool) -> Result<Vec<RepoPath>> {
        let mut all = Vec::with_capacity(paths.len());
        for path in paths {
            let shown = self.show(path)?;
            let is_hidden = shown != *path;
            all.push(shown);
            if is_hidden {
                let recent = self.recent_tests.iter().filter(|file| means(path, file));
                let namesakes = self.files.namesakes(path).filter(|file| means(path, file)).take(MOST_MEANINGS);
                for file in recent.chain(namesakes).cloned().collect_vec() {
                    all.push(self.show(&file)?);
                }
            }
        }
        Ok(all.into_iter().unique().collect())
    }

    /// The path, with a placeholder for each of its names that may not be shown.
    fn show(&mut self, path: &RepoPath) -> Result<RepoPath> {
        if let Some(shown) = self.shown.get(&**path) {
            return Ok(shown.clone());
        }
        let mut parent: Option<RepoPath> = None;
        for prefix in prefixes(path) {
            let shown = match self.shown.get(prefix) {
                Some(shown) => shown.clone(),
                None => self.name_anew(prefix, parent.as_deref())?,
            };
            parent = Some(shown);
        }
        Ok(parent.unwrap_or_else(|| path.clone()))
    }

    /// Decides how a path that is met for the first time is shown. `parent` is its folder, as that is shown.
    fn name_anew(&mut self, path: &str, parent: Option<&str>) -> Result<RepoPath> {
        let shown: RepoPath = if path.is_empty() || self.showable.contains(path) || self.known.contains(path)? {
            path.into()
        } else {
            let placeholder = placeholder(self.shown.len() + 1);
            parent.into_iter().chain([&*placeholder]).join("/").as_str().into()
        };
        self.shown.insert(path.into(), shown.clone());
        Ok(shown)
    }
}

/// Files by their names without the extension.
struct FilesByStem(FxHashMap<String, Vec<RepoPath>>);

impl FilesByStem {
    fn new<'a>(paths: impl Iterator<Item = &'a RepoPath>) -> Self {
        let mut files: FxHashMap<String, Vec<RepoPath>> = FxHashMap::default();
        for path in paths {
            files.entry(stem(path).into()).or_default().push(path.clone());
        }
        Self(files)
    }

    /// The files with a path's name, whatever their extension. The path may already lack its own, as `fee.test` does.
    fn namesakes(&self, path: &RepoPath) -> impl Iterator<Item = &RepoPath> {
        [stem(path), path.file_name()].into_iter().dedup().filter_map(|stem| self.0.get(stem)).flatten()
    }
}

fn stem(path: &RepoPath) -> &str {
    let name = path.file_name();
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
