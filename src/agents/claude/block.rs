//! One block of a message: some text, a tool call or a tool's result.

use std::borrow::Cow;
use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::transcripts::json::{JoinedText, JsonText, LazyJson};

#[derive(Default)]
pub struct ContentBlock<'a> {
    pub r#type: BlockKind,
    pub text: LazyJson<'a>,
    pub id: Option<JsonText<'a>>,
    pub name: JsonText<'a>,
    pub input: LazyJson<'a>,
    pub tool_use_id: JsonText<'a>,
    /// The text of a tool's result.
    pub content: Cow<'a, str>,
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

#[derive(Deserialize)]
#[serde(field_identifier, rename_all = "snake_case")]
enum BlockField {
    Type,
    Text,
    Id,
    Name,
    Input,
    ToolUseId,
    Content,
    IsError,
    #[serde(other)]
    Other,
}

/// This is not derived, because the `content` of other blocks may have any shape. Keeping a result's as a [`LazyJson`]
/// too would scan each command's output three times.
impl<'de: 'a, 'a> Deserialize<'de> for ContentBlock<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(BlockVisitor)
    }
}

struct BlockVisitor;

impl<'de> Visitor<'de> for BlockVisitor {
    type Value = ContentBlock<'de>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a content block")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut fields: A) -> Result<Self::Value, A::Error> {
        let mut block = ContentBlock::default();
        while let Some(field) = fields.next_key()? {
            match field {
                BlockField::Type => block.r#type = fields.next_value()?,
                BlockField::Text => block.text = fields.next_value()?,
                BlockField::Id => block.id = fields.next_value()?,
                BlockField::Name => block.name = fields.next_value()?,
                BlockField::Input => block.input = fields.next_value()?,
                BlockField::ToolUseId => block.tool_use_id = fields.next_value()?,
                BlockField::Content if block.r#type == BlockKind::ToolResult => {
                    block.content = fields.next_value::<Option<JoinedText>>()?.unwrap_or_default().0;
                }
                BlockField::Content => block.content = fields.next_value::<LazyJson>()?.joined_text(),
                BlockField::IsError => block.is_error = fields.next_value()?,
                BlockField::Other => _ = fields.next_value::<IgnoredAny>()?,
            }
        }
        Ok(block)
    }
}
