//! One line of a task's `evidence`: its phase, and the files, command and exit code that it names.

use itertools::Itertools;

use crate::activity;
use crate::model::evidence::Phase;
use crate::model::evidence::task::ends_with_path;
use crate::model::role::Role;
use crate::model::run_scope::RunScope;
use crate::policy::Policy;
use crate::text::pattern;

/// How far into an entry a command is looked for. It keeps the time linear.
const REACH_BYTES: usize = 2000;

/// An entry with its text, which goes no further than the reader.
pub struct EvidenceLine {
    pub phase: Phase,
    pub exit_code: Option<i32>,
    /// The scope of the entry's test command, if it has one.
    pub scope: Option<RunScope>,
    /// The files that it names outside its command.
    pub files: Vec<String>,
    text: String,
}

impl EvidenceLine {
    /// Reads an entry. None if it is no step of the chain.
    pub fn read(description: &str, command: Option<&str>, exit_code: Option<i32>, policy: &Policy) -> Option<Self> {
        let marker = pattern!(r"^[^A-Za-z]*(?i-u)TDD[-_ ](RED|GREEN|REFACTOR)[\s*\]]*[:\]]").captures(description)?;
        let phase = match marker[1].to_ascii_lowercase().as_str() {
            "red" => Phase::Red,
            "green" => Phase::Green,
            _ => Phase::Refactor,
        };
        let body = &description[marker[0].len()..];
        let (prose, scope) = match command {
            Some(command) => (body, activity::test_scope(command, policy)),
            None => find_command(body, exit_code.is_some(), policy),
        };
        let text = format!("{body} {}", command.unwrap_or_default()).replace('\\', "/");
        Some(Self { phase, exit_code, scope, files: files(prose, policy), text })
    }

    pub fn is_run(&self) -> bool {
        self.exit_code.is_some() || self.scope.is_some()
    }

    /// Whether it selects the task's own tests.
    pub fn is_scoped(&self, test_scope: Option<&str>, tests: &[&str], policy: &Policy) -> bool {
        let named = self.scope.iter().flat_map(|scope| &scope.paths);
        // Go runs a package, never a file. A folder of nothing but tests is more than one task's.
        let selects = |(path, test): (&str, &str)| {
            let (folder, name) = test.rsplit_once('/').unwrap_or(("", test));
            let extension = name.rsplit('.').next().unwrap_or_default();
            let is_package = || policy.paths.role(&format!("{folder}/a.{extension}")) == Role::Production;
            ends_with_path(test, path) || ends_with_path(folder, path) && is_package()
        };
        test_scope.iter().chain(tests).any(|scope| self.names(scope))
            || self.scope.as_ref().is_some_and(|scope| scope.by_name)
            || named.map(|path| &**path).cartesian_product(tests.iter().copied()).any(selects)
    }

    /// Whether the entry has a scope as a whole word, so the scope `test` is not in `pytest`.
    fn names(&self, scope: &str) -> bool {
        let scope = scope.replace('\\', "/");
        let scope = scope.trim().trim_start_matches("./").trim_end_matches('/');
        let mut sides =
            self.text.match_indices(scope).map(|(at, _)| (&self.text[..at], &self.text[at + scope.len()..]));
        !scope.is_empty()
            && sides.any(|(before, after)| {
                !before.ends_with(char::is_alphanumeric) && !after.starts_with(char::is_alphanumeric)
            })
    }
}

/// The last one given, as in `(exit code 1)`, `exit_code=1` or `exited with 1`.
pub fn exit_code(text: &str) -> Option<i32> {
    let codes = pattern!(r"(?i-u)\bexit(?:ed)?(?: with)?[ _-]?(?:code|status)?[ :=]+(-?\d+)").captures_iter(text);
    codes.last()?[1].parse().ok()
}

/// The words before the entry's test command, and that command's scope.
fn find_command<'a>(body: &'a str, has_exit_code: bool, policy: &Policy) -> (&'a str, Option<RunScope>) {
    let reach = &body[..body.floor_char_boundary(REACH_BYTES)];
    let breaks = pattern!(r"(?i)`|[,;:] | \(|\)(?: |$)| (?:-|—|–|->|=>|→) |(?-u:\b)(?:ran|running|executed) |^ *run ");
    let mut start = 0;
    let ends = breaks.find_iter(reach).map(|found| found.range()).chain(Some(reach.len()..reach.len()));
    for end in ends {
        let piece = &reach[start..end.start];
        // With no exit code, only a command that stands alone makes the entry a run: not `written for vitest`.
        let later_words = piece.match_indices(' ').map(|(space, _)| space + 1).take(if has_exit_code { 12 } else { 0 });
        for offset in [0].into_iter().chain(later_words) {
            let command = without_verdict(&piece[offset..]);
            let scope =
                if has_exit_code || command.contains(' ') { activity::test_scope(command, policy) } else { None };
            if scope.is_some() {
                return (&body[..start + offset], scope);
            }
        }
        start = end.end;
    }
    (body, None)
}

/// In `npm test fails as expected`, the last three words are no filter.
fn without_verdict(command: &str) -> &str {
    let verdict =
        pattern!(r"(?i-u) (?:now |still |all )?(?:fail(?:s|ed|ing)?|pass(?:es|ed|ing)?|exit(?:ed|s)?|returned)(?: |$)");
    command[..verdict.find(command).map_or(command.len(), |found| found.start())].trim()
}

/// The words that are source files, or paths with an extension.
fn files(text: &str, policy: &Policy) -> Vec<String> {
    let words = text.split(|c: char| c.is_whitespace() || "`'\",;".contains(c));
    let paths = words.map(|word| word.trim_start_matches('(').trim_end_matches(['.', ')', ':']).replace('\\', "/"));
    let is_file = |path: &String| {
        let has_extension = path.rsplit_once('/').is_some_and(|(_, name)| name.contains('.'));
        has_extension || policy.paths.role(path) != Role::Other
    };
    paths.map(|path| without_position(&path).to_owned()).filter(is_file).collect()
}

/// A path without `:12` or `::test_total`, and with any drive letter.
pub fn without_position(path: &str) -> &str {
    let position = path.match_indices(':').map(|(at, _)| at).find(|&at| at > 1);
    &path[..position.unwrap_or(path.len())]
}
