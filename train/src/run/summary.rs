//! What a run prints when it ends.

use std::io::Write;

use anyhow::Result;
use spider_gym_agents::Registry;
use spider_gym_env::Dealing;
use spider_gym_io::command::{invocation, note};
use spider_gym_io::printable;

use super::Trainer;
use super::folder::CURVE;
use super::validation::Played;
use crate::config::AlgorithmName;

impl Trainer {
    /// Plays the first weights, the kept ones and `heuristic` on the same deals.
    fn compare(&self, out: &mut impl Write) -> Result<()> {
        let (config, validation) = (&self.config, self.config.validation);
        // Whoever stops a run, or trains nothing, doesn't want to wait.
        let games = validation.final_games.filter(|_| self.is_done() && self.progress.updates > 0);
        let games = games.unwrap_or(validation.games).0;
        note("The weights are saved. Comparing them on validation deals.");
        let play = |weights: &[u8]| Played::by(self.algorithm.bot(weights)?, games, config);
        let after = play(&self.weights.kept)?;
        let before = Some(&self.weights.first[..])
            .filter(|first| !first.is_empty())
            .map(play)
            .transpose()?;
        let heuristic = Played::by(Registry::standard().bot("heuristic")?, games, config)?;

        let effort = match config.algorithm {
            AlgorithmName::Ppo => String::new(),
            AlgorithmName::Td => format!(", at effort {}", validation.effort.0),
        };
        writeln!(out, "On validation deals{effort}")?;
        let first = before.as_ref().map(|before| before.score).or(self.progress.first);
        let rows = [
            ("before:", first.map(|score| score.to_string())),
            ("after:", Some(after.score.to_string())),
            ("gain:", before.and_then(|before| after.lead_over(&before, config))),
            ("heuristic:", Some(heuristic.score.to_string())),
            ("against it:", after.lead_over(&heuristic, config)),
        ];
        for (label, text) in rows.into_iter().filter_map(|(label, text)| Some((label, text?))) {
            writeln!(out, "  {label:12}{text}")?;
        }
        Ok(())
    }

    pub(super) fn sum_up(&self, out: &mut impl Write) -> Result<()> {
        self.compare(out)?;
        let folder = printable(&self.folder.path().to_string_lossy());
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
