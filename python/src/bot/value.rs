//! A Python function as the search's value function.

use numpy::PyReadonlyArray1;
use pyo3::prelude::*;
use spider_gym_agents::{Candidates, Estimate, ValueError, ValueFunction};

use crate::arrays::{Kind, with_kind};
use crate::plans::plan_rows;
use crate::pool::Pool;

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
        let groups =
            positions.iter().map(|candidates| (candidates.len(), candidates.iter())).collect();
        let rows = with_kind!(self.kind, O => plan_rows::<O, _>(py, groups, self.hints, &self.pool, threads))?;
        let (chances, advantages): (PyReadonlyArray1<'_, f64>, Option<PyReadonlyArray1<'_, f64>>) =
            self.function.bind(py).call1((rows,))?.extract()?;
        let mut estimates: Vec<_> =
            chances.as_array().iter().copied().map(Estimate::from_chance).collect();
        if let Some(advantages) = advantages {
            estimates
                .iter_mut()
                .zip(advantages.as_array())
                .for_each(|(estimate, &own)| estimate.advantage = own);
        }
        Ok(estimates)
    }
}

struct OnThreads<'a>(&'a PythonValue, usize);

impl ValueFunction for OnThreads<'_> {
    fn evaluate(&mut self, positions: &[Candidates]) -> Result<Vec<Estimate>, ValueError> {
        Ok(Python::attach(|py| self.0.call(py, positions, self.1))?)
    }
}
