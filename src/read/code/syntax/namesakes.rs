//! Tests that never run, because a later function or class takes their name.

use rustc_hash::FxHashMap;

use super::calls;
use super::marks::{MarkEffect, SkipMark};
use super::outline::Function;
use super::tree::Node;
use crate::languages::NodeKind;

/// Marks the hidden ones among a file's tests, which are in the order of the text.
pub fn mark_hidden(root: Node, tests: &mut [Function]) {
    let mut latest: FxHashMap<(usize, &str), Node> = FxHashMap::default();
    for item in root.descendants().filter(|&node| can_be_hidden(node)) {
        let (Some(name), Some(block)) = (calls::defined_name(item), block_around(item)) else { continue };
        let Some(earlier) = latest.insert((block.bytes().start, name.text()), item) else { continue };
        // A copy of the whole test does all that the test did.
        if earlier.text() == item.text() {
            continue;
        }
        let first = tests.partition_point(|test| test.bytes.start < earlier.bytes().start);
        for test in tests[first..].iter_mut().take_while(|test| test.bytes.end <= earlier.bytes().end) {
            test.body.marks.push(SkipMark { effect: MarkEffect::Hides, line: name.line() });
            test.body.hidden_by = Some(name.line());
        }
    }
}

/// Where blocks are not indented, as in Ruby, a second class of one name adds to the first.
fn can_be_hidden(node: Node) -> bool {
    node.kind() == NodeKind::Function || node.kind() == NodeKind::Scope && node.grammar().text.is_indented
}

fn block_around(item: Node) -> Option<Node> {
    item.ancestors().find(|around| around.is_code_block() || around.parent().is_none())
}
