//! Goes through the life of one list, and keeps only what the rules and reports need.

use std::cell::LazyCell;
use std::rc::Rc;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::keywords::Lexicon;
use super::kind::TaskKind;
use super::lineage::{Lineage, ListRevision};
use super::list::{Task, TaskList};
use super::list_paths::ListPaths;
use super::moves::{self, Moves};
use super::named_files::NamedFileLookup;
use super::parser::ListParser;
use super::sources::{self, ListError, ListTexts};
use super::ticks::{Ahead, TickJudge, TickStanding};
use super::version::ListVersion;
use super::{
    AuditedList, EarlyTick, MAX_LIST_BYTES, OpenTest, TaskProgress, TaskRow, UNREAD, UnbackedTask, UntestedTask, skips,
    too_large,
};
use crate::model::error::Result;
use crate::model::finding::Waiver;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;

const NOT_FETCHED: &str = "has a version in Git LFS that is not here: run `git lfs fetch --all`";
const NO_TASKS: &str = "holds no task that can be read: give each a box, `- [ ]`, or name the file under `ignore` in the policy's [tasks] table";

/// What the replays of all lists share.
pub struct ReplayContext<'a> {
    pub lexicon: Lexicon<'a>,
    pub files: NamedFileLookup<'a>,
    pub moves: Moves<'a>,
    pub paths: &'a ListPaths<'a>,
}

pub struct Replay<'a> {
    input: AuditInput<'a>,
    files: &'a NamedFileLookup<'a>,
    moves: &'a Moves<'a>,
    paths: &'a ListPaths<'a>,
    parser: ListParser<'a>,
    /// The versions that a later revision starts from.
    versions: FxHashMap<BlobId, Rc<ListVersion>>,
    audited: AuditedList,
}

impl<'a> Replay<'a> {
    pub fn new(input: AuditInput<'a>, context: &'a ReplayContext) -> Self {
        Self {
            input,
            files: &context.files,
            moves: &context.moves,
            paths: context.paths,
            parser: ListParser::new(&context.lexicon),
            versions: FxHashMap::default(),
            audited: AuditedList::default(),
        }
    }

    /// Replays the life of a list. A file that never holds a task gives nothing.
    pub fn run(mut self, lineage: &Lineage) -> Result<Option<AuditedList>> {
        let head = self.at_head(lineage)?;
        let mut uses = lineage.revisions.iter().flat_map(|revision| &revision.before).copied().counts();
        let mut latest: Option<Rc<ListVersion>> = None;
        let mut last = None;
        let mut sources = ListTexts::new(self.input.repo, &lineage.revisions);
        let mut has_tasks = false;
        for revision in &lineage.revisions {
            let mut parents = self.parents(revision)?;
            if parents.is_empty() {
                // Deleted and restored, or back from being too large.
                parents.extend(latest.clone());
            }
            for blob in &revision.before {
                let Some(uses_left) = uses.get_mut(blob) else { continue };
                *uses_left -= 1;
                if *uses_left == 0 {
                    self.versions.remove(blob);
                }
            }
            let is_at_head =
                head.as_ref().is_some_and(|(path, blob)| (path, *blob) == (&revision.path, revision.after));
            let source = match sources.take()? {
                Ok(source) => source,
                Err(why) => {
                    self.report_unreadable(revision, why)?;
                    continue;
                }
            };
            let (version, ticked) = self.next_version(revision, source, &parents)?;
            self.record(revision, &version, &ticked)?;
            has_tasks |= !version.list.tasks.is_empty();
            let version = latest.insert(Rc::new(version));
            if uses.get(&revision.after).is_some_and(|&left| left > 0) {
                self.versions.insert(revision.after, version.clone());
            }
            if is_at_head || last.as_ref().is_none_or(|(_, _, is_at_head)| !is_at_head) {
                last = Some((&revision.path, version.clone(), is_at_head));
            }
        }
        let Some((path, version, is_at_head)) = last else { return Ok(None) };
        self.conclude(path, &version, is_at_head)?;
        self.drop_corrected(&version.list)?;
        if let Some((_, blob)) = head {
            let source = if is_at_head { None } else { sources::read(self.input.repo, blob)?.ok() };
            self.audited.marker = self.marker(lineage, source.as_deref().unwrap_or(&version.list.source))?;
        }
        Ok(if has_tasks { Some(self.audited) } else { None })
    }

    /// The list's newest name that the head has, and its blob there.
    fn at_head(&self, lineage: &Lineage) -> Result<Option<(RepoPath, BlobId)>> {
        let AuditInput { repo, history, .. } = self.input;
        for path in lineage.revisions.iter().rev().map(|revision| &revision.path).unique() {
            let blob =
                history.change(path).map_or_else(|| repo.file(history.head(), path), |change| Ok(change.after))?;
            if let Some(blob) = blob {
                return Ok(Some((path.clone(), blob)));
            }
        }
        Ok(None)
    }

    /// The versions that a revision starts from, without those that cannot be read.
    fn parents(&mut self, revision: &ListRevision) -> Result<Vec<Rc<ListVersion>>> {
        let mut parents = Vec::new();
        for &blob in &revision.before {
            if !self.versions.contains_key(&blob) {
                match sources::read(self.input.repo, blob)? {
                    Ok(source) => {
                        _ = self.versions.insert(blob, Rc::new(ListVersion::first(self.parser.parse(source))))
                    }
                    Err(ListError::NotFetched) => self.input.gaps.add(&revision.path, NOT_FETCHED),
                    Err(ListError::TooLarge) => {}
                }
            }
            parents.extend(self.versions.get(&blob).cloned());
        }
        Ok(parents)
    }

    fn report_unreadable(&self, revision: &ListRevision, why: ListError) -> Result<()> {
        let AuditInput { repo, history, gaps, .. } = self.input;
        match why {
            ListError::NotFetched => gaps.add(&revision.path, NOT_FETCHED),
            ListError::TooLarge if repo.file(history.head(), &revision.path)? == Some(revision.after) => {
                return Err(too_large(&revision.path));
            }
            ListError::TooLarge => {
                let why = format!("was over the limit of {} MiB in {}", MAX_LIST_BYTES >> 20, revision.commit.short());
                gaps.add(&revision.path, why);
            }
        }
        Ok(())
    }

    /// What a revision made of its parents, and the tasks that it ticked.
    fn next_version(
        &mut self,
        revision: &ListRevision,
        mut source: String,
        parents: &[Rc<ListVersion>],
    ) -> Result<(ListVersion, Vec<usize>)> {
        if let [parent] = parents
            && let Some(reticked) = parent.with_boxes_of(&mut source, revision.commit)
        {
            return Ok(reticked);
        }
        let list = self.parser.parse(source);
        if parents.is_empty() && !revision.before.is_empty() {
            // With the earlier text unknown, no tick can be laid at this commit's door.
            if let Err(ListError::TooLarge) = sources::read(self.input.repo, revision.before[0])? {
                let why =
                    format!("was over the limit of {} MiB before {}", MAX_LIST_BYTES >> 20, revision.commit.short());
                self.input.gaps.add(&revision.path, why);
            }
            return Ok((ListVersion::first(list), Vec::new()));
        }
        let (mut version, mut ticked) = ListVersion::next(list, revision.commit, parents);
        self.keep_older_ticks(&mut version.list, &ticked, revision.commit, parents)?;
        ticked.retain(|&index| version.list.tasks[index].progress != TaskProgress::TickedBefore);
        Ok((version, ticked))
    }

    /// Marks as old the ticks that a task entered the list with: the task came from another list, or its line was
    /// there and only now reads as a task.
    fn keep_older_ticks(
        &self,
        list: &mut TaskList,
        ticked: &[usize],
        commit: CommitId,
        parents: &[Rc<ListVersion>],
    ) -> Result<()> {
        let parents_lines = LazyCell::new(|| {
            parents.iter().flat_map(|parent| parent.list.source.lines()).map(moves::line_key).collect::<FxHashSet<_>>()
        });
        let mut arrived = Vec::new();
        for &index in ticked {
            let task = &list.tasks[index];
            if task.has_origin {
                continue;
            }
            if !task.has_box && parents_lines.contains(&moves::line_key(list.quote(task))) {
                list.tasks[index].is_new = false;
                list.tasks[index].progress = TaskProgress::TickedBefore;
            } else {
                arrived.push(index);
            }
        }
        // Lists share stock lines, so it is a move only if every one of these tasks has left another list.
        for &index in &arrived {
            if !self.moves.is_moved_by(commit, list.quote(&list.tasks[index]))? {
                return Ok(());
            }
        }
        for index in arrived {
            list.tasks[index].is_new = !self.moves.is_from_base(list.quote(&list.tasks[index]))?;
            list.tasks[index].progress = TaskProgress::TickedBefore;
        }
        Ok(())
    }

    fn record(&mut self, revision: &ListRevision, version: &ListVersion, ticked: &[usize]) -> Result<()> {
        let mut judge = TickJudge::new(version, revision.commit, self.parser.lexicon);
        for &index in ticked {
            let task = &version.list.tasks[index];
            if task.kind.changes_code() {
                self.audited.ticked_code += 1;
                match judge.standing(index) {
                    TickStanding::Unjudged | TickStanding::InOrder => {}
                    TickStanding::Together => self.audited.ticked_together += 1,
                    TickStanding::Ahead(ahead) => self.record_early(revision, &version.list, task, ahead)?,
                }
            }
            if !task.is_withdrawn() {
                self.record_files(revision, &version.list, task)?;
            }
        }
        Ok(())
    }

    fn record_early(&mut self, revision: &ListRevision, list: &TaskList, task: &Task, ahead: Ahead) -> Result<()> {
        let mut tests = Vec::new();
        for (index, tie) in ahead.open {
            let test = &list.tasks[index];
            if test.is_deleted
                && self.moves.is_ticked_elsewhere(test, &revision.path, revision.commit, self.parser.lexicon)?
            {
                continue;
            }
            let has_file = self.files.any_in(revision.commit, list.test_files(index))?;
            tests.push(OpenTest {
                line: list.line(test),
                tie,
                is_optional: test.is_optional(),
                is_automated: test.is_automated(),
                is_closing_check: test.is_closing_check(),
                has_file,
            });
        }
        if tests.is_empty() {
            return Ok(());
        }
        let mut in_story = list.tasks.iter().filter(|other| other.story == task.story && other.kind.changes_code());
        self.audited.early_ticks.push(EarlyTick {
            commit: revision.commit,
            path: revision.path.clone(),
            task: list.line(task),
            story: task.story.map(|story| story.to_string()),
            is_whole_story: in_story.nth(1).is_none(),
            is_upkeep: task.wording.is_upkeep,
            tests,
            is_test_listed_first: ahead.is_test_listed_first,
            has_closer_test: ahead.has_closer_test,
            is_over_open_children: ahead.is_over_open_children,
        });
        Ok(())
    }

    /// Records a ticked task whose test files, or else whose source files, are all missing.
    fn record_files(&mut self, revision: &ListRevision, list: &TaskList, task: &Task) -> Result<()> {
        let promised = [Role::Test, Role::Production].map(|role| (role, named_files(task, role)));
        self.audited.ticked_with_files += usize::from(promised.iter().any(|(_, names)| !names.is_empty()));
        for (role, names) in promised {
            let Some(file) = names.first() else { continue };
            if !self.files.has_at_head(names, role)? && !self.files.any_in(revision.commit, names)? {
                self.audited.unbacked.push(UnbackedTask {
                    commit: revision.commit,
                    path: revision.path.clone(),
                    task: list.line(task),
                    story: task.story.map(|story| story.to_string()),
                    file: file.to_string(),
                    role,
                });
                break;
            }
        }
        Ok(())
    }

    /// Drops the unbacked tasks that have since been corrected to name a file that exists.
    fn drop_corrected(&mut self, list: &TaskList) -> Result<()> {
        if self.audited.unbacked.is_empty() {
            return Ok(());
        }
        let by_tick: FxHashMap<_, _> = list.tasks.iter().map(|task| ((task.progress, task.ticked_on), task)).collect();
        for unbacked in std::mem::take(&mut self.audited.unbacked) {
            let task = by_tick.get(&(TaskProgress::TickedIn(unbacked.commit), unbacked.task.number));
            let names = task.map_or(&[][..], |task| named_files(task, unbacked.role));
            if !self.files.has_at_head(names, unbacked.role)? {
                self.audited.unbacked.push(unbacked);
            }
        }
        Ok(())
    }

    fn conclude(&mut self, path: &RepoPath, version: &ListVersion, is_at_head: bool) -> Result<()> {
        let list = &version.list;
        let present = || list.tasks.iter().filter(|task| !task.is_deleted);
        self.audited.path = path.to_string();
        self.audited.tasks = present().map(TaskRow::of).collect();
        if let Some(line) = list.stray_status {
            self.input.gaps.add(path, format!("line {line} {UNREAD}"));
        }
        if !is_at_head {
            return Ok(());
        }
        let name = self.paths.name(path);
        if list.stray_status.is_none() && list.has_only_prose() && self.input.policy.must_hold_tasks(&name) {
            self.input.gaps.add(path, NO_TASKS);
        }
        self.audited.mandates_tests =
            self.input.policy.mandates_tests(&name, present().any(|task| task.story.is_some()));
        self.record_untested(version)
    }

    /// Records the implementation tasks at the head that the range touched, and that no test task covers.
    fn record_untested(&mut self, version: &ListVersion) -> Result<()> {
        let without_dropped = without_dropped_tasks(&version.list);
        let version = without_dropped.as_ref().unwrap_or(version);
        let tasks = &version.list.tasks;
        let self_tested: FxHashSet<_> = tasks.iter().filter(|task| task.tests_itself()).map(Task::circle).collect();
        for (index, task) in tasks.iter().enumerate() {
            let is_touched = task.is_new || matches!(task.progress, TaskProgress::TickedIn(_));
            if task.kind.changes_code() && is_touched && !task.is_deleted && !task.is_withdrawn() {
                self.audited.touched_code += 1;
                if !self_tested.contains(&task.circle())
                    && !version.ties().has_tests_in_scope(tasks, index, self.parser.lexicon)
                    && !self.has_only_moved(&version.list, task)?
                {
                    let story = task.story.map(|story| story.to_string());
                    self.audited.untested.push(UntestedTask {
                        task: version.list.line(task),
                        story,
                        is_ticked: task.is_ticked(),
                        is_upkeep: task.wording.is_upkeep,
                    });
                }
            }
        }
        Ok(())
    }

    /// Whether an open task was in another list before the range.
    fn has_only_moved(&self, list: &TaskList, task: &Task) -> Result<bool> {
        Ok(!task.is_ticked() && self.moves.is_from_base(list.quote(task))?)
    }

    fn marker(&self, lineage: &Lineage, source: &str) -> Result<Option<Waiver>> {
        let AuditInput { repo, history, policy, .. } = self.input;
        let Some(mut waiver) = skips::marker(policy, source) else { return Ok(None) };
        for (base, path) in history.base.into_iter().cartesian_product(&lineage.paths) {
            let blob = match history.change(path) {
                Some(change) => change.before,
                None => repo.file(base, path)?,
            };
            if let Some(blob) = blob
                && let Ok(source) = sources::read(repo, blob)?
            {
                waiver.is_new &= skips::marker(policy, &source).is_none();
            }
        }
        Ok(Some(waiver))
    }
}

/// The files of one role that a task promises.
fn named_files(task: &Task, role: Role) -> &[Box<str>] {
    match (role, task.kind) {
        (Role::Test, TaskKind::Test | TaskKind::Both) => &task.wording.test_files,
        (Role::Production, TaskKind::Impl | TaskKind::Both) => &task.wording.source_files,
        _ => &[],
    }
}

/// A list without the tasks that were deleted while open, if it has any such.
///
/// A test that was done and then tidied away still counts. One that was dropped does not.
fn without_dropped_tasks(list: &TaskList) -> Option<ListVersion> {
    if !list.tasks.iter().any(is_dropped) {
        return None;
    }
    let tasks = list.tasks.iter().filter(|task| !is_dropped(task)).cloned().collect();
    Some(ListVersion::first(TaskList { tasks, source: list.source.clone(), title: list.title.clone(), ..*list }))
}

fn is_dropped(task: &Task) -> bool {
    task.is_deleted && !task.is_ticked()
}
