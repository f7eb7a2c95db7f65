//! What the net is told of a way as a whole.

use spider_gym_env::{RANKS, Suit, View};

use super::group::Group;
use super::net::{HINTS, ONE};
use crate::cards::Cards;
use crate::evaluation::{Census, Ends, Stage, log_odds};
use crate::planner::{Sequel, Way};

const SEQUEL: Group = Group::first(3, 6);
const STAGE: Group = SEQUEL.then(3, 2);
const RUNS: Group = STAGE.then(2, 9);
const FACE_DOWN: Group = RUNS.then(6, 12);
const SUIT: Group = FACE_DOWN.then(4, 13);
// Of these, the first half of the rows is for the way's end, and the second for its turn.
const SPACE: Group = SUIT.then(10, 4);
const OPEN: Group = SPACE.then(2, 11);
const ODDS_HOSTED: Group = OPEN.then(2, 14);
const ODDS_HOSTING: Group = ODDS_HOSTED.then(2, 14);

pub const INPUTS: usize = ODDS_HOSTING.end();

/// `links` are the cards that lie on their own suit's next, at the way's end.
#[inline(always)]
pub fn inputs(
    way: &Way,
    links: Cards,
    (view, census, stage): (&View, &Census, Stage),
    mut on: impl FnMut(u16),
) {
    let deals_left = view.deals_left() as u8;
    on(SEQUEL.at(way.sequel as u8, deals_left));
    on(STAGE.at(way.sequel as u8, stage == Stage::Deal));
    on(RUNS.at(deals_left > 0, view.runs() as u8 + way.end.runs));
    on(FACE_DOWN.at(deals_left, view.tableau().face_down_count().div_ceil(4) as u8));
    for suit in Suit::ALL {
        let missing = census.missing[suit as usize];
        if usize::from(missing) < RANKS {
            on(SUIT.at(missing, links.count_of(suit)));
        }
    }
    for (half, ends) in (0..).zip([way.end, way.turn].map(|node| node.sums.ends)) {
        let thirteenths = |ranks| (census.odds(ranks) + 8) / 16;
        on(SPACE.at(5 * half + Ends::empty(ends).min(4), ends.loose()));
        on(OPEN.at(half, ends.hosted().len()));
        on(ODDS_HOSTED.at(half, thirteenths(ends.hosted())));
        on(ODDS_HOSTING.at(half, thirteenths(ends.heads().one_higher())));
    }
}

/// The hand-made evaluation's opinion, in log-odds: how far the way's score trails the best, and
/// the outlook at its end. Each has three places, so that the net can trust it more in one kind of
/// position than in another. The last hint is always 1.
#[inline(always)]
pub fn hints(way: &Way, view: &View, stage: Stage, lag: i32, outlook: i32) -> [i16; HINTS] {
    let fixed = |score| (log_odds(score) * f64::from(ONE)) as i16;
    let place = |is_dealing| if view.deals_left() == 0 { 2 } else { usize::from(is_dealing) };
    let mut hints = [0; HINTS];
    hints[place(stage == Stage::Deal)] = fixed(lag);
    hints[3 + place(way.sequel == Sequel::Deal)] = fixed(outlook);
    hints[6] = ONE;
    hints
}
