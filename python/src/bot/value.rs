//! A Python function as the search's value function.

use std::sync::Arc;

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use spider_gym_agents::{Candidates, Estimate, ValueError, ValueFunction};

use crate::arrays::Kind;
use crate::plans;
use crate::pool::Pool;

/// Gives a tie to the earlier row. Left to the search, it would go to the better hand-made score.
const TIE_BREAK: f64 = 1e-12;

/// The function has been wrapped in Python, so it gives checked chances, and advantages or `None`.
#[derive(Clone)]
pub struct PythonValue {
    function: Arc<Py<PyAny>>,
    kind: Kind,
    hints: bool,
    pool: Pool,
    threads: usize,
}

impl PythonValue {
    pub fn new(function: Py<PyAny>, kind: Kind, hints: bool) -> Self {
        Self { function: function.into(), kind, hints, pool: Pool::default(), threads: 1 }
    }

    /// It makes the function's rows on so many threads.
    pub fn on(&self, threads: usize) -> Self {
        Self { threads, ..self.clone() }
    }

    fn call(&self, py: Python<'_>, positions: &[Candidates]) -> PyResult<Vec<Estimate>> {
        py.check_signals()?;
        let order = |candidates: &Candidates| match self.hints {
            true => (0..candidates.len()).collect(),
            false => candidates.neutral_order(),
        };
        let orders: Vec<Vec<usize>> = positions.iter().map(order).collect();
        let groups = positions.iter().zip(&orders);
        let groups = groups
            .map(|(own, order)| (order.len(), order.iter().flat_map(|&at| own.get(at))))
            .collect();
        let rows = plans::rows(py, (self.kind, self.hints), groups, &self.pool, self.threads)?;
        let (chances, advantages): (PyReadonlyArray1<'_, f64>, Option<PyReadonlyArray1<'_, f64>>) =
            self.function.bind(py).call1((rows,))?.extract()?;
        let (chances, advantages) =
            (chances.as_array(), advantages.as_ref().map(|own| own.as_array()));
        let (mut estimates, mut start) = (vec![Estimate::new(0.0, 0.0); chances.len()], 0);
        for order in &orders {
            for (row, &at) in order.iter().enumerate() {
                let given = Estimate::from_chance(chances[start + row]);
                let advantage = advantages.map_or(given.advantage, |own| own[start + row]);
                estimates[start + at] =
                    Estimate::new(given.value, advantage - TIE_BREAK * row as f64);
            }
            start += order.len();
        }
        Ok(estimates)
    }
}

impl ValueFunction for PythonValue {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        Ok(Python::attach(|py| self.call(py, positions))?)
    }

    fn batch_size(&self) -> usize {
        256
    }
}
