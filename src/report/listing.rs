//! The change's own lines, each marked with what `--prove` showed of its piece; and the expectations that changed.

use itertools::Itertools;

use super::Report;
use crate::git::lines::{DiffLine, LineFate};
use crate::lab::{PieceProof, PieceVerdict};
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::read::code::pieces::PieceKind;

/// How many unchanged lines are shown on each side of a changed one.
const CONTEXT: usize = 1;
/// A file's listing ends after this many lines, but for the first line of each further piece.
const MAX_LINES: usize = 300;
/// How many changed lines of one test are shown.
const MAX_EXPECTATION_LINES: usize = 12;

pub struct FileListing<'a> {
    pub path: &'a RepoPath,
    pub lines: Vec<ListedLine<'a>>,
}

pub struct ListedLine<'a> {
    pub line: &'a DiffLine,
    /// Whether lines are left out just before it.
    pub follows_gap: bool,
    /// The verdict of the innermost piece that it changes or starts. Comments, types and layout have none.
    pub verdict: Option<PieceVerdict>,
    /// The pieces that start on it.
    pub starts: Vec<&'a PieceProof>,
}

/// A test whose old version fails on the new code, with the lines of it that changed.
pub struct ChangedExpectation<'a> {
    pub test: &'a NewTest,
    pub lines: Vec<&'a DiffLine>,
}

impl Report {
    /// A listing for each file that has pieces, in the order of the table of files.
    pub fn listings(&self) -> Vec<FileListing<'_>> {
        let pieces = self.model.proof.iter().flat_map(|proof| proof.all_pieces());
        let by_file = pieces.into_group_map_by(|proof| &proof.piece.path);
        let mut listings = Vec::new();
        for path in self.file_rows().into_iter().map(|row| row.path) {
            if let (Some(pieces), Some(diff)) = (by_file.get(path), self.diffs.get(path)) {
                listings.push(FileListing { path, lines: listed_lines(diff, pieces) });
            }
        }
        listings
    }

    pub fn expectations(&self) -> Vec<ChangedExpectation<'_>> {
        let mut expectations = Vec::new();
        for old_test in self.model.proof.iter().flat_map(|proof| proof.changed_expectations()) {
            let lines = match &old_test.successor {
                Some(test) => self.diffs.get(&test.path).map(|diff| changed_lines_of_test(diff, test.line)),
                None => None,
            };
            let test = old_test.successor.as_ref().unwrap_or(&old_test.old);
            expectations.push(ChangedExpectation { test, lines: lines.unwrap_or_default() });
        }
        expectations
    }
}

fn listed_lines<'a>(diff: &'a [DiffLine], pieces: &[&'a PieceProof]) -> Vec<ListedLine<'a>> {
    let mut by_first_line = pieces.iter().copied().into_group_map_by(|proof| proof.piece.line);
    let mut listed = Vec::new();
    let mut follows_gap = false;
    for (index, line) in diff.iter().enumerate() {
        let starts = line.number().and_then(|number| by_first_line.remove(&number)).unwrap_or_default();
        let around = &diff[index.saturating_sub(CONTEXT)..diff.len().min(index + CONTEXT + 1)];
        let is_wanted = match line.fate {
            LineFate::Kept => !line.text.trim().is_empty() && around.iter().any(|other| other.fate != LineFate::Kept),
            LineFate::Added | LineFate::Removed => true,
        };
        if starts.is_empty() && (!is_wanted || listed.len() >= MAX_LINES) {
            follows_gap = !listed.is_empty();
            continue;
        }
        let is_marked = line.fate == LineFate::Added || !starts.is_empty();
        let verdict = if is_marked { innermost(pieces, line.position) } else { None };
        listed.push(ListedLine { line, follows_gap, verdict, starts });
        follows_gap = false;
    }
    listed
}

/// The verdict of the smallest piece around a line. A branch comes after the piece that it is in, and wins a tie.
fn innermost(pieces: &[&PieceProof], line: usize) -> Option<PieceVerdict> {
    let around = pieces.iter().rev().filter(|proof| (proof.piece.line..=proof.piece.last_line).contains(&line));
    around.min_by_key(|proof| proof.piece.last_line - proof.piece.line).map(|proof| proof.verdict)
}

/// A test is taken to end before the next line that follows a blank one and is indented no further than its first.
fn changed_lines_of_test(diff: &[DiffLine], first_line: usize) -> Vec<&DiffLine> {
    let from_start = &diff[diff.partition_point(|line| line.position < first_line)..];
    let Some(start) = from_start.iter().position(|line| line.fate != LineFate::Removed) else {
        return Vec::new();
    };
    let depth = indentation(&from_start[start].text);
    let mut length = start + 1;
    for (previous, line) in from_start[start..].iter().tuple_windows() {
        if previous.text.trim().is_empty() && !line.text.trim().is_empty() && indentation(&line.text) <= depth {
            break;
        }
        length += 1;
    }
    let changed =
        from_start[..length].iter().filter(|line| line.fate != LineFate::Kept && !line.text.trim().is_empty());
    changed.take(MAX_EXPECTATION_LINES).collect()
}

fn indentation(line: &str) -> usize {
    line.len() - line.trim_start().len()
}

/// What was shown of a piece: `needed by test_fee`, `no test needs this branch`, `not tried: …`.
fn finding_on(proof: &PieceProof) -> String {
    let what = match proof.piece.kind {
        PieceKind::Function if proof.piece.has_old_version() => "the change to this function",
        PieceKind::Function => "this function",
        PieceKind::Branch => "this branch",
        PieceKind::Other => "this code",
    };
    match (proof.verdict, &proof.needed_by, proof.why_not_tried) {
        (PieceVerdict::Needed, Some(test), _) => format!("needed by {} ({}:{})", test.test, test.path, test.line),
        (PieceVerdict::Needed, None, _) => "needed: the tests fail without it".into(),
        (PieceVerdict::Unneeded, ..) => format!("unneeded: no test needs {what}"),
        (PieceVerdict::NotTried, _, Some(why)) => format!("not tried: {why}"),
        (PieceVerdict::NotTried, _, None) => "not tried".into(),
    }
}

impl ListedLine<'_> {
    pub fn sign(&self) -> &'static str {
        match self.verdict {
            Some(PieceVerdict::Needed) => "✓",
            Some(PieceVerdict::Unneeded) => "✗",
            Some(PieceVerdict::NotTried) => "?",
            None => " ",
        }
    }

    /// The name of its style on the page.
    pub fn class(&self) -> &'static str {
        match (self.verdict, self.line.fate) {
            (Some(PieceVerdict::Needed), _) => "needed",
            (Some(PieceVerdict::Unneeded), _) => "unneeded",
            (Some(PieceVerdict::NotTried), _) => "untried",
            (None, LineFate::Removed) => "removed",
            (None, LineFate::Added | LineFate::Kept) => "plain",
        }
    }

    pub fn notes(&self) -> String {
        self.starts.iter().map(|proof| finding_on(proof)).join("; ")
    }
}

impl FileListing<'_> {
    /// The listing in columns of text. Every row starts with a gutter, so no line of the file can act as markup.
    pub fn rows(&self) -> Vec<String> {
        let mut rows = Vec::new();
        for listed in &self.lines {
            if listed.follows_gap {
                rows.push("     …|".into());
            }
            let note = if listed.starts.is_empty() { String::new() } else { format!("    ← {}", listed.notes()) };
            rows.push(format!("{}{}{note}", listed.sign(), row(listed.line)));
        }
        rows
    }
}

/// `   12|+     return 3`.
pub fn row(line: &DiffLine) -> String {
    let number = line.number().map(|number| number.to_string()).unwrap_or_default();
    format!("{number:>5}|{} {}", line.fate, line.text).trim_end().to_owned()
}
