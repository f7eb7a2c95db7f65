//! The chance of winning over all the cards that a move could bring to light.

use rand::{RngCore, SeedableRng};
use rand_chacha::ChaCha8Rng;
use spider_gym_env::{Move, Status, View};

use super::judge::{Judge, Valuer};
use spider_gym_agents::planner::{has_uncovered, view_after_moves, views_after_turn};

/// The samples that stand for a deal or a start, which have too many outcomes to list.
pub const SAMPLES: usize = 48;
/// So many glances tell whether a game is as good as decided, which is within this of 0 or 1.
const GLANCES: usize = 3;
const DECIDED: f64 = 0.003;

/// What may come of a move that shows a card.
pub struct Forecast {
    /// The mean chance of winning over the views that could come.
    pub mean: f64,
    pub variance: f64,
    /// Each sample's value. There are none if the mean is exact.
    pub samples: Vec<f64>,
    /// The game is as good as won or lost, so no card counts as luck.
    pub is_decided: bool,
}

impl Forecast {
    pub fn certain(chance: f64) -> Self {
        Self { mean: chance, variance: 0.0, samples: Vec::new(), is_decided: true }
    }
}

impl Judge {
    /// The chance of winning after each of some lists of legal moves, none of which goes on past a
    /// new card. All of them meet the same sampled cards.
    pub fn chances_after<'a>(
        &self,
        view: &View,
        lists: impl IntoIterator<Item = &'a [Move]>,
        seed: u64,
    ) -> Vec<f64> {
        let mut valuer = self.valuer(view.suits());
        let chance = |moves: &[Move]| match view_after_moves(view, moves) {
            end if !shows_card(moves, &end) => valuer.value(&end),
            _ => {
                valuer
                    .forecast_plan(view, moves, SAMPLES, &mut ChaCha8Rng::seed_from_u64(seed))
                    .mean
            }
        };
        lists.into_iter().map(chance).collect()
    }
}

impl Valuer {
    /// For legal moves up to a new card. Any that stop short of one, and of a win, give the game up.
    pub fn forecast_plan(
        &mut self,
        view: &View,
        plan: &[Move],
        samples: usize,
        rng: &mut impl RngCore,
    ) -> Forecast {
        let end = view_after_moves(view, plan);
        match plan.split_last() {
            Some((&last, before)) if shows_card(plan, &end) => {
                self.forecast(&view_after_moves(view, before), last, samples, rng)
            }
            _ => Forecast::certain(f64::from(end.status() == Status::Won)),
        }
    }

    /// For a legal move that shows a card. One turned card is listed exactly, and more are sampled.
    pub fn forecast(
        &mut self,
        view: &View,
        chosen: Move,
        samples: usize,
        rng: &mut impl RngCore,
    ) -> Forecast {
        // From the last deal on, one card can change everything.
        if view.deals_left() > 1 {
            // The glances are not among the samples, or going by them would bias the mean.
            let glances = outcomes(view, chosen, GLANCES, rng);
            let chance = glances.iter().map(|view| self.glance(view)).sum::<f64>() / GLANCES as f64;
            if chance.min(1.0 - chance) < DECIDED {
                return Forecast::certain(chance);
            }
        }
        let afterstate = view_after_moves(view, &[chosen]);
        match views_after_turn(&afterstate) {
            Some(listed) => Forecast { samples: Vec::new(), ..self.weighted(&listed) },
            None => self.sampled(outcomes(view, chosen, samples, rng)),
        }
    }

    /// Over views that are equally likely.
    pub fn sampled(&mut self, views: Vec<View>) -> Forecast {
        let share = 1.0 / views.len() as f64;
        self.weighted(&views.into_iter().map(|view| (view, share)).collect::<Vec<_>>())
    }

    fn weighted(&mut self, outcomes: &[(View, f64)]) -> Forecast {
        let samples: Vec<_> = outcomes.iter().map(|(view, _)| self.value(view)).collect();
        let weighted = || samples.iter().zip(outcomes).map(|(value, (_, odds))| (value, odds));
        let mean: f64 = weighted().map(|(value, odds)| value * odds).sum();
        let variance = weighted().map(|(value, odds)| (value - mean) * (value - mean) * odds).sum();
        Forecast { mean, variance, samples, is_decided: false }
    }
}

/// Whether a plan, whose afterstate is `end`, ends at a new card.
pub fn shows_card(plan: &[Move], end: &View) -> bool {
    plan.last() == Some(&Move::Deal) || has_uncovered(end.tableau())
}

/// Stratified samples of the view after a legal move.
fn outcomes(view: &View, chosen: Move, count: usize, rng: &mut impl RngCore) -> Vec<View> {
    let worlds = view.determinizations(rng).take(count);
    worlds.filter_map(|mut world| world.play(chosen).ok().map(|()| *world.view())).collect()
}
