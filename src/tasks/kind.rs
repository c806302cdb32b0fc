//! What kind of work a task is: first by its own words, then by where it stands.

use serde::Serialize;
use strum::Display;

use super::clue::Clue;
use super::cues::Cues;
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
    /// None if the heading says nothing, and the one above it decides.
    ///
    /// `bare` holds the cues that the heading is wholly about: `Validation`, but not `Input validation`.
    pub fn of_heading(cues: Cues, bare: Cues, has_story: bool) -> Option<Self> {
        let builds = cues.any(&[Implement, Green]);
        if cues.has(Manual) && cues.any(&[Test, Review, Check]) {
            Some(Self::Manual)
        } else if cues.has(Checklist) && builds && !cues.has(Review) {
            Some(Self::Review)
        } else if cues.has(Checklist) && !has_story && !cues.has(Setup) {
            Some(Self::Checklist)
        } else if cues.any(&[Test, Red]) && (!builds || cues.has(First)) && !cues.any(&[Chore, Review]) {
            Some(Self::Tests)
        } else if builds || has_story {
            Some(Self::Work)
        } else if bare.has(Review) || cues.has(Test) {
            Some(Self::Review)
        } else {
            bare.any(&[Setup, Chore]).then_some(Self::Chores)
        }
    }

    /// `is_numbered` is for ids such as `T012`, which criteria do not have.
    pub fn kind(self, clue: Clue, is_numbered: bool) -> Kind {
        match (self, clue) {
            (_, Clue::WritesTests) => Kind::Test,
            (Self::Checklist, _) if !is_numbered => Kind::Other,
            (Self::Manual, _) | (_, Clue::Chores) => Kind::Other,
            (_, Clue::NamesTests) | (Self::Tests, Clue::Checks | Clue::Nothing | Clue::Changes) => Kind::Test,
            (_, Clue::CodeAndTests) => Kind::Both,
            (_, Clue::Code) | (Self::Work, Clue::Changes | Clue::Nothing) | (Self::Review, Clue::Changes) => Kind::Impl,
            _ => Kind::Other,
        }
    }
}
