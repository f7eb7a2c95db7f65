//! The running statistics of several players on the same deals, in one mode.

use super::Mode;
use super::pairing::{Pairing, pairs};
use super::tally::Tally;
use crate::benchmark::Reference;
use crate::{Finding, Played, Report, Sprt};

/// Counts games as they come, and keeps none.
#[derive(Debug)]
pub struct Scoreboard {
    players: Vec<(String, Tally)>,
    /// They are the last players.
    references: Vec<Reference>,
    pairings: Vec<([usize; 2], Pairing)>,
    /// Tests the first two players.
    sprt: Option<Sprt>,
    rounds: u64,
    /// Whether that test has come to a finding.
    pub is_settled: bool,
}

impl Scoreboard {
    pub fn new(
        names: &[String],
        mode: Mode,
        sprt: Option<Sprt>,
        references: Vec<Reference>,
    ) -> Self {
        let entrants = names.iter().map(|name| (name.clone(), Tally::new(mode, None)));
        let bots =
            references.iter().map(|bot| (bot.name.clone(), Tally::new(mode, Some(bot.version))));
        let players: Vec<_> = entrants.chain(bots).collect();
        let pairings = pairs(players.len()).map(|pair| (pair, Pairing::default())).collect();
        Self { players, references, pairings, sprt, rounds: 0, is_settled: false }
    }

    /// Adds each entrant's game on one deal, unless that is outside the benchmark.
    pub fn add(&mut self, mut round: Vec<Played>) {
        for bot in &self.references {
            let Some(game) = round.first().and_then(|first| bot.game_beside(first)) else { return };
            round.push(game);
        }
        self.rounds += 1;
        self.players.iter_mut().zip(&round).for_each(|((_, tally), game)| tally.add(game));
        for (pair, pairing) in &mut self.pairings {
            pairing.add(pair.map(|player| &round[player]));
        }
        if let Some((sprt, (_, pairing))) = self.sprt.zip(self.pairings.first()) {
            self.is_settled = pairing.judge(sprt).finding != Finding::Unsettled;
        }
    }

    pub fn add_to(&self, report: &mut Report) {
        if self.rounds > 0 {
            let standings = self.players.iter().map(|(name, tally)| tally.standing(name));
            report.add_mode(standings.collect(), self.pairings.iter().copied(), self.sprt);
        }
    }
}
