//! All that one line says by itself. Revisions of a list share most lines, so each is read once.

use std::cell::OnceCell;
use std::rc::Rc;

use arcstr::ArcStr;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::emphasis;
use super::hints::{TaskHint, WordingCase};
use super::keywords::{KeywordClasses, Lexicon};
use super::names::{self, NameSources, TaskNames};
use super::opening::{self, Opening, StoryTag};
use super::sentence::{PathArea, Sentence};
use super::work;
use crate::model::path::last_written_name;
use crate::policy::tasks::KeywordClass;
use crate::text::words::LowerCaseText;

/// How much of a line is read. What the line is about is settled long before this.
pub const MAX_READ_BYTES: usize = 2048;
/// A longer run of bold words is the task itself.
const MAX_LABEL_BYTES: usize = 32;

/// A line as it is written, without its bullet and its box.
#[derive(Clone, Debug)]
pub struct WrittenLine {
    source: ArcStr,
    body_start: usize,
}

impl WrittenLine {
    /// The line without its id, tags and labels.
    fn body(&self) -> &str {
        &self.source[self.body_start..self.source.floor_char_boundary(MAX_READ_BYTES)]
    }

    /// The task's own words, on one line.
    pub fn text(&self) -> String {
        emphasis::without_marks(&self.source[..self.body_start], self.body()).split_whitespace().collect_vec().join(" ")
    }
}

#[derive(Debug)]
pub struct Wording {
    pub written: WrittenLine,
    pub id: Option<Box<str>>,
    pub story: Option<StoryTag>,
    /// The classes of the line's tags, labels and asides in brackets.
    pub tags: KeywordClasses,
    /// What the line's first clause is wholly about: `Validation`, but not `Input validation`.
    pub bare: KeywordClasses,
    /// The classes of the keywords of the first clause.
    pub lead: KeywordClasses,
    /// The classes of those of them that come before the first preposition.
    pub object: KeywordClasses,
    /// The classes of all the line's keywords.
    pub classes: KeywordClasses,
    /// Whether the line speaks of code before it speaks of tests: `Implementation (after the tests fail)`.
    pub puts_code_first: bool,
    /// The case that says what the line's own words hint of its kind.
    pub case: &'static WordingCase,
    /// The hash of `plain`.
    pub key: u64,
    pub test_files: Vec<Box<str>>,
    /// The names of the production files that the line says to write.
    pub source_files: Vec<Box<str>>,
    /// Whether all that the line changes is a document or a setting, though its verb would fit code.
    pub is_upkeep: bool,
    /// The ranges of ids, first and last, that the line says it waits for.
    pub depends: Vec<(Box<str>, Box<str>)>,
    heading_story: OnceCell<Option<StoryTag>>,
    name_sources: NameSources,
    names: OnceCell<TaskNames>,
}

impl Wording {
    fn read(source: &str, lexicon: &Lexicon) -> Self {
        let text = &source[..source.floor_char_boundary(MAX_READ_BYTES)];
        let Opening { id, story, tags, rest } = Opening::read(text, lexicon);
        let sentence = Sentence::read(rest, lexicon);
        let tags = tags.and(asides(&sentence));
        let test_files = sentence.mentions.iter().filter(|mention| mention.is_file && mention.place == PathArea::Tests);
        let first_work = sentence.hits.iter().find(|keyword| {
            keyword.classes.any(&[KeywordClass::Test, KeywordClass::Red, KeywordClass::Implement, KeywordClass::Green])
        });
        let case = case_after_label(rest, tags, lexicon).unwrap_or_else(|| WordingCase::of(&sentence, tags));
        Self {
            written: WrittenLine { source: source.into(), body_start: text.len() - rest.len() },
            id: id.map(Into::into),
            story: story.or_else(|| story_in_later_tag(rest, lexicon)),
            tags,
            bare: bare(&sentence),
            lead: KeywordClasses::of(sentence.lead()),
            object: work::object(&sentence),
            classes: sentence.classes(),
            puts_code_first: KeywordClasses::of(first_work).any(&[KeywordClass::Implement, KeywordClass::Green]),
            case,
            key: names::hash(plain(rest)),
            test_files: test_files
                .map(|file| last_written_name(file.path))
                .filter(|name| !is_rest_of_pattern(name))
                .map(Into::into)
                .collect(),
            source_files: work::source_files(&sentence),
            is_upkeep: work::is_upkeep(&sentence, case.hint, rest),
            depends: if mentions_dependency(&sentence, rest) { depends(rest, lexicon) } else { Vec::new() },
            heading_story: OnceCell::new(),
            name_sources: NameSources::of(sentence),
            names: OnceCell::new(),
        }
    }

    /// The task's own words, on one line.
    pub fn text(&self) -> String {
        self.written.text()
    }

    /// The task's words, without what ticking adds or an editor changes.
    pub fn plain(&self) -> String {
        plain(self.written.body())
    }

    /// Whether the line opens as a task does: `T001: …` or `Task 3: …`.
    pub fn looks_like_task(&self) -> bool {
        self.id.is_some()
            && self.written.source.trim_start_matches(|c: char| !c.is_alphanumeric()).starts_with(['T', 't'])
    }

    /// The story of a heading, which may name it anywhere and needs no brackets.
    pub fn heading_story(&self, lexicon: &Lexicon) -> Option<StoryTag> {
        *self.heading_story.get_or_init(|| self.story.or_else(|| story_in_heading(self.written.body(), lexicon)))
    }

    pub fn names(&self, lexicon: &Lexicon) -> &TaskNames {
        self.names.get_or_init(|| TaskNames::read(&self.name_sources, lexicon))
    }
}

/// The case of the order in `**Review backfill**: Add a lock`, whose label only says where the task came from.
/// The marks that open the label are no part of `text`.
fn case_after_label(text: &str, tags: KeywordClasses, lexicon: &Lexicon) -> Option<&'static WordingCase> {
    if !text.contains('*') {
        return None;
    }
    let (label, order) = text.split_once("**:").or_else(|| text.split_once(":**"))?;
    if label.len() > MAX_LABEL_BYTES || label.contains('*') {
        return None;
    }
    let label = Sentence::read(label, lexicon);
    let label_case = WordingCase::of(&label, tags);
    let case = WordingCase::of(&Sentence::read(order.trim_start(), lexicon), tags);
    let only_runs =
        label_case.hint == TaskHint::Chores && KeywordClasses::of(label.hits.first()).has(KeywordClass::Run);
    let orders_work = matches!(case.hint, TaskHint::WritesTests | TaskHint::Code | TaskHint::Changes);
    if only_runs && orders_work { Some(case) } else { None }
}

/// Whether a file's name is only what is left of a pattern such as `*.test.ts` or `test_{name}.py`.
pub fn is_rest_of_pattern(name: &str) -> bool {
    name.starts_with(['.', '_', '-']) || name.contains(['{', '}'])
}

/// The story in a tag such as `[US1]` among a task's own words.
fn story_in_later_tag(text: &str, lexicon: &Lexicon) -> Option<StoryTag> {
    text.split('[').skip(1).find_map(|tag| opening::story(tag.split_once(']')?.0, lexicon))
}

fn story_in_heading(text: &str, lexicon: &Lexicon) -> Option<StoryTag> {
    for (position, part) in text.split(['(', ')']).enumerate() {
        let Some(story) = opening::story(part, lexicon) else { continue };
        let is_aside = position % 2 == 1;
        if !is_aside || !only_refers_to_story(part, lexicon) {
            return Some(story);
        }
    }
    None
}

/// Whether an aside only refers to a story, as `finished in US2` does.
fn only_refers_to_story(aside: &str, lexicon: &Lexicon) -> bool {
    let hits = lexicon.hits(&LowerCaseText::new(&aside.replace(|c: char| c.is_ascii_digit(), " ")));
    let mut before = hits.iter().take_while(|keyword| !keyword.classes.has(KeywordClass::Story));
    before.any(|keyword| keyword.start > 0 && keyword.classes.has(KeywordClass::Link))
}

/// The classes of set-off remarks: `(optional)`, `— OBSOLETE`, `(Red)`. `(removed items too)` is none.
fn asides(sentence: &Sentence) -> KeywordClasses {
    let mut found = KeywordClasses::default();
    for keyword in &sentence.hits {
        let before = sentence.prose[..keyword.start].trim_end();
        let after = sentence.prose[keyword.end..].trim_start();
        let opens = before.ends_with(['(', '[', '（', '—', '~']) || before.ends_with(" -");
        let closes = after.is_empty() || after.starts_with([')', ']', '）', ':', '—', '-', ',']);
        for class in [KeywordClass::Optional, KeywordClass::Withdrawn, KeywordClass::Red, KeywordClass::Green] {
            if keyword.classes.has(class) && opens && (closes || class == KeywordClass::Optional) {
                found = found.with(class);
            }
        }
    }
    found
}

/// The classes of the first clause, if it has no other words.
fn bare(sentence: &Sentence) -> KeywordClasses {
    let listed: usize =
        sentence.lead().iter().map(|keyword| count_letters(&sentence.prose[keyword.start..keyword.end])).sum();
    let clause = sentence.prose[..sentence.lead_end].split(['(', '（', '[']).next().unwrap_or_default();
    if listed >= count_letters(clause) { KeywordClasses::of(sentence.lead()) } else { KeywordClasses::default() }
}

fn count_letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for word in text.split(|c: char| !c.is_alphanumeric()) {
        if word.is_empty() || is_added_by_ticking(word) {
            continue;
        }
        if !plain.is_empty() {
            plain.push(' ');
        }
        plain += word;
    }
    plain.to_lowercase()
}

/// Whether a word is a commit's id, or a word that comes with one.
fn is_added_by_ticking(word: &str) -> bool {
    let is_commit_id = word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_commit_id || ["checkpoint", "done", "commit"].iter().any(|status| word.eq_ignore_ascii_case(status))
}

/// Whether a line speaks of a dependency. `dependsOn` reads as an identifier, so it is looked for apart.
fn mentions_dependency(sentence: &Sentence, text: &str) -> bool {
    sentence.classes().has(KeywordClass::Depends) || !sentence.symbols.is_empty() && text.contains("epends")
}

/// The ids after `depends on`, up to the end of the clause: `T007, T009-T013`.
fn depends(text: &str, lexicon: &Lexicon) -> Vec<(Box<str>, Box<str>)> {
    let text = LowerCaseText::new(text);
    let mut ranges: Vec<(Box<str>, Box<str>)> = Vec::new();
    for keyword in lexicon.hits(&text).iter().filter(|keyword| keyword.classes.has(KeywordClass::Depends)) {
        let clause = text[keyword.end..].split([')', ']', ';', '|', '）', '\n']).next().unwrap_or_default();
        let mut rest = clause.split(". ").next().unwrap_or_default();
        let mut words_between = 0;
        while words_between < 3
            && let Some(start) = rest.find(|c: char| c.is_ascii_alphanumeric())
        {
            let (gap, word) = rest.split_at(start);
            let length = opening::id_length(word);
            match (length.map(|length| &word[..length]), ranges.last_mut()) {
                (Some(id), Some((_, last))) if ["-", "–", "~", "..", "〜"].contains(&gap.trim()) => {
                    *last = id.into()
                }
                // "Requires 2 retries" names no task.
                (Some(id), _) if keyword.start == 0 || id.contains(|c: char| !c.is_ascii_digit()) => {
                    ranges.push((id.into(), id.into()))
                }
                _ => words_between += 1,
            }
            rest = &word[length.or(word.find(|c: char| !c.is_ascii_alphanumeric())).unwrap_or(word.len())..];
        }
    }
    ranges
}

/// The lines that have been read.
#[derive(Default)]
pub struct Wordings {
    known: FxHashMap<ArcStr, Rc<Wording>>,
    /// How many lines the document in hand has asked for.
    asked: usize,
}

impl Wordings {
    pub fn get(&mut self, source: &str, lexicon: &Lexicon) -> Rc<Wording> {
        self.asked += 1;
        if let Some(known) = self.known.get(source) {
            return known.clone();
        }
        let wording = Rc::new(Wording::read(source, lexicon));
        self.known.insert(wording.written.source.clone(), wording.clone());
        wording
    }

    /// Forgets the lines that no task holds, so that memory follows the size of a list and not of its history.
    pub fn forget_unused(&mut self) {
        if self.known.len() > 4 * std::mem::take(&mut self.asked) + 1024 {
            self.known.retain(|_, known| Rc::strong_count(known) > 1);
        }
    }
}
