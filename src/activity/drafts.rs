//! The files of a work tree, as a call that has not been made yet would leave them.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use super::edit::WriteTexts;
use super::patch::HUNK_BREAK;
use super::roots::join;
use crate::model::path::RepoPath;
use crate::text;

/// A larger file is not read.
const MOST_BYTES: u64 = 2 << 20;

/// What a file holds, with Unix line endings.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FileContent {
    Absent,
    Text(String),
    Unknown,
}

#[derive(Debug)]
pub struct Draft {
    pub path: RepoPath,
    pub before: FileContent,
    pub after: FileContent,
}

pub struct Drafts {
    root: PathBuf,
    /// The ways in which the agent may spell the root.
    spellings: Vec<String>,
    pub files: Vec<Draft>,
}

impl FileContent {
    pub fn read(path: &Path) -> Self {
        match fs::metadata(path) {
            Ok(metadata) if metadata.is_file() && metadata.len() <= MOST_BYTES => {
                fs::read(path).map_or(Self::Unknown, |bytes| Self::of(&bytes))
            }
            Err(error) if error.kind() == ErrorKind::NotFound => Self::Absent,
            _ => Self::Unknown,
        }
    }

    pub fn of(bytes: &[u8]) -> Self {
        Self::Text(with_unix_endings(&text::decode(bytes)))
    }

    /// The text, which is empty if there is no file.
    pub fn text(&self) -> Option<&str> {
        match self {
            Self::Absent => Some(""),
            Self::Text(text) => Some(text),
            Self::Unknown => None,
        }
    }
}

impl Drafts {
    pub fn new(root: &Path, spellings: &[String]) -> Self {
        Self { root: root.into(), spellings: spellings.iter().map(|root| join("", root)).collect(), files: Vec::new() }
    }

    /// Applies an edit, and returns the text that the file had. `resolved` is the full path that the call names.
    pub(super) fn edit(&mut self, resolved: &str, path: &RepoPath, texts: WriteTexts) -> Option<String> {
        let draft = self.draft(resolved, path)?;
        let original = draft.after.text().map(String::from);
        let new = texts.new.map(with_unix_endings);
        let edited = match (texts.old, new, &original) {
            (None, new, _) => new,
            (Some(old), Some(new), Some(original)) => replace_hunks(original, &with_unix_endings(old), &new),
            _ => None,
        };
        draft.after = edited.map_or(FileContent::Unknown, FileContent::Text);
        original
    }

    pub(super) fn set(&mut self, resolved: &str, path: &RepoPath, content: FileContent) {
        if let Some(draft) = self.draft(resolved, path) {
            draft.after = content;
        }
    }

    /// Returns `None` for a file of another work tree of the repository.
    fn draft(&mut self, resolved: &str, path: &RepoPath) -> Option<&mut Draft> {
        if !self.spellings.iter().any(|root| join(root, path).eq_ignore_ascii_case(resolved)) {
            return None;
        }
        if !self.files.iter().any(|draft| draft.path == *path) {
            let saved = FileContent::read(&self.root.join(&**path));
            self.files.push(Draft { path: path.clone(), before: saved.clone(), after: saved });
        }
        self.files.iter_mut().find(|draft| draft.path == *path)
    }
}

fn with_unix_endings(text: &str) -> String {
    text.replace("\r\n", "\n")
}

/// The text with each hunk of `old` replaced by its twin in `new`. Returns `None` if a hunk's place is not known.
fn replace_hunks(original: &str, old: &str, new: &str) -> Option<String> {
    if old.is_empty() {
        return Some([original, new].concat());
    }
    // A patch has whole lines. An edit tool takes a text that occurs twice only if it is told to replace them all.
    if !old.ends_with('\n') {
        return if original.contains(old) { Some(original.replace(old, new)) } else { None };
    }
    let whole_lines = if original.ends_with('\n') { original.to_owned() } else { format!("{original}\n") };
    let hunk_break = format!("{HUNK_BREAK}\n");
    let mut edited = String::new();
    let mut rest = whole_lines.as_str();
    for (old, new) in old.split(&hunk_break).zip(new.split(&hunk_break)) {
        let (before, after) = rest.split_once(old)?;
        if after.contains(old) {
            return None;
        }
        edited.extend([before, new]);
        rest = after;
    }
    Some(edited + rest)
}
