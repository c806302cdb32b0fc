//! Whether a selection picks a file or a test.

use globset::{GlobBuilder, GlobMatcher};
use itertools::Itertools;
use regex::{Regex, RegexBuilder};

use super::existing_tests::{ExistingTest, ExistingTestFile};
use crate::activity::join;
use crate::model::path::{RepoPath, is_under, prefixes};
use crate::read::code::syntax::words;
use crate::runners::may_run;
use crate::runners::selection::{FilterTarget, TestFilter, TestSelection};

const MAX_PATTERN_BYTES: usize = 1 << 20;

/// A selection, with the files that each of its filters on paths fits.
pub struct AppliedSelection<'s> {
    pub selection: &'s TestSelection,
    filters: Vec<(&'s TestFilter, Vec<bool>)>,
    has_paths: bool,
}

/// The kinds of filter, of each of which a test must fit one.
#[derive(Clone, Copy, PartialEq, Eq)]
enum FilterKind {
    Place,
    Pattern,
    Package,
    Name,
}

fn kind_of(filter: &TestFilter) -> FilterKind {
    match filter.target {
        FilterTarget::Path { .. } | FilterTarget::Folder(_) => FilterKind::Place,
        FilterTarget::FilePattern(_) | FilterTarget::NoTests => FilterKind::Pattern,
        FilterTarget::Package(_) => FilterKind::Package,
        FilterTarget::Name(_) | FilterTarget::Tag(_) => FilterKind::Name,
    }
}

impl<'s> AppliedSelection<'s> {
    pub fn new(selection: &'s TestSelection, files: &[ExistingTestFile]) -> Self {
        let filters = selection.filters.iter().map(|filter| (filter, fitting_files(filter, selection, files)));
        let has_paths = selection.filters.iter().any(|it| !it.excludes && kind_of(it) == FilterKind::Place);
        Self { selection, filters: filters.collect(), has_paths }
    }

    /// Drops the filters that fit no file, since they were probably misread. A runner would refuse them.
    pub fn forgiving(mut self, files: &[ExistingTestFile]) -> Self {
        for kind in [FilterKind::Place, FilterKind::Pattern, FilterKind::Package] {
            if !self.selection.may_be_empty && self.is_misread(kind) {
                self.filters.retain(|(filter, _)| filter.excludes || kind_of(filter) != kind);
                self.has_paths &= kind != FilterKind::Place;
            }
        }
        // A build folder, or a checkout under another name.
        self.has_paths |= !files.iter().any(|file| is_under(&file.path, &self.selection.folder));
        self
    }

    fn is_misread(&self, kind: FilterKind) -> bool {
        let includes = self.filters.iter().filter(|(filter, _)| !filter.excludes && kind_of(filter) == kind);
        let mut fit = includes.clone().map(|(_, fits)| fits.contains(&true));
        // Go runs a folder with no tests without complaint, and Cargo its examples.
        let mut targets = includes.map(|(filter, _)| &filter.target);
        if targets.any(|target| matches!(target, FilterTarget::Folder(_) | FilterTarget::NoTests)) {
            return false;
        }
        if kind == FilterKind::Package { fit.any(|fits| !fits) } else { fit.all(|fits| !fits) }
    }

    /// Whether it may pick a test of a file, going by the path.
    pub fn may_pick(&self, index: usize, file: &ExistingTestFile) -> bool {
        let runner = self.selection.runner.and_then(|runner| runner.stored_name());
        runner.is_none_or(|runner| may_run(runner, &file.path))
            && (self.has_paths || is_under(&file.path, &self.selection.folder))
            && self.allows(|filter, fits| match &filter.target {
                FilterTarget::Name(_) | FilterTarget::Tag(_) => !filter.excludes,
                FilterTarget::Path { name: Some(_), .. } if filter.excludes => false,
                _ => fits[index],
            })
    }

    /// Whether it picks every test of a file that it may pick. The file's text can show that no name is left out.
    pub fn picks_whole(&self, index: usize, text: Option<&str>) -> bool {
        self.allows(|filter, fits| match &filter.target {
            FilterTarget::Name(words) | FilterTarget::Tag(words) if filter.excludes => {
                text.is_none_or(|text| words.iter().all(|word| text.contains(word)))
            }
            FilterTarget::Name(words) | FilterTarget::Tag(words) => words.is_empty(),
            FilterTarget::Path { name: Some(_), .. } => filter.excludes && fits[index],
            _ => fits[index],
        })
    }

    pub fn picks(&self, index: usize, test: &ExistingTest) -> bool {
        self.allows(|filter, fits| match &filter.target {
            FilterTarget::Name(wanted) => wanted.iter().all(|word| test.description.contains(word)),
            FilterTarget::Tag(wanted) => {
                // A hook may tag the tests of a folder, so a path counts where it keeps a test running.
                let text = if filter.excludes { &test.tags } else { &test.description };
                wanted.iter().all(|tag| words(text).any(|word| word == tag))
            }
            FilterTarget::Path { name: Some(name), .. } => {
                fits[index] && words(&test.description).any(|word| word.eq_ignore_ascii_case(name))
            }
            _ => fits[index],
        })
    }

    /// Whether a thing fits no excluding filter, and an including filter of each kind that there is.
    fn allows(&self, fits: impl Fn(&TestFilter, &[bool]) -> bool) -> bool {
        let is_excluded = self.filters.iter().any(|(filter, files)| filter.excludes && fits(filter, files));
        let kinds = [FilterKind::Place, FilterKind::Pattern, FilterKind::Package, FilterKind::Name];
        !is_excluded
            && kinds.into_iter().all(|kind| {
                let mut includes = self.filters.iter().filter(|(it, _)| !it.excludes && kind_of(it) == kind).peekable();
                includes.peek().is_none() || includes.any(|(filter, files)| fits(filter, files))
            })
    }
}

/// For each file, whether a filter on paths fits it.
fn fitting_files(filter: &TestFilter, selection: &TestSelection, files: &[ExistingTestFile]) -> Vec<bool> {
    let each = |fits: &dyn Fn(&RepoPath) -> bool| files.iter().map(|file| fits(&file.path)).collect_vec();
    match &filter.target {
        FilterTarget::Name(_) | FilterTarget::Tag(_) => Vec::new(),
        FilterTarget::NoTests => vec![false; files.len()],
        FilterTarget::Folder(folder) => {
            let folder = join(&selection.folder, folder);
            each(&|path| path.folder() == folder || **path == folder)
        }
        FilterTarget::Package(name) => {
            let name = name.rsplit('/').next().unwrap_or_default();
            each(&|path| path.split('/').take_while(|part| *part != "src").any(|part| part == name))
        }
        FilterTarget::Path { path: text, .. } | FilterTarget::FilePattern(text) => {
            let text = text.trim_start_matches("<rootDir>/").replace("<rootDir>", ".");
            let anchored = join(&selection.folder, &text);
            let exact = each(&|path| is_under(path, &anchored));
            if exact.contains(&true) && kind_of(filter) == FilterKind::Place {
                return exact;
            }
            let takes_patterns = selection.runner.is_some_and(|runner| runner.config.takes_path_patterns);
            let pattern = LoosePath::new(&text, takes_patterns);
            // An extended glob, such as `?(x)`, is taken to leave nothing out.
            let is_unread = ["?(", "@(", "+(", "*(", "!(", "(?"].iter().any(|start| text.contains(start));
            each(&|path| {
                let relative = path.strip_prefix(selection.folder.as_str()).unwrap_or(path).trim_start_matches('/');
                is_under(path, &selection.folder) && if is_unread { !filter.excludes } else { pattern.fits(relative) }
            })
        }
    }
}

/// A pattern that may fit any folders of a path, in whichever syntax a runner has.
struct LoosePath {
    glob: Option<GlobMatcher>,
    regex: Option<Regex>,
    /// The path that it stands for, if it is the dotted name of a module or of a test in one.
    module: String,
}

impl LoosePath {
    fn new(text: &str, may_be_regex: bool) -> Self {
        let plain =
            text.trim_start_matches("./").trim_matches('/').trim_end_matches(".class").trim_end_matches(".java");
        let plain = if may_be_regex { plain.into() } else { plain.replace('\\', "/") };
        let glob = GlobBuilder::new(&format!("**/{}", plain.trim_start_matches("**/"))).build();
        // In `tests/_*`, the star follows no wildcard or class, so it is a glob's.
        let has_glob_star = text.match_indices('*').any(|(star, _)| !text[..star].ends_with(['.', ']', ')']));
        let regex = if may_be_regex && !has_glob_star {
            RegexBuilder::new(text).size_limit(MAX_PATTERN_BYTES).build().ok()
        } else {
            None
        };
        Self { glob: glob.ok().map(|glob| glob.compile_matcher()), regex, module: text.replace('.', "/") }
    }

    fn fits(&self, path: &str) -> bool {
        let stem = path.rsplit_once('.').map_or(path, |(stem, _)| stem);
        let mut candidates = prefixes(path).chain([stem]);
        is_under(&self.module, stem)
            || self.glob.as_ref().is_some_and(|glob| candidates.any(|candidate| glob.is_match(candidate)))
            || self.regex.as_ref().is_some_and(|regex| regex.is_match(path) || regex.is_match(&format!("/{path}")))
    }
}
