//! The arguments of a project's own `tdd-audit` step.

use std::collections::BTreeSet;

use clap::ValueEnum;

use crate::read::input::FailOn;

const PROGRAM: &str = "tdd-audit";
/// Flags that make the audit check more.
const ADDING_FLAGS: &[&str] = &["--prove", "--coverage", "--transcripts", "--evidence"];
/// Flags, and an input of the Action, whose value can make it check anything less.
const STEERING_FLAGS: &[&str] = &["--config", "--since", "--binary"];
const OTHER_VALUED_FLAGS: &[&str] = &["--format", "--output", "-o", "-C", "--color", "--fail-on", "--only", "--skip"];
/// The commands that audit nothing.
const OTHER_COMMANDS: &[&str] =
    &["tasks", "events", "explain", "waive", "record", "init", "schema", "completions", "help", "guard"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct AuditArguments {
    fail_on: FailOn,
    only: BTreeSet<String>,
    skipped: BTreeSet<String>,
    additions: BTreeSet<String>,
    /// Each steering flag with its value, and a range that holds no commit.
    steering: BTreeSet<String>,
}

impl AuditArguments {
    pub fn is_ours(program: &str) -> bool {
        program == PROGRAM
    }

    /// None if the command audits nothing.
    pub fn of_command(words: &[String]) -> Option<Self> {
        match words {
            [first, ..] if OTHER_COMMANDS.contains(&first.as_str()) => return None,
            [first, second, ..] if first == "hook" && second != "pre-push" => return None,
            _ => {}
        }
        let mut arguments = Self::default();
        let mut words = words.iter();
        while let Some(word) = words.next() {
            let (flag, inline) =
                word.split_once('=').map_or((word.as_str(), None), |(flag, value)| (flag, Some(value)));
            let is_valued =
                flag != "--prove" && [ADDING_FLAGS, STEERING_FLAGS, OTHER_VALUED_FLAGS].concat().contains(&flag);
            let value = if is_valued { inline.or_else(|| words.next().map(String::as_str)) } else { None };
            if matches!(flag, "--help" | "-h" | "--version" | "-V") {
                return None;
            }
            arguments.add(flag, value.unwrap_or_default());
        }
        Some(arguments)
    }

    /// None if the action is not ours.
    pub fn of_action(name: &str, inputs: &[(String, String)]) -> Option<Self> {
        if name.split('/').nth(1) != Some(PROGRAM) {
            return None;
        }
        let mut words = Vec::new();
        for (input, value) in inputs.iter().filter(|(_, value)| !value.is_empty() && value != "false") {
            match input.as_str() {
                "args" => words.extend(value.split_whitespace().map(String::from)),
                "range" => words.push(value.clone()),
                _ => words.push(format!("--{input}={value}")),
            }
        }
        Self::of_command(&words)
    }

    fn add(&mut self, flag: &str, value: &str) {
        let rules = value.split(',').map(String::from);
        match flag {
            "--fail-on" => self.fail_on = FailOn::from_str(value, true).unwrap_or_default(),
            "--only" => self.only.extend(rules),
            "--skip" => self.skipped.extend(rules),
            _ if ADDING_FLAGS.contains(&flag) => _ = self.additions.insert(flag.into()),
            _ if STEERING_FLAGS.contains(&flag) => _ = self.steering.insert(format!("{flag} {value}")),
            range if is_empty_range(range) => _ = self.steering.insert(range.into()),
            _ => {}
        }
    }

    /// How it checks less than it did, if it does.
    pub fn loss_since(&self, before: &Self) -> Option<String> {
        if strictness(self.fail_on) < strictness(before.fail_on) {
            let lost = if self.fail_on == FailOn::Never { "an error" } else { "a warning" };
            return Some(format!("no longer fails on {lost}"));
        }
        if let Some(flag) = before.additions.difference(&self.additions).next() {
            return Some(format!("no longer has `{flag}`"));
        }
        if let Some(rule) = self.skipped.difference(&before.skipped).next() {
            return Some(format!("now skips {rule}"));
        }
        if !self.only.is_empty() && (before.only.is_empty() || !before.only.is_subset(&self.only)) {
            return Some("now runs fewer rules".into());
        }
        self.steering.difference(&before.steering).next().map(|argument| format!("now has `{argument}`"))
    }
}

fn strictness(fail_on: FailOn) -> u8 {
    match fail_on {
        FailOn::Never => 0,
        FailOn::Error => 1,
        FailOn::Warning => 2,
    }
}

/// Whether a range starts where it ends.
fn is_empty_range(range: &str) -> bool {
    let (start, end) = range.split_once("..").unwrap_or((range, ""));
    let end = end.trim_start_matches('.');
    !range.contains('$') && (start == end || start == "HEAD" && end.is_empty())
}
