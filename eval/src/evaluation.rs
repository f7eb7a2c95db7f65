//! Plays several bots on the same deals.

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use spider_gym_agents::Bot;
use spider_gym_env::{Dealing, Suits};

use crate::arena::{Arena, Played};
use crate::ordered::map_in_order;
use crate::report::{Pairing, Tally, pairs};
use crate::{Comparison, Deal, DealSet, Finding, Outcome, Record, Report, Sprt};

/// Who plays what, and on which terms. The games don't depend on `threads`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Evaluation {
    /// Each plays every deal.
    pub bots: Vec<Bot>,
    /// The deals, played in each mode.
    pub deals: DealSet,
    /// The modes. All three by default.
    pub suits: Vec<Suits>,
    /// Strict by default.
    pub dealing: Dealing,
    /// Seeds the agents, together with each game's first view.
    pub seed: u64,
    /// A game is truncated after this many moves.
    pub move_limit: u32,
    /// Ends a mode as soon as this test has settled whether the first two bots differ.
    pub sprt: Option<Sprt>,
    /// All cores by default.
    pub threads: NonZeroUsize,
    /// Set this to end early, with the deals that every bot has finished.
    pub stop: Arc<AtomicBool>,
}

impl Evaluation {
    /// The default move limit: about twice the longest win that a built-in bot has needed.
    pub const MOVE_LIMIT: u32 = 5000;

    /// An evaluation on the default terms.
    pub fn new(bots: Vec<Bot>, deals: DealSet) -> Self {
        Self {
            bots,
            deals,
            suits: Suits::ALL.to_vec(),
            dealing: Dealing::Strict,
            seed: 0,
            move_limit: Self::MOVE_LIMIT,
            sprt: None,
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            stop: Arc::default(),
        }
    }

    /// How many games [`run`](Self::run) will play, unless it ends early.
    pub fn games(&self) -> u128 {
        self.suits.iter().map(|&suits| self.deals.count(suits) * self.bots.len() as u128).sum()
    }

    /// Plays all the games. `on_game` gets their records by mode, then deal, then bot, and its
    /// error ends the run.
    pub fn run<E>(&self, mut on_game: impl FnMut(&Record) -> Result<(), E>) -> Result<Report, E> {
        let mut report = Report::default();
        for &suits in &self.suits {
            let mut tallies = vec![Tally::default(); self.bots.len()];
            let mut pairings: Vec<_> =
                pairs(self.bots.len()).map(|pair| (pair, Pairing::default())).collect();
            let play = |deal: Deal| self.play(deal, suits);
            map_in_order(self.deals.deals(suits), self.threads.get(), play, |rounds| {
                for round in rounds {
                    if round.iter().any(|(played, _)| played.outcome == Outcome::Unfinished) {
                        report.interrupted = true;
                        break;
                    }
                    for ((played, record), tally) in round.iter().zip(&mut tallies) {
                        on_game(record)?;
                        tally.add(record, played.outcome, &played.end, Some(played.time));
                    }
                    for (pair, pairing) in &mut pairings {
                        pairing.add(pair.map(|bot| round[bot].0.outcome == Outcome::Won));
                    }
                    let tested = self.sprt.zip(pairings.first());
                    if tested.is_some_and(|(sprt, (_, pairing))| {
                        pairing.judge(sprt).finding != Finding::Unsettled
                    }) {
                        break;
                    }
                }
                Ok(())
            })?;
            let name = |bot: usize| self.bots[bot].name().to_owned();
            let standings = tallies.into_iter().enumerate();
            report.results.extend(
                standings.filter_map(|(bot, tally)| tally.standing(name(bot), suits, self.dealing)),
            );
            report.comparisons.extend(pairings.into_iter().filter_map(|(pair, pairing)| {
                let comparison = pairing.comparison(pair.map(name), suits, self.dealing)?;
                let sprt = self.sprt.filter(|_| pair == [0, 1]).map(|sprt| pairing.judge(sprt));
                Some(Comparison { sprt, ..comparison })
            }));
        }
        Ok(report)
    }

    fn play(&self, deal: Deal, suits: Suits) -> Vec<(Played, Record)> {
        let arena = Arena { seed: self.seed, move_limit: self.move_limit, stop: &self.stop };
        let game = deal.game(suits, self.dealing).expect("a set holds only checked positions");
        let play = |bot: &Bot| {
            let played = arena.play(bot, game.clone());
            let mut record = Record::new(deal.clone(), suits, self.dealing, bot.name());
            record.moves = played.moves.iter().map(ToString::to_string).collect();
            record.result = Some(played.outcome);
            record.forfeit = played.forfeit.clone();
            record.seed = Some(self.seed);
            record.move_limit = Some(self.move_limit);
            record.settings = bot.settings().clone();
            record.weights = bot.weights_hash().map(str::to_owned);
            (played, record)
        };
        self.bots.iter().map(play).collect()
    }
}
