//! From what a tool or a program does to a path, to the writes of the repository's files.

use itertools::Itertools;

use super::call::ProgramCall;
use super::files::FileOperation;
use super::word::ShellWord;
use super::{ShellContext, arguments, inline};
use crate::activity::edit::WriteTexts;
use crate::activity::roots::join;
use crate::activity::{FileContent, Step, patch};
use crate::model::event::{EventKind, Write, WriteEffect};
use crate::model::path::RepoPath;
use crate::model::role::Role;

pub(super) enum PathLocation {
    Inside(RepoPath),
    Outside,
    Unknown,
}

impl ShellContext<'_> {
    /// The writes of a [`Step::Write`] or a [`Step::Delete`] that was taken in `folder`.
    pub fn file_step(&mut self, folder: &str, step: &Step) -> Vec<Write> {
        self.step_writes(&ShellWord::literal(join("", folder)), step)
    }

    fn step_writes(&mut self, folder: &ShellWord, step: &Step) -> Vec<Write> {
        match *step {
            Step::Write { path, old, new, original, blocked } => {
                self.edit(&folder.resolve(&ShellWord::literal(path)), WriteTexts { old, new, original }, blocked)
            }
            Step::Delete { path, blocked } => {
                vec![Write { blocked, ..self.delete(&folder.resolve(&ShellWord::literal(path))) }]
            }
            _ => Vec::new(),
        }
    }

    /// What a call does by running a script that the thread saved earlier.
    pub(super) fn saved_script(&self, call: &ProgramCall) -> Option<FileOperation> {
        if self.scripts.is_empty() || !inline::runs_scripts(call.program()) {
            return None;
        }
        let script = call.folder.resolve(arguments::operands(call.arguments(), &[]).first()?);
        Some(FileOperation::Script(self.scripts.get(&script)?.clone()))
    }

    /// The event for putting back what `words` name. A word that is no file may be a branch or a folder, and so any file.
    pub(super) fn revert(&self, folder: &ShellWord, words: &[&ShellWord]) -> Option<EventKind> {
        let files = words.iter().map(|word| self.write(&folder.resolve(word), WriteEffect::Edit));
        let paths = files.filter(|file| file.role != Role::Other).filter_map(|file| file.path).collect_vec();
        let are_all_files = !words.is_empty() && words.iter().all(|word| arguments::has_extension(word));
        if paths.is_empty() && are_all_files {
            return None;
        }
        Some(EventKind::Revert { paths })
    }

    pub(super) fn operation_writes(
        &mut self,
        folder: &ShellWord,
        operation: FileOperation,
        blocked: bool,
    ) -> Vec<Write> {
        let unknown = Write { effect: WriteEffect::Unknown, ..Write::default() };
        match operation {
            FileOperation::Write { path, text, appends } => {
                let old = if appends { Some("") } else { None };
                let texts = WriteTexts { old, new: text.as_deref(), original: None };
                self.edit(&folder.resolve(&path), texts, blocked)
            }
            FileOperation::Copy { to, .. } => vec![self.unread_write(&folder.resolve(&to))],
            FileOperation::Move { from, to } => {
                let from = self.write(&folder.resolve(&from), WriteEffect::Delete);
                let to = self.write(&folder.resolve(&to), WriteEffect::Edit);
                match (from.role, to.role) {
                    (Role::Other, _) => vec![to],
                    (_, Role::Other) => vec![from, to],
                    _ => vec![Write { effect: WriteEffect::Move, ..to }],
                }
            }
            FileOperation::Delete(path) => {
                let write = self.delete(&folder.resolve(&path));
                if write.path.is_some() { vec![write] } else { Vec::new() }
            }
            FileOperation::Patch(text) => {
                patch::files(&text).iter().flat_map(|file| self.step_writes(folder, &file.step(blocked))).collect()
            }
            FileOperation::Script(paths) => {
                let paths = paths.iter().unique().map(|path| folder.resolve(path));
                let named = paths.map(|path| self.unread_write(&path)).collect_vec();
                // With one path named, that is the one written. With more, some may only be read.
                if named.len() == 1 {
                    return named;
                }
                let sources = named.into_iter().filter(|write| write.role != Role::Other);
                sources.map(|write| Write { effect: WriteEffect::Unknown, ..write }).chain([unknown]).collect()
            }
            FileOperation::Unknown => vec![unknown],
        }
    }

    /// The writes that an edit of a resolved path amounts to, by its texts.
    fn edit(&mut self, path: &ShellWord, texts: WriteTexts, blocked: bool) -> Vec<Write> {
        let write = self.write(path, WriteEffect::Edit);
        if write.role == Role::Other && texts.old.is_none() && inline::is_script_file(path) {
            self.scripts.remove(path);
            self.scripts.extend(texts.new.and_then(inline::written_paths).map(|paths| (path.clone(), paths)));
        }
        match write.path {
            Some(file) if !blocked => {
                let saved = self.drafts.as_mut().and_then(|drafts| drafts.edit(path, &file, texts));
                self.edits.read(file, write.role, WriteTexts { original: saved.as_deref().or(texts.original), ..texts })
            }
            _ => vec![Write { blocked, ..write }],
        }
    }

    fn delete(&mut self, path: &ShellWord) -> Write {
        self.drafted(path, WriteEffect::Delete, FileContent::Absent)
    }

    /// A write whose text is not known.
    fn unread_write(&mut self, path: &ShellWord) -> Write {
        self.drafted(path, WriteEffect::Edit, FileContent::Unknown)
    }

    fn drafted(&mut self, path: &ShellWord, effect: WriteEffect, content: FileContent) -> Write {
        let write = self.write(path, effect);
        if let (Some(drafts), Some(file)) = (&mut self.drafts, &write.path) {
            drafts.set(path, file, content);
        }
        write
    }

    /// A write to a resolved path. A glob names no one file.
    fn write(&self, path: &ShellWord, effect: WriteEffect) -> Write {
        match self.locate(path) {
            PathLocation::Inside(path) if !path.contains(['*', '?', '{', '\n', '\0']) && !path.is_empty() => {
                Write { role: self.policy.paths.role(&path), path: Some(path), effect, ..Write::default() }
            }
            PathLocation::Outside => Write { effect, ..Write::default() },
            _ => Write { effect: WriteEffect::Unknown, ..Write::default() },
        }
    }

    /// Where a resolved path lies.
    pub(super) fn locate(&self, path: &ShellWord) -> PathLocation {
        if path.starts_unknown() {
            return PathLocation::Unknown;
        }
        match self.roots.inside(path) {
            Some(inside) if path.knows(inside) => PathLocation::Inside(inside.into()),
            Some(_) => PathLocation::Unknown,
            None => PathLocation::Outside,
        }
    }
}
