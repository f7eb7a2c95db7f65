//! Which actions are allowed.

use ndarray::{ArrayView1, ErrorKind, ShapeError};
use serde::{Deserialize, Serialize};

use super::action::{Action, LONGEST_BLOCK, TO_EMPTY};
use super::format::{FORMAT, Format};
use crate::rules::COLUMNS;
use crate::rules::lanes::lanes_equal;
use crate::{Move, Status, View};

/// One flag for each action.
pub type Flags = [bool; Action::COUNT];

/// The actions that are allowed now. It is empty only when the game is over.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Mask(pub(crate) Flags);

impl Mask {
    /// Whether the action is allowed.
    pub fn allows(&self, action: Action) -> bool {
        self.0[action.index()]
    }

    /// The allowed actions, in order.
    pub fn allowed(&self) -> impl Iterator<Item = Action> {
        allowed(&self.0)
    }

    /// One flag for each action.
    pub fn as_array(&self) -> &[bool; Action::COUNT] {
        &self.0
    }
}

/// A row of a batch's masks.
impl TryFrom<ArrayView1<'_, bool>> for Mask {
    type Error = ShapeError;

    #[inline]
    fn try_from(row: ArrayView1<'_, bool>) -> Result<Self, ShapeError> {
        let flags = row.as_slice().and_then(|flags| flags.try_into().ok());
        flags.map(Self).ok_or_else(|| ShapeError::from_kind(ErrorKind::IncompatibleShape))
    }
}

/// Few flags are set, so they are gathered into words first.
#[inline(always)]
fn allowed(flags: &Flags) -> impl Iterator<Item = Action> + use<> {
    let mut bytes = [[0; 16]; 16];
    bytes.as_flattened_mut()[..Action::COUNT].copy_from_slice(bytemuck::cast_slice(flags));
    let mut words = [0u64; 4];
    for (index, lanes) in bytes.into_iter().enumerate() {
        let bits = lanes_equal(lanes.into(), 1);
        words[index / 4] |= u64::from(bits) << (index % 4 * 16);
    }
    std::iter::from_fn(move || {
        let (index, word) = words.iter_mut().enumerate().find(|(_, word)| **word != 0)?;
        let action = Action((index as u32 * u64::BITS + word.trailing_zeros()) as u8);
        *word &= *word - 1;
        Some(action)
    })
}

/// When the mask allows resigning.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Resign {
    /// Only when it allows nothing else.
    #[default]
    WhenStuck,
    /// At any time.
    Always,
}

/// What the mask allows. By default it is every legal move.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct MaskSettings {
    /// Forbids moves that return to an earlier position, in any order of its columns.
    pub forbid_repeats: bool,
    /// When resigning is allowed.
    pub resign: Resign,
}

/// Makes the masks of one game, remembering its positions if repeats are forbidden.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Masker {
    format: Format,
    settings: MaskSettings,
    /// The unseen cards and the runs. No position recurs once either has changed.
    progress: (usize, usize),
    /// The sorted fingerprints of the positions since then.
    visited: Vec<u64>,
    /// The fingerprints of the last position's columns, and their sum.
    columns: [u64; COLUMNS],
    current: u64,
}

impl Masker {
    /// A masker for a new game.
    pub fn new(settings: MaskSettings) -> Self {
        Self {
            format: FORMAT,
            settings,
            progress: (0, 0),
            visited: Vec::new(),
            columns: [0; _],
            current: 0,
        }
    }

    /// The mask of the game's next position. Call it for each position in turn.
    pub fn visit(&mut self, view: &View) -> Mask {
        let mut flags = [false; _];
        self.visit_into(view, &mut flags);
        Mask(flags)
    }

    /// Forgets the last game, and makes room for `positions` of the next.
    pub(crate) fn restart(&mut self, positions: usize) {
        self.visited.clear();
        if self.settings.forbid_repeats {
            self.visited.reserve(positions);
        }
    }

    #[inline(always)]
    pub(crate) fn visit_into(&mut self, view: &View, flags: &mut Flags) -> Status {
        if self.settings.forbid_repeats {
            self.remember(view);
        }
        self.write(view, flags)
    }

    /// Writes the mask of the position last visited. The status comes almost free with it.
    #[inline(always)]
    pub(crate) fn write(&self, view: &View, flags: &mut Flags) -> Status {
        let can_shift = write_shifts(view, flags);
        let status = view.status_given(|| can_shift);
        if status != Status::Playing {
            flags.fill(false);
            return status;
        }
        flags[Action::DEAL.index()] = view.can_deal();
        flags[Action::RESIGN.index()] = false;
        let stuck = self.settings.forbid_repeats && self.forbid_repeats(view, flags);
        flags[Action::RESIGN.index()] = stuck | (self.settings.resign == Resign::Always);
        status
    }

    /// Whether a legal move is forbidden for returning to an earlier position.
    #[inline(always)]
    pub(crate) fn forbids(&self, view: &View, candidate: Move) -> bool {
        self.settings.forbid_repeats && self.repeats(view, candidate)
    }

    fn remember(&mut self, view: &View) {
        let progress = (view.unseen_count(), view.runs());
        if std::mem::replace(&mut self.progress, progress) != progress {
            self.visited.clear();
        }
        for (fingerprint, column) in self.columns.iter_mut().zip(view.tableau().columns()) {
            *fingerprint = column.fingerprint();
        }
        self.current = self.columns.into_iter().fold(0, u64::wrapping_add);
        if let Err(place) = self.visited.binary_search(&self.current) {
            self.visited.insert(place, self.current);
        }
    }

    /// Returns whether no move is left.
    fn forbid_repeats(&self, view: &View, flags: &mut Flags) -> bool {
        let mut stuck = true;
        for action in allowed(flags) {
            let repeats = action.meaning(view).is_some_and(|meant| self.repeats(view, meant));
            flags[action.index()] = !repeats;
            stuck &= repeats;
        }
        stuck
    }

    #[inline(always)]
    fn repeats(&self, view: &View, legal: Move) -> bool {
        let Move::Shift { from, to, count } = legal else { return false };
        let (from, to, tableau) = (usize::from(from), usize::from(to), view.tableau());
        let others = self.current.wrapping_sub(self.columns[from]).wrapping_sub(self.columns[to]);
        let changed = tableau.column(from).fingerprints_after(tableau.column(to), count);
        self.visited.binary_search(&others.wrapping_add(changed)).is_ok()
    }
}

/// Writes the flags of all actions that move cards, and returns whether any is set.
#[inline(always)]
fn write_shifts(view: &View, flags: &mut Flags) -> bool {
    let tableau = view.tableau();
    // Each row is written a whole vector wide, and the next covers what it spills.
    let mut any = [false; 16];
    for from in 0..COLUMNS {
        let takers = tableau.takers(from);
        flags[from * COLUMNS..][..16].copy_from_slice(&takers);
        any = std::array::from_fn(|lane| any[lane] | takers[lane]);
    }
    if tableau.empty_columns().len() == 0 {
        flags[TO_EMPTY..].fill(false);
        return any != [false; 16];
    }
    for from in 0..COLUMNS {
        let row = &mut flags[TO_EMPTY + from * LONGEST_BLOCK..];
        let width = row.len().min(16);
        row[..width].copy_from_slice(&tableau.block_counts(from)[..width]);
    }
    tableau.face_up_count() > 0
}
