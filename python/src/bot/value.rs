//! A Python function as the search's value function.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use spider_gym_agents::{Candidates, Estimate, ValueError, ValueFunction};

use crate::arrays::{Kind, with_kind};
use crate::plans::plan_rows;
use crate::pool::Pool;

/// Gives a tie to the earlier row. Left to the search, it would go to the better hand-made score.
const TIE_BREAK: f64 = 1e-12;

/// The function has been wrapped in Python, so it gives checked chances, and advantages or `None`.
pub struct PythonValue {
    function: Py<PyAny>,
    kind: Kind,
    hints: bool,
    pool: Pool,
}

impl PythonValue {
    pub fn new(function: Py<PyAny>, kind: Kind, hints: bool) -> Self {
        Self { function, kind, hints, pool: Pool::default() }
    }

    /// It makes the function's rows on so many threads.
    pub fn on(&self, threads: usize) -> impl ValueFunction {
        OnThreads(self, threads)
    }

    fn call(
        &self,
        py: Python<'_>,
        positions: &[Candidates],
        threads: usize,
    ) -> PyResult<Vec<Estimate>> {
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
        let rows = with_kind!(self.kind, O => plan_rows::<O, _>(py, groups, self.hints, &self.pool, threads))?;
        let (chances, advantages): (PyReadonlyArray1<'_, f64>, Option<PyReadonlyArray1<'_, f64>>) =
            self.function.bind(py).call1((rows,))?.extract()?;
        let mut given: Vec<_> =
            chances.as_array().iter().copied().map(Estimate::from_chance).collect();
        if let Some(advantages) = advantages {
            given
                .iter_mut()
                .zip(advantages.as_array())
                .for_each(|(estimate, &own)| estimate.advantage = own);
        }
        let (mut estimates, mut start) = (given.clone(), 0);
        for order in &orders {
            for (row, (&at, estimate)) in order.iter().zip(&given[start..]).enumerate() {
                let advantage = estimate.advantage - TIE_BREAK * row as f64;
                estimates[start + at] = Estimate::new(estimate.value, advantage);
            }
            start += order.len();
        }
        Ok(estimates)
    }
}

struct OnThreads<'a>(&'a PythonValue, usize);

impl ValueFunction for OnThreads<'_> {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        Ok(Python::attach(|py| self.0.call(py, positions, self.1))?)
    }

    fn batch_size(&self) -> usize {
        256
    }
}
