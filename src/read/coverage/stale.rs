//! No report says which commit it was made at, but its lines and its time can show that it was made at another.

use base64::Engine;
use base64::engine::general_purpose::STANDARD_NO_PAD;
use itertools::Itertools;
use jiff::{SignedDuration, Timestamp};

use super::report::{Landmark, ReportedFile};
use super::version::MeasuredVersion;
use crate::languages::{Language, patterns_of};
use crate::model::error::Result;
use crate::read::code::changed::source_text;
use crate::read::code::syntax::has_word;
use crate::read::input::AuditInput;
use crate::text;
use crate::transcripts::source::modified;

/// Some file systems, and some reports, keep a time only to this.
const COARSEST_CLOCK: SignedDuration = SignedDuration::from_secs(2);
/// Only so many of a file's earlier versions are compared with a report.
const MOST_VERSIONS: usize = 16;

/// The two versions of a changed file.
pub struct MeasuredChange<'a> {
    pub input: AuditInput<'a>,
    pub base: MeasuredVersion<'a>,
    pub head: MeasuredVersion<'a>,
}

impl MeasuredChange<'_> {
    /// What shows that a listing, in a report of some time, was not made for the head's version.
    pub fn sign_of_another_version(&self, listing: &ReportedFile, time: Option<Timestamp>) -> Result<Option<String>> {
        if let Some(line) = self.line_without_code(listing) {
            return Ok(Some(format!("it lists line {line}, which holds no code")));
        }
        if time.is_some_and(|time| self.was_edited_after(time)) {
            return Ok(Some("it is older than the last edit to that file".into()));
        }
        Ok(self.landmark_of_earlier_version(listing)?.map(|(line, landmark)| match landmark {
            Landmark::Function(name) => format!("it has the function {} on line {line}", own_name(name)),
            Landmark::Column(column) => format!("it has code in column {column} of line {line}, which is shorter"),
            Landmark::Checksum(_) => format!("its checksum of line {line} is that of an earlier text"),
        }))
    }

    /// A line that a listing calls executable, and that cannot be so at the head.
    fn line_without_code(&self, listing: &ReportedFile) -> Option<usize> {
        let may_inline = patterns_of(self.head.path).coverage.lists_inlined_lines;
        // Some tools list the first line of an empty file.
        if listing.last_line() > self.head.lines.len().max(1) && !may_inline {
            return Some(listing.last_line());
        }
        // A source map can put code on a blank line, so such a line counts only if the base fits without fault.
        let fits_base =
            listing.last_line() <= self.base.lines.len() && first_without_code(listing, &self.base).is_none();
        if fits_base { first_without_code(listing, &self.head) } else { None }
    }

    /// Whether the work tree's file was saved after some time, and then committed. A later time on the file may be that
    /// of a checkout or a rebase. In CI it always is.
    fn was_edited_after(&self, time: Timestamp) -> bool {
        let (Some(root), None) = (self.input.repo.work_tree(), &self.input.host.ci) else { return false };
        let file = root.join(&**self.head.path);
        let mut commits = self.input.history.commits.iter();
        let last_commit = commits.rfind(|commit| commit.changes.iter().any(|change| change.path == *self.head.path));
        let (Some(saved), Some(commit)) = (modified(&file), last_commit) else { return false };
        saved.duration_since(time) > COARSEST_CLOCK
            && saved.as_second() <= commit.author_time.as_second()
            && std::fs::read(file).is_ok_and(|bytes| text::decode(&bytes).lines().eq(self.head.text.lines()))
    }

    /// A landmark that the head belies. A tool may be at fault, so it counts only if an earlier version bears it out,
    /// and belies no other.
    fn landmark_of_earlier_version<'l>(&self, listing: &'l ReportedFile) -> Result<Option<&'l (usize, Landmark)>> {
        let belied_by = |version: &MeasuredVersion| {
            listing.landmarks.iter().find(|(line, landmark)| bears_out(version, *line, landmark) == Some(false))
        };
        let Some(misfit @ (line, landmark)) = belied_by(&self.head) else { return Ok(None) };
        let changes = self.input.history.commits.iter().rev().flat_map(|commit| &commit.changes);
        let earlier = changes.filter(|change| change.path == *self.head.path).filter_map(|change| change.before);
        for blob in earlier.unique().take(MOST_VERSIONS) {
            let text = source_text(self.input, Some(blob))?.unwrap_or_default();
            let version = MeasuredVersion::new(self.head.path, &text, self.input.policy);
            if bears_out(&version, *line, landmark) == Some(true) && belied_by(&version).is_none() {
                return Ok(Some(misfit));
            }
        }
        Ok(None)
    }
}

/// Whether a version of a file has what a report says of one of its lines. None if that cannot be told.
fn bears_out(version: &MeasuredVersion, line: usize, landmark: &Landmark) -> Option<bool> {
    let text = version.line(line)?;
    match landmark {
        Landmark::Column(column) => Some(*column <= text.len() + 1),
        Landmark::Checksum(checksum) => {
            Some(checksum.trim_end_matches('=') == STANDARD_NO_PAD.encode(md5::compute(text).0))
        }
        Landmark::Function(name) => has_function_on(version, line, own_name(name)),
    }
}

fn has_function_on(version: &MeasuredVersion, line: usize, name: &str) -> Option<bool> {
    let mut namesakes = version.functions().filter(|function| function.name() == Some(name)).peekable();
    namesakes.peek()?;
    if namesakes.any(|function| version.lines_of(&function.bytes).contains(&line)) {
        return Some(true);
    }
    // A function of the same name may be defined inside another, or by a macro.
    let mut around = version.functions().filter(|function| version.lines_of(&function.bytes).contains(&line));
    let is_named_there = around.any(|function| has_word(&version.text[function.bytes.clone()], name))
        || has_word(version.line(line)?, name);
    if is_named_there { None } else { Some(false) }
}

/// `fee` for `shop::Card::fee` or `exports.fee`.
fn own_name(name: &str) -> &str {
    name.rsplit(['.', ':']).next().unwrap_or(name)
}

fn first_without_code(listing: &ReportedFile, version: &MeasuredVersion) -> Option<usize> {
    let comment = Language::of(version.path).map(|language| &language.patterns().text.line_comment);
    let is_no_code = |line: &str| line.is_empty() || comment.is_some_and(|comment| line.starts_with(comment));
    listing.edges(version.lines.len()).find(|&line| version.line(line).map(str::trim).is_some_and(is_no_code))
}
