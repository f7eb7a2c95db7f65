//! The features in a quarter of the memory, for a learner to scale on its own device.

use super::features::MOVES_LEFT_SCALE;
use super::sealed::Encoder;
use super::{Features, Observation};
use crate::{Move, View};

/// [`Features`] times 64, as bytes. Only the last entry, the moves left, is rounded down.
#[derive(Clone, Debug, Default)]
pub struct FeatureBytes(Features);

impl FeatureBytes {
    /// The byte that stands for 1.
    pub const ONE: u8 = 64;
}

impl Observation for FeatureBytes {
    type Value = u8;
    const NAME: &'static str = "feature_bytes";
    const VERSION: u32 = Features::VERSION;
    const LEN: usize = Features::LEN;
}

impl Encoder<u8> for FeatureBytes {
    #[inline(always)]
    fn notice(&mut self, played: Move) {
        self.0.notice(played);
    }

    #[inline(always)]
    fn prefetch(&self, out: &[u8]) {
        self.0.prefetch_rows(out);
    }

    #[inline(always)]
    fn prepare(&mut self, view: &View) {
        self.0.prepare(view);
    }

    #[inline(always)]
    fn write(&mut self, view: &View, moves_left: u16, out: &mut [u8]) {
        self.0.forget_output();
        self.rewrite(view, moves_left, out);
    }

    #[inline(always)]
    fn rewrite(&mut self, view: &View, moves_left: u16, out: &mut [u8]) {
        self.0.write_rows(view, out, |row, out| *out = *row);
        let unit = MOVES_LEFT_SCALE / u16::from(Self::ONE);
        out[Self::LEN - 1] = (moves_left.min(MOVES_LEFT_SCALE) / unit) as u8;
    }
}
