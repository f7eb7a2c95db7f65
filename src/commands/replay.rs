//! `spider replay`.

use std::io::{self, IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use spider_gym_agents::Registry;
use spider_gym_env::Position;
use spider_gym_eval::{Numbered, RecordReader, Replay};
use spider_gym_io::command::warn;
use spider_gym_io::write_json;
use spider_gym_play::terminal::{Showing, plain};
use spider_gym_play::{Session, terminal};

use super::flags::People;
use super::shared::Only;

/// Check saved games move by move, and step through them
#[derive(clap::Args)]
#[command(after_help = "Example:\n  spider replay games.jsonl --game 3")]
pub struct Args {
    /// A record file
    file: PathBuf,
    #[command(flatten)]
    only: Only,
    /// Open each game just before this move, as a review numbers them
    #[arg(long = "move", value_name = "N", default_value_t = 1, conflicts_with = "json")]
    #[arg(value_parser = clap::value_parser!(u32).range(1..))]
    first_move: u32,
    /// Print where each game ends, as a line of JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    showing: Showing,
    #[command(flatten)]
    people: People,
}

#[derive(Serialize)]
struct End {
    status: String,
    runs: usize,
    score: u32,
    position: Position,
    legal: Vec<String>,
}

impl Args {
    pub fn run(self, registry: &Registry) -> Result<()> {
        let mut reader = RecordReader::open(&self.file)?;
        let mut games = reader.numbered(self.only.game);
        let sessions = games.by_ref().map(|game| self.session(game?));
        if self.json {
            let mut out = io::BufWriter::new(io::stdout().lock());
            games.try_for_each(|game| anyhow::Ok(write_json(&mut out, &end(&game?.3))?))?;
            out.flush()?;
        } else if io::stdout().is_terminal() {
            terminal::run(&self.people.controller(registry, &[])?, sessions, self.showing)?;
        } else {
            plain::watch(sessions, self.showing)?;
        }
        // Whoever quits at the last game is warned too.
        games.take(1).for_each(drop);
        reader.warning().into_iter().for_each(warn);
        Ok(())
    }

    fn session(&self, (_, _, record, replay): Numbered) -> Result<Session> {
        let (played, length) = (self.first_move as usize - 1, replay.moves.len());
        ensure!(played <= length, "--move {}: the game has {length} move(s)", self.first_move);
        let mut session = Session::replay(record, replay);
        session.seek(played);
        Ok(session)
    }
}

fn end(replay: &Replay) -> End {
    let (view, score, position) = (replay.end.view(), replay.score, replay.end.position());
    let legal = view.legal_moves().map(|legal| legal.to_string()).collect();
    End { status: view.status().to_string(), runs: view.runs(), score, position, legal }
}
