//! Shortens plans. Each macro move parks its blocks and puts them back with no thought of the next,
//! which often moves them again, and every move costs score.

use std::array;

use spider_gym_env::{COLUMNS, Move, View};

use super::Plan;
use super::carry::has_uncovered;

/// A move's column, its target and its count.
type Shift = [usize; 3];

/// Legal moves to the very same afterstate, which meet no position twice.
pub fn shortened(view: &View, plan: &[Move]) -> Plan {
    with_path(view, plan, Path::shorten)
}

/// The same, where positions that differ only in the order of their columns count as one. So the
/// afterstate may have its columns in another order.
pub fn shortened_in_any_order(view: &View, plan: &[Move]) -> Plan {
    with_path(view, plan, |path| {
        path.shorten();
        while let Some(reordered) = path.reordered() {
            *path = reordered;
            path.shorten();
        }
    })
}

fn with_path(view: &View, plan: &[Move], change: impl FnOnce(&mut Path)) -> Plan {
    let shifts = plan.iter().map_while(|played| match *played {
        Move::Shift { from, to, count } => Some([from, to, count].map(usize::from)),
        Move::Deal => None,
    });
    let path = (plan.len() > 1).then(|| Path::along(Table::of(*view), shifts));
    let Some(mut path) = path.flatten() else { return plan.to_vec() };
    let rest = &plan[path.shifts.len()..];
    change(&mut path);
    let moves = path.shifts.iter().map(|&[from, to, count]| Move::shift(from, to, count));
    moves.chain(rest.iter().copied()).collect()
}

/// A view, and the fingerprints of its columns.
#[derive(Clone, Copy)]
struct Table(View, [u64; COLUMNS]);

impl Table {
    fn of(view: View) -> Self {
        Self(view, array::from_fn(|at| view.tableau().column(at).fingerprint()))
    }

    fn height(&self, column: usize) -> usize {
        self.0.tableau().column(column).face_up().len()
    }

    /// There is none if the move is illegal, or a card has been uncovered before it.
    fn after(&self, [from, to, count]: Shift) -> Option<Self> {
        if has_uncovered(self.0.tableau()) || self.0.check(Move::shift(from, to, count)).is_err() {
            return None;
        }
        let Self(mut view, mut columns) = *self;
        view.carry(from, to, count);
        [from, to].into_iter().for_each(|at| columns[at] = view.tableau().column(at).fingerprint());
        Some(Self(view, columns))
    }
}

struct Path {
    shifts: Vec<Shift>,
    /// Before each move, and at the end.
    tables: Vec<Table>,
}

impl Path {
    fn along(start: Table, shifts: impl Iterator<Item = Shift>) -> Option<Self> {
        let mut path = Self { shifts: shifts.collect(), tables: Vec::new() };
        path.tables.reserve_exact(path.shifts.len() + 1);
        path.tables.push(start);
        for (at, &shift) in path.shifts.iter().enumerate() {
            path.tables.push(path.tables[at].after(shift)?);
        }
        Some(path)
    }

    fn shorten(&mut self) {
        loop {
            let length = self.shifts.len();
            // From the end, so that a detour within a detour goes first.
            for first in (0..length).rev() {
                while first < self.shifts.len() && (self.jump(first) || self.merge(first)) {}
            }
            if self.shifts.len() == length {
                return;
            }
        }
    }

    /// Goes from one of its tables to a later one in one move, or in none.
    fn jump(&mut self, first: usize) -> bool {
        (first + 2..self.tables.len()).rev().any(|last| {
            let [before, later] = [&self.tables[first], &self.tables[last]];
            let changed =
                (0..COLUMNS).map(|at| u32::from(before.1[at] != later.1[at]) << at).sum::<u32>();
            let direct = match changed.count_ones() {
                0 => None,
                2 => {
                    let [a, b] = [changed.trailing_zeros(), changed.ilog2()].map(|at| at as usize);
                    let (ours, theirs) = (before.height(b), later.height(b));
                    Some(if ours < theirs { [a, b, theirs - ours] } else { [b, a, ours - theirs] })
                }
                _ => return false,
            };
            self.replace(first, last, direct.as_slice())
        })
    }

    /// Where a block moves twice, makes one move of the two: at the second's time, or at the first's.
    /// Cards that are laid on it in between follow it.
    fn merge(&mut self, first: usize) -> bool {
        let [from, stop, count] = self.shifts[first];
        let floor = self.tables[first].height(stop);
        let leaves = |&at: &usize| self.tables[at + 1].height(stop) <= floor;
        let Some(second) = (first + 1..self.shifts.len()).find(leaves) else { return false };
        let [_, to, last_count] = self.shifts[second];
        let ways =
            [(from, None, Some([from, to, last_count])), (to, Some([from, to, count]), None)];
        ways.into_iter().any(|(place, early, late)| {
            let moved = |column| if column == stop { place } else { column };
            let between =
                self.shifts[first + 1..second].iter().map(|&[a, b, n]| [moved(a), moved(b), n]);
            let shifts = early.into_iter().chain(between).chain(late).filter(|[a, b, _]| a != b);
            self.replace(first, second + 1, &shifts.collect::<Vec<_>>())
        })
    }

    /// Takes these moves between two of its tables, if they are legal and lead there.
    fn replace(&mut self, first: usize, last: usize, shifts: &[Shift]) -> bool {
        let end = shifts.iter().try_fold(self.tables[first], |table, &shift| table.after(shift));
        let arrives = end.is_some_and(|end| end.1 == self.tables[last].1);
        let Some(detour) =
            arrives.then(|| Self::along(self.tables[first], shifts.iter().copied())).flatten()
        else {
            return false;
        };
        self.shifts.splice(first..last, detour.shifts);
        self.tables.splice(first..=last, detour.tables);
        true
    }

    /// The same without one stretch that only changes the order of the columns, if it has one.
    fn reordered(&self) -> Option<Self> {
        let sum = |table: &Table| table.1.into_iter().fold(0, u64::wrapping_add);
        let sums: Vec<_> = self.tables.iter().map(sum).collect();
        let repeat = |first: usize| {
            Some((first, (first + 1..sums.len()).rfind(|&at| sums[at] == sums[first])?))
        };
        let (first, last) = (0..sums.len()).find_map(repeat)?;
        let [before, later] = [first, last].map(|at| &self.tables[at].1);
        let mut free: Vec<_> = (0..COLUMNS).filter(|&at| before[at] != later[at]).collect();
        let mut places: [usize; COLUMNS] = array::from_fn(|at| at);
        for at in free.clone() {
            places[at] = free.remove(free.iter().position(|&own| before[own] == later[at])?);
        }
        let rest =
            self.shifts[last..].iter().map(|&[from, to, count]| [places[from], places[to], count]);
        Self::along(self.tables[0], self.shifts[..first].iter().copied().chain(rest))
    }
}

/// Leaves out the steps that only lead back to where they began. `start` names a step's position.
pub fn without_loops<T>(steps: impl IntoIterator<Item = T>, start: impl Fn(&T) -> u64) -> Vec<T> {
    let (mut kept, mut places) = (Vec::new(), std::collections::HashMap::new());
    for step in steps {
        if let Some(&place) = places.get(&start(&step)) {
            kept.drain(place..).for_each(|dropped| _ = places.remove(&start(&dropped)));
        }
        places.insert(start(&step), kept.len());
        kept.push(step);
    }
    kept
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_and_overlapping_loops_are_left_out() {
        let kept = |path: &[u64]| without_loops(path.iter().copied().zip(0..), |step| step.0);
        assert_eq!(kept(&[1, 2, 3, 2, 4, 1, 3]), [(1, 5), (3, 6)]);
        assert_eq!(kept(&[1, 2, 3, 2, 3, 4]), [(1, 0), (2, 3), (3, 4), (4, 5)]);
    }
}
