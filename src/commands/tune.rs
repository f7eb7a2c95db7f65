//! `spider tune`.

use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Result, ensure};
use spider_gym_agents::unstable::Weights;
use spider_gym_cli::{invocation, note, parse_threads, progress_bar, stop_on_interrupt};
use spider_gym_env::Suits;
use spider_gym_io::replace;
use spider_gym_selfplay::Tuner;

/// Rounds between lines of progress.
const REPORT_EVERY: u32 = 10;

/// Tune the weights of `heuristic` and `search` for one mode, on training deals
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider tune --suits 2 --rounds 50 --out mine.toml")]
pub struct Args {
    /// 1, 2 or 4
    #[arg(long, value_name = "N")]
    suits: Suits,
    /// Where to write the weights, after each round
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
    /// Replace that file if it is already there
    #[arg(long)]
    overwrite: bool,
    /// A weights file to start from, or `shipped` [default: untuned weights]
    #[arg(long, value_name = "FILE")]
    from: Option<PathBuf>,
    /// The steps shrink to nothing over this many rounds
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// Games in a round
    #[arg(long, value_name = "N", default_value_t = 500, value_parser = clap::value_parser!(u16).range(1..=5000))]
    games: u16,
    /// Seeds the deals and the nudges
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// The weights don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut tuner = Tuner::new(self.suits, &self.start()?, self.rounds, self.seed);
        let out = self.out.display().to_string();
        ensure!(
            self.overwrite || !self.out.exists(),
            "{out} is already there: use --overwrite, or another --out"
        );
        ensure!(
            !out.contains(','),
            "an agent's name can't hold a path with a comma: use another --out"
        );
        let (threads, stop) = (super::shared::thread_pool(self.threads)?, stop_on_interrupt()?);
        let bar = progress_bar(self.rounds, "rounds")?;
        let (mut wins, mut games) = (0, 0);
        for round in 1..=self.rounds {
            wins += threads.install(|| tuner.round(self.games.into()));
            games += usize::from(self.games);
            replace(&self.out, tuner.weights().to_string().as_bytes())?;
            bar.inc(1);
            if round % REPORT_EVERY == 0 || round == self.rounds {
                bar.suspend(|| {
                    note(format_args!("Round {round}: won {wins} of the last {games} quick games"))
                });
                (wins, games) = (0, 0);
            }
            if stop.load(Ordering::Relaxed) {
                bar.suspend(|| note(format_args!("Stopped after round {round}.")));
                break;
            }
        }
        bar.finish_and_clear();

        let agent = shlex::try_quote(&format!("heuristic:weights={out}"))?.into_owned();
        let (eval, suits) = (invocation("spider eval"), self.suits);
        Ok(writeln!(
            io::stdout(),
            "The weights are in {out}\n\
             Compare them: {eval} --agent {agent} --agent heuristic --suits {suits} --sprt"
        )?)
    }

    fn start(&self) -> Result<Weights> {
        Ok(match &self.from {
            None => Weights::untuned(),
            Some(name) if name.as_os_str() == "shipped" => Weights::shipped(self.suits),
            Some(path) => Weights::read(path)?,
        })
    }
}
