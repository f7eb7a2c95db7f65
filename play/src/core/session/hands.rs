//! Who plays: a person, with or without hints, or a bot. Each move is credited to whoever made it.

use anyhow::{Result, anyhow, bail};
use spider_gym_agents::AgentFault;
use spider_gym_eval::{Evaluation, Outcome, Record, Stint};

use super::{Pilot, Session, add};
use crate::core::attempt::{Began, Origin};
use crate::core::deals::anew;
use crate::core::player::{Player, Thought};
use crate::core::store::new_id;
use crate::core::words;

impl Session {
    pub(crate) fn is_persons_turn(&self) -> bool {
        matches!(self.pilot, Pilot::Person)
    }

    pub(crate) fn is_bots_turn(&self) -> bool {
        matches!(self.pilot, Pilot::Bot(..))
    }

    /// Whether a person has played in it, which makes it a game to save.
    pub(crate) fn is_personal(&self) -> bool {
        self.header.game_id.is_some() && !matches!(self.pilot, Pilot::Nobody)
    }

    /// Who made the last move or is to make the next.
    pub(crate) fn player(&self) -> &str {
        match &self.pilot {
            Pilot::Person => &self.header.agent,
            Pilot::Bot(player, _) if self.cursor == self.line.len() => player.bot.name(),
            _ => self.header.mover(self.cursor.max(1)),
        }
    }

    /// The bot that is playing, or else the last one that did.
    pub(crate) fn bot(&self) -> Option<&str> {
        if let Pilot::Bot(player, _) = &self.pilot {
            return Some(player.bot.name());
        }
        let mut movers = self.header.stints.iter().rev().map(|stint| &stint.agent[..]);
        let last = movers.find(|&mover| mover != self.header.agent);
        self.set_aside.as_deref().and_then(Self::bot).or(last)
    }

    /// What a bot had in mind for its hint, for its last move, or in giving up.
    pub(crate) fn thought(&self) -> Option<&Thought> {
        match &self.adviser {
            Some(adviser) if self.hint.is_some() => Some(&adviser.thought),
            _ if self.is_persons_turn() => None,
            _ if self.outcome() == Some(Outcome::Resigned) => self.thoughts.get(&self.cursor),
            _ => self.thoughts.get(&self.cursor.checked_sub(1)?),
        }
    }

    /// Asks a bot what it would do, and says that. The same hint counts only once.
    pub(crate) fn ask_for_hint(&mut self, new: Player) -> Result<String> {
        self.expect_person()?;
        let name = new.bot.name().to_owned();
        let known = self.adviser.take().filter(|known| known.bot.name() == name);
        let is_repeat = known.is_some() && self.hint.is_some();
        let mut adviser = known.unwrap_or(new);
        if !is_repeat {
            let advice = adviser.choose(self.view());
            self.hint = advice.map_err(|cause| anyhow!("{name} failed: {cause}"))?;
            add(&mut self.header.hints, usize::from(!self.details.is_final));
        }
        self.adviser = Some(adviser);
        Ok(words::hint(&name, self.hint, self.view()))
    }

    /// Adds the bot's choice to the line, if a bot is playing.
    pub(super) fn ask_bot(&mut self) -> Result<()> {
        let Pilot::Bot(player, since) = &mut self.pilot else { return Ok(()) };
        let (choice, made) = (player.choose(self.game.view()), self.cursor - *since);
        self.thoughts.insert(self.cursor, player.thought.clone());
        if let Err(AgentFault::Abort(cause)) = choice {
            let name = self.player().to_owned();
            // A bot that made no move was no help.
            if made == 0 && self.is_personal() {
                self.header.handovers = self.header.handovers.map(|n| n - 1).filter(|&n| n > 0);
                self.pilot = Pilot::Person;
            }
            bail!("{name}: {cause}");
        }
        if let Ok(Some(chosen)) = choice {
            self.add_move(chosen, None);
            self.ending =
                (made + 1 >= Evaluation::MOVE_LIMIT as usize).then_some(Outcome::Truncated);
        } else {
            self.credit_next_move(None);
            self.ending = Some(Outcome::Resigned);
            self.header.forfeit = choice.err().map(|cause| cause.to_string());
        }
        Ok(())
    }

    pub(crate) fn release_programs(&mut self) {
        self.adviser.iter_mut().for_each(Player::release_program);
        if let Pilot::Bot(player, _) = &mut self.pilot {
            player.release_program();
        }
    }

    /// Lets a bot play on from here.
    pub(crate) fn hand_over(&mut self, player: Player) {
        self.leave_line();
        if self.is_personal() {
            add(&mut self.header.handovers, 1);
        } else {
            self.header = self.header_for(player.bot.name());
            self.header.sign(player.bot.identity());
        }
        self.seat(player);
    }

    /// The same for a bot that was playing here already, before the game was closed.
    pub(crate) fn seat(&mut self, player: Player) {
        self.go_to(self.cursor);
        (self.pilot, self.set_aside) = (Pilot::Bot(player.into(), self.cursor), None);
    }

    /// Lets the person play on in their own attempt, from here.
    pub(crate) fn take_back(&mut self) {
        if self.is_persons_turn() {
            return;
        }
        if self.details.is_final {
            self.looks_back = true;
        } else {
            add(&mut self.header.undos, self.line.len() - self.cursor);
            add(&mut self.header.handovers, 1);
            self.leave_line();
        }
        self.pilot = Pilot::Person;
    }

    /// Begins an attempt from here, in a game that was being watched.
    pub(crate) fn take_over(&mut self, name: &str, origin: Origin) -> Result<()> {
        let began = if self.header.game_id.is_some() { Began::Retry } else { Began::TakeOver };
        let mut record = self.header_for(name);
        record.moves = words::notation(&self.line[..self.cursor]);
        let mut own = Self::begin(record, origin, began(self.cursor + 1))?;
        add(&mut own.header.handovers, 1);
        let watched = std::mem::replace(self, own);
        self.set_aside = watched.is_bots_turn().then(|| watched.into());
        Ok(())
    }

    pub(super) fn become_personal(&mut self) {
        self.pilot = Pilot::Person;
        self.you = Some(self.header.agent.clone());
        self.header.game_id.get_or_insert_with(new_id);
        add(&mut self.header.undos, 0);
        add(&mut self.header.hints, 0);
    }

    /// Credits the move at the line's end to whoever is playing, unless it is `by` another.
    pub(super) fn credit_next_move(&mut self, by: Option<String>) {
        let player = by.unwrap_or_else(|| self.player().to_owned());
        credit(&mut self.header, self.cursor + 1, &player);
    }

    /// That of another player's game, in which the moves so far keep their own players.
    fn header_for(&self, player: &str) -> Record {
        let mut header = anew(&self.header, player);
        (1..=self.cursor).for_each(|number| credit(&mut header, number, self.header.mover(number)));
        header
    }
}

/// Notes who makes the move with this number, which is the last so far.
fn credit(record: &mut Record, number: usize, player: &str) {
    if record.mover(number) != player {
        record.stints.push(Stint { first_move: number, agent: player.to_owned() });
    }
}
