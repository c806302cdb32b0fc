//! One version of a task list.

use std::iter;
use std::rc::Rc;

use super::hints::TaskHint;
use super::keywords::KeywordClasses;
use super::kind::{PlaceCase, TaskKind};
use super::opening::StoryTag;
use super::sections::SectionTopic;
use super::wording::{MAX_READ_BYTES, Wording};
use super::{TaskLine, TaskProgress};
use crate::policy::tasks::KeywordClass;

#[derive(Debug, Default)]
pub struct TaskList {
    pub source: String,
    pub title: Option<Rc<Wording>>,
    pub tasks: Vec<Task>,
    /// The first line that keeps a task's status where it cannot be read.
    pub stray_status: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Task {
    pub line: usize,
    /// Where the task's line starts in the source.
    pub offset: usize,
    pub wording: Rc<Wording>,
    pub kind: TaskKind,
    /// The case that decided the task's kind, if its own words did not.
    pub place_case: Option<&'static PlaceCase>,
    /// The name of the case that gave the task's section its topic, if a heading or a label did.
    pub heading_case: Option<&'static str>,
    pub topic: SectionTopic,
    pub story: Option<StoryTag>,
    pub scope: Rc<TaskScope>,
    /// The key of the scope that holds the task's children, if it has any.
    pub inner: Option<u64>,
    /// What the task's tags, its fields and the headings above it add: red, green, optional, and so on.
    pub marks: KeywordClasses,
    /// The lines below the task that say what it waits for, or name test files.
    pub fields: Vec<Rc<Wording>>,
    /// Whether the task's own bullets include writing tests.
    pub has_test_step: bool,
    pub progress: TaskProgress,
    /// The task's line in the commit that ticked it.
    pub ticked_on: usize,
    /// Whether the task's status is in a checkbox, rather than in a symbol, a word or a table.
    pub has_box: bool,
    /// Whether an earlier version of the list had the task.
    pub has_origin: bool,
    /// Whether the range added the task.
    pub is_new: bool,
    /// Whether the range deleted the task. It is kept, since deleting an open test does not close it.
    pub is_deleted: bool,
}

/// The list, a heading, a parent item or a leading number.
#[derive(Debug, Default)]
pub struct TaskScope {
    /// A hash that is the same in each version of the list, for as long as the headings keep their words.
    pub key: u64,
    pub title: Option<Rc<Wording>>,
    pub outer: Option<Rc<TaskScope>>,
}

/// A task's story or, if it has none, its scope.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Circle {
    Story(StoryTag),
    Scope(u64),
}

impl Task {
    pub fn circle(&self) -> Circle {
        self.story.map_or(Circle::Scope(self.scope.key), Circle::Story)
    }

    /// Whether writing its own tests is part of the task.
    pub fn tests_itself(&self) -> bool {
        self.kind == TaskKind::Both || self.has_test_step
    }

    /// Whether a test task surely asks for an automated test. "Test the export" may be a check by hand.
    pub fn is_automated(&self) -> bool {
        let wording = &self.wording;
        wording.case.hint == TaskHint::WritesTests
            || wording.lead.has(KeywordClass::Automated)
            || self.marks.has(KeywordClass::Red)
            || iter::once(wording).chain(&self.fields).any(|line| !line.test_files.is_empty())
    }

    /// Whether a test task tries out or measures finished work, and so cannot come before it.
    pub fn is_closing_check(&self) -> bool {
        self.wording.object.has(KeywordClass::Closing) || self.topic == SectionTopic::Review && !self.is_automated()
    }

    pub fn is_ticked(&self) -> bool {
        self.progress != TaskProgress::Open
    }

    pub fn is_withdrawn(&self) -> bool {
        self.marks.has(KeywordClass::Withdrawn)
    }

    pub fn is_optional(&self) -> bool {
        self.marks.has(KeywordClass::Optional)
    }

    /// The scopes that the task is in, from the innermost outwards, without the list itself.
    pub fn scopes(&self) -> impl Iterator<Item = &TaskScope> {
        iter::successors(Some(&*self.scope), |scope| scope.outer.as_deref()).filter(|scope| scope.outer.is_some())
    }

    /// The key of the scope that the task holds, if any, and then the keys of the scopes that it is in.
    pub fn scope_keys(&self) -> impl Iterator<Item = u64> {
        self.inner.into_iter().chain(self.scopes().map(|scope| scope.key))
    }

    fn is_within(&self, key: u64) -> bool {
        self.scopes().any(|scope| scope.key == key)
    }

    pub fn depends(&self) -> impl Iterator<Item = &(Box<str>, Box<str>)> {
        iter::once(&self.wording).chain(&self.fields).flat_map(|wording| &wording.depends)
    }
}

impl TaskList {
    /// The tasks under a parent, at any depth.
    pub fn descendants(&self, parent: usize) -> &[Task] {
        let Some(key) = self.tasks[parent].inner else { return &[] };
        let after = &self.tasks[parent + 1..];
        &after[..after.iter().take_while(|task| task.is_within(key)).count()]
    }

    /// The test files that a test names or, failing that, that its fields, steps or parent do.
    pub fn test_files(&self, test: usize) -> &[Box<str>] {
        let task = &self.tasks[test];
        let steps = self.descendants(test).iter().map(|step| &step.wording);
        let near = iter::once(&task.wording).chain(&task.fields).chain(steps).chain(&task.scope.title);
        near.map(|wording| &*wording.test_files).find(|files| !files.is_empty()).unwrap_or_default()
    }

    /// The first line of a task that is not deleted, as it is written.
    pub fn quote(&self, task: &Task) -> &str {
        let rest = &self.source[task.offset..];
        rest[..rest.floor_char_boundary(MAX_READ_BYTES)].lines().next().unwrap_or_default().trim_end()
    }

    /// Whether the file has something to say beyond its title, and none of it was read as a task.
    pub fn has_only_prose(&self) -> bool {
        let mut lines = self.source.lines().filter(|line| !line.trim().is_empty()).peekable();
        lines.next_if(|line| line.starts_with('#'));
        self.tasks.iter().all(|task| task.is_deleted) && lines.next().is_some()
    }

    pub fn line(&self, task: &Task) -> TaskLine {
        let heading = self.title.iter().chain(&task.scope.title).map(|title| title.plain());
        TaskLine {
            number: task.line,
            quote: if task.is_deleted { None } else { Some(self.quote(task).to_owned()) },
            id: task.wording.id.as_deref().map(Into::into),
            text: task.wording.text(),
            identity: heading.chain([task.wording.plain()]).collect::<Vec<_>>().join("\n"),
        }
    }
}
