//! One game's review, as data and as text.

use std::fmt::{self, Display};

use crate::{Played, Record, Review, ReviewedChoice};
use serde::{Serialize, Serializer};
use serde_json::json;
use spider_gym_io::printable;

use super::words::{brief, notation};

/// A player that wanders makes plans of hundreds of moves.
pub const SHOWN_MOVES: usize = 30;
const CHART_WIDTH: usize = 72;
const CHART_ROWS: usize = 5;

/// A reviewed game. It serialises as `spider review --json` prints it, and displays with its chart
/// and its costliest choices.
#[derive(Clone, Copy, Debug)]
pub struct GameReview<'a> {
    number: u64,
    record: &'a Record,
    played: &'a Played,
    review: &'a Review,
    /// The most choices that it displays.
    pub top: usize,
}

impl<'a> GameReview<'a> {
    /// Its winning chance against the move, as lines of text.
    pub fn chart(&self) -> impl Display {
        Chart(&self.review.chances)
    }

    /// `number` is the game's place in its file, from 1. There is none if it was not reviewed.
    pub fn new(number: u64, record: &'a Record, played: &'a Played) -> Option<Self> {
        Some(Self { number, record, played, review: played.review.as_ref()?, top: 3 })
    }
}

impl Serialize for GameReview<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { number, record, played, review, .. } = *self;
        let choice = |choice: &ReviewedChoice| {
            let better = (choice.error() > 0.0).then(|| {
                json!({
                    "moves": notation(&choice.rival),
                    "words": choice.rival_in_words(),
                    "chance": choice.rival_chance,
                    "view": choice.view,
                })
            });
            json!({
                "move": choice.at + 1,
                "phase": choice.phase,
                "kind": choice.kind,
                "played": notation(&choice.played),
                "words": choice.played_in_words(),
                "chance": choice.chance,
                "luck": choice.luck,
                "error": choice.error(),
                "better": better,
            })
        };
        let line = json!({
            "game": number,
            "deal": record.deal,
            "suits": record.suits,
            "agent": record.agent,
            "result": played.outcome,
            "won": played.won(),
            "luck": review.luck.total,
            "starting_luck": review.starting_luck,
            "adjusted": played.adjusted(),
            "error": review.error(),
            "chances": review.chances,
            "choices": review.choices.iter().map(choice).collect::<Vec<_>>(),
        });
        line.serialize(serializer)
    }
}

impl Display for GameReview<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, record: Record { agent, deal, suits, .. }, played, review, top } = *self;
        let (agent, Played { outcome, moves, .. }) = (printable(agent), played);
        writeln!(
            f,
            "Game {number}: {agent} on {deal}, {suits}-suit, {outcome} after {moves} move(s)."
        )?;
        let (luck, error) = (100.0 * review.luck.total, 100.0 * review.error());
        writeln!(
            f,
            "Luck gave {luck:+.0} points of winning chance, and its choices gave up {error:.0}.\n"
        )?;
        self.chart().fmt(f)?;
        for choice in review.costliest().into_iter().take(top) {
            let (number, error) = (choice.at + 1, 100.0 * choice.error());
            writeln!(f, "\nMove {number} gave up {error:.1} points.\n{}", choice.view)?;
            for (lead, chance, words, moves) in [
                ("Played", choice.chance, choice.played_in_words(), &choice.played),
                ("Better", choice.rival_chance, choice.rival_in_words(), &choice.rival),
            ] {
                writeln!(f, "{lead}, {:.1}% to win: {words}.", 100.0 * chance)?;
                if !moves.is_empty() {
                    writeln!(f, "  {}", brief(moves, SHOWN_MOVES))?;
                }
            }
        }
        Ok(())
    }
}

/// The winning chance against the move, in bars of eighths of a character.
struct Chart<'a>(&'a [f64]);

impl Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let Self(chances) = self;
        let (last, width) = (chances.len() - 1, chances.len().clamp(2, CHART_WIDTH));
        for row in (0..CHART_ROWS).rev() {
            let bar = |column: usize| {
                let rows = chances[column * last / (width - 1)] * CHART_ROWS as f64;
                BARS[(8.0 * (rows - row as f64)).round().clamp(0.0, 8.0) as usize]
            };
            let bars: String = (0..width).map(bar).collect();
            writeln!(f, "{:>3}% |{}", 100 * (row + 1) / CHART_ROWS, bars.trim_end())?;
        }
        writeln!(f, " move 0{last:>room$}", room = (width - 1).max(4))
    }
}
