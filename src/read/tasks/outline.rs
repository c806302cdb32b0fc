//! Puts each task in its place under headings and parents, and gives it what they pass down.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::TaskProgress;
use super::hints::TaskHint;
use super::keywords::{KeywordClasses, Lexicon};
use super::kind::{PlacedTask, TaskKind};
use super::list::{Task, TaskList, TaskScope};
use super::names::hash;
use super::opening::{Checkbox, ItemText, StoryTag};
use super::sections::{ListSection, SectionHeading, SectionTopic};
use super::wording::Wording;
use crate::policy::tasks::KeywordClass;

/// Items nested deeper than this are read as siblings.
const MAX_DEPTH: usize = 32;
/// A longer line that ends in a colon is a sentence, and no label.
const MAX_LABEL_BYTES: usize = 60;
/// What a heading or a parent passes down to its tasks.
const INHERITED: [KeywordClass; 6] = [
    KeywordClass::Red,
    KeywordClass::Green,
    KeywordClass::First,
    KeywordClass::Last,
    KeywordClass::Optional,
    KeywordClass::Withdrawn,
];

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Depth {
    #[default]
    List,
    Heading(u8),
    /// An item of a list, with its indent.
    Item(usize),
}

/// A heading or an item that the lines being read are under.
#[derive(Default)]
struct OutlineFrame {
    depth: Depth,
    wording: Option<Rc<Wording>>,
    /// The frame's scope, which is made when the first task under it is met.
    scope: Option<Rc<TaskScope>>,
    task: Option<usize>,
    section: ListSection,
    /// The section that a line such as `**Acceptance criteria:**` opens. It lasts until the next such line.
    label: Option<ListSection>,
    story: Option<StoryTag>,
    marks: KeywordClasses,
}

impl OutlineFrame {
    /// Whether a task lies under this frame. Between tasks such as `T001` and `T002`, one space more is a slip.
    fn holds(&self, indent: usize, task: &Wording) -> bool {
        let are_peers = task.looks_like_task() && self.wording.as_ref().is_some_and(|own| own.looks_like_task());
        let indent = if are_peers { indent.saturating_sub(1) } else { indent };
        self.depth < Depth::Item(indent) || self.numbers(task)
    }

    /// Whether a task's id extends this frame's. Children are often not indented: `2.1` is under `2` all the same.
    fn numbers(&self, task: &Wording) -> bool {
        let Some(own_id) = self.wording.as_ref().and_then(|wording| wording.id.as_deref()) else { return false };
        let rest = task.id.as_deref().and_then(|id| id.strip_prefix(own_id));
        rest.is_some_and(|rest| rest.starts_with('.'))
    }
}

pub struct ListOutline<'a> {
    lexicon: &'a Lexicon<'a>,
    root: OutlineFrame,
    frames: Vec<OutlineFrame>,
    tasks: Vec<Task>,
    /// How often each scope's key has come up, since headings repeat.
    keys: FxHashMap<u64, usize>,
    title: Option<Rc<Wording>>,
    has_heading: bool,
    /// Tasks before this one have been seen by a checkpoint line.
    checkpointed: usize,
    /// The first line that looks like a task and has no box, or is in a fence.
    boxless: Option<usize>,
    stray_status: Option<usize>,
    /// A heading with a status, until a box turns up under it.
    status_heading: Option<(usize, Depth)>,
}

impl<'a> ListOutline<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self {
            lexicon,
            root: OutlineFrame { scope: Some(Rc::default()), ..OutlineFrame::default() },
            frames: Vec::new(),
            tasks: Vec::new(),
            keys: FxHashMap::default(),
            title: None,
            has_heading: false,
            checkpointed: 0,
            boxless: None,
            stray_status: None,
            status_heading: None,
        }
    }

    fn top(&mut self) -> &mut OutlineFrame {
        self.frames.last_mut().unwrap_or(&mut self.root)
    }

    fn close(&mut self, depth: Depth) {
        while self.frames.pop_if(|frame| frame.depth >= depth).is_some() {}
    }

    /// Opens a frame, which starts as a copy of the one that it is under.
    fn open(&mut self, depth: Depth, wording: Rc<Wording>) -> &mut OutlineFrame {
        self.frames.truncate(MAX_DEPTH);
        let &mut OutlineFrame { section, label, story, marks, .. } = self.top();
        let section = match (depth, label) {
            (Depth::Item(_), Some(labelled)) => labelled,
            _ => section,
        };
        let wording = Some(wording);
        self.frames.push(OutlineFrame { depth, wording, scope: None, task: None, section, label: None, story, marks });
        self.top()
    }

    pub fn heading(&mut self, level: u8, text: &str, wording: Rc<Wording>, line: usize) {
        self.checkpoint(&wording);
        let depth = Depth::Heading(level);
        self.close(depth);
        if let Some((line, _)) = self.status_heading.take_if(|(_, above)| *above >= depth) {
            self.stray_status.get_or_insert(line);
        }
        if wording.looks_like_task() {
            self.boxless.get_or_insert(line);
            if has_status(text) {
                self.status_heading.get_or_insert((line, depth));
            }
        }
        // The title names the feature, and says nothing of any one task.
        let is_first_heading = !self.has_heading;
        self.has_heading = true;
        if is_first_heading && level == 1 && wording.heading_story(self.lexicon).is_none() {
            self.title = Some(wording);
            return;
        }
        let story = wording.heading_story(self.lexicon);
        let classes = wording.classes.and(wording.tags);
        let frame = self.open(depth, wording.clone());
        frame.story = story.or(frame.story);
        // In a checklist, a bare `Testing` or `Implementation` only sorts the criteria.
        if frame.section.topic != SectionTopic::Checklist
            || wording.bare == KeywordClasses::default()
            || wording.id.is_some()
            || story.is_some()
        {
            let heading = SectionHeading { wording: &wording, classes, has_story: story.is_some() };
            frame.section = heading.section().unwrap_or(frame.section);
        }
        for class in INHERITED {
            let applies = match class {
                KeywordClass::Withdrawn => wording.tags.has(class),
                KeywordClass::Optional => classes.has(class) && !classes.has(KeywordClass::Required),
                // "Red-green-refactor" is neither.
                KeywordClass::Red | KeywordClass::Green => {
                    classes.has(class) && !(classes.has(KeywordClass::Red) && classes.has(KeywordClass::Green))
                }
                _ => classes.has(class),
            };
            if applies {
                frame.marks = frame.marks.with(class);
            }
        }
    }

    pub fn task(&mut self, item: &ItemText, checkbox: Checkbox, wording: Rc<Wording>, line: usize, offset: usize) {
        self.status_heading = None;
        while self.frames.pop_if(|frame| !frame.holds(item.indent, &wording)).is_some() {}
        let scope = self.scope(&wording);
        let index = self.tasks.len();
        let frame = self.open(Depth::Item(item.indent), wording.clone());
        let ListSection { topic, heading_case } = frame.section;
        let (kind, place_case) = PlacedTask { wording: &wording, topic, marks: frame.marks }.kind();
        frame.task = Some(index);
        frame.story = wording.story.or(frame.story);
        frame.marks =
            INHERITED.into_iter().filter(|&class| wording.tags.has(class)).fold(frame.marks, KeywordClasses::with);
        if checkbox.is_starred {
            frame.marks = frame.marks.with(KeywordClass::Optional);
        }
        frame.section = ListSection { topic: topic_of_children(kind, &wording, topic), heading_case: None };
        let OutlineFrame { story, marks, .. } = *frame;
        self.tasks.push(Task {
            line,
            offset,
            wording,
            kind,
            place_case,
            heading_case,
            topic,
            story,
            scope,
            inner: None,
            marks,
            fields: Vec::new(),
            has_test_step: false,
            progress: if checkbox.is_ticked { TaskProgress::TickedBefore } else { TaskProgress::Open },
            ticked_on: line,
            has_box: item.checkbox.is_some(),
            has_origin: false,
            is_new: false,
            is_deleted: false,
        });
    }

    /// The scope of a task that is about to be added.
    fn scope(&mut self, wording: &Wording) -> Rc<TaskScope> {
        let mut scope = self.root.scope.clone().unwrap_or_default();
        for frame in &mut self.frames {
            let outer = scope;
            scope = frame
                .scope
                .get_or_insert_with(|| {
                    let key = hash((outer.key, frame.wording.as_ref().map(|wording| wording.key)));
                    let key = hash((key, *self.keys.entry(key).and_modify(|count| *count += 1).or_default()));
                    if let Some(parent) = frame.task {
                        self.tasks[parent].inner = Some(key);
                    }
                    Rc::new(TaskScope { key, title: frame.wording.clone(), outer: Some(outer) })
                })
                .clone();
        }
        // Tasks such as `2.1` and `2.2` share a scope, unless a parent or the heading `2` gives them one.
        let Some((number, _)) = wording.id.as_deref().and_then(|id| id.split_once('.')) else { return scope };
        let heading_id = scope.title.as_ref().and_then(|title| title.id.as_deref());
        if self.top().task.is_some() || heading_id == Some(number) {
            return scope;
        }
        let key = hash((scope.key, number));
        let shared = self.tasks.last().map(|task| &task.scope).filter(|last| last.key == key).cloned();
        shared.unwrap_or_else(|| Rc::new(TaskScope { key, title: scope.title.clone(), outer: Some(scope) }))
    }

    /// Takes in a plain bullet, a field of a task, or prose.
    pub fn text(&mut self, item: &ItemText, wording: Rc<Wording>, line: usize) {
        self.checkpoint(&wording);
        self.close(Depth::Item(item.indent));
        let classes = wording.classes;
        if let Some(owner) = self.frames.iter().rev().find_map(|frame| frame.task) {
            let task = &mut self.tasks[owner];
            task.has_test_step |= wording.case.hint == TaskHint::WritesTests
                || wording.case.hint == TaskHint::NamesTests && item.is_bullet;
            if !wording.depends.is_empty() || !wording.test_files.is_empty() {
                task.fields.push(wording.clone());
            }
        } else if wording.looks_like_task() && (item.is_bullet || item.text.starts_with('|')) {
            self.boxless.get_or_insert(line);
        } else if wording.lead.has(KeywordClass::Test)
            && classes.has(KeywordClass::Optional)
            && !classes.has(KeywordClass::Required)
        {
            let frame = if self.tasks.is_empty() { &mut self.root } else { self.top() };
            frame.marks = frame.marks.with(KeywordClass::Optional);
        }
        let text = item.text.trim_end();
        let is_label =
            text.trim_end_matches('*').ends_with([':', '：']) || text.starts_with("**") && text.ends_with("**");
        let section = if is_label && text.len() < MAX_LABEL_BYTES {
            SectionHeading { wording: &wording, classes: wording.lead, has_story: false }.section()
        } else {
            None
        };
        if item.is_bullet {
            let frame = self.open(Depth::Item(item.indent), wording);
            frame.section = section.unwrap_or(frame.section);
        } else if is_label {
            self.top().label = section;
        }
    }

    fn checkpoint(&mut self, wording: &Wording) {
        if wording.classes.has(KeywordClass::Checkpoint) {
            let unseen = &mut self.tasks[self.checkpointed..];
            for task in unseen.iter_mut().rev().take_while(|task| !task.kind.changes_code()) {
                task.marks = task.marks.with(KeywordClass::Checkpoint).with(KeywordClass::First);
            }
            self.checkpointed = self.tasks.len();
        }
    }

    /// Notes a box in a fence. It is an example, unless the list has no other.
    pub fn fenced_task(&mut self, line: usize) {
        self.boxless.get_or_insert(line);
    }

    pub fn hidden_task(&mut self, line: usize) {
        self.stray_status.get_or_insert(line);
    }

    /// The list, without its source.
    pub fn finish(self) -> TaskList {
        let mut stray_status = self.stray_status.or(self.status_heading.map(|(line, _)| line));
        if self.tasks.is_empty() {
            stray_status = stray_status.or(self.boxless);
        }
        TaskList { source: String::new(), title: self.title, tasks: self.tasks, stray_status }
    }
}

/// The topic that a task gives to the tasks under it. `own_topic` is that of the section that it is in.
fn topic_of_children(kind: TaskKind, wording: &Wording, own_topic: SectionTopic) -> SectionTopic {
    match kind {
        TaskKind::Test => SectionTopic::Tests,
        TaskKind::Other if wording.lead.has(KeywordClass::Manual) => SectionTopic::Manual,
        TaskKind::Other if own_topic == SectionTopic::Checklist => SectionTopic::Checklist,
        TaskKind::Other => SectionTopic::Review,
        TaskKind::Impl | TaskKind::Both => SectionTopic::Work,
    }
}

pub fn has_status(text: &str) -> bool {
    ["[x]", "[X]", "[ ]", "✅", "✓", "✔"].iter().any(|mark| text.contains(mark))
}
