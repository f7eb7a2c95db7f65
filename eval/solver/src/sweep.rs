//! One pass through a game, stage by stage.
//!
//! Each stage is a best-first search with a budget of its own, so a hard early stage can't starve
//! the later ones. Every position that it visits is a lead for the next stage.

use rustc_hash::FxHashSet;
use spider_gym_env::{Game, Move, Status};

use crate::clock::Clock;
use crate::evaluation::Evaluation;
use crate::frontier::{Frontier, Lead};
use crate::moves::list_shifts;
use crate::stage::{Aim, Stage};
use crate::tree::{LONGEST_LINE, Node, ROOT, Tree, after};
use crate::weights::Style;

/// The table of seen positions has this many slots for each unit of width.
const SLOTS_PER_WIDTH: usize = 16;

/// How a sweep, or one of its stages, ended.
#[derive(Debug, PartialEq, Eq)]
pub enum Ending {
    Won(Vec<Move>),
    /// It left leads unvisited, or was not thorough.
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
            + 2 * Evaluation::BYTES
            + 2 * self.room() * Frontier::BYTES_PER_LEAD
            + self.width * SLOTS_PER_WIDTH * (size_of::<u64>() + 1)
    }

    pub fn run(self, start: &Game, clock: &Clock<'_>) -> Ending {
        let Style { toll, is_thorough, .. } = Style::of_round(self.round);
        let mut search = Search {
            is_thorough,
            sweep: self,
            start,
            clock,
            tree: Tree::new(start, self.nodes(start)),
            seen: FxHashSet::with_capacity_and_hasher(self.room(), Default::default()),
            frontier: Frontier::new(self.room(), toll),
            next_frontier: Frontier::new(self.room(), toll),
        };
        let first = Stage::first(start.view().deals_left());
        let appraisal = Evaluation::new(start, first, self.round).position(start.view());
        search.frontier.push(Lead { node: ROOT, step: None }, appraisal);

        let mut ending = if is_thorough { Ending::DeadEnd } else { Ending::TooNarrow };
        for stage in first.onwards() {
            match search.explore(stage) {
                Ending::DeadEnd => {}
                Ending::TooNarrow => ending = Ending::TooNarrow,
                last @ (Ending::Won(_) | Ending::OutOfTime) => return last,
            }
            std::mem::swap(&mut search.frontier, &mut search.next_frontier);
            search.next_frontier.clear();
            search.seen.clear();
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
    is_thorough: bool,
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
        let (mut ending, mut shifts) = (Ending::DeadEnd, Vec::new());
        for visited in 0..stage.visits(self.sweep.width) {
            if self.clock.has_run_out(visited) {
                return Ending::OutOfTime;
            }
            let Some(lead) = self.frontier.pop() else { return ending };
            let node = lead.step.map_or(lead.node, |step| self.tree.add(lead.node, step));
            self.tree.visit(node);
            let game = &self.tree.game;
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
                pass_on(node, game, stage.aim, next, &mut self.next_frontier);
            }
            let columns = evaluation.columns(view);
            if self.is_full() {
                return Ending::TooNarrow;
            }
            // A lead from the last stage has not been seen in this one.
            self.seen.insert(evaluation.total(view, &columns).key);
            shifts.clear();
            // Filling an empty column may take any move.
            let is_due = self.is_thorough || view.tableau().empty_columns().len() > 0;
            list_shifts(view.tableau(), stage.aim == Aim::Deal && is_due, &mut shifts);
            for &shift in &shifts {
                if self.is_full() {
                    return Ending::TooNarrow;
                }
                let appraisal = evaluation.after(game, &columns, shift);
                if self.seen.insert(appraisal.key) {
                    self.frontier.push(Lead { node, step: Some(shift) }, appraisal);
                }
            }
        }
        if self.frontier.is_empty() { ending } else { Ending::TooNarrow }
    }

    fn is_full(&self) -> bool {
        self.seen.len() == self.sweep.room() || self.frontier.is_full()
    }
}

/// Makes a position a lead for the next stage, by dealing if that is this stage's aim.
fn pass_on(node: Node, game: &Game, aim: Aim, next: &Evaluation, frontier: &mut Frontier) {
    match aim {
        Aim::Dig => frontier.push(Lead { node, step: None }, next.position(game.view())),
        Aim::Deal if game.view().check(Move::Deal).is_ok() => {
            let appraisal = next.position(after(game, Move::Deal).view());
            frontier.push(Lead { node, step: Some(Move::Deal) }, appraisal);
        }
        Aim::Deal => {}
    }
}
