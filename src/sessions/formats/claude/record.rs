//! The records of a session file, and of stream-json, which spells the envelope in snake case.

use serde::Deserialize;

use crate::sessions::json::{Lazy, Text, TextOrList};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kind {
    User,
    Assistant,
    Attachment,
    Progress,
    QueueOperation,
    AgentSetting,
    System,
    /// These two carry no session id, yet only Claude Code writes them.
    Summary,
    FileHistorySnapshot,
    #[default]
    #[serde(other)]
    Other,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Record<'a> {
    pub r#type: Kind,
    pub subtype: Lazy<'a>,
    pub session_id: Option<Text<'a>>,
    /// Some versions write both spellings.
    #[serde(rename = "session_id")]
    pub stream_session_id: Option<Text<'a>>,
    pub timestamp: Lazy<'a>,
    pub cwd: Option<Text<'a>>,
    pub git_branch: Option<Text<'a>>,
    pub message: Option<Message<'a>>,
    #[serde(alias = "tool_use_result")]
    pub tool_use_result: Lazy<'a>,

    pub is_sidechain: Option<bool>,
    pub agent_id: Option<Text<'a>>,
    /// In stream-json, the delegation that a subagent's record belongs to.
    #[serde(rename = "parent_tool_use_id")]
    pub within_call: Option<Text<'a>>,
    /// The same, for a progress record.
    #[serde(rename = "parentToolUseID")]
    pub progress_of: Option<Text<'a>>,
    pub data: Option<Progress<'a>>,
    pub agent_setting: Lazy<'a>,

    pub origin: Option<Origin<'a>>,
    pub prompt_source: Option<Text<'a>>,
    pub is_meta: Option<bool>,
    pub is_synthetic: Option<bool>,
    pub is_compact_summary: Option<bool>,
    pub plan_content: Lazy<'a>,
    pub attachment: Option<Attachment<'a>>,
    pub operation: Lazy<'a>,
    pub content: Lazy<'a>,

    /// These two close a background task in stream-json.
    #[serde(rename = "task_id")]
    pub task_id: Lazy<'a>,
    pub summary: Lazy<'a>,
}

#[derive(Deserialize)]
pub struct Message<'a> {
    #[serde(borrow)]
    pub content: TextOrList<'a, Block<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Block<'a> {
    pub r#type: BlockKind,
    pub text: Lazy<'a>,
    pub id: Option<Text<'a>>,
    pub name: Text<'a>,
    pub input: Lazy<'a>,
    pub tool_use_id: Text<'a>,
    pub content: Lazy<'a>,
    pub is_error: Option<bool>,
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

/// Of a subagent, it holds one of its records.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Progress<'a> {
    pub agent_id: Option<Text<'a>>,
    pub message: Option<Box<Record<'a>>>,
}

#[derive(Default, Deserialize)]
#[serde(default, bound(deserialize = "'de: 'a"))]
pub struct Origin<'a> {
    pub kind: Option<Text<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Attachment<'a> {
    pub r#type: Text<'a>,
    pub command_mode: Lazy<'a>,
    pub origin: Option<Origin<'a>>,
    pub prompt: Lazy<'a>,
}

/// `toolUseResult`, which a subagent's records often lack.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Detail<'a> {
    pub r#type: Lazy<'a>,
    pub original_file: Lazy<'a>,
    pub stdout: Lazy<'a>,
    /// With this, `stdout` is cut short too.
    pub persisted_output_path: Lazy<'a>,
    pub interrupted: Option<bool>,
    pub background_task_id: Lazy<'a>,
    pub return_code_interpretation: Lazy<'a>,
    pub agent_id: Lazy<'a>,
    pub answers: Lazy<'a>,
}

/// Enough of any record to tell whose it is, and whether it would have mattered.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
pub struct Outline<'a> {
    pub r#type: Kind,
    pub message: Lazy<'a>,
    pub uuid: Lazy<'a>,
    pub session_id: Lazy<'a>,
    #[serde(rename = "session_id")]
    pub stream_session_id: Lazy<'a>,
    pub leaf_uuid: Lazy<'a>,
}

impl Outline<'_> {
    pub fn is_claudes(&self) -> bool {
        let has_id =
            [self.uuid, self.session_id, self.stream_session_id, self.leaf_uuid].iter().any(|id| id.is_present());
        match self.r#type {
            Kind::Other => false,
            Kind::User | Kind::Assistant => self.message.source().starts_with('{'),
            Kind::FileHistorySnapshot => true,
            _ => has_id,
        }
    }
}
