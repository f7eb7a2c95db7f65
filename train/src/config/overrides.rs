//! The flags that change a config.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use spider_gym_agents::value::net::NetShape;
use spider_gym_env::Layout;
use toml::Value;

use super::{
    AlgorithmName, Amount, Config, Count, Effort, MAX_INTEGER, SHIPPED, Share, Stage, Teacher,
};

/// The share of the schedule that `--imitate` takes, in a config that imitates nobody.
const IMITATION: f64 = 0.1;
/// The steps of a run that has no limit and no schedule.
const STEPS: u64 = 20_000_000;

#[derive(clap::Args)]
pub struct Overrides {
    /// Train for this long in all. 0 saves the untrained agent
    #[arg(long, value_name = "M")]
    minutes: Option<Amount>,
    /// Train for this many environment steps in all
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_INTEGER))]
    steps: Option<u64>,
    /// Seeds the weights, the deals and the exploration
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(..=MAX_INTEGER))]
    seed: Option<u64>,
    /// Start from a run's folder or a weights file, or fine-tune the `shipped` net
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
    /// Play a smaller or an open game, such as runs=4,stock=1,open
    #[arg(long, value_name = "LAYOUT")]
    layout: Option<Layout>,
    /// Draw the games from these deals: ids and ranges, such as 2000000-2000099, or a file
    #[arg(long, value_name = "DEALS")]
    deals: Option<String>,
    /// Have PPO begin by copying this agent, or the games in this record file
    #[arg(long, value_name = "TEACHER")]
    imitate: Option<Teacher>,
    /// Change a value in the config, such as td.learning_rate=0.001. Repeat it for more
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
}

impl Overrides {
    /// Applies all of them to a new run's config.
    pub fn begin(&self, mut config: Config) -> Result<Config> {
        if self.from.as_deref() == Some(Path::new(SHIPPED)) && config.algorithm == AlgorithmName::Td
        {
            fine_tune(&mut config);
        }
        let has_length =
            self.steps.is_some() || self.minutes.is_some_and(|minutes| minutes.0 > 0.0);
        if has_length && self.steps != config.schedule.map(|steps| steps.0) {
            (config.schedule, config.pace) = (None, Vec::new());
        }
        let mut config = self.change(config)?;
        self.limit(&mut config);
        if config.schedule.is_none() && config.minutes.is_none() {
            config.schedule = Some(Count(config.steps.unwrap_or(STEPS).max(1)));
        }
        Ok(config)
    }

    /// Applies all but the limits.
    pub fn change(&self, mut config: Config) -> Result<Config> {
        if let Some(teacher) = &self.imitate {
            if config.stages.iter().all(|stage| stage.imitate.is_none()) {
                let spare = 1.0 - config.stages.iter().map(|stage| stage.share.0).sum::<f64>();
                ensure!(spare > 1e-9, "--imitate: the config's stages take the whole schedule");
                let share = Share(IMITATION.min(spare));
                config
                    .stages
                    .insert(0, Stage { share, imitate: Some(teacher.clone()), ..Stage::default() });
            }
            let stages = config.stages.iter_mut().filter_map(|stage| stage.imitate.as_mut());
            stages.for_each(|old| *old = teacher.clone());
        }
        for assignment in &self.set {
            config = assign(&config, assignment).with_context(|| format!("--set {assignment}"))?;
        }
        config.seed = self.seed.unwrap_or(config.seed);
        config.env.layout = self.layout.unwrap_or(config.env.layout);
        config.deals = self.deals.clone().or(config.deals);
        config.start_from = self.from.clone().or(config.start_from);
        Ok(config)
    }

    /// A net that goes on from other weights has their shape, unless it is to grow.
    pub fn take_shape(&self, shape: &NetShape, config: &mut Config) {
        let is_set = self.set.iter().any(|assignment| assignment.trim().starts_with("td.net"));
        if !config.td.net.holds(shape) && !is_set {
            config.td.net = shape.clone();
        }
    }

    /// Either limit on the command line replaces both of the config's. It says whether there was one.
    pub fn limit(&self, config: &mut Config) -> bool {
        let is_given = self.minutes.is_some() || self.steps.is_some();
        if is_given {
            (config.minutes, config.steps) = (self.minutes, self.steps);
        }
        is_given
    }
}

/// Goes on with the shipped net's low-noise targets, but with smaller steps: a new net's learning
/// rate would shake a trained one apart.
fn fine_tune(config: &mut Config) {
    config.stages.clear();
    config.td.effort = Effort(1.4);
    (config.td.lookahead, config.td.determinizations) = (Count(1), Count(3));
    (config.td.batch, config.td.averaging) = (Count(256), Share(0.003));
    config.td.weight_decay = Share(config.td.weight_decay.0.min(0.02));
    config.td.learning_rate = Share(config.td.learning_rate.0.min(0.0001));
    config.td.final_learning_rate = Share(config.td.final_learning_rate.0.min(0.00002));
}

pub(super) fn assign(config: &Config, assignment: &str) -> Result<Config> {
    let (path, text) = assignment.split_once('=').context("expected KEY=VALUE")?;
    let mut tree = Value::try_from(config)?;
    let mut place = &mut tree;
    for key in path.split('.').map(str::trim) {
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
