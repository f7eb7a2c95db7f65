//! The named benchmark: terms that never change, and the reference bots' results on them.

use std::collections::HashMap;
use std::fmt;
use std::str::FromStr;
use std::sync::LazyLock;

use flate2::read::GzDecoder;
use itertools::Itertools;
use spider_gym_env::{DealId, Dealing, Suits};
use spider_gym_io::{advise, excerpt};

use crate::{InputError, Outcome, Played, Record};

/// The reference that has a file of its own, and the version that played its games.
const LATE_REFERENCE: &str = "fewest_blocks";
const LATE_VERSION: &str = "0.2.0";

/// Each reference bot, with the narrowest track that it keeps to.
const REFERENCES: [(&str, Track); 7] = [
    ("random", Track::Moves),
    ("greedy", Track::Moves),
    ("random_plan", Track::Plans),
    (LATE_REFERENCE, Track::Plans),
    ("heuristic", Track::Plans),
    ("neural:effort=0.01", Track::Search),
    ("neural", Track::Search),
];

/// Each reference's games in each mode, in the order of the deals.
static GAMES: LazyLock<HashMap<(String, Suits), Vec<Played>>> = LazyLock::new(|| {
    let files: [&[u8]; 2] = [
        include_bytes!("../data/benchmark-v1.csv.gz"),
        include_bytes!("../data/benchmark-v1-fewest-blocks.csv.gz"),
    ];
    let mut files = files.map(|file| csv::Reader::from_reader(GzDecoder::new(file)));
    let header = files[0].headers().ok().cloned();
    let games = files.iter_mut().flat_map(|file| file.records().flatten()).map(|row| {
        let game: Played =
            row.deserialize(header.as_ref()).expect("the shipped results are tested");
        let luck = row.deserialize(header.as_ref()).ok();
        ((row[0].to_owned(), game.suits), Played { luck, ..game })
    });
    games.into_group_map()
});

/// What a player may do to choose.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString)]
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
            "heuristic" | "random_plan" | "fewest_blocks" => Self::Plans,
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

/// A reference bot's games in one mode.
#[derive(Debug)]
pub(crate) struct Reference {
    pub name: String,
    /// The version of spider-gym that played them.
    pub version: &'static str,
    games: &'static [Played],
}

impl Reference {
    /// Its game on the deal of an entrant's, with the analyses that that has.
    pub fn game_beside(&self, entrant: &Played) -> Option<Played> {
        let game = self.games.get(place(entrant.deal)?)?.clone();
        Some(Played { luck: entrant.luck.and(game.luck), grade: entrant.grade, ..game })
    }
}

/// The place of a deal among the own numbers from 1.
fn place(deal: Option<DealId>) -> Option<usize> {
    let Some(DealId::Own(number)) = deal else { return None };
    usize::try_from(number).ok()?.checked_sub(1)
}

impl Benchmark {
    /// Its dealing rule.
    pub const DEALING: Dealing = Dealing::Strict;
    /// Its move limit.
    pub const MOVE_LIMIT: u32 = 5000;
    /// The version of spider-gym whose bots played the first reference games. Those are never played again.
    pub const REFERENCE_VERSION: &str = "0.1.1";

    /// Its deals are the first so many, in each mode.
    pub fn count(self) -> usize {
        if self.is_quick { 100 } else { 1000 }
    }

    pub(crate) fn has_deal_of(self, game: &Played) -> bool {
        game.layout.is_standard() && place(game.deal).is_some_and(|place| place < self.count())
    }

    pub(crate) fn references(self, suits: Suits) -> Vec<Reference> {
        let shown = REFERENCES.into_iter().filter(|(_, own)| self.track.is_none_or(|t| t == *own));
        let reference = |(agent, track): (&str, Track)| Reference {
            name: format!("{agent} (reference, {track})"),
            version: if agent == LATE_REFERENCE { LATE_VERSION } else { Self::REFERENCE_VERSION },
            games: &GAMES[&(agent.to_owned(), suits)][..self.count()],
        };
        shown.map(reference).collect()
    }

    /// Refuses a game on one of its deals that was not played on its terms.
    pub(crate) fn check(self, record: &Record, played: &Played) -> Result<(), String> {
        self.check_terms(record)?;
        let limit = Self::MOVE_LIMIT;
        let fault = match played.outcome {
            _ if played.moves > limit => format!("has more than {limit} moves"),
            Outcome::Truncated if played.moves < limit => {
                format!("was cut short before move {limit}")
            }
            Outcome::Unfinished => "is unfinished".to_owned(),
            _ => return Ok(()),
        };
        Err(format!("this game {fault}, so it doesn't count for benchmark {self}"))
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
        let agent = excerpt(&record.agent);
        Err(format!("{agent}: a game {fault} doesn't count for benchmark {self}"))
    }
}

impl FromStr for Benchmark {
    type Err = InputError;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.to_lowercase();
        let mut words = text.split([':', ',']).map(str::trim);
        if let Some(version) = words.next().filter(|&version| version != "v1") {
            let cause =
                format!("there is no benchmark `{}`: this release has `v1`", excerpt(version));
            return Err(InputError::new(cause));
        }
        let mut benchmark = Self { is_quick: false, track: None };
        for word in words {
            match (word, word.parse()) {
                ("quick", _) => benchmark.is_quick = true,
                (_, Ok(track)) if benchmark.track.is_none() => benchmark.track = Some(track),
                (_, Ok(_)) => return Err(InputError::new("name one track at most")),
                _ => {
                    let advice = advise(word, &["quick", "moves", "plans", "search"]);
                    let cause = format!("`{}` is no tier or track: {advice}", excerpt(word));
                    return Err(InputError::new(cause));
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
