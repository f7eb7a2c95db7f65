//! From the effort to the work that one choice gets. No other code reads an effort.

use spider_gym_env::View;

use super::led_search::LedSearch;
use super::local_search::LocalSearch;
use super::params::SearchParams;
use super::race::{Prior, RaceBudget};
use super::rollouts::Horizon;
use crate::planner::{Breadth, FreeSplits, Limits, Patience};

/// However sure a game's result seems, the planner gets this effort, or all that there is.
const LEAST_EFFORT: f64 = 0.01;
/// The share of the candidates that may turn a card. Each costs a search beyond its turn.
const TURNS: f64 = 0.4;

/// What the search may spend on one choice.
pub struct Budget {
    pub glance: Limits,
    pub planner: Limits,
    pub led: LedSearch,
    pub local_search: LocalSearch,
    pub arms: usize,
    /// The bonus for an arm that is unlike the others, in log-odds.
    pub diversity: f64,
    pub race: RaceBudget,
    /// For rollouts if the favourite turns a card, and if it deals.
    pub turning: RolloutBudget,
    pub dealing: RolloutBudget,
    pub edge: f64,
}

#[derive(Clone, Copy)]
pub struct RolloutBudget {
    pub limits: Limits,
    pub horizon: Horizon,
    pub prior: Prior,
}

impl SearchParams {
    /// For a view that seems to have this chance of winning. The glance doesn't depend on that.
    pub(super) fn budget(&self, view: &View, chance: f64) -> Budget {
        let Self { powers, focus, planner, led, neighbours, race, rollouts, edge, .. } = self;
        let (suits, deals_left) = (view.suits(), view.deals_left());
        let effort = self.endgame.filter(|_| deals_left == 0).unwrap_or(self.effort);

        // The efforts of the planner and its helpers, which go where the game is open.
        let raised = |effort: f64, factor: f64| (effort * factor).min(effort.max(1.0));
        // With no stock, a glance often misses the only way out.
        let chance = if deals_left == 0 { chance.max(0.5) } else { chance };
        let openness = (chance * (1.0 - chance) / focus.open_variance).min(1.0);
        let stake = focus.by_suits.of(suits) * openness;
        let late = raised(effort, scale(focus.lateness, 4usize.saturating_sub(deals_left) as f64));
        let most = raised(late, focus.by_suits.of(suits));
        let planning = (late * stake).max(LEAST_EFFORT).min(most);
        let searches = |count: f64, own: Option<f64>| {
            count * scale(raised(own.unwrap_or(effort), stake), powers.searches)
        };

        let some = |amount: f64| amount.ceil().max(1.0) as usize;
        let [wide, wide_planning] = [effort, planning].map(|own| scale(own, powers.breadth));
        let breadth = |candidates: usize| Breadth {
            candidates,
            turns: some(TURNS * candidates as f64),
            patience: (planner.patience_beyond * wide).round() as usize,
            free_splits: FreeSplits::Retracing,
        };
        let main = Limits {
            // A game is never given up for having looked lost.
            patience: Patience {
                usual: some(planner.patience * scale(planning, powers.patience)),
                last_resort: some(planner.last_resort * scale(most, powers.patience)),
            },
            breadth: breadth(some(planner.candidates * wide_planning)),
        };
        let rollout_budget = |deals_left: usize, added_noise: f64, prior: f64| {
            let stage = deals_left.min(rollouts.noise.len() - 1);
            let usual = some(rollouts.patience[stage] * wide);
            let patience = Patience { usual, last_resort: usual.saturating_mul(2) };
            let noise = libm::hypot(rollouts.noise[stage], added_noise);
            RolloutBudget {
                limits: Limits { patience, breadth: breadth(rollouts.candidates) },
                horizon: Horizon { deals_left, turns: Some(rollouts.cards).filter(|&n| n > 0) },
                prior: Prior {
                    noise,
                    rollouts: prior,
                    trust: race.trust,
                    confidence: race.confidence,
                },
            }
        };
        let (turning, starts) = (
            rollout_budget(deals_left, 0.0, race.prior),
            searches(neighbours.starts, self.local_search) as usize,
        );
        Budget {
            glance: Limits { patience: Patience::QUICK.times(wide), breadth: Breadth::FAVOURITE },
            planner: main,
            led: LedSearch {
                searches: searches(led.searches, self.perturbations).round() as usize,
                limits: Limits { patience: main.patience.times(led.patience), ..main },
            },
            local_search: LocalSearch {
                starts,
                rounds: starts,
                patience: main.breadth.patience,
                neighbours: neighbours.judged,
                kept: neighbours.kept,
            },
            arms: some(race.arms * wide_planning),
            diversity: race.diversity * turning.prior.noise,
            race: RaceBudget {
                price: race.price.of(suits) / scale(effort, powers.price),
                nodes: race.nodes * effort,
                min_samples: race.least_rollouts * wide,
            },
            turning,
            dealing: rollout_budget(
                deals_left.saturating_sub(1),
                rollouts.dealing_noise,
                race.dealing_prior,
            ),
            edge: edge.log_odds * scale(effort, edge.power),
        }
    }
}

/// No effort means no work, whatever the power.
fn scale(effort: f64, power: f64) -> f64 {
    if effort > 0.0 { libm::pow(effort, power) } else { 0.0 }
}

#[cfg(test)]
mod tests {
    use spider_gym_env::{DealId, Dealing, Game, Suits};

    use super::*;

    /// `docs/search.md` has these figures.
    #[test]
    fn twice_the_effort_does_what_the_manual_says() {
        let view = *Game::new(DealId::Own(1_000_000), Suits::Four, Dealing::Strict).view();
        let [one, two] = [1.0, 2.0].map(|effort| SearchParams::from(effort).budget(&view, 0.5));
        let counts = |Budget { planner, led, local_search, arms, turning, .. }: &Budget| {
            let patience = [planner, &turning.limits].map(|limits| limits.patience.usual);
            (patience, [planner.breadth.candidates, led.searches, local_search.starts, *arms])
        };
        assert_eq!(counts(&one), ([5000, 60], [60, 5, 4, 12]));
        assert_eq!(counts(&two), ([8706, 74], [74, 7, 5, 15]));
        assert_eq!(two.race.nodes, 2.0 * one.race.nodes);
        assert!((one.race.price / two.race.price - 2.83).abs() < 0.01);
    }
}
