//! A game's review on the screen, from which each costly choice can be seen and tried again.

use anyhow::{Context, Result};
use spider_gym_eval::words::notation;
use spider_gym_eval::{GameReview, Played, Record};

use crate::Session;
use crate::core::{coach, words};

const CHOICES: usize = 4;
const WIDTH: usize = 76;

pub struct Reviewed {
    record: Record,
    played: Played,
    /// The reviewed game, while one of its better plans is on the table.
    pub set_aside: Option<Session>,
}

impl Reviewed {
    pub fn of(record: Record) -> Result<Self> {
        Ok(Self { played: coach::review(&record)?, record, set_aside: None })
    }

    fn review(&self) -> Option<GameReview<'_>> {
        GameReview::new(1, &self.record, &self.played)
    }

    pub fn lines(&self) -> Vec<String> {
        let (Some(shown), Some(review)) = (self.review(), &self.played.review) else {
            return Vec::new();
        };
        let (luck, error) = (100.0 * review.luck.total, 100.0 * review.error());
        let mut lines = vec![format!(
            "Luck gave {luck:+.0} points of winning chance, and the choices gave up {error:.0}."
        )];
        lines.extend(shown.chart().to_string().lines().map(str::to_owned));
        for (key, choice) in (1..).zip(review.costliest().into_iter().take(CHOICES)) {
            lines.push(format!(
                "{key}  Move {} gave up {:.1} points.",
                choice.at + 1,
                100.0 * choice.error()
            ));
            let better = words::with_symbols(&format!("   Better: {}.", choice.rival_in_words()));
            lines.push(better.chars().take(WIDTH).collect());
        }
        lines.push("A number shows the better plan on the table. Any other key closes.".to_owned());
        lines
    }

    /// The game just before one of the listed choices, with the better plan to come, and words for it.
    pub fn better_plan(&self, place: usize) -> Result<(Session, String)> {
        let choices =
            self.played.review.as_ref().map(|review| review.costliest()).unwrap_or_default();
        let choice =
            choices.get(place).filter(|_| place < CHOICES).context("there is no such choice")?;
        let instead = notation(&choice.rival);
        let (better, played) = (100.0 * choice.rival_chance, 100.0 * choice.chance);
        let words = format!(
            "{better:.0}% to win, not {played:.0}%. Space plays it, p retries, v goes back."
        );
        Ok((coach::variation(self.record.clone(), choice.at, instead)?, words))
    }
}
