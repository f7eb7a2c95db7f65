//! The running counts behind one agent's standing.

use std::collections::BTreeMap;

use super::adjusted::LuckTally;
use super::{GradeStanding, Mode, Standing};
use crate::stats::{Moments, wilson};
use crate::{Grade, Outcome, Played};

#[derive(Clone, Debug, Default)]
pub struct Tally {
    /// It lacks the figures that follow from its counts, and from the rest.
    counts: Standing,
    runs: Moments,
    cards_turned: Moments,
    moves: Moments,
    score: Moments,
    milliseconds: Moments,
    luck: LuckTally,
    /// Losses, and wins.
    by_grade: BTreeMap<Grade, [u64; 2]>,
}

impl Tally {
    /// A reference bot has the `version` that played its games.
    pub fn new((suits, dealing, layout): Mode, version: Option<&'static str>) -> Self {
        let reference = version.is_some();
        let counts = Standing { suits, dealing, layout, reference, version, ..Standing::default() };
        Self { counts, ..Self::default() }
    }

    pub fn mode(&self) -> Mode {
        self.counts.mode()
    }

    pub fn add(&mut self, game: &Played) {
        self.runs.add(game.runs.into());
        self.cards_turned.add(game.cards_turned.into());
        self.moves.add(game.moves.into());
        self.score.add(game.score.into());
        game.time.iter().for_each(|time| self.milliseconds.add(1000.0 * time.as_secs_f64()));
        self.luck.add(game);
        game.review.iter().for_each(|own| self.counts.errors.get_or_insert_default().add(own));
        if let Some(grade) = game.grade {
            self.by_grade.entry(grade).or_default()[usize::from(game.won())] += 1;
        }
        let counts = &mut self.counts;
        counts.games += 1;
        counts.games_by_runs[usize::from(game.runs)] += 1;
        match (game.outcome, &game.forfeit) {
            (Outcome::Won, _) => {
                counts.wins += 1;
                counts.longest_win = counts.longest_win.max(game.moves);
            }
            (Outcome::Resigned, Some(cause)) => {
                counts.endings.forfeited += 1;
                counts.first_forfeit.get_or_insert_with(|| cause.clone());
            }
            (Outcome::Resigned, None) => counts.endings.resigned += 1,
            (Outcome::Lost, _) => counts.endings.lost += 1,
            (Outcome::Truncated, _) => counts.endings.truncated += 1,
            (Outcome::Unfinished, _) => counts.endings.unfinished += 1,
        }
    }

    /// There must be a game.
    pub fn standing(&self, agent: &str) -> Standing {
        let Standing { games, wins, .. } = self.counts;
        let win_rate = wins as f64 / games as f64;
        let of_grade = |(&grade, &[losses, wins]): (_, &[u64; 2])| {
            let games = losses + wins;
            let (win_rate, interval) = (wins as f64 / games as f64, wilson(wins, games));
            GradeStanding { grade, games, wins, win_rate, interval }
        };
        Standing {
            agent: agent.to_owned(),
            win_rate,
            interval: wilson(wins, games),
            mean_runs: self.runs.mean(),
            mean_cards_turned: self.cards_turned.mean(),
            mean_moves: self.moves.mean(),
            mean_score: self.score.mean(),
            ms_per_game: (self.milliseconds.count > 0).then(|| self.milliseconds.mean()),
            adjusted: self.luck.figures(games, win_rate),
            by_grade: self.by_grade.iter().map(of_grade).collect(),
            ..self.counts.clone()
        }
    }
}
