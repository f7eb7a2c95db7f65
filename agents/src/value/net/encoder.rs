//! Turns the candidates of one position into the net's inputs.
//!
//! Training wants the inputs as lists. Play adds up their weights at once, and sums each column
//! only once, however many candidates have it.

use std::array;

use spider_gym_env::{COLUMNS, View};

use super::layers::{self, HIDDEN, HINTS, Net, Sum, WIDTH};
use super::{column, fit, table};
use crate::cards::Cards;
use crate::fit::{ColumnMasks, TableMasks};
use crate::hand_made::Phase;
use crate::planner::{Candidates, LeafScorer, Line, Node, PileId, Piles, PlanEnd};
use crate::value::Estimate;

/// A candidate as the inputs of our value net, each of which is on or off.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SparseFeatures {
    /// The inputs that are on, column after column: ten for the best position beyond the
    /// afterstate, and then ten for the afterstate unless that is the same.
    pub column_inputs: Vec<u16>,
    /// How many of those each column has.
    pub column_lengths: Vec<u16>,
    /// The table's inputs that are on.
    pub table_inputs: Vec<u16>,
    /// What the hand-made evaluation says.
    pub hints: [f32; HINTS],
}

#[derive(Clone)]
struct Summed {
    sum: Sum,
    masks: ColumnMasks,
    leaf: i32,
}

/// The columns of one search that the net has met.
#[derive(Clone, Default)]
pub struct Sums {
    /// For each pile, its place in `summed`.
    places: Vec<Option<u16>>,
    summed: Vec<Summed>,
}

pub struct Encoder<'a> {
    view: &'a View,
    piles: &'a Piles,
    lines: &'a [Line],
    phase: Phase,
    leaf: LeafScorer<'a>,
    best_score: i32,
}

impl SparseFeatures {
    /// How many inputs a column has.
    pub const COLUMN_INPUTS: usize = column::INPUTS;
    /// How many the table has.
    pub const TABLE_INPUTS: usize = table::INPUTS;

    /// The inputs for one of the candidates.
    pub fn of(candidates: &Candidates, at: usize) -> Self {
        Encoder::new(candidates).features(&candidates.lines[at])
    }
}

impl<'a> Encoder<'a> {
    pub fn new(candidates: &'a Candidates) -> Self {
        let (view, piles, lines) = (candidates.view(), candidates.piles(), &candidates.lines[..]);
        let (phase, leaf) = (candidates.phase(), candidates.leaf_scorer());
        Self { view, piles, lines, phase, leaf, best_score: candidates.best_score }
    }

    /// Adds an estimate for each candidate to `out`.
    pub fn evaluate(&self, net: &Net, sums: &mut Sums, arch: pulp::Arch, out: &mut Vec<Estimate>) {
        sums.places.clear();
        sums.places.resize(self.piles.count(), None);
        sums.summed.clear();
        out.reserve(self.lines.len());
        arch.dispatch(Forward(self, net, sums, out));
    }

    fn features(&self, line: &Line) -> SparseFeatures {
        let (mut features, census) = (SparseFeatures::default(), &self.leaf.evaluator.census);
        let ends = line.beyond.columns.map(|id| self.masks(id));
        for node in line.nodes() {
            let masks = node.columns.map(|id| self.masks(id));
            let table_masks = TableMasks::of(masks.each_ref());
            for (id, masks) in node.columns.into_iter().zip(&masks) {
                let (inputs, shape) = (&mut features.column_inputs, self.piles[id].shape);
                let before = inputs.len();
                column::own_inputs(shape, self.piles.cards(id), self.view, census, |on| {
                    inputs.push(on)
                });
                inputs.extend(
                    fit::inputs(masks, &table_masks)
                        .into_iter()
                        .chain(self.shared_inputs(line, node)),
                );
                features.column_lengths.push((inputs.len() - before) as u16);
            }
        }
        let links = TableMasks::of(ends.each_ref()).all.links;
        let setting = (self.view, census, self.phase);
        table::inputs(line, links, setting, |on| features.table_inputs.push(on));
        let leaf = line.beyond.columns.map(|id| self.leaf.column(id));
        features.hints =
            self.hints(line, leaf).map(|hint| f32::from(hint) / f32::from(layers::ONE));
        features
    }

    #[inline(always)]
    fn estimate(&self, line: &Line, net: &Net, sums: &mut Sums) -> Estimate {
        let (beyond, links, leaf) = self.pooled(line, &line.beyond, net, sums);
        let afterstate =
            if line.goes_on() { self.pooled(line, &line.afterstate, net, sums).0 } else { beyond };
        let mut table = [0; HIDDEN];
        let setting = (self.view, &self.leaf.evaluator.census, self.phase);
        table::inputs(
            line,
            links,
            setting,
            #[inline(always)]
            |on| net.add_table_input(&mut table, on),
        );
        let [value, advantage] =
            net.outputs(&[beyond, afterstate], &table, &self.hints(line, leaf));
        Estimate { value, advantage }
    }

    /// The sum of a node's columns' activations, its suited links, and each column's leaf score.
    #[inline(always)]
    fn pooled(
        &self,
        line: &Line,
        node: &Node,
        net: &Net,
        sums: &mut Sums,
    ) -> (Sum, Cards, [i32; COLUMNS]) {
        let mut places = [0; COLUMNS];
        for (place, id) in places.iter_mut().zip(node.columns) {
            *place = self.place(id, net, sums);
        }
        let columns: [&Summed; COLUMNS] = array::from_fn(|at| &sums.summed[places[at]]);
        let table_masks = TableMasks::of(columns.map(|column| &column.masks));
        let (mut shared, mut pooled) = ([0; WIDTH], [0; WIDTH]);
        for input in self.shared_inputs(line, node) {
            net.add_column_input(&mut shared, input);
        }
        for column in columns {
            let mut sum = shared;
            layers::add(&mut sum, &column.sum);
            for input in fit::inputs(&column.masks, &table_masks) {
                net.add_column_input(&mut sum, input);
            }
            layers::pool(&mut pooled, &sum);
        }
        (pooled, table_masks.all.links, columns.map(|column| column.leaf))
    }

    #[inline(always)]
    fn place(&self, id: PileId, net: &Net, sums: &mut Sums) -> usize {
        if let Some(place) = sums.places[usize::from(id.0)] {
            return place.into();
        }
        let (mut sum, shape, place) = ([0; WIDTH], self.piles[id].shape, sums.summed.len());
        let (cards, census) = (self.piles.cards(id), &self.leaf.evaluator.census);
        column::own_inputs(
            shape,
            cards,
            self.view,
            census,
            #[inline(always)]
            |on| net.add_column_input(&mut sum, on),
        );
        sums.summed.push(Summed { sum, masks: self.masks(id), leaf: self.leaf.column(id) });
        sums.places[usize::from(id.0)] = Some(place as u16);
        place
    }

    #[inline(always)]
    fn masks(&self, id: PileId) -> ColumnMasks {
        let cards = self.piles.cards(id).map(|(card, under)| (card, under.top));
        ColumnMasks::of(self.piles[id].shape.top, self.piles[id].shape.face_down > 0, cards)
    }

    #[inline(always)]
    fn shared_inputs(&self, line: &Line, node: &Node) -> [u16; 2] {
        column::shared_inputs(node.sums.ends, self.view.deals_left(), line.end == PlanEnd::Deal)
    }

    #[inline(always)]
    fn hints(&self, line: &Line, columns: [i32; COLUMNS]) -> [i16; HINTS] {
        let lag = line.beyond.score.wrapping_sub(self.best_score);
        table::hints(line, self.view, self.phase, lag, self.leaf.line(line, columns))
    }
}

/// All that is inlined into it is compiled once for each set of vector instructions.
struct Forward<'a>(&'a Encoder<'a>, &'a Net, &'a mut Sums, &'a mut Vec<Estimate>);

impl pulp::WithSimd for Forward<'_> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        let Self(encoder, net, sums, out) = self;
        for line in encoder.lines {
            out.push(encoder.estimate(line, net, sums));
        }
    }
}
