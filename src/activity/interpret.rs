//! From steps to facts.

use serde::{Deserialize, Serialize};

use super::briefs;
use super::edit::NewFunctions;
use super::shell::{CommandFilter, HookWatch, RevisedRun, ShellContext, ShellDialect};
use super::{CallEnding, Drafts, Step};
use crate::model::event::EventKind;
use crate::policy::Policy;

/// Reads the steps of one thread, in order.
pub struct Interpreter<'a> {
    context: ShellContext<'a>,
    filter: CommandFilter<'a>,
}

/// What an interpreter knows of earlier steps and can be saved, since it holds no text.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct InterpreterMemory {
    edits: NewFunctions,
    hooks: HookWatch,
}

impl InterpreterMemory {
    /// Takes what is known of moved code, unless that is more than is quick to save.
    pub fn take_edits_from(&mut self, later: Self) {
        const MOST_SAVED_LINES: usize = 1000;
        self.edits = if later.edits.line_count() > MOST_SAVED_LINES { NewFunctions::default() } else { later.edits };
    }

    pub fn forget_edits(&mut self) {
        self.edits = NewFunctions::default();
    }

    /// Takes what is known of the commits and pushes that git's hooks have stopped.
    pub fn take_hooks_from(&mut self, later: Self) {
        self.hooks = later.hooks;
    }
}

impl<'a> Interpreter<'a> {
    /// `roots` are the folders, on the machine where the session ran, that are the repository.
    pub fn new(policy: &'a Policy, roots: &[String]) -> Self {
        Self { context: ShellContext::new(policy, roots), filter: CommandFilter::new(&policy.sessions) }
    }

    /// An interpreter that goes on where another left off. With `drafts`, each edit is applied to them, and is read with
    /// its whole file at hand.
    pub fn resume(policy: &'a Policy, roots: &[String], memory: InterpreterMemory, drafts: Option<Drafts>) -> Self {
        let mut interpreter = Self::new(policy, roots);
        interpreter.context.edits.new_functions = memory.edits;
        interpreter.context.hooks = memory.hooks;
        interpreter.context.drafts = drafts;
        interpreter
    }

    pub fn suspend(self) -> (InterpreterMemory, Option<Drafts>) {
        let ShellContext { edits, hooks, drafts, .. } = self.context;
        (InterpreterMemory { edits: edits.new_functions, hooks }, drafts)
    }

    /// What the latest step showed of an earlier run, by printing its log.
    pub fn take_revised_run(&mut self) -> Option<RevisedRun> {
        self.context.revised_run.take()
    }

    /// `folder` is the working folder at that step. Most steps amount to nothing.
    pub fn interpret(&mut self, folder: &str, step: Step) -> Vec<EventKind> {
        let policy = self.context.policy;
        match step {
            Step::Message { text } => vec![EventKind::UserMessage(briefs::read_message(text, policy))],
            Step::Todos { count } => vec![EventKind::Todos { count }],
            Step::Delegation(handoff) => {
                vec![EventKind::Delegation(Box::new(briefs::read_delegation(handoff, policy)))]
            }
            Step::Write { .. } | Step::Delete { .. } => {
                self.context.file_step(folder, &step).into_iter().map(EventKind::Write).collect()
            }
            Step::Shell { command, ending, output } | Step::PowerShell { command, ending, output } => {
                let dialect =
                    if matches!(step, Step::PowerShell { .. }) { Some(ShellDialect::PowerShell) } else { None };
                let may_matter = self.filter.may_matter(command) || self.context.names_a_log(command);
                let events = if may_matter {
                    self.context.command(folder, command, dialect, ending, output)
                } else {
                    Vec::new()
                };
                if events.is_empty() && ending == CallEnding::Blocked { vec![EventKind::Blocked] } else { events }
            }
        }
    }
}
