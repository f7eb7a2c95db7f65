//! Shortens a win, where cards went somewhere in two moves and one would have done.

use spider_gym_env::{Game, Move, Status};

pub fn without_detours(start: &Game, mut line: Vec<Move>) -> Vec<Move> {
    // From the end, so that a cut shifts only moves that have had their turn.
    for first in (0..line.len()).rev() {
        while let Some(shorter) = shortcuts(&line, first).find(|line| wins(start, line)) {
            line = shorter;
        }
    }
    line
}

/// The lines, legal or not, in which the cards of move `first` go straight to their next place.
fn shortcuts(line: &[Move], first: usize) -> impl Iterator<Item = Vec<Move>> + use<> {
    let lines = next_hop(line, first).map(|(second, direct)| {
        let (before, between) = (&line[..first], &line[first + 1..second]);
        let (direct, rest) = (direct.as_slice(), &line[second + 1..]);
        [[before, direct, between, rest].concat(), [before, between, direct, rest].concat()]
    });
    lines.into_iter().flatten()
}

/// When the cards of move `first` move again, and the move that does both, unless they go back.
fn next_hop(line: &[Move], first: usize) -> Option<(usize, Option<Move>)> {
    let &Move::Shift { from, to: stop, count } = line.get(first)? else { return None };
    (first + 1..line.len()).find_map(|second| match line[second] {
        Move::Shift { from: left, to, count: moved } if (left, moved) == (stop, count) => {
            Some((second, (from != to).then_some(Move::Shift { from, to, count })))
        }
        _ => None,
    })
}

fn wins(start: &Game, line: &[Move]) -> bool {
    let mut game = start.clone();
    line.iter().all(|&next| game.play(next).is_ok()) && game.view().status() == Status::Won
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::positions::endgame;

    #[test]
    fn a_round_trip_goes_and_two_hops_become_one() {
        let game = endgame(&["KS QS JS TS 9S 8S 7S 6S 5S 4S", "3S 2S", "AS"]);
        let line = [(2, 5, 1), (1, 7, 2), (5, 2, 1), (7, 0, 2), (2, 0, 1)];
        let line = line.map(|(from, to, count)| Move::shift(from, to, count));
        assert!(wins(&game, &line));
        assert_eq!(without_detours(&game, line.into()), [Move::shift(1, 0, 2), line[4]]);
    }
}
