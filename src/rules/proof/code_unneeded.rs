use itertools::Itertools;

use crate::lab::{PieceProof, PieceVerdict, Proof};
use crate::model::finding::{Finding, Level, Location};
use crate::model::rule_id::RuleId;
use crate::read::code::pieces::{Piece, PieceKind};
use crate::rules::facts::AuditFacts;
use crate::rules::{Judgement, Rule};
use crate::text::counted;

pub const RULE: Rule = Rule {
    id: RuleId::CodeUnneeded,
    page: include_str!("../../../docs/rules/code-unneeded.md"),
    // `--prove` reads the code for it, and without that it has nothing to check.
    reads: &[],
    unit: "piece",
    check,
};

fn check(facts: &AuditFacts) -> Judgement {
    let pieces = facts.proof.as_ref().map_or(&[][..], Proof::all_pieces);
    let tried = pieces.iter().filter(|proof| proof.verdict != PieceVerdict::NotTried).count();
    let unneeded = pieces.iter().enumerate().filter(|(_, proof)| proof.verdict == PieceVerdict::Unneeded);
    let by_function = unneeded.map(|(position, proof)| (proof.piece.holder.unwrap_or(position), &proof.piece));
    let findings = by_function.into_group_map().into_values().filter_map(|pieces| finding(&pieces));
    let findings = findings.map(|finding| finding.offering(facts.code.refactor_waiver()));
    Judgement { notes: not_tried(pieces).into_iter().collect(), ..Judgement::new(tried, findings) }
}

/// Takes the unneeded pieces of one function or statement, in order.
fn finding(pieces: &[&Piece]) -> Option<Finding> {
    let (first, others) = pieces.split_first()?;
    let subject = first.function.as_ref().map_or("this code".into(), |name| format!("`{name}`"));
    let message = match first.kind {
        PieceKind::Branch if others.is_empty() => {
            format!("no test fails if this new branch of {subject} is never taken")
        }
        PieceKind::Branch => {
            format!("no test fails if any one of {} new branches of {subject} is never taken", pieces.len())
        }
        _ if first.has_old_version() => format!("no test fails if the change to {subject} is undone"),
        PieceKind::Function => format!("no test fails if the new function {subject} does nothing"),
        PieceKind::Other => "no test fails if this new statement is taken out".into(),
    };
    let related = if first.kind == PieceKind::Branch { others } else { &[] };
    // With the function's digest in it, a waiver does not cover the next change to the function.
    let identity =
        [&*first.path, &first.content].into_iter().chain(first.place.iter().map(String::as_str)).collect_vec();
    let help = "add a test that fails without it, or take it out";
    let finding = Finding::new(RULE.id, Level::Warning, &identity, location(first), message, help);
    Some(finding.with_related(related.iter().map(|piece| location(piece).labelled("no test needs this branch"))))
}

fn location(piece: &Piece) -> Location {
    Location::line(&piece.path, piece.line).quoting(&piece.quote)
}

/// `3 of 8 pieces were not tried: prove.budget ran out (2); the code does not build without it (1).`
fn not_tried(pieces: &[PieceProof]) -> Option<String> {
    let causes = pieces.iter().filter_map(|proof| proof.why_not_tried).counts();
    if causes.is_empty() {
        return None;
    }
    let count: usize = causes.values().sum();
    let verb = if count == 1 { "was" } else { "were" };
    let causes = causes.into_iter().sorted().map(|(why, count)| format!("{why} ({count})")).join("; ");
    Some(format!("{count} of {} {verb} not tried: {causes}.", counted(pieces.len(), "piece")))
}
