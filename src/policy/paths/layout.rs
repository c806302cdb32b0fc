//! Whether a folder is a source package or the root of a project, judged by the files in it.
//! `shop/build/` is a module if `shop/` is a package, and a tool's output if `shop/` is a project.

use std::fmt;
use std::sync::{Mutex, PoisonError};

use rustc_hash::FxHashMap;

use super::PathOptions;
use crate::languages::Language;
use crate::model::error::Result;
use crate::text::names::fits;

/// Files that lie at the root of a project, beside the manifests and project files of the parsed languages.
const PROJECT_FILES: [&str; 8] =
    ["*.fsproj", "*.cabal", "build.zig", "foundry.toml", "Makefile", "Dockerfile", "action.yml", "SKILL.md"];

/// Outer folders that projects make importable for their own tools, and that stay outer all the same.
const IMPORTABLE_TOOLING: [&str; 9] =
    ["doc*", "example*", "sample*", "demo*", "script*", "benchmark*", "spec*", "step_definitions", "ci"];

/// Folders that a web server serves. Bundlers write into them, even inside a package.
const SERVED_FOLDERS: [&str; 4] = ["static", "public", "assets", "wwwroot"];

/// Outer folders that tools make only at the root of a project. Anywhere else they are ordinary words.
const ORDINARY_NAMES: [&str; 3] = ["build", "coverage", "target"];

#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderKind {
    ProjectRoot,
    /// The folder has a language's package file, such as `__init__.py`.
    DeclaredPackage,
    SourcePackage,
    /// The folder holds no source file and no manifest of its own.
    Plain,
}

/// Gives the names of the files directly in a folder of the repository.
pub type FolderLister = Box<dyn Fn(&str) -> Result<Vec<String>> + Send + Sync>;

/// A repository's folders. Each is read when a path first asks about it, which few paths do.
pub struct Layout {
    file_names: FolderLister,
    kinds: Mutex<FxHashMap<String, FolderKind>>,
}

impl fmt::Debug for Layout {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Layout").finish_non_exhaustive()
    }
}

impl Layout {
    fn kind(&self, folder: &str, paths: &PathOptions) -> FolderKind {
        let mut kinds = self.kinds.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&known) = kinds.get(folder) {
            return known;
        }
        let kind = self.read_kind(folder, paths);
        kinds.insert(folder.into(), kind);
        kind
    }

    fn read_kind(&self, folder: &str, paths: &PathOptions) -> FolderKind {
        match (self.file_names)(folder) {
            Ok(names) => paths.kind_of_folder_with(&names),
            // A folder that cannot be listed must not take code out of the audit.
            Err(_) => FolderKind::SourcePackage,
        }
    }
}

impl PathOptions {
    /// Lets the roles of paths depend on what the repository's folders hold. It replaces any earlier layout.
    pub fn learn_layout(&self, file_names: FolderLister) {
        let layout = Layout { file_names, kinds: Mutex::default() };
        *self.layout.write().unwrap_or_else(PoisonError::into_inner) = Some(layout);
    }

    /// Whether a folder that would be an outer one by its name is a module, because of the folders above it
    /// or because it is a package itself.
    pub(super) fn is_module(&self, parents: &[&str], name: &str) -> bool {
        let layout = self.layout.read().unwrap_or_else(PoisonError::into_inner);
        let Some(layout) = &*layout else {
            return false;
        };
        if name.starts_with('.') {
            return false;
        }
        if parents.is_empty() {
            let is_tooling = IMPORTABLE_TOOLING.iter().any(|tooling| fits(tooling, &name.to_ascii_lowercase()));
            return !is_tooling && layout.kind(name, self) == FolderKind::DeclaredPackage;
        }
        for depth in (1..=parents.len()).rev() {
            if SERVED_FOLDERS.contains(&parents[depth - 1]) {
                return false;
            }
            match layout.kind(&parents[..depth].join("/"), self) {
                FolderKind::DeclaredPackage | FolderKind::SourcePackage => return true,
                FolderKind::ProjectRoot if depth == parents.len() => return false,
                FolderKind::ProjectRoot => break,
                FolderKind::Plain => {}
            }
        }
        ORDINARY_NAMES.iter().any(|ordinary| name.eq_ignore_ascii_case(ordinary))
    }

    pub(super) fn is_project_root(&self, folders: &[&str]) -> bool {
        let layout = self.layout.read().unwrap_or_else(PoisonError::into_inner);
        let is_marked = |layout: &Layout| layout.kind(&folders.join("/"), self) == FolderKind::ProjectRoot;
        folders.is_empty() || layout.as_ref().is_some_and(is_marked)
    }

    /// Whether a folder has a manifest, or a language's package file.
    pub(super) fn is_declared_package(&self, folders: &[&str]) -> bool {
        let layout = self.layout.read().unwrap_or_else(PoisonError::into_inner);
        let kind = layout.as_ref().map(|layout| layout.kind(&folders.join("/"), self));
        matches!(kind, Some(FolderKind::ProjectRoot | FolderKind::DeclaredPackage))
    }

    fn kind_of_folder_with(&self, names: &[String]) -> FolderKind {
        let package_language = Language::all()
            .find(|language| language.files().package_file.as_ref().is_some_and(|file| names.contains(file)));
        // Inside a package, a source file with the name of a manifest is an ordinary module.
        let mut marks =
            names.iter().filter(|name| package_language.is_none() || Language::of(name) != package_language);
        if marks.any(|name| self.marks_a_project(name)) {
            FolderKind::ProjectRoot
        } else if package_language.is_some() {
            FolderKind::DeclaredPackage
        } else if names.iter().any(|name| self.is_production_name(name)) {
            FolderKind::SourcePackage
        } else {
            FolderKind::Plain
        }
    }

    fn marks_a_project(&self, name: &str) -> bool {
        let of_languages = Language::all().flat_map(|language| &language.files().project_files);
        let mut project_files = of_languages.map(String::as_str).chain(PROJECT_FILES);
        self.is_manifest(name) || !self.is_production_name(name) && project_files.any(|mark| fits(mark, name))
    }

    fn is_production_name(&self, name: &str) -> bool {
        let other_lists = [&self.test_names, &self.other_names, &self.build_scripts];
        self.is_source(name) && !other_lists.iter().any(|list| list.is_match(name))
    }
}
