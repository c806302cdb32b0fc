//! Commands that only start another: `env`, `timeout`, `npx`, `uv run`.

use super::arguments::program;
use super::word::ShellWord;
use crate::policy::sessions::SessionOptions;

/// The options of launchers that take a value other than a number.
const VALUED: &[&str] = &[
    "-u",
    "-e",
    "-w",
    "-v",
    "-f",
    "-p",
    "-s",
    "-n",
    "-d",
    "--env",
    "--env-file",
    "--with",
    "--python",
    "--project",
    "--package",
    "--directory",
    "--extra",
    "--group",
    "--from",
    "--prefix",
    "--workdir",
    "--user",
    "--name",
    "--source",
];

/// The command that is finally started.
pub fn launched<'a>(mut words: &'a [ShellWord], policy: &SessionOptions) -> &'a [ShellWord] {
    while let Some(rest) = after_any(words, &policy.launchers) {
        words = past_options(rest);
    }
    words
}

/// What follows the first of some phrases, such as `uv run`, with which the command begins. Options may come between
/// the words of a phrase.
pub fn after_any(words: &[ShellWord], phrases: impl IntoIterator<Item = impl AsRef<str>>) -> Option<&[ShellWord]> {
    let (first, rest) = words.split_first()?;
    let name = program(first);
    phrases.into_iter().find_map(|phrase| {
        let mut wanted = phrase.as_ref().split_ascii_whitespace();
        if program(wanted.next()?) == name { after_words(rest, wanted) } else { None }
    })
}

/// What follows the wanted words among a program's arguments. `_` stands for any one word.
pub fn after_words<'a, 'w>(
    mut rest: &'a [ShellWord],
    wanted: impl Iterator<Item = &'w str>,
) -> Option<&'a [ShellWord]> {
    for wanted in wanted {
        let (word, later) = if wanted.starts_with('-') { rest } else { past_options(rest) }.split_first()?;
        if wanted != "_" && wanted.trim_start_matches("./") != word.trim_start_matches("./") {
            return None;
        }
        rest = later;
    }
    Some(rest)
}

/// Skips options, toolchains such as `+nightly`, settings such as `CI=1` and amounts such as `60s`.
fn past_options(mut words: &[ShellWord]) -> &[ShellWord] {
    while let [word, rest @ ..] = words {
        if VALUED.contains(&word.as_str()) && rest.len() > 1 {
            words = &rest[1..];
        } else if word.starts_with(|first: char| matches!(first, '-' | '+') || first.is_ascii_digit())
            || word.contains('=')
        {
            words = rest;
        } else {
            break;
        }
    }
    words
}
