//! Luck is fair, and a review finds what a choice gave up.

#[path = "../../agents/tests/common/mod.rs"]
mod common;

use common::*;
use rand::SeedableRng;
use rand_chacha::ChaCha8Rng;
use spider_gym_agents::{Bot, Choice};
use spider_gym_env::*;
use spider_gym_eval::{ChoiceKind, GamePhase, Judge, ReviewError, ReviewedChoice, Reviewer};

fn reviewer() -> Reviewer {
    Reviewer::by(named("neural:effort=0.01"))
}

/// A game just before the first move that turns a card with so many deals left, and that move.
fn before_a_turn(deals_left: usize) -> (Game, Move) {
    let mut game = dealt(1_000_003, Suits::Four);
    for next in play_out(&named("heuristic"), &mut game.clone()) {
        let before = game.clone();
        game.play(next).unwrap();
        if before.view().deals_left() == deals_left
            && game.view().unseen_count() + 1 == before.view().unseen_count()
        {
            return (before, next);
        }
    }
    panic!("no card turns with {deals_left} deals left")
}

#[test]
fn the_luck_of_a_turned_card_is_exactly_zero_on_average() {
    for deals_left in [4, 1, 0] {
        let (game, turn) = before_a_turn(deals_left);
        let rng = &mut ChaCha8Rng::seed_from_u64(0);
        let turns = |twin: &Game, card| {
            let mut twin = twin.clone();
            twin.play(turn).is_ok() && twin.view().unseen(card) < game.view().unseen(card)
        };
        let (mut mean, mut square, mut variance) = (0.0, 0.0, 0.0);
        for (card, odds) in game.view().odds() {
            let mut twins = std::iter::repeat_with(|| game.view().sample(rng)).take(10_000);
            let twin = twins.find(|twin| turns(twin, card)).unwrap();
            let luck = Judge::default().luck(&twin, &[turn]).unwrap();
            mean += odds * luck.total;
            square += odds * luck.total * luck.total;
            variance += odds * luck.variance;
        }
        assert!(mean.abs() < 1e-12 && square > 1e-7, "{deals_left}: {mean} {square}");
        assert!((variance - square).abs() < 1e-12);
    }
}

#[test]
fn what_a_deal_is_measured_against_owes_nothing_to_the_cards_that_came() {
    let (game, rng) = (dealt(1_000_000, Suits::Four), &mut ChaCha8Rng::seed_from_u64(0));
    let deal = |_| {
        let review = reviewer().review(&game.view().sample(rng), &[Move::Deal], false).unwrap();
        (review.starting_luck, review.choices[0].chance, review.choices[0].luck)
    };
    let deals: Vec<_> = (0..40).map(deal).collect();
    assert!(deals.iter().all(|deal| (deal.0, deal.1) == (deals[0].0, deals[0].1)));
    let [mean, square] =
        [1, 2].map(|power| deals.iter().map(|d| d.2.powi(power)).sum::<f64>() / 40.0);
    assert!(mean.abs() < 0.5 * square.sqrt(), "{mean} {square}");
}

#[test]
fn a_review_adds_up_and_sees_no_card_that_stayed_hidden() {
    let start = dealt(1_000_002, Suits::Four);
    let moves = play_out(&named("greedy"), &mut start.clone());
    let moves = &moves[..moves.iter().position(|&next| next == Move::Deal).unwrap()];
    let review = reviewer().review(&start, moves, false).unwrap();
    assert_eq!(review.luck, Judge::default().luck(&start, moves).unwrap());
    let later: f64 = review.choices.iter().map(|choice| choice.luck).sum();
    assert!((review.starting_luck + later - review.luck.total).abs() < 1e-12);
    assert!(review.starting_luck != 0.0 && later != 0.0 && review.error() > 0.0);
    assert_eq!(review.chances.len(), moves.len() + 1);

    let mut twin = start.position();
    twin.stock.reverse();
    let twin = Game::from_position(&twin, Dealing::Strict).unwrap();
    assert_eq!(reviewer().review(&twin, moves, false).unwrap(), review);
}

#[test]
fn a_player_has_no_error_by_its_own_plans() {
    let (start, bot) = (dealt(1_000_001, Suits::Two), named("heuristic"));
    let moves = play_out(&bot, &mut start.clone());
    let review = Reviewer::by(bot).review(&start, &moves, true).unwrap();
    assert_eq!(review.error(), 0.0);
    let has = |phase| review.choices.iter().any(|choice| choice.phase == phase);
    assert!(GamePhase::ALL.into_iter().all(has));
    assert!(review.choices.iter().any(|choice| choice.kind == ChoiceKind::Deal));
}

#[test]
fn plans_are_told_in_words() {
    let mut position = dealt(1_000_000, Suits::One).position();
    let columns =
        "KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S / AS / 5S KS QS JS TS 9S 8S 7S 6S / 4S 3S 2S AS";
    let cards = |text: &str| text.split_whitespace().map(|card| card.parse().unwrap()).collect();
    position.columns = columns.split('/').map(cards).chain(vec![Vec::new(); 6]).collect();
    (position.face_down, position.stock) = (vec![0, 0, 1, 0, 0, 0, 0, 0, 0, 0], Vec::new());
    let start = Game::from_position(&position, Dealing::Strict).unwrap();
    let told = |moves: &[Move]| {
        let review = Reviewer::by(Bot::new("quitter", |_| Scripted(Choice::Resign)));
        review.review(&start, moves, true).unwrap().choices[0].played_in_words()
    };
    assert_eq!(
        told(&[Move::shift(1, 0, 1), Move::shift(2, 4, 8)]),
        "completes a run of spades, empties column 2, joins 1 card in suit, \
         then turns a card in column 3, with 7 columns empty"
    );
    assert_eq!(told(&[Move::shift(3, 4, 1)]), "splits 1 pair in suit, then gives up");
    let there_and_back = [Move::shift(3, 4, 1), Move::shift(4, 3, 1)];
    assert_eq!(
        told(&there_and_back),
        "puts AS in an empty column, makes 1 more move, then gives up"
    );
}

struct Scripted(Choice);

impl spider_gym_agents::Agent for Scripted {
    fn choose(&mut self, _: &View) -> Choice {
        self.0.clone()
    }
}

#[test]
fn a_reviewing_agent_that_fails_is_an_error() {
    let bot = Bot::new("broken", |_| Scripted(Choice::Forfeit("no idea".into())));
    let failure = Reviewer::by(bot).review(&dealt(1, Suits::One), &[Move::Deal], false);
    assert!(matches!(failure, Err(ReviewError::Rival(_))), "{failure:?}");
}

#[test]
fn noise_varies_a_game_with_the_seed() {
    let opening = |name: &str, seed| {
        let mut game = dealt(1_000_000, Suits::Four);
        let mut agent = named(name).agent(game.view(), seed);
        while game.view().deals_left() > 3
            && let Choice::Play(next) = agent.choose(game.view())
        {
            game.play(next).unwrap();
        }
        game.view().fingerprint()
    };
    let noisy = [0, 0, 1].map(|seed| opening("neural:effort=0.01,noise=0.5", seed));
    assert!(noisy[0] == noisy[1] && noisy[0] != noisy[2]);
}

fn disputed(start: &Game, moves: &[Move], gave_up: bool) -> Vec<ReviewedChoice> {
    let review = Reviewer::default().review(start, moves, gave_up).unwrap();
    review.disputed().into_iter().cloned().collect()
}

#[test]
fn a_review_finds_the_move_that_threw_a_game_away() {
    let blunder = Move::shift(1, 0, 1);
    let choices = disputed(&a_run_to_hold_back(), &[blunder], true);
    let [choice] = &choices[..] else { panic!("{choices:?}") };
    assert_eq!((choice.at, &choice.played[..], choice.chance), (0, &[blunder][..], 0.0));
    assert!(0.7 < choice.interval()[0] && choice.interval()[0] < choice.cost());
    assert_eq!(choice.rival.last(), Some(&Move::Deal));
}

#[test]
fn a_review_blames_resigning_a_won_game_but_not_stopping_or_winning_it() {
    let start = tangled_suits();
    let costs = |moves: &[Move], gave_up| {
        let choices = disputed(&start, moves, gave_up);
        choices.iter().map(|choice| choice.cost()).sum::<f64>()
    };
    let win = play_out(&named("heuristic"), &mut start.clone());
    assert_eq!(
        [costs(&win[..3], true), costs(&win[..3], false), costs(&win, false)],
        [1.0, 0.0, 0.0]
    );
    let illegal = Reviewer::default().review(&start, &[Move::Deal], true);
    assert_eq!(illegal, Err(ReviewError::Illegal(IllegalMove::NoStock)));
}

#[test]
fn a_review_s_rival_goes_on_past_a_run_that_leaves_to_the_deal() {
    let start = laid_out(
        "KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S / AS / KS QS JS TS 9S / 8S / 7S / 6S / KS QS JS / 5S 4S 3S 2S AS",
        "TS 9S 8S 7S 6S 5S 4S 3S 2S AS",
    );
    // Dealing at once is illegal, so this fills the two empty columns, and leaves the run where it is.
    let careless = [Move::shift(7, 8, 1), Move::shift(7, 9, 1), Move::Deal];
    let choices = disputed(&start, &careless, false);
    let [choice] = &choices[..] else { panic!("{choices:?}") };
    let mut game = start.clone();
    careless[..choice.at]
        .iter()
        .chain(&choice.rival)
        .for_each(|&next| _ = game.play(next).unwrap());
    assert!(game.view().runs() > start.view().runs() && game.view().deals_left() == 0);
}

#[test]
fn a_review_sees_no_hidden_card() {
    let start = dealt(1_000_001, Suits::Four);
    let mut position = start.position();
    position.stock.reverse();
    let twin = Game::from_position(&position, Dealing::Strict).unwrap();
    let [ours, theirs] = [start, twin].map(|game| disputed(&game, &[Move::Deal], false));
    // Only the luck knows what was dealt.
    let judged = |own: &ReviewedChoice| (own.rival.clone(), own.chance, own.cost(), own.interval());
    assert_eq!((ours.len(), judged(&ours[0])), (1, judged(&theirs[0])));
}
