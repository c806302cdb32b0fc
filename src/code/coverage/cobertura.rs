//! Cobertura XML.

use anyhow::ensure;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::{Report, record};
use crate::error::{Context, Result};

pub fn parse(text: &str) -> Result<Report> {
    let mut reader = Reader::from_str(text);
    let (mut report, mut sources, mut file, mut is_whole) = (Report::new(), Vec::new(), None, false);
    loop {
        match reader.read_event()? {
            Event::Start(tag) if is(&tag, "source") => sources.push(reader.read_text(tag.name())?.trim().to_owned()),
            Event::Start(tag) | Event::Empty(tag) if is(&tag, "class") => {
                let name = attribute(&tag, "filename")?;
                // With several roots, nothing says which one a file is under.
                let path = match &sources[..] {
                    [root] if !name.starts_with('/') => format!("{root}/{name}"),
                    _ => name,
                };
                file = Some(report.entry(path).or_default());
            }
            Event::Start(tag) | Event::Empty(tag) if is(&tag, "line") => {
                let line = attribute(&tag, "number")?.parse().context("a line's number")?;
                let hits: f64 = attribute(&tag, "hits")?.parse().context("a line's hits")?;
                record(file.as_mut().context("a line is in no class")?, line, hits > 0.0);
            }
            Event::End(tag) => is_whole = tag.name().as_ref() == "coverage",
            Event::Eof => break,
            _ => {}
        }
    }
    ensure!(is_whole || report.is_empty(), "it is cut off");
    Ok(report)
}

fn is(tag: &BytesStart, name: &str) -> bool {
    tag.name().as_ref() == name
}

fn attribute(tag: &BytesStart, name: &str) -> Result<String> {
    let found = tag.try_get_attribute(name)?.with_context(|| format!("<{}> has no {name}", tag.name().as_ref()))?;
    Ok(found.normalized_value(XmlVersion::Implicit1_0)?.trim().to_owned())
}
