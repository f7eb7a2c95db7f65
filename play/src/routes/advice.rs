//! A game from elsewhere, which is saved as it goes, as an attempt is.

use anyhow::{Context, Result, bail};
use spider_gym_env::View;

use crate::Controller;
use crate::core::command::Command;
use crate::core::consultation::{Consultation, Log};
use crate::core::controller::Interruption;
use crate::core::words::SHOWN_PLANS;

pub struct Advice {
    pub consultation: Consultation,
    /// Why the last save failed.
    pub fault: Option<String>,
}

impl Advice {
    /// A table that was given before, and has not been played on, is not kept twice.
    pub fn begin(
        controller: &Controller,
        view: View,
        assumed: Option<String>,
        agent: Option<&str>,
    ) -> Result<Self> {
        let mut log = Log::new(view, assumed, &controller.history.name, controller.bot(agent)?);
        let mut known = controller.history.logs().into_iter().flatten();
        if let Some(same) = known.find(|known| known.view == view && known.steps.is_empty()) {
            log.game_id = same.game_id;
        }
        let mut advice = Self::resume(controller, log)?;
        advice.save(controller);
        Ok(advice)
    }

    pub fn resume(controller: &Controller, log: Log) -> Result<Self> {
        let bot = controller.bot_or_usual(Some(&log.adviser))?;
        let consultation = Consultation::new(log, bot, controller.seed, SHOWN_PLANS);
        Ok(Self { consultation: consultation.context("that table can't be opened")?, fault: None })
    }

    /// With no command, it only catches up with other windows.
    pub fn obey(&mut self, controller: &Controller, command: Option<Command>) -> Result<()> {
        let Log { game_id, steps, .. } = self.consultation.log.clone();
        if let Ok(Some(stored)) = controller.history.log(&game_id)
            && stored.steps != steps
            && self.fault.is_none()
        {
            *self = Self::resume(controller, stored)?;
            bail!(Interruption::CaughtUp);
        }
        let heard = command.map_or(Ok(()), |command| self.consultation.hear(command));
        if self.consultation.log.steps != steps || self.fault.is_some() {
            self.save(controller);
        }
        heard
    }

    fn save(&mut self, controller: &Controller) {
        self.consultation.log.played_at = controller.now();
        let saved = controller.history.save_log(&self.consultation.log);
        self.fault = saved.err().map(|cause| format!("the table is not saved: {cause:#}"));
    }
}
