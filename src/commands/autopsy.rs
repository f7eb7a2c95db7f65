//! `spider autopsy`.

use std::fmt;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use serde::{Serialize, Serializer};
use serde_json::json;
use spider_gym_eval::words::{brief, notation};
use spider_gym_eval::{
    ChoiceKind, Numbered, Outcome, Record, RecordReader, Review, ReviewedChoice, Reviewer,
    map_in_order,
};
use spider_gym_io::command::{note, warn};
use spider_gym_io::table;
use spider_gym_solver::{Hindsight, Solver};

use super::shared::{Only, Threads, print};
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
    /// A record file
    file: PathBuf,
    #[command(flatten)]
    only: Only,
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
    #[command(flatten)]
    threads: Threads,
    /// Print each game's findings as a line of JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let (mut reader, only) = (RecordReader::open(&self.file)?, self.only.game);
        let is_won = |game: &Numbered| game.3.outcome == Outcome::Won;
        let games =
            reader.numbered(only).filter(|game| only.is_some() || !game.as_ref().is_ok_and(is_won));
        let examine = |game: Result<_, _>| self.examine(game?);
        let examined = map_in_order(games, self.threads.count().get(), examine, |games| {
            games.map(|findings| print(&findings?, self.json, "\n")).collect::<Result<Vec<()>>>()
        })?;
        reader.warning().into_iter().for_each(warn);
        if examined.is_empty() {
            note(format_args!("{} has no game that was not won.", self.file.display()));
        }
        Ok(())
    }

    fn examine(&self, (number, _, record, replay): Numbered) -> Result<Findings> {
        let reviewer =
            Reviewer { samples: self.samples as usize, seed: self.seed, ..Reviewer::default() };
        let mut solver = Solver::default();
        solver.time_limit = self.seconds;
        let review = reviewer.review_game(&replay)?;
        let hindsight = solver.hindsight(&replay.start, &replay.moves)?;
        Ok(Findings { number, record, outcome: replay.outcome, review, hindsight, top: self.top })
    }
}

struct Findings {
    number: u64,
    record: Record,
    outcome: Outcome,
    review: Review,
    hindsight: Hindsight,
    /// The most choices that it displays.
    top: usize,
}

impl Findings {
    fn blunders(&self) -> usize {
        self.review.disputed().into_iter().filter(|choice| choice.interval()[0] > BLUNDER).count()
    }
}

impl Serialize for Findings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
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
        let line = json!({
            "game": self.number,
            "deal": self.record.deal,
            "suits": self.record.suits,
            "agent": self.record.agent,
            "result": self.outcome,
            "blunders": self.blunders(),
            "choices": self.review.disputed().into_iter().map(choice).collect::<Vec<_>>(),
            "hindsight": { "last_win": self.hindsight.last_win, "proved": self.hindsight.is_proved },
        });
        line.serialize(serializer)
    }
}

impl fmt::Display for Findings {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (outcome, length, disputed) =
            (self.outcome, self.record.moves.len(), self.review.disputed());
        writeln!(f, "{}\n", self.record.heading(self.number, outcome))?;
        if disputed.is_empty() {
            writeln!(f, "`neural` has no other plan for any choice.")?;
        } else {
            writeln!(f, "The costliest choices, by what the player could know:")?;
            let header = ["move", "cost", "95% interval", "chance", "played", "`neural` plays"];
            f.write_str(&table(header, disputed.into_iter().take(self.top).map(row), &[4, 5]))?;
        }
        let points = 100.0 * BLUNDER;
        match self.blunders() {
            0 => writeln!(f, "No blunder: no choice clearly cost more than {points} points.")?,
            count => writeln!(f, "{count} blunder(s) clearly cost more than {points} points.")?,
        }
        let none = match self.hindsight.is_proved {
            true => "it proves that there is none",
            false => "it finds none in its time",
        };
        f.write_str("\nIn hindsight, seeing every card: ")?;
        match self.hindsight.last_win.map(|last| (last, last + 1)) {
            None => writeln!(f, "the solver looks for a win from the start, and {none}."),
            _ if outcome == Outcome::Won => writeln!(f, "the game was won."),
            Some((last, _)) if last == length => {
                writeln!(f, "the solver finds a win even after the last move.")
            }
            Some((0, _)) => {
                writeln!(f, "the solver finds a win from the start. After move 1 {none}.")
            }
            Some((last, next)) => {
                writeln!(
                    f,
                    "the solver still finds a win after move {last}. After move {next} {none}."
                )
            }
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
