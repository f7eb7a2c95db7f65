//! What the net is told of a candidate as a whole.

use spider_gym_env::{RANKS, Suit, View};

use super::group::Group;
use crate::cards::Cards;
use crate::hand_made::{Census, Ends, Phase, log_odds};
use crate::planner::{Packed, PlanEnd};

pub const HINTS: usize = 7;
/// An activation of 1.
pub const ONE: i16 = 1 << 10;

const PLAN_END: Group = Group::first(3, 6); // How it ends × deals left.
const PHASE: Group = PLAN_END.then(3, 2); // How it ends × the planner's phase.
const RUNS: Group = PHASE.then(2, 9); // Any stock × runs.
const FACE_DOWN: Group = RUNS.then(6, 12); // Deals left × cards face down, in fours.
const SUIT: Group = FACE_DOWN.then(4, 13); // A suit's missing ranks × its links.
// Of these, the first half of the rows is for the position beyond, and the second for the afterstate.
const SPACE: Group = SUIT.then(10, 4); // Empty columns × loose ones.
const OPEN: Group = SPACE.then(2, 11); // Ranks that have a host.
const ODDS_HOSTED: Group = OPEN.then(2, 14); // The chance that a new card has a host.
pub const ODDS_HOSTING: Group = ODDS_HOSTED.then(2, 14); // The chance that it is one.

/// `links` are the cards that lie on their own suit's next, in the position beyond.
#[inline(always)]
pub fn inputs(
    candidate: &Packed,
    links: Cards,
    (view, census, phase): (&View, &Census, Phase),
    out: &mut Vec<u16>,
) {
    let mut on = |number| out.push(number);
    let deals_left = view.deals_left() as u8;
    on(PLAN_END.at(candidate.end as u8, deals_left));
    on(PHASE.at(candidate.end as u8, phase == Phase::Deal));
    on(RUNS.at(deals_left > 0, view.runs() as u8 + candidate.beyond.runs));
    on(FACE_DOWN.at(deals_left, view.tableau().face_down_count().div_ceil(4) as u8));
    for suit in Suit::ALL {
        let missing = census.missing[suit as usize];
        if usize::from(missing) < RANKS {
            on(SUIT.at(missing, links.count_of(suit)));
        }
    }
    for (half, ends) in
        (0..).zip([candidate.beyond, candidate.afterstate].map(|node| node.sums.ends))
    {
        let thirteenths = |ranks| (census.odds(ranks) + 8) / 16;
        on(SPACE.at(5 * half + Ends::empty(ends).min(4), ends.loose()));
        on(OPEN.at(half, ends.hosted().len()));
        on(ODDS_HOSTED.at(half, thirteenths(ends.hosted())));
        on(ODDS_HOSTING.at(half, thirteenths(ends.heads().one_higher())));
    }
}

/// The hand-made evaluation's opinion, in log-odds: how far the candidate's score trails the best, and
/// its leaf value. Each has three places, so that the net can trust it more in one kind of
/// position than in another. The last hint is always 1.
#[inline(always)]
pub fn hints(candidate: &Packed, view: &View, phase: Phase, lag: i32, leaf: i32) -> [i16; HINTS] {
    let fixed = |score| (log_odds(score) * f64::from(ONE)) as i16;
    let place = |is_dealing| if view.deals_left() == 0 { 2 } else { usize::from(is_dealing) };
    let mut hints = [0; HINTS];
    hints[place(phase == Phase::Deal)] = fixed(lag);
    hints[3 + place(candidate.end == PlanEnd::Deal)] = fixed(leaf);
    hints[6] = ONE;
    hints
}
