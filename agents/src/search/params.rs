//! Every setting of the search. The defaults are `neural`'s.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use smart_default::SmartDefault;
use spider_gym_env::Suits;
use spider_gym_io::{from_json, from_toml_over, overlay};

use crate::Options;
use crate::hand_made::mode_index;

const FORMAT: u32 = 1;

/// The settings of a [`Search`](crate::Search). Start from the default, and change fields or apply
/// some [TOML](Self::with_toml). An effort converts into the default with that effort.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct SearchParams {
    #[default(FORMAT)]
    format: u32,
    /// Scales all the work. The amounts below are for effort 1, and follow it by the [`powers`](Self::powers).
    #[default(1.0)]
    pub effort: f64,
    /// The effort once the stock is gone, if that is to differ.
    pub endgame: Option<f64>,
    /// The effort of the [led searches](Self::led), if that is to differ. 0 turns them off.
    pub perturbations: Option<f64>,
    /// The same for the local search among [neighbours](Self::neighbours).
    pub local_search: Option<f64>,
    /// The size of Gumbel noise on the advantages, in log-odds, so that each seed plays another game.
    pub noise: Option<f64>,
    /// How the amounts of work follow the effort.
    pub powers: Powers,
    /// Which choices get more effort, and which less.
    pub focus: FocusParams,
    /// How the candidates are found.
    pub planner: PlannerParams,
    /// How more are found by searches that a net leads.
    pub led: LedParams,
    /// How the value function improves the best of them.
    pub neighbours: NeighbourParams,
    /// Which of them get rollouts, and how many.
    pub race: RaceParams,
    /// How a rollout is played.
    pub rollouts: RolloutParams,
    /// What is added to the estimate of winning.
    pub edge: Edge,
}

/// An amount is its value at effort 1, times `effort^power`. So twice the effort multiplies it by 1.19
/// with a power of 0.25, by 1.41 with 0.5, and by 2 with 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct Powers {
    /// For the planner's patience. Plans gain much from a long search.
    #[default(0.8)]
    pub patience: f64,
    /// For the led searches, and the starts and rounds of the local search.
    #[default(0.4)]
    pub searches: f64,
    /// For the price of a rollout, which falls.
    #[default(1.5)]
    pub price: f64,
    /// For the numbers of candidates and arms, and for the patience of short searches.
    #[default(0.3)]
    pub breadth: f64,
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
    /// For the planner, once for each deal after the first. Patience pays most late in a game.
    #[default(2.2)]
    pub lateness: f64,
    /// Easier modes have few open games, which leaves time for each.
    #[default(BySuits { one: 24.0, two: 2.0, four: 1.0 })]
    pub by_suits: BySuits,
    /// Where the game's result has less variance than this, the effort falls in proportion.
    #[default(0.13)]
    pub open_variance: f64,
}

/// The planner's main search.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct PlannerParams {
    /// How many nodes in a row may lead to nothing better.
    #[default(5000.0)]
    pub patience: f64,
    /// The same before a game is given up.
    #[default(6000.0)]
    pub last_resort: f64,
    /// The same beyond each turn of a card, in every kind of search.
    #[default(4.0)]
    pub patience_beyond: f64,
    /// The most candidates.
    #[default(60.0)]
    pub candidates: f64,
}

/// The searches that a net leads.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct LedParams {
    /// How many there are.
    #[default(5.0)]
    pub searches: f64,
    /// The patience of each, as a share of the main search's.
    #[default(0.5)]
    pub patience: f64,
}

/// The local search, in which the value function judges a plan with one macro move more or fewer.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct NeighbourParams {
    /// It starts from so many of the best candidates, and takes at most so many steps from each. The
    /// number is rounded down, since at a low effort the planner's patience gains more.
    #[default(4.0)]
    pub starts: f64,
    /// The most neighbours that are judged at a step.
    #[default(16)]
    pub judged: usize,
    /// So many of those join the candidates. More would crowd out the other plans.
    #[default(3)]
    pub kept: usize,
}

/// The race, in which candidates drop out as rollouts tell them apart. Work is counted in the
/// planner's nodes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct RaceParams {
    /// How many candidates enter it.
    #[default(12.0)]
    pub arms: f64,
    /// The bonus in picking them for being unlike the others, as a share of a rollout's noise.
    #[default(0.4)]
    pub diversity: f64,
    /// A rollout is played only if it should gain this much winning chance for each node that it
    /// costs. This is what usually ends a race.
    #[default(BySuits { one: 3.5e-9, two: 4e-8, four: 2e-7 })]
    pub price: BySuits,
    /// The most nodes in one race. It is in proportion to the effort.
    #[default(200_000.0)]
    pub nodes: f64,
    /// Even a clear choice gets this many rollouts, for the estimate of winning.
    pub least_rollouts: f64,
    /// The advantages count as this many rollouts, if the favourite turns a card.
    #[default(6.0)]
    pub prior: f64,
    /// The same if it deals.
    #[default(36.0)]
    pub dealing_prior: f64,
    /// The share of a lead in advantage that is taken to be real.
    #[default(0.8)]
    pub trust: f64,
    /// In the estimate of winning, the value function's own counts as this many rollouts.
    #[default(4.0)]
    pub confidence: f64,
}

/// The quick player inside a rollout, and where it stops. A list is for 0, 1, 2 and more deals left
/// after the favourite plan.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
pub struct RolloutParams {
    /// That of its planner.
    #[default([300.0, 240.0, 120.0, 60.0])]
    pub patience: [f64; 4],
    /// The most candidates, at any effort.
    #[default(12)]
    pub candidates: usize,
    /// The new cards that it sees before it is judged, where a deal counts as one. With 0 it goes on
    /// until the next deal is due, or the game ends.
    #[default(1)]
    pub cards: usize,
    /// The usual spread of the difference between two plans' rollouts, in log-odds.
    #[default([0.7, 0.5, 0.22, 0.1])]
    pub noise: [f64; 4],
    /// The spread that a deal adds to that.
    #[default(0.35)]
    pub dealing_noise: f64,
}

/// The search plays better than its rollouts do, so its estimate gains `log_odds × effort^power`. That
/// changes no move, and was fitted to the results of games on validation deals.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(deny_unknown_fields)]
#[allow(missing_docs, reason = "the formula names them")]
pub struct Edge {
    #[default(0.6)]
    pub log_odds: f64,
    #[default(0.15)]
    pub power: f64,
}

impl From<f64> for SearchParams {
    fn from(effort: f64) -> Self {
        Self { effort, ..Self::default() }
    }
}

impl SearchParams {
    /// The same with the keys that some TOML gives, such as `race.arms = 20`.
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
        _ if path.starts_with(".powers") || path == ".edge.power" => (0.0, 3.0),
        "log_odds" => (-10.0, 10.0),
        _ if path == ".noise" => (0.0, Options::MAX_EFFORT),
        "effort" | "endgame" | "noise" => (f64::MIN_POSITIVE, Options::MAX_EFFORT),
        "perturbations" | "local_search" => (0.0, Options::MAX_EFFORT),
        "candidates" | "open_variance" | "prior" | "dealing_prior" => (f64::MIN_POSITIVE, 1e6),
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

impl BySuits {
    pub(super) fn of(&self, suits: Suits) -> f64 {
        [self.one, self.two, self.four][mode_index(suits)]
    }
}
