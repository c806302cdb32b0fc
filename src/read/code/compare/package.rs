//! What a range does to one package.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::multiset::{self, Multiset};
use super::test_bodies;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::read::code::NamedFunction;
use crate::read::code::changed::ChangedFile;
use crate::read::code::doctests::example_lines;
use crate::read::code::syntax::{Body, word_ids};

#[derive(Debug, Default)]
pub struct PackageChange {
    /// The folder of the package's manifest; empty for the repository's root.
    pub folder: String,
    /// The files whose production code changes beyond comments and layout.
    pub changed_sources: Vec<RepoPath>,
    /// Tells this change to them from others, whatever code lies around it.
    pub change_id: u64,
    pub tests_change: bool,
    /// A test case, a file of test data, or words in a test file that could not be read.
    pub gains_test: bool,
    pub loses_function: bool,
    /// Those of `changed_sources` that may do something new, and are not the project's own tools.
    pub needing_tests: Vec<RepoPath>,
    /// Whether the edit of one of those calls for a test, even if a test calls each new function.
    pub shows_new_behaviour: bool,
    pub new_functions: Vec<NamedFunction>,
    /// The files whose test code changes, and that the head has.
    pub changed_tests: Vec<RepoPath>,
    /// Whether a data file that a test names changes beside the new functions.
    pub changes_named_data: bool,
    /// Whether the package's tests gain something. Taking away from them excuses nothing.
    pub tests_grow: bool,
}

impl PackageChange {
    /// What a package's own files show, before tests and functions are followed between packages.
    pub(super) fn new(folder: &str, files: &[&ChangedFile]) -> Self {
        let sources = || files.iter().filter(|file| file.changes_production());
        let old = files.iter().flat_map(|file| test_bodies(&file.old.outline)).collect_vec();
        let new = files.iter().flat_map(|file| test_bodies(&file.new.outline)).collect_vec();
        let tokens = |bodies: &[&Body]| bodies.iter().flat_map(|body| multiset::ids(&body.tokens)).collect_vec();
        let contents = |bodies: &[&Body]| bodies.iter().map(|body| multiset::digest(&body.tokens)).sorted_unstable();
        let unread = || files.iter().filter(|file| file.is_partly_unread() && may_hold_tests(file));
        let tests_grow = !Multiset::from_iter(tokens(&new)).without(tokens(&old)).is_empty()
            || unread().any(|file| !file.is_deleted && (file.new.text.is_empty() || gains_words(file)))
            || sources().any(|file| gains_doctest(file));
        // A test file that only gets a name which no runner collects is no new data.
        let gains_data = files.iter().any(|file| file.role == Role::Other && file.is_added)
            && !files.iter().any(|file| file.role == Role::Test && file.is_deleted);
        Self {
            folder: folder.into(),
            changed_sources: sources().map(|file| file.path.clone()).collect(),
            change_id: files.iter().map(|file| change_id(file)).fold(0, u64::wrapping_add),
            tests_change: tests_grow || unread().next().is_some() || contents(&new).ne(contents(&old)),
            gains_test: gains_data || unread().any(|file| file.role == Role::Test && gains_words(file)),
            changed_tests: files.iter().filter(|file| changes_test_code(file)).map(|file| file.path.clone()).collect(),
            tests_grow,
            ..Self::default()
        }
    }
}

fn changes_test_code(file: &ChangedFile) -> bool {
    !file.is_deleted && (file.role == Role::Test || !file.new.outline.tests.is_empty())
}

fn may_hold_tests(file: &ChangedFile) -> bool {
    file.role != Role::Production
        || file.language.is_some_and(|language| language.may_have_inline_tests(&file.new.text))
}

fn gains_words(file: &ChangedFile) -> bool {
    !word_ids(&file.new.text).collect::<Multiset>().without(word_ids(&file.old.text)).is_empty()
}

fn gains_doctest(file: &ChangedFile) -> bool {
    let Some(language) = file.language else { return false };
    let old: FxHashSet<_> = example_lines(&file.old.text, language).into_iter().collect();
    example_lines(&file.new.text, language).iter().any(|line| !old.contains(line))
}

/// What a file's production code gains less what it loses, so that what both sides have cancels out.
/// Stored waivers depend on which files count by their tokens, and which by their words.
fn change_id(file: &ChangedFile) -> u64 {
    if file.role != Role::Production {
        return 0;
    }
    let versions = [&file.old, &file.new];
    let is_faultless = file.is_parsed && versions.iter().all(|version| version.outline.damage.is_none());
    let counts_tokens =
        is_faultless && file.language.is_some_and(|language| language.patterns().text.fingerprints_tokens);
    let [old, new] = versions.map(|version| {
        if counts_tokens {
            multiset::ids(&version.outline.production).fold(0, u64::wrapping_add)
        } else {
            word_ids(&version.text).fold(0, u64::wrapping_add)
        }
    });
    if counts_tokens && !file.changes_production() { 0 } else { new.wrapping_sub(old) }
}
