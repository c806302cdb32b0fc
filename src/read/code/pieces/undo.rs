//! The ways to undo one piece.

use itertools::Itertools;

use super::edits::{self, SourceEdit};
use super::stubs::{self, Gutting};
use super::transplant::{Transplant, WordSet, is_mentioned};
use super::versions::SplitFile;
use super::{ChangePieces, FileTexts, Piece, PieceSource, imports};
use crate::languages::TextRewrite;
use crate::read::code::syntax::{BranchForm, BranchSite, words};

/// One way to undo a piece. It has several spellings, of which the first that builds is the one to try.
#[derive(Debug)]
pub struct Undoing {
    pub spellings: Vec<FileTexts>,
}

impl ChangePieces {
    /// A test needs a piece if it fails under any of these. There are none for a file that was too large to read.
    pub fn undoings(&self, piece: &Piece) -> Vec<Undoing> {
        let file = &self.files[piece.file];
        if piece.source == PieceSource::WholeFile && file.new.text.is_empty() {
            return Vec::new();
        }
        let own_edits = spellings(file, piece.source).into_iter().map(|edits| vec![(piece.file, edits)]);
        let mut spellings = own_edits.map(|edits| self.edited(edits)).collect_vec();
        spellings.extend(self.undone_with_dependents(piece));
        let mut undoings = vec![Undoing { spellings: spellings.into_iter().dedup().collect() }];

        if let PieceSource::NewFunction { part } = piece.source {
            let gutted = [Gutting::OtherValue, Gutting::Failure].map(|gutting| gut(file, part, gutting));
            if gutted[0] != gut(file, part, Gutting::Default) {
                let distinct = gutted.into_iter().take(if file.patterns().is_compiled { 2 } else { 1 }).dedup();
                let spellings = distinct.map(|edits| self.edited(vec![(piece.file, edits)])).collect();
                undoings.push(Undoing { spellings });
            }
        }
        undoings
    }

    /// The head with all the pieces of one file undone at once, for each way of gutting its new functions.
    pub fn file_undone(&self, path: &str) -> Vec<FileTexts> {
        let pieces = self.pieces.iter().filter(|piece| *piece.path == *path && piece.holder.is_none());
        let undone = [Gutting::Default, Gutting::OtherValue].map(|gutting| {
            let edits = pieces.clone().map(|piece| {
                let file = &self.files[piece.file];
                match piece.source {
                    PieceSource::NewFunction { part } => (piece.file, gut(file, part, gutting)),
                    source => (piece.file, spellings(file, source).pop().unwrap_or_default()),
                }
            });
            self.edited(edits.collect())
        });
        undone.into_iter().filter(|texts| !texts.is_empty()).dedup().collect()
    }

    /// The head with a piece made into a call of a function that does not exist. If that builds, the piece is not part
    /// of the build. None for a piece that has no place for a call, and where there is no compiler.
    pub fn made_unbuildable(&self, piece: &Piece) -> Option<FileTexts> {
        let file = &self.files[piece.file];
        let part = &file.new.parts[piece.source.part()?];
        let edits = match piece.source {
            PieceSource::Branch { branch, .. }
                if matches!(part.branches[branch].form, BranchForm::If | BranchForm::Unless) =>
            {
                vec![SourceEdit::replace(&part.branches[branch].switch, stubs::UNDEFINED_CALL)]
            }
            _ => stubs::gut(&file.new.text, part, Gutting::Unbuildable, file.patterns()),
        };
        if edits.is_empty() || !file.patterns().is_compiled {
            return None;
        }
        Some(self.edited(vec![(piece.file, edits)]))
    }

    /// Undoes a piece together with the changed code that it cannot be built without. None if there is no such code.
    fn undone_with_dependents(&self, piece: &Piece) -> Option<FileTexts> {
        if !matches!(piece.source, PieceSource::Changed { .. } | PieceSource::NewStatement { .. }) {
            return None;
        }
        let mut others =
            self.pieces.iter().filter(|other| (other.file, other.source) != (piece.file, piece.source)).collect_vec();
        others.retain(|other| matches!(other.source, PieceSource::Changed { .. } | PieceSource::NewStatement { .. }));
        let mut group = vec![piece];
        let mut searched = 0;
        while let Some(&member) = group.get(searched) {
            let is_tied =
                |other: &mut &Piece| self.depends_on_form(other, member) || self.depends_on_form(member, other);
            group.extend(others.extract_if(.., is_tied));
            searched += 1;
        }
        if group.len() == 1 {
            return None;
        }
        let undone =
            group.iter().map(|member| (member.file, spellings(&self.files[member.file], member.source).remove(0)));
        Some(self.edited(undone.collect()))
    }

    /// Whether one piece names another whose form changes: a statement, or a function with a new heading.
    fn depends_on_form(&self, user: &Piece, used: &Piece) -> bool {
        let file = &self.files[used.file];
        let (Some(user_part), Some(used_part)) = (user.source.part(), used.source.part()) else { return false };
        let new = &file.new.parts[used_part];
        if let PieceSource::Changed { old, .. } = used.source
            && let (Some(old_body), Some(new_body)) = (file.old.parts[old].bodies.first(), new.bodies.first())
            && old_body.heading == new_body.heading
        {
            return false;
        }
        let user_text = self.files[user.file].new.text_of(user_part);
        new.name()
            .is_some_and(|name| user_text.contains(name) && is_mentioned(name, &words(user_text).collect::<WordSet>()))
    }

    /// Takes edits to the head's files, each list with its file's position.
    fn edited(&self, edits: Vec<(usize, Vec<SourceEdit>)>) -> FileTexts {
        let mut texts = FileTexts::new();
        for (file, lists) in edits.into_iter().into_group_map() {
            let file = &self.files[file];
            let distinct = lists.into_iter().flatten().unique().collect();
            texts.insert(file.path.clone(), edits::apply(&file.new.text, distinct));
        }
        texts
    }
}

/// Lists of edits to the head's text, each of which undoes a piece. The best comes first.
fn spellings(file: &SplitFile, source: PieceSource) -> Vec<Vec<SourceEdit>> {
    match source {
        PieceSource::WholeFile => vec![vec![SourceEdit::replace(&(0..file.new.text.len()), &file.old.text)]],
        PieceSource::Imports { .. } => vec![imports::put_back(file)],
        PieceSource::NewFunction { part } => vec![gut(file, part, Gutting::Default), gut(file, part, Gutting::Failure)],
        PieceSource::NewStatement { part } => {
            vec![vec![SourceEdit::replace(&file.new.parts[part].bytes, &file.patterns().empty_statement)]]
        }
        PieceSource::Changed { part, old } => {
            [put_back(file, part, old)].into_iter().chain(put_body_back(file, part, old)).collect()
        }
        PieceSource::Branch { part, branch } => {
            switched_off(file, &file.new.parts[part].branches[branch]).into_iter().map(|edit| vec![edit]).collect()
        }
    }
}

fn gut(file: &SplitFile, function: usize, gutting: Gutting) -> Vec<SourceEdit> {
    stubs::gut(&file.new.text, &file.new.parts[function], gutting, file.patterns())
}

fn put_back(file: &SplitFile, new: usize, old: usize) -> Vec<SourceEdit> {
    replaced(file, new, file.old.text_of(old).into())
}

/// The old body under the new heading, for when callers need that heading.
fn put_body_back(file: &SplitFile, new: usize, old: usize) -> Option<Vec<SourceEdit>> {
    let new_part = &file.new.parts[new];
    let ([old_body], [new_body]) = (&file.old.parts[old].bodies[..], &new_part.bodies[..]) else { return None };
    let old_text = &file.old.text[old_body.whole.clone()];
    if old_body.heading == new_body.heading || old_text == &file.new.text[new_body.whole.clone()] {
        return None;
    }
    let old_body = SourceEdit::replace(&new_body.whole, old_text);
    Some(replaced(file, new, edits::apply_within(&file.new.text, &new_part.bytes, vec![old_body])))
}

/// Puts `text` in the place of a part of the head, with what it uses of the code that the range removes.
fn replaced(file: &SplitFile, new: usize, mut text: String) -> Vec<SourceEdit> {
    let part = &file.new.parts[new];
    let mut edits = Transplant { from: &file.old, into: &file.new }.bring_what_is_used(&text);
    if let (Some(spare_name), Some((_, name))) = (&file.patterns().spare_name, &part.name) {
        text += "\n";
        text += &edits::apply_within(&file.new.text, &part.bytes, vec![SourceEdit::replace(name, spare_name)]);
    }
    edits.push(SourceEdit::replace(&part.bytes, text));
    edits
}

/// The edits, each of which keeps a branch from being taken. There are none if the language has no way to.
pub fn switched_off(file: &SplitFile, site: &BranchSite) -> Vec<SourceEdit> {
    let patterns = file.patterns();
    let text = &file.new.text[site.switch.clone()];
    let replacements = match site.form {
        BranchForm::If => vec![TextRewrite::apply_first(&patterns.never, text)],
        BranchForm::Unless => vec![TextRewrite::apply_first(&patterns.always, text)],
        BranchForm::Arm => vec![Some(String::new()), TextRewrite::apply_first(&patterns.failing_arm, text)],
        BranchForm::Else if patterns.is_compiled => {
            vec![Some(String::new()), Some(format!("else {{ {}; }}", patterns.failure))]
        }
        BranchForm::Else => vec![Some(String::new())],
    };
    replacements.into_iter().flatten().map(|text| SourceEdit::replace(&site.switch, text)).collect()
}
