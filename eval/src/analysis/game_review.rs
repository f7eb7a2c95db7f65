//! One game's review, as data and as text.

use std::fmt::{self, Display};

use crate::{Played, Record, Review, ReviewedChoice};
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
    record: &'a Record,
    played: &'a Played,
    review: &'a Review,
    /// The most choices that it displays.
    pub top: usize,
}

impl<'a> GameReview<'a> {
    /// `number` is the game's place in its file, from 1. There is none if it was not reviewed.
    pub fn new(number: u64, record: &'a Record, played: &'a Played) -> Option<Self> {
        Some(Self { number, record, played, review: played.review.as_ref()?, top: 3 })
    }

    /// Its winning chance against the move, as lines of bars in eighths of a character.
    pub fn chart(&self) -> impl Display {
        const BARS: [char; 9] = [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
        let chances = &self.review.chances;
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

impl ReviewedChoice {
    pub(crate) fn heading(&self) -> String {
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
