//! The person's own games: their list, their statistics, and their way in and out.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spider_gym_env::Suits;
use spider_gym_eval::{Adjusted, Luck, Outcome, Played, Record};

use super::reviews;
use crate::Controller;
use crate::core::deals::start_alike;
use crate::core::store::is_unfinished;
use crate::core::{coach, words};

/// The person is set beside the first bots on offer.
const RIVALS: usize = 2;

/// What takes seconds to find out about a finished game. The page keeps it, by the game's id.
#[derive(Serialize, Deserialize)]
pub struct Analysis {
    luck: f64,
    variance: f64,
    error: f64,
    /// Whether each bot won the same deal.
    bots: Vec<(String, bool)>,
}

impl Analysis {
    pub fn of(controller: &Controller, record: &Record) -> Result<Self> {
        let (review, rivals) = (coach::review(record)?, controller.rivals(record).take(RIVALS));
        let bots =
            rivals.filter_map(|bot| Some((bot.agent, bot.outcome? == Outcome::Won))).collect();
        let (luck, variance) = (review.luck.total, review.luck.variance);
        Ok(Self { luck, variance, error: review.error(), bots })
    }
}

struct Mine<'a> {
    record: Record,
    played: Played,
    analysis: Option<&'a Analysis>,
}

/// Every game, the last played first, and statistics for each mode that has a finished one.
pub fn overview(controller: &Controller, known: &HashMap<String, Analysis>) -> Result<Value> {
    let mut games = Vec::new();
    for record in controller.saved_games()? {
        let (replay, analysis) =
            (record.replay()?, record.game_id.as_ref().and_then(|id| known.get(id)));
        let mut played = replay.played(&record);
        played.luck = analysis.map(|known| Luck::new(known.luck, known.variance));
        games.push(Mine { record, played, analysis });
    }
    games.sort_by_key(|game| game.record.played_at);
    let modes: Vec<_> =
        Suits::ALL.into_iter().filter_map(|suits| statistics(&games, suits)).collect();
    let listed = games.into_iter().rev().map(|Mine { record, played, analysis }| {
        json!({
            "id": record.game_id,
            "title": words::title(&record),
            "outcome": played.outcome,
            "moves": played.moves,
            "helped": !record.is_honest(),
            "played_at": record.played_at,
            "seconds": record.seconds_played,
            "to_analyse": (analysis.is_none() && !is_unfinished(&record)).then(|| reviews::for_page(record)),
        })
    });
    let (games, place) = (listed.collect::<Value>(), controller.store.name());
    Ok(json!({ "games": games, "modes": modes, "kept_in": place }))
}

fn statistics(games: &[Mine<'_>], suits: Suits) -> Option<Value> {
    let (mut finished, mut unaided) = (Vec::<&Mine<'_>>::new(), Vec::<&Mine<'_>>::new());
    for (at, game @ Mine { record, played, .. }) in games.iter().enumerate() {
        let is_own_end = record.finisher(record.moves.len(), played.outcome) == record.agent;
        if record.suits == suits && !is_unfinished(record) && is_own_end {
            // A deal counts once, by the last game that the person ended on it.
            let is_other_deal = |other: &Mine<'_>| !start_alike(&other.record, record);
            finished.retain(|other| is_other_deal(other));
            unaided.retain(|other| is_other_deal(other));
            finished.push(game);
            unaided.extend(
                (record.is_honest() && games[..at].iter().all(is_other_deal)).then_some(game),
            );
        }
    }
    let streaks = || finished.split(|game| !game.played.won()).map(<[_]>::len);
    // Undos, hints and earlier games show hidden cards, and luck is fair only to those who saw none.
    // Nor is it fair on deals of a chosen difficulty.
    let adjustable = unaided.iter().filter(|game| game.analysis.is_some() && !game.played.picked);
    let adjustable: Vec<_> = adjustable.map(|game| game.played.clone()).collect();
    let rates =
        (1..=adjustable.len()).filter_map(|games| Adjusted::of(&adjustable[..games])?.win_rate);
    let analyses = || finished.iter().filter_map(|game| game.analysis);
    let results = || analyses().flat_map(|analysis| &analysis.bots);
    let bots = results().map(|(agent, _)| agent).unique().map(|agent| {
        let own = || results().filter(|(name, _)| name == agent);
        json!({ "agent": agent, "wins": own().filter(|(_, won)| *won).count(), "games": own().count() })
    });
    (!finished.is_empty()).then_some(json!({
        "suits": suits,
        "games": finished.len(),
        "wins": streaks().sum::<usize>(),
        "streak": streaks().next_back(),
        "best_streak": streaks().max(),
        "unaided": { "games": unaided.len(), "wins": unaided.iter().filter(|game| game.played.won()).count() },
        "adjusted": Adjusted::of(&adjustable),
        "adjusted_rates": rates.collect::<Vec<_>>(),
        "errors": analyses().map(|analysis| analysis.error).collect::<Vec<_>>(),
        "bots": bots.collect::<Value>(),
    }))
}

/// The text of a record file.
pub fn export(controller: &Controller) -> Result<Value> {
    let line = |record| Ok(serde_json::to_string(record)? + "\n");
    Ok(controller.saved_games()?.iter().map(line).collect::<Result<String>>()?.into())
}

/// Adds the games that a person played, unless they are there already.
pub fn import(controller: &Controller, name: &str, bytes: Vec<u8>) -> Result<Value> {
    let ((games, warning), mut known) = (reviews::read(name, bytes)?, controller.saved_games()?);
    let (mut added, mut repeated, mut others) = (0, 0, 0);
    for (mut record, replay) in games {
        record.agent.clone_from(&controller.name);
        record.result = Some(replay.outcome);
        let is_same = |own: &Record| {
            start_alike(own, &record)
                && (&own.moves, own.result, own.played_at)
                    == (&record.moves, record.result, record.played_at)
        };
        if record.game_id.is_none() {
            others += 1;
        } else if known.iter().any(is_same) {
            repeated += 1;
        } else {
            controller.store.save(&mut record, None)?;
            known.push(record);
            added += 1;
        }
    }
    let mut text = format!("Added {}.", words::count(added, "game"));
    for (count, cause) in [(repeated, "already here"), (others, "not played by a person")] {
        if count > 0 {
            text += &format!(" Left out {}: {cause}.", words::count(count, "game"));
        }
    }
    Ok(json!({ "text": text, "warning": warning }))
}
