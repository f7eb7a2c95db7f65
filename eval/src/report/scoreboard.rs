//! The running statistics of several players on the same deals, in one mode.

use std::borrow::Cow;

use spider_gym_env::{Dealing, Suits};

use super::pairing::{Pairing, pairs};
use super::tally::Tally;
use crate::benchmark::Reference;
use crate::{Benchmark, Comparison, Finding, Played, Report, Sprt};

/// Counts games as they come, and keeps none.
#[derive(Debug)]
pub struct Scoreboard {
    suits: Suits,
    dealing: Dealing,
    players: Vec<(String, Tally)>,
    pairings: Vec<([usize; 2], Pairing)>,
    /// Tests the first two players.
    sprt: Option<Sprt>,
    /// Its references are the last players.
    benchmark: Option<(Benchmark, Vec<Reference>)>,
    is_settled: bool,
}

impl Scoreboard {
    /// A board with no games yet.
    pub fn new(names: Vec<String>, suits: Suits, dealing: Dealing, sprt: Option<Sprt>) -> Self {
        let pairings = pairs(names.len()).map(|pair| (pair, Pairing::default())).collect();
        let players = names.into_iter().map(|name| (name, Tally::default())).collect();
        Self { suits, dealing, players, pairings, sprt, benchmark: None, is_settled: false }
    }

    /// Sets a benchmark's reference bots beside the players, if there is one.
    #[must_use]
    pub fn beside(mut self, benchmark: Option<Benchmark>) -> Self {
        let Some(benchmark) = benchmark else { return self };
        let (entrants, references) = (self.players.len(), benchmark.references(self.suits));
        self.players.extend(references.iter().map(|bot| (bot.name.clone(), Tally::of_reference())));
        let pairs = pairs(self.players.len()).filter(|&[first, _]| first < entrants);
        self.pairings = pairs.map(|pair| (pair, Pairing::default())).collect();
        Self { benchmark: Some((benchmark, references)), ..self }
    }

    /// Adds each player's game on one deal.
    pub fn add(&mut self, round: &[Played]) {
        let mut round = Cow::from(round);
        if let Some((benchmark, references)) = &self.benchmark {
            let Some(place) = round.first().and_then(|game| benchmark.place(game.deal)) else {
                return;
            };
            let games: Vec<_> =
                references.iter().map(|bot| bot.game_beside(place, &round[0])).collect();
            round.to_mut().extend(games);
        }
        for (played, (_, tally)) in round.iter().zip(&mut self.players) {
            tally.add(played);
        }
        for (pair, pairing) in &mut self.pairings {
            pairing.add(pair.map(|player| (&round[player]).into()));
        }
        let tested = self.sprt.zip(self.pairings.first());
        self.is_settled = tested
            .is_some_and(|(sprt, (_, pairing))| pairing.judge(sprt).finding != Finding::Unsettled);
    }

    /// Whether the sequential test has come to a finding.
    pub fn is_settled(&self) -> bool {
        self.is_settled
    }

    /// Adds its standings and comparisons.
    pub fn add_to(&self, report: &mut Report) {
        let Self { suits, dealing, sprt, .. } = *self;
        let standing = |(name, tally): &(String, Tally)| tally.standing(name, suits, dealing);
        let standings: Vec<_> = self.players.iter().filter_map(standing).collect();
        report.comparisons.extend(self.pairings.iter().filter_map(
            |&([first, second], pairing)| {
                let comparison =
                    pairing.comparison([standings.get(first)?, standings.get(second)?])?;
                let sprt = sprt.filter(|_| second == 1).map(|sprt| pairing.judge(sprt));
                Some(Comparison { sprt, ..comparison })
            },
        ));
        report.results.extend(standings);
        report.adjust_p_values();
    }
}
