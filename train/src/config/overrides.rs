//! The flags that change a config.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow};
use toml::Value;

use super::{Amount, Config, MAX_INTEGER};

#[derive(clap::Args)]
pub struct Overrides {
    /// Stop after this long in all. 0 saves the untrained agent
    #[arg(long, value_name = "M")]
    minutes: Option<Amount>,
    /// Stop after this many environment steps in all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_INTEGER))]
    steps: Option<u64>,
    /// Seeds the weights, the deals and the exploration
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_INTEGER))]
    seed: Option<u64>,
    /// Start from a run's folder, a weights file, or `shipped`
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// Change a value in the config, such as td.learning_rate=0.001. Repeat it for more
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Overrides {
    /// Applies `--set`, `--seed` and `--from`.
    pub fn change(&self, mut config: Config) -> Result<Config> {
        for assignment in &self.set {
            config = assign(&config, assignment).with_context(|| format!("--set {assignment}"))?;
        }
        config.seed = self.seed.unwrap_or(config.seed);
        config.start_from = self.from.clone().or(config.start_from);
        Ok(config)
    }

    /// A longer run than the config's gets a longer schedule. A shorter one just stops early, so
    /// that resuming it gives the full run.
    pub fn stretch_schedule(&self, config: &mut Config) {
        let is_set = self.set.iter().any(|assignment| assignment.trim().starts_with("schedule"));
        let wanted = match (self.steps, self.minutes, config.minutes) {
            _ if is_set => 0,
            (Some(steps), ..) => steps,
            (_, Some(asked), Some(usual)) if usual.0 > 0.0 => {
                (config.schedule.0 as f64 * asked.0 / usual.0) as u64
            }
            _ => 0,
        };
        config.schedule.0 = config.schedule.0.max(wanted).min(MAX_INTEGER);
    }

    /// Either limit on the command line replaces both of the config's.
    pub fn limit(&self, config: &mut Config) {
        if self.minutes.is_some() || self.steps.is_some() {
            (config.minutes, config.steps) = (self.minutes, self.steps);
        }
    }
}

pub(super) fn assign(config: &Config, assignment: &str) -> Result<Config> {
    let (path, text) = assignment.split_once('=').context("expected KEY=VALUE")?;
    let mut tree = Value::try_from(config)?;
    let mut place = &mut tree;
    for key in path.split('.').map(str::trim) {
        // The tree has the key under its present name, and two would clash.
        let key = if key == "trials" { "paired_rollouts" } else { key };
        let inner = match place {
            Value::Table(table) => Some(table.entry(key).or_insert(toml::Table::new().into())),
            Value::Array(items) => key.parse().ok().and_then(|index: usize| items.get_mut(index)),
            _ => None,
        };
        place = inner.with_context(|| format!("there is no `{key}` to set"))?;
    }
    // A word needs no quotes, which a shell would remove.
    *place = text.trim().parse().unwrap_or_else(|_| text.trim().into());
    Config::parse(&toml::to_string(&tree)?).map_err(|error| anyhow!(error.cause))
}
