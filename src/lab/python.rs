//! Keeps every Python process of a run from importing the checkout's code.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::{env, fs};

use serde_json::json;

use super::scratch::Scratch;
use crate::git::export::Snapshot;
use crate::model::error::Result;
use crate::text;

pub const MANIFESTS: [&str; 5] = ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini"];
/// Where a project keeps what it installs.
const IMPORT_ROOTS: [&str; 4] = ["src", "lib", "python", ""];

pub const BYTECODE: &str = "__pycache__";

/// The source of a bytecode file: `a/b.py` for `a/__pycache__/b.cpython-312.pyc`.
pub fn source_of_bytecode(path: &Path) -> Option<PathBuf> {
    let folder = path.parent().filter(|folder| folder.ends_with(BYTECODE))?;
    Some(folder.with_file_name(path.file_prefix()?).with_extension("py"))
}

pub fn is_environment(folder: &Path) -> bool {
    folder.join("pyvenv.cfg").is_file() || folder.join("conda-meta").is_dir()
}

/// The environment that Poetry or Pipenv keeps, outside the checkout, for the project in this folder or above it.
pub fn managed_environment(scratch: &Scratch, folder: &Path) -> Option<PathBuf> {
    let checkout = scratch.checkout()?;
    let (project, question) =
        folder.ancestors().find_map(|folder| Some((folder, manager_question(scratch, folder)?)))?;
    // The manager is slow to start, so it is asked once.
    let answer = scratch.own(&format!("environment-{}", text::digest([&*project.to_string_lossy()])));
    if !answer.exists() {
        let mut command = scratch.command(question[0], checkout.join(project));
        command.args(&question[1..]);
        let printed = scratch.run(question[0], command).map(|finished| finished.out).unwrap_or_default();
        fs::write(&answer, printed).ok()?;
    }
    let environment = PathBuf::from(fs::read_to_string(answer).ok()?.lines().last()?.trim());
    if environment.is_absolute() && is_environment(&environment) { Some(environment) } else { None }
}

/// The command that prints where a project's environment is, if a tool manages one for it.
fn manager_question(scratch: &Scratch, folder: &Path) -> Option<&'static [&'static str]> {
    let has = |name| scratch.head.contains_key(&folder.join(name));
    if has("poetry.lock") || scratch.read(folder.join("pyproject.toml")).contains("[tool.poetry") {
        Some(&["poetry", "env", "info", "--path"])
    } else if has("Pipfile") {
        Some(&["pipenv", "--venv"])
    } else {
        None
    }
}

/// Puts `sitecustomize.py`, which Python loads as it starts, first on the search path.
pub fn guard_imports(scratch: &Scratch, base: &Snapshot, variables: &mut BTreeMap<OsString, OsString>) -> Result<()> {
    let sources: Vec<_> = scratch.head.keys().filter(|path| path.extension().is_some_and(|it| it == "py")).collect();
    if sources.is_empty() {
        return Ok(());
    }
    let manifests = scratch.head.keys().filter(|path| MANIFESTS[..2].iter().any(|name| path.ends_with(name)));
    let roots: HashSet<_> =
        manifests.flat_map(|manifest| IMPORT_ROOTS.map(|root| manifest.with_file_name(root))).collect();
    let mut roots_by_module = BTreeMap::<_, BTreeSet<_>>::new();
    for module in sources.iter().copied().flat_map(|path| path.ancestors()) {
        if let Some((root, name)) = module.parent().filter(|root| roots.contains(*root)).zip(module.file_stem()) {
            roots_by_module.entry(name.to_string_lossy()).or_default().insert(in_tree(scratch, root));
        }
    }
    let added = sources.iter().copied().filter(|path| !base.contains_key(*path));
    let layout = json!({
        "checkout": scratch.checkout().map(Path::to_string_lossy),
        "tree": scratch.tree.to_string_lossy(),
        "roots": roots_by_module,
        "added": added.map(|path| in_tree(scratch, path)).collect::<Vec<_>>(),
    });

    let folder = scratch.own("python");
    fs::create_dir(&folder)?;
    // JSON's strings and lists are Python's too, and importing a JSON parser would slow every start.
    let guard = include_str!("sitecustomize.py").replace("LAYOUT = {}", &format!("null = None\nLAYOUT = {layout}"));
    fs::write(folder.join("sitecustomize.py"), guard)?;
    fs::write(folder.join("tdd_audit_pytest.py"), include_str!("drivers/pytest_plugin.py"))?;
    let inherited = variables.remove(&OsString::from("PYTHONPATH")).filter(|paths| !paths.is_empty());
    let paths = [folder].into_iter().chain(inherited.iter().flat_map(env::split_paths));
    variables.insert("PYTHONPATH".into(), env::join_paths(paths)?);
    Ok(())
}

/// The full path of a file in the scratch tree, as Python would spell it.
fn in_tree(scratch: &Scratch, path: &Path) -> String {
    scratch.tree.join(path).components().collect::<PathBuf>().display().to_string()
}
