//! A task's own words, with the files and code that they name set apart.

use super::keywords::{KeywordClasses, KeywordMatch, Lexicon};
use crate::model::path::last_name;
use crate::model::role::Role;
use crate::policy::tasks::KeywordClass;
use crate::text::words::LowerCaseText;

/// Stands for a file or a piece of code, whose parts are not words: `test_runner.py` says no `test`.
const CODE: &str = "§";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PathArea {
    Tests,
    Production,
    /// Documents and settings.
    Chores,
    /// Styles, schemas and scripts. For these, the task's verb decides.
    Other,
}

/// A file or a folder that a task names.
#[derive(Debug)]
pub struct PathMention<'a> {
    pub path: &'a str,
    pub place: PathArea,
    pub is_file: bool,
}

pub struct Sentence<'a> {
    pub prose: LowerCaseText,
    pub hits: Vec<KeywordMatch>,
    /// Where the first clause ends in `prose`.
    pub lead_end: usize,
    pub mentions: Vec<PathMention<'a>>,
    /// Identifiers and routes.
    pub symbols: Vec<&'a str>,
    /// How many of the symbols are in the first clause.
    pub lead_symbols: usize,
    /// Whether the sentence quotes a command line.
    pub has_command: bool,
    /// Whether it names a document or a setting as a source. That is not among `mentions`.
    pub cites_document: bool,
}

impl<'a> Sentence<'a> {
    pub fn read(text: &'a str, lexicon: &Lexicon) -> Self {
        let mut prose = String::with_capacity(text.len());
        let mut mentions = Vec::new();
        let mut symbols = Vec::new();
        let mut symbol_starts = Vec::new();
        let mut has_command = false;
        let mut cites_document = false;
        for (position, span) in text.split('`').enumerate() {
            let is_code = position % 2 == 1;
            has_command |= is_code && is_command(span);
            let mut rest = span;
            while !rest.is_empty() {
                let (gap, token, after) = next_token(rest);
                // Most tokens are ordinary words, and this spares them the other checks.
                let is_ordinary = !is_code && token.bytes().all(|byte| byte.is_ascii_lowercase());
                let mention = if is_ordinary { None } else { mention(token, lexicon) };
                let is_symbol = !is_ordinary && mention.is_none() && is_symbol(token, is_code && token == span);
                if !is_code {
                    prose.extend(gap.chars().filter(|&c| c != '*').map(|c| if c.is_whitespace() { ' ' } else { c }));
                }
                // In capitals it is a method of HTTP, and no verb.
                let is_word = mention.is_none() && !is_symbol && token != "DELETE";
                match mention {
                    Some(mention) if is_cited(&mention, &prose, lexicon) => cites_document = true,
                    _ => mentions.extend(mention),
                }
                if is_symbol {
                    symbols.push(token);
                    symbol_starts.push(prose.len());
                }
                if !is_code {
                    prose += if is_word { token } else { CODE };
                }
                rest = after;
            }
            if is_code {
                prose += CODE;
            }
        }
        let prose = LowerCaseText::new(prose.trim_end());
        let mut hits = lexicon.hits(&prose);
        // "Test data export" is an order, where "Test data in tests/seed.ts" is a thing.
        if let Some(first) = hits.first_mut().filter(|first| {
            first.classes.has(KeywordClass::Harness) && prose.starts_with("test ") && mentions.is_empty()
        }) {
            *first = KeywordMatch {
                start: 0,
                end: "test".len(),
                classes: KeywordClasses::default().with(KeywordClass::Test),
            };
        }
        let lead_end = lead_end(&prose);
        let lead_symbols = symbol_starts.partition_point(|&start| start < lead_end);
        Self { hits, lead_end, prose, mentions, symbols, lead_symbols, has_command, cites_document }
    }

    /// The listed words of the first clause.
    pub fn lead(&self) -> &[KeywordMatch] {
        &self.hits[..self.hits.partition_point(|keyword| keyword.start < self.lead_end)]
    }

    /// Whether the sentence opens with a file, an identifier or a command.
    pub fn opens_with_code(&self) -> bool {
        self.prose.starts_with(CODE)
    }

    pub fn classes(&self) -> KeywordClasses {
        KeywordClasses::of(&self.hits)
    }
}

/// Whether a document is only named as a source, as in "per spec.md". `before` is the prose that precedes it.
fn is_cited(mention: &PathMention, before: &str, lexicon: &Lexicon) -> bool {
    if mention.place != PathArea::Chores {
        return false;
    }
    let word_before = before.trim_end().rsplit([' ', '(']).next().unwrap_or_default();
    lexicon.whole(word_before).has(KeywordClass::Source)
}

/// What comes before the next run of the characters of paths and identifiers, the run, and the rest.
fn next_token(text: &str) -> (&str, &str, &str) {
    let is_inner =
        |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'/' | b'\\' | b'-' | b'{' | b'}');
    let bytes = text.as_bytes();
    let start = bytes.iter().position(is_inner).unwrap_or(bytes.len());
    let run = &text[start..start + bytes[start..].iter().take_while(|byte| is_inner(byte)).count()];
    let token = Some(run.trim_end_matches(['.', '-'])).filter(|token| !token.is_empty()).unwrap_or(run);
    (&text[..start], token, &text[start + token.len()..])
}

fn mention<'a>(path: &'a str, lexicon: &Lexicon) -> Option<PathMention<'a>> {
    let policy = lexicon.policy;
    if !path.contains(['.', '/', '\\']) || path.starts_with("//") {
        return None;
    }
    let plain = path.replace('\\', "/");
    let (folder, name) = plain.rsplit_once('/').unwrap_or(("", &plain));
    let extension = name.rsplit_once('.').map(|(_, extension)| extension);
    let Some(extension) = extension.filter(|extension| is_extension(extension)) else {
        // `and/or` is no folder, and `/orders/` is a route.
        let is_folder = !plain.starts_with('/') && (name.is_empty() || folder.contains('/') || folder == "src");
        if !is_folder && folder != "tests" {
            return None;
        }
        let place = match policy.paths.role(&format!("{plain}/any.rs")) {
            Role::Test => PathArea::Tests,
            Role::Production if is_folder && plain.split('/').any(|folder| folder == "src") => PathArea::Production,
            Role::Other if is_folder => PathArea::Chores,
            _ => return None,
        };
        return Some(PathMention { path, place, is_file: false });
    };
    let is_product_name = folder.is_empty() && extension == "js" && name.starts_with(char::is_uppercase);
    let stem = &name[..name.len() - extension.len() - 1];
    let supports_tests = || [stem, last_name(folder)].iter().any(|word| lexicon.whole(word).has(KeywordClass::Harness));
    let place = match policy.paths.role(&plain) {
        Role::Test | Role::Other if supports_tests() => PathArea::Chores,
        Role::Test => PathArea::Tests,
        Role::Production if is_product_name => return None,
        Role::Production => PathArea::Production,
        // In a language that has no patterns of its own. `test.describe` is a call.
        _ if policy.paths.role(&format!("{stem}.rs")) == Role::Test && !lexicon.whole(stem).has(KeywordClass::Test) => {
            PathArea::Tests
        }
        _ if policy.tasks.chore_extensions.iter().any(|listed| listed == extension) => PathArea::Chores,
        _ if name.starts_with('.') && name.ends_with("rc") || name.contains(".config.") => PathArea::Chores,
        _ if folder.is_empty() => return None,
        _ => PathArea::Other,
    };
    Some(PathMention { path, place, is_file: true })
}

/// Whether a text is a file's extension. The `5` of `1.5` and the `getName` of `user.getName` are not.
fn is_extension(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_lowercase()) && !text.contains(|c: char| c.is_ascii_uppercase())
}

/// Whether a token is a symbol: `TaxService`, `tax_rate`, `/orders/{id}`, or any one word in backticks.
fn is_symbol(token: &str, is_quoted: bool) -> bool {
    let bytes = token.as_bytes();
    let is_camel = || bytes.windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
    bytes.len() > 3 && (is_quoted || bytes[0] == b'/' || token.trim_matches('_').contains('_') || is_camel())
}

/// Whether quoted code is a command: `npm run build`, but not `limit = 3` or `GET /orders`.
fn is_command(code: &str) -> bool {
    code.split_once(' ').is_some_and(|(program, arguments)| {
        program.bytes().all(|byte| byte.is_ascii_lowercase() || b"./-3".contains(&byte))
            && !arguments.contains(['=', '(', '{'])
    })
}

/// Where the first clause ends. A one-word clause, such as `Backend:`, runs on into the next.
fn lead_end(prose: &str) -> usize {
    let mut words = 0;
    let mut previous = ' ';
    for (offset, character) in prose.char_indices() {
        let is_break = match character {
            '(' | '（' | '：' | '—' | '–' | '。' | '；' | ';' | '→' | '，' | '✅' | '✓' | '✔' => true,
            ':' | '.' => prose[offset + 1..].starts_with(' '),
            '-' => previous == ' ' && prose[offset + 1..].starts_with(' '),
            _ => false,
        };
        if is_break && words > 1 {
            return offset;
        }
        words += usize::from(character.is_alphabetic() && (previous == ' ' || is_unspaced(character)));
        previous = character;
    }
    prose.len()
}

/// Whether a character is Chinese, Japanese or Korean, where spaces do not set the words apart.
pub fn is_unspaced(character: char) -> bool {
    character >= '\u{2e80}' && character.is_alphabetic()
}
