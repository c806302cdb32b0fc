//! The two versions of a file, and which of their parts are the same part.

use std::collections::VecDeque;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::edits::{self, SourceEdit};
use crate::languages::{Language, PiecePatterns};
use crate::model::path::RepoPath;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::{CodePart, PartRole, SourceFile, graft, words};
use crate::read::input::AuditInput;

#[derive(Debug)]
pub struct SplitFile {
    pub path: RepoPath,
    pub package: String,
    pub is_added: bool,
    pub is_deleted: bool,
    /// None if the file could not be split.
    pub language: Option<Language>,
    pub old: SplitVersion,
    pub new: SplitVersion,
}

#[derive(Debug)]
pub struct SplitVersion {
    pub text: String,
    pub parts: Vec<CodePart>,
    /// For each part, the position of the same part in the other version.
    pub counterparts: Vec<Option<usize>>,
}

impl SplitVersion {
    fn new(text: &str, parts: Vec<CodePart>) -> Self {
        Self { text: text.into(), counterparts: vec![None; parts.len()], parts }
    }

    pub fn text_of(&self, part: usize) -> &str {
        &self.text[self.parts[part].bytes.clone()]
    }

    /// The positions of the imports.
    pub fn imports(&self) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(|&part| self.parts[part].role == PartRole::Import)
    }

    pub fn imported_words(&self) -> FxHashSet<&str> {
        self.imports().flat_map(|part| words(self.text_of(part))).collect()
    }

    /// The positions of the parts that the other version lacks.
    pub fn unpaired(&self) -> impl Iterator<Item = usize> {
        (0..self.parts.len()).filter(|&part| self.counterparts[part].is_none())
    }
}

impl SplitFile {
    pub fn read(input: AuditInput, file: &ChangedFile) -> Self {
        let (language, old_parts, new_parts) = match both_versions(input, file) {
            Some((old, new)) => (file.language, old, new),
            None => (None, Vec::new(), Vec::new()),
        };
        let mut split = Self {
            path: file.path.clone(),
            package: file.package.clone(),
            is_added: file.is_added,
            is_deleted: file.is_deleted,
            language,
            old: SplitVersion::new(&file.old.text, old_parts),
            new: SplitVersion::new(&file.new.text, new_parts),
        };
        split.pair_by(|part| Some((part.role, part.scope.clone(), part.key.clone(), part.behaviour)));
        split.pair_by(|part| Some((part.scope.clone(), part.key.clone(), part.bodies.first()?.heading.clone())));
        split.pair_by(place_of);
        split.pair_by(|part| if part.role == PartRole::Function { Some(moved_key(part)) } else { None });
        split.pair_by(key_without_literal);
        split
    }

    /// Neither version of such a file is read.
    pub fn is_too_large(&self) -> bool {
        !self.is_deleted && self.old.text.is_empty() && self.new.text.is_empty()
    }

    pub fn patterns(&self) -> &'static PiecePatterns {
        &crate::languages::patterns_of(&self.path).pieces
    }

    /// The base's text after some edits, with the tests that the head has inside the file.
    pub fn old_code_with(&self, edits: Vec<SourceEdit>) -> String {
        let code = edits::apply(&self.old.text, edits);
        match self.language {
            Some(language) if language.has_inline_tests() && !self.is_added => {
                graft(&code, &self.new.text, language).unwrap_or(code)
            }
            _ => code,
        }
    }

    /// Pairs, in order, the parts that are not yet paired and have one key.
    fn pair_by<Key: Hash + Eq>(&mut self, key_of: impl Fn(&CodePart) -> Option<Key>) {
        let mut waiting: FxHashMap<Key, VecDeque<usize>> = FxHashMap::default();
        for old in self.old.unpaired() {
            if let Some(key) = key_of(&self.old.parts[old]) {
                waiting.entry(key).or_default().push_back(old);
            }
        }
        for new in self.new.unpaired().collect::<Vec<_>>() {
            let namesakes = key_of(&self.new.parts[new]).and_then(|key| waiting.get_mut(&key));
            if let Some(old) = namesakes.and_then(VecDeque::pop_front) {
                self.old.counterparts[old] = Some(new);
                self.new.counterparts[new] = Some(old);
            }
        }
    }
}

/// An import that differs in any way is another import.
fn place_of(part: &CodePart) -> Option<(bool, Vec<String>, String)> {
    if part.role == PartRole::Import {
        return None;
    }
    Some((part.role == PartRole::Scope, part.scope.clone(), part.key.clone()))
}

/// Finds a statement with no name whose first value changes, such as `set_limit(20)`.
fn key_without_literal(part: &CodePart) -> Option<(Vec<String>, String)> {
    if part.role != PartRole::Statement {
        return None;
    }
    Some((part.scope.clone(), part.key.split(' ').next()?.into()))
}

/// Finds a function whose scope was renamed. It must lie as deep, since its text is put back as it was indented.
fn moved_key(function: &CodePart) -> (usize, String) {
    (function.scope.len(), function.key.clone())
}

fn both_versions(input: AuditInput, file: &ChangedFile) -> Option<(Vec<CodePart>, Vec<CodePart>)> {
    if !file.is_parsed {
        return None;
    }
    let old = SourceFile {
        text: &file.old.text,
        name: file.path.file_name(),
        language: file.language?,
        is_test_file: false,
        options: &input.policy.code,
    };
    let new = SourceFile { text: &file.new.text, ..old };
    let (old, new) = rayon::join(|| old.parts(), || new.parts());
    old.zip(new)
}
