//! Every setting of the search. The defaults are `neural`'s.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use smart_default::SmartDefault;
use spider_gym_env::Suits;
use spider_gym_io::{from_json, from_toml_over, overlay};

use crate::Options;
use crate::hand_made::mode_index;
use crate::planner::{Patience, Perturbation};

const FORMAT: u32 = 1;

/// The settings of a [`Search`](crate::Search). Start from the default, and change fields or apply
/// some [TOML](Self::with_toml). An effort converts into the default with that effort.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct SearchParams {
    #[default(FORMAT)]
    format: u32,
    /// Scales all the work. Each [`Scaled`] number says how it follows.
    #[default(1.0)]
    pub effort: f64,
    /// The effort once the stock is gone, if that is to differ.
    pub endgame: Option<f64>,
    /// The effort of the [perturbed searches](Self::perturbed), if that is to differ. 0 turns them off.
    pub perturbations: Option<f64>,
    /// The same for the local search among [neighbours](Self::neighbours).
    pub local_search: Option<f64>,
    /// The size of Gumbel noise on the advantages, in log-odds, so that each seed plays another game.
    pub noise: Option<f64>,
    /// Which choices get more effort, and which less.
    pub focus: FocusParams,
    /// How the candidates are found.
    pub planner: PlannerParams,
    /// How more are found by perturbed weights.
    pub perturbed: PerturbedParams,
    /// How the value function improves the best of them.
    pub neighbours: NeighbourParams,
    /// Which of them get rollouts, and how many.
    pub race: RaceParams,
    /// How a rollout is played.
    pub rollouts: RolloutParams,
    /// The log-odds added to the rollouts' estimate of winning, since the search plays better than
    /// they do. It changes no move, and was fitted to the results of games on validation deals.
    #[default(scaled(0.6).power(0.15).above_1(0.05))]
    pub edge: Scaled,
}

/// A number that follows an effort: it is `base × effort^power`. So twice the effort multiplies it
/// by 1.19 with a power of 0.25, by 1.41 with 0.5, and by 2 with 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Scaled<T = f64> {
    /// Its value at effort 1.
    pub base: T,
    /// How steeply it follows the effort.
    pub power: f64,
    /// The power at efforts above 1, if that is to differ.
    pub power_above_1: Option<f64>,
}

/// A number for each mode.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "each is the number of suits")]
pub struct BySuits {
    pub one: f64,
    pub two: f64,
    pub four: f64,
}

/// The planner and its two helpers go by the effort times these factors. No factor raises an effort
/// past 1, since more candidates gain little there.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct FocusParams {
    /// For the planner, with 0 to 5 deals left. Patience pays most late in a game.
    #[default([12.0, 12.0, 6.0, 2.5, 1.0, 1.0])]
    pub by_deals_left: [f64; 6],
    /// Easier modes have few open games, which leaves time for each.
    #[default(BySuits { one: 32.0, two: 2.0, four: 1.0 })]
    pub by_suits: BySuits,
    /// With less than this chance of losing, the effort falls in proportion.
    #[default(0.3)]
    pub open_risk: f64,
    /// The same with less than this chance of winning.
    #[default(0.05)]
    pub open_chance: f64,
    /// Those two don't take the planner's effort below this.
    #[default(0.01)]
    pub least_effort: f64,
    /// For the first glance, which finds those chances.
    #[default(scaled(Patience::QUICK).power(0.25))]
    pub glance: Scaled<Patience>,
}

/// The planner's main search.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct PlannerParams {
    /// Plans gain much from a long search, so this follows the effort steeply.
    #[default(scaled(Patience { usual: 3200, last_resort: 4000 }).power(0.75))]
    pub patience: Scaled<Patience>,
    /// The most candidates.
    #[default(scaled(56.0).power(0.25))]
    pub candidates: Scaled,
    /// The most of them that turn a card.
    #[default(scaled(21.0).power(0.25))]
    pub turns: Scaled,
    /// The patience of the search beyond each turn. Below effort 1 it is also multiplied by the
    /// effort, since many candidates are then worth more than a long look past each.
    #[default(scaled(60.0).power(0.25))]
    pub patience_beyond: Scaled,
    /// From this effort on, a block may be split where that joins nothing.
    #[default(0.1)]
    pub free_splits_from: f64,
}

/// Short searches by the hand-made weights with noise added.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct PerturbedParams {
    /// How many there are, with 0 to 5 deals left.
    #[default(scaled([32.0, 32.0, 24.0, 12.0, 6.0, 4.0]).power(0.5).above_1(0.25))]
    pub searches: Scaled<[f64; 6]>,
    /// What each one does.
    #[default(Perturbation::USUAL)]
    pub each: Perturbation,
}

/// The local search, in which the value function judges a plan with one macro move more or fewer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct NeighbourParams {
    /// It starts from so many of the best candidates.
    #[default(scaled(6.0).power(0.5).above_1(0.25))]
    pub starts: Scaled,
    /// The most times that it looks at a plan's neighbours, from each start.
    #[default(scaled(6.0).power(0.5).above_1(0.25))]
    pub rounds: Scaled,
    /// The planner's patience beyond each neighbour.
    #[default(scaled(3.0).power(0.5).above_1(0.25))]
    pub patience_beyond: Scaled,
    /// The most neighbours that are judged in a round.
    #[default(48)]
    pub judged: usize,
    /// So many of those join the candidates. More would crowd out the other plans.
    #[default(3)]
    pub kept: usize,
    /// The best must gain this much, in log-odds, for another round to start from it.
    #[default(0.003)]
    pub least_gain: f64,
}

/// The race, in which candidates drop out as rollouts tell them apart. Work is counted in the
/// planner's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct RaceParams {
    /// How many candidates enter it. It follows the planner's effort.
    #[default(scaled(BySuits { one: 16.0, two: 11.0, four: 11.0 }).power(0.25).above_1(0.5))]
    pub arms: Scaled<BySuits>,
    /// The bonus in picking them for being unlike the others, in units of [`ChoiceParams::doubt`].
    #[default(1.0)]
    pub diversity: f64,
    /// Below this effort there is no bonus, since rollouts are too few to gain by it.
    #[default(0.1)]
    pub diversity_from: f64,
    /// A rollout is played only if it should gain this much winning chance for each node that it
    /// costs. This is what usually ends a race.
    #[default(scaled(BySuits { one: 5e-9, two: 6e-8, four: 3.5e-7 }).power(-1.5))]
    pub price: Scaled<BySuits>,
    /// The most nodes in one race.
    #[default(scaled(200_000.0).power(1.0))]
    pub nodes: Scaled,
    /// Even a clear choice gets this many rollouts, for the estimate of winning.
    #[default(scaled(0.0).power(0.5))]
    pub least_rollouts: Scaled,
}

/// The quick player inside a rollout, and where it stops.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct RolloutParams {
    /// That of its planner.
    #[default(scaled(Patience { usual: 60, last_resort: 120 }).power(0.25))]
    pub patience: Scaled<Patience>,
    /// Multiplies [`ChoiceParams::patience`], though not to less than 1.
    #[default(scaled(1.0).power(0.5).above_1(0.0))]
    pub extra_patience: Scaled,
    /// Multiplies [`ChoiceParams::cards`], if it is above 1. More cards tell a little more, but add
    /// noise and cost that only a very high effort pays for.
    #[default(scaled(0.6).power(0.25))]
    pub length: Scaled,
    /// As [`PlannerParams::candidates`].
    #[default(12)]
    pub candidates: usize,
    /// As [`PlannerParams::turns`].
    #[default(5)]
    pub turns: usize,
    /// As [`PlannerParams::patience_beyond`].
    #[default(4)]
    pub patience_beyond: usize,
    /// Whether it may split any block, to follow what its first plan meant to do.
    #[default(true)]
    pub free_splits: bool,
    /// For a choice whose favourite turns a card.
    #[default(ByStage {
        endgame: ChoiceParams { cards: 2, patience: 5.0, noise: 0.7, doubt: 0.28, ..USUAL },
        one_deal: ChoiceParams { patience: 4.0, noise: 0.5, doubt: 0.2, ..USUAL },
        two_deals: ChoiceParams { patience: 2.0, noise: 0.22, doubt: 0.1, ..USUAL },
        earlier: ChoiceParams { noise: 0.1, doubt: 0.045, ..USUAL },
    })]
    pub turning: ByStage,
    /// For one whose favourite deals.
    #[default(ByStage {
        endgame: ChoiceParams { patience: 5.0, noise: 0.9, doubt: 0.2, ..USUAL },
        one_deal: ChoiceParams { patience: 4.0, noise: 0.6, doubt: 0.1, ..USUAL },
        two_deals: ChoiceParams { patience: 2.0, ..USUAL },
        earlier: USUAL,
    })]
    pub dealing: ByStage,
}

/// By the deals that are left after the favourite plan.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "their names say it")]
pub struct ByStage {
    pub endgame: ChoiceParams,
    pub one_deal: ChoiceParams,
    pub two_deals: ChoiceParams,
    pub earlier: ChoiceParams,
}

/// How far the rollouts of one kind of choice go, and what to expect of them.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct ChoiceParams {
    /// The new cards that a rollout sees before it is judged, where a deal counts as one. With 0 it
    /// goes on until the next deal is due, or the game ends.
    pub cards: usize,
    /// How many times the usual patience its planner has.
    pub patience: f64,
    /// The usual spread of the difference between two plans' rollouts, in log-odds.
    pub noise: f64,
    /// How far the value function may misjudge that difference. Its opinion counts as much as
    /// (noise / doubt)² rollouts. Rare large errors are the ones that count, so this is about twice
    /// the usual error.
    pub doubt: f64,
    /// The share of a lead in advantage that is taken to be real.
    pub trust: f64,
    /// In the estimate of winning, the value function's own counts as this many rollouts.
    pub confidence: f64,
}

const USUAL: ChoiceParams =
    ChoiceParams { cards: 1, patience: 1.0, noise: 0.36, doubt: 0.05, trust: 0.8, confidence: 4.0 };

impl From<f64> for SearchParams {
    fn from(effort: f64) -> Self {
        Self { effort, ..Self::default() }
    }
}

impl SearchParams {
    /// The same with the keys that some TOML gives, such as `race.arms.base.four = 20`.
    pub fn with_toml(&self, text: &str) -> Result<Self, String> {
        let params: Self = from_toml_over(json!(self), text, FORMAT).map_err(|e| e.to_string())?;
        params.checked()
    }

    /// The same for JSON.
    pub fn with_json(&self, changes: Value) -> Result<Self, String> {
        let params: Self = from_json(overlay(json!(self), changes))?;
        params.checked()
    }

    pub(crate) fn checked(self) -> Result<Self, String> {
        check("", &json!(self)).map(|()| self)
    }

    /// What records state: its effort, and each key that differs from `usual`.
    pub fn changes_from(&self, usual: &Self) -> BTreeMap<String, Value> {
        let (Value::Object(own), usual) = (json!(self), json!(usual)) else { unreachable!() };
        own.into_iter().filter(|(key, value)| key == "effort" || usual[key] != *value).collect()
    }
}

/// Refuses numbers with which the search would make no sense.
fn check(path: &str, value: &Value) -> Result<(), String> {
    let (least, most) = match path.rsplit('.').next().unwrap_or_default() {
        "format" => (FORMAT.into(), FORMAT.into()),
        "power" | "power_above_1" => (-3.0, 3.0),
        _ if path == ".edge.base" => (-10.0, 10.0),
        _ if path == ".noise" => (0.0, Options::MAX_EFFORT),
        "effort" | "endgame" | "noise" | "doubt" => (f64::MIN_POSITIVE, Options::MAX_EFFORT),
        "perturbations" | "local_search" => (0.0, Options::MAX_EFFORT),
        "candidates" | "turns" | "open_risk" => (f64::MIN_POSITIVE, 1e6),
        _ => (0.0, 1e9),
    };
    match value {
        Value::Object(table) => {
            table.iter().try_for_each(|(key, value)| check(&format!("{path}.{key}"), value))
        }
        Value::Array(list) => list.iter().try_for_each(|value| check(path, value)),
        _ if value.as_f64().is_some_and(|number| !(least..=most).contains(&number)) => {
            let from = if least == f64::MIN_POSITIVE {
                "above 0 and at most"
            } else {
                &format!("from {least} to")
            };
            Err(format!("`{}` must be {from} {most}, not {value}", &path[1..]))
        }
        _ => Ok(()),
    }
}

const fn scaled<T>(base: T) -> Scaled<T> {
    Scaled { base, power: 0.0, power_above_1: None }
}

impl<T> Scaled<T> {
    fn power(self, power: f64) -> Self {
        Self { power, ..self }
    }

    fn above_1(self, power: f64) -> Self {
        Self { power_above_1: Some(power), ..self }
    }

    /// What its base is multiplied by. No effort means no work, whatever the power.
    pub(super) fn factor(&self, effort: f64) -> f64 {
        let power = self.power_above_1.filter(|_| effort > 1.0).unwrap_or(self.power);
        if effort > 0.0 { libm::pow(effort, power) } else { 0.0 }
    }
}

impl Scaled {
    pub(super) fn at(&self, effort: f64) -> f64 {
        self.base * self.factor(effort)
    }
}

impl Scaled<Patience> {
    pub(super) fn at(&self, effort: f64) -> Patience {
        self.base.times(self.factor(effort))
    }
}

impl Scaled<BySuits> {
    pub(super) fn at(&self, effort: f64, suits: Suits) -> f64 {
        self.base.of(suits) * self.factor(effort)
    }
}

impl BySuits {
    pub(super) fn of(&self, suits: Suits) -> f64 {
        [self.one, self.two, self.four][mode_index(suits)]
    }
}

impl ByStage {
    pub(super) fn of(&self, deals_left: usize) -> ChoiceParams {
        [self.endgame, self.one_deal, self.two_deals, self.earlier][deals_left.min(3)]
    }
}
