//! Who plays: a person, with or without hints, or a bot. Each move is credited to whoever made it.

use anyhow::{Result, anyhow, bail};
use spider_gym_agents::AgentFault;
use spider_gym_eval::{Evaluation, Outcome, Record, Stint};

use super::{Pilot, Session, add};
use crate::core::deals::anew;
use crate::core::player::{Player, Thought};
use crate::core::store::new_game_id;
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
            add(&mut self.header.hints, 1);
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
        self.credit_next_move();
        if let Ok(Some(chosen)) = choice {
            self.line.push(chosen);
            self.ending =
                (made + 1 >= Evaluation::MOVE_LIMIT as usize).then_some(Outcome::Truncated);
        } else {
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
        if self.is_personal() {
            add(&mut self.header.handovers, 1);
        } else {
            self.begin_record(player.bot.name());
            self.header.sign(player.bot.identity());
        }
        self.cut_line();
        self.go_to(self.cursor);
        self.pilot = Pilot::Bot(player.into(), self.cursor);
    }

    /// Lets the person play on from here.
    pub(crate) fn take_over(&mut self, name: &str) {
        if self.is_persons_turn() {
            return;
        }
        if self.is_personal() {
            add(&mut self.header.undos, self.line.len() - self.cursor);
        } else {
            self.begin_record(name);
        }
        add(&mut self.header.handovers, 1);
        self.cut_line();
        self.become_personal();
    }

    pub(super) fn become_personal(&mut self) {
        self.pilot = Pilot::Person;
        self.header.game_id.get_or_insert_with(new_game_id);
        add(&mut self.header.undos, 0);
        add(&mut self.header.hints, 0);
    }

    /// Credits the move at the line's end to whoever is playing.
    pub(super) fn credit_next_move(&mut self) {
        let player = self.player().to_owned();
        credit(&mut self.header, self.cursor + 1, &player);
    }

    /// Makes it another player's game, in which the moves so far keep their own players.
    fn begin_record(&mut self, player: &str) {
        let mut header = anew(&self.header, player);
        (1..=self.cursor).for_each(|number| credit(&mut header, number, self.header.mover(number)));
        self.header = header;
    }
}

/// Notes who makes the move with this number, which is the last so far.
fn credit(record: &mut Record, number: usize, player: &str) {
    if record.mover(number) != player {
        record.stints.push(Stint { first_move: number, agent: player.to_owned() });
    }
}
