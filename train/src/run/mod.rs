//! The training loop. All that it does is counted in updates and steps. The clock only sets its pace.

mod checkpoint;
mod curve;
mod events;
mod folder;
mod narration;
mod pace;
mod replay_files;
mod scalars;
mod status;
mod summary;
mod teachers;
mod validation;

use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use anyhow::{Context, Result, ensure};
use checkpoint::{Checkpoint, Progress, Weights};
use folder::{CHECKPOINT, CURVE, REPLAY, SCALARS, TENSORBOARD};
pub use folder::{CONFIG, RunFolder};
use pace::Pace;
use scalars::Scalars;
use spider_gym_agents::WEIGHTS_FILE;
use spider_gym_io::{Stopwatch, replace};
use status::Status;
use validation::Score;

use crate::algorithm::{Algorithm, Schedule};
use crate::config::{Config, Count, Keep};
use crate::pools::Pools;

/// The speed is a mean over about this share of the time so far.
const RECENT: f64 = 0.2;

pub struct Trainer {
    folder: RunFolder,
    config: Config,
    algorithm: Box<dyn Algorithm>,
    pools: Pools,
    progress: Progress,
    weights: Weights,
    scalars: Scalars,
    status: Status,
    /// The stage that was last announced.
    stage: Option<usize>,
    /// The recent steps of that stage, and the seconds that they took.
    recent: [f64; 2],
}

impl Trainer {
    /// Starts a new run, whatever the folder holds.
    pub fn begin(
        folder: RunFolder,
        config: Config,
        mut algorithm: Box<dyn Algorithm>,
        pools: Pools,
    ) -> Result<Self> {
        let progress = Progress { teachers: teachers::hashes(&config), ..Progress::default() };
        let (weights, state) = (Weights::default(), algorithm.save()?);
        folder.begin(&config.to_toml()?, &Checkpoint { progress, weights, state }.into_bytes()?)?;
        Self::open(folder, config, algorithm, pools, false)
    }

    /// Goes on from the folder's checkpoint. With `has_new_limit`, its schedule may grow.
    pub fn open(
        folder: RunFolder,
        mut config: Config,
        mut algorithm: Box<dyn Algorithm>,
        pools: Pools,
        has_new_limit: bool,
    ) -> Result<Self> {
        let (mut progress, mut weights) = (Progress::default(), Weights::default());
        if folder.has_checkpoint()? {
            let mut restore = || {
                let bytes = fs::read(folder.file(CHECKPOINT))?;
                let checkpoint =
                    Checkpoint::read(&bytes, &folder.file(REPLAY), config.td.batch.get())?;
                algorithm.restore(checkpoint.state)?;
                anyhow::Ok((checkpoint.progress, checkpoint.weights))
            };
            (progress, weights) =
                restore().with_context(|| folder.file(CHECKPOINT).display().to_string())?;
        }
        if let Some(Count(end)) = config.schedule {
            progress.pace = Pace { bends: config.pace.clone(), end };
        }
        let Progress { scalars_bytes, steps, seconds, .. } = progress;
        let is_extended = has_new_limit && progress.pace.extend(&config, steps, seconds);
        if is_extended {
            (config.schedule, config.pace) = (None, Vec::new());
        }
        teachers::check(&config, &progress.teachers, progress.pace.progress(steps))?;
        let hash = pools.hash()?;
        ensure!(
            steps == 0 || progress.pools == hash,
            "the deals to train on have changed since the run began: put them back, or start a new run"
        );
        progress.pools = hash;
        if progress.teachers.is_empty() {
            progress.teachers = teachers::hashes(&config);
        }
        folder.set_aside_other_weights(&weights.kept, steps)?;
        let scalars =
            Scalars::open(&folder.file(SCALARS), &folder.file(TENSORBOARD), scalars_bytes)?;
        let (status, stage, recent) = (Status::new()?, None, [0.0; 2]);
        let mut trainer = Self {
            folder,
            config,
            algorithm,
            pools,
            progress,
            weights,
            scalars,
            status,
            stage,
            recent,
        };
        // The checkpoint must have the schedule before the config lets go of it.
        if is_extended {
            trainer.save_checkpoint()?;
        }
        trainer.save_config().map(|()| trainer)
    }

    fn save_config(&self) -> Result<()> {
        Ok(replace(&self.folder.file(CONFIG), self.config.to_toml()?.as_bytes())?)
    }

    pub fn run(mut self, stop: &AtomicBool) -> Result<()> {
        self.introduce();
        let (watch, seconds_before) = (Stopwatch::unattended()?, self.progress.seconds);
        let now = || seconds_before + watch.elapsed().as_secs_f64();
        if self.progress.first.is_none() {
            // Saved first, so that weights are never without a checkpoint.
            self.save_checkpoint()?;
            self.progress.first = Some(self.validate()?);
            self.weights.first = self.algorithm.export()?;
            self.progress.seconds = now();
        }
        while !self.is_done() && !stop.load(Ordering::Relaxed) {
            self.update(now)?;
            if self.is_due(self.config.validation.every.0) {
                self.validate()?;
            }
            if self.is_due(self.config.checkpoint_every.0) {
                self.save_checkpoint()?;
            }
        }
        self.save_checkpoint()?;
        self.finish(stop)
    }

    /// With no limit, a run ends with its schedule.
    fn last_step(&self) -> Option<u64> {
        self.config.steps.or(self.config.minutes.is_none().then_some(self.progress.pace.end))
    }

    fn is_done(&self) -> bool {
        let Progress { steps, seconds, ref pace, .. } = self.progress;
        let is_time_up = match self.config.schedule {
            Some(_) => seconds >= self.config.seconds(),
            None => steps >= pace.end || self.config.seconds() == 0.0,
        };
        is_time_up || self.last_step().is_some_and(|last| steps >= last)
    }

    fn is_due(&self, every: u64) -> bool {
        self.progress.updates.is_multiple_of(every)
    }

    fn update(&mut self, now: impl Fn() -> f64) -> Result<()> {
        let Progress { updates, steps, ref pace, .. } = self.progress;
        let (progress, began) = (pace.progress(steps), now());
        let stage = self.config.stage(progress).cloned().unwrap_or_default();
        let suits = stage.suits.unwrap_or(self.config.env.suits);
        let (number, fall) = (self.config.stage_number(progress), Config::fall(progress));
        let pool = self.pools.of_stage(number);
        let schedule = Schedule { updates, fall, suits, pool, teacher: stage.imitate };
        if self.stage.replace(number) != Some(number) {
            self.recent = [0.0; 2];
            self.announce_stage(number, &schedule);
        }
        let mut update = self.algorithm.update(&schedule)?;
        let (seconds, progress) = (now(), &mut self.progress);
        // This counts the validation and the checkpoint since the last update too.
        let taken = (seconds - std::mem::replace(&mut progress.seconds, seconds)).max(1e-6);
        let kept = (-taken / (RECENT * seconds)).exp();
        self.recent = [kept * self.recent[0] + update.steps as f64, kept * self.recent[1] + taken];
        let (speed, steps) = (self.recent[0] / self.recent[1], progress.steps + update.steps);
        (progress.updates, progress.steps) = (progress.updates + 1, steps);
        if self.config.schedule.is_none() {
            progress.pace.follow(&self.config, steps, seconds, speed);
        }
        self.show_progress(&schedule, &update, speed);
        update.scalars.push(("schedule/suits", suits.count() as f64));
        update
            .scalars
            .push(("time/steps_per_second", update.steps as f64 / (seconds - began).max(1e-6)));
        self.scalars.write(steps, self.progress.updates, &update.scalars)
    }

    /// Keeps the weights if they are the best so far, or if the config keeps the last.
    fn validate(&mut self) -> Result<Score> {
        let (weights, games) = (self.algorithm.export()?, self.config.validation.games.0);
        let report =
            validation::play(vec![self.algorithm.bot(&weights)?], games, &self.config, |_| false)?;
        let score = Score::from(report.results.first().context("no validation game was played")?);
        let Progress { steps, updates, .. } = self.progress;
        self.announce_score(score);
        self.scalars.write(steps, updates, &score.scalars())?;
        let title = format!("{}-suit games", self.config.env.suits);
        replace(&self.folder.file(CURVE), self.scalars.curve(&title)?.as_bytes())?;
        if self.config.validation.keep == Keep::Last || score.beats(self.progress.kept) {
            replace(&self.folder.file(WEIGHTS_FILE), &weights)?;
            (self.progress.kept, self.weights.kept) = (Some(score), weights);
        }
        Ok(score)
    }

    fn save_checkpoint(&mut self) -> Result<()> {
        let (state, replay_folder) = (self.algorithm.save()?, self.folder.file(REPLAY));
        self.progress.replay.add(&replay_folder, &state)?;
        self.progress.scalars_bytes = self.scalars.bytes_written()?;
        let checkpoint =
            Checkpoint { progress: self.progress.clone(), weights: self.weights.clone(), state };
        replace(&self.folder.file(CHECKPOINT), &checkpoint.into_bytes()?)?;
        self.progress.replay.remove_others(&replay_folder);
        Ok(())
    }

    /// The last weights may be the best. They are judged after the last checkpoint, so that a
    /// resumed run bears no trace of the stop.
    fn finish(mut self, stop: &AtomicBool) -> Result<()> {
        if !self.is_due(self.config.validation.every.0) {
            self.validate()?;
        }
        replace(&self.folder.file(WEIGHTS_FILE), &self.weights.kept)?;
        if self.config.schedule.is_none() && self.progress.steps >= self.progress.pace.end {
            self.record_length()?;
        }
        self.status = Status::new()?;
        self.sum_up(&mut io::stdout().lock(), stop)
    }

    /// Puts what the clock decided into the config, which then repeats the run by steps.
    fn record_length(&mut self) -> Result<()> {
        let (pace, config) = (&self.progress.pace, &mut self.config);
        (config.minutes, config.steps) = (None, None);
        (config.schedule, config.pace) = (Some(Count(pace.end)), pace.bends.clone());
        self.save_config()
    }
}
