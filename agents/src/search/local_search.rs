//! Local search: the value function improves its favourite plans, one macro move at a time.

use super::led_search::LedSearch;
use super::lookahead::{Judged, Lookahead, Query};
use crate::planner::{Limits, PlanEnd};
use crate::value::{ValueError, ValueFunction, ranking};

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
}

impl LocalSearch {
    /// No local search.
    pub const NONE: Self = Self { starts: 0, rounds: 0, neighbours: 0, patience: 0, kept: 0 };
}

impl<V: ValueFunction> Lookahead<V> {
    /// A position's candidates, with those that led searches and then a local search add.
    pub fn improved(
        &mut self,
        query: Query<'_>,
        limits: Limits,
        led: LedSearch,
        search: LocalSearch,
    ) -> Result<Judged, ValueError> {
        let first = self.judged(&[query], limits)?.remove(0);
        let (mut candidates, mut estimates) = self.led(first, led)?;
        for mut at in ranking(&estimates).into_iter().take(search.starts) {
            for _ in 0..search.rounds {
                if candidates.packed[at].end == PlanEnd::Replan {
                    break;
                }
                let mut known = candidates.packed.to_vec();
                let around =
                    self.planners[0].around(candidates, at, search.neighbours, search.patience);
                let (around, judged) = self.judge_beside(around, estimates[at])?;
                let (next, best) = (known.len(), ranking(&judged[1..]));
                for place in best.iter().take(search.kept).map(|place| place + 1) {
                    known.push(around.packed[place].clone());
                    estimates.push(judged[place]);
                }
                candidates = around.with_packed(known);
                match estimates.get(next) {
                    Some(new) if new.advantage > estimates[at].advantage => at = next,
                    _ => break,
                }
            }
        }
        Ok((candidates, estimates))
    }
}
