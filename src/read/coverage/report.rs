//! What a coverage report says, whatever its format.

use std::collections::BTreeMap;

use jiff::Timestamp;

/// Whether each executable line ran, by its number.
pub type LineHits = BTreeMap<usize, bool>;

#[derive(Default)]
pub struct CoverageReport {
    /// The files, by the name that the report gives each.
    pub files: BTreeMap<String, ReportedFile>,
    /// The folders that relative names start from, if the report says.
    pub source_roots: Vec<String>,
    /// The build module that holds all these files, if the report says.
    pub module: Option<String>,
    /// When it was made, as it says itself or as its file's time does.
    pub time: Option<Timestamp>,
}

/// What a report says of one file.
#[derive(Default)]
pub struct ReportedFile {
    lines: LineHits,
    /// Whether each block of statements ran, by its first and last line.
    blocks: BTreeMap<(usize, usize), bool>,
    /// What it says of the text of some lines, each with its number.
    pub landmarks: Vec<(usize, Landmark)>,
}

/// Something that a report says of a line, and that only some versions of the file bear out.
pub enum Landmark {
    /// The line is in a function of this name, which may be qualified.
    Function(String),
    /// Code starts in this column.
    Column(usize),
    /// The MD5 digest of the line, in Base64.
    Checksum(String),
}

impl CoverageReport {
    pub fn file(&mut self, name: &str) -> &mut ReportedFile {
        self.files.entry(name.into()).or_default()
    }
}

impl ReportedFile {
    pub fn add_line(&mut self, line: usize, ran: bool) {
        // Some tools put code that has no place in the source on line 0.
        if line > 0 {
            add_run(&mut self.lines, line, ran);
        }
    }

    pub fn add_block(&mut self, first: usize, last: usize, ran: bool) {
        *self.blocks.entry((first, last)).or_default() |= ran;
    }

    /// The highest line that it lists, or zero.
    pub fn last_line(&self) -> usize {
        let ends = self.blocks.keys().map(|&(_, last)| last);
        ends.chain(self.lines.keys().next_back().copied()).max().unwrap_or(0)
    }

    /// The lines on which it says that some code starts or ends, and that are not inside a run of listed lines.
    /// Tools that list blank lines and comments do so only inside such runs.
    pub fn edges(&self, line_count: usize) -> impl Iterator<Item = usize> {
        let is_gap = move |line: usize| (1..=line_count).contains(&line) && !self.lines.contains_key(&line);
        let lines = self.lines.keys().copied().filter(move |&line| is_gap(line - 1) || is_gap(line.saturating_add(1)));
        lines.chain(self.blocks.keys().map(|&(first, _)| first))
    }

    /// Adds what it says of a file with this text to what other listings said.
    pub fn add_to(&self, merged: &mut LineHits, text: &[&str]) {
        for (&line, &ran) in &self.lines {
            add_run(merged, line, ran);
        }
        for (&(first, last), &ran) in &self.blocks {
            for line in first..=last.min(text.len()) {
                // A block ends with its closing brackets, which do nothing.
                if text[line - 1].contains(char::is_alphanumeric) {
                    add_run(merged, line, ran);
                }
            }
        }
    }
}

/// A line ran if any account of it says so.
fn add_run(lines: &mut LineHits, line: usize, ran: bool) {
    *lines.entry(line).or_default() |= ran;
}
