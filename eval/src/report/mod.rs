//! Win rates and paired comparisons.

mod adjusted;
mod builder;
mod csv;
mod errors;
mod files;
mod groups;
mod html;
mod html_review;
mod pairing;
mod scoreboard;
mod sections;
mod tally;
pub(crate) mod text;

pub use adjusted::{Adjusted, AdjustedDifference, Difference};
pub use builder::ReportBuilder;
pub use errors::{ErrorRate, Errors};
pub use groups::{Group, GroupComparison, GroupStanding, Grouped};
pub(crate) use scoreboard::Scoreboard;
use serde::Serialize;
use serde_with::skip_serializing_none;
use smart_default::SmartDefault;
use spider_gym_env::{Dealing, Layout, Suits};
use spider_gym_io::printable;

use self::pairing::Pairing;
use crate::stats::{SprtResult, holm};
use crate::{Benchmark, Grade, Sprt};

/// A mode, with its dealing rule and its layout.
type Mode = (Suits, Dealing, Layout);

/// The statistics of some games. It displays as tables, and serialises as `--json` prints it.
#[skip_serializing_none]
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// One for each agent in each mode.
    pub results: Vec<Standing>,
    /// One for each pair of agents that share deals in a mode.
    pub comparisons: Vec<Comparison>,
    /// One for each group of seeds in each mode.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub groups: Vec<GroupStanding>,
    /// One for each pair of groups in each mode.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub group_comparisons: Vec<GroupComparison>,
    /// The benchmark that the games were checked against.
    pub benchmark: Option<String>,
    /// The identity of the judge that found their luck.
    pub judge: Option<String>,
    /// The evaluation was stopped before its last deal.
    pub interrupted: bool,
    /// Why, if that was because a game could not be played at all.
    pub failure: Option<String>,
    /// How many pairs of agents [`ReportBuilder::brief_report`] has not compared.
    #[serde(skip)]
    pub pairs_left_out: usize,
}

impl Report {
    /// One with no games yet.
    pub(crate) fn of(judge: Option<String>, benchmark: Option<Benchmark>) -> Self {
        Self { judge, benchmark: benchmark.map(|own| own.to_string()), ..Self::default() }
    }

    /// Adds a mode's standings, and compares those at each pair of places, unless both are references.
    fn add_mode(
        &mut self,
        standings: Vec<Standing>,
        pairings: impl Iterator<Item = ([usize; 2], Pairing)>,
        sprt: Option<Sprt>,
    ) {
        for (places, pairing) in pairings {
            let pair = places.map(|at| &standings[at]);
            if !pair.iter().all(|own| own.reference) {
                self.comparisons
                    .extend(pairing.comparison(pair, sprt.filter(|_| places == [0, 1])));
            }
        }
        self.results.extend(standings);
        // The best agent was picked by its results, so the pairs that are left out count too.
        let p_values: Vec<_> = self.comparisons.iter().map(|pair| pair.p_value).collect();
        let adjusted = holm(&p_values, p_values.len() + self.pairs_left_out);
        self.comparisons.iter_mut().zip(adjusted).for_each(|(pair, p)| pair.p_holm = p);
    }

    /// A line for each agent that forfeited games in a mode, and for whatever is left out.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let mut warnings = Vec::new();
        for Standing { agent, suits, endings, first_forfeit, adjusted, .. } in &self.results {
            let (count, reason) = (endings.forfeited, adjusted.and_then(|own| own.reason));
            warnings.extend(first_forfeit.as_ref().map(|cause| {
                format!("{agent} forfeited {count} {suits}-suit game(s), the first by: {cause}")
            }));
            warnings.extend(reason.map(|reason| {
                format!("{agent} has no luck-adjusted rate in {suits}-suit games, since {reason}")
            }));
        }
        for GroupStanding { group, suits, games_left_out: count, .. } in &self.groups {
            warnings.extend((*count > 0).then(|| {
                format!("the group {group} leaves out {count} {suits}-suit game(s), on deals that not all its members played")
            }));
        }
        warnings.into_iter().chain(self.failure.clone()).map(|warning| printable(&warning))
    }
}

/// How one agent did in one mode.
#[skip_serializing_none]
#[derive(Clone, Debug, SmartDefault, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Who played.
    pub agent: String,
    /// The mode.
    #[default(Suits::One)]
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
    /// The layout, which JSON leaves out if it is the standard one.
    #[serde(skip_serializing_if = "Layout::is_standard")]
    pub layout: Layout,
    /// How many games it played.
    pub games: u64,
    /// How many it won.
    pub wins: u64,
    /// The share that it won.
    pub win_rate: f64,
    /// Wilson's 95% interval for that share.
    pub interval: [f64; 2],
    /// Runs completed in a game.
    pub mean_runs: f64,
    /// Face-down cards turned in a game.
    pub mean_cards_turned: f64,
    /// Moves in a game.
    pub mean_moves: f64,
    /// The score at a game's end.
    pub mean_score: f64,
    /// The processor time of a game's thread, and any wait for a program. Records don't keep it.
    pub ms_per_game: Option<f64>,
    /// How many games ended with no runs completed, with one, and so on up to eight.
    pub games_by_runs: [u64; 9],
    /// The most moves in a won game.
    pub longest_win: u32,
    /// How the games that weren't won ended.
    pub endings: Endings,
    /// The cause of the first forfeit.
    pub first_forfeit: Option<String>,
    /// The win rate with luck taken out, if the luck was found.
    pub adjusted: Option<Adjusted>,
    /// The win rate on each grade of deal, if the deals were graded.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub by_grade: Vec<GradeStanding>,
    /// What its choices gave up, if its games were reviewed.
    pub errors: Option<Errors>,
    /// Whether it is one of a benchmark's reference bots, whose results ship.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub reference: bool,
    /// The version of spider-gym that played those results.
    pub version: Option<&'static str>,
}

impl Standing {
    fn mode(&self) -> Mode {
        (self.suits, self.dealing, self.layout)
    }
}

/// How one agent did on the deals of one grade.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct GradeStanding {
    /// The grade.
    pub grade: Grade,
    /// How many it played.
    pub games: u64,
    /// How many it won.
    pub wins: u64,
    /// The share that it won.
    pub win_rate: f64,
    /// Wilson's 95% interval for that share.
    pub interval: [f64; 2],
}

/// How many games ended in each way other than a win.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Endings {
    /// No move was legal.
    pub lost: u64,
    /// The agent gave up.
    pub resigned: u64,
    /// The move limit was reached.
    pub truncated: u64,
    /// The agent failed, or played an illegal move.
    pub forfeited: u64,
    /// The record stops in mid-game.
    pub unfinished: u64,
}

/// Two agents on the deals that both played.
#[skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The first and the second.
    pub agents: [String; 2],
    /// The mode.
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
    /// The layout, which JSON leaves out if it is the standard one.
    #[serde(skip_serializing_if = "Layout::is_standard")]
    pub layout: Layout,
    /// How many deals both played.
    pub games: u64,
    /// How many of those each won.
    pub wins: [u64; 2],
    /// How many only the first won.
    pub only_first: u64,
    /// How many only the second won.
    pub only_second: u64,
    /// The first's win rate less the second's.
    pub difference: f64,
    /// Agresti and Min's 95% interval for the difference.
    pub interval: [f64; 2],
    /// From McNemar's exact test, two-sided.
    pub p_value: f64,
    /// The same after Holm's adjustment for all the report's comparisons.
    pub p_holm: f64,
    /// The difference of their luck-adjusted results, if the luck was found.
    pub adjusted: Option<AdjustedDifference>,
    /// The difference in runs completed, which tells apart agents that seldom win.
    pub runs: Difference,
    /// The same for face-down cards turned.
    pub cards_turned: Difference,
    /// The sequential test, if one was run. Stopping early biases the other two, so go by this.
    pub sprt: Option<SprtResult>,
}
