//! Test files in a language that is not parsed. `prove.command` can still run them, each as one test.

use crate::model::role::Role;
use crate::policy::Policy;
use crate::read::code::changed::ChangedFile;
use crate::read::code::{ChangedTest, NewTest};

/// A pattern under `paths.tests` may take in files with these extensions, which no command can run.
const DATA_EXTENSIONS: [&str; 12] =
    ["json", "yaml", "yml", "toml", "xml", "csv", "txt", "md", "html", "snap", "golden", "out"];

pub fn find(files: &[ChangedFile], policy: &Policy) -> Vec<ChangedTest> {
    if policy.prove.command.is_none() {
        return Vec::new();
    }
    let changes_unparsed_code = files.iter().any(|file| file.role == Role::Production && file.language.is_none());
    let mut tests = Vec::new();
    for file in files.iter().filter(|file| file.role == Role::Test && file.language.is_none()) {
        // Perl's tests, for one, have another extension than its sources.
        let is_program = policy.paths.is_source(&file.path) || changes_unparsed_code && !is_data(&file.path);
        if is_program && !file.new.text.trim().is_empty() {
            tests.push(whole_file(file));
        }
    }
    tests
}

fn is_data(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| DATA_EXTENSIONS.contains(&extension.to_lowercase().as_str()))
}

/// An edit cannot be told from tidying, so only a new file is known to ask more.
fn whole_file(file: &ChangedFile) -> ChangedTest {
    let name = file.path.file_name().to_owned();
    let test = NewTest { path: file.path.clone(), line: 1, scope: Vec::new(), name, package: file.package.clone() };
    let mut changed = ChangedTest::through_shared_code(test);
    changed.is_new = file.is_added;
    changed.asks_more = file.is_added;
    changed
}
