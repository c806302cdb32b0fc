//! `cargo test`, on the targets that can hold a test's file.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use itertools::Itertools;
use serde::Deserialize;

use super::{Driver, RunLimits, SuiteOutcomes, SuiteResult, cargo_features, file_of, in_tree};
use crate::git::export::SnapshotEntry;
use crate::lab::libtest::LibtestResults;
use crate::lab::outcome::{RunError, TestOutcome};
use crate::lab::scratch::Scratch;
use crate::lab::{borrow, cargo_cache};
use crate::model::path::RepoPath;
use crate::read::code::NewTest;
use crate::runners::file::RunnerFile;
use crate::text;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct CargoDriver {
    folder: PathBuf,
    build_folder: PathBuf,
    targets: Vec<CargoTarget>,
    /// The package's features that are off by default, and those of them that this driver switches on.
    optional_features: BTreeSet<String>,
    features: BTreeSet<String>,
}

#[derive(Deserialize)]
struct CargoWorkspace {
    packages: Vec<CargoPackage>,
    workspace_root: PathBuf,
    target_directory: PathBuf,
    build_directory: Option<PathBuf>,
}

#[derive(Deserialize)]
struct CargoPackage {
    manifest_path: PathBuf,
    features: BTreeMap<String, Vec<String>>,
    targets: Vec<CargoTarget>,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize)]
struct CargoTarget {
    name: String,
    kind: Vec<String>,
    src_path: PathBuf,
    #[serde(default, rename = "required-features")]
    features: Vec<String>,
}

/// Each package met so far, with all its targets, by its manifest. A manifest that cargo cannot read has no driver.
#[derive(Default)]
pub struct CargoPackages(HashMap<PathBuf, Option<CargoDriver>>);

impl CargoPackages {
    pub fn driver(
        &mut self,
        runner: &'static RunnerFile,
        scratch: &Scratch,
        file: &RepoPath,
    ) -> Result<Driver, RunError> {
        let folder = scratch.nearest(file.folder(), &["Cargo.toml"]).ok_or(RunError::NoRunner)?;
        let manifest = scratch.tree.join(folder).join("Cargo.toml");
        if !self.0.contains_key(&manifest)
            && let Some(workspace) = CargoWorkspace::read(scratch, folder)?
        {
            let build_folder = workspace.prepare_build_folder(scratch)?;
            for CargoPackage { manifest_path, features, targets } in workspace.packages {
                let folder = manifest_path.with_file_name("");
                let build_folder = build_folder.clone();
                let optional_features = cargo_features::optional(&features);
                let driver =
                    CargoDriver { folder, build_folder, targets, optional_features, features: BTreeSet::new() };
                self.0.insert(manifest_path, Some(driver));
            }
        }
        let Some(package) = self.0.entry(manifest).or_default() else {
            return Ok(Driver::Settled(TestOutcome::Unbuilt));
        };
        Ok(match holders(scratch, &package.targets, &in_tree(scratch, file)) {
            targets if targets.is_empty() => Driver::Settled(TestOutcome::Unreported),
            targets => Driver::Cargo(runner, CargoDriver { targets, ..package.clone() }),
        })
    }
}

/// Of the targets nearest to a file, the first that declares its module, or else all.
fn holders(scratch: &Scratch, targets: &[CargoTarget], file: &Path) -> Vec<CargoTarget> {
    let near = targets.iter().filter(|target| target.closeness(file).is_some());
    let nearest = near.max_set_by_key(|target| target.closeness(file));
    let declares = |target: &&&CargoTarget| {
        let module = target.module_of(file).into_iter().next();
        module.is_some_and(|module| scratch.read(&target.src_path).contains(&format!("mod {module};")))
    };
    nearest.iter().find(declares).map_or(&nearest[..], std::slice::from_ref).iter().copied().cloned().collect()
}

/// A file as the head has it; empty if the head does not.
fn text_at_head(scratch: &Scratch, file: &RepoPath) -> String {
    let Some(SnapshotEntry::File { content, .. }) = scratch.head.get(Path::new(&**file)) else { return String::new() };
    text::decode(&scratch.input.repo.blob(*content).unwrap_or_default()).into_owned()
}

impl CargoWorkspace {
    fn read(scratch: &Scratch, folder: &Path) -> Result<Option<Self>, RunError> {
        let mut command = scratch.command("cargo", folder);
        command.args(["metadata", "--no-deps", "--offline", "--format-version=1"]);
        // It builds nothing, and must say where the user's own builds go.
        for name in cargo_cache::BUILD_FOLDERS {
            match std::env::var_os(name) {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        Ok(serde_json::from_str(&scratch.run("cargo metadata", command)?.out).ok())
    }

    /// Gives a folder of its own that starts with what the user has built.
    fn prepare_build_folder(&self, scratch: &Scratch) -> Result<PathBuf, RunError> {
        let built = self.build_directory.as_ref().unwrap_or(&self.target_directory);
        let built = match (built.strip_prefix(&scratch.tree), scratch.checkout()) {
            (Ok(inside), Some(checkout)) => checkout.join(inside),
            _ => built.clone(),
        };
        // In one folder, the namesakes of two workspaces would pass for each other.
        let is_default = self.workspace_root == scratch.tree || scratch.input.policy.prove.command.is_some();
        let name = format!("target-{}", text::digest([&*self.workspace_root.to_string_lossy()]));
        let folder = scratch.own(if is_default { "target" } else { &name });
        fs::create_dir_all(&folder)?;
        cargo_cache::seed(&scratch.read(self.workspace_root.join("Cargo.lock")), &built, &folder)?;
        if self.workspace_root.starts_with(&scratch.tree) {
            // For the tests and scripts that look there for a binary. The name may be taken.
            let _ = borrow::link(&folder, &self.workspace_root.join("target"));
        }
        Ok(folder)
    }
}

impl CargoTarget {
    fn root(&self) -> &Path {
        self.src_path.parent().unwrap_or(&self.src_path)
    }

    /// How near its root is to a file that it could hold.
    fn closeness(&self, file: &Path) -> Option<usize> {
        if self.flags().is_none() || !file.starts_with(self.root()) {
            return None;
        }
        Some(if self.src_path == file { usize::MAX } else { self.root().iter().count() })
    }

    fn flags(&self) -> Option<String> {
        match self.kind.first()?.as_str() {
            "custom-build" => None,
            kind @ ("bin" | "test" | "example" | "bench") => Some(format!("--{kind}={}", self.name)),
            _ => Some("--lib".into()),
        }
    }

    /// The path of a file's module, unless a `#[path]` attribute gives it another.
    fn module_of(&self, file: &Path) -> Vec<String> {
        if file == self.src_path {
            return Vec::new();
        }
        let inside = file.strip_prefix(self.root()).unwrap_or(Path::new(""));
        inside
            .with_extension("")
            .iter()
            .map(|step| step.to_string_lossy().into_owned())
            .filter(|step| step != "mod")
            .collect()
    }
}

/// Compiles the workspace's own crates, and no dependency. An undone piece leaves code unused, which must not fail
/// the build under `deny(warnings)`. Nobody reads a backtrace, and debug information is slow to make and to link.
#[cfg(unix)]
const COMPILER_WRAPPER: &str = "#!/bin/sh\nexec \"$@\" --cap-lints=allow -Cdebuginfo=0 -Cstrip=debuginfo\n";

/// The arguments that make cargo use [`COMPILER_WRAPPER`]. Unlike a variable, they do not reach a cargo that a test starts.
#[cfg(unix)]
fn wrapper_arguments(scratch: &Scratch) -> std::io::Result<Vec<String>> {
    use std::os::unix::fs::PermissionsExt;
    let wrapper = scratch.own("rustc-wrapper");
    if !wrapper.exists() {
        fs::write(&wrapper, COMPILER_WRAPPER)?;
        fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755))?;
    }
    let path = toml::Value::from(wrapper.to_string_lossy().as_ref());
    Ok(vec![format!("--config=build.rustc-workspace-wrapper={path}")])
}

#[cfg(not(unix))]
fn wrapper_arguments(_: &Scratch) -> std::io::Result<Vec<String>> {
    Ok(Vec::new())
}

impl CargoDriver {
    /// With no target named, cargo runs all of a package's tests, and the examples in its documentation.
    pub fn for_whole_package(self) -> Self {
        Self { targets: Vec::new(), ..self }
    }

    /// Switches on the features without which a test is not compiled.
    pub fn with_features_of_test(self, scratch: &Scratch, test: &NewTest) -> Self {
        // The test's line is the head's, and the side that is shown may have it elsewhere.
        let texts = [text_at_head(scratch, &test.path), scratch.read(&*test.path)];
        let own = texts.iter().find_map(|text| cargo_features::of_function(text, &test.name, test.line));
        let mut features = own.unwrap_or_default();
        features.extend(cargo_features::of_modules(&texts[1], &test.scope));
        self.with_features(scratch, &test.path, features)
    }

    /// Switches on the features that gate any part of a file.
    pub fn with_features_of_file(self, scratch: &Scratch, file: &RepoPath) -> Self {
        self.with_features(scratch, file, cargo_features::anywhere_in(&text_at_head(scratch, file)))
    }

    /// Switches on these features, and those that gate the modules above a file.
    fn with_features(mut self, scratch: &Scratch, file: &RepoPath, mut features: Vec<String>) -> Self {
        for target in &self.targets {
            let modules = target.module_of(&in_tree(scratch, file));
            let mut parents = vec![target.src_path.clone()];
            for depth in 1..modules.len() {
                let parent = target.root().join(modules[..depth].join("/"));
                parents.extend([parent.with_extension("rs"), parent.join("mod.rs")]);
            }
            features
                .extend(parents.iter().flat_map(|parent| cargo_features::of_modules(&scratch.read(parent), &modules)));
        }
        self.features = features.into_iter().filter(|name| self.optional_features.contains(name)).collect();
        self
    }

    fn command(&self, runner: &RunnerFile, scratch: &Scratch, limits: RunLimits) -> Result<Command, RunError> {
        let required = self.targets.iter().flat_map(|target| &target.features);
        let features = required.chain(&self.features).map(|name| format!("--features={name}"));
        let mut command = scratch.command("cargo", &self.folder);
        command.args(wrapper_arguments(scratch)?).args(limits.arguments(runner));
        command.args(self.targets.iter().filter_map(CargoTarget::flags)).args(features);
        command.args(scratch.input.policy.prove.arguments.of(runner));
        command.env_remove("RUST_TEST_NOCAPTURE").env("RUST_BACKTRACE", "0");
        command.envs(cargo_cache::BUILD_FOLDERS.map(|name| (name, &self.build_folder)));
        Ok(command)
    }

    pub fn run_suite(
        &self,
        runner: &RunnerFile,
        scratch: &Scratch,
        limits: RunLimits,
    ) -> Result<SuiteResult, RunError> {
        let finished = limits.run(scratch, "cargo", self.command(runner, scratch, limits)?)?;
        let results = LibtestResults::read(&finished.out);
        if !results.has_started() && !finished.status.success() {
            return Ok(SuiteResult::unnamed(TestOutcome::Unbuilt));
        }
        Ok(SuiteResult::new(results.cases(), finished.status.success()))
    }

    pub fn run(&self, runner: &RunnerFile, scratch: &Scratch, tests: &[&NewTest], limits: RunLimits) -> SuiteOutcomes {
        let in_file = |test: &NewTest| test.scope.iter().chain([&test.name]).cloned().collect::<Vec<_>>();
        let mut command = self.command(runner, scratch, limits)?;
        command.args(["--", "--format=pretty", "--color=never"]);
        command.args(tests.iter().map(|test| in_file(test).join("::")).unique());
        let finished = limits.run(scratch, "cargo", command)?;
        let results = LibtestResults::read(&finished.out);
        if !results.has_started() && !finished.status.success() {
            return Ok(vec![TestOutcome::Unbuilt; tests.len()]);
        }
        let outcome = |test: &&NewTest| {
            let Some(target) = self.targets.first() else { return TestOutcome::Unreported };
            let is_another_file = |module: &[&str]| {
                let path = target.root().join(module.join("/"));
                module.is_empty() || path.with_extension("rs").is_file() || path.join("mod.rs").is_file()
            };
            results.outcome(&target.module_of(&file_of(scratch, test)), &in_file(test), is_another_file)
        };
        Ok(tests.iter().map(outcome).collect())
    }
}
