//! Whether a path is a test, production code or neither. Every rule asks here.

mod built_in;
mod layout;

use std::sync::RwLock;

use schemars::JsonSchema;
use serde::Deserialize;

pub use self::built_in::ReplacedKeys;
use self::layout::Layout;
use crate::languages::Language;
use crate::model::role::Role;
use crate::text::globs::Globs;
use crate::text::names::NamePatterns;

/// The roles of paths.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PathOptions {
    /// Tests, beside the built-in ones.
    pub tests: Globs,
    /// Neither test nor production code, beside the built-in ones.
    pub ignore: Globs,
    /// The extensions of source code.
    pub source_extensions: NamePatterns,
    /// Folders, at any depth, whose source files are tests or support them.
    pub test_folders: NamePatterns,
    /// The same, but only outside `source_folders`.
    pub outer_test_folders: NamePatterns,
    /// The same, but only if the folder is no module or package of its own, as that of a test runner would be.
    pub likely_test_folders: NamePatterns,
    /// Names of test files.
    pub test_names: NamePatterns,
    /// The extensions of files that count as test data, wherever they lie, once a test names them.
    pub data_extensions: NamePatterns,
    /// Folders, at any depth, that hold what tests read.
    pub data_folders: NamePatterns,
    /// Folders, at any depth, of vendored and generated code.
    pub foreign_folders: NamePatterns,
    /// Names of vendored files, such as those of a test framework in one header.
    pub foreign_names: NamePatterns,
    /// Folders, outside `source_folders`, that hold no production code.
    pub outer_folders: NamePatterns,
    /// Folders of production code, below which `docs` or `spec` is an ordinary module.
    pub source_folders: NamePatterns,
    /// Names of source files that are neither test nor production code.
    pub other_names: NamePatterns,
    /// The same, but only outside `source_folders`.
    pub build_scripts: NamePatterns,
    /// Folders, at the root of a project, that hold its own tools or its website. A change there needs no test.
    pub tooling_folders: NamePatterns,
    /// The same for files.
    pub tooling_names: NamePatterns,
    /// Folders, outside `source_folders`, of applications that only show or try out the product.
    pub trial_folders: NamePatterns,
    /// Folders, at any depth, whose source files hold the product's messages in each language. They need no test.
    pub translation_folders: NamePatterns,
    /// The last folder of `src/main/java`, below which folders only spell a package's name.
    pub jvm_folders: NamePatterns,
    /// What stands for `test` in `src/test/java`.
    pub jvm_test_sets: NamePatterns,
    /// Files that make their folder a package.
    pub manifests: Vec<String>,
    /// What the repository's folders hold. Without it, names alone decide.
    #[serde(skip)]
    layout: RwLock<Option<Layout>>,
}

/// What a file's folders say about it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FolderArea {
    Open,
    Source,
    JvmMain,
    Outer,
    Tests,
    TestData,
    Foreign,
}

impl PathOptions {
    pub fn role(&self, path: &str) -> Role {
        let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
        if self.ignore.is_match(path) {
            return Role::Other;
        }
        if self.tests.is_match(path) {
            return Role::Test;
        }
        if !self.is_source(file) || self.foreign_names.is_match(file) {
            return Role::Other;
        }
        match self.area(folders) {
            FolderArea::Foreign | FolderArea::TestData => Role::Other,
            FolderArea::Tests => Role::Test,
            FolderArea::Open | FolderArea::Source | FolderArea::Outer if self.test_names.is_match(file) => Role::Test,
            FolderArea::Outer => Role::Other,
            FolderArea::Open if self.build_scripts.is_match(file) || is_in_script_folder(folders, file) => Role::Other,
            _ if self.other_names.is_match(file) => Role::Other,
            _ => Role::Production,
        }
    }

    /// A fixture, a snapshot or another file that is there for tests, and whose role is `Other`.
    pub fn is_test_data(&self, path: &str) -> bool {
        let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
        let serves_tests =
            matches!(self.area(folders), FolderArea::Tests | FolderArea::TestData) || self.test_names.is_match(file);
        serves_tests && !self.ignore.is_match(path) && self.role(path) == Role::Other
    }

    /// Whether a source file needs no test, as a release script, a test application or a translation does not.
    pub fn is_tooling(&self, path: &str) -> bool {
        let names: Vec<_> = path.split('/').collect();
        let Some((file, folders)) = names.split_last() else { return false };
        if folders.last().is_some_and(|folder| self.translation_folders.is_match(folder)) {
            return true;
        }
        let language = Language::of(file);
        let vendor_folders = language.map_or(&[][..], |language| &language.files().vendor_folders);
        if vendor_folders.iter().any(|vendored| folders.contains(&vendored.as_str())) {
            return true;
        }
        let own_folders = language.map_or(&[][..], |language| &language.files().tooling_folders);
        for (depth, folder) in folders.iter().enumerate() {
            if self.source_folders.is_match(folder) {
                // A solution keeps all its projects under `src`.
                let is_trial = folders.get(depth + 1).is_some_and(|name| self.trial_folders.is_match(name));
                return is_trial && self.is_project_root(&folders[..=depth + 1]);
            }
            let parents = &folders[..depth];
            let is_for_tools = self.tooling_folders.is_match(folder) || own_folders.iter().any(|own| own == folder);
            let has_tooling_name = self.trial_folders.is_match(folder) || is_for_tools && self.is_project_root(parents);
            if has_tooling_name && !self.is_module(parents, folder) {
                return true;
            }
        }
        self.tooling_names.is_match(file) && self.is_project_root(folders)
    }

    /// Whether a folder holds only tests, their data or other people's code.
    pub fn is_test_or_vendored(&self, folder: &str) -> bool {
        matches!(self.area(folder), FolderArea::Tests | FolderArea::TestData | FolderArea::Foreign)
    }

    /// Whether a file of this name makes its folder a package.
    pub fn is_manifest(&self, name: &str) -> bool {
        self.manifests.iter().any(|manifest| manifest == name)
    }

    /// Whether its extension is that of source code.
    pub fn is_source(&self, path: &str) -> bool {
        path.rsplit_once('.').is_some_and(|(_, extension)| self.source_extensions.is_match(extension))
    }

    fn has_outer_name(&self, folder: &str) -> bool {
        self.outer_folders.is_match(folder) || self.outer_test_folders.is_match(folder)
    }

    fn is_likely_test_folder(&self, path: &[&str]) -> bool {
        let Some((folder, parents)) = path.split_last() else { return false };
        self.likely_test_folders.is_match(folder)
            && !self.trial_folders.is_match(folder)
            && !self.is_module(parents, folder)
            && !self.is_declared_package(path)
    }

    fn area(&self, folders: &str) -> FolderArea {
        let folders: Vec<_> = folders.split('/').filter(|folder| !matches!(*folder, "" | ".")).collect();
        let mut area = FolderArea::Open;
        for (index, folder) in folders.iter().enumerate() {
            area = match (area, &folders[index..]) {
                (FolderArea::Open | FolderArea::Source, ["src", set, language, ..])
                    if self.jvm_folders.is_match(language) =>
                {
                    return match *set {
                        _ if self.jvm_test_sets.is_match(set) => FolderArea::Tests,
                        "jmh" | "generated" => FolderArea::Foreign,
                        _ => FolderArea::JvmMain,
                    };
                }
                _ if self.foreign_folders.is_match(folder) => return FolderArea::Foreign,
                _ if self.data_folders.is_match(folder) => return FolderArea::TestData,
                _ if self.test_folders.is_match(folder) => FolderArea::Tests,
                (FolderArea::Open | FolderArea::Source, _) if self.is_likely_test_folder(&folders[..=index]) => {
                    FolderArea::Tests
                }
                (FolderArea::Open, [module, inner, ..]) if is_test_module(module, inner) => FolderArea::Tests,
                (FolderArea::Open, _) if self.has_outer_name(folder) && self.is_module(&folders[..index], folder) => {
                    FolderArea::Source
                }
                (FolderArea::Open, _) if self.outer_test_folders.is_match(folder) => FolderArea::Tests,
                (FolderArea::Open, _) if self.outer_folders.is_match(folder) => FolderArea::Outer,
                (FolderArea::Open, _) if self.source_folders.is_match(folder) => FolderArea::Source,
                _ => area,
            };
        }
        area
    }
}

/// `testSlow/src`, as Mill lays out a second module of tests.
fn is_test_module(module: &str, inner: &str) -> bool {
    let has_test_name = module.strip_prefix("test").is_some_and(|rest| rest.starts_with(char::is_uppercase));
    has_test_name && inner.split('-').next() == Some("src")
}

fn is_in_script_folder(folders: &str, file: &str) -> bool {
    let Some(language) = Language::of(file) else { return false };
    language.files().script_folders.iter().any(|scripts| folders.split('/').any(|folder| folder == scripts))
}
