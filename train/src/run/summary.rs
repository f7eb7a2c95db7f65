//! What a run prints when it ends.

use std::io::Write;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use anyhow::Result;
use spider_gym_agents::Registry;
use spider_gym_env::Dealing;
use spider_gym_eval::{Comparison, Standing};
use spider_gym_io::command::invocation;
use spider_gym_io::printable;

use super::Trainer;
use super::folder::{CONFIG, CURVE};
use super::status::Status;
use super::validation::{self, Score};
use crate::config::AlgorithmName;

/// The comparison ends early once it has taken this share of the run's time, and played these deals.
const SHARE_OF_TIME: f64 = 0.15;
const LEAST_DEALS: u64 = 100;

impl Trainer {
    /// Plays the kept weights, `heuristic` and the first weights on the same deals.
    fn compare(&self, out: &mut impl Write, stop: &AtomicBool) -> Result<()> {
        let (config, validation, weights) = (&self.config, self.config.validation, &self.weights);
        let mut bots =
            vec![self.algorithm.bot(&weights.kept)?, Registry::standard().bot("heuristic")?];
        if !weights.first.is_empty() && weights.first != weights.kept {
            bots.push(self.algorithm.bot(&weights.first)?.renamed("before"));
        }
        let (most, seconds) = (
            validation.final_games.unwrap_or(validation.games).0,
            SHARE_OF_TIME * self.progress.seconds,
        );
        let (mut status, began) = (Status::new()?, Instant::now());
        status.say("The weights are saved. Comparing them on validation deals.");
        let report = validation::play(bots, most, config, |deals| {
            let used =
                (began.elapsed().as_secs_f64() / seconds).min(deals as f64 / LEAST_DEALS as f64);
            let done = used.max(deals as f64 / most as f64).min(1.0);
            status.show(format!("Comparing: {:.0}% done, {deals} deals", 100.0 * done));
            used >= 1.0 || deals >= LEAST_DEALS && stop.load(Ordering::Relaxed)
        })?;
        drop(status);

        let [after, heuristic, before] = [0, 1, 2].map(|at| report.results.get(at));
        let score = |of: Option<&Standing>| Some(Score::from(of?).to_string());
        let lead = |over: Option<&Standing>| {
            let agents = [after?, over?].map(|own| own.agent.clone());
            report.comparisons.iter().find(|pair| pair.agents == agents)
        };
        let effort = match config.algorithm {
            AlgorithmName::Ppo => String::new(),
            AlgorithmName::Td => format!(", at effort {}", validation.effort.0),
        };
        writeln!(out, "On validation deals{effort}")?;
        let rows = [
            ("before:", score(before)),
            ("after:", score(after)),
            ("gain:", lead(before).map(in_words)),
            ("heuristic:", score(heuristic)),
            ("against it:", lead(heuristic).map(in_words)),
        ];
        for (label, text) in rows.into_iter().filter_map(|(label, text)| Some((label, text?))) {
            writeln!(out, "  {label:12}{text}")?;
        }
        if weights.first == weights.kept {
            let cause = if self.progress.updates == 0 {
                "it made no update"
            } else {
                "no later ones did better"
            };
            writeln!(out, "The saved weights are those that the run started with: {cause}.")?;
        } else if lead(before).is_some_and(|lead| lead.interval[1] < 0.0) {
            writeln!(
                out,
                "The saved weights are WORSE than those that the run started with. Try a longer run, or a lower learning rate."
            )?;
        }
        Ok(())
    }

    pub(super) fn sum_up(&self, out: &mut impl Write, stop: &AtomicBool) -> Result<()> {
        self.compare(out, stop)?;
        let folder = printable(&self.folder.path().to_string_lossy());
        writeln!(out, "The run is in {folder}, with its learning curve in {CURVE}")?;
        let (spider, train) = (invocation("spider"), invocation("train"));
        let relaxed = if self.config.env.dealing == Dealing::Relaxed { " --relaxed" } else { "" };
        let agent = shlex::try_quote(&format!("neural:{folder}"))?.into_owned();
        let layout = Some(self.config.env.layout).filter(|layout| !layout.is_standard());
        let layout = layout.map(|layout| format!(" --layout {layout}")).unwrap_or_default();
        let terms = format!("--suits {}{relaxed}{layout}", self.config.env.suits);
        writeln!(out, "Watch it:   {spider} watch --agent {agent} {terms}")?;
        writeln!(out, "Compare it: {spider} eval --agent {agent} --agent heuristic {terms}")?;
        if !self.is_done() {
            writeln!(out, "Go on with: {train} --out {} --resume", shlex::try_quote(&folder)?)?;
        } else if self.config.minutes.is_none() {
            let config = printable(&self.folder.file(CONFIG).to_string_lossy());
            writeln!(out, "Repeat it:  {train} --config {}", shlex::try_quote(&config)?)?;
        }
        Ok(())
    }
}

fn in_words(pair: &Comparison) -> String {
    let [lead, low, high] =
        [pair.difference, pair.interval[0], pair.interval[1]].map(|x| 100.0 * x);
    let verdict = if low <= 0.0 && high >= 0.0 { ", which could be chance" } else { "" };
    format!("{lead:+.1} points on the same deals ({low:+.1} to {high:+.1}){verdict}")
}
