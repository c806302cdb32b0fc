//! Splits a change into pieces, and writes the code in which one piece is undone or the new functions are gutted.
//!
//! All that differs between languages is in the `[pieces]` table of their data files.

mod edits;
mod gutted;
mod imports;
mod mixed_texts;
mod platforms;
mod split;
mod stubs;
mod transplant;
mod undo;
mod versions;

use std::collections::BTreeMap;

use itertools::Itertools;
use serde::Serialize;

pub use self::platforms::ShowsOnly;
pub use self::stubs::Gutting;
pub use self::undo::Undoing;
use self::versions::SplitFile;
use super::changed::ChangedFile;
use crate::languages::patterns_of;
use crate::model::path::RepoPath;
use crate::read::input::AuditInput;

/// The whole text that some source files have in an experiment.
pub type FileTexts = BTreeMap<RepoPath, String>;

#[derive(Debug, Default)]
pub struct ChangePieces {
    /// In the order of their files and lines. A piece comes before the branches inside it.
    pub pieces: Vec<Piece>,
    files: Vec<SplitFile>,
}

/// A part of the change to production code that can be undone by itself.
#[derive(Clone, Debug, Serialize)]
pub struct Piece {
    pub path: RepoPath,
    pub line: usize,
    pub last_line: usize,
    pub function: Option<String>,
    pub kind: PieceKind,
    #[serde(skip)]
    pub package: String,
    /// The text of its first line.
    #[serde(skip)]
    pub quote: String,
    /// The scopes and the name of the function or statement that it is, or is in.
    #[serde(skip)]
    pub place: Vec<String>,
    /// A digest of the words of that function or statement. Stored waivers depend on it.
    #[serde(skip)]
    pub content: String,
    /// For a branch, the position of the piece that it is in.
    #[serde(skip)]
    pub holder: Option<usize>,
    /// Set if no test need be able to notice it on this machine.
    #[serde(skip)]
    pub shows: Option<ShowsOnly>,
    /// The position of its file.
    #[serde(skip)]
    file: usize,
    #[serde(skip)]
    source: PieceSource,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum PieceKind {
    Function,
    Branch,
    /// Code outside any function, or a whole file that could not be split.
    Other,
}

/// What a piece is made of, by positions among the parts of its file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum PieceSource {
    /// A function or a statement that the base has too.
    Changed {
        part: usize,
        old: usize,
    },
    NewFunction {
        part: usize,
    },
    NewStatement {
        part: usize,
    },
    Branch {
        part: usize,
        branch: usize,
    },
    /// The imports of a file in which nothing else changes. `part` is the first import that is new.
    Imports {
        part: usize,
        only_adds: bool,
    },
    WholeFile,
}

impl PieceSource {
    fn part(self) -> Option<usize> {
        match self {
            Self::Changed { part, .. }
            | Self::NewFunction { part }
            | Self::NewStatement { part }
            | Self::Branch { part, .. }
            | Self::Imports { part, .. } => Some(part),
            Self::WholeFile => None,
        }
    }
}

impl Piece {
    /// Whether a test that cannot load its code, once the piece is undone, shows that it needs the piece. With no
    /// compiler, loading runs the code. But old code that is put back may fail to load for want of other old code.
    pub fn is_needed_if_loading_fails(&self) -> bool {
        let is_new = matches!(
            self.source,
            PieceSource::NewFunction { .. }
                | PieceSource::NewStatement { .. }
                | PieceSource::Imports { only_adds: true, .. }
        );
        is_new && !patterns_of(&self.path).pieces.is_compiled
    }

    /// Whether it is undone by putting back what the base has.
    pub fn has_old_version(&self) -> bool {
        matches!(self.source, PieceSource::Changed { .. } | PieceSource::Imports { .. } | PieceSource::WholeFile)
    }
}

impl ChangePieces {
    pub(super) fn read(input: AuditInput, files: &[ChangedFile]) -> Self {
        let sources = files.iter().filter(|file| file.changes_production());
        let files: Vec<_> = sources.map(|file| SplitFile::read(input, file)).collect();
        let mut pieces = split::pieces(&files);
        platforms::mark(&mut pieces, &files);
        Self { pieces, files }
    }

    /// Whether the range only takes lines out of production code.
    pub fn only_removes_code(&self) -> bool {
        self.files.iter().all(|file| {
            let mut old_lines = file.old.text.lines().map(str::trim);
            let mut new_lines = file.new.text.lines().map(str::trim).filter(|line| !line.is_empty());
            !file.is_too_large() && new_lines.all(|line| old_lines.any(|old| old == line))
        })
    }

    /// Whether undoing one piece gives the base's behaviour in every source file.
    pub fn is_one_change(&self) -> bool {
        let [file] = &self.files[..] else { return false };
        let Ok(piece) = self.pieces.iter().filter(|piece| piece.holder.is_none()).exactly_one() else { return false };
        piece.has_old_version() && file.old.unpaired().chain(file.new.unpaired()).next().is_none()
    }
}
