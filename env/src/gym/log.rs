//! The moves of an episode, kept so that it can be recorded once it has ended.

use serde::{Deserialize, Serialize};

use crate::{DealId, Ending, Game, Move, prefetch};

/// A whole episode that has ended.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct FinishedGame {
    /// Its deal, if that has a number.
    pub deal: Option<DealId>,
    /// The game before its first move.
    pub start: Game,
    /// The moves.
    pub moves: Vec<Move>,
    /// How it ended.
    pub ending: Ending,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Log {
    /// The latest moves, and how many they are. Beside the game, writing one fetches no other memory.
    recent: [u16; Log::RECENT],
    count: u8,
    /// Those before them. All are [packed](pack).
    moves: Vec<u16>,
    /// Boxed, so that more games of a batch fit in the cache.
    rest: Box<Rest>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Rest {
    /// There is none once the episode has ended, or if it began before the log did.
    start: Option<Game>,
    last: Option<(Option<DealId>, Game, Ending)>,
    last_moves: Vec<u16>,
}

impl Log {
    pub const RECENT: usize = 31;

    pub fn begin(&mut self, start: &Game) {
        self.rest.start = Some(start.clone());
        self.moves.clear();
        self.count = 0;
    }

    #[inline(always)]
    pub fn push(&mut self, played: Move) {
        if usize::from(self.count) >= Self::RECENT {
            self.flush();
        }
        self.recent[usize::from(self.count)] = pack(played);
        self.count += 1;
    }

    /// Makes room for [`RECENT`](Self::RECENT) more moves.
    #[inline]
    pub fn flush(&mut self) {
        let length = self.moves.len() + usize::from(std::mem::take(&mut self.count));
        self.moves.extend_from_slice(&self.recent);
        self.moves.truncate(length);
    }

    /// Starts to fetch what that writes to.
    #[inline(always)]
    pub fn prefetch(&self) {
        let end = self.moves.as_ptr_range().end;
        prefetch::line(end.cast());
        prefetch::line(end.wrapping_add(Self::RECENT - 1).cast());
    }

    #[cold]
    pub fn end(&mut self, deal: Option<DealId>, ending: Ending) {
        if let Some(start) = self.rest.start.take() {
            self.flush();
            self.rest.last = Some((deal, start, ending));
            // The last game's memory serves for the next.
            std::mem::swap(&mut self.moves, &mut self.rest.last_moves);
        }
    }

    pub fn last(&self) -> Option<FinishedGame> {
        let (deal, start, ending) = self.rest.last.clone()?;
        let moves = self.rest.last_moves.iter().copied().map(unpack).collect();
        Some(FinishedGame { deal, start, moves, ending })
    }
}

/// Four bits for each of a shift's numbers, and 0 for a deal.
#[inline(always)]
fn pack(played: Move) -> u16 {
    let Move::Shift { from, to, count } = played else { return 0 };
    u16::from(from) << 8 | u16::from(to) << 4 | u16::from(count)
}

fn unpack(packed: u16) -> Move {
    let [from, to, count] = [8, 4, 0].map(|shift| usize::from(packed >> shift & 15));
    if packed == 0 { Move::Deal } else { Move::shift(from, to, count) }
}
