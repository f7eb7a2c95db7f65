//! The running statistics of several players on the same deals, in one mode.

use spider_gym_env::{Dealing, Suits};

use super::tally::{Pairing, Tally, pairs};
use crate::{Comparison, Finding, Outcome, Played, Report, Sprt};

/// Counts games as they come, and keeps none.
#[derive(Debug)]
pub struct Scoreboard {
    suits: Suits,
    dealing: Dealing,
    players: Vec<(String, Tally)>,
    pairings: Vec<([usize; 2], Pairing)>,
    /// Tests the first two players.
    sprt: Option<Sprt>,
}

impl Scoreboard {
    /// A board with no games yet.
    pub fn new(names: Vec<String>, suits: Suits, dealing: Dealing, sprt: Option<Sprt>) -> Self {
        let pairings = pairs(names.len()).map(|pair| (pair, Pairing::default())).collect();
        let players = names.into_iter().map(|name| (name, Tally::default())).collect();
        Self { suits, dealing, players, pairings, sprt }
    }

    /// Adds each player's game on one deal.
    pub fn add(&mut self, round: &[Played]) {
        for (played, (_, tally)) in round.iter().zip(&mut self.players) {
            tally.add(played);
        }
        for (pair, pairing) in &mut self.pairings {
            pairing.add(pair.map(|player| round[player].outcome == Outcome::Won));
        }
    }

    /// Whether the sequential test has come to a finding.
    pub fn is_settled(&self) -> bool {
        let tested = self.sprt.zip(self.pairings.first());
        tested.is_some_and(|(sprt, (_, pairing))| pairing.judge(sprt).finding != Finding::Unsettled)
    }

    /// Adds its standings and comparisons.
    pub fn add_to(&self, report: &mut Report) {
        let Self { suits, dealing, sprt, .. } = *self;
        let standing = |(name, tally): &(String, Tally)| tally.standing(name, suits, dealing);
        report.results.extend(self.players.iter().filter_map(standing));
        report.comparisons.extend(self.pairings.iter().filter_map(|&(pair, pairing)| {
            let names = pair.map(|player| self.players[player].0.clone());
            let sprt = sprt.filter(|_| pair == [0, 1]).map(|sprt| pairing.judge(sprt));
            Some(Comparison { sprt, ..pairing.comparison(names, suits, dealing)? })
        }));
        report.adjust_p_values();
    }
}
