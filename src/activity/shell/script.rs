//! A command line as the programs that it calls, in order, each with its folder and its claim on the exit status.

use std::ops::Range;

use brush_parser::ast::{
    AndOr, AndOrList, AssignmentName, AssignmentValue, Command, CommandPrefixOrSuffixItem as Item, CompoundCommand,
    CompoundList, IoFileRedirectKind as Kind, IoFileRedirectTarget as Target, IoRedirect, Pipeline, SeparatorOperator,
    SimpleCommand,
};

use super::arguments::{has, operands, shell_option};
use super::call::{ProgramCall, Redirect, StatusMeaning, StatusUse};
use super::expand::WordExpander;
use super::launchers::launched;
use super::parse::parse;
use super::powershell::{self, PsStart};
use super::word::{ShellWord, joined};
use super::wsl;
use crate::activity::roots::join;
use crate::policy::sessions::SessionOptions;

/// Loops and long lists multiply a command's size, so each call is charged for the bytes that it may come to.
const BUDGET: usize = 8 << 20;
const LEAST_CHARGE: usize = 4096;
const LEAST_CALL_CHARGE: usize = 256;
const DEEPEST_SHELL: usize = 4;
pub const LONGEST_PIPELINE: usize = 64;
/// How many words of a filter are kept. They need only show which lines it drops.
const FILTER_WORDS: usize = 8;
/// How many exported variables are kept for later calls, and how long each may be.
const MOST_EXPORTS: usize = 16;
const LONGEST_EXPORT: usize = 256;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ShellDialect {
    Bash,
    PowerShell,
}

/// The calls of a command line that is typed in `folder`, unless it cannot be parsed. `root` is the repository's.
pub fn calls(
    command: &str,
    dialect: ShellDialect,
    folder: &str,
    root: &str,
    policy: &SessionOptions,
) -> Option<Vec<ProgramCall>> {
    let mut walker = ScriptWalker {
        policy,
        words: WordExpander::new(root),
        calls: Vec::new(),
        folder: ShellWord::literal(join("", folder)),
        previous_folder: ShellWord::unknown(),
        pushed_folders: Vec::new(),
        exported: Vec::new(),
        pipefail: false,
        depth: 0,
        budget: BUDGET,
    };
    let claim = StatusMeaning { success: true, failure: true };
    match dialect {
        ShellDialect::Bash => walker.script(command, claim)?,
        ShellDialect::PowerShell => walker.powershell(command, claim)?,
    }
    Some(walker.calls)
}

/// Each method gives `None` if the command cannot be read.
pub struct ScriptWalker<'a> {
    policy: &'a SessionOptions,
    pub words: WordExpander<'a>,
    pub calls: Vec<ProgramCall>,
    pub folder: ShellWord,
    /// Where `cd -` goes.
    previous_folder: ShellWord,
    /// Where `popd` goes.
    pushed_folders: Vec<ShellWord>,
    /// The `NAME=value` of each variable that was exported.
    exported: Vec<ShellWord>,
    pipefail: bool,
    depth: usize,
    budget: usize,
}

impl ScriptWalker<'_> {
    fn script(&mut self, command: &str, claim: StatusMeaning) -> Option<()> {
        self.enter_shell()?;
        let lists = parse(command)?.complete_commands;
        let whole = CompoundList(lists.into_iter().flat_map(|list| list.0).collect());
        self.subshell(&whole, claim)?;
        self.leave_shell();
        Some(())
    }

    pub fn enter_shell(&mut self) -> Option<()> {
        self.depth += 1;
        if self.depth > DEEPEST_SHELL { None } else { Some(()) }
    }

    pub fn leave_shell(&mut self) {
        self.depth -= 1;
    }

    /// Walks a list in a shell of its own, whose changes of folder, variables and options do not last.
    fn subshell(&mut self, list: &CompoundList, claim: StatusMeaning) -> Option<()> {
        let folder = self.folder.clone();
        let previous_folder = self.previous_folder.clone();
        let pushed_folders = std::mem::take(&mut self.pushed_folders);
        let exported = self.exported.clone();
        let pipefail = self.pipefail;
        self.list(list, claim)?;
        self.folder = folder;
        self.previous_folder = previous_folder;
        self.pushed_folders = pushed_folders;
        self.exported = exported;
        self.pipefail = pipefail;
        Some(())
    }

    fn list(&mut self, list: &CompoundList, claim: StatusMeaning) -> Option<()> {
        list.0.iter().enumerate().try_for_each(|(at, item)| {
            let decides = at + 1 == list.0.len() && matches!(item.1, SeparatorOperator::Sequence);
            let start = self.calls.len();
            self.chain(&item.0, if decides { claim } else { StatusMeaning::default() })?;
            if matches!(item.1, SeparatorOperator::Async) {
                self.use_status(start..self.calls.len(), &StatusUse::Background);
            }
            Some(())
        })
    }

    fn use_status(&mut self, calls: Range<usize>, status_use: &StatusUse) {
        self.calls[calls].iter_mut().for_each(|call| call.status_use = status_use.clone());
    }

    /// The calls from `start` on are one command to the shell around them, whose `set -e` sees their failure.
    fn fail_as_one(&mut self, start: usize) {
        self.calls[start..].iter_mut().for_each(|call| call.escapes_errexit = false);
    }

    /// Whether the calls from `start` on are the one program `name`.
    fn is_only(&self, start: usize, name: &str) -> bool {
        matches!(&self.calls[start..], [only] if only.program() == name && matches!(only.status_use, StatusUse::Ordinary))
    }

    fn chain(&mut self, chain: &AndOrList, claim: StatusMeaning) -> Option<()> {
        let has_or = chain.additional.iter().any(|link| matches!(link, AndOr::Or(_)));
        let claim = if has_or { StatusMeaning::default() } else { claim };
        let start = self.calls.len();
        self.pipeline(&chain.first, claim)?;
        let mut starts = vec![start];
        for link in &chain.additional {
            let (AndOr::And(pipeline) | AndOr::Or(pipeline)) = link;
            let start = self.calls.len();
            let is_and = matches!(link, AndOr::And(_));
            let is_dead = self.is_only(starts[0], if is_and { "false" } else { "true" });
            self.pipeline(pipeline, claim)?;
            for call in &mut self.calls[start..] {
                call.is_conditional |= is_and;
                call.is_dead |= is_dead;
            }
            if is_and {
                self.calls[starts[starts.len() - 1]..start].iter_mut().for_each(|call| call.escapes_errexit = true);
            } else {
                self.use_status(starts[0]..start, &StatusUse::RescuedBy(start..self.calls.len()));
            }
            starts.push(start);
        }
        self.share_failure(starts);
        Some(())
    }

    /// A chain's failure is one call's own only if no other link can fail. `starts` has each link's first call.
    pub fn share_failure(&mut self, mut starts: Vec<usize>) {
        starts.push(self.calls.len());
        let may_fail =
            starts.windows(2).filter(|link| !self.calls[link[0]..link[1]].iter().all(ProgramCall::is_quiet)).count();
        for call in &mut self.calls[starts[0]..] {
            call.claim.failure &= starts.len() == 2 || may_fail == 1 && !call.is_quiet();
        }
    }

    fn pipeline(&mut self, pipeline: &Pipeline, claim: StatusMeaning) -> Option<()> {
        let start = self.calls.len();
        for (at, command) in pipeline.seq.iter().enumerate() {
            if at >= LONGEST_PIPELINE {
                return None;
            }
            let decides = !pipeline.bang && (self.pipefail || at + 1 == pipeline.seq.len());
            let piped = self.calls[start..].last().and_then(ProgramCall::printed);
            let before = self.calls.len();
            self.command(command, if decides { claim } else { StatusMeaning::default() }, piped)?;
            self.pipe(start, before);
        }
        if pipeline.bang {
            self.use_status(start..self.calls.len(), &StatusUse::Inverted);
        }
        Some(())
    }

    /// Sends the output of the calls in `start..end` through the last call, if that comes after them.
    pub fn pipe(&mut self, start: usize, end: usize) {
        let (earlier, [.., filter]) = self.calls[start..].split_at_mut(end - start) else { return };
        for call in earlier {
            call.filters.push(filter.words.iter().take(FILTER_WORDS).cloned().collect());
            call.claim.failure &= matches!(filter.program(), "tee" | "tail" | "cat");
            call.send_through(filter);
        }
    }

    /// Gives the calls from `start` on the output and the variables of the block or shell that they run in.
    fn enclose(&mut self, start: usize, outer: &ProgramCall) {
        for call in &mut self.calls[start..] {
            call.send_through(outer);
            call.environment.extend(outer.environment.iter().filter(|it| is_short(it)).take(MOST_EXPORTS).cloned());
        }
    }

    fn command(&mut self, command: &Command, claim: StatusMeaning, piped: Option<ShellWord>) -> Option<()> {
        self.budget = self.budget.checked_sub(LEAST_CHARGE)?;
        match command {
            Command::Simple(simple) => self.simple(simple, claim, piped),
            Command::Compound(compound, redirects) => {
                let start = self.calls.len();
                self.compound(compound, claim)?;
                if let Some(redirects) = redirects {
                    let mut call = ProgramCall { folder: self.folder.clone(), ..ProgramCall::default() };
                    redirects.0.iter().for_each(|redirect| self.redirect(redirect, &mut call));
                    self.enclose(start, &call);
                    self.calls.push(call);
                }
                Some(())
            }
            Command::Function(function) => {
                let start = self.calls.len();
                self.compound(&function.body.0, StatusMeaning::default())?;
                self.fail_as_one(start);
                Some(())
            }
            Command::ExtendedTest(..) => {
                self.calls.push(ProgramCall { words: vec![ShellWord::literal("[[")], ..ProgramCall::default() });
                Some(())
            }
        }
    }

    /// Any branch may have been taken, so each is read.
    fn compound(&mut self, compound: &CompoundCommand, claim: StatusMeaning) -> Option<()> {
        let branches: Vec<&CompoundList> = match compound {
            CompoundCommand::BraceGroup(group) => return self.list(&group.list, claim),
            CompoundCommand::Subshell(subshell) => {
                let start = self.calls.len();
                self.subshell(&subshell.list, claim)?;
                self.fail_as_one(start);
                return Some(());
            }
            CompoundCommand::ForClause(each) => {
                let values: Vec<_> = each.values.iter().flatten().map(|word| self.words.expand(&word.value)).collect();
                return values.into_iter().try_for_each(|value| {
                    self.words.variables.insert(each.variable_name.clone(), value);
                    self.list(&each.body.list, StatusMeaning::default())
                });
            }
            CompoundCommand::ArithmeticForClause(each) => vec![&each.body.list],
            CompoundCommand::WhileClause(repeat) | CompoundCommand::UntilClause(repeat) => {
                vec![&repeat.0, &repeat.1.list]
            }
            CompoundCommand::CaseClause(case) => {
                return self.alternatives(case.cases.iter().filter_map(|item| item.cmd.as_ref()));
            }
            CompoundCommand::IfClause(choice) => {
                let start = self.calls.len();
                self.list(&choice.condition, StatusMeaning::default())?;
                let is_never_taken = self.is_only(start, "false") && choice.elses.is_none();
                self.use_status(start..self.calls.len(), &StatusUse::Condition);
                let elses = choice.elses.iter().flatten().flat_map(|other| other.condition.iter().chain([&other.body]));
                self.alternatives([&choice.then].into_iter().chain(elses))?;
                self.calls[start..].iter_mut().for_each(|call| call.is_dead |= is_never_taken);
                return Some(());
            }
            CompoundCommand::Arithmetic(_) | CompoundCommand::Coprocess(_) => Vec::new(),
        };
        branches.into_iter().try_for_each(|list| self.list(list, StatusMeaning::default()))
    }

    /// Walks branches of which at most one was taken.
    fn alternatives<'b>(&mut self, branches: impl Iterator<Item = &'b CompoundList>) -> Option<()> {
        let start = self.calls.len();
        for branch in branches {
            self.list(branch, StatusMeaning::default())?;
        }
        for call in &mut self.calls[start..] {
            call.is_alternative = true;
        }
        Some(())
    }

    fn simple(&mut self, simple: &SimpleCommand, claim: StatusMeaning, input: Option<ShellWord>) -> Option<()> {
        let mut call = ProgramCall { folder: self.folder.clone(), input, claim, ..ProgramCall::default() };
        simple.prefix.iter().flat_map(|prefix| &prefix.0).for_each(|item| self.item(item, &mut call));
        call.words.extend(simple.word_or_name.iter().map(|word| self.words.expand(&word.value)));
        simple.suffix.iter().flat_map(|suffix| &suffix.0).for_each(|item| self.item(item, &mut call));
        for command in std::mem::take(&mut self.words.substitutions) {
            self.script(&command, StatusMeaning::default())?;
        }
        self.add(call)
    }

    /// Adds a call whose words are expanded, and follows it if it changes folder or starts a shell.
    pub fn add(&mut self, mut call: ProgramCall) -> Option<()> {
        self.budget = self.budget.checked_sub(call.weight().max(LEAST_CALL_CHARGE))?;
        self.skip_launchers(&mut call);
        if call.program() == "wsl" {
            wsl::unwrap(&mut call);
            self.skip_launchers(&mut call);
        }
        if call.program() == "export" {
            call.environment.iter().for_each(|setting| self.export(setting));
        }
        call.environment.extend(self.exported.iter().cloned());
        match call.program() {
            "cd" | "pushd" | "popd" => self.change_folder(&call),
            "set" => self.pipefail = shell_option(call.arguments(), "pipefail").unwrap_or(self.pipefail),
            "sh" | "bash" | "zsh" | "dash" | "eval" | "cmd" => {
                if let Some(script) = inner_script(&call) {
                    self.inner_shell(&mut call, &script, ShellDialect::Bash)?;
                }
            }
            "pwsh" | "powershell" => match powershell::started_by(&call) {
                PsStart::Script(script) => self.inner_shell(&mut call, &script, ShellDialect::PowerShell)?,
                PsStart::File(words) => call.words = words,
                PsStart::Encoded => return None,
                PsStart::Nothing => {}
            },
            _ => {}
        }
        self.calls.push(call);
        Some(())
    }

    fn change_folder(&mut self, call: &ProgramCall) {
        let target = if call.program() == "popd" {
            self.pushed_folders.pop().unwrap_or_else(ShellWord::unknown)
        } else if has(call.arguments(), &["-"]) {
            self.previous_folder.clone()
        } else {
            let home = ShellWord::literal("~");
            call.folder.resolve(operands(call.arguments(), &[]).pop().unwrap_or(&home))
        };
        self.previous_folder = std::mem::replace(&mut self.folder, target);
        if call.program() == "pushd" {
            self.pushed_folders.push(self.previous_folder.clone());
        }
    }

    /// Walks the script that a call gives to a shell, in place of that call.
    fn inner_shell(&mut self, call: &mut ProgramCall, script: &str, dialect: ShellDialect) -> Option<()> {
        let start = self.calls.len();
        let folder = std::mem::replace(&mut self.folder, call.folder.clone());
        let pipefail = self.pipefail;
        if call.program() != "eval" {
            self.pipefail = shell_option(call.arguments(), "pipefail") == Some(true);
        }
        match dialect {
            ShellDialect::Bash => self.script(script, call.claim)?,
            ShellDialect::PowerShell => self.powershell(script, call.claim)?,
        }
        self.folder = folder;
        self.pipefail = pipefail;
        self.enclose(start, call);
        self.fail_as_one(start);
        call.words.clear();
        Some(())
    }

    /// Leaves a call with the command that is finally started, and the variables that `env` sets for it.
    fn skip_launchers(&self, call: &mut ProgramCall) {
        let skipped = call.words.len() - launched(&call.words, self.policy).len();
        call.environment.extend(call.words.drain(..skipped).filter(|word| word.contains('=')));
    }

    pub fn export(&mut self, setting: &ShellWord) {
        let name = setting.split('=').next();
        self.exported.retain(|earlier| earlier.split('=').next() != name);
        if self.exported.len() < MOST_EXPORTS && is_short(setting) {
            self.exported.push(setting.clone());
        }
    }

    fn item(&mut self, item: &Item, call: &mut ProgramCall) {
        match item {
            Item::IoRedirect(redirect) => self.redirect(redirect, call),
            Item::AssignmentWord(assignment, _) if matches!(call.program(), "" | "export" | "local") => {
                if let (AssignmentName::VariableName(name), AssignmentValue::Scalar(value)) =
                    (&assignment.name, &assignment.value)
                {
                    let value = self.words.expand(&value.value);
                    call.environment.push(joined([&ShellWord::literal(name), &value], "="));
                    self.words.variables.insert(name.clone(), value);
                }
            }
            Item::Word(word) | Item::AssignmentWord(_, word) => {
                let expanded = self.words.expand(&word.value);
                if word.value.starts_with('$') && !word.value.starts_with("$'") {
                    call.words.extend(expanded.split_whitespace().map(|part| expanded.with_text(part)));
                } else {
                    call.words.push(expanded);
                }
            }
            Item::ProcessSubstitution(..) => call.words.push(ShellWord::literal("/dev/fd")),
        }
    }

    fn redirect(&mut self, redirect: &IoRedirect, call: &mut ProgramCall) {
        let (descriptor, word, appends) = match redirect {
            IoRedirect::File(descriptor, Kind::Write | Kind::Clobber, Target::Filename(word)) => {
                (*descriptor, word, false)
            }
            IoRedirect::File(descriptor, Kind::Append, Target::Filename(word)) => (*descriptor, word, true),
            IoRedirect::OutputAndError(word, appends) => (None, word, *appends),
            IoRedirect::HereDocument(_, document) => return call.input = Some(ShellWord::literal(&document.doc.value)),
            IoRedirect::HereString(_, word) => return call.input = Some(self.words.expand(&word.value)),
            IoRedirect::File(..) => return,
        };
        let path = match word.value.as_str() {
            "/dev/stdout" | "/dev/stderr" => return,
            "/dev/null" | "$null" | "nul" | "NUL" => None,
            raw => Some(self.words.expand(raw)),
        };
        if matches!(descriptor, None | Some(1)) {
            call.silence(path.as_ref());
        }
        call.redirects.extend(path.map(|path| Redirect { path, appends }));
    }
}

fn is_short(setting: &str) -> bool {
    setting.len() <= LONGEST_EXPORT
}

/// What `sh -c`, `cmd /c`, `eval` or `bash <<EOF` runs.
fn inner_script(call: &ProgramCall) -> Option<ShellWord> {
    if call.program() == "eval" {
        return Some(joined(call.arguments(), " ")).filter(ShellWord::is_known);
    }
    if call.program() == "cmd" {
        let flag = call.words.iter().position(|word| word.trim_start_matches('/').eq_ignore_ascii_case("c"))?;
        return Some(joined(&call.words[flag + 1..], " "));
    }
    let mut words = call.arguments().iter();
    while let Some(word) = words.next() {
        if is_command_flag(word) {
            return words.next().cloned();
        }
        // The first operand is a script's file, and the options after it are that script's.
        if !word.starts_with(['-', '+']) {
            return None;
        }
        if takes_value(word) {
            words.next();
        }
    }
    call.input.clone()
}

/// Whether an option of a shell takes the next word as its value, as `-euo` takes `pipefail`.
fn takes_value(option: &str) -> bool {
    matches!(option, "--rcfile" | "--init-file") || !option.starts_with("--") && option.ends_with(['o', 'O'])
}

/// Whether a word is `-c`, or a cluster such as `-lc`.
fn is_command_flag(word: &str) -> bool {
    word.starts_with('-') && word.len() < 6 && word.contains('c')
}
