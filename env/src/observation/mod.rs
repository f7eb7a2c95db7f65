//! Observations: a view as an array. They are made from the view alone, so they leak nothing.
//! Only [`State`], which is not one, holds hidden cards.

mod compact;
mod feature_bytes;
mod features;
mod state;

use std::fmt::Debug;

pub use compact::Compact;
pub use feature_bytes::FeatureBytes;
pub use features::Features;
use ndarray::Array1;
pub use state::State;

use crate::View;

/// A kind of observation: [`Compact`], [`Features`] or [`FeatureBytes`]. Its shape is the same in
/// all modes.
pub trait Observation: sealed::Encoder<<Self as Observation>::Value> {
    /// The type of its entries.
    type Value: Copy + Debug + Default + PartialEq + Send + Sync + 'static;
    /// Its name in files and output.
    const NAME: &'static str;
    /// The version of its layout.
    const VERSION: u32;
    /// How many entries it has.
    const LEN: usize;

    /// The observation of a view, with `moves_left` before the move limit.
    fn of(view: &View, moves_left: u16) -> Array1<Self::Value> {
        let mut values = vec![Self::Value::default(); Self::LEN];
        Self::fill(view, moves_left, &mut values);
        values.into()
    }

    /// The same, written over the first [`LEN`](Self::LEN) entries of `out`.
    fn fill(view: &View, moves_left: u16, out: &mut [Self::Value]) {
        pulp::Arch::new().dispatch(Filling::<Self> { view, moves_left, out });
    }
}

/// Unlike a closure, it is sure to be compiled for each set of vector instructions.
struct Filling<'a, O: Observation> {
    view: &'a View,
    moves_left: u16,
    out: &'a mut [O::Value],
}

impl<O: Observation> pulp::WithSimd for Filling<'_, O> {
    type Output = ();

    #[inline(always)]
    fn with_simd<S: pulp::Simd>(self, _: S) {
        O::default().write(self.view, self.moves_left, self.out);
    }
}

mod sealed {
    use crate::{Move, View};

    /// Follows one game, so that it can keep what a move leaves unchanged.
    pub trait Encoder<Value>: Clone + Default + std::fmt::Debug + Send + 'static {
        fn notice(&mut self, _played: Move) {}

        /// Starts to fetch what `rewrite` will change.
        #[inline(always)]
        fn prefetch(&self, _out: &[Value]) {}

        /// Does ahead of time what `write` would do first.
        fn prepare(&mut self, _view: &View) {}

        /// Overwrites all of `out`.
        fn write(&mut self, view: &View, moves_left: u16, out: &mut [Value]);

        /// The same, where `out` still holds what was last written.
        #[inline(always)]
        fn rewrite(&mut self, view: &View, moves_left: u16, out: &mut [Value]) {
            self.write(view, moves_left, out);
        }
    }
}

/// Why an array can't be read as an observation.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ObservationError {
    /// It has the wrong shape.
    #[error("expected an array of shape {expected:?}, not {found:?}")]
    Shape {
        /// The shape that is needed.
        expected: Vec<usize>,
        /// Its own.
        found: Vec<usize>,
    },
    /// The named part fits no game.
    #[error("not a compact observation: {0}")]
    Damaged(&'static str),
}
