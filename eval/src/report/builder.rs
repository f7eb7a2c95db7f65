//! A report from saved records.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use derive_more::Deref;
use itertools::Itertools;

use super::Mode;
use super::pairing::{Pairing, pairs};
use super::tally::Tally;
use crate::records::{Player, hash};
use crate::{Analyses, Benchmark, Played, Record, Replay, Report, Standing};

/// Beyond this many agents in a mode, a brief report compares each only with the best.
const MOST_PAIRED: usize = 30;
/// The page charts this many of a player's games.
pub const REVIEWS_KEPT: usize = 50;

/// Gathers records from any files. Games played on different terms are never pooled, and only a
/// player's first game on a deal counts.
#[derive(Debug, Default)]
pub struct ReportBuilder {
    places: HashMap<(Player, Mode), usize>,
    histories: Vec<History>,
    /// Each deal's place in the order of appearance, by a hash of its cards.
    deals: HashMap<u64, usize>,
    /// The deals that each person has played.
    seen: BTreeSet<(String, usize)>,
    entered: u64,
    repeats: u64,
    pub(super) benchmark: Option<Benchmark>,
    pub(super) analyses: Analyses,
    pub(super) threads: usize,
}

/// One player's games in one mode.
#[derive(Debug)]
pub struct History {
    pub player: Player,
    tally: Tally,
    /// By the deal's place.
    pub games: BTreeMap<usize, Box<Game>>,
}

#[derive(Debug, Deref)]
pub struct Game {
    #[deref]
    pub played: Played,
    /// Its place among all the games.
    pub order: u64,
    /// Its file, and its number there.
    pub source: Option<(Arc<Path>, u64)>,
}

#[derive(Deref)]
pub struct Entrant<'a> {
    /// With the terms that tell it from its namesakes.
    pub name: String,
    #[deref]
    history: &'a History,
}

impl History {
    fn new(player: Player, mode: Mode, version: Option<&'static str>) -> Self {
        Self { player, tally: Tally::new(mode, version), games: BTreeMap::new() }
    }

    fn add(&mut self, deal: usize, mut game: Game) {
        self.tally.add(&game);
        game.played.review.take_if(|_| self.games.len() >= REVIEWS_KEPT);
        self.games.insert(deal, game.into());
    }

    fn pairing(&self, second: &Self) -> Pairing {
        let mut pairing = Pairing::default();
        for (deal, other) in &second.games {
            self.games.get(deal).into_iter().for_each(|own| pairing.add([own, other]));
        }
        pairing
    }
}

impl ReportBuilder {
    /// One that analyses the games of files on so many threads. With a benchmark, it takes only those
    /// on its deals, and checks them against its terms.
    pub fn new(analyses: Analyses, benchmark: Option<Benchmark>, threads: usize) -> Self {
        Self { analyses, benchmark, threads, ..Self::default() }
    }

    /// Adds a checked game.
    pub fn add(&mut self, record: &Record, replay: &Replay) {
        self.enter(record, replay, replay.played(record), None);
    }

    pub(super) fn enter(
        &mut self,
        record: &Record,
        replay: &Replay,
        played: Played,
        source: Option<(Arc<Path>, u64)>,
    ) {
        let (player, agent) = (Player::of(record), folded(&record.agent));
        let mode = (record.suits, record.dealing, played.layout);
        let key = (Player { agent: agent.clone(), ..player.clone() }, mode);
        let place = *self.places.entry(key).or_insert_with(|| {
            self.histories.push(History::new(player, mode, None));
            self.histories.len() - 1
        });
        let (start, known) = (replay.start.position(), self.deals.len());
        let deal =
            *self.deals.entry(hash((start.columns, start.face_down, start.stock))).or_insert(known);
        // A person who has seen a deal with help can't then play it honestly.
        let is_first = record.game_id.is_none() || self.seen.insert((agent, deal));
        if is_first && !self.histories[place].games.contains_key(&deal) {
            self.histories[place].add(deal, Game { played, order: self.entered, source });
            self.entered += 1;
        } else {
            self.repeats += 1;
        }
    }

    /// Once all games are added: checks that each player has played all of the benchmark's deals in
    /// each of its modes, and adds the reference bots.
    pub fn add_references(&mut self) -> Result<(), String> {
        let Some(benchmark) = self.benchmark else { return Ok(()) };
        let (wanted, mut references) = (benchmark.count(), Vec::new());
        for (mode @ (suits, ..), entrants) in self.modes() {
            if let Some(short) = entrants.iter().find(|own| own.games.len() < wanted) {
                let (name, count) = (&short.name, short.games.len());
                return Err(format!(
                    "{name} has played {count} of the {wanted} {suits}-suit deals of benchmark {benchmark}"
                ));
            }
            for bot in benchmark.references(suits) {
                let player = Player { agent: bot.name.clone(), ..Player::default() };
                let mut history = History::new(player, mode, Some(bot.version));
                for (&deal, game) in &entrants[0].games {
                    let Some(played) = bot.game_beside(game) else { continue };
                    history.add(deal, Game { played, order: self.entered, source: None });
                }
                references.push(history);
            }
        }
        if references.is_empty() {
            return Err(format!("there is no game on the deals of benchmark {benchmark}"));
        }
        self.histories.extend(references);
        Ok(())
    }

    /// Says how many games were left out because their player had already played the deal, if any.
    pub fn warning(&self) -> Option<String> {
        let count = Some(self.repeats).filter(|&count| count > 0)?;
        Some(format!("left out {count} game(s) on deals that their agent had already played"))
    }

    /// The statistics so far, by mode and then in order of appearance.
    pub fn report(&self) -> Report {
        self.report_pairing(usize::MAX)
    }

    /// The same, for people to read. Where a mode has more than 30 agents, it compares each only
    /// with the one that has the best lower bound on its win rate.
    pub fn brief_report(&self) -> Report {
        self.report_pairing(MOST_PAIRED)
    }

    fn report_pairing(&self, most: usize) -> Report {
        let mut report = Report::of(self.analyses.judge(), self.benchmark);
        for entrants in self.modes().into_values() {
            let standings = entrants.iter().map(|own| own.tally.standing(&own.name)).collect_vec();
            let count = standings.len();
            let chosen = if count <= most { pairs(count).collect() } else { with_best(&standings) };
            report.pairs_left_out += count * (count - 1) / 2 - chosen.len();
            let paired = |pair: [usize; 2]| (pair, entrants[pair[0]].pairing(&entrants[pair[1]]));
            report.add_mode(standings, chosen.into_iter().map(paired), None);
        }
        report
    }

    pub(super) fn modes(&self) -> BTreeMap<Mode, Vec<Entrant<'_>>> {
        let histories = self.histories.iter().filter(|history| !history.games.is_empty());
        let by_mode = histories.into_group_map_by(|history| history.tally.mode());
        by_mode.into_iter().map(|(mode, histories)| (mode, named(&histories))).collect()
    }
}

fn with_best(standings: &[Standing]) -> Vec<[usize; 2]> {
    let best = standings.iter().position_min_by(|a, b| b.interval[0].total_cmp(&a.interval[0]));
    let others = (0..standings.len()).filter(|&other| Some(other) != best);
    others.filter_map(|other| Some([best?, other])).collect()
}

/// Letter case makes no difference to a name, but it does to a path or a command after it.
fn folded(agent: &str) -> String {
    let (name, settings) = agent.split_at(agent.find(':').unwrap_or(agent.len()));
    name.trim().to_lowercase() + settings
}

/// Names each by its agent, any help that it had, and the terms that tell it from its namesakes.
fn named<'a>(histories: &[&'a History]) -> Vec<Entrant<'a>> {
    // For each name, its first bearer's terms, and which of them some other's differ in.
    let mut namesakes = HashMap::new();
    for Player { agent, terms, .. } in histories.iter().map(|history| &history.player) {
        let (first, telling) = namesakes.entry(agent).or_insert((terms, BTreeSet::from([0])));
        telling.extend((0..terms.len()).filter(|&at| terms[at] != first[at]));
    }
    let entrant = |&history: &&'a History| {
        let Player { agent, terms, .. } = &history.player;
        let telling = namesakes[agent].1.iter().filter_map(|&at| terms[at].as_deref()).join(", ");
        let name = if telling.is_empty() { agent.clone() } else { format!("{agent} ({telling})") };
        Entrant { name, history }
    };
    histories.iter().map(entrant).collect()
}
