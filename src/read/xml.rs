//! The elements of an XML report, one at a time.

use std::str::FromStr;

use anyhow::{anyhow, ensure};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion, escape};

use crate::model::error::{Context, Result};

#[derive(Clone)]
pub struct XmlDocument<'a> {
    reader: Reader<&'a [u8]>,
    open_elements: usize,
}

pub struct XmlElement<'a>(BytesStart<'a>);

impl<'a> XmlDocument<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut reader = Reader::from_str(text);
        reader.config_mut().expand_empty_elements = true;
        Self { reader, open_elements: 0 }
    }

    /// The next element at any depth, or none at the end of a whole document.
    pub fn next_element(&mut self) -> Result<Option<XmlElement<'a>>> {
        loop {
            match self.reader.read_event()? {
                Event::Start(tag) => {
                    self.open_elements += 1;
                    return Ok(Some(XmlElement(tag)));
                }
                Event::End(_) => self.open_elements = self.open_elements.saturating_sub(1),
                Event::Eof => break,
                _ => {}
            }
        }
        ensure!(self.open_elements == 0, "it is cut off");
        Ok(None)
    }

    /// How many elements are open, counting the one that was just read.
    pub fn depth(&self) -> usize {
        self.open_elements
    }

    /// The text inside the element that was just read.
    pub fn text_of(&mut self, element: &XmlElement) -> Result<String> {
        let text = self.reader.read_text(element.0.name())?;
        self.open_elements -= 1;
        let text = text.trim();
        match text.strip_prefix("<![CDATA[").and_then(|rest| rest.strip_suffix("]]>")) {
            Some(literal) => Ok(literal.into()),
            // Some tools write a path's `&` as it is.
            None => Ok(escape::unescape(text).unwrap_or(text.into()).into()),
        }
    }
}

impl XmlElement<'_> {
    pub fn is(&self, name: &str) -> bool {
        self.0.name().as_ref() == name
    }

    pub fn optional<T: FromStr>(&self, attribute: &str) -> Result<Option<T>> {
        let Some(found) = self.0.try_get_attribute(attribute)? else { return Ok(None) };
        let value = found.normalized_value(XmlVersion::Implicit1_0)?.trim().parse();
        value.map(Some).map_err(|_| anyhow!("a <{}> has an invalid {attribute}", self.0.name().as_ref()))
    }

    pub fn required<T: FromStr>(&self, attribute: &str) -> Result<T> {
        self.optional(attribute)?.with_context(|| format!("a <{}> has no {attribute}", self.0.name().as_ref()))
    }
}
