//! A position inside the search, and the value of its children.
//!
//! What a play does depends only on its two columns, and the same pairs recur all through a
//! search. So each effect is worked out once, and most children are valued without being built.

use std::array;

use spider_gym_env::{COLUMNS, Column, Tableau};

use super::plays::{Play, Sequence};
use super::weights::Terms;

const CACHED_EFFECTS: usize = 512;

/// All that the evaluation needs of a column.
#[derive(Clone, Copy, Default)]
struct Summary {
    fingerprint: u64,
    value: i32,
    /// A bit for the rank of its last card.
    top: u16,
    empty: bool,
    uncovered: bool,
}

impl Summary {
    fn of(column: Column<'_>, terms: &Terms) -> Self {
        Self {
            fingerprint: column.fingerprint(),
            value: terms.column(column),
            top: column.top().map_or(0, |top| 1 << top.rank()),
            empty: column.is_empty(),
            uncovered: column.face_up().is_empty() && !column.is_empty(),
        }
    }
}

/// A play's two columns afterwards.
#[derive(Clone, Copy, Default)]
pub struct Effect {
    /// A hash of the play and of its columns before.
    key: u64,
    after: [Summary; 2],
    runs: i32,
}

/// The effects lately worked out under one set of terms.
#[derive(Default)]
pub struct Effects(Vec<Effect>);

impl Effects {
    pub fn clear(&mut self) {
        self.0.clear();
        self.0.resize(CACHED_EFFECTS, Effect::default());
    }

    #[inline(always)]
    pub fn of(&mut self, position: &Position, play: Play, terms: &Terms) -> &Effect {
        let [from, to] = play.columns().map(|index| position.columns[index].fingerprint);
        let key = (from ^ to.rotate_left(31) ^ play.shape()).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let effect = &mut self.0[(key >> 32) as usize % CACHED_EFFECTS];
        if effect.key != key {
            let mut tableau = position.tableau;
            let runs = play.apply(&mut tableau);
            let after = play.columns().map(|index| Summary::of(tableau.column(index), terms));
            *effect = Effect { key, after, runs };
        }
        effect
    }
}

/// Sums over a position's columns, and over the route to it.
#[derive(Clone, Copy, Default)]
pub struct Totals {
    pub fingerprint: u64,
    /// The columns' values, and those of the runs that have left since the start.
    value: i32,
    pub empty: i32,
    pub uncovered: bool,
    pub runs: i32,
    pub depth: i32,
}

impl Totals {
    #[inline(always)]
    fn add(&mut self, column: &Summary) {
        self.fingerprint = self.fingerprint.wrapping_add(column.fingerprint);
        self.value += column.value;
        self.empty += i32::from(column.empty);
        self.uncovered |= column.uncovered;
    }

    #[inline(always)]
    fn remove(&mut self, column: &Summary) {
        self.fingerprint = self.fingerprint.wrapping_sub(column.fingerprint);
        self.value -= column.value;
        self.empty -= i32::from(column.empty);
    }
}

#[derive(Clone, Copy)]
pub struct Position {
    pub tableau: Tableau,
    pub sequences: [Sequence; COLUMNS],
    pub totals: Totals,
    columns: [Summary; COLUMNS],
}

impl Position {
    pub fn new(tableau: &Tableau, terms: &Terms) -> Self {
        let columns = array::from_fn(|index| Summary::of(tableau.column(index), terms));
        let sequences = array::from_fn(|index| Sequence::of(tableau.column(index)));
        let mut totals = Totals::default();
        columns.iter().for_each(|column| totals.add(column));
        Self { tableau: *tableau, sequences, totals, columns }
    }

    pub fn value(&self, terms: &Terms) -> i32 {
        let Totals { value, empty, uncovered, .. } = self.totals;
        value + terms.table(self.tableau.top_ranks(), empty, uncovered)
    }

    #[inline(always)]
    pub fn totals_after(&self, play: Play, effect: &Effect, terms: &Terms) -> Totals {
        let mut totals = self.totals;
        for (index, after) in play.columns().into_iter().zip(&effect.after) {
            totals.remove(&self.columns[index]);
            totals.add(after);
        }
        if effect.runs > 0 {
            totals.value += effect.runs * terms.run();
            totals.runs += effect.runs;
        }
        totals.depth += 1;
        totals
    }

    #[inline(always)]
    pub fn value_after(&self, play: Play, effect: &Effect, totals: &Totals, terms: &Terms) -> i32 {
        let [from, to] = play.columns();
        let mut tops = effect.after[0].top | effect.after[1].top;
        for (index, column) in self.columns.iter().enumerate() {
            tops |= column.top * u16::from((index != from) & (index != to));
        }
        totals.value + terms.table(tops, totals.empty, totals.uncovered)
    }

    #[inline(always)]
    pub fn advance(&mut self, play: Play, effect: &Effect, terms: &Terms) {
        self.totals = self.totals_after(play, effect, terms);
        play.apply(&mut self.tableau);
        for (index, after) in play.columns().into_iter().zip(effect.after) {
            self.columns[index] = after;
            self.sequences[index] = Sequence::of(self.tableau.column(index));
        }
    }
}
