//! Records, replayed into arrays or views.

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;
use serde_json::Value;
use spider_gym_env::{Action, COLUMNS, Masker, Move, Settings, View};
use spider_gym_eval::{Deal, Outcome, Record, RecordReader, Replay};

use crate::arrays::{self, Kind, Rows};
use crate::data::{Data, bad_value, within};

#[pyclass(module = "spider_gym._native")]
#[derive(Default)]
pub struct Transitions {
    settings: Settings,
    kind: Kind,
    steps: Rows,
    actions: Vec<i64>,
    rewards: Vec<f32>,
    /// From here on, one for each game.
    lengths: Vec<i64>,
    ends: Rows,
    /// Its result, its agent, whether it was honest, and its deal.
    labels: Vec<(Outcome, String, bool, Deal)>,
}

#[pymethods]
impl Transitions {
    #[new]
    fn new(settings: Data<Settings>, kind: Data<Kind>) -> Self {
        Self { settings: settings.0, kind: kind.0, ..Self::default() }
    }

    /// Returns the reader's warning.
    fn add_file(&mut self, py: Python<'_>, path: PathBuf) -> PyResult<Option<String>> {
        let mut reader = RecordReader::open(&path).map_err(bad_value)?;
        while let Some((record, replay)) = reader.read().map_err(bad_value)? {
            self.add(&record, &replay)?;
            py.check_signals()?;
        }
        Ok(reader.warning())
    }

    fn add_record(&mut self, record: Data<Value>) -> PyResult<()> {
        let record = Record::from_json(record.0).map_err(bad_value)?;
        self.add(&record, &record.replay().map_err(bad_value)?)
    }

    /// Gives up the observations, masks, actions and rewards; and each game's length, last
    /// observation, last mask and labels.
    fn take<'py>(&mut self, py: Python<'py>) -> PyResult<[Bound<'py, PyAny>; 8]> {
        let Self { kind, steps, actions, rewards, lengths, ends, labels, .. } =
            std::mem::take(self);
        let (observations, masks) = steps.into_arrays(py, kind)?;
        let (last_observations, last_masks) = ends.into_arrays(py, kind)?;
        Ok([
            observations,
            masks.into_any(),
            PyArray1::from_vec(py, actions).into_any(),
            PyArray1::from_vec(py, rewards).into_any(),
            PyArray1::from_vec(py, lengths).into_any(),
            last_observations,
            last_masks.into_any(),
            Data(labels).into_pyobject(py)?,
        ])
    }
}

impl Transitions {
    fn add(&mut self, record: &Record, replay: &Replay) -> PyResult<()> {
        let (deal, moves) = relabelled(record, replay)?;
        let mut game = deal.game(record.suits, record.dealing).map_err(bad_value)?;
        let mut masker = Masker::new(self.settings.mask);
        let (mut moves_left, before) = (self.settings.move_limit.get(), self.actions.len());
        for played in moves {
            let view = *game.view();
            let action = Action::from_move(played, &view).map_err(bad_value)?;
            let mut flags = arrays::flags(&masker.visit(&view));
            // The player was not bound by `forbid_repeats`.
            flags[action.index()] = 1;
            game.play(played).map_err(bad_value)?;
            self.steps.push(&view, moves_left, &flags);
            self.actions.push(action.index() as i64);
            self.rewards.push(self.settings.reward_of_move(&view, game.view()));
            moves_left = moves_left.saturating_sub(1);
        }
        let (view, mask) = (game.view(), masker.visit(game.view()));
        let gave_up = replay.outcome == Outcome::Resigned && record.forfeit.is_none();
        if gave_up && mask.allows(Action::RESIGN) {
            self.steps.push(view, moves_left, &arrays::flags(&mask));
            self.actions.push(Action::RESIGN.index() as i64);
            self.rewards.push(0.0);
        }
        self.ends.push(view, moves_left, &arrays::flags(&mask));
        self.lengths.push((self.actions.len() - before) as i64);
        self.labels.push((replay.outcome, record.agent.clone(), record.is_honest(), deal));
        Ok(())
    }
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

/// The game with this number in a file, from 1.
#[pyfunction]
pub fn read_record(path: PathBuf, game: Bound<'_, PyAny>) -> PyResult<Data<Record>> {
    let game = within("game", &game, u32::MAX as usize)?;
    let (mut reader, mut count) = (RecordReader::open(&path).map_err(bad_value)?, 0);
    while let Some((record, _)) = reader.read().map_err(bad_value)? {
        count += 1;
        if count == game {
            return Ok(Data(record));
        }
    }
    Err(bad_value(format!("{} has no game {game}, only {count}", path.display())))
}

/// A title for a game, and its view before each move and at its end.
#[pyfunction]
pub fn views_of_record(record: Data<Value>) -> PyResult<Data<(String, Vec<View>)>> {
    let record = Record::from_json(record.0).map_err(bad_value)?;
    let Replay { mut start, moves, outcome, .. } = record.replay().map_err(bad_value)?;
    let mut views = vec![*start.view()];
    for played in moves {
        start.play(played).map_err(bad_value)?;
        views.push(*start.view());
    }
    Ok(Data((format!("{} on {}: {outcome}", record.agent, record.deal), views)))
}
