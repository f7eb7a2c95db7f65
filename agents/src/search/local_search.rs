//! Local search: the value function improves its favourite plans, one macro move at a time.

use super::lookahead::{Lookahead, Query};
use crate::planner::{Candidates, Limits, PlanEnd};
use crate::value::{Estimate, ValueError, ValueFunction, ranking};

/// How far a local search goes.
#[derive(Clone, Copy)]
pub struct LocalSearch {
    /// It starts from so many of the best candidates.
    pub starts: usize,
    /// The most times that it looks at a plan's neighbours, from each start.
    pub rounds: usize,
    /// The most neighbours that are judged each time.
    pub neighbours: usize,
    /// The planner's patience past each of them.
    pub patience: usize,
    /// So many of the best join the candidates.
    pub kept: usize,
    /// A neighbour must gain this much, in log-odds, for the search to go on from it.
    pub least_gain: f64,
}

impl<V: ValueFunction> Lookahead<V> {
    /// A position's candidates, with those that a local search adds, and an estimate for each.
    pub fn improved(
        &mut self,
        query: Query<'_>,
        limits: Limits,
        search: LocalSearch,
    ) -> Result<(Candidates, Vec<Estimate>), ValueError> {
        let (mut candidates, mut estimates) = self.judged(&[query], limits)?.remove(0);
        for mut at in ranking(&estimates).into_iter().take(search.starts) {
            for _ in 0..search.rounds {
                if candidates.packed[at].end == PlanEnd::Replan {
                    break;
                }
                let mut known = candidates.packed.to_vec();
                let around =
                    self.planners[0].around(candidates, at, search.neighbours, search.patience);
                let (around, judged) = self.judge(vec![around])?.remove(0);
                // Advantages from two calls need not be on one level.
                let shift = estimates[at].advantage - judged[0].advantage;
                let (next, best) = (known.len(), ranking(&judged[1..]));
                for place in best.iter().take(search.kept).map(|place| place + 1) {
                    let Estimate { value, advantage } = judged[place];
                    known.push(around.packed[place].clone());
                    estimates.push(Estimate { value, advantage: advantage + shift });
                }
                candidates = around.with_packed(known);
                match estimates.get(next) {
                    Some(new) if new.advantage > estimates[at].advantage + search.least_gain => {
                        at = next
                    }
                    _ => break,
                }
            }
        }
        Ok((candidates, estimates))
    }
}
