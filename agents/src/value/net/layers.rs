//! The value net in whole numbers, which come out the same with any instructions.

use std::ops::AddAssign;

use bytemuck::{Pod, Zeroable, cast_slice, cast_slice_mut, zeroed_box};

use super::inputs::Input;
use super::inputs::table::{HINTS, ONE};
use super::shape::{LANES, NetShape, Set};

/// Weights that multiply activations have two more bits than those.
const WEIGHT_BITS: u32 = 12;
/// The bits after the point in a slope.
pub const SLOPE_BITS: u32 = 14;
/// No sparse layer has more inputs, and no set more members. Tables of just these sizes need no
/// check of their bounds.
const MAX_INPUTS: usize = 1024;
pub const MAX_MEMBERS: usize = 16;

/// Aligned, so that no load straddles two cache lines.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Vector([i16; LANES]);

/// Sums wrap round, which takes absurd weights and only makes for poor play.
impl AddAssign<&Vector> for Vector {
    #[inline(always)]
    fn add_assign(&mut self, other: &Self) {
        // Copies can't overlap, so the compiler dares to add all lanes at once.
        let (mut sums, values) = (self.0, other.0);
        for (sum, value) in sums.iter_mut().zip(&values) {
            *sum = sum.wrapping_add(*value);
        }
        self.0 = sums;
    }
}

impl Vector {
    /// As the activations of one of a set's members.
    #[inline(always)]
    pub fn clamped(mut self, set: Set) -> Self {
        self.0.iter_mut().for_each(|sum| *sum = (*sum).clamp(0, set.cap * ONE));
        self
    }

    /// As slopes: 0 for each unit that is clamped, with these sums.
    #[inline(always)]
    pub fn where_open(mut self, sums: Self, set: Set) -> Self {
        for (slope, sum) in self.0.iter_mut().zip(sums.0) {
            *slope *= i16::from((sum > 0) & (sum < set.cap * ONE));
        }
        self
    }

    #[inline(always)]
    pub fn dot(&self, other: &Self) -> i32 {
        dot(&self.0, &other.0)
    }
}

#[inline(always)]
fn dot(first: &[i16], second: &[i16]) -> i32 {
    let mut sum = 0i32;
    for (&first, &second) in first.iter().zip(second) {
        sum = sum.wrapping_add(i32::from(first) * i32::from(second));
    }
    sum
}

/// One vector's worth of a layer whose inputs are on or off: a row for each input.
pub struct Slice(Box<[Vector; MAX_INPUTS]>);

impl Slice {
    /// The slices that make up a layer.
    fn all(weights: &[f32], outputs: usize) -> Vec<Self> {
        let fixed = |value: f32| (value * f32::from(ONE)).round() as i16;
        let slice = |at| {
            let mut rows: Box<[Vector; MAX_INPUTS]> = zeroed_box();
            let own = weights.as_chunks().0.iter().skip(at).step_by(outputs / LANES);
            own.enumerate().for_each(|(input, row)| rows[input] = Vector(row.map(fixed)));
            Self(rows)
        };
        (0..outputs / LANES).map(slice).collect()
    }

    #[inline(always)]
    pub fn row(&self, input: u16) -> &Vector {
        &self.0[usize::from(input) % MAX_INPUTS]
    }

    /// `sum` and the rows of some inputs.
    #[inline(always)]
    pub fn add(&self, mut sum: Vector, inputs: impl Iterator<Item = u16>) -> Vector {
        for input in inputs {
            sum += self.row(input);
        }
        sum
    }

    /// The sum of some inputs' rows, shared among so many members.
    #[inline(always)]
    pub fn mean(&self, inputs: &[Input], members: i32) -> Vector {
        let mut sums = [0i32; LANES];
        for input in inputs {
            for (sum, &weight) in sums.iter_mut().zip(&self.row(input.number).0) {
                *sum += i32::from(weight);
            }
        }
        Vector(sums.map(|sum| (sum / members) as i16))
    }

    /// For each member of a set, the sum of its inputs' rows.
    #[inline(always)]
    pub fn members(&self, inputs: &[Input]) -> [Vector; MAX_MEMBERS] {
        let mut members = [Vector::default(); MAX_MEMBERS];
        for &Input { member, number } in inputs {
            members[usize::from(member) % MAX_MEMBERS] += self.row(number);
        }
        members
    }

    /// The sum of the activations of a set's members.
    #[inline(always)]
    pub fn pool(&self, set: Set, inputs: &[Input]) -> Vector {
        let (members, mut total) = (self.members(inputs), Vector::default());
        for member in &members[..set.members] {
            total += &member.clamped(set);
        }
        total
    }
}

/// A row of weights for each output, padded to whole vectors.
struct Dense {
    inputs: usize,
    rows: Vec<Vector>,
}

impl Dense {
    fn new([inputs, outputs]: [usize; 2], weight: impl Fn(usize, usize) -> f32) -> Self {
        let padded = inputs.next_multiple_of(LANES);
        let fixed = |place: usize| match (place % padded, place / padded) {
            (input, _) if input >= inputs => 0,
            (input, output) => (weight(input, output) * (1 << WEIGHT_BITS) as f32).round() as i16,
        };
        let vector = |at| Vector(std::array::from_fn(|lane| fixed(at * LANES + lane)));
        Self { inputs: padded, rows: (0..padded * outputs / LANES).map(vector).collect() }
    }

    #[inline(always)]
    fn row(&self, at: usize) -> &[i16] {
        &cast_slice(&self.rows)[at * self.inputs..][..self.inputs]
    }

    #[inline(always)]
    fn output(&self, at: usize, inputs: &[Vector]) -> i32 {
        dot(cast_slice(inputs), self.row(at))
    }
}

pub struct Net {
    pub shape: NetShape,
    pub sets: [Vec<Slice>; 3],
    pub table: Vec<Slice>,
    hidden: Vec<Dense>,
    /// Two outputs for each head of each mode.
    heads: Dense,
}

/// The units above the sets.
#[derive(Clone, Default)]
pub struct Units {
    /// The pooled sets of the position beyond, and then of the afterstate.
    pub pooled: Vec<Vector>,
    /// The sums of the table's inputs, which become the first hidden layer. The others follow it.
    pub hidden: Vec<Vector>,
}

impl Net {
    pub fn new(shape: &NetShape, weights: &[f32]) -> Self {
        let sizes = shape.layers().into_iter().map(|(_, size)| size);
        let layers: Vec<_> = shape.split(weights).into_iter().zip(sizes).collect();
        let [sparse @ .., (output, [last, _]), (heads, _), (modes, _)] = &layers[..] else {
            unreachable!("every shape ends in these three")
        };
        let ([column, rank, suit, table], hidden) =
            sparse.split_first_chunk().expect("every shape starts with these four");
        let sparse = |&(weights, [_, outputs]): &(_, [usize; 2])| Slice::all(weights, outputs);
        let dense = |&(weights, size): &(&[f32], [usize; 2])| {
            Dense::new(size, |input, output| weights[input * size[1] + output])
        };
        let outputs = 2 * shape.heads;
        Self {
            shape: shape.clone(),
            sets: [column, rank, suit].map(sparse),
            table: sparse(table),
            hidden: hidden.iter().map(dense).collect(),
            heads: Dense::new([*last, NetShape::MODES * outputs], |input, at| {
                let head = heads.get(outputs * input + at % outputs);
                let mode = modes.get(2 * (NetShape::MODES * input + at / outputs) + at % 2);
                output[2 * input + at % 2] + head.unwrap_or(&0.0) + mode.unwrap_or(&0.0)
            }),
        }
    }

    /// The value and the advantage. `head` counts through all modes.
    #[inline(always)]
    pub fn outputs(&self, units: &mut Units, hints: &[i16; HINTS], head: usize) -> [f64; 2] {
        let Units { pooled, hidden } = units;
        let half = pooled.len() / 2;
        let (mut beyond, afterstate) = pooled.split_at_mut(half);
        for (after, beyond) in lanes(afterstate).zip(lanes(beyond)) {
            *after -= *beyond;
        }
        for (set, layer) in Set::ALL.iter().zip(&self.sets) {
            let own = beyond.split_off_mut(..layer.len()).unwrap_or_default();
            lanes(own).for_each(|unit| *unit -= set.centre * ONE);
        }

        hidden.resize(self.shape.hidden.iter().sum::<usize>() / LANES, Vector::default());
        let (mut inputs, mut rest) = (&pooled[..], &mut hidden[..]);
        for (layer, width) in self.hidden.iter().zip(&self.shape.hidden) {
            let own = rest.split_off_mut(..width / LANES).unwrap_or_default();
            for (at, unit) in lanes(own).enumerate() {
                let sum = (layer.output(at, inputs) >> WEIGHT_BITS) + i32::from(*unit);
                *unit = sum.clamp(0, i16::MAX.into()) as i16;
            }
            inputs = own;
        }
        let last = hidden.len() - self.shape.hidden[self.hidden.len() - 1] / LANES;

        let mut padded_hints = Vector::default();
        padded_hints.0[..HINTS].copy_from_slice(hints);
        pooled.extend_from_slice(&hidden[last..]);
        pooled.push(padded_hints);
        let scale = f64::from(i32::from(ONE) << WEIGHT_BITS);
        let value = self.heads.output(2 * head, pooled);
        let advantage = self.heads.output(2 * head + 1, pooled);
        [f64::from(value) / scale, f64::from(advantage) / scale]
    }

    /// How the advantage changes with the pooled units, given those that [`outputs`](Self::outputs) left.
    #[inline(always)]
    pub fn slopes(&self, units: &Units, head: usize) -> Vec<Vector> {
        let (direct, last) = self.heads.row(2 * head + 1).split_at(self.hidden[0].inputs);
        let widened = |&weight: &i16| i32::from(weight) << (SLOPE_BITS - WEIGHT_BITS);
        let mut slopes: Vec<i32> = last.iter().map(widened).collect();
        let mut rest: &[i16] = cast_slice(&units.hidden);
        for (layer, &width) in self.hidden.iter().zip(&self.shape.hidden).rev() {
            let own = rest.split_off(rest.len() - width..).unwrap_or_default();
            let above = std::mem::replace(&mut slopes, vec![0; layer.inputs]);
            for at in (0..width).filter(|&at| own[at] > 0) {
                for (sum, &weight) in slopes.iter_mut().zip(layer.row(at)) {
                    *sum = sum.wrapping_add(above[at].wrapping_mul(weight.into()));
                }
            }
            slopes.iter_mut().for_each(|sum| *sum >>= WEIGHT_BITS);
        }
        let mut vectors = vec![Vector::default(); direct.len() / LANES];
        for (out, (slope, weight)) in lanes(&mut vectors).zip(slopes.iter().zip(direct)) {
            *out = (slope + widened(weight)).clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        }
        vectors
    }
}

#[inline(always)]
fn lanes(vectors: &mut [Vector]) -> impl Iterator<Item = &mut i16> {
    cast_slice_mut(vectors).iter_mut()
}
