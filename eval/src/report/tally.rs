//! The running counts behind a report.

use std::time::Duration;

use spider_gym_env::{Dealing, Suits};

use super::{Comparison, Endings, Standing};
use crate::records::{Outcome, Played};
use crate::stats::{Sprt, SprtResult, mcnemar, paired_interval, wilson};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    games: u64,
    wins: u64,
    games_by_runs: [u64; 9],
    moves: u64,
    score: u64,
    /// The time of the games that were timed, and how many those are.
    time: (Duration, u64),
    longest_win: u32,
    endings: Endings,
    first_forfeit: Option<String>,
}

impl Tally {
    pub fn add(&mut self, game: &Played) {
        self.games += 1;
        self.games_by_runs[game.runs] += 1;
        self.moves += u64::from(game.moves);
        self.score += u64::from(game.score);
        if let Some(time) = game.time {
            self.time = (self.time.0 + time, self.time.1 + 1);
        }
        match game.outcome {
            Outcome::Won => {
                self.wins += 1;
                self.longest_win = self.longest_win.max(game.moves);
            }
            Outcome::Resigned if game.forfeit.is_some() => {
                self.endings.forfeited += 1;
                self.first_forfeit = self.first_forfeit.take().or_else(|| game.forfeit.clone());
            }
            Outcome::Resigned => self.endings.resigned += 1,
            Outcome::Lost => self.endings.lost += 1,
            Outcome::Truncated => self.endings.truncated += 1,
            Outcome::Unfinished => self.endings.unfinished += 1,
        }
    }

    /// There is none without games.
    pub fn standing(&self, agent: &str, suits: Suits, dealing: Dealing) -> Option<Standing> {
        let Self { games, wins, longest_win, endings, time: (time, timed), .. } = *self;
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
            ms_per_game: (timed > 0).then(|| 1000.0 * time.as_secs_f64() / timed as f64),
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
            p_holm: 1.0,
            sprt: None,
        })
    }
}

impl Comparison {
    /// Compares two agents by whether each won each deal. There is none without deals.
    pub fn of_wins(
        agents: [String; 2],
        suits: Suits,
        dealing: Dealing,
        wins: impl IntoIterator<Item = [bool; 2]>,
    ) -> Option<Self> {
        let mut pairing = Pairing::default();
        wins.into_iter().for_each(|deal| pairing.add(deal));
        let pair = pairing.comparison(agents, suits, dealing)?;
        Some(Self { p_holm: pair.p_value, ..pair })
    }
}

/// Each pair of indices below `count`, the lower first.
pub fn pairs(count: usize) -> impl Iterator<Item = [usize; 2]> {
    (0..count).flat_map(move |first| (first + 1..count).map(move |second| [first, second]))
}
