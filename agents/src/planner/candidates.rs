//! The plans worth comparing, and the positions that they lead to.

use spider_gym_env::{COLUMNS, Move, Tableau, View};

use super::carry::{moves_along, table_after_moves, table_after_plays};
use super::lines::{Limits, Line, PlanEnd};
use super::piles::{PileId, Piles};
use super::plays::Play;
use super::{Plan, Planner};
use crate::hand_made::{Evaluator, Phase, log_odds};

/// A plan that the planner proposes: moves up to the next one that can't be taken back.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Candidate {
    /// Its moves.
    pub moves: Vec<Move>,
    /// What they end in.
    pub end: PlanEnd,
    /// The table after them, before any new card is seen or dealt.
    pub afterstate: Tableau,
    /// The best table that the planner reaches from there, whatever card turns.
    pub beyond: Tableau,
    /// The hand-made evaluation of `beyond`. Only differences within one position count, and they
    /// are in about the units of log-odds.
    pub score: f64,
}

/// The candidates in one position. They stay in the planner's compact form until they are asked
/// for, which the built-in value functions never do.
pub struct Candidates<'a> {
    view: &'a View,
    planner: &'a Planner,
    pub(crate) lines: Vec<Line>,
}

impl Planner {
    /// There are none if the game is best given up. The search first tries the plays of `lead`.
    pub fn candidates<'a>(
        &'a mut self,
        view: &'a View,
        limits: Limits,
        lead: &[Play],
    ) -> Candidates<'a> {
        Candidates { view, lines: self.lines(view, limits, lead), planner: self }
    }
}

impl<'a> Candidates<'a> {
    /// The position that they start from.
    pub fn view(&self) -> &'a View {
        self.view
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.lines.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty()
    }

    /// Each of them, the planner's favourite first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Candidate> {
        self.lines.iter().map(|line| {
            let moves = self.moves_of(line);
            let afterstate = table_after_moves(self.view, &moves);
            let end = match moves.last() {
                Some(Move::Deal) => PlanEnd::Deal,
                _ if afterstate.card_count() == 0 && self.view.deals_left() == 0 => PlanEnd::Win,
                _ if afterstate.columns().any(|c| c.top().is_none() && !c.is_empty()) => {
                    PlanEnd::Turn
                }
                _ => PlanEnd::Replan,
            };
            let beyond = table_after_plays(self.view, &line.route);
            Candidate { moves, end, afterstate, beyond, score: log_odds(line.beyond.score) }
        })
    }

    pub(crate) fn moves_of(&self, line: &Line) -> Plan {
        moves_along(self.view, &line.route)
    }

    pub(crate) fn piles(&self) -> &'a Piles {
        &self.planner.tree.piles
    }

    pub(crate) fn phase(&self) -> Phase {
        self.planner.phase()
    }

    pub(crate) fn leaf_scorer(&self) -> LeafScorer<'a> {
        let (view, piles) = (self.view, self.piles());
        let terms = self.planner.weights.leaf.at(view.deals_left());
        LeafScorer { view, piles, evaluator: Evaluator { terms, census: piles.evaluator.census } }
    }
}

/// Finds the hand-made leaf value of lines, a column at a time so that the columns can be cached.
pub struct LeafScorer<'a> {
    view: &'a View,
    piles: &'a Piles,
    pub evaluator: Evaluator,
}

impl LeafScorer<'_> {
    #[inline(always)]
    pub fn column(&self, id: PileId) -> i32 {
        let (mut score, shape) = (0, self.piles[id].shape);
        self.evaluator.face_down(shape, &mut score);
        for (card, under) in self.piles.cards(id) {
            self.evaluator.card(card, under, &mut score);
        }
        self.evaluator.column(shape, &mut score);
        score
    }

    /// `columns` are the scores of those at the line's end.
    #[inline(always)]
    pub fn line(&self, line: &Line, columns: [i32; COLUMNS]) -> i32 {
        let mut score = columns.into_iter().fold(0, i32::wrapping_add);
        let (ends, runs) =
            (line.beyond.sums.ends, self.view.runs() + usize::from(line.beyond.runs));
        self.evaluator.beyond_columns(ends, runs, self.view.deals_left(), &mut score);
        score
    }
}
