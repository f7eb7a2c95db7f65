//! The net near one plan, as a bias for the planner.
//!
//! The layers above the sets are replaced by their gradient there, and the inputs that depend on
//! other columns are held as they were. What is left is a sum over piles.

use std::sync::Arc;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

use spider_gym_env::{COLUMNS, View};

use super::inputs::table::ONE;
use super::inputs::{Input, column, outline, rank, suit};
use super::layers::{MAX_MEMBERS, Net, SLOPE_BITS, Slice, Vector};
use super::shape::Set;
use crate::hand_made::score_of;
use crate::planner::{Bias, PileId, Piles};

/// How much the net counts beside the hand-made score. That must still lead through the moves that
/// can be taken back, where the net's judgement is flat.
const WEIGHT: f64 = 3.0;
/// Where the suits' inputs start in [`Gradient::blocks`].
const RANK_INPUTS: usize = Set::ALL[1].members * rank::BLOCK_INPUTS;
const BLOCK_INPUTS: usize = RANK_INPUTS + Set::ALL[2].members * suit::BLOCK_INPUTS;

pub struct Gradient {
    net: Arc<Net>,
    arch: pulp::Arch,
    view: View,
    /// For each slice of the columns' layer: the mean of what the other columns add, and the slopes.
    columns: Vec<[Vector; 2]>,
    /// For each slice of the ranks' layer and of the suits', each member's slopes.
    members: [Vec<[Vector; MAX_MEMBERS]>; 2],
    /// What each input of a block is worth, or 0 until a pile has it. Few of them ever come up.
    blocks: [AtomicI32; BLOCK_INPUTS],
    weight: i64,
}

impl Gradient {
    /// `position` has the inputs of the plan's last position, and `slopes` are of its pooled units.
    #[inline(always)]
    pub fn new(
        (net, arch): (&Arc<Net>, pulp::Arch),
        view: &View,
        position: &[Vec<Input>; 3],
        slopes: Vec<Vector>,
    ) -> Self {
        let (mut slopes, mut columns) = (slopes.into_iter(), Vec::new());
        for (slice, slopes) in net.sets[0].iter().zip(&mut slopes) {
            columns.push([slice.mean(&position[0], COLUMNS as i32), slopes]);
        }
        let mut members = [Vec::new(), Vec::new()];
        for (set, members) in (1..).zip(&mut members) {
            for (slice, slopes) in net.sets[set].iter().zip(&mut slopes) {
                let mut own = slice.members(&position[set]);
                for sums in &mut own {
                    *sums = slopes.where_open(*sums, Set::ALL[set]);
                }
                members.push(own);
            }
        }
        let (net, weight) = (Arc::clone(net), score_of(WEIGHT).into());
        Self {
            net,
            arch,
            view: *view,
            columns,
            members,
            blocks: [const { AtomicI32::new(0) }; _],
            weight,
        }
    }

    /// For an input of the ranks (0) or of the suits (1).
    #[inline(always)]
    fn of_block(&self, set: usize, input: Input) -> i32 {
        let (start, inputs) = [(0, rank::BLOCK_INPUTS), (RANK_INPUTS, suit::BLOCK_INPUTS)][set];
        let member = usize::from(input.member);
        let known = &self.blocks[start + member * inputs + usize::from(input.number)];
        if known.load(Relaxed) == 0 {
            known.store(worth(&self.net.sets[set + 1], &self.members[set], input) | 1, Relaxed);
        }
        known.load(Relaxed)
    }
}

#[inline(never)]
fn worth(layer: &[Slice], slopes: &[[Vector; MAX_MEMBERS]], input: Input) -> i32 {
    let product = |(slice, slopes): (&Slice, &[Vector; MAX_MEMBERS])| {
        slice.row(input.number).dot(&slopes[usize::from(input.member)])
    };
    layer.iter().zip(slopes).map(product).fold(0, i32::wrapping_add)
}

impl Bias for Gradient {
    fn of(&self, piles: &Piles, id: PileId) -> i32 {
        let product = self.arch.dispatch(OfPile(self, piles, id));
        ((i64::from(product) * self.weight) >> (SLOPE_BITS + ONE.ilog2())) as i32
    }
}

/// The product of a pile's units and their slopes.
struct OfPile<'a>(&'a Gradient, &'a Piles, PileId);

impl pulp::WithSimd for OfPile<'_> {
    type Output = i32;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> i32 {
        let Self(gradient @ Gradient { net, view, columns, .. }, piles, id) = self;
        let (mut inputs, mut count, mut total) = ([0; column::MOST_INPUTS], 0, 0i32);
        let on = |input| {
            inputs[count % column::MOST_INPUTS] = input;
            count += 1;
        };
        column::own_inputs(piles[id].shape, piles.cards(id), view, &piles.evaluator.census, on);
        for (slice, [others, slopes]) in net.sets[0].iter().zip(columns) {
            let sums = slice.add(*others, inputs.iter().copied().take(count));
            total = total.wrapping_add(sums.clamped(Set::ALL[0]).dot(slopes));
        }
        for block in outline::blocks(piles.cards(id)) {
            let mut on = |set, input| total = total.wrapping_add(gradient.of_block(set, input));
            rank::block_inputs(
                block,
                #[inline(always)]
                |input| on(0, input),
            );
            suit::block_inputs(
                block,
                #[inline(always)]
                |input| on(1, input),
            );
        }
        total
    }
}
