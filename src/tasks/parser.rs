//! From Markdown to the lines that matter: headings, tasks and the text around them.

use super::blocks::{Block, Blocks};
use super::cues::Lexicon;
use super::list::TaskList;
use super::opening::Item;
use super::outline::Outline;
use super::wording::Wordings;
use crate::text;

/// What prose tells of the tasks, it tells in its first words. A task's own bullets go on longer.
const MAX_PROSE_BYTES: usize = 72;
const MAX_FIELD_BYTES: usize = 160;

/// With one kind of line ending.
pub fn decode(bytes: &[u8]) -> String {
    let source = text::decode(bytes);
    if source.contains('\r') { source.replace("\r\n", "\n").replace('\r', "\n") } else { source.into_owned() }
}

/// Reads versions of one list, each the faster for those before it.
pub struct Parser<'a> {
    pub lexicon: &'a Lexicon<'a>,
    blocks: Blocks,
    wordings: Wordings,
}

impl<'a> Parser<'a> {
    pub fn new(lexicon: &'a Lexicon) -> Self {
        Self { lexicon, blocks: Blocks::default(), wordings: Wordings::default() }
    }

    pub fn parse(&mut self, source: String) -> TaskList {
        let lines = split_lines(&source);
        let blocks = self.blocks.of(&lines);
        let mut outline = Outline::new(self.lexicon);
        let (mut number, mut offset) = (0, 0);
        while let Some(line) = lines.get(number) {
            let item = Item::read(line);
            let wrapped =
                if item.checkbox.is_some() { wrapped_lines(&lines[number + 1..], &blocks[number + 1..]) } else { 0 };
            let end = offset + lines[number..=number + wrapped].iter().map(|line| line.len() + 1).sum::<usize>();
            let text = source[offset + line.len() - item.text.len()..end - 1].trim_end();
            let mut read = |text| self.wordings.get(text, self.lexicon);
            match (blocks[number], item.checkbox) {
                (Block::Unclosed, Some(_)) => outline.hidden_task(number + 1),
                (Block::Fenced | Block::Comment | Block::Unclosed, _) => {}
                _ if text.is_empty() => {}
                (_, Some(checkbox)) => outline.task(&item, checkbox, read(text), number + 1, offset),
                (Block::Heading(level), _) => {
                    outline.heading(level, text, read(text.trim_matches(['#', ' '])), number + 1)
                }
                (Block::Text, _) => {
                    let length = if item.indent > 0 { MAX_FIELD_BYTES } else { MAX_PROSE_BYTES };
                    outline.text(&item, read(first_words(text, length)), number + 1);
                }
            }
            (number, offset) = (number + wrapped + 1, end);
        }

        self.wordings.forget_unused();
        outline.finish(source)
    }
}

/// Never half a word, which might be half a file's name or an id.
fn first_words(text: &str, length: usize) -> &str {
    let end = text.ceil_char_boundary(length);
    &text[..end + text[end..].bytes().take_while(u8::is_ascii_graphic).count()]
}

fn split_lines(source: &str) -> Vec<&str> {
    let mut start = 0;
    let ends = memchr::memchr_iter(b'\n', source.as_bytes()).chain([source.len()]);
    ends.map(|end| &source[std::mem::replace(&mut start, end + 1)..end]).collect()
}

/// How many of these lines go on with the sentence above them. A field, `Files: …`, does not.
fn wrapped_lines(lines: &[&str], blocks: &[Block]) -> usize {
    let goes_on = |line: &str| {
        let Item { is_bullet, text, .. } = Item::read(line);
        let is_field = || {
            text.starts_with(|c: char| c.is_uppercase() || c == '*') && text.bytes().take(32).any(|byte| byte == b':')
        };
        !is_bullet
            && !text.trim().is_empty()
            && !text.starts_with(['|', '<', '-'])
            && !is_field()
            && line.starts_with([' ', '\t'])
    };
    lines.iter().zip(blocks).take_while(|(line, block)| **block == Block::Text && goes_on(line)).count()
}
