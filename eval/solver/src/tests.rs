//! The solver as a whole.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use spider_gym_env::{DealId, Dealing, Game, Move, Status, Suits};

use crate::clock::Clock;
use crate::moves::list_shifts;
use crate::positions::{endgame, game, small_game};
use crate::proof::prove;
use crate::solver::OVERHEAD;
use crate::sweep::{Ending, Sweep};
use crate::tree::after;
use crate::{Solver, Verdict};

const MIB: usize = 1 << 20;

fn untimed() -> Solver {
    Solver { time_limit: Duration::MAX, ..Solver::default() }
}

/// The solver neither wins it nor exhausts it in seconds.
fn hard_deal() -> Game {
    Game::new(DealId::Own(1_000_597), Suits::Four, Dealing::Strict)
}

/// Every position of the solver's win, checked by the rules.
fn win(start: &Game) -> Vec<Game> {
    let Verdict::Won(line) = untimed().solve(start) else { panic!("no win") };
    let mut games = vec![start.clone()];
    for chosen in line {
        games.push(after(games.last().unwrap(), chosen));
    }
    assert_eq!(games.last().unwrap().view().status(), Status::Won);
    games
}

fn peak_bytes(work: impl FnOnce()) -> usize {
    allocation_counter::measure(work).bytes_max as usize
}

#[test]
fn it_wins_from_the_start_the_middle_and_the_end_in_every_mode() {
    for suits in Suits::ALL {
        for dealing in [Dealing::Strict, Dealing::Relaxed] {
            let games = win(&Game::new(DealId::Own(1_000_000), suits, dealing));
            win(&Game::from_position(&games[games.len() / 2].position(), dealing).unwrap());
            assert_eq!(win(games.last().unwrap()).len(), 1);
        }
    }
}

#[test]
fn the_same_game_gets_the_same_win_on_any_number_of_threads() {
    let game = Game::new(DealId::Own(1_000_057), Suits::Four, Dealing::Strict);
    let alone = untimed().solve(&game);
    for threads in [1, 2, 5] {
        let solver = Solver { threads: threads.try_into().unwrap(), ..untimed() };
        assert_eq!(solver.solve(&game), alone);
        assert_eq!(solver.solve(&small_game(502, 1)), Verdict::Unwinnable);
    }
}

#[test]
fn a_game_whose_only_move_goes_back_and_forth_is_unwinnable() {
    let game = endgame(&[
        "QS QH | 5S 4S",
        "JS JH | 5H",
        "TS TH | KS",
        "8S 8H | KH",
        "6S 6H | AS",
        "3S 3H | AH",
        "2S | 7S",
        "2H | 7H",
        "4H | 9S",
        "9H",
    ]);
    assert_eq!(game.view().status(), Status::Playing);
    assert_eq!(untimed().solve(&game), Verdict::Unwinnable);
}

#[test]
fn a_game_may_be_unwinnable_with_a_deal_to_come() {
    assert_eq!(untimed().solve(&small_game(502, 1)), Verdict::Unwinnable);
}

#[test]
fn too_few_cards_to_deal_on_lose_only_a_strict_game() {
    let game = |dealing| game(Suits::One, dealing, &["KS QS JS"], "TS 9S 8S 7S 6S 5S 4S 3S 2S AS");
    assert_eq!(untimed().solve(&game(Dealing::Strict)), Verdict::Unwinnable);
    win(&game(Dealing::Relaxed));
}

#[test]
fn it_wins_a_game_that_needs_a_move_that_digging_skips() {
    // Two blocks must be cut up to fill ten columns, or the stock can never be dealt.
    let columns = ["KS QS JS TS 9S 8S 7S 6S", "KH QH JH TH 9H 8H 7H 6H"];
    let start = game(Suits::Two, Dealing::Strict, &columns, "5S 4S 3S 2S AS 5H 4H 3H 2H AH");
    let mut promising = Vec::new();
    list_shifts(start.view().tableau(), false, &mut promising);
    assert_eq!(promising, []);
    win(&start);
}

#[test]
fn a_search_that_is_cut_off_says_unknown() {
    let (hard, stopped) = (hard_deal(), untimed());
    stopped.stop.store(true, Ordering::Relaxed);
    assert_eq!(stopped.solve(&hard), Verdict::Unknown);
    assert_eq!(Solver { memory: 1000, ..untimed() }.solve(&hard), Verdict::Unknown);
    assert_eq!(Solver { time_limit: Duration::ZERO, ..untimed() }.solve(&hard), Verdict::Unknown);

    let stop = AtomicBool::new(false);
    let clock = Clock::start(Duration::ZERO, &stop);
    assert_eq!(prove(&small_game(502, 1), MIB, &clock), Verdict::Unknown);
}

#[test]
fn each_search_takes_no_more_memory_than_it_is_given() {
    let (game, stop) = (hard_deal(), AtomicBool::new(false));
    let clock = Clock::start(Duration::MAX, &stop);
    for width in [256, 2048] {
        let sweep = Sweep { width, round: 0 };
        let peak = peak_bytes(|| assert_eq!(sweep.run(&game, &clock), Ending::TooNarrow));
        assert!((sweep.bytes(&game)..=sweep.bytes(&game) + OVERHEAD).contains(&peak));
    }
    let peak = peak_bytes(|| assert_eq!(prove(&game, MIB, &clock), Verdict::Unknown));
    assert!((MIB / 2..=MIB + OVERHEAD).contains(&peak));
}

#[test]
fn widening_stops_at_the_memory_cap() {
    let solver = Solver { time_limit: Duration::from_millis(300), memory: MIB, ..untimed() };
    assert!(peak_bytes(|| drop(solver.solve(&hard_deal()))) <= MIB);
}

#[test]
fn hindsight_finds_the_move_that_lost_the_game() {
    let columns = ["KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S", "AS", "KS QS JS"];
    let start = game(Suits::One, Dealing::Strict, &columns, "TS 9S 8S 7S 6S 5S 4S 3S 2S AS");
    let moves = [(2, 3), (1, 4), (4, 0)].map(|(from, to)| Move::shift(from, to, 1));
    let found = |start: &Game, moves: &[Move]| {
        let hindsight = untimed().hindsight(start, moves).unwrap();
        (hindsight.last_win, hindsight.is_proved)
    };
    assert_eq!(found(&start, &moves), (Some(2), true));
    assert_eq!(found(&start, &moves[..1]), (Some(1), false));
    assert_eq!(found(&after(&start, Move::shift(1, 0, 1)), &[]), (None, true));
    assert!(untimed().hindsight(&start, &[Move::Deal]).is_err());

    let Verdict::Won(line) = untimed().solve(&start) else { panic!("no win") };
    let hurried = Solver { time_limit: Duration::ZERO, ..Solver::default() };
    assert_eq!(hurried.hindsight(&start, &line).unwrap().last_win, Some(line.len()));
}
