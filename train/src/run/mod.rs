//! The training loop. All that it does is counted in updates; the clock only ends it.

mod checkpoint;
mod curve;
mod events;
mod folder;
mod scalars;
mod summary;
mod teachers;
mod validation;

use std::sync::atomic::{AtomicBool, Ordering};
use std::{fs, io};

use anyhow::{Context, Result};
use checkpoint::{Checkpoint, Progress, Weights};
use folder::{CHECKPOINT, CURVE, SCALARS, TENSORBOARD};
pub use folder::{CONFIG, RunFolder};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use scalars::Scalars;
use spider_gym_agents::WEIGHTS_FILE;
use spider_gym_io::command::note;
use spider_gym_io::{Stopwatch, replace};
use validation::{Played, Score};

use crate::algorithm::{Algorithm, Schedule};
use crate::config::{Config, Keep};

pub struct Trainer {
    folder: RunFolder,
    config: Config,
    algorithm: Box<dyn Algorithm>,
    progress: Progress,
    weights: Weights,
    scalars: Scalars,
    line: ProgressBar,
}

impl Trainer {
    /// Starts a new run, whatever the folder holds.
    pub fn begin(folder: RunFolder, config: Config, algorithm: Box<dyn Algorithm>) -> Result<Self> {
        let progress = Progress { teachers: teachers::hashes(&config), ..Progress::default() };
        let (weights, state) = (Weights::default(), algorithm.save()?);
        folder.begin(&config.to_toml()?, &Checkpoint { progress, weights, state }.into_bytes()?)?;
        Self::open(folder, config, algorithm)
    }

    /// Goes on from the folder's checkpoint.
    pub fn open(
        folder: RunFolder,
        config: Config,
        mut algorithm: Box<dyn Algorithm>,
    ) -> Result<Self> {
        let (mut progress, mut weights) = (Progress::default(), Weights::default());
        if folder.has_checkpoint()? {
            let mut restore = || {
                let checkpoint = Checkpoint::from_bytes(&fs::read(folder.file(CHECKPOINT))?)?;
                algorithm.restore(checkpoint.state)?;
                anyhow::Ok((checkpoint.progress, checkpoint.weights))
            };
            (progress, weights) =
                restore().with_context(|| folder.file(CHECKPOINT).display().to_string())?;
        }
        let Progress { scalars_bytes, steps, .. } = progress;
        teachers::check(&config, &progress.teachers, steps)?;
        if progress.teachers.is_empty() {
            progress.teachers = teachers::hashes(&config);
        }
        folder.set_aside_other_weights(&weights.kept, steps)?;
        replace(&folder.file(CONFIG), config.to_toml()?.as_bytes())?;
        let scalars =
            Scalars::open(&folder.file(SCALARS), &folder.file(TENSORBOARD), scalars_bytes)?;
        let line =
            ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{wide_msg}")?);
        Ok(Self { folder, config, algorithm, progress, weights, scalars, line })
    }

    pub fn run(mut self, stop: &AtomicBool) -> Result<()> {
        note(format_args!(
            "Training in {}. Ctrl-C stops, and --resume goes on.",
            self.folder.path().display()
        ));
        let (watch, seconds_before) = (Stopwatch::unattended()?, self.progress.seconds);
        if self.progress.first.is_none() {
            // Saved first, so that weights are never without a checkpoint.
            self.save_checkpoint()?;
            self.progress.first = Some(self.validate()?);
            self.weights.first = self.algorithm.export()?;
        }
        while !self.is_done() && !stop.load(Ordering::Relaxed) {
            self.update(&watch)?;
            if self.is_due(self.config.validation.every.0) {
                self.validate()?;
            }
            self.progress.seconds = seconds_before + watch.elapsed().as_secs_f64();
            if self.is_due(self.config.checkpoint_every.0) {
                self.save_checkpoint()?;
            }
        }
        self.save_checkpoint()?;
        self.finish()
    }

    fn is_done(&self) -> bool {
        self.config.is_done(self.progress.steps, self.progress.seconds)
    }

    fn is_due(&self, every: u64) -> bool {
        self.progress.updates.is_multiple_of(every)
    }

    fn update(&mut self, watch: &Stopwatch) -> Result<()> {
        let progress = self.config.progress(self.progress.steps);
        let stage = self.config.stage(progress).cloned().unwrap_or_default();
        let suits = stage.suits.unwrap_or(self.config.env.suits);
        let teacher = stage.imitate;
        let (began, imitating) = (watch.elapsed(), teacher.is_some());
        let mut update = self.algorithm.update(&Schedule { progress, suits, teacher })?;
        let speed = update.steps as f64 / (watch.elapsed() - began).as_secs_f64().max(1e-6);
        self.progress.updates += 1;
        self.progress.steps += update.steps;
        update.scalars.push(("schedule/suits", suits.count() as f64));
        update.scalars.push(("time/steps_per_second", speed));
        self.line.set_message(format!(
            "{}, {} a second, {:.0}% of the schedule, {} {suits}-suit games",
            self.clock(),
            HumanCount(speed as u64),
            100.0 * progress,
            if imitating { "imitating" } else { "playing" },
        ));
        self.scalars.write(self.progress.steps, self.progress.updates, &update.scalars)
    }

    fn clock(&self) -> String {
        let seconds = self.progress.seconds as u64;
        format!("{}:{:02}, {} steps", seconds / 60, seconds % 60, HumanCount(self.progress.steps))
    }

    /// Keeps the weights if they are the best so far, or if the config keeps the last.
    fn validate(&mut self) -> Result<Score> {
        let (weights, games) = (self.algorithm.export()?, self.config.validation.games.0);
        let score = Played::by(self.algorithm.bot(&weights)?, games, &self.config)?.score;
        self.line.suspend(|| note(format_args!("{}: {score}", self.clock())));
        self.scalars.write(self.progress.steps, self.progress.updates, &score.scalars())?;
        let title = format!("{}-suit games", self.config.env.suits);
        replace(&self.folder.file(CURVE), self.scalars.curve(&title)?.as_bytes())?;
        if self.config.validation.keep == Keep::Last || score.beats(self.progress.kept) {
            replace(&self.folder.file(WEIGHTS_FILE), &weights)?;
            (self.progress.kept, self.weights.kept) = (Some(score), weights);
        }
        Ok(score)
    }

    fn save_checkpoint(&mut self) -> Result<()> {
        self.progress.scalars_bytes = self.scalars.bytes_written()?;
        let checkpoint = Checkpoint {
            progress: self.progress.clone(),
            weights: self.weights.clone(),
            state: self.algorithm.save()?,
        };
        Ok(replace(&self.folder.file(CHECKPOINT), &checkpoint.into_bytes()?)?)
    }

    /// The last weights may be the best. They are judged after the last checkpoint, so that a
    /// resumed run bears no trace of the stop.
    fn finish(mut self) -> Result<()> {
        if !self.is_due(self.config.validation.every.0) {
            self.validate()?;
        }
        replace(&self.folder.file(WEIGHTS_FILE), &self.weights.kept)?;
        self.line.finish_and_clear();
        self.sum_up(&mut io::stdout().lock())
    }
}
