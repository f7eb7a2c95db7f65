//! Our value nets and their encoder, on compact rows of plans.

use numpy::{PyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use spider_gym_agents::value::net::{NetShape, Set};
use spider_gym_agents::{Candidate, Estimate, NetValue, PlanObservation, SparseFeatures};
use spider_gym_env::Compact;

use super::Bot;
use crate::arrays::{Array, matrix};
use crate::data::{Threads, bad_value};

/// The rows that a thread takes at a time.
const CHUNK: usize = 256;

impl Bot {
    /// Gives each row to its net. A row of zeros holds no plan, and gets `blank`.
    fn map_plans<T: Clone + Send + Sync>(
        &self,
        rows: &PyReadonlyArray2<'_, u8>,
        threads: Threads,
        blank: T,
        work: impl Fn(&mut NetValue, &Candidate) -> T + Send + Sync,
    ) -> PyResult<Vec<T>> {
        let net = self.bot.net().map_err(bad_value)?;
        let chunks = rows.as_slice()?.chunks(CHUNK * Compact::PLAN_LEN);
        let chunks = self.map(rows.py(), chunks, threads, |chunk| {
            let mut net = net.get().value_function();
            let judge = |row: &[u8]| {
                if row.iter().all(|&byte| byte == 0) {
                    return Ok(blank.clone());
                }
                let plan = Candidate::from_row(row).map_err(bad_value)?;
                Ok(work(&mut net, &plan))
            };
            chunk.chunks(Compact::PLAN_LEN).map(judge).collect::<PyResult<Vec<_>>>()
        })?;
        Ok(chunks.into_iter().flatten().collect())
    }
}

/// The chances of winning, and the advantages.
#[pyfunction]
pub fn judge_plans<'py>(
    bot: &Bot,
    rows: PyReadonlyArray2<'py, u8>,
    threads: Threads,
) -> PyResult<[Bound<'py, PyArray1<f64>>; 2]> {
    let found = bot.map_plans(&rows, threads, Estimate::new(f64::MIN, 0.0), NetValue::estimate)?;
    let (chances, advantages) = found.iter().map(|own| (own.chance(), own.advantage)).unzip();
    Ok([chances, advantages].map(|values| PyArray1::from_vec(rows.py(), values)))
}

/// The inputs and offsets of the columns, the ranks, the suits and the tables, and the hints.
#[pyfunction]
pub fn encode_plans<'py>(
    bot: &Bot,
    rows: PyReadonlyArray2<'py, u8>,
    threads: Threads,
) -> PyResult<Vec<Array<'py>>> {
    let (py, blank) = (rows.py(), SparseFeatures::default());
    let encoded = bot.map_plans(&rows, threads, blank.clone(), NetValue::encode)?;
    // Lists of inputs end to end, and their offsets, as PyTorch's `EmbeddingBag` takes them.
    let (mut bags, sizes): ([[Vec<i64>; 2]; 4], _) = (Default::default(), net_inputs());
    for SparseFeatures { positions, table, .. } in &encoded {
        // The afterstate is last, or is left out where it is the position beyond.
        for position in [positions.last(), positions.first()] {
            for (at, set) in Set::ALL.iter().enumerate() {
                let inputs = position.map_or(&[][..], |sets| &sets[at]);
                for member in 0..set.members as u16 {
                    let own = inputs.iter().filter(|input| input.member == member);
                    add_bag(&mut bags[at], sizes[at], own.map(|input| input.number));
                }
            }
        }
        add_bag(&mut bags[Set::ALL.len()], sizes[Set::ALL.len()], table.iter().copied());
    }
    let hints = encoded.iter().flat_map(|features| features.hints).collect();
    let hints = matrix(py, hints, blank.hints.len())?.into_any();
    let lists = bags.into_iter().flatten().map(|list| PyArray1::from_vec(py, list).into_any());
    Ok(lists.chain([hints]).collect())
}

/// The input for the mode lies past `size`. It is left out, since users' stored nets have that size.
fn add_bag([inputs, offsets]: &mut [Vec<i64>; 2], size: usize, bag: impl Iterator<Item = u16>) {
    offsets.push(inputs.len() as i64);
    inputs.extend(bag.filter(|&input| usize::from(input) < size).map(i64::from));
}

/// The most inputs that a column, a rank, a suit and the table can have.
pub fn net_inputs() -> Vec<usize> {
    let layers = NetShape { chains: true, ..NetShape::default() }.layers();
    layers.iter().take(Set::ALL.len() + 1).map(|(_, [inputs, _])| *inputs).collect()
}
