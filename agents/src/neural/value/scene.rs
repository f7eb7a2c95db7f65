//! Runs the net on the ways that one search found. Each column is summed once, however many ways have it.

use std::array;

use spider_gym_env::{COLUMNS, View};

use super::column;
use super::fit::{Market, Marks};
use super::net::{self, HIDDEN, HINTS, Net, Sum, WIDTH};
use super::table;
use crate::cards::Cards;
use crate::evaluation::{Evaluation, Stage};
use crate::planner::{Node, PileId, Piles, Planner, Sequel, Way};

/// What the net makes of a way, in log-odds of winning.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Verdict {
    pub value: f64,
    /// Only differences between the ways of one search count, and they are finer than the values'.
    pub merit: f64,
}

/// A way as the net's inputs, for training.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Sketch {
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
    marks: Marks,
    outlook: i32,
}

/// The columns of one search that the net has met.
#[derive(Default)]
pub struct Sums {
    /// For each pile, its place in `summed`.
    places: Vec<Option<u16>>,
    summed: Vec<Summed>,
}

pub struct Scene<'a> {
    view: &'a View,
    piles: &'a Piles,
    stage: Stage,
    outlook: Evaluation,
    best_score: i32,
}

impl<'a> Scene<'a> {
    /// `ways` must be from the planner's last search.
    pub fn new(view: &'a View, planner: &'a Planner, ways: &[Way]) -> Self {
        let (piles, terms) = (planner.piles(), planner.weights.outlook.at(view.deals_left()));
        let outlook = Evaluation { terms, census: piles.evaluation.census };
        let best_score = ways.iter().map(|way| way.end.score).max().unwrap_or(0);
        Self { view, piles, stage: planner.stage(), outlook, best_score }
    }

    pub fn judge(
        &self,
        ways: &[Way],
        net: &Net,
        sums: &mut Sums,
        arch: pulp::Arch,
    ) -> Vec<Verdict> {
        sums.places.clear();
        sums.places.resize(self.piles.count(), None);
        sums.summed.clear();
        arch.dispatch(Judging(self, ways, net, sums))
    }

    pub fn sketch(&self, way: &Way) -> Sketch {
        let (mut sketch, census) = (Sketch::default(), &self.outlook.census);
        let ends = way.end.columns.map(|id| self.marks(id));
        for node in way.nodes() {
            let marks = node.columns.map(|id| self.marks(id));
            let market = Market::of(marks.each_ref());
            for (id, marks) in node.columns.into_iter().zip(&marks) {
                let (inputs, shape) = (&mut sketch.column_inputs, self.piles[id].shape);
                let before = inputs.len();
                column::own_inputs(shape, self.piles.cards(id), self.view, census, |on| {
                    inputs.push(on)
                });
                inputs.extend(market.fit(marks).into_iter().chain(self.shared_inputs(way, node)));
                sketch.column_lengths.push((inputs.len() - before) as u16);
            }
        }
        let links = Market::of(ends.each_ref()).all.links;
        let setting = (self.view, census, self.stage);
        table::inputs(way, links, setting, |on| sketch.table_inputs.push(on));
        let outlook = way.end.columns.map(|id| self.column_outlook(id));
        sketch.hints = self.hints(way, outlook).map(|hint| f32::from(hint) / f32::from(net::ONE));
        sketch
    }

    #[inline(always)]
    fn verdict(&self, way: &Way, net: &Net, sums: &mut Sums) -> Verdict {
        let (end, links, outlook) = self.pooled(way, &way.end, net, sums);
        let turn = if way.goes_on() { self.pooled(way, &way.turn, net, sums).0 } else { end };
        let mut table = [0; HIDDEN];
        let setting = (self.view, &self.outlook.census, self.stage);
        table::inputs(
            way,
            links,
            setting,
            #[inline(always)]
            |on| net.add_table_input(&mut table, on),
        );
        let [value, merit] = net.outputs(&[end, turn], &table, &self.hints(way, outlook));
        Verdict { value, merit }
    }

    /// The sum of a node's columns' activations, its suited links, and each column's outlook.
    #[inline(always)]
    fn pooled(
        &self,
        way: &Way,
        node: &Node,
        net: &Net,
        sums: &mut Sums,
    ) -> (Sum, Cards, [i32; COLUMNS]) {
        let mut places = [0; COLUMNS];
        for (place, id) in places.iter_mut().zip(node.columns) {
            *place = self.place(id, net, sums);
        }
        let columns: [&Summed; COLUMNS] = array::from_fn(|at| &sums.summed[places[at]]);
        let market = Market::of(columns.map(|column| &column.marks));
        let (mut shared, mut pooled) = ([0; WIDTH], [0; WIDTH]);
        for input in self.shared_inputs(way, node) {
            net.add_column_input(&mut shared, input);
        }
        for column in columns {
            let mut sum = shared;
            net::add(&mut sum, &column.sum);
            for input in market.fit(&column.marks) {
                net.add_column_input(&mut sum, input);
            }
            net::pool(&mut pooled, &sum);
        }
        (pooled, market.all.links, columns.map(|column| column.outlook))
    }

    #[inline(always)]
    fn place(&self, id: PileId, net: &Net, sums: &mut Sums) -> usize {
        if let Some(place) = sums.places[usize::from(id.0)] {
            return place.into();
        }
        let (mut sum, shape, place) = ([0; WIDTH], self.piles[id].shape, sums.summed.len());
        let (cards, census) = (self.piles.cards(id), &self.outlook.census);
        column::own_inputs(
            shape,
            cards,
            self.view,
            census,
            #[inline(always)]
            |on| net.add_column_input(&mut sum, on),
        );
        sums.summed.push(Summed { sum, marks: self.marks(id), outlook: self.column_outlook(id) });
        sums.places[usize::from(id.0)] = Some(place as u16);
        place
    }

    #[inline(always)]
    fn marks(&self, id: PileId) -> Marks {
        Marks::of(self.piles[id].shape, self.piles.cards(id))
    }

    #[inline(always)]
    fn column_outlook(&self, id: PileId) -> i32 {
        let (mut score, shape) = (0, self.piles[id].shape);
        self.outlook.face_down(shape, &mut score);
        for (card, under) in self.piles.cards(id) {
            self.outlook.card(card, under, &mut score);
        }
        self.outlook.column(shape, &mut score);
        score
    }

    #[inline(always)]
    fn shared_inputs(&self, way: &Way, node: &Node) -> [u16; 2] {
        column::shared_inputs(node.sums.ends, self.view.deals_left(), way.sequel == Sequel::Deal)
    }

    #[inline(always)]
    fn hints(&self, way: &Way, columns: [i32; COLUMNS]) -> [i16; HINTS] {
        let mut outlook = columns.into_iter().fold(0, i32::wrapping_add);
        let runs = self.view.runs() + usize::from(way.end.runs);
        self.outlook.beyond_columns(way.end.sums.ends, runs, self.view.deals_left(), &mut outlook);
        let lag = way.end.score.wrapping_sub(self.best_score);
        table::hints(way, self.view, self.stage, lag, outlook)
    }
}

/// All that is inlined into it is compiled once for each set of vector instructions.
struct Judging<'a>(&'a Scene<'a>, &'a [Way], &'a Net, &'a mut Sums);

impl pulp::WithSimd for Judging<'_> {
    type Output = Vec<Verdict>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Vec<Verdict> {
        let Self(scene, ways, net, sums) = self;
        let mut verdicts = Vec::with_capacity(ways.len());
        for way in ways {
            verdicts.push(scene.verdict(way, net, sums));
        }
        verdicts
    }
}
