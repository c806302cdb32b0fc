//! The tests that may run a source file: those of its package, and of the packages that depend on it.

use itertools::Itertools;

use super::ReachMap;
use super::files::FileId;
use crate::languages::Language;
use crate::model::path::RepoPath;
use crate::model::role::Role;

/// So many test files of another package are searched for a way to the source file.
const MAX_SEARCHED_FILES: usize = 100;

impl ReachMap {
    /// The files that hold or may hold tests, in the source file's package and in each package that depends on it.
    pub fn test_files_around(&self, source_file: &str) -> Vec<RepoPath> {
        let index = self.index();
        let own_package = index.package_of(source_file);
        let family = Language::of(source_file).map(Language::family);
        let test_files = index.tree.under("").filter(|&file| self.may_hold_tests(file, family));
        let by_package = test_files.map(|file| index.tree.path(file)).into_group_map_by(|path| index.package_of(path));
        let mut found = Vec::new();
        for (package, files) in by_package {
            if package == own_package
                || self.depends_on(package, own_package)
                || files.iter().take(MAX_SEARCHED_FILES).any(|file| self.file_reaches(file, source_file))
            {
                found.extend(files.into_iter().cloned());
            }
        }
        found.sort();
        found
    }

    fn may_hold_tests(&self, file: FileId, family: Option<Language>) -> bool {
        let tree = &self.index().tree;
        let language = Language::of(tree.path(file));
        if family.is_some() && language.map(Language::family) != family {
            return false;
        }
        match self.store.policy.paths.role(tree.path(file)) {
            Role::Test => true,
            Role::Production => {
                language.is_some_and(|it| it.has_inline_tests() && it.may_have_inline_tests(&tree.text(file)))
            }
            _ => false,
        }
    }
}
