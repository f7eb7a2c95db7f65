//! Our value nets and their encoder, on compact rows of plans.

use std::path::PathBuf;

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use spider_gym_agents::unstable::for_each_on;
use spider_gym_agents::{Candidate, Estimate, NetValue, PlanObservation, SparseFeatures};
use spider_gym_env::{COLUMNS, Compact, ObservationError, Suits};

use crate::arrays::Array;
use crate::data::bad_value;

/// The rows that a thread takes at a time.
const CHUNK: usize = 256;

/// A net for each mode, in the order of [`Suits::ALL`].
#[pyclass(frozen, module = "spider_gym._native")]
pub struct Net([NetValue; 3]);

impl Net {
    /// A row of zeros holds no plan, and gets `blank`.
    fn map<T: Clone + Send + Sync>(
        &self,
        rows: PyReadonlyArray2<'_, u8>,
        threads: usize,
        blank: T,
        work: impl Fn(&mut NetValue, &Candidate) -> T + Send + Sync,
    ) -> PyResult<Vec<T>> {
        let chunks = rows.as_slice()?.chunks(CHUNK * Compact::PLAN_LEN);
        let mut results: Vec<Result<Vec<T>, ObservationError>> =
            chunks.clone().map(|_| Ok(Vec::new())).collect();
        rows.py().detach(|| {
            for_each_on(threads, chunks.zip(&mut results), |(chunk, result)| {
                let mut nets = self.0.clone();
                let judge = |row: &[u8]| {
                    if row.iter().all(|&byte| byte == 0) {
                        return Ok(blank.clone());
                    }
                    let plan = Candidate::from_row(row)?;
                    Ok(work(&mut nets[plan.afterstate.suits().count().ilog2() as usize], &plan))
                };
                *result = chunk.chunks(Compact::PLAN_LEN).map(judge).collect();
            });
        });
        let chunks = results.into_iter().collect::<Result<Vec<_>, _>>().map_err(bad_value)?;
        Ok(chunks.into_iter().flatten().collect())
    }
}

#[pymethods]
impl Net {
    #[new]
    fn new(path: Option<PathBuf>) -> PyResult<Self> {
        let own = path.as_deref().map(NetValue::read).transpose().map_err(bad_value)?;
        Ok(Self(Suits::ALL.map(|suits| own.clone().unwrap_or_else(|| NetValue::shipped(suits)))))
    }

    /// The chances of winning, and the advantages.
    fn judge<'py>(
        &self,
        rows: PyReadonlyArray2<'py, u8>,
        threads: usize,
    ) -> PyResult<[Bound<'py, PyArray1<f64>>; 2]> {
        let (py, estimates) =
            (rows.py(), self.map(rows, threads, Estimate::new(f64::MIN, 0.0), NetValue::estimate)?);
        let (chances, advantages) =
            estimates.iter().map(|estimate| (estimate.chance(), estimate.advantage)).unzip();
        Ok([chances, advantages].map(|values| PyArray1::from_vec(py, values)))
    }

    /// The columns' inputs and where each column's start, the same for the tables, and the hints.
    fn encode<'py>(
        &self,
        rows: PyReadonlyArray2<'py, u8>,
        threads: usize,
    ) -> PyResult<Vec<Array<'py>>> {
        let mut blank = SparseFeatures::default();
        blank.column_lengths = vec![0; COLUMNS];
        let (py, encoded) = (rows.py(), self.map(rows, threads, blank, NetValue::encode)?);
        let (mut columns, mut tables) = (Bags::default(), Bags::default());
        for SparseFeatures { column_inputs, column_lengths, table_inputs, .. } in &encoded {
            let mut rest = &column_inputs[..];
            let bags: Vec<_> =
                column_lengths.iter().flat_map(|&length| rest.split_off(..length.into())).collect();
            // The afterstate is last, or is left out where it is the position beyond.
            bags[bags.len() - COLUMNS..]
                .iter()
                .chain(&bags[..COLUMNS])
                .for_each(|bag| columns.push(bag));
            tables.push(table_inputs);
        }
        let lists = [columns.inputs, columns.offsets, tables.inputs, tables.offsets];
        let hints = PyArray1::from_iter(py, encoded.iter().flat_map(|features| features.hints));
        let lists = lists.map(|list| PyArray1::from_vec(py, list).into_any());
        Ok(lists.into_iter().chain([hints.into_any()]).collect())
    }
}

/// Lists of inputs, end to end, as PyTorch's `EmbeddingBag` takes them.
#[derive(Default)]
struct Bags {
    inputs: Vec<i64>,
    offsets: Vec<i64>,
}

impl Bags {
    fn push(&mut self, bag: &[u16]) {
        self.offsets.push(self.inputs.len() as i64);
        self.inputs.extend(bag.iter().copied().map(i64::from));
    }
}
