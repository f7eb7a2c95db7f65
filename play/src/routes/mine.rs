//! The person's own games: their list, their statistics, and their way in and out.

use std::collections::HashMap;
use std::ptr;

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use spider_gym_env::Suits;
use spider_gym_eval::{Adjusted, Luck, Outcome, Played, Record};

use super::reviews;
use crate::Controller;
use crate::core::deals::Start;
use crate::core::store::{is_unfinished, new_game_id};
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

pub fn analysis(controller: &Controller, record: &Record) -> Result<Value> {
    let review = coach::review(record)?.review.context("no review was made")?;
    let result = |name: &str| {
        let mut session = controller.watch(Start::of(record), Some(name)).ok()?;
        session.play_out().ok()?;
        Some((name.to_owned(), session.outcome() == Some(Outcome::Won)))
    };
    let bots = controller.bot_names().into_iter().take(RIVALS).filter_map(result).collect();
    Ok(json!(Analysis {
        luck: review.luck.total,
        variance: review.luck.variance,
        error: review.error(),
        bots
    }))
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
        let mut played = Played::new(&record, replay.end.view(), replay.outcome, None);
        played.luck = analysis.map(|known| Luck::new(known.luck, known.variance));
        games.push(Mine { record, played, analysis });
    }
    games.sort_by_key(|game| game.record.played_at);
    let modes: Vec<_> =
        Suits::ALL.into_iter().filter_map(|suits| statistics(&games, suits)).collect();
    let listed = games.into_iter().rev().map(|Mine { record, played, analysis }| {
        json!({
            "id": record.game_id,
            "title": format!("{}, {}", record.deal, words::count(record.suits.count(), "suit")),
            "outcome": played.outcome,
            "moves": played.moves,
            "runs": played.runs,
            "helped": !record.is_honest(),
            "played_at": record.played_at,
            "seconds": record.seconds_played,
            "to_analyse": (analysis.is_none() && !is_unfinished(&record)).then(|| reviews::for_page(record)),
        })
    });
    Ok(
        json!({ "games": listed.collect::<Value>(), "modes": modes, "kept_in": controller.store.name() }),
    )
}

fn statistics(games: &[Mine<'_>], suits: Suits) -> Option<Value> {
    let games: Vec<_> = games.iter().filter(|game| game.record.suits == suits).collect();
    let is_own_end = |Mine { record, played, .. }: &Mine<'_>| {
        !is_unfinished(record)
            && record.finisher(record.moves.len(), played.outcome) == record.agent
    };
    let on_deal_of = |game: &Mine<'_>| {
        let start = (game.record.deal.clone(), game.record.dealing);
        games
            .iter()
            .copied()
            .filter(move |other| (&other.record.deal, other.record.dealing) == (&start.0, start.1))
    };
    // A deal counts once, by the last game that the person ended on it.
    let counts = |game: &&Mine<'_>| {
        on_deal_of(game).rfind(|other| is_own_end(other)).is_some_and(|last| ptr::eq(last, *game))
    };
    let finished: Vec<_> = games.iter().copied().filter(counts).collect();
    let streaks = || finished.split(|game| !game.played.won()).map(<[_]>::len);
    let unaided = || {
        finished.iter().filter(|game| {
            game.record.is_honest()
                && on_deal_of(game).next().is_some_and(|first| ptr::eq(first, **game))
        })
    };
    // Undos, hints and earlier games show hidden cards, and luck is fair only to those who saw none.
    // Nor is it fair on deals of a chosen difficulty.
    let adjustable = unaided().filter(|game| game.analysis.is_some() && !game.played.picked);
    let adjustable: Vec<_> = adjustable.map(|game| game.played.clone()).collect();
    let analyses = || finished.iter().filter_map(|game| game.analysis);
    let mut bots: Vec<(&str, usize, usize)> = Vec::new();
    for (name, won) in analyses().flat_map(|analysis| &analysis.bots) {
        match bots.iter_mut().find(|(known, ..)| known == name) {
            Some((_, wins, games)) => (*wins, *games) = (*wins + usize::from(*won), *games + 1),
            None => bots.push((name, usize::from(*won), 1)),
        }
    }
    let rates =
        (1..=adjustable.len()).filter_map(|games| Adjusted::of(&adjustable[..games])?.win_rate);
    (!finished.is_empty()).then(|| {
        json!({
            "suits": suits,
            "games": finished.len(),
            "wins": streaks().sum::<usize>(),
            "streak": streaks().next_back(),
            "best_streak": streaks().max(),
            "unaided": { "games": unaided().count(), "wins": unaided().filter(|game| game.played.won()).count() },
            "adjusted": Adjusted::of(&adjustable),
            "adjusted_rates": rates.collect::<Vec<_>>(),
            "errors": analyses().map(|analysis| analysis.error).collect::<Vec<_>>(),
            "bots": bots.iter().map(|(agent, wins, games)| json!({ "agent": agent, "wins": wins, "games": games })).collect::<Value>(),
        })
    })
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
            (Start::of(own), &own.moves, own.result, own.played_at)
                == (Start::of(&record), &record.moves, record.result, record.played_at)
        };
        if record.game_id.is_none() {
            others += 1;
        } else if known.iter().any(is_same) {
            repeated += 1;
        } else {
            known.push(controller.store.save(record, None, new_game_id())?.record);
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
