//! Records, replayed into arrays.

use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict};
use spider_gym_env::{Action, COLUMNS, Compact, Masker, Move, Observation, Settings};
use spider_gym_eval::{Deal, Outcome, Record, Replay};

use crate::arrays::{Kind, expand, flags, matrix};
use crate::data::{Data, bad_value};
use crate::records::read_games;

/// Most fields of a `Transitions`.
#[pyfunction]
pub fn replay<'py>(
    records: Bound<'py, PyAny>,
    settings: Data<Settings>,
    kind: Data<Kind>,
) -> PyResult<Bound<'py, PyDict>> {
    let (py, Data(settings), Data(kind)) = (records.py(), settings, kind);
    let (mut seen, mut masks, mut actions, mut rewards, mut games) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new(), Vec::new());
    let (mut last_seen, mut last_masks) = (Vec::new(), Vec::new());
    let (mut results, mut agents, mut honest, mut deals) =
        (Vec::new(), Vec::new(), Vec::new(), Vec::new());
    read_games(&records, None, |_, record, replay| {
        let (deal, moves) = relabelled(&record, &replay)?;
        let mut game = deal.game(record.suits, record.dealing).map_err(bad_value)?;
        let (mut masker, mut moves_left) = (Masker::new(settings.mask), settings.move_limit.get());
        let mut add_step =
            |view: &_, moves_left, mut flags: [i8; Action::COUNT], action: Action, reward| {
                // The player was not bound by `forbid_repeats`.
                flags[action.index()] = 1;
                seen.extend(Compact::of(view, moves_left));
                masks.extend(flags);
                actions.push(action.index() as i64);
                rewards.push(reward);
                games.push(deals.len() as i64);
            };
        for played in moves {
            let view = *game.view();
            let action = Action::from_move(played, &view).map_err(bad_value)?;
            game.play(played).map_err(bad_value)?;
            let reward = settings.reward_of_move(&view, game.view());
            add_step(&view, moves_left, flags(&masker.visit(&view)), action, reward);
            moves_left = moves_left.saturating_sub(1);
        }
        let (view, mask) = (game.view(), masker.visit(game.view()));
        let gave_up = replay.outcome == Outcome::Resigned && record.forfeit.is_none();
        if gave_up && mask.allows(Action::RESIGN) {
            add_step(view, moves_left, flags(&mask), Action::RESIGN, 0.0);
        }
        last_seen.extend(Compact::of(view, moves_left));
        last_masks.extend(flags(&mask));
        results.push(replay.outcome);
        honest.push(record.is_honest());
        agents.push(record.agent);
        deals.push(deal);
        Ok(())
    })?;
    let observations = |values| expand(matrix(py, values, Compact::LEN)?.readonly(), Data(kind));
    let fields = [
        ("observations", observations(seen)?),
        ("action_masks", matrix(py, masks, Action::COUNT)?.into_any()),
        ("actions", PyArray1::from_vec(py, actions).into_any()),
        ("rewards", PyArray1::from_vec(py, rewards).into_any()),
        ("games", PyArray1::from_vec(py, games).into_any()),
        ("results", Data(results).into_pyobject(py)?),
        ("agents", agents.into_pyobject(py)?),
        ("honest", PyArray1::from_vec(py, honest).into_any()),
        ("final_observations", observations(last_seen)?),
        ("final_action_masks", matrix(py, last_masks, Action::COUNT)?.into_any()),
        ("deals", Data(deals).into_pyobject(py)?),
    ];
    fields.into_py_dict(py)
}

/// The same game as actions can play it. They name only the leftmost empty column, so where a move went
/// to another, the two trade numbers from then on. Their cards in the stock trade places with them.
fn relabelled(record: &Record, replay: &Replay) -> PyResult<(Deal, Vec<Move>)> {
    let (mut game, first) = (replay.start.clone(), record.deal.position(record.suits));
    let (mut labels, mut start): ([usize; COLUMNS], _) =
        (std::array::from_fn(|at| at), first.clone());
    let mut rows = first.stock.chunks(COLUMNS).zip(start.stock.chunks_mut(COLUMNS));
    let mut moves = Vec::new();
    for &played in &replay.moves {
        if let Move::Shift { from, to, count } = played {
            let (tableau, to) = (game.view().tableau(), usize::from(to));
            if tableau.column(to).is_empty() {
                let leftmost = tableau.empty_columns().min_by_key(|&at| labels[at]);
                labels.swap(to, leftmost.unwrap_or(to));
            }
            moves.push(Move::shift(labels[usize::from(from)], labels[to], count.into()));
        } else if let Some((dealt, row)) = rows.next() {
            labels.iter().zip(dealt).for_each(|(&label, &card)| row[label] = card);
            moves.push(played);
        }
        game.play(played).map_err(bad_value)?;
    }
    Ok((if start == first { record.deal.clone() } else { Deal::Position(start.into()) }, moves))
}
