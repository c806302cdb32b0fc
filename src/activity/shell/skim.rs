//! Most commands only look around. This spots them without parsing.

use rustc_hash::FxHashSet;

use super::arguments::{READERS, program};
use super::files::WRITERS;
use super::git::VERBS;
use super::powershell;
use super::runners::is_interpreter;
use crate::policy::sessions::SessionOptions;
use crate::runners::RUNNERS;

/// Another program may start after any of these.
const PART_STARTS: [char; 7] = ['\n', ';', '|', '&', '(', '`', '{'];

/// Whether a command starts only programs that are known to run no tests.
pub fn only_looks_around(command: &str) -> bool {
    const OTHERS: [&str; 10] = ["git", "sed", "find", "pwd", "which", "tree", "mkdir", "touch", "tdd-audit", "sort"];
    let command = command.replace("2>&1", "");
    let mut programs = command.split(PART_STARTS).filter_map(|part| part.split_ascii_whitespace().next());
    programs.all(|name| READERS.contains(&name) || OTHERS.contains(&name))
}

/// The programs that may write or run tests.
pub struct CommandFilter<'a>(FxHashSet<&'a str>);

impl<'a> CommandFilter<'a> {
    pub fn new(policy: &'a SessionOptions) -> Self {
        let listed = [&policy.test_commands, &policy.other_runners, &policy.task_runners].into_iter().flatten();
        let of_runners =
            RUNNERS.iter().flat_map(|runner| [runner.commands, runner.possible_commands, runner.build_tools]);
        let built_in = of_runners.flatten().chain(WRITERS).copied();
        let commands = listed.map(String::as_str).chain(built_in);
        Self(commands.filter_map(|command| command.split_ascii_whitespace().next()).map(program).collect())
    }

    pub fn may_matter(&self, command: &str) -> bool {
        let redirects = command.split('>').skip(1).any(|target| {
            !target.is_empty() && !target.starts_with('&') && !target.trim_start().starts_with("/dev/null")
        });
        redirects || command.split(PART_STARTS).any(|part| self.part_may_matter(part))
    }

    fn part_may_matter(&self, part: &str) -> bool {
        let mut words = part.split([' ', '\t', '\r', '"', '\'', ')']).filter(|word| !word.is_empty());
        match words.clone().next().unwrap_or_default() {
            first if READERS.contains(&first) => false,
            "git" => words.any(|word| VERBS.contains(&word)),
            // A script may hold any separator, so its options may lie in a later part.
            "sed" => !words.any(|word| word == "-n"),
            first if first.contains('/') || first.starts_with(".\\") => true,
            _ => words.any(|word| {
                let name = program(word);
                let is_script = word.starts_with("./") || word.ends_with(".sh") || word.ends_with(".ps1");
                let is_known = matches!(name, "git" | "test" | "wsl" | "powershell") || self.0.contains(name);
                is_script || is_known || is_interpreter(name) || powershell::may_write(word)
            }),
        }
    }
}
