//! One plan that the planner proposes, in the form that users get.

use spider_gym_env::{Move, Status, View};

use super::carry::{has_uncovered, view_after_moves};
use super::picking::PlanEnd;
use super::shortened_in_any_order;
use crate::hand_made::Phase;

/// A plan that the planner proposes: moves up to the next one that can't be taken back.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its moves.
    pub moves: Vec<Move>,
    /// What they end in.
    pub end: PlanEnd,
    /// The view after them, before any new card is seen or dealt.
    pub afterstate: View,
    /// The best that the planner reaches from there, whatever card turns.
    pub beyond: View,
    /// The hand-made evaluation of `beyond`, less that of the position's best candidate. So it is
    /// at most 0, and in about the units of log-odds.
    pub score: f64,
    /// The terms that gave the score.
    pub(crate) phase: Phase,
    /// The runs that its moves complete, by suit.
    pub(crate) runs: [u8; 4],
}

impl Candidate {
    /// Leaves out the moves that it doesn't need, from the view where it starts.
    pub(crate) fn shorten(&mut self, view: &View) {
        self.moves = shortened_in_any_order(view, &self.moves);
        self.afterstate = view_after_moves(view, &self.moves);
    }

    /// The same plan, followed by one from its afterstate. It keeps its score, since only scores
    /// from one search can be compared.
    pub(crate) fn then(mut self, next: Self) -> Self {
        self.moves.extend(&next.moves);
        let runs = std::array::from_fn(|suit| self.runs[suit] + next.runs[suit]);
        Self { moves: self.moves, score: self.score, phase: self.phase, runs, ..next }
    }
}

impl PlanEnd {
    pub(crate) fn of(moves: &[Move], afterstate: &View) -> Self {
        match moves.last() {
            Some(Move::Deal) => Self::Deal,
            _ if has_uncovered(afterstate.tableau()) => Self::Turn,
            _ if afterstate.status() == Status::Won => Self::Win,
            _ => Self::Replan,
        }
    }
}
