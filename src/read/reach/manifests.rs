//! Whether one package of a workspace depends on another, going by their manifests.

use rustc_hash::FxHashSet;

use super::files::joined;
use super::index::TreeIndex;
use crate::languages::Language;
use crate::model::path::last_name;
use crate::read::code::syntax::spaced;

/// The words of some manifests, by which they may name other packages.
#[derive(Default)]
pub struct ManifestWords {
    whole: FxHashSet<String>,
    /// With no name to go by, `shop-core`, `../core` and `:core` all stand for the folder `core`.
    endings: FxHashSet<String>,
}

impl ManifestWords {
    pub(super) fn read<'a>(index: &TreeIndex, folders: impl IntoIterator<Item = &'a str>) -> Self {
        let mut words = Self::default();
        for (_, manifest) in folders.into_iter().flat_map(|folder| manifests(index, folder)) {
            for word in manifest.split(|character: char| !character.is_alphanumeric() && !"_-@/.".contains(character)) {
                words.whole.insert(word.strip_suffix(".workspace").unwrap_or(word).to_owned());
                let starts = word.match_indices(['-', '/', '.']).map(|(separator, _)| separator + 1);
                words.endings.extend(starts.chain([0]).map(|start| word[start..].to_owned()));
                // Gradle's `projects.shopCore` stands for the folder `shop-core`.
                if let Some((_, name)) = word.strip_prefix("projects").and_then(|path| path.rsplit_once('.')) {
                    words.endings.insert(spaced(name).replace(' ', "-"));
                }
            }
        }
        words
    }

    pub(super) fn name(&self, index: &TreeIndex, package: &str) -> bool {
        match declared_name(index, package) {
            Some(name) => self.whole.contains(&name),
            None => !package.is_empty() && self.endings.contains(last_name(package)),
        }
    }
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
