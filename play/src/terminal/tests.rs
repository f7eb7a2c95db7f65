//! Screens, held by snapshots.

use ratatui::Terminal;
use ratatui::backend::TestBackend;
use ratatui::crossterm::event::{
    Event, KeyCode, KeyModifiers, MouseButton, MouseEvent, MouseEventKind,
};
use ratatui::layout::Rect;
use ratatui::style::Color;
use serde_json::json;
use spider_gym_agents::Registry;
use spider_gym_env::{Card, Suit};
use spider_gym_eval::Record;

use super::app::App;
use super::{input, screen};
use crate::core::attempt::{Began, Origin};
use crate::core::command::Command;
use crate::terminal::Showing;
use crate::{Attempt, Controller, Saves, Session};

const SCREEN: Rect = Rect::new(0, 0, 80, 24);

fn record(deal: serde_json::Value, suits: u8) -> Record {
    Record::from_json(json!({"deal": deal, "suits": suits, "agent": "person", "moves": []}))
        .unwrap()
}

fn begin(start: Record) -> Session {
    Session::begin(start, Origin::Number, Began::Fresh).unwrap()
}

fn with_app(session: impl FnOnce(&Controller) -> Session, test: impl FnOnce(&mut App<'_>)) {
    let folder = tempfile::tempdir().unwrap();
    let saves = Saves::new(folder.path().join("games.jsonl"), false);
    let controller =
        Controller::new(&Registry::standard(), &["greedy".to_owned()], "person", 0, saves).unwrap();
    let later = Box::new(std::iter::empty());
    test(&mut App::new(&controller, session(&controller), later, Showing::default()));
}

fn playing(test: impl FnOnce(&mut App<'_>)) {
    with_app(|_| begin(record(json!("pysol:1"), 4)), test);
}

fn press(app: &mut App<'_>, keys: impl IntoIterator<Item = KeyCode>) {
    keys.into_iter().for_each(|key| input::handle(app, &Event::Key(key.into()), SCREEN).unwrap());
}

fn type_in(app: &mut App<'_>, text: &str) {
    press(app, text.chars().map(KeyCode::Char));
}

fn shown(app: &App<'_>, width: u16, height: u16) -> TestBackend {
    let mut terminal = Terminal::new(TestBackend::new(width, height)).unwrap();
    terminal.draw(|frame| screen::draw(app, frame)).unwrap();
    terminal.backend().clone()
}

fn moves(app: &App<'_>) -> Vec<String> {
    app.session.record().moves
}

/// Column 1 has 83 cards.
fn longest_column() -> Session {
    let run =
        |high: u8, low: u8, suit| (low..=high).rev().filter_map(move |rank| Card::new(rank, suit));
    let mixed = |top, rest| run(13, 13, top).chain(run(12, 1, rest));
    let pair: Vec<_> =
        mixed(Suit::Spades, Suit::Hearts).chain(mixed(Suit::Hearts, Suit::Spades)).collect();
    let mut columns = vec![run(13, 9, Suit::Spades).chain(pair.repeat(3)).collect::<Vec<_>>()];
    columns.extend(
        [(8, 1, Suit::Spades), (13, 2, Suit::Hearts), (1, 1, Suit::Hearts)]
            .map(|(high, low, suit)| run(high, low, suit).collect()),
    );
    columns.resize(10, Vec::new());
    let position = json!({"suits": 2, "columns": columns, "face_down": [5, 0, 0, 0, 0, 0, 0, 0, 0, 0], "stock": []});
    begin(record(position, 2))
}

#[test]
fn held_cards_and_their_destinations_are_marked_without_colour() {
    playing(|app| {
        type_in(app, "486");
        let screen = shown(app, 80, 24);
        assert!(
            screen
                .buffer()
                .content
                .iter()
                .all(|cell| (cell.fg, cell.bg) == (Color::Reset, Color::Reset))
        );
        insta::assert_snapshot!(screen);
    });
}

#[test]
fn a_long_title_gives_way_to_the_player_s_name() {
    let start = json!({"deal": u64::MAX.to_string(), "suits": 2, "dealing": "relaxed", "picked": true, "agent": "person", "moves": []});
    with_app(
        |_| begin(Record::from_json(start).unwrap()),
        |app| {
            let screen = shown(app, 80, 24).to_string();
            assert!(screen.lines().next().unwrap().contains("… · person"), "{screen}");
        },
    );
}

#[test]
fn a_refusal_says_why() {
    playing(|app| {
        type_in(app, "12");
        insta::assert_snapshot!(shown(app, 80, 12));
    });
}

#[test]
fn the_longest_column_is_folded_and_can_be_played() {
    with_app(
        |_| longest_column(),
        |app| {
            insta::assert_snapshot!(shown(app, 80, 24));
            type_in(app, "1");
            press(app, [KeyCode::Down, KeyCode::Down, KeyCode::Up, KeyCode::Left, KeyCode::Enter]);
            assert_eq!(moves(app), ["1>10:11"]);
        },
    );
}

#[test]
fn no_size_or_overlay_breaks_the_screen() {
    for keys in ["", "x", "i", "?", "gy"] {
        with_app(
            |_| longest_column(),
            |app| {
                type_in(app, keys);
                app.do_slow_job();
                for (width, height) in
                    [(1, 0), (1, 1), (79, 24), (80, 9), (80, 10), (81, 11), (300, 120)]
                {
                    let text = shown(app, width, height).to_string();
                    assert_eq!(
                        text.contains("Make the window"),
                        matches!((width, height), (79, _) | (_, 9))
                    );
                }
            },
        );
    }
}

#[test]
fn the_mouse_clicks_drags_and_deals() {
    playing(|app| {
        let (down, up) =
            (MouseEventKind::Down(MouseButton::Left), MouseEventKind::Up(MouseButton::Left));
        let clicks = [
            (down, 26, 8),
            (up, 26, 8),
            (down, 58, 15),
            (up, 58, 15),
            (down, 66, 7),
            (up, 2, 8),
            (down, 9, 1),
        ];
        for (kind, column, row) in clicks {
            let event =
                Event::Mouse(MouseEvent { kind, column, row, modifiers: KeyModifiers::NONE });
            input::handle(app, &event, SCREEN).unwrap();
        }
        assert_eq!(moves(app), ["4>8:1", "9>1:1", "deal"]);
    });
}

#[test]
fn the_end_shows_the_bots_and_offers_to_watch_them() {
    playing(|app| {
        type_in(app, "?");
        insta::assert_snapshot!("help", shown(app, 80, 24));
        type_in(app, " gy");
        assert!(app.do_slow_job());
        assert!(shown(app, 80, 24).to_string().contains("2  heuristic  "));
        type_in(app, "2");
        assert_eq!(
            (app.session.player(), app.pause_between_moves().is_some()),
            ("heuristic", true)
        );
    });
}

#[test]
fn a_watched_game_steps_shows_its_secrets_and_is_taken_over() {
    let watch =
        |controller: &Controller| controller.watch(&record(json!("pysol:1"), 4), None).unwrap();
    with_app(watch, |app| {
        press(
            app,
            [KeyCode::Right, KeyCode::Right, KeyCode::Right, KeyCode::Left, KeyCode::Char('x')],
        );
        assert_eq!(app.pause_between_moves(), None);
        insta::assert_snapshot!("hidden_cards", shown(app, 80, 14));
        type_in(app, "i");
        insta::assert_snapshot!("inspector", shown(app, 80, 24));
        type_in(app, "p");
        let [Attempt { record: saved, .. }] = &app.controller.saved_games().unwrap()[..] else {
            panic!("one game is saved")
        };
        assert_eq!((saved.moves.len(), saved.is_honest(), app.showing.hidden), (2, false, false));
    });
}

#[test]
fn the_screen_says_that_the_solver_is_at_work_and_then_what_it_found() {
    playing(|app| {
        type_in(app, "w");
        assert!(shown(app, 80, 24).to_string().contains("Asking the solver"));
        assert!(app.do_slow_job() && !app.do_slow_job());
        assert!(shown(app, 80, 24).to_string().contains("The solver, which sees every card"));
        assert_eq!((app.session.record().hints, moves(app).len()), (Some(1), 0));
    });
}

#[test]
fn a_hint_from_search_shows_its_plans_until_the_next_move() {
    playing(|app| {
        app.obey(Command::Hint { agent: Some("search".to_owned()) });
        insta::assert_snapshot!("plans", shown(app, 80, 14));
        assert!(!shown(app, 80, 10).to_string().contains("Plan:"));
        type_in(app, "d");
        assert!(!shown(app, 80, 24).to_string().contains("Plan:"));
    });
}

#[test]
fn a_key_that_is_held_deals_once() {
    playing(|app| {
        type_in(app, "ddd");
        assert_eq!(moves(app), ["deal"]);
    });
}

#[test]
fn a_review_leads_to_the_better_plan_and_to_a_retry() {
    playing(|app| {
        type_in(app, "dgy");
        app.do_slow_job();
        type_in(app, "v");
        app.do_slow_job();
        let screen = shown(app, 80, 24).to_string();
        assert!(screen.contains("Luck gave") && screen.contains("1  Move 2 gave up"), "{screen}");
        type_in(app, "1");
        assert!(app.session.cursor == 1 && app.session.line.len() > 1);
        press(app, [KeyCode::Right]);
        type_in(app, "p");
        let retried = app.session.record();
        assert_eq!([retried.mover(1), retried.mover(2)], ["person", "neural"]);
        assert!(app.session.is_persons_turn() && !retried.is_honest() && app.reviewed.is_none());
    });
}
