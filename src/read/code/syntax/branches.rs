//! The branches in some code, and where each can be switched off.

use std::ops::Range;

use itertools::Itertools;

use super::behaviour;
use super::tokens;
use super::tree::Node;
use crate::languages::{Field, NodeKind, PiecePatterns};

#[derive(Clone, Debug)]
pub struct BranchSite {
    pub form: BranchForm,
    /// The condition, or the whole of an arm or of an `else`.
    pub switch: Range<usize>,
    /// From the condition to the end of the code that it guards.
    pub bytes: Range<usize>,
    /// A digest of the condition, of an arm's pattern, or of the condition that an `else` follows.
    pub condition: u64,
    /// A digest of the code that it guards.
    pub guarded: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BranchForm {
    If,
    Unless,
    Arm,
    Else,
}

/// In the order of the text. Those inside `left_out` are not given.
pub fn read(root: Node, left_out: &[Node], patterns: &PiecePatterns) -> Vec<BranchSite> {
    let mut sites = Vec::new();
    for node in root.descendants() {
        let is_conditional = node.is_listed(&patterns.conditionals);
        let is_branch = is_conditional || node.is_listed(&patterns.arms);
        if !is_branch || left_out.iter().any(|other| other.contains(node)) {
            continue;
        }
        if !is_conditional {
            sites.extend(arm(node, patterns));
        } else if let Some(site) = conditional(node, patterns) {
            let otherwise = else_branch(node, &site, patterns);
            sites.push(site);
            sites.extend(otherwise);
        }
    }
    sites.sort_by_key(|site| site.bytes.start);
    sites
}

fn conditional(branch: Node, patterns: &PiecePatterns) -> Option<BranchSite> {
    let condition = condition_nodes(branch);
    let first = *condition.first()?;
    let last = *condition.last()?;
    let mut switch = first.bytes().start..last.bytes().end;
    if first == last && first.kind() == NodeKind::Layout && first.text().starts_with('(') {
        switch = switch.start + 1..switch.end - 1;
    }
    let guarded = guarded_node(branch, &condition).unwrap_or(last);
    Some(BranchSite {
        form: if branch.kind() == NodeKind::Unless { BranchForm::Unless } else { BranchForm::If },
        bytes: switch.start.min(guarded.bytes().start)..switch.end.max(guarded.bytes().end),
        switch,
        condition: tokens::digest(condition.iter().map(|&node| behaviour::digest(node, patterns))),
        guarded: behaviour::digest(guarded, patterns),
    })
}

/// A condition is one node, but for a list such as Swift's `let fee = fee, fee > 0`.
fn condition_nodes(branch: Node<'_>) -> Vec<Node<'_>> {
    let from_condition = branch.all_children().skip_while(|child| !child.is_in_field(Field::Condition));
    let in_field = from_condition.take_while(|child| is_part_of_condition(*child)).collect_vec();
    if !in_field.is_empty() {
        return in_field;
    }
    let after_keyword = branch.all_children().skip_while(|child| child.text() != "if").nth(1);
    let first_argument = branch.child(NodeKind::Arguments).and_then(|arguments| arguments.children().next());
    first_argument.or(after_keyword).or_else(|| branch.children().next()).into_iter().collect()
}

fn is_part_of_condition(node: Node) -> bool {
    if node.is_in_field(Field::Condition) {
        return node.text() != "then";
    }
    let follows_binding = node.earlier().next().is_some_and(|before| matches!(before.text(), "let" | "var"));
    follows_binding || node.text() == "," || node.text().starts_with(": ")
}

fn guarded_node<'a>(branch: Node<'a>, condition: &[Node]) -> Option<Node<'a>> {
    let is_other = |child: &Node| child.text() != "if" && !condition.iter().any(|part| child.contains(*part));
    let block = branch.children().find(|child| child.is_code_block());
    branch.field(Field::Consequence).or(block).or_else(|| branch.children().find(is_other))
}

/// The `else` of an `if`. One that is empty, or leads straight to another `if`, is no choice of its own.
fn else_branch(branch: Node, if_site: &BranchSite, patterns: &PiecePatterns) -> Option<BranchSite> {
    if if_site.form != BranchForm::If || !matches!(leaves(branch).next()?.text(), "if" | "elsif") {
        return None;
    }
    let start = child_that_starts_with_else(branch).or_else(|| {
        // In Elixir, it lies in the `do` block.
        let block = branch.all_children().last().filter(|last| last.kind() == NodeKind::Closure)?;
        child_that_starts_with_else(block)
    })?;
    // Some grammars have a node for the whole clause. In others, the keyword and the code are children of the `if`.
    let clause = match start.is_leaf() {
        true => branch.all_children().skip_while(|child| *child != start).collect_vec(),
        false => vec![start],
    };
    let mut code = clause.iter().flat_map(|&node| leaves(node)).skip(1);
    if code.find(|leaf| !matches!(leaf.text(), "{" | "}" | ":"))?.text() == "if" {
        return None;
    }
    let bytes = start.bytes().start..clause.last()?.bytes().end;
    Some(BranchSite {
        form: BranchForm::Else,
        switch: bytes.clone(),
        bytes,
        condition: tokens::digest([BranchForm::Else as u64, if_site.condition]),
        guarded: tokens::digest(clause.iter().map(|&node| behaviour::digest(node, patterns))),
    })
}

fn child_that_starts_with_else(parent: Node<'_>) -> Option<Node<'_>> {
    parent.all_children().find(|&child| leaves(child).next().is_some_and(|first| first.text() == "else"))
}

/// The words and symbols of a node, without its comments.
fn leaves(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    node.descendants().filter(|leaf| leaf.is_leaf() && leaf.kind() != NodeKind::Comment)
}

/// An arm that stands alone, or takes what the others leave, is no choice of its own.
fn arm(arm: Node, patterns: &PiecePatterns) -> Option<BranchSite> {
    let has_others = arm.parent()?.children().filter(|other| other.is_listed(&patterns.arms)).nth(1).is_some();
    if !has_others || patterns.default_arms.iter().any(|pattern| pattern.regex().is_match(arm.text())) {
        return None;
    }
    let pattern = arm.children().next()?;
    let condition = behaviour::digest(pattern, patterns);
    let guarded = behaviour::digest_of(&behaviour::acting_tokens(arm, &[pattern], patterns));
    let comma = arm.parent()?.all_children().skip_while(|sibling| *sibling != arm).nth(1);
    let end = comma.filter(|comma| comma.text() == ",").unwrap_or(arm).bytes().end;
    Some(BranchSite { form: BranchForm::Arm, switch: arm.bytes().start..end, bytes: arm.bytes(), condition, guarded })
}
