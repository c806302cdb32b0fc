//! The base's version of a file, with all that the head adds to it and with each new function gutted.

use itertools::Itertools;

use super::edits::{self, SourceEdit};
use super::stubs::{self, Gutting};
use super::transplant::{Transplant, WordSet};
use super::versions::SplitFile;
use super::{ChangePieces, FileTexts, PieceSource};
use crate::read::code::syntax::{PartRole, words};

impl ChangePieces {
    /// The files in which the code without the change differs from the base's, once it has the new functions gutted.
    pub fn with_new_functions_gutted(&self, gutting: Gutting) -> FileTexts {
        let mut texts = FileTexts::new();
        for (position, file) in self.files.iter().enumerate() {
            let edits = self.edits_that_add_gutted_functions(position, gutting);
            if !edits.is_empty() {
                texts.insert(file.path.clone(), file.old_code_with(edits));
            }
        }
        texts
    }

    /// The edits to the base's text of the file at a position.
    pub(super) fn edits_that_add_gutted_functions(&self, position: usize, gutting: Gutting) -> Vec<SourceEdit> {
        let file = &self.files[position];
        if file.language.is_none() || file.is_deleted {
            return Vec::new();
        }
        let mut gutted = Vec::new();
        for function in self.new_functions().filter(|(of, _)| *of == position).map(|(_, function)| function) {
            gutted.extend(stubs::gut(&file.new.text, &file.new.parts[function], gutting, file.patterns()));
        }
        if file.is_added {
            return vec![SourceEdit::replace(&(0..file.old.text.len()), edits::apply(&file.new.text, gutted))];
        }
        gutted.sort_by_key(|edit| edit.bytes.start);
        [additions(file, &gutted), self.lists_that_gain_functions(file)].concat()
    }

    /// The positions of each new function's file, and of the function in that.
    fn new_functions(&self) -> impl Iterator<Item = (usize, usize)> {
        self.pieces.iter().filter_map(|piece| match piece.source {
            PieceSource::NewFunction { part } => Some((piece.file, part)),
            _ => None,
        })
    }

    pub fn new_function_names(&self) -> Vec<&str> {
        self.new_functions().filter_map(|(file, part)| self.files[file].new.parts[part].name()).collect()
    }

    /// The names of what the range adds and gutting leaves whole: constants, types with no function, and what an old
    /// file newly imports, and so may export.
    pub fn names_left_whole(&self) -> Vec<&str> {
        let mut names = Vec::new();
        let mut gutted: WordSet = self.new_function_names().into_iter().collect();
        for (file, function) in self.new_functions() {
            gutted.extend(self.files[file].new.parts[function].scope.iter().map(String::as_str));
            gutted.extend(words(&self.files[file].path));
        }
        for file in &self.files {
            let old_words: WordSet = words(&file.old.text).collect();
            for position in file.new.unpaired() {
                match file.new.parts[position].name() {
                    Some(name) => names.push(name),
                    None if file.is_added => {}
                    None => names.extend(words(file.new.text_of(position)).filter(|word| !old_words.contains(word))),
                }
            }
        }
        names.retain(|name| !gutted.contains(name));
        names
    }

    /// The head's version of each statement that only gains names of new functions, as a list of exports does.
    fn lists_that_gain_functions(&self, file: &SplitFile) -> Vec<SourceEdit> {
        let functions: WordSet = self.new_function_names().into_iter().collect();
        let mut edits = Vec::new();
        for (new, part) in file.new.parts.iter().enumerate() {
            let Some(old) = file.new.counterparts[new] else { continue };
            let holds_function = file.new.parts.get(new + 1).is_some_and(|next| next.parent == Some(new));
            if !matches!(part.role, PartRole::Statement | PartRole::Declaration) || holds_function {
                continue;
            }
            let old_words: WordSet = words(file.old.text_of(old)).collect();
            let gained = words(file.new.text_of(new)).filter(|word| !old_words.contains(word)).collect_vec();
            if !gained.is_empty() && gained.iter().all(|word| functions.contains(word)) {
                edits.push(SourceEdit::replace(&file.old.parts[old].bytes, file.new.text_of(new)));
            }
        }
        edits
    }
}

/// The edits to the base's text that add the head's new parts. `gutted` holds the edits to the head's text, in order.
fn additions(file: &SplitFile, gutted: &[SourceEdit]) -> Vec<SourceEdit> {
    let transplant = Transplant { from: &file.new, into: &file.old };
    let definitions = transplant.missing_parts().filter(|&part| file.new.parts[part].role != PartRole::Import);
    let used: WordSet = definitions.flat_map(|part| words(file.new.text_of(part))).collect();
    let wanted = if file.patterns().rejects_unused_imports { Some(&used) } else { None };
    let mut edits = Vec::new();
    for part in transplant.missing_parts() {
        let text = match file.new.parts[part].role {
            PartRole::Import => transplant.import_text(part, wanted),
            _ => {
                let bytes = &file.new.parts[part].bytes;
                let first = gutted.partition_point(|edit| edit.bytes.start < bytes.start);
                let end = gutted.partition_point(|edit| edit.bytes.start <= bytes.end);
                Some(edits::apply_within(&file.new.text, bytes, gutted[first..end].to_vec()))
            }
        };
        edits.extend(text.and_then(|text| transplant.insert(part, &text)));
    }
    edits
}
