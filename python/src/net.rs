//! Our value nets and their encoder, on compact rows of plans.

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use spider_gym_agents::value::net::{NetShape, Set};
use spider_gym_agents::{Candidate, Estimate, NetValue, PlanObservation, SparseFeatures};
use spider_gym_env::{Compact, ObservationError, Suits};
use spider_gym_io::for_each_on;

use crate::arrays::Array;
use crate::bot::Bot;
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
    fn new(bot: &Bot) -> PyResult<Self> {
        let nets = bot.bot.nets().map_err(bad_value)?;
        Ok(Self(Suits::ALL.map(|suits| nets.of(suits).value_function())))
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

    /// The inputs and offsets of the columns, the ranks, the suits and the tables, and the hints.
    fn encode<'py>(
        &self,
        rows: PyReadonlyArray2<'py, u8>,
        threads: usize,
    ) -> PyResult<Vec<Array<'py>>> {
        let (py, encoded) =
            (rows.py(), self.map(rows, threads, SparseFeatures::default(), NetValue::encode)?);
        let mut bags: [Bags; 4] = Default::default();
        for SparseFeatures { positions, table, .. } in &encoded {
            // The afterstate is last, or is left out where it is the position beyond.
            for position in [positions.last(), positions.first()] {
                for (at, set) in Set::ALL.iter().enumerate() {
                    let inputs = position.map_or(&[][..], |sets| &sets[at]);
                    for member in 0..set.members as u16 {
                        let own = inputs.iter().filter(|input| input.member == member);
                        bags[at].push(own.map(|input| input.number));
                    }
                }
            }
            bags[Set::ALL.len()].push(table.iter().copied());
        }
        let lists = bags.into_iter().flat_map(|bags| [bags.inputs, bags.offsets]);
        let hints = PyArray1::from_iter(py, encoded.iter().flat_map(|features| features.hints));
        Ok(lists
            .map(|list| PyArray1::from_vec(py, list).into_any())
            .chain([hints.into_any()])
            .collect())
    }
}

/// The most inputs that a column, a rank, a suit and the table can have.
#[pyfunction]
pub fn net_inputs() -> Vec<usize> {
    let layers = NetShape { chains: true, ..NetShape::default() }.layers();
    layers.iter().take(Set::ALL.len() + 1).map(|(_, [inputs, _])| *inputs).collect()
}

/// Lists of inputs, end to end, as PyTorch's `EmbeddingBag` takes them.
#[derive(Default)]
struct Bags {
    inputs: Vec<i64>,
    offsets: Vec<i64>,
}

impl Bags {
    fn push(&mut self, bag: impl Iterator<Item = u16>) {
        self.offsets.push(self.inputs.len() as i64);
        self.inputs.extend(bag.map(i64::from));
    }
}
