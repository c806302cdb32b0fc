//! Finds the repository's file for each one that a report names.
//!
//! A name goes to the files with which it has the longest common suffix. All the names that have one such
//! suffix are settled together, so that thousands of files called `index.ts` cost no more than any others.

use std::cell::OnceCell;
use std::path::Path;

use itertools::Itertools;
use rustc_hash::{FxHashMap, FxHashSet};

use super::go_modules::GoModules;
use super::report::{CoverageReport, ReportedFile};
use crate::git::Repository;
use crate::model::error::Result;
use crate::model::folders::{folders_around, suffixes, under};
use crate::model::ids::BlobId;
use crate::model::path::{RepoPath, last_written_name};

/// The files of the head that have the name of some file in a report.
pub struct FileFinder<'a> {
    files: &'a [(RepoPath, BlobId)],
    /// The files that end with each suffix, sorted.
    by_suffix: FxHashMap<&'a str, Vec<&'a RepoPath>>,
    folders: OnceCell<FxHashSet<&'a str>>,
    work_tree: Option<&'a Path>,
    go_modules: GoModules<'a>,
}

/// How well a file fits a name in a report.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct PathFit {
    suffix_length: usize,
    is_whole_path: bool,
}

/// The names in one report that lead to the same files.
struct NamesOfOneFile<'a, 'r> {
    suffix: &'a str,
    candidates: Vec<&'a RepoPath>,
    listings: Vec<&'r ReportedFile>,
}

impl<'a> FileFinder<'a> {
    pub fn new<'r>(
        repo: &'a Repository,
        files: &'a [(RepoPath, BlobId)],
        reports: impl Iterator<Item = &'r CoverageReport>,
    ) -> Result<Self> {
        let names: FxHashSet<_> =
            reports.flat_map(|report| report.files.keys()).map(|name| last_written_name(name)).collect();
        let mut by_suffix: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for path in files.iter().map(|(path, _)| path).filter(|path| names.contains(path.file_name())).sorted() {
            for suffix in suffixes(path) {
                by_suffix.entry(suffix).or_default().push(path);
            }
        }
        let has_go = names.iter().any(|name| name.ends_with(".go"));
        let go_modules = if has_go { GoModules::read(repo, files)? } else { GoModules::default() };
        Ok(Self { files, by_suffix, folders: OnceCell::new(), work_tree: repo.work_tree(), go_modules })
    }

    /// What a report says of each file that it surely means. `saved_at` is the report's own path.
    pub fn assign<'r>(
        &self,
        report: &'r CoverageReport,
        saved_at: &Path,
    ) -> Vec<(&'a RepoPath, Vec<&'r ReportedFile>)> {
        let groups = self.namesakes(report, &self.place_in_work_tree(saved_at).unwrap_or_default());
        let mut votes: FxHashMap<&str, usize> = FxHashMap::default();
        for group in &groups {
            for candidate in &group.candidates {
                *votes.entry(root_of(candidate, group.suffix)).or_default() += group.listings.len();
            }
        }
        let mut claims = Vec::new();
        for group in groups {
            // A tie goes to the report's module, then to the folder under which most of the report fits.
            let best = group.candidates.iter().max_set_by_key(|candidate| {
                let root = root_of(candidate, group.suffix);
                (root.split('/').any(|folder| Some(folder) == report.module.as_deref()), votes[root])
            });
            if let [&file] = best[..] {
                let fit = PathFit {
                    suffix_length: group.suffix.len(),
                    is_whole_path: root_of(file, group.suffix).is_empty(),
                };
                claims.push((file, fit, group.listings));
            }
        }
        // Of several names that lead to one file, the closer fit wins. The others mean files that git does not have.
        claims.sort_by(|a, b| a.0.cmp(b.0).then(b.1.cmp(&a.1)));
        claims.into_iter().dedup_by(|a, b| a.0 == b.0).map(|(file, _, listings)| (file, listings)).collect()
    }

    /// The names of a report, grouped by the files that they may mean.
    fn namesakes<'r>(&self, report: &'r CoverageReport, saved_at: &str) -> Vec<NamesOfOneFile<'a, 'r>> {
        let source_folders = self.source_folders(report);
        let mut exact: FxHashMap<&RepoPath, Vec<&ReportedFile>> = FxHashMap::default();
        let mut by_suffix: FxHashMap<&str, Vec<&ReportedFile>> = FxHashMap::default();
        for (name, listing) in &report.files {
            let name = match &report.source_roots[..] {
                [root] if !is_absolute(name) => format!("{root}/{name}"),
                _ => name.clone(),
            };
            if let Some(file) = self.exact_file(&name) {
                exact.entry(file).or_default().push(listing);
            } else if let Some(suffix) = self.longest_suffix(&normalized(&name)) {
                by_suffix.entry(suffix).or_default().push(listing);
            }
        }
        let mut groups = Vec::new();
        for (suffix, listings) in by_suffix {
            match self.candidates(suffix, &source_folders, saved_at)[..] {
                [] => {}
                [file] if **file == *suffix => exact.entry(file).or_default().extend(listings),
                ref candidates => groups.push(NamesOfOneFile { suffix, candidates: candidates.to_vec(), listings }),
            }
        }
        for (file, listings) in exact {
            groups.push(NamesOfOneFile { suffix: file, candidates: vec![file], listings });
        }
        groups
    }

    /// The files with a suffix that a report may mean. There are none if several of its source roots hold one.
    fn candidates(&self, suffix: &str, source_folders: &FxHashSet<&str>, saved_at: &str) -> Vec<&'a RepoPath> {
        let files = &self.by_suffix[suffix];
        if source_folders.is_empty() {
            return nearest(files, suffix, saved_at).to_vec();
        }
        match files.iter().filter(|file| source_folders.contains(root_of(file, suffix))).at_most_one() {
            Ok(Some(file)) => vec![file],
            Ok(None) => nearest(files, suffix, saved_at).to_vec(),
            Err(_) => Vec::new(),
        }
    }

    /// The file that a name surely means: a path inside this checkout, or inside one of its Go modules.
    fn exact_file(&self, name: &str) -> Option<&'a RepoPath> {
        let path = self.relative_to_work_tree(Path::new(name)).or_else(|| self.go_modules.path_of(name))?;
        let files = self.by_suffix.get(path.as_str())?;
        find(files, &path).first().copied()
    }

    fn longest_suffix(&self, name: &str) -> Option<&'a str> {
        suffixes(name).find_map(|suffix| self.by_suffix.get_key_value(suffix)).map(|(suffix, _)| *suffix)
    }

    /// The repository's folders that a report's source roots stand for, if it has more than one.
    fn source_folders(&self, report: &CoverageReport) -> FxHashSet<&'a str> {
        if report.source_roots.len() < 2 {
            return FxHashSet::default();
        }
        let folders =
            self.folders.get_or_init(|| self.files.iter().flat_map(|(file, _)| folders_around(file)).collect());
        let mut found = FxHashSet::default();
        for root in &report.source_roots {
            let root = self.relative_to_work_tree(Path::new(root)).unwrap_or_else(|| normalized(root));
            found.insert(suffixes(&root).find_map(|suffix| folders.get(suffix)).copied().unwrap_or_default());
        }
        found
    }

    fn place_in_work_tree(&self, file: &Path) -> Option<String> {
        let inside = dunce::canonicalize(file).ok()?;
        let inside = inside.strip_prefix(dunce::canonicalize(self.work_tree?).ok()?).ok()?;
        Some(normalized(inside.to_str()?))
    }

    fn relative_to_work_tree(&self, path: &Path) -> Option<String> {
        Some(normalized(path.strip_prefix(self.work_tree?).ok()?.to_str()?))
    }
}

/// The folders of a file that come before a suffix of its path.
fn root_of<'a>(file: &'a str, suffix: &str) -> &'a str {
    file[..file.len() - suffix.len()].trim_end_matches('/')
}

/// The files, among some sorted ones, that lie nearest to the report, which a tool saves inside the package that it measured.
/// A file whose path from a folder around the report is just the suffix beats the others.
fn nearest<'f, 'a>(files: &'f [&'a RepoPath], suffix: &str, saved_at: &str) -> &'f [&'a RepoPath] {
    let exact =
        folders_around(saved_at).map(|folder| find(files, format!("{folder}/{suffix}").trim_start_matches('/')));
    let inside = folders_around(saved_at).map(|folder| under(files, folder, |file| file));
    exact.chain(inside).find(|found| !found.is_empty()).unwrap_or(files)
}

/// The one of some sorted files that has this path, or none.
fn find<'f, 'a>(files: &'f [&'a RepoPath], path: &str) -> &'f [&'a RepoPath] {
    match files.binary_search_by(|file| file[..].cmp(path)) {
        Ok(index) => &files[index..=index],
        Err(_) => &[],
    }
}

/// A reported name with forward slashes, and with no empty or `.` parts.
fn normalized(name: &str) -> String {
    name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).join("/")
}

fn is_absolute(name: &str) -> bool {
    typed_path::Utf8TypedPath::derive(name).is_absolute()
}
