//! Carries parts from one version of a file into the other.

use rustc_hash::FxHashSet;

use super::edits::{self, SourceEdit, indentation_at};
use super::versions::SplitVersion;
use crate::read::code::syntax::{PartRole, words};

pub type WordSet<'a> = FxHashSet<&'a str>;

pub struct Transplant<'a> {
    pub from: &'a SplitVersion,
    pub into: &'a SplitVersion,
}

impl Transplant<'_> {
    /// The parts that `into` lacks and has a place for: their scope is there, and they are inside no statement.
    pub fn missing_parts(&self) -> impl Iterator<Item = usize> {
        self.from.unpaired().filter(|&part| match self.from.parts[part].parent {
            Some(parent) => self.from.parts[parent].role == PartRole::Scope && self.from.counterparts[parent].is_some(),
            None => true,
        })
    }

    /// Puts `text` where a missing part belongs: beside the nearest of its neighbours that both versions have.
    pub fn insert(&self, part: usize, text: &str) -> Option<SourceEdit> {
        let own = &self.from.parts[part];
        let indentation = indentation_at(&self.from.text, own.bytes.start).unwrap_or_default();
        if let Some(before) = (0..part).rev().find_map(|other| self.neighbour(part, other)) {
            let end = self.into.parts[self.past_imports(before, own.role)].bytes.end;
            return Some(SourceEdit::insert(end, format!("\n{indentation}{text}\n")));
        }
        if let Some(after) = (part + 1..self.from.parts.len()).find_map(|other| self.neighbour(part, other)) {
            let start = self.into.parts[after].bytes.start;
            return Some(SourceEdit::insert(start, format!("{text}\n{indentation}")));
        }
        let parent = own.parent.and_then(|parent| self.from.counterparts[parent]);
        match self.into.parts.iter().rfind(|other| other.parent == parent) {
            Some(last) => Some(SourceEdit::insert(last.bytes.end, format!("\n{indentation}{text}\n"))),
            None if parent.is_none() => Some(SourceEdit::insert(self.into.text.len(), format!("\n{text}\n"))),
            None => None,
        }
    }

    /// The last of the imports of `into` that follow one of its parts. Only an import may be put ahead of them.
    fn past_imports(&self, part: usize, inserted: PartRole) -> usize {
        if inserted == PartRole::Import {
            return part;
        }
        let parent = self.into.parts[part].parent;
        let later = self.into.parts[part + 1..].iter();
        part + later.take_while(|next| next.role == PartRole::Import && next.parent == parent).count()
    }

    /// The counterpart of `other`, if both that and `other` lie in the scope of `part`.
    fn neighbour(&self, part: usize, other: usize) -> Option<usize> {
        let counterpart = self.from.counterparts[other]?;
        let own = &self.from.parts[part];
        let is_beside = self.from.parts[other].parent == own.parent && self.into.parts[counterpart].scope == own.scope;
        if is_beside { Some(counterpart) } else { None }
    }

    /// An import without the entries that `into` has already. With `wanted`, also without those that bring none of
    /// these names. None if nothing is left.
    pub fn import_text(&self, import: usize, wanted: Option<&WordSet>) -> Option<String> {
        let imported = self.into.imported_words();
        let part = &self.from.parts[import];
        if part.entries.is_empty() {
            let text = self.from.text_of(import);
            return if brings_something(text, &imported, wanted) { Some(text.into()) } else { None };
        }
        let mut removals = Vec::new();
        for entry in &part.entries {
            if !brings_something(&self.from.text[entry.clone()], &imported, wanted) {
                removals.push(SourceEdit::replace(entry, ""));
            }
        }
        if removals.len() == part.entries.len() {
            return None;
        }
        Some(edits::apply_within(&self.from.text, &part.bytes, removals))
    }

    /// The edits that give `into` whatever `code` uses of the missing parts, and whatever those use.
    pub fn bring_what_is_used(&self, code: &str) -> Vec<SourceEdit> {
        let mut used: WordSet = words(code).collect();
        let mut brought = Vec::new();
        while let Some(part) = self.missing_parts().find(|part| !brought.contains(part) && self.is_named(*part, &used))
        {
            used.extend(words(self.from.text_of(part)));
            brought.push(part);
        }
        let mut edits = Vec::new();
        for part in self.missing_parts() {
            if brought.contains(&part) {
                edits.extend(self.insert(part, self.from.text_of(part)));
            } else if self.from.parts[part].role == PartRole::Import
                && let Some(text) = self.import_text(part, Some(&used))
            {
                edits.extend(self.insert(part, &text));
            }
        }
        edits
    }

    fn is_named(&self, part: usize, used: &WordSet) -> bool {
        self.from.parts[part].name().is_some_and(|name| is_mentioned(name, used))
    }
}

/// Whether all the words of a name are among these. Ruby's `valid?` has the one word `valid`.
pub fn is_mentioned(name: &str, among: &WordSet) -> bool {
    words(name).next().is_some() && words(name).all(|word| among.contains(word))
}

fn brings_something(import: &str, imported: &WordSet, wanted: Option<&WordSet>) -> bool {
    words(import).any(|word| !imported.contains(word) && wanted.is_none_or(|wanted| wanted.contains(word)))
}
