//! How commands end, also those that outlive their call.

use std::collections::BTreeMap;

use super::record::{CopilotData, ShellNotice};
use crate::activity::CallEnding;
use crate::text::pattern;
use crate::transcripts::guard_text::is_denial;
use crate::transcripts::log_builder::{LogBuilder, PendingCall};
use crate::transcripts::tool_call::ToolResult;

/// Starts a result that shows only the beginning of the output. That is not a run's verdict, so it is never used.
const PREVIEW: &str = "Output too large to read at once";

/// The commands that are still running, by the id of their shell.
#[derive(Default)]
pub struct OpenShells(BTreeMap<String, OpenShell>);

struct OpenShell {
    call: PendingCall,
    ending: CallEnding,
    /// Set once the agent has read the output to its end.
    is_output_whole: bool,
    output: String,
}

/// What the last line of a result says.
enum ShellState<'t> {
    Ended(CallEnding),
    Running { shell: &'t str },
    Unstated,
}

impl OpenShells {
    /// Takes the result of the call that began a command.
    pub fn take_result(&mut self, call: PendingCall, data: &CopilotData, builder: &mut LogBuilder) {
        let text = data.outcome_text();
        let (state, output) = shell_state(&text, data);
        let ending = match state {
            ShellState::Running { shell } => {
                let ending = CallEnding::Unknown;
                let command = OpenShell { call, ending, is_output_whole: false, output: output.into() };
                if let Some(earlier) = self.0.insert(shell.into(), command) {
                    earlier.finish(builder);
                }
                return;
            }
            ShellState::Ended(ending) => ending,
            ShellState::Unstated if data.has_succeeded() => CallEnding::Unknown,
            ShellState::Unstated if was_interrupted(&text) => CallEnding::Killed,
            ShellState::Unstated => CallEnding::Blocked,
        };
        builder.finish(call, ToolResult::ended(ending, output));
    }

    /// Takes the result of a later look at a shell's output.
    pub fn poll(&mut self, shell: &str, data: &CopilotData, builder: &mut LogBuilder) {
        let Some(command) = self.0.get_mut(shell) else { return };
        let text = data.outcome_text();
        let (state, output) = shell_state(&text, data);
        // A look may repeat the output so far, or give only what is new.
        if output.starts_with(command.output.trim_end()) {
            command.output.clear();
        }
        command.output.push_str(output);
        if let ShellState::Ended(ending) = state {
            command.ending = ending;
            command.is_output_whole = !text.starts_with(PREVIEW);
            if let Some(command) = self.0.remove(shell) {
                command.finish(builder);
            }
        }
    }

    /// Takes a notification. The command is held, since the agent may yet read its output.
    pub fn notice(&mut self, notice: &ShellNotice) {
        if let Some(command) = notice.shell_id.as_deref().and_then(|shell| self.0.get_mut(shell))
            && let Some(status) = notice.exit_code
        {
            command.ending = exited(status);
        }
    }

    pub fn stop(&mut self, shell: &str) {
        if let Some(command) = self.0.get_mut(shell)
            && command.ending == CallEnding::Unknown
        {
            command.ending = CallEnding::Killed;
        }
    }

    pub fn finish(self, builder: &mut LogBuilder) {
        for command in self.0.into_values() {
            command.finish(builder);
        }
    }
}

impl OpenShell {
    fn finish(self, builder: &mut LogBuilder) {
        let output = if self.is_output_whole { &self.output } else { "" };
        builder.finish(self.call, ToolResult::ended(self.ending, output));
    }
}

/// How a command ended and what it printed, by the text of its result alone.
pub fn stated_ending(text: &str) -> (CallEnding, &str) {
    match shell_state(text, &CopilotData::default()) {
        (ShellState::Ended(ending), output) => (ending, output),
        // What it has printed so far is not its verdict.
        (ShellState::Running { .. }, _) => (CallEnding::Unknown, ""),
        (ShellState::Unstated, output) => (CallEnding::Unknown, output),
    }
}

/// The state of a command, and the output that comes before the line which gives it.
fn shell_state<'t>(text: &'t str, data: &CopilotData) -> (ShellState<'t>, &'t str) {
    let last_line = pattern!(
        r"(?m)<(?:[^<>\n]* with exit code (?<status>-?[0-9]+)|command [^<>\n]*?(?:shellId|sessionId|id): (?<shell>[^ >\n]+)[^\n]*)>\r?$"
    );
    let mut state = ShellState::Unstated;
    let mut output = text;
    if let Some(found) = last_line.captures_iter(text).last() {
        output = &text[..found.get_match().start()];
        if let Some(status) = found.name("status") {
            state = ShellState::Ended(exited(status.as_str().parse().unwrap_or(1)));
        } else if let Some(shell) = found.name("shell") {
            state = ShellState::Running { shell: shell.as_str() };
        }
    }
    if let Some(status) = data.shell_execution.as_ref().and_then(|execution| execution.exit_code) {
        state = ShellState::Ended(exited(status));
    }
    (state, if text.starts_with(PREVIEW) { "" } else { output })
}

/// On Windows, the status of a crash does not fit in a signed 32-bit number.
fn exited(status: i64) -> CallEnding {
    CallEnding::Exited(status.try_into().unwrap_or(1))
}

/// Whether an error says that the command was stopped while it ran.
fn was_interrupted(error: &str) -> bool {
    let was_denied = error.starts_with("Denied") || is_denial(error);
    !was_denied && ["aborted", "interrupted", "timed out"].iter().any(|word| error.contains(word))
}
