//! Going back. An attempt keeps the moves that are taken back, and a final one is never changed.

use anyhow::{Context, Result};

use super::{Session, add};
use crate::core::attempt::{Began, Details, Undone};
use crate::core::store::new_id;

impl Session {
    /// Moves along the line. Each move that a person takes back counts as an undo, and so does a
    /// resignation.
    pub fn seek(&mut self, to: usize) {
        if !self.is_persons_turn() || self.details.is_final {
            let is_before_end = to < self.line.len() || to == self.cursor && self.ending.is_some();
            self.looks_back = self.is_persons_turn() && is_before_end;
            return self.go_to(to.min(self.line.len()));
        }
        if to < self.cursor || self.ending.is_some() {
            add(&mut self.header.undos, self.cursor.saturating_sub(to).max(1));
            self.go_to(to.min(self.cursor));
            self.leave_line();
        }
        while self.cursor < to && self.redo().is_ok() {}
    }

    /// With those that playing on from here would cost.
    pub(crate) fn undos(&self) -> u32 {
        let steps = if self.looks_back { (self.line.len() - self.cursor).max(1) } else { 0 };
        self.header.undos.unwrap_or(0).saturating_add(steps as u32)
    }

    pub(super) fn redo(&mut self) -> Result<()> {
        let next = self.details.undone.first().context("there is no later move")?;
        let (chosen, by) = (self.view().parse_move(&next.text)?, next.agent.clone());
        self.add_move(chosen, by);
        Ok(())
    }

    /// Ends the line at the cursor, so that play can go on from there. What came after is kept for
    /// redoing, and a final attempt is left as it is for a new one.
    pub(super) fn leave_line(&mut self) {
        let (cursor, header) = (self.cursor, &self.header);
        if self.is_personal() && self.details.is_final {
            (self.header.undos, self.header.game_id) = (Some(self.undos()), Some(new_id()));
            self.details = Details::new(self.details.origin.clone(), Began::Retry(cursor + 1));
            self.saving.is_stored = false;
        } else {
            let undone = (cursor + 1..).zip(&self.line[cursor..]).map(|(number, played)| {
                let bot = Some(header.mover(number)).filter(|&mover| mover != header.agent);
                Undone { text: played.to_string(), agent: bot.map(str::to_owned) }
            });
            self.details.undone.splice(..0, undone);
        }
        self.line.truncate(cursor);
        self.thoughts.retain(|&place, _| place < cursor);
        self.header.stints.retain(|stint| stint.first_move <= cursor);
        (self.ending, self.header.forfeit, self.looks_back) = (None, None, false);
    }
}
