//! Starts the scratch build with the dependencies that the user has built already.
//!
//! Sharing their build folder would not do: cargo names a workspace's artifacts alike in every
//! copy of it, so the base's would pass for theirs. It is only read, and only for packages that come
//! from a registry or from git.

use std::collections::{HashMap, HashSet};
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde::Deserialize;
use walkdir::WalkDir;

use super::borrow;
use crate::text::pattern;

/// The variables that say where cargo builds.
pub const BUILD_FOLDERS: [&str; 2] = ["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

/// Fills the build folder `to` with the dependencies that are built in `from`. `lock` is the text of `Cargo.lock`.
pub fn seed(lock: &str, from: &Path, to: &Path) -> io::Result<()> {
    let packages = dependencies(lock);
    if packages.is_empty() {
        return Ok(());
    }
    // A profile's folder is at the top, or under the name of a platform.
    let tops = names(from).map(PathBuf::from);
    let profiles = tops.flat_map(|top| [top.join("debug"), top]);
    let mut built = profiles.filter(|profile| profile.ends_with("debug") && from.join(profile).is_dir());
    built.try_for_each(|profile| seed_profile(&packages, &from.join(&profile), &to.join(&profile)))
}

/// The name of each fetched package, and whether one of the project's own packages has it too.
fn dependencies(lock: &str) -> HashMap<String, bool> {
    #[derive(Default, Deserialize)]
    struct CargoLock {
        package: Vec<LockedPackage>,
    }
    #[derive(Deserialize)]
    struct LockedPackage {
        name: String,
        source: Option<String>,
    }
    // Cargo itself will say what is wrong with it.
    let CargoLock { package: packages } = toml::from_str(lock).unwrap_or_default();
    let local: HashSet<_> =
        packages.iter().filter(|package| package.source.is_none()).map(|package| &package.name).collect();
    let fetched = packages.iter().filter(|package| package.source.is_some());
    fetched.map(|package| (package.name.clone(), local.contains(&package.name))).collect()
}

/// Whether a library was built from a fetched package, going by the first source that the compiler lists.
fn is_fetched(profile: &Path, package: &str, hash: &str) -> bool {
    let sources = fs::read_to_string(profile.join(format!("deps/{}-{hash}.d", package.replace('-', "_"))));
    let in_cargo_home = pattern!(r"\A.*?\.d: (\\ |\S)*[/\\](registry[/\\]src|git[/\\]checkouts)[/\\]");
    sources.is_ok_and(|sources| in_cargo_home.is_match(&sources))
}

/// Whether a unit of work builds a fetched package. It is named `package-hash`, and each of its artifacts holds the hash.
fn is_dependency(unit: &str, packages: &HashMap<String, bool>, profile: &Path) -> bool {
    let Some((package, hash)) = unit.rsplit_once('-') else { return false };
    packages.get(package).is_some_and(|has_namesake| !has_namesake || is_fetched(profile, package, hash))
}

fn seed_profile(packages: &HashMap<String, bool>, from: &Path, to: &Path) -> io::Result<()> {
    let mut units: Vec<_> = names(&from.join(".fingerprint")).collect();
    units.retain(|unit| is_dependency(unit, packages, from) && !to.join(".fingerprint").join(unit).exists());
    let hashes: HashSet<_> = units.iter().filter_map(|unit| hash(unit)).collect();
    fs::create_dir_all(to.join("deps"))?;
    let artifacts = names(&from.join("deps")).filter(|name| hash(name).is_some_and(|hash| hashes.contains(hash)));
    for name in artifacts.filter(|name| !name.ends_with(".d")) {
        lend(&from.join("deps").join(&name), &to.join("deps").join(&name))?;
    }
    let folders =
        units.par_iter().flat_map_iter(|unit| [".fingerprint", "build"].map(|kind| Path::new(kind).join(unit)));
    folders
        .filter(|folder| from.join(folder).is_dir())
        .try_for_each(|folder| copy_folder(&from.join(&folder), &to.join(&folder)))
}

/// The hash in the name of a unit or an artifact: `1f2e` in `libserde-1f2e.rlib`.
fn hash(name: &str) -> Option<&str> {
    Some(name.split('.').next()?.rsplit_once('-')?.1)
}

fn names(folder: &Path) -> impl Iterator<Item = String> + use<> {
    fs::read_dir(folder).into_iter().flatten().flatten().filter_map(|entry| entry.file_name().into_string().ok())
}

/// Links to a file that the compiler or the linker made. They replace a file and never write into it.
fn lend(from: &Path, to: &Path) -> io::Result<()> {
    if cfg!(unix) { borrow::link(from, to) } else { copy(from, to) }
}

/// Fingerprints and the output of build scripts are rewritten in place, so they are copied.
fn copy_folder(from: &Path, to: &Path) -> io::Result<()> {
    let is_build = from.parent().is_some_and(|parent| parent.ends_with("build"));
    for entry in WalkDir::new(from) {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy();
        let kind = entry.file_type();
        let to = to.join(entry.path().strip_prefix(from).map_err(io::Error::other)?);
        let is_script = name.replace('_', "-").starts_with("build-script-") && !name.ends_with(".d");
        if kind.is_dir() {
            fs::create_dir_all(to)?;
        } else if kind.is_symlink() {
            borrow::link(&fs::read_link(entry.path())?, &to)?;
        } else if is_build && entry.depth() == 1 && is_script {
            lend(entry.path(), &to)?;
        } else {
            copy(entry.path(), &to)?;
        }
    }
    Ok(())
}

/// Copies a file with its time, by which cargo judges freshness.
fn copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::copy(from, to)?;
    File::options().read(true).write(cfg!(windows)).open(to)?.set_modified(from.metadata()?.modified()?)
}
