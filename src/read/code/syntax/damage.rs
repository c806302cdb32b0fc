//! What the parts of a file that a grammar rejects may hide.
//!
//! The parser reads on after such a part, so the rest of the file is audited. Only the tests and functions that it
//! may have misread are set aside, and the file is unaudited only if the change touches one of those.

use std::ops::Range;

use rustc_hash::FxHashSet;

use super::outline::{Function, Outline};
use super::tree::{Node, Tree, is_bracket};
use crate::languages::NodeKind;
use crate::text::lines::LineCursor;

#[derive(Debug)]
pub struct Damage {
    /// The offsets of the code whose place in the file is not known, in order.
    /// A stray word within one line, such as an unknown macro or modifier, hides nothing and is not among them.
    breaks: Vec<usize>,
    comments: Vec<Range<usize>>,
}

/// Where a change could not be read.
#[derive(Clone, Copy, Debug)]
pub enum UnreadLine {
    AtBase(usize),
    AtHead(usize),
}

impl Damage {
    pub fn of(tree: &Tree) -> Option<Self> {
        if !tree.has_errors {
            return None;
        }
        let mut damage = Self { breaks: tree.missing_brackets.clone(), comments: Vec::new() };
        for node in tree.root().descendants() {
            match node.kind() {
                NodeKind::Comment => damage.comments.push(node.bytes()),
                NodeKind::Unplaced if is_break(node) => {
                    let strays =
                        node.all_children().filter(|child| child.is_leaf() && child.kind() != NodeKind::Comment);
                    damage.breaks.extend(strays.chain([node]).map(|stray| stray.bytes().start));
                }
                _ => {}
            }
        }
        damage.breaks.sort_unstable();
        Some(damage)
    }

    fn breaks_in(&self, bytes: &Range<usize>) -> bool {
        let next = self.breaks.get(self.breaks.partition_point(|&offset| offset < bytes.start));
        next.is_some_and(|&offset| offset <= bytes.end)
    }

    fn is_in_comment(&self, offset: usize) -> bool {
        let next = self.comments.get(self.comments.partition_point(|comment| comment.end <= offset));
        next.is_some_and(|comment| comment.contains(&offset))
    }
}

/// Whether some unplaced code spans lines, or leaves a bracket unpaired.
fn is_break(unplaced: Node) -> bool {
    let brackets = unplaced.all_children().map(Node::text).filter(|text| is_bracket(text));
    let depth: i32 = brackets.map(|bracket| if "([{".contains(bracket) { 1 } else { -1 }).sum();
    depth != 0 || unplaced.text().trim().contains('\n')
}

/// One version of a file that was parsed whole.
struct ParsedVersion<'a> {
    text: &'a str,
    outline: &'a Outline,
    lines: Vec<&'a str>,
    /// The lines outside comments, trimmed.
    code_lines: FxHashSet<&'a str>,
    names: FxHashSet<&'a str>,
}

impl<'a> ParsedVersion<'a> {
    fn new(text: &'a str, outline: &'a Outline) -> Self {
        let mut lines = Vec::new();
        let mut code_lines = FxHashSet::default();
        let mut offset = 0;
        for line in text.split_inclusive('\n') {
            let start = offset + line.len() - line.trim_start().len();
            if !outline.damage.as_ref().is_some_and(|damage| damage.is_in_comment(start)) {
                code_lines.insert(line.trim());
            }
            lines.push(line.trim());
            offset += line.len();
        }
        let items = outline.tests.iter().chain(&outline.helpers).chain(&outline.functions);
        Self { text, outline, lines, code_lines, names: items.map(|item| item.name.as_str()).collect() }
    }

    fn breaks(&self) -> &[usize] {
        self.outline.damage.as_ref().map_or(&[], |damage| &damage.breaks)
    }

    fn is_broken(&self, item: &Function) -> bool {
        self.outline.damage.as_ref().is_some_and(|damage| damage.breaks_in(&item.bytes))
    }

    /// Whether the other version has an item's heading, where the parser did not see an item.
    fn is_hidden_in(&self, item: &Function, other: &Self) -> bool {
        let has_heading = self.lines.get(item.line - 1).is_some_and(|heading| other.code_lines.contains(heading));
        other.outline.damage.is_some() && has_heading && !other.names.contains(item.name.as_str())
    }

    /// The items that cannot be compared with the other version's.
    fn misread(&self, other: &Self) -> Vec<&'a Function> {
        let test_code = self.outline.tests.iter().chain(&self.outline.helpers);
        let test_code = test_code.filter(|item| self.is_broken(item) || self.is_hidden_in(item, other));
        // Of a production function, it matters only whether it is new.
        let functions = self.outline.functions.iter().filter(|item| !other.names.contains(item.name.as_str()));
        test_code.chain(functions.filter(|item| self.is_broken(item) || self.is_hidden_in(item, other))).collect()
    }

    /// The line of the first of some items that differs in the other version.
    fn first_changed(&self, items: &[&Function], other: &Self) -> Option<usize> {
        let mut changed =
            items.iter().filter(|item| !other.text.contains(self.text.get(item.bytes.clone()).unwrap_or_default()));
        changed.next().map(|item| item.line)
    }

    /// The first line with a break that the other version does not have.
    fn first_new_break(&self, other: &Self) -> Option<usize> {
        let mut cursor = LineCursor::new(self.text, 1);
        for &offset in self.breaks() {
            let line = cursor.move_to(offset.min(self.text.len()));
            if other.breaks().is_empty()
                || self.lines.get(line - 1).is_some_and(|text| !other.code_lines.contains(text))
            {
                return Some(line);
            }
        }
        None
    }
}

/// Takes the items that may be misread out of both outlines. Says where the change touches one, if it does.
pub fn set_aside_misread(texts: [&str; 2], outlines: &mut [Outline; 2]) -> Option<UnreadLine> {
    if outlines.iter().all(|outline| outline.damage.is_none()) {
        return None;
    }
    let old = ParsedVersion::new(texts[0], &outlines[0]);
    let new = ParsedVersion::new(texts[1], &outlines[1]);
    let old_misread = old.misread(&new);
    let new_misread = new.misread(&old);
    let at_head = new.first_new_break(&old).or_else(|| new.first_changed(&new_misread, &old));
    let unread =
        at_head.map(UnreadLine::AtHead).or_else(|| old.first_changed(&old_misread, &new).map(UnreadLine::AtBase));
    let names: FxHashSet<String> = old_misread.iter().chain(&new_misread).map(|item| item.name.clone()).collect();
    for outline in outlines {
        forget_tables_of(&names, outline);
        for items in [&mut outline.tests, &mut outline.helpers, &mut outline.functions] {
            items.retain(|item| !names.contains(&item.name));
        }
    }
    unread
}

/// A table knows its test by position, so this comes before the tests of these names are taken out.
fn forget_tables_of(names: &FxHashSet<String>, outline: &mut Outline) {
    let leaving: Vec<_> = (0..outline.tests.len()).filter(|&test| names.contains(&outline.tests[test].name)).collect();
    outline.tables.retain(|table| table.test.is_none_or(|test| leaving.binary_search(&test).is_err()));
    for test in outline.tables.iter_mut().filter_map(|table| table.test.as_mut()) {
        *test -= leaving.partition_point(|earlier| earlier < test);
    }
}
