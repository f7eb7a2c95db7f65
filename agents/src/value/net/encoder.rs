//! Runs the net on the ways that one search found. Each column is summed once, however many ways have it.

use std::array;

use spider_gym_env::{COLUMNS, View};

use super::column;
use super::fit::{ColumnMasks, TableMasks};
use super::layers::{self, HIDDEN, HINTS, Net, Sum, WIDTH};
use super::table;
use crate::cards::Cards;
use crate::hand_made::{Evaluator, Phase};
use crate::planner::{Line, Node, PileId, Piles, PlanEnd, Planner};

/// What the net makes of a way, in log-odds of winning.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    pub value: f64,
    /// Only differences between the ways of one search count, and they are finer than the values'.
    pub advantage: f64,
}

/// A way as the net's inputs, for training.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct SparseFeatures {
    /// The inputs that are on, column after column: ten for the way's end, and then ten for its
    /// turn unless that is the same.
    pub column_inputs: Vec<u16>,
    /// How many of those each column has.
    pub column_lengths: Vec<u16>,
    /// The table's inputs that are on.
    pub table_inputs: Vec<u16>,
    /// What the hand-made evaluation says.
    pub hints: [f32; HINTS],
}

struct Summed {
    sum: Sum,
    masks: ColumnMasks,
    leaf: i32,
}

/// The columns of one search that the net has met.
#[derive(Default)]
pub struct Sums {
    /// For each pile, its place in `summed`.
    places: Vec<Option<u16>>,
    summed: Vec<Summed>,
}

pub struct Encoder<'a> {
    view: &'a View,
    piles: &'a Piles,
    phase: Phase,
    leaf: Evaluator,
    best_score: i32,
}

impl<'a> Encoder<'a> {
    /// `ways` must be from the planner's last search.
    pub fn new(view: &'a View, planner: &'a Planner, lines: &[Line]) -> Self {
        let (piles, terms) = (planner.piles(), planner.weights.leaf.at(view.deals_left()));
        let leaf = Evaluator { terms, census: piles.evaluation.census };
        let best_score = lines.iter().map(|line| line.beyond.score).max().unwrap_or(0);
        Self { view, piles, phase: planner.phase(), leaf, best_score }
    }

    pub fn judge(
        &self,
        lines: &[Line],
        net: &Net,
        sums: &mut Sums,
        arch: pulp::Arch,
    ) -> Vec<Estimate> {
        sums.places.clear();
        sums.places.resize(self.piles.count(), None);
        sums.summed.clear();
        arch.dispatch(Judging(self, lines, net, sums))
    }

    pub fn features(&self, line: &Line) -> SparseFeatures {
        let (mut features, census) = (SparseFeatures::default(), &self.leaf.census);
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
                    table_masks.fit(masks).into_iter().chain(self.shared_inputs(line, node)),
                );
                features.column_lengths.push((inputs.len() - before) as u16);
            }
        }
        let links = TableMasks::of(ends.each_ref()).all.links;
        let setting = (self.view, census, self.phase);
        table::inputs(line, links, setting, |on| features.table_inputs.push(on));
        let leaf = line.beyond.columns.map(|id| self.column_leaf(id));
        features.hints =
            self.hints(line, leaf).map(|hint| f32::from(hint) / f32::from(layers::ONE));
        features
    }

    #[inline(always)]
    fn estimate(&self, line: &Line, net: &Net, sums: &mut Sums) -> Estimate {
        let (end, links, leaf) = self.pooled(line, &line.beyond, net, sums);
        let turn =
            if line.goes_on() { self.pooled(line, &line.afterstate, net, sums).0 } else { end };
        let mut table = [0; HIDDEN];
        let setting = (self.view, &self.leaf.census, self.phase);
        table::inputs(
            line,
            links,
            setting,
            #[inline(always)]
            |on| net.add_table_input(&mut table, on),
        );
        let [value, advantage] = net.outputs(&[end, turn], &table, &self.hints(line, leaf));
        Estimate { value, advantage }
    }

    /// The sum of a node's columns' activations, its suited links, and each column's leaf.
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
            for input in table_masks.fit(&column.masks) {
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
        let (cards, census) = (self.piles.cards(id), &self.leaf.census);
        column::own_inputs(
            shape,
            cards,
            self.view,
            census,
            #[inline(always)]
            |on| net.add_column_input(&mut sum, on),
        );
        sums.summed.push(Summed { sum, masks: self.masks(id), leaf: self.column_leaf(id) });
        sums.places[usize::from(id.0)] = Some(place as u16);
        place
    }

    #[inline(always)]
    fn masks(&self, id: PileId) -> ColumnMasks {
        ColumnMasks::of(self.piles[id].shape, self.piles.cards(id))
    }

    #[inline(always)]
    fn column_leaf(&self, id: PileId) -> i32 {
        let (mut score, shape) = (0, self.piles[id].shape);
        self.leaf.face_down(shape, &mut score);
        for (card, under) in self.piles.cards(id) {
            self.leaf.card(card, under, &mut score);
        }
        self.leaf.column(shape, &mut score);
        score
    }

    #[inline(always)]
    fn shared_inputs(&self, line: &Line, node: &Node) -> [u16; 2] {
        column::shared_inputs(node.sums.ends, self.view.deals_left(), line.end == PlanEnd::Deal)
    }

    #[inline(always)]
    fn hints(&self, line: &Line, columns: [i32; COLUMNS]) -> [i16; HINTS] {
        let mut leaf = columns.into_iter().fold(0, i32::wrapping_add);
        let runs = self.view.runs() + usize::from(line.beyond.runs);
        self.leaf.beyond_columns(line.beyond.sums.ends, runs, self.view.deals_left(), &mut leaf);
        let lag = line.beyond.score.wrapping_sub(self.best_score);
        table::hints(line, self.view, self.phase, lag, leaf)
    }
}

/// All that is inlined into it is compiled once for each set of vector instructions.
struct Judging<'a>(&'a Encoder<'a>, &'a [Line], &'a Net, &'a mut Sums);

impl pulp::WithSimd for Judging<'_> {
    type Output = Vec<Estimate>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Vec<Estimate> {
        let Self(encoder, lines, net, sums) = self;
        let mut estimates = Vec::with_capacity(lines.len());
        for line in lines {
            estimates.push(encoder.estimate(line, net, sums));
        }
        estimates
    }
}
