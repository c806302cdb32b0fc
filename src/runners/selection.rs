//! The filters with which a command or a configuration file picks tests, or leaves them out.

use itertools::Itertools;

use super::file::RunnerFile;

/// Words of a filter's own syntax, which name no test.
const SYNTAX_WORDS: &[&str] =
    &["not", "fullyqualifiedname", "displayname", "classname", "category", "testcategory", "trait", "all", "true"];
/// The functions of nextest's filters, as in `test(rounds)`.
const SYNTAX_CALLS: &[&str] = &["test(", "binary(", "binary_id(", "package("];

/// The tests that a run is aimed at.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct TestSelection {
    /// None behind a wrapper whose runner is not known.
    pub runner: Option<&'static RunnerFile>,
    pub folder: String,
    pub filters: Vec<TestFilter>,
    /// Some arguments come from variables, and may be further filters.
    pub is_vague: bool,
    /// The runner is told to pass if it finds no tests.
    pub may_be_empty: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct TestFilter {
    pub excludes: bool,
    pub target: FilterTarget,
}

/// A test must fit one of the including filters of each kind, and no excluding filter.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FilterTarget {
    /// A file, a folder or a pattern. With a name, only the tests of that name in it.
    Path {
        path: String,
        name: Option<String>,
    },
    /// The files directly in a folder, as Go takes them. It is of the same kind as `Path`.
    Folder(String),
    /// A pattern for the paths of test files.
    FilePattern(String),
    /// What lies beside the tests, such as Cargo's examples. It is of the same kind as `FilePattern`.
    NoTests,
    Package(String),
    /// Words that a test's path, groups, name and tags hold between them.
    Name(Vec<String>),
    /// Words of a test's tags. It is of the same kind as `Name`.
    Tag(Vec<String>),
}

impl TestFilter {
    pub fn including(target: FilterTarget) -> Self {
        Self { excludes: false, target }
    }

    pub fn is_place(&self) -> bool {
        matches!(self.target, FilterTarget::Path { .. } | FilterTarget::Folder(_))
    }

    /// Whether a text holds the path or the words that it was made from.
    pub fn is_written_in(&self, text: &str) -> bool {
        match &self.target {
            FilterTarget::Name(words) | FilterTarget::Tag(words) => {
                words.iter().all(|word| text.to_lowercase().contains(word))
            }
            FilterTarget::Path { path, .. }
            | FilterTarget::Folder(path)
            | FilterTarget::FilePattern(path)
            | FilterTarget::Package(path) => text.contains(path),
            FilterTarget::NoTests => false,
        }
    }

    /// A filter for `tests/fees`, or for `tests/test_fee.py::test_rate`.
    pub fn path(text: &str, excludes: bool) -> Self {
        let (path, names) = text.split_once("::").unzip();
        let name = names.and_then(|names| names.split('[').next()?.rsplit("::").next()).map(String::from);
        Self { excludes, target: FilterTarget::Path { path: path.unwrap_or(text).into(), name } }
    }

    /// The filters of an expression in any runner's syntax: `not slow`, `!Fee,Tax`, `Category!=Slow`, `-Fee.*:Tax.*`.
    /// Terms that are joined by `and` are read as alternatives, so that it may pick too many tests, but not too few.
    pub fn names(expression: &str, excludes: bool, are_tags: bool) -> Vec<Self> {
        let mut filters = Vec::new();
        let mut negates_rest = false;
        let terms = expression.replace(" and ", "|").replace(" or ", "|").replace("::", ".").replace(":-", "|-");
        let terms = if terms.contains(".*:") || terms.starts_with('-') { terms.replace(':', "|") } else { terms };
        for term in terms.split(['|', ',', '&']).map(str::trim).filter(|term| !term.is_empty()) {
            let bare = term.trim_start_matches(['(', '^', ' ']);
            negates_rest |= bare.starts_with('-') || ["not (", "not(", "?!"].iter().any(|it| bare.starts_with(it));
            let is_negated = negates_rest || bare.starts_with("not ") || bare.starts_with('~') || bare.contains('!');
            let excludes = excludes != is_negated;
            let words = term_words(term);
            if excludes && words.is_empty() {
                continue;
            }
            let is_tag = are_tags || term.contains("Category");
            filters.push(Self {
                excludes,
                target: if is_tag { FilterTarget::Tag(words) } else { FilterTarget::Name(words) },
            });
        }
        // `slow or not slow` picks every test.
        let is_undone =
            |one: &Self| filters.iter().any(|other| other.target == one.target && other.excludes != one.excludes);
        if expression.contains(" or ") && filters.iter().all(is_undone) { Vec::new() } else { filters }
    }
}

/// The words that a test must hold to fit a term. With none, every test fits.
fn term_words(term: &str) -> Vec<String> {
    if term == "^$" {
        return vec![term.into()];
    }
    if term.contains('[') {
        return Vec::new();
    }
    let plain = SYNTAX_CALLS.iter().chain(&[r"\b"]).fold(term.to_lowercase(), |text, call| text.replace(call, " "));
    let plain = plain.strip_prefix("name").filter(|rest| rest.starts_with(['=', '~', '!'])).unwrap_or(&plain);
    let words = plain.split(|character: char| !character.is_alphanumeric() && character != '_');
    words.filter(|word| !word.is_empty() && !SYNTAX_WORDS.contains(word)).map(String::from).collect_vec()
}
