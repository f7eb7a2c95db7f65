//! The rules, case by case and against a plain restatement.

mod common;

use common::*;
use proptest::prelude::*;
use rand::seq::IteratorRandom;
use spider_gym_env::Suit::{Hearts, Spades};
use spider_gym_env::*;

/// The position after a move, or `None` if it is illegal, with none of the engine's shortcuts.
fn plainly(position: &Position, dealing: Dealing, chosen: Move) -> Option<Position> {
    let mut next = position.clone();
    let block = |position: &Position, index: usize| {
        let face_up = &position.columns[index][position.face_down[index]..];
        let joined = |a: &Card, b: &Card| a.suit() == b.suit() && a.rank() == b.rank() + 1;
        face_up.chunk_by(joined).next_back().map_or(0, <[Card]>::len)
    };
    let must_fill = dealing == Dealing::Strict && !next.stock.is_empty();
    if must_fill && next.columns.concat().len() < 10 {
        return None;
    }
    if let Move::Shift { from, to, count } = chosen {
        let [from, to, count] = [from, to, count].map(usize::from);
        (from != to && (1..=block(position, from)).contains(&count)).then_some(())?;
        let moved = next.columns[from].split_off(position.columns[from].len() - count);
        next.columns[to].last().is_none_or(|top| top.rank() == moved[0].rank() + 1).then_some(())?;
        next.columns[to].extend(moved);
    } else {
        if next.stock.is_empty() || must_fill && next.columns.contains(&vec![]) {
            return None;
        }
        next.columns.iter_mut().zip(next.stock.drain(..10)).for_each(|(to, card)| to.push(card));
    }
    for index in 0..COLUMNS {
        let length = next.columns[index].len() - if block(&next, index) == 13 { 13 } else { 0 };
        next.columns[index].truncate(length);
        next.face_down[index] = next.face_down[index].min(length.saturating_sub(1));
    }
    Some(next)
}

fn assert_plain(game: &Game) {
    let shifts = (0..1400).map(|n| Move::shift(n % 10, n / 10 % 10, n / 100));
    let (position, legal) = (game.position(), game.view().legal_moves().collect::<Vec<_>>());
    for candidate in shifts.chain([Move::Deal]) {
        let mut after = game.clone();
        let played = after.play(candidate).ok().map(|_| after.position());
        assert_eq!(played, plainly(&position, game.view().dealing(), candidate), "{candidate}");
        assert_eq!(played.is_some(), legal.contains(&candidate));
    }
    assert_eq!(game.view().status() == Status::Playing, !legal.is_empty());
    assert_columns(game.view().tableau(), &position);
}

fn assert_columns(tableau: &Tableau, position: &Position) {
    for (index, column) in tableau.columns().enumerate() {
        let face_up = &position.columns[index][position.face_down[index]..];
        let blocks = face_up.chunk_by(|under, card| card.joins(*under)).rev();
        let sequence = face_up.chunk_by(|under, card| card.goes_on(*under)).next_back();
        assert!(column.blocks().eq(blocks));
        assert_eq!(column.sequence(), sequence.unwrap_or_default());
        assert_eq!(
            (column.top(), column.is_empty()),
            (face_up.last().copied(), face_up.is_empty())
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn the_engine_agrees_with_the_plain_rules(seed: u64) {
        lively_game(seed).iter().step_by(7).for_each(assert_plain);
    }

    #[test]
    fn every_position_of_a_game_reads_back(seed: u64) {
        for game in lively_game(seed) {
            let read = Game::from_position(&game.position(), game.view().dealing()).unwrap();
            prop_assert_eq!(read.view().tableau(), game.view().tableau());
            let saved: Game = serde_json::from_str(&serde_json::to_string(&game).unwrap()).unwrap();
            prop_assert_eq!((saved.view(), saved.position()), (game.view(), game.position()));
        }
    }

    #[test]
    fn undo_restores_everything(seed: u64) {
        for before in lively_game(seed) {
            for candidate in before.view().legal_moves() {
                let mut game = before.clone();
                let undo = game.play(candidate).unwrap();
                game.undo(undo);
                prop_assert_eq!((game.view(), game.position()), (before.view(), before.position()));
            }
        }
    }

    #[test]
    fn a_sample_has_the_same_view_and_a_whole_deck(seed: u64) {
        for game in lively_game(seed) {
            let sample = game.view().sample(&mut rng(seed));
            prop_assert_eq!(sample.view(), game.view());
            prop_assert!(Game::from_position(&sample.position(), Dealing::Strict).is_ok());
        }
    }

    #[test]
    fn no_text_panics_a_parser(text in "(pysol:)?[0-9>: ]{0,24}|\\PC{0,6}") {
        let view = *Game::new(DealId::Own(1), Suits::One, Dealing::Strict).view();
        if let Ok(read) = view.parse_move(&text) {
            prop_assert_eq!(view.parse_move(&read.to_string()), Ok(read));
        }
        if let Ok(deal) = text.parse::<DealId>() {
            prop_assert_eq!(deal.to_string().parse(), Ok(deal));
        }
        if let Ok(card) = text.parse::<Card>() {
            prop_assert_eq!(card.to_string().parse(), Ok(card));
        }
    }
}

#[test]
fn moves_across_the_longest_column_follow_the_rules() {
    let mut position = longest_column().position();
    assert_eq!(position.columns[0].len(), 83);
    for _ in 0..4 {
        assert_plain(&Game::from_position(&position, Dealing::Strict).unwrap());
        position.columns.rotate_right(3);
        position.face_down.rotate_right(3);
    }
}

#[test]
fn move_trees_keep_their_sizes() {
    fn leaves(game: &mut Game, depth: u32) -> u64 {
        let moves: Vec<_> = game.view().legal_moves().collect();
        let below = |chosen| {
            let undo = game.play(chosen).unwrap();
            let count = if depth == 1 { 1 } else { leaves(game, depth - 1) };
            game.undo(undo);
            count
        };
        moves.into_iter().map(below).sum()
    }
    let size = |suits| leaves(&mut Game::new(DealId::PySol(1), suits, Dealing::Strict), 5);
    assert_eq!(Suits::ALL.map(size), [28664, 17976, 17201]);
}

#[test]
fn an_illegal_move_names_its_rule() {
    let rest = descending(13, 4, Hearts);
    let game =
        game(Suits::Two, &[&(descending(13, 3, Spades) + "2H"), "2S AS", &rest, "3H", "AH"], "");
    let refusal = |text| game.view().parse_move(text).unwrap_err();
    let [card, onto] = cards("2H 4H")[..] else { unreachable!() };
    assert_eq!(refusal("1>3"), IllegalMove::WrongRank { card, onto });
    assert_eq!(refusal("1>3:2"), IllegalMove::NotABlock { column: 1, block: 1 });
    assert_eq!(refusal("1>2"), IllegalMove::OntoAce);
    assert_eq!(refusal("1>1"), IllegalMove::SameColumn);
    assert_eq!(refusal("6>1"), IllegalMove::NothingToMove(6));
    assert_eq!(refusal("1>6:0"), IllegalMove::NoCards);
    assert_eq!(refusal("1>6:257"), IllegalMove::NotABlock { column: 1, block: 1 });
    assert_eq!(refusal("1>11"), IllegalMove::NoSuchColumn(11));
    assert_eq!(game.view().check(Move::shift(0, 10, 1)), Err(IllegalMove::NoSuchColumn(11)));
    assert_eq!(refusal("deal"), IllegalMove::NoStock);
    assert_eq!(refusal("1-2"), IllegalMove::Unreadable);
}

#[test]
fn a_missing_count_is_the_one_that_fits_or_the_whole_block() {
    let blocks = [
        descending(13, 8, Spades),
        descending(7, 1, Spades),
        descending(13, 5, Spades),
        descending(4, 1, Spades),
    ];
    let game = game(Suits::One, &blocks.each_ref().map(String::as_str), "");
    assert_eq!(game.view().parse_move(" 2 > 3 "), Ok(Move::shift(1, 2, 4)));
    assert_eq!(game.view().parse_move("2>10"), Ok(Move::shift(1, 9, 7)));
}

#[test]
fn only_relaxed_dealing_fills_an_empty_column() {
    let start = position(
        Suits::One,
        &[&descending(13, 2, Spades), "AS", "KS QS JS"],
        &descending(10, 1, Spades),
    );
    let deal = |dealing| Game::from_position(&start, dealing).unwrap().play(Move::Deal).err();
    assert_eq!(deal(Dealing::Strict), Some(IllegalMove::EmptyColumn(4)));
    assert_eq!(deal(Dealing::Relaxed), None);

    for (dealing, status) in
        [(Dealing::Strict, Status::Lost(Loss::TooFewCards)), (Dealing::Relaxed, Status::Playing)]
    {
        let mut game = Game::from_position(&start, dealing).unwrap();
        play(&mut game, "2>1");
        assert_eq!(game.view().status(), status);
    }
}

#[test]
fn a_deal_can_complete_two_runs_and_turn_the_cards_under_them() {
    let nearly = |under| format!("{under} | {}", descending(13, 2, Spades));
    let (first, second) = (nearly("KS"), nearly("QS"));
    let columns =
        [&first, &second, "JS", "TS", "9S", "8S", "7S", "6S", "KS QS JS TS 9S", "5S 4S 3S 2S AS"];
    let mut game = game(Suits::One, &columns, "AS AS 8S 7S 6S 5S 4S 3S 2S AS");
    play(&mut game, "deal");
    assert_eq!((game.view().runs(), game.view().moves()), (6, 1));
    assert_eq!(game.view().tableau().column(0).face_up(), cards("KS"));
    assert_eq!(game.view().tableau().column(1).face_up(), cards("QS"));
}

#[test]
fn the_eighth_run_wins_and_ends_the_game() {
    let mut game = game(Suits::One, &[&descending(13, 2, Spades), "AS"], "");
    play(&mut game, "2>1");
    assert_eq!((game.view().status(), game.view().runs_of(Spades)), (Status::Won, 8));
    assert_eq!(
        (game.view().score(0), game.view().score(3), game.view().score(700)),
        (1299, 1293, 0)
    );
    assert_eq!(game.play(Move::Deal).err(), Some(IllegalMove::GameOver));
}

#[test]
fn an_impossible_position_is_refused_with_its_cause() {
    let refusal = |change: fn(&mut Position)| {
        let mut position = Position::dealt(DealId::PySol(1), Suits::Four);
        change(&mut position);
        Game::from_position(&position, Dealing::Strict).unwrap_err().to_string()
    };
    assert!(refusal(|p| p.columns.truncate(9)).contains("`columns` must have 10"));
    assert!(refusal(|p| p.stock.truncate(49)).contains("not 49 cards"));
    assert!(refusal(|p| p.stock.truncate(40)).contains("full deck less whole runs"));
    assert!(refusal(|p| p.stock[..3].fill(cards("KS")[0])).contains("of KS"));
    assert!(refusal(|p| p.stock[..3].fill(cards("KS")[0])).contains("the deck has only 2"));
    assert!(refusal(|p| p.suits = Suits::Two).contains("more suits"));
    assert!(refusal(|p| p.face_down[0] = 6).contains("at most 5"));
    assert!(refusal(|p| p.face_down[1] = 5).contains("column 2 must end in a face-up"));
    let run = position(Suits::One, &[&descending(13, 1, Spades)], "");
    let refusal = Game::from_position(&run, Dealing::Strict).unwrap_err().to_string();
    assert!(refusal.contains("column 1 holds a complete run"));
}

#[test]
fn modes_line_up_in_a_table() {
    assert_eq!(format!("{:>3}{:>8}", Suits::Two, Dealing::Strict), "  2  strict");
}

#[test]
fn cards_are_read_as_people_write_them() {
    assert_eq!(cards("th 10H 10♥ T♥\u{fe0f}"), [Card::new(10, Hearts).unwrap(); 4]);
    for text in ["", "H", "1H", "TX", "11S", "♠♠"] {
        assert!(text.parse::<Card>().is_err(), "{text}");
    }
}

#[test]
fn samples_follow_the_odds() {
    let view = *Game::new(DealId::Own(3), Suits::Two, Dealing::Strict).view();
    let mut rng = rng(0);
    let dealt: Vec<_> = (0..20_000).map(|_| view.sample(&mut rng).position().stock[0]).collect();
    assert!((view.odds().map(|(_, chance)| chance).sum::<f64>() - 1.0).abs() < 1e-9);
    for (card, chance) in view.odds() {
        let share = dealt.iter().filter(|&&other| other == card).count() as f64 / 20_000.0;
        assert!((share - chance).abs() < 0.006, "{card}: {share} against {chance}");
    }
}

#[test]
fn a_determinization_follows_the_odds_and_turns_the_same_card_in_any_column() {
    let start = game(Suits::One, &["KS QS | 5S", "JS TS 9S | 4S", "8S 7S 6S 3S | 2S", "AS"], "");
    let (mut rng, mut turned) = (rng(0), Vec::new());
    for _ in 0..9000 {
        let world = start.view().determinize(&mut rng);
        let [first, second] = [0, 1].map(|from| {
            let mut world = world.clone();
            world.play(Move::shift(from, 9, 1)).unwrap();
            world.view().tableau().column(from).top().unwrap()
        });
        assert_eq!(first, second);
        turned.push(first);
    }
    for (card, _) in start.view().odds() {
        let count = turned.iter().filter(|&&other| other == card).count();
        assert!((880..1120).contains(&count), "{card}: {count}");
    }
}

#[test]
fn determinizations_are_each_fair_and_together_even() {
    let start = game(Suits::One, &["KS QS | 5S", "JS TS 9S | 4S", "8S 7S 6S 3S | 2S", "AS"], "");
    let turned = |mut world: Determinization| {
        world.play(Move::shift(0, 9, 1)).unwrap();
        world.view().tableau().column(0).top().unwrap()
    };
    let mut rng = rng(0);
    let firsts: Vec<_> = (0..9000)
        .map(|_| turned(start.view().determinizations(&mut rng).next().unwrap()))
        .collect();
    let series: Vec<_> = start.view().determinizations(&mut rng).take(900).map(turned).collect();
    for (card, _) in start.view().odds() {
        let [first, within] =
            [&firsts, &series].map(|cards| cards.iter().filter(|&&other| other == card).count());
        assert!((880..1120).contains(&first) && (97..=103).contains(&within), "{card}");
    }
}

#[test]
fn determinizations_spread_the_third_card_to_turn_evenly() {
    let start = game(Suits::One, &["KS QS JS TS 9S | 5S", "8S 7S 6S 4S 3S | 2S", "AS"], "");
    let mut counts = [0; 14];
    for mut world in start.view().determinizations(&mut rng(0)).take(10_000) {
        (7..10).for_each(|to| world.play(Move::shift(0, to, 1)).unwrap());
        counts[usize::from(world.view().tableau().column(0).top().unwrap().rank())] += 1;
    }
    // Independent samples would stray by 30 on average.
    assert!(
        counts.iter().all(|&count: &i32| count == 0 || (count - 1000).abs() < 20),
        "{counts:?}"
    );
}

#[test]
fn determinizations_spread_the_next_deal_evenly() {
    let start = Game::new(DealId::Own(3), Suits::One, Dealing::Strict);
    let mut kings = [0; 10];
    for mut world in start.view().determinizations(&mut rng(0)).take(2000) {
        world.play(Move::Deal).unwrap();
        for (count, column) in kings.iter_mut().zip(world.view().tableau().columns()) {
            *count += i32::from(column.top().unwrap().rank() == 13);
        }
        (0..4).for_each(|_| world.play(Move::Deal).unwrap());
        assert_eq!(
            world.view().odds().map(|(card, _)| world.view().unseen(card)).sum::<usize>(),
            44
        );
    }
    let (_, chance) = start.view().odds().find(|(card, _)| card.rank() == 13).unwrap();
    assert!(
        kings.iter().all(|&count| (f64::from(count) - 2000.0 * chance).abs() < 12.0),
        "{kings:?}"
    );
}

#[test]
fn a_determinization_deals_each_unseen_card_once() {
    let mut world =
        Game::new(DealId::Own(3), Suits::Four, Dealing::Relaxed).view().determinize(&mut rng(0));
    let mut rng = rng(1);
    while let Some(chosen) =
        world.view().legal_moves().choose(&mut rng).filter(|_| world.view().moves() < 500)
    {
        world.play(chosen).unwrap();
        assert!(
            Game::from_position(&world.view().sample(&mut rng).position(), Dealing::Relaxed)
                .is_ok()
        );
    }
    assert_eq!((world.view().deals_left(), world.play(Move::Deal).is_err()), (0, true));
}

#[test]
fn only_the_view_s_fingerprint_minds_the_order_of_columns() {
    let [high, low] = [descending(13, 2, Spades), descending(1, 1, Spades)];
    let [one, other] =
        [[&high[..], &low], [&low, &high]].map(|columns| *game(Suits::One, &columns, "").view());
    assert_eq!(one.tableau().fingerprint(), other.tableau().fingerprint());
    assert_ne!(one.fingerprint(), other.fingerprint());
    let dealt = Game::new(DealId::Own(1), Suits::One, Dealing::Strict);
    assert_ne!(one.tableau().fingerprint(), dealt.view().tableau().fingerprint());
}
