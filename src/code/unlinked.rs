//! Rust files that stay in the tree and lose their `mod` line. The compiler takes them for deleted.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use super::changed::{self, ChangedFile, Version};
use crate::error::Result;
use crate::history::Change;
use crate::input::Input;
use crate::path::RepoPath;

/// Files whose modules lie beside them.
const ROOTS: [&str; 3] = ["lib.rs", "main.rs", "mod.rs"];

/// The folder that holds a module's file, with its slash, and the module's name.
type Module = (String, String);

/// As if the range deleted them, by path.
pub fn find(input: Input, files: &[ChangedFile]) -> Result<Vec<ChangedFile>> {
    let Some(base) = input.history.base else { return Ok(Vec::new()) };
    let kept: FxHashSet<_> = files.iter().flat_map(|file| modules(file, &file.new)).collect();
    let mut lost: Vec<_> =
        files.iter().filter(|file| !file.is_deleted).flat_map(|file| modules(file, &file.old)).collect();
    let mut unlinked = BTreeMap::new();
    while let Some(module @ (folder, name)) = &lost.pop() {
        if kept.contains(module) {
            continue;
        }
        for path in [format!("{folder}{name}.rs"), format!("{folder}{name}/mod.rs")] {
            if unlinked.contains_key(&path) || input.repo.file(input.history.head(), &path)?.is_none() {
                continue;
            }
            let before = input.repo.file(base, &path)?;
            let change = Change { path: RepoPath::from(&*path), before, merged: Box::default(), after: None };
            if !is_built_otherwise(input, files, &unlinked, module)?
                && let Some(file) = changed::read_file(input, &change, input.policy.paths.role(&path))?
            {
                lost.extend(modules(&file, &file.old));
                unlinked.insert(path, file);
            }
        }
    }
    Ok(unlinked.into_values().collect())
}

fn modules<'a>(file: &'a ChangedFile, version: &'a Version) -> impl Iterator<Item = Module> {
    version.outline.modules.iter().map(|name| {
        let folder = match ROOTS.iter().find(|&&root| root == file.path.file_name()) {
            Some(root) => file.path.trim_end_matches(root).to_owned(),
            None => format!("{}/", file.path.trim_end_matches(".rs")),
        };
        (folder, name.clone())
    })
}

/// By its path, by a macro, by another crate of its package, or as a test target of its own.
fn is_built_otherwise(
    input: Input,
    files: &[ChangedFile],
    unlinked: &BTreeMap<String, ChangedFile>,
    (folder, name): &Module,
) -> Result<bool> {
    let at_head = |path: &str| input.repo.file(input.history.head(), path);
    let signs = [format!("{name}.rs\""), format!("{name}/mod.rs\""), "automod::".into()];
    let declaration = format!("mod {name};");
    for root in ROOTS.map(|root| format!("{folder}{root}")) {
        let drops_it = |file: &ChangedFile| *file.path == *root && file.old.outline.modules.contains(name);
        let text = changed::source_text(input, at_head(&root)?)?.unwrap_or_default();
        if text.contains(&declaration) && !files.iter().chain(unlinked.values()).any(drops_it) {
            return Ok(true);
        }
    }
    let manifest = folder.strip_suffix("tests/").map(|package| at_head(&format!("{package}Cargo.toml")));
    let is_target = manifest.transpose()?.flatten().is_some();
    // A macro's arguments are not parsed, so a line that moves into them looks lost.
    let is_in_macro = |file: &ChangedFile| {
        let is_declared = |line: &str| line.starts_with([' ', '\t']) && line.ends_with(&declaration);
        let count = |version: &Version| version.text.lines().filter(|line| is_declared(line)).count();
        count(&file.new) > count(&file.old)
    };
    let is_included = |file: &ChangedFile| signs.iter().any(|sign| file.new.text.contains(sign));
    Ok(is_target || files.iter().any(|file| is_included(file) || is_in_macro(file)))
}
