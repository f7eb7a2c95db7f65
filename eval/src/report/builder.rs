//! A report from saved records.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::sync::Arc;

use crate::{
    Benchmark, GameRow, Group, GroupError, GroupStanding, Outcome, Played, Record, Replay, Report,
    Review,
};
use spider_gym_env::{DealId, Dealing, Suits};

use super::pairing::{Measures, Pairing, pairs};
use super::tally::Tally;
use crate::records::{Player, hash};

/// Beyond this many agents in a mode, a brief report compares each only with the best.
const MOST_PAIRED: usize = 30;
/// The page charts this many of a player's games.
pub const REVIEWS_KEPT: usize = 50;

/// Gathers records from any files. Games played on different terms are never pooled, and only a
/// player's first game on a deal counts.
#[derive(Debug, Default)]
pub struct ReportBuilder {
    places: HashMap<(Player, Suits), usize>,
    histories: Vec<History>,
    /// Each deal's place in the order of appearance, by a hash of its cards.
    deals: HashMap<u64, usize>,
    /// The deals that each person has played.
    seen: BTreeSet<(String, usize)>,
    repeats: u64,
    pub(super) benchmark: Option<Benchmark>,
    /// The identity of the judge of their luck.
    pub(super) judge: Option<String>,
    /// One of the games on each of the benchmark's deals in each mode, with that deal's place.
    benchmark_deals: BTreeMap<(Suits, usize), (usize, Played)>,
    /// Each game that counts, with its history's place, if rows are wanted.
    rows: Option<Vec<(usize, GameRow)>>,
}

#[derive(Debug)]
struct History {
    player: Player,
    suits: Suits,
    tally: Tally,
    /// By the deal's place.
    games: BTreeMap<usize, GameRef>,
}

/// A game, and where to find it.
#[derive(Debug)]
pub struct GameRef {
    pub outcome: Outcome,
    measures: Measures,
    pub review: Option<Box<Review>>,
    deal: Option<DealId>,
    source: Option<Source>,
}

/// A game's file, and its number there.
pub type Source = (Arc<Path>, u64);

impl GameRef {
    pub fn new(played: Played, source: Option<Source>) -> Self {
        let (measures, Played { outcome, review, deal, .. }) = ((&played).into(), played);
        Self { outcome, measures, review, deal, source }
    }

    pub fn won(&self) -> bool {
        self.outcome == Outcome::Won
    }

    pub fn deal_name(&self) -> String {
        self.deal.map_or("a position".to_owned(), |id| id.to_string())
    }

    /// The shell command that shows it.
    pub fn command(&self) -> String {
        let Some((path, number)) = &self.source else { return String::new() };
        let path = path.to_string_lossy();
        let dot = if path.starts_with('-') { "./" } else { "" };
        format!(
            "spider replay {dot}{} --game {number}",
            shlex::try_quote(&path).unwrap_or_default()
        )
    }
}

/// The players in one mode.
pub struct ModeResults<'a> {
    pub suits: Suits,
    pub dealing: Dealing,
    pub names: Vec<String>,
    histories: Vec<&'a History>,
}

/// One of those players.
pub struct Entrant<'a> {
    pub agent: &'a str,
    /// With the terms that tell it from its namesakes.
    pub name: &'a str,
    pub weights: Option<&'a str>,
    /// By the deal's place.
    pub games: &'a BTreeMap<usize, GameRef>,
}

impl ModeResults<'_> {
    pub fn entrants(&self) -> impl Iterator<Item = Entrant<'_>> {
        self.histories.iter().zip(&self.names).map(|(History { player, games, .. }, name)| {
            Entrant { agent: &player.agent, name, weights: player.weights(), games }
        })
    }

    /// The places of the deals that some won and some didn't.
    pub fn split_deals(&self) -> Vec<usize> {
        let mut results = BTreeMap::<usize, [bool; 2]>::new();
        for (&deal, game) in self.histories.iter().flat_map(|history| &history.games) {
            results.entry(deal).or_default()[usize::from(game.won())] = true;
        }
        results.into_iter().filter(|(_, seen)| *seen == [true; 2]).map(|(deal, _)| deal).collect()
    }
}

impl ReportBuilder {
    /// One that takes only games on a benchmark's deals, and checks those of files against its terms.
    pub fn of_benchmark(benchmark: Benchmark) -> Self {
        Self { benchmark: Some(benchmark), ..Self::default() }
    }

    /// From now on it keeps what [`rows`](Self::rows) needs.
    pub fn keep_rows(&mut self) {
        self.rows = Some(Vec::new());
    }

    /// A row for each game that the report counts, under the name that the report gives its player.
    pub fn rows(&self) -> impl Iterator<Item = GameRow> {
        let mut names = HashMap::new();
        for ModeResults { suits, histories, names: own, .. } in self.modes() {
            names.extend(histories.iter().map(|history| (&history.player, suits)).zip(own));
        }
        self.rows.iter().flatten().map(move |(place, row)| {
            let History { player, suits, .. } = &self.histories[*place];
            row.named(&names[&(player, *suits)])
        })
    }

    /// Adds a checked game.
    pub fn add(&mut self, record: &Record, replay: &Replay) {
        let played = Played::new(record, replay.end.view(), replay.outcome, None);
        self.enter(record, replay, played, None);
    }

    pub(super) fn enter(
        &mut self,
        record: &Record,
        replay: &Replay,
        mut played: Played,
        source: Option<Source>,
    ) {
        let (player, agent, suits) = (Player::of(record), folded(&record.agent), record.suits);
        let key = (Player { agent: agent.clone(), ..player.clone() }, suits);
        let place = *self.places.entry(key).or_insert_with(|| {
            let (tally, games) = Default::default();
            self.histories.push(History { player, suits, tally, games });
            self.histories.len() - 1
        });
        let history = &mut self.histories[place];
        let (start, known) = (replay.start.position(), self.deals.len());
        let deal =
            *self.deals.entry(hash((start.columns, start.face_down, start.stock))).or_insert(known);
        // A person who has seen a deal with help can't then play it honestly.
        let is_first = record.game_id.is_none() || self.seen.insert((agent, deal));
        let games = history.games.len();
        match history.games.entry(deal) {
            Entry::Vacant(entry) if is_first => {
                history.tally.add(&played);
                self.rows
                    .iter_mut()
                    .for_each(|rows| rows.push((place, GameRow::new(&played, record.dealing))));
                played.review.take_if(|_| games >= REVIEWS_KEPT);
                if let Some(at) = self.benchmark.and_then(|benchmark| benchmark.place(played.deal))
                {
                    self.benchmark_deals.insert((record.suits, at), (deal, played.clone()));
                }
                entry.insert(GameRef::new(played, source));
            }
            _ => self.repeats += 1,
        }
    }

    /// Once all games are added: checks that each player has played all of the benchmark's deals in
    /// each of its modes, and adds the reference bots.
    pub fn add_references(&mut self) -> Result<(), String> {
        let Some(benchmark) = self.benchmark else { return Ok(()) };
        let (modes, wanted) = (self.modes(), benchmark.count());
        if modes.is_empty() {
            return Err(format!("there is no game on the deals of benchmark {benchmark}"));
        }
        for mode in &modes {
            if let Some(Entrant { name, games, .. }) =
                mode.entrants().find(|own| own.games.len() < wanted)
            {
                let (count, suits) = (games.len(), mode.suits);
                return Err(format!(
                    "{name} has played {count} of the {wanted} {suits}-suit deals of benchmark {benchmark}"
                ));
            }
        }
        for (suits, dealing) in
            modes.iter().map(|mode| (mode.suits, mode.dealing)).collect::<Vec<_>>()
        {
            for reference in benchmark.references(suits) {
                let (mut tally, mut games) = (Tally::of_reference(), BTreeMap::new());
                for (&(_, at), (deal, entrant)) in
                    self.benchmark_deals.range((suits, 0)..(suits, wanted))
                {
                    let played = reference.game_beside(at, entrant);
                    tally.add(&played);
                    let place = self.histories.len();
                    self.rows
                        .iter_mut()
                        .for_each(|rows| rows.push((place, GameRow::new(&played, dealing))));
                    games.insert(*deal, GameRef::new(played, None));
                }
                let player = Player { agent: reference.name, dealing, ..Player::default() };
                self.histories.push(History { player, suits, tally, games });
            }
        }
        Ok(())
    }

    /// How a group of seeds did in each mode, for a report's `groups`.
    pub fn standings_of(&self, group: &Group) -> Result<Vec<GroupStanding>, GroupError> {
        group.standings(&self.modes())
    }

    /// How many games were left out because their player had already played the deal.
    pub fn repeats(&self) -> u64 {
        self.repeats
    }

    /// Says so if there were any.
    pub fn warning(&self) -> Option<String> {
        let count = self.repeats;
        (count > 0).then(|| {
            format!("left out {count} game(s) on deals that their agent had already played")
        })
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
        let benchmark = self.benchmark.map(|benchmark| benchmark.to_string());
        let mut report = Report { benchmark, judge: self.judge.clone(), ..Report::default() };
        for ModeResults { suits, dealing, names, histories } in self.modes() {
            let (count, before) = (histories.len(), report.results.len());
            for (history, name) in histories.iter().zip(&names) {
                report.results.extend(history.tally.standing(name, suits, dealing));
            }
            let chosen: Vec<_> = if count <= most {
                pairs(count).collect()
            } else {
                let bound = |at: &usize| report.results[before + at].interval[0];
                let best =
                    (0..count).rev().max_by(|a, b| bound(a).total_cmp(&bound(b))).unwrap_or(0);
                (0..count).filter(|&other| other != best).map(|other| [best, other]).collect()
            };
            report.pairs_left_out += count * (count - 1) / 2 - chosen.len();
            let has_entrant =
                |pair: &[usize; 2]| pair.iter().any(|&at| !histories[at].tally.is_reference());
            for pair @ [first, second] in chosen.into_iter().filter(has_entrant) {
                let mut pairing = Pairing::default();
                for (deal, other) in &histories[second].games {
                    if let Some(game) = histories[first].games.get(deal) {
                        pairing.add([game.measures, other.measures]);
                    }
                }
                report
                    .comparisons
                    .extend(pairing.comparison(pair.map(|at| &report.results[before + at])));
            }
        }
        report.adjust_p_values();
        report
    }

    pub(crate) fn modes(&self) -> Vec<ModeResults<'_>> {
        let mut by_mode = BTreeMap::<_, Vec<_>>::new();
        for history in self.histories.iter().filter(|history| !history.games.is_empty()) {
            by_mode.entry((history.suits, history.player.dealing)).or_default().push(history);
        }
        let mut modes = Vec::new();
        for ((suits, dealing), histories) in by_mode {
            let names = names(&histories);
            modes.push(ModeResults { suits, dealing, names, histories });
        }
        modes
    }
}

/// Letter case makes no difference to a name, but it does to a path or a command after it.
fn folded(agent: &str) -> String {
    let (name, settings) = agent.split_at(agent.find(':').unwrap_or(agent.len()));
    name.trim().to_lowercase() + settings
}

/// Each agent's name, with any help that it had, and the terms that tell it from its namesakes.
fn names(histories: &[&History]) -> Vec<String> {
    let players = || histories.iter().map(|history| &history.player);
    // For each name, its first bearer's terms, and which of them some other's differ in.
    let mut namesakes = HashMap::new();
    for Player { agent, terms, .. } in players() {
        let (first, telling) = namesakes.entry(agent).or_insert((terms, BTreeSet::from([0])));
        telling.extend((0..terms.len()).filter(|&at| terms[at] != first[at]));
    }
    let name = |Player { agent, terms, .. }: &Player| {
        let telling = namesakes[agent].1.iter().filter_map(|&at| terms[at].as_deref());
        match telling.collect::<Vec<_>>()[..] {
            [] => agent.clone(),
            ref terms => format!("{agent} ({})", terms.join(", ")),
        }
    };
    players().map(name).collect()
}
