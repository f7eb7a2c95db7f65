//! Passes a game between a person and the bots, and credits each move to whoever made it.

use spider_gym_agents::Bot;
use spider_gym_eval::{Evaluation, Record, Stint};

use super::{Pilot, Session, add};
use crate::core::deals::Start;
use crate::core::store::new_game_id;

/// Notes who makes the move with this number, which is the last so far.
pub fn credit(record: &mut Record, number: usize, player: &str) {
    if record.mover(number) != player {
        record.stints.push(Stint { first_move: number, agent: player.to_owned() });
    }
}

impl Session {
    /// Lets a bot play on from here.
    pub(crate) fn hand_over(&mut self, bot: &Bot, seed: u64) {
        if self.is_personal() {
            add(&mut self.record.handovers, 1);
        } else {
            self.begin_record(bot.name());
            self.record.sign(bot.identity());
        }
        self.cut_line();
        let limit = self.cursor + Evaluation::MOVE_LIMIT as usize;
        self.pilot = Pilot::Bot { bot: bot.clone().into(), seed, agent: None, limit };
        (self.selection, self.hint) = (None, None);
    }

    /// Lets the person play on from here.
    pub(crate) fn take_over(&mut self, name: &str) {
        if self.is_persons_turn() {
            return;
        }
        if self.is_personal() {
            add(&mut self.record.undos, self.line.len() - self.cursor);
        } else {
            self.begin_record(name);
        }
        add(&mut self.record.handovers, 1);
        self.cut_line();
        self.become_personal();
    }

    /// Notes that the next move is the person's.
    pub(super) fn credit_person(&mut self) {
        let person = self.record.agent.clone();
        credit(&mut self.record, self.cursor + 1, &person);
    }

    pub(super) fn become_personal(&mut self) {
        self.pilot = Pilot::Person;
        self.record.game_id.get_or_insert_with(new_game_id);
        add(&mut self.record.undos, 0);
        add(&mut self.record.hints, 0);
    }

    /// Makes it another player's game, in which the moves so far keep their own players.
    fn begin_record(&mut self, player: &str) {
        let mut record = Start::of(&self.record).record(player);
        (1..=self.cursor).for_each(|number| credit(&mut record, number, self.record.mover(number)));
        (self.record, self.time_played) = (record, 0);
    }
}
