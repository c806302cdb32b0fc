//! Which tests a command selects. `docs/test-runs.md` explains each case.

use itertools::Itertools;
use thin_vec::ThinVec;

use super::arguments::{has, has_extension};
use super::runners::Invocation;
use super::word::ShellWord;
use super::{PathLocation, ShellContext};
use crate::model::role::Role;
use crate::model::run_cases::ScopeCase;
use crate::model::run_scope::RunScope;
use crate::runners::file::{BareWords, RunnerFile, fits};
use crate::runners::flags::{FlagKind, flag_kind, flag_sources, is_excluding_flag, joined_flag};
use crate::runners::name_filters::NameFilter;
use crate::runners::selection::{FilterTarget, TestFilter, TestSelection};
use crate::text::{self, pattern};

/// One argument of a test command, with its value if it is a flag that takes one.
struct RunArgument<'a> {
    word: &'a ShellWord,
    /// The word without any value, or the flag that matters among those that it joins.
    name: &'a str,
    value: Option<&'a str>,
    flag: Option<FlagKind>,
    /// The argument before it is a long flag that the runner's file does not list.
    follows_unknown_flag: bool,
    runner: Option<&'static RunnerFile>,
    context: &'a ShellContext<'a>,
}

type ArgumentTest = fn(&RunArgument) -> bool;

/// The first row whose test holds says how an argument narrows the run. `None` means that it does not.
const CASES: &[(Option<ScopeCase>, ArgumentTest)] = &[
    (Some(ScopeCase::NameFlag), |argument| argument.flag == Some(FlagKind::ByName)),
    (Some(ScopeCase::PackageFlag), |argument| argument.flag == Some(FlagKind::ByPackage)),
    (Some(ScopeCase::TargetFlag), |argument| argument.flag == Some(FlagKind::ByTarget)),
    (None, |argument| argument.word.starts_with('-')),
    (Some(ScopeCase::NameGoal), |argument| argument.runner.is_some_and(|it| fits(it.goals.by_name, argument.word))),
    (Some(ScopeCase::Setting), |argument| argument.word.contains('=')),
    (None, |argument| argument.bare_words() == BareWords::Ignored),
    (None, |argument| argument.word == "run" || argument.word.starts_with(|first: char| first.is_ascii_digit())),
    (Some(ScopeCase::TestInFile), |argument| !argument.path_and_test().1.is_empty() && argument.is_path()),
    (Some(ScopeCase::Path), |argument| argument.is_path()),
    (Some(ScopeCase::UnknownFlagValue), |argument| {
        argument.follows_unknown_flag && argument.bare_words() != BareWords::Names
    }),
    (Some(ScopeCase::BareName), |_| true),
];

/// The tests that a command selects when it is typed in `folder`, and the case that narrows them most.
pub fn scope(invocation: &Invocation, folder: &ShellWord, context: &ShellContext) -> (RunScope, ScopeCase) {
    let folder = invocation.folder.as_ref().map_or_else(|| folder.clone(), |path| folder.resolve(path));
    let mut scope = RunScope::default();
    match context.locate(&folder) {
        PathLocation::Inside(path) if !path.is_empty() => scope.folder = Some(path),
        PathLocation::Outside => scope.outside = true,
        PathLocation::Inside(_) | PathLocation::Unknown => {}
    }
    let mut choices = invocation.choices.clone();
    let mut narrowest = if choices.is_empty() { ScopeCase::WholeSuite } else { ScopeCase::NamedTask };
    let mut names_own_folder = false;
    for argument in arguments(invocation, context) {
        if argument.excludes() {
            scope.excludes = true;
            choices.push(argument.word);
            choices.extend(argument.value);
        }
        let Some(case) = argument.case() else { continue };
        match case {
            ScopeCase::NameFlag | ScopeCase::PackageFlag => choices.extend(argument.value),
            ScopeCase::Path => {}
            _ => choices.push(argument.word),
        }
        if matches!(case, ScopeCase::Path | ScopeCase::TestInFile)
            && let PathLocation::Inside(path) = context.locate(&folder.resolve(&argument.path()))
        {
            names_own_folder |= *path == *scope.folder.as_deref().unwrap_or_default();
            scope.paths.push(path);
        }
        // `go test ./...` names a path, and still runs everything.
        if case != ScopeCase::Path || !names_own_folder {
            narrowest = narrowest.min(case);
        }
    }
    // From a parent folder, a run reaches into the repository by the paths that it names.
    if !scope.paths.is_empty() && context.roots.lie_below(&folder) {
        scope.outside = false;
    }
    scope.paths = if names_own_folder { ThinVec::new() } else { scope.paths.into_iter().sorted().dedup().collect() };
    scope.by_name = narrowest <= ScopeCase::BareName;
    scope.selection = if choices.is_empty() { None } else { Some(text::number(choices)) };
    (scope, narrowest)
}

/// The arguments with which a command picks tests by name.
pub fn name_filters<'a>(invocation: &Invocation<'a>, context: &'a ShellContext<'a>) -> Vec<NameFilter<'a>> {
    let is_exact = has(invocation.arguments, &["--exact"]);
    let mut filters = Vec::new();
    for argument in arguments(invocation, context) {
        let word = argument.word.as_str();
        match argument.case() {
            Some(ScopeCase::NameFlag) => filters.extend(argument.flag_filter()),
            Some(ScopeCase::BareName) if argument.bare_words() == BareWords::Names && !is_exact => {
                filters.push(NameFilter::Part(word));
            }
            Some(ScopeCase::BareName | ScopeCase::TestInFile) => filters.push(NameFilter::Qualified(word)),
            _ => {}
        }
    }
    filters
}

/// The filters of a command that is written in a file, where its words may be kept.
pub fn selection(invocation: &Invocation, folder: &str, context: &ShellContext) -> TestSelection {
    let runner = invocation.runner;
    let mut selection = TestSelection { runner, folder: folder.into(), ..TestSelection::default() };
    let is_inverted = runner.is_some_and(|it| has(invocation.arguments, it.config.inverting_flags));
    selection.may_be_empty = runner.is_some_and(|it| has(invocation.arguments, it.config.passes_when_empty));
    let mut may_be_value = false;
    for argument in arguments(invocation, context) {
        let word = argument.word;
        let value = argument.value.unwrap_or_default();
        if word.starts_unknown() || value.contains("${") {
            selection.is_vague |= !may_be_value && (word.starts_unknown() || !argument.flag_filters(false).is_empty());
        } else if word.starts_with('-') {
            selection.filters.extend(argument.flag_filters(is_inverted));
        } else if runner.is_some() {
            selection.filters.extend(argument.bare_filters(may_be_value));
        } else if !may_be_value {
            selection.filters.extend(argument.test_file().map(|path| TestFilter::path(path, false)));
        }
        may_be_value = word.starts_with('-') && word != "--" && argument.flag.is_none() && argument.value.is_none();
    }
    // Gradle's `:core:test`.
    let projects = invocation.choices.iter().filter_map(|goal| goal.strip_prefix(':')?.rsplit(':').nth(1));
    selection.filters.extend(projects.map(|name| TestFilter::including(FilterTarget::Package(name.into()))));
    selection
}

/// `fee_spec.rb:12` without its `:12`.
fn without_line(path: &str) -> &str {
    path.rsplit_once(':').filter(|(_, line)| line.parse::<usize>().is_ok()).map_or(path, |(file, _)| file)
}

/// Joins each flag to its value.
fn arguments<'a>(invocation: &Invocation<'a>, context: &'a ShellContext<'a>) -> Vec<RunArgument<'a>> {
    let runner = invocation.runner;
    let mut arguments = Vec::new();
    let mut words = invocation.arguments.iter().peekable();
    let mut follows_unknown_flag = false;
    while let Some(word) = words.next() {
        let (name, mut value) = name_and_value(word, runner);
        let flag = flag_kind(runner, name);
        if value.is_none() && matches!(flag, Some(FlagKind::ByName | FlagKind::ByPackage | FlagKind::Valued)) {
            value = words.next_if(|next| !next.starts_with('-')).map(ShellWord::as_str);
        }
        arguments.push(RunArgument { word, name, value, flag, follows_unknown_flag, runner, context });
        follows_unknown_flag = flag.is_none() && value.is_none() && word.starts_with('-') && word.len() > 2;
    }
    arguments
}

/// Splits `--filter=levy` or `-klevy`.
fn name_and_value<'a>(word: &'a str, runner: Option<&RunnerFile>) -> (&'a str, Option<&'a str>) {
    let (name, value) = word.split_once('=').map_or((word, None), |(name, value)| (name, Some(value)));
    if !word.starts_with('-') || flag_kind(runner, name).is_some() {
        return (name, value);
    }
    match runner.and_then(|runner| joined_flag(runner, word)) {
        Some((flag, "")) => (flag, None),
        Some((flag, value)) => (flag, Some(value)),
        None => (name, value),
    }
}

impl<'a> RunArgument<'a> {
    fn case(&self) -> Option<ScopeCase> {
        CASES.iter().find(|(_, holds)| holds(self)).and_then(|(case, _)| *case)
    }

    fn flag_filter(&self) -> Option<NameFilter<'a>> {
        let value = self.value?;
        let flag = self.name;
        if flag_sources(self.runner).any(|source| source.flags.by_pattern.contains(&flag)) {
            NameFilter::pattern(value)
        } else if flag_sources(self.runner).any(|source| source.flags.by_expression.contains(&flag)) {
            Some(NameFilter::Expression(value))
        } else {
            Some(NameFilter::Qualified(value))
        }
    }

    fn flag_filters(&self, is_inverted: bool) -> Vec<TestFilter> {
        let flag = self.name;
        let configs = flag_sources(self.runner).map(|source| &source.config).collect_vec();
        let mut targets = configs.iter().flat_map(|config| config.target_paths).filter_map(|it| it.split_once(" -> "));
        let target = targets.find(|(listed, _)| *listed == flag || *listed == self.word.as_str());
        let value = match (target, self.value) {
            (Some((_, "no tests")), _) => return vec![TestFilter::including(FilterTarget::NoTests)],
            (Some((_, "nothing")), _) => return TestFilter::names("^$", false, false),
            (Some((_, folder)), _) => return vec![TestFilter::including(FilterTarget::FilePattern(folder.into()))],
            // It picks what no ordinary run of a test file has, such as the examples in comments.
            (None, None) if self.flag == Some(FlagKind::ByTarget) => return TestFilter::names("^$", false, false),
            (None, None) => return Vec::new(),
            (None, Some(value)) => value,
        };
        let excludes = is_excluding_flag(self.runner, flag);
        if self.runner.is_none() && flag.len() <= 2 && flag != "-k" {
            return Vec::new();
        }
        if configs.iter().any(|config| config.path_flags.contains(&flag)) {
            let paths = if value.contains('{') { vec![value] } else { value.split(',').collect() };
            return paths.into_iter().map(|path| self.path_filter(path, excludes)).collect();
        }
        if excludes || self.flag == Some(FlagKind::ByName) {
            let are_tags = configs.iter().any(|config| config.tag_flags.contains(&flag));
            return TestFilter::names(value, excludes || is_inverted, are_tags);
        }
        Vec::new()
    }

    /// The filter for one path that this flag names. `!core` leaves out a module of Maven.
    fn path_filter(&self, path: &str, excludes: bool) -> TestFilter {
        if let Some(negated) = path.strip_prefix('!') {
            return TestFilter::path(negated.trim_start_matches(':'), true);
        }
        match self.flag {
            _ if excludes => TestFilter::path(path, true),
            Some(FlagKind::ByPackage) => TestFilter::including(FilterTarget::Package(path.trim_matches(':').into())),
            _ => TestFilter::including(FilterTarget::FilePattern(path.into())),
        }
    }

    /// The filters of a word that is no flag. If it may be a flag's value, only a plain path counts.
    fn bare_filters(&self, may_be_value: bool) -> Vec<TestFilter> {
        let word = self.word.replace("${?}", "*");
        match (self.case(), self.bare_words()) {
            (Some(ScopeCase::NameGoal), _) => {
                let names = word.split_whitespace().skip(1).take_while(|name| *name != "--");
                names.flat_map(|name| TestFilter::names(name, false, false)).collect()
            }
            (Some(ScopeCase::Path), BareWords::ImportPaths) if !word.ends_with("...") => {
                vec![TestFilter::including(FilterTarget::Folder(word))]
            }
            (Some(ScopeCase::Path | ScopeCase::TestInFile), BareWords::ImportPaths | BareWords::PathsOrNames) => {
                vec![TestFilter::path(without_line(word.trim_end_matches("...")), false)]
            }
            (Some(ScopeCase::BareName), BareWords::PathsOrNames) if !may_be_value => {
                vec![TestFilter::path(&word, false)]
            }
            (Some(ScopeCase::BareName | ScopeCase::Path | ScopeCase::TestInFile), BareWords::Names)
                if !may_be_value =>
            {
                TestFilter::names(&word, false, false)
            }
            _ => Vec::new(),
        }
    }

    /// The test file that an argument of a wrapper names, by itself or as in `TEST=test/fee_test.rb`.
    fn test_file(&self) -> Option<&'a str> {
        let is_path_variable = flag_sources(None).any(|source| source.config.path_variables.contains(&self.name));
        let path = if is_path_variable { self.value? } else { self.word.as_str() };
        let is_test = has_extension(path) && !path.contains('=') && self.context.policy.paths.role(path) == Role::Test;
        if is_test { Some(path) } else { None }
    }

    fn bare_words(&self) -> BareWords {
        self.runner.map_or(BareWords::PathsOrNames, |runner| runner.bare_words)
    }

    /// Whether it leaves tests out, as a flag for that purpose or as a negated name: `not slow`, `!Slow` or `~slow`.
    fn excludes(&self) -> bool {
        let flag = self.name;
        if flag.starts_with('-') && is_excluding_flag(self.runner, flag) {
            return true;
        }
        let negation = match flag {
            // Elsewhere `not` is a word of a title, as in `-t "does not round"`.
            "-k" | "-m" | "-E" => pattern!(r"(?-u)(?:^|[ (])not[ (]"),
            _ => pattern!(r"(?-u)(?:^|[?,&|(])!|![=~]|^[~-]|:-"),
        };
        self.flag == Some(FlagKind::ByName) && self.value.is_some_and(|names| negation.is_match(names))
    }

    /// Splits `tests/fee.py::test_rate` or `fee_spec.rb:12`. The colon of a Windows drive splits nothing.
    fn path_and_test(&self) -> (&'a str, &'a str) {
        self.word.split_once(':').filter(|(path, _)| path.len() > 1).unwrap_or((self.word, ""))
    }

    /// The file or folder that it names, without the `...` with which Go takes in subfolders.
    fn path(&self) -> ShellWord {
        self.word.with_text(self.path_and_test().0.trim_end_matches("..."))
    }

    /// Whether it names a file or folder of tests. A path is stored, so a flag's possible value must plainly be one.
    fn is_path(&self) -> bool {
        let (path, _) = self.path_and_test();
        if path.contains([' ', '|', '^', '$', '+']) {
            return false;
        }
        let roles = &self.context.policy.paths;
        let role = roles.role(path);
        if self.bare_words() == BareWords::ImportPaths && !path.starts_with(['.', '/']) && role != Role::Test {
            return false;
        }
        match role {
            Role::Test => true,
            // It picks the tests that are related to that file, wherever they are.
            Role::Production => false,
            Role::Other => {
                let is_relative = path == "." || path.starts_with("./") || path.starts_with(".\\");
                if is_relative || !self.follows_unknown_flag && path.contains('/') {
                    return true;
                }
                let is_module = path.contains('.') && !path.contains(['/', '\\']);
                let file_inside = format!("{}/a.py", path.trim_end_matches('/'));
                !is_module && !path.starts_with("test_") && roles.role(&file_inside) == Role::Test
            }
        }
    }
}
