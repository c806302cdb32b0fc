//! Finds the files of a commit by what they are called and by what they seem to define.

use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::files::{FileId, FileTree, MAX_TEXT_SCANS, joined, without_extension};
use super::users_by_word::UsersByWord;
use crate::languages::{Language, Subject, VisibleFiles};
use crate::model::folders::folders_around;
use crate::model::path::last_name;
use crate::model::role::Role;
use crate::text::names::fits;

/// The most files whose text is searched for the definitions of one area.
const MAX_AREA_FILES: usize = 2000;
/// The most manifests of one language that are read for their packages' names.
const MAX_MANIFESTS: usize = 2000;
/// Files that call code, and are not read as code.
const TEMPLATE_EXTENSIONS: [&str; 21] = [
    "html", "erb", "haml", "slim", "eex", "heex", "twig", "jinja", "j2", "razor", "cshtml", "xaml", "tmpl", "gohtml",
    "mustache", "hbs", "ftl", "vm", "jsp", "liquid", "ejs",
];

pub struct TreeIndex {
    pub tree: FileTree,
    by_name: OnceLock<FxHashMap<String, Vec<FileId>>>,
    by_subject: OnceLock<FxHashMap<Subject, Vec<FileId>>>,
    packages: Memo<Language, FxHashMap<String, Vec<String>>>,
    aliases: Memo<(Language, String), Vec<PathAlias>>,
    family_files: Memo<(Language, String), Vec<FileId>>,
    areas: Memo<(Language, String), AreaNames>,
    users: Memo<Language, PossibleUsers>,
    users_by_word: Memo<Language, UsersByWord>,
    /// How often the users of a name have been asked for.
    user_searches: AtomicUsize,
    unparsed_texts: Memo<FileId, String>,
}

/// The files that may call the functions of a family of languages.
#[derive(Default)]
pub struct PossibleUsers {
    pub tests: Vec<FileId>,
    pub others: Vec<FileId>,
}

/// The names that the text of some files seems to define.
#[derive(Default)]
pub struct AreaNames {
    pub declared: FxHashMap<String, Vec<FileId>>,
    /// The types that get methods, and where.
    pub extended: FxHashMap<String, Vec<FileId>>,
}

/// Another name for a path. Both may hold a `*`.
pub struct PathAlias {
    pub name: String,
    pub target: String,
}

impl TreeIndex {
    pub fn new(tree: FileTree) -> Self {
        Self {
            tree,
            by_name: OnceLock::new(),
            by_subject: OnceLock::new(),
            packages: Memo::new(),
            aliases: Memo::new(),
            family_files: Memo::new(),
            areas: Memo::new(),
            users: Memo::new(),
            users_by_word: Memo::new(),
            user_searches: AtomicUsize::new(0),
            unparsed_texts: Memo::new(),
        }
    }

    /// The files of a family that are called `name`, whatever the case and the separators.
    /// A file that stands for its folder is called by the folder's name.
    pub fn files_called(&self, name: &str, language: Language) -> Vec<FileId> {
        let by_name = self.by_name.get_or_init(|| self.files_by_name());
        let files = by_name.get(&plain_name(name)).into_iter().flatten().copied();
        files.filter(|&file| self.is_own_code(file, language)).collect()
    }

    fn files_by_name(&self) -> FxHashMap<String, Vec<FileId>> {
        let mut by_name: FxHashMap<String, Vec<FileId>> = FxHashMap::default();
        for file in self.tree.under("") {
            if let Some(language) = Language::of(self.tree.path(file)) {
                let module = module_of(self.tree.path(file), language);
                by_name.entry(plain_name(last_name(module))).or_default().push(file);
            }
        }
        by_name
    }

    /// The source files, tests included, that have one subject.
    pub fn files_about(&self, subject: &Subject) -> &[FileId] {
        let by_subject = self.by_subject.get_or_init(|| {
            let sources =
                self.tree.under("").filter(|&file| self.tree.store.policy.paths.is_source(self.tree.path(file)));
            sources.into_group_map_by(|&file| Subject::of(self.tree.path(file))).into_iter().collect()
        });
        by_subject.get(subject).map_or(&[], Vec::as_slice)
    }

    /// The files that may use one of these names, and perhaps others.
    pub fn possible_users(&self, language: Language, names: &[&str]) -> Arc<PossibleUsers> {
        let family = language.family();
        let all = self.users.get(family, || self.list_users(family));
        // By then, the files would each have made a set of their words.
        if self.user_searches.fetch_add(1, Ordering::Relaxed) < MAX_TEXT_SCANS {
            return all;
        }
        let by_word = self.users_by_word.get(family, || UsersByWord::new(&self.tree, &all));
        by_word.that_may_have(names).map_or(all, Arc::new)
    }

    fn list_users(&self, family: Language) -> PossibleUsers {
        let paths = &self.tree.store.policy.paths;
        let mut users = PossibleUsers::default();
        for file in self.tree.under("") {
            let path = self.tree.path(file);
            let may_call = match Language::of(path) {
                Some(language) => language.family() == family,
                None => self.may_call_code(file),
            };
            if !may_call {
                continue;
            }
            match paths.role(path) {
                Role::Test => users.tests.push(file),
                Role::Production => users.others.push(file),
                Role::Other if paths.is_source(path) && paths.is_test_data(path) => users.tests.push(file),
                Role::Other if is_template(path) && !self.tree.is_foreign(file) => users.others.push(file),
                Role::Other => {}
            }
        }
        users
    }

    /// Whether a file that is not parsed is a template, or source code in another language.
    pub fn may_call_code(&self, file: FileId) -> bool {
        let path = self.tree.path(file);
        is_template(path) || self.tree.store.policy.paths.is_source(path)
    }

    pub fn unparsed_text(&self, file: FileId) -> Arc<String> {
        self.unparsed_texts.get(file, || self.tree.text(file))
    }

    fn is_own_code(&self, file: FileId, language: Language) -> bool {
        let family = Language::of(self.tree.path(file)).map(Language::family);
        family == Some(language.family()) && !self.tree.is_foreign(file)
    }

    /// The folder of the nearest manifest; empty for the repository's root.
    pub fn package_of<'p>(&self, path: &'p str) -> &'p str {
        let manifests = &self.tree.store.policy.paths.manifests;
        let has_manifest = |folder: &&str| manifests.iter().any(|name| self.tree.find(&joined(folder, name)).is_some());
        folders_around(path).find(has_manifest).unwrap_or_default()
    }

    /// The folders of the workspace's packages that are imported under a name.
    pub fn packages_named(&self, name: &str, language: Language) -> Vec<String> {
        let packages = self.packages.get(language.family(), || self.read_packages(language.family()));
        packages.get(&name.replace('-', "_")).cloned().unwrap_or_default()
    }

    fn read_packages(&self, family: Language) -> FxHashMap<String, Vec<String>> {
        let mut packages: FxHashMap<String, Vec<String>> = FxHashMap::default();
        let Some(pattern) = &family.patterns().reach.package_name else { return packages };
        let is_manifest = |file: &FileId| {
            let path = self.tree.path(*file);
            family.files().manifests.iter().any(|name| name == path.file_name())
                && !self.is_foreign_package(path.folder(), family)
        };
        for manifest in self.tree.under("").filter(is_manifest).take(MAX_MANIFESTS) {
            for name in pattern.captured(&self.tree.text(manifest)) {
                packages.entry(name.replace('-', "_")).or_default().push(self.tree.path(manifest).folder().into());
            }
        }
        packages
    }

    /// Whether a package is vendored or test data. One that holds test helpers is neither.
    fn is_foreign_package(&self, folder: &str, family: Language) -> bool {
        let paths = &self.tree.store.policy.paths;
        paths.is_test_or_vendored(folder) && !self.tree.under(folder).any(|file| self.is_own_code(file, family))
    }

    /// The aliases that the files directly in a folder set.
    pub fn aliases_in(&self, folder: &str, language: Language) -> Arc<Vec<PathAlias>> {
        self.aliases.get((language.family(), folder.into()), || self.read_aliases(folder, language))
    }

    fn read_aliases(&self, folder: &str, language: Language) -> Vec<PathAlias> {
        let patterns = &language.patterns().reach;
        let Some(pattern) = &patterns.alias else { return Vec::new() };
        let mut aliases = Vec::new();
        for file in self.tree.directly_in(folder) {
            if patterns.alias_files.iter().any(|name| fits(name, self.tree.path(file).file_name())) {
                for (name, target) in pattern.captured(&self.tree.text(file)).into_iter().tuples() {
                    aliases.push(PathAlias { name: name.into(), target: target.into() });
                }
            }
        }
        aliases
    }

    /// What is defined in the files that a file may use or extend without an import.
    pub fn names_around(&self, path: &str, language: Language) -> Arc<AreaNames> {
        let mut folders = folders_around(path);
        let folder = match language.patterns().reach.sees {
            VisibleFiles::Nothing => self.package_of(path),
            VisibleFiles::Folder => folders.next().unwrap_or_default(),
            // The widest folder around it that is not too large to search.
            VisibleFiles::Namespace | VisibleFiles::Everything => {
                let own = folders.next().unwrap_or_default();
                let small = folders.take_while(|folder| self.family_files(folder, language).len() <= MAX_AREA_FILES);
                small.last().unwrap_or(own)
            }
        };
        self.names_in(folder, language)
    }

    pub fn names_in(&self, folder: &str, language: Language) -> Arc<AreaNames> {
        self.areas.get((language.family(), folder.into()), || self.read_names(folder, language))
    }

    fn read_names(&self, folder: &str, language: Language) -> AreaNames {
        let mut names = AreaNames::default();
        for &file in self.family_files(folder, language).iter().take(MAX_AREA_FILES) {
            let Some(code) = self.tree.code(file) else { continue };
            for name in code.captured(&code.patterns().declarations).into_iter().unique() {
                names.declared.entry(name.into()).or_default().push(file);
            }
            for name in code.captured(&code.patterns().extenders).into_iter().unique() {
                names.extended.entry(name.into()).or_default().push(file);
            }
        }
        names
    }

    fn family_files(&self, folder: &str, language: Language) -> Arc<Vec<FileId>> {
        self.family_files.get((language.family(), folder.into()), || {
            let files = match language.patterns().reach.sees {
                VisibleFiles::Folder => self.tree.directly_in(folder),
                _ => self.tree.under(folder).collect(),
            };
            files.into_iter().filter(|&file| self.is_own_code(file, language)).collect()
        })
    }
}

/// The path by which a file is imported: its own without the extension, or that of the folder that it stands for.
pub fn module_of(path: &str, language: Language) -> &str {
    let stem = without_extension(path);
    if language.patterns().reach.entry_files.iter().any(|entry| entry == last_name(stem)) {
        return folders_around(path).next().unwrap_or_default();
    }
    stem
}

fn is_template(path: &str) -> bool {
    path.rsplit_once('.').is_some_and(|(_, extension)| TEMPLATE_EXTENSIONS.contains(&extension))
}

pub fn plain_name(name: &str) -> String {
    name.to_lowercase().replace(['-', '_'], "")
}

/// Values that are each worked out when first asked for.
struct Memo<K, V>(Mutex<FxHashMap<K, Arc<V>>>);

impl<K: Hash + Eq, V> Memo<K, V> {
    fn new() -> Self {
        Self(Mutex::default())
    }

    /// `work_out` must not ask the same memo.
    fn get(&self, key: K, work_out: impl FnOnce() -> V) -> Arc<V> {
        let mut known = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Arc::clone(known.entry(key).or_insert_with(|| Arc::new(work_out())))
    }
}
