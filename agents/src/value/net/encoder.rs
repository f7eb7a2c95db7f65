//! Turns the candidates of one position into the net's inputs. It studies each column only once,
//! however many candidates have it.

use std::array;
use std::ops::Range;

use spider_gym_env::{COLUMNS, RANKS, Suit, View};

use super::inputs::chain::Chains;
use super::inputs::outline::{self, Outline};
use super::inputs::table::HINTS;
use super::inputs::{Input, column, fit, mode, rank, suit, table};
use super::shape::NetShape;
use crate::fit::{ColumnMasks, TableMasks};
use crate::hand_made::{Phase, mode_index};
use crate::planner::{Candidates, LeafScorer, Node, Packed, PileId, Piles, PlanEnd};

/// A candidate as the inputs of our value net, each of which is on or off.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct SparseFeatures {
    /// The inputs that are on for the columns, the ranks and the suits: in the best position beyond
    /// the afterstate, and then in the afterstate unless that is the same.
    pub positions: Vec<[Vec<Input>; 3]>,
    /// The table's inputs that are on.
    pub table: Vec<u16>,
    /// What the hand-made evaluation says.
    pub hints: [f32; HINTS],
    /// The output layer that judges it.
    pub head: usize,
    /// The same for its mode: 0, 1 or 2 for one, two or four suits.
    pub mode: usize,
}

/// What holds for a column wherever it stands.
#[derive(Clone)]
struct Studied {
    /// Where its inputs to each set lie in [`Memory::own`].
    own: [Range<usize>; 3],
    masks: ColumnMasks,
    outline: Outline,
    leaf: i32,
}

/// What an encoder keeps while it works on one search's candidates.
#[derive(Clone, Default)]
pub struct Memory {
    /// For each pile, its place in `studied`.
    places: Vec<Option<u16>>,
    studied: Vec<Studied>,
    own: [Vec<Input>; 3],
    /// The last position's inputs. Those of the columns are only what depends on the other columns,
    /// equally many for each, in order.
    pub position: [Vec<Input>; 3],
    /// The last candidate's inputs for the table.
    pub table: Vec<u16>,
}

impl Memory {
    /// How many different columns it has met.
    pub fn columns(&self) -> usize {
        self.studied.len()
    }

    /// The numbers of one column's own inputs.
    #[inline(always)]
    pub fn own_inputs(&self, place: usize) -> impl Iterator<Item = u16> + Clone {
        self.own[0][self.studied[place].own[0].clone()].iter().map(|input| input.number)
    }
}

pub struct Encoder<'a> {
    shape: &'a NetShape,
    view: &'a View,
    piles: &'a Piles,
    phase: Phase,
    leaf: LeafScorer<'a>,
    best_score: i32,
    pub memory: &'a mut Memory,
}

impl<'a> Encoder<'a> {
    pub fn new(shape: &'a NetShape, candidates: &'a Candidates, memory: &'a mut Memory) -> Self {
        let (view, piles) = (candidates.view(), candidates.piles());
        memory.places.clear();
        memory.places.resize(piles.count(), None);
        memory.studied.clear();
        memory.own.iter_mut().for_each(Vec::clear);
        let (phase, leaf) = (candidates.phase(), candidates.leaf_scorer());
        Self { shape, view, piles, phase, leaf, best_score: candidates.best_score, memory }
    }

    pub fn features(&mut self, candidate: &Packed) -> SparseFeatures {
        let mut positions = Vec::new();
        for (number, node) in candidate.nodes().enumerate() {
            let places = self.encode(candidate, node, number == 0);
            let mut sets = self.memory.position.clone();
            for (member, place) in (0u16..).zip(places) {
                sets[0].extend(self.memory.own_inputs(place).map(|own| Input::new(member, own)));
            }
            positions.push(sets);
        }
        let hints = self.hints(candidate).map(|hint| f32::from(hint) / f32::from(table::ONE));
        SparseFeatures {
            positions,
            table: self.memory.table.clone(),
            hints,
            head: self.head(candidate),
            mode: self.mode(),
        }
    }

    /// Leaves the inputs of one of a candidate's nodes in the memory, and gives its columns' places
    /// there. The position beyond must come first.
    #[inline(always)]
    pub fn encode(&mut self, candidate: &Packed, node: &Node, is_beyond: bool) -> [usize; COLUMNS] {
        let mut places = [0; COLUMNS];
        for (place, id) in places.iter_mut().zip(node.columns) {
            *place = self.place(id);
        }
        let (shape, census, ends) = (self.shape, &self.leaf.evaluator.census, node.sums.ends);
        let (deals_left, deals_next) = (self.view.deals_left(), candidate.end == PlanEnd::Deal);
        let Memory { studied, own, position, table, .. } = &mut *self.memory;
        position.iter_mut().for_each(Vec::clear);
        let [columns, ranks, suits] = position;

        let studied: [&Studied; COLUMNS] = array::from_fn(|at| &studied[places[at]]);
        let masks = TableMasks::of(studied.map(|column| &column.masks));
        let modes = shape.modes.then(|| mode::inputs(self.view));
        if is_beyond {
            table.clear();
            table::inputs(candidate, masks.all.links, (self.view, census, self.phase), table);
            table.extend(modes.map(|modes| modes[3]));
        }
        let outlines = studied.map(|column| &column.outline);
        let across = match shape.needs_outlines() {
            true => Some((outline::layers_of(outlines), Chains::of(outlines, ends.empty() > 0))),
            false => None,
        };
        let shared = fit::shared_inputs(ends, deals_left, deals_next);
        for (at, column) in studied.into_iter().enumerate() {
            let input = |number| Input::new(at as u16, number);
            columns.extend(shared.map(input));
            columns.extend(modes.map(|modes| input(modes[0])));
            columns.extend(fit::inputs(&column.masks, &masks).map(input));
            if let Some((layers, chains)) = across.as_ref().filter(|_| shape.chains) {
                columns
                    .extend(chains.column_inputs(at, &column.outline, layers, census).map(input));
            }
        }

        let Some((layers, chains)) = &across else { return places };
        for column in studied {
            ranks.extend_from_slice(&own[1][column.own[1].clone()]);
            suits.extend_from_slice(&own[2][column.own[2].clone()]);
        }
        if shape.ranks > 0 {
            rank::inputs((census, deals_left as u8, deals_next), ends, layers, chains, ranks);
        }
        if shape.suits > 0 {
            suit::inputs((deals_left as u8, deals_next), layers, masks.all.links, suits);
        }
        if let Some([_, rank, suit, _]) = modes {
            ranks.extend((0..RANKS as u16).map(|member| Input::new(member, rank)));
            suits.extend(Suit::ALL.map(|member| Input::new(member as u16, suit)));
        }
        if shape.chains {
            table.extend(chains.table_inputs(u8::from(!is_beyond), census));
            if !candidate.goes_on() {
                table.extend(chains.table_inputs(1, census));
            }
        }
        places
    }

    /// For a candidate that has been encoded.
    #[inline(always)]
    pub fn hints(&self, candidate: &Packed) -> [i16; HINTS] {
        let Memory { places, studied, .. } = &*self.memory;
        let leaf =
            |id: PileId| places[usize::from(id.0)].map_or(0, |at| studied[usize::from(at)].leaf);
        let lag = candidate.beyond.hand_made_score().wrapping_sub(self.best_score);
        table::hints(
            candidate,
            self.view,
            self.phase,
            lag,
            self.leaf.leaf_value(candidate, candidate.beyond.columns.map(leaf)),
        )
    }

    #[inline(always)]
    pub fn head(&self, candidate: &Packed) -> usize {
        self.shape.head(self.view.deals_left(), candidate.end == PlanEnd::Deal)
    }

    #[inline(always)]
    pub fn mode(&self) -> usize {
        mode_index(self.view.suits())
    }

    #[inline(always)]
    fn place(&mut self, id: PileId) -> usize {
        let Memory { places, studied, own, .. } = &mut *self.memory;
        if let Some(place) = places[usize::from(id.0)] {
            return place.into();
        }
        let (piles, shape, starts) =
            (self.piles, self.piles[id].shape, own.each_ref().map(Vec::len));
        let [columns, ranks, suits] = own;
        let on = |number| columns.push(Input::new(0u16, number));
        column::own_inputs(shape, piles.cards(id), self.view, &self.leaf.evaluator.census, on);
        let mut outline = Outline::default();
        if self.shape.needs_outlines() {
            for block in outline::blocks(piles.cards(id)) {
                outline.add(block);
                if self.shape.ranks > 0 {
                    rank::block_inputs(block, |input| ranks.push(input));
                }
                if self.shape.suits > 0 {
                    suit::block_inputs(block, |input| suits.push(input));
                }
            }
        }
        let cards = piles.cards(id).map(|(card, under)| (card, under.top));
        places[usize::from(id.0)] = Some(studied.len() as u16);
        studied.push(Studied {
            own: array::from_fn(|set| starts[set]..own[set].len()),
            masks: ColumnMasks::of(shape.top, shape.face_down > 0, cards),
            outline,
            leaf: self.leaf.column(id),
        });
        studied.len() - 1
    }
}
