//! The sentences on `--prove` that the formats share.

use super::Report;
use crate::lab::{PieceVerdict, ProofVerdict};
use crate::text::counted;

impl Report {
    /// How many of the changed source files are tested. None unless the pieces of the change were undone.
    pub fn tested_count(&self) -> Option<usize> {
        self.model.proof.as_ref()?.pieces.as_ref()?;
        Some(self.model.credits().iter().filter(|file| file.tested == Some(Ok(()))).count())
    }

    /// The verdict's sentences on `--prove`, each with a space before it.
    pub(super) fn proof_sentences(&self) -> String {
        let Some(proof) = &self.model.proof else { return String::new() };
        let mut sentences = match proof.tests.len() {
            0 => " No new or edited test to prove.".to_owned(),
            count => {
                let proven = proof.tests.iter().filter(|test| test.verdict == ProofVerdict::Proven).count();
                let kind = if proof.tests.iter().all(|test| test.is_new) { "new test" } else { "changed test" };
                format!(" {proven} of {} proven.", counted(count, kind))
            }
        };
        let pieces = proof.all_pieces();
        if !pieces.is_empty() {
            let needed = pieces.iter().filter(|piece| piece.verdict == PieceVerdict::Needed).count();
            sentences += &format!(" Tests need {needed} of {}.", counted(pieces.len(), "piece"));
        }
        sentences
    }
}
