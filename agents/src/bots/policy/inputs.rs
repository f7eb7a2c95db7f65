//! What the policy is given: the `features` observation, and what each allowed action does.

use std::array;

use spider_gym_env::{Action, COLUMNS, Card, Features, Mask, Move, Observation, Tableau, View};

use super::fit::{ColumnFit, FITS, UsableCards, others};

const EFFECTS: usize = 16;

/// The net's inputs for a batch of positions, as flat arrays in row order.
///
/// A candidate is an allowed action. The candidates of all positions follow one another.
#[derive(Clone, Debug, Default)]
pub struct Inputs {
    /// Ten rows of [`COLUMN`](Self::COLUMN) for each position.
    pub columns: Vec<f32>,
    /// A row of [`TABLE`](Self::TABLE) for each position.
    pub tables: Vec<f32>,
    /// A row of [`FACTS`](Self::FACTS) for each candidate.
    pub facts: Vec<f32>,
    /// The columns that each candidate moves from and to. Both are 10 if it moves no block.
    pub touched: Vec<[u8; 2]>,
    /// Each candidate's action.
    pub actions: Vec<Action>,
    /// How many candidates each position has.
    pub counts: Vec<usize>,
}

impl Inputs {
    /// The entries for a column: its row of `features`, and how its cards match the others'.
    pub const COLUMN: usize = Features::ROW + FITS;
    /// The entries for the table: the last row of `features`.
    pub const TABLE: usize = Features::ROW;
    /// The entries for a candidate: what it does, and how its two columns match the others then.
    pub const FACTS: usize = EFFECTS + 2 * FITS;

    /// With room for about so many positions.
    pub fn with_capacity(positions: usize) -> Self {
        let columns = Vec::with_capacity(positions * COLUMNS * Self::COLUMN);
        Self {
            columns,
            facts: Vec::with_capacity(positions * COLUMNS * Self::FACTS),
            ..Self::default()
        }
    }

    /// Adds a position.
    pub fn push(&mut self, view: &View, moves_left: u16, mask: &Mask) {
        pulp::Arch::new().dispatch(
            #[inline(always)]
            || self.encode(view, moves_left, mask),
        );
    }

    #[inline(always)]
    fn encode(&mut self, view: &View, moves_left: u16, mask: &Mask) {
        let table_fit: [_; COLUMNS] =
            array::from_fn(|index| ColumnFit::of(view.tableau().column(index)));
        let (usable, mut features) = (table_fit.map(|column| column.usable), [0.0; Features::LEN]);
        Features::fill(view, moves_left, &mut features);
        let (columns, table) = features.split_at(COLUMNS * Features::ROW);
        for (index, row) in columns.chunks(Features::ROW).enumerate() {
            self.columns.extend_from_slice(row);
            self.columns.extend(table_fit[index].inputs(others(usable, [index; 2])));
        }
        self.tables.extend_from_slice(table);

        let before = self.actions.len();
        for action in mask.allowed() {
            let mut facts = [0.0; Self::FACTS];
            if let Some(Move::Shift { from, to, count }) = action.to_move(view) {
                describe(view.tableau(), usable, [from, to, count].map(usize::from), &mut facts);
                self.touched.push([from, to]);
            } else {
                facts[usize::from(action == Action::RESIGN)] = 1.0;
                self.touched.push([COLUMNS as u8; 2]);
            }
            self.facts.extend_from_slice(&facts);
            self.actions.push(action);
        }
        self.counts.push(self.actions.len() - before);
    }
}

#[inline(always)]
fn describe(
    before: &Tableau,
    usable: [UsableCards; COLUMNS],
    [from, to, count]: [usize; 3],
    facts: &mut [f32; Inputs::FACTS],
) {
    let mut after = *before;
    let run = after.carry(from, to, count);
    let (source, left) = (before.column(from), after.column(from));
    let head = source.face_up()[source.face_up().len() - count];
    let (under, onto) = (left.top(), before.column(to).top());
    let longest = |tableau: &Tableau| {
        tableau.column(from).block().len().max(tableau.column(to).block().len())
    };
    let effects: [f32; EFFECTS] = [
        // The first two mark a deal and resigning.
        0.0,
        0.0,
        onto.is_none().into(),
        onto.is_some_and(|onto| head.joins(onto)).into(),
        under.is_some_and(|under| head.joins(under)).into(),
        under.is_some_and(|under| head.goes_on(under)).into(),
        under.is_some_and(|under| !head.goes_on(under)).into(),
        (under.is_none() && !left.is_empty()).into(),
        left.is_empty().into(),
        run.is_some().into(),
        (head.rank() == Card::KING).into(),
        (longest(&after) > longest(before)).into(),
        f32::from(head.rank()) / 8.0,
        count as f32 / 8.0,
        after.column(to).block().len() as f32 / 8.0,
        (after.empty_columns().len() > 0).into(),
    ];
    let ([source, target], rest) =
        ([left, after.column(to)].map(ColumnFit::of), others(usable, [from, to]));
    facts[..EFFECTS].copy_from_slice(&effects);
    facts[EFFECTS..].copy_from_slice(
        [source.inputs(rest | target.usable), target.inputs(rest | source.usable)].as_flattened(),
    );
}
