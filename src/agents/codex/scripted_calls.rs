//! Logs the calls of Codex's scripts. Where Codex logs a call itself, as an item or an event, that record is used.

use arcstr::ArcStr;

use super::calls::RunningCommand;
use super::reader::CodexReader;
use super::script::{PrintedAnswer, ScriptCall, ScriptOutline};
use super::tools::{self, CodexRequest, CommandProgress};
use crate::activity::CallEnding;
use crate::text::pattern;
use crate::transcripts::json::LazyJson;
use crate::transcripts::log_builder::{CallSite, PendingCall};
use crate::transcripts::tool_call::{ToolAction, ToolResult};

/// How long Codex waits for a command before it answers with the output so far: by default, and at most.
const DEFAULT_WAIT_SECONDS: f64 = 10.0;
const LONGEST_WAIT_SECONDS: f64 = 30.0;

/// A script that has not ended yet.
pub struct OpenScript {
    id: ArcStr,
    spot: CallSite,
    /// The call whose result brings more of its output: its own at first, and then each `wait`.
    pub awaited_call: String,
    /// What a `wait` knows it by.
    pub cell: Option<String>,
    /// `None` if the script could not be followed.
    outline: Option<ScriptOutline>,
    /// One for each call of the outline.
    requests: Vec<ScriptedRequest>,
    blocks: Vec<String>,
    seconds: f64,
}

enum ScriptedRequest {
    Open(CodexRequest),
    /// Codex logged it itself, at this place in the order of the records.
    Logged(u32),
    Irrelevant,
}

enum ScriptEnding {
    Completed,
    Failed(String),
    /// It was stopped, or the transcript ends first.
    Unfinished,
}

/// What is known of whether a script made a call.
#[derive(Clone, Copy, PartialEq)]
enum CallFate {
    Made,
    Refused,
    Unsure,
}

impl CodexReader<'_> {
    pub(super) fn open_script(&mut self, id: &str, source: &str) {
        let outline = ScriptOutline::of(source);
        self.scripts.push(OpenScript {
            id: id.into(),
            spot: self.builder.here.clone(),
            awaited_call: id.into(),
            cell: None,
            requests: outline.iter().flat_map(|outline| &outline.calls).map(request).collect(),
            outline,
            blocks: Vec::new(),
            seconds: 0.0,
        });
    }

    /// Marks the scripted call that an item or an event tells of. Returns whether there was one.
    pub(super) fn mark_as_logged(&mut self, logged: &ToolAction) -> bool {
        let mut requests = self.scripts.iter_mut().rev().flat_map(|script| &mut script.requests);
        let Some(request) = requests.find(|request| request.is_logged_as(logged)) else { return false };
        *request = ScriptedRequest::Logged(self.builder.here.order);
        true
    }

    /// Reads the result of a script's own call, or of a `wait` for it.
    pub(super) fn script_answered(&mut self, index: usize, output: LazyJson) {
        let mut script = self.scripts.remove(index);
        let mut blocks = output.text_blocks();
        let first = if blocks.is_empty() { String::new() } else { blocks.remove(0) };
        let (header, printed) = first.split_once("\nOutput:\n").unwrap_or((&first, ""));
        if !printed.is_empty() {
            blocks.insert(0, printed.into());
        }
        let seconds = tools::header_field(header, "Wall time ").map(|time| time.trim_end_matches(" seconds"));
        script.seconds += seconds.and_then(|seconds| seconds.parse().ok()).unwrap_or(0.0);
        let ending = match header.lines().next() {
            Some("Script completed") => ScriptEnding::Completed,
            Some("Script failed") => ScriptEnding::Failed(take_error(&mut blocks)),
            _ => ScriptEnding::Unfinished,
        };
        script.blocks.extend(blocks);
        match tools::header_field(header, "Script running with cell ID ") {
            Some(cell) => self.scripts.push(OpenScript { cell: Some(cell.into()), ..script }),
            None => self.close_script(script, &ending),
        }
    }

    pub(super) fn close_unfinished_scripts(&mut self) {
        for script in std::mem::take(&mut self.scripts) {
            self.close_script(script, &ScriptEnding::Unfinished);
        }
    }

    fn close_script(&mut self, script: OpenScript, ending: &ScriptEnding) {
        if matches!(ending, ScriptEnding::Failed(error) if error.starts_with("SyntaxError") && !error.contains("JSON"))
        {
            return;
        }
        let Some(outline) = &script.outline else {
            if !self.is_paginated {
                self.builder.add_unread(&script.spot, Some(script.id));
            }
            return;
        };
        let answers = outline.answers(&script.blocks);
        let fates = fates(&script, outline, &answers, ending);
        let mut spot = script.spot;
        for (index, request) in script.requests.into_iter().enumerate() {
            let answer = &answers[index];
            match (request, fates[index]) {
                // The script's later calls come after this one.
                (ScriptedRequest::Logged(order), _) => spot.order = spot.order.max(order),
                (ScriptedRequest::Open(CodexRequest::Act(action)), fate) => {
                    let call = PendingCall { id: Some(script.id.clone()), spot: spot.clone(), action };
                    let is_cut_short = outline.calls.len() == 1 && script.seconds >= wait_seconds(&outline.calls[0]);
                    self.scripted_action(call, fate, answer, ending, is_cut_short);
                }
                (_, CallFate::Refused) => {}
                (ScriptedRequest::Open(CodexRequest::Resume { process, is_typing }), _) => {
                    if is_typing {
                        self.builder.add_unread(&spot, Some(script.id.clone()));
                    }
                    self.scripted_poll(&process, answer);
                }
                (ScriptedRequest::Open(CodexRequest::UnreadAction(_)), _) if self.is_paginated => {}
                (ScriptedRequest::Open(CodexRequest::UnreadAction(_) | CodexRequest::UnreadCode), _) => {
                    self.builder.add_unread(&spot, Some(script.id.clone()));
                }
                _ => {}
            }
        }
    }

    /// `is_cut_short` says that the command used all the time for which Codex waits.
    fn scripted_action(
        &mut self,
        call: PendingCall,
        fate: CallFate,
        answer: &PrintedAnswer,
        ending: &ScriptEnding,
        is_cut_short: bool,
    ) {
        let is_unfinished = matches!(ending, ScriptEnding::Unfinished) && *answer == PrintedAnswer::default();
        let output = answer.output.clone().unwrap_or_default();
        match (&call.action, fate) {
            (_, CallFate::Refused) => self.builder.finish(call, ToolResult::BLOCKED),
            (ToolAction::Todos(_), CallFate::Unsure) => {}
            (ToolAction::Shell { .. }, CallFate::Made) if self.is_paginated => {
                if is_unfinished || answer.session_id.is_some() && answer.exit_code.is_none() {
                    self.awaiting_items.push(call);
                }
            }
            (ToolAction::Shell { .. } | ToolAction::Patch(_), _) if self.is_paginated => {}
            (ToolAction::Shell { .. } | ToolAction::Patch(_), CallFate::Unsure) => self.builder.finish_unsure(call),
            (_, _) if is_unfinished => self.builder.abandon(call),
            (ToolAction::Shell { .. }, _) => match progress(answer) {
                Some(progress) => self.follow(RunningCommand::new(call), (progress, output)),
                None if is_cut_short => self.builder.abandon(call),
                None => self.builder.finish(call, ToolResult::ended(CallEnding::Unknown, &output)),
            },
            _ => self.builder.finish(call, ToolResult { child: answer.agent_id.as_deref(), ..ToolResult::DONE }),
        }
    }

    fn scripted_poll(&mut self, process: &str, answer: &PrintedAnswer) {
        let Some(mut command) = self.running.remove(process) else { return };
        let progress = progress(answer);
        command.may_have_ended = progress.is_none();
        let progress = progress.unwrap_or_else(|| CommandProgress::Running(process.into()));
        self.follow(command, (progress, answer.output.clone().unwrap_or_default()));
    }
}

impl ScriptedRequest {
    fn is_logged_as(&self, logged: &ToolAction) -> bool {
        match self {
            Self::Open(CodexRequest::Act(action)) => tools::is_same_call(action, logged),
            Self::Open(CodexRequest::UnreadAction(tool)) => tool.may_be(logged),
            _ => false,
        }
    }
}

fn request(call: &ScriptCall) -> ScriptedRequest {
    let Some(tool) = &call.tool else { return ScriptedRequest::Open(CodexRequest::UnreadCode) };
    let json = call.argument.to_string();
    let argument = serde_json::from_str(&json).unwrap_or_default();
    match tools::named_request(tool, argument, argument) {
        // Codex logs every call to an MCP server itself.
        None | Some(CodexRequest::Act(ToolAction::McpWrite { .. } | ToolAction::McpShell { .. })) => {
            ScriptedRequest::Irrelevant
        }
        Some(CodexRequest::Act(ToolAction::Delegation(mut delegation))) => {
            // A prompt that the script puts together as it runs is not known, rather than empty.
            delegation.prompt.take_if(|prompt| prompt.is_empty());
            ScriptedRequest::Open(CodexRequest::Act(ToolAction::Delegation(delegation)))
        }
        Some(request) => ScriptedRequest::Open(request),
    }
}

/// Whether each of a script's calls was made.
fn fates(
    script: &OpenScript,
    outline: &ScriptOutline,
    answers: &[PrintedAnswer],
    ending: &ScriptEnding,
) -> Vec<CallFate> {
    let refusal = refusal(script, answers, ending);
    let is_in_doubt = refusal.is_some() || matches!(ending, ScriptEnding::Failed(_));
    let mut fates = Vec::new();
    let mut suspects = Vec::new();
    for (index, (call, answer)) in outline.calls.iter().zip(answers).enumerate() {
        let is_answered = *answer != PrintedAnswer::default();
        fates.push(match &answer.output {
            Some(output) if answer.exit_code.is_none() && is_refusal(output) => CallFate::Refused,
            _ if is_answered || call.is_certain && !is_in_doubt => CallFate::Made,
            _ => CallFate::Unsure,
        });
        if !is_answered && matches!(script.requests[index], ScriptedRequest::Open(_)) {
            suspects.push(index);
        }
    }
    if let Some(refusal) = refusal {
        if suspects.len() > 1 {
            suspects.retain(|&index| is_named_in(&outline.calls[index], refusal));
        }
        if let [refused] = suspects[..] {
            fates[refused] = CallFate::Refused;
        }
    }
    fates
}

/// The text with which Codex refused one of a script's calls. A script may catch that error and print it.
fn refusal<'a>(script: &'a OpenScript, answers: &[PrintedAnswer], ending: &'a ScriptEnding) -> Option<&'a str> {
    if let ScriptEnding::Failed(error) = ending {
        let is_scripts_own = pattern!(r"^[A-Za-z]*Error:").is_match(error);
        return if is_scripts_own { None } else { Some(error) };
    }
    let quotes_refusal = pattern!("exec_command failed|apply_patch verification failed|patch rejected|PreToolUse hook");
    let is_command_output =
        answers.iter().flat_map(|answer| &answer.output).any(|output| quotes_refusal.is_match(output));
    if is_command_output {
        return None;
    }
    script.blocks.iter().map(String::as_str).find(|block| quotes_refusal.is_match(block))
}

fn is_refusal(output: &str) -> bool {
    output.starts_with("exec_command failed")
}

fn is_named_in(call: &ScriptCall, refusal: &str) -> bool {
    match call.argument["cmd"].as_str() {
        Some(command) => refusal.contains(command),
        None => call.tool.as_deref() == Some("apply_patch") && refusal.contains("patch"),
    }
}

/// How far a command has come, if the script printed that.
fn progress(answer: &PrintedAnswer) -> Option<CommandProgress> {
    match answer.exit_code {
        Some(status) => {
            Some(CommandProgress::Ended(tools::ending(status, answer.output.as_deref().unwrap_or_default())))
        }
        None => answer.session_id.clone().map(CommandProgress::Running),
    }
}

fn wait_seconds(call: &ScriptCall) -> f64 {
    let asked = call.argument["yield_time_ms"].as_f64();
    asked.map_or(DEFAULT_WAIT_SECONDS, |milliseconds| milliseconds / 1000.0).min(LONGEST_WAIT_SECONDS)
}

/// Takes the error off the end of what a failed script printed.
fn take_error(blocks: &mut Vec<String>) -> String {
    let last = blocks.pop().unwrap_or_default();
    let (printed, error) = last.rsplit_once("Script error:\n").unwrap_or(("", &last));
    if !printed.is_empty() {
        blocks.push(printed.into());
    }
    error.into()
}
