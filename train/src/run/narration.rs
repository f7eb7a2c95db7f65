//! What a run says while it trains.

use indicatif::HumanCount;

use super::Trainer;
use super::validation::Score;
use crate::algorithm::{Schedule, Update};

impl Trainer {
    pub(super) fn introduce(&self) {
        let minutes = self.config.minutes.map(|minutes| format!("{} minute(s)", minutes.0));
        let steps = self.last_step().map(|steps| format!("{} steps", HumanCount(steps)));
        let length = minutes.into_iter().chain(steps).collect::<Vec<_>>().join(" or ");
        let (folder, threads) = (self.folder.path().display(), rayon::current_num_threads());
        self.status.say(self.algorithm.introduction());
        self.status.say(format_args!("Training in {folder} for {length}, on {threads} thread(s)."));
        self.status.say("Ctrl-C stops, and --resume goes on.");
    }

    pub(super) fn announce_stage(&self, number: usize, schedule: &Schedule) {
        let has_main_stage = self.config.stage(1.0 - 1e-6).is_none();
        let count = self.config.stages.len() + usize::from(has_main_stage);
        let (time, number, suits) =
            (clock(self.progress.seconds), count.min(number + 1), schedule.suits);
        let work = match &schedule.teacher {
            Some(teacher) => format!("imitating {teacher} in {suits}-suit games"),
            None if !self.config.td.suits.is_empty() => "learning from its own games".into(),
            None => format!("learning from its own {suits}-suit games"),
        };
        let pool = schedule.pool.as_ref().map(|pool| format!(" on {} deal(s)", pool.count()));
        let pool = pool.unwrap_or_default();
        self.status.say(format_args!("{time}: stage {number} of {count}, {work}{pool}"));
    }

    pub(super) fn announce_score(&self, score: Score) {
        let (time, steps) = (clock(self.progress.seconds), HumanCount(self.progress.steps));
        self.status.say(format_args!("{time}: after {steps} steps, {score}"));
    }

    pub(super) fn show_progress(&mut self, schedule: &Schedule, update: &Update, speed: f64) {
        let (seconds, steps) = (self.progress.seconds, self.progress.steps);
        let steps_left = self.last_step().unwrap_or(u64::MAX).saturating_sub(steps);
        let left = clock((steps_left as f64 / speed).min(self.config.seconds() - seconds));
        let loss = update.scalars.iter().find(|(name, _)| *name == "loss/value");
        let work = if schedule.teacher.is_some() { "imitating" } else { "playing" };
        self.status.show(format!(
            "{}: {work}, {left} left, {} steps a second, value loss {:.3}",
            clock(seconds),
            HumanCount(speed as u64),
            loss.map_or(0.0, |loss| loss.1),
        ));
    }
}

fn clock(seconds: f64) -> String {
    format!("{}:{:02}", seconds as u64 / 60, seconds as u64 % 60)
}
