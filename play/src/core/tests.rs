//! The session that both front ends drive.

use proptest::prelude::*;
use spider_gym_agents::Registry;
use spider_gym_env::{DealId, Dealing, Status, Suits};
use spider_gym_eval::{Deal, Record, RecordReader, RecordWriter};

use crate::{Saves, Session};

fn new_game(number: u64, suits: Suits) -> Session {
    Session::resume(Record::new(Deal::Id(DealId::Own(number)), suits, Dealing::Strict, "me"))
        .unwrap()
}

proptest! {
    #![proptest_config(ProptestConfig::with_cases(12))]

    /// Hints play these games, so they pass through deals, turned cards and finished runs.
    #[test]
    fn undo_and_redo_restore_each_position_exactly(number: u64) {
        let bot = Registry::standard().bot("heuristic:effort=0.2").unwrap();
        let mut session = new_game(number, Suits::ALL[(number % 2) as usize]);
        let state = |session: &Session| (*session.view(), session.game().position());
        let mut states = vec![state(&session)];
        while session.view().status() == Status::Playing {
            let Some(advice) = session.ask_for_hint(&bot, 0).unwrap() else { break };
            session.play(advice).unwrap();
            states.push(state(&session));
            prop_assert!(states.len() < 2000, "following the hints goes round in circles");
        }
        prop_assert_eq!(session.view().deals_left(), 0);

        let moves = states.len() - 1;
        for cursor in (0..moves).rev() {
            session.seek(cursor);
            prop_assert_eq!(&state(&session), &states[cursor]);
        }
        prop_assert_eq!((session.record().undos, session.record().moves.len()), (Some(moves as u32), 0));
        for expected in &states[1..] {
            session.forward();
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
    assert_eq!((session.line(), session.can_go_forward()), (&[second][..], false));
}

#[test]
fn saving_loses_none_of_the_games_that_an_evaluation_adds_meanwhile() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("games.jsonl");
    let (saves, mut session) = (Saves::new(path.clone(), false), new_game(1, Suits::One));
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
