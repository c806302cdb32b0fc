//! The records of a session file, and of stream-json, which spells the envelope in snake case.

use std::collections::BTreeMap;

use serde::Deserialize;

use crate::text::pattern;
use crate::transcripts::json::{JoinedText, JsonText, LazyJson, TextOrList};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ClaudeRecordKind {
    User,
    Assistant,
    Attachment,
    Progress,
    QueueOperation,
    AgentSetting,
    System,
    /// A summary and a snapshot carry no session id, yet only Claude Code writes them.
    Summary,
    FileHistorySnapshot,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ClaudeRecord<'a> {
    pub r#type: ClaudeRecordKind,
    pub subtype: LazyJson<'a>,
    pub session_id: Option<JsonText<'a>>,
    /// The session's id in stream-json. Some versions write both spellings.
    #[serde(rename = "session_id")]
    pub stream_session_id: Option<JsonText<'a>>,
    pub timestamp: LazyJson<'a>,
    pub cwd: Option<JsonText<'a>>,
    #[serde(alias = "claude_code_version")]
    pub version: LazyJson<'a>,
    pub git_branch: Option<JsonText<'a>>,
    pub message: Option<ClaudeMessage<'a>>,
    #[serde(alias = "tool_use_result")]
    pub tool_use_result: LazyJson<'a>,

    pub is_sidechain: Option<bool>,
    pub agent_id: Option<JsonText<'a>>,
    /// In stream-json, the delegation that a subagent's record belongs to.
    #[serde(rename = "parent_tool_use_id")]
    pub within_call: Option<JsonText<'a>>,
    /// The delegation that a progress record belongs to.
    #[serde(rename = "parentToolUseID")]
    pub progress_of: Option<JsonText<'a>>,
    pub data: Option<SubagentProgress<'a>>,
    pub agent_setting: LazyJson<'a>,

    pub origin: Option<MessageOrigin<'a>>,
    pub prompt_source: Option<JsonText<'a>>,
    pub is_meta: Option<bool>,
    pub is_synthetic: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub plan_content: LazyJson<'a>,
    pub attachment: Option<Attachment<'a>>,
    pub operation: LazyJson<'a>,
    pub content: LazyJson<'a>,

    /// The task and the summary that close a background task in stream-json.
    #[serde(rename = "task_id")]
    pub task_id: LazyJson<'a>,
    pub summary: LazyJson<'a>,
}

#[derive(Deserialize)]
pub struct ClaudeMessage<'a> {
    #[serde(borrow)]
    pub content: TextOrList<'a, ContentBlock<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct ContentBlock<'a> {
    pub r#type: BlockKind,
    pub text: LazyJson<'a>,
    pub id: Option<JsonText<'a>>,
    pub name: JsonText<'a>,
    pub input: LazyJson<'a>,
    pub tool_use_id: JsonText<'a>,
    /// The text of a tool's result. As a [`LazyJson`], each command's output would be scanned three times.
    content: Option<JoinedText<'a>>,
    pub is_error: Option<bool>,
}

impl ContentBlock<'_> {
    pub fn result_text(&self) -> &str {
        self.content.as_ref().map_or("", |content| &content.0)
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum BlockKind {
    Text,
    ToolUse,
    ToolResult,
    #[default]
    #[serde(other)]
    Other,
}

/// The result of a tool that runs on the model's server has an object as its `content`, which a [`ContentBlock`] cannot
/// hold. This gives the line with such keys renamed, if it has any. Inside a string, their quotes would be escaped.
pub fn without_object_contents(line: &str) -> Option<String> {
    let key = pattern!(r#""content": ?\{"#);
    if key.is_match(line) { Some(key.replace_all(line, r#""unread":{"#).into_owned()) } else { None }
}

/// The `data` of a progress record. For a subagent, it holds one of that subagent's records.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct SubagentProgress<'a> {
    pub agent_id: Option<JsonText<'a>>,
    pub message: Option<Box<ClaudeRecord<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct MessageOrigin<'a> {
    pub kind: Option<JsonText<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    pub r#type: JsonText<'a>,
    pub command_mode: LazyJson<'a>,
    pub origin: Option<MessageOrigin<'a>>,
    pub prompt: LazyJson<'a>,
}

/// `toolUseResult`, which a subagent's records often lack.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct ToolUseResult<'a> {
    pub r#type: LazyJson<'a>,
    pub original_file: Option<JsonText<'a>>,
    pub stdout: LazyJson<'a>,
    pub stderr: LazyJson<'a>,
    /// Where a long output was saved. If this is set, `stdout` is cut short too.
    pub persisted_output_path: LazyJson<'a>,
    pub interrupted: Option<bool>,
    pub background_task_id: LazyJson<'a>,
    /// The task of a `Monitor`.
    pub task_id: LazyJson<'a>,
    pub return_code_interpretation: LazyJson<'a>,
    pub agent_id: LazyJson<'a>,
    pub answers: LazyJson<'a>,
}

impl<'a> ToolUseResult<'a> {
    /// A value of another shape, such as an error's text, reads as empty.
    pub fn of(json: LazyJson<'a>) -> Self {
        json.read().unwrap_or_default()
    }

    /// What a person answered to `AskUserQuestion`, a line for each question.
    pub fn joined_answers(&self) -> String {
        let answers: BTreeMap<String, LazyJson> = self.answers.read().unwrap_or_default();
        let answers: Vec<String> = answers.values().filter_map(|answer| answer.text().map(Into::into)).collect();
        answers.join("\n")
    }
}

/// Enough of a record that cannot be read to tell whether it would have mattered.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct RecordOutline {
    pub r#type: ClaudeRecordKind,
}
