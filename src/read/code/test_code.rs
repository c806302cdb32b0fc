//! The head's test code, changed or not. It is read only to judge a change that looks at fault.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use itertools::Itertools;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::CommitFiles;
use super::changed::{self, ChangedFile};
use super::helper_search::{Helper, HelperSearch};
use super::syntax::{self, Body, MarkEffect};
use crate::languages::Language;
use crate::model::error::Result;
use crate::model::folders::under;
use crate::model::ids::BlobId;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::Policy;
use crate::read::input::AuditInput;

/// How many helpers deep an assertion or a skip is looked for.
pub const HELPER_DEPTH: usize = 4;

/// So many names are looked for in every test file. For more, an index of the files' words is cheaper.
const MAX_FULL_SCANS: usize = 16;

/// The file searched, or none for all of a language's, and the name looked for.
type HelperQuery = (Option<RepoPath>, Language, String);

pub struct TestCodeIndex<'a> {
    input: AuditInput<'a>,
    head: CommitFiles<'a>,
    test_files: RefCell<FxHashMap<Language, Rc<FamilyTestFiles>>>,
    changed_files: RefCell<FxHashMap<RepoPath, HelperSearch>>,
    helpers: RefCell<FxHashMap<HelperQuery, Option<Rc<Helper>>>>,
}

/// The test files of one family of languages.
pub struct FamilyTestFiles {
    files: Vec<(RepoPath, String)>,
    searches: Vec<HelperSearch>,
    scans: Cell<usize>,
    /// The positions of the files that hold each word, by the word's id.
    by_word: OnceCell<FxHashMap<u64, Vec<usize>>>,
}

/// Where a helper is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum HelperSearchArea {
    SameFile,
    Anywhere,
}

impl<'a> TestCodeIndex<'a> {
    pub fn new(input: AuditInput<'a>) -> Self {
        Self {
            input,
            head: CommitFiles::new(input.repo, input.history.head()),
            test_files: RefCell::default(),
            changed_files: RefCell::default(),
            helpers: RefCell::default(),
        }
    }

    pub fn policy(&self) -> &Policy {
        self.input.policy
    }

    pub fn input(&self) -> AuditInput<'a> {
        self.input
    }

    /// All the files of the head, sorted by path.
    pub fn head_files(&self) -> Result<&[(RepoPath, BlobId)]> {
        self.head.all()
    }

    /// Whether any of these names, called from a file, is a test helper that asserts.
    pub fn asserts<'n>(
        &self,
        file: &ChangedFile,
        names: impl Iterator<Item = &'n str>,
        reach: HelperSearchArea,
    ) -> Result<bool> {
        let mut seen: FxHashSet<String> = FxHashSet::default();
        let mut next: Vec<String> = names.map(Into::into).collect();
        for _ in 0..HELPER_DEPTH {
            for name in std::mem::take(&mut next).into_iter().filter(|name| seen.insert(name.clone())) {
                let mut helper = self.helper(file, &name, HelperSearchArea::SameFile)?;
                if helper.is_none() && reach == HelperSearchArea::Anywhere {
                    helper = self.helper(file, &name, reach)?;
                }
                let Some(helper) = helper else { continue };
                if helper.asserts {
                    return Ok(true);
                }
                next.extend(helper.calls.iter().cloned());
            }
        }
        Ok(false)
    }

    /// How a helper of this name skips a test of a file that calls it, if it does.
    pub fn skip_in(&self, file: &ChangedFile, test: &Body, name: &str) -> Result<Option<MarkEffect>> {
        // To search other files is slow, and a call that is there to skip stands by itself before the assertions.
        let area =
            if test.opening_calls().contains(name) { HelperSearchArea::Anywhere } else { HelperSearchArea::SameFile };
        self.skip_within(file, name, area)
    }

    /// The same for a helper that is looked for in the file and then, if the area allows, elsewhere.
    pub fn skip_within(&self, file: &ChangedFile, name: &str, area: HelperSearchArea) -> Result<Option<MarkEffect>> {
        if file.language.is_none_or(|language| language.patterns().tests.skip_calls.is_empty()) {
            return Ok(None);
        }
        let mut helper = self.helper(file, name, HelperSearchArea::SameFile)?;
        if helper.is_none() {
            helper = self.helper(file, name, area)?;
        }
        Ok(helper.and_then(|helper| helper.skip))
    }

    /// The tests inside a package's source files. `is_of_use` spares parsing those that do not matter.
    pub fn inline_tests(
        &self,
        language: Language,
        package: &str,
        is_of_use: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<String>> {
        if !language.has_inline_tests() {
            return Ok(Vec::new());
        }
        let files = under(self.head.all()?, package, |(path, _)| path);
        let sources = self.texts(files, language, |_, role| role == Role::Production)?;
        let useful = sources.par_iter().filter(|(_, text)| language.inline_tests(text).is_some_and(&is_of_use));
        let tests = useful.flat_map_iter(|(_, text)| {
            syntax::test_items(text, language).into_iter().flatten().map(|item| text[item.bytes].to_owned())
        });
        Ok(tests.collect())
    }

    /// The names of the changed files of a package that would be test data if a test read them.
    pub fn changed_data(&self, package: &str) -> Vec<&'a str> {
        let paths = &self.input.policy.paths;
        let changes = under(&self.input.history.changes, package, |change| &change.path);
        let names = changes.iter().filter(|change| change.after.is_some()).map(|change| change.path.file_name());
        names
            .filter(|name| name.rsplit_once('.').is_some_and(|(_, end)| paths.data_extensions.is_match(end)))
            .filter(|name| !paths.is_manifest(name))
            .unique()
            .collect()
    }

    pub fn test_files(&self, language: Language) -> Result<Rc<FamilyTestFiles>> {
        if let Some(known) = self.test_files.borrow().get(&language.family()) {
            return Ok(known.clone());
        }
        let paths = &self.input.policy.paths;
        let files =
            self.texts(self.head.all()?, language, |path, role| role == Role::Test || paths.is_test_data(path))?;
        let searches = files.iter().map(|_| HelperSearch::default()).collect();
        let test_files = Rc::new(FamilyTestFiles { files, searches, scans: Cell::new(0), by_word: OnceCell::new() });
        self.test_files.borrow_mut().insert(language.family(), test_files.clone());
        Ok(test_files)
    }

    /// What the helpers of a name do between them. None if there is no such helper.
    fn helper(&self, file: &ChangedFile, name: &str, reach: HelperSearchArea) -> Result<Option<Rc<Helper>>> {
        let Some(language) = file.language else { return Ok(None) };
        let searched_file = if reach == HelperSearchArea::SameFile { Some(file.path.clone()) } else { None };
        let key = (searched_file, language.family(), name.to_owned());
        if let Some(known) = self.helpers.borrow().get(&key) {
            return Ok(known.clone());
        }
        let options = &self.input.policy.code;
        let helper = match reach {
            HelperSearchArea::SameFile => {
                let mut searches = self.changed_files.borrow_mut();
                let search = searches.entry(file.path.clone()).or_default();
                search.find(name, &file.path, &file.new.text, file.role == Role::Test, options)
            }
            HelperSearchArea::Anywhere => {
                let test_files = self.test_files(language)?;
                let FamilyTestFiles { files, searches, .. } = &*test_files;
                let found = test_files.that_may_hold(name).into_par_iter().filter_map(|position| {
                    let (path, text) = &files[position];
                    searches[position].find(name, path, text, true, options)
                });
                found.reduce_with(Helper::joined)
            }
        };
        let helper = helper.map(Rc::new);
        self.helpers.borrow_mut().insert(key, helper.clone());
        Ok(helper)
    }

    fn texts(
        &self,
        files: &[(RepoPath, BlobId)],
        language: Language,
        is_wanted: impl Fn(&str, Role) -> bool + Sync,
    ) -> Result<Vec<(RepoPath, String)>> {
        let input = self.input;
        files
            .par_iter()
            .filter(|(path, _)| Language::of(path).is_some_and(|other| other.family() == language.family()))
            .filter(|(path, _)| is_wanted(path, input.policy.paths.role(path)))
            .map(|(path, id)| Ok((path.clone(), changed::source_text(input, Some(*id))?.unwrap_or_default())))
            .collect()
    }
}

impl FamilyTestFiles {
    pub fn texts(&self) -> impl ParallelIterator<Item = &str> {
        self.files.par_iter().map(|(_, text)| text.as_str())
    }

    /// The positions of the files that may hold a word.
    fn that_may_hold(&self, word: &str) -> Vec<usize> {
        self.scans.set(self.scans.get() + 1);
        if self.scans.get() <= MAX_FULL_SCANS {
            return (0..self.files.len()).collect();
        }
        let by_word = self.by_word.get_or_init(|| self.index_words());
        by_word.get(&syntax::Token::name(word).id).cloned().unwrap_or_default()
    }

    fn index_words(&self) -> FxHashMap<u64, Vec<usize>> {
        let mut by_word: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
        for (position, (_, text)) in self.files.iter().enumerate() {
            for word in syntax::word_ids(text).collect::<FxHashSet<_>>() {
                by_word.entry(word).or_default().push(position);
            }
        }
        by_word
    }
}
