//! Which actions are allowed.

use ndarray::{ArrayView1, ErrorKind, ShapeError};
use serde::{Deserialize, Serialize};

use super::action::{Action, Flags, LONGEST_BLOCK, TO_EMPTY};
use super::history::History;
use super::successors::Successors;
use crate::rules::COLUMNS;
use crate::rules::lanes::lanes_equal;
use crate::{Move, Status, View};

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
    settings: MaskSettings,
    #[serde(flatten)]
    pub(super) history: History,
}

impl Masker {
    /// A masker for a new game.
    pub fn new(settings: MaskSettings) -> Self {
        Self { settings, history: History::default() }
    }

    /// The mask of the game's next position. Call it for each position in turn.
    pub fn visit(&mut self, view: &View) -> Mask {
        if self.settings.forbid_repeats {
            self.history.visit(view);
        }
        let mut flags = [false; _];
        self.write(view, &mut flags, None);
        Mask(flags)
    }

    /// Visits the start of another game, and makes room for its `positions`.
    pub(crate) fn restart(&mut self, view: &View, positions: usize) {
        if self.settings.forbid_repeats {
            self.history.restart(view);
            self.history.visited.reserve(positions);
        }
    }

    /// Visits the position that an allowed move has led to.
    #[inline(always)]
    pub(crate) fn follow(&mut self, view: &View, played: Move) {
        if self.settings.forbid_repeats {
            self.history.follow(view, played);
        }
    }

    /// Writes the mask of the position last visited, whose successors may have been `listed`. The
    /// status comes almost free with it.
    #[inline(always)]
    pub(crate) fn write(
        &self,
        view: &View,
        flags: &mut Flags,
        listed: Option<&Successors>,
    ) -> Status {
        let can_deal = view.can_deal();
        let can_shift = write_shifts(view, flags);
        let status = view.status_given(|| can_shift | can_deal);
        if status != Status::Playing {
            flags.fill(false);
            return status;
        }
        flags[Action::DEAL.index()] = can_deal;
        let can_shift = match listed {
            _ if !self.settings.forbid_repeats => can_shift,
            Some(listed) => listed.forbid_repeats(&self.history, flags),
            None => self.forbid_repeats(view, flags),
        };
        let can_move = can_shift | can_deal;
        flags[Action::RESIGN.index()] = !can_move | (self.settings.resign == Resign::Always);
        status
    }

    #[inline(never)]
    fn forbid_repeats(&self, view: &View, flags: &mut Flags) -> bool {
        let mut successors = Successors::new();
        self.list(view, &mut successors);
        successors.forbid_repeats(&self.history, flags)
    }

    #[inline(always)]
    pub(crate) fn list(&self, view: &View, successors: &mut Successors) {
        successors.list(&self.history, view.tableau());
    }

    /// Starts to fetch what playing an action will need.
    #[inline(always)]
    pub(crate) fn prefetch(&self, view: &View, action: Action) {
        if let Some(Move::Shift { from, to, count }) = action.meaning(view) {
            let hash = self.history.hash_after(view.tableau(), from.into(), to.into(), count);
            self.history.visited.prefetch(hash);
        }
    }

    /// Whether a legal move is forbidden for returning to an earlier position.
    #[inline(always)]
    pub(crate) fn forbids(&self, view: &View, candidate: Move) -> bool {
        let (Move::Shift { from, to, count }, history) = (candidate, &self.history) else {
            return false;
        };
        self.settings.forbid_repeats
            && history.visited.contains(history.hash_after(
                view.tableau(),
                from.into(),
                to.into(),
                count,
            ))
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
