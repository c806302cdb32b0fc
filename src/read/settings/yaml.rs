//! YAML, with its aliases and merge keys.

use rustc_hash::FxHashMap;
use saphyr_parser::{Event, Parser};

use super::{ConfigFault, ConfigNode, MAX_DEPTH};

/// Aliases can make a small file stand for a huge one.
const MAX_NODES: usize = 200_000;
const MERGE_KEY: &str = "<<";

/// A node, and how large it is once its aliases are written out.
#[derive(Clone)]
struct SizedNode {
    node: ConfigNode,
    nodes: usize,
    depth: usize,
}

/// A sequence or mapping whose end is still to come. A mapping holds its keys and values in turn.
#[derive(Default)]
struct OpenCollection {
    line: usize,
    anchor: usize,
    children: Vec<SizedNode>,
}

/// Gives the last document, since GitLab puts a header before the one that matters.
pub fn parse(text: &str) -> Result<ConfigNode, ConfigFault> {
    let mut anchors: FxHashMap<usize, SizedNode> = FxHashMap::default();
    let mut open = Vec::new();
    let mut current = OpenCollection::default();
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| ConfigFault { line: Some(error.marker().line()) })?;
        let line = span.start.line();
        let fault = ConfigFault { line: Some(line) };
        let (finished, anchor) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) => {
                open.push(std::mem::replace(&mut current, OpenCollection { line, anchor, children: Vec::new() }));
                continue;
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let closed = std::mem::replace(&mut current, open.pop().unwrap_or_default());
                let anchor = closed.anchor;
                (closed.into_node(event == Event::MappingEnd), Some(anchor))
            }
            Event::Scalar(text, _, anchor, _) => {
                (SizedNode { node: ConfigNode::text_at(line, &text), nodes: 1, depth: 1 }, Some(anchor))
            }
            Event::Alias(anchor) => (anchors.get(&anchor).cloned().ok_or(fault.clone())?, None),
            _ => continue,
        };
        if finished.nodes > MAX_NODES || finished.depth > MAX_DEPTH {
            return Err(fault);
        }
        // Anchors are numbered from 1.
        if let Some(anchor @ 1..) = anchor {
            anchors.insert(anchor, finished.clone());
        }
        current.children.push(finished);
    }
    let mut documents = current.children.into_iter().map(|document| document.node);
    Ok(documents.rfind(|document| document.text().is_none()).unwrap_or(ConfigNode::table_at(1, Vec::new())))
}

impl OpenCollection {
    fn into_node(self, is_mapping: bool) -> SizedNode {
        let nodes = 1 + self.children.iter().map(|child| child.nodes).sum::<usize>();
        let depth = 1 + self.children.iter().map(|child| child.depth).max().unwrap_or(0);
        let children: Vec<_> = self.children.into_iter().map(|child| child.node).collect();
        let node = if is_mapping { mapping(self.line, &children) } else { ConfigNode::list_at(self.line, children) };
        SizedNode { node, nodes, depth }
    }
}

fn mapping(line: usize, keys_and_values: &[ConfigNode]) -> ConfigNode {
    let mut entries = Vec::new();
    let mut merged = Vec::new();
    for [key, value] in keys_and_values.as_chunks().0 {
        match key.text().unwrap_or_default() {
            MERGE_KEY => merged.extend(value.items().iter().flat_map(ConfigNode::entries)),
            key => entries.push((key.to_owned(), value.clone())),
        }
    }
    for (key, value) in merged {
        if entries.iter().all(|(own, _)| own != key) {
            entries.push((key.clone(), value.clone()));
        }
    }
    ConfigNode::table_at(line, entries)
}
