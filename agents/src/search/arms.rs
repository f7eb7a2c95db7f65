//! Picks the candidates that get rollouts: good ones that differ from one another.
//!
//! The best few are often one plan with small changes, which a value function misjudges alike. A
//! plan that is unlike them has more chance of being better than it seems.

use std::iter;

use spider_gym_env::COLUMNS;

use super::lookahead::JudgedPlan;
use crate::planner::{Candidates, PileId};
use crate::value::{Estimate, ranking};

/// A candidate that may yet be picked.
struct Rival {
    place: usize,
    /// The piles of its afterstate, and of what lies beyond that.
    columns: [[PileId; COLUMNS]; 2],
    /// Its distance from the nearest arm.
    novelty: usize,
}

/// At most `most` plans, the best first. The favourite is one. Each other had the best advantage
/// when it was picked, with a bonus of `diversity` times the root of its novelty.
pub fn pick(
    candidates: &Candidates,
    estimates: &[Estimate],
    most: usize,
    diversity: f64,
) -> Vec<JudgedPlan> {
    let rival = |place| Rival::new(candidates, place);
    let mut rivals: Vec<_> = ranking(estimates).into_iter().map(rival).collect();
    let promise = |rival: &Rival| {
        estimates[rival.place].advantage + diversity * (rival.novelty as f64).sqrt()
    };
    let mut arms: Vec<JudgedPlan> = Vec::new();
    while arms.len() < most
        && let Some((at, _)) =
            rivals.iter().map(promise).enumerate().min_by(|a, b| b.1.total_cmp(&a.1))
    {
        let picked = rivals.remove(at);
        let plan = JudgedPlan::new(candidates, picked.place, estimates[picked.place]);
        // Moves stop where a run leaves, so candidates that part only after that are one choice.
        if arms.iter().all(|arm| arm.moves != plan.moves) {
            arms.push(plan);
            for rival in rivals.iter_mut().filter(|_| arms.len() < most) {
                rival.novelty = rival.novelty.min(rival.distance(&picked));
            }
        }
    }
    arms.sort_by(|a, b| b.estimate.advantage.total_cmp(&a.estimate.advantage));
    arms
}

impl Rival {
    fn new(candidates: &Candidates, place: usize) -> Self {
        let packed = &candidates.packed[place];
        Self {
            place,
            columns: [packed.afterstate.columns, packed.beyond.columns],
            novelty: 2 * COLUMNS,
        }
    }

    /// How many of its columns the other lacks, wherever they stand.
    fn distance(&self, other: &Self) -> usize {
        let lacks =
            |theirs: &[PileId; COLUMNS], id| theirs.iter().fold(true, |all, own| all & (own != id));
        iter::zip(&self.columns, &other.columns)
            .map(|(ours, theirs)| ours.iter().filter(|&id| lacks(theirs, id)).count())
            .sum()
    }
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{DealId, Dealing, Game, Suits};

    use super::*;
    use crate::hand_made::Weights;
    use crate::search::{Lookahead, SearchParams};
    use crate::value::net::ValueNet;

    /// The positions of one game that have many candidates, with their estimates.
    fn choices() -> Vec<(Candidates, Vec<Estimate>)> {
        let net = ValueNet::shipped();
        let mut lookahead = Lookahead::new(Weights::shipped(Suits::Two), net.value_function());
        let mut game = Game::new(DealId::Own(1_000_000), Suits::Two, Dealing::Strict);
        let (limits, mut choices) =
            (SearchParams::default().budget(game.view(), 0.5).planner, Vec::new());
        while choices.len() < 8 {
            let (candidates, estimates) =
                lookahead.judged(&[(game.view(), &[])], limits).unwrap().remove(0);
            for &planned in &pick(&candidates, &estimates, 1, 0.0)[0].moves {
                game.play(planned).unwrap();
            }
            if candidates.len() > 12 {
                choices.push((candidates, estimates));
            }
        }
        choices
    }

    fn places(arms: &[JudgedPlan]) -> Vec<usize> {
        arms.iter().map(|arm| arm.place).collect()
    }

    #[test]
    fn with_no_bonus_the_arms_are_the_best_candidates() {
        for (candidates, estimates) in choices() {
            let (arms, best) =
                (places(&pick(&candidates, &estimates, 5, 0.0)), ranking(&estimates));
            let moves = |&at: &usize| JudgedPlan::new(&candidates, at, estimates[at]).moves;
            let passed_over =
                best.iter().take_while(|at| **at != arms[4]).filter(|at| !arms.contains(at));
            assert!(passed_over.map(moves).all(|own| arms.iter().any(|arm| moves(arm) == own)));
        }
    }

    #[test]
    fn a_huge_bonus_pairs_the_favourite_with_the_plan_least_like_it() {
        let mut passed_over = 0;
        for (candidates, estimates) in choices() {
            let rival = |place| Rival::new(&candidates, place);
            let (best, arms) = (ranking(&estimates), pick(&candidates, &estimates, 2, 1e6));
            let distance = |place| rival(place).distance(&rival(best[0]));
            assert_eq!((arms[0].place, distance(best[0])), (best[0], 0));
            assert_eq!(Some(distance(arms[1].place)), (0..candidates.len()).map(distance).max());
            passed_over += usize::from(arms[1].place != best[1]);
        }
        assert!(passed_over >= 4, "{passed_over}");
    }
}
