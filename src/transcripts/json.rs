//! JSON as agents write it: borrowed, decoded only when asked for, and not always valid Unicode.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use itertools::Itertools;
use jiff::Timestamp;
use serde::de::value::SeqAccessDeserializer;
use serde::de::{Error, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

/// A string that may hold half of a surrogate pair, as output cut inside an emoji does.
#[derive(Clone, Debug, Default)]
pub struct JsonText<'a>(pub Cow<'a, str>);

impl Deref for JsonText<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

impl From<JsonText<'_>> for String {
    fn from(text: JsonText) -> Self {
        text.0.into_owned()
    }
}

impl<'de: 'a, 'a> Deserialize<'de> for JsonText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        // serde_json lets a lone surrogate through only when it is asked for bytes.
        match deserializer.deserialize_bytes(TextOrListVisitor::<Never>(PhantomData))? {
            TextOrList::Text(text) => Ok(text),
            TextOrList::List(_) => Err(Error::custom("expected a string")),
        }
    }
}

#[derive(Deserialize)]
enum Never {}

/// The content of a message: one string, or a list of blocks.
#[derive(Debug)]
pub enum TextOrList<'a, T> {
    Text(JsonText<'a>),
    List(Vec<T>),
}

impl<'de: 'a, 'a, T: Deserialize<'de>> Deserialize<'de> for TextOrList<'a, T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(TextOrListVisitor(PhantomData))
    }
}

struct TextOrListVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for TextOrListVisitor<T> {
    type Value = TextOrList<'de, T>;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a string or a list")
    }

    fn visit_borrowed_bytes<E: Error>(self, bytes: &'de [u8]) -> Result<Self::Value, E> {
        Ok(TextOrList::Text(JsonText(utf8(bytes))))
    }

    fn visit_bytes<E: Error>(self, bytes: &[u8]) -> Result<Self::Value, E> {
        Ok(TextOrList::Text(JsonText(utf8(bytes).into_owned().into())))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, items: A) -> Result<Self::Value, A::Error> {
        Vec::deserialize(SeqAccessDeserializer::new(items)).map(TextOrList::List)
    }
}

#[derive(Deserialize)]
struct TextBlock<'a> {
    #[serde(borrow)]
    text: Option<JsonText<'a>>,
}

/// A string, or the text blocks of a list with a line break between them.
#[derive(Default)]
pub struct JoinedText<'a>(pub Cow<'a, str>);

impl<'de: 'a, 'a> Deserialize<'de> for JoinedText<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Ok(Self(match TextOrList::<TextBlock>::deserialize(deserializer)? {
            TextOrList::Text(text) => text.0,
            TextOrList::List(blocks) => blocks.iter().filter_map(|block| block.text.as_deref()).join("\n").into(),
        }))
    }
}

pub fn utf8(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode_without_bom_handling(bytes).0
}

/// A JSON value whose syntax has been checked, and which is parsed only on demand.
#[derive(Clone, Copy, Debug, Default, Deserialize)]
#[serde(transparent)]
pub struct LazyJson<'a>(#[serde(borrow)] Option<&'a RawValue>);

impl<'a> LazyJson<'a> {
    pub fn source(self) -> &'a str {
        self.0.map_or("null", RawValue::get)
    }

    pub fn is_present(self) -> bool {
        self.0.is_some()
    }

    /// The value as a `T`, or `None` if it is absent or has another shape.
    pub fn read<T: Deserialize<'a>>(self) -> Option<T> {
        serde_json::from_str(self.0?.get()).ok()
    }

    pub fn text(self) -> Option<JsonText<'a>> {
        self.read()
    }

    /// A string, or the text blocks of a list.
    pub fn joined_text(self) -> Cow<'a, str> {
        self.read::<JoinedText>().unwrap_or_default().0
    }

    /// The texts that [`Self::joined_text`] joins.
    pub fn text_blocks(self) -> Vec<String> {
        match self.read::<TextOrList<TextBlock>>() {
            Some(TextOrList::Text(text)) => vec![text.into()],
            Some(TextOrList::List(blocks)) => {
                blocks.into_iter().filter_map(|block| block.text).map(Into::into).collect()
            }
            None => Vec::new(),
        }
    }

    /// The length of a list.
    pub fn count(self) -> Option<usize> {
        self.read::<Vec<LazyJson>>().map(|items| items.len())
    }

    /// The value as a time, from RFC 3339 or from milliseconds since 1970.
    pub fn time(self) -> Option<Timestamp> {
        match self.source().strip_prefix('"') {
            Some(quoted) => quoted.trim_end_matches('"').parse().ok(),
            None => Timestamp::from_millisecond(self.read::<f64>()? as i64).ok(),
        }
    }
}
