//! One game as someone follows it: a line of moves, a place in that line, and who plays on.

mod hands;
mod saving;

use std::collections::BTreeMap;

use anyhow::{Result, bail, ensure};
use spider_gym_agents::{AgentFault, Bot, GuardedAgent, Note};
use spider_gym_env::{Game, Move, View};
use spider_gym_eval::{Evaluation, Outcome, Record, Replay};

use crate::core::adviser::{Adviser, Weighed};
use crate::core::deals::Start;
use crate::core::selection::Selection;
use crate::core::store::Saved;

/// No person plays this many, and it bounds what a server holds for a game.
const MAX_PERSON_MOVES: usize = 100_000;

/// Who adds moves to the line.
enum Pilot {
    Person,
    Bot {
        bot: Box<Bot>,
        seed: u64,
        /// It is made when it is first asked.
        agent: Option<GuardedAgent>,
        /// The move at which it is truncated.
        limit: usize,
    },
    /// A saved game is being read.
    Nobody,
}

/// One game, with who plays it and how far it is being shown.
pub struct Session {
    /// Everything but the moves, which are in `line`.
    record: Record,
    saved: Option<Saved>,
    /// When a person last did something in it, and their time so far, in milliseconds.
    last_active: Option<u64>,
    time_played: u64,
    /// It is a person's, and has changed since it was saved.
    pub(crate) is_unsaved: bool,
    start: Game,
    line: Vec<Move>,
    /// How the line ends, if the rules don't say.
    ending: Option<Outcome>,
    /// How many of its moves have been played in `game`.
    cursor: usize,
    game: Game,
    /// The view before the last of those.
    previous: Option<View>,
    pilot: Pilot,
    /// What a bot weighed, by the place in the line of the first move that it is about.
    weighed: BTreeMap<usize, Weighed>,
    /// What a bot said of its choices, by their places in the line.
    notes: BTreeMap<usize, Note>,
    adviser: Option<Adviser>,
    pub(crate) selection: Option<Selection>,
    pub(crate) hint: Option<Move>,
}

impl Session {
    /// A saved game, at its start.
    pub fn replay(mut record: Record, replay: Replay) -> Self {
        record.moves = Vec::new();
        let notes = record.notes().map(|(number, note)| (number.saturating_sub(1), note)).collect();
        Self {
            last_active: None,
            time_played: 1000 * u64::from(record.seconds_played.unwrap_or(0)),
            record,
            saved: None,
            is_unsaved: false,
            game: replay.start.clone(),
            start: replay.start,
            line: replay.moves,
            ending: Some(replay.outcome)
                .filter(|end| matches!(end, Outcome::Resigned | Outcome::Truncated)),
            cursor: 0,
            previous: None,
            pilot: Pilot::Nobody,
            weighed: BTreeMap::new(),
            notes,
            adviser: None,
            selection: None,
            hint: None,
        }
    }

    /// A person's game, from where its record ends.
    pub(crate) fn resume(record: Record) -> Result<Self> {
        let replay = record.replay()?;
        let mut session = Self::replay(record.clone(), replay);
        session.saved = Some(Saved { record, place: None });
        session.go_to(session.line.len());
        session.become_personal();
        Ok(session)
    }

    /// A bot's game, just as `eval` would play it.
    pub(crate) fn watch(start: Start, bot: &Bot, seed: u64) -> Result<Self> {
        let record = start.record(bot.name());
        let replay = record.replay()?;
        let mut session = Self::replay(record, replay);
        session.hand_over(bot, seed);
        Ok(session)
    }

    pub(crate) fn game(&self) -> &Game {
        &self.game
    }

    /// What the player knows now.
    pub fn view(&self) -> &View {
        self.game.view()
    }

    /// The game's record without its moves.
    pub(crate) fn header(&self) -> &Record {
        &self.record
    }

    pub(crate) fn cursor(&self) -> usize {
        self.cursor
    }

    pub(crate) fn line(&self) -> &[Move] {
        &self.line
    }

    pub(crate) fn start(&self) -> &Game {
        &self.start
    }

    /// The last move played, and the view before it.
    pub(crate) fn last(&self) -> Option<(Move, &View)> {
        Some((self.line[self.cursor.checked_sub(1)?], self.previous.as_ref()?))
    }

    /// The plans that were weighed for the hint, or for a bot's last move.
    pub(crate) fn weighed(&self) -> Option<&Weighed> {
        match &self.adviser {
            Some(adviser) if self.hint.is_some() => adviser.weighed.as_ref(),
            _ if self.is_persons_turn() => None,
            _ => self.weighed.range(..self.cursor).next_back().map(|(_, known)| known),
        }
    }

    /// What a bot said of its hint, of its last move, or of giving up.
    pub(crate) fn note(&self) -> Option<Note> {
        if let Some(adviser) = self.adviser.as_ref().filter(|_| self.hint.is_some()) {
            return adviser.agent.note();
        }
        let gave_up = self.outcome() == Some(Outcome::Resigned);
        self.notes.get(&self.cursor.checked_sub(usize::from(!gave_up))?).cloned()
    }

    pub(crate) fn is_persons_turn(&self) -> bool {
        matches!(self.pilot, Pilot::Person)
    }

    /// Whether a person has played in it, which makes it a game to save.
    pub(crate) fn is_personal(&self) -> bool {
        self.record.game_id.is_some() && !matches!(self.pilot, Pilot::Nobody)
    }

    /// Who made the last move or is to make the next.
    pub(crate) fn player(&self) -> &str {
        match &self.pilot {
            Pilot::Person => &self.record.agent,
            Pilot::Bot { bot, .. } if self.cursor == self.line.len() => bot.name(),
            _ => self.record.mover(self.cursor.max(1)),
        }
    }

    /// Whether a bot is to add the moves.
    pub(crate) fn is_bots_turn(&self) -> bool {
        matches!(self.pilot, Pilot::Bot { .. })
    }

    /// Whether a person has given up here, which an undo takes back by itself.
    pub(crate) fn has_given_up(&self) -> bool {
        self.is_persons_turn() && self.ending.is_some() && self.cursor == self.line.len()
    }

    pub(crate) fn score(&self) -> u32 {
        self.view().score(self.record.undos.unwrap_or(0))
    }

    /// How the game has ended, if the cursor is at such an end.
    pub(crate) fn outcome(&self) -> Option<Outcome> {
        Outcome::of(self.view()).or(self.ending.filter(|_| self.cursor == self.line.len()))
    }

    /// Whether [`forward`](Self::forward) has anything to do.
    pub(crate) fn can_go_forward(&self) -> bool {
        self.cursor < self.line.len()
            || matches!(self.pilot, Pilot::Bot { .. }) && self.outcome().is_none()
    }

    pub(crate) fn play(&mut self, chosen: Move) -> Result<()> {
        self.expect_person()?;
        ensure!(
            self.cursor < MAX_PERSON_MOVES,
            "a game can't have more than {MAX_PERSON_MOVES} moves"
        );
        self.view().check(chosen)?;
        if self.line.get(self.cursor) != Some(&chosen) {
            self.cut_line();
            self.line.push(chosen);
            self.credit_person();
        }
        self.go_to(self.cursor + 1);
        Ok(())
    }

    /// Plays the line's next move, or else asks the bot for one.
    pub(crate) fn forward(&mut self) -> Result<()> {
        if self.cursor == self.line.len()
            && self.outcome().is_none()
            && let Pilot::Bot { bot, seed, agent, limit } = &mut self.pilot
        {
            let agent =
                agent.get_or_insert_with(|| GuardedAgent::new(bot, self.game.view(), *seed));
            let choice = agent.choose(*self.game.view());
            self.notes.extend(agent.note().map(|note| (self.cursor, note)));
            match choice {
                Ok(Some(chosen)) => {
                    let weighed =
                        Weighed::anew(agent, *self.game.view(), self.weighed.values().next_back());
                    self.weighed.extend(weighed.map(|weighed| (self.cursor, weighed)));
                    hands::credit(&mut self.record, self.cursor + 1, bot.name());
                    self.line.push(chosen);
                    self.ending = (self.line.len() >= *limit).then_some(Outcome::Truncated);
                }
                Err(AgentFault::Abort(cause)) => {
                    let error = anyhow::anyhow!("{}: {cause}", bot.name());
                    // A bot that made no move was no help.
                    if *limit == self.cursor + Evaluation::MOVE_LIMIT as usize && self.is_personal()
                    {
                        self.record.handovers =
                            self.record.handovers.map(|count| count - 1).filter(|&count| count > 0);
                        self.pilot = Pilot::Person;
                    }
                    return Err(error);
                }
                given_up => {
                    hands::credit(&mut self.record, self.cursor + 1, bot.name());
                    self.ending = Some(Outcome::Resigned);
                    self.record.forfeit = given_up.err().map(|cause| cause.to_string());
                }
            }
        }
        self.go_to(self.line.len().min(self.cursor + 1));
        Ok(())
    }

    pub(crate) fn play_out(&mut self) -> Result<()> {
        while self.can_go_forward() {
            self.forward()?;
        }
        Ok(())
    }

    /// Lets go of any agent that holds an outside program. A new one is made if it is needed.
    pub(crate) fn release_programs(&mut self) {
        let holds_program = |agent: &mut GuardedAgent| !agent.time_waited().is_zero();
        self.adviser.take_if(|adviser| holds_program(&mut adviser.agent));
        if let Pilot::Bot { agent, .. } = &mut self.pilot {
            agent.take_if(holds_program);
        }
    }

    /// Moves along the line. Each move that a person takes back counts as an undo, and so
    /// does a resignation.
    pub fn seek(&mut self, cursor: usize) {
        if self.is_persons_turn() && (cursor < self.cursor || self.ending.is_some()) {
            add(&mut self.record.undos, self.cursor.saturating_sub(cursor).max(1));
            self.ending = None;
        }
        self.go_to(cursor.min(self.line.len()));
    }

    pub(crate) fn resign(&mut self) -> Result<()> {
        self.expect_person()?;
        self.cut_line();
        self.credit_person();
        self.ending = Some(Outcome::Resigned);
        (self.selection, self.hint) = (None, None);
        Ok(())
    }

    /// Asks a bot what it would do. `None` means that it would resign.
    pub(crate) fn ask_for_hint(&mut self, bot: &Bot, seed: u64) -> Result<Option<Move>> {
        self.expect_person()?;
        let is_repeat = self.hint.is_some()
            && self.adviser.as_ref().is_some_and(|last| last.name == bot.name());
        if !is_repeat {
            let (adviser, hint) = Adviser::ask(self.adviser.take(), bot, &self.game, seed)?;
            (self.adviser, self.hint) = (Some(adviser), hint);
            add(&mut self.record.hints, 1);
        }
        Ok(self.hint)
    }

    /// Seeing the hidden cards of one's own unfinished game, or hearing from the solver that has
    /// seen them, counts as a hint.
    pub(crate) fn note_peek(&mut self) {
        if self.is_personal() && self.outcome().is_none() {
            add(&mut self.record.hints, 1);
        }
    }

    pub(crate) fn expect_person(&self) -> Result<()> {
        if !self.is_persons_turn() {
            bail!("{} is playing: take the game over first", self.player());
        }
        ensure!(self.outcome().is_none(), "the game is over");
        Ok(())
    }

    /// Forgets what came after the cursor.
    fn cut_line(&mut self) {
        self.line.truncate(self.cursor);
        self.weighed.clear();
        self.record.stints.retain(|stint| stint.first_move <= self.cursor);
        self.notes.retain(|&place, _| place < self.cursor);
        (self.ending, self.record.forfeit) = (None, None);
    }

    /// Going back plays the line again from the start, which needs no memory and can't drift.
    fn go_to(&mut self, cursor: usize) {
        if cursor < self.cursor {
            (self.game, self.cursor, self.previous) = (self.start.clone(), 0, None);
        }
        for &next in &self.line[self.cursor..cursor] {
            self.previous = Some(*self.game.view());
            self.game.play(next).expect("the line holds only checked moves");
        }
        (self.cursor, self.selection, self.hint) = (cursor, None, None);
    }
}

fn add(counter: &mut Option<u32>, more: usize) {
    *counter = Some(counter.unwrap_or(0).saturating_add(more as u32));
}
