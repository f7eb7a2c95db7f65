//! Turns macro moves into single moves, by parking blocks on the way.

use std::ops::ControlFlow;

use spider_gym_env::{COLUMNS, Card, Move, Tableau, View};

use super::Plan;
use super::macro_move::MacroMove;

/// A path that reveals nothing ends with a deal, if there is stock.
pub fn moves_along(view: &View, path: &[MacroMove]) -> Plan {
    let mut carrier = Carrier::new(view);
    let played = path.iter().try_for_each(|&macro_move| carrier.macro_move(macro_move));
    if played.is_continue() && view.deals_left() > 0 {
        carrier.moves.push(Move::Deal);
    }
    carrier.moves
}

/// The same through any runs that leave on the way, up to the first card that turns. It stops
/// short if a parked block completes a run, since the rest of the path no longer fits.
///
/// With the moves come their afterstate, and the view at the end of the whole path.
#[inline(always)]
pub fn moves_through(view: &View, path: &[MacroMove], deals: bool) -> (Plan, View, View) {
    let mut carrier = Carrier::new(view);
    for (count, &macro_move) in (1..).zip(path) {
        if carrier.macro_move(macro_move).is_continue() {
            continue;
        }
        let is_as_meant = || carrier.view == view_after_macros(view, &path[..count]);
        if has_uncovered(carrier.view.tableau()) || carrier.has_parked && !is_as_meant() {
            let beyond = match carrier.has_parked {
                true => view_after_macros(view, path),
                false => view_after_macros(&carrier.view, &path[count..]),
            };
            return (carrier.moves, carrier.view, beyond);
        }
    }
    carrier.moves.extend(deals.then_some(Move::Deal));
    (carrier.moves, carrier.view, carrier.view)
}

/// Whether a face-down card is about to turn.
pub fn has_uncovered(tableau: &Tableau) -> bool {
    tableau.columns().any(|column| column.top().is_none() && !column.is_empty())
}

/// Each view that an afterstate can turn into, with its odds, if just one card is uncovered.
pub fn views_after_turn(afterstate: &View) -> Option<Vec<(View, f64)>> {
    afterstate.odds().map(|(card, odds)| Some((afterstate.turned(card)?, odds))).collect()
}

/// The afterstate of some moves: no card turns, and none is dealt.
pub fn view_after_moves(view: &View, moves: &[Move]) -> View {
    let mut view = *view;
    for &played in moves {
        if let Move::Shift { from, to, count } = played {
            view.carry(from.into(), to.into(), count.into());
        }
    }
    view
}

/// Whole tails leap here, since a path may go on past the point where its moves stop.
pub fn view_after_macros(view: &View, path: &[MacroMove]) -> View {
    let mut view = *view;
    for &macro_move in path {
        let tableau = view.tableau();
        let ([from, to], [ours, theirs]) = tails(tableau, macro_move);
        if !macro_move.swaps() {
            view.carry(from, to, ours);
            continue;
        }
        // On a card that it doesn't fit, a parked tail can't complete a run.
        let fits = |at: usize| {
            tableau.column(at).top().is_some_and(|top| top.rank() == macro_move.rank() + 1)
        };
        let parking = (0..COLUMNS).find(|&at| at != from && at != to && !fits(at));
        let parking = parking.expect("one of the eight cards that it fits is under it");
        view.carry(from, parking, ours);
        view.carry(to, from, theirs);
        view.carry(parking, to, ours);
    }
    view
}

/// A macro move's two columns, and the length of each one's tail.
fn tails(tableau: &Tableau, macro_move: MacroMove) -> ([usize; 2], [usize; 2]) {
    let columns = [macro_move.from(), macro_move.to()];
    let top = |index| tableau.column(index).top().map_or(0, Card::rank);
    (columns, columns.map(|index| usize::from((macro_move.rank() + 1).saturating_sub(top(index)))))
}

/// Plays moves on a view, and lists them.
struct Carrier {
    view: View,
    moves: Vec<Move>,
    /// Whether the last macro move needed more than one move.
    has_parked: bool,
}

impl Carrier {
    fn new(view: &View) -> Self {
        Self { view: *view, moves: Vec::with_capacity(32), has_parked: false }
    }

    /// Stops when a card is uncovered or a run leaves: what follows needs a new plan.
    fn macro_move(&mut self, macro_move: MacroMove) -> ControlFlow<()> {
        let ([from, to], [ours, theirs]) = tails(self.view.tableau(), macro_move);
        self.has_parked =
            macro_move.swaps() || ours > self.view.tableau().column(from).block().len();
        if !macro_move.swaps() {
            return self.carry(from, to, ours);
        }
        let parking = self.host(macro_move.rank()).unwrap_or_else(|| self.space(to));
        self.carry(from, parking, ours)?;
        self.carry(to, from, theirs)?;
        self.carry(parking, to, ours)
    }

    /// Takes the last `count` cards of `from`, which are a sequence, to `to`.
    fn carry(&mut self, from: usize, to: usize, count: usize) -> ControlFlow<()> {
        if count > self.view.tableau().column(from).block().len() {
            let (upper, parking) = self.parking(from, to, count);
            self.carry(from, parking, upper)?;
            self.carry(from, to, count - upper)?;
            return self.carry(parking, to, upper);
        }
        self.moves.push(Move::shift(from, to, count));
        let run = self.view.carry(from, to, count);
        let source = self.view.tableau().column(from);
        match run.is_some() || source.top().is_none() && !source.is_empty() {
            true => ControlFlow::Break(()),
            false => ControlFlow::Continue(()),
        }
    }

    /// How many cards of a mixed sequence to park, and where.
    fn parking(&self, from: usize, to: usize, count: usize) -> (usize, usize) {
        let cards = self.view.tableau().column(from).face_up();
        let pairs = cards[cards.len() - count..].windows(2).rev();
        let mut cuts = (1..).zip(pairs).filter(|(_, pair)| !pair[1].joins(pair[0]));
        let hosted =
            cuts.clone().find_map(|(upper, pair)| Some((upper, self.host(pair[1].rank())?)));
        hosted.unwrap_or_else(|| {
            let (upper, _) = cuts.nth(cuts.clone().count() / 2).expect("the suit changes");
            (upper, self.space(to))
        })
    }

    fn host(&self, rank: u8) -> Option<usize> {
        self.view.tableau().columns_ending_in(rank + 1).next()
    }

    /// An empty column other than `to`.
    fn space(&self, to: usize) -> usize {
        let space = self.view.tableau().empty_columns().find(|&index| index != to);
        space.expect("a macro_move is only made if there is room for it")
    }
}
