//! Each piece of the change undone: is there a test that fails?

mod suites;
mod trial;

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use itertools::Itertools;

use self::trial::{PieceResult, PieceTrials};
use super::changed_tests::TestTrial;
use super::experiment::{Bench, CodeVariant, Experiment};
use super::outcome::TestOutcome;
use super::{Lab, PieceProof, PieceVerdict, WhyNotTried};
use crate::languages::patterns_of;
use crate::model::error::Result;
use crate::read::code::pieces::Piece;
use crate::ui::progress::Progress;

/// A further scratch folder costs a run of its own, which pays only if it has so many pieces to try.
const MIN_PIECES_PER_BENCH: usize = 4;
const MAX_BENCHES: usize = 4;

/// A function or statement, and then the branches in it, by their positions among all pieces.
type PieceFamily = Vec<usize>;

impl<'a> Lab<'a> {
    pub(super) fn try_pieces(&self, bench: &mut Bench<'a>, tests: &[TestTrial]) -> Result<Vec<PieceProof>> {
        let pieces = &self.code.pieces.pieces;
        let families = self.families_of_this_shard();
        let count = families.iter().map(Vec::len).sum();
        let progress = Progress::start_until("Undoing each piece of the change", count, self.budget.deadline);
        let trials = PieceTrials::new(self, tests);
        let mut further_benches = self.further_benches(bench, &trials, count)?;

        let queue = FamilyQueue { families, next: AtomicUsize::new(0), pieces, trials: &trials, progress };
        let benches = [bench].into_iter().chain(&mut further_benches);
        let mut results = vec![PieceResult::NotTried(WhyNotTried::OtherShard); pieces.len()];
        for share in on_each(benches, |bench| queue.work(bench)) {
            for (position, result) in share? {
                results[position] = result;
            }
        }
        Ok(pieces.iter().cloned().zip(results).map(|(piece, result)| proof(piece, result)).collect())
    }

    fn families_of_this_shard(&self) -> Vec<PieceFamily> {
        let mut families: Vec<PieceFamily> = Vec::new();
        for (position, piece) in self.code.pieces.pieces.iter().enumerate() {
            match families.last_mut() {
                Some(family) if piece.holder.is_some() => family.push(position),
                _ => families.push(vec![position]),
            }
        }
        let Some(shard) = self.input.request.shard else { return families };
        families.into_iter().enumerate().filter(|(place, _)| shard.takes(*place)).map(|(_, family)| family).collect()
    }

    /// Scratch folders for the other cores. A compiler uses those by itself, and a user's commands may share anything.
    /// There are none unless the changed tests pass in all folders at once, as they do not if they need one port.
    fn further_benches(&self, first: &mut Bench<'a>, trials: &PieceTrials, pieces: usize) -> Result<Vec<Bench<'a>>> {
        let prove = &self.input.policy.prove;
        let is_compiled = self.code.pieces.pieces.iter().any(|piece| patterns_of(&piece.path).pieces.is_compiled);
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let wanted = (pieces / MIN_PIECES_PER_BENCH).min(cores).min(MAX_BENCHES);
        if wanted < 2 || is_compiled || prove.command.is_some() || prove.setup.is_some() || self.budget.is_spent() {
            return Ok(Vec::new());
        }
        let mut further: Vec<_> = (1..wanted).map(|_| self.new_bench()).try_collect()?;
        let tests = trials.own_tests();
        let control = Experiment { code: CodeVariant::unedited(self.head), tests: &tests, limits: self.usual_limits() };
        for outcomes in on_each([first].into_iter().chain(&mut further), |bench| bench.run_tests(control)) {
            if outcomes?.iter().any(|outcome| *outcome != TestOutcome::Passed) {
                return Ok(Vec::new());
            }
        }
        Ok(further)
    }
}

/// Does some work on all benches at once.
fn on_each<'b, 'a: 'b, T: Send>(
    benches: impl Iterator<Item = &'b mut Bench<'a>>,
    work: impl Fn(&mut Bench<'a>) -> T + Sync,
) -> Vec<T> {
    thread::scope(|scope| {
        let threads = benches.map(|bench| scope.spawn(|| work(bench))).collect_vec();
        threads.into_iter().map(|it| it.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))).collect()
    })
}

/// The pieces that are still to be tried. Each bench takes the next family when it is free.
struct FamilyQueue<'a> {
    families: Vec<PieceFamily>,
    next: AtomicUsize,
    pieces: &'a [Piece],
    trials: &'a PieceTrials<'a>,
    progress: Progress,
}

impl FamilyQueue<'_> {
    fn work(&self, bench: &mut Bench) -> Result<Vec<(usize, PieceResult)>> {
        let mut results = Vec::new();
        while let Some(family) = self.families.get(self.next.fetch_add(1, Ordering::SeqCst)) {
            let mut is_holder_unneeded = false;
            for &position in family {
                let piece = &self.pieces[position];
                // If a new function need not run at all, no test needs a branch of it.
                let result =
                    if is_holder_unneeded { PieceResult::Unneeded } else { self.trials.try_piece(bench, piece)? };
                is_holder_unneeded |=
                    piece.holder.is_none() && !piece.has_old_version() && result == PieceResult::Unneeded;
                results.push((position, result));
                self.progress.advance(1);
            }
        }
        Ok(results)
    }
}

fn proof(piece: Piece, result: PieceResult) -> PieceProof {
    let (verdict, needed_by, why_not_tried) = match result {
        PieceResult::Needed(test) => (PieceVerdict::Needed, test, None),
        PieceResult::Unneeded => (PieceVerdict::Unneeded, None, None),
        PieceResult::NotTried(why) => (PieceVerdict::NotTried, None, Some(why)),
    };
    PieceProof { piece, verdict, needed_by, why_not_tried }
}
