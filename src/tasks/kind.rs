//! What kind of work a task is: first by its own words, then by where it stands.

use serde::Serialize;
use strum::Display;

use super::clue::Clue;
use super::cues::Cues;
use super::wording::Wording;
use crate::policy::tasks::Cue::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Kind {
    /// Write automated tests.
    Test,
    /// Write or change production behaviour.
    Impl,
    Both,
    /// Set-up, documents, running tests, manual checks, criteria.
    Other,
}

impl Kind {
    pub fn changes_code(self) -> bool {
        matches!(self, Self::Impl | Self::Both)
    }
}

/// What the headings, or the parent task, say of the tasks under them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Topic {
    #[default]
    Work,
    Tests,
    /// Set-up or documents.
    Chores,
    /// Checks of finished work, or a mixture: only a task that says to change something does.
    Review,
    Manual,
    Checklist,
}

impl Topic {
    /// By these of a heading's cues. None if they say nothing, and the heading above decides.
    pub fn of_heading(heading: &Wording, cues: Cues, has_story: bool) -> Option<Self> {
        let bare = heading.bare;
        let builds = cues.any(&[Implement, Green]);
        if cues.has(Manual) && cues.any(&[Test, Review, Check]) {
            Some(Self::Manual)
        } else if cues.has(Checklist) && builds && !cues.has(Review) {
            Some(Self::Review)
        } else if cues.has(Checklist) && !has_story && !cues.has(Setup) {
            Some(Self::Checklist)
        } else if cues.any(&[Test, Red])
            && (!builds || cues.has(First) && !heading.puts_code_first)
            && !cues.any(&[Chore, Review])
        {
            Some(Self::Tests)
        } else if builds || has_story {
            Some(Self::Work)
        } else if bare.has(Review) || cues.has(Test) {
            Some(Self::Review)
        } else {
            bare.any(&[Setup, Chore]).then_some(Self::Chores)
        }
    }

    /// `marks` are those that the task inherits.
    pub fn kind(self, task: &Wording, marks: Cues) -> Kind {
        // Criteria have no ids such as `T012`.
        let is_numbered = task.id.as_ref().is_some_and(|id| id.starts_with(['T', 't']));
        match (self, task.clue) {
            (_, Clue::WritesTests) => Kind::Test,
            (Self::Checklist, _) if !is_numbered => Kind::Other,
            (Self::Manual, _) | (_, Clue::Chores) => Kind::Other,
            // It names only a folder of tests, which it makes.
            (Self::Chores, Clue::NamesTests) if !task.cues.has(Test) && task.test_files.is_empty() => Kind::Other,
            (_, Clue::NamesTests) | (Self::Tests, Clue::Checks | Clue::Ensures | Clue::Nothing | Clue::Changes) => {
                Kind::Test
            }
            (_, Clue::CodeAndTests) => Kind::Both,
            (_, Clue::Code) | (Self::Work, Clue::Changes | Clue::Nothing) | (Self::Review, Clue::Changes) => Kind::Impl,
            (Self::Work, Clue::Ensures) if !marks.has(Last) => Kind::Impl,
            _ => Kind::Other,
        }
    }
}
