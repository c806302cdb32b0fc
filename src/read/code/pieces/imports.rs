//! The piece of a file in which only the imports change, as when `floor` gives way to `ceil` under one alias.

use super::PieceSource;
use super::edits::{self, SourceEdit};
use super::transplant::{Transplant, WordSet};
use super::versions::{SplitFile, SplitVersion};
use crate::read::code::syntax::words;

/// Takes a file that has no other piece, and the names that the range defines in any file.
///
/// An import is no piece if it is only sorted or shortened, or if it serves a type or new code that is judged elsewhere.
pub fn piece_of(file: &SplitFile, new_names: &WordSet) -> Option<PieceSource> {
    if file.is_added {
        return None;
    }
    let imported_before = file.old.imported_words();
    let only_adds = imported_before.is_subset(&file.new.imported_words());
    // Without an added import, the code either does the same or does not build.
    if only_adds && file.patterns().is_compiled {
        return None;
    }
    let old_code = without_imports(&file.old);
    let new_code = without_imports(&file.new);
    let used_before: WordSet = words(&old_code).collect();
    let newly_used: WordSet = words(&new_code).filter(|word| !used_before.contains(word)).collect();
    for part in file.new.imports() {
        let import = file.new.text_of(part);
        let brings_something = words(import).any(|word| !imported_before.contains(word));
        let serves_other_code = words(import).any(|word| newly_used.contains(word) || new_names.contains(word));
        if brings_something && !serves_other_code {
            return Some(PieceSource::Imports { part, only_adds });
        }
    }
    None
}

/// The edits that give the head's text the imports of the base.
pub fn put_back(file: &SplitFile) -> Vec<SourceEdit> {
    let transplant = Transplant { from: &file.old, into: &file.new };
    let mut edits = Vec::new();
    for gained in file.new.imports().filter(|&part| file.new.counterparts[part].is_none()) {
        edits.push(SourceEdit::replace(&file.new.parts[gained].bytes, &file.patterns().empty_statement));
    }
    for lost in file.old.imports().filter(|&part| file.old.counterparts[part].is_none()) {
        edits.extend(transplant.insert(lost, file.old.text_of(lost)));
    }
    edits
}

fn without_imports(version: &SplitVersion) -> String {
    let removals = version.imports().map(|part| SourceEdit::replace(&version.parts[part].bytes, ""));
    edits::apply(&version.text, removals.collect())
}
