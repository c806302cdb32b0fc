//! The files and functions that each test file can reach. docs/contributing/reach.md explains how.

mod by_commits;
mod callbacks;
mod dependents;
mod files;
mod imports;
mod index;
mod manifests;
mod modules;
mod namespaces;
mod new_names;
mod resolve;
mod search;
mod users;
mod users_by_word;
mod written_tests;

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;

pub use self::by_commits::{first_change_of_behaviour, test_first_by_commits};
pub use self::files::FileStore;
use self::files::{FileId, FileTree, nearest};
use self::index::TreeIndex;
pub use self::manifests::ManifestWords;
use self::search::ReachSearch;
pub use self::users::TestRoute;
use self::users::UserSearch;
use crate::git::Repository;
use crate::languages::{Language, Subject};
use crate::model::folders::folders_around;
use crate::model::ids::CommitId;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::Policy;
use crate::read::code::{CodeChanges, NamedFunction};

/// The map of one commit. It reads nothing until it is asked, and then only what the answer needs.
pub struct ReachMap {
    store: Arc<FileStore>,
    commit: CommitId,
    index: OnceLock<TreeIndex>,
    searches: Mutex<FxHashMap<FileId, ReachSearch>>,
}

impl ReachMap {
    pub fn new(repo: Repository, policy: Arc<Policy>, commit: CommitId) -> Self {
        Self::with_store(Arc::new(FileStore::new(repo, policy)), commit)
    }

    pub fn with_store(store: Arc<FileStore>, commit: CommitId) -> Self {
        Self { store, commit, index: OnceLock::new(), searches: Mutex::default() }
    }

    /// Whether the tests of a file use a source file, directly or through other code, or are named after it.
    pub fn file_reaches(&self, test_file: &str, source_file: &str) -> bool {
        if test_file == source_file {
            return true;
        }
        if Subject::of(test_file) == Subject::of(source_file) && self.is_own_source(test_file, source_file) {
            return true;
        }
        self.uses(test_file, source_file)
    }

    /// Those of a range's new functions that no test gets to by a route. `changed` are the files to look in first.
    /// The hollow tests in `code` count as none.
    pub fn without_test<'f>(
        &self,
        functions: &'f [NamedFunction],
        route: TestRoute,
        changed: &[&RepoPath],
        code: &CodeChanges,
    ) -> Vec<&'f NamedFunction> {
        if functions.is_empty() {
            return Vec::new();
        }
        let mut search = UserSearch::new(self.index(), route, functions, changed, code);
        search.prepare_for(functions);
        functions.iter().filter(|function| !search.finds_test_for(function)).collect()
    }

    /// Whether the manifest of one package names another. Each is given by its folder.
    pub fn depends_on(&self, dependent: &str, package: &str) -> bool {
        self.is_named_in(&self.manifest_words([dependent]), package)
    }

    pub fn manifest_words<'a>(&self, packages: impl IntoIterator<Item = &'a str>) -> ManifestWords {
        ManifestWords::read(self.index(), packages)
    }

    pub fn is_named_in(&self, words: &ManifestWords, package: &str) -> bool {
        words.name(self.index(), package)
    }

    fn uses(&self, test_file: &str, source_file: &str) -> bool {
        let Some(language) = Language::of(test_file) else { return false };
        // A file that is not parsed, such as a component or a style sheet, may still be imported.
        if Language::of(source_file).is_some_and(|other| other.family() != language.family()) {
            return false;
        }
        let index = self.index();
        let (Some(test), Some(source)) = (index.tree.find(test_file), index.tree.find(source_file)) else {
            return false;
        };
        self.with_search(test, |search| search.reaches_file(index, source))
    }

    /// Whether, of all the source files that a test file is named after, it means this one.
    fn is_own_source(&self, test_file: &str, source_file: &str) -> bool {
        let index = self.index();
        let test_package = index.package_of(test_file);
        let is_production = |path: &&str| self.store.policy.paths.role(path) == Role::Production;
        if is_production(&test_file) || !folders_around(source_file).contains(&test_package) {
            return false;
        }
        let namesakes = index.files_about(&Subject::of(test_file)).iter().map(|&file| &index.tree.path(file)[..]);
        let mut sources = namesakes.filter(|path| *path != source_file).filter(is_production).collect_vec();
        sources.push(source_file);
        let closest = nearest(test_file, sources.clone(), |path| path.to_string());
        if !closest.contains(&source_file) {
            return false;
        }
        let is_beside = folders_around(test_file).next() == folders_around(source_file).next();
        is_beside || !sources.iter().any(|other| *other != source_file && self.uses(test_file, other))
    }

    fn index(&self) -> &TreeIndex {
        self.index.get_or_init(|| TreeIndex::new(FileTree::list(Arc::clone(&self.store), self.commit)))
    }

    fn with_search<T>(&self, test: FileId, ask: impl FnOnce(&mut ReachSearch) -> T) -> T {
        let index = self.index();
        let mut searches = self.searches.lock().unwrap_or_else(PoisonError::into_inner);
        ask(searches.entry(test).or_insert_with(|| ReachSearch::from_tests_of(index, test)))
    }
}
