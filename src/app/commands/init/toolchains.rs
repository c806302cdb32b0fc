//! The projects whose tests `--prove` can run, and the workflow steps that install what those tests need.

use std::collections::BTreeMap;
use std::path::Path;

use itertools::Itertools;
use serde::Deserialize;

use crate::model::error::Result;
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::Policy;
use crate::runners::file::fits;

#[derive(Deserialize)]
struct ToolchainList {
    toolchain: Vec<Toolchain>,
}

/// `toolchains.toml` describes the fields.
#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
struct Toolchain {
    kind: String,
    files: Vec<String>,
    tests: Vec<String>,
    #[serde(default)]
    inline_tests: bool,
    #[serde(default)]
    may_be_member: bool,
    uses: Option<String>,
    run: String,
}

pub struct ProvableProject {
    folder: String,
    toolchain: Toolchain,
}

/// The projects among a repository's files, with outer ones before those inside them.
pub fn find(files: &[&RepoPath], policy: &Policy) -> Result<Vec<ProvableProject>> {
    let ToolchainList { toolchain: toolchains } = toml::from_str(include_str!("toolchains.toml"))?;
    let mut names_by_folder = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        names_by_folder.entry(file.folder()).or_default().push(file.file_name());
    }
    let mut projects: Vec<ProvableProject> = Vec::new();
    for (folder, names) in names_by_folder {
        for toolchain in toolchains.iter().filter(|toolchain| toolchain.is_marked_by(&names)) {
            let is_installed = projects.iter().any(|outer| outer.installs_for(folder, toolchain));
            if !is_installed && toolchain.has_tests_in(folder, files, policy) {
                projects.push(ProvableProject { folder: folder.into(), toolchain: toolchain.clone() });
            }
        }
    }
    Ok(projects)
}

/// The families of tools that the projects use, each once.
pub fn kinds(projects: &[ProvableProject]) -> impl Iterator<Item = &str> {
    projects.iter().map(|project| project.toolchain.kind.as_str()).unique()
}

/// The workflow's steps, as YAML.
pub fn install_steps(projects: &[ProvableProject]) -> String {
    let mut steps = String::new();
    for action in projects.iter().filter_map(|project| project.toolchain.uses.as_ref()).unique() {
        steps += &format!("      - uses: {action}\n");
    }
    for ProvableProject { folder, toolchain } in projects {
        steps += &format!("      - name: Install what the {} tests need\n", toolchain.kind);
        if !folder.is_empty() {
            // A JSON string is a YAML string too.
            steps += &format!("        working-directory: {}\n", serde_json::Value::from(folder.as_str()));
        }
        steps += "        run: |\n";
        steps.extend(toolchain.run.lines().map(|line| format!("          {line}\n")));
    }
    steps
}

impl Toolchain {
    fn is_marked_by(&self, names: &[&str]) -> bool {
        let patterns: Vec<_> = self.files.iter().map(String::as_str).collect();
        names.iter().any(|name| fits(&patterns, name))
    }

    fn has_tests_in(&self, folder: &str, files: &[&RepoPath], policy: &Policy) -> bool {
        // GitHub would evaluate `${{` in a folder's name.
        if folder.contains("${{") {
            return false;
        }
        let wanted_role = if self.inline_tests { Role::Production } else { Role::Test };
        files.iter().filter(|file| Path::new(file.folder()).starts_with(folder)).any(|file| {
            let has_extension = self.tests.iter().any(|extension| file.rsplit('.').next() == Some(extension));
            has_extension && policy.paths.role(file) == wanted_role && !policy.paths.is_test_data(file)
        })
    }
}

impl ProvableProject {
    /// Whether its step also serves a project that `toolchain` would install in `folder`.
    fn installs_for(&self, folder: &str, toolchain: &Toolchain) -> bool {
        let is_inside = self.toolchain.kind == toolchain.kind && Path::new(folder).starts_with(&self.folder);
        is_inside && (folder == self.folder || toolchain.may_be_member)
    }
}
