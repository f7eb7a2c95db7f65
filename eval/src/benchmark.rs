//! The named benchmark: terms that never change, and the reference bots' results on them.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use serde::Serialize;
use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_io::{advise, excerpt};

use crate::{GameRow, Outcome, Played, Record};

/// Each reference bot, with the narrowest track that it keeps to.
const REFERENCES: [(&str, Track); 6] = [
    ("random", Track::Moves),
    ("greedy", Track::Moves),
    ("random_plan", Track::Plans),
    ("heuristic", Track::Plans),
    ("neural:effort=0.01", Track::Search),
    ("neural", Track::Search),
];

/// Each reference's games in each mode, in the order of the deals.
static GAMES: LazyLock<BTreeMap<(String, Suits), Vec<Played>>> = LazyLock::new(|| {
    let table = GzDecoder::new(&include_bytes!("../data/benchmark-v1.csv.gz")[..]);
    let mut games = BTreeMap::<_, Vec<_>>::new();
    for row in csv::Reader::from_reader(table).into_deserialize() {
        let row: GameRow = row.expect("the shipped results are tested");
        games.entry((row.agent.clone(), row.suits)).or_default().push(row.played());
    }
    games
});

/// What a player may do to choose.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display, strum::EnumString,
)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
#[non_exhaustive]
pub enum Track {
    /// It picks one move at a time, and looks no further than that move.
    Moves,
    /// It may search over the face-up cards, but tries out no unseen card.
    Plans,
    /// Anything honest.
    Search,
}

impl Track {
    /// The narrowest that a record leaves open, by the bot or the planner that it names.
    fn of(Record { agent, settings, .. }: &Record) -> Self {
        let bot = agent.split(':').next().unwrap_or_default().trim().to_lowercase();
        let plans = settings.get("plans").map(|plans| plans.as_f64() != Some(0.0));
        // A policy from PPO is `neural` too, but has no effort. Python's `Search` lists no plans.
        let is_search = ["search", "neural"].contains(&&bot[..])
            || settings.contains_key("hints") && plans.is_none();
        match &bot[..] {
            _ if is_search && settings.contains_key("effort") => Self::Search,
            "heuristic" | "random_plan" => Self::Plans,
            _ if plans == Some(true) => Self::Plans,
            _ => Self::Moves,
        }
    }
}

/// Version 1 of the benchmark: `v1`, and then any of `quick` and a track, as in `v1:quick,plans`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Benchmark {
    /// The tier for slow players, which has a tenth of the deals and goes by luck-adjusted results.
    pub is_quick: bool,
    /// Only this track's references are shown. With none, all are.
    pub track: Option<Track>,
}

/// Why text names no benchmark.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct ParseBenchmarkError(String);

/// A reference bot's games in one mode.
#[derive(Debug)]
pub(crate) struct Reference {
    pub name: String,
    games: &'static [Played],
}

impl Reference {
    /// Its game on the deal at `place`, with the analyses that an entrant's game there has.
    pub fn game_beside(&self, place: usize, entrant: &Played) -> Played {
        let game = self.games[place].clone();
        Played { luck: entrant.luck.and(game.luck), grade: entrant.grade, ..game }
    }
}

impl Benchmark {
    /// Its dealing rule.
    pub const DEALING: Dealing = Dealing::Strict;
    /// Its move limit.
    pub const MOVE_LIMIT: u32 = 5000;
    /// The version of spider-gym whose bots played the reference games. Those are never played again.
    pub const REFERENCE_VERSION: &str = "0.1.1";

    /// Its deals are the first so many, in each mode.
    pub fn count(self) -> usize {
        if self.is_quick { 100 } else { 1000 }
    }

    /// A game's place among its deals, if it is on one.
    pub(crate) fn place(self, deal: Option<DealId>) -> Option<usize> {
        let Some(DealId::Own(number)) = deal else { return None };
        usize::try_from(number).ok()?.checked_sub(1).filter(|&place| place < self.count())
    }

    pub(crate) fn references(self, suits: Suits) -> Vec<Reference> {
        let shown = REFERENCES.into_iter().filter(|(_, own)| self.track.is_none_or(|t| t == *own));
        let reference = |(agent, track): (&str, Track)| Reference {
            name: format!("{agent} (reference, {track})"),
            games: &GAMES[&(agent.to_owned(), suits)][..self.count()],
        };
        shown.map(reference).collect()
    }

    /// Refuses a game on one of its deals that was not played on its terms.
    pub(crate) fn check(self, record: &Record, played: &Played) -> Result<(), String> {
        let limit = Self::MOVE_LIMIT;
        let fault = match played.outcome {
            _ if played.moves > limit => format!("has more than {limit} moves"),
            Outcome::Truncated if played.moves < limit => {
                format!("was cut short before move {limit}")
            }
            Outcome::Unfinished => "is unfinished".to_owned(),
            _ => return self.check_terms(record),
        };
        self.check_terms(record)
            .and(Err(format!("this game {fault}, so it doesn't count for benchmark {self}")))
    }

    /// The same for what is known before a game is played.
    pub(crate) fn check_terms(self, record: &Record) -> Result<(), String> {
        let (limit, track) = (Self::MOVE_LIMIT, Track::of(record));
        let fault = if record.dealing != Self::DEALING {
            format!("with {} dealing", record.dealing)
        } else if !record.is_honest() {
            "with undos, hints, a hand-over or a sight of hidden cards".to_owned()
        } else if let Some(own) = record.move_limit.filter(|&own| own != limit) {
            format!("with a move limit of {own}, and not {limit},")
        } else if self.track.is_some_and(|own| own < track) {
            format!("by a player of the track `{track}`")
        } else {
            return Ok(());
        };
        Err(format!(
            "{}: a game {fault} doesn't count for benchmark {self}",
            excerpt(&record.agent)
        ))
    }
}

impl FromStr for Benchmark {
    type Err = ParseBenchmarkError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let mut words = text.split([':', ',']).map(str::trim);
        if let Some(version) = words.next().filter(|&version| version != "v1") {
            let cause =
                format!("there is no benchmark `{}`: this release has `v1`", excerpt(version));
            return Err(ParseBenchmarkError(cause));
        }
        let mut benchmark = Self { is_quick: false, track: None };
        for word in words {
            match (word, word.parse()) {
                ("quick", _) => benchmark.is_quick = true,
                (_, Ok(track)) if benchmark.track.is_none() => benchmark.track = Some(track),
                (_, Ok(_)) => return Err(ParseBenchmarkError("name one track at most".to_owned())),
                _ => {
                    let advice = advise(word, &["quick", "moves", "plans", "search"]);
                    return Err(ParseBenchmarkError(format!(
                        "`{}` is no tier or track: {advice}",
                        excerpt(word)
                    )));
                }
            }
        }
        Ok(benchmark)
    }
}

impl fmt::Display for Benchmark {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (self.is_quick, self.track) {
            (false, None) => write!(f, "v1"),
            (true, None) => write!(f, "v1:quick"),
            (false, Some(track)) => write!(f, "v1:{track}"),
            (true, Some(track)) => write!(f, "v1:quick,{track}"),
        }
    }
}
