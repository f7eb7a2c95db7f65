//! `spider autopsy`.

use std::fmt::{self, Write as _};
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use serde_json::json;
use spider_gym_eval::words::{brief, notation};
use spider_gym_eval::{
    ChoiceKind, Outcome, Record, RecordReader, Replay, Review, ReviewedChoice, Reviewer,
    map_in_order,
};
use spider_gym_io::command::{note, parse_threads, warn};
use spider_gym_io::{printable, table, write_json};
use spider_gym_solver::{Hindsight, Solver};

use super::games::Games;
use super::shared::thread_count;
use super::solve::parse_seconds;

/// A choice is a blunder if the whole interval of its cost is above this.
const BLUNDER: f64 = 0.05;
/// The moves of a plan that a table has room for.
const SHOWN_MOVES: usize = 3;

/// Was a loss a blunder or bad luck? Rank a game's choices by the winning chance that they gave up
///
/// Without --game, it takes each game in the file that was not won. It is `spider review` in brief, with the solver's hindsight.
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider autopsy games.jsonl --game 3")]
pub struct Args {
    #[command(flatten)]
    games: Games,
    /// The deals of the stock that two plans are compared on
    #[arg(long, value_name = "N", default_value_t = 400)]
    #[arg(value_parser = clap::value_parser!(u32).range(20..=1_000_000))]
    samples: u32,
    /// How many choices to list. JSON has them all
    #[arg(long, value_name = "N", default_value_t = 5)]
    top: usize,
    /// The solver's time for each position that it tries
    #[arg(long, value_name = "S", default_value = "2", value_parser = parse_seconds)]
    #[arg(allow_negative_numbers = true)]
    seconds: Duration,
    /// Seeds the samples
    #[arg(long, value_name = "N", default_value_t = 0)]
    seed: u64,
    /// Games to examine at once. The costs don't depend on it [default: all cores]
    #[arg(long, value_name = "N", value_parser = parse_threads)]
    threads: Option<NonZeroUsize>,
    /// Print each game's findings as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let mut reader = RecordReader::open(&self.games.file)?;
        let is_wanted = |(game, _): &(Result<(Record, Replay)>, u64)| {
            self.games.game.is_some()
                || !game.as_ref().is_ok_and(|game| game.1.outcome == Outcome::Won)
        };
        let games = self.games.chosen(&mut reader).zip(self.games.game.map_or(1, u64::from)..);
        let examine = |(game, number): (Result<(Record, Replay)>, u64)| {
            game.and_then(|(record, replay)| self.examine(number, record, &replay))
        };
        let mut has_examined = false;
        map_in_order(games.filter(is_wanted), thread_count(self.threads), examine, |games| {
            for findings in games {
                let (findings, mut out) = (findings?, io::stdout().lock());
                match self.json {
                    true => write_json(&mut out, &findings.to_json())?,
                    false => writeln!(out, "{}", findings.to_text(self.top)?)?,
                }
                has_examined = true;
            }
            anyhow::Ok(())
        })?;
        reader.warning().into_iter().filter(|_| self.games.game.is_none()).for_each(warn);
        if !has_examined {
            note(format_args!("{} has no game that was not won.", self.games.file.display()));
        }
        Ok(())
    }

    fn examine(&self, number: u64, record: Record, replay: &Replay) -> Result<Findings> {
        let Replay { start, moves, outcome, .. } = replay;
        let (mut reviewer, mut solver) = (Reviewer::default(), Solver::default());
        (reviewer.samples, reviewer.seed) = (self.samples as usize, self.seed);
        solver.time_limit = self.seconds;
        let gave_up = !matches!(outcome, Outcome::Won | Outcome::Unfinished);
        Ok(Findings {
            number,
            record,
            outcome: *outcome,
            length: moves.len(),
            review: reviewer.review(start, moves, gave_up)?,
            hindsight: solver.hindsight(start, moves)?,
        })
    }
}

struct Findings {
    number: u64,
    record: Record,
    outcome: Outcome,
    length: usize,
    review: Review,
    hindsight: Hindsight,
}

impl Findings {
    fn blunders(&self) -> usize {
        self.review.disputed().into_iter().filter(|choice| choice.interval()[0] > BLUNDER).count()
    }

    fn to_json(&self) -> serde_json::Value {
        let choice = |choice: &ReviewedChoice| {
            json!({
                "move": choice.at + 1,
                "played": notation(&choice.played),
                "gave_up": choice.kind == ChoiceKind::GivingUp,
                "rival": notation(&choice.rival),
                "chance": choice.chance,
                "rival_chance": choice.rival_chance,
                "cost": choice.cost(),
                "interval": choice.interval(),
            })
        };
        json!({
            "game": self.number,
            "deal": self.record.deal,
            "suits": self.record.suits,
            "agent": self.record.agent,
            "result": self.outcome,
            "blunders": self.blunders(),
            "choices": self.review.disputed().into_iter().map(choice).collect::<Vec<_>>(),
            "hindsight": { "last_win": self.hindsight.last_win, "proved": self.hindsight.is_proved },
        })
    }

    fn to_text(&self, top: usize) -> Result<String, fmt::Error> {
        let Self { number, record, outcome, length, .. } = self;
        let (agent, deal, suits) = (printable(&record.agent), &record.deal, record.suits);
        let mut text = format!(
            "Game {number}: {agent} on {deal}, {suits}-suit, {outcome} after {length} move(s).\n\n"
        );
        if self.review.disputed().is_empty() {
            writeln!(text, "`neural` has no other plan for any choice.")?;
        } else {
            writeln!(text, "The costliest choices, by what the player could know:")?;
            let header = ["move", "cost", "95% interval", "chance", "played", "`neural` plays"];
            text += &table(header, self.review.disputed().into_iter().take(top).map(row), &[4, 5]);
        }
        let points = 100.0 * BLUNDER;
        match self.blunders() {
            0 => writeln!(text, "No blunder: no choice clearly cost more than {points} points.")?,
            count => writeln!(text, "{count} blunder(s) clearly cost more than {points} points.")?,
        }
        writeln!(text, "\nIn hindsight, seeing every card: {}", self.hindsight_text())?;
        Ok(text)
    }

    fn hindsight_text(&self) -> String {
        let none = match self.hindsight.is_proved {
            true => "it proves that there is none",
            false => "it finds none in its time",
        };
        match self.hindsight.last_win {
            None => format!("the solver looks for a win from the start, and {none}."),
            _ if self.outcome == Outcome::Won => "the game was won.".to_owned(),
            Some(last) if last == self.length => {
                "the solver finds a win even after the last move.".to_owned()
            }
            Some(0) => format!("the solver finds a win from the start. After move 1 {none}."),
            Some(last) => format!(
                "the solver still finds a win after move {last}. After move {} {none}.",
                last + 1
            ),
        }
    }
}

fn row(choice: &ReviewedChoice) -> [String; 6] {
    let [low, high] = choice.interval().map(|bound| 100.0 * bound);
    let ending = if choice.kind == ChoiceKind::GivingUp { " (the end)" } else { "" };
    [
        (choice.at + 1).to_string(),
        format!("{:+.1}", 100.0 * choice.cost()),
        format!("{low:+.1} to {high:+.1}"),
        format!("{:.0}%", 100.0 * choice.chance),
        (brief(&choice.played, SHOWN_MOVES) + ending).trim().to_owned(),
        brief(&choice.rival, SHOWN_MOVES),
    ]
}
