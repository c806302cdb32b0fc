//! The table of changed source files, with which every report leads.

use itertools::Itertools;

use super::Report;
use crate::lab::PieceVerdict;
use crate::model::path::RepoPath;
use crate::rules::credit::{FileCredit, TestFirstEvidence, WhyUnshown, WhyUntested};
use crate::text::counted;

/// Whether a claim holds for a file. The worst comes first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[strum(serialize_all = "kebab-case")]
pub enum ClaimState {
    /// Something was seen that speaks against it.
    Refuted,
    Unshown,
    Shown,
}

/// One cell of the table.
pub struct FileClaim {
    pub state: ClaimState,
    /// `yes (session)`, `no`, `not shown` or `not tried`.
    pub answer: &'static str,
    /// Why it is not shown, if there is more to say.
    pub why_not: Option<String>,
}

impl FileClaim {
    pub fn sign(&self) -> &'static str {
        match self.state {
            ClaimState::Refuted => "✗",
            ClaimState::Unshown => "–",
            ClaimState::Shown => "✓",
        }
    }
}

pub struct FileRow<'a> {
    pub path: &'a RepoPath,
    pub test_first: FileClaim,
    pub tested: FileClaim,
}

impl FileRow<'_> {
    /// The reasons of both claims as one phrase. It is empty if there are none.
    pub fn why_not(&self) -> String {
        [&self.test_first, &self.tested].iter().filter_map(|claim| claim.why_not.as_deref()).join("; ")
    }
}

impl Report {
    /// A row for each changed source file. Those with an open finding come first, and then the worst.
    pub fn file_rows(&self) -> Vec<FileRow<'_>> {
        let open = self.findings.iter().filter(|finding| finding.is_open());
        let with_findings: std::collections::HashSet<_> = open.flat_map(|finding| finding.subjects()).collect();
        let pieces = self.model.proof.iter().flat_map(|proof| proof.all_pieces());
        let verdicts = pieces.map(|proof| (&proof.piece.path, proof.verdict)).into_group_map();

        let mut rows = Vec::new();
        for file in self.model.credits() {
            let tested = tested(file, verdicts.get(&file.path).map_or(&[], Vec::as_slice));
            rows.push(FileRow { path: &file.path, test_first: test_first(file), tested });
        }
        rows.sort_by_key(|row| {
            let [first, tested] = [row.test_first.state, row.tested.state];
            (!with_findings.contains(&**row.path), first.min(tested), first.max(tested))
        });
        rows
    }
}

fn test_first(file: &FileCredit) -> FileClaim {
    let (state, answer) = match file.test_first {
        Ok(TestFirstEvidence::Session) => (ClaimState::Shown, "yes (session)"),
        Ok(TestFirstEvidence::Commits) => (ClaimState::Shown, "yes (commits)"),
        Err(WhyUnshown::WrittenFirst | WhyUnshown::TestBent) => (ClaimState::Refuted, "no"),
        Err(_) => (ClaimState::Unshown, "not shown"),
    };
    FileClaim { state, answer, why_not: file.why_unshown().map(|why| why.to_string()) }
}

/// `verdicts` are those of the file's pieces.
fn tested(file: &FileCredit, verdicts: &[PieceVerdict]) -> FileClaim {
    let share = |wanted| match (verdicts.iter().filter(|&&verdict| verdict == wanted).count(), verdicts.len()) {
        (_, 1) => "its change".to_owned(),
        (count, all) => format!("{count} of its {}", counted(all, "piece")),
    };
    let (state, answer, why_not) = match file.tested {
        None => (ClaimState::Unshown, "not tried", None),
        Some(Ok(())) => (ClaimState::Shown, "yes", None),
        Some(Err(WhyUntested::PieceUnneeded)) => {
            (ClaimState::Refuted, "no", Some(format!("{} can be undone unnoticed", share(PieceVerdict::Unneeded))))
        }
        Some(Err(WhyUntested::PieceNotTried)) => {
            (ClaimState::Unshown, "not shown", Some(format!("{} could not be tried", share(PieceVerdict::NotTried))))
        }
    };
    FileClaim { state, answer, why_not }
}
