//! Plays several bots on the same deals.

mod ordered;
mod referee;

use std::num::NonZeroUsize;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

pub use ordered::map_in_order;
use spider_gym_agents::Bot;
use spider_gym_env::{Dealing, Suits};

use crate::report::Scoreboard;
use crate::{
    Analyses, Benchmark, Deal, DealSet, Outcome, Played, Record, Recorded, Report, Resume, Sprt,
};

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
    /// Ends a mode as soon as this test has settled whether the first two bots differ. Its
    /// error rates hold for all the modes together.
    pub sprt: Option<Sprt>,
    /// What to find out about each game beyond its result. With luck, `sprt` goes by that.
    pub analyses: Analyses,
    /// Its reference bots join the report. See [`of_benchmark`](Self::of_benchmark).
    pub(crate) benchmark: Option<Benchmark>,
    /// All cores by default.
    pub threads: NonZeroUsize,
    /// Set this to end early, with the deals that every bot has finished.
    pub stop: Arc<AtomicBool>,
}

impl Evaluation {
    /// The default move limit: about twice the longest win that any of our bots has needed.
    pub const MOVE_LIMIT: u32 = 5000;

    /// The most threads that the commands and the Python package accept.
    pub const MAX_THREADS: usize = 1024;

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
            analyses: Analyses::default(),
            benchmark: None,
            threads: std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN),
            stop: Arc::default(),
        }
    }

    /// An evaluation on a benchmark's terms, beside its reference bots.
    pub fn of_benchmark(bots: Vec<Bot>, benchmark: Benchmark) -> Self {
        Self {
            dealing: Benchmark::DEALING,
            move_limit: Benchmark::MOVE_LIMIT,
            benchmark: Some(benchmark),
            ..Self::new(bots, benchmark.deals())
        }
    }

    /// How many games [`run`](Self::run) will play, unless it ends early.
    pub fn games(&self) -> u128 {
        self.suits.iter().map(|&suits| self.deals.count(suits) * self.bots.len() as u128).sum()
    }

    /// Plays all the games. `on_game` gets their records by mode, then deal, then bot, and its
    /// error ends the run.
    ///
    /// An agent's panic forfeits its game. To keep those quiet, this installs a panic hook, which
    /// passes all others on. If a game can't be played at all, the run ends with a
    /// [`failure`](Report::failure).
    pub fn run<E>(&self, mut on_game: impl FnMut(&Record) -> Result<(), E>) -> Result<Report, E> {
        self.resume(&mut Resume::default(), |record| record.map_or(Ok(()), &mut on_game))
    }

    /// The same, but it plays only the games that `recorded` lacks, and reports them all. For each
    /// of the others, `on_game` gets `None`.
    pub fn resume<E>(
        &self,
        recorded: &mut Resume,
        mut on_game: impl FnMut(Option<&Record>) -> Result<(), E>,
    ) -> Result<Report, E> {
        let mut report = Report::of(&self.analyses, self.benchmark);
        let modes = self.suits.iter().filter(|&&suits| self.deals.count(suits) > 0).count();
        let sprt = self.sprt.map(|sprt| sprt.one_of(modes));
        for &suits in &self.suits {
            let names = self.bots.iter().map(|bot| bot.name().to_owned()).collect();
            let mut scoreboard =
                Scoreboard::new(names, suits, self.dealing, sprt).beside(self.benchmark);
            let jobs = self.deals.deals(suits).map(|deal| {
                let known =
                    self.bots.iter().map(|bot| recorded.take(|| self.header(bot, &deal, suits)));
                (known.collect(), deal)
            });
            let play = |(known, deal)| self.round(known, &deal, suits);
            map_in_order(jobs, self.threads.get(), play, |rounds| {
                for round in rounds {
                    let (records, games) = match round {
                        Ok(round)
                            if round.1.iter().all(|game| game.outcome != Outcome::Unfinished) =>
                        {
                            round
                        }
                        ended => {
                            (report.interrupted, report.failure) = (true, ended.err());
                            break;
                        }
                    };
                    records.iter().try_for_each(|record| on_game(record.as_ref()))?;
                    scoreboard.add(&games);
                    if scoreboard.is_settled() {
                        break;
                    }
                }
                Ok(())
            })?;
            scoreboard.add_to(&mut report);
            if report.failure.is_some() {
                break;
            }
        }
        Ok(report)
    }

    /// Each bot's game on one deal, and the records of those that were not `known` already.
    fn round(
        &self,
        known: Vec<Option<Recorded>>,
        deal: &Deal,
        suits: Suits,
    ) -> Result<(Vec<Option<Record>>, Vec<Played>), String> {
        let game = |(bot, known)| {
            let (record, (mut played, moves)) = match known {
                Some(recorded) => (None, recorded),
                None => {
                    self.play_game(bot, deal, suits).map(|(record, game)| (Some(record), game))?
                }
            };
            if !self.analyses.is_empty() && played.outcome != Outcome::Unfinished {
                let start = deal.game(suits, self.dealing).map_err(|cause| cause.to_string())?;
                self.analyses.complete(&mut played, &start, &moves)?;
            }
            Ok((record, played))
        };
        self.bots.iter().zip(known).map(game).collect()
    }
}
