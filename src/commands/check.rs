//! `spider check`.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::{Result, ensure};
use spider_gym_agents::{AgentFault, Bot, GuardedAgent, Registry};
use spider_gym_env::{DealId, Dealing, Game, Move, Status, Suits};
use spider_gym_io::{Stopwatch, printable};

/// A game is cut short at either of these, so that the check takes seconds.
const MOST_MOVES: usize = 150;
const MOST_TIME: Duration = Duration::from_secs(2);
/// At this mean time for an answer, 1,000 games of 200 moves take over five hours.
const SLOW: Duration = Duration::from_millis(100);

/// Try a bot out, and say what is wrong with it
///
/// It plays the start of a game in each mode, several times over.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider check \"exec:python3 bot.py\"")]
pub struct Args {
    /// The bot, as --agent names it
    agent: String,
}

/// The start of one game.
#[derive(Default)]
struct Sample {
    /// `None` is resigning.
    choices: Vec<Option<Move>>,
    times: Vec<Duration>,
    mishap: Option<String>,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let (new_bot, watch) = (|| registry.bot(&self.agent), Stopwatch::unattended()?);
        let (mut samples, mut problems) = (Vec::new(), Vec::new());
        for suits in Suits::ALL {
            match play(&new_bot()?, suits, None, &watch) {
                Ok(sample) => samples.push(sample),
                Err(AgentFault::Abort(cause)) => {
                    return conclude(&[format!("It can't start a game: {cause}")]);
                }
                Err(AgentFault::Forfeit(cause)) => {
                    return conclude(&[format!("It forfeited a game: {cause}")]);
                }
            }
        }
        problems.extend(slowness(&samples, &new_bot()?));

        let mut mishap = None;
        let mut differs = |bot: &Bot, at: usize| {
            let (suits, first) = (Suits::ALL[at], &samples[at].choices);
            match play(bot, suits, Some(first.len()), &watch) {
                Ok(again) => {
                    mishap = mishap.take().or(again.mishap);
                    let number = first.iter().zip(&again.choices).position(|(a, b)| a != b)? + 1;
                    Some(format!("move {number} of a {suits}-suit game changed"))
                }
                Err(fault) => Some(format!("a {suits}-suit game failed ({fault})")),
            }
        };
        let (copies, one_for_all) = ([new_bot()?, new_bot()?, new_bot()?], new_bot()?);
        if let Some(change) = copies.iter().zip(0..).find_map(|(bot, at)| differs(bot, at)) {
            problems.push(format!(
                "Its choices don't follow from the seed: when a new copy played the same deal again, {change}. \
                 Take all randomness from the `seed` in `start`, and go by no clock, file or order of a set."
            ));
        } else if let Some(change) =
            [2, 1, 0, 1, 2].into_iter().find_map(|at| differs(&one_for_all, at))
        {
            problems.push(format!(
                "It keeps state between games: when one copy played game after game, {change}. \
                 Forget the last game, and seed afresh, at each `start`."
            ));
        }
        problems.extend(mishap.map(|cause| {
            format!(
                "It fails when it is asked to start another game, and has to be run again: {cause}"
            )
        }));
        conclude(&problems)
    }
}

/// Plays so many `choices`, or else for as long as the check allows.
fn play(
    bot: &Bot,
    suits: Suits,
    choices: Option<usize>,
    watch: &Stopwatch,
) -> Result<Sample, AgentFault> {
    let mut game = Game::new(DealId::Own(DealId::VALIDATION.start), suits, Dealing::Strict);
    let (mut agent, mut sample) = (GuardedAgent::new(bot, game.view(), 0), Sample::default());
    while game.view().status() == Status::Playing
        && sample.choices.len() < choices.unwrap_or(MOST_MOVES)
        && (choices.is_some() || sample.times.iter().skip(1).sum::<Duration>() < MOST_TIME)
    {
        let began = watch.elapsed();
        let choice = agent.choose(*game.view())?;
        sample.times.push(watch.elapsed() - began);
        sample.choices.push(choice);
        if choice.is_none_or(|chosen| game.play(chosen).is_err()) {
            break;
        }
    }
    Ok(Sample { mishap: agent.mishap(), ..sample })
}

fn slowness(samples: &[Sample], bot: &Bot) -> Option<String> {
    // The first answer's time includes starting the program.
    let times: Vec<_> = samples.iter().flat_map(|sample| &sample.times[1..]).copied().collect();
    let mean = times.iter().sum::<Duration>() / times.len().max(1) as u32;
    let longest = samples.iter().flat_map(|sample| &sample.times).max()?.as_secs_f64();
    match bot.identity().settings.get("seconds").and_then(|limit| limit.as_f64()) {
        Some(limit) if longest > limit / 2.0 => Some(format!(
            "Its answers are slow: one took {longest:.1} s, and on a busy machine it may miss the limit of {limit} s. \
             Allow more with `,seconds=N`."
        )),
        _ => (mean >= SLOW).then(|| {
            let (seconds, hours) = (mean.as_secs_f64(), mean.as_secs_f64() * 200_000.0 / 3600.0);
            format!("Its answers are slow: at {seconds:.2} s each, 1,000 games of 200 moves take {hours:.0} hours of one core.")
        }),
    }
}

fn conclude(problems: &[String]) -> Result<()> {
    let mut out = io::stdout().lock();
    problems.iter().try_for_each(|problem| writeln!(out, "{}", printable(problem)))?;
    ensure!(problems.is_empty(), "the bot has {} problem(s)", problems.len());
    Ok(writeln!(out, "All is well: it plays legal moves in good time, and repeats its games.")?)
}
