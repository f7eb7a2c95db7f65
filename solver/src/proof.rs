//! The search that alone may call a game unwinnable.
//!
//! It plays every legal move, breadth first, and compares positions card by card. So it owes
//! nothing to an evaluation, a pruning rule or the luck of a hash.

use rustc_hash::FxHashSet;
use spider_gym_env::{COLUMNS, Card, Game, Status, View};

use crate::Verdict;
use crate::clock::Clock;
use crate::tree::{LONGEST_LINE, Node, Tree, after};

const CARDS: usize = 104;

/// A position, among those that one game can reach: the deals left, and then the columns.
/// Hidden cards never move, so their number in a column says which they are.
#[derive(PartialEq, Eq, Hash)]
struct Layout([u8; 1 + COLUMNS + CARDS]);

impl Layout {
    /// Marks the byte that starts a column. No card's byte has it.
    const COLUMN: u8 = 0x80;

    fn of(view: &View) -> Self {
        let mut columns: [_; COLUMNS] = std::array::from_fn(|at| (at, view.tableau().column(at)));
        if view.deals_left() == 0 {
            // With no deal to come, only its hidden cards tie a column to its place.
            columns.sort_unstable_by_key(|&(at, column)| {
                (Some(at).filter(|_| column.face_down() > 0), column.face_up())
            });
        }
        let mut layout = [0; _];
        let mut places = layout.iter_mut();
        let mut write = |byte| *places.next().expect("a layout has room for every card") = byte;
        write(view.deals_left() as u8);
        for (at, column) in columns {
            let hidden = column.face_down() as u8;
            write(Self::COLUMN | if hidden > 0 { (at as u8) << 3 | hidden } else { 0 });
            column.face_up().iter().for_each(|&card| write(byte_of(card)));
        }
        Self(layout)
    }
}

fn byte_of(card: Card) -> u8 {
    (card.suit() as u8) << 4 | card.rank()
}

/// Visits every position that the game can reach, if they fit in `memory` bytes.
pub fn prove(start: &Game, memory: usize, clock: &Clock<'_>) -> Verdict {
    // Starting again with more room takes less memory than growing, which holds two tables.
    let sizes = (8..Node::BITS).map(|power| 1 << power);
    sizes
        .take_while(|&slots| bytes(slots) <= memory)
        .find_map(|slots| search(start, slots / 8 * 7, clock))
        .unwrap_or(Verdict::Unknown)
}

/// The table keeps an eighth of its slots free, and a byte of its own for each.
fn bytes(slots: usize) -> usize {
    slots.saturating_mul(size_of::<Layout>() + 1 + Tree::BYTES_PER_NODE)
}

/// `None` if there are more than `room` positions.
fn search(start: &Game, room: usize, clock: &Clock<'_>) -> Option<Verdict> {
    let mut tree = Tree::new(start, room);
    let mut seen = FxHashSet::with_capacity_and_hasher(room, Default::default());
    seen.insert(Layout::of(start.view()));
    let mut visited = 0;
    // Positions are added in the order in which they are due, so the tree is its own queue.
    while visited < tree.len() {
        let node = visited as Node;
        if clock.has_run_out(visited) || tree.depth(node) == LONGEST_LINE {
            return Some(Verdict::Unknown);
        }
        let game = tree.visit(node).clone();
        if game.view().status() == Status::Won {
            return Some(Verdict::Won(tree.line_to(node)));
        }
        for chosen in game.view().legal_moves() {
            if seen.len() == room {
                return None;
            }
            if seen.insert(Layout::of(after(&game, chosen).view())) {
                tree.add(node, chosen);
            }
        }
        visited += 1;
    }
    Some(Verdict::Unwinnable)
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;

    use spider_gym_env::{Dealing, Move, Suits};

    use super::*;
    use crate::positions::{endgame, game, small_game};

    fn search_untimed(start: &Game, room: usize) -> Option<Verdict> {
        search(start, room, &Clock::start(Duration::MAX, &AtomicBool::new(false)))
    }

    /// How many positions a game can reach, by the plainest means, if none of them is a win.
    fn count_plainly(start: &Game, most: usize) -> Option<usize> {
        let (mut seen, mut due) = (HashSet::new(), vec![start.clone()]);
        while let Some(game) = due.pop() {
            if game.view().status() == Status::Won || seen.len() > most {
                return None;
            }
            let position = game.position();
            let mut columns: Vec<_> =
                position.columns.into_iter().zip(position.face_down).collect();
            if position.stock.is_empty() {
                columns.sort();
            }
            if seen.insert((columns, position.stock)) {
                due.extend(game.view().legal_moves().map(|chosen| after(&game, chosen)));
            }
        }
        Some(seen.len())
    }

    #[test]
    fn a_proof_visits_every_position_once() {
        let games = (0..300).map(|seed| small_game(seed, 0));
        let games = games.chain([502, 911].map(|seed| small_game(seed, 1)));
        let mut largest = 0;
        for game in games {
            let Some(count) = count_plainly(&game, 1000).filter(|&count| count > 2) else {
                continue;
            };
            assert_eq!(search_untimed(&game, count + 1), Some(Verdict::Unwinnable));
            assert_eq!(search_untimed(&game, count - 1), None);
            largest = largest.max(count);
        }
        assert!(largest > 50, "the games were too simple to test anything");
    }

    #[test]
    fn a_win_that_it_meets_is_a_shortest_one() {
        let game = endgame(&["KS QS JS TS 9S 8S 7S 6S 5S 4S 3S", "2S | AS"]);
        let Some(Verdict::Won(line)) = search_untimed(&game, 1000) else { panic!("no win") };
        let end = line.iter().fold(game, |game, &chosen| after(&game, chosen));
        assert_eq!((line.len(), end.view().status()), (3, Status::Won));
    }

    fn are_one(start: &Game, first: Move, second: Move) -> bool {
        Layout::of(after(start, first).view()) == Layout::of(after(start, second).view())
    }

    #[test]
    fn columns_are_interchangeable_only_with_no_deal_to_come() {
        let (left, right) = (Move::shift(0, 4, 1), Move::shift(0, 5, 1));
        assert!(are_one(&endgame(&["KS QS JS TS 9S 8S 7S 6S 5S 4S 3S 2S", "AS"]), left, right));
        let stock = "TS 9S 8S 7S 6S 5S 4S 3S 2S AS";
        assert!(!are_one(&game(Suits::One, Dealing::Relaxed, &["KS QS JS"], stock), left, right));
    }

    #[test]
    fn columns_that_look_alike_differ_by_their_hidden_cards() {
        let start = endgame(&[
            "4S",
            "KS QS | 5S",
            "JS TS | 5S",
            "KS QS JS TS 9S 8S 7S 6S",
            "9S 8S 7S 6S",
            "4S 3S 2S AS",
            "3S 2S AS",
        ]);
        assert!(!are_one(&start, Move::shift(0, 1, 1), Move::shift(0, 2, 1)));
    }
}
