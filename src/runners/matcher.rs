//! Finds the first of many patterns that matches the start of a line, or else what follows its label.
//!
//! Compiling every runner's patterns would cost more than the rest of an ordinary audit. So the patterns that open
//! with plain text are grouped by their first byte, and a group is compiled only when a line opens with such a text.

use std::sync::OnceLock;

use regex::bytes::{Regex, RegexBuilder};
use regex_automata::hybrid::dfa::{Cache, DFA};
use regex_automata::nfa::thompson::{self, WhichCaptures};
use regex_automata::util::syntax;
use regex_automata::{Anchored, Input};

use crate::text::begins_with;

/// The label that mise, Maven, sbt, Turborepo, pnpm, Compose or `grep -n` puts before each line.
/// A log level may follow another label.
const LABEL: &str = concat!(
    r"(?:\[[\w:./@ -]+\] |[\w@/.-]+(?::| test)[\w:-]*: |[\w.-]+ +\| |\d+[:-])",
    r"(?:\[(?:info|error|INFO|WARNING|ERROR)\] )?"
);

/// What `<JS>` stands for: the path of a JavaScript or TypeScript file.
const SCRIPT_PATH: &str = r"\S+\.[cm]?[jt]sx?";

/// The group of the patterns that may open with any byte. It comes after the group of each byte.
const ANY_BYTE: usize = 256;

pub struct LineMatcher {
    groups: Vec<PatternGroup>,
    /// The place of [`LABEL`]. It is the last pattern, so that one search tries it with the others.
    label: usize,
}

/// The states of a matcher's automata that one thread has worked out so far.
pub struct MatcherCache(Vec<Option<Box<Cache>>>);

pub struct LineMatch {
    /// The pattern's place among all the matcher's patterns.
    pub pattern: usize,
    /// The length of the line's label, if the pattern matched after one.
    pub start: usize,
    pub end: usize,
}

#[derive(Default)]
struct PatternGroup {
    members: Vec<GroupMember>,
    automaton: OnceLock<Box<DFA>>,
}

struct GroupMember {
    place: usize,
    source: &'static str,
    /// The text with which every match begins.
    opening: &'static str,
}

impl LineMatcher {
    pub fn new(sources: impl IntoIterator<Item = &'static str>) -> Self {
        let mut groups: Vec<_> = (0..=ANY_BYTE).map(|_| PatternGroup::default()).collect();
        let sources: Vec<&str> = sources.into_iter().chain([LABEL]).collect();
        for (place, &source) in sources.iter().enumerate() {
            let opening = plain_opening(source);
            let group = opening.bytes().next().map_or(ANY_BYTE, usize::from);
            groups[group].members.push(GroupMember { place, source, opening });
        }
        Self { groups, label: sources.len() - 1 }
    }

    pub fn cache(&self) -> MatcherCache {
        MatcherCache(vec![None; self.groups.len()])
    }

    /// `text` begins with the line. It may hold the lines below too, for patterns that span several.
    pub fn find(&self, cache: &mut MatcherCache, text: &str) -> Option<LineMatch> {
        let first = self.find_at_start(cache, text)?;
        if first.pattern != self.label {
            return Some(first);
        }
        let unlabelled = text.get(first.end..)?.trim_start_matches(|it: char| it.is_whitespace() && it != '\n');
        let start = text.len() - unlabelled.len();
        let found = self.find_at_start(cache, unlabelled).filter(|found| found.pattern != self.label)?;
        Some(LineMatch { pattern: found.pattern, start, end: start + found.end })
    }

    fn find_at_start(&self, cache: &mut MatcherCache, line: &str) -> Option<LineMatch> {
        let own_group = usize::from(*line.as_bytes().first()?);
        let by_opening = self.groups[own_group].find(&mut cache.0[own_group], line);
        match (by_opening, self.groups[ANY_BYTE].find(&mut cache.0[ANY_BYTE], line)) {
            (Some(one), Some(other)) => Some(if one.pattern < other.pattern { one } else { other }),
            (one, other) => one.or(other),
        }
    }
}

impl PatternGroup {
    fn find(&self, cache: &mut Option<Box<Cache>>, line: &str) -> Option<LineMatch> {
        if !self.members.iter().any(|member| begins_with(line, member.opening)) {
            return None;
        }
        let automaton = self.automaton.get_or_init(|| Box::new(self.compile()));
        let cache = cache.get_or_insert_with(|| Box::new(automaton.create_cache()));
        // A search fails only where the automaton was told to give up, and this one never is.
        let found = automaton.try_search_fwd(cache, &Input::new(line).anchored(Anchored::Yes)).ok()??;
        Some(LineMatch { pattern: self.members[found.pattern().as_usize()].place, start: 0, end: found.offset() })
    }

    #[allow(clippy::expect_used)]
    fn compile(&self) -> DFA {
        let sources: Vec<String> = self.members.iter().map(|member| spelt_out(member.source)).collect();
        DFA::builder()
            .syntax(syntax::Config::new().unicode(false).utf8(false).multi_line(true))
            .thompson(thompson::Config::new().utf8(false).which_captures(WhichCaptures::None))
            .build_many(&sources)
            .expect("the runners' patterns are valid")
    }
}

/// One pattern alone, for reading its groups in a text whose start it matches.
#[allow(clippy::expect_used)]
pub fn with_groups(source: &str) -> Regex {
    let anchored = format!(r"\A(?:{})", spelt_out(source));
    RegexBuilder::new(&anchored).unicode(false).multi_line(true).build().expect("the runners' patterns are valid")
}

/// Spells out `<JS>`, and `<N>`, which stands for a number above zero.
fn spelt_out(source: &str) -> String {
    source.replace("<N>", r"[1-9]\d*").replace("<JS>", SCRIPT_PATH)
}

/// The plain text with which a pattern opens. The pattern has no `|` outside its groups; a test checks that.
fn plain_opening(source: &str) -> &str {
    let end = source.find(is_special).unwrap_or(source.len());
    let (plain, rest) = source.split_at(end);
    let mut characters = plain.chars();
    if rest.starts_with(['?', '*', '{']) {
        // The last character may be absent.
        characters.next_back();
    }
    characters.as_str()
}

fn is_special(character: char) -> bool {
    matches!(character, '\\' | '.' | '+' | '*' | '?' | '(' | ')' | '|' | '[' | ']' | '{' | '}' | '^' | '$' | '<')
}
