//! One game's review, as data and as text.

use std::fmt::{self, Display};

use crate::{Outcome, Record, Review, ReviewedChoice};
use serde::{Serialize, Serializer};
use serde_json::json;
use spider_gym_io::printable;

use super::words::{brief, notation};

/// A player that wanders makes plans of hundreds of moves.
const SHOWN_MOVES: usize = 30;
const CHART_WIDTH: usize = 72;
const CHART_ROWS: usize = 5;

/// A reviewed game. It serialises as `spider review --json` prints it, and displays with its chart
/// and its costliest choices.
#[derive(Clone, Copy, Debug)]
pub struct GameReview<'a> {
    number: u64,
    pub(crate) record: &'a Record,
    pub(crate) outcome: Outcome,
    pub(crate) review: &'a Review,
    /// The most choices that it displays.
    pub top: usize,
}

impl<'a> GameReview<'a> {
    /// `number` is the game's place in its file, from 1.
    pub fn new(number: u64, record: &'a Record, outcome: Outcome, review: &'a Review) -> Self {
        Self { number, record, outcome, review, top: 3 }
    }
}

impl Review {
    /// The winning chance against the move, as lines of bars in eighths of a character.
    pub fn chart(&self) -> String {
        const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let chances = &self.chances;
        let (last, width) = (chances.len() - 1, chances.len().clamp(2, CHART_WIDTH));
        let line = |row: usize| {
            let bar = |column: usize| {
                let rows = chances[column * last / (width - 1)] * CHART_ROWS as f64;
                BARS[(8.0 * (rows - row as f64)).round().clamp(0.0, 8.0) as usize]
            };
            let bars: String = (0..width).map(bar).collect();
            format!("{:>3}% |{}\n", 100 * (row + 1) / CHART_ROWS, bars.trim_end())
        };
        let lines: String = (0..CHART_ROWS).rev().map(line).collect();
        format!("{lines} move 0{last:>room$}\n", room = (width - 1).max(4))
    }
}

impl Record {
    /// The line that a review of it starts with.
    pub fn heading(&self, number: u64, outcome: Outcome) -> String {
        let Self { deal, suits, .. } = self;
        let (agent, moves) = (printable(&self.agent), self.moves.len());
        format!("Game {number}: {agent} on {deal}, {suits}-suit, {outcome} after {moves} move(s).")
    }
}

impl ReviewedChoice {
    /// Such as "Move 12 gave up 3.4 points".
    pub fn heading(&self) -> String {
        format!("Move {} gave up {:.1} points", self.at + 1, 100.0 * self.error())
    }

    /// For the player's plan and the rival's: which it is, what it does, and its moves.
    pub(crate) fn both_plans(&self) -> [[String; 3]; 2] {
        let shown = |lead: &str, chance: f64, words, moves| {
            let words = format!("{:.1}% to win: {words}.", 100.0 * chance);
            [lead.to_owned(), words, brief(moves, SHOWN_MOVES)]
        };
        let played = shown("Played", self.chance, self.played_in_words(), &self.played);
        [played, shown("Better", self.rival_chance, self.rival_in_words(), &self.rival)]
    }
}

impl Serialize for GameReview<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { number, record, outcome, review, .. } = *self;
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
            "result": outcome,
            "won": outcome == Outcome::Won,
            "luck": review.luck.total,
            "starting_luck": review.starting_luck,
            "adjusted": f64::from(outcome == Outcome::Won) - review.luck.total,
            "error": review.error(),
            "chances": review.chances,
            "choices": review.choices.iter().map(choice).collect::<Vec<_>>(),
        });
        line.serialize(serializer)
    }
}

impl Display for GameReview<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { number, record, outcome, review, top } = *self;
        writeln!(f, "{}", record.heading(number, outcome))?;
        let (luck, error) = (100.0 * review.luck.total, 100.0 * review.error());
        writeln!(
            f,
            "Luck gave {luck:+.0} points of winning chance, and its choices gave up {error:.0}.\n"
        )?;
        f.write_str(&review.chart())?;
        for choice in review.costliest().into_iter().take(top) {
            writeln!(f, "\n{}.\n{}", choice.heading(), choice.view)?;
            for [lead, words, moves] in choice.both_plans() {
                writeln!(f, "{lead}, {words}")?;
                if !moves.is_empty() {
                    writeln!(f, "  {moves}")?;
                }
            }
        }
        Ok(())
    }
}
