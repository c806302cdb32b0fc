//! The sentences and figures that every format shares. They hold users' text, unescaped.

use super::{Counts, Report, RuleRun, Shown};
use crate::lab;
use crate::model::finding::Finding;
use crate::model::path::RepoPath;
use crate::read::input::FailOn;
use crate::rules::RuleInput;
use crate::rules::credit::WhyUnshown;
use crate::text::{counted, listed};

impl Report {
    pub fn counts(&self) -> Counts {
        Counts::of(&self.findings)
    }

    /// The report's first line: `Auditing 4 commits, main..login (not yet on main)`.
    pub fn heading(&self) -> String {
        let history = &self.model.history;
        let name = &history.range.name;
        let why = &history.range.why;
        let staged = match history.staged {
            Some(_) if history.has_work_tree => " and the work tree",
            Some(_) => " and what is staged",
            None => "",
        };
        match history.commits.len() {
            0 => format!("No commits to audit in {name} ({why})"),
            count => format!("Auditing {}, {name} ({why}){staged}", counted(count, "commit")),
        }
    }

    /// The commit that made a finding, if one did: `in 4be1c0a "Add login"`.
    pub fn commit_of(&self, finding: &Finding) -> Option<String> {
        let commit = self.model.history.commit(finding.commit?)?;
        Some(format!("in {} \"{}\"", commit.id.short(), commit.subject))
    }

    /// How many of the changed source files are shown to be test-first.
    fn test_first_count(&self) -> usize {
        self.model.credits().iter().filter(|file| file.test_first.is_ok()).count()
    }

    pub fn shown(&self) -> Shown {
        Shown {
            changed_files: self.model.credits().len(),
            test_first: self.test_first_count(),
            tested: self.tested_count(),
        }
    }

    /// The changed source files that are not shown to be test-first, the gravest reason first.
    pub fn unshown(&self) -> Vec<(&RepoPath, WhyUnshown)> {
        let files = self.model.credits().iter();
        let mut unshown: Vec<_> = files.filter_map(|file| Some((&file.path, file.why_unshown()?))).collect();
        unshown.sort_by_key(|(_, why)| *why);
        unshown
    }

    /// A few sentences that never claim more than was read.
    pub fn verdict(&self) -> String {
        let counts = self.counts();
        let mut outcome = String::from(if self.passed { "Passed" } else { "Failed" });
        outcome.extend(counts.phrase().map(|counts| format!(" with {counts}")));
        if self.fail_on == FailOn::Never && counts.errors > 0 {
            outcome += " (--fail-on never)";
        }
        let shown = self.model.credits();
        let test_first = self.test_first_count();
        let mut verdict = match self.why_no_sessions() {
            _ if shown.is_empty() && self.runs.iter().all(|run| run.checked == 0) && self.findings.is_empty() => {
                format!("{outcome}, but there was nothing to check.")
            }
            _ if shown.is_empty() => format!("{outcome}."),
            Some(why) if test_first == 0 && self.passed => {
                format!("{outcome}, but test-first is not shown: {why}.")
            }
            _ => format!("{outcome}. {}", self.shown().sentence().unwrap_or_default()),
        };
        verdict += &self.proof_sentences();
        if !self.unaudited.is_empty() {
            verdict += &format!(" {} unaudited.", counted(self.unaudited.len(), "item"));
        }
        verdict
    }

    /// The sentence on what was read: `Read 4 commits and 1 task list; no sessions or evidence files found.`
    pub fn what_was_read(&self) -> String {
        let facts = &self.model;
        let parts = [
            (RuleInput::Tasks, facts.tasks.audited(), "task list", "task lists"),
            (RuleInput::Sessions, facts.sessions.judged().count(), "session", "sessions"),
            (RuleInput::Evidence, facts.evidence.audited(), "evidence task", "evidence files"),
        ];
        let (found, absent): (Vec<_>, Vec<_>) =
            parts.into_iter().filter(|(source, ..)| self.has_read(*source)).partition(|(_, count, ..)| *count > 0);
        let found = found.into_iter().map(|(_, count, noun, _)| counted(count, noun));
        let read = listed([counted(facts.history.commits.len(), "commit")].into_iter().chain(found), "and");
        let absent = listed(absent.into_iter().map(|(.., plural)| plural), "or").map(|all| format!("; no {all} found"));
        format!("Read {}{}.", read.unwrap_or_default(), absent.unwrap_or_default())
    }

    /// `15 of 24 rules had nothing to check`, if any had not.
    pub fn idle_rules(&self) -> Option<String> {
        match self.runs.iter().filter(|run| self.result_of(run).is_none()).count() {
            0 => None,
            idle => Some(format!("{idle} of {} had nothing to check", counted(self.runs.len(), "rule"))),
        }
    }

    /// Where task lists are looked for, if the range changes none.
    pub fn where_task_lists_are(&self) -> Option<&'static str> {
        if !self.has_read(RuleInput::Tasks) || !self.model.tasks.lists.is_empty() {
            return None;
        }
        Some("No task list changed: looked for tasks.md, agents' plan folders and the policy's tasks.paths.")
    }

    /// What a rule found, or `ok`. A rule that had nothing to check has no result.
    pub fn result_of(&self, run: &RuleRun) -> Option<String> {
        let counts = Counts::of(self.findings.iter().filter(|finding| finding.rule == run.rule.id));
        match counts.phrase() {
            None if run.checked > 0 => Some("ok".into()),
            phrase => phrase,
        }
    }

    /// How to show each claim that nothing could have shown.
    pub fn advice(&self) -> Vec<&'static str> {
        self.advice_on_test_first().into_iter().chain(self.advice_on_tested()).collect()
    }

    fn advice_on_tested(&self) -> Option<&'static str> {
        let facts = &self.model;
        let can_run = facts.credits().iter().any(|file| lab::can_run(&file.path, &facts.policy));
        let is_barred = facts.host.pull_request().is_some_and(|request| request.privileged);
        if facts.proof.is_some() || facts.history.base.is_none() || is_barred || !can_run {
            return None;
        }
        Some("No tests were run. To show that they need each piece of the change, add --prove.")
    }

    fn advice_on_test_first(&self) -> Option<&'static str> {
        let are_all_shown = self.test_first_count() == self.model.credits().len();
        if self.why_no_sessions().is_none() || !self.has_read(RuleInput::Sessions) || are_all_shown {
            return None;
        }
        Some(match self.model.host.ci {
            Some(_) => {
                "To show test-first, commit each test before its code, or commit what `tdd-audit record` writes."
            }
            None => {
                "To show test-first, commit each test before its code, run this where the agent ran, or add --transcripts."
            }
        })
    }

    fn has_read(&self, source: RuleInput) -> bool {
        self.runs.iter().any(|run| run.rule.reads.contains(&source))
    }

    fn why_no_sessions(&self) -> Option<&'static str> {
        match self.model.sessions.judged().next() {
            Some(_) => None,
            None if self.has_read(RuleInput::Sessions) => Some("no sessions found"),
            None => Some("no session rule ran"),
        }
    }
}
