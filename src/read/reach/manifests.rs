//! Whether one package of a workspace depends on another, going by their manifests.

use super::files::joined;
use super::index::TreeIndex;
use crate::languages::Language;
use crate::model::path::last_name;

/// Whether the manifest in one folder names the package in another.
pub fn depends_on(index: &TreeIndex, dependent: &str, package: &str) -> bool {
    let name = declared_name(index, package);
    for (_, manifest) in manifests(index, dependent) {
        let mut words = manifest.split(|character: char| !character.is_alphanumeric() && !"_-@/.".contains(character));
        let is_named = match &name {
            Some(name) => words.any(|word| word.strip_suffix(".workspace").unwrap_or(word) == name),
            // With no name to go by, `shop-core`, `../core` and `:core` all stand for the folder `core`.
            None => !package.is_empty() && words.any(|word| ends_with_part(word, last_name(package))),
        };
        if is_named {
            return true;
        }
    }
    false
}

fn ends_with_part(word: &str, part: &str) -> bool {
    word.strip_suffix(part).is_some_and(|before| before.is_empty() || before.ends_with(['-', '/', '.']))
}

fn declared_name(index: &TreeIndex, package: &str) -> Option<String> {
    for (file_name, manifest) in manifests(index, package) {
        for language in Language::all().filter(|language| language.files().manifests.contains(file_name)) {
            let names = language.patterns().reach.package_name.iter().flat_map(|pattern| pattern.captured(&manifest));
            if let Some(name) = names.into_iter().next() {
                return Some(name.into());
            }
        }
    }
    None
}

/// The name and the text of each manifest in a folder.
fn manifests<'a>(index: &'a TreeIndex, folder: &str) -> Vec<(&'a String, String)> {
    let mut found = Vec::new();
    for name in &index.tree.store.policy.paths.manifests {
        found.extend(index.tree.find(&joined(folder, name)).map(|file| (name, index.tree.text(file))));
    }
    found
}
