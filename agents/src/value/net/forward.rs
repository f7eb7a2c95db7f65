//! The net's passes over the candidates of one position. It sums a column's own inputs only
//! once, however many candidates have it.

use std::sync::Arc;

use spider_gym_env::COLUMNS;

use super::encoder::{Encoder, Memory};
use super::gradient::Gradient;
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

/// Finds the gradient at one candidate.
pub struct Backward<'a> {
    pub net: (&'a Arc<Net>, pulp::Arch),
    pub candidates: &'a Candidates,
    pub at: usize,
    pub scratch: &'a mut Scratch,
}

impl pulp::WithSimd for Backward<'_> {
    type Output = Gradient;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Gradient {
        let Self { net: (net, arch), candidates, at, scratch: Scratch { memory, sums } } = self;
        let (mut encoder, candidate) =
            (Encoder::new(&net.shape, candidates, memory), &candidates.packed[at]);
        sums.own.clear();
        sums.estimate(net, &mut encoder, candidate);
        let slopes = net.slopes(&sums.units, head(net, &encoder, candidate));
        if candidate.goes_on() {
            encoder.encode(candidate, &candidate.beyond, true);
        }
        Gradient::new((net, arch), candidates.view(), &memory.position, slopes)
    }
}

#[inline(always)]
fn head(net: &Net, encoder: &Encoder<'_>, candidate: &Packed) -> usize {
    encoder.mode() * net.shape.heads + encoder.head(candidate)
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
            net.outputs(&mut self.units, &encoder.hints(candidate), head(net, encoder, candidate));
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
