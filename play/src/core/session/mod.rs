//! One game as someone follows it: a line of moves, a place in that line, and who plays on.

mod hands;
mod saving;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use spider_gym_env::{Game, Move, View};
use spider_gym_eval::{Outcome, Record, Replay};

use crate::core::player::{Player, Thought};
use crate::core::selection::Selection;

/// No person plays this many, and it bounds what a server holds for a game.
const MAX_MOVES: usize = 100_000;

/// Who adds moves to the line.
enum Pilot {
    Person,
    /// With the place in the line at which it was handed the game.
    Bot(Box<Player>, usize),
    /// A saved game is being read.
    Nobody,
}

/// One game, with who plays it and how far it is being shown.
pub struct Session {
    /// Its record, but for the moves, which are in `line`.
    pub(crate) header: Record,
    pub(crate) start: Game,
    pub(crate) line: Vec<Move>,
    /// How the line ends, if the rules don't say.
    ending: Option<Outcome>,
    /// How many of its moves have been played in `game`.
    pub(crate) cursor: usize,
    pub(crate) game: Game,
    /// The last of those, and the view before it.
    pub(crate) last: Option<(Move, View)>,
    pilot: Pilot,
    /// Those of bots, by the places of their choices in the line.
    thoughts: BTreeMap<usize, Thought>,
    /// It is kept while its hints are followed, since a new one might take the last move back.
    adviser: Option<Player>,
    pub(crate) hint: Option<Move>,
    pub(crate) selection: Option<Selection>,
    saving: saving::Saving,
}

impl Session {
    /// A saved game, at its start.
    pub fn replay(mut header: Record, Replay { start, moves, outcome, .. }: Replay) -> Self {
        header.moves = Vec::new();
        let thought = |note| Thought { note: Some(note), weighed: None };
        let thoughts = header.notes().map(|(at, note)| (at.saturating_sub(1), thought(note)));
        Self {
            thoughts: thoughts.collect(),
            header,
            game: start.clone(),
            start,
            line: moves,
            ending: matches!(outcome, Outcome::Resigned | Outcome::Truncated).then_some(outcome),
            cursor: 0,
            last: None,
            pilot: Pilot::Nobody,
            adviser: None,
            hint: None,
            selection: None,
            saving: Default::default(),
        }
    }

    /// What the player knows now.
    pub fn view(&self) -> &View {
        self.game.view()
    }

    pub(crate) fn score(&self) -> u32 {
        self.view().score(self.header.undos.unwrap_or(0))
    }

    /// How the game has ended, if the cursor is at such an end.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        Outcome::of(self.view()).or(self.ending.filter(|_| self.cursor == self.line.len()))
    }

    /// Whether a person has given up here, which an undo takes back by itself.
    pub(crate) fn has_given_up(&self) -> bool {
        self.is_persons_turn() && self.ending.is_some() && self.cursor == self.line.len()
    }

    pub(crate) fn expect_person(&self) -> Result<()> {
        ensure!(self.is_persons_turn(), "{} is playing: take the game over first", self.player());
        ensure!(self.outcome().is_none(), "the game is over");
        Ok(())
    }

    pub(crate) fn play(&mut self, chosen: Move) -> Result<()> {
        self.expect_person()?;
        ensure!(self.cursor < MAX_MOVES, "a game can't have more than {MAX_MOVES} moves");
        self.view().check(chosen)?;
        if self.line.get(self.cursor) != Some(&chosen) {
            self.cut_line();
            self.credit_next_move();
            self.line.push(chosen);
        }
        self.go_to(self.cursor + 1);
        Ok(())
    }

    pub(crate) fn resign(&mut self) -> Result<()> {
        self.expect_person()?;
        self.cut_line();
        self.credit_next_move();
        self.ending = Some(Outcome::Resigned);
        self.go_to(self.cursor);
        Ok(())
    }

    /// Seeing the hidden cards of one's own unfinished game, or hearing from the solver that has
    /// seen them, counts as a hint.
    pub(crate) fn note_peek(&mut self) {
        if self.is_personal() && self.outcome().is_none() {
            add(&mut self.header.hints, 1);
        }
    }

    pub(crate) fn can_go_forward(&self) -> bool {
        self.cursor < self.line.len() || self.is_bots_turn() && self.outcome().is_none()
    }

    /// Plays the line's next move, or else asks the bot for one.
    pub(crate) fn forward(&mut self) -> Result<()> {
        if self.cursor == self.line.len() && self.outcome().is_none() {
            self.ask_bot()?;
        }
        self.go_to(self.line.len().min(self.cursor + 1));
        Ok(())
    }

    /// Goes forward until so many moves are played, or the game ends.
    pub(crate) fn play_to(&mut self, moves: usize) -> Result<()> {
        while self.cursor < moves && self.can_go_forward() {
            self.forward()?;
        }
        Ok(())
    }

    /// Moves along the line. Each move that a person takes back counts as an undo, and so
    /// does a resignation.
    pub fn seek(&mut self, cursor: usize) {
        if self.is_persons_turn() && (cursor < self.cursor || self.ending.is_some()) {
            add(&mut self.header.undos, self.cursor.saturating_sub(cursor).max(1));
            self.ending = None;
        }
        self.go_to(cursor.min(self.line.len()));
    }

    /// Forgets what came after the cursor.
    fn cut_line(&mut self) {
        self.line.truncate(self.cursor);
        self.thoughts.retain(|&place, _| place < self.cursor);
        self.header.stints.retain(|stint| stint.first_move <= self.cursor);
        (self.ending, self.header.forfeit) = (None, None);
    }

    /// Going back plays the line again from the start, which needs no memory and can't drift.
    fn go_to(&mut self, cursor: usize) {
        let hint = self.hint.take();
        if hint.is_none() || self.line.get(self.cursor..cursor) != Some(hint.as_slice()) {
            self.adviser = None;
        }
        if cursor < self.cursor {
            (self.game, self.cursor, self.last) = (self.start.clone(), 0, None);
        }
        for &next in &self.line[self.cursor..cursor] {
            self.last = Some((next, *self.game.view()));
            self.game.play(next).expect("the line holds only checked moves");
        }
        (self.cursor, self.selection) = (cursor, None);
    }
}

fn add(counter: &mut Option<u32>, more: usize) {
    *counter = Some(counter.unwrap_or(0).saturating_add(more as u32));
}
