//! The chances that advice gives come true.

#[path = "../../agents/tests/common/mod.rs"]
mod common;

use common::*;
use spider_gym_env::{Move, Status, Suits};
use spider_gym_eval::{advise, chances_of};

/// The chance said and whether the game was won, at the start and after the third and the last deal.
fn said_and_won(name: &str, number: u64) -> [Option<(f64, f64)>; 3] {
    let (bot, mut game) = (named(name), dealt(number, Suits::Four));
    let (mut views, mut end) = (vec![*game.view()], game.clone());
    for played in play_out(&bot, &mut end) {
        game.play(played).unwrap();
        views.extend((played == Move::Deal).then(|| *game.view()));
    }
    let won = f64::from(end.view().status() == Status::Won);
    [0, 3, 5].map(|deals| {
        let advice = advise(&bot, views.get(deals)?, 0, 1).unwrap();
        Some((advice.first()?.chance, won))
    })
}

#[test]
fn a_bot_wins_as_often_as_it_says_where_it_is_hopeful_and_where_it_is_not() {
    for name in ["heuristic", "neural:effort=0.01"] {
        assert_eq!(chances_of(&named(name)), named(name).name());
        let games: Vec<_> =
            (1_200_000..1_200_400).map(|number| said_and_won(name, number)).collect();
        for stage in 0..3 {
            let mut pairs: Vec<_> = games.iter().filter_map(|game| game[stage]).collect();
            pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
            let (low, high) = pairs.split_at(pairs.len() / 2);
            for part in [low, high, &pairs] {
                let surplus: f64 = part.iter().map(|(said, won)| won - said).sum();
                let error = part.iter().map(|(said, _)| said * (1.0 - said)).sum::<f64>().sqrt();
                assert!(surplus.abs() < 3.0 * error, "{name}, {stage}: {surplus} ± {error}");
            }
        }
    }
}
