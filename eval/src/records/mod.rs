//! One game as it is stored, and the check that its moves are legal.

mod file;
mod notes;
mod played;
mod player;
mod reader;
mod reordering;
mod writer;

use std::collections::BTreeMap;

pub(crate) use file::hash;
pub use file::{RecordFile, Recorded};
use itertools::Itertools;
pub(crate) use notes::NoteTaker;
pub use played::Played;
pub(crate) use player::Player;
pub use reader::{Numbered, RecordReader};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use smart_default::SmartDefault;
use spider_gym_agents::Note;
use spider_gym_env::{DealId, Dealing, Ending, Game, Move, Status, Suits, View};
use spider_gym_io::{excerpt, from_json};
pub use writer::RecordWriter;

use crate::Deal;
use crate::input::{FORMAT, InputError, check_format};

/// How a recorded game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Outcome {
    /// All eight runs left.
    Won,
    /// No move was legal.
    Lost,
    /// The player gave up, or forfeited.
    Resigned,
    /// The move limit was reached.
    Truncated,
    /// The game could go on.
    Unfinished,
}

impl Outcome {
    /// The outcome, if the rules have ended the game.
    pub fn of(view: &View) -> Option<Self> {
        match view.status() {
            Status::Won => Some(Self::Won),
            Status::Lost(_) => Some(Self::Lost),
            Status::Playing => None,
        }
    }

    /// Whether the game has ended without a win.
    pub(crate) fn is_giving_up(self) -> bool {
        !matches!(self, Self::Won | Self::Unfinished)
    }
}

impl From<Ending> for Outcome {
    fn from(ending: Ending) -> Self {
        match ending {
            Ending::Won => Self::Won,
            Ending::Lost => Self::Lost,
            Ending::Resigned => Self::Resigned,
            Ending::Truncated => Self::Truncated,
        }
    }
}

/// One game: a line of a record file.
#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Eq, SmartDefault, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    #[serde(default = "format")]
    #[default(FORMAT)]
    format: u32,
    /// Where the game started.
    #[default(Deal::Id(DealId::Own(1)))]
    pub deal: Deal,
    /// How many suits the deck had.
    #[default(Suits::One)]
    pub suits: Suits,
    /// The dealing rule.
    #[serde(default)]
    pub dealing: Dealing,
    /// Who played.
    #[serde(default = "unknown")]
    pub agent: String,
    /// The moves, as text.
    pub moves: Vec<String>,
    /// How it ended.
    pub result: Option<Outcome>,
    /// Why the agent forfeited, if it did.
    pub forfeit: Option<String>,
    /// Whether the player saw every card, as the solver does.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub sees_all: bool,
    /// Whether the deal was picked for its hidden cards, as those of a grade are.
    #[serde(default, skip_serializing_if = "std::ops::Not::not", deserialize_with = "or_default")]
    pub picked: bool,
    /// How many moves a person took back.
    pub undos: Option<u32>,
    /// How many hints a person asked for.
    pub hints: Option<u32>,
    /// How often the game passed between a person and a bot.
    pub handovers: Option<u32>,
    /// Names a person's game, so that saving it again replaces its line.
    pub game_id: Option<String>,
    /// When a person's game last changed, in milliseconds since 1970.
    #[serde(default, deserialize_with = "or_default")]
    pub played_at: Option<u64>,
    /// How long a person has spent on it.
    #[serde(default, deserialize_with = "or_default")]
    pub seconds_played: Option<u32>,
    /// Who played on from which move, where that was not `agent` throughout.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub stints: Vec<Stint>,
    /// The evaluation's seed.
    pub seed: Option<u64>,
    /// The evaluation's move limit.
    pub move_limit: Option<u32>,
    /// The agent's settings.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub settings: BTreeMap<String, Value>,
    /// The SHA-256 of the agent's weights.
    pub weights: Option<String>,
    /// The SHA-256 of the files or the code that it ran.
    #[serde(default, deserialize_with = "or_default")]
    pub content: Option<String>,
    /// The version of the program that wrote the record.
    pub version: Option<String>,
    /// What the agent said of some of its choices. In each, `move` is the choice's number, from 1.
    #[serde(default, skip_serializing_if = "Vec::is_empty", deserialize_with = "or_default")]
    pub move_notes: Vec<Note>,
}

/// One player's stretch of a game that changed hands. It lasts until the next.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stint {
    /// Its first move, counted from 1.
    #[serde(rename = "move")]
    pub first_move: usize,
    /// Who played it.
    pub agent: String,
}

/// Another program may have a field of this name, and unknown fields are ignored.
fn or_default<'de, D: Deserializer<'de>, T: DeserializeOwned + Default>(
    input: D,
) -> Result<T, D::Error> {
    Ok(serde_json::from_value(Value::deserialize(input)?).unwrap_or_default())
}

fn format() -> u32 {
    FORMAT
}

fn unknown() -> String {
    "unknown".to_owned()
}

/// A record that has been checked.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Replay {
    /// The game before the first move.
    pub start: Game,
    /// The moves, with their counts.
    pub moves: Vec<Move>,
    /// The game after the last move.
    pub end: Game,
    /// How it ended. The rules decide where they can, and else the record.
    pub outcome: Outcome,
    /// The score at the end, undos counted.
    pub score: u32,
}

impl Replay {
    /// How the game went, for the record that this is the replay of.
    pub fn played(&self, record: &Record) -> Played {
        Played::new(record, self.end.view(), self.outcome, None)
    }
}

impl Record {
    /// The most moves that a record may have.
    pub const MAX_MOVES: u32 = 1_000_000;

    /// The record of a game with no moves yet.
    pub fn new(deal: Deal, suits: Suits, dealing: Dealing, agent: &str) -> Self {
        let (agent, version) = (agent.to_owned(), Some(env!("CARGO_PKG_VERSION").to_owned()));
        Self { deal, suits, dealing, agent, version, ..Self::default() }
    }

    /// Whether it was played with no undo, hint or hand-over, and no sight of hidden cards.
    pub fn is_honest(&self) -> bool {
        let help = [self.undos, self.hints, self.handovers];
        !self.sees_all && help.iter().all(|count| count.unwrap_or(0) == 0)
    }

    /// Whether its player saw cards while they were hidden, as an undo shows them.
    pub fn saw_hidden_cards(&self) -> bool {
        self.sees_all || self.undos.unwrap_or(0) > 0
    }

    /// Who made the move with this number, counted from 1.
    pub fn mover(&self, number: usize) -> &str {
        let stint = self.stints.iter().rfind(|stint| stint.first_move <= number);
        stint.map_or(&self.agent, |stint| &stint.agent)
    }

    /// Who ended a game of so many moves in this way. Giving up counts as the next move.
    pub fn finisher(&self, moves: usize, outcome: Outcome) -> &str {
        self.mover(moves + usize::from(outcome == Outcome::Resigned))
    }

    /// Plays the moves again, checking each.
    pub fn replay(&self) -> Result<Replay, InputError> {
        let start = self.deal.game(self.suits, self.dealing).map_err(InputError::new)?;
        let (stated, found) = (self.suits, start.view().suits());
        if stated != found {
            let cause = format!("the record says {stated} suit(s), but its position says {found}");
            return Err(InputError::new(cause));
        }
        let mut end = start.clone();
        let play = |(text, number): (&String, usize)| {
            let played = end.view().parse_move(text).and_then(|read| end.play(read).map(|_| read));
            played.map_err(|rule| format!("move {number} ({:?}): {rule}", excerpt(text)))
        };
        let moves = self.moves.iter().zip(1..).map(play).try_collect().map_err(InputError::new)?;
        let outcome = match (self.result, Outcome::of(end.view())) {
            (Some(claimed @ (Outcome::Won | Outcome::Lost)), actual) if actual != Some(claimed) => {
                let status = end.view().status();
                return Err(InputError::new(format!(
                    "the record says `{claimed}`, but after its moves the game is `{status}`"
                )));
            }
            (claimed, actual) => actual.or(claimed).unwrap_or(Outcome::Unfinished),
        };
        let score = end.view().score(self.undos.unwrap_or(0));
        Ok(Replay { start, moves, end, outcome, score })
    }

    /// Reads a record's JSON, with the same tolerance and messages as a file gets.
    pub fn from_json(json: Value) -> Result<Self, InputError> {
        check_format("the record", &json).map_err(InputError::new)?;
        if json["moves"].as_array().is_some_and(|moves| moves.len() > Self::MAX_MOVES as usize) {
            let cause = format!("the record has more than the limit of {} moves", Self::MAX_MOVES);
            return Err(InputError::new(cause));
        }
        from_json(json).map_err(InputError::new)
    }
}
