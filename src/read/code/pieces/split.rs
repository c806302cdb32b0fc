//! Decides which of the parts and branches of the head are pieces of the change.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::transplant::{WordSet, is_mentioned};
use super::undo::switched_off;
use super::versions::SplitFile;
use super::{Piece, PieceKind, PieceSource, imports};
use crate::read::code::syntax::{BranchSite, CodePart, PartRole, words};
use crate::text::{digest, line_at};

/// In the order of the files, and of their text. A piece comes before the branches inside it.
pub fn pieces(files: &[SplitFile]) -> Vec<Piece> {
    let mut splitter = PieceSplitter::new(files);
    for (position, file) in files.iter().enumerate().filter(|(_, file)| !file.is_deleted) {
        if file.language.is_none() {
            splitter.add(position, PieceSource::WholeFile, &(0..file.new.text.trim_end().len()), None);
        }
        let pieces_before = splitter.pieces.len();
        for part in 0..file.new.parts.len() {
            splitter.add_part(position, part);
        }
        if splitter.pieces.len() == pieces_before {
            splitter.add_imports(position);
        }
    }
    splitter.pieces
}

struct PieceSplitter<'a> {
    files: &'a [SplitFile],
    /// The base's parts that the range changes or removes. Code that does the same at the head was only moved.
    vacated: Vec<&'a CodePart>,
    removed_behaviours: FxHashSet<u64>,
    /// The words that the head's new and changed functions and statements use.
    used_words: WordSet<'a>,
    /// The names that a file defines at the head, and did not at the base.
    new_names: WordSet<'a>,
    pieces: Vec<Piece>,
}

impl<'a> PieceSplitter<'a> {
    fn new(files: &'a [SplitFile]) -> Self {
        let mut splitter = Self {
            files,
            vacated: Vec::new(),
            removed_behaviours: FxHashSet::default(),
            used_words: WordSet::default(),
            new_names: WordSet::default(),
            pieces: Vec::new(),
        };
        for SplitFile { old, new, .. } in files {
            splitter.removed_behaviours.extend(old.unpaired().map(|part| old.parts[part].behaviour));
            splitter.new_names.extend(new.unpaired().filter_map(|part| new.parts[part].name()));
            for (part, counterpart) in old.parts.iter().zip(&old.counterparts) {
                if counterpart.is_none_or(|other| new.parts[other].behaviour != part.behaviour) {
                    splitter.vacated.push(part);
                }
            }
            for (position, part) in new.parts.iter().enumerate() {
                let is_same = new.counterparts[position].is_some_and(|it| old.parts[it].behaviour == part.behaviour);
                if matches!(part.role, PartRole::Function | PartRole::Statement) && !is_same {
                    splitter.used_words.extend(words(new.text_of(position)).filter(|word| part.name() != Some(word)));
                }
            }
        }
        splitter
    }

    fn add_part(&mut self, file: usize, position: usize) {
        let split = &self.files[file];
        let part = &split.new.parts[position];
        let Some(source) = self.source_of(split, position) else { return };
        self.add(file, source, &(part.start..part.bytes.end), None);

        let holder = self.pieces.len() - 1;
        let old_branches: Vec<&BranchSite> = match split.new.counterparts[position] {
            Some(old) => split.old.parts[old].branches.iter().collect(),
            None => Vec::new(),
        };
        for branch in new_branches(&part.branches, old_branches) {
            let site = &part.branches[branch];
            if !self.was_moved(site, split, position) && !switched_off(split, site).is_empty() {
                self.add(file, PieceSource::Branch { part: position, branch }, &site.bytes, Some(holder));
            }
        }
    }

    fn add_imports(&mut self, file: usize) {
        let split = &self.files[file];
        if let Some(source @ PieceSource::Imports { part, .. }) = imports::piece_of(split, &self.new_names) {
            self.add(file, source, &split.new.parts[part].bytes, None);
        }
    }

    fn source_of(&self, file: &SplitFile, position: usize) -> Option<PieceSource> {
        let part = &file.new.parts[position];
        if !matches!(part.role, PartRole::Function | PartRole::Statement) {
            return None;
        }
        match file.new.counterparts[position] {
            Some(old) if file.old.parts[old].behaviour == part.behaviour => None,
            Some(old) => Some(PieceSource::Changed { part: position, old }),
            None if self.removed_behaviours.contains(&part.behaviour) => None,
            None if !part.bodies.is_empty() => Some(PieceSource::NewFunction { part: position }),
            None if part.role == PartRole::Function => None,
            // A new constant cannot be taken from under the code that uses it. It goes with that code.
            None if part.name().is_some_and(|name| is_mentioned(name, &self.used_words)) => None,
            None => Some(PieceSource::NewStatement { part: position }),
        }
    }

    /// Whether the same branch was in other code that the range changes, as when a function is drawn out.
    fn was_moved(&self, site: &BranchSite, file: &SplitFile, holder: usize) -> bool {
        let own = file.new.counterparts[holder].map(|old| &file.old.parts[old]);
        let others = self.vacated.iter().filter(|other| !own.is_some_and(|own| std::ptr::eq(own, **other)));
        let mut old_sites = others.flat_map(|other| &other.branches);
        old_sites.any(|old| old.condition == site.condition && old.guarded == site.guarded)
    }

    fn add(&mut self, file: usize, source: PieceSource, bytes: &Range<usize>, holder: Option<usize>) {
        let split = &self.files[file];
        let part = source.part().map(|part| &split.new.parts[part]);
        let function = part.filter(|part| part.role == PartRole::Function);
        let kind = match source {
            PieceSource::Branch { .. } => PieceKind::Branch,
            _ if function.is_some() => PieceKind::Function,
            _ => PieceKind::Other,
        };
        let line_start = split.new.text[..bytes.start].rfind('\n').map_or(0, |end| end + 1);
        self.pieces.push(Piece {
            path: split.path.clone(),
            package: split.package.clone(),
            line: line_at(&split.new.text, bytes.start),
            last_line: line_at(&split.new.text, bytes.start + split.new.text[bytes.clone()].trim_end().len()),
            quote: split.new.text[line_start..].lines().next().unwrap_or_default().into(),
            function: function.and_then(CodePart::name).map(Into::into),
            place: part.iter().flat_map(|part| part.scope.iter().chain([&part.key])).cloned().collect(),
            content: digest(words(source.part().map_or(&split.new.text, |part| split.new.text_of(part)))),
            kind,
            holder,
            shows: None,
            file,
            source,
        });
    }
}

/// The positions of the branches that no old one stands for. A branch that keeps its condition, or the code that it
/// guards, is an old one.
fn new_branches(branches: &[BranchSite], mut old: Vec<&BranchSite>) -> Vec<usize> {
    type Likeness = fn(&BranchSite, &BranchSite) -> bool;
    const LIKENESSES: [Likeness; 3] = [
        |old, new| old.condition == new.condition && old.guarded == new.guarded,
        |old, new| old.condition == new.condition,
        |old, new| old.guarded == new.guarded,
    ];
    let mut new: Vec<usize> = (0..branches.len()).collect();
    for is_alike in LIKENESSES {
        new.retain(|&branch| {
            let counterpart = old.iter().position(|old| is_alike(old, &branches[branch]));
            counterpart.map(|position| old.remove(position)).is_none()
        });
    }
    new
}
