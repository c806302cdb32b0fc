//! The facts that rules see. They hold no free text, so a record can store all of them.

use std::num::NonZeroU32;
use std::sync::Arc;

use arcstr::ArcStr;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use strum::Display;
use thin_vec::ThinVec;

use super::delegation::{Delegation, UserMessage};
use super::finding::Location;
use super::hook::HookEvent;
use super::path::RepoPath;
use super::role::Role;
use super::test_name::TestName;
use super::test_run::TestRun;

/// An audit may hold a million events at once. So what they have in common is shared, and their lists and strings
/// are one word wide.
#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub source: Arc<EventSource>,
    pub time: Option<Timestamp>,
    /// The id of the tool call that began it.
    pub call: Option<ArcStr>,
    /// Its line in the source's file. A database has no lines.
    pub line: Option<NonZeroU32>,
    /// Otherwise it is only context, and draws no finding.
    pub in_range: bool,
    pub kind: EventKind,
}

/// Who caused an event, and which transcript or record tells of it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct EventSource {
    /// The agent's name, such as `build` or `Explore`.
    pub agent: ArcStr,
    /// The id of the subagent's own thread; none on the session's main thread.
    pub thread: Option<ArcStr>,
    pub file: ArcStr,
}

impl Event {
    pub fn location(&self) -> Location {
        let line = self.line.map(|line| line.get() as usize);
        Location { line, ..Location::file(&self.source.file) }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
pub enum EventKind {
    UserMessage(UserMessage),
    Write(Write),
    TestRun(TestRun),
    Commit {
        /// It folded the work into the commit before it.
        #[serde(default, skip_serializing_if = "is_default")]
        amends: bool,
    },
    Hook(HookEvent),
    /// Uncommitted work was put aside.
    Stash,
    Unstash,
    /// Files were put back as some commit has them. With no paths, any file may have been.
    Revert {
        #[serde(default)]
        paths: Vec<RepoPath>,
    },
    Todos {
        count: usize,
    },
    Delegation(Box<Delegation>),
    /// A shell command that was denied, and would have written nothing.
    Blocked,
    /// A command or another tool call that may have written code or run tests, and could not be read.
    UnreadCommand,
}

impl EventKind {
    pub fn is_commit(&self) -> bool {
        matches!(self, Self::Commit { .. })
    }

    /// The files and folders that it names.
    pub fn paths(&self) -> impl Iterator<Item = &RepoPath> {
        let (paths, folder) = match self {
            Self::Write(write) => (write.path.as_slice(), None),
            Self::TestRun(run) => (run.scope.paths.as_slice(), run.scope.folder.as_ref()),
            Self::Revert { paths } => (paths.as_slice(), None),
            _ => (&[][..], None),
        };
        paths.iter().chain(folder)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Write {
    /// None outside the repository, and where the file is not known.
    pub path: Option<RepoPath>,
    pub role: Role,
    /// It was attempted, and did not happen.
    #[serde(default)]
    pub blocked: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub effect: WriteEffect,
    /// How many test cases it adds; negative if it takes some away.
    #[serde(default, skip_serializing_if = "is_default")]
    pub tests_added: i32,
    /// It writes a plan, and its agent may have had no tool with which to make todos.
    #[serde(default, skip_serializing_if = "is_default")]
    pub may_lack_todo_tool: bool,
    /// It changes a part of a source file that was already there.
    #[serde(default, skip_serializing_if = "is_default")]
    pub partial: bool,
    /// The tests that it adds or changes. None if they may be any of the file's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub changed_tests: Option<ThinVec<TestName>>,
    #[serde(default, rename = "edit", skip_serializing_if = "is_default")]
    pub kind: EditKind,
    /// Set if `path` holds a placeholder.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Box<HiddenPath>>,
    /// Set if it is only a guess whether it changes a file's code or its inline tests. No record or report has it.
    #[serde(skip)]
    pub other_reading: Option<Box<OtherReading>>,
}

/// What an edit is if it lies in the other part of a file with inline tests.
#[derive(Clone, Debug, PartialEq)]
pub struct OtherReading {
    pub write: Write,
    /// A digest of each two words in a row of the edit, by which its place in the file can be found.
    pub word_pairs: Vec<u64>,
}

/// What the gates need to know of a path that may not be shown.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct HiddenPath {
    /// It is a plan file, as `plan-write` has them.
    pub plan: bool,
    /// A planner may write it.
    pub for_planners: bool,
    /// Only for the fingerprints of release 0.1, which were made from it. No record or report has it.
    #[serde(skip)]
    pub original: Option<RepoPath>,
}

impl Write {
    /// The path for a fingerprint. A placeholder is left out, since its number may differ between two audits.
    pub fn stable_path(&self) -> &str {
        if self.hidden.is_some() { "" } else { self.path.as_deref().unwrap_or_default() }
    }

    /// The path that a placeholder stands for, if it was read from a transcript.
    pub fn original_path(&self) -> Option<&str> {
        self.hidden.as_ref()?.original.as_deref()
    }
}

impl Default for Write {
    fn default() -> Self {
        Self {
            path: None,
            role: Role::Other,
            blocked: false,
            effect: WriteEffect::Edit,
            tests_added: 0,
            may_lack_todo_tool: false,
            partial: false,
            changed_tests: None,
            kind: EditKind::Plain,
            hidden: None,
            other_reading: None,
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum WriteEffect {
    #[default]
    Edit,
    /// It only declares.
    Stub,
    /// It changes only comments, layout or visibility.
    Cosmetic,
    /// The file came from another place in the repository.
    Move,
    Delete,
    /// The command wrote files and does not say which. With a path, that file may be among them.
    Unknown,
}

/// What an edit does, as far as the cycle needs to know.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum EditKind {
    /// None of the others, or it is not known.
    #[default]
    Plain,
    /// It adds assertions or examples to tests, and changes none.
    Extends,
    /// It changes or removes an expected value, an input or an assertion.
    Bends,
    /// It writes a whole test file whose earlier text is not known, so its tests may not be new.
    Rewrites,
    /// It edits a test file in a way that the transcript does not show, as `sed -i` does.
    Unseen,
    /// It adds a function of production code that is not made of old code.
    AddsFunction,
    /// It adds a branch to production code, and no function.
    AddsBranch,
    /// It removes old code that an earlier write put in a new function.
    DrawsOut,
}

pub(super) fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}
