//! The files of one commit. Each is read, and then parsed, only when a search needs that.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::imports::{FileImports, path_names};
use crate::git::Repository;
use crate::languages::{Language, LazyPattern, ReachPatterns};
use crate::model::folders::under;
use crate::model::ids::{BlobId, CommitId};
use crate::model::path::RepoPath;
use crate::model::role::Role;
use crate::policy::Policy;
use crate::read::code::syntax::{CodeSymbol, FileSymbols, Outline, SourceFile, has_word, is_word, word_ids, words};
use crate::text;

/// A larger file is data or a bundle. A search can reach it, but does not go through it.
const MAX_FILE_BYTES: u64 = 1 << 20;

/// How much source text is kept from one audit for the next. What is parsed of it takes several times as much.
const KEPT_BYTES: usize = 8 << 20;

/// So many words are looked for in a text. For more, a set of its words is cheaper.
pub const MAX_TEXT_SCANS: usize = 64;

/// For so many words, only the items of a file that have the word are parsed. For more, the whole file is.
const MAX_EXCERPTS: usize = 4;

/// The role is part of it, since that depends on the rest of the commit.
type FileKey = (RepoPath, BlobId, Role);

/// A file's position among the sorted paths of its commit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(usize);

/// What was read of the files, shared by all commits that hold them.
pub struct FileStore {
    pub repo: Repository,
    pub policy: Arc<Policy>,
    read: Mutex<FxHashMap<FileKey, Arc<CodeFile>>>,
}

impl FileStore {
    pub fn new(repo: Repository, policy: Arc<Policy>) -> Self {
        Self { repo, policy, read: Mutex::default() }
    }

    /// Call this between two audits, so that memory does not grow with their number.
    pub fn forget_if_large(&self) {
        let mut read = self.files_read();
        if read.values().map(|file| file.text.len()).sum::<usize>() > KEPT_BYTES {
            read.clear();
        }
    }

    /// Empty if the file is too large or cannot be read. What is not read earns no credit.
    pub fn text(&self, blob: BlobId) -> String {
        if !self.repo.blob_size(blob).is_ok_and(|size| size <= MAX_FILE_BYTES) {
            return String::new();
        }
        text::decode_source(&self.repo.blob(blob).unwrap_or_default())
    }

    /// None if the file's language is not parsed.
    pub fn code(&self, path: &RepoPath, blob: BlobId) -> Option<Arc<CodeFile>> {
        let language = Language::of(path)?;
        let role = self.policy.paths.role(path);
        let key = (path.clone(), blob, role);
        if let Some(known) = self.files_read().get(&key) {
            return Some(Arc::clone(known));
        }
        // Other threads go on meanwhile.
        let file = Arc::new(CodeFile {
            path: path.clone(),
            language,
            is_test_file: role == Role::Test,
            text: self.text(blob),
            policy: Arc::clone(&self.policy),
            scans: AtomicUsize::new(0),
            words: OnceLock::new(),
            namespace: OnceLock::new(),
            imports: OnceLock::new(),
            symbols: OnceLock::new(),
            excerpts: Default::default(),
            outline: OnceLock::new(),
        });
        Some(Arc::clone(self.files_read().entry(key).or_insert(file)))
    }

    fn files_read(&self) -> MutexGuard<'_, FxHashMap<FileKey, Arc<CodeFile>>> {
        self.read.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub struct CodeFile {
    pub path: RepoPath,
    pub language: Language,
    pub is_test_file: bool,
    pub text: String,
    policy: Arc<Policy>,
    scans: AtomicUsize,
    words: OnceLock<FxHashSet<u64>>,
    namespace: OnceLock<Vec<String>>,
    imports: OnceLock<FileImports>,
    symbols: OnceLock<FileSymbols>,
    excerpts: [OnceLock<WordExcerpt>; MAX_EXCERPTS],
    outline: OnceLock<Outline>,
}

/// The symbols of the items that have a word.
struct WordExcerpt {
    word: String,
    /// None if it takes the whole file.
    symbols: Option<FileSymbols>,
}

impl CodeFile {
    pub fn patterns(&self) -> &'static ReachPatterns {
        &self.language.patterns().reach
    }

    fn source(&self) -> SourceFile<'_> {
        SourceFile {
            text: &self.text,
            name: self.path.file_name(),
            language: self.language,
            is_test_file: self.is_test_file,
            options: &self.policy.code,
        }
    }

    pub fn imports(&self) -> &FileImports {
        self.imports.get_or_init(|| FileImports::read(&self.text, self.patterns()))
    }

    pub fn namespace(&self) -> &[String] {
        self.namespace.get_or_init(|| {
            let declared = self.patterns().namespace.as_ref().and_then(|pattern| pattern.regex().captures(&self.text));
            declared.map(|groups| path_names(&groups[1])).unwrap_or_default()
        })
    }

    pub fn parsed(&self) -> &FileSymbols {
        self.symbols.get_or_init(|| FileSymbols::read(self.source(), &self.imports().statements))
    }

    pub fn outline(&self) -> &Outline {
        self.outline.get_or_init(|| self.source().outline())
    }

    pub fn symbols(&self) -> &[CodeSymbol] {
        &self.parsed().symbols
    }

    /// The symbols whose text has a name, and perhaps others. Those around them may lack some of their mentions.
    pub fn parsed_for(&self, name: &str) -> &FileSymbols {
        if self.symbols.get().is_some() || !is_word(name) {
            return self.parsed();
        }
        for slot in &self.excerpts {
            let excerpt = slot.get_or_init(|| WordExcerpt {
                word: name.into(),
                symbols: FileSymbols::with_word(self.source(), &self.imports().statements, name),
            });
            match &excerpt.symbols {
                Some(symbols) if excerpt.word == name => return symbols,
                Some(_) => {}
                None => break,
            }
        }
        self.parsed()
    }

    /// The symbols of the items that an earlier version lacks, and perhaps others.
    pub fn symbols_changed_since(&self, earlier: Option<&Self>) -> Vec<CodeSymbol> {
        let changed = earlier.and_then(|earlier| FileSymbols::changed_since(self.source(), &earlier.text));
        changed.map_or_else(|| self.symbols().to_vec(), |changed| changed.symbols)
    }

    /// A symbol that has been found before. If others lie inside it, it may lack some of its mentions.
    pub fn symbol(&self, position: usize) -> Option<&CodeSymbol> {
        let excerpts = self.excerpts.iter().filter_map(|slot| slot.get()?.symbols.as_ref());
        self.symbols.get().into_iter().chain(excerpts).find_map(|symbols| symbols.at(position))
    }

    /// A file that lacks the word is not parsed for it.
    pub fn symbols_named(&self, name: &str) -> Vec<&CodeSymbol> {
        if !self.has_words_of(name) {
            return Vec::new();
        }
        self.parsed_for(name).involving(&[name]).into_iter().filter(|symbol| symbol.name == name).collect()
    }

    pub fn words(&self) -> &FxHashSet<u64> {
        self.words.get_or_init(|| word_ids(&self.text).collect())
    }

    pub fn has_words_of(&self, name: &str) -> bool {
        if self.words.get().is_none() && self.scans.fetch_add(1, Ordering::Relaxed) < MAX_TEXT_SCANS {
            return words(name).all(|word| has_word(&self.text, word));
        }
        word_ids(name).all(|word| self.words().contains(&word))
    }

    /// Whether the text has a name, which may hold signs too, as `empty?` does.
    pub fn has_name(&self, name: &str) -> bool {
        self.has_words_of(name) && (is_word(name) || self.text.contains(name))
    }

    pub fn captured(&self, patterns: &[LazyPattern]) -> Vec<&str> {
        patterns.iter().flat_map(|pattern| pattern.captured(&self.text)).collect()
    }
}

/// The paths of one commit.
pub struct FileTree {
    pub store: Arc<FileStore>,
    /// Sorted by path.
    files: Vec<(RepoPath, BlobId)>,
    code: Vec<OnceLock<Option<Arc<CodeFile>>>>,
}

impl FileTree {
    /// A commit that cannot be listed has no files.
    pub fn list(store: Arc<FileStore>, commit: CommitId) -> Self {
        let mut files = store.repo.files(commit, "").unwrap_or_default();
        files.sort_by(|a, b| a.0.cmp(&b.0));
        let code = files.iter().map(|_| OnceLock::new()).collect();
        Self { store, files, code }
    }

    pub fn find(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|(other, _)| other[..].cmp(path)).ok().map(FileId)
    }

    pub fn path(&self, file: FileId) -> &RepoPath {
        &self.files[file.0].0
    }

    pub fn text(&self, file: FileId) -> String {
        self.store.text(self.files[file.0].1)
    }

    pub fn code(&self, file: FileId) -> Option<&CodeFile> {
        let (path, blob) = &self.files[file.0];
        self.code[file.0].get_or_init(|| self.store.code(path, *blob)).as_deref()
    }

    /// The files under a folder, at any depth.
    pub fn under(&self, folder: &str) -> impl Iterator<Item = FileId> + use<> {
        let found = under(&self.files, folder, |(path, _)| path);
        let start = found.first().and_then(|(path, _)| self.find(path)).map_or(0, |first| first.0);
        (start..start + found.len()).map(FileId)
    }

    pub fn directly_in(&self, folder: &str) -> Vec<FileId> {
        self.under(folder).filter(|&file| self.path(file).folder() == folder).collect()
    }

    pub fn has_folder(&self, folder: &str) -> bool {
        self.under(folder).next().is_some()
    }

    /// Whether a file is vendored, generated or test data.
    pub fn is_foreign(&self, file: FileId) -> bool {
        let paths = &self.store.policy.paths;
        let path = self.path(file);
        paths.is_test_or_vendored(path.folder()) && paths.role(path) != Role::Test
    }
}

/// Joins two parts of a path, resolving `.` and `..`.
pub fn joined(folder: &str, rest: &str) -> String {
    let mut parts = Vec::new();
    for part in folder.split('/').chain(rest.split('/')) {
        match part {
            "" | "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts.join("/")
}

/// A path without its file's extension.
pub fn without_extension(path: &str) -> &str {
    match path.rsplit_once('.') {
        Some((stem, extension)) if !extension.contains('/') => stem,
        _ => path,
    }
}

/// Keeps the items whose paths start most like `from` and then have most folder names in common with it.
pub fn nearest<T>(from: &str, items: Vec<T>, path_of: impl Fn(&T) -> String) -> Vec<T> {
    let own: FxHashSet<_> = from.split('/').collect();
    itertools::Itertools::max_set_by_key(items.into_iter(), |item| {
        let path = path_of(item);
        let shared_start = from.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
        (shared_start, path.split('/').filter(|part| own.contains(part)).count())
    })
}
