//! Lends the checkout's installed dependencies to the scratch folder, but never its own code.

use std::path::{Path, PathBuf};
use std::{fs, io};

use super::mirror::{self, WorkspaceImports};
use super::python;
use super::scratch::Scratch;
use crate::git::export::{self, SnapshotEntry};

pub const NODE_MODULES: &str = "node_modules";

pub fn dependencies(scratch: &mut Scratch) -> io::Result<()> {
    let borrowed = untracked(scratch, &scratch.input.policy.prove.borrow);
    let folders = borrowed.iter().map(|(from, _)| from.as_path());
    let node_modules: Vec<_> = folders.filter(|folder| folder.ends_with(NODE_MODULES)).collect();
    let imports = mirror::workspace_imports(scratch, &node_modules);
    let repeats_node_modules = imports == WorkspaceImports::Expected;
    scratch.may_load_checkout = imports == WorkspaceImports::Possible;
    for (from, to) in &borrowed {
        if !from.is_dir() {
            fs::copy(from, to)?;
        } else if mirror::is_composer_folder(from) || repeats_node_modules && from.ends_with(NODE_MODULES) {
            mirror::repeat(scratch, from, to)?;
        } else {
            link_contents(scratch, from, to)?;
        }
    }
    let submodules = scratch.files.iter().filter(|(_, entry)| **entry == SnapshotEntry::Submodule);
    for (path, _) in submodules {
        match scratch.checkout().map(|checkout| checkout.join(path)).filter(|from| from.is_dir()) {
            Some(from) => link_contents(scratch, &from, &scratch.tree.join(path)),
            None => fs::create_dir(scratch.tree.join(path)),
        }?;
    }
    Ok(())
}

/// Links the checkout's Python environments. This must follow `prove.setup`, since a tool that syncs an environment
/// would point the user's own at the scratch folder.
pub fn environments(scratch: &Scratch) -> io::Result<()> {
    let found = untracked(scratch, &scratch.input.policy.prove.environments);
    found.iter().filter(|(from, _)| python::is_environment(from)).try_for_each(|(from, to)| link(from, to))
}

/// What the checkout has under one of these names and the tree lacks, each with its place there.
fn untracked(scratch: &Scratch, names: &[String]) -> Vec<(PathBuf, PathBuf)> {
    let Some(checkout) = scratch.checkout() else { return Vec::new() };
    let paths =
        export::folders(&scratch.files).into_iter().flat_map(|folder| names.iter().map(|name| folder.join(name)));
    let untracked = paths.filter(|path| !scratch.head.contains_key(path) && checkout.join(path).exists());
    let places = untracked.map(|path| (checkout.join(&path), scratch.tree.join(&path)));
    places.filter(|(_, to)| to.symlink_metadata().is_err()).collect()
}

/// Fills a new folder with one link for each entry, so that `npm ci` and caches change the scratch folder alone.
fn link_contents(scratch: &Scratch, from: &Path, to: &Path) -> io::Result<()> {
    fs::create_dir(to)?;
    let is_node_modules = from.ends_with(NODE_MODULES);
    for entry in fs::read_dir(from)? {
        let entry = entry?;
        let name = entry.file_name();
        let kind = entry.file_type()?;
        let from = entry.path();
        let to = to.join(&name);
        let name = name.to_string_lossy();
        if name == ".git" || is_node_modules && is_cache(&name) {
            continue;
        }
        if kind.is_dir() && is_node_modules && (name.starts_with('@') || name == ".bin") {
            link_contents(scratch, &from, &to)?;
        } else if kind.is_symlink()
            && let Some(member) = workspace_member(scratch, &from)
        {
            link_as(&member, &to, from.is_dir())?;
        } else if kind.is_file() && is_node_modules {
            // The package manager's own records, which it rewrites in place.
            fs::copy(&from, &to)?;
        } else {
            link(&from, &to)?;
        }
    }
    Ok(())
}

pub fn is_cache(name: &str) -> bool {
    name == ".cache" || name == ".tmp" || name.starts_with(".vite")
}

/// Where a link to the project's own code must lead instead.
pub fn workspace_member(scratch: &Scratch, link: &Path) -> Option<PathBuf> {
    let member = scratch.counterpart(link)?;
    let is_installed = member.strip_prefix(&scratch.tree).ok()?.iter().any(|step| step == NODE_MODULES);
    if is_installed { None } else { Some(member) }
}

pub fn link(target: &Path, at: &Path) -> io::Result<()> {
    link_as(target, at, cfg!(windows) && target.is_dir())
}

#[cfg(unix)]
pub fn link_as(target: &Path, at: &Path, _is_folder: bool) -> io::Result<()> {
    std::os::unix::fs::symlink(target, at)
}

#[cfg(windows)]
pub fn link_as(target: &Path, at: &Path, is_folder: bool) -> io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    if is_folder { symlink_dir(target, at) } else { symlink_file(target, at) }
}
