//! Deleted test files whose tests could not be read. Their paths and lines still show that tests are gone.

use rustc_hash::FxHashSet;

use super::functions::RemovedCode;
use super::multiset::Multiset;
use super::tests::{WeakenedItem, WeakenedTest, Weakness};
use crate::activity::edit::count_cases;
use crate::languages::{self, Subject};
use crate::model::finding::Location;
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;
use crate::read::code::syntax::words;
use crate::text::lines::lines_only_in;

/// A file has moved if other tests gain this share of its lines.
const MIN_MOVED_LINES: f64 = 0.6;

/// The deleted test files, less those that move or that go with their source file.
pub fn deleted_test_files(files: &[ChangedFile], removed_code: &RemovedCode) -> Vec<WeakenedTest> {
    let deleted: Vec<_> = files.iter().filter(|file| is_deleted_unread(file)).collect();
    if deleted.is_empty() {
        return Vec::new();
    }
    let added = files.iter().filter(|file| file.is_added && file.role == Role::Test);
    let added: FxHashSet<_> = added.map(|file| Subject::of(&file.path).name).collect();
    let shrinking =
        files.iter().filter(|file| file.role == Role::Production && file.new.text.len() < file.old.text.len());
    let shrinking: FxHashSet<_> = shrinking.map(|file| &file.package).collect();
    // Such tests are often of code in another language, as Groovy's are of Java.
    let deleted_sources = files.iter().filter(|file| file.is_deleted && file.role == Role::Production);
    let gone: FxHashSet<_> = deleted_sources.map(|file| (&file.package, Subject::of(&file.path).name)).collect();
    let tests = files.iter().filter(|file| file.role == Role::Test);
    let gained_lines: Multiset<&str> =
        tests.flat_map(|file| lines_only_in(&file.new.text, &file.old.text)).map(str::trim).collect();
    let lost = deleted.into_iter().filter(|file| {
        let subject = Subject::of(&file.path).name;
        let has_moved = added.contains(&subject) || gained_lines.share_of(telling_lines(file)) >= MIN_MOVED_LINES;
        let goes_with_source = removed_code.has_subject_of(file) || gone.contains(&(&file.package, subject));
        holds_tests(file) && !has_moved && !goes_with_source
    });
    // Where code goes too, the tests may have been that code's.
    lost.map(|file| removed(file, shrinking.contains(&file.package))).collect()
}

/// The lines of a deleted file that have several words, other than its comments and imports.
fn telling_lines(file: &ChangedFile) -> impl Iterator<Item = &str> {
    let lines = file.code_lines(&file.old).map(str::trim);
    lines.filter(|line| words(line).count() > 1 && !line.starts_with("import "))
}

fn is_deleted_unread(file: &ChangedFile) -> bool {
    file.is_deleted && file.role == Role::Test && !file.is_parsed && file.unaudited.is_some()
}

/// Whether a file is named as a test or has lines that look like cases. Any other only supports tests.
fn holds_tests(file: &ChangedFile) -> bool {
    let name = file.path.file_name();
    let stem = name.rsplit_once('.').map_or(name, |(stem, _)| stem);
    languages::without_test_affixes(name) != stem || count_cases(&file.old.text, languages::patterns_of(name)) > 0
}

fn removed(file: &ChangedFile, is_doubtful: bool) -> WeakenedTest {
    let location = Location::file(&file.path);
    let test = WeakenedTest::new(Weakness::Removed, file.path.file_name(), file.path.to_string(), file, location);
    WeakenedTest { is_doubtful, item: WeakenedItem::File, ..test }
}
