//! Reading a program's name, options and operands.

use super::word::ShellWord;

/// Programs that only look around, whatever their arguments name.
pub const READERS: &[&str] = &["cd", "ls", "cat", "echo", "grep", "rg", "head", "tail", "wc", "gh", "nl", "#"];

/// A program's name, without its folder, its Windows extension or the version that `npx` takes.
pub fn program(word: &str) -> &str {
    if word.bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'-') {
        return word;
    }
    let name = &word[memchr::memrchr2(b'/', b'\\', word.as_bytes()).map_or(0, |slash| slash + 1)..];
    let name = name.split_once('@').filter(|(_, version)| is_version(version)).map_or(name, |(name, _)| name);
    [".exe", ".cmd", ".bat"].iter().find_map(|extension| name.strip_suffix(extension)).unwrap_or(name)
}

fn is_version(text: &str) -> bool {
    text == "latest" || text.chars().all(|mark| mark.is_ascii_digit() || mark == '.')
}

/// Whether the last name in a path has an extension, as a file's usually does.
pub fn has_extension(path: &str) -> bool {
    program(path).trim_matches('.').contains('.')
}

/// The words that are not options, nor the values of the options in `valued`.
pub fn operands<'a>(arguments: &'a [ShellWord], valued: &[&str]) -> Vec<&'a ShellWord> {
    let mut operands = Vec::new();
    let mut words = arguments.iter();
    while let Some(word) = words.next() {
        if valued.contains(&word.as_str()) {
            words.next();
        } else if !word.starts_with('-') {
            operands.push(word);
        }
    }
    operands
}

/// The value of an option, given as `--name value` or `--name=value`.
pub fn option(arguments: &[ShellWord], names: &[&str]) -> Option<ShellWord> {
    arguments.iter().enumerate().find_map(|(index, word)| match word.split_once('=') {
        Some((name, value)) if names.contains(&name) => Some(word.with_text(value)),
        None if names.contains(&word.as_str()) => arguments.get(index + 1).cloned(),
        _ => None,
    })
}

/// Whether any of `words` is among the arguments.
pub fn has(arguments: &[ShellWord], words: &[&str]) -> bool {
    arguments.iter().any(|word| words.contains(&word.as_str()))
}

/// Whether the arguments of `set` or of a shell switch an option on, as `-o pipefail` does, or off, as `+o` does.
pub fn shell_option(arguments: &[ShellWord], name: &str) -> Option<bool> {
    let pair = arguments.windows(2).rfind(|pair| pair[1] == *name)?;
    Some(!pair[0].starts_with('+'))
}
