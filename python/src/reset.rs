//! What `reset` is asked to do, in any kind of environment.

use std::num::NonZeroU16;

use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use serde::Deserialize;
use spider_gym_env::{Compact, Dealing, Game, Start, Suits, View};
use spider_gym_eval::Deal;

use crate::data::{Data, bad_value};

/// Views, each with its moves before the limit if that is known. Python has them as compact
/// observations or as dicts.
pub struct Views(pub Vec<(View, Option<NonZeroU16>)>);

impl<'py> FromPyObject<'_, 'py> for Views {
    type Error = PyErr;

    fn extract(object: Borrowed<'_, 'py, PyAny>) -> PyResult<Self> {
        let Ok(rows) = object.extract::<PyReadonlyArray2<'py, u8>>() else {
            let dicts = object.try_iter()?.map(|dict| Ok((dict?.extract::<Data<View>>()?.0, None)));
            return dicts.collect::<PyResult<_>>().map(Self);
        };
        let decode = |row: numpy::ndarray::ArrayView1<'_, u8>| {
            let (view, moves_left) = Compact::decode(&row.to_vec()).map_err(bad_value)?;
            Ok((view, NonZeroU16::new(moves_left)))
        };
        rows.as_array().rows().into_iter().map(decode).collect::<PyResult<_>>().map(Self)
    }
}

/// A list that is empty holds nothing for any slot.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Reset {
    /// The whole batch's.
    pub seed: Option<u64>,
    /// A slot with a seed of its own plays as a single environment with that seed does.
    seeds: Vec<Option<u64>>,
    deals: Vec<Option<Deal>>,
    pub suits: Option<Suits>,
}

impl Reset {
    /// For each of some slots, of `count` in all, the episodes to start one after the other. Each view
    /// is for an equal stretch of the slots. All are checked first, so that a bad one changes nothing.
    pub fn starts(
        &self,
        slots: &[usize],
        count: usize,
        Views(views): &Views,
        dealing: Dealing,
    ) -> PyResult<Vec<[Option<Start>; 2]>> {
        if !views.is_empty() && self.deals.iter().any(Option::is_some) {
            return Err(bad_value("reset takes the option `deal` or `view`, and not both"));
        } else if !views.is_empty() && !count.is_multiple_of(views.len()) {
            let cause =
                format!("{count} environment(s) can't be shared equally by {} views", views.len());
            return Err(bad_value(cause));
        }
        let of_view =
            |&(view, moves_left): &(View, _)| Start::View(view.into(), moves_left).checked();
        let views = views.iter().map(of_view).collect::<Result<Vec<_>, _>>().map_err(bad_value)?;
        let starts = |&slot: &usize| {
            let deal = self.deals.get(slot).and_then(Option::as_ref);
            let view = views.get(slot * views.len() / count);
            let chosen = match deal {
                Some(deal) => Some(start_at(deal, dealing)?),
                None => view.cloned(),
            };
            let seeded = self.seeds.get(slot).copied().flatten().map(Start::Seed);
            Ok([seeded.or(chosen.is_none().then_some(Start::Next)), chosen])
        };
        slots.iter().map(starts).collect()
    }
}

fn start_at(deal: &Deal, dealing: Dealing) -> PyResult<Start> {
    match deal {
        Deal::Id(id) => Ok(Start::Deal(*id)),
        Deal::Position(position) => {
            let game = Game::from_position(position, dealing).map_err(bad_value)?;
            Start::Game(game.into()).checked().map_err(bad_value)
        }
    }
}
