//! Reads both versions of each changed file.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::packages::Packages;
use super::syntax::{ChangedOutlines, Outline, SourceFile, UnreadLine};
use super::{renames, unlinked};
use crate::git::Change;
use crate::languages::{Collection, Language};
use crate::model::error::Result;
use crate::model::finding::Location;
use crate::model::ids::BlobId;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::input::AuditInput;
use crate::text;
use crate::text::words::LowerCaseText;
use crate::ui::progress::Progress;

const MAX_SOURCE_MIB: u64 = 8;
/// Fewer files than this never take long enough to show progress.
const MANY_FILES: usize = 40;
/// A generator says that it wrote a file within its first lines.
const HEADER_LINES: usize = 30;

pub struct ChangedFile {
    pub path: RepoPath,
    pub package: String,
    /// `Other` stands for test data.
    pub role: Role,
    pub language: Option<Language>,
    pub is_deleted: bool,
    pub is_added: bool,
    /// For an added file, the deleted one that it seems to replace.
    pub moved_from: Option<RepoPath>,
    pub old: FileVersion,
    pub new: FileVersion,
    /// Whether the outlines were read. If the file is unaudited all the same, they lack a part of the change.
    pub is_parsed: bool,
    pub unaudited: Option<String>,
}

#[derive(Default)]
pub struct FileVersion {
    pub text: String,
    /// The outline of the items that differ from the other version's, and perhaps of more.
    pub outline: Outline,
    line_starts: OnceLock<Vec<usize>>,
}

impl FileVersion {
    /// The text of some lines, which count from 1.
    pub fn lines(&self, lines: RangeInclusive<usize>) -> &str {
        let ends = self.text.match_indices('\n').map(|(end, _)| end + 1);
        let starts = self.line_starts.get_or_init(|| [0].into_iter().chain(ends).collect());
        let start = starts.get(lines.start().saturating_sub(1)).copied().unwrap_or(self.text.len());
        let end = starts.get(*lines.end().max(lines.start()).max(&1)).copied().unwrap_or(self.text.len());
        &self.text[start..end]
    }
}

impl ChangedFile {
    pub fn changes_production(&self) -> bool {
        self.role == Role::Production
            && match self.is_parsed {
                true => self.old.outline.shape != self.new.outline.shape,
                false => {
                    self.old.text.split_whitespace().ne(self.new.text.split_whitespace()) || self.new.text.is_empty()
                }
            }
    }

    /// Its text at the base, under its own path or the one that it moved from.
    pub fn text_before_move<'a>(&'a self, files: &'a [Self]) -> &'a str {
        let origin = self.moved_from.as_ref().and_then(|path| files.iter().find(|file| file.path == *path));
        &origin.unwrap_or(self).old.text
    }

    /// Whether some of the change is not in the outlines.
    pub fn is_partly_unread(&self) -> bool {
        !self.is_parsed || self.unaudited.is_some()
    }

    pub fn collection(&self) -> Collection {
        self.language.map_or(Collection::Never, |language| language.collection(self.path.file_name()))
    }

    /// The lines of one of its versions, without those that hold only a comment.
    pub fn code_lines<'a>(&'a self, version: &'a FileVersion) -> impl Iterator<Item = &'a str> {
        version.text.lines().filter(|line| !self.is_comment(line))
    }

    /// Whether a line starts as a comment does, or as the further lines of a block comment do.
    pub fn is_comment(&self, line: &str) -> bool {
        let line = line.trim_start();
        let marker = self.language.map(|language| &language.patterns().text.line_comment);
        marker.is_some_and(|marker| line.starts_with(marker)) || line.starts_with("/*") || line.starts_with("* ")
    }

    /// A line of the head, quoted.
    pub fn location(&self, line: usize) -> Location {
        let quote = self.new.lines(line..=line).lines().next();
        Location { quote: quote.map(Into::into), ..Location::line(&self.path, line) }
    }
}

pub fn read(input: AuditInput, packages: &Packages) -> Result<Vec<ChangedFile>> {
    let history = input.history;
    let changes = without_moves(input, &history.changes);
    let progress = (changes.len() > MANY_FILES).then(|| Progress::start("Reading source files", Some(changes.len())));
    // Experiments need to know every test and piece of a file that moves.
    let pairs = if input.request.prove { Vec::new() } else { renames::find(&changes) };
    let mut renamed: FxHashMap<usize, ChangedFile> = FxHashMap::default();
    let read_pair = |&[deleted, added]: &[usize; 2]| read_renamed(input, changes[deleted].0, changes[added]);
    let outcomes: Vec<_> = pairs.par_iter().with_max_len(1).map(read_pair).collect::<Result<_>>()?;
    for (positions, files) in pairs.into_iter().zip(outcomes) {
        renamed.extend(positions.into_iter().zip(files.into_iter().flatten()));
    }
    let started = changes.iter().enumerate().map(|(position, &entry)| (entry, renamed.remove(&position))).collect_vec();
    let read = |((change, role), known): ((&Change, Role), Option<ChangedFile>)| {
        let file = if known.is_some() { Ok(known) } else { read_file(input, change, role) };
        progress.iter().for_each(|progress| progress.advance(1));
        file
    };
    let files: Vec<_> = started.into_par_iter().with_max_len(1).map(read).collect::<Result<_>>()?;
    let mut files = files.into_iter().flatten().collect_vec();
    let unlinked = unlinked::find(input, &files)?;
    files.retain(|file| unlinked.binary_search_by(|other| other.path.cmp(&file.path)).is_err());
    files.extend(unlinked);
    let base_packages = Packages::new(input, history.base.unwrap_or(history.head()));
    packages.prepare_for(files.iter().filter(|file| !file.is_deleted).map(|file| &file.path[..]))?;
    base_packages.prepare_for(files.iter().filter(|file| file.is_deleted).map(|file| &file.path[..]))?;
    for file in &mut files {
        file.package = if file.is_deleted { base_packages.of(&file.path)? } else { packages.of(&file.path)? };
        file.unaudited.iter().for_each(|why| input.gaps.add(&file.path, why));
    }
    Ok(files)
}

/// The changes to code and test data, less the files that only move.
pub fn without_moves<'a>(input: AuditInput, changes: &'a [Change]) -> Vec<(&'a Change, Role)> {
    let paths = &input.policy.paths;
    let with_roles = changes.iter().map(|change| (change, paths.role(&change.path)));
    let relevant = with_roles.filter(|(change, role)| *role != Role::Other || paths.is_test_data(&change.path));
    let relevant = relevant.collect_vec();
    let key = |&(change, role): &(&Change, Role)| {
        let collection = Language::of(&change.path).map(|language| language.collection(change.path.file_name()));
        (change.before.xor(change.after), role, collection)
    };
    let mut deleted = relevant.iter().filter(|(change, _)| change.after.is_none()).map(key).counts();
    let mut added = relevant.iter().filter(|(change, _)| change.before.is_none()).map(key).counts();
    let is_move = |entry: &(&Change, Role)| {
        let counterparts = if entry.0.after.is_none() { &mut added } else { &mut deleted };
        let spare = counterparts.get_mut(&key(entry)).filter(|count| **count > 0);
        spare.map(|count| *count -= 1).is_some()
    };
    let moves = relevant.iter().map(is_move).collect_vec();
    relevant.into_iter().zip(moves).filter(|(_, is_move)| !is_move).map(|(entry, _)| entry).collect()
}

/// A deleted file and an added one, each with the outline of only those items that the other lacks.
/// None if they do not parse as two versions of one file.
fn read_renamed(
    input: AuditInput,
    deleted: &Change,
    (added, role): (&Change, Role),
) -> Result<Option<[ChangedFile; 2]>> {
    let as_edit = Change { before: deleted.before, ..added.clone() };
    let Some(mut file) = read_file(input, &as_edit, role)? else { return Ok(None) };
    if file.is_partly_unread() {
        return Ok(None);
    }
    let gone = ChangedFile {
        path: deleted.path.clone(),
        package: String::new(),
        role,
        language: file.language,
        is_deleted: true,
        is_added: false,
        moved_from: None,
        old: std::mem::take(&mut file.old),
        new: FileVersion::default(),
        is_parsed: true,
        unaudited: None,
    };
    Ok(Some([gone, ChangedFile { is_added: true, moved_from: Some(deleted.path.clone()), ..file }]))
}

/// Reads both versions of a file, unless it is generated. The caller fills in its package.
pub fn read_file(input: AuditInput, change: &Change, role: Role) -> Result<Option<ChangedFile>> {
    let mut file = ChangedFile {
        path: change.path.clone(),
        package: String::new(),
        role,
        language: Language::of(&change.path),
        is_deleted: change.after.is_none(),
        is_added: change.before.is_none(),
        moved_from: None,
        old: FileVersion::default(),
        new: FileVersion::default(),
        is_parsed: false,
        unaudited: None,
    };
    if role == Role::Other {
        return Ok(Some(file));
    }
    let (Some(old), Some(new)) = (source_text(input, change.before)?, source_text(input, change.after)?) else {
        return Ok(Some(ChangedFile { unaudited: Some(too_large()), ..file }));
    };
    if role == Role::Production && is_generated(input, &file.path, [&old, &new]) {
        return Ok(None);
    }
    match file.language.map(|language| outlines(input, &file, language, [&old, &new])) {
        Some(Ok(ChangedOutlines { versions, unread })) => {
            [file.old.outline, file.new.outline] = versions;
            file.is_parsed = true;
            file.unaudited = unread.map(does_not_parse);
        }
        Some(Err(unread)) => file.unaudited = Some(does_not_parse(unread)),
        None if role == Role::Test && input.policy.paths.is_source(&file.path) => {
            file.unaudited = Some("tests in this language are not read".into());
        }
        None => {}
    }
    (file.old.text, file.new.text) = (old, new);
    Ok(Some(file))
}

fn outlines(
    input: AuditInput,
    file: &ChangedFile,
    language: Language,
    texts: [&str; 2],
) -> Result<ChangedOutlines, UnreadLine> {
    let name = file.path.file_name();
    let is_test_file = file.role == Role::Test;
    let [old, new] = texts.map(|text| SourceFile { text, name, language, is_test_file, options: &input.policy.code });
    old.outline_changes(new)
}

fn does_not_parse(unread: UnreadLine) -> String {
    match unread {
        UnreadLine::AtHead(line) => format!("it does not parse, near line {line}"),
        UnreadLine::AtBase(line) => format!("its version at the base does not parse, near line {line}"),
    }
}

/// Why a file for which `source_text` gives none is unaudited.
pub fn too_large() -> String {
    format!("it is over {MAX_SOURCE_MIB} MiB")
}

/// The text of a blob. It is empty where there is no file, and none past the size limit.
pub fn source_text(input: AuditInput, id: Option<BlobId>) -> Result<Option<String>> {
    let Some(id) = id else { return Ok(Some(String::new())) };
    if input.repo.blob_size(id)? > MAX_SOURCE_MIB << 20 {
        return Ok(None);
    }
    Ok(Some(text::decode_source(&input.repo.blob(id)?)))
}

/// Whether each version of a file says that a tool wrote it. A mark that the range itself puts on a file
/// would hide whatever else it does there. A version that does not exist is empty.
pub fn is_generated(input: AuditInput, path: &str, versions: [&str; 2]) -> bool {
    let mut texts = versions.into_iter().filter(|text| !text.is_empty()).peekable();
    texts.peek().is_some() && texts.all(|text| has_generator_mark(input, path, text))
}

fn has_generator_mark(input: AuditInput, path: &str, text: &str) -> bool {
    let bundle_marks = Language::of(path).map_or(&[][..], |language| &language.patterns().behaviour.bundle_marks);
    let mut outer_lines = text.lines().take(HEADER_LINES).chain(text.lines().next_back());
    if outer_lines.any(|line| bundle_marks.iter().any(|mark| line.contains(mark))) {
        return true;
    }
    let is_comment = |line: &&str| line.is_empty() || ["//", "#", "/*", "*", "--"].iter().any(|c| line.starts_with(c));
    let header = text.lines().take(HEADER_LINES).map(str::trim).take_while(is_comment);
    // A module's documentation may well speak of what the module generates.
    let header = header.filter(|line| !line.starts_with("//!") && !line.starts_with("///")).join("\n");
    input.policy.code.generated_markers.is_match(&LowerCaseText::new(&header))
}
