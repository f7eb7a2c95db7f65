//! Random play in two windows, against a plain model of a person's history.

use itertools::Itertools;
use proptest::prelude::*;
use serde_json::{Value, json};
use spider_gym_env::{DealId, Dealing, Game, Status, Suits, View};

use super::{Site, deal, nearly_won, winning_moves};

#[derive(Clone, Debug)]
enum Act {
    /// A legal move by its number, or else the next of the known win.
    Move(Option<usize>),
    Undo,
    Redo,
    Restart,
    GiveUp,
    Hint,
    Retry(usize),
    Reload,
    Open(usize),
    Begin(u64),
    Export,
    Import(usize),
    DeleteAndUndo(usize),
}

fn act() -> impl Strategy<Value = Act> {
    prop_oneof![
        6 => Just(Act::Move(None)),
        4 => (0..9usize).prop_map(|pick| Act::Move(Some(pick))),
        5 => Just(Act::Undo),
        3 => Just(Act::Redo),
        1 => Just(Act::Restart),
        3 => Just(Act::GiveUp),
        1 => Just(Act::Hint),
        2 => (1..4usize).prop_map(Act::Retry),
        2 => Just(Act::Reload),
        2 => (0..9usize).prop_map(Act::Open),
        1 => (1..4u64).prop_map(Act::Begin),
        2 => Just(Act::Export),
        2 => (0..9usize).prop_map(Act::Import),
        1 => (0..9usize).prop_map(Act::DeleteAndUndo),
    ]
}

#[derive(Clone, Debug, Default, PartialEq)]
struct Line {
    deal: u64,
    moves: Vec<String>,
    undone: Vec<String>,
    is_given_up: bool,
}

impl Line {
    fn view(&self, at: usize) -> View {
        let mut game = Game::new(DealId::Own(self.deal), Suits::One, Dealing::Strict);
        for text in &self.moves[..at] {
            game.play(game.view().parse_move(text).unwrap()).unwrap();
        }
        *game.view()
    }

    fn result(&self) -> &'static str {
        match self.view(self.moves.len()).status() {
            Status::Won => "won",
            Status::Lost(_) => "lost",
            Status::Playing if self.is_given_up => "resigned",
            Status::Playing => "unfinished",
        }
    }

    fn is_over(&self) -> bool {
        self.result() != "unfinished"
    }

    fn play(&mut self, text: String) {
        let kept = if self.undone.first() == Some(&text) { 1 } else { self.undone.len() };
        self.undone.drain(..kept);
        self.moves.push(text);
    }
}

#[derive(Clone, Default)]
struct Try {
    id: String,
    line: Line,
    is_final: bool,
    /// It is a retry whose line has never changed.
    is_untouched: bool,
    /// The number of the act that last changed it.
    changed: usize,
}

struct Window {
    state: Value,
    /// The line as this window last saw it.
    seen: Line,
    /// How far back it is looking in a final attempt.
    looks_at: Option<usize>,
    has_hint: bool,
}

struct Model {
    site: Site,
    tries: Vec<Try>,
    exports: Vec<String>,
    time: usize,
}

impl Model {
    fn place(&self, state: &Value) -> usize {
        self.tries
            .iter()
            .position(|own| state["saved_as"] == own.id)
            .expect("it is a known attempt")
    }

    fn window(&self, state: Value) -> Window {
        Window {
            seen: self.tries[self.place(&state)].line.clone(),
            state,
            looks_at: None,
            has_hint: false,
        }
    }

    fn add(&mut self, state: Value, line: Line, is_untouched: bool) -> Window {
        let id = state["saved_as"].as_str().unwrap().to_owned();
        self.tries.push(Try {
            id,
            is_final: line.result() == "won",
            line,
            is_untouched,
            changed: self.time,
        });
        self.window(state)
    }

    fn act(&mut self, act: Act, [window, other]: [&mut Window; 2]) {
        self.time += 1;
        let (place, site) = (self.place(&window.state), &self.site);
        let saved = |id: &str| json!({"mode": "saved", "game": id});
        match act {
            Act::Export => self.exports.push(site.export()),
            Act::Import(pick) => _ = site.import(&self.exports[pick % self.exports.len()]),
            Act::DeleteAndUndo(pick) => {
                let text = site.ask("delete", &self.tries[pick % self.tries.len()].id);
                assert_eq!(site.games().len(), self.tries.len() - 1);
                site.ask("files/restore", text.as_str().unwrap());
            }
            Act::Open(pick) => {
                *window = self.window(site.open(saved(&self.tries[pick % self.tries.len()].id)))
            }
            Act::Reload => {
                let looks_at = window.looks_at;
                *window = Window { looks_at, ..self.window(site.open(&window.state["reopen"])) };
            }
            Act::Begin(number) => {
                let mut state = site.open(deal("afresh", number));
                site.play(&mut state, "deal");
                let line = Line { deal: number, moves: vec!["deal".into()], ..Line::default() };
                *window = self.add(state, line, false);
            }
            Act::Retry(back) => {
                let own = &mut self.tries[place];
                let at = own.line.moves.len().saturating_sub(back);
                let state = site.retry(&site.open(saved(&own.id)), at);
                // A review is a hint in an unfinished game, and makes a finished one final.
                if own.line.is_over() {
                    own.is_final = true
                } else {
                    own.changed = self.time
                }
                let line = Line {
                    deal: own.line.deal,
                    moves: own.line.moves[..at].into(),
                    ..Line::default()
                };
                self.tries.retain(|own| own.line.deal != line.deal || !own.is_untouched);
                *window = self.add(state, line, true);
                if self.tries.iter().all(|own| other.state["saved_as"] != own.id) {
                    *other = self.window(self.site.open(&window.state["reopen"]));
                }
            }
            _ => self.command(act, window, place),
        }
    }

    fn command(&mut self, act: Act, window: &mut Window, place: usize) {
        let Try { mut line, mut is_final, changed, .. } = self.tries[place].clone();
        let (length, win) = (window.seen.moves.len(), winning_moves());
        let at = window.looks_at.unwrap_or(length);
        let legal = window.seen.view(at).legal_moves().map(|own| own.to_string()).collect_vec();
        let is_on_course = line.deal == 1 && win.starts_with(&window.seen.moves[..at]);
        let text = match act {
            Act::Move(None) if is_on_course => win.get(at),
            Act::Move(pick) => legal.iter().cycle().nth(pick.unwrap_or(0)),
            _ => None,
        };
        let text = text.map_or("deal", |text| text).to_owned();
        let command = match act {
            Act::Undo => json!({"do": "back"}),
            Act::Redo => json!({"do": "forward"}),
            Act::Restart => json!({"do": "seek", "to": 0}),
            Act::GiveUp => json!({"do": "resign"}),
            Act::Hint => json!({"do": "hint", "agent": "random"}),
            _ => json!({"do": "move", "text": text}),
        };
        self.site.send(&mut window.state, command);
        assert_eq!(window.state["caught_up"], window.seen != line);
        if window.seen != line {
            return *window = self.window(window.state.take());
        }

        is_final |= line.is_over() && self.tries.iter().any(|other| other.changed > changed);
        self.tries[place].is_final = is_final;
        let can_play = !line.is_over() || window.looks_at.is_some();
        let is_end_given_up = line.is_given_up && window.looks_at.is_none();
        let ahead = (at + 1 < length).then_some(at + 1);
        match act {
            Act::Hint | Act::GiveUp | Act::Move(_) if !can_play => {}
            Act::Undo if is_final && is_end_given_up => window.looks_at = Some(at),
            Act::Undo if is_final => window.looks_at = Some(at.saturating_sub(1)),
            Act::Restart if is_final => window.looks_at = Some(0),
            Act::Redo if is_final => window.looks_at = ahead,
            Act::Move(_) if is_final && line.moves.get(at) == Some(&text) => {
                window.looks_at = ahead
            }
            Act::Move(_) | Act::GiveUp if is_final => {
                let is_given_up = matches!(act, Act::GiveUp);
                let mut new = Line {
                    deal: line.deal,
                    moves: line.moves[..at].into(),
                    undone: Vec::new(),
                    is_given_up,
                };
                new.moves.extend((!is_given_up).then_some(text));
                return *window = self.add(window.state.take(), new, false);
            }
            Act::Hint if !is_final && !window.has_hint => self.tries[place].changed = self.time,
            Act::Undo if line.is_given_up => line.is_given_up = false,
            Act::Undo => _ = line.undone.splice(..0, line.moves.pop()),
            Act::Restart => {
                line.is_given_up = false;
                line.undone.splice(..0, line.moves.drain(..));
            }
            Act::Redo if can_play && !line.undone.is_empty() => line.play(line.undone[0].clone()),
            Act::GiveUp => line.is_given_up = true,
            Act::Move(_) => line.play(text),
            _ => {}
        }
        window.has_hint = !window.state["hint"].is_null();
        let own = &mut self.tries[place];
        if own.line != line {
            (own.is_final, own.changed) = (line.result() == "won", self.time);
            (window.seen, own.line, own.is_untouched) = (line.clone(), line, false);
        }
    }

    /// The store holds each attempt once and whole, and each deal counts by the first that ended.
    fn check(&self, windows: &[Window]) {
        let stored = self.site.games().into_iter().map(|game| {
            let undone =
                game["attempt"]["undone"].as_array().unwrap().iter().map(|own| &own["move"]);
            json!([game["game_id"], game["moves"], undone.collect_vec(), game["result"]])
        });
        let expected = self
            .tries
            .iter()
            .map(|Try { id, line, .. }| json!([id, line.moves, line.undone, line.result()]));
        assert_eq!(stored.collect_vec(), expected.collect_vec());
        for Window { state, seen, looks_at, .. } in windows {
            assert_eq!(state["cursor"], looks_at.unwrap_or(seen.moves.len()));
        }

        let ended =
            self.tries.iter().filter(|own| own.line.is_over()).sorted_by_key(|own| own.changed);
        let wins = ended
            .unique_by(|own| own.line.deal)
            .map(|own| own.line.result() == "won")
            .collect_vec();
        let streak = wins.iter().rev().take_while(|&&won| won).count();
        let mode = &self.site.ask("mine", "{}")["modes"][0];
        let shown = ["games", "wins", "streak"].map(|key| mode[key].as_u64().unwrap_or(0) as usize);
        assert_eq!(shown, [wins.len(), wins.iter().filter(|&&won| won).count(), streak]);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 100, failure_persistence: None, ..Default::default() })]

    #[test]
    fn no_move_or_result_is_lost_or_counted_twice(
        acts in prop::collection::vec((prop::bool::weighted(0.25), act()), 1..60),
    ) {
        let mut moves = winning_moves();
        moves.truncate(moves.len() - 2);
        let first = Try { id: "old".into(), line: Line { deal: 1, moves, ..Line::default() }, ..Try::default() };
        let mut model = Model { site: Site::with(&nearly_won()), tries: vec![first], exports: vec![nearly_won()], time: 0 };
        let mut windows = [(); 2].map(|()| model.window(model.site.open(deal("play", 1))));
        for (is_second, act) in acts {
            let [first, second] = &mut windows;
            model.act(act, if is_second { [second, first] } else { [first, second] });
            model.check(&windows);
        }
    }
}
