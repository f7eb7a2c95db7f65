//! The person's own games: their list, their statistics, and their way in.

use std::collections::HashMap;

use anyhow::Result;
use itertools::Itertools;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spider_gym_env::{Layout, Suits};
use spider_gym_eval::{Adjusted, Luck, Outcome, Record};

use super::reviews;
use crate::core::consultation::Log;
use crate::core::history::Imported;
use crate::core::statistics::{DealResult, results};
use crate::core::words::count;
use crate::core::{coach, words};
use crate::{Attempt, Controller};

/// The person is set beside the first bots on offer.
const RIVALS: usize = 2;

/// What takes seconds to find out about a finished game. The page keeps it, by the game's id.
#[derive(Serialize, Deserialize)]
pub struct Analysis {
    /// That of the game. An attempt whose loss is taken back ends again, later.
    played_at: Option<u64>,
    luck: f64,
    variance: f64,
    error: f64,
    /// Whether each bot won the same deal.
    bots: Vec<(String, bool)>,
}

pub type Analyses = HashMap<String, Analysis>;

impl Analysis {
    pub fn of(controller: &Controller, record: &Record) -> Result<Self> {
        let (review, rivals) = (coach::review(record)?, controller.rivals(record).take(RIVALS));
        let bots =
            rivals.filter_map(|bot| Some((bot.agent, bot.outcome? == Outcome::Won))).collect();
        let (luck, variance) = (review.luck.total, review.luck.variance);
        Ok(Self { played_at: record.played_at, luck, variance, error: review.error(), bots })
    }
}

fn analysis<'a>(known: &'a Analyses, game: &Attempt) -> Option<&'a Analysis> {
    let is_current =
        |own: &&Analysis| own.played_at.is_none() || own.played_at == game.record.played_at;
    known.get(game.id()).filter(is_current)
}

/// Every game, the last played first, statistics for each mode that has a result, and the next game
/// that those are waiting for.
pub fn overview(controller: &Controller, known: &Analyses) -> Result<Value> {
    let (attempts, logs) = (controller.saved_games()?, controller.history.logs()?);
    let results = results(&attempts);
    let mut counted = results.values().flatten().map(|result| result.counted);
    let to_analyse = counted.rfind(|game| analysis(known, game).is_none());
    let modes = results.iter().map(|(&mode, results)| statistics(mode, results, known));
    let mut games = attempts.iter().map(row).chain(logs.iter().map(advice_row)).rev().collect_vec();
    games.sort_by_key(|game| std::cmp::Reverse(game["played_at"].as_u64()));
    Ok(json!({
        "games": games,
        "modes": modes.collect::<Result<Value>>()?,
        "to_analyse": to_analyse.map(|game| reviews::for_page(game.record.clone())),
        "kept_in": controller.history.store.name(),
    }))
}

fn row(game: &Attempt) -> Value {
    let Attempt { record, details } = game;
    let finisher = game.finished_by().map(|bot| format!(", finished by {bot}"));
    json!({
        "id": game.id(),
        "title": words::full_title(record, details),
        "result": words::outcome(game.outcome()) + &finisher.unwrap_or_default(),
        "is_open": game.is_unfinished(),
        "moves": record.moves.len(),
        "helped": !record.is_honest(),
        "played_at": record.played_at,
        "seconds": record.seconds_played,
    })
}

fn advice_row(log: &Log) -> Value {
    let view = log.standing().map_or(log.view, |standing| standing.view);
    json!({
        "id": log.game_id,
        "title": format!("advice on a game from elsewhere, {}", count(view.suits().count(), "suit")),
        "result": Outcome::of(&view).map_or(format!("{} left", count(view.deals_left(), "deal")), words::outcome),
        "is_open": Outcome::of(&view).is_none(),
        "is_advice": true,
        "played_at": log.played_at,
    })
}

fn statistics(
    (suits, layout): (Suits, Layout),
    results: &[DealResult<'_>],
    known: &Analyses,
) -> Result<Value> {
    let streaks = || results.split(|result| !result.is_won()).map(<[_]>::len);
    let unaided = || results.iter().filter(|result| result.is_unaided);
    // Undos, hints and earlier games show hidden cards, and luck is fair only to those who saw none.
    // Nor is it fair on deals of a chosen difficulty.
    let mut adjustable = Vec::new();
    for game in unaided().map(|result| result.counted).filter(|game| !game.record.picked) {
        if let Some(analysis) = analysis(known, game) {
            let mut played = game.record.replay()?.played(&game.record);
            played.luck = Some(Luck::new(analysis.luck, analysis.variance));
            adjustable.push(played);
        }
    }
    let rates =
        (1..=adjustable.len()).filter_map(|games| Adjusted::of(&adjustable[..games])?.win_rate);
    let analyses = || results.iter().filter_map(|result| analysis(known, result.counted));
    let rivals = || analyses().flat_map(|analysis| &analysis.bots);
    let bots = rivals().map(|(agent, _)| agent).unique().map(|agent| {
        let own = || rivals().filter(|(name, _)| name == agent);
        json!({ "agent": agent, "wins": own().filter(|(_, won)| *won).count(), "games": own().count() })
    });
    let layout = (!layout.is_standard()).then(|| format!(" ({layout})"));
    Ok(json!({
        "title": count(suits.count(), "suit") + &layout.unwrap_or_default(),
        "games": results.len(),
        "wins": streaks().sum::<usize>(),
        "ever_won": results.iter().filter(|result| result.is_ever_won).count(),
        "streak": streaks().next_back(),
        "best_streak": streaks().max(),
        "unaided": { "games": unaided().count(), "wins": unaided().filter(|result| result.is_won()).count() },
        "waiting": results.len() - analyses().count(),
        "adjusted": Adjusted::of(&adjustable),
        "adjusted_rates": rates.collect::<Vec<_>>(),
        "errors": analyses().map(|analysis| analysis.error).collect::<Vec<_>>(),
        "bots": bots.collect::<Value>(),
    }))
}

/// Adds the games that a person played, and says what became of them.
pub fn import(controller: &Controller, name: &str, bytes: Vec<u8>) -> Result<Value> {
    let (games, warning) = reviews::read(name, bytes.clone())?;
    let records = games.into_iter().map(|(record, _)| record).collect();
    let Imported { added, updated, known, not_personal } =
        controller.history.import(&bytes, records)?;
    let mut text = format!("Added {}.", count(added, "game"));
    if updated > 0 {
        text += &format!(" Brought {} up to date.", count(updated, "game"));
    }
    for (games, cause) in [(known, "already here"), (not_personal, "not played by a person")] {
        if games > 0 {
            text += &format!(" Left out {}: {cause}.", count(games, "game"));
        }
    }
    Ok(json!({ "text": text, "warning": warning }))
}
