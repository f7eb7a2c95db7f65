//! One game as it is stored, and the check that its moves are legal.

mod file;
mod notes;
mod played;
mod player;
mod reader;
mod reordering;
mod row;
mod writer;

use std::collections::BTreeMap;

pub(crate) use file::hash;
pub use file::{RecordFile, Recorded};
pub(crate) use notes::NoteTaker;
pub use played::Played;
pub(crate) use player::Player;
pub use reader::RecordReader;
pub use row::GameRow;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use spider_gym_agents::Note;
use spider_gym_env::{
    Dealing, Ending, Game, IllegalMove, Move, PositionError, Status, Suits, View,
};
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
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Record {
    #[serde(default = "format")]
    format: u32,
    /// Where the game started.
    pub deal: Deal,
    /// How many suits the deck had.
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

/// Why a record is not a game that was played by the rules.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RecordError {
    /// Play could not have reached its starting position.
    #[error(transparent)]
    Position(#[from] PositionError),
    /// It disagrees with its position about the mode.
    #[error("the record says {record} suit(s), but its position says {position}")]
    Suits {
        /// The record's mode.
        record: Suits,
        /// The position's.
        position: Suits,
    },
    /// A move is illegal.
    #[error("move {number} ({text:?}): {rule}")]
    Move {
        /// Which one, from 1.
        number: usize,
        /// How it is written.
        text: String,
        /// The rule that it breaks.
        rule: IllegalMove,
    },
    /// Its moves don't bear out its result.
    #[error("the record says `{claimed}`, but after its moves the game is `{actual}`")]
    Result {
        /// What it says.
        claimed: Outcome,
        /// What they lead to.
        actual: Status,
    },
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

impl Record {
    /// The most moves that a record may have.
    pub const MAX_MOVES: u32 = 1_000_000;

    /// The record of a game with no moves yet.
    pub fn new(deal: Deal, suits: Suits, dealing: Dealing, agent: &str) -> Self {
        Self {
            format: FORMAT,
            deal,
            suits,
            dealing,
            agent: agent.to_owned(),
            moves: Vec::new(),
            result: None,
            forfeit: None,
            sees_all: false,
            picked: false,
            undos: None,
            hints: None,
            handovers: None,
            game_id: None,
            played_at: None,
            seconds_played: None,
            stints: Vec::new(),
            seed: None,
            move_limit: None,
            settings: BTreeMap::new(),
            weights: None,
            content: None,
            version: Some(env!("CARGO_PKG_VERSION").to_owned()),
            move_notes: Vec::new(),
        }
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
        self.stints
            .iter()
            .rfind(|stint| stint.first_move <= number)
            .map_or(&self.agent, |stint| &stint.agent)
    }

    /// Who ended a game of so many moves in this way. Giving up counts as the next move.
    pub fn finisher(&self, moves: usize, outcome: Outcome) -> &str {
        self.mover(moves + usize::from(outcome == Outcome::Resigned))
    }

    /// Plays the moves again, checking each.
    pub fn replay(&self) -> Result<Replay, RecordError> {
        let start = self.deal.game(self.suits, self.dealing)?;
        if start.view().suits() != self.suits {
            return Err(RecordError::Suits { record: self.suits, position: start.view().suits() });
        }
        let mut end = start.clone();
        let play = |(text, number): (&String, usize)| {
            let played = end.view().parse_move(text).and_then(|read| end.play(read).map(|_| read));
            played.map_err(|rule| RecordError::Move { number, text: excerpt(text), rule })
        };
        let moves = self.moves.iter().zip(1..).map(play).collect::<Result<_, _>>()?;
        let outcome = match (self.result, Outcome::of(end.view())) {
            (Some(claimed @ (Outcome::Won | Outcome::Lost)), actual) if actual != Some(claimed) => {
                return Err(RecordError::Result { claimed, actual: end.view().status() });
            }
            (claimed, actual) => actual.or(claimed).unwrap_or(Outcome::Unfinished),
        };
        let score = end.view().score(self.undos.unwrap_or(0));
        Ok(Replay { start, moves, end, outcome, score })
    }

    /// Reads a record's JSON, with the same tolerance and messages as a file gets.
    pub fn from_json(json: Value) -> Result<Self, InputError> {
        Self::read(json).map_err(InputError::new)
    }

    fn read(json: Value) -> Result<Self, String> {
        check_format("the record", &json)?;
        if json["moves"].as_array().is_some_and(|moves| moves.len() > Self::MAX_MOVES as usize) {
            return Err(format!("the record has more than the limit of {} moves", Self::MAX_MOVES));
        }
        from_json(json)
    }
}
