//! The keys at the top of a language's data file, which say what a file is from its name.

use serde::Deserialize;

use crate::text::names::fits;

/// In the lists of names, a `*` at either end stands for anything.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct FileNames {
    /// Another language, whose tables and collected files this one has too.
    pub extends: Option<String>,
    /// Another language, whose functions this one calls and whose tests call this one's.
    pub family: Option<String>,
    pub extensions: Vec<String>,
    /// Files that make their folder a package. Built into `paths.manifests`.
    pub manifests: Vec<String>,
    /// Other files that lie at the root of a project.
    pub project_files: Vec<String>,
    /// A file that makes its folder a module that other code imports.
    pub package_file: Option<String>,
    /// Files that are tests in any folder. Built into `paths.test_names`.
    pub test_names: Vec<String>,
    /// Files that are neither tests nor production code. Built into `paths.other_names`.
    pub other_names: Vec<String>,
    /// The same, but only outside the source folders. Built into `paths.build_scripts`.
    pub build_scripts: Vec<String>,
    /// Folders, outside the source folders, in which this language's files are scripts for the project's own use.
    pub script_folders: Vec<String>,
    /// Folders at the root of a project in which this language's files are the project's own tools.
    pub tooling_folders: Vec<String>,
    /// Folders, at any depth, in which this language's files are other people's code, which needs no test.
    pub vendor_folders: Vec<String>,
    /// How a test file is named after its subject, beside the ways of all languages. `*` is the subject.
    pub named_after: Vec<String>,
    /// Files that are named for their folder, without their extension.
    pub folder_files: Vec<String>,
    /// The test files that every runner collects, without their extension. If there is no list, it is all of them.
    collected: Option<Vec<String>>,
    /// Exceptions to `collected`.
    not_collected: Vec<String>,
    /// How many projects collect the other files.
    others_collected: Collection,
    /// A source file that has one of these may hold tests beside its code.
    pub inline_test_marks: Vec<String>,
}

/// How many projects' runners look in a file, going by its name.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Collection {
    Always,
    /// It depends on the runner.
    #[default]
    Often,
    /// Only where the runner is set up for it.
    Seldom,
    Never,
}

impl FileNames {
    pub(super) fn collection(&self, file_name: &str) -> Collection {
        let Some(collected) = &self.collected else { return Collection::Always };
        let stem = file_name.rsplit_once('.').map_or(file_name, |(stem, _)| stem);
        let is_listed = collected.iter().any(|pattern| fits(pattern, stem));
        let is_exception = self.not_collected.iter().any(|pattern| fits(pattern, stem));
        if is_listed && !is_exception { Collection::Always } else { self.others_collected }
    }
}
