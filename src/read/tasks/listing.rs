//! How one list is read, apart from any history.

use itertools::Itertools;
use serde::Serialize;

use super::keywords::Lexicon;
use super::list::Task;
use super::parser::{self, ListParser};
use super::ties::Ties;
use super::{TaskKind, TaskRow, Tie};
use crate::policy::Policy;

/// In a long list with no ties, every test covers every task.
const MAX_TESTS: usize = 256;

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct TaskListing {
    pub tasks: Vec<ListedTask>,
    /// The first line that keeps a task where its status cannot be read.
    pub unread_line: Option<usize>,
}

#[derive(Debug, PartialEq, Eq, Serialize)]
pub struct ListedTask {
    pub line: usize,
    pub id: Option<String>,
    pub text: String,
    pub done: bool,
    /// Whether the task is struck out or marked obsolete. It then covers nothing and needs no test.
    pub withdrawn: bool,
    pub optional: bool,
    pub kind: TaskKind,
    /// The name of the case that decided the kind: a case on the task's place, or else `wording_case`.
    pub decided_by: &'static str,
    /// The name of the case that the task's own words meet.
    pub wording_case: &'static str,
    /// The name of the case that gave the task's section its topic, if a heading or a label did.
    pub heading_case: Option<&'static str>,
    /// The lines of the tests that cover the task.
    pub tests: Vec<usize>,
    /// The closest of the task's ties to those tests.
    #[serde(skip)]
    pub tie: Option<Tie>,
}

impl TaskListing {
    pub fn read(bytes: &[u8], policy: &Policy) -> Self {
        let lexicon = Lexicon::new(policy);
        let list = ListParser::new(&lexicon).parse(parser::decode(bytes));
        let ties = Ties::new(&list.tasks);
        let tasks = (0..list.tasks.len()).map(|index| ListedTask::new(&list.tasks, index, &ties, &lexicon)).collect();
        Self { tasks, unread_line: list.stray_status }
    }
}

impl ListedTask {
    fn new(tasks: &[Task], index: usize, ties: &Ties, lexicon: &Lexicon) -> Self {
        let task = &tasks[index];
        let TaskRow { line, id, kind, .. } = TaskRow::of(task);
        let text = task.wording.text();
        let needs_tests = kind.changes_code() && !task.is_withdrawn();
        let cover = if needs_tests { ties.cover(tasks, index, lexicon) } else { Default::default() };
        let shared = cover
            .shared
            .iter()
            .flat_map(|(reach, tests)| tests.iter().map(|&test| (test, reach.tie(&tasks[test], task))));
        let tied = cover.own.iter().copied().chain(shared).take(MAX_TESTS);
        let wording_case = task.wording.case.name;
        Self {
            line,
            id,
            text,
            done: task.is_ticked(),
            withdrawn: task.is_withdrawn(),
            optional: task.is_optional(),
            kind,
            decided_by: task.place_case.map_or(wording_case, |case| case.name),
            wording_case,
            heading_case: task.heading_case,
            tests: tied.clone().map(|(test, _)| tasks[test].line).sorted_unstable().dedup().collect(),
            tie: tied.map(|(_, tie)| tie).min(),
        }
    }
}
