//! Deleted test files whose tests could not be read. Their paths and lines still show that tests are gone.

use rustc_hash::FxHashSet;

use super::functions::RemovedCode;
use super::tests::{WeakenedItem, WeakenedTest, Weakness};
use crate::activity::edit::count_cases;
use crate::languages::{self, Subject};
use crate::model::finding::Location;
use crate::model::role::Role;
use crate::read::code::changed::ChangedFile;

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
    let lost = deleted.into_iter().filter(|file| {
        holds_tests(file) && !removed_code.has_subject_of(file) && !added.contains(&Subject::of(&file.path).name)
    });
    // Where code goes too, the tests may have been that code's.
    lost.map(|file| removed(file, shrinking.contains(&file.package))).collect()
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
