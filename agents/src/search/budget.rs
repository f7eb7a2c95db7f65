//! From the effort to the work that one choice gets. No other code reads an effort.

use spider_gym_env::View;

use super::local_search::LocalSearch;
use super::params::{ChoiceParams, SearchParams};
use super::race::RaceBudget;
use super::rollouts::Horizon;
use crate::planner::{Breadth, Limits, Patience};

/// What the search may spend on one choice.
pub struct Budget {
    pub glance: Limits,
    pub planner: Limits,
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
    pub prior: ChoiceParams,
}

impl SearchParams {
    /// For a view that seems to have this chance of winning. The glance doesn't depend on that.
    pub(super) fn budget(&self, view: &View, chance: f64) -> Budget {
        let Self { focus, planner, perturbed, neighbours, race, rollouts, .. } = self;
        let (suits, deals_left) = (view.suits(), view.deals_left());
        let effort = self.endgame.filter(|_| deals_left == 0).unwrap_or(self.effort);

        // The efforts of the planner and its helpers, which go where the game is open.
        let raised = |effort: f64, factor: f64| (effort * factor).min(effort.max(1.0));
        let hope = if chance < focus.open_chance { chance / focus.open_chance } else { 1.0 };
        let stake = focus.by_suits.of(suits) * hope.min((1.0 - chance) / focus.open_risk);
        let late = raised(effort, focus.by_deals_left[deals_left]);
        let most = raised(late, focus.by_suits.of(suits));
        let planning = (late * stake).max(focus.least_effort).min(most);
        let perturbing = raised(self.perturbations.unwrap_or(effort), stake);
        let improving = raised(self.local_search.unwrap_or(effort), stake);

        let some = |amount: f64| amount.ceil().max(1.0) as usize;
        let beyond = planner.patience_beyond.at(planning).ceil() * effort.min(1.0);
        let searches = perturbed.searches.base[deals_left] * perturbed.searches.factor(perturbing);
        let rollout_budget = |choice: ChoiceParams, deals_left: usize| {
            let extra = (choice.patience * rollouts.extra_patience.at(effort)).max(1.0);
            let cards = (choice.cards as f64 * rollouts.length.at(effort).max(1.0)).round();
            let breadth = Breadth {
                candidates: rollouts.candidates,
                turns: rollouts.turns,
                patience: rollouts.patience_beyond,
                free_splits: rollouts.free_splits,
                ..Breadth::FAVOURITE
            };
            RolloutBudget {
                limits: Limits { patience: rollouts.patience.at(effort).times(extra), breadth },
                horizon: Horizon { deals_left, turns: (cards > 0.0).then_some(cards as usize) },
                prior: choice,
            }
        };
        let (turning, after_deal) = (rollouts.turning.of(deals_left), deals_left.saturating_sub(1));
        Budget {
            glance: Limits { patience: focus.glance.at(effort), breadth: Breadth::FAVOURITE },
            planner: Limits {
                // A game is never given up for having looked lost.
                patience: Patience {
                    usual: planner.patience.at(planning).usual,
                    last_resort: planner.patience.at(most).last_resort,
                },
                breadth: Breadth {
                    candidates: some(planner.candidates.at(planning)),
                    turns: some(planner.turns.at(planning)),
                    patience: beyond.ceil() as usize,
                    perturbations: searches as usize,
                    perturbation: perturbed.each,
                    free_splits: effort >= planner.free_splits_from,
                },
            },
            local_search: LocalSearch {
                starts: neighbours.starts.at(improving).round() as usize,
                rounds: neighbours.rounds.at(improving).round() as usize,
                patience: neighbours.patience_beyond.at(improving).round() as usize,
                neighbours: neighbours.judged,
                kept: neighbours.kept,
                least_gain: neighbours.least_gain,
            },
            arms: some(race.arms.at(planning, suits)),
            diversity: f64::from(effort >= race.diversity_from) * race.diversity * turning.doubt,
            race: RaceBudget {
                price: race.price.at(effort, suits),
                nodes: race.nodes.at(effort),
                min_samples: race.least_rollouts.at(effort),
            },
            turning: rollout_budget(turning, deals_left),
            dealing: rollout_budget(rollouts.dealing.of(after_deal), after_deal),
            edge: self.edge.at(effort),
        }
    }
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
        let counts = |Budget { planner, local_search, arms, turning, .. }: &Budget| {
            let Breadth { candidates, perturbations, .. } = planner.breadth;
            let patience = [planner, &turning.limits].map(|limits| limits.patience.usual);
            (patience, [candidates, perturbations, local_search.starts, *arms])
        };
        assert_eq!(counts(&one), ([3200, 60], [56, 4, 6, 11]));
        assert_eq!(counts(&two), ([5382, 72], [67, 4, 7, 16]));
        assert_eq!(two.race.nodes, 2.0 * one.race.nodes);
        assert!((one.race.price / two.race.price - 2.83).abs() < 0.01);
    }
}
