//! Gives installed packages a real place in the scratch folder, for those that look for the project's code from
//! their own. Node and PHP follow a symbolic link to the checkout, and would find the checkout's code there.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::{fs, io};

use serde_json::Value;
use walkdir::WalkDir;

use super::borrow;
use super::scratch::Scratch;

const DEPENDENCY_TABLES: [&str; 3] = ["dependencies", "peerDependencies", "optionalDependencies"];
/// Composer's own files, among them the autoloader.
const COMPOSER: &str = "composer";

pub fn is_composer_folder(folder: &Path) -> bool {
    folder.ends_with("vendor") && folder.join(COMPOSER).is_dir()
}

/// Whether installed packages import a package of the workspace.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WorkspaceImports {
    /// There is no workspace, or nothing else is installed.
    Impossible,
    /// None declares that it does, but a loader of plugins need not.
    Possible,
    Expected,
}

/// `folders` are the checkout's `node_modules` folders.
pub fn workspace_imports(scratch: &Scratch, folders: &[&Path]) -> WorkspaceImports {
    let mut members = HashSet::new();
    let mut installed = Vec::new();
    for (name, path) in folders.iter().flat_map(|folder| packages(folder)) {
        if path.is_symlink() && borrow::workspace_member(scratch, &path).is_some() {
            members.insert(name);
        } else {
            installed.push(path);
        }
    }
    if members.is_empty() || installed.is_empty() {
        WorkspaceImports::Impossible
    } else if scratch.expects_undeclared_imports || installed.iter().any(|package| depends_on_any(package, &members)) {
        WorkspaceImports::Expected
    } else {
        WorkspaceImports::Possible
    }
}

/// The name and the place of each package, those in pnpm's store too.
fn packages(node_modules: &Path) -> Vec<(String, PathBuf)> {
    let mut found = Vec::new();
    for (name, path) in entries(node_modules) {
        if name.starts_with('@') {
            found.extend(entries(&path).map(|(scoped, path)| (format!("{name}/{scoped}"), path)));
        } else if name == ".pnpm" {
            found.extend(entries(&path).flat_map(|(_, stored)| packages(&stored.join(borrow::NODE_MODULES))));
        } else if !name.starts_with('.') {
            found.push((name, path));
        }
    }
    found
}

fn entries(folder: &Path) -> impl Iterator<Item = (String, PathBuf)> + use<> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    entries.map(|entry| (entry.file_name().to_string_lossy().into_owned(), entry.path()))
}

fn depends_on_any(package: &Path, names: &HashSet<String>) -> bool {
    let manifest = fs::read(package.join("package.json")).unwrap_or_default();
    let manifest: Value = serde_json::from_slice(&manifest).unwrap_or_default();
    let tables = DEPENDENCY_TABLES.iter().filter_map(|table| manifest[table].as_object());
    tables.flat_map(serde_json::Map::keys).any(|name| names.contains(name))
}

/// Repeats a folder of installed packages, with a hard link for each file where the file system allows it.
pub fn repeat(scratch: &Scratch, from: &Path, to: &Path) -> io::Result<()> {
    let is_wanted =
        |entry: &walkdir::DirEntry| entry.depth() != 1 || !borrow::is_cache(&entry.file_name().to_string_lossy());
    for entry in WalkDir::new(from).into_iter().filter_entry(is_wanted) {
        let entry = entry?;
        let inside = entry.path().strip_prefix(from).map_err(io::Error::other)?;
        let place = to.join(inside);
        // The package manager rewrites its own records in place.
        let is_record = entry.depth() == 1 || entry.depth() == 2 && inside.starts_with(COMPOSER);
        if entry.depth() == 0 || entry.file_type().is_dir() {
            fs::create_dir_all(place)?;
        } else if entry.file_type().is_symlink() {
            let target = scratch.counterpart(entry.path()).or_else(|| dunce::canonicalize(entry.path()).ok());
            borrow::link_as(&target.unwrap_or_else(|| entry.path().into()), &place, entry.path().is_dir())?;
        } else if is_record || fs::hard_link(entry.path(), &place).is_err() {
            fs::copy(entry.path(), place)?;
        }
    }
    Ok(())
}
