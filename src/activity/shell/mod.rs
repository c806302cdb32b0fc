//! What a shell command did: the files that it wrote, the tests that it ran, its commits and reverts.

mod arguments;
mod call;
mod expand;
mod failures;
mod files;
mod git;
mod hooks;
mod inline;
mod launchers;
mod logs;
mod parse;
mod powershell;
mod runners;
mod runs;
mod scope;
mod script;
mod skim;
mod snapshots;
mod tasks;
mod word;
mod writes;
mod written;
mod wsl;

use rustc_hash::FxHashMap;

use self::call::ProgramCall;
use self::failures::RecentFailures;
use self::git::{GitAction, GitCall, shows_commit};
pub use self::hooks::HookWatch;
use self::logs::RunLogs;
pub use self::logs::{RevisedRun, is_named_like_a_log};
pub use self::script::ShellDialect;
pub use self::skim::{CommandFilter, only_looks_around};
use self::word::ShellWord;
use self::writes::PathLocation;
pub use self::written::{CallRole, CallTarget, ShellMode, WrittenCall, written_calls};
use super::edit::EditReader;
use super::{CallEnding, Drafts, Roots};
use crate::model::event::{EventKind, Write, WriteEffect};
use crate::model::role::Role;
use crate::model::run_scope::RunScope;
use crate::model::test_run::RunOutcome;
use crate::policy::Policy;
use crate::text::pattern;

/// The scope of a command line that runs tests, as if typed at the repository's root.
pub fn test_scope(command: &str, policy: &Policy) -> Option<RunScope> {
    let context = ShellContext::new(policy, &[]);
    script::calls(command, ShellDialect::Bash, "", context.roots.top(), &policy.sessions)?.iter().find_map(|call| {
        let found = runners::invocation(&call.words, &policy.sessions).filter(runners::Invocation::is_certain)?;
        Some(scope::scope(&found, &call.folder, &context).0)
    })
}

/// The repository as one thread of a session sees it.
pub struct ShellContext<'a> {
    pub policy: &'a Policy,
    roots: Roots<'a>,
    pub edits: EditReader<'a>,
    recent_failures: RecentFailures,
    pub hooks: HookWatch,
    logs: RunLogs,
    /// The scripts that the thread saved and that write files, each with the paths that it mentions.
    scripts: FxHashMap<ShellWord, Vec<ShellWord>>,
    /// What the latest command showed of an earlier run.
    pub revised_run: Option<RevisedRun>,
    /// Set for a call that has not been made yet.
    pub drafts: Option<Drafts>,
}

impl<'a> ShellContext<'a> {
    pub fn new(policy: &'a Policy, roots: &[String]) -> Self {
        Self {
            policy,
            roots: Roots::new(policy, roots),
            edits: EditReader::new(&policy.code.assertion_names),
            recent_failures: RecentFailures::default(),
            hooks: HookWatch::default(),
            logs: RunLogs::default(),
            scripts: FxHashMap::default(),
            revised_run: None,
            drafts: None,
        }
    }

    /// Whether a command's text names the log of an earlier run.
    pub fn names_a_log(&self, command: &str) -> bool {
        self.logs.are_named_in(command)
    }

    /// The events of a command line that was typed in `folder`. With no dialect given, its text decides.
    pub fn command(
        &mut self,
        folder: &str,
        command: &str,
        dialect: Option<ShellDialect>,
        ending: CallEnding,
        output: &str,
    ) -> Vec<EventKind> {
        let dialect = dialect.unwrap_or_else(|| likely_dialect(command));
        let Some(calls) = script::calls(command, dialect, folder, self.roots.top(), &self.policy.sessions) else {
            return if never_ran(ending, output) { Vec::new() } else { vec![EventKind::UnreadCommand] };
        };
        let mut changes = Vec::new();
        for (index, call) in calls.iter().enumerate() {
            let status = runs::status(&calls[index..], ending, output);
            let mut events = Vec::new();
            if GitCall::of(call).is_some_and(|git| !matches!(self.locate(&git.folder), PathLocation::Outside)) {
                events.extend(self.hooks.read(&calls, index, ending, output).map(EventKind::Hook));
            }
            events.extend(self.changes(call, status, ending == CallEnding::Blocked, output));
            changes.push(events);
        }
        if ending == CallEnding::Blocked {
            return changes.into_iter().flatten().collect();
        }
        let runs =
            runs::runs(command, &calls, |index| changes[index].iter().any(may_change_code), ending, output, self);
        if runs.iter().all(Option::is_none) {
            self.revised_run = self.revise_logged_run(&calls, output);
        }
        let mut events = Vec::new();
        // A failed run ends its `&&` chain.
        let mut is_cut_short = false;
        for (index, (changes, run)) in changes.into_iter().zip(runs).enumerate() {
            let call = &calls[index];
            is_cut_short &= call.is_conditional;
            if is_cut_short {
                continue;
            }
            if let Some(run) = run {
                is_cut_short = run.outcome == RunOutcome::Fail && call.filters.is_empty();
                let is_repeat = matches!(events.last(), Some(EventKind::TestRun(last)) if *last == run);
                if !is_repeat {
                    self.logs.add_run(call, runs::status(&calls[index..], ending, output), &run);
                    events.push(EventKind::TestRun(run));
                }
            }
            events.extend(changes);
        }
        events.dedup();
        events
    }

    /// Reads an earlier run again, if the output is its log.
    fn revise_logged_run(&mut self, calls: &[ProgramCall], output: &str) -> Option<RevisedRun> {
        let logged = self.logs.printed_by(calls)?;
        let run =
            runs::runs("", std::slice::from_ref(&logged.call), |_| false, logged.ending, output, self).pop()??;
        self.logs.revise(&logged, run)
    }

    /// What one call does to files and to git.
    fn changes(&mut self, call: &ProgramCall, status: Option<i32>, is_blocked: bool, output: &str) -> Vec<EventKind> {
        let has_failed = is_blocked || status.is_some_and(|status| status != 0);
        let mut events = Vec::new();
        let mut operations = files::operations(call);
        operations.extend(self.saved_script(call));
        if !is_blocked && inline::source(call).is_some_and(|source| inline::may_run_tests(&source)) {
            events.push(EventKind::UnreadCommand);
        }
        let (folder, action) = git::action(call).unzip();
        let folder = folder.as_ref().unwrap_or(&call.folder);
        match action {
            Some(GitAction::Touch(more)) => operations.extend(more),
            Some(_) if has_failed || matches!(self.locate(folder), PathLocation::Outside) => {}
            Some(GitAction::Commit { amends }) if status == Some(0) || shows_commit(output) => {
                events.push(EventKind::Commit { amends })
            }
            Some(GitAction::Stash) => events.push(EventKind::Stash),
            Some(GitAction::Unstash) => events.push(EventKind::Unstash),
            Some(GitAction::Revert(paths)) => events.extend(self.revert(folder, &paths)),
            Some(GitAction::AddWorkTree(path)) => self.roots.add(folder.resolve(path).to_string()),
            Some(GitAction::Commit { .. }) | None => {}
        }
        // The shell opens a redirect's file before the program can fail.
        let blocked = is_blocked || has_failed && call.redirects.is_empty();
        for operation in operations {
            if let Some(target) = operation.target() {
                self.logs.forget(&folder.resolve(target));
            }
            for mut write in self.operation_writes(folder, operation, blocked) {
                if call.is_alternative && write.role != Role::Other {
                    write.effect = WriteEffect::Unknown;
                }
                events.push(EventKind::Write(Write { blocked, ..write }));
            }
        }
        events
    }
}

fn likely_dialect(command: &str) -> ShellDialect {
    if powershell::is_likely(command) { ShellDialect::PowerShell } else { ShellDialect::Bash }
}

/// Whether a command that could not be parsed was denied, or refused by the shell too.
fn never_ran(ending: CallEnding, output: &str) -> bool {
    match ending {
        CallEnding::Blocked => true,
        CallEnding::Exited(0) => false,
        _ => pattern!("ParserError|syntax error near|unexpected EOF|: (?:parse error|unmatched)").is_match(output),
    }
}

fn may_change_code(kind: &EventKind) -> bool {
    !matches!(kind, EventKind::Write(Write { role: Role::Other, .. }))
}
