//! Best-first search over what is face up. An uncovered card blocks its column until it is seen.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, VecDeque};

use rustc_hash::FxHashSet;
use spider_gym_env::{COLUMNS, Dealing, RANKS, Tableau, View};

use super::plays::{self, Play, Splits};
use super::position::{Effects, Position, Totals};
use super::weights::{Terms, Weights};

/// Of two routes to equal positions, the shorter wins.
const STEP_COST: i32 = 1;
/// Positions that a search for a deal may add to its budget before it finds any.
const OVERTIME: usize = 100_000;

/// Which positions a search may end in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Goal {
    /// Any that is better than the start.
    Improve,
    /// One in which dealing is legal, or a card turns.
    Deal,
    /// Any that is better, or in which a card turns or a run leaves, whatever it costs.
    Escape,
}

/// A position that has been valued. It is rebuilt from its parent if it is ever expanded.
#[derive(Clone, Copy)]
struct Node {
    /// Its parent's place in `expanded`.
    parent: u32,
    play: Play,
}

/// Holds only memory, to be used again.
#[derive(Default)]
pub struct Search {
    nodes: Vec<Node>,
    /// Each with the node that it was, unless it is the start.
    expanded: Vec<(Position, Option<Node>)>,
    /// Priorities, and places in `nodes`.
    open: BinaryHeap<(i32, Reverse<u32>)>,
    seen: FxHashSet<u64>,
    plays: Vec<Play>,
    effects: Effects,
}

impl Search {
    /// The fingerprints after each move on the way to the best position among about `budget`.
    pub fn route(
        &mut self,
        view: &View,
        weights: &Weights,
        goal: Goal,
        budget: usize,
    ) -> VecDeque<u64> {
        let terms = match goal {
            Goal::Deal => &weights.deal,
            _ if view.deals_left() == 0 => &weights.endgame,
            _ => &weights.play,
        };
        let best = pulp::Arch::new().dispatch(Run { search: self, view, terms, goal, budget });
        let path: Vec<_> =
            std::iter::successors(best, |node| self.expanded[node.parent as usize].1).collect();
        let (mut tableau, mut route) = (*view.tableau(), VecDeque::new());
        let mut passed = |tableau: &Tableau| route.push_back(tableau.fingerprint());
        for carry in path.iter().rev().flat_map(|node| node.play.carries()) {
            if carry.unfold(&mut tableau, &mut passed).is_break() {
                break;
            }
        }
        route
    }

    fn restart(&mut self, start: Position) {
        self.nodes.clear();
        self.open.clear();
        self.effects.clear();
        self.seen.clear();
        self.seen.insert(start.totals.fingerprint);
        self.expanded.clear();
        self.expanded.push((start, None));
    }
}

/// One search. All that it calls is inlined, to be compiled for each set of vector instructions.
struct Run<'a> {
    search: &'a mut Search,
    view: &'a View,
    terms: &'a Terms,
    goal: Goal,
    budget: usize,
}

impl pulp::WithSimd for Run<'_> {
    type Output = Option<Node>;

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) -> Option<Node> {
        let Self { search, view, terms, goal, budget } = self;
        let must_fill = view.dealing() == Dealing::Strict && view.deals_left() > 0;
        let splits = match goal {
            Goal::Improve => Splits::ToJoin,
            Goal::Deal => Splits::ToFill,
            Goal::Escape => Splits::Any,
        };
        let start = Position::new(view.tableau(), terms);
        let start_value = start.value(terms);
        let is_goal = |totals: &Totals, value: i32| match goal {
            Goal::Improve => value > start_value,
            Goal::Deal => !must_fill || totals.uncovered || totals.empty == 0,
            Goal::Escape => value > start_value || totals.uncovered || totals.runs > 0,
        };
        // Strict dealing needs a card for each column, so a run may have to be held back.
        let spare_runs = match must_fill {
            true => (view.tableau().card_count().saturating_sub(COLUMNS) / RANKS) as i32,
            false => i32::MAX,
        };
        let mut best = is_goal(&start.totals, start_value).then_some((start_value, None));
        search.restart(start);

        loop {
            let parent = search.expanded.len() - 1;
            let position = &search.expanded[parent].0;
            plays::generate(&position.tableau, &position.sequences, splits, &mut search.plays);
            for &play in &search.plays {
                let effect = search.effects.of(position, play, terms);
                let totals = position.totals_after(play, effect, terms);
                if totals.runs > spare_runs || !search.seen.insert(totals.fingerprint) {
                    continue;
                }
                let node = Node { parent: parent as u32, play };
                let value =
                    position.value_after(play, effect, &totals, terms) - STEP_COST * totals.depth;
                if best.is_none_or(|(best, _)| value > best) && is_goal(&totals, value) {
                    best = Some((value, Some(node)));
                }
                let priority = value
                    + totals.depth * i32::from(terms.search_depth)
                    + totals.empty * i32::from(terms.search_empty);
                search.open.push((priority, Reverse(search.nodes.len() as u32)));
                search.nodes.push(node);
            }

            let overtime = if goal == Goal::Deal && best.is_none() { OVERTIME } else { 0 };
            let next = search.open.pop().filter(|_| search.nodes.len() < budget + overtime);
            let Some((_, Reverse(next))) = next else { return best?.1 };
            let node = search.nodes[next as usize];
            search.expanded.extend_from_within(node.parent as usize..=node.parent as usize);
            let (position, reached_by) = &mut search.expanded[parent + 1];
            position.advance(node.play, search.effects.of(position, node.play, terms), terms);
            *reached_by = Some(node);
        }
    }
}
