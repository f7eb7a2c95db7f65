//! A run's settings. Every value is checked as it is read, so an error can name its line.

mod algorithms;
mod checked;
mod overrides;

use std::path::{Path, PathBuf};

pub use algorithms::{PpoConfig, TdConfig};
use anyhow::{Context, Result, bail, ensure};
pub use checked::{Amount, Count, Effort, Share, Teacher};
pub use overrides::Overrides;
use serde::de::IgnoredAny;
use serde::{Deserialize, Serialize};
use smart_default::SmartDefault;
use spider_gym_configs::BUILT_IN;
use spider_gym_env::{DealId, Settings, Suits};
use spider_gym_io::{TomlError, from_toml, read_text};

/// Names the built-in net, in place of a path.
pub const SHIPPED: &str = "shipped";

const FORMAT: u32 = 1;
/// The share of the schedule before the learning rate starts to fall. A run that goes by the clock
/// learns its speed meanwhile.
const HOLD: f64 = 0.3;
/// TOML's largest integer.
const MAX_INTEGER: u64 = i64::MAX as u64;
const VALIDATION_DEALS: u64 = DealId::VALIDATION.end - DealId::VALIDATION.start;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[default(FORMAT)]
    pub format: u32,
    #[default(AlgorithmName::Td)]
    pub algorithm: AlgorithmName,
    pub seed: u64,
    /// A weights file or a run's folder, in place of random weights.
    pub start_from: Option<PathBuf>,
    /// The pool that new games are drawn from, as `--deals` names it.
    pub deals: Option<String>,
    /// The run stops at the first of these two limits. With neither, it stops with its schedule.
    pub minutes: Option<Amount>,
    pub steps: Option<u64>,
    /// The environment steps over which the stages pass and the learning rate falls. Without it,
    /// they fit the limits.
    pub schedule: Option<Count<MAX_INTEGER>>,
    /// The steps at which a run that went by the clock changed its pace, each with its progress.
    #[serde(deserialize_with = "rising", skip_serializing_if = "Vec::is_empty")]
    pub pace: Vec<(u64, f64)>,
    #[default(Count(20))]
    pub checkpoint_every: Count<MAX_INTEGER>,
    // Stored configs may have it.
    #[serde(skip_serializing)]
    pub gpu_scale: IgnoredAny,
    pub env: Settings,
    #[serde(deserialize_with = "stages_that_fit")]
    pub stages: Vec<Stage>,
    pub ppo: PpoConfig,
    pub td: TdConfig,
    pub validation: Validation,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum AlgorithmName {
    Ppo,
    Td,
}

/// A stretch of training before the main one.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    /// Its share of the schedule.
    pub share: Share,
    /// Its mode, if that is not the run's own.
    pub suits: Option<Suits>,
    /// The same for its pool.
    pub deals: Option<String>,
    /// An agent or a record file, whose moves the net learns to copy.
    pub imitate: Option<Teacher>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, SmartDefault)]
#[serde(default, deny_unknown_fields)]
pub struct Validation {
    /// Updates between evaluations.
    #[default(Count(100))]
    pub every: Count<MAX_INTEGER>,
    #[default(Count(500))]
    pub games: Count<VALIDATION_DEALS>,
    /// The games of the comparison at a run's end, if not as many as `games`.
    pub final_games: Option<Count<VALIDATION_DEALS>>,
    /// For an agent that searches.
    #[default(Effort(0.01))]
    pub effort: Effort,
    #[default(Keep::Best)]
    pub keep: Keep,
}

/// Which of the weights that were evaluated a run leaves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Keep {
    Best,
    Last,
}

impl Config {
    /// Looks as given, then in `configs/`, then among the built-in ones.
    pub fn find(name: &Path) -> Result<Self> {
        let places = [name.to_owned(), Path::new("configs").join(name)];
        if let Some(path) = places.iter().find(|path| path.exists() && !path.is_dir()) {
            return Self::read(path);
        }
        let bare = name.strip_prefix("configs").unwrap_or(name).to_string_lossy().to_lowercase();
        match BUILT_IN.iter().find(|(known, _)| *known == bare) {
            Some((_, text)) => Ok(Self::parse(text)?),
            None => bail!(
                "there is no config {}, here or in configs/. The built-in ones are {}",
                name.display(),
                BUILT_IN.map(|(known, _)| known).join(", ")
            ),
        }
    }

    pub fn read(path: &Path) -> Result<Self> {
        let text = read_text(path).with_context(|| path.display().to_string())?;
        ensure!(!text.trim().is_empty(), "{} is empty", path.display());
        Self::parse(&text).with_context(|| path.display().to_string())
    }

    fn parse(text: &str) -> Result<Self, TomlError> {
        from_toml(text, FORMAT)
    }

    /// Every setting that the algorithm reads. The others are left out, since they would be refused
    /// if their defaults ever changed.
    pub fn to_toml(&self) -> Result<String> {
        // By way of text, since widening a reward's 32 bits would add false digits.
        let mut table: toml::Table = toml::to_string(self)?.parse()?;
        if self.algorithm == AlgorithmName::Ppo {
            table.remove("td");
        } else {
            table.remove("ppo");
            if let Some(toml::Value::Table(env)) = table.get_mut("env") {
                env.retain(|key, _| ["suits", "dealing", "layout", "move_limit"].contains(&key));
            }
        }
        Ok(table.to_string())
    }

    /// Refuses settings that the algorithm would ignore.
    pub fn check_algorithm(&self) -> Result<()> {
        let read_back = Self::parse(&self.to_toml()?)?;
        let imitates = self.stages.iter().any(|stage| stage.imitate.is_some());
        ensure!(
            self.algorithm == AlgorithmName::Td
                || self.start_from.as_deref() != Some(Path::new(SHIPPED)),
            "the shipped net judges plans for the search, and is no PPO policy. Fine-tune it with \
             `--config {}suit.toml`, or let the policy copy its moves with `--imitate neural:effort=0.01`",
            self.env.suits
        );
        ensure!(
            self.td.suits.is_empty() || self.stages.iter().all(|stage| stage.suits.is_none()),
            "`td.suits` names the modes of all games, so no stage can have `suits`"
        );
        let (ignored, reader) = match self.algorithm {
            AlgorithmName::Ppo if self.td != TdConfig::default() => ("`td` settings", "td"),
            AlgorithmName::Td if self.ppo != PpoConfig::default() => ("`ppo` settings", "ppo"),
            AlgorithmName::Td if self.env != read_back.env => ("rewards and masks", "ppo"),
            AlgorithmName::Td if imitates => ("stages that imitate", "ppo"),
            _ => return Ok(()),
        };
        bail!("{ignored} need `algorithm = \"{reader}\"`")
    }

    /// The time limit.
    pub fn seconds(&self) -> f64 {
        self.minutes.map_or(f64::INFINITY, |minutes| 60.0 * minutes.0)
    }

    /// How much of its fall the learning rate has behind it, at this share of the schedule.
    pub fn fall(progress: f64) -> f64 {
        ((progress - HOLD) / (1.0 - HOLD)).max(0.0)
    }

    /// How many stages are over at this share of the schedule.
    pub fn stage_number(&self, progress: f64) -> usize {
        let mut end = 0.0;
        let is_over = |stage: &&Stage| {
            end += stage.share.0;
            progress >= end
        };
        self.stages.iter().take_while(is_over).count()
    }

    /// The stage then, unless they are all over.
    pub fn stage(&self, progress: f64) -> Option<&Stage> {
        self.stages.get(self.stage_number(progress))
    }
}

fn rising<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<(u64, f64)>, D::Error> {
    let bends = Vec::<(u64, f64)>::deserialize(input)?;
    let is_rising = bends.is_sorted_by(|a, b| a.0 <= b.0);
    if !is_rising || !bends.iter().all(|(_, progress)| (0.0..=1.0).contains(progress)) {
        return Err(serde::de::Error::custom(
            "expected rising steps, each with a progress from 0 to 1",
        ));
    }
    Ok(bends)
}

fn stages_that_fit<'de, D: serde::Deserializer<'de>>(input: D) -> Result<Vec<Stage>, D::Error> {
    let stages = Vec::<Stage>::deserialize(input)?;
    if stages.iter().map(|stage| stage.share.0).sum::<f64>() > 1.0 + 1e-9 {
        return Err(serde::de::Error::custom("the stages' shares add up to more than 1"));
    }
    Ok(stages)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn built_in_configs_survive_being_written_out_in_full() {
        for (name, text) in BUILT_IN {
            let config: Config = toml::from_str(text).unwrap();
            config.check_algorithm().unwrap();
            assert!(name.starts_with(&config.env.suits.to_string()) || config.td.net.modes);
            let saved = config.to_toml().unwrap();
            assert_eq!(toml::from_str::<Config>(&saved).unwrap(), config);
            let is_ppo = config.algorithm == AlgorithmName::Ppo;
            let parts = ["[ppo]", "move_cost", "[td]"].map(|part| saved.contains(part));
            assert_eq!(parts, [is_ppo, is_ppo, !is_ppo], "{saved}");
        }
    }

    #[test]
    fn names_may_be_in_either_case_but_paths_keep_theirs() {
        let text = "algorithm = 'PPO'\nenv.reward = 'Shaped '\nstart_from = 'Runs/A'";
        let config = Config::parse(text).unwrap();
        assert_eq!(config.start_from.as_deref(), Some(Path::new("Runs/A")));
        let lower = Config::parse(&text.to_lowercase()).unwrap();
        assert_eq!(Config { start_from: None, ..config }, Config { start_from: None, ..lower });
    }

    #[test]
    fn a_stored_config_may_have_the_earlier_name_of_paired_rollouts() {
        let config = Config::parse("td.trials = 0.25").unwrap();
        assert_eq!(config.td.paired_rollouts.0, 0.25);
        assert!(overrides::assign(&Config::default(), "td.trials=0.25").is_err());
    }

    #[test]
    fn a_stored_config_may_have_keys_that_no_longer_matter() {
        let config = Config::parse("gpu_scale = 8\ntd.workers = 1").unwrap();
        assert_eq!(config.to_toml().unwrap(), Config::default().to_toml().unwrap());
    }

    #[test]
    fn stages_follow_one_another_and_then_end() {
        let text = "stages = [{ share = 0.25, suits = 1 }, { share = 0.25, suits = 2 }]";
        let config: Config = toml::from_str(text).unwrap();
        let suits = [0.0, 0.24, 0.25, 0.5].map(|at| config.stage(at).and_then(|stage| stage.suits));
        assert_eq!(suits, [Some(Suits::One), Some(Suits::One), Some(Suits::Two), None]);
    }
}
