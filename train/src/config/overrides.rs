//! The flags that change a config.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use spider_gym_agents::value::net::NetShape;
use toml::Value;

use super::{
    AlgorithmName, Amount, Config, Count, Effort, MAX_INTEGER, SHIPPED, Share, Stage, Teacher,
};

/// The share of the schedule that `--imitate` takes, in a config that imitates nobody.
const IMITATION: f64 = 0.1;
/// About what two cores play in a minute of fine-tuning.
const FINE_STEPS_A_MINUTE: f64 = 2_500_000.0;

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
    /// Start from a run's folder or a weights file, or fine-tune the `shipped` net
    #[arg(long, value_name = "PATH")]
    from: Option<PathBuf>,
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
        let is_fine_tuning = self.from.as_deref() == Some(Path::new(SHIPPED));
        if is_fine_tuning && config.algorithm == AlgorithmName::Td {
            fine_tune(&mut config);
        }
        let mut config = self.change(config)?;
        let stretched = self.stretched_schedule(&config);
        self.limit(&mut config);
        let by_time = config.minutes.map(|minutes| (FINE_STEPS_A_MINUTE * minutes.0) as u64);
        let wanted = if is_fine_tuning { config.steps.or(by_time) } else { stretched };
        if let Some(steps) = wanted.filter(|&steps| steps > 0 && !self.sets("schedule")) {
            config.schedule = Count(steps.min(MAX_INTEGER));
        }
        Ok(config)
    }

    /// Applies `--set`, `--seed`, `--from` and `--imitate`.
    pub fn change(&self, mut config: Config) -> Result<Config> {
        if let Some(teacher) = &self.imitate {
            if config.stages.iter().all(|stage| stage.imitate.is_none()) {
                let spare = 1.0 - config.stages.iter().map(|stage| stage.share.0).sum::<f64>();
                ensure!(spare > 1e-9, "--imitate: the config's stages take the whole schedule");
                let share = Share(IMITATION.min(spare));
                config
                    .stages
                    .insert(0, Stage { share, suits: None, imitate: Some(teacher.clone()) });
            }
            let stages = config.stages.iter_mut().filter_map(|stage| stage.imitate.as_mut());
            stages.for_each(|old| *old = teacher.clone());
        }
        for assignment in &self.set {
            config = assign(&config, assignment).with_context(|| format!("--set {assignment}"))?;
        }
        config.seed = self.seed.unwrap_or(config.seed);
        config.start_from = self.from.clone().or(config.start_from);
        Ok(config)
    }

    /// A net that goes on from other weights has their shape, unless it is to grow.
    pub fn take_shape(&self, shape: &NetShape, config: &mut Config) {
        if !config.td.net.holds(shape) && !self.sets("td.net") {
            config.td.net = shape.clone();
        }
    }

    fn sets(&self, key: &str) -> bool {
        self.set.iter().any(|assignment| assignment.trim().starts_with(key))
    }

    /// A longer run than the config's gets a longer schedule. A shorter one just stops early, so
    /// that resuming it gives the full run.
    fn stretched_schedule(&self, config: &Config) -> Option<u64> {
        let (schedule, usual) = (config.schedule.0, config.minutes.filter(|usual| usual.0 > 0.0));
        let by_time =
            self.minutes.zip(usual).map(|(asked, usual)| schedule as f64 * asked.0 / usual.0);
        self.steps.or(by_time.map(|steps| steps as u64)).filter(|&steps| steps > schedule)
    }

    /// Either limit on the command line replaces both of the config's.
    pub fn limit(&self, config: &mut Config) {
        if self.minutes.is_some() || self.steps.is_some() {
            (config.minutes, config.steps) = (self.minutes, self.steps);
        }
    }
}

/// Goes on with the shipped nets' low-noise targets, but with smaller steps: a new net's learning
/// rate would shake a trained one apart.
fn fine_tune(config: &mut Config) {
    config.stages.clear();
    config.td.effort = Effort(2.0);
    (config.td.lookahead, config.td.determinizations) = (Count(1), Count(4));
    config.td.averaging = Share(0.003);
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
