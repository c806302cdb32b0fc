//! The sets of files that experiments run on, each put together from the base and the head.

use std::path::{Path, PathBuf};

use itertools::Itertools;

use crate::git::export::{self, Snapshot, SnapshotEntry};
use crate::languages::Language;
use crate::model::error::Result;
use crate::model::path::{RepoPath, last_name};
use crate::model::role::Role;
use crate::policy::Policy;
use crate::read::code::graft;
use crate::read::code::pieces::FileTexts;
use crate::read::input::AuditInput;
use crate::runners::config::{TestConfiguration, test_configuration};
use crate::text;
use crate::text::names::fits;

/// The base's production code with the head's tests.
pub fn without_change(input: AuditInput, head: &Snapshot, base: &Snapshot) -> Result<Snapshot> {
    let mut files = head.clone();
    for (path, name) in differences(head, base) {
        // The installed dependencies are the head's, so its manifests stay. One that the change removes
        // still belongs to the code that went with it.
        let is_manifest = head.contains_key(path) && input.policy.paths.is_manifest(name.file_name());
        if is_manifest || serves_the_tests(input.policy, &name) {
            continue;
        }
        match with_inline_tests(input, &name, base.get(path), head.get(path))? {
            Some(entry) => files.insert(path.clone(), entry),
            None if is_root_of_new_package(&name, head, base) => {
                files.insert(path.clone(), SnapshotEntry::Text("".into()))
            }
            None => files.remove(path),
        };
    }
    Ok(without_clashes(files))
}

/// The files without the change, with the head's new functions added and gutted.
pub fn with_gutted_functions(
    without_change: &Snapshot,
    head: &Snapshot,
    base: &Snapshot,
    gutted: FileTexts,
) -> Snapshot {
    let mut files = without_change.clone();
    // New code may import a file that the range only moves.
    let removed = base.iter().filter(|(path, _)| !head.contains_key(*path)).map(|(_, entry)| entry).collect_vec();
    for (path, entry) in head.iter().filter(|(path, entry)| !base.contains_key(*path) && removed.contains(entry)) {
        files.insert(path.clone(), entry.clone());
    }
    with_texts(files, gutted)
}

/// Some files, with others added or put in their place.
pub fn with_texts(mut files: Snapshot, texts: FileTexts) -> Snapshot {
    for (path, text) in texts {
        files.insert(Path::new(&*path).components().collect(), SnapshotEntry::Text(text.into()));
    }
    without_clashes(files)
}

/// The head's production code with the base's tests and test configuration.
pub fn with_old_tests(input: AuditInput, head: &Snapshot, base: &Snapshot) -> Result<Snapshot> {
    let mut files = head.clone();
    for (path, name) in differences(head, base) {
        let entry = if is_test_config(input, &name) || is_test_code(input.policy, &name) {
            base.get(path).cloned()
        } else {
            with_inline_tests(input, &name, head.get(path), base.get(path))?
        };
        match entry {
            Some(entry) => files.insert(path.clone(), entry),
            None => files.remove(path),
        };
    }
    Ok(without_clashes(files))
}

/// Whether a changed file says how tests run, and the head's code can do with the base's version of it.
pub fn is_test_config(input: AuditInput, path: &str) -> bool {
    match test_configuration(path) {
        Some(TestConfiguration::Whole) => true,
        // A manifest also says how to build the code. A compiler needs the head's, and a new package has no other.
        Some(TestConfiguration::Part) => {
            let is_edited = input.history.change(path).is_some_and(|it| it.before.is_some() && it.after.is_some());
            let mut compiled = Language::all().filter(|language| language.patterns().pieces.is_compiled);
            is_edited && !compiled.any(|language| is_project_file(language, last_name(path)))
        }
        None => false,
    }
}

fn is_project_file(language: Language, name: &str) -> bool {
    let files = language.files();
    files.manifests.iter().chain(&files.project_files).any(|pattern| fits(pattern, name))
}

/// The paths at which two sets of files differ.
pub fn differences<'a>(one: &'a Snapshot, other: &'a Snapshot) -> impl Iterator<Item = (&'a PathBuf, RepoPath)> {
    let paths = one.keys().merge(other.keys()).dedup().filter(|path| one.get(*path) != other.get(*path));
    paths.map(|path| (path, repo_path(path)))
}

/// The name that git has for a file of a side.
pub fn repo_path(path: &Path) -> RepoPath {
    RepoPath::from(&*path.iter().map(|step| step.to_string_lossy()).join("/"))
}

/// One side may keep files in a folder that the other has as a file.
fn without_clashes(mut files: Snapshot) -> Snapshot {
    let folders: Vec<PathBuf> = export::folders(&files).into_iter().map(Into::into).collect();
    for folder in folders {
        files.remove(&folder);
    }
    files
}

fn is_test_code(Policy { paths, prove, .. }: &Policy, path: &str) -> bool {
    paths.role(path) == Role::Test || paths.is_test_data(path) || prove.support.is_match(path)
}

fn serves_the_tests(policy: &Policy, path: &str) -> bool {
    let is_tooling = policy.prove.tooling.is_match(path) && policy.paths.role(path) != Role::Production;
    is_tooling || is_test_code(policy, path)
}

/// One version of a file. If it may hold both code and tests, it gets the tests of another version.
fn with_inline_tests(
    input: AuditInput,
    path: &str,
    code: Option<&SnapshotEntry>,
    tests: Option<&SnapshotEntry>,
) -> Result<Option<SnapshotEntry>> {
    let (Some(SnapshotEntry::File { content: code_blob, .. }), Some(SnapshotEntry::File { content: tests_blob, .. })) =
        (code, tests)
    else {
        return Ok(code.cloned());
    };
    let Some(language) = Language::of(path).filter(|language| language.has_inline_tests()) else {
        return Ok(code.cloned());
    };
    let code_text = input.repo.blob(*code_blob)?;
    let tests_text = input.repo.blob(*tests_blob)?;
    let grafted = graft(&text::decode(&code_text), &text::decode(&tests_text), language);
    Ok(grafted.map(|text| SnapshotEntry::Text(text.into())).or_else(|| code.cloned()))
}

/// Whether a file is one that a new package must have. Without it, the rest of the workspace would not build.
fn is_root_of_new_package(path: &str, head: &Snapshot, base: &Snapshot) -> bool {
    let Some(language) = Language::of(path) else { return false };
    let roots = language.patterns().modules.iter().flat_map(|modules| &modules.package_roots);
    let packages = roots.filter_map(|root| path.strip_suffix(root.as_str()));
    let mut manifests =
        packages.cartesian_product(&language.files().manifests).map(|(folder, name)| Path::new(folder).join(name));
    manifests.any(|manifest| head.contains_key(&manifest) && !base.contains_key(&manifest))
}
