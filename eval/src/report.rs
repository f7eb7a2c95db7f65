//! Win rates and paired comparisons, and the running counts behind them.

use std::time::Duration;

use serde::Serialize;
use spider_gym_env::{Dealing, Suits, View};

use crate::statistics::{mcnemar, paired_interval, wilson};
use crate::{GroupStanding, Outcome, Record, Sprt, SprtResult};

/// The statistics of some games. It displays as tables, and serialises as `--json` prints it.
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
    /// The evaluation was stopped before its last deal.
    pub interrupted: bool,
}

impl Report {
    /// A line for each agent that forfeited games in a mode.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        self.results.iter().filter_map(
            |Standing { agent, suits, endings, first_forfeit, .. }| {
                let (count, cause) = (endings.forfeited, first_forfeit.as_ref()?);
                Some(format!(
                    "{agent} forfeited {count} {suits}-suit game(s), the first by: {cause}"
                ))
            },
        )
    }
}

/// How one agent did in one mode.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Standing {
    /// Who played.
    pub agent: String,
    /// The mode.
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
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
    /// Moves in a game.
    pub mean_moves: f64,
    /// The score at a game's end.
    pub mean_score: f64,
    /// The processor time of a game's thread, and any wait for a program. Records don't keep it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ms_per_game: Option<f64>,
    /// How many games ended with no runs completed, with one, and so on up to eight.
    pub games_by_runs: [u64; 9],
    /// The most moves in a won game.
    pub longest_win: u32,
    /// How the games that weren't won ended.
    pub endings: Endings,
    /// The cause of the first forfeit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_forfeit: Option<String>,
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
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Comparison {
    /// The first and the second.
    pub agents: [String; 2],
    /// The mode.
    pub suits: Suits,
    /// The dealing rule.
    pub dealing: Dealing,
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
    /// The sequential test, if one was run. Stopping early biases the other two, so go by this.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sprt: Option<SprtResult>,
}

#[derive(Clone, Debug, Default)]
pub struct Tally {
    games: u64,
    wins: u64,
    games_by_runs: [u64; 9],
    moves: u64,
    score: u64,
    time: Option<Duration>,
    longest_win: u32,
    endings: Endings,
    first_forfeit: Option<String>,
}

impl Tally {
    pub fn add(&mut self, record: &Record, outcome: Outcome, end: &View, time: Option<Duration>) {
        self.games += 1;
        self.games_by_runs[end.runs()] += 1;
        self.moves += u64::from(end.moves());
        self.score += u64::from(end.score(record.undos.unwrap_or(0)));
        self.time = time.map(|time| time + self.time.unwrap_or_default());
        match outcome {
            Outcome::Won => {
                self.wins += 1;
                self.longest_win = self.longest_win.max(end.moves());
            }
            Outcome::Resigned if record.forfeit.is_some() => {
                self.endings.forfeited += 1;
                self.first_forfeit = self.first_forfeit.take().or_else(|| record.forfeit.clone());
            }
            Outcome::Resigned => self.endings.resigned += 1,
            Outcome::Lost => self.endings.lost += 1,
            Outcome::Truncated => self.endings.truncated += 1,
            Outcome::Unfinished => self.endings.unfinished += 1,
        }
    }

    /// There is none without games.
    pub fn standing(&self, agent: &str, suits: Suits, dealing: Dealing) -> Option<Standing> {
        let Self { games, wins, longest_win, endings, .. } = *self;
        let mean = |total: u64| total as f64 / games as f64;
        (games > 0).then(|| Standing {
            agent: agent.to_owned(),
            suits,
            dealing,
            games,
            wins,
            win_rate: mean(wins),
            interval: wilson(wins, games),
            mean_runs: mean((0..).zip(self.games_by_runs).map(|(runs, games)| runs * games).sum()),
            games_by_runs: self.games_by_runs,
            mean_moves: mean(self.moves),
            mean_score: mean(self.score),
            ms_per_game: self.time.map(|time| 1000.0 * time.as_secs_f64() / games as f64),
            longest_win,
            endings,
            first_forfeit: self.first_forfeit.clone(),
        })
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Pairing {
    games: u64,
    both: u64,
    only_first: u64,
    only_second: u64,
}

impl Pairing {
    /// Adds a deal, with whether each agent won it.
    pub fn add(&mut self, [first, second]: [bool; 2]) {
        self.games += 1;
        self.both += u64::from(first && second);
        self.only_first += u64::from(first && !second);
        self.only_second += u64::from(second && !first);
    }

    pub fn judge(&self, sprt: Sprt) -> SprtResult {
        sprt.judge([self.only_first, self.only_second], self.games)
    }

    /// There is none without shared deals.
    pub fn comparison(
        self,
        agents: [String; 2],
        suits: Suits,
        dealing: Dealing,
    ) -> Option<Comparison> {
        let Self { games, both, only_first, only_second } = self;
        (games > 0).then(|| Comparison {
            agents,
            suits,
            dealing,
            games,
            wins: [both + only_first, both + only_second],
            only_first,
            only_second,
            difference: (only_first as f64 - only_second as f64) / games as f64,
            interval: paired_interval(only_first, only_second, games),
            p_value: mcnemar(only_first, only_second),
            sprt: None,
        })
    }
}

/// Each pair of indices below `count`, the lower first.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
}
