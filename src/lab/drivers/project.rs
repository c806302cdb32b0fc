//! Which runner's recipe fits a test file, and where that runner is started.

use std::path::{Path, PathBuf};

use super::runners_for;
use crate::lab::scratch::Scratch;
use crate::lab::sides::repo_path;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::runners::file::{ProveRecipe, RunnerFile, fits};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct RecipeProject {
    /// The folder in which the runner is started.
    pub root: PathBuf,
    /// The folder of the test's own module, which is `root` or inside it.
    pub module: PathBuf,
}

/// Of the runners that fit, the one whose project is nearest, and then the one of which the files show signs.
pub fn find(scratch: &Scratch, file: &RepoPath) -> Option<(&'static RunnerFile, RecipeProject)> {
    let mut best = None;
    for runner in runners_for(file).filter(|runner| takes_name(&runner.prove, file)) {
        let Some(project) = RecipeProject::around(scratch, &runner.prove, file) else { continue };
        let rank = (project.shows_signs(scratch, &runner.prove, file), project.module.iter().count());
        if best.as_ref().is_none_or(|(best_rank, _)| rank > *best_rank) {
            best = Some((rank, (runner, project)));
        }
    }
    best.map(|(_, found)| found)
}

fn takes_name(recipe: &ProveRecipe, file: &RepoPath) -> bool {
    recipe.test_files.is_empty() || file_fits(recipe.test_files, file.file_name())
}

/// Whether a file's name, without its extension, fits one of the patterns.
fn file_fits(patterns: &[&str], name: &str) -> bool {
    fits(patterns, name.rsplit_once('.').map_or(name, |(stem, _)| stem))
}

/// Whether a folder of the shown side has a file whose name fits one of the patterns.
fn holds(scratch: &Scratch, folder: &Path, patterns: &[&str]) -> bool {
    let inside = scratch.files.range(folder.to_path_buf()..).map(|(path, _)| path);
    let children = inside.take_while(|path| path.starts_with(folder)).filter(|path| path.parent() == Some(folder));
    children.filter_map(|path| path.file_name()?.to_str()).any(|name| fits(patterns, name))
}

impl RecipeProject {
    pub fn at(folder: &Path) -> Self {
        Self { root: folder.into(), module: folder.into() }
    }

    fn around(scratch: &Scratch, recipe: &ProveRecipe, file: &RepoPath) -> Option<Self> {
        let folders = Path::new(file.folder()).ancestors();
        let nearest = folders.clone().find(|folder| holds(scratch, folder, recipe.project_files));
        let outermost = folders.filter(|folder| holds(scratch, folder, recipe.root_files)).last();
        match (outermost, nearest) {
            (Some(root), Some(module)) if module.starts_with(root) => {
                Some(Self { root: root.into(), module: module.into() })
            }
            (Some(folder), _) | (None, Some(folder)) => Some(Self::at(folder)),
            (None, None) if recipe.needs_no_project => Some(Self::at(Path::new(""))),
            (None, None) => None,
        }
    }

    fn shows_signs(&self, scratch: &Scratch, recipe: &ProveRecipe, file: &RepoPath) -> bool {
        let helpers = recipe.sign_files.iter().map(|name| self.module.join(name));
        let mut texts = helpers.chain([PathBuf::from(&**file)]).map(|path| scratch.read(path));
        texts.any(|text| recipe.signs.iter().any(|sign| text.contains(sign)))
    }

    /// The module's files that hold tests for a runner.
    pub fn test_files(&self, scratch: &Scratch, recipe: &ProveRecipe) -> Vec<RepoPath> {
        let paths = &scratch.input.policy.paths;
        let mut files = Vec::new();
        for path in scratch.files.keys().filter(|path| path.starts_with(&self.module)) {
            let file = repo_path(path);
            let has_extension = recipe.extensions.contains(&file.rsplit('.').next().unwrap_or_default());
            if !has_extension || !takes_name(recipe, &file) || paths.role(&file) != Role::Test {
                continue;
            }
            let is_in_another_module = Self::around(scratch, recipe, &file).is_some_and(|other| other != *self);
            let text = scratch.read(path);
            let has_tests = recipe.test_marks.iter().any(|mark| text.contains(mark));
            if has_tests && !is_in_another_module && !paths.is_test_data(&file) {
                files.push(file);
            }
        }
        files
    }
}
