//! The plans worth comparing, and the positions that they lead to.

use std::array;
use std::sync::Arc;

use spider_gym_env::{COLUMNS, View};

use super::carry::{moves_through, view_after_macros};
use super::macro_move::MacroMove;
use super::picking::{Limits, Packed, PlanEnd};
use super::piles::{Bias, PileId, Piles};
use super::tree::{FreeSplits, Goal};
use super::{Candidate, Plan, Planner};
use crate::hand_made::{Evaluator, Phase, log_odds, score_of};

/// The candidates in one position. They stay packed, as the planner holds them, until they are asked
/// for, which the built-in value functions never do. A clone is cheap.
#[derive(Clone)]
pub struct Candidates {
    view: View,
    planner: Arc<Planner>,
    pub(crate) packed: Arc<[Packed]>,
    pub(crate) best_score: i32,
}

/// These copy the planner if its last candidates are still held.
impl Planner {
    /// There are none if the game is best given up. The search first tries the macro moves of `lead`.
    pub fn candidates(
        self: &mut Arc<Self>,
        view: &View,
        limits: Limits,
        lead: &[MacroMove],
    ) -> Candidates {
        let packed = Arc::make_mut(self).find(view, limits, lead);
        Candidates::new(*view, Arc::clone(self), packed)
    }

    /// One of its last candidates, and then that one's neighbours.
    pub(crate) fn around(
        self: &mut Arc<Self>,
        last: Candidates,
        at: usize,
        most: usize,
        patience: usize,
    ) -> Candidates {
        self.beside(last, at, |planner, view, known| {
            planner.neighbours(view, &known[at], known, most, patience)
        })
    }

    /// One of its last candidates, and then the new ones that a search with a bias finds from it.
    pub(crate) fn biased(
        self: &mut Arc<Self>,
        last: Candidates,
        at: usize,
        limits: Limits,
        bias: Arc<dyn Bias>,
    ) -> Candidates {
        self.beside(last, at, |planner, view, known| {
            let mut found = planner.find_biased(view, limits, &known[at].path, bias);
            found.retain(|new| known.iter().all(|old| old.ends() != new.ends()));
            found
        })
    }

    fn beside(
        self: &mut Arc<Self>,
        last: Candidates,
        at: usize,
        find: impl FnOnce(&mut Self, &View, &[Packed]) -> Vec<Packed>,
    ) -> Candidates {
        let Candidates { view, planner, packed: known, best_score } = last;
        drop(planner);
        let mut packed = vec![known[at].clone()];
        packed.extend(find(Arc::make_mut(self), &view, &known));
        let found = Candidates::new(view, Arc::clone(self), packed);
        Candidates { best_score: best_score.max(found.best_score), ..found }
    }

    /// Another planner's candidates, scored by this one's weights.
    pub(crate) fn rescore(self: &mut Arc<Self>, theirs: &Candidates) -> Candidates {
        let (planner, view) = (Arc::make_mut(self), theirs.view());
        let terms = planner.weights.terms(theirs.phase(), view.deals_left());
        planner.tree.plant(view, terms, theirs.planner.tree.goal, FreeSplits::Never);
        let rescore = |candidate: &Packed| {
            let end = planner.tree.follow(&candidate.path);
            planner.pack(view, end)
        };
        let packed = theirs.packed.iter().map(rescore).collect();
        Candidates::new(*view, Arc::clone(self), packed)
    }

    /// One candidate packed again, with all that a value net needs but no moves.
    pub(crate) fn restore(self: &mut Arc<Self>, candidate: &Candidate) -> Candidates {
        let (Self { weights, tree }, view) = (Arc::make_mut(self), candidate.afterstate);
        let mut evaluator =
            Evaluator::new(weights.terms(candidate.phase, view.deals_left()), &view);
        for (suit, runs) in view.suits_in_play().iter().zip(candidate.runs) {
            (0..runs).for_each(|_| evaluator.census.count_run(*suit));
        }
        tree.clear(
            evaluator,
            if candidate.phase == Phase::Deal { Goal::Deal } else { Goal::Improve },
        );
        let [afterstate, mut beyond] =
            [&view, &candidate.beyond].map(|end| tree.node_of(end.tableau()));
        beyond.runs = candidate.beyond.runs().saturating_sub(view.runs()) as u8;
        beyond.score = score_of(candidate.score);
        let end = if candidate.end == PlanEnd::Win { PlanEnd::Replan } else { candidate.end };
        let packed = [Packed { afterstate, beyond, end, path: Vec::new() }].into();
        Candidates { view, planner: Arc::clone(self), packed, best_score: 0 }
    }
}

impl Candidates {
    fn new(view: View, planner: Arc<Planner>, packed: Vec<Packed>) -> Self {
        let best_score =
            packed.iter().map(|candidate| candidate.beyond.hand_made_score()).max().unwrap_or(0);
        Self { view, planner, packed: packed.into(), best_score }
    }

    /// Other candidates from the same search.
    pub(crate) fn with_packed(self, packed: Vec<Packed>) -> Self {
        Self::new(self.view, self.planner, packed)
    }

    /// The position that they start from.
    pub fn view(&self) -> &View {
        &self.view
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.packed.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.packed.is_empty()
    }

    /// Each of them, the planner's favourite first.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = Candidate> {
        self.packed.iter().map(|candidate| self.unpack(candidate))
    }

    /// The one at this place in [`iter`](Self::iter).
    pub fn get(&self, place: usize) -> Option<Candidate> {
        self.packed.get(place).map(|candidate| self.unpack(candidate))
    }

    /// Their places, in an order that tells nothing of their scores.
    pub fn neutral_order(&self) -> Vec<usize> {
        let mut places: Vec<_> = (0..self.len()).collect();
        places.sort_by_key(|&place| self.packed[place].afterstate.sums.fingerprint);
        places
    }

    /// The same as the built-in value functions see it: it has no moves, and where a card turns while
    /// a block is parked, its afterstate has that block put back.
    pub fn as_judged(&self, place: usize) -> Candidate {
        let (view, candidate) = (&self.view, &self.packed[place]);
        let (before, after) = candidate.path.split_at(candidate.afterstate.depth.into());
        let afterstate = view_after_macros(view, before);
        let beyond = view_after_macros(&afterstate, after);
        self.described(candidate, candidate.end, (Vec::new(), afterstate, beyond))
    }

    pub(crate) fn unpack(&self, candidate: &Packed) -> Candidate {
        let played = moves_through(&self.view, &candidate.path, candidate.end == PlanEnd::Deal);
        self.described(candidate, PlanEnd::of(&played.0, &played.1), played)
    }

    #[inline(always)]
    fn described(
        &self,
        candidate: &Packed,
        end: PlanEnd,
        (moves, afterstate, beyond): (Plan, View, View),
    ) -> Candidate {
        let view = &self.view;
        Candidate {
            end,
            moves,
            beyond,
            score: log_odds(candidate.beyond.hand_made_score().wrapping_sub(self.best_score)),
            phase: self.phase(),
            runs: array::from_fn(|at| afterstate.runs_by_suit()[at] - view.runs_by_suit()[at]),
            afterstate,
        }
    }

    pub(crate) fn piles(&self) -> &Piles {
        &self.planner.tree.piles
    }

    pub(crate) fn phase(&self) -> Phase {
        self.planner.phase()
    }

    pub(crate) fn leaf_scorer(&self) -> LeafScorer<'_> {
        let (view, piles) = (&self.view, self.piles());
        let terms = self.planner.weights.leaf.at(view.deals_left());
        LeafScorer { view, piles, evaluator: Evaluator { terms, census: piles.evaluator.census } }
    }
}

/// Finds the hand-made leaf value of candidates, a column at a time so that the columns can be cached.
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

    /// `columns` are the scores of those at the candidate's end.
    #[inline(always)]
    pub fn leaf_value(&self, candidate: &Packed, columns: [i32; COLUMNS]) -> i32 {
        let mut score = columns.into_iter().fold(0, i32::wrapping_add);
        let (ends, runs) =
            (candidate.beyond.sums.ends, self.view.runs() + usize::from(candidate.beyond.runs));
        self.evaluator.beyond_columns(ends, runs, self.view.deals_left(), &mut score);
        score
    }
}
