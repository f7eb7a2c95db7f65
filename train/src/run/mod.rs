//! The training loop. All that it does is counted in updates; the clock only ends it.

mod checkpoint;
mod curve;
mod folder;
mod scalars;
mod validation;

use std::fs;
use std::io::{self, Write};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::{Context, Result};
use checkpoint::{Checkpoint, Progress};
use folder::{CHECKPOINT, CURVE, SCALARS, TENSORBOARD};
pub use folder::{CONFIG, RunFolder};
use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use scalars::Scalars;
use spider_gym_agents::unstable::WEIGHTS_FILE;
use spider_gym_cli::{invocation, note};
use spider_gym_env::Dealing;
use spider_gym_io::{printable, replace};
use validation::{Score, Wins};

use crate::algorithm::{Algorithm, Schedule};
use crate::config::{AlgorithmName, Config, Keep};

pub struct Trainer {
    folder: RunFolder,
    config: Config,
    algorithm: Box<dyn Algorithm>,
    progress: Progress,
    kept_weights: Vec<u8>,
    scalars: Scalars,
    line: ProgressBar,
}

impl Trainer {
    /// Starts a new run, whatever the folder holds.
    pub fn begin(folder: RunFolder, config: Config, algorithm: Box<dyn Algorithm>) -> Result<Self> {
        let (progress, kept_weights, state) = (Progress::default(), Vec::new(), algorithm.save()?);
        folder.begin(
            &config.to_toml()?,
            &Checkpoint { progress, kept_weights, state }.into_bytes()?,
        )?;
        Self::open(folder, config, algorithm)
    }

    /// Goes on from the folder's checkpoint.
    pub fn open(
        folder: RunFolder,
        config: Config,
        mut algorithm: Box<dyn Algorithm>,
    ) -> Result<Self> {
        let (mut progress, mut kept_weights) = (Progress::default(), Vec::new());
        if folder.has_checkpoint()? {
            let mut restore = || {
                let checkpoint = Checkpoint::from_bytes(&fs::read(folder.file(CHECKPOINT))?)?;
                algorithm.restore(checkpoint.state)?;
                anyhow::Ok((checkpoint.progress, checkpoint.kept_weights))
            };
            (progress, kept_weights) =
                restore().with_context(|| folder.file(CHECKPOINT).display().to_string())?;
        }
        let Progress { scalars_bytes, steps, .. } = progress;
        folder.set_aside_other_weights(&kept_weights, steps)?;
        replace(&folder.file(CONFIG), config.to_toml()?.as_bytes())?;
        let scalars =
            Scalars::open(&folder.file(SCALARS), &folder.file(TENSORBOARD), scalars_bytes)?;
        let line =
            ProgressBar::new_spinner().with_style(ProgressStyle::with_template("{wide_msg}")?);
        Ok(Self { folder, config, algorithm, progress, kept_weights, scalars, line })
    }

    pub fn run(mut self, stop: &AtomicBool) -> Result<()> {
        note(format_args!(
            "Training in {}. Ctrl-C stops, and --resume goes on.",
            self.folder.path().display()
        ));
        let (began, seconds_before) = (Instant::now(), self.progress.seconds);
        if self.progress.first.is_none() {
            // Saved first, so that weights are never without a checkpoint.
            self.save_checkpoint()?;
            let (score, wins) = self.validate()?;
            (self.progress.first, self.progress.first_wins) = (Some(score), wins);
        }
        while !self.is_done() && !stop.load(Ordering::Relaxed) {
            self.update()?;
            if self.is_due(self.config.validation.every.0) {
                self.validate()?;
            }
            self.progress.seconds = seconds_before + began.elapsed().as_secs_f64();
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

    fn update(&mut self) -> Result<()> {
        let progress = self.config.progress(self.progress.steps);
        let stage = self.config.stage(progress).cloned().unwrap_or_default();
        let suits = stage.suits.unwrap_or(self.config.env.suits);
        let teacher = stage.imitate;
        let (began, imitating) = (Instant::now(), teacher.is_some());
        let mut update = self.algorithm.update(&Schedule { progress, suits, teacher })?;
        let speed = update.steps as f64 / began.elapsed().as_secs_f64();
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
    fn validate(&mut self) -> Result<(Score, Wins)> {
        let (bot, weights) = self.algorithm.export()?;
        let (score, wins) = Score::of(bot, &self.config)?;
        self.line.suspend(|| note(format_args!("{}: {score}", self.clock())));
        self.scalars.write(self.progress.steps, self.progress.updates, &score.scalars())?;
        let title = format!("{}-suit games", self.config.env.suits);
        replace(&self.folder.file(CURVE), self.scalars.curve(&title)?.as_bytes())?;
        if self.config.validation.keep == Keep::Last || score.beats(self.progress.kept) {
            replace(&self.folder.file(WEIGHTS_FILE), &weights)?;
            (self.progress.kept, self.kept_weights) = (Some(score), weights);
            self.progress.kept_wins = wins.clone();
        }
        Ok((score, wins))
    }

    fn save_checkpoint(&mut self) -> Result<()> {
        self.progress.scalars_bytes = self.scalars.bytes_written()?;
        let checkpoint = Checkpoint {
            progress: self.progress.clone(),
            kept_weights: self.kept_weights.clone(),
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
        replace(&self.folder.file(WEIGHTS_FILE), &self.kept_weights)?;
        self.line.finish_and_clear();
        self.sum_up(&mut io::stdout().lock())
    }

    fn sum_up(&self, out: &mut impl Write) -> Result<()> {
        let folder = printable(&self.folder.path().to_string_lossy());
        if let (Some(first), Some(kept)) = (self.progress.first, self.progress.kept) {
            let effort = match self.config.algorithm {
                AlgorithmName::Ppo => String::new(),
                AlgorithmName::Td => format!(", at effort {}", self.config.validation.effort.0),
            };
            writeln!(out, "On validation deals{effort}\n  before: {first}\n  after:  {kept}")?;
            if let Some(gain) =
                self.progress.kept_wins.gain_over(&self.progress.first_wins, &self.config)
            {
                writeln!(out, "  gain:   {gain}")?;
            }
        }
        writeln!(out, "{}", self.algorithm.credit())?;
        writeln!(out, "The run is in {folder}, with its learning curve in {CURVE}")?;
        let (spider, train) = (invocation("spider"), invocation("train"));
        let relaxed = if self.config.env.dealing == Dealing::Relaxed { " --relaxed" } else { "" };
        let agent = shlex::try_quote(&format!("neural:{folder}"))?.into_owned();
        let terms = format!("--suits {}{relaxed}", self.config.env.suits);
        writeln!(out, "Watch it:   {spider} watch --agent {agent} {terms}")?;
        writeln!(out, "Compare it: {spider} eval --agent {agent} --agent heuristic {terms}")?;
        if !self.is_done() {
            writeln!(out, "Go on with: {train} --out {} --resume", shlex::try_quote(&folder)?)?;
        }
        Ok(())
    }
}
