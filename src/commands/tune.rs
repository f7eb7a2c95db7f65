//! `spider tune`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::atomic::Ordering;

use anyhow::{Context, Result, anyhow, ensure};
use rayon::ThreadPoolBuilder;
use serde_json::json;
use spider_gym_agents::hand_made::Weights;
use spider_gym_env::Suits;
use spider_gym_io::command::{invocation, note, progress_bar, stop_on_interrupt};
use spider_gym_io::{
    check_output_name, is_same_file, keep_copy, printable, read_binary, read_text, replace,
};
use spider_gym_selfplay::Tuner;

use super::shared::Threads;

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
    /// Go on with the run that was writing that file. Give the same flags again
    #[arg(long, conflicts_with = "overwrite")]
    resume: bool,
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
    #[command(flatten)]
    threads: Threads,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let start = match &self.from {
            None => Weights::untuned(),
            Some(name) if name.as_os_str() == "shipped" => Weights::shipped(self.suits),
            Some(path) => Weights::read(path)?,
        };
        let mut tuner = Tuner::new(self.suits, &start, self.rounds, self.seed);
        // A run that starts from its own output has replaced that by the time it is resumed.
        let is_in_place = self.from.as_ref().is_some_and(|from| is_same_file(from, &self.out));
        let terms = json!({
            "--suits": self.suits, "--rounds": self.rounds, "--games": self.games,
            "--seed": self.seed, "--from": (!is_in_place).then(|| start.to_string()),
        });
        let checkpoint = self.checkpoint();
        self.check_outputs()?;
        if is_in_place && !self.resume {
            let copy = keep_copy(&self.out.with_extension("start.toml"), &read_binary(&self.out)?)?;
            note(format_args!("The starting weights are kept in {}", copy.display()));
        }
        if let Some(path) = checkpoint.as_ref().filter(|path| self.resume && path.exists()) {
            let name = || path.display().to_string();
            let stored =
                String::from_utf8_lossy(&read_binary(path).with_context(name)?).into_owned();
            tuner.restore(&stored, &terms).map_err(|cause| anyhow!(cause)).with_context(name)?;
            replace(&self.out, tuner.weights().to_string().as_bytes())?;
            note(format_args!("Resuming after round {}.", tuner.rounds_played()));
        }
        let threads = ThreadPoolBuilder::new().num_threads(self.threads.count().get()).build()?;
        let stop = stop_on_interrupt()?;
        let bar = progress_bar(self.rounds, "rounds")?;
        bar.set_position(tuner.rounds_played().into());
        let (mut wins, mut games, say) = (0, 0, |line| bar.suspend(|| note(line)));
        for round in tuner.rounds_played() + 1..=self.rounds {
            wins += threads.install(|| tuner.round(self.games.into()));
            games += usize::from(self.games);
            if let Some(path) = &checkpoint {
                replace(path, tuner.save(&terms)?.as_bytes())?;
            }
            replace(&self.out, tuner.weights().to_string().as_bytes())?;
            bar.inc(1);
            if round % REPORT_EVERY == 0 || round == self.rounds {
                say(format!("Round {round}: won {wins} of the last {games} quick games"));
                (wins, games) = (0, 0);
            }
            if stop.load(Ordering::Relaxed) {
                say(format!("Stopped after round {round}. --resume goes on."));
                break;
            }
        }
        bar.finish_and_clear();

        let out = self.out.display().to_string();
        let agent = shlex::try_quote(&format!("heuristic:weights={out}"))?.into_owned();
        let (agent, out) = (printable(&agent), printable(&out));
        let (eval, suits) = (invocation("spider eval"), self.suits);
        Ok(writeln!(
            io::stdout(),
            "The weights are in {out}\n\
             Compare them: {eval} --agent {agent} --agent heuristic --suits {suits} --sprt"
        )?)
    }

    /// There is none beside such a file as `/dev/stdout`.
    fn checkpoint(&self) -> Option<PathBuf> {
        let mut name = self.out.clone().into_os_string();
        name.push(".checkpoint");
        (self.out.is_file() || !self.out.exists()).then(|| name.into())
    }

    fn check_outputs(&self) -> Result<()> {
        check_output_name(&self.out).context("--out")?;
        let (out, checkpoint) =
            (self.out.display(), self.checkpoint().filter(|path| path.exists()));
        ensure!(
            self.overwrite || !self.out.exists() || self.resume && checkpoint.is_some(),
            "{out} is already there: use {}--overwrite, or another --out",
            if checkpoint.is_some() { "--resume, " } else { "" }
        );
        ensure!(
            !out.to_string().contains(','),
            "an agent's name can't hold a path with a comma: use another --out"
        );
        let is_weights = |text: String| text.trim().is_empty() || text.parse::<Weights>().is_ok();
        ensure!(
            !self.out.is_file() || read_text(&self.out).is_ok_and(is_weights),
            "{out} holds no tuned weights, so it is not replaced: use another --out"
        );
        if let Some(path) = checkpoint.filter(|_| !self.resume) {
            ensure!(
                read_binary(&path).is_ok_and(|bytes| bytes.starts_with(br#"{"format":"#)),
                "{} is no checkpoint, so it is not replaced: use another --out",
                path.display()
            );
        }
        Ok(())
    }
}
