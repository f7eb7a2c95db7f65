//! How long a game that was played could still have been won.

use spider_gym_env::{Game, IllegalMove, Move, Status};

use crate::{Solver, Verdict};

/// Where the solver stops finding wins along a game.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hindsight {
    /// The most moves after which it found a win. There is none if it found none at all.
    pub last_win: Option<usize>,
    /// Whether it proved that there is no win one move later, or at the start if it found none.
    pub is_proved: bool,
}

impl Solver {
    /// Bisects a game, since one that can't be won stays so. Each try has the whole time limit,
    /// and one that runs out counts as no win.
    pub fn hindsight(&self, start: &Game, moves: &[Move]) -> Result<Hindsight, IllegalMove> {
        let after = |count: usize| {
            let mut game = start.clone();
            moves[..count].iter().try_for_each(|&played| game.play(played).map(drop)).map(|()| game)
        };
        if after(moves.len())?.view().status() == Status::Won {
            return Ok(Hindsight { last_win: Some(moves.len()), is_proved: false });
        }
        let mut found = Hindsight { last_win: None, is_proved: false };
        let mut open = 0..moves.len() + 1;
        while !open.is_empty() {
            let middle = open.start.midpoint(open.end);
            match self.solve(&after(middle)?) {
                Verdict::Won(_) => (found.last_win, open.start) = (Some(middle), middle + 1),
                verdict => (found.is_proved, open.end) = (verdict == Verdict::Unwinnable, middle),
            }
        }
        Ok(found)
    }
}
