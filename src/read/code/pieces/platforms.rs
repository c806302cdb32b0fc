//! Finds the pieces that a test may be able to notice only on another platform, or under a checker such as Miri.

use std::ops::Range;

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::versions::{SplitFile, SplitVersion};
use super::{Piece, PieceSource};
use crate::read::code::syntax::{CodePart, PartRole, PlacedToken, Token, placed_tokens};
use crate::text::multiset::only_in;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ShowsOnly {
    /// All of it lies under a check of the platform, or is used only there.
    OnSomePlatforms,
    /// It is in code whose faults are undefined behaviour.
    ToACheckerOfMemory,
}

pub fn mark(pieces: &mut [Piece], files: &[SplitFile]) {
    for piece in pieces.iter_mut() {
        if is_unchecked(piece, &files[piece.file]) {
            piece.shows = Some(ShowsOnly::ToACheckerOfMemory);
        }
    }
    if !files.iter().any(|file| [&*file.path, &file.new.text].iter().any(|text| file.patterns().names_platform(text))) {
        return;
    }
    let mut new_tokens = files.iter().map(|file| FileTokens::read(file, &file.new)).collect_vec();
    let old_tokens = files.iter().map(|file| FileTokens::read(file, &file.old)).collect_vec();
    while mark_helpers(files, &mut new_tokens) {}
    for piece in pieces {
        if is_for_platform(piece, &files[piece.file], &old_tokens[piece.file], &new_tokens[piece.file]) {
            piece.shows = Some(ShowsOnly::OnSomePlatforms);
        }
    }
}

fn is_unchecked(piece: &Piece, file: &SplitFile) -> bool {
    let Some(part) = piece.source.part() else { return false };
    let old_text = file.new.counterparts[part].map_or("", |old| file.old.text_of(old));
    let mut marks = file.patterns().unchecked_code.iter();
    marks.any(|mark| mark.regex().is_match(old_text) || mark.regex().is_match(file.new.text_of(part)))
}

/// The tokens of one version of a file, in order.
struct FileTokens(Vec<PlacedToken>);

impl FileTokens {
    fn read(file: &SplitFile, version: &SplitVersion) -> Self {
        let mut tokens = Self(file.language.map_or(Vec::new(), |language| placed_tokens(&version.text, language)));
        if file.patterns().names_platform(file.path.file_name()) {
            tokens.mark(&(0..version.text.len()));
        }
        tokens
    }

    fn positions(&self, bytes: &Range<usize>) -> Range<usize> {
        let position_of = |offset| self.0.partition_point(|token| token.offset < offset);
        position_of(bytes.start)..position_of(bytes.end)
    }

    /// The ids of the tokens in some bytes: those that are under a check of the platform, and the others.
    fn split(&self, bytes: &Range<usize>) -> (Vec<u64>, Vec<u64>) {
        let tokens = self.0[self.positions(bytes)].iter();
        let (checked, portable): (Vec<&PlacedToken>, _) = tokens.partition(|token| token.is_for_platform);
        (checked.iter().map(|token| token.id).collect(), portable.iter().map(|token| token.id).collect())
    }

    /// Marks some bytes as code for a platform. Returns whether that is news.
    fn mark(&mut self, bytes: &Range<usize>) -> bool {
        let positions = self.positions(bytes);
        let is_news = self.0[positions.clone()].iter().any(|token| !token.is_for_platform);
        self.0[positions].iter_mut().for_each(|token| token.is_for_platform = true);
        is_news
    }
}

/// Marks the functions and constants that the changed files use only under a check of the platform.
/// Returns whether there were any more of those.
fn mark_helpers(files: &[SplitFile], tokens: &mut [FileTokens]) -> bool {
    let mut used_under_check = FxHashSet::default();
    let mut used_elsewhere = FxHashSet::default();
    for (file, tokens) in files.iter().zip(&*tokens) {
        for part in file.new.parts.iter().filter(|part| matches!(part.role, PartRole::Function | PartRole::Statement)) {
            let (checked, portable) = tokens.split(&part.bytes);
            let own_name = name_id(part);
            used_under_check.extend(checked.into_iter().filter(|id| Some(*id) != own_name));
            used_elsewhere.extend(portable.into_iter().filter(|id| Some(*id) != own_name));
        }
    }
    let mut has_news = false;
    for (file, tokens) in files.iter().zip(tokens) {
        for part in &file.new.parts {
            if name_id(part).is_some_and(|name| used_under_check.contains(&name) && !used_elsewhere.contains(&name)) {
                has_news |= tokens.mark(&part.bytes);
            }
        }
    }
    has_news
}

fn name_id(part: &CodePart) -> Option<u64> {
    part.name().map(|name| Token::name(name).id)
}

fn is_for_platform(piece: &Piece, file: &SplitFile, old: &FileTokens, new: &FileTokens) -> bool {
    let Some(part) = piece.source.part().map(|part| &file.new.parts[part]) else { return false };
    let (new_checked, new_portable) = match piece.source {
        PieceSource::Branch { branch, .. } => new.split(&part.branches[branch].bytes),
        _ => new.split(&part.bytes),
    };
    let (old_checked, old_portable) = match piece.source {
        PieceSource::Changed { old: old_part, .. } => old.split(&file.old.parts[old_part].bytes),
        _ => (Vec::new(), Vec::new()),
    };
    // Old code may move under a new check, so the portable code may shrink.
    new_checked != old_checked && only_in(&new_portable, &old_portable, |id| *id).is_empty()
}
