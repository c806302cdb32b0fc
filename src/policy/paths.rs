//! Whether a path is a test, production code or neither. Every rule asks here.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::Display;

use super::Globs;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema, Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Role {
    Test,
    Production,
    /// Docs, configuration, data, generated and vendored files.
    Other,
}

/// The roles of paths.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Paths {
    /// Tests, beside the built-in ones.
    pub tests: Globs,
    /// Neither test nor production code, beside the built-in ones.
    pub ignore: Globs,
    /// The extensions of source code.
    pub source_extensions: Vec<String>,
    /// Folders, at any depth, whose source files are tests.
    pub test_folders: Vec<String>,
    /// Names of test files, without their extension.
    pub test_names: Globs,
    /// Folders, at any depth, that hold neither test nor production code.
    pub other_folders: Vec<String>,
    /// Names of source files that are neither, without their extension.
    pub other_names: Globs,
}

impl Paths {
    pub fn role(&self, path: &str) -> Role {
        let (folders, file) = path.rsplit_once('/').unwrap_or(("", path));
        let (name, extension) = file.rsplit_once('.').unwrap_or((file, ""));
        let listed = |names: &[String], name: &str| names.iter().any(|listed| listed.eq_ignore_ascii_case(name));
        let is_under = |names: &[String]| folders.split('/').any(|folder| listed(names, folder));
        if self.ignore.is_match(path) {
            Role::Other
        } else if self.tests.is_match(path) {
            Role::Test
        } else if !listed(&self.source_extensions, extension) || is_under(&self.other_folders) {
            Role::Other
        } else if is_under(&self.test_folders) || self.test_names.is_match(name) {
            Role::Test
        } else if self.other_names.is_match(name) {
            Role::Other
        } else {
            Role::Production
        }
    }
}
