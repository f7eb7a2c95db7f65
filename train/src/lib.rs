//! Trains an agent, and leaves it in a folder that `--agent neural:FOLDER` plays.
//!
//! `config` holds the settings, `td` and `ppo` each implement `Algorithm`, and `run` drives any
//! algorithm, with logs, validation and checkpoints. SharedNet and losses are written once, in `tensor`'s
//! operations, and `learner` fits them on either device.

mod algorithm;
mod config;
mod device;
mod eigenbases;
mod learner;
mod pools;
mod ppo;
mod run;
mod td;
mod tensor;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use algorithm::Algorithm;
use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use clap_complete::Shell;
use config::{AlgorithmName, Config, Overrides};
use device::DeviceName;
use pools::Pools;
use run::{CONFIG, RunFolder, Trainer};
use spider_gym_agents::policy::Policy;
use spider_gym_agents::{WEIGHTS_FILE, read_weights};
use spider_gym_io::command::{
    exit_status, note, parse_threads, print_completions, stop_on_interrupt,
};
use spider_gym_io::{expand_home, is_same_file};
use tensor::Device;

/// The system's allocator takes a tenth of a run's time.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const CANT_START: &str = "can't start from those weights";

/// Runs the command line. It sets up the process's threads, so call it only once.
pub fn run_from(arguments: impl IntoIterator<Item = OsString>) -> ExitCode {
    exit_status(Args::parse_from(arguments).run())
}

/// Train an agent
#[derive(Parser)]
#[command(name = "train", version, after_help = "Example:\n  train --config 2suit.toml")]
struct Args {
    /// Looked for as given, then in configs/, then among the built-in ones: 1suit.toml, 2suit.toml, 4suit.toml, 1suit-ppo.toml and so on
    #[arg(long, value_name = "FILE", required_unless_present_any = ["resume", "bench", "completions"])]
    config: Option<PathBuf>,
    /// The run's folder [default: a new one in runs/, or with --resume the config's latest]
    #[arg(long, value_name = "DIR", required_unless_present_any = ["config", "bench", "completions"])]
    out: Option<PathBuf>,
    #[command(flatten)]
    overrides: Overrides,
    /// Go on from the folder's checkpoint, with the folder's config
    #[arg(long)]
    resume: bool,
    /// Replace a run that is already in the folder
    #[arg(long, conflicts_with = "resume", requires = "out")]
    overwrite: bool,
    /// Where the net learns
    #[arg(long, value_enum, default_value_t)]
    device: DeviceName,
    /// Play TD's games on this Ray cluster: `local`, `auto`, HOST:PORT or ray://HOST:PORT. The results don't depend on it
    #[arg(long, value_name = "ADDRESS")]
    ray: Option<String>,
    /// The most threads to use. The results don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// Train nothing, but time the value net inside the search against tch
    #[arg(long, exclusive = true)]
    bench: bool,
    /// Train nothing, but print the script that completes flags in your shell
    #[arg(long, value_name = "SHELL", exclusive = true)]
    completions: Option<Shell>,
}

impl Args {
    fn run(self) -> Result<()> {
        if let Some(shell) = self.completions {
            return print_completions::<Self>(shell);
        }
        let device = self.device.open()?;
        // Our own threads have the cores.
        tch::set_num_threads(1);
        if self.bench {
            return td::bench();
        }
        rayon::ThreadPoolBuilder::new()
            .num_threads(self.threads.map_or(0, NonZeroUsize::get))
            .start_handler(|_| tch::set_num_threads(1))
            .build_global()?;
        let stop = stop_on_interrupt()?;
        if self.resume { self.old_run(device) } else { self.new_run(device) }?.run(&stop)
    }

    fn config_path(&self) -> PathBuf {
        self.config.clone().unwrap_or_default()
    }

    fn new_run(&self, device: Device) -> Result<Trainer> {
        let mut config = self.overrides.begin(Config::find(&self.config_path())?)?;
        let (algorithm, pools) =
            (self.algorithm(&mut config, device, true)?, Pools::read(&config)?);
        let folder = match &self.out {
            Some(path) => RunFolder::create(path, self.overwrite)?,
            None => RunFolder::create_next(&self.config_path())?,
        };
        let is_replaced = |from: &PathBuf| {
            [folder.path(), &folder.file(WEIGHTS_FILE)]
                .iter()
                .any(|ours| is_same_file(&expand_home(from), ours))
        };
        if config.start_from.as_ref().is_some_and(is_replaced) {
            folder.set_aside_other_weights(&[], 0)?;
        }
        Trainer::begin(folder, config, algorithm, pools)
    }

    fn old_run(&self, device: Device) -> Result<Trainer> {
        let folder = match &self.out {
            Some(path) => RunFolder::reopen(path)?,
            None => RunFolder::reopen_latest(&self.config_path())?,
        };
        let saved = Config::read(&folder.file(CONFIG))?;
        let mut config = self.overrides.change(saved.clone())?;
        ensure!(
            Config { minutes: saved.minutes, steps: saved.steps, ..config.clone() } == saved,
            "a resumed run keeps the settings in {}: only --minutes and --steps can change",
            folder.file(CONFIG).display()
        );
        let has_new_limit = self.overrides.limit(&mut config);
        note(format_args!("Resuming with the settings in {}", folder.file(CONFIG).display()));
        let algorithm = self.algorithm(&mut config, device, !folder.has_checkpoint()?)?;
        let pools = Pools::read(&config)?;
        Trainer::open(folder, config, algorithm, pools, has_new_limit)
    }

    /// An untrained one, or with `is_fresh` one that has the config's first weights. Those may change
    /// the config's shape.
    fn algorithm(
        &self,
        config: &mut Config,
        device: Device,
        is_fresh: bool,
    ) -> Result<Box<dyn Algorithm>> {
        config.check_algorithm()?;
        let path = config.start_from.as_deref().filter(|_| is_fresh);
        Ok(match config.algorithm {
            AlgorithmName::Ppo if self.ray.is_some() => bail!("--ray needs `algorithm = \"td\"`"),
            AlgorithmName::Ppo => {
                let first = path.map(|path| read_weights(path, Policy::from_bytes)).transpose();
                Box::new(ppo::Ppo::new(config, first.context(CANT_START)?, device, is_fresh)?)
            }
            AlgorithmName::Td => {
                let first = path.map(td::read_net).transpose();
                let first = first.context(CANT_START)?;
                first.iter().for_each(|first| self.overrides.take_shape(first.shape(), config));
                let cluster = self.ray.as_deref().map(td::Cluster::connect).transpose()?;
                Box::new(td::Td::new(config, first, device, cluster)?)
            }
        })
    }
}
