//! One pass through a game, stage by stage.
//!
//! Each stage is a best-first search with a budget of its own, so a hard early stage can't starve
//! the later ones. Every position that it visits is a lead for the next stage.

use rustc_hash::FxHashSet;
use spider_gym_env::{Game, Move, Status};

use crate::clock::Clock;
use crate::evaluation::Evaluation;
use crate::frontier::{Frontier, Lead};
use crate::moves::shifts;
use crate::stage::{Aim, Stage};
use crate::tree::{LONGEST_LINE, Node, ROOT, Tree, after};

/// The table of seen positions has this many slots for each unit of width.
const SLOTS_PER_WIDTH: usize = 16;

/// How a sweep, or one of its stages, ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Won(Vec<Move>),
    /// It left leads unvisited.
    TooNarrow,
    /// It followed every lead. That is no proof, as it goes by hashes and skips moves.
    DeadEnd,
    OutOfTime,
}

#[derive(Clone, Copy)]
pub struct Sweep {
    /// About how many positions each stage may visit. A power of two, so that tables fit exactly.
    pub width: usize,
    /// Varies the evaluation, so that no two sweeps fail in the same way.
    pub round: u32,
}

impl Sweep {
    /// The memory that running it takes.
    pub fn bytes(self, start: &Game) -> usize {
        self.nodes(start) * Tree::BYTES_PER_NODE
            + 2 * self.room() * Frontier::BYTES_PER_LEAD
            + self.width * SLOTS_PER_WIDTH * (size_of::<u64>() + 1)
    }

    pub fn run(self, start: &Game, clock: &Clock<'_>) -> Ending {
        let mut search = Search {
            sweep: self,
            start,
            clock,
            tree: Tree::new(start, self.nodes(start)),
            seen: FxHashSet::with_capacity_and_hasher(self.room(), Default::default()),
            frontier: Frontier::with_room(self.room()),
            next_frontier: Frontier::with_room(self.room()),
        };
        let first = Stage::first(start.view().deals_left());
        let appraisal = Evaluation::new(start, first, self.round).position(start.view());
        search.frontier.push(Lead { node: ROOT, step: None }, appraisal);

        let mut ending = Ending::DeadEnd;
        for stage in first.onwards() {
            match search.explore(stage) {
                Ending::DeadEnd => {}
                Ending::TooNarrow => ending = Ending::TooNarrow,
                last @ (Ending::Won(_) | Ending::OutOfTime) => return last,
            }
            search.begin_next_stage();
        }
        ending
    }

    fn nodes(self, start: &Game) -> usize {
        let stages = Stage::first(start.view().deals_left()).onwards();
        stages.map(|stage| stage.visits(self.width)).sum()
    }

    /// How many positions a stage may see: as many as the table takes without growing.
    fn room(self) -> usize {
        self.width * SLOTS_PER_WIDTH / 8 * 7
    }
}

/// A sweep under way. All of its memory is set aside at the start.
struct Search<'a> {
    sweep: Sweep,
    start: &'a Game,
    clock: &'a Clock<'a>,
    tree: Tree,
    seen: FxHashSet<u64>,
    frontier: Frontier,
    next_frontier: Frontier,
}

impl Search<'_> {
    fn explore(&mut self, stage: Stage) -> Ending {
        let evaluate = |stage| Evaluation::new(self.start, stage, self.sweep.round);
        let (evaluation, next_evaluation) = (evaluate(stage), stage.next().map(evaluate));
        let mut ending = Ending::DeadEnd;
        for visited in 0..stage.visits(self.sweep.width) {
            if self.clock.has_run_out(visited) {
                return Ending::OutOfTime;
            }
            let Some(lead) = self.frontier.pop() else { return ending };
            let node = lead.step.map_or(lead.node, |step| self.tree.add(lead.node, step));
            let game = self.tree.visit(node).clone();
            let view = game.view();
            match view.status() {
                Status::Won => return Ending::Won(self.tree.line_to(node)),
                Status::Lost(_) => continue,
                Status::Playing if self.tree.depth(node) == LONGEST_LINE => {
                    ending = Ending::TooNarrow;
                    continue;
                }
                Status::Playing => {}
            }

            if let Some(next) = &next_evaluation {
                self.pass_on(node, &game, stage.aim, next);
            }
            let columns = evaluation.columns(view);
            if self.is_full() {
                return Ending::TooNarrow;
            }
            // A lead from the last stage has not been seen in this one.
            self.seen.insert(evaluation.total(view, &columns).key);
            for shift in shifts(view.tableau(), stage.aim) {
                if self.is_full() {
                    return Ending::TooNarrow;
                }
                let appraisal = evaluation.after(columns, shift, after(&game, shift).view());
                if self.seen.insert(appraisal.key) {
                    self.frontier.push(Lead { node, step: Some(shift) }, appraisal);
                }
            }
        }
        if self.frontier.is_empty() { ending } else { Ending::TooNarrow }
    }

    /// Makes a position a lead for the next stage, by dealing if that is this stage's aim.
    fn pass_on(&mut self, node: Node, game: &Game, aim: Aim, next: &Evaluation) {
        let step = (aim == Aim::Deal).then_some(Move::Deal);
        let mut game = game.clone();
        if step.is_none_or(|deal| game.play(deal).is_ok()) {
            self.next_frontier.push(Lead { node, step }, next.position(game.view()));
        }
    }

    fn is_full(&self) -> bool {
        self.seen.len() == self.sweep.room() || self.frontier.is_full()
    }

    fn begin_next_stage(&mut self) {
        std::mem::swap(&mut self.frontier, &mut self.next_frontier);
        self.next_frontier.clear();
        self.seen.clear();
    }
}
