//! The names and arguments of calls and attributes, whatever the language.

use itertools::Itertools;

use super::tree::Node;
use crate::languages::{Field, NodeKind};

/// No name that matters has more parts, and a chain of calls can be very long.
const MAX_PARTS: usize = 8;

/// One part of `it.skipIf(slow)("adds", …)` or `pytest.mark.skip`.
#[derive(Clone, Copy)]
pub struct CallPart<'a> {
    pub name: &'a str,
    /// The arguments, or else the block, of the first call made on this part.
    pub arguments: Option<Node<'a>>,
}

/// The parts of a call's or a member's name, last first.
pub fn parts(node: Node) -> Vec<CallPart> {
    last_parts(node, usize::MAX)
}

/// The same, but no more than `count` of them.
pub fn last_parts(node: Node, count: usize) -> Vec<CallPart> {
    let mut parts = Vec::new();
    let mut next = Some(node);
    let mut arguments = None;
    for _ in 0..2 * MAX_PARTS {
        let Some(node) = next else { break };
        next = node.children().next();
        let name = match node.kind() {
            NodeKind::Name => Some(node),
            // In `a::b::c`, some grammars nest the later names.
            NodeKind::Member
                if let Some(rest) = node.children().last().filter(|last| last.kind() == NodeKind::Member) =>
            {
                next = Some(rest);
                None
            }
            NodeKind::Member => node.children().skip(1).find(|child| child.kind() == NodeKind::Name),
            NodeKind::Call => {
                arguments = node.child(NodeKind::Arguments).or_else(|| trailing_block(node));
                let method = node.field(Field::Method);
                if method.is_some() {
                    next = node.field(Field::Receiver);
                }
                method
            }
            _ => break,
        };
        parts.extend(name.map(|name| CallPart { name: name.text(), arguments: arguments.take() }));
        if parts.len() == count {
            break;
        }
    }
    parts
}

pub fn dotted(parts: &[CallPart]) -> String {
    parts.iter().rev().map(|part| part.name).join(".")
}

/// A call's own arguments.
pub fn arguments(call: Node) -> impl Iterator<Item = Node> {
    call.child(NodeKind::Arguments).into_iter().flat_map(Node::children)
}

/// The block that follows a call's name or arguments, as in `it "adds" do … end`.
pub fn trailing_block(call: Node) -> Option<Node> {
    call.children().skip(1).find(|child| child.is_code_block())
}

/// The name of a function, scope or definition: in its field or, where a call defines it, among the arguments.
pub fn defined_name(item: Node) -> Option<Node> {
    let Some(name) = item.field(Field::Name) else {
        return item.child(NodeKind::Arguments)?.descendants().find(|node| node.kind() == NodeKind::Name);
    };
    // `Cart::total` defines `total`.
    std::iter::successors(
        Some(name),
        |name| if name.kind() == NodeKind::Member { name.children().last() } else { None },
    )
    .last()
}

/// An attribute, decorator or annotation.
#[derive(Clone, Copy)]
pub struct Attribute<'a> {
    pub node: Node<'a>,
    /// The last part of it.
    pub name: &'a str,
    /// What is between its brackets or, if it has none, after its name.
    pub arguments: &'a str,
}

impl<'a> Attribute<'a> {
    pub fn read(node: Node<'a>) -> Self {
        let text = node.text().trim().trim_start_matches(['#', '!', '[', '@', ' ']);
        let (path, rest) = text.split_at(text.find(['(', '=', ']', '#', '\n', ' ']).unwrap_or(text.len()));
        let rest = rest.trim_start_matches(' ');
        let arguments = match rest.strip_prefix('(') {
            Some(rest) => rest.rsplit_once(')').map_or("", |(inside, _)| inside),
            None if rest.starts_with(['=', ']', '#', '\n']) => "",
            None => rest,
        };
        Self {
            node,
            name: path.rsplit(['.', ':', '\\']).next().unwrap_or_default().trim(),
            arguments: arguments.trim(),
        }
    }

    /// The attributes of a function, class, module or declaration of a test.
    pub fn of(item: Node<'a>) -> Vec<Self> {
        let above = item.earlier().take_while(|node| matches!(node.kind(), NodeKind::Attribute | NodeKind::Comment));
        let among_modifiers = item.child(NodeKind::Modifiers).into_iter().flat_map(Node::children);
        let holder = if matches!(item.kind(), NodeKind::Function | NodeKind::Scope) { Some(item) } else { None };
        let own = holder.into_iter().flat_map(Node::children);
        above
            .chain(among_modifiers)
            .chain(own)
            .filter(|node| node.kind() == NodeKind::Attribute)
            .map(Self::read)
            .collect()
    }
}

/// `isWindows` and `IS_WINDOWS` are both `is windows`.
pub fn spaced(code: &str) -> String {
    let mut words = String::new();
    for (before, character) in std::iter::once(' ').chain(code.chars()).tuple_windows() {
        if before.is_lowercase() && character.is_uppercase() {
            words.push(' ');
        }
        words.push(if character == '_' { ' ' } else { character.to_ascii_lowercase() });
    }
    words
}
