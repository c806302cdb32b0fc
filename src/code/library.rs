//! The head's test code, changed or not. It is read only to clear a change that looks at fault.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::changed::{self, ChangedFile};
use super::languages::Language;
use super::packages;
use super::syntax::{self, Body, Source};
use crate::error::Result;
use crate::history::BlobId;
use crate::input::Input;
use crate::path::RepoPath;
use crate::policy::Policy;
use crate::policy::paths::Role;

/// How many helpers deep an assertion is looked for.
pub const HELPER_DEPTH: usize = 4;

type Texts = Rc<Vec<(RepoPath, String)>>;
type Bodies = Rc<Vec<Body>>;
/// The file searched, or none for all of a language's, and the name looked for.
type Search = (Option<RepoPath>, Language, String);

pub struct Library<'a> {
    input: Input<'a>,
    files: OnceCell<Vec<(RepoPath, BlobId)>>,
    test_files: RefCell<FxHashMap<Language, Texts>>,
    helpers: RefCell<FxHashMap<Search, Bodies>>,
}

/// Where a helper is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    SameFile,
    Anywhere,
}

impl<'a> Library<'a> {
    pub fn new(input: Input<'a>) -> Self {
        Self { input, files: OnceCell::new(), test_files: RefCell::default(), helpers: RefCell::default() }
    }

    pub fn policy(&self) -> &Policy {
        self.input.policy
    }

    /// Whether any of these names, called from a file, is a test helper that asserts.
    pub fn asserts<'n>(&self, file: &ChangedFile, names: impl Iterator<Item = &'n str>, reach: Reach) -> Result<bool> {
        let mut seen: FxHashSet<String> = FxHashSet::default();
        let mut next: Vec<String> = names.map(Into::into).collect();
        for _ in 0..HELPER_DEPTH {
            for name in std::mem::take(&mut next).into_iter().filter(|name| seen.insert(name.clone())) {
                let mut bodies = self.helpers(file, &name, Reach::SameFile)?;
                if bodies.is_empty() && reach == Reach::Anywhere {
                    bodies = self.helpers(file, &name, reach)?;
                }
                if bodies.iter().any(|body| !body.assertions.is_empty()) {
                    return Ok(true);
                }
                next.extend(bodies.iter().flat_map(|body| body.calls.iter().cloned()));
            }
        }
        Ok(false)
    }

    /// The code of all the tests that may run a package's functions. `is_of_use` spares parsing the rest.
    pub fn test_code(
        &self,
        language: Language,
        package: &str,
        is_of_use: impl Fn(&str) -> bool + Sync,
    ) -> Result<Vec<String>> {
        let files = self.test_files(language)?;
        let mut code: Vec<_> = files.par_iter().map(|(_, text)| text).filter(|text| is_of_use(text)).cloned().collect();
        if language.has_inline_tests() {
            let sources =
                self.texts(language, |path, role| role == Role::Production && packages::is_within(path, package))?;
            let useful = sources.par_iter().filter(|(_, text)| language.inline_tests(text).is_some_and(&is_of_use));
            code.par_extend(useful.flat_map_iter(|(_, text)| {
                syntax::rust_test_items(text).into_iter().flatten().map(|item| text[item.bytes].to_owned())
            }));
        }
        Ok(code)
    }

    /// The names of the changed files of a package that would be test data if a test read them.
    pub fn changed_data(&self, package: &str) -> Vec<&'a str> {
        let Input { history, policy, .. } = self.input;
        let kept = history
            .changes
            .iter()
            .filter(|change| change.after.is_some() && packages::is_within(&change.path, package));
        let is_data =
            |name: &&str| name.rsplit_once('.').is_some_and(|(_, end)| policy.paths.data_extensions.is_match(end));
        kept.map(|change| change.path.file_name())
            .filter(|name| is_data(name) && !policy.paths.is_manifest(name))
            .collect()
    }

    fn helpers(&self, file: &ChangedFile, name: &str, reach: Reach) -> Result<Bodies> {
        let Some(language) = file.language else { return Ok(Rc::default()) };
        let key = ((reach == Reach::SameFile).then(|| file.path.clone()), language.family(), name.to_owned());
        if let Some(bodies) = self.helpers.borrow().get(&key) {
            return Ok(bodies.clone());
        }
        let options = &self.input.policy.code;
        let search = |path: &RepoPath, text: &str, is_test_file| {
            let language = Language::of(path).unwrap_or(language);
            Source { text, name: path.file_name(), language, is_test_file, options }.helpers_named(name)
        };
        let bodies = Rc::new(match reach {
            Reach::SameFile => search(&file.path, &file.new.text, file.role == Role::Test),
            Reach::Anywhere => {
                self.test_files(language)?.par_iter().flat_map(|(path, text)| search(path, text, true)).collect()
            }
        });
        self.helpers.borrow_mut().insert(key, bodies.clone());
        Ok(bodies)
    }

    fn test_files(&self, language: Language) -> Result<Texts> {
        if let Some(texts) = self.test_files.borrow().get(&language.family()) {
            return Ok(texts.clone());
        }
        let paths = &self.input.policy.paths;
        let texts = Rc::new(self.texts(language, |path, role| role == Role::Test || paths.is_test_data(path))?);
        self.test_files.borrow_mut().insert(language.family(), texts.clone());
        Ok(texts)
    }

    fn texts(
        &self,
        language: Language,
        is_wanted: impl Fn(&str, Role) -> bool + Sync,
    ) -> Result<Vec<(RepoPath, String)>> {
        let input = self.input;
        let files = match self.files.get() {
            Some(files) => files,
            None => input.repo.files(input.history.head(), "").map(|files| self.files.get_or_init(|| files))?,
        };
        let is_kin = |path: &str| Language::of(path).is_some_and(|other| other.family() == language.family());
        let wanted =
            files.par_iter().filter(|(path, _)| is_kin(path) && is_wanted(path, input.policy.paths.role(path)));
        wanted
            .map(|(path, id)| Ok((path.clone(), changed::source_text(input, Some(*id))?.unwrap_or_default())))
            .collect()
    }
}
