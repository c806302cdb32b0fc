//! The folder in which tests run, and the environment that they get.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::{Duration, SystemTime};
use std::{env, fs, io};

use tempfile::TempDir;
use walkdir::WalkDir;

use super::watchdog::Watchdog;
use super::{borrow, cargo_cache, python};
use crate::git::export::{self, Snapshot};
use crate::model::error::{Context, Error, Result, refuse};
use crate::read::input::AuditInput;

/// The folder in which tests run. Every side is shown at one path, so a compiler's cache
/// serves each for all that it shares with the one before.
pub struct Scratch<'a> {
    pub input: AuditInput<'a>,
    /// The folder that stands for the repository's root.
    pub tree: PathBuf,
    pub head: &'a Snapshot,
    /// The side that is shown.
    pub files: Arc<Snapshot>,
    /// Whether any installed package may import a package of the workspace, even one that it does not declare.
    pub expects_undeclared_imports: bool,
    /// Whether such an import would, on the shown side, load the checkout's code.
    pub may_load_checkout: bool,
    variables: BTreeMap<OsString, OsString>,
    /// The time on each file of the first side that no test has written to.
    first_written: Option<SystemTime>,
    root: ScratchRoot,
    /// This field comes last, so that it is dropped once the folder is gone.
    pub watchdog: Watchdog,
}

impl<'a> Scratch<'a> {
    pub fn new(input: AuditInput<'a>, head: &'a Snapshot, base: &Snapshot) -> Result<Self> {
        let parent = dunce::canonicalize(env::temp_dir()).map_err(unusable)?;
        if input.repo.work_tree().is_some_and(|checkout| parent.starts_with(checkout)) {
            // Runners look for code in the folders above their own.
            return Err(unusable("it is inside the checkout"));
        }
        let root = ScratchRoot(TempDir::with_prefix_in("tdd-audit-", parent).map_err(unusable)?);
        let watchdog = Watchdog::start(root.0.path()).context("cannot start /bin/sh")?;
        let tree = root.0.path().join("repo");
        let mut scratch = Self {
            input,
            tree,
            head,
            files: Arc::new(head.clone()),
            expects_undeclared_imports: false,
            may_load_checkout: false,
            variables: BTreeMap::new(),
            first_written: None,
            root,
            watchdog,
        };
        fs::create_dir(scratch.own("tmp"))?;
        scratch.variables = scratch.environment(base)?;
        Ok(scratch)
    }

    /// Leaves exactly these files in the tree, and what is borrowed from the checkout.
    pub fn show(&mut self, files: &Arc<Snapshot>) -> Result<()> {
        let mut missing = Snapshot::clone(files);
        let now = SystemTime::now();
        let modified = match self.first_written {
            Some(first) => {
                self.clear(&mut missing, first).context("cannot clear the scratch folder")?;
                now
            }
            // In the past, so that any later write shows, and even, which every file system can hold.
            None => {
                let seconds = now.duration_since(SystemTime::UNIX_EPOCH)?.as_secs();
                *self.first_written.insert(SystemTime::UNIX_EPOCH + Duration::from_secs((seconds & !1) - 2))
            }
        };
        self.input.repo.export(&missing, &self.tree, modified)?;
        self.files = Arc::clone(files);
        borrow::dependencies(self).context("cannot link the checkout's dependencies into the scratch folder")
    }

    /// Removes all but the wanted files that are in place already, and takes those off the list.
    fn clear(&self, wanted: &mut Snapshot, first_written: SystemTime) -> io::Result<()> {
        let all = wanted.clone();
        let folders = export::folders(&all);
        let is_shared = |name: &Path| all.get(name).is_some_and(|file| self.files.get(name) == Some(file));
        let is_untouched = |name: &Path| {
            let modified = self.tree.join(name).symlink_metadata().and_then(|file| file.modified());
            is_shared(name) && modified.is_ok_and(|modified| modified == first_written)
        };
        let mut entries = WalkDir::new(&self.tree).min_depth(1).into_iter();
        while let Some(entry) = entries.next().transpose()? {
            let name = entry.path().strip_prefix(&self.tree).map_err(io::Error::other)?;
            if entry.file_type().is_dir() {
                let owner = if name.ends_with(python::BYTECODE) { name.parent().unwrap_or(name) } else { name };
                if !folders.contains(owner) {
                    entries.skip_current_dir();
                    remove_folder(entry.path())?;
                }
            } else if python::source_of_bytecode(name).is_some_and(|source| is_untouched(&source)) {
                continue;
            } else if is_untouched(name) {
                wanted.remove(name);
            } else {
                // Windows counts a link to a folder as a folder.
                fs::remove_file(entry.path()).or_else(|_| fs::remove_dir(entry.path()))?;
            }
        }
        Ok(())
    }

    /// A path beside the tree, for what is no part of the project.
    pub fn own(&self, name: &str) -> PathBuf {
        self.root.0.path().join(name)
    }

    pub fn checkout(&self) -> Option<&Path> {
        self.input.repo.work_tree()
    }

    /// The nearest folder, from this one up to the root, in which the shown side has one of `names`.
    pub fn nearest<'p>(&self, folder: &'p str, names: &[&str]) -> Option<&'p Path> {
        Path::new(folder)
            .ancestors()
            .find(|folder| names.iter().any(|name| self.files.contains_key(&folder.join(name))))
    }

    /// A file of the tree; empty if there is none.
    pub fn read(&self, path: impl AsRef<Path>) -> String {
        crate::text::decode(&fs::read(self.tree.join(path)).unwrap_or_default()).into_owned()
    }

    /// The place in the tree that stands for a place in the checkout.
    pub fn counterpart(&self, path: &Path) -> Option<PathBuf> {
        let checkout = self.checkout()?;
        let real = dunce::canonicalize(path).unwrap_or_else(|_| path.into());
        Some(self.tree.join(real.strip_prefix(checkout).ok()?))
    }

    /// A command with the scratch environment, to run in a folder of the tree.
    pub fn command(&self, program: impl AsRef<OsStr>, folder: impl AsRef<Path>) -> Command {
        let folder: PathBuf = self.tree.join(folder).components().collect();
        let mut command = Command::new(program);
        command.env_clear().envs(&self.variables).env("PWD", &folder).current_dir(folder);
        command
    }

    fn environment(&self, base: &Snapshot) -> Result<BTreeMap<OsString, OsString>> {
        let inherited = env::vars_os().filter(|(name, _)| !name.as_encoded_bytes().starts_with(b"GIT_"));
        let mut variables: BTreeMap<_, _> = inherited.collect();
        for (name, value) in &mut variables {
            if self.input.policy.prove.search_paths.iter().any(|listed| name.eq_ignore_ascii_case(listed)) {
                *value = env::join_paths(env::split_paths(value).map(|entry| self.redirect(entry)))?;
            }
        }
        variables.extend(["TMPDIR", "TEMP", "TMP"].map(|name| (name.into(), self.own("tmp").into())));
        variables.extend(cargo_cache::BUILD_FOLDERS.map(|name| (name.into(), self.own("target").into())));
        python::guard_imports(self, base, &mut variables)?;
        Ok(variables)
    }

    /// Points an entry of a search path at the tree, if it leads to the checkout's own code.
    fn redirect(&self, entry: PathBuf) -> PathBuf {
        if !entry.is_absolute() || entry.ancestors().any(python::is_environment) {
            return entry;
        }
        self.counterpart(&entry).unwrap_or(entry)
    }
}

fn unusable(why: impl Display) -> Error {
    let cause = format!("cannot make a scratch folder in {}: {why}", env::temp_dir().display());
    refuse(cause, "set TMPDIR to a folder outside the checkout that you can write to")
}

struct ScratchRoot(TempDir);

impl Drop for ScratchRoot {
    fn drop(&mut self) {
        let _ = remove_folder(self.0.path());
    }
}

/// Removes a folder even if it is read-only. Tests, and Go's module cache, leave folders that cannot be written to.
fn remove_folder(folder: &Path) -> io::Result<()> {
    fs::remove_dir_all(folder).or_else(|_| {
        #[cfg(unix)]
        for entry in WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_dir()) {
            fs::set_permissions(entry.path(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
        }
        fs::remove_dir_all(folder)
    })
}
