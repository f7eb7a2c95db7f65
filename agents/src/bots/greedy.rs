//! `greedy`: the baseline that looks one move ahead.

use spider_gym_env::{Card, Column, Move, View};

use crate::{Agent, Choice};

/// Plays the move that gains most. With no gain it deals, first filling any empty column at the
/// least cost, and without stock it resigns.
#[derive(Default)]
pub struct Greedy {
    /// The unseen cards when it chose to deal. Until one is seen, it only fills columns, since a
    /// gain would just take the last filling back.
    filling_at: Option<usize>,
}

impl Agent for Greedy {
    fn choose(&mut self, view: &View) -> Choice {
        let tableau = view.tableau();
        let moves = || tableau.shifts().filter_map(|shift| Outcome::of(shift, view));
        if self.filling_at != Some(view.unseen_count()) {
            let best = moves().max_by_key(|outcome| outcome.gain);
            if let Some(best) = best.filter(|best| best.gain > 0) {
                return Choice::Play(best.shift);
            }
        }
        if view.deals_left() == 0 {
            return Choice::Resign;
        }
        if view.check(Move::Deal).is_ok() {
            return Choice::Play(Move::Deal);
        }
        self.filling_at = Some(view.unseen_count());
        let fillings = moves().filter(|outcome| outcome.fills);
        fillings.max_by_key(|outcome| outcome.gain).map(|outcome| outcome.shift).into()
    }
}

struct Outcome {
    shift: Move,
    gain: i32,
    /// Fewer columns are empty afterwards.
    fills: bool,
}

impl Outcome {
    fn of(shift: Move, view: &View) -> Option<Self> {
        let Move::Shift { from, to, count } = shift else { return None };
        let (before, mut after) = (view.tableau(), *view.tableau());
        let run = after.carry(from.into(), to.into(), count.into());
        let change =
            |index: u8| value(after.column(index.into())) - value(before.column(index.into()));
        Some(Self {
            shift,
            gain: change(from) + change(to) + run.map_or(0, |_| RUN),
            fills: after.empty_columns().len() < before.empty_columns().len(),
        })
    }
}

const RUN: i32 = 10_000;
const SUITED_LINK: i32 = 100;
const MIXED_LINK: i32 = 30;
const TURNED_CARD: i32 = 60;
const EMPTY_COLUMN: i32 = 50;

fn value(column: Column<'_>) -> i32 {
    // Higher cards go first, since a low card that moves first covers the place of a higher one.
    let link = |pair: &[Card]| match pair[1].goes_on(pair[0]) {
        true if pair[1].joins(pair[0]) => SUITED_LINK + i32::from(pair[1].rank()),
        true => MIXED_LINK + i32::from(pair[1].rank()),
        false => 0,
    };
    match column.face_up() {
        [] if column.is_empty() => EMPTY_COLUMN,
        [] => TURNED_CARD,
        cards => cards.windows(2).map(link).sum(),
    }
}
