//! A game's review on the screen, from which each costly choice can be seen and tried again.

use anyhow::{Context, Result};
use spider_gym_eval::{Record, ReviewedChoice};

use crate::Session;
use crate::core::{coach, words};

const CHOICES: usize = 4;
const WIDTH: usize = 76;

pub struct Reviewed {
    record: Record,
    choices: Vec<ReviewedChoice>,
    pub lines: Vec<String>,
    /// The reviewed game, while one of its better plans is on the table.
    pub set_aside: Option<Session>,
}

impl Reviewed {
    pub fn of(record: Record) -> Result<Self> {
        let review = coach::review(&record)?;
        let choices: Vec<_> = review.costliest().into_iter().take(CHOICES).cloned().collect();
        let (luck, error) = (100.0 * review.luck.total, 100.0 * review.error());
        let mut lines = vec![format!(
            "Luck gave {luck:+.0} points of winning chance, and the choices gave up {error:.0}."
        )];
        lines.extend(review.chart().lines().map(str::to_owned));
        for (key, choice) in (1..).zip(&choices) {
            lines.push(format!("{key}  {}.", choice.heading()));
            let better = words::with_symbols(&format!("   Better: {}.", choice.rival_in_words()));
            lines.push(better.chars().take(WIDTH).collect());
        }
        lines.push("A number shows the better plan on the table. Any other key closes.".to_owned());
        Ok(Self { record, choices, lines, set_aside: None })
    }

    /// The game just before one of the listed choices, with the better plan to come, and words for it.
    pub fn better_plan(&self, place: usize) -> Result<(Session, String)> {
        let choice = self.choices.get(place).context("there is no such choice")?;
        let game =
            coach::variation(self.record.clone(), choice.at, words::notation(&choice.rival))?;
        let (better, played) = (100.0 * choice.rival_chance, 100.0 * choice.chance);
        let keys = "Space plays it, p retries, v goes back.";
        Ok((game, format!("{better:.0}% to win, not {played:.0}%. {keys}")))
    }
}
