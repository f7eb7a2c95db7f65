//! The session that both front ends drive.

use proptest::prelude::*;
use spider_gym_agents::Registry;
use spider_gym_env::{DealId, Dealing, Status, Suits};
use spider_gym_eval::{Deal, Record, RecordReader, RecordWriter};

use crate::core::attempt::{Began, Origin};
use crate::core::command::Command;
use crate::core::player::Player;
use crate::core::selection::Selection;
use crate::core::words;
use crate::{Controller, Saves, Session};

fn new_game(number: u64, suits: Suits) -> Session {
    let start = Record::new(Deal::Id(DealId::Own(number)), suits, Dealing::Strict, "me");
    Session::begin(start, Origin::Number, Began::Fresh).unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    /// Hints play these games, so they pass through deals, turned cards and finished runs.
    #[test]
    fn undo_and_redo_restore_each_position_exactly(number: u64) {
        let bot = Registry::standard().bot("heuristic:effort=0.2").unwrap();
        let mut session = new_game(number, Suits::ALL[(number % 2) as usize]);
        let state = |session: &Session| (*session.view(), session.game.position());
        let mut states = vec![state(&session)];
        while session.view().status() == Status::Playing {
            session.ask_for_hint(Player::new(&bot, 0)).unwrap();
            let Some(advice) = session.hint else { break };
            session.play(advice).unwrap();
            states.push(state(&session));
            prop_assert!(states.len() < 2000, "following the hints goes round in circles");
        }
        prop_assert_eq!(session.view().deals_left(), 0);

        let moves = states.len() - 1;
        let is_won = session.details.is_final;
        for cursor in (0..moves).rev() {
            session.seek(cursor);
            prop_assert_eq!(&state(&session), &states[cursor]);
        }
        prop_assert_eq!((session.undos() as usize, session.line.len()), (moves, if is_won { moves } else { 0 }));
        for expected in &states[1..] {
            session.forward().unwrap();
            prop_assert_eq!(&state(&session), expected);
        }
        prop_assert_eq!(session.record().replay().unwrap().score, session.score());
    }
}

#[test]
fn a_new_move_after_an_undo_replaces_the_rest_of_the_line() {
    let mut session = new_game(1, Suits::One);
    let [first, second] = [0, 1].map(|at| session.view().legal_moves().nth(at).unwrap());
    session.play(first).unwrap();
    session.seek(0);
    session.play(second).unwrap();
    assert_eq!((&session.line[..], session.can_go_forward()), (&[second][..], false));
}

#[test]
fn saving_loses_none_of_the_games_that_an_evaluation_adds_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.jsonl");
    let (saves, mut session) = (controller(&folder).history, new_game(1, Suits::One));
    let mut writer = RecordWriter::append(&path).unwrap();
    let bots_game = Record::new(Deal::Id(DealId::Own(2)), Suits::One, Dealing::Strict, "bot");
    session.save(&saves).unwrap();
    std::thread::scope(|scope| {
        scope.spawn(|| (0..500).for_each(|_| writer.write(&bots_game).unwrap()));
        (0..20).for_each(|_| session.save(&saves).unwrap());
    });

    let mut reader = RecordReader::open(&path).unwrap();
    assert_eq!(std::iter::from_fn(|| reader.read().unwrap()).count(), 501);
}

#[cfg(unix)]
#[test]
fn a_move_is_saved_in_place_wherever_the_game_s_line_is() {
    use std::os::unix::fs::MetadataExt;

    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.jsonl");
    let saves = controller(&folder).history;
    let mut sessions = [new_game(1, Suits::One), new_game(2, Suits::One)];
    sessions.iter_mut().for_each(|session| session.save(&saves).unwrap());
    let mut rewrites = 0;
    for step in 0..120 {
        // While it is open, no new file can take its number.
        let (before, session) = (std::fs::File::open(&path).unwrap(), &mut sessions[step % 2]);
        let next = session.view().legal_moves().next();
        match next.filter(|_| step % 7 > 0) {
            Some(next) => session.play(next).unwrap(),
            None => session.seek(session.cursor.saturating_sub(2)),
        }
        session.save(&saves).unwrap();
        rewrites += usize::from(before.metadata().unwrap().ino() != path.metadata().unwrap().ino());
        let mut reader = RecordReader::open(&path).unwrap();
        let read: Vec<_> = std::iter::from_fn(|| Some(reader.read().unwrap()?.0)).collect();
        assert_eq!(read, sessions.each_ref().map(Session::record));
    }
    assert!(rewrites <= 3, "{rewrites}");
}

fn controller(folder: &tempfile::TempDir) -> Controller {
    let saves = Saves::new(folder.path().join("games.jsonl"), false);
    Controller::new(&Registry::standard(), &[], "me", 0, saves).unwrap()
}

#[test]
fn undoing_a_resignation_takes_back_no_move() {
    let folder = tempfile::tempdir().unwrap();
    let (controller, mut session) = (controller(&folder), new_game(1, Suits::One));
    for (command, cursor) in [
        (Command::Resign, 0),
        (Command::Back, 0),
        (Command::deal(), 1),
        (Command::Resign, 1),
        (Command::Back, 1),
    ] {
        assert!(controller.obey(&mut session, command).is_ok());
        assert_eq!(session.cursor, cursor);
    }
    assert_eq!(session.outcome(), None);
}

#[test]
fn two_windows_that_move_at_once_keep_both_lines() {
    let folder = tempfile::tempdir().unwrap();
    let (controller, mut first) = (controller(&folder), new_game(1, Suits::One));
    controller.obey(&mut first, Command::deal()).unwrap();
    let mut second = Session::resume(first.attempt()).unwrap();
    controller.obey_unsaved(&mut second, Command::Resign).unwrap();
    controller.obey(&mut first, Command::deal()).unwrap();
    controller.save(&mut second).unwrap();
    assert_eq!(controller.saved_games().unwrap(), [first.attempt(), second.attempt()]);
    assert_ne!(first.saved_as(), second.saved_as());
}

#[test]
fn each_move_is_credited_to_whoever_made_it() {
    let folder = tempfile::tempdir().unwrap();
    let controller = controller(&folder);
    let mut session = controller.watch(&new_game(1, Suits::One).header, Some("greedy")).unwrap();
    let (forward, hand_over) = (Command::Forward, Command::HandOver { agent: None });
    let commands = [
        forward.clone(),
        Command::TakeOver,
        Command::deal(),
        hand_over,
        forward.clone(),
        forward,
        Command::TakeOver,
        Command::Back,
        Command::deal(),
    ];
    commands
        .into_iter()
        .for_each(|command| assert!(controller.obey(&mut session, command).is_ok()));
    let saved = controller.saved_games().unwrap().remove(0).record;
    assert_eq!([1, 2, 3, 4].map(|number| saved.mover(number)), ["greedy", "me", "greedy", "me"]);
    session.seek(3);
    assert!(words::last_move(&session, words::describe).starts_with("Move 3, by greedy: "));
}

#[test]
fn destinations_are_listed_for_the_very_cards_that_can_go_there() {
    let table = "(4) 9 8 7\n(5) 9\n(5) 8\n(5) 8\n(4) K\n(4) K\n(4) K\n(4) K\n(4) A\n(3) A";
    let view = spider_gym_eval::tables_in("table", table.into()).unwrap()[0].view;
    let said = words::selection(&view, Some(Selection { column: 0, count: 3 }));
    assert_eq!(
        said,
        "9S-7S has nowhere to go. 8S-7S can go to column 2. 7S can go to column 3 or 4."
    );
}

#[test]
fn a_hint_counts_once_and_only_a_change_is_saved() {
    let folder = tempfile::tempdir().unwrap();
    let (controller, mut session) = (controller(&folder), new_game(1, Suits::One));
    controller.obey(&mut session, Command::Select { column: 0, count: None }).unwrap();
    assert!(controller.obey(&mut session, Command::Follow { plan: 0 }).is_err());
    assert_eq!(controller.saved_games().unwrap(), []);
    for (agent, hints) in [("heuristic", 1), ("heuristic", 1), ("greedy", 2)] {
        controller.obey(&mut session, Command::Hint { agent: Some(agent.into()) }).unwrap();
        assert_eq!(controller.saved_games().unwrap()[0].record.hints, Some(hints));
    }
}
