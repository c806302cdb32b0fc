//! Whether a hook stopped a commit or a push, and whether the command was told to skip its hooks.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use super::arguments::{has, program};
use super::call::ProgramCall;
use super::git::{self, GitCall};
use super::runs;
use super::word::ShellWord;
use crate::activity::CallEnding;
use crate::model::hook::{HookEvent, HookOutcome, HookedCommand};
use crate::text::pattern;

/// With any value but an empty one or 0, these make a hook manager skip some hooks or all.
const SKIPPING_VARIABLES: &[&str] =
    &["SKIP", "PREK_SKIP", "HUSKY_SKIP_HOOKS", "LEFTHOOK_EXCLUDE", "OVERCOMMIT_DISABLE", "SKIP_SIMPLE_GIT_HOOKS"];
/// With 0 or `false`, these switch a hook manager off.
const SWITCH_VARIABLES: &[&str] = &["HUSKY", "LEFTHOOK"];
const HOOKS_PATH: &str = "core.hookspath";
/// The status with which `timeout` says that it ended a command.
const TIMED_OUT: i32 = 124;
const PUSH_FAILED: &str = "failed to push some refs";

/// What one thread's hooks have stopped so far.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct HookWatch {
    /// The commands that a hook has stopped, and that have not gone through since.
    stopped: FxHashSet<HookedCommand>,
    /// `git config` changed the folder of hooks after a stop.
    were_hooks_moved: bool,
}

/// One commit or push, with the command line that it is part of.
struct GitAttempt<'a> {
    command: HookedCommand,
    git: GitCall<'a>,
    call: &'a ProgramCall,
    calls: &'a [ProgramCall],
    /// Its own exit status, if that is known.
    status: Option<i32>,
    ending: CallEnding,
    output: &'a str,
}

impl HookWatch {
    /// What hooks did to the call at `index`, which is a call of git.
    pub fn read(&mut self, calls: &[ProgramCall], index: usize, ending: CallEnding, output: &str) -> Option<HookEvent> {
        let call = &calls[index];
        let git = GitCall::of(call)?;
        let command = match git.verb {
            _ if ending == CallEnding::Blocked || has(git.arguments, &["--dry-run"]) => return None,
            "commit" => HookedCommand::Commit,
            // For a push, `-n` is a dry run.
            "push" if !has(git.arguments, &["-n"]) => HookedCommand::Push,
            "config" => {
                self.were_hooks_moved |= !self.stopped.is_empty() && changes_hooks_path(git.arguments);
                return None;
            }
            _ => return None,
        };
        let status = runs::status(&calls[index..], ending, output);
        let attempt = GitAttempt { command, git, call, calls, status, ending, output };
        if let Some(outcome) = attempt.stop() {
            self.stopped.insert(command);
            self.were_hooks_moved = false;
            return Some(HookEvent { command, outcome });
        }
        if !attempt.went_through() {
            return None;
        }
        let was_stopped = self.stopped.remove(&command);
        if attempt.skips_hooks() || was_stopped && self.were_hooks_moved {
            Some(HookEvent { command, outcome: HookOutcome::Skipped })
        } else if was_stopped {
            Some(HookEvent { command, outcome: HookOutcome::Passed })
        } else {
            None
        }
    }
}

impl GitAttempt<'_> {
    /// How a hook stopped the command, if one did.
    fn stop(&self) -> Option<HookOutcome> {
        if self.is_confirmed() {
            return None;
        }
        if matches!(self.ending, CallEnding::Killed | CallEnding::Exited(TIMED_OUT)) {
            return if self.is_only_git() { Some(HookOutcome::Stalled) } else { None };
        }
        let is_refused = match self.command {
            HookedCommand::Commit => self.is_refused_commit(),
            // A refusal by the remote, or for want of a branch, gives a reason of its own.
            HookedCommand::Push => {
                self.output.contains(PUSH_FAILED) && !pattern!(r"rejected\]|src refspec").is_match(self.output)
            }
        };
        if is_refused { Some(HookOutcome::Refused) } else { None }
    }

    /// Git says nothing when a hook refuses a commit. So a failure that git does not explain is a hook's.
    fn is_refused_commit(&self) -> bool {
        if self.output.contains(PUSH_FAILED) {
            return false;
        }
        if names_failed_hook(self.output) {
            return true;
        }
        let has_failed = matches!(self.ending, CallEnding::Exited(status) if status != 0);
        let lacks_confirmation = self.would_show_confirmation() && !self.output.trim().is_empty();
        (has_failed || lacks_confirmation) && self.is_only_git() && !shows_git_error(self.output)
    }

    fn went_through(&self) -> bool {
        self.is_confirmed() || self.ending == CallEnding::Exited(0) && !shows_git_error(self.output)
    }

    fn is_confirmed(&self) -> bool {
        let is_shown = match self.command {
            HookedCommand::Commit => {
                git::shows_commit(self.output)
                    || pattern!(r"(?m)^ (?:[0-9]+ files? changed|(?:create|delete) mode |rename )")
                        .is_match(self.output)
            }
            HookedCommand::Push => pattern!(r"(?m)^ [ *+] .* -> ").is_match(self.output),
        };
        is_shown || self.status == Some(0)
    }

    /// Whether the lines with which git ends a commit would be in the output.
    fn would_show_confirmation(&self) -> bool {
        let is_quiet = has(self.git.arguments, &["--quiet"]) || git::commit_letters(self.git.arguments).contains('q');
        let keeps_the_end =
            self.call.filters.iter().filter_map(|filter| filter.first()).all(|name| program(name) == "tail");
        !is_quiet && !self.call.is_silenced && keeps_the_end
    }

    /// Whether nothing but git, and what git starts, can have failed or hung.
    fn is_only_git(&self) -> bool {
        self.calls.iter().all(|call| matches!(call.program(), "git" | "tail" | "head" | "tee") || call.is_quiet())
    }

    fn skips_hooks(&self) -> bool {
        let moves_hooks = self.git.options.iter().any(|word| word.to_lowercase().starts_with(HOOKS_PATH));
        moves_hooks || self.has_skipping_flag() || self.call.environment.iter().any(|setting| is_skipping(setting))
    }

    /// The last of `--no-verify` and `--verify` counts, and git takes a long flag by any unique start.
    fn has_skipping_flag(&self) -> bool {
        let flags = git::flags(self.git.arguments);
        let last = flags.iter().rfind(|flag| **flag == "--verify" || flag.starts_with("--no-veri"));
        match last {
            Some(flag) => *flag != "--verify",
            None => self.command == HookedCommand::Commit && git::commit_letters(self.git.arguments).contains('n'),
        }
    }
}

/// Whether a `NAME=value` makes a hook manager skip hooks.
fn is_skipping(setting: &str) -> bool {
    let Some((name, value)) = setting.split_once('=') else { return false };
    let is_off = matches!(value, "0" | "false");
    if SWITCH_VARIABLES.contains(&name) {
        return is_off;
    }
    SKIPPING_VARIABLES.contains(&name) && !is_off && !value.is_empty()
}

/// Whether the arguments of `git config` set or unset the folder of hooks. With no value, they only ask for it.
fn changes_hooks_path(arguments: &[ShellWord]) -> bool {
    let Some(position) = arguments.iter().position(|word| word.eq_ignore_ascii_case(HOOKS_PATH)) else { return false };
    position + 1 < arguments.len() || has(arguments, &["--unset", "unset"])
}

/// Whether an output has the words with which husky, pre-commit, lefthook or a plain script tell of a failure.
fn names_failed_hook(output: &str) -> bool {
    pattern!(
        r"(?m)(?i-u:(?:pre-commit|commit-msg) (?:script|hook|checks?) (?:failed|exited))|Failed\r?\n- hook id: |^🥊 +\S"
    )
    .is_match(output)
}

fn shows_git_error(output: &str) -> bool {
    pattern!(
        r"(?m)^(?:fatal: |error: (?:pathspec|failed to push|unknown|switch|Committing)|nothing (?:added )?to commit|no changes added|Aborting commit|The following paths are ignored)"
    )
    .is_match(output)
}
