//! The running counts behind one agent's standing.

use std::collections::BTreeMap;
use std::time::Duration;

use spider_gym_env::{Dealing, Suits};

use super::adjusted::LuckTally;
use super::errors::ErrorTally;
use super::{Endings, GradeStanding, Standing};
use crate::records::{Outcome, Played};
use crate::stats::wilson;
use crate::{Benchmark, Grade};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    games: u64,
    wins: u64,
    games_by_runs: [u64; 9],
    cards_turned: u64,
    moves: u64,
    score: u64,
    /// The time of the games that were timed, and how many those are.
    time: (Duration, u64),
    longest_win: u32,
    endings: Endings,
    first_forfeit: Option<String>,
    luck: LuckTally,
    errors: ErrorTally,
    /// Games, and wins.
    by_grade: BTreeMap<Grade, (u64, u64)>,
    is_reference: bool,
}

impl Tally {
    pub fn of_reference() -> Self {
        Self { is_reference: true, ..Self::default() }
    }

    pub fn is_reference(&self) -> bool {
        self.is_reference
    }

    pub fn add(&mut self, game: &Played) {
        self.games += 1;
        self.games_by_runs[game.runs] += 1;
        self.cards_turned += game.cards_turned as u64;
        self.moves += u64::from(game.moves);
        self.score += u64::from(game.score);
        self.luck.add(game);
        game.review.iter().for_each(|review| self.errors.add(review));
        if let Some(grade) = game.grade {
            let (games, wins) = self.by_grade.entry(grade).or_default();
            (*games, *wins) = (*games + 1, *wins + u64::from(game.won()));
        }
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
        let of_grade = |(&grade, &(games, wins)): (_, &(u64, u64))| GradeStanding {
            grade,
            games,
            wins,
            win_rate: wins as f64 / games as f64,
            interval: wilson(wins, games),
        };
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
            mean_cards_turned: mean(self.cards_turned),
            mean_moves: mean(self.moves),
            mean_score: mean(self.score),
            ms_per_game: (timed > 0).then(|| 1000.0 * time.as_secs_f64() / timed as f64),
            longest_win,
            endings,
            first_forfeit: self.first_forfeit.clone(),
            adjusted: self.luck.figures(games, mean(wins)),
            by_grade: self.by_grade.iter().map(of_grade).collect(),
            errors: self.errors.figures(),
            reference: self.is_reference,
            version: self.is_reference.then_some(Benchmark::REFERENCE_VERSION),
        })
    }
}
