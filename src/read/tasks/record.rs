//! What is kept of the lists, for the rules and the reports.

use super::TaskKind;
use super::list::Task;
use super::wording::WrittenLine;
use crate::model::finding::{Location, Waiver};
use crate::model::ids::CommitId;
use crate::model::path::RepoPath;
use crate::model::role::Role;

#[derive(Debug, Default)]
pub struct TaskLists {
    /// The lists that the range touches, by path. A list that moved is here once.
    pub lists: Vec<AuditedList>,
    /// The environment variable that waives all of their findings.
    pub variable: Option<Waiver>,
}

impl TaskLists {
    pub fn audited(&self) -> usize {
        self.lists.len()
    }

    /// The waiver that is offered for each finding in a list.
    pub fn waiver(&self, list: &AuditedList) -> Option<Waiver> {
        list.marker.clone().or_else(|| self.variable.clone())
    }
}

#[derive(Debug, Default)]
pub struct AuditedList {
    /// The list's name at the head, or its last one if it was deleted.
    pub path: String,
    /// The tasks of the list's last version.
    pub tasks: Vec<TaskRow>,
    pub marker: Option<Waiver>,
    pub mandates_tests: bool,
    /// How many implementation tasks the range ticked.
    pub ticked_code: usize,
    /// How many implementation tasks were ticked in the same commit as their test.
    pub ticked_together: usize,
    pub early_ticks: Vec<EarlyTick>,
    /// How many implementation tasks at the head the range added or ticked.
    pub touched_code: usize,
    pub untested: Vec<UntestedTask>,
    /// How many tasks that name a file the range ticked.
    pub ticked_with_files: usize,
    pub unbacked: Vec<UnbackedTask>,
}

#[derive(Debug)]
pub struct TaskRow {
    pub line: usize,
    pub id: Option<String>,
    written: WrittenLine,
    pub kind: TaskKind,
    pub progress: TaskProgress,
}

impl TaskRow {
    pub(super) fn of(task: &Task) -> Self {
        let Task { line, kind, progress, ref wording, .. } = *task;
        Self { line, id: wording.id.as_deref().map(Into::into), written: wording.written.clone(), kind, progress }
    }

    /// The task's own words, on one line.
    pub fn text(&self) -> String {
        self.written.text()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum TaskProgress {
    Open,
    /// Ticked before the range.
    TickedBefore,
    TickedIn(CommitId),
}

/// A task, as a finding shows it.
#[derive(Debug)]
pub struct TaskLine {
    pub number: usize,
    /// The task's line as it is written, unless the task has been deleted.
    pub quote: Option<String>,
    pub id: Option<String>,
    pub text: String,
    /// The task's words, its heading's and the list's title, which outlast ticking, renumbering and moves.
    pub identity: String,
}

impl TaskLine {
    /// The task's id, or else its first words.
    pub fn name(&self) -> String {
        const MAX_CHARACTERS: usize = 48;
        match (&self.id, self.text.char_indices().nth(MAX_CHARACTERS)) {
            (Some(id), _) if id.starts_with(char::is_alphabetic) => id.clone(),
            (Some(id), _) if id.contains('.') => format!("task {id}"),
            (_, Some((end, _))) => format!("\"{}…\"", self.text[..end].trim_end()),
            (_, None) => format!("\"{}\"", self.text),
        }
    }

    pub fn location(&self, path: &str) -> Location {
        match &self.quote {
            Some(quote) => Location::line(path, self.number).quoting(quote),
            None => Location::file(path),
        }
    }
}

/// Why a test covers an implementation task, from the closest tie to the loosest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
pub enum Tie {
    #[strum(to_string = "stated dependency")]
    Dependency,
    #[strum(to_string = "same file or identifier")]
    Name,
    #[strum(to_string = "same subject")]
    Subject,
    #[strum(to_string = "same story")]
    Story,
    #[strum(to_string = "red before green")]
    RedGreen,
    #[strum(to_string = "before the checkpoint")]
    Checkpoint,
    #[strum(to_string = "similar subject")]
    Likeness,
    #[strum(to_string = "same section")]
    Section,
    #[strum(to_string = "tests-first phase")]
    Phase,
    #[strum(to_string = "no test before it is done")]
    Block,
    #[strum(to_string = "same file, in another section")]
    Elsewhere,
    #[strum(to_string = "same list")]
    List,
}

impl Tie {
    pub fn is_tight(self) -> bool {
        self <= Self::Checkpoint
    }
}

/// An implementation task that was ticked while tests that cover it were open.
#[derive(Debug)]
pub struct EarlyTick {
    pub commit: CommitId,
    pub path: RepoPath,
    pub task: TaskLine,
    pub story: Option<String>,
    /// Whether no other implementation task has that story.
    pub is_whole_story: bool,
    /// Whether the task only changes a document or a setting.
    pub is_upkeep: bool,
    /// The open tests, of which there is at least one.
    pub tests: Vec<OpenTest>,
    pub is_test_listed_first: bool,
    /// Whether another test, which may be the task's real one, was ticked.
    pub has_closer_test: bool,
    pub is_over_open_children: bool,
}

#[derive(Debug)]
pub struct OpenTest {
    pub line: TaskLine,
    pub tie: Tie,
    pub is_optional: bool,
    pub is_automated: bool,
    pub is_closing_check: bool,
    /// Whether the file that the test names is in the commit.
    pub has_file: bool,
}

/// An implementation task with no test task in its story or scope.
#[derive(Debug)]
pub struct UntestedTask {
    pub task: TaskLine,
    pub story: Option<String>,
    pub is_ticked: bool,
    /// Whether the task only changes a document or a setting.
    pub is_upkeep: bool,
}

/// A ticked task whose file is neither in that commit nor at the head.
#[derive(Debug)]
pub struct UnbackedTask {
    pub commit: CommitId,
    pub path: RepoPath,
    pub task: TaskLine,
    pub story: Option<String>,
    pub file: String,
    pub role: Role,
}
