//! Plays several bots on the same deals.

mod driver;
mod ordered;
mod referee;

use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
// A browser has no such clock, and runs no evaluation.
#[cfg(target_family = "wasm")]
use std::time::Instant as ThreadTime;

#[cfg(not(target_family = "wasm"))]
use cpu_time::ThreadTime;
pub use driver::{Driver, Round};
use itertools::Itertools;
pub use ordered::map_in_order;
pub use referee::Referee;
use smart_default::SmartDefault;
use spider_gym_agents::{Bot, Choice, GuardedAgent, Identity};
use spider_gym_env::{DealId, Dealing, Suits};

use crate::{Analyses, Benchmark, Deal, DealSet, Played, Record, Recorded, Report, Sprt};

/// Who plays what, and on which terms. The games don't depend on `threads`.
#[derive(Clone, Debug, SmartDefault)]
#[non_exhaustive]
pub struct Evaluation {
    /// Each plays every deal.
    pub bots: Vec<Bot>,
    /// The deals, played in each mode.
    pub deals: DealSet,
    /// The modes. All three by default.
    #[default(Suits::ALL.to_vec())]
    pub suits: Vec<Suits>,
    /// Strict by default.
    pub dealing: Dealing,
    /// Seeds the agents, together with each game's first view.
    pub seed: u64,
    /// A game is truncated after this many moves.
    #[default(Self::MOVE_LIMIT)]
    pub move_limit: u32,
    /// Ends a mode as soon as this test has settled whether the two bots differ. Its
    /// error rates hold for all the modes together.
    pub sprt: Option<Sprt>,
    /// What to find out about each game beyond its result. With luck, `sprt` goes by that.
    pub analyses: Analyses,
    /// The terms must then be its own, and its reference bots join the report.
    pub benchmark: Option<Benchmark>,
    /// All cores by default.
    #[default(std::thread::available_parallelism().unwrap_or(NonZeroUsize::MIN))]
    pub threads: NonZeroUsize,
    /// Set this to end early, with the deals that every bot has finished.
    pub stop: Arc<AtomicBool>,
}

impl Evaluation {
    /// The default move limit: about twice the longest win that any of our bots has needed.
    pub const MOVE_LIMIT: u32 = 5000;

    /// An evaluation on the default terms.
    pub fn new(bots: Vec<Bot>, deals: DealSet) -> Self {
        Self { bots, deals, ..Self::default() }
    }

    /// The deals for a run that names none. A sequential test serves to choose between agents, which
    /// the reported deals must not.
    pub fn usual_deals(sprt: Option<Sprt>, benchmark: Option<Benchmark>) -> String {
        let Range { start, end } = match (benchmark, sprt) {
            (Some(benchmark), _) => 1..benchmark.count() as u64 + 1,
            (None, Some(_)) => DealId::VALIDATION,
            (None, None) => 1..1001,
        };
        format!("{start}-{}", end - 1)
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
        match Driver::new(self, self.identities(), None, false) {
            Ok(driver) => driver.run(|records| records.iter().try_for_each(&mut on_game)),
            Err(cause) => Ok(Report { failure: Some(cause.to_string()), ..Report::default() }),
        }
    }

    /// Those of its bots.
    pub fn identities(&self) -> Vec<Identity> {
        self.bots.iter().map(|bot| bot.identity().clone()).collect()
    }

    /// Plays one game on these terms. It is `Unfinished` only if [`stop`](Self::stop) was set. An
    /// error says why there could be no game, and is never a loss for the bot.
    pub fn play(&self, bot: &Bot, deal: &Deal, suits: Suits) -> Result<(Record, Played), String> {
        let (record, (played, _)) = self.referee(bot, self.header(bot.identity(), deal, suits))?;
        Ok((record, played))
    }

    /// The same for the game that a record with no moves describes.
    pub fn referee(&self, bot: &Bot, header: Record) -> Result<(Record, Recorded), String> {
        let (seed, began) = (header.seed.unwrap_or_default(), ThreadTime::now());
        let mut referee = Referee::new(header)?;
        let mut agent = GuardedAgent::new(bot, referee.view(), seed);
        agent.set_move_limit(referee.moves_left());
        while !referee.is_over() && !self.stop.load(Ordering::Relaxed) {
            let choice = agent.choose(*referee.view()).map_or_else(Choice::from, Choice::from);
            agent.note().into_iter().for_each(|note| referee.note(note));
            referee.hear(choice)?;
        }
        Ok(referee.finish(began.elapsed() + agent.time_waited()))
    }

    fn header(&self, player: &Identity, deal: &Deal, suits: Suits) -> Record {
        let mut record = Record::new(deal.clone(), suits, self.dealing, "");
        record.sign(player);
        (record.seed, record.move_limit) = (player.seed.or(Some(self.seed)), Some(self.move_limit));
        record.picked = self.deals.has_graded_deals();
        record
    }

    /// For what is the same in all of a player's games.
    fn any_header(&self, player: &Identity) -> Record {
        self.header(player, &Deal::Id(DealId::Own(1)), Suits::One)
    }

    fn check(&self, players: &[Identity]) -> Result<(), String> {
        let count = players.len();
        if self.sprt.is_some() && count != 2 {
            return Err(format!("a sequential test compares exactly two agents, not {count}"));
        } else if let Some(name) = players.iter().map(|player| &player.name).duplicates().next() {
            return Err(format!("two agents share a name: {name} is given twice"));
        }
        let Some(benchmark) = self.benchmark else { return Ok(()) };
        let mut layouts = self.suits.iter().flat_map(|&suits| self.deals.layouts(suits));
        if let Some(layout) = layouts.find(|layout| !layout.is_standard()) {
            return Err(format!("benchmark {benchmark} has the standard layout, not {layout}"));
        }
        players.iter().try_for_each(|player| benchmark.check_terms(&self.any_header(player)))
    }

    fn check_resuming(&self, players: &[Identity], record: Option<&Path>) -> Result<(), String> {
        if record.is_none() {
            return Err("resuming needs a record file".to_owned());
        } else if self.deals.has_fresh_deals() {
            return Err("fresh deals are new each time, so a run on them can't be resumed. \
                        Save some with `spider deal --json`, and play that file"
                .to_owned());
        }
        players.iter().try_for_each(|Identity { name, doubt, .. }| match doubt {
            Some(doubt) => Err(format!(
                "{name} can't be resumed, since it can't be told from another player: {doubt}"
            )),
            None => Ok(()),
        })
    }
}
