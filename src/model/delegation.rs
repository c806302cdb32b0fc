//! What people and agents said, reduced to the facts that the gates need. The facts hold no free text: only lengths,
//! kinds, and words that the policy lists.

use std::collections::BTreeSet;
use std::ops::Not;

use arcstr::ArcStr;
use serde::{Deserialize, Serialize};
use strum::Display;

/// Stands for a target or a category that is not shaped like a name.
pub const FREE_TEXT: &str = "<free text>";

/// Something that a person typed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct UserMessage {
    /// The phrases of `plan-write.triggers` that the message holds.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    pub triggers: BTreeSet<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Delegation {
    pub target: Option<String>,
    /// The target as the transcript has it, if `target` only stands for it. Released fingerprints were made from it.
    #[serde(skip)]
    pub original_target: Option<String>,
    #[serde(default)]
    pub blocked: bool,
    /// The subagent's thread, set by the session's reader only if its transcript was read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub child: Option<ArcStr>,
    /// The category that the call gave in place of a target, if the policy maps it to no agent.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unknown_category: Option<String>,
    /// Whether the target is one of `read_only_agents`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub read_only: bool,
    /// What the prompt says, unless it is encrypted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub brief: Option<Box<Brief>>,
}

impl Delegation {
    /// Whether the subagent may have been asked to write code.
    pub fn may_change_code(&self) -> bool {
        match &self.brief {
            Some(brief) if self.read_only => brief.risky,
            Some(brief) => !brief.order.spares_code(),
            None => !self.read_only,
        }
    }
}

/// What a delegation's prompt says.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Brief {
    /// The prompt's length in characters, trimmed.
    pub length: usize,
    pub order: PromptOrder,
    /// The name of the case that decided `order`. A record does not keep it.
    #[serde(skip)]
    pub decided_by: Option<&'static str>,
    /// Whether the prompt orders a change that touches one of `delegation-brief.risks`.
    #[serde(default, skip_serializing_if = "Not::not")]
    pub risky: bool,
    #[serde(default)]
    pub parts: BTreeSet<BriefPart>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub topics: Vec<TopicMention>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PromptOrder {
    /// A change to code.
    Change,
    /// A change to code that is only inferred: from a list, a late sentence, the writer's own aim or an object that
    /// may not be code.
    LikelyChange,
    /// A plan file, handed over to be carried out.
    PlanFile,
    /// Documents only.
    Documents,
    /// A question, search, review or plan.
    Inquiry,
    /// The prompt forbids every change.
    ReadOnly,
    Unclear,
}

impl PromptOrder {
    /// Whether the prompt plainly asks for no change to code.
    pub fn spares_code(self) -> bool {
        matches!(self, Self::Documents | Self::Inquiry | Self::ReadOnly)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "kebab-case")]
pub enum BriefPart {
    Goal,
    Steps,
    DoneWhen,
}

impl BriefPart {
    pub const ALL: [Self; 3] = [Self::Goal, Self::Steps, Self::DoneWhen];
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TopicMention {
    /// The topic's name in the policy.
    pub topic: String,
    /// The policy's words that showed the topic.
    pub words: BTreeSet<String>,
    /// Whether the topic is sure. If not, it rests on one word that also has another meaning.
    pub certain: bool,
}
