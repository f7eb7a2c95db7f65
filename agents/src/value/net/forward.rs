//! The net's forward pass over the candidates of one position. It sums a column's own inputs only
//! once, however many candidates have it.

use spider_gym_env::COLUMNS;

use super::encoder::{Encoder, Memory};
use super::layers::{Net, Units, Vector};
use super::shape::Set;
use crate::planner::{Candidates, Packed};
use crate::value::Estimate;

/// Room that a forward pass uses again and again.
#[derive(Clone, Default)]
pub struct Scratch {
    pub memory: Memory,
    sums: Sums,
}

#[derive(Clone, Default)]
struct Sums {
    /// For each column that the encoder has met, the sums of its own inputs.
    own: Vec<Vector>,
    units: Units,
}

/// Adds an estimate for each candidate to `out`. All that is inlined into it is compiled once for
/// each set of vector instructions.
pub struct Forward<'a> {
    pub net: &'a Net,
    pub candidates: &'a Candidates,
    pub scratch: &'a mut Scratch,
    pub out: &'a mut Vec<Estimate>,
}

impl pulp::WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self { net, candidates, scratch: Scratch { memory, sums }, out } = self;
        let mut encoder = Encoder::new(&net.shape, candidates, memory);
        sums.own.clear();
        for candidate in candidates.packed.iter() {
            out.push(sums.estimate(net, &mut encoder, candidate));
        }
    }
}

impl Sums {
    #[inline(always)]
    fn estimate(&mut self, net: &Net, encoder: &mut Encoder<'_>, candidate: &Packed) -> Estimate {
        self.units.pooled.clear();
        for (number, node) in candidate.nodes().enumerate() {
            let places = encoder.encode(candidate, node, number == 0);
            self.pool_columns(net, encoder.memory, places);
            for ((set, layer), inputs) in
                Set::ALL.into_iter().zip(&net.sets).zip(&encoder.memory.position).skip(1)
            {
                for slice in layer {
                    self.units.pooled.push(slice.pool(set, inputs));
                }
            }
        }
        if !candidate.goes_on() {
            self.units.pooled.extend_from_within(..);
        }
        self.units.hidden.clear();
        for slice in &net.table {
            self.units
                .hidden
                .push(slice.add(Vector::default(), encoder.memory.table.iter().copied()));
        }
        let [value, advantage] =
            net.outputs(&mut self.units, &encoder.hints(candidate), encoder.head(candidate));
        Estimate { value, advantage }
    }

    #[inline(always)]
    fn pool_columns(&mut self, net: &Net, memory: &Memory, places: [usize; COLUMNS]) {
        let (layer, width) = (&net.sets[0], net.sets[0].len());
        for place in self.own.len() / width..memory.columns() {
            for slice in layer {
                self.own.push(slice.add(Vector::default(), memory.own_inputs(place)));
            }
        }
        let fits = memory.position[0].chunks_exact(memory.position[0].len() / COLUMNS);
        for (at, slice) in layer.iter().enumerate() {
            let mut total = Vector::default();
            for (place, fit) in places.into_iter().zip(fits.clone()) {
                let sum =
                    slice.add(self.own[place * width + at], fit.iter().map(|input| input.number));
                total += &sum.clamped(Set::ALL[0]);
            }
            self.units.pooled.push(total);
        }
    }
}
