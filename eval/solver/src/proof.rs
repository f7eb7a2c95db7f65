//! The search that alone may call a game unwinnable.
//!
//! It plays every legal move and compares positions card by card, so it owes nothing to an
//! evaluation or a pruning rule. It goes through one [component](crate::shuffling) at a time, and
//! afterwards remembers only its piled-up positions.

use std::collections::VecDeque;
use std::collections::hash_map::Entry;

use rustc_hash::{FxHashMap, FxHashSet};
use spider_gym_env::{Game, Move, Status};

use crate::Verdict;
use crate::clock::Clock;
use crate::layout::Layout;
use crate::shuffling::{is_piled_up, is_reversible, piled_up};
use crate::tree::{LONGEST_LINE, Node, ROOT, Tree, after};

/// About how many moves it takes to cross a component.
const MOVES_PER_ENTRANCE: usize = 4;

/// Visits every position that the game can reach, if what it must remember fits in `memory` bytes.
pub fn prove(start: &Game, memory: usize, clock: &Clock<'_>) -> Verdict {
    // Starting again with more room takes less memory than growing, which holds two tables.
    let sizes = (8..Node::BITS - 2).map(|power| 1 << power);
    sizes
        .take_while(|&slots| bytes(slots) <= memory)
        .find_map(|slots| Proof::new(start, slots / 8 * 7, clock).run())
        .unwrap_or(Verdict::Unknown)
}

/// A table keeps an eighth of its slots free, and a byte of its own for each.
fn bytes(slots: usize) -> usize {
    let lines = MOVES_PER_ENTRANCE * Tree::BYTES_PER_NODE + size_of::<Node>();
    let member = size_of::<Layout>() + 1 + Tree::BYTES_PER_NODE;
    slots.saturating_mul(size_of::<(Layout, bool)>() + 1 + lines + member / 2)
}

/// Why a proof ends before it has visited every position.
enum Stop {
    Verdict(Verdict),
    OutOfRoom,
}

struct Proof<'a> {
    clock: &'a Clock<'a>,
    /// How many piled-up positions it may remember. A component may have a quarter as many
    /// positions, as its table grows and so is held twice for a moment.
    room: usize,
    /// Those that it has met, and whether their components have been visited.
    piled_up: FxHashMap<Layout, bool>,
    /// The ways from the start into components.
    lines: Tree,
    entrances: VecDeque<Node>,
    /// The ways from an entrance through the component that is being visited.
    shuffles: Tree,
    members: FxHashSet<Layout>,
    visited: usize,
}

impl<'a> Proof<'a> {
    fn new(start: &Game, room: usize, clock: &'a Clock<'a>) -> Self {
        Self {
            clock,
            room,
            piled_up: FxHashMap::with_capacity_and_hasher(room, Default::default()),
            lines: Tree::new(start, MOVES_PER_ENTRANCE * room),
            entrances: VecDeque::with_capacity(room),
            shuffles: Tree::new(start, room / 4),
            members: FxHashSet::default(),
            visited: 0,
        }
    }

    /// `None` if it runs out of room.
    fn run(&mut self) -> Option<Verdict> {
        self.entrances.push_back(ROOT);
        while let Some(entrance) = self.entrances.pop_front() {
            match self.visit_component(entrance) {
                Ok(()) => {}
                Err(Stop::Verdict(verdict)) => return Some(verdict),
                Err(Stop::OutOfRoom) => return None,
            }
        }
        Some(Verdict::Unwinnable)
    }

    fn visit_component(&mut self, entrance: Node) -> Result<(), Stop> {
        let game = self.lines.visit(entrance).clone();
        if game.view().status() == Status::Won {
            return Err(Stop::Verdict(Verdict::Won(self.lines.line_to(entrance))));
        }
        if self.piled_up.get(&Layout::of(piled_up(game.clone()).view())) == Some(&true) {
            return Ok(());
        }
        self.shuffles.restart(&game);
        // A new table, since clearing a large one for each small component would be slow.
        self.members = FxHashSet::from_iter([Layout::of(game.view())]);
        // Positions are added in the order in which they are due, so the tree is its own queue.
        let mut member = ROOT;
        while (member as usize) < self.shuffles.len() {
            let depth = self.lines.depth(entrance) + self.shuffles.depth(member);
            if self.clock.has_run_out(self.visited) || depth == LONGEST_LINE {
                return Err(Stop::Verdict(Verdict::Unknown));
            }
            self.visit(entrance, member)?;
            member += 1;
        }
        Ok(())
    }

    fn visit(&mut self, entrance: Node, member: Node) -> Result<(), Stop> {
        self.visited += 1;
        let game = self.shuffles.visit(member).clone();
        if is_piled_up(&game) {
            self.check_room()?;
            self.piled_up.insert(Layout::of(game.view()), true);
        }
        for chosen in game.view().legal_moves() {
            self.check_room()?;
            let next = after(&game, chosen);
            if is_reversible(game.view(), chosen, next.view()) {
                if self.members.insert(Layout::of(next.view())) {
                    self.shuffles.add(member, chosen);
                }
            } else if let Entry::Vacant(new) =
                self.piled_up.entry(Layout::of(piled_up(next).view()))
            {
                new.insert(false);
                self.add_entrance(entrance, member, chosen)?;
            }
        }
        Ok(())
    }

    fn add_entrance(&mut self, entrance: Node, member: Node, exit: Move) -> Result<(), Stop> {
        let line = self.shuffles.line_to(member);
        if self.lines.len() + line.len() > MOVES_PER_ENTRANCE * self.room {
            return Err(Stop::OutOfRoom);
        }
        let end = line.into_iter().fold(entrance, |node, shuffle| self.lines.add(node, shuffle));
        self.entrances.push_back(self.lines.add(end, exit));
        Ok(())
    }

    fn check_room(&self) -> Result<(), Stop> {
        let is_full = self.piled_up.len() == self.room || self.members.len() == self.room / 4;
        if is_full { Err(Stop::OutOfRoom) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;
    use std::sync::atomic::AtomicBool;
    use std::time::Duration;

    use super::*;
    use crate::positions::small_game;

    /// Whether a game can be won and how many positions it can reach, by the plainest means.
    fn search_plainly(start: &Game, most: usize) -> Option<(bool, usize)> {
        let (mut seen, mut due, mut can_win) = (HashSet::new(), vec![start.clone()], false);
        while let Some(game) = due.pop() {
            if seen.len() > most {
                return None;
            }
            can_win |= game.view().status() == Status::Won;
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
        Some((can_win, seen.len()))
    }

    #[test]
    fn a_proof_visits_what_a_plain_search_does_and_remembers_less() {
        let stop = AtomicBool::new(false);
        let clock = Clock::start(Duration::MAX, &stop);
        let games = (0..300).map(|seed| small_game(seed, 0));
        let games = games.chain([502, 911].map(|seed| small_game(seed, 1)));
        let (mut visited, mut remembered) = (0, 0);
        for game in games {
            let Some((false, count)) = search_plainly(&game, 1000) else { continue };
            let mut proof = Proof::new(&game, 8000, &clock);
            assert_eq!((proof.run(), proof.visited), (Some(Verdict::Unwinnable), count));
            (visited, remembered) = (visited + count, remembered + proof.piled_up.len());
            if proof.piled_up.len() > 8 {
                assert_eq!(Proof::new(&game, proof.piled_up.len() - 1, &clock).run(), None);
            }
        }
        assert!(visited > 500 && remembered < visited * 2 / 3, "{remembered} of {visited}");
    }

    #[test]
    fn it_wins_what_a_plain_search_wins() {
        let stop = AtomicBool::new(false);
        let clock = Clock::start(Duration::MAX, &stop);
        let mut compared = 0;
        for start in (0..40).map(|seed| small_game(seed, 0)) {
            let Verdict::Won(line) = crate::Solver::default().solve(&start) else { continue };
            // The nearer the end, the fewer positions are left.
            let early = &line[..line.len() - 4];
            let game = early.iter().fold(start, |game, &chosen| after(&game, chosen));
            let Some((true, _)) = search_plainly(&game, 5000) else { continue };
            let Verdict::Won(line) = prove(&game, 64 << 20, &clock) else { panic!("no win") };
            let end = line.iter().fold(game, |game, &chosen| after(&game, chosen));
            assert_eq!(end.view().status(), Status::Won);
            compared += 1;
        }
        assert!(compared > 0);
    }
}
