//! The plans worth comparing where one can't be taken back.

use std::cmp::Reverse;

use spider_gym_env::{Move, View};

use super::tree::Goal;
use super::{Breadth, Patience, Plan, PlanEnd, Planner};

/// Many plans prove to be the same, so this many times as many are looked at as are wanted.
const SURPLUS: usize = 3;

pub struct Candidate {
    pub plan: Plan,
    /// The score of the best position that it leads on to, whatever card turns.
    pub score: i32,
}

impl Planner {
    /// At most `most` plans, the best first. There are none if the game is best given up.
    pub fn candidates(&mut self, view: &View, most: usize) -> Vec<Candidate> {
        let (lines, patience) = (SURPLUS * most, 2 * Patience::QUICK.usual);
        let (mut candidates, mut known) = (Vec::new(), Vec::new());
        for line in
            self.lines(view, Breadth { lines, turns: lines, patience, retraces: false }, &[])
        {
            let turned = (line.end == PlanEnd::Turn).then_some(line.afterstate.play.from);
            let (key, plan) = ((line.beyond.sums.fingerprint, turned), line.plan(view));
            // Only a search for a deal knows how to prepare one.
            let is_ready =
                self.tree.goal == Goal::Deal || plan.last().is_some_and(|&last| last != Move::Deal);
            let is_new = candidates.iter().all(|other: &Candidate| other.plan != plan);
            if is_ready && is_new && !known.contains(&key) {
                known.push(key);
                candidates.push(Candidate { plan, score: line.beyond.score });
            }
        }
        candidates.sort_by_key(|candidate| Reverse(candidate.score));
        candidates.truncate(most);
        candidates
    }
}
