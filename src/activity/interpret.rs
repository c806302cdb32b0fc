//! From steps to facts.

use super::briefs;
use super::shell::{CommandFilter, RevisedRun, ShellContext, ShellDialect};
use super::{CallEnding, Step};
use crate::model::event::EventKind;
use crate::policy::Policy;

/// Reads the steps of one thread, in order.
pub struct Interpreter<'a> {
    context: ShellContext<'a>,
    filter: CommandFilter<'a>,
}

impl<'a> Interpreter<'a> {
    /// `roots` are the folders, on the machine where the session ran, that are the repository.
    pub fn new(policy: &'a Policy, roots: &[String]) -> Self {
        Self { context: ShellContext::new(policy, roots), filter: CommandFilter::new(&policy.sessions) }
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
                let dialect = matches!(step, Step::PowerShell { .. }).then_some(ShellDialect::PowerShell);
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
